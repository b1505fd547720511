"""The special functions, against SciPy's."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from scipy import special, stats

import hlox
from building import build, check
from hlox import lib
from support import assert_same

NAN, INF = np.nan, np.inf
SIZES = [1e-3, 0.3, 1, 1.5, 2, 7, 7.25, 30, 41.5, 200]
FLOATS = pytest.mark.parametrize("dtype", ["f4", "f8"])


@pytest.fixture(autouse=True)
def _quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def grid(dtype, *axes):
    return list(np.array(list(itertools.product(*axes)), dtype).T)


def compare(ours, theirs, arguments, f64_error, atol=0):
    """An f32 result may be off by a few units in its last place."""
    dtype = arguments[0].dtype
    actual = hlox.compile(build(ours, *arguments))(*arguments)
    expected = np.asarray(theirs(*(x.astype("f8") for x in arguments)), dtype)
    actual = np.stack(actual) if isinstance(actual, tuple) else actual
    rtol = f64_error if dtype == "f8" else 6e-7
    assert_same(actual, expected, rtol=rtol, atol=max(atol, np.finfo(dtype).tiny))


@FLOATS
def test_error_and_bessel_functions(dtype):
    x = np.hstack([np.linspace(-30, 30, 961), 10.0 ** np.arange(-30, 30), NAN], dtype=dtype)
    compare(
        lambda x: [lib.erfc(x), lib.bessel_i0e(x), lib.bessel_i1e(x)],
        lambda x: [special.erfc(x), special.i0e(x), special.i1e(x)],
        [x],
        2e-15,
    )
    check(lambda x: [(lib.erfc(x), np.array([0, 2], dtype))], np.array([INF, -INF], dtype))


@FLOATS
def test_the_inverse_error_function(dtype):
    x = np.hstack([np.linspace(-1, 1, 101), 1 - 2.0 ** -np.arange(54), 1e-30, 2, NAN], dtype=dtype)
    compare(lib.erf_inv, special.erfinv, [x], 1e-15)
    exact = special.erfinv(x.astype("f8")).astype(dtype)
    check(lambda x: [(lib.erf_inv(x), exact)], x, compiled=False, rtol=2 * np.finfo(dtype).eps)


@FLOATS
def test_incomplete_gamma_functions(dtype):
    compare(
        lambda a, x: [lib.igamma(a, x), lib.igammac(a, x)],
        lambda a, x: [special.gammainc(a, x), special.gammaincc(a, x)],
        grid(dtype, [*SIZES, -1, NAN], [*SIZES, 0, INF, -1, NAN]),
        2e-12,
    )


def test_derivatives_of_the_incomplete_gamma_function():
    def derivatives(a, x):
        step = 1e-3 * np.minimum(a, 1)

        def tail(shift):
            shifted = a + shift * step
            return np.where(x > a, -special.gammaincc(shifted, x), special.gammainc(shifted, x))

        slope = (8 * (tail(1) - tail(-1)) - tail(2) + tail(-2)) / (12 * step)
        return slope, -slope / stats.gamma.pdf(x, a)

    arguments = grid("f8", SIZES[1:-1], SIZES[:-1])
    compare(
        lambda a, x: [lib.igamma_grad_a(a, x), lib.random_gamma_grad(a, x)],
        derivatives,
        arguments,
        1e-8,
    )


@FLOATS
def test_the_incomplete_beta_function(dtype):
    arguments = grid(dtype, [*SIZES, -1], SIZES, [0, 1e-5, 0.2, 0.5, 0.51, 0.9, 0.999, 1, 2, NAN])
    # Above the mean the result is 1 less a tail, so it has the absolute error of that tail.
    a, b, x = arguments
    absolute = np.where(x > a / (a + b + 2), 5e-15, 0)
    for part in absolute > 0, absolute == 0:
        chosen = [np.where(part, v, 0.5).astype(dtype) for v in arguments]
        compare(lib.regularized_incomplete_beta, special.betainc, chosen, 2e-12, absolute[part][0])


@FLOATS
def test_zeta_and_polygamma(dtype):
    compare(
        lambda n, x: [lib.zeta(n + 1, x), lib.polygamma(n, x)],
        lambda n, x: [special.zeta(n + 1, x), special.polygamma(n.astype(int), x)],
        grid(dtype, [0, 1, 2, 3, 9, 25], [*SIZES, 1e6, -0.25, -30.75]),
        4e-14,
    )


def test_the_edges_of_zeta_and_polygamma():
    x, q = np.array([[1.01, 2], [0.5, 1], [2, -3], [3, 0], [2.5, -0.5], [1e300, 1], [NAN, 1]]).T
    expected = [special.zeta(1.01, 2), NAN, INF, NAN, NAN, 1, NAN]
    check(
        lambda x, q: [(lib.zeta(x, q), expected), (lib.polygamma(-x, 2), [NAN] * 7)],
        x,
        q,
        rtol=1e-14,
    )


def test_scalars_narrow_types_and_bounded_sizes():
    x = np.array([0.5, 1, 3], ml_dtypes.bfloat16)
    run = hlox.compile(build(lambda x: [lib.igamma(1, x), lib.erfc(x)], "bf16[<=5]"))
    wide = x.astype("f8")
    assert_same(run(x), ((-np.expm1(-wide)).astype(x.dtype), special.erfc(wide).astype(x.dtype)))
    with pytest.raises(hlox.InvalidArgument, match="float type, got s32"):
        build(lib.igamma, "s32[2]", "s32[2]")


@pytest.mark.parametrize("dtype", ["f8", "f2", ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fnuz])
def test_next_after(dtype):
    info = ml_dtypes.finfo(dtype)
    ends = [0, float(info.smallest_subnormal), 1, 2, float(info.max) / 2, INF, NAN]
    x, toward = grid(dtype, *[[*ends, *np.negative(ends)]] * 2)
    check(lambda a, b: [(lib.next_after(a, b), np.nextafter(x, toward))], x, toward)


def test_polynomials_and_rounding():
    x, c = np.array([-1.5, 0.5, 2.5]), [3, -2, 0.5, 4]
    check(
        lambda v: [
            (lib.evaluate_polynomial(v, c), np.polyval(c, x)),
            (lib.evaluate_polynomial(v, []), 0 * x),
            (
                lib.evaluate_chebyshev_polynomial(v, c),
                np.polynomial.Chebyshev([2, *c[2::-1]])(x / 2),
            ),
            (lib.round_to_even(v), [-2.0, 0, 2]),
        ],
        x,
    )
