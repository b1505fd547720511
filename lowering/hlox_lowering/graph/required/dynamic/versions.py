"""Compiles a region several times, at smaller bounds, and runs the version that its sizes fit.

Versions share their constants and their temporaries' memory. A batch runs a chunk at a time, so a
few sizes of chunk serve it whatever its bound.
"""

import itertools
from dataclasses import dataclass
from functools import cached_property

from hlox_dialect import ops, traits
from hlox_dialect.graph import Node, post_order
from hlox_lowering.graph.functions import evaluate
from hlox_lowering.graph.required.dynamic.batches import Batch, Chunk
from hlox_lowering.graph.required.dynamic.bounded import (
    Bounded,
    Sizes,
    fitted,
    greatest,
    least,
    minus,
    over,
    plus,
    replaced,
    size_node,
    times,
)
from hlox_lowering.graph.required.dynamic.choice import Choice
from hlox_lowering.graph.required.dynamic.dispatch import dispatch
from hlox_lowering.graph.required.dynamic.evaluation import Narrowing, sizes_in
from hlox_lowering.graph.required.dynamic.groups import Axis
from hlox_lowering.graph.required.dynamic.regions import Region
from hlox_lowering.graph.required.dynamic.values import Value, leaves, nested


def bound_of(group: list[Axis]) -> int:
    """A group's lengths count in its shortest axis. The others are longer in proportion."""
    return min((axis.bound for axis in group), default=1)


@dataclass
class Versions:
    region: Region
    choice: Choice
    #: For each group, its axes among the region's inputs.
    groups: list[list[Axis]]
    batch: Batch | None

    @property
    def count(self) -> int:
        return len(self.choice.versions)

    @property
    def gains(self) -> bool:
        return self.choice.batch is not None or self.count > 1

    @property
    def inputs(self) -> list[Node]:
        return self.region.inputs

    def outputs(self, inputs: list[Value], starts: list[Node]) -> list[Bounded]:
        """`starts` has an array to write each output into."""
        flat, shapes = leaves(inputs), (x for y in self.region.outputs for x in y.shape.leaves())
        known = self._sizes_of_outputs(inputs)
        outputs = [
            Bounded(start, {} if known else dict.fromkeys(shape.dynamic_axes, size_node(0)))
            for start, shape in zip(starts, shapes, strict=True)
        ]
        sizes = [self._size_of(group, flat) for group in self.groups]
        made = dispatch(self.choice, sizes, self._version, outputs, flat)
        return list(map(Bounded, (x.data for x in made), known)) if known else made

    def _sizes_of_outputs(self, inputs: list[Value]) -> list[Sizes] | None:
        """Where they follow from scalars alone, no version need compute them."""
        if any(node.has(traits.CONTROL_FLOW) for node in self.region.nodes):
            return None
        values = sizes_in(self.region, inputs)
        found = [x.sizes for node in self.region.outputs for x in leaves(values[node])]
        given = {node for x in leaves(inputs) for node in (x.data, *x.sizes.values())}
        steps = post_order([x for each in found for x in each.values()], given.__contains__)
        return found if all(x.shape.is_array and not x.shape.dims for x in steps) else None

    @cached_property
    def _firsts(self) -> dict[Node, int]:
        counts = (len(list(x.shape.leaves())) for x in self.region.inputs)
        return dict(zip(self.region.inputs, itertools.accumulate(counts, initial=0), strict=False))

    def _place(self, axis: Axis) -> int:
        return self._firsts[axis.node] + axis.leaf

    def _size_of(self, group: list[Axis], inputs: list[Bounded]) -> Node:
        """The least length at which all its axes fit."""
        bound, sizes = bound_of(group), []
        for axis in group:
            size = inputs[self._place(axis)].size(axis.number)
            scaled = plus(over(times(minus(size, 1), bound), axis.bound), 1)
            sizes.append(size if axis.bound == bound else scaled)
        return greatest(*sizes) if sizes else size_node(0)

    def _version(
        self, lengths: tuple[int, ...], done: Node, targets: list[Bounded], inputs: list[Bounded]
    ) -> list[Bounded]:
        for number, (group, length) in enumerate(zip(self.groups, lengths, strict=True)):
            for axis in group if number != self.choice.batch else ():
                x, own = inputs[self._place(axis)], -(-length * axis.bound // bound_of(group))
                data = fitted(x.data, replaced(x.dims, {axis.number: own}))
                sizes = {**x.sizes, axis.number: x.size(axis.number)}
                inputs[self._place(axis)] = Bounded(data, sizes)
        chunk = self._chunk(lengths, done, inputs)
        flat = iter(inputs)
        values = {x: nested(x.shape, flat) for x in self.region.inputs}
        evaluate(self.region.nodes, values, (chunk or Narrowing()).step)
        made = [(node, x) for node in self.region.outputs for x in leaves(values[node])]
        return [_written(*pair, target, chunk) for pair, target in zip(made, targets, strict=True)]

    def _chunk(self, lengths: tuple[int, ...], done: Node, inputs: list[Bounded]) -> Chunk | None:
        """Also cuts the inputs down to the chunk."""
        if self.batch is None or self.choice.batch is None:
            return None
        count, axes = lengths[self.choice.batch], self.groups[self.choice.batch]
        sizes = {x.node: inputs[self._place(x)].size(x.number) for x in axes}
        # A chunk that would pass the bound moves back, and repeats some members.
        chunk = Chunk(self.batch, least(done, self.batch.bound - count), count, sizes)
        for axis in axes:
            inputs[self._place(axis)] = chunk.part(inputs[self._place(axis)], axis.number)
        return chunk


def _written(node: Node, x: Bounded, target: Bounded, chunk: Chunk | None) -> Bounded:
    starts, sizes = [size_node(0)] * len(x.dims), {axis: x.size(axis) for axis in target.sizes}
    if chunk and (along := chunk.batch.along.get(node)):
        starts[along.axis] = times(chunk.start, along.scale)
        sizes |= {along.axis: along.size(chunk.sizes)} if sizes else {}
    if x.dims == target.dims:
        return Bounded(x.data, sizes)
    return Bounded(ops.dynamic_update_slice(target.data, x.data, *starts), sizes)
