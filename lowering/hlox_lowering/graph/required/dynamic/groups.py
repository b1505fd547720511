"""Finds the dynamic axes of a region that grow together, and so have one length in a version."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hlox_dialect.graph import Node, reachable
from hlox_dialect.shape import Dims
from hlox_lowering.graph.required.dynamic.links import links
from hlox_lowering.graph.required.dynamic.regions import Region, size_sources

#: How many regions back axes are followed, so that a long chain of them takes linear time.
_MOST_EARLIER = 8


class Axis(NamedTuple):
    node: Node
    #: Which of the node's arrays, counted depth first.
    leaf: int
    number: int

    @property
    def bound(self) -> int:
        return list(self.node.shape.leaves())[self.leaf].dims[self.number]


def dynamic_axes(node: Node) -> list[Axis]:
    leaves = enumerate(node.shape.leaves())
    return [Axis(node, leaf, axis) for leaf, shape in leaves for axis in shape.dynamic_axes]


class Groups:
    """Only the speed of a program depends on these, never its results."""

    def __init__(self, region: Region, earlier: Sequence[Region] = ()) -> None:
        """The earlier regions tell which of this one's inputs grow together."""
        self._parents: dict[Axis, Axis] = {}
        #: The axes that are joined or merged from several, which need not grow together.
        self._factors: dict[Axis, list[Axis]] = {}
        callees = {f: None for x in region.nodes for c in x.callees() for f in reachable(c)}
        before = (x for each in earlier[-_MOST_EARLIER:] for x in each.nodes)
        for node in (*before, *region.nodes, *(x for callee in callees for x in callee.nodes)):
            for one, other in self._related(node):
                if _is_dynamic(one) and _is_dynamic(other):
                    self._parents[self._root(one)] = self._root(other)
        found = defaultdict(list)
        for axis in (axis for x in region.inputs for axis in dynamic_axes(x) if axis.bound > 1):
            found[self._root(axis)].append(axis)
        #: For each group, its axes among the region's inputs.
        self.members = list(found.values())
        self._growth: dict[Axis, Dims] = {root: (number,) for number, root in enumerate(found)}
        for axis, factors in self._factors.items():
            growth = tuple(group for factor in factors for group in self.growth(factor))
            self._growth.setdefault(self._root(axis), growth)

    def growth(self, axis: Axis) -> Dims:
        """The groups that the axis's size is in proportion to."""
        return self._growth.get(self._root(axis), ())

    def _root(self, axis: Axis) -> Axis:
        path = []
        while (parent := self._parents.get(axis, axis)) != axis:
            path.append(axis)
            axis = parent
        self._parents.update(dict.fromkeys(path, axis))
        return axis

    def _related(self, node: Node) -> Iterator[tuple[Axis, Axis]]:
        for one, start, other in _passed_whole(node):
            for leaf, shape in enumerate(other.shape.leaves()):
                for axis in shape.dynamic_axes:
                    yield Axis(one, start + leaf, axis), Axis(other, leaf, axis)
        if node.op == "scan":
            yield from _through_scan(node)
        if node.op == "set_dimension_size":
            for source in (size_sources(node.operands[1]) or ())[:1]:
                read = Axis(source.operands[0], 0, source.attrs["dimension"])
                yield read, Axis(node, 0, node.attrs["dimension"])
        sources: defaultdict[int | None, list[Axis]] = defaultdict(list)
        for link in links(node):
            axes = [Axis(node.operands[number], 0, axis) for number, axis in link.places]
            axes = list(filter(_is_dynamic, axes))
            yield from ((axes[0], axis) for axis in axes[1:])
            sources[link.result] += axes[:1]
        for result in dynamic_axes(node):
            if len(found := sources[result.number]) == 1:
                yield found[0], result
            elif found:
                self._factors[result] = found if node.op == "reshape" else found[:1]


def _is_dynamic(axis: Axis) -> bool:
    return axis.number in list(axis.node.shape.leaves())[axis.leaf].dynamic_axes


def _count(*nodes: Node) -> int:
    return sum(1 for node in nodes for _ in node.shape.leaves())


def _passed_whole(node: Node) -> Iterator[tuple[Node, int, Node]]:
    """Triples of a value, a place among its arrays, and the value that stands from there on."""
    operands, attrs = node.operands, node.attrs
    if node.op == "tuple":
        start = 0
        for operand in operands:
            yield node, start, operand
            start += _count(operand)
    elif node.op == "get_tuple_element":
        before = operands[0].shape.elements[: attrs["index"]]
        yield operands[0], sum(1 for shape in before for _ in shape.leaves()), node
    elif node.op == "opt_barrier":
        yield node, 0, operands[0]
    elif node.op == "while":
        body, test = attrs["body"], attrs["condition"]
        yield from (
            (node, 0, x) for x in (*operands, *body.parameters, *test.parameters, body.root)
        )
    elif node.op == "conditional":
        for operand, branch in zip(operands[1:], attrs["branch_computations"], strict=True):
            yield operand, 0, branch.parameters[0]
            yield node, 0, branch.root


def _through_scan(node: Node) -> Iterator[tuple[Axis, Axis]]:
    step, axis, carries = (node.attrs[key] for key in ("to_apply", "dimension", "num_carries"))
    inputs, outputs = len(node.operands) - carries, _count(node) - carries
    steps = [Axis(x, 0, axis) for x in node.operands[:inputs]]
    steps = [*filter(_is_dynamic, steps), *(Axis(node, leaf, axis) for leaf in range(outputs))]
    yield from ((steps[0], other) for other in steps[1:])
    for number, (operand, parameter) in enumerate(zip(node.operands, step.parameters, strict=True)):
        for own in dynamic_axes(parameter):
            is_shifted = number < inputs and own.number >= axis
            yield own, Axis(operand, 0, own.number + is_shifted)
            if number >= inputs:
                yield own, Axis(step.root, outputs + number - inputs, own.number)
    for own in dynamic_axes(step.root):
        yield own, Axis(node, own.leaf, own.number + (own.leaf < outputs and own.number >= axis))
