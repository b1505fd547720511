"""Ops that make values: parameters, constants, counting and random numbers."""

from typing import Any, Literal

import numpy as np

from hlox_dialect.declaration import op
from hlox_dialect.element_types import U64, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import check_axis, check_kind, check_scalar_of
from hlox_dialect.shape import Shape
from hlox_dialect.traits import CORE, EXACT, FREE, GENERATES


@op(CORE, EXACT)
def parameter(*, number: int, shape: Shape) -> Shape:
    """An argument of the computation. In MLIR it is an argument of the function."""
    if number < 0:
        raise InvalidArgument(f"number must not be negative, got {number}")
    return shape.without_layout()


@op(CORE, GENERATES, EXACT)
def constant(*, value: np.ndarray[Any, Any]) -> Shape:
    """A fixed array."""
    return Shape.array(element_type(value.dtype), value.shape)


@op(CORE, GENERATES, FREE)
def iota(*, shape: Shape, iota_dimension: int) -> Shape:
    """Each element is its own index along iota_dimension."""
    check_axis("iota_dimension", iota_dimension, shape)
    return shape.without_layout()


@op(CORE, EXACT)
def uninitialized(*, shape: Shape, serial: int) -> Shape:
    """Memory to be updated, which may hold anything. Ops with different serials do not merge."""
    if not shape.is_array or shape.dynamic_axes or shape.element_type.is_complex:
        raise InvalidArgument(f"shape must be that of a static real array, got {shape}")
    return shape.without_layout()


@op()
def rng(
    a: Shape, b: Shape, *, shape: Shape, distribution: Literal["uniform", "normal"], seed: int
) -> Shape:
    """Numbers fixed by the seed: uniform in [a, b), or normal with mean a and deviation b."""
    check_scalar_of("a", a, shape)
    check_scalar_of("b", b, shape)
    kinds = ("float",) if distribution == "normal" else ("pred", "signed", "unsigned", "float")
    check_kind(shape, kinds, f"a {distribution} result")
    return shape.without_layout()


@op()
def rng_bit_generator(
    state: Shape, *, shape: Shape, algorithm: Literal["default", "three_fry", "philox"]
) -> Shape:
    """The next state and an array of random bits, the same bits as XLA gives."""
    sizes = [(2,)] if algorithm == "three_fry" else [(2,), (3,)]
    if state.element_type is not U64 or state.dims not in sizes or state.dynamic_axes:
        allowed = " or ".join(f"u64[{size}]" for (size,) in sizes)
        raise InvalidArgument(f"the state of {algorithm} must be {allowed}, got {state}")
    check_kind(shape, ("signed", "unsigned", "float"), "result")
    return Shape.tuple_of([state, shape.without_layout()])
