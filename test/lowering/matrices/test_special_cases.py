"""Input that is singular, not finite or empty; and other threads, CPUs and plans."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import assembly, kinds
from factoring import assert_near_reference, compiled, conditioned, run
from hlox import ops
from hlox_lowering.target import host_target
from support import assert_same, random_array


def _cholesky_and_solves(a):
    factor, b = jnp.linalg.cholesky(a), jnp.ones_like(a[..., :2])
    bands = (a[:, 0], a[:, 0], a[:, 0] * a[:, -1])
    return factor, jnp.linalg.slogdet(a), lax.linalg.tridiagonal_solve(*bands, b)


def _finiteness(a):
    """Which infinity or NaN lands where depends on the order of sums, in LAPACK too."""
    results = jnp.linalg.inv(a), *jnp.linalg.qr(a), jnp.linalg.svd(a[..., :3], compute_uv=False)
    return [jnp.isfinite(x).reshape(len(a), -1).all(1) for x in results]


@pytest.mark.parametrize("size", [3, 37])
@pytest.mark.parametrize("function", [_cholesky_and_solves, _finiteness])
def test_singular_and_nan_matrices_give_what_xla_gives(function, size):
    a = np.repeat(conditioned(f"f32[1,{size},{size}]", 3, definite=True), 9, 0)
    a[:, 0] = a[:, :, 0] = np.float32([size, *np.linspace(0.02, 0.04, size - 1)])
    a[1], a[2], a[3], a[4, -1, -1], a[5] = 0, 1, np.nan, -1, np.eye(size)
    a[6, 1] = a[6, :, 1] = 0
    a[7, 0, 0] = np.nan
    ours, theirs = (jax.tree.leaves(jit(function)(a)) for jit in (hlox.jit, jax.jit))
    for x, y in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(x, y, rtol=1e-3, atol=1e-5)


def test_empty_matrices_give_what_xla_gives():
    def function(none, square, tall):
        solved = jnp.linalg.solve(square, square), jnp.linalg.inv(none), jnp.linalg.det(square)
        factors = jnp.linalg.cholesky(none), jnp.linalg.qr(tall, "complete"), lax.linalg.lu(tall)
        return solved, factors, jnp.linalg.eigh(none), jnp.linalg.eigvalsh(square)

    arguments = [np.ones(dims, "f4") for dims in [(0, 3, 3), (2, 0, 0), (3, 0)]]
    ours, theirs = (jax.tree.leaves(jit(function)(*arguments)) for jit in (hlox.jit, jax.jit))
    for x, y in zip(ours, theirs, strict=True):
        assert_same(np.asarray(x), np.asarray(y))


@pytest.mark.parametrize("left", [True, False])
def test_jax_calls_of_ormqr(left):
    packed, taus = np.linalg.qr(random_array("c64[2,7,7]"), "raw")

    def function(a, taus, b):
        return [lax.linalg.ormqr(a, taus, b, left=left, transpose=x) for x in (True, False)]

    arguments = packed.mT, taus, random_array("c64[2,7,7]", 1)
    np.testing.assert_allclose(
        *(jit(function)(*arguments) for jit in (hlox.jit, jax.jit)), atol=1e-5
    )


def test_a_bad_matrix_leaves_the_other_lanes_as_they_are():
    a = random_array("f32[11,4,4]")
    decompose = compiled(lambda a: ops.tuple([*ops.eigh(a), *ops.svd(a)]), a)
    good, spoiled = decompose(a), a.copy()
    spoiled[2, 3, 0], spoiled[5, 1, 1], spoiled[9] = np.nan, np.inf, 0
    others = np.delete(np.arange(11), [2, 5, 9])
    for x, y in zip(decompose(spoiled), good, strict=True):
        assert np.isnan(x[[2, 5]]).all() and np.isfinite(x[9]).all()
        assert_same(x[others], y[others])


def everything(a):
    packed, taus = ops.qr(a)
    solved = ops.triangular_solve(a, a, left_side=True)
    return ops.tuple([ops.cholesky(a), *ops.lu(a), solved, ops.householder_product(packed, taus)])


def test_the_bits_do_not_depend_on_the_threads():
    a = conditioned("f64[2,331,331]", 10, definite=True)
    alone, team = run(everything, a, threads=1), compiled(everything, a, threads=5)
    assert all(kernel.is_parallel for kernel in team._code.kernels if kernel.kind != "map")
    for _ in range(5):
        assert_same(team(a), alone)


@pytest.mark.parametrize("shape", ["c128[29,29]", "f32[9,5,5]"])
def test_on_the_baseline_cpu(shape):
    a = conditioned(shape, 2, definite=True)
    assert_near_reference(everything, a, target_cpu=host_target().architecture)


def test_unused_vectors_are_not_computed():
    def touched(function, size):
        a = np.ones((5, size, size), "f4")
        code = hlox.compile(hlox.jit(function).computation(a), cache=False)._code
        return sum(kernel.bytes for kernel in code.kernels if kernel.kind in ("eigh", "svd"))

    assert (
        touched(jnp.linalg.eigvalsh, 3) == touched(lambda a: jnp.linalg.svd(a)[1], 3) == 5 * 12 * 4
    )
    a = conditioned("f32[2,23,23]", 10, definite=True)
    np.testing.assert_allclose(hlox.jit(jnp.linalg.eigvalsh)(a), np.linalg.eigvalsh(a), atol=2e-6)


def test_jax_checks_of_the_status_cost_no_pass_over_the_factors():
    a = np.ones((50, 50), "f4")
    computation = hlox.jit(lambda a: lax.linalg.lu(a)[0]).computation(a)
    assert kinds(hlox.compile(computation, cache=False)._code) == ["lu"]


def test_the_code_does_not_grow_with_the_size_and_has_no_masked_stores():
    def code(size):
        a = np.broadcast_to(np.float32(0), (size, size))
        return assembly(lambda a: lax.linalg.lu(a)[0], a, cpu="x86-64-v3")

    small, large = code(240), code(24000)
    assert "vfmadd231ps\t%ymm" in large and "vmaskmov" not in large
    assert large.count("\n") < 1.3 * small.count("\n")
