"""Counter-based random numbers. The caller passes each state on, so every draw can be repeated."""

import math
from collections.abc import Callable
from typing import NamedTuple

import ml_dtypes
import numpy as np

from hlox import ops
from hlox._builder.builder import Op, Operand, as_op, as_shape, operation
from hlox_dialect.element_types import F16, U64, integer_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import check_integer, check_kind
from hlox_dialect.shape import Dims, Shape

__all__ = [
    "normal_floating_point_distribution",
    "philox_bit_generator",
    "philox_increase_counter",
    "scramble_philox_key",
    "three_fry_bit_generator",
    "uniform_floating_point_distribution",
    "uniform_int_distribution",
]

#: XLA and TensorFlow scramble a seed under this key.
_SCRAMBLING_KEY = 0x02461E29_3EC8F720
#: Box and Muller's method takes the logarithm of no smaller number.
_SMALLEST_UNIFORM = 1e-7


class RngOutput(NamedTuple):
    value: Op
    state: Op


BitGenerator = Callable[[Op, Op, Shape], RngOutput]


def _words(name: str, x: Op, count: int) -> Op:
    if x.shape.element_type is not U64 or x.shape.size != count:
        wanted = f"u64[{count if count > 1 else ''}]"
        raise InvalidArgument(f"the {name} must be a {wanted}, got {x.shape}")
    return ops.reshape(x, [count])


def _generate(algorithm: str, key: Op, state: Op, words: int, shape: Shape) -> RngOutput:
    check_kind(shape, ("signed", "unsigned", "float"), "result")
    bits = shape.with_type(integer_type(max(8, shape.element_type.bits), signed=False))
    both = ops.concat_in_dim([_words("key", key, 1), _words("state", state, words)], 0)
    after, value = ops.rng_bit_generator(algorithm, both, bits)
    return RngOutput(value, ops.reshape(after[1:], state.shape.dims))


@operation
def three_fry_bit_generator(key: Op, state: Op, shape: Shape | str) -> RngOutput:
    """Unsigned integers as wide as the shape's type, and the next state. Both inputs are u64[]."""
    return _generate("three_fry", key, state, 1, as_shape(shape))


@operation
def philox_bit_generator(key: Op, state: Op, shape: Shape | str) -> RngOutput:
    """The same by Philox, whose state is a u64[2]: a counter, with its low word first."""
    return _generate("philox", key, state, 2, as_shape(shape))


@operation
def philox_increase_counter(counter: Op, delta: Operand) -> Op:
    """Philox's state after `delta` more blocks of 128 bits."""
    words = _words("counter", counter, 2)
    low = words[:1] + delta
    return ops.concat_in_dim([low, words[1:] + ops.convert_element_type(low < words[:1], U64)], 0)


@operation
def scramble_philox_key(key: Op) -> tuple[Op, Op]:
    """A state and a key from a u64 seed, of which any bits may be the ones that vary."""
    seed = _words("key", key, 1)
    halves = ops.concat_in_dim([seed & 0xFFFFFFFF, seed >> 32], 0)
    block = philox_bit_generator(key.builder.constant(_SCRAMBLING_KEY, U64), halves, "u64[2]").value
    return ops.concat_in_dim([np.zeros(1, np.uint64), block[1:]], 0), block[0]


@operation
def uniform_floating_point_distribution(
    key: Op,
    state: Op,
    bit_generator: BitGenerator,
    low: Operand,
    high: Operand,
    shape: Shape | str,
) -> RngOutput:
    """`u * (high - low) + low`, for a u in [0, 1) with a random mantissa."""
    shape = as_shape(shape)
    check_kind(shape, ("float",), "result")
    type, (bits, state) = shape.element_type, bit_generator(key, state, shape)
    kept = int(ml_dtypes.finfo(type.dtype).nmant)
    # For f16 alone, XLA takes the low bits.
    digits = bits & (2**kept - 1) if type is F16 else bits >> (bits.shape.element_type.bits - kept)
    unit = ops.convert_element_type(digits, "f64" if type.bits == 64 else "f32") * 2.0**-kept
    start, end = (as_op(key.builder, x, type) for x in (low, high))
    return RngOutput(ops.convert_element_type(unit, type) * (end - start) + start, state)


@operation
def uniform_int_distribution(
    key: Op,
    state: Op,
    bit_generator: BitGenerator,
    low: Operand,
    high: Operand,
    shape: Shape | str,
) -> RngOutput:
    """Integers in [low, high), as remainders of random words of 32 bits or more."""
    shape = as_shape(shape)
    check_integer(shape, "result")
    type = shape.element_type
    word = integer_type(max(32, type.bits), signed=False)
    bits, state = bit_generator(key, state, shape.with_type(word))
    start, end = (ops.convert_element_type(as_op(key.builder, x, type), word) for x in (low, high))
    return RngOutput(ops.convert_element_type(start + bits % (end - start), type), state)


@operation
def normal_floating_point_distribution(
    key: Op, state: Op, bit_generator: BitGenerator, shape: Shape | str
) -> RngOutput:
    """Standard normal numbers, made in pairs by Box and Muller's method."""
    shape = as_shape(shape)
    check_kind(shape, ("float",), "result")
    dims = shape.dims or (1,)
    axis = _paired_axis(dims)
    before, half, after = dims[:axis], -(-dims[axis] // 2), dims[axis + 1 :]
    pairs = Shape.array(shape.element_type, (*before, half, 2, *after))
    uniform, state = uniform_floating_point_distribution(key, state, bit_generator, 0, 1, pairs)
    size, turns = (ops.slice_in_dim(uniform, i, i + 1, dimension=axis + 1) for i in range(2))
    radius, angle = ops.sqrt(-2 * ops.log(ops.max(size, _SMALLEST_UNIFORM))), math.tau * turns
    both = ops.concat_in_dim([ops.sin(angle) * radius, ops.cos(angle) * radius], axis + 1)
    joined = ops.reshape(both, (*before, 2 * half, *after))
    normal = ops.slice_in_dim(joined, 0, dims[axis], dimension=axis)
    return RngOutput(ops.reshape(normal, shape.dims), state)


def _paired_axis(dims: Dims) -> int:
    """As in XLA: the first of even size, or else the longest."""
    return next((axis for axis, size in enumerate(dims) if size % 2 == 0), dims.index(max(dims)))
