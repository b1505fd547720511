"""Residuals and orthogonality on ill-conditioned matrices, beside those of LAPACK."""

import numpy as np
import pytest
import scipy.linalg

from factoring import adjoint, compiled, conditioned, eps_of, wide
from hlox import lib, ops
from hlox_dialect.shape import Shape
from support import random_array

#: Our error may be this many times LAPACK's, or than one rounding error if that is more.
MARGIN = 3


def hard_cases(shape, *, definite=False):
    """Nearly singular; that, graded over many powers of ten; and near each end of the range."""
    info = np.finfo(Shape.parse(shape).element_type.dtype)
    a = conditioned(shape, 0.003 / info.eps, definite=definite)
    rows, columns = (np.geomspace(1, info.eps, size, dtype=info.dtype) for size in a.shape[-2:])
    return [a, a * rows[:, None] * columns, a * (info.max / 16), a * (info.tiny / info.eps**2)]


def norm(x):
    largest = np.abs(x).max(initial=np.finfo(np.float64).tiny)
    return np.linalg.norm(x / largest) * largest


def residual(a, *factors):
    """Of the worst matrix of a batch. For f64, in the platform's long double."""
    long = np.result_type(a.dtype, np.longdouble if eps_of(a) < 1e-10 else np.float64)
    product = factors[0].astype(long)
    for factor in factors[1:]:
        product = product @ factor.astype(long)
    pairs = zip(*(x.reshape(-1, *a.shape[-2:]) for x in (product - a, wide(a))), strict=True)
    return max(norm(error) / norm(whole) for error, whole in pairs)


def skew(q):
    identity = np.broadcast_to(
        np.eye(q.shape[-1], dtype=q.dtype), adjoint(q).shape[:-1] + q.shape[-1:]
    )
    return residual(identity, adjoint(q), q)


def each(function, *arrays):
    """SciPy's results for a batch. NumPy's would be computed in f64."""
    found = [function(*xs) for xs in zip(*arrays, strict=True)]
    return (
        [np.stack(xs) for xs in zip(*found, strict=True)]
        if isinstance(found[0], tuple)
        else np.stack(found)
    )


def assert_as_exact(measure, ours, lapack, a):
    for own, theirs in zip(measure(*ours), measure(*lapack), strict=True):
        assert own <= MARGIN * max(theirs, eps_of(a))


def diagonal(values):
    return values[..., None] * np.eye(values.shape[-1], dtype=values.dtype)


@pytest.mark.parametrize("shape", ["f32[9,6,6]", "f32[1,190,190]", "c128[1,67,67]"])
def test_cholesky(shape):
    cases = hard_cases(shape, definite=True)
    factor = compiled(ops.cholesky, cases[0])
    for a in cases:
        a = np.tril(a) + adjoint(np.tril(a, -1))
        theirs = each(lambda x: scipy.linalg.cholesky(x, lower=True), a)
        assert_as_exact(lambda x, a=a: [residual(a, x, adjoint(x))], [factor(a)], [theirs], a)


@pytest.mark.parametrize("shape", ["c64[9,6,6]", "f32[1,190,190]", "f64[1,101,101]"])
def test_solve(shape):
    cases = hard_cases(shape)
    x = random_array(cases[0][..., :29], 3) / 32
    solve = compiled(lib.solve, cases[0], x)
    for a in cases:
        b = a @ x

        def backward_error(found, a=a, b=b):
            return [residual(b, a, found) * norm(wide(b)) / norm(wide(a)) / norm(wide(found))]

        theirs = each(lambda m, v: scipy.linalg.lu_solve(scipy.linalg.lu_factor(m), v), a, b)
        assert_as_exact(backward_error, [solve(a, b)], [theirs], a)


@pytest.mark.parametrize(
    "shape", ["f32[9,7,5]", "f32[1,3000,30]", "f32[1,3000,19]", "c64[1,150,110]", "f64[1,70,90]"]
)
def test_qr(shape):
    cases = hard_cases(shape)
    factor = compiled(lambda a: lib.qr_explicit(a, full_matrices=False), cases[0])

    def by_lapack(a):
        return each(lambda x: scipy.linalg.qr(x, mode="economic"), a)

    for a in cases:
        assert_as_exact(lambda q, r, a=a: [residual(a, q, r), skew(q)], factor(a), by_lapack(a), a)

    # What is left of equal columns shrinks at each step, down to the denormals. Equal terms may
    # also round exactly, by the luck of a CPU's lanes, so the worst of several values counts.
    flat = [np.full_like(cases[0], value) for value in (1, 0.1, 0.3, 0.7, 1.7, 3)]

    def worst(qr):
        return np.max([[residual(a, q, r), skew(q)] for a in flat for q, r in [qr(a)]], axis=0)

    assert_as_exact(worst, [factor], [by_lapack], cases[0])


@pytest.mark.parametrize("shape", ["f32[50,3,3]", "c64[20,8,8]", "f64[20,6,6]"])
def test_eigh(shape):
    cases = hard_cases(shape, definite=True)
    decompose = compiled(ops.eigh, cases[0])
    clustered = cases[0] * eps_of(cases[0]) * 8 + np.eye(cases[0].shape[-1], dtype=cases[0].dtype)
    for a in (*cases, clustered, np.ones_like(clustered)):
        a = np.tril(a) + adjoint(np.tril(a, -1))
        theirs = each(lambda x: scipy.linalg.eigh(x, driver="evd")[::-1], a)
        vectors, values = decompose(a)
        assert (np.diff(values) >= 0).all()
        assert_as_exact(
            lambda v, w, a=a: [residual(a, v, diagonal(w), adjoint(v)), skew(v)],
            (vectors, values),
            theirs,
            a,
        )


@pytest.mark.parametrize("shape", ["f32[50,4,4]", "c64[20,5,8]", "f64[20,8,8]", "f32[2,300,21]"])
def test_svd(shape):
    cases = hard_cases(shape)
    decompose = compiled(lambda a: ops.svd(a, "thin"), cases[0])
    without_a_row = cases[0].copy()
    without_a_row[:, 1] = 0
    for a in (*cases, without_a_row, np.ones_like(cases[0])):
        u, s, vh = each(lambda x: scipy.linalg.svd(x, full_matrices=False), a)
        ours = decompose(a)
        assert (np.diff(ours[0]) <= 0).all()
        assert_as_exact(
            lambda s, u, vh, a=a: [residual(a, u, diagonal(s), vh), skew(u), skew(adjoint(vh))],
            ours,
            (s, u, vh),
            a,
        )


@pytest.mark.parametrize("type", ["f32", "c128"])
def test_tridiagonal_solve(type):
    bands, b = random_array(f"{type}[3,9,200]"), random_array(f"{type}[9,200,2]", 1)
    bands[1] *= eps_of(b) ** 0.5  # Elimination without swaps would lose half the digits.
    a = sum(d[..., None] * np.eye(200, k=k, dtype=b.dtype) for k, d in enumerate(bands, -1))
    gtsv = scipy.linalg.get_lapack_funcs("gtsv", [b])
    theirs = each(lambda dl, d, du, b: gtsv(dl[1:], d, du[:-1], b)[3], *bands, b)
    ours = compiled(ops.tridiagonal_solve, *bands, b)(*bands, b)
    for m, v, x, y in zip(a, b, ours, theirs, strict=True):
        assert_as_exact(lambda x, m=m, v=v: [residual(v, m, x) * norm(v) / norm(x)], [x], [y], b)
