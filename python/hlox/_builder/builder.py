"""`Builder`, which collects a computation, and `Op`, a handle on one value in it."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, wraps
from types import FrameType
from typing import TYPE_CHECKING, Any, ClassVar, ParamSpec, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hlox._aliasing import Alias, with_aliases
from hlox._builder.constants import Scalar, constant_node
from hlox._computation import Computation
from hlox_dialect import declaration
from hlox_dialect import ops as hlo
from hlox_dialect.effects import keep_effects
from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.errors import Error, InvalidArgument, Location
from hlox_dialect.graph import Function, Node, current_location
from hlox_dialect.isolation import isolated
from hlox_dialect.shape import Dims, Shape, as_shape, integers

if TYPE_CHECKING:
    from hlox_dialect.bindings.modules import Draft

P = ParamSpec("P")
R = TypeVar("R")
Ints = Sequence[int]
TypeLike = ElementType | DTypeLike

_INTEGER_KINDS = (int, Ints, Ints | None)
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def _caller() -> Location | None:
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return Location(frame.f_code.co_filename, frame.f_lineno) if frame else None


def checked(value: Any, kind: Any, name: str) -> Any:
    """An argument in the one form that its annotation stands for."""
    if not isinstance(kind, type):
        return None if value is None and kind != Ints else integers(value, name)
    if kind is int and isinstance(value, np.integer):
        return int(value)
    if not isinstance(value, kind):
        raise InvalidArgument(f"{name} must be of type {kind.__name__}, got {type(value).__name__}")
    return value


def operation(function: Callable[P, R]) -> Callable[P, R]:
    """Marks a public function that adds ops.

    Its new nodes and its errors get the caller's line, its result becomes the root, and arguments
    annotated as handles, builders or integers are checked. Without a docstring, it takes that of
    the op of the same name.
    """
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    kinds = {
        name: kind
        for name, kind in function.__annotations__.items()
        if kind in _INTEGER_KINDS or getattr(kind, "__module__", "") == __name__
    }
    by_position = [(at, kinds[name], name) for at, name in enumerate(names) if name in kinds]

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> R:
        location = _caller()
        token = current_location.set(location)
        try:
            values = list(args)
            for at, kind, name in by_position:
                if at < len(values):
                    values[at] = checked(values[at], kind, name)
            for name in kwargs.keys() & kinds.keys():
                kwargs[name] = checked(kwargs[name], kinds[name], name)
            result = function(*values, **kwargs)
        except Error as error:
            error.location = error.location or location
            raise
        finally:
            current_location.reset(token)
        if isinstance(result, Op):
            result.builder._root = result.builder._node_of(result)
        return result

    if not call.__doc__ and (declared := declaration.OPS.get(function.__name__.rstrip("_"))):
        call.__doc__ = declared.rule.__doc__
    return call


@cache
@isolated
def _draft_class() -> "type[Draft]":
    """MLIR is slow to import, and a program that is loaded from the cache does not need it."""
    from hlox_dialect.bindings.modules import Draft

    return Draft


class Builder:
    """Collects ops into a computation. The functions of `hlox.ops` and `hlox.lib` add them."""

    _aliases: tuple[Alias, ...] = ()
    _draft: "Draft | None" = None
    _effects: tuple[Node, ...] = ()

    def __init__(self, name: str = "main") -> None:
        if not isinstance(name, str) or not name:
            raise InvalidArgument(f"a builder's name must be a non-empty string, got {name!r}")
        self.name = name
        self._parameters: dict[int, tuple[Node, Shape]] = {}
        self._root: Node | None = None
        self._handles = 0
        #: Handles up to this one belong to computations that are already built.
        self._spent_handles = 0

    @operation
    def parameter(self, number: int, shape: Shape | str, name: str = "") -> "Op":
        """Declares argument `number`. Parameters may be declared in any order."""
        if number < 0:
            raise InvalidArgument(f"invalid parameter number: {number}")
        if number in self._parameters:
            raise InvalidArgument(f"parameter {number} already registered")
        shape = as_shape(shape)
        node = hlo.parameter(number=number, shape=shape)
        node.name = str(name)
        self._parameters[number] = node, shape
        return Op(self, node)

    @operation
    def constant(self, value: Any, type: TypeLike | None = None) -> "Op":
        """A snapshot of an array, a Literal, or Python numbers (by default f32, s32 or c64)."""
        return Op(self, constant_node(value, None if type is None else element_type(type)))

    @operation
    def set_up_alias(self, output_index: Ints, param_number: int, param_index: Ints = ()) -> None:
        """Lets `in_place=True` leave a part of the result in the memory of a part of an argument.

        An index is a path through nested tuples, and `()` is the whole. `build` checks it.
        """
        self._aliases += (Alias(tuple(output_index), param_number, tuple(param_index)),)

    @operation
    def add_buffer_donor(self, param_number: int, param_index: Ints = ()) -> None:
        """Like `set_up_alias`, for any result of the same type and size."""
        self._aliases += (Alias(None, param_number, tuple(param_index)),)

    @operation
    def build(self, root: "Op | None" = None) -> Computation:
        """The computation of `root`, by default the last op added. It empties the builder."""
        if root is not None and (not isinstance(root, Op) or root.builder is not self):
            raise InvalidArgument("Given root operation is not in this computation.")
        result = self._root if root is None else self._node_of(root)
        if result is None:
            raise InvalidArgument(f"builder '{self.name}' has no ops to build")
        numbers = sorted(self._parameters)
        if numbers and numbers[-1] >= len(numbers):
            raise InvalidArgument(
                f"invalid parameter number: {numbers[-1]}; "
                f"the numbers must be 0 to {len(numbers) - 1}, got {numbers}"
            )
        declared = [self._parameters[number] for number in numbers]
        result, self._effects = keep_effects(result, self._effects), ()
        function = Function(self.name, tuple(node for node, _ in declared), result)
        aliases, self._aliases = self._aliases, ()
        built = with_aliases(Computation(function, [shape for _, shape in declared]), aliases)
        self._parameters, self._root, self._spent_handles = {}, None, self._handles
        built._draft, self._draft = self._draft, None
        return built

    def _add(self, node: Node) -> None:
        """Makes the node's op, with its class in `hlox.dialect`."""
        if self._draft is None:
            self._draft = _draft_class()(self.name)
        self._draft.add(node)

    def __getstate__(self) -> dict[str, Any]:
        """Without the module, whose ops are made again as they are needed."""
        return {key: value for key, value in vars(self).items() if key != "_draft"}

    def _node_of(self, op: "Op") -> Node:
        if op.builder is not self:
            raise InvalidArgument(
                f"XlaOp with handle {op._handle} is built by builder '{op.builder.name}', "
                f"but is trying to use it in builder '{self.name}'"
            )
        if op._handle <= self._spent_handles:
            raise InvalidArgument(
                f"invalid XlaOp with handle {op._handle}: build() has emptied '{self.name}'"
            )
        return op._node

    def __repr__(self) -> str:
        return f"<hlox.Builder {self.name}>"


