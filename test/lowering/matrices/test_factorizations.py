"""Each kernel against the reference, at sizes on both sides of its tiles, panels and blocks."""

import itertools

import numpy as np
import pytest

from factoring import assert_near_reference, conditioned, run
from hlox import ops
from support import random_array

SQUARE = [
    "f32[1,1]", "f64[5,3,3]", "c64[2,3,2,2]", "f32[19,7,7]", "c128[5,6,6]", "f64[13,13]",
    "f32[3,41,41]", "c64[53,53]", "f64[211,211]", "c128[3,101,101]",
]  # fmt: skip
OBLONG = [
    "f64[7,2,5]", "c64[9,5,3]", "f32[1,70]", "f64[400,1]", "f64[263,59]", "f32[2,29,131]",
    "c128[61,150]", "c64[97,18]", "f64[1031,23]", "f32[3,2053,7]",
]  # fmt: skip
TRANSPOSES = ["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"]


def with_nan_beyond(a, *, lower, unit_diagonal=False):
    """What is not to be read must not matter."""
    keep = np.tri(a.shape[-1], k=-unit_diagonal, dtype=bool)
    return np.where(keep if lower else keep.T, a, np.nan).astype(a.dtype)


def sides_for(a, columns, *, left_side):
    dims = (a.shape[-2], columns) if left_side else (columns, a.shape[-2])
    return random_array(np.empty(a.shape[:-2] + dims, a.dtype), 5)


@pytest.mark.parametrize("shape", SQUARE)
def test_cholesky(shape):
    a = conditioned(shape, 10, definite=True)
    triangles = [with_nan_beyond(a, lower=lower) for lower in (True, False)]
    assert_near_reference(
        lambda x, y: ops.tuple([ops.cholesky(x, True), ops.cholesky(y, False)]), *triangles, ulps=10
    )


@pytest.mark.parametrize("shape", SQUARE + OBLONG)
def test_lu(shape):
    assert_near_reference(ops.lu, random_array(shape), ulps=500)


@pytest.mark.parametrize("shape", SQUARE + OBLONG)
def test_qr(shape):
    assert_near_reference(ops.qr, conditioned(shape, 3))


@pytest.mark.parametrize(
    ("shape", "columns"),
    [("c64[5,3,3]", 2), ("c128[37,37]", 1), ("f32[2,103,103]", 75), ("c128[59,59]", 131)],
)
def test_triangular_solves_in_every_form(shape, columns):
    a = conditioned(shape, 2, definite=True)
    forms = itertools.product(
        [True, False], [True, False], TRANSPOSES[:: 1 + (a.dtype.kind == "f")]
    )
    for number, (left_side, lower, transpose) in enumerate(forms):
        flags = dict(left_side=left_side, lower=lower, unit_diagonal=number % 5 == 0)
        assert_near_reference(
            lambda a, b: ops.triangular_solve(a, b, transpose_a=transpose, **flags),  # noqa: B023
            with_nan_beyond(a, lower=lower, unit_diagonal=flags["unit_diagonal"]),
            sides_for(a, columns, left_side=left_side),
            ulps=10,
        )


def reflectors(shape, steps):
    packed, taus = np.linalg.qr(random_array(shape), "raw")
    return np.ascontiguousarray(packed.swapaxes(-1, -2)), np.ascontiguousarray(taus[..., :steps])


@pytest.mark.parametrize(
    ("shape", "steps"),
    [("f32[1,1]", 1), ("c64[6,4,3]", 2), ("f64[9,5]", 0), ("f32[3,47,47]", 47), ("c128[83,61]", 37),
     ("f64[307,211]", 211)],
)  # fmt: skip
def test_forming_q(shape, steps):
    assert_near_reference(ops.householder_product, *reflectors(shape, steps), ulps=20)


@pytest.mark.parametrize(
    ("shape", "steps", "columns"),
    [("c64[5,4,3]", 3, 2), ("f64[70,90]", 67, 1), ("c128[131,61]", 61, 197), ("f32[4,0]", 0, 2),
     ("c64[131,61]", 59, 3), ("f32[2,1031,7]", 7, 1)],
)  # fmt: skip
@pytest.mark.parametrize("left_side", [True, False])
@pytest.mark.parametrize("transpose", ["NO_TRANSPOSE", "ADJOINT"])
def test_applying_q(shape, steps, columns, left_side, transpose):
    a, taus = reflectors(shape, steps)
    b = sides_for(a, columns, left_side=left_side)
    assert_near_reference(
        lambda *xs: ops.apply_reflectors(*xs, left_side, transpose), a, taus, b, ulps=20
    )


@pytest.mark.parametrize(
    "shape", ["f32[1,1]", "f64[2,3]", "c64[11,5,2]", "f64[301,1]", "c128[40,7]", "f32[3,7,23,1]"]
)
def test_tridiagonal_solve_swaps_rows(shape):
    b = random_array(shape)
    below, diagonal, above = (random_array(b[..., 0], seed) for seed in (1, 2, 3))
    if b.shape[-2] > 1:
        diagonal[..., 0] = 0
    below[..., 0] = above[..., -1] = np.nan
    x = run(ops.tridiagonal_solve, below, diagonal, above, b)
    product = diagonal[..., None] * x
    product[..., 1:, :] += below[..., 1:, None] * x[..., :-1, :]
    product[..., :-1, :] += above[..., :-1, None] * x[..., 1:, :]
    assert np.abs(product - b).max() <= 20 * np.finfo(b.dtype).eps * np.abs(x).max()
    assert_near_reference(ops.tridiagonal_solve, below, diagonal, above, b, ulps=5000)


@pytest.mark.parametrize(
    "shape", ["f32[1,1]", "f64[11,3,3]", "c64[9,4,4]", "c128[2,2]", "f32[3,8,8]"]
)
@pytest.mark.parametrize("lower", [True, False])
def test_small_eigh(shape, lower):
    a = conditioned(shape, 30, definite=True) - np.float32(0.1)
    assert_near_reference(lambda x: ops.eigh(x, lower), with_nan_beyond(a, lower=lower))


@pytest.mark.parametrize(
    ("shape", "vectors"),
    [("f32[1,1]", "full"), ("f64[11,4,4]", "full"), ("c64[9,3,7]", "thin"), ("c128[6,3]", "full"),
     ("f32[5,2,3]", "full"), ("f64[3,64,8]", "thin"), ("f32[10,5,3]", "none"),
     ("c128[2,3,71]", "full"), ("f64[300,5]", "thin")],
)  # fmt: skip
def test_small_svd(shape, vectors):
    assert_near_reference(lambda x: ops.svd(x, vectors), conditioned(shape, 10))
