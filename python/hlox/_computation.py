"""A whole program, as users hold it: what `Builder.build` and `load` give and `compile` takes."""

import copyreg
import hashlib
import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np
import xxhash
from numpy.typing import NDArray

from hlox_dialect.aligned import frozen_copy
from hlox_dialect.effects import draws
from hlox_dialect.errors import UNNAMED
from hlox_dialect.graph import Function, Node, rewrite
from hlox_dialect.isolation import isolated
from hlox_dialect.ops import RNG_RANDOM_SEED
from hlox_dialect.shape import Shape
from hlox_dialect.targets import Callbacks
from hlox_lowering.graph.functions import with_callees

if TYPE_CHECKING:
    from mlir import ir

    from hlox_dialect.bindings.modules import Draft

#: Pairs of a result and an argument, counted among the arrays. Any result may take one with None.
Aliases = tuple[tuple[int | None, int], ...]

_OF_FUNCTION = ("_function", "_digest", "_draft", "_module")
_OF_SIGNATURE = ("_parameter_shapes", "_result_shape", "_aliases", "_result_names")
_finishing = threading.Lock()


class Computation:
    """A whole program. `module` is its MLIR, and `str(computation)` prints that."""

    __slots__ = (
        "__weakref__", "_aliases", "_callbacks", "_digest", "_draft", "_function", "_module",
        "_parameter_shapes", "_result_names", "_result_shape",
    )  # fmt: skip

    def __init__(
        self,
        function: Function,
        parameter_shapes: Iterable[Shape] | None = None,
        result_shape: Shape | None = None,
        _aliases: Aliases = (),
        _callbacks: Callbacks = (),
        _result_names: tuple[str, ...] = (),
    ) -> None:
        if parameter_shapes is None:
            parameter_shapes = (parameter.shape for parameter in function.parameters)
        self._function = function
        self._parameter_shapes = tuple(parameter_shapes)
        self._result_shape = function.root.shape if result_shape is None else result_shape
        self._aliases = _aliases
        #: The Python functions that a JAX program calls by their index. No fingerprint has them.
        self._callbacks = _callbacks
        #: What JAX calls the result, or each element of it.
        self._result_names = _result_names
        self._digest: bytes | None = None
        #: The module as the builder left it. Until users get hold of it, `_function` mirrors it.
        self._draft: Draft | None = None
        self._module: ir.Module | None = None

    @property
    def name(self) -> str:
        return self._function.name

    @property
    def parameter_shapes(self) -> tuple[Shape, ...]:
        """The shape of each parameter, with the layout that it was given."""
        return self._parameter_shapes

    @property
    def result_shape(self) -> Shape:
        return self._result_shape

    @property
    @isolated
    def module(self) -> "ir.Module":
        """The program in the `hlo` dialect, with its locations. Later compilations see changes."""
        from hlox_dialect.bindings.modules import module_of, state_aliases

        with _finishing:
            if self._module is None:
                draft, self._draft = self._draft, None
                module = draft.finish(self._function) if draft else module_of([self._function])
                if self._aliases:
                    state_aliases(module, self._alias_numbers())
                self._module = module
        return self._module

    def _current(self) -> "Computation":
        """Itself, unless its module has been changed."""
        if self._module is None:
            return self
        changed = self._with_function(_entry_of(self._module, self.name))
        return self if changed._fingerprint() == self._fingerprint() else changed

    def _with_function(self, function: Function) -> "Computation":
        """The same in all else, but that layouts and aliases go if the signature differs."""
        changed = Computation(function)
        old = [x.shape for x in (*self._function.parameters, self._function.root)]
        is_alike = old == [x.shape for x in (*function.parameters, function.root)]
        renewed = _OF_FUNCTION if is_alike else (*_OF_FUNCTION, *_OF_SIGNATURE)
        for slot in set(self.__slots__) - {"__weakref__", *renewed}:
            setattr(changed, slot, getattr(self, slot))
        return changed

    def _with_random_seed(self) -> "Computation":
        """For JAX, where no two programs draw the same numbers, even if they are equal."""

        @cache
        def reseeded(function: Function) -> Function:
            return rewrite(function, rule)

        def rule(node: Node) -> Node:
            if node.op == "rng":
                return replace(node, attrs={**node.attrs, "seed": RNG_RANDOM_SEED})
            return with_callees(node, reseeded)

        return self._with_function(reseeded(self._function)) if draws(self._function) else self

    def _alias_numbers(self) -> list[int]:
        return [x for r, argument in self._aliases for x in (-1 if r is None else r, argument)]

    def _with_aliases(self, aliases: Aliases) -> "Computation":
        shapes = self._parameter_shapes, self._result_shape
        return Computation(self._function, *shapes, aliases, self._callbacks, self._result_names)

    def _with_callbacks(self, callbacks: Callbacks) -> "Computation":
        shapes = self._parameter_shapes, self._result_shape
        return Computation(
            self._function, *shapes, self._aliases, tuple(callbacks), self._result_names
        )

    def _fingerprint(self) -> bytes:
        """A hash of the graph, its constants and its layouts, but of no names and few places."""
        if self._digest is None:
            shapes = (*self._parameter_shapes, self._result_shape)
            layouts = [leaf.layout for shape in shapes for leaf in shape.leaves() if leaf.is_array]
            text = f"{_hash_function(self._function, {})}{layouts}"
            self._digest = hashlib.sha256(text.encode()).digest()
        return self._digest

    def __reduce__(self) -> tuple[Any, ...]:
        self = self._current()
        return Computation, (
            self._function,
            self._parameter_shapes,
            self._result_shape,
            self._aliases,
            self._callbacks,
            self._result_names,
        )

    @isolated
    def __str__(self) -> str:
        from hlox_dialect.mlir_text import print_functions

        current = self._current()
        return print_functions([current._function], aliases=current._alias_numbers())

    def __repr__(self) -> str:
        parameters = ", ".join(map(str, self._parameter_shapes))
        return f"<hlox.Computation {self.name}({parameters}) -> {self._result_shape}>"


