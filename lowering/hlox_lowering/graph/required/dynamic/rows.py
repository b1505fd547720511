"""Runs ops that treat each row by itself on chunks of the live rows, however many axes count them.

A dense layer on `[batch, length, width]` has `batch * length` rows. Its versions then differ in one
number, where those of a whole model would differ in two.
"""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from hlox_dialect import ops, traits
from hlox_dialect.graph import Node, located
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Dims
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.required.dynamic.bounded import (
    Bounded,
    Sizes,
    greatest,
    least,
    masked,
    positions,
    replaced,
    times,
)
from hlox_lowering.graph.required.dynamic.chunks import Chunks, in_chunks
from hlox_lowering.graph.required.dynamic.evaluation import (
    Evaluator,
    Narrowing,
    runs_loops_on_padding,
    sizes_in,
)
from hlox_lowering.graph.required.dynamic.groups import Axis, Groups
from hlox_lowering.graph.required.dynamic.links import links
from hlox_lowering.graph.required.dynamic.reductions import identity_of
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
class Compact:
    """The arrays that only row ops read. Their live rows lie together, so a chunk is a slice."""

    #: That which was cut into parts.
    whole: Region
    #: With the axes that count their rows: these arrays, and the outputs of all the parts.
    arrays: dict[Node, Dims]
    outputs: dict[Node, Dims]
    #: Those that are only reduced to a scalar, each with what stands for its other rows there.
    totalled: dict[Node, Node]
    _counts: list[Node] | None = None

    @staticmethod
    def among(
        plans: "list[Rows]", parts: list[Region], whole: Region, sized: list[Node]
    ) -> "Compact | None":
        """The sizes of the arrays in `sized` choose versions."""
        if any(node.has(traits.CONTROL_FLOW) for node in whole.nodes):
            return None  # Its sizes could depend on its data.
        row_ops, chunked = plans[0].row_ops, {id(plan.region) for plan in plans}
        outputs = {x: row_ops[x].axes for plan in plans for x in plan.region.outputs}
        arrays = {
            x: axes
            for x, axes in outputs.items()
            if x.shape.is_array and x not in whole.outputs
            if len(axes) > 1 and axes == tuple(range(axes[0], axes[-1] + 1))
        }
        users = Counter(x for node in whole.nodes for x in node.operands)
        users.update(sized)
        totalled = {
            x: identity
            for node in whole.nodes
            if node.op == "reduce" and node.shape.is_array and not node.shape.dims
            for x, reducer in [(node.operands[0], node.attrs["to_apply"])]
            if x in arrays and len(arrays[x]) == x.shape.rank and users[x] == 1
            if (identity := identity_of(reducer, reducer.root))
        }
        for part in parts:
            given = set(part.inputs) - totalled.keys()
            for node in (x for x in part.nodes if x.op != "get_dimension_size"):
                is_chunked = id(part) in chunked and node in row_ops
                read = row_ops[node].operands if is_chunked else {}
                for number, x in enumerate(node.operands):
                    if x in given and read.get(number) != arrays.get(x):
                        arrays.pop(x, None)
        return Compact(whole, arrays, outputs, totalled) if arrays else None

    def counts(self, inputs: list[Value]) -> list[Node]:
        """All the parts must number the rows alike."""
        if self._counts is None:
            self._counts = _counts(sizes_in(self.whole, inputs), self.outputs)
        return self._counts


def _counts(values: dict[Node, Value], outputs: dict[Node, Dims]) -> list[Node]:
    each = ([x.size(a) for a in axes] for y, axes in outputs.items() for x in leaves(values[y]))
    return [greatest(*dict.fromkeys(sizes)) for sizes in zip(*each, strict=True)]


