"""The pass that removes bounded dynamic dimensions.

Inside a function, a dynamic array becomes a `Bounded`. Where it crosses into or out of one, the
entry included, it becomes a tuple of the array at its bounds and an s32 for each dynamic axis.
"""

import itertools
from collections.abc import Iterator

from hlox_dialect import ops
from hlox_dialect.graph import Function, Node, all_nodes, located, post_order, rewrite
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import evaluate, through_tuple
from hlox_lowering.graph.required.dynamic import agreement  # noqa: F401
from hlox_lowering.graph.required.dynamic.evaluation import Evaluator, brings_sizes
from hlox_lowering.graph.required.dynamic.planning import plan_regions
from hlox_lowering.graph.required.dynamic.regions import Region, find_regions
from hlox_lowering.graph.required.dynamic.values import Value, leaves, nested
from hlox_lowering.graph.required.dynamic.weights import with_weights_across_sums
from hlox_lowering.graph.required.inline import inline
from hlox_lowering.graph.tensor import zeros
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

#: An array of up to this size may be kept in registers, where it must not be undefined.
_LARGEST_ZEROED_BYTES = 1024


def _no_dynamic_sizes(node: Node) -> str | None:
    return "must not have run-time sizes" if brings_sizes(node) else None


@graph_pass("hlo-static-shapes", leaves=_no_dynamic_sizes)
def make_shapes_static(entry: Function, options: Options) -> Function:
    """Turns bounded arrays into static ones and their sizes, with versions for smaller sizes."""
    if not any(map(brings_sizes, all_nodes(entry))):
        return entry
    entry = inline(entry, options)
    evaluator = _Versioning(entry, options) if options.tuned else Evaluator()
    shapes = tuple(parameter.shape for parameter in entry.parameters)
    return evaluator.trace(entry, shapes, False).giving(entry.root.shape)


class _Versioning(Evaluator):
    """Gives versions to each region that gains by them."""

    def __init__(self, entry: Function, options: Options) -> None:
        super().__init__()
        self.entry, self.options, self.serials = entry, options, itertools.count()

    def run(self, function: Function, arguments: list[Value], is_loop_body: bool) -> Value:
        aliases = dict(self.options.aliases) if function is self.entry else {}
        function = rewrite(function, through_tuple)
        if self.options.rearranges_constants:
            function = with_weights_across_sums(function)
        homes = _homes(function, arguments, None if is_loop_body else aliases)
        values = dict(zip(function.parameters, arguments, strict=True))
        regions = find_regions(function, is_loop_body or bool(aliases))

        def is_in_place(region: Region) -> bool:
            return not homes.keys().isdisjoint(region.outputs)

        for plan in plan_regions(regions, self.options, is_in_place):
            inputs = [self._value(x, values) for x in plan.inputs]
            outputs = plan.region.outputs
            with located(outputs[-1].location):
                starts = [homes.get(x) or self._blank(y) for x in outputs for y in x.shape.leaves()]
                made = iter(plan.outputs(inputs, starts))
            values.update((x, nested(x.shape, made)) for x in outputs)
        return self._value(function.root, values)

    def _blank(self, shape: Shape) -> Node:
        """An array for a version to write a part of. To fill it would cost its bounds."""
        if not shape.is_array:
            return ops.after_all()
        if shape.nbytes <= _LARGEST_ZEROED_BYTES or shape.element_type.is_complex:
            return zeros(shape.dims, shape.element_type).node
        return ops.uninitialized(shape=shape.with_dims(shape.dims), serial=next(self.serials))

    def _value(self, wanted: Node, values: dict[Node, Value]) -> Value:
        """Evaluates, at their bounds, the nodes that it needs and that have no value yet."""
        evaluate(post_order([wanted], values.__contains__), values, self.step)
        return values[wanted]


def _homes(
    function: Function, arguments: list[Value], aliases: dict[int, int] | None
) -> dict[Node, Node]:
    """For a dynamic result, the argument whose memory it takes over: in a loop, the one like it."""
    parameters = Shape.tuple_of(parameter.shape for parameter in function.parameters)
    given = dict(zip(_buffer_numbers(parameters), leaves(arguments), strict=True))
    homes = {}
    numbers = _buffer_numbers(function.root.shape)
    for number, node in zip(numbers, _result_nodes(function.root), strict=True):
        home = given.get(number if aliases is None else aliases.get(number, -1))
        is_dynamic = node and node.shape.dynamic_axes
        if (
            node
            and home
            and is_dynamic
            and home.data.shape == node.shape.with_dims(node.shape.dims)
        ):
            homes[node] = home.data
    return homes


def _buffer_numbers(shape: Shape) -> list[int]:
    """For each leaf, its place in the native ABI, where sizes follow it and tokens have none."""
    counts = [x.is_array + len(x.dynamic_axes) for x in shape.leaves()]
    return list(itertools.accumulate(counts, initial=0))[:-1]


def _result_nodes(root: Node) -> Iterator[Node | None]:
    """For each leaf, the node that gives it alone."""
    if root.op == "tuple":
        for operand in root.operands:
            yield from _result_nodes(operand)
    else:
        yield from (root if root.shape.is_array else None for _ in root.shape.leaves())
