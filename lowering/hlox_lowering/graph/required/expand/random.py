"""Counter-based random bits, in the order that XLA lays them out, and distributions over them."""

import itertools
import math
from collections.abc import Iterator
from functools import partial

from hlox_dialect import ops, traits
from hlox_dialect.call_sites import RANDOM_COUNTER
from hlox_dialect.effects import draws
from hlox_dialect.element_types import F64, PRED, U32, U64
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.required.expand.bits import unsigned
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.required.ordering import with_calls_for
from hlox_lowering.graph.tensor import (
    Tensor,
    constant,
    elementwise,
    iota,
    sqrt,
    stack,
    where,
)
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

_THREE_FRY_ROTATIONS = (13, 15, 26, 6, 17, 29, 16, 24)
_THREE_FRY_PARITY = 0x1BD11BDA
_PHILOX_MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
_PHILOX_KEY_STEPS = 0x9E3779B9, 0xBB67AE85


def _halves(x: Tensor) -> list[Tensor]:
    return [x.astype(U32), (x >> 32).astype(U32)]


def _whole(low: Tensor, high: Tensor) -> Tensor:
    return high.astype(U64) << 32 | low.astype(U64)


def _three_fry_words(key: Tensor, counter: Tensor) -> list[Tensor]:
    """Threefry-2x32 with 20 rounds."""
    schedule = _halves(key)
    schedule.append(schedule[0] ^ schedule[1] ^ _THREE_FRY_PARITY)
    left, right = (word + part for word, part in zip(_halves(counter), schedule, strict=False))
    for round in range(20):
        rotation = _THREE_FRY_ROTATIONS[round % 8]
        left = left + right
        right = (right << rotation | right >> 32 - rotation) ^ left
        if round % 4 == 3:
            turn = round // 4 + 1
            left, right = left + schedule[turn % 3], right + (schedule[(turn + 1) % 3] + turn)
    return [left, right]


def _three_fry(state: Tensor, dims: Dims, is_wide: bool) -> tuple[Tensor, Tensor]:
    """Narrow values come in pairs along one axis: the first of even size, or else the longest."""
    sizes = dims or (1,)
    axis = min(range(len(sizes)), key=lambda a: (0, 0) if sizes[a] % 2 == 0 else (1, -sizes[a]))
    before, length, after = math.prod(sizes[:axis]), sizes[axis], math.prod(sizes[axis + 1 :])
    blocks = length if is_wide else -(-length // 2)
    count = before * blocks * after
    words = _three_fry_words(state[0], state[1] + iota([count], 0, U64))
    if is_wide:
        bits = _whole(*words)
    else:
        pairs = stack([word.reshape(before, blocks, after) for word in words], 2)
        bits = pairs.reshape(before, 2 * blocks, after)[:, :length]
    return stack([state[0], state[1] + count], 0), bits.reshape(*dims)


def _philox_words(key: Tensor, low: Tensor, high: Tensor) -> list[Tensor]:
    """Philox-4x32 with 10 rounds, on a counter of 128 bits."""
    keys, words = _halves(key), _halves(low) + _halves(high)
    for _ in range(10):
        first, second = (
            _halves(word.astype(U64) * multiplier)
            for word, multiplier in zip(words[::2], _PHILOX_MULTIPLIERS, strict=True)
        )
        words = [second[1] ^ words[1] ^ keys[0], second[0], first[1] ^ words[3] ^ keys[1], first[0]]
        keys = [part + step for part, step in zip(keys, _PHILOX_KEY_STEPS, strict=True)]
    return words


def _philox(state: Tensor, dims: Dims, is_wide: bool) -> tuple[Tensor, Tensor]:
    """A state of two words has no upper half for the counter, and XLA reads the key as one."""
    size, (words_of_state,) = math.prod(dims), state.dims
    count = -(-size // (2 if is_wide else 4))

    def advanced(amount: Tensor | int) -> list[Tensor]:
        low = state[1] + amount
        return [low, state[2 if words_of_state == 3 else 0] + (low < state[1]).astype(U64)]

    words = _philox_words(state[0], *advanced(iota([count], 0, U64)))
    values = [_whole(*words[:2]), _whole(*words[2:])] if is_wide else words
    bits = stack(values, 1).reshape(count * len(values))[:size].reshape(*dims)
    return stack([state[0], *advanced(count)][:words_of_state], 0), bits


@expands(ops.rng_bit_generator)
def rng_bit_generator(node: Node, state: Tensor, *, shape: Shape, algorithm: str) -> list[Tensor]:
    generate, type = _three_fry if algorithm == "three_fry" else _philox, shape.element_type
    state, bits = generate(state, shape.dims, type.bits == 64)
    return [state, bits.astype(unsigned(type)).bitcast(type)]


def _no_draws(node: Node) -> str | None:
    return "must not remain" if node.has(traits.DRAWS) else None


@graph_pass("hlo-expand-rng", leaves=_no_draws)
def expand_rng(entry: Function, options: Options) -> Function:
    """Makes each draw of random numbers a call that advances a counter, and arithmetic on that."""
    if not draws(entry):
        return entry
    return with_calls_for(entry, traits.DRAWS.ops, partial(_drawn, itertools.count()))


def _drawn(serials: Iterator[int], node: Node) -> tuple[Node, Node]:
    if is_rng := node.op == "rng":
        seed, amount = node.attrs["seed"], 1
        shared = RANDOM_COUNTER if seed == ops.RNG_RANDOM_SEED else f"seed {seed}"
        name = shared if seed <= ops.RNG_SHARED_SEEDS else f"op {next(serials)}"
    else:
        name, amount = "state", node.attrs["delta"]
    step = constant(amount % (1 << 64), U64).node
    call = ops.custom_call(
        step, target="rng", shape=step.shape, kind="count", config=name, has_side_effect=True
    )
    count, zero = Tensor(call), constant(0, U64)
    if not is_rng:
        return call, stack([count + ops.RNG_FIRST_STATE, zero], 0).node
    key = count * ops.RNG_KEY_STEP + seed % (1 << 64)
    _, bits = _three_fry(stack([key, zero], 0), node.shape.dims, is_wide=True)
    a, b = map(Tensor, node.operands)
    value = _distributed(bits, a, b, node.attrs["distribution"]).node
    if axes := node.shape.dynamic_axes:
        dims = node.shape.dims
        value = ops.broadcast(value, sizes=dims, dimensions=range(len(dims)), dynamic_axes=axes)
    return call, value


def _distributed(bits: Tensor, a: Tensor, b: Tensor, distribution: str) -> Tensor:
    type = a.type
    if not type.is_float:
        value = a.astype(U64) + bits % (b.astype(U64) - a.astype(U64))
        return (value & 1 if type is PRED else value).astype(type)
    if distribution == "normal":  # Box and Muller's transform
        turn, radial = (half.astype(F64) for half in _halves(bits))
        radius = sqrt(-2 * elementwise(ops.log, (radial + 1) * 2.0**-32))
        normal = radius * elementwise(ops.cosine, turn * (math.tau * 2.0**-32))
        return (a.astype(F64) + b.astype(F64) * normal).astype(type)
    unit = (bits >> 11).astype(F64) * 2.0**-53
    value = (a.astype(F64) + (b.astype(F64) - a.astype(F64)) * unit).astype(type)
    return where(value == b, a, value)  # Rounding must not reach the open end.