@dataclass
class Rows:
    """A region whose outputs are all row ops. Its other ops do not depend on any of those."""

    region: Region
    chunks: Chunks
    row_ops: dict[Node, RowOp]
    compact: Compact | None = None

    @property
    def count(self) -> int:
        return len(self.chunks.sizes)

    @property
    def gains(self) -> bool:
        return self.chunks.sizes != [self.chunks.bound]

    @property
    def inputs(self) -> list[Node]:
        return self.region.inputs + (self.compact.whole.inputs if self.compact else [])

    def outputs(self, inputs: list[Value], starts: list[Node]) -> list[Bounded]:
        """`starts` has an array to write each output into."""
        region, own = self.region, inputs[: len(self.region.inputs)]
        whole = sizes_in(region, own)
        if self.compact:
            counts = self.compact.counts(inputs[len(own) :])
        else:
            counts = _counts(whole, {x: self.row_ops[x].axes for x in region.outputs})
        made = [(node, x) for node in region.outputs for x in leaves(whole[node])]
        given = [
            Bounded(self._held(node, x.data), x.sizes)
            for node, value in zip(region.inputs, own, strict=True)
            for x in leaves(value)
        ]
        given += [Bounded(count, {}) for count in counts[1:]]
        targets = [Bounded(self._held(x, y), {}) for (x, _), y in zip(made, starts, strict=True)]
        rows = times(1, *counts)

        def output(node: Node, data: Node, sizes: Sizes) -> Bounded:
            if self.compact and node in self.compact.totalled:
                data, sizes = masked(data, {0: rows}, self.compact.totalled[node]), {}
            return Bounded(self._declared(node, data), sizes)

        written = in_chunks(self.chunks, rows, self._version, targets, given)
        return [output(node, y.data, x.sizes) for (node, x), y in zip(made, written, strict=True)]

    def _compact_axes(self, node: Node) -> Dims | None:
        return self.compact.arrays.get(node) if self.compact else None

    def _held(self, node: Node, data: Node) -> Node:
        """A compact array has its rows along one axis."""
        if not (axes := self._compact_axes(node)):
            return data
        dims = data.shape.dims
        dims = *dims[: axes[0]], math.prod(dims[a] for a in axes), *dims[axes[-1] + 1 :]
        if data.op == "uninitialized":
            return remake(data, [], shape=data.shape.with_dims(dims))
        return ops.reshape(data, sizes=dims)

    def _declared(self, node: Node, data: Node) -> Node:
        return ops.reshape(data, sizes=node.shape.dims) if self._compact_axes(node) else data

    def _version(
        self, lengths: tuple[int, ...], done: Node, targets: list[Bounded], inputs: list[Bounded]
    ) -> list[Bounded]:
        flat, region, (count,) = iter(inputs), self.region, lengths
        values = {x: nested(x.shape, flat) for x in region.inputs}
        minor_counts = [x.data for x in flat]
        if self.compact:  # A slice that would pass the bound moves back, and the others must too.
            done = least(done, self.chunks.bound - count)
        sliced = _Sliced(done, count)
        chunk = _Gathered(done, count, minor_counts) if minor_counts else sliced
        whole, narrowing, inside = Evaluator(), Narrowing(), set()
        for node in region.nodes:
            operands = [values[x] for x in node.operands]
            with located(node.location):
                if node not in self.row_ops:
                    for number, x in enumerate(node.operands):
                        if self._compact_axes(x):  # Only its sizes are read.
                            data, sizes = operands[number]
                            operands[number] = Bounded(self._declared(x, data), sizes)
                    values[node] = whole.step(node, operands)
                    continue
                for number, axes in self.row_ops[node].operands.items():
                    if (x := node.operands[number]) not in inside:
                        own = sliced if self._compact_axes(x) else chunk
                        operands[number] = Bounded(_part(own, x, operands[number].data, axes), {})
                values[node] = narrowing.step(node, operands)
                inside.add(node)
        made = [(node, x.data) for node in region.outputs for x in leaves(values[node])]
        return [
            Bounded(
                (sliced if self._compact_axes(node) else chunk).write(
                    target.data, rows, self.row_ops[node].axes
                ),
                {},
            )
            for target, (node, rows) in zip(targets, made, strict=True)
        ]


def _part(chunk: "_Gathered | _Sliced", node: Node, data: Node, axes: Dims) -> Node:
    """The chunk's rows along the first of the axes. The others get length 1."""
    dims = replaced(node.shape.dims, {**dict.fromkeys(axes, 1), axes[0]: chunk.count})
    if data.op == "broadcast":
        (x,), targets = data.operands, data.attrs["dimensions"]
        if all(size == 1 for size, to in zip(x.shape.dims, targets, strict=True) if to in axes):
            return ops.broadcast(x, sizes=dims, dimensions=targets)
    return ops.reshape(chunk.read(data, axes), sizes=dims)


class _Sliced:
    """Rows along one axis. A chunk that would pass the bound moves back, as slices do."""

    def __init__(self, start: Node, count: int) -> None:
        self.start, self.count = Tensor(start), count

    def read(self, data: Node, axes: Dims) -> Node:
        return Tensor(data).along(axes[0], self.start, self.count).node

    def write(self, target: Node, rows: Node, axes: Dims) -> Node:
        return Tensor(target).updated(axes[0], self.start, Tensor(rows).squeeze(*axes[1:])).node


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
