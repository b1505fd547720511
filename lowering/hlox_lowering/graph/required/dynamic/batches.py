"""Finds a group of axes along which a region's slices are independent, to run it in chunks."""

from typing import NamedTuple

from hlox_dialect.graph import Node
from hlox_lowering.graph.required.dynamic.bounded import (
    Bounded,
    Sizes,
    fitted,
    least,
    replaced,
    times,
)
from hlox_lowering.graph.required.dynamic.evaluation import Narrowing, runs_loops_on_padding
from hlox_lowering.graph.required.dynamic.groups import Axis
from hlox_lowering.graph.required.dynamic.links import Link, links
from hlox_lowering.graph.required.dynamic.regions import Region
from hlox_lowering.graph.required.dynamic.values import Value
from hlox_lowering.graph.tensor import Tensor


class Along(NamedTuple):
    """Where the batch lies in each of a node's arrays."""

    axis: int
    #: The positions along the axis for each member of the batch, after a reshape.
    scale: int
    #: The inputs whose least size is the batch's here.
    sources: tuple[Node, ...]

    def size(self, sizes: dict[Node, Node]) -> Node:
        return times(least(*(sizes[x] for x in self.sources)), self.scale)


class Batch(NamedTuple):
    bound: int
    along: dict[Node, Along]
    #: For each op on the batch, the operands that it pairs with it and that are held whole.
    whole: dict[Node, list[tuple[int, int]]]


def find_batch(region: Region, members: list[Axis]) -> Batch | None:
    """The group as a batch, unless some op mixes its slices or depends on their number."""
    bound = members[0].bound
    along = {axis.node: Along(axis.number, 1, (axis.node,)) for axis in members}
    if len(along) < len(members) or any(x.bound != bound or x.node.shape.is_tuple for x in members):
        return None
    whole = {}
    for node in region.nodes:
        given = {(n, along[x].axis): along[x] for n, x in enumerate(node.operands) if x in along}
        if node.op == "get_tuple_element" and given:
            along[node] = along[node.operands[0]]
        elif not given and (copied := _copied_size(node, along)):
            along[node], whole[node] = copied, [(0, copied.axis)]
        elif given and node.op != "get_dimension_size":
            link = next((x for x in links(node) if given.keys() <= set(x.places)), Link(()))
            whole[node] = [place for place in link.places if place not in given]
            if link.result is None or not _keeps_slices_apart(node, link, whole[node], bound):
                return None
            sources = tuple({x: None for each in given.values() for x in each.sources})
            scale = next(node.shape.leaves()).dims[link.result] // bound
            along[node] = Along(link.result, scale, sources)
    return Batch(bound, along, whole)


def _keeps_slices_apart(node: Node, link: Link, whole: list[tuple[int, int]], bound: int) -> bool:
    return (
        link.is_parallel
        and all(
            link.result in x.dynamic_axes and x.dims[link.result] % bound == 0
            for x in node.shape.leaves()
        )
        and not any(axis in node.operands[number].shape.dynamic_axes for number, axis in whole)
        and not runs_loops_on_padding(node)
    )


def _reads_size(node: Node, along: dict[Node, Along]) -> Along | None:
    found = along.get(node.operands[0]) if node.op == "get_dimension_size" else None
    return found if found and found.axis == node.attrs["dimension"] else None


def _copied_size(node: Node, along: dict[Node, Along]) -> Along | None:
    """A static axis that is given the batch's size, as `full_like` does, joins the batch."""
    if node.op != "set_dimension_size" or not (found := _reads_size(node.operands[1], along)):
        return None
    axis, x, model = node.attrs["dimension"], node.operands[0].shape, node.operands[1].operands[0]
    fits = axis not in x.dynamic_axes and x.dims[axis] == model.shape.dims[found.axis]
    return found._replace(axis=axis) if fits else None


class Chunk:
    """Evaluates a region on some members of a batch. Its axis is then static, and all live."""

    def __init__(self, batch: Batch, start: Node, count: int, sizes: dict[Node, Node]) -> None:
        """`sizes` has the size of the whole batch in each input."""
        self.batch, self.start, self.count, self.sizes = batch, start, count, sizes
        self.inner = Narrowing()

    def part(self, x: Bounded, axis: int) -> Bounded:
        scale, data = x.dims[axis] // self.batch.bound, x.data
        others: Sizes = x.only(x.sizes.keys() - {axis})
        if data.op == "broadcast" and axis not in data.attrs["dimensions"]:
            return Bounded(fitted(data, replaced(x.dims, {axis: self.count * scale})), others)
        start = Tensor(times(self.start, scale))
        return Bounded(Tensor(data).along(axis, start, self.count * scale).node, others)

    def step(self, node: Node, operands: list[Value]) -> Value:
        if found := _reads_size(node, self.batch.along):
            return Bounded(Tensor(found.size(self.sizes)).astype(node.shape.element_type).node, {})
        for number, axis in self.batch.whole.get(node, ()):
            operands[number] = self.part(operands[number], axis)
        if node.op == "set_dimension_size" and self.batch.whole.get(node):
            return operands[0]
        return self.inner.step(node, operands)
