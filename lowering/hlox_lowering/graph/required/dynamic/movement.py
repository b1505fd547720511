"""Dynamic sizes through the ops that map or rearrange elements."""

import math
from collections.abc import Sequence

from hlox_dialect import ops, traits
from hlox_dialect.element_types import S32
from hlox_dialect.graph import Node
from hlox_dialect.ops.checks import other_axes
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.reorderings import order_of, reordered_axes
from hlox_lowering.graph.required.dynamic.bounded import (
    Bounded,
    clamped,
    greatest,
    least,
    masked,
    minus,
    modulo,
    moved,
    over,
    plus,
    positions,
    refusal,
    remade,
    rule,
    size_node,
    smallest,
    take,
    times,
)
from hlox_lowering.graph.required.dynamic.links import reshape_runs
from hlox_lowering.graph.tensor import Tensor


@rule(traits.ELEMENTWISE)
@rule("map")
@rule("bitcast_convert")
def _at_each_index(node: Node, *xs: Bounded) -> list[Bounded]:
    return remade(node, [x.data for x in xs], smallest(x.sizes for x in xs))


@rule("get_dimension_size")
def _get_dimension_size(node: Node, x: Bounded) -> Bounded:
    axis = node.attrs["dimension"]
    # The clamp changes nothing, but shows the range to a `set_dimension_size` that reads this.
    return Bounded(ops.convert(clamped(x.size(axis), x.dims[axis]), to=S32), {})


@rule("set_dimension_size")
def _set_dimension_size(node: Node, x: Bounded, size: Bounded) -> Bounded:
    axis = node.attrs["dimension"]
    # Growing would uncover padding.
    data = masked(x.data, x.only([axis]))
    return Bounded(data, {**x.sizes, axis: clamped(size.data, x.dims[axis])})


@rule("broadcast")
def _broadcast(node: Node, x: Bounded) -> Bounded:
    targets, dims = node.attrs["dimensions"], node.attrs["sizes"]
    repeated = x.only(a for a, to in enumerate(targets) if x.dims[a] != dims[to])
    kept = x.only(x.sizes.keys() - repeated.keys())
    data = remake(node, [masked(x.data, repeated)], dynamic_axes=())
    return Bounded(data, moved(kept, range(len(targets)), targets))


@rule("transpose")
def _transpose(node: Node, x: Bounded) -> list[Bounded]:
    return remade(node, [x.data], moved(x.sizes, node.attrs["dimensions"], range(len(x.dims))))


@rule(traits.REORDERS)
def _reordered(node: Node, x: Bounded) -> Bounded:
    axes, data = reordered_axes(node), x.data
    if static := [axis for axis in axes if axis not in x.sizes]:
        data = remake(node, [data], **({"dimensions": static} if x.only(axes) else {}))
    for axis, size in x.only(axes).items():
        order = order_of(node, Tensor(size))
        sources = Tensor(positions(x.dims[axis])) * order.step + order.start
        if order.wraps:
            period = Tensor(greatest(size, 1))
            sources = (sources % period + period) % period
        data = take(data, sources.node, axis)
    return Bounded(data, x.sizes)


@rule("slice")
def _slice(node: Node, x: Bounded) -> list[Bounded]:
    sizes = {}
    for axis, size in x.sizes.items():
        start, limit, stride = (node.attrs[key][axis] for key in ("starts", "limits", "strides"))
        stride = min(stride, max(limit, 1))
        sizes[axis] = over(greatest(plus(least(size, limit), stride - 1 - start), 0), stride)
    return remade(node, [x.data], sizes)


@rule("concatenate")
def _concatenate(node: Node, *xs: Bounded) -> Bounded:
    axis = node.attrs["dimension"]
    sizes = smallest(x.only(other_axes(node.shape, (axis,))) for x in xs)
    data, end, has_gap = remake(node, [x.data for x in xs]), size_node(0), False
    for x in xs:
        if has_gap:
            starts = [end if other == axis else size_node(0) for other in range(len(x.dims))]
            data = ops.dynamic_update_slice(data, x.data, *starts)
        end, has_gap = plus(end, x.size(axis)), has_gap or axis in x.sizes
    return Bounded(data, {**sizes, axis: end} if has_gap else sizes)


def padded_size(size: Node, edges: int, interior: int) -> Node:
    return greatest(plus(size, times(greatest(minus(size, 1), 0), interior), edges), 0)


@rule("pad")
def _pad(node: Node, x: Bounded, value: Bounded) -> list[Bounded]:
    low, high, interior = (node.attrs[key] for key in ("low", "high", "interior"))
    sizes = {a: padded_size(size, low[a] + high[a], interior[a]) for a, size in x.sizes.items()}
    reached = x.only(axis for axis in x.sizes if high[axis] > 0)
    return remade(node, [masked(x.data, reached, value.data), value.data], sizes)


@rule("reshape")
def _reshape(node: Node, x: Bounded) -> Bounded:
    result, sizes = node.shape.with_dims(node.attrs["sizes"], node.shape.dynamic_axes), {}
    groups = reshape_runs(node)
    data = x.data
    if x.data.shape.size:
        data = ops.reshape(data, sizes=[math.prod(x.dims[a] for a in old) for old, _ in groups])
    for group, (old, new) in enumerate(groups):
        if not x.only(old):
            continue
        dynamic = [axis for axis in new if axis in result.dynamic_axes]
        if len(dynamic) != 1:
            raise refusal(node, f"the result {node.shape}, whose run-time sizes do not follow")
        rest = math.prod(result.dims[axis] for axis in new if axis != dynamic[0])
        count = times(1, *map(x.size, old))
        sizes[dynamic[0]] = least(over(count, max(rest, 1)), result.dims[dynamic[0]])
        # Unless only the most major axes are dynamic, the live elements are not one run.
        if data.shape.size and (x.only(old[1:]) or dynamic[0] != new[0]):
            before = [(x.dims[axis], x.size(axis)) for axis in old]
            after = [(result.dims[a], sizes.get(a) or size_node(result.dims[a])) for a in new]
            data = take(data, _sources(before, after), group)
    return Bounded(ops.reshape(data, sizes=result.dims), sizes)


def _sources(before: Sequence[tuple[int, Node]], after: Sequence[tuple[int, Node]]) -> Node:
    """For each flat position in the new (bound, size) axes, the flat position in the old ones."""
    count = math.prod(bound for bound, _ in after)

    def renumbered(numbers: Node, radices: Sequence[tuple[Node | int, Node | int]]) -> Node:
        total, weight = splat(size_node(0), [count]), size_node(1)
        for old_radix, new_radix in reversed(radices):
            radix = splat(greatest(old_radix, 1), [count])
            total = plus(total, times(modulo(numbers, radix), splat(weight, [count])))
            numbers, weight = over(numbers, radix), times(weight, new_radix)
        return total

    ranks = renumbered(positions(count), after)
    return renumbered(ranks, [(size, bound) for bound, size in before])
