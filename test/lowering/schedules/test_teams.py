"""Long routines that threads share in pieces give the bits that one thread does."""

from functools import partial

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import traced, whole_numbers
from support import assert_same, random_array


def compiled(function, inputs, threads, kind):
    executable = hlox.compile(traced(function, *inputs), threads=threads)
    assert max(x.threads for x in executable._code.kernels if x.kind == kind) == threads
    return executable


def orders(x):
    """Rows that are random, all one value, mostly one, falling, and far apart only at samples."""
    common = np.where(np.arange(x.shape[-1]) % 11, x[..., :1], x)
    return x, np.ones_like(x), common, np.sort(x)[..., ::-1].copy(), x % 3


@pytest.mark.parametrize(("shape", "threads"), [("f32[50021]", 2), ("s64[2,40009]", 8)])
def test_a_long_row_is_sorted_in_buckets(shape, threads):
    x = random_array(shape)
    executable = compiled(jnp.argsort, [x], threads, "sort")
    for rows in orders(x):
        if rows.dtype.kind == "f":
            rows[3::1001], rows[4::1003], rows[5::1005] = np.nan, -0.0, -np.inf
        np.testing.assert_array_equal(executable(rows), np.argsort(rows, kind="stable"))


def test_a_long_row_is_sorted_by_a_comparator():
    inputs = whole_numbers("s32[2,19997]", "s16[2,19997]", limit=40)
    executable = compiled(lambda a, b: jnp.lexsort((a, b)), inputs, 5, "sort")
    np.testing.assert_array_equal(executable(*inputs), np.lexsort(inputs))


SCANS = {
    "sum": ("f32[1100003]", jnp.cumsum),
    "reversed_rows": ("f64[2,200003]", lambda x: lax.cumsum(x, 1, reverse=True)),
    "columns": ("f32[131072,3]", lambda x: lax.cumsum(x, 0)),
    "maximum": ("s32[300007]", lax.cummax),
    "logarithms": ("f32[70001]", lax.cumlogsumexp),
    "complex": ("c64[100003]", lambda x: jnp.cumprod(x / abs(x))),
}


@pytest.mark.parametrize("name", SCANS)
def test_a_long_running_reduction_has_the_same_bits(name):
    shape, function = SCANS[name]
    x = random_array(shape)
    x = np.sort(x) // 4 + x // 4096 if name == "maximum" else x
    alone, shared = (compiled(function, [x], threads, "scan") for threads in (1, 4))
    assert alone(x).tobytes() == shared(x).tobytes()


def test_a_running_reduction_that_may_not_be_regrouped_stays_in_order():
    def f(x):
        return lax.reduce_window(x, 0.0, lambda a, b: b - a, x.shape, (1,), [(len(x) - 1, 0)])

    executable = hlox.compile(traced(f, random_array("f32[300007]")), threads=4)
    assert not any(kernel.is_parallel for kernel in executable._code.kernels)


def indices(size, count):
    """Random, sorted, sorted but for what no sample meets, and all one. Some are outside."""
    found = np.random.default_rng(1).integers(-3, size + 3, count).astype(np.int32)
    misleading = np.sort(found)
    misleading[1::74] = misleading[::-1][1::74]
    return found, np.sort(found), misleading, np.full_like(found, size - 1)


@pytest.mark.parametrize(
    ("target", "count", "threads"),
    [
        ("f32[5003]", 100_003, 8),  # In buckets.
        ("f32[5003]", 20_011, 2),  # In even ranges.
        ("f32[53]", 100_003, 8),  # In a bucket for each element.
        ("f32[503,5]", 60_013, 8),  # In buckets of windows.
        ("s32[53,3]", 60_013, 8),  # On copies.
        ("f32[3,10007]", 41, 3),  # In slices of the windows.
    ],
)
def test_a_long_scatter_adds_in_order(target, count, threads):
    def f(x, i, v):
        return x.at[i].add(v, mode="drop", wrap_negative_indices=False)

    x = random_array(target)
    v = np.resize(random_array(f"{target[:3]}[10009]", 1), (count, *x.shape[1:]))
    executable = compiled(f, [x, indices(len(x), count)[0], v], threads, "scatter")
    for i in indices(len(x), count):
        expected, inside = x.copy(), (i >= 0) & (i < len(x))
        np.add.at(expected, i[inside], v[inside])
        assert_same(executable(x, i, v), expected)


