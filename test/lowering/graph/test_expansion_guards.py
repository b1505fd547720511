"""Ops that look as if a short cut in their expansion or their lowering fitted them."""

import numpy as np

from guard_cases import check_code, check_graph, convolved, each, either, on_scalars, op, windowed
from hlox_dialect.element_types import C64, F64, S16, S32, U32
from hlox_dialect.shape import Shape
from hlox_lowering.graph.tensor import constant, maximum, stack, where
from hlox_lowering.graph.tensor.core import dot
from support import random_array

INPUTS = {
    "v": "f32[19]",
    "integers": "s32[19]",
    "halves": np.float16([2048] + [1] * 18),
    "apart": np.complex64([1e8, 1]),
    "huge": np.complex128([1e300 + 1e300j, 3]),
    "single": np.float32([1e20, 2]),
    "nearly_one": np.complex128([1 + 2**-30, -1]),
    "image": random_array("f64[2,3,5,5]"),
    "gradient": random_array("f64[2,3,4,4]"),
    "state": np.uint64([7, 9]),
    # Large enough for the square terms in the sizes of LAPACK's work arrays to count.
    "large": random_array("f64[157,157]"),
    "turn": np.float64([[0, -1], [1, 0]]),
}


def scanned(step, x, init, carries=1):
    to_apply = on_scalars(step, x, init)
    return op("scan", x, init, dimension=0, num_carries=carries, to_apply=to_apply)


def twice(step):
    return lambda x, carry: [step(x, carry)] * 2


def mapped(body, *xs):
    return op("map_", *xs, to_apply=on_scalars(body, *xs))


def widened(x):
    return op("complex_", x.astype(F64), (-x).astype(F64))


def as_integers(x):
    return (x * 100).astype(S32).astype(S16)


EXPANSIONS = {
    "scan_that_gives_its_old_carry": lambda integers: scanned(
        lambda x, c: [c + x, c], integers, integers[0]
    ),
    "scan_with_no_carry": lambda integers: scanned(
        twice(lambda x, y: x + y), integers, integers, 0
    ),
    "scan_of_differences": lambda integers: scanned(
        twice(lambda x, c: x - c), integers, integers[0]
    ),
    "scan_that_doubles": lambda integers: scanned(twice(lambda x, c: c + c), integers, integers[0]),
    "scan_of_nothing": lambda integers: scanned(
        twice(lambda x, c: x + c), integers[:0], integers[0]
    ),
    "scan_of_complex_sums": lambda apart: scanned(twice(lambda x, c: x + c), apart, -apart[0]),
    "map_that_indexes": lambda integers: mapped(
        lambda i: stack([i, -i, i * i], 0).along(0, i)[0], integers
    ),
    "map_that_switches": lambda integers: mapped(
        lambda i: either(i, lambda: i + 7, lambda: i + 8, lambda: i + 9), integers
    ),
    "huge_over_single_precision": lambda huge, single: huge / widened(single),
    "single_precision_over_huge": lambda huge, single: widened(single) / huge,
    "product_into_a_narrower_type": lambda nearly_one: dot(
        nearly_one, nearly_one.splat(1), ([0], [0]), to=C64
    ),
    "depthwise_gradient_of_doubles": lambda image, gradient: convolved(image, gradient, 1, 2),
    "depthwise_gradient_with_a_reversed_axis": lambda image, gradient: convolved(
        image, gradient, 1, 2, rhs_reversal=(0, 1)
    ),
    "depthwise_gradient_of_short_integers": lambda image, gradient: convolved(
        as_integers(image * 99), as_integers(gradient * 99), 1, 2
    ),
    "random_bits_with_an_odd_first_axis": lambda state: op(
        "rng_bit_generator", state, shape=Shape.array(U32, [3, 2, 5]), algorithm="three_fry"
    ),
}


@each(EXPANSIONS)
def test_expansions(case):
    check_graph(case, INPUTS, rtol=1e-12)


def running(body, x, init=0, **fields):
    fields = {"size": x.dims, "pad_low": (x.dims[0] - 1,)} | fields
    return windowed(body, x, init if hasattr(init, "node") else constant(init, x.type), **fields)


def add(a, b):
    return a + b


RUNNING = {
    "init_at_run_time": lambda v: running(add, v, v[1]),
    "init_that_adds_up": lambda v: running(add, v, 1),
    "init_that_becomes_nan": lambda v: running(
        lambda a, b: where(a == b, np.nan, a + b), v * 0 + 9, 7
    ),
    "init_that_stops_being_nan": lambda v: running(lambda a, b: where(a != a, 1, a + 1), v, np.nan),
    "strided_windows": lambda v: running(add, v, stride=(2,)),
    "windows_padded_on_both_sides": lambda v: running(add, v, pad_low=(9,), pad_high=(9,)),
    "windows_shorter_than_the_axis": lambda v: running(add, v, size=(17,), pad_low=(16,)),
    "negated_term": lambda v: running(lambda a, b: a + b + -(a * a * b), maximum(v / 16, 0)),
    "narrow_scan": lambda halves: scanned(twice(add), halves, constant(-0.0, halves.type)),
}


@each(RUNNING)
def test_running_reductions(case):
    check_code(case, INPUTS, rtol=1e-5)


def symmetric(a):
    return a + a.transpose(1, 0)


def rebuilt(a):
    values, u, vh = op("svd", a, vectors="thin")
    return (u * values) @ vh


def from_eigenvectors(a):
    vectors, values = op("eigh", a)
    return (vectors * values) @ vectors.transpose(1, 0)


LAPACK = {
    "eigenvectors_in_double_precision": lambda large: from_eigenvectors(symmetric(large)),
    "singular_vectors_in_double_precision": lambda large: rebuilt(large[:101, :101]),
    "imaginary_eigenvalues": lambda turn: abs(op("eig", turn, right=False).imag),
}


@each(LAPACK)
def test_decompositions(case):
    check_code(case, INPUTS, atol=1e-10)
