"""Calls, loops, branches and assertions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from mlir import ir

from hlox_dialect import ops, reference
from hlox_dialect.effects import keep_effects
from hlox_dialect.element_types import S32
from hlox_dialect.errors import Location, Unimplemented
from hlox_dialect.graph import Function, Node, current_location
from hlox_lowering.graph.constants import integer_range
from hlox_lowering.graph.folding import is_exact
from hlox_lowering.graph.functions import define, results
from hlox_lowering.graph.tensor import Tensor, constant, where
from hlox_lowering.linalg_import.importer import Importer
from hlox_lowering.linalg_import.rules import Unschedulable, imports
from hlox_lowering.linalg_import.scalars import FORMULAS, signed, unsigned
from hlox_lowering.linalg_import.scope import Scope
from hlox_lowering.linalg_import.values import integers

Step = Callable[..., Sequence[Tensor]]
#: The elements and the ops of an assertion that may be decided while importing.
_LARGEST_CHECKED, _MOST_CHECKED_OPS = 1 << 16, 100


def callee_body(importer: Importer, symbol: str) -> ir.Region:
    region = importer.symbols[symbol].regions[0]
    if not len(region.blocks):
        raise Unimplemented(f"@{symbol} is only declared; hlox needs its body")
    return region


def assertion_message(op: ir.Operation, place: Location | None) -> str:
    text = op.attributes["msg"].value_bytes.decode(errors="replace")
    return f"{f'{place}: ' if place else ''}assertion failed: {text}"


def _is_always_true(holds: Tensor) -> bool:
    """Whether a few exact ops on small constants decide it, as for a batch norm's variances."""
    seen: set[Node] = set()
    stack = [holds.node]
    while stack:
        node = stack.pop()
        is_known = node.op in ("constant", "broadcast") or is_exact(node)
        if not is_known or node.shape.size > _LARGEST_CHECKED or len(seen) > _MOST_CHECKED_OPS:
            return False
        seen.add(node)
        stack += set(node.operands) - seen
    return bool(np.all(reference.evaluate(Function("check", (), holds.node), [])))


@imports("cf.assert")
def _assert(importer: Importer, op: ir.Operation, holds: Tensor) -> Sequence[Tensor]:
    if importer.space and importer.space.mask is not None:
        holds = holds | ~importer.space.mask
    if _is_always_true(holds):
        return ()
    if holds.rank:
        holds = holds.reduce(ops.and_, True, *range(holds.rank)).reshape()
    importer.scope.require(holds, assertion_message(op, current_location.get()))
    return ()


@imports("scf.execute_region")
def _execute_region(importer: Importer, op: ir.Operation) -> Sequence[Tensor]:
    return importer.region(op.regions[0])


def _outside_bodies(importer: Importer, op: ir.Operation) -> None:
    if importer.space:
        raise Unschedulable(f"runs '{op.name}' for each element")


def repeat(importer: Importer, inits: Sequence[Tensor], test: Step, step: Step) -> list[Tensor]:
    """A loop. `test` and `step` take the state, and get all else from `importer.value`."""

    def guarded(*state: Tensor) -> list[Tensor]:
        """An assertion before the loop may be all that ensures its end."""
        (holds,), is_sound = test(*state), importer.scope.is_sound()
        return [holds if is_sound is None else holds & is_sound]

    shapes = [x.node.shape for x in inits]
    condition, body = importer.inner(shapes, guarded), importer.inner(shapes, step)
    outer = list({**condition.captured, **body.captured})
    start = ops.tuple_(*(x.node for x in inits), *outer)

    def function(name: str, scope: Scope) -> Function:
        def run(parameter: Node) -> Node:
            state = results(parameter)
            carries, invariants = state[: len(inits)], state[len(inits) :]
            values, effects = scope.applied(carries, dict(zip(outer, invariants, strict=True)))
            root = ops.tuple_(*values, *invariants) if scope is body else values[0]
            return keep_effects(root, effects)

        return define(name, [start.shape], run)

    loop = ops.while_(start, condition=function("test", condition), body=function("body", body))
    if condition.effects or body.effects:
        importer.add_effect(loop)
    return [Tensor(x) for x in results(loop)[: len(inits)]]