_Unary = Callable[["Op"], "Op"]
_Binary = Callable[["Op", "Operand"], "Op"]


class Op:
    """A value in a computation that is being built. Its operators add ops, with XLA's meaning."""

    __slots__ = ("_handle", "_node", "builder")
    # Makes NumPy leave `array * op` to our reflected operators.
    __array_ufunc__ = None

    def __init__(self, builder: Builder, node: Node) -> None:
        builder._add(node)
        builder._handles += 1
        self.builder, self._node, self._handle = builder, node, builder._handles

    @property
    def shape(self) -> Shape:
        return self._node.shape

    # hlox/ops/_operators.py defines these, in terms of the ops.
    __add__: ClassVar[_Binary]
    __radd__: ClassVar[_Binary]
    __sub__: ClassVar[_Binary]
    __rsub__: ClassVar[_Binary]
    __mul__: ClassVar[_Binary]
    __rmul__: ClassVar[_Binary]
    __truediv__: ClassVar[_Binary]
    __rtruediv__: ClassVar[_Binary]
    __mod__: ClassVar[_Binary]
    __rmod__: ClassVar[_Binary]
    __pow__: ClassVar[_Binary]
    __rpow__: ClassVar[_Binary]
    __matmul__: ClassVar[_Binary]
    __rmatmul__: ClassVar[_Binary]
    __and__: ClassVar[_Binary]
    __rand__: ClassVar[_Binary]
    __or__: ClassVar[_Binary]
    __ror__: ClassVar[_Binary]
    __xor__: ClassVar[_Binary]
    __rxor__: ClassVar[_Binary]
    __lshift__: ClassVar[_Binary]
    __rlshift__: ClassVar[_Binary]
    __rshift__: ClassVar[_Binary]
    __rrshift__: ClassVar[_Binary]
    __lt__: ClassVar[_Binary]
    __le__: ClassVar[_Binary]
    __gt__: ClassVar[_Binary]
    __ge__: ClassVar[_Binary]
    __eq__: ClassVar[_Binary]  # type: ignore[assignment]
    __ne__: ClassVar[_Binary]  # type: ignore[assignment]
    __neg__: ClassVar[_Unary]
    __abs__: ClassVar[_Unary]
    __invert__: ClassVar[_Unary]
    __getitem__: ClassVar[Callable[["Op", Any], "Op"]]

    @operation
    def __iter__(self) -> "Iterator[Op]":
        """The elements of a tuple. Taking them leaves the root as it is."""
        indices = range(len(self.shape.elements))
        return iter([emit(hlo.get_tuple_element, self, index=index) for index in indices])

    @operation
    def __bool__(self) -> bool:
        raise InvalidArgument("an op has no value until it runs; use ops.select or ops.conditional")

    def __repr__(self) -> str:
        return f"<hlox.Op {self.shape} {self._node.op}>"