@pytest.mark.parametrize(("count", "window"), [(41, 4001), (20_011, 7)])
def test_windows_that_overlap_in_part_are_not_shared(count, window):
    def f(x, i, v):
        return lax.scatter_add(x, i, v, lax.ScatterDimensionNumbers((1,), (), (0,)))

    inputs = whole_numbers("f32[9001]", f"s32[{count},1]", f"f32[{count},{window}]")
    assert not hlox.compile(traced(f, *inputs), threads=8)._code.kernels[-1].is_parallel


def test_the_last_of_equal_indices_wins():
    """Its combiner does not round, but its order shows all the same."""
    x, v = whole_numbers("s32[53]", "s32[100003]", limit=1000)
    i, expected = indices(53, len(v))[0] % 53, x.copy()
    expected[i] = v
    executable = compiled(lambda x, i, v: x.at[i].set(v), [x, i, v], 8, "scatter")
    assert_same(executable(x, i, v), expected)


def test_a_factorization_by_tiles_and_narrow_strips_has_the_same_bits():
    def f(a, b):
        factor = jnp.linalg.cholesky(a)
        return factor, lax.linalg.triangular_solve(factor, b, left_side=True, lower=True)

    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(601, 601)) + 100 * np.eye(601), rng.normal(size=(601, 43))
    alone, shared = compiled(f, [a, b], 1, "cholesky"), compiled(f, [a, b], 24, "cholesky")
    assert_same(shared(a, b), alone(a, b))


@pytest.mark.parametrize(("kind", "shape"), [("lu", "f64[449,443]"), ("qr", "f64[401,449]")])
def test_a_factorization_by_panels_has_the_same_bits(kind, shape):
    f, a = lax.linalg.lu if kind == "lu" else partial(jnp.linalg.qr, mode="r"), random_array(shape)
    alone, shared = (compiled(f, [a], threads, kind) for threads in (1, 24))
    assert_same(shared(a), alone(a))


@pytest.mark.parametrize(("lower", "transposed"), [(False, False), (True, True)])
def test_a_solve_with_few_right_sides_is_shared_by_its_rows(lower, transposed):
    def f(a, b):
        return lax.linalg.triangular_solve(
            a, b, left_side=True, lower=lower, transpose_a=transposed
        )

    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(1801, 1801)) + 100 * np.eye(1801), rng.normal(size=(1801, 3))
    a, b = np.float32(a), np.float32(b)
    alone, shared = (compiled(f, [a, b], threads, "triangular_solve") for threads in (1, 24))
    assert_same(shared(a, b), alone(a, b))


def test_a_short_batch_of_solves_is_shared_by_its_right_sides():
    def f(a, b):
        return lax.linalg.triangular_solve(a, b, left_side=True, lower=True)

    a, b = whole_numbers("f32[8,131,131]", "f32[8,131,127]")
    a += 100 * np.eye(131, dtype=np.float32)
    alone, shared = (compiled(f, [a, b], threads, "triangular_solve") for threads in (1, 24))
    assert_same(shared(a, b), alone(a, b))


def test_rows_are_several_loops_if_no_one_goes_round():
    (x,) = whole_numbers("f32[5,1009,7,32]")
    executable = compiled(lambda x: jnp.tanh(x[:, :, ::-1]).max(1), [x], 32, "reduction")
    assert_same(executable(x), np.tanh(x[:, :, ::-1]).max(1), rtol=1e-6)


def test_many_threads_sort_a_long_row_for_its_median():
    (x,) = whole_numbers("f32[200003]", limit=10**6)
    assert compiled(lambda x: jnp.sort(x)[100001], [x], 16, "sort")(x) == np.median(x)
