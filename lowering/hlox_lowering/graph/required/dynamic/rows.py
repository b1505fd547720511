"""Runs ops that treat each row by itself on chunks of the live rows, however many axes count them.

A dense layer on `[batch, length, width]` has `batch * length` rows. Its versions then differ in one
number, where those of a whole model would differ in two.
"""

from dataclasses import dataclass
from typing import NamedTuple

from hlox_dialect import ops
from hlox_dialect.graph import Node, located
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Dims
from hlox_lowering.graph.functions import evaluate
from hlox_lowering.graph.required.dynamic.bounded import (
    Bounded,
    greatest,
    positions,
    replaced,
    times,
)
from hlox_lowering.graph.required.dynamic.choice import Choice
from hlox_lowering.graph.required.dynamic.dispatch import dispatch
from hlox_lowering.graph.required.dynamic.evaluation import (
    Evaluator,
    Narrowing,
    runs_loops_on_padding,
)
from hlox_lowering.graph.required.dynamic.groups import Axis, Groups
from hlox_lowering.graph.required.dynamic.links import links
from hlox_lowering.graph.required.dynamic.regions import Region
from hlox_lowering.graph.required.dynamic.values import Value, leaves, nested
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.indexing import gather, scatter


class RowOp(NamedTuple):
    """The axes that count the rows, the major one first: of its results, and of some operands."""

    axes: Dims
    operands: dict[int, Dims]


def as_row_op(node: Node, groups: Groups, counted: Dims, bounds: Dims) -> RowOp | None:
    """`counted` has the groups that count the rows, and `bounds` their bounds."""
    if not node.operands or node.shape.is_static or 0 in bounds or runs_loops_on_padding(node):
        return None
    first, *others = node.shape.leaves()
    found = {groups.growth(Axis(node, 0, axis)): axis for axis in first.dynamic_axes}
    if len(first.dynamic_axes) != len(counted) or found.keys() != {(x,) for x in counted}:
        return None
    axes = tuple(found[group,] for group in counted)
    parallel = {link.result: dict(link.places) for link in links(node) if link.is_parallel}
    places = [parallel.get(axis, {}) for axis in axes]
    if not places[0] or any(each.keys() != places[0].keys() for each in places):
        return None
    operands = {number: tuple(each[number] for each in places) for number in places[0]}
    arrays = [(x, axes) for x in (first, *others)]
    arrays += [(x.shape, operands.get(number, ())) for number, x in enumerate(node.operands)]
    is_covered = all(set(x.dynamic_axes) <= set(own) for x, own in arrays)
    is_plain = all(tuple(x.dims[axis] for axis in own) in (bounds, ()) for x, own in arrays)
    is_alike = all(x.dynamic_axes == first.dynamic_axes for x in others)
    return RowOp(axes, operands) if is_covered and is_plain and is_alike else None


@dataclass
class Rows:
    """A region whose outputs are all row ops. Its other ops do not depend on any of those."""

    region: Region
    choice: Choice
    row_ops: dict[Node, RowOp]

    def outputs(self, inputs: list[Value], starts: list[Node]) -> list[Bounded]:
        """`starts` has an array to write each output into."""
        # Only the sizes of this evaluation are used.
        whole = dict(zip(self.region.inputs, inputs, strict=True))
        evaluate(self.region.nodes, whole, Evaluator().step)
        made = [(x, self.row_ops[y].axes) for y in self.region.outputs for x in leaves(whole[y])]
        each = ([x.size(axis) for axis in axes] for x, axes in made)
        counts = [greatest(*dict.fromkeys(sizes)) for sizes in zip(*each, strict=True)]
        given = [*leaves(inputs), *(Bounded(count, {}) for count in counts[1:])]
        targets = [Bounded(start, {}) for start in starts]
        written = dispatch(self.choice, [times(1, *counts)], self._version, targets, given)
        return [Bounded(y.data, x.sizes) for (x, _), y in zip(made, written, strict=True)]

    def _version(
        self, lengths: tuple[int, ...], done: Node, targets: list[Bounded], inputs: list[Bounded]
    ) -> list[Bounded]:
        flat, region = iter(inputs), self.region
        values = {x: nested(x.shape, flat) for x in region.inputs}
        minor_counts = [x.data for x in flat]
        if minor_counts:
            chunk: _Gathered | _Sliced = _Gathered(done, lengths[0], minor_counts)
        else:
            chunk = _Sliced(done, lengths[0])
        whole, narrowing, inside = Evaluator(), Narrowing(), set()
        for node in region.nodes:
            operands = [values[x] for x in node.operands]
            with located(node.location):
                if node not in self.row_ops:
                    values[node] = whole.step(node, operands)
                    continue
                for number, axes in self.row_ops[node].operands.items():
                    if node.operands[number] not in inside:
                        operands[number] = Bounded(_part(chunk, operands[number].data, axes), {})
                values[node] = narrowing.step(node, operands)
                inside.add(node)
        made = [(x.data, self.row_ops[y].axes) for y in region.outputs for x in leaves(values[y])]
        pairs = zip(targets, made, strict=True)
        return [Bounded(chunk.write(target.data, *rows), {}) for target, rows in pairs]


def _part(chunk: "_Gathered | _Sliced", data: Node, axes: Dims) -> Node:
    """The chunk's rows along the first of the axes. The others get length 1."""
    dims = replaced(data.shape.dims, {**dict.fromkeys(axes, 1), axes[0]: chunk.count})
    if data.op == "broadcast" and set(axes).isdisjoint(data.attrs["dimensions"]):
        return ops.broadcast(*data.operands, sizes=dims, dimensions=data.attrs["dimensions"])
    return ops.reshape(chunk.read(data, axes), sizes=dims)


class _Sliced:
    """Rows along one axis. A chunk that would pass the bound moves back, as slices do."""

    def __init__(self, start: Node, count: int) -> None:
        self.start, self.count = Tensor(start), count

    def read(self, data: Node, axes: Dims) -> Node:
        return Tensor(data).along(axes[0], self.start, self.count).node

    def write(self, target: Node, rows: Node, axes: Dims) -> Node:
        return Tensor(target).updated(axes[0], self.start, Tensor(rows)).node


class _Gathered:
    """Rows along several axes. Those past the last land in padding, or outside and so nowhere."""

    def __init__(self, start: Node, count: int, minor_counts: list[Node]) -> None:
        numbers, indices = Tensor(positions(count)) + Tensor(start), list[Tensor]()
        for size in reversed(minor_counts):
            radix = Tensor(greatest(size, 1))
            numbers, indices = numbers / radix, [numbers % radix, *indices]
        self.count, self.indices = count, [numbers, *indices]

    @staticmethod
    def _place(axes: Dims) -> int:
        """Of the axis along which the rows lie, in a chunk without its unit axes."""
        return axes[0] - sum(axis < axes[0] for axis in axes)

    def read(self, data: Node, axes: Dims) -> Node:
        return gather(Tensor(data), self.indices, axes, self._place(axes)).node

    def write(self, target: Node, rows: Node, axes: Dims) -> Node:
        update = Tensor(rows).squeeze(*axes[1:])
        indices = dict(zip(axes, self.indices, strict=True))
        window = other_axes(update.node.shape, (self._place(axes),))
        return scatter(Tensor(target), indices, update, window).node