Operand = Op | Scalar | NDArray[Any]


def builder_of(*values: object) -> Builder:
    """The first builder, or builder of an op, among the values or the lists inside them."""
    pending = list(values)
    for value in pending:
        if isinstance(value, Op):
            return value.builder
        if isinstance(value, Builder):
            return value
        if isinstance(value, list | tuple):
            pending += value
    raise InvalidArgument("at least one operand must be an hlox.Op, to say which builder is meant")


def rows(values: Any, width: int, what: str) -> list[Dims]:
    """Integer rows of one width, such as a (low, high) pair for each axis."""
    found = [integers(row, f"each entry of {what}") for row in several(values)]
    if any(len(row) != width for row in found):
        raise InvalidArgument(f"each entry of {what} must hold {width} integers, got {values!r}")
    return found


def as_op(builder: Builder, value: Any, type: ElementType | None = None) -> Op:
    """An op itself, or a constant. A Python or NumPy scalar takes `type`; an array does not."""
    if isinstance(value, Op):
        return value
    is_scalar = isinstance(value, int | float | complex | np.generic)
    return Op(builder, constant_node(value, type if is_scalar else None))


def alike(*values: Operand, builder: Builder | None = None) -> list[Op]:
    """Ops for values that should have one element type, which the scalars among them take."""
    builder = builder or builder_of(*values)
    typed = [as_op(builder, x) for x in values if isinstance(x, Op | np.ndarray)]
    type = typed[0].shape.element_type if typed else None
    made = iter(typed)
    return [
        next(made) if isinstance(x, Op | np.ndarray) else as_op(builder, x, type) for x in values
    ]


def several(values: Any) -> list[Any]:
    """The members of a list or tuple, or any other value alone."""
    return list(values) if isinstance(values, list | tuple) else [values]


def emit(op: declaration.OpDef, *operands: Any, builder: Builder | None = None, **attrs: Any) -> Op:
    builder = builder_of(builder, *operands)
    node = op(*[builder._node_of(as_op(builder, x)) for x in operands], **attrs)
    if node.has_effects:
        builder._effects += (node,)
    return Op(builder, node)
