"""The reference's own special functions, against SciPy's and against exact values."""

import math

import numpy as np
import scipy.special

from hlox_dialect.reference import special
from support import assert_same

X = np.hstack([np.linspace(-30.05, 30, 999), 10.0 ** np.arange(-300, 300, 7), 0, -0.0, -1, np.inf])


@np.errstate(all="ignore")
def test_gamma_functions_agree_with_scipy():
    assert_same(special.lgamma(X).astype("f8"), scipy.special.gammaln(X), rtol=2e-15, atol=4e-15)
    # SciPy's cotangent loses digits beside the poles.
    for x, rtol in (X[X > 0], 2e-15), (X[X <= 0], 2e-13):
        assert_same(
            special.digamma(x).astype("f8"), scipy.special.digamma(x), rtol=rtol, atol=4e-15
        )


@np.errstate(all="ignore")
def test_gamma_functions_keep_their_digits_beside_their_zeros():
    step, trigamma_at_root = 2.0**-50, 0.9676722454476212
    slopes = special.lgamma(np.array([1 + step, 2 + step])).astype("f8") / step
    assert_same(slopes, np.array([-np.euler_gamma, 1 - np.euler_gamma]), rtol=1e-14)
    nearest = float(special.digamma(np.array(1.4616321449683622)))
    assert math.isclose(nearest, -9.549995429965697e-17 * trigamma_at_root, rel_tol=1e-14)


def test_fma_rounds_once():
    x = np.array(1 + 2.0**-30)
    assert special.fma(x, x, -(x * x)) == 2.0**-60
    a, tiny = np.float32([1 + 2**-12] * 2), np.float32([2**-100, -(2**-100)])
    assert special.fma(a, a, tiny).astype("f4").tolist() == [1 + 2**-11 + 2**-23, 1 + 2**-11]
