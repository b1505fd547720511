"""The table of rules, and what all rules use.

A rule takes a `Call`, and then the op's arguments in the order of its schema, with the defaults
filled in. A tensor is a `Tensor`, and a size an int or a `Dim`. What it gives is converted to the
types that PyTorch gives, so it may leave a result wider.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import torch
from torch import fx

from hlox._builder.builder import Builder, Op
from hlox._importers.torch.symbols import Symbols
from hlox._importers.torch.tensors import type_of
from hlox_dialect import ops
from hlox_dialect.element_types import F32, F64, PRED, S64, ElementType
from hlox_dialect.errors import Unimplemented
from hlox_lowering.graph.tensor import Tensor, constant
from hlox_lowering.graph.tensor.sizes import Dim, Size

if TYPE_CHECKING:
    from hlox_dialect.graph import Node

Rule = Callable[..., Any]
_R = TypeVar("_R", bound=Rule)
#: A tensor, or a number in its place.
Value = Tensor | complex | Dim

#: By "namespace::name" for all the overloads of an op, or by "namespace::name.overload".
RULES: dict[str, Rule] = {}


class Reading(Protocol):
    """What a rule may ask of the reader."""

    symbols: Symbols
    values: dict[fx.Node, Any]
    #: The state of the random generator.
    state: "Node | None"

    def run(self, module: fx.GraphModule, *arguments: Any) -> list[Any]: ...

    def apply(self, call: "Call", target: Any, args: Any, kwargs: Any) -> Any: ...


class Call:
    """An op in a graph. `type` and `shape` are those that PyTorch gives its first result."""

    def __init__(self, reader: Reading, node: fx.Node, example: Any) -> None:
        self.reader, self.node, self.example = reader, node, example

    def __getitem__(self, number: int) -> "Call":
        """The same, as seen from another result."""
        return Call(self.reader, self.node, self.example[number])

    @property
    def first(self) -> torch.Tensor:
        examples = self.example if isinstance(self.example, list | tuple) else [self.example]
        return next(x for x in examples if x is not None)

    @property
    def type(self) -> ElementType:
        return type_of(self.first.dtype)

    @property
    def wide(self) -> ElementType:
        """The type to compute in, so that a narrow float is rounded once."""
        return F32 if self.type.is_float and self.type.bits < 32 else self.type

    @property
    def shape(self) -> list[Size]:
        if (shape := self.reader.symbols.shape(self.first.shape)) is None:
            raise Unimplemented(f"cannot follow the sizes {list(self.first.shape)}")
        return shape

    def full(self, value: Value) -> Tensor:
        return cast(value, self.type).broadcast(self.shape)


def rule(names: str) -> Callable[[_R], _R]:
    """Registers a rule for some ops, which are ATen's unless they name a namespace."""

    def register(function: _R) -> _R:
        for name in names.split():
            key = name if "::" in name else f"aten::{name}"
            assert key not in RULES, key
            RULES[key] = function
        return function

    return register


def rules(table: dict[str, Any]) -> None:
    for names, function in table.items():
        rule(names)(function)


def rule_of(target: Any) -> Rule | None:
    if isinstance(target, torch._ops.OpOverload):
        name = target._schema.name
        exact = RULES.get(f"{name}.{target._overloadname}")
        return exact or (None if target._schema.is_mutable else RULES.get(name))
    if isinstance(target, torch._ops.HigherOrderOperator):
        return RULES.get(f"higher_order::{target.name()}")
    return RULES.get(f"{getattr(target, '__module__', '')}::{getattr(target, '__name__', '')}")


def cast(x: Value, type: ElementType) -> Tensor:
    if not isinstance(x, Tensor):
        return constant(x, type)
    if x.type.is_float and type.kind == "unsigned" and type.bits < 64:
        x = x.astype(S64)  # As in eager mode, a negative number wraps.
    is_cut = x.type.is_complex and not type.is_complex
    return (x != 0 if is_cut and type.kind == "pred" else x.real if is_cut else x).astype(type)


def number_type(example: Any) -> ElementType:
    """The type that holds a Python number."""
    if isinstance(example, bool | torch.SymBool):
        return PRED
    return F64 if isinstance(example, float | torch.SymFloat) else S64


def with_an_axis(x: Tensor) -> Tensor:
    """PyTorch lets an op name axis 0 of a scalar. The reader drops that axis from results."""
    return x if x.rank else x.reshape(1)


def static(sizes: Sequence[Size], what: str) -> list[int]:
    if any(isinstance(size, Dim) for size in sizes):
        raise Unimplemented(f"needs {what} to be fixed, got {list(sizes)}")
    return [size for size in sizes if isinstance(size, int)]


def library(function: Callable[..., Op], *xs: Tensor) -> Tensor:
    """An elementwise function of `hlox.lib`."""
    shape = sum(xs[1:], xs[0]).shape
    nodes, builder = [x.broadcast(shape).node for x in xs], Builder(function.__name__)
    made = function(*(builder.parameter(number, x.shape) for number, x in enumerate(nodes)))
    return Tensor(ops.call(*nodes, to_apply=builder.build(made)._function), shape)
