"""Each decomposition of `hlox.lib` multiplies back to its matrix."""

import numpy as np
import pytest

import hlox
from building import build
from hlox import lib
from support import assert_same, random_array


def adjoint(x):
    return x.conj().mT


@pytest.mark.parametrize(
    ("type", "m", "n"), [("f64", 7, 5), ("c128", 2, 3), ("f64", 1, 1), ("f64", 3, 0)]
)
def test_decompositions(type, m, n):
    a, square, b = (random_array(f"{type}[2,{r},{c}]", c) for r, c in ((m, n), (n, n), (m, 4)))
    a[1, :, -1:] = a[1, :, :1]
    hermitian, k = square + adjoint(square), min(m, n)

    def program(a, square, b, upper):
        return [
            lib.self_adjoint_eig(upper, lower=False),
            lib.svd(a),
            lib.hessenberg_explicit(square),
            lib.tridiagonal_explicit(upper, lower=False),
            lib.pivoted_qr_explicit(a),
            *(lib.matrix_rank(a), lib.pseudo_inverse(a), lib.least_squares(a, b)),
        ]

    arguments = a, square, b, np.triu(hermitian)
    eig, svd, hessenberg, tridiagonal, qr, *rest = hlox.compile(build(program, *arguments))(
        *arguments
    )

    def check(actual, expected):
        assert_same(actual.astype(a.dtype), expected.astype(a.dtype), atol=1e-11)

    v, w = eig
    check(v * w[:, None] @ adjoint(v), hermitian)
    u, d, v = svd
    check(u[..., :k] * d[:, None] @ adjoint(v[..., :k]), a)
    q, h = hessenberg
    check(q @ np.triu(h, -1) @ adjoint(q), square)
    q, d, e = tridiagonal
    banded = adjoint(q) @ hermitian @ q
    check(banded.diagonal(0, 1, 2), d)
    check(banded.diagonal(1, 1, 2), e)
    check(np.triu(banded, 2), 0 * banded)
    q, r, order = qr
    check(q @ r, np.take_along_axis(a, order[:, None], -1))
    rank, inverse, solution = rest
    assert rank.tolist() == [k, min(m, max(n - 1, k > 0))]
    check(inverse, np.linalg.pinv(a))
    check(solution, np.linalg.pinv(a) @ b)
