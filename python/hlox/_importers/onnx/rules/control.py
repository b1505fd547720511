"""Branches, loops, and the sequences and optionals that exist only while a model is read."""

from collections.abc import Sequence
from functools import reduce
from itertools import repeat

from hlox._importers.onnx.rules.movement import split
from hlox._importers.onnx.table import Subgraph, Value, number, reads
from hlox_dialect.element_types import PRED, S64
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_lowering.graph.tensor import Tensor, concatenate, constant, stack
from hlox_lowering.graph.tensor.control import cond, scan
from hlox_lowering.graph.tensor.indexing import gather
from hlox_lowering.graph.tensor.sizes import Size, larger
from hlox_lowering.graph.tensor.trace import NeedsBound, agreed, as_axis, current, require
from hlox_lowering.graph.tensor.values import known, sizes_in

#: A loop that carries a sequence is written out, for at most this many trips.
_MOST_UNROLLED = 4096
#: Exporters write a loop with no count as one with a count of at least this.
_ENDLESS = 1 << 30


def _tensors(values: Sequence[Value]) -> Sequence[Tensor]:
    if not all(isinstance(x, Tensor) for x in values):
        raise Unimplemented("a sequence or an optional cannot depend on a condition on data")
    return values


@reads("If")
def _if(holds: Tensor, *, then_branch: Subgraph, else_branch: Subgraph) -> tuple[Value, ...]:
    if (value := known(holds)) is not None:
        return tuple((then_branch if value.item() else else_branch).run())
    return tuple(
        cond(holds, lambda: _tensors(then_branch.run()), lambda: _tensors(else_branch.run()))
    )


@reads("Loop")
def _loop(
    limit: Tensor | None = None, first: Tensor | None = None, *carries: Value, body: Subgraph
) -> tuple[Value, ...]:
    true = constant(True, PRED)
    if not all(isinstance(x, Tensor) for x in carries):
        return _unrolled(limit, first or true, list(carries), body)
    (count,) = sizes_in(limit) if limit else [(1 << 63) - 1]
    has_outputs, always = body.outputs > 1 + len(carries), [not first or bool(known(first))]

    def step(index: Tensor, _: Tensor, *state: Tensor) -> Sequence[Tensor]:
        goes_on, *made = _tensors(body.run(index, true, *state))
        always.append(not first or bool(known(goes_on)))
        return [goes_on.reshape() if first else true, *made]

    is_endless = has_outputs and isinstance(count, int) and count >= _ENDLESS
    if is_endless and (count := current().data_bound) is None:  # type: ignore[assignment]
        raise NeedsBound("stacks results over trips whose number has no bound")
    init = [(first or true).reshape(), *carries]
    goes_on, *made = scan(step, init, larger(count, 0), lambda holds, *_: holds)
    if is_endless:
        require((~goes_on).node, f"a loop takes more trips than its bound of {count}")
    if all(always) and has_outputs:
        made[len(carries) :] = [
            Tensor(x.node, (as_axis(larger(count, 0)), *x.shape[1:])) for x in made[len(carries) :]
        ]
    return tuple(made)


def _unrolled(
    limit: Tensor | None, goes_on: Tensor, carries: list[Value], body: Subgraph
) -> tuple[Value, ...]:
    count, trips = (
        number(limit, "the count of a loop over sequences") if limit else _ENDLESS,
        list[list[Tensor]](),
    )
    while len(trips) < count and number(goes_on, "the condition of a loop over sequences"):
        if len(trips) == _MOST_UNROLLED:
            raise Unimplemented(f"a loop over sequences may take at most {_MOST_UNROLLED} trips")
        goes_on, *made = body.run(constant(len(trips), S64), goes_on, *carries)
        carries, outputs = made[: len(carries)], made[len(carries) :]
        trips.append(outputs)
    return *carries, *(stack(each, 0) for each in zip(*trips, strict=True))


@reads("Scan")
def _scan(
    *inputs: Tensor,
    body: Subgraph,
    num_scan_inputs: int,
    scan_input_axes: Sequence[int] = (),
    scan_input_directions: Sequence[int] = (),
    scan_output_axes: Sequence[int] = (),
    scan_output_directions: Sequence[int] = (),
) -> tuple[Tensor, ...]:
    own = len(inputs) - num_scan_inputs
    xs = [
        x.move_axis(axis, 0)
        for x, axis in zip(inputs[own:], scan_input_axes or repeat(0), strict=False)
    ]
    xs = [
        x.reverse(0) if back else x
        for x, back in zip(xs, scan_input_directions or repeat(0), strict=False)
    ]
    count: Size = reduce(agreed, (x.shape[0] for x in xs))

    def step(index: Tensor, *state: Tensor) -> Sequence[Tensor]:
        return body.run(*state, *(gather(x, [index], [0], 0) for x in xs))

    made = scan(step, inputs[:own], count)
    ys = [
        y.reverse(0) if back else y
        for y, back in zip(made[own:], scan_output_directions or repeat(0), strict=False)
    ]
    return *made[:own], *(
        y.move_axis(0, axis) for y, axis in zip(ys, scan_output_axes or repeat(0), strict=False)
    )


def _place(position: Tensor | None, default: int, count: int) -> int:
    place = number(position, "a position in a sequence") if position else default
    if not -count <= place <= default:
        raise InvalidArgument(f"a sequence of {count} has no position {place}")
    return place + count * (place < 0)


reads("Optional")(lambda x=None, *, type=None: x)
reads("OptionalGetElement")(lambda x: x)
reads("OptionalHasElement")(lambda x=None: constant(x is not None, PRED))
reads("SequenceEmpty")(lambda *, dtype=1: [])
reads("SequenceConstruct")(lambda *xs: list(xs))
reads("SequenceLength")(lambda xs: constant(len(xs), S64))
reads("SequenceAt")(lambda xs, position: xs[_place(position, len(xs) - 1, len(xs))])
reads("ConcatFromSequence")(
    lambda xs, *, axis, new_axis=0: (stack if new_axis else concatenate)(xs, axis)
)


@reads("SequenceInsert")
def _insert(xs: list[Tensor], x: Tensor, position: Tensor | None = None) -> list[Tensor]:
    place = _place(position, len(xs), len(xs))
    return [*xs[:place], x, *xs[place:]]


@reads("SequenceErase")
def _erase(xs: list[Tensor], position: Tensor | None = None) -> list[Tensor]:
    place = _place(position, len(xs) - 1, len(xs))
    return xs[:place] + xs[place + 1 :]


@reads("SplitToSequence")
def _to_sequence(
    x: Tensor, lengths: Tensor | None = None, *, axis: int = 0, keepdims: int = 1
) -> list[Tensor]:
    if lengths and lengths.rank:
        return split(x, sizes_in(lengths), axis)
    step, size = number(lengths, "the length of the parts") if lengths else 1, x.shape[axis]
    if not isinstance(size, int):
        raise Unimplemented(f"cannot split the bounded axis {size} into a sequence")
    parts = split(x, [min(step, size - start) for start in range(0, size, step)], axis)
    return parts if lengths or keepdims else [part.squeeze(axis) for part in parts]
