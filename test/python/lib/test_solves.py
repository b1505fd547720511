"""The solves, determinants and explicit factors of `hlox.lib`, against NumPy."""

import numpy as np
import pytest

from factoring import adjoint, run
from hlox import lib, ops
from hlox_dialect.errors import InvalidArgument
from support import assert_same, random_array


def assert_close(actual, expected):
    assert_same(actual, expected, rtol=1e-10, atol=1e-11)


@pytest.mark.parametrize(("type", "n"), [("f64", 13), ("c128", 3), ("f64", 1), ("f64", 0)])
def test_solves_and_determinants(type, n):
    a, b = random_array(f"{type}[2,{n},{n}]"), random_array(f"{type}[2,{n},2]", 1)
    definite = a @ adjoint(a) + np.eye(n)

    def program(a, b, definite):
        by_factors = [lib.cholesky_solve(ops.cholesky(definite, x), b, x) for x in (True, False)]
        return ops.tuple([lib.solve(a, b), lib.inverse(a), *lib.slog_det(a), *by_factors])

    x = np.linalg.solve(definite, b)
    wanted = np.linalg.solve(a, b), np.linalg.inv(a), *np.linalg.slogdet(a), x, x
    assert_close(run(program, a, b, definite), wanted)


def test_determinants_that_have_no_real_logarithm():
    a = np.float64([[[0, 2], [3, 0]], [[1, 2], [2, 4]], [[2, 1], [0, 4]]])
    signs, real, complex = run(
        lambda a, z: ops.tuple([lib.slog_det(a)[0], lib.log_det(a), lib.log_det(z)]),
        a,
        a[2:] * [1j, 1],
    )
    assert signs.tolist() == [-1, 0, 1]
    assert_close(real, np.array([np.nan, -np.inf, np.log(8)]))
    assert_close(complex, np.log([8j]))


@pytest.mark.parametrize(("m", "n"), [(7, 3), (3, 5), (3, 0)])
def test_explicit_factors(m, n):
    a, k = random_array(f"f64[2,{m},{n}]"), min(m, n)
    (lu, _, order), full, thin = run(
        lambda a: ops.tuple(
            [lib.lu_decomposition(a), lib.qr_explicit(a), lib.qr_explicit(a, False)]
        ),
        a,
    )
    product = (np.tril(lu[..., :k], -1) + np.eye(m, k)) @ np.triu(lu[:, :k])
    assert_close(product, np.take_along_axis(a, order[..., None], 1))
    assert np.sort(order).tolist() == [list(range(m))] * 2
    assert_close(full, tuple(np.linalg.qr(a, "complete")))
    assert_close(thin, tuple(np.linalg.qr(a)))


@pytest.mark.parametrize("n", [1, 7])
def test_tridiagonal_solver_undoes_the_product(n):
    lower, main, upper = random_array(f"f64[3,2,1,{n}]")
    x = random_array(f"f64[2,{n},3]", 1)
    dense = sum(d.mT * np.eye(n, k=k) for k, d in enumerate((lower, main, upper), -1))

    def program(lower, main, upper, x):
        b = lib.tridiagonal_matmul(upper, main, lower, x)
        rows = lib.transpose_in_minor_dims(b)
        return ops.tuple([b, lib.tridiagonal_solver(lower, main, upper, rows)])

    assert_close(run(program, lower, main, upper, x), (dense @ x, x.mT))


@pytest.mark.parametrize(
    ("body", "shapes", "message"),
    [
        (lib.solve, ["f32[3,2]", "f32[3,1]"], "needs square matrices, got f32"),
        (lib.solve, ["f32[3,3]", "f32[3]"], "b must have a row for each of f32"),
        (lib.tridiagonal_solver, ["f32[1,3]"] * 3 + ["f32[3,2]"], r"must have sizes \[1, 2\]"),
    ],
)
def test_wrong_sizes_are_named(body, shapes, message):
    with pytest.raises(InvalidArgument, match=message):
        run(body, *map(random_array, shapes))
