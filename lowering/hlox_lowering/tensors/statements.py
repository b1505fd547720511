"""The statements that materialize each op."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from hlox_dialect import traits
from hlox_dialect.call_sites import site_of
from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Node
from hlox_lowering.graph.loops.analysis import Loop, ranges_in_branches
from hlox_lowering.graph.loops.stacks import filled_stacks
from hlox_lowering.graph.running import running_axis
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import compare
from hlox_lowering.scalar.values import storage_type
from hlox_lowering.structured.program import (
    Block,
    CallOut,
    Constant,
    Empty,
    Insertion,
    Nest,
    Switch,
    While,
)
from hlox_lowering.tensors import elements, fourier, reductions, routines
from hlox_lowering.tensors.assembly import assemble
from hlox_lowering.tensors.context import Context, array_of, copied, stored
from hlox_lowering.tensors.prepare import is_invariant


def materialize(context: Context, node: Node) -> None:
    """Emits statements for an op that is not computed element by element."""
    is_control = node.has(traits.CONTROL_FLOW)
    is_needed = is_control or node.has(traits.CALLS_OUT)
    if not is_needed and not any(leaf.size for leaf in node.shape.leaves()):
        for result in context.results(node):
            context.emit(Empty(result))
    elif node.op in _RULES:
        _RULES[node.op](context, node)
    else:
        raise Unimplemented(f"'hlo.{node.op}' op must be expanded before lowering", node.location)


def _constant(context: Context, node: Node) -> None:
    type = storage_type(node.shape.element_type)
    value = node.attrs["value"].view(f"{type[0]}{node.shape.element_type.itemsize}")
    context.emit(Constant(context.array(node), value))


def _dynamic_update_slice(context: Context, node: Node) -> None:
    x, update, *starts = node.operands
    offsets = tuple(elements.clamped_starts(x, starts, update.shape.dims, context.trusted))
    into = Insertion(context.array(x), offsets, (1,) * x.shape.rank)
    context.insert(context.array(node), into, update.shape.dims, partial(copied, update))


def _pad(context: Context, node: Node) -> None:
    (x, filler), dims = node.operands, node.shape.dims
    target = context.generate(dims, lambda _: copied(filler))
    steps = tuple(gap + 1 for gap in node.attrs["interior"])
    firsts, offsets, sizes = [], [], []
    for low, step, size, whole in zip(node.attrs["low"], steps, x.shape.dims, dims, strict=True):
        first = max(0, -(low // step))  # Negative padding cuts elements off.
        firsts.append(first)
        offsets.append(index.as_index(low + first * step))
        sizes.append(max(0, min(size, -((low - whole) // step)) - first))
    into = Insertion(target, tuple(offsets), steps)
    copy = partial(copied, x)
    context.insert(
        context.array(node), into, tuple(sizes), lambda at: copy(list(map(index.add, at, firsts)))
    )


def _reduction(context: Context, node: Node) -> None:
    if node.op == "reduce_window" and (axis := running_axis(node)) is not None:
        routines.scan(context, node, axis)
        return
    results, reduction = context.results(node), reductions.REDUCTIONS[node.op](node)
    inits, dims = tuple(map(stored, reductions.starts(node))), results[0].dims
    if not reduction.count:
        context.emit(Nest(dims, inits, results))
        return
    sizes = dims + reduction.sizes
    loops = index.loop_variables(sizes)
    values = reduction.elements(loops[: len(dims)], loops[len(dims) :])
    if node.has(traits.CONTRACTION):
        values = [values[0] * values[1]]
    combiner = reductions.combiner(node)
    context.emit(
        Nest(
            sizes,
            tuple(map(stored, values)),
            results,
            None,
            len(reduction.sizes),
            inits,
            combiner,
        )
    )


def _while(context: Context, node: Node) -> None:
    loop = Loop(node, context.ranges)
    filled = filled_stacks(loop) if context.options.tuned else []
    inits = [
        array_of(x.shape) if n in filled else context.array(x) for n, x in enumerate(loop.inits)
    ]
    for position in filled:
        context.emit(Empty(inits[position]))
    carried = [position for position in range(len(inits)) if not is_invariant(node, position)]
    state = [replace(init) if position in carried else init for position, init in enumerate(inits)]
    test = context.lower_callee(loop.condition, state, loop.fixed_ranges)
    body = context.lower_callee(loop.body, state, loop.ranges)
    parts = (inits, state, context.results(node), body.yields)
    first, arguments, results, body.yields = (tuple(part[p] for p in carried) for part in parts)
    condition = compare("ne", test.yields[0].at(), 0)
    is_bounded = loop.trips is None and (loop.most_trips or 0) < 1 << 63
    trips = loop.trips, loop.most_trips if is_bounded else None
    context.emit(While(Block(test.statements), condition, body, first, arguments, results, *trips))


def _conditional(context: Context, node: Node) -> None:
    selector, *operands = node.operands
    branches = tuple(
        context.lower_callee(branch, [context.array(x) for x in operand.operands], ranges)
        for branch, operand, ranges in zip(
            node.callees(), operands, ranges_in_branches(node, context.ranges), strict=True
        )
    )
    # Read as unsigned, a negative selector is past the end too, and so runs the last branch.
    chosen = elements.later(lambda s: s & 0xFFFFFFFF, "i64", elements.as_integer(selector))
    context.emit(Switch(index.clamp(chosen, len(branches) - 1), branches, context.results(node)))


def _call_out(context: Context, node: Node) -> None:
    """From here on, statements keep the order of effects, and the world holds nothing."""
    operands, results = list(map(context.array, node.operands)), context.results(node)
    if is_ordered := node.attrs["is_ordered"]:
        context.emit(Empty(results[-1]))
        operands, results = operands[:-1], results[:-1]
    aliases = node.attrs["aliases"] or (-1,) * len(results)
    targets = []
    for result, number in zip(results, aliases, strict=True):
        targets.append(replace(result) if number < 0 else operands[number])
        if number < 0:
            context.emit(Empty(targets[-1]))
    inputs = tuple(x for number, x in enumerate(operands) if number not in aliases)
    settings = {**site_of(node)._asdict(), "aliases": aliases, "has_side_effect": is_ordered}
    context.emit(CallOut(inputs, results, targets=tuple(targets), **settings))


_RULES: dict[str, Callable[[Context, Node], None]] = {
    "constant": _constant,
    "uninitialized": lambda context, node: context.emit(Empty(context.array(node))),
    "dynamic_update_slice": _dynamic_update_slice,
    "concatenate": assemble,
    "pad": _pad,
    "while": _while,
    "conditional": _conditional,
    "call_out": _call_out,
    "scatter": routines.scatter,
    "sort": routines.sort,
    "dft": fourier.dft,
    "topk": routines.topk,
    "matrix_routine": routines.matrix_routine,
    **dict.fromkeys(reductions.REDUCTIONS, _reduction),
}
