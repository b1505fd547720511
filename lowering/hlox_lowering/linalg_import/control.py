"""Loops, branches and assertions. They carry the contents of the buffers that they may write."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from mlir import ir

from hlox_dialect.element_types import S32
from hlox_lowering.graph.constants import integer_range
from hlox_lowering.graph.tensor import Tensor, constant, where
from hlox_lowering.graph.tensor.control import cond, while_loop
from hlox_lowering.graph.tensor.sizes import at_most
from hlox_lowering.graph.tensor.trace import require
from hlox_lowering.graph.tensor.values import known
from hlox_lowering.linalg_import.importer import Importer, Meaning
from hlox_lowering.linalg_import.memory import View, is_same
from hlox_lowering.linalg_import.rules import Unschedulable, imports
from hlox_lowering.linalg_import.scalars import FORMULAS, signed, unsigned
from hlox_lowering.linalg_import.values import integers, is_always

Step = Callable[..., Sequence[Meaning]]


def assertion_message(op: ir.Operation) -> str:
    return f"assertion failed: {op.attributes['msg'].value_bytes.decode(errors='replace')}"


@imports("cf.assert")
def _assert(importer: Importer, op: ir.Operation, holds: Tensor) -> Sequence[Tensor]:
    if importer.space and importer.space.mask is not None:
        holds = holds | ~importer.space.mask
    if not is_always(holds):
        require(holds.node, assertion_message(op), key=object())
    return ()


@imports("scf.execute_region", "memref.alloca_scope")
def _execute_region(importer: Importer, op: ir.Operation) -> Sequence[Meaning]:
    return importer.run(op.regions[0])


def _tensors(xs: Sequence[Meaning]) -> list[Tensor]:
    return [x for x in xs if isinstance(x, Tensor)]


def _with_tensors(xs: Sequence[Meaning], new: Sequence[Tensor]) -> list[Meaning]:
    rest = iter(new)
    return [next(rest) if isinstance(x, Tensor) else x for x in xs]


def _check_alike(olds: Sequence[Meaning], news: Sequence[Meaning]) -> None:
    for old, new in zip(olds, news, strict=True):
        if isinstance(old, View) and not is_same(old, new):
            raise Unschedulable("chooses between memrefs at run time")
        pairs = zip(old.shape, new.shape, strict=False)
        if old.rank != new.rank or any(at_most(a + 1, b) or at_most(b + 1, a) for a, b in pairs):
            raise Unschedulable("gives a tensor whose size is known only at run time")


def _repeat(
    importer: Importer, op: ir.Operation, inits: Sequence[Meaning], test: Step, step: Step
) -> list[Meaning]:
    """`test` must write no buffer."""
    if importer.space:
        raise Unschedulable(f"runs '{op.name}' for each element")
    buffers, outer = importer.written_by([op]), importer.contents

    def entered(state: Sequence[Tensor]) -> list[Meaning]:
        importer.contents = outer | dict(zip(buffers, state, strict=False))
        return _with_tensors(inits, state[len(buffers) :])

    def body(*state: Tensor) -> list[Tensor]:
        _check_alike(inits, made := step(*entered(state)))
        return [*map(importer.contents_of, buffers), *_tensors(made)]

    start = [*map(importer.contents_of, buffers), *_tensors(inits)]
    with importer.within(None, is_loop=True):
        return entered(while_loop(lambda *state: _tensors(test(*entered(state)))[0], body, start))


@imports("scf.for", memrefs=True)
def _for(importer: Importer, op: ir.Operation, *operands: Meaning) -> Sequence[Meaning]:
    view = unsigned if "unsignedCmp" in op.attributes else signed
    start, end, stride = _tensors(operands[:3])
    if not is_always(view(stride) > 0):
        moves = (view(stride) > 0) | (view(start) >= view(end))
        require(moves.node, "a loop's step is not positive")
    room = integer_range(view(end).type)[-1] - (view(stride) - 1)
    cannot_wrap = is_always(view(stride) == 1) or is_always(view(end) <= room)

    def step(index: Tensor, *state: Meaning) -> list[Meaning]:
        following = FORMULAS["arith.addi"](index, stride)
        if not cannot_wrap:
            following = where(view(following) > view(index), following, end)
        return [following, *importer.run(op.regions[0], index, *state)]

    inits = [start, *operands[3:]]
    return _repeat(importer, op, inits, lambda index, *_: [view(index) < view(end)], step)[1:]


@imports("scf.while", memrefs=True)
def _while(importer: Importer, op: ir.Operation, *inits: Meaning) -> Sequence[Meaning]:
    before, after = (partial(importer.run, region) for region in op.regions)
    block = op.regions[0].blocks[0]
    *tests, condition = (view.operation for view in block)
    positions = {x: position for position, x in enumerate(block.arguments)}
    handed_on = [positions.get(x, -1) for x in list(condition.operands)[1:]]
    importer.bind(block.arguments, inits)
    if -1 not in handed_on and not importer.written_by(tests):
        final = _repeat(
            importer, op, inits, before, lambda *state: after(*(state[k] for k in handed_on))
        )
        return [final[position] for position in handed_on]
    # The first region does more than test, so it moves to the end of the body.
    return _repeat(
        importer, op, before(*inits), lambda holds, *_: [holds], lambda _, *xs: before(*after(*xs))
    )[1:]


def _branch(
    importer: Importer, op: ir.Operation, selector: Tensor, regions: Sequence[ir.Region]
) -> Sequence[Meaning]:
    """`selector` is the number of a region."""
    if (number := known(selector)) is not None and number.size == 1:
        return importer.run(region) if len((region := regions[number.item()]).blocks) else []
    if importer.space:
        return _selected(importer, selector, regions)
    buffers, outer = importer.written_by([op]), importer.contents
    yielded: list[Sequence[Meaning]] = []

    def build(region: ir.Region) -> list[Tensor]:
        importer.contents = dict(outer)
        yielded.append(importer.run(region) if len(region.blocks) else [])
        _check_alike(yielded[0], yielded[-1])
        return [*map(importer.contents_of, buffers), *_tensors(yielded[-1])]

    found = cond(selector, *(partial(build, region) for region in regions))
    if any(isinstance(x, View) and isinstance(x.offset, Tensor) for x in yielded[0]):
        raise Unschedulable("chooses between memrefs at run time")
    importer.contents = outer | dict(zip(buffers, found, strict=False))
    return _with_tensors(yielded[0], found[len(buffers) :])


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
def _if(importer: Importer, op: ir.Operation, holds: Tensor) -> Sequence[Meaning]:
    return _branch(importer, op, (~holds).astype(S32), list(op.regions))


@imports("scf.index_switch")
def _index_switch(importer: Importer, op: ir.Operation, value: Tensor) -> Sequence[Meaning]:
    default, *cases = op.regions
    selector = constant(len(cases), S32)
    for number, case in enumerate(integers(op, "cases")):
        selector = where(value == case, number, selector)
    return _branch(importer, op, selector, [*cases, default])
