"""fma, remainder and rounding have one right answer, with or without instructions for them."""

import platform

import numpy as np
import pytest

from hlox_dialect import ops, reference
from hlox_dialect.element_types import element_type
from support import assert_same, function_of, run_compiled

CPUS = [None, "x86-64"] if platform.machine() == "x86_64" else [None]
RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def check(op, cpu, *arguments):
    function = function_of(op, *arguments)
    actual = run_compiled(function, *arguments, target_cpu=cpu)
    assert_same(actual, reference.evaluate(function, arguments), signed_zeros=True)


def any_values(dtype, count):
    return np.frombuffer(RANDOM.bytes(count * dtype.itemsize), dtype)


def edge_grid(dtype, operands):
    tiniest = np.ones(1, f"u{dtype.itemsize}").view(dtype)
    edges = np.hstack([np.array([0, 1, 1.5, 3, np.inf, np.nan], dtype), tiniest])
    edges = np.hstack([edges, np.nextafter(edges[4:5], edges[:1])])
    return [x.ravel() for x in np.meshgrid(*[np.hstack([edges, -edges])] * operands)]


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("name", ["bf16", "f16", "f32", "f64"])
def test_fma_rounds_once(name, cpu):
    type = element_type(name)
    a, b = RANDOM.uniform(1, 2, (2, 600)).astype(type.dtype)
    # An odd last bit times 1.5 is a tie, which a tiny addend must break.
    b[:300], tiny = 1.5, RANDOM.choice([-1, 1], 300) * 2.0 ** -min(120, 1.5 * type.bits + 60)
    c = np.hstack([tiny.astype(type.dtype), -(a * b)[300:]])
    scattered = [any_values(type.dtype, 1000) for _ in range(3)]
    cases = zip((a, b, c), scattered, edge_grid(type.dtype, 3), strict=True)
    check(ops.fma, cpu, *map(np.hstack, cases))


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("name", ["f32", "f64"])
def test_remainders_for_quotients_of_every_size(name, cpu):
    dtype = element_type(name).dtype
    y = np.hstack([any_values(dtype, 2000), RANDOM.uniform(-9, 9, 2000).astype(dtype)])
    multiples = (y * np.round(2 ** np.sort(RANDOM.uniform(0, 60, y.size) % 58))).astype(dtype)
    near = [np.nextafter(multiples, np.array(to, dtype)) for to in (0, np.inf)]
    edge_x, edge_y = edge_grid(dtype, 2)
    x = np.hstack([multiples, *near, any_values(dtype, y.size), edge_x])
    check(ops.remainder, cpu, x, np.hstack([np.tile(y, 4), edge_y]))


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_rounding_on_the_oldest_cpu(name):
    dtype = element_type(name).dtype
    ties = (2.0 ** np.arange(-2, 56)[:, None] + [-1, -0.5, 0, 0.5, 1.5]).astype(dtype).ravel()
    x = np.hstack([ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), *edge_grid(dtype, 1)])
    roundings = ops.floor, ops.ceil, ops.round_nearest_afz, ops.round_nearest_even
    check(lambda x: [f(x) for f in roundings], CPUS[-1], np.hstack([x, -x]))
