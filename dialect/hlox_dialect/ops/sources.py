"""Ops that make values: parameters, constants, counting and random numbers."""

from typing import Any, Literal

import numpy as np

from hlox_dialect.declaration import op
from hlox_dialect.element_types import U64, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import check_axis, check_kind, check_scalar_of
from hlox_dialect.shape import Shape
from hlox_dialect.traits import CORE, DRAWS, EXACT, FREE, GENERATES

#: What each draw adds to the key of an `rng`: 2**64 over the golden ratio, so seeds stay apart.
RNG_KEY_STEP = 0x9E3779B97F4A7C15
#: Each `rng` has its seed's sequence to itself, but those with one seed up to this take turns.
RNG_SHARED_SEEDS = -(1 << 62)
#: One of those, for which compiled code starts at a random place whenever it is loaded.
RNG_RANDOM_SEED = -(1 << 63)
#: XLA's.
RNG_FIRST_STATE = 0x7012395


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


@op(DRAWS)
def rng(
    a: Shape, b: Shape, *, shape: Shape, distribution: Literal["uniform", "normal"], seed: int
) -> Shape:
    """The seed's next numbers: uniform in [a, b), or normal with mean a and deviation b."""
    check_scalar_of("a", a, shape)
    check_scalar_of("b", b, shape)
    kinds = ("float",) if distribution == "normal" else ("pred", "signed", "unsigned", "float")
    check_kind(shape, kinds, f"a {distribution} result")
    return shape.without_layout()


@op(DRAWS)
def rng_get_and_update_state(*, delta: int) -> Shape:
    """A counter that the program keeps from call to call, which then grows by delta."""
    return Shape.array(U64, [2])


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