@imports("scf.for")
def _for(importer: Importer, op: ir.Operation, start: Tensor, *rest: Tensor) -> Sequence[Tensor]:
    _outside_bodies(importer, op)
    view = unsigned if "unsignedCmp" in op.attributes else signed
    end, stride = map(view, rest[:2])
    moves = (stride > 0) | (view(start) >= end)
    if not _is_always_true(stride > 0) and not _is_always_true(moves):
        importer.scope.require(moves, f"{current_location.get()}: a loop's step is not positive")
    fits = end <= integer_range(end.type)[-1] - (stride - 1)
    cannot_wrap = _is_always_true(stride == 1) or _is_always_true(fits)

    def test(index: Tensor, *_: Tensor) -> list[Tensor]:
        return [view(index) < view(importer.value(op.operands[1]))]

    def step(index: Tensor, *state: Tensor) -> list[Tensor]:
        end, stride = (importer.value(op.operands[number]) for number in (1, 2))
        following = FORMULAS["arith.addi"](index, stride)
        if not cannot_wrap:
            following = where(view(following) > view(index), following, end)
        return [following, *importer.region(op.regions[0], index, *state)]

    return repeat(importer, [start, *rest[2:]], test, step)[1:]


@imports("scf.while")
def _while(importer: Importer, op: ir.Operation, *inits: Tensor) -> Sequence[Tensor]:
    _outside_bodies(importer, op)
    before, after = (partial(importer.region, region) for region in op.regions)
    trial = importer.inner([x.node.shape for x in inits], before)
    positions = {x.node: position for position, x in enumerate(trial.parameters)}
    handed_on = [positions.get(x.node, -1) for x in trial.results[1:]]
    if -1 not in handed_on:
        final = repeat(
            importer,
            inits,
            lambda *state: before(*state)[:1],
            lambda *state: after(*(state[position] for position in handed_on)),
        )
        return [final[position] for position in handed_on]
    # The first region does more than test, so it moves to the end of the body.
    return repeat(
        importer, before(*inits), lambda holds, *_: [holds], lambda _, *xs: before(*after(*xs))
    )[1:]


def _branch(importer: Importer, selector: Tensor, regions: Sequence[ir.Region]) -> list[Tensor]:
    def build(region: ir.Region) -> list[Tensor]:
        return importer.region(region) if len(region.blocks) else []

    scopes = [importer.inner((), partial(build, region)) for region in regions]
    operands = [ops.tuple_(*scope.captured) for scope in scopes]

    def function(scope: Scope, operand: Node) -> Function:
        def run(parameter: Node) -> Node:
            captures = dict(zip(scope.captured, results(parameter), strict=True))
            values, effects = scope.applied((), captures)
            return keep_effects(ops.tuple_(*values), effects)

        return define("branch", [operand.shape], run)

    branches = tuple(map(function, scopes, operands))
    chosen = ops.conditional(selector.node, *operands, branch_computations=branches)
    if any(scope.effects for scope in scopes):
        importer.add_effect(chosen)
    return [Tensor(x) for x in results(chosen)]


def _selected(
    importer: Importer, selector: Tensor, regions: Sequence[ir.Region]
) -> Sequence[Tensor]:
    """Inside a body every branch runs at every point, and each point keeps the values of one."""
    space, found = importer.space, None
    assert space
    for number, region in enumerate(regions):
        taken = selector == number
        if len(region.blocks):
            mask = taken if space.mask is None else space.mask & taken
            with importer.within(replace(space, mask=mask)):
                values = importer.region(region)
            found = values if found is None else list(map(partial(where, taken), values, found))
    return found or ()


@imports("scf.if")
def _if(importer: Importer, op: ir.Operation, holds: Tensor) -> Sequence[Tensor]:
    if importer.space:
        return _selected(importer, (~holds).astype(S32), list(op.regions))
    return _branch(importer, holds, list(op.regions))


@imports("scf.index_switch")
def _index_switch(importer: Importer, op: ir.Operation, value: Tensor) -> Sequence[Tensor]:
    default, *cases = op.regions
    selector = constant(len(cases), S32)
    for number, case in enumerate(integers(op, "cases")):
        selector = where(value == case, number, selector)
    return (_selected if importer.space else _branch)(importer, selector, [*cases, default])
