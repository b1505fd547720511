"""Ops that make values: parameters, constants, counting and random numbers."""

import zlib
from typing import Any

from hlox._builder.builder import Builder, Op, Operand, TypeLike, as_op, builder_of, emit, operation
from hlox_dialect import ops as hlo
from hlox_dialect.shape import Shape, as_shape


@operation
def parameter(builder: Builder, number: int, shape: Shape | str, name: str = "") -> Op:
    """The same as `builder.parameter`."""
    return builder.parameter(number, shape, name)


@operation
def constant(builder: Builder, value: Any, type: TypeLike | None = None) -> Op:
    """The same as `builder.constant`."""
    return builder.constant(value, type)


@operation
def iota(builder: Builder, shape: Shape | str, iota_dimension: int = 0) -> Op:
    return emit(hlo.iota, builder=builder, shape=as_shape(shape), iota_dimension=iota_dimension)


def _rng(distribution: str, a: Operand, b: Operand, shape: Shape, seed: int | None) -> Op:
    builder = builder_of(a, b)
    if seed is None:
        seed = hlo.RNG_SHARED_SEEDS - (zlib.crc32(builder.name.encode()) << 29) - builder._handles
    operands = [as_op(builder, x, shape.element_type) for x in (a, b)]
    return emit(hlo.rng, *operands, shape=shape, distribution=distribution, seed=seed)


@operation
def rng_uniform(low: Operand, high: Operand, shape: Shape | str, seed: int | None = None) -> Op:
    """Numbers in [low, high), new each time it runs. Ops with one seed give the same."""
    return _rng("uniform", low, high, as_shape(shape), seed)


@operation
def rng_normal(mu: Operand, sigma: Operand, shape: Shape | str, seed: int | None = None) -> Op:
    """Normal numbers, new each time it runs. Ops with one seed give the same."""
    return _rng("normal", mu, sigma, as_shape(shape), seed)


@operation
def rng_bit_generator(algorithm: str, state: Op, shape: Shape | str) -> Op:
    return emit(hlo.rng_bit_generator, state, shape=as_shape(shape), algorithm=algorithm)
