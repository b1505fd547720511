"""Decides how a region gets its versions: whole, or cut into row ops and what lies between."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from numpy.typing import NDArray

from hlox_dialect import traits
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims
from hlox_lowering.graph.required.dynamic.batches import find_batch
from hlox_lowering.graph.required.dynamic.choice import Estimate, choose_versions
from hlox_lowering.graph.required.dynamic.chunks import choose_chunks
from hlox_lowering.graph.required.dynamic.groups import Axis, Groups, dynamic_axes
from hlox_lowering.graph.required.dynamic.regions import Region, enclosed, is_fused
from hlox_lowering.graph.required.dynamic.rows import Compact, RowOp, Rows, as_row_op
from hlox_lowering.graph.required.dynamic.versions import Versions, bound_of
from hlox_lowering.graph.required.dynamic.work import Work, weights_of
from hlox_lowering.options import Options
from hlox_lowering.target import Target

Plan = Versions | Rows

#: What a size may cost over a static build, by estimate. The masks come on top of it.
_ALLOWED_RATIO = 1.35
#: When a region is cut, this much of that goes to the parts without weights.
_SPARED_SHARE = 0.08
#: Compile time and code size set this for a function, and `Options.most_versions` for a region.
#: Past them, sizes cost more than is allowed.
_MOST_OPS = 30_000
#: A region is cut only if its versions would have more ops than this,
_MOST_UNCUT_OPS = 2000
#: and if storing what passes between the parts takes no more than this share of its time.
_MOST_PASSING_SHARE = 0.04


def plan_regions(
    regions: Sequence[Region], options: Options, is_in_place: Callable[[Region], bool]
) -> list[Plan]:
    """A plan for each part that gains by versions, in the order in which they run.

    A region that is in place gets no chunks, since one would overwrite what the next may read.
    """
    weighed = []
    for number, region in enumerate(regions):
        if (groups := Groups(region, regions[:number])).members:
            weighed.append((region, groups, Work(region, groups, options.target)))

    def planned(budgets: Sequence[float]) -> list[Plan]:
        pairs = zip(weighed, budgets, strict=True)
        return [x for each, ops in pairs for x in _plans(*each, ops, options, is_in_place(each[0]))]

    plans = planned([_MOST_OPS] * len(weighed))
    if len(weighed) < 2 or _ops(plans) <= _MOST_OPS:
        return plans
    # What n versions waste goes with work / n, and for so many ops in all this wastes least.
    shares = [math.sqrt(work.at_bounds * work.ops) for *_, work in weighed]
    return planned([_MOST_OPS * share / sum(shares) for share in shares])


def _plans(
    region: Region, groups: Groups, work: Work, budget: float, options: Options, is_in_place: bool
) -> list[Plan]:
    most = max(min(options.most_versions, int(budget // work.ops)), 1)
    estimate = Estimate(work, _ALLOWED_RATIO, most)
    whole = _versions(region, groups.members, estimate, may_chunk=not is_in_place)
    plans: list[Plan] = [whole]
    if not is_in_place and _ops(plans) > _MOST_UNCUT_OPS:
        parts = _in_parts(region, groups, estimate, options.target)
        if parts and (whole.choice.is_loose or _ops(parts) < _ops(plans)):
            plans = parts
    kept = [plan for plan in plans if plan.gains]
    rows = [plan for plan in kept if isinstance(plan, Rows)]
    sized = [x for plan in kept if isinstance(plan, Versions) for x in plan.inputs]
    if rows and (compact := Compact.among(rows, [plan.region for plan in plans], region, sized)):
        for plan in rows:
            plan.compact = compact
    return kept


def _ops(plans: Sequence[Plan]) -> int:
    return sum(plan.count * len(plan.region.nodes) for plan in plans)


def _versions(
    region: Region, groups: list[list[Axis]], estimate: Estimate, *, may_chunk: bool
) -> Versions:
    bounds = list(map(bound_of, groups))
    batches = {n: find_batch(region, axes) for n, axes in enumerate(groups) if axes and may_chunk}
    batch = max(filter(batches.get, batches), key=bounds.__getitem__, default=None)
    choice = choose_versions(estimate, bounds, batch)
    return Versions(region, choice, groups, None if batch is None else batches[batch])


def _in_parts(region: Region, groups: Groups, whole: Estimate, target: Target) -> list[Plan]:
    """Cut at the rows of its heaviest product with weights. Nothing if that does not pay."""
    heaviest = max(region.nodes, key=weights_of)
    growth = [groups.growth(axis) for axis in dynamic_axes(heaviest)]
    if not weights_of(heaviest) or any(len(each) != 1 for each in growth):
        return []
    counted = tuple(group for (group,) in growth)
    bounds = tuple(axis.bound for axis in dynamic_axes(heaviest))
    row_ops = _row_ops(region, groups, counted, bounds)
    parts = _cut(region, row_ops)
    works = [Work(part, groups, target) for part in parts]
    passed = [axis for part in parts for x in part.inputs for axis in dynamic_axes(x)]
    if (
        heaviest not in row_ops
        or any(len(groups.growth(axis)) != 1 for axis in passed)
        or sum(work.stores for work in works) > _MOST_PASSING_SHARE * whole.work.at_bounds
    ):
        return []
    claims = [
        0 if part.outputs[0] in row_ops and work.has_weights else math.sqrt(work.at_bounds)
        for part, work in zip(parts, works, strict=True)
    ]
    ratio, plans = whole.ratio - _SPARED_SHARE * any(claims), list[Plan]()
    for part, work, claim in zip(parts, works, claims, strict=True):
        spared = claim and _SPARED_SHARE * claim / sum(claims)
        if part.outputs[0] in row_ops:
            by_rows = partial(_spare, whole.work.along(counted), spared, [True])
            estimate = Estimate(work.along(counted), ratio, whole.most, by_rows)
            plans.append(Rows(part, choose_chunks(estimate, math.prod(bounds)), row_ops))
            continue
        members: list[list[Axis]] = [[] for _ in groups.members]
        for axis in (axis for x in part.inputs for axis in dynamic_axes(x) if axis.bound > 1):
            members[groups.growth(axis)[0]].append(axis)
        spare = partial(_spare, whole.work, spared, list(map(bool, members)))
        estimate = Estimate(work, ratio, whole.most, spare)
        plans.append(_versions(part, members, estimate, may_chunk=True))
    return plans


def _spare(whole: Work, part: float, is_known: list[bool], shares: Sequence[Any]) -> NDArray[Any]:
    """A part of the whole region's cycles, at the sizes that are known."""
    return part * whole.cycles([x * known for x, known in zip(shares, is_known, strict=True)])


