"""Exports that need LAPACK, linked with the system's: Debian's liblapack-dev."""

import ctypes

import numpy as np
import pytest

import hlox
from building import build
from c_callers import check_from_c
from hlox import lib, ops
from support import assert_same, random_array

pytestmark = pytest.mark.cross


def rebuilt(a):
    """Each result is a, whatever signs and orders this LAPACK picks."""

    def product(*factors):
        return factors[0] if len(factors) == 1 else lib.batch_dot(factors[0], product(*factors[1:]))

    def similar(q, form):
        return product(q, form, ops.conj(lib.transpose_in_minor_dims(q)))

    def diagonal(x):
        return lib.set_matrix_diagonal(a * 0, ops.convert_element_type(x, a.shape.element_type))

    (v, w), (t, _, z), (q, d, e) = ops.eigh(a), ops.schur(a), lib.tridiagonal_explicit(a)
    off = ops.convert_element_type(e, a.shape.element_type)
    banded = lib.set_matrix_diagonal(lib.set_matrix_diagonal(diagonal(d), off, 1), off, -1)
    svds = [ops.svd(a, algorithm=name) for name in ("divide_and_conquer", "qr")]
    basis, _, _ = lib.pivoted_qr_explicit(a)
    return [
        similar(v, diagonal(w)),
        similar(z, t),
        similar(q, banded),
        similar(*lib.hessenberg_explicit(a)),
        *(product(u, diagonal(s), vh) for s, u, vh in svds),
        product(similar(basis, diagonal(w * 0 + 1)), a),
    ]


@pytest.mark.parametrize("shape", ["f32[50,6,6]", "f64[1,140,140]", "c64[2,31,31]", "c128[3,1,1]"])
def test_every_routine_through_the_shared_library(tmp_path, shape):
    a = random_array(shape)
    a += a.conj().mT
    computation = build(lambda a: [*rebuilt(a), *ops.eig(a)], a)
    hlox.export(computation, tmp_path, threads=2)
    model = ctypes.CDLL(tmp_path / "libmodel.so").model
    results = [np.empty(x.dims, x.element_type.dtype) for x in computation.result_shape.elements]
    tolerance = 2000 * np.finfo(a.dtype).eps * np.abs(a).max()

    def call():
        assert model(*(ctypes.c_void_p(x.ctypes.data) for x in (a, *results)), None) == 0
        return results

    *products, values, vectors = call()
    assert_same(tuple(products), (a,) * len(products), atol=tolerance)
    assert_same(a @ vectors, vectors * values[:, None], atol=tolerance)
    # This LAPACK stops the process on what it takes for an illegal argument.
    for bad in (np.nan, np.inf):
        a[0, -1, 0] = bad
        assert all(np.isnan(x[0]).any() for x in call()[:2])


def test_the_header_says_how_to_link_the_static_library(tmp_path):
    computation = build(lambda a: ops.svd(a, "none")[0], "f64[2,40,33]")
    hlox.export(computation, tmp_path)
    header = (tmp_path / "model.h").read_text()
    assert "-lmodel -llapack" in header and "dgesdd" in header
    check_from_c(tmp_path, computation, ["double"] * 2, "libmodel.a", "-llapack", atol=1e-12)
