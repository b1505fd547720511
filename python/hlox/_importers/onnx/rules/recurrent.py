"""RNN, GRU and LSTM. The inputs' share of every gate is one product, ahead of the loop."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from hlox._importers.onnx.rules.elementwise import ACTIVATIONS
from hlox._importers.onnx.rules.movement import reversed_sequences, split
from hlox._importers.onnx.table import one_of, reads
from hlox_dialect.element_types import S64
from hlox_lowering.graph.tensor import Tensor, maximum, minimum, stack, where, zeros
from hlox_lowering.graph.tensor.control import scan
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.indexing import gather
from hlox_lowering.graph.tensor.values import folded

Activation = Callable[[Tensor], Tensor]
#: Takes the inputs' share of the gates and the state, and gives the next state.
Cell = Callable[..., Sequence[Tensor]]
_DIRECTIONS = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}


def _part(x: Tensor, *key: int | slice) -> Tensor:
    return folded(x[key], x.node.shape.size)


def _times(x: Tensor, weights: Tensor) -> Tensor:
    return dot(x, weights, ([x.rank - 1], [1]))


def _gates(x: Tensor, count: int) -> list[Tensor]:
    return split(x, [x.shape[-1] // count] * count, -1)


def _rnn(weights: Tensor, bias: Tensor, _: Any, f: Activation) -> Cell:
    return lambda given, h: [f(given + _times(h, weights) + bias)]


def _gru(
    weights: Tensor,
    bias: Tensor,
    _: Any,
    f: Activation,
    g: Activation,
    *,
    linear_before_reset: int = 0,
) -> Cell:
    width = weights.dims[1]
    first, last = _part(weights, slice(2 * width)), _part(weights, slice(2 * width, None))

    def cell(given: Tensor, h: Tensor) -> list[Tensor]:
        update, reset = _gates(f(given[:, : 2 * width] + _times(h, first) + bias[: 2 * width]), 2)
        own = _times(h if linear_before_reset else reset * h, last) + bias[2 * width :]
        new = g(given[:, 2 * width :] + (reset * own if linear_before_reset else own))
        return [(1 - update) * new + update * h]

    return cell


def _lstm(
    weights: Tensor,
    bias: Tensor,
    peepholes: Tensor | None,
    f: Activation,
    g: Activation,
    k: Activation,
    *,
    input_forget: int = 0,
) -> Cell:
    def gate(x: Tensor, number: int, c: Tensor) -> Tensor:
        return f(x + _gates(peepholes, 3)[number] * c if peepholes else x)

    def cell(given: Tensor, h: Tensor, c: Tensor) -> list[Tensor]:
        enters, leaves, stays, new = _gates(given + _times(h, weights) + bias, 4)
        enters = gate(enters, 0, c)
        c = (1 - enters if input_forget else gate(stays, 2, c)) * c + enters * g(new)
        return [gate(leaves, 1, c) * k(c), c]

    return cell


def _activations(
    names: Sequence[str], alphas: Sequence[float], betas: Sequence[float], clip: float | None
) -> Iterator[Activation]:
    """Each takes the next alpha and beta if it has a use for them."""
    given = {"alpha": list(alphas), "beta": list(betas)}
    for name in names:
        formula = one_of(
            {key.lower(): x for key, x in ACTIVATIONS.items()}, name.lower(), "an activation"
        )
        taken = inspect.signature(formula).parameters
        own = partial(formula, **{key: x.pop(0) for key, x in given.items() if x and key in taken})
        yield own if clip is None else lambda x, own=own: own(minimum(maximum(x, -clip), clip))  # type: ignore[misc]


def _recurrent(
    make_cell: Callable[..., Cell],
    defaults: Sequence[str],
    states: int,
    /,
    x: Tensor,
    weights: Tensor,
    recurrence: Tensor,
    *inputs: Tensor | None,
    hidden_size: int = 0,
    direction: str = "forward",
    layout: int = 0,
    clip: float | None = None,
    activations: Sequence[str] = (),
    activation_alpha: Sequence[float] = (),
    activation_beta: Sequence[float] = (),
    **options: int,
) -> tuple[Tensor, ...]:
    biases, lengths, *initial, peepholes = (*inputs, *[None] * 7)[: 3 + states]
    x, ways = x.move_axis(layout, 0), one_of(_DIRECTIONS, direction, "direction")
    functions = _activations(
        activations or [*defaults] * 2, activation_alpha, activation_beta, clip
    )
    biases = biases or zeros([len(ways), 2 * weights.shape[1]], x.type)
    outputs = []
    for way, is_reversed in enumerate(ways):
        own, shared = map(folded, _gates(biases[way], 2))
        chosen = [next(functions) for _ in defaults]
        cell = make_cell(
            _part(recurrence, way), shared, peepholes and peepholes[way], *chosen, **options
        )
        empty = zeros([x.shape[1], recurrence.shape[2]], x.type)
        state = [y.move_axis(layout, 0)[way] if y else empty for y in initial]
        outputs.append(
            _run(cell, _times(x, _part(weights, way)) + own, state, lengths, is_reversed)
        )
    *last, steps = (stack(each, 0) for each in zip(*outputs, strict=True))
    return steps.transpose(*((2, 1, 0, 3) if layout else (1, 0, 2, 3))), *(
        y.move_axis(0, layout) for y in last
    )


def _run(
    cell: Cell, given: Tensor, state: list[Tensor], lengths: Tensor | None, is_reversed: bool
) -> list[Tensor]:
    """The last state, and the output of each step. Past its length, a sequence gives zeros."""

    def ordered(x: Tensor) -> Tensor:
        return x if not is_reversed else reversed_sequences(x, lengths) if lengths else x.reverse(0)

    def step(time: Tensor, *old: Tensor) -> list[Tensor]:
        new = cell(gather(given, [time], [0], 0), *old)
        if not lengths:
            return [*new, new[0]]
        is_live = time < lengths.astype(S64)[:, None]
        return [
            *(where(is_live, a, b) for a, b in zip(new, old, strict=True)),
            where(is_live, new[0], 0),
        ]

    given = ordered(given)
    *last, outputs = scan(step, state, given.shape[0])
    return [*last, ordered(outputs)]


reads("RNN")(partial(_recurrent, _rnn, ["Tanh"], 1))
reads("GRU")(partial(_recurrent, _gru, ["Sigmoid", "Tanh"], 1))
reads("LSTM")(partial(_recurrent, _lstm, ["Sigmoid", "Tanh", "Tanh"], 2))
