"""Scatters of many updates: in runs, divided between threads, and always in order."""

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import checked, kinds, traced, whole_numbers
from support import assert_same, random_array

COUNT, SIZE = 20_011, 503


def indices(kind):
    found = np.random.default_rng(1).integers(-3, SIZE + 3, COUNT).astype(np.int32)
    if kind != "random":
        found = np.sort(found.clip(0, None))
    if kind == "misleading":  # Sorted wherever a sample falls, but for the one that divides them.
        found[1::37], found[COUNT // 3] = found[::-1][1::37], SIZE - 1
    return np.full_like(found, 7) if kind == "equal" else found


@pytest.mark.parametrize("kind", ["sorted", "random", "misleading", "equal"])
@pytest.mark.parametrize("row", [(), (33,)])
def test_sums_are_made_in_order_on_any_number_of_threads(kind, row):
    def f(x, i, j, v):
        return x.at[i].add(v[j], mode="drop", wrap_negative_indices=False)

    rng, i = np.random.default_rng(0), indices(kind)
    x, v = (rng.normal(size=(n, *row)).astype(np.float32) for n in (SIZE, 101))
    j, expected, inside = rng.integers(0, 101, COUNT, np.int32), x.copy(), (i >= 0) & (i < SIZE)
    np.add.at(expected, i[inside], v[j[inside]])
    for threads in (1, 3):
        executable = hlox.compile(traced(f, x, i, j, v), threads=threads)
        assert_same(executable(x, i, j, v), expected)
        assert executable._code.kernels[-1].is_parallel == (threads > 1)


@pytest.mark.parametrize("kind", ["sorted", "random"])
def test_maxima_keep_nan_and_the_sign_of_zero(kind):
    i, v = indices(kind) % SIZE, -abs(random_array(f"f32[{COUNT}]", whole=9))
    v[::211], v[5::997] = 0.0, np.nan
    expected = np.full(SIZE, -np.inf, np.float32)
    with np.errstate(invalid="ignore"):
        np.maximum.at(expected, i, v)
    expected[(expected == 0)] = -0.0
    expected[np.intersect1d(i[(v == 0) & ~np.signbit(v)], np.flatnonzero(expected == 0))] = 0.0
    result = hlox.jit(lambda i, v: jnp.full(SIZE, -np.inf).at[i].max(v))(i, v)
    assert_same(np.asarray(result), expected, signed_zeros=True)


def test_windows_that_overlap_in_part_stay_on_one_thread():
    numbers = lax.ScatterDimensionNumbers((1,), (), (0,))
    x, v = whole_numbers(f"f32[{SIZE + 40}]", "f32[3001,40]")
    i = indices("random")[:3001, None]
    code = checked(lambda x, i, v: lax.scatter_add(x, i, v, numbers), x, i, v)
    assert not code.kernels[-1].is_parallel


def test_columns_are_scattered_row_by_row():
    x, i, v = whole_numbers("f32[5,7,11,3]", "s32[13]", "f32[5,6,13,3]", limit=12)
    checked(lambda x, i, v: x.at[:, :6, i].add(v), x, i, v)


def test_the_components_of_an_index_are_not_stacked():
    x, i, j = whole_numbers("f32[19,23]", "s32[1009]", "s32[1009]", limit=25)
    code = checked(lambda x, i, j: x[i, j] + x[j, i + 1], x, i, j)
    assert (kinds(code), code.arena_bytes) == (["map"], 0)


def test_updates_that_take_work_are_staged():
    x, u, v = whole_numbers(f"f32[{SIZE}]", f"f32[{COUNT}]", f"f32[{COUNT}]")
    for kind in ("sorted", "random"):
        checked(lambda x, i, u, v: x.at[i].add((u + v) * (u - v) * abs(u)), x, indices(kind), u, v)


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.97])
def test_updates_that_are_dropped_at_random(kept, cpu):
    def f(x, i, v):
        return x.at[i].set(v, mode="drop"), x.at[i].max(v, mode="drop")

    i = np.random.default_rng(0).integers(0, int(SIZE / kept), COUNT, np.int32)
    checked(f, random_array(f"f32[{SIZE}]"), i, random_array(f"f32[{COUNT}]", 1), target_cpu=cpu)
