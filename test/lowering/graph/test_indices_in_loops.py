"""Checks of indices leave a loop, stored values are carried, and columns become rows."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import checked, llvm_ir, traced, whole_numbers
from graph_passes import check_passes, op_counts, run_core_form
from hlox_dialect import reference
from hlox_dialect.graph import reachable
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.pool import own_pool
from support import assert_same


def optimized(function, *arguments):
    return check_passes(traced(function, *arguments)._function, *arguments)


def bodies(core):
    return [x.attrs["body"] for f in reachable(core) for x in f.nodes if x.op == "while"]


@pytest.mark.parametrize("step", [1, -2])
def test_checks_are_skipped_only_while_they_would_pass(step):
    def f(a, numbers):
        first, last, row = numbers

        def cell(k, a):
            j = step * k + 10 * (step < 0)
            return a.at[row, j].set(a[row, j] + a[row, j - step] + 1)

        return lax.fori_loop(first, last, cell, a)

    (a,), numbers = whole_numbers("s32[3,11]"), np.int32([1, 11, 2])
    function, core = traced(f, a, numbers)._function, optimized(f, a, numbers)
    for other in (1, 30, 2), (0, 11, 2), (-3, 5, 2), (1, 11, -1), (1, 11, 3), (5, 2, 0):
        arguments = a, np.int32(other)
        assert_same(
            *run_core_form(function, arguments, core), reference.evaluate(function, arguments)
        )
    unchecked, plain = bodies(core)
    assert op_counts(unchecked)["compare"] == 0 < op_counts(plain)["compare"]


@pytest.mark.parametrize(
    ("read", "loads"),
    [
        (lambda x, i: x[i - 1], 0),
        (lambda x, i: x[2 * i - 1 - i], 0),
        (lambda x, i: x[i - 2], 1),
        (lambda x, i: x[i], 1),
        (lambda x, i: x[(i - 1) // 2], 1),
        (lambda x, i: lax.dynamic_slice(x, [i - 1], [2])[1], 1),
    ],
)
def test_only_the_window_just_stored_is_carried(read, loads):
    def f(x):
        return lax.fori_loop(2, 23, lambda i, x: x.at[i].set(read(x, i) + i), x)

    body, *_ = bodies(optimized(f, *whole_numbers("s32[23]")))
    assert op_counts(body)["dynamic_slice"] == loads


def test_an_index_may_wrap_in_a_narrow_type_before_it_leaves_its_array():
    def f(x, last):
        def cell(i, x):
            return lax.dynamic_update_slice(x, jnp.full(1, i), [i.astype("int8").astype("int32")])

        return lax.fori_loop(120, last[0], cell, x)

    optimized(f, np.zeros(300, np.int32), np.int32([140]))


def test_equal_sums_that_wrap_in_different_types_are_different_indices():
    def f(x):
        def cell(i, x):
            before = x[(i - 1).astype("uint8").astype("int32")]
            return x.at[i].set(before + 1)

        return lax.fori_loop(250, 270, cell, x)

    optimized(f, np.zeros(300, np.int32))


def test_a_call_that_cancels_out_of_an_index_is_not_made_before_the_loop():
    def f(x):
        def cell(i, x):
            y = jax.pure_callback(lambda i: calls.append(i) or i, i, i)
            before = lax.dynamic_slice(x, [i - 1 + y - y], [1], allow_negative_indices=False)
            return x.at[i].set(before[0] + 1)

        return lax.fori_loop(1, 23, cell, x)

    calls = []
    np.testing.assert_array_equal(hlox.jit(f)(np.zeros(23, np.int32)), np.arange(23))
    assert len(calls) == 22


def test_a_later_store_may_overwrite_the_window():
    def f(x, j):
        return lax.fori_loop(1, 23, lambda i, x: x.at[i].set(x[i - 1] + 1).at[j[0]].set(9), x)

    optimized(f, *whole_numbers("s32[23]"), np.int32([7]))


def test_an_index_that_is_read_from_a_changing_array_is_not_the_same():
    def f(x):
        return lax.fori_loop(0, 23, lambda i, x: x.at[x[0]].set((x[x[0]] + i) % 3), x)

    optimized(f, np.int32([0, 1, 2]))


def sweep(a, table, trips=31):
    return lax.fori_loop(1, trips, lambda j, a: a.at[:, j].set(a[:, j - 1] + table[:, j]), a)


@pytest.mark.parametrize(
    ("function", "transposes"),
    [
        (sweep, 3),
        (lambda a, t: lax.fori_loop(0, 9, lambda _, a: sweep(a.at[:, 0].set(a[:, -1]), t), a), 3),
        (lambda a, t: lax.fori_loop(0, 9, lambda _, a: sweep(a, a) % 5, a), 4),
        (lambda a, t: sweep(a, t, trips=9), 0),
        (lambda a, t: lax.fori_loop(0, 31, lambda j, a: a.at[:, j].set(a.sum(1) % 5), a), 0),
        (lambda a, t: lax.fori_loop(0, 31, lambda j, a: a.at[j].set(a[j - 1] + t[j]), a), 0),
    ],
    ids=["columns", "nested", "twice carried", "few columns", "read whole", "rows"],
)
def test_columns_become_rows_where_that_pays(function, transposes):
    core = optimized(function, *whole_numbers("s32[37,31]", "s32[37,31]"))
    large = [x for f in reachable(core) for x in f.nodes if x.op == "transpose"]
    assert len(large) <= transposes and bool(large) == bool(transposes)


@pytest.mark.parametrize(
    ("function", "is_block"),
    [
        (lambda a: a.at[:].set(a * 2), True),
        (lambda a: a.at[jnp.arange(2, 9), 1].add(a[:7, 0]), True),
        (lambda a: a.at[8 - jnp.arange(5)[None], jnp.arange(1, 4)[:, None]].max(a[:3, :5]), True),
        (lambda a: a[np.arange(9, 0, -3)[:, None], 2 * jnp.arange(4)], True),
        (lambda a: a[jnp.zeros(5, "int32") + a[0, 0]], True),
        (lambda a: a.at[jnp.arange(8, 13)].add(1), False),
        (lambda a: a.at[jnp.zeros(5, "int32")].add(1), False),
        (lambda a: a.at[::2].set(1), False),
        (lambda a: a[jnp.arange(8, 13)], False),
        (lambda a: a[jnp.arange(3) + a[0, 0]], False),
        (lambda a: a[jnp.arange(5), jnp.arange(5)], False),
        (lambda a: a[np.int32([0, 1, 3])], False),
    ],
)
def test_indices_that_count_in_bounds_are_a_slice(function, is_block):
    counts = op_counts(optimized(function, *whole_numbers("s32[11,7]", limit=20)))
    assert (counts["gather"] + counts["scatter"] == 0) == is_block


def test_a_matrix_is_relaxed_in_place_from_its_own_row_and_column():
    def f(d):
        return lax.fori_loop(0, 67, lambda k, d: jnp.minimum(d, d[:, k, None] + d[k]), d)

    (d,) = whole_numbers("s32[67,67]")
    assert checked(f, abs(d)).arena_bytes < d.nbytes


@pytest.mark.parametrize(
    ("read", "written", "kernels"),
    [
        (lambda i: 300 * i - 300, lambda i: 300 * i, 1),
        (lambda i: 3000 - i, lambda i: 2700 - i, 1),
        (lambda i: 300 * i - 299, lambda i: 300 * i, 2),
        (lambda i: 2999 - i, lambda i: 2700 - i, 2),
        (lambda i: 100 * i, lambda i: 200 * i + 300, 2),
        (lambda i: 400 * i - 400, lambda i: 400 * i, 2),
    ],
    ids=["before", "after", "overlaps below", "overlaps above", "another pace", "clamped"],
)
def test_a_window_that_lies_apart_is_read_in_place(read, written, kernels):
    def step(i, x):
        part = lax.dynamic_slice(x, [read(i)], [300], allow_negative_indices=False)
        return lax.dynamic_update_slice(
            x, part[::-1] + i, [written(i)], allow_negative_indices=False
        )

    code = checked(lambda x: lax.fori_loop(1, 10, step, x), *whole_numbers("s64[3301]"))
    sources = [" ".join(kernel.ops) for kernel in code.kernels]
    assert sum("dynamic_" in source for source in sources) == kernels


@pytest.mark.parametrize(("greatest", "is_clamped"), [(7, False), (15, True)])
def test_a_gather_is_clamped_only_if_it_may_pass_the_end(greatest, is_clamped):
    def f(table, x):
        return table.at[x & greatest].get(mode="promise_in_bounds")

    arguments = np.arange(8, dtype="i4"), np.arange(131, dtype="i4")
    checked(f, *arguments)
    assert ("llvm.smin" in llvm_ir(f, *arguments, cpu="x86-64-v3")) == is_clamped


def test_an_index_that_is_loaded_under_a_mask_is_clamped_again():
    with own_pool():
        at = index.variable("d0", 13)
        position = index.proven(Array("i32", (13,)).at(at), 7)
        (padded,) = index.substitute([position], {at: index.within(index.add(at, -5), 13)})
        assert (position.op, padded.op) == ("proven", "clamp")
