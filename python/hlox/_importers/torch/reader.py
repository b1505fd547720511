"""Follows an FX graph, and applies each node's rule."""

import operator
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import torch
from torch import fx

from hlox._importers.locations import frame, users_line
from hlox._importers.torch import rules  # noqa: F401 (it fills the table)
from hlox._importers.torch.symbols import Symbols
from hlox._importers.torch.table import Call, cast, rule_of
from hlox._importers.torch.tensors import array_of, type_of
from hlox_dialect.errors import Error, Location, Unimplemented
from hlox_dialect.graph import Node, located
from hlox_lowering.graph.tensor import Tensor, constant
from hlox_lowering.graph.tensor.sizes import Dim
from hlox_lowering.graph.tensor.trace import NeedsValue

_FRAME = re.compile(r'File "(.*?)", line (\d+)')
_FOLLOWS_DATA = (
    "gives a size that depends on the data. Keep the size fixed, as `torch.where` with a mask or "
    "`torch.nonzero_static` does"
)


class Refusal(Unimplemented):
    """A node that we cannot compile. For one in a branch or a loop, `node` is the outermost."""

    node: fx.Node


class Reader:
    """Use it inside a `Program`, after giving `values` one for each input."""

    def __init__(self) -> None:
        self.symbols = Symbols()
        self.values: dict[fx.Node, Any] = {}
        self.state: Node | None = None

    def read(self, nodes: Iterable[fx.Node]) -> None:
        for node in nodes:
            with located(location_of(node)):
                try:
                    self.values[node] = self._value(node)
                except Unimplemented as error:
                    message = _FOLLOWS_DATA if isinstance(error, NeedsValue) else error.message
                    if not isinstance(error, Refusal):
                        message = f"`{name_of(node)}` {message}"
                    refusal = Refusal(message, error.location)
                    refusal.node = node
                    raise refusal from None

    def run(self, module: fx.GraphModule, *arguments: Any) -> list[Any]:
        """The results of a whole graph."""
        nodes = list(module.graph.nodes)
        self.values.update(zip(module.graph.find_nodes(op="placeholder"), arguments, strict=True))
        self.read(node for node in nodes if node.op == "call_function")
        made = fx.map_arg(nodes[-1].args[0], self.value_of)
        return list(made) if isinstance(made, list | tuple) else [made]

    def value_of(self, node: fx.Node) -> Any:
        if node.op == "get_attr" and node not in self.values:
            held = operator.attrgetter(node.target)(node.graph.owning_module)
            self.values[node] = as_constant(held) if torch.is_tensor(held) else held
        return self.values[node]

    def apply(self, call: Call, target: Any, args: Any, kwargs: Any) -> Any:
        if (rule := rule_of(target)) is None:
            raise Unimplemented("is an op that hlox lacks")
        if isinstance(target, torch._ops.OpOverload):
            rest = _parameters(target)[len(args) :]
            return rule(call, *args, *(kwargs.get(name, default) for name, default in rest))
        return rule(call, *args, **kwargs)

    def _value(self, node: fx.Node) -> Any:
        example = node.meta.get("val")
        if isinstance(example, torch.SymInt) and (size := self.symbols.size(example)) is not None:
            return size
        if node.target is operator.getitem:
            return self.values[node.args[0]][node.args[1]]
        if sizes_follow_data(node):
            raise Unimplemented(_FOLLOWS_DATA)
        args, kwargs = fx.map_arg((node.args, node.kwargs), self.value_of)
        return self._like(example, self.apply(Call(self, node, example), node.target, args, kwargs))

    def _like(self, example: Any, made: Any) -> Any:
        """With the types and the sizes that PyTorch gives."""
        if isinstance(example, list | tuple):
            return list(map(self._like, example, made))
        if isinstance(example, torch.SymInt) and isinstance(made, Dim):
            return self.symbols.known.setdefault(example.node.expr, made)
        if not torch.is_tensor(example) or made is None:
            return made
        made = cast(made, type_of(example.dtype))
        shape = self.symbols.shape(example.shape)
        if shape is None or made.shape == tuple(shape):
            return made
        if all(size == 1 for size in (*made.shape, *shape)):
            return made.reshape(*shape)
        if made.rank != len(shape) or any(
            a != b and Dim not in (type(a), type(b)) for a, b in zip(made.shape, shape, strict=True)
        ):
            raise Error(f"an internal error: a rule gave {made}, where PyTorch has {shape}")
        return Tensor(made.node, shape)


def as_constant(tensor: torch.Tensor) -> Tensor:
    if type(tensor) not in (torch.Tensor, torch.nn.Parameter) or not is_plain(tensor):
        raise Unimplemented(f"holds a {type(tensor).__name__} that is no dense array on the CPU")
    return constant(array_of(tensor), type_of(tensor.dtype))


def is_plain(tensor: torch.Tensor) -> bool:
    return tensor.device.type == "cpu" and tensor.layout == torch.strided and not tensor.is_nested


def sizes_follow_data(node: fx.Node) -> bool:
    """Whether it makes a tensor with a size that was not known before it ran."""
    return bool(node.meta.get("unbacked_bindings")) and not isinstance(
        node.meta.get("val"), torch.SymInt | torch.SymFloat | torch.SymBool
    )


def name_of(node: fx.Node) -> str:
    """That of its op, or of the op that it wraps."""
    ops = [x for x in (node.target, *node.args) if isinstance(x, torch._ops.OpOverload)]
    return str(ops[0]) if ops else getattr(node.target, "__name__", str(node.target))


def location_of(node: fx.Node) -> Location | None:
    return _location(node.meta.get("stack_trace") or "")


@lru_cache(maxsize=1024)
def _location(stack: str) -> Location | None:
    found = None
    for file, line in reversed(_FRAME.findall(stack)):
        found = users_line(found, frame(file, int(line), 0))
    return found


@cache
def _parameters(op: torch._ops.OpOverload) -> list[tuple[str, Any]]:
    return [(x.name, x.default_value) for x in op._schema.arguments]