@isolated
def _entry_of(module: "ir.Module", name: str) -> Function:
    from hlox_dialect.mlir_text import entry_function
    from hlox_dialect.mlir_text.reader import read_module

    return entry_function(read_module(module), UNNAMED, name)


def _hash_function(function: Function, known: dict[Function, str]) -> str:
    def spell(value: object) -> str:
        if isinstance(value, Function):
            return known.get(value) or _hash_function(value, known)
        if isinstance(value, np.ndarray):
            return xxhash.xxh3_128_hexdigest(value.ravel().view(np.uint8).data)  # At memory speed.
        if isinstance(value, tuple) and value and isinstance(value[0], Function):
            return ",".join(map(spell, value))
        return repr(value)

    spell_shape = cache(repr)
    number = {node: i for i, node in enumerate(function.nodes)}
    lines = [f"{len(function.parameters)} {number[function.root]}"]
    for node in number:
        attrs = [f"{key}={spell(node.attrs[key])}" for key in sorted(node.attrs)]
        if len(node.operands) > 1 and any(x.shape.dynamic_axes for x in node.operands):
            attrs.append(str(node.location))  # The code may hold it, in a message about sizes.
        lines.append(
            f"{spell_shape(node.shape)}{node.op}{[number[x] for x in node.operands]}{attrs}"
        )
    known[function] = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    return known[function]


def _flatten(function: Function) -> tuple[Any, ...]:
    """Pickles a function as a table, since following operands would recurse along the program."""
    number = {node: i for i, node in enumerate(function.nodes)}
    rows = [
        (x.op, [number[y] for y in x.operands], _stored_attrs(x), x.shape, x.location, x.name)
        for x in number
    ]
    return _unflatten_format_2, (
        function.name,
        rows,
        len(function.parameters),
        number[function.root],
    )


#: One view of each constant's bytes, so that a pickle holds them once however many nodes do.
_byte_views: WeakValueDictionary[tuple[int, int], NDArray[np.uint8]] = WeakValueDictionary()


def _stored_attrs(node: Node) -> dict[str, Any]:
    """A constant is its bytes and its shape, since a dtype's pickle may change with ml_dtypes."""
    if node.op != "constant":
        return dict(node.attrs)
    data = np.ascontiguousarray(node.attrs["value"]).reshape(-1).view(np.uint8)
    return {**node.attrs, "value": _byte_views.setdefault((data.ctypes.data, data.size), data)}


def _unflatten_format_2(
    name: str, rows: list[tuple[Any, ...]], parameters: int, root: int
) -> Function:
    for op, _, attrs, shape, *_ in rows:
        if op == "constant":
            attrs["value"] = np.ndarray(shape.dims, shape.element_type.dtype, attrs["value"])
    return _unflatten(name, rows, parameters, root)


def _unflatten(name: str, rows: list[tuple[Any, ...]], parameters: int, root: int) -> Function:
    """Reads format 1, in which a constant is a typed array."""
    nodes: list[Node] = []
    for op, operands, attrs, *rest in rows:
        if op == "constant":
            attrs["value"] = frozen_copy(attrs["value"])
        nodes.append(Node(op, tuple(nodes[i] for i in operands), attrs, *rest))
    return Function(name, tuple(nodes[:parameters]), nodes[root])


copyreg.pickle(Function, _flatten)
