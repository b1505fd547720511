"""The same code calls a LAPACK with 32-bit integers, SciPy's, or one with 64, NumPy's."""

import ctypes

import numpy as np
import pytest
from numpy.linalg import _umath_linalg

import hlox
from building import build
from hlox import ops
from hlox._runtime import callouts
from support import assert_same, random_array

WIDE = ctypes.CDLL(_umath_linalg.__file__)


def decompositions(a, leading):
    """Each routine that has an array of integers or gives one, with results that have no sign."""
    vectors, values = ops.eigh(a)
    s, u, _ = ops.svd(a)
    packed, order, _ = ops.pivoted_qr(a, leading)
    return [abs(vectors), values, s, abs(u), abs(packed), order, abs(ops.schur(a)[0])]


@pytest.mark.skipif(not hasattr(WIDE, "scipy_dgeqp3_64_"), reason="needs NumPy's own wheel")
@pytest.mark.parametrize("type", ["f64", "c128"])
def test_wide_integers_give_what_narrow_ones_give(monkeypatch, type):
    a, leading = random_array(f"{type}[3,41,41]"), np.zeros((3, 41), "i4")
    leading[1, [5, 40]] = 1
    computation = build(decompositions, a, leading)
    expected = hlox.compile(computation)(a, leading)
    assert list(expected[5][1, :2]) == [5, 40]
    called = []

    def wide_routine(name):
        called.append(name)
        return ctypes.cast(WIDE[f"scipy_{name}_64_"], ctypes.c_void_p).value

    monkeypatch.setattr(callouts, "_lapack_routine", wide_routine)
    assert_same(hlox.compile(computation)(a, leading), expected, atol=1e-8)
    assert len(set(called)) == 4
