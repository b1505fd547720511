"""A whole program, as users hold it: what `Builder.build` and `load` give and `compile` takes."""

import copyreg
import hashlib
from collections.abc import Iterable
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from hlox_dialect.aligned import frozen_copy
from hlox_dialect.graph import Function, Node
from hlox_dialect.isolation import isolated
from hlox_dialect.shape import Shape

#: Pairs of a result and an argument, counted among the arrays. Any result may take one with None.
Aliases = tuple[tuple[int | None, int], ...]


class Computation:
    """An immutable program. `str(computation)` is its MLIR."""

    __slots__ = (
        "__weakref__", "_aliases", "_digest", "_function", "_parameter_shapes", "_result_shape",
    )  # fmt: skip

    def __init__(
        self,
        function: Function,
        parameter_shapes: Iterable[Shape] | None = None,
        result_shape: Shape | None = None,
        _aliases: Aliases = (),
    ) -> None:
        if parameter_shapes is None:
            parameter_shapes = (parameter.shape for parameter in function.parameters)
        self._function = function
        self._parameter_shapes = tuple(parameter_shapes)
        self._result_shape = function.root.shape if result_shape is None else result_shape
        self._aliases = _aliases
        self._digest: bytes | None = None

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

    def _with_aliases(self, aliases: Aliases) -> "Computation":
        return Computation(self._function, self._parameter_shapes, self._result_shape, aliases)

    def _fingerprint(self) -> bytes:
        """A hash of the graph, its constants and its layouts, but not of names or locations."""
        if self._digest is None:
            shapes = (*self._parameter_shapes, self._result_shape)
            layouts = [leaf.layout for shape in shapes for leaf in shape.leaves() if leaf.is_array]
            text = f"{_hash_function(self._function, {})}{layouts}"
            self._digest = hashlib.sha256(text.encode()).digest()
        return self._digest

    def __reduce__(self) -> tuple[Any, ...]:
        return Computation, (
            self._function,
            self._parameter_shapes,
            self._result_shape,
            self._aliases,
        )

    @isolated
    def __str__(self) -> str:
        from hlox_dialect.mlir_text import print_functions

        return print_functions([self._function])

    def __repr__(self) -> str:
        parameters = ", ".join(map(str, self._parameter_shapes))
        return f"<hlox.Computation {self.name}({parameters}) -> {self._result_shape}>"


def _hash_function(function: Function, known: dict[Function, str]) -> str:
    def spell(value: object) -> str:
        if isinstance(value, Function):
            return known.get(value) or _hash_function(value, known)
        if isinstance(value, np.ndarray):
            return hashlib.sha256(value.ravel().view(np.uint8).data).hexdigest()
        if isinstance(value, tuple) and value and isinstance(value[0], Function):
            return ",".join(map(spell, value))
        return repr(value)

    spell_shape = cache(repr)
    number = {node: i for i, node in enumerate(function.nodes)}
    lines = [f"{len(function.parameters)} {number[function.root]}"]
    for node in number:
        attrs = [f"{key}={spell(node.attrs[key])}" for key in sorted(node.attrs)]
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
