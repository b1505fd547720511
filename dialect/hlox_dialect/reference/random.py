"""Random bits, equal to XLA's, and the distributions drawn from them."""

import math

import numpy as np

from hlox_dialect.graph import Node
from hlox_dialect.ops.sources import RNG_FIRST_STATE, RNG_KEY_STEP, RNG_SHARED_SEEDS
from hlox_dialect.reference.interpreter import Value, node_rule, rule
from hlox_dialect.reference.numerics import Array, convert, double, from_bits, native
from hlox_dialect.reference.state import advance
from hlox_dialect.shape import Dims, Shape

_ROTATIONS = ((13, 15, 26, 6), (17, 29, 16, 24))


def _split(x: Array) -> tuple[Array, Array]:
    return x.astype(np.uint32), (x >> 32).astype(np.uint32)


def _join(low: Array, high: Array) -> Array:
    return low.astype(np.uint64) | (high.astype(np.uint64) << 32)


def _three_fry_block(key: Array, counters: Array) -> tuple[Array, Array]:
    low, high = _split(key)
    keys = low, high, low ^ high ^ 0x1BD11BDA
    x, y = _split(counters)
    x, y = x + low, y + high
    for group in range(1, 6):
        for distance in _ROTATIONS[(group - 1) % 2]:
            x = x + y
            y = x ^ ((y << distance) | (y >> (32 - distance)))
        x, y = x + keys[group % 3], y + keys[(group + 1) % 3] + group
    return x, y


def _three_fry(state: Array, dims: Dims, wide: bool) -> tuple[Array, Array]:
    """A block makes one 64-bit value, or two neighbours along the first even or longest axis."""
    blocks = list(dims or (1,))
    axis = next((a for a, n in enumerate(blocks) if n % 2 == 0), blocks.index(max(blocks)))
    length = blocks[axis]
    if not wide:
        blocks[axis] = (length + 1) // 2
    count = math.prod(blocks)
    x, y = _three_fry_block(state[0], state[1] + np.arange(count, dtype=np.uint64).reshape(blocks))
    state = state.copy()
    state[1] += count
    if wide:
        return state, _join(x, y).reshape(dims)
    blocks[axis] *= 2
    return state, np.stack([x, y], axis + 1).reshape(blocks).take(range(length), axis).reshape(dims)


def _philox(state: Array, dims: Dims, wide: bool) -> tuple[Array, Array]:
    """The counter has 128 bits. With only two words of state, the key is also its upper half."""
    size = math.prod(dims)
    count = -(-size // (2 if wide else 4))
    low = state[1] + np.arange(count + 1, dtype=np.uint64)
    high = state[2 % state.size] + (low < state[1])
    (a, b), (c, d), (key0, key1) = _split(low), _split(high), _split(state[0])
    for _ in range(10):
        low0, high0 = _split(a.astype(np.uint64) * 0xD2511F53)
        low1, high1 = _split(c.astype(np.uint64) * 0xCD9E8D57)
        a, b, c, d = high1 ^ b ^ key0, low1, high0 ^ d ^ key1, low0
        key0, key1 = key0 + 0x9E3779B9, key1 + 0xBB67AE85
    words = np.stack([_join(a, b), _join(c, d)] if wide else [a, b, c, d], -1)
    state = np.array([state[0], low[-1], high[-1]][: state.size])
    return state, words.reshape(-1)[:size].reshape(dims)


@rule
def rng_bit_generator(result: Shape, state: Array, *, shape: Shape, algorithm: str) -> Value:
    generate = _three_fry if algorithm == "three_fry" else _philox
    state, bits = generate(state, shape.dims, shape.element_type.bits == 64)
    return state, from_bits(bits, shape.element_type)


@node_rule
def rng(node: Node, a: Array, b: Array) -> Array:
    shape, type, seed = node.shape, node.shape.element_type, node.attrs["seed"]
    key = (seed + advance(seed if seed <= RNG_SHARED_SEEDS else node, 1) * RNG_KEY_STEP) % 2**64
    _, bits = _three_fry(np.array([key, 0], np.uint64), shape.dims, True)
    if not type.is_float:
        low, high = native(a).astype(np.uint64), native(b).astype(np.uint64)
        return from_bits(low + (bits % (high - low) if high != low else bits), type)
    if node.attrs["distribution"] == "normal":  # The Box-Muller transform.
        angle, magnitude = (double(half) for half in _split(bits))
        normal = np.sqrt(-2 * np.log((magnitude + 1) / 2**32)) * np.cos(angle * (math.tau / 2**32))
        return convert(double(a) + double(b) * normal, type)
    value = convert(double(a) + (double(b) - double(a)) * ((bits >> 11) / 2**53), type)
    return np.where(value == b, a, value)


@rule
def rng_get_and_update_state(result: Shape, *, delta: int) -> Array:
    return np.array([(RNG_FIRST_STATE + advance("state", delta)) % 2**64, 0], np.uint64)
