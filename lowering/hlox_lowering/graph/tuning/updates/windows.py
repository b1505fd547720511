"""The parts of an array that updates write, as things to read from and write to."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from hlox_dialect import ops, traits
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.functions import define, only_op

#: A pass over a smaller array costs no more than the bookkeeping that would spare it.
_SMALLEST_ARRAY = 64
#: Windows are visited several times, so together they may cover only one in this many elements.
_LEAST_SAVING = 4
#: Bounds the work for each op, which keeps the pass linear.
_MOST_WINDOWS = 32


@dataclass(frozen=True)
class Block:
    """What a `dynamic_update_slice` writes."""

    starts: tuple[Node, ...]
    sizes: Dims

    def read(self, x: Node) -> Node:
        return ops.dynamic_slice(x, *self.starts, dynamic_slice_sizes=self.sizes)

    def write(self, x: Node, values: Node) -> Node:
        return ops.dynamic_update_slice(x, values, *self.starts)


@dataclass(frozen=True)
class Scattered:
    """What a `scatter` writes. What is read for an index out of range is never written back."""

    indices: Node
    numbers: tuple[tuple[str, object], ...]
    sizes: Dims

    def read(self, x: Node) -> Node:
        attrs: dict = dict(self.numbers)
        dropped = attrs["inserted_window_dims"] + attrs["input_batching_dims"]
        spans = (self.sizes[axis] for axis in attrs["update_window_dims"])
        return ops.gather(
            x,
            self.indices,
            offset_dims=attrs["update_window_dims"],
            collapsed_slice_dims=attrs["inserted_window_dims"],
            start_index_map=attrs["scatter_dims_to_operand_dims"],
            operand_batching_dims=attrs["input_batching_dims"],
            start_indices_batching_dims=attrs["scatter_indices_batching_dims"],
            index_vector_dim=attrs["index_vector_dim"],
            slice_sizes=[1 if axis in dropped else next(spans) for axis in range(x.shape.rank)],
        )

    def write(self, x: Node, values: Node) -> Node:
        assign = define("assign", [Shape.array(x.shape.element_type)] * 2, lambda _, new: new)
        return ops.scatter(x, self.indices, values, **dict(self.numbers), to_apply=assign)


Window = Block | Scattered


def is_large(node: Node) -> bool:
    return node.shape.is_array and node.shape.size >= _SMALLEST_ARRAY


def is_update(node: Node) -> bool:
    """Whether the node is its first operand, changed in a window."""
    return node.has(traits.UPDATES) and node.shape.is_array


def window_of(update: Node) -> Window:
    if update.op == "dynamic_update_slice":
        return Block(update.operands[2:], update.operands[1].shape.dims)
    numbers = tuple(sorted(pair for pair in update.attrs.items() if pair[0] != "to_apply"))
    return Scattered(update.operands[1], numbers, update.operands[2].shape.dims)


def assigned(update: Node) -> Node | None:
    """The values that an update puts in its window, unless it combines them with the old ones."""
    if update.op == "dynamic_update_slice":
        return update.operands[1]
    combiner = update.attrs["to_apply"]
    return update.operands[2] if combiner.root is combiner.parameters[1] else None


def is_scatter_add(node: Node) -> bool:
    return node.op == "scatter" and only_op(node.attrs["to_apply"]) == "add"


def history(node: Node) -> list[Node]:
    """The node, then the arrays that it is updated from, latest first."""
    found = [node]
    while is_update(found[-1]) and len(found) <= _MOST_WINDOWS:
        found.append(found[-1].operands[0])
    return found


def distinct(windows: Iterable[Window]) -> tuple[Window, ...]:
    return tuple(dict.fromkeys(windows))


def are_small(windows: tuple[Window, ...], whole: Shape) -> bool:
    covered = sum(math.prod(window.sizes) for window in windows)
    return len(windows) <= _MOST_WINDOWS and _LEAST_SAVING * covered <= whole.size


def uniform_value(node: Node) -> Node | None:
    """The scalar that fills the array, if it is a broadcast of one."""
    return node.operands[0] if node.op == "broadcast" and not node.attrs["dimensions"] else None
