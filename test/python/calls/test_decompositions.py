"""The decompositions that call LAPACK: against the reference, their definitions, and XLA."""

import ctypes
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import hlox
from building import build, f32
from compiling import traced
from hlox import lib, ops
from hlox._importers.hlo.printer import print_hlo
from hlox._runtime import callouts
from hlox_dialect import reference, scipy_lapack
from running import hlo
from support import assert_same, random_array

linalg = jax.lax.linalg


def everything(a, wide):
    return [
        *(ops.eigh(a, lower) for lower in (True, False)),
        ops.eig(a, left=True),
        ops.eig(a, right=False),
        ops.schur(a),
        ops.schur(a, vectors=False),
        ops.hessenberg(a),
        *(ops.tridiagonal(a, lower) for lower in (True, False)),
        ops.svd(wide),
        ops.svd(wide, "none"),
        ops.svd(lib.transpose_in_minor_dims(wide), "thin", "qr"),
        ops.pivoted_qr(wide),
    ]


@pytest.mark.parametrize(
    ("type", "batch", "n"),
    [
        ("f32", (), 7),
        ("f64", (2, 37), 5),
        ("c64", (3,), 2),
        ("c128", (), 29),
        ("f64", (), 1),
        ("c64", (2,), 0),
        ("f32", (0,), 3),
        ("bf16", (), 3),
    ],
)
def test_compiled_decompositions_match_the_reference(type, batch, n):
    arguments = [random_array(hlox.Shape.array(type, (*batch, n, m)), m) for m in (n, n + 4)]
    computation = build(everything, *arguments)
    expected = reference.evaluate(computation._function, arguments)
    tolerance = {"f32": 1e-4, "c64": 1e-4, "bf16": 0.02}.get(type, 1e-10)
    actual = hlox.compile(computation, threads=2)(*arguments)
    assert_same(actual, expected, atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize("type", ["f32", "c128"])
def test_residuals_and_orthogonality_on_ill_conditioned_matrices(type):
    """Large enough for LAPACK's blocked and divided paths, which need the most work space."""
    m, n = 301, 131
    q, r = (np.linalg.qr(random_array(f"{type}[{rows},{n}]", rows))[0] for rows in (m, n))
    scales = np.logspace(0, -12, n).astype(q.real.dtype)
    tall, square, hermitian = q * scales @ r, r * scales @ r.T[::-1], r * scales @ r.conj().T

    def program(tall, square, hermitian):
        svds = [ops.svd(tall, "thin", algorithm) for algorithm in ("divide_and_conquer", "qr")]
        return [*svds, ops.svd(tall), ops.eigh(hermitian), ops.eig(square), ops.schur(square)]

    arguments = tall, square, hermitian
    *svds, (v, w), (values, right), (t, _, z) = hlox.compile(build(program, *arguments))(*arguments)

    def assert_tiny(difference):
        assert np.linalg.norm(difference, 2) < n * np.finfo(q.dtype).eps

    for s, u, vh in svds:
        assert_tiny(u[:, :n] * s @ vh - tall)
        assert_tiny(np.diag(s - scales))
    for basis in (v, z, *(x for _, *bases in svds for x in bases)):
        assert_tiny(basis.conj().T @ basis - np.eye(basis.shape[1]))
    assert_tiny(hermitian @ v - v * w)
    assert_tiny(square @ right - right * values)
    assert_tiny(z @ t @ z.conj().T - square)


def through_jax(a, wide):
    leading = jnp.zeros(wide.shape[:-2] + wide.shape[-1:], "i4").at[..., 2].set(1)
    return [
        linalg.eigh(a, lower=False, symmetrize_input=False),
        linalg.eig(a),
        linalg.eig(a, compute_left_eigenvectors=False, compute_right_eigenvectors=False),
        linalg.schur(a),
        linalg.svd(wide, full_matrices=False),
        linalg.svd(wide, compute_uv=False),
        linalg.svd(wide, algorithm=linalg.SvdAlgorithm.QR),
        *([linalg.hessenberg(a), linalg.tridiagonal(a)] if a.size else []),
        jax._src.lax.linalg.geqp3(jnp.nan_to_num(wide), leading),  # NaNs have no order.
    ]


@pytest.mark.parametrize(("type", "n"), [("f32", 27), ("c64", 19)])
def test_jax_programs_give_what_xla_gives_for_good_singular_and_nan_matrices(type, n):
    a, wide = (random_array(f"{type}[4,{n},{m}]") for m in (n, n + 3))
    for x in (a, wide):
        x[1], x[2, 0, 1] = 0, np.nan
    expected = jax.tree.leaves(jax.jit(through_jax)(a, wide))
    computation = traced(through_jax, a, wide)
    actual = hlox.compile(hlo(print_hlo(computation)))(a, wide)
    assert_same(actual, tuple(map(np.asarray, expected)), atol=2e-3, rtol=2e-3)


def test_empty_matrices_through_jax():
    results = hlox.jit(through_jax)(np.zeros((2, 0, 0), "f4"), np.zeros((2, 0, 3), "f4"))
    assert (results[6][2] == np.eye(3)).all()
    assert results[-1][1].tolist() == [[1, 2, 3]] * 2


def test_infinities_give_nan():
    a = np.eye(40, dtype="f4") + 1
    a[3, 1] = np.inf
    program = build(lambda a: [ops.eigh(a)[1], *ops.svd(a), *ops.eig(a), *ops.schur(a)], a)
    assert all(np.isnan(x).all() for x in hlox.compile(program)(a))


def test_the_other_triangle_is_not_read():
    a = np.tril(np.full((30, 30), np.nan, "f4"), -1) + np.diag(np.arange(30, dtype="f4"))
    _, values = hlox.compile(build(lambda a: ops.eigh(a, lower=False), a))(a)
    assert values.tolist() == list(range(30))


def test_a_batch_can_have_a_dynamic_size():
    run = hlox.compile(build(lambda a: ops.svd(a, "none")[0], "f32[<=5,2,2]"))
    assert run(f32([np.eye(2) * 2, np.eye(2) * -3])).tolist() == [[2, 2], [3, 3]]


@pytest.mark.parametrize(("layout", "info"), [("1,0", 2), ("0,1", 0)])
def test_a_lapack_custom_call_sees_the_layouts_that_it_states(layout, info):
    computation = hlo(f"""ENTRY e {{
      a = f32[2,2] parameter(0)
      ROOT r = (f32[2,2]{{{layout}}}, s32[]) custom-call(a), custom_call_target="lapack_spotrf_ffi",
        operand_layout_constraints={{f32[2,2]{{{layout}}}}}, backend_config={{uplo = 76 : ui8}}
    }}""")
    assert hlox.compile(computation)(f32([[4, 100], [2, 5]]))[1] == info


def test_any_layouts_give_what_xla_gives():
    a = random_array("f32[3,4,5]")
    results = [a, np.empty((3, 4), "f4"), np.empty((3, 4, 4), "f4"), a, np.empty(3, "i4")]
    call = jax.ffi.ffi_call(
        "lapack_sgesdd_ffi",
        [jax.ShapeDtypeStruct(x.shape, x.dtype) for x in results],
        input_layouts=[(1, 0, 2)],
        output_layouts=[(0, 1, 2), (1, 0), (0, 1, 2), (2, 1, 0), (0,)],
    )
    jnp.linalg.svd(a)  # Initializes jaxlib's LAPACK.

    def program(a):
        _, s, u, vh, info = call(a, mode=np.uint8(ord("S")))
        return s, abs(u), abs(vh), info

    assert_same(hlox.jit(program)(a), tuple(map(np.asarray, jax.jit(program)(a))), atol=1e-4)


def test_without_scipy_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy", None)
    scipy_lapack.cython_lapack.cache_clear()
    with pytest.raises(hlox.Unimplemented, match="pip install scipy"):
        hlox.compile(build(ops.eig, "f32[50,50]"))


def test_openblas_has_one_thread_during_a_small_call_and_its_own_count_after(monkeypatch):
    from scipy.linalg import cython_lapack

    library = ctypes.CDLL(cython_lapack.__file__)
    get, seen = library.scipy_openblas_get_num_threads, []
    spy = ctypes.CFUNCTYPE(None)(lambda: seen.append(get()))
    monkeypatch.setattr(
        callouts, "_lapack_routine", lambda _: ctypes.cast(spy, ctypes.c_void_p).value
    )
    before = get()
    try:
        library.scipy_openblas_set_num_threads(3)
        for n in (100, 600):
            a = np.zeros((n, n))
            hlox.compile(build(lambda a: ops.hessenberg(a)[1], a), threads=2)(a)
        assert (seen, get()) == ([1, 2], 3)
    finally:
        library.scipy_openblas_set_num_threads(before)