def _row_ops(region: Region, groups: Groups, counted: Dims, bounds: Dims) -> dict[Node, RowOp]:
    found: dict[Node, RowOp] = {}
    for node in region.nodes:
        if node.op == "get_tuple_element" and node.operands[0] in found:
            found[node] = RowOp(found[node.operands[0]].axes, {})
        elif row_op := as_row_op(node, groups, counted, bounds):
            found[node] = row_op
    # Those that no row op joins to a product, as in a softmax, are not worth a cut.
    neighbours: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in found:
        for x in filter(found.__contains__, node.operands):
            neighbours[x].append(node)
            neighbours[node].append(x)
    waiting, joined = list(filter(weights_of, found)), dict[Node, RowOp]()
    while waiting:
        if (node := waiting.pop()) not in joined:
            joined[node] = found[node]
            waiting += neighbours[node]
    return joined


def _cut(region: Region, row_ops: dict[Node, RowOp]) -> list[Region]:
    """Parts of row ops and parts of other ops, in turn. Each op is in the first that it can be."""
    fused, totals = set[Node](), set[Node]()
    turn = dict.fromkeys(region.inputs, 0)
    members: defaultdict[int, set[Node]] = defaultdict(set)
    for node in region.nodes:
        turn[node] = max((turn[x] for x in node.operands), default=0)
        # Were a broadcast stored, so would be its static axes, which may be as long as a bound.
        is_spread = node.op == "broadcast" or (
            node.has(traits.ELEMENTWISE) and fused.issuperset(node.operands)
        )
        fits_any_part = node in row_ops or row_ops.keys().isdisjoint(node.operands)
        # Arithmetic on a total of all the rows is done once, beside that total.
        is_step = node.has(traits.ELEMENTWISE) or node.op in ("get_tuple_element", "reshape")
        follows_total = is_step and not totals.isdisjoint(node.operands)
        if node.shape.is_static and (node.op == "reduce" or follows_total):
            totals.add(node)
        elif (is_fused(node) or is_spread) and fits_any_part and node not in region.outputs:
            fused.add(node)
            continue
        turn[node] += (turn[node] + (node not in row_ops)) % 2
        members[turn[node]].add(node)
    order = {node: place for place, node in enumerate((*region.inputs, *region.nodes))}
    parts, wanted = [], set(region.outputs)
    for _, own in sorted(members.items(), reverse=True):
        if outputs := own & wanted:
            parts.append(enclosed(own, outputs, fused.__contains__, order))
            wanted.update(parts[-1].inputs)
    return parts[::-1]
