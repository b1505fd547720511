"""The accuracy of the math functions, with and without FMA."""

import platform
import runpy
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from hlox_dialect import ops
from hlox_dialect.element_types import element_type
from support import constant, function_of, run_compiled

ulp = runpy.run_path(Path(__file__).parents[3] / "benchmarks" / "ulp.py")

pytestmark = pytest.mark.skipif(
    np.finfo(np.longdouble).nmant <= 52, reason="exact values need a long double wider than f64"
)
CPUS = [None, "x86-64-v2"] if platform.machine() == "x86_64" else [None]
DTYPES = {"f32": np.float32, "f64": np.float64}
BOUNDS = {"tanh": 2.8, "logistic": 2.6, "asin": 2.5, "expm1": 2.4, "erf": 2.3}
BOUNDS |= {"asinh": 2.5, "acosh": 2.8, "atanh": 2.5, "erf_inv": 3.5, "lgamma": 9, "digamma": 8}


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("type", DTYPES)
def test_errors_are_bounded_and_special_values_are_right(type, cpu):
    errors = ulp["largest_errors"](list(ulp["EXACT"]), type, 3000, cpu)
    assert {name: error for name, error in errors.items() if error > BOUNDS.get(name, 2)} == {}


def test_the_measure_sees_a_wrong_digit_sign_or_special_value():
    actual = np.array([1 + 2**-22, 0.0, np.nan, 1, np.inf, np.nan], np.float32)
    exact = np.array([1, -0.0, 1, np.inf, 1e39, np.nan], np.longdouble)
    with np.errstate(all="ignore"):
        assert ulp["ulps"](actual, exact).tolist() == [2, np.inf, np.inf, np.inf, 0, 0]


@pytest.mark.parametrize("type", DTYPES)
@np.errstate(all="ignore")
def test_constant_exponents(type):
    exponents = [0, 1, 2, 3, 4, -1, -2, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5, 7, -9, 64, 0.3, np.inf]
    x, _ = ulp["inputs"](DTYPES[type], 1000)

    def powers(x):
        splats = [
            ops.broadcast(constant(y, type), sizes=x.shape.dims, dimensions=()) for y in exponents
        ]
        return [ops.power(x, y) for y in splats]

    for y, actual in zip(exponents, run_compiled(function_of(powers, x), x), strict=True):
        exact = np.power(x.astype(np.longdouble), np.full(x.size, DTYPES[type](y), np.longdouble))
        assert ulp["ulps"](actual, exact).max() <= 2.5, y


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("type", DTYPES)
def test_representable_powers_and_cube_roots_are_exact(type, cpu):
    limit = 2 ** (np.finfo(DTYPES[type]).nmant + 1)
    cases = [(b, e, b**e, b**3) for b in range(-200, 200) for e in range(54) if abs(b**e) < limit]
    base, exponent, power, cube = np.array(cases, DTYPES[type]).T
    function = function_of(lambda b, e, c: [ops.power(b, e), ops.cbrt(c)], base, exponent, cube)
    actual = run_compiled(function, base, exponent, cube, target_cpu=cpu)
    np.testing.assert_array_equal(actual, (power, base))


@pytest.mark.parametrize("type", DTYPES)
def test_bounded_functions_stay_within_one(type):
    x = np.linspace(-50, 50, 1_000_003, dtype=DTYPES[type])
    bounded = (ops.tanh, ops.erf, ops.logistic, ops.sine, ops.cosine)
    for y in run_compiled(function_of(lambda x: [f(x) for f in bounded], x), x):
        assert 0.999 < abs(y).max() <= 1


@pytest.mark.parametrize("type", ["bf16", "f16", "f32", "f64"])
def test_exp2_and_log2_are_exact_on_powers_of_two(type):
    dtype = element_type(type).dtype
    info = ml_dtypes.finfo(dtype)
    n = np.arange(info.minexp - info.nmant, info.maxexp)
    exponents, powers = n.astype(dtype), np.ldexp(1.0, n).astype(dtype)
    function = function_of(lambda n, x: [ops.exp2(n), ops.log2(x)], exponents, powers)
    np.testing.assert_array_equal(run_compiled(function, exponents, powers), (powers, exponents))


@pytest.mark.parametrize("type", DTYPES)
def test_a_sine_has_the_same_bits_beside_its_cosine(type):
    x = np.hstack([np.linspace(-7, 7, 997), np.pi / 4, 0.785, -0.0, 3e7], dtype=DTYPES[type])
    alone = [run_compiled(function_of(f, x), x) for f in (ops.sine, ops.cosine)]
    together = run_compiled(function_of(lambda x: [ops.sine(x), ops.cosine(x)], x), x)
    assert np.array(alone).tobytes() == np.array(together).tobytes()
