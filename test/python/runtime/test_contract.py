"""`contract=True` rounds `a * b + c` once."""

import pickle

import numpy as np
import pytest

import hlox
from hlox_lowering.target import host_target

pytestmark = pytest.mark.skipif(not host_target().has_fma, reason="needs FMA")

# The square is 1 + 2**-29 + 2**-60, whose last term only a single rounding keeps.
X, ROUNDED, LOST = np.full(5, 1 + 2.0**-30), np.full(5, 1 + 2.0**-29), 2.0**-60


def residuals():
    b = hlox.Builder("residuals")
    x, y = b.parameter(0, "f64[5]"), b.parameter(1, "f64[5]")
    return b.build(hlox.ops.tuple([x * x + -y, x * x - y, y - x * x]))


@pytest.mark.parametrize("optimize", [True, False])
def test_sums_and_differences_round_once_and_the_cache_keeps_both_kinds(optimize):
    for contract in False, True:
        compiled = hlox.compile(residuals(), contract=contract, optimize=optimize)
        for executable in compiled, pickle.loads(pickle.dumps(compiled)):
            expected = np.outer([1, 1, -1], np.full(5, LOST * contract))
            np.testing.assert_array_equal(executable(X, ROUNDED), expected)


def test_only_a_float_product_with_one_reader_is_contracted():
    b = hlox.Builder("sums")
    x, y, n = b.parameter(0, "f64[5]"), b.parameter(1, "f64[5]"), b.parameter(2, "s32[5]")
    kept = x * x
    sums = b.build(hlox.ops.tuple([-y + x * x, kept - y, kept, x - y, n * n + n]))
    found = hlox.compile(sums, contract=True, cache=False)(X, ROUNDED, np.full(5, 3, "i4"))
    assert [x[0] for x in found] == [LOST, 0, ROUNDED[0], X[0] - ROUNDED[0], 12]


def test_the_environment_gives_the_default(monkeypatch):
    monkeypatch.setenv("HLOX_CONTRACT", "1")
    assert hlox.compile(residuals())(X, ROUNDED)[0][0] == LOST
    assert hlox.compile(residuals(), contract=False)(X, ROUNDED)[0][0] == 0
    monkeypatch.setenv("HLOX_CONTRACT", "yes")
    with pytest.raises(hlox.InvalidArgument, match="HLOX_CONTRACT must be 0 or 1"):
        hlox.compile(residuals())
