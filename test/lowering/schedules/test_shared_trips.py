"""Threads share the trips of a loop if none touches what another writes."""

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import checked, kinds, whole_numbers

ROWS, COLUMNS = 37, 4099


def is_shared(function, *arguments, **options):
    return "trips" in kinds(checked(function, *arguments, **options))


def with_row(a, i, row):
    return a.at[i].set((row + jnp.arange(COLUMNS)) % 7)


def repeated(a, i):
    return lax.fori_loop(i // 8, 9, lambda k, a: with_row(a, i, a[i] + k), a)


def smoothed(row):
    return lax.fori_loop(0, 9, lambda _, x: x.at[1:-1].set((x[2:] + x[:-2]) % 7), row)


def window(a, start, length):
    part = lax.dynamic_slice(a, (0, start), (ROWS, length))
    return lax.dynamic_update_slice(a, (part + start) % 7, (0, start))


STEPS = {
    "its own row": (lambda i, a: with_row(a, i, a[i]), True),
    "backwards, with a temporary": (lambda i, a: with_row(a, 34 - i, a[34 - i, ::-1]), True),
    "an inner loop": (lambda i, a: repeated(a, i), True),
    "time steps on a row": (lambda i, a: with_row(a, i, smoothed(a[i])), True),
    "its own columns": (lambda i, a: window(a, 100 * i, 100), True),
    "columns that overlap": (lambda i, a: window(a, 100 * i, 101), False),
    "the row before": (lambda i, a: with_row(a, i, a[i - 1]), False),
    "a fixed row": (lambda i, a: with_row(a, i, a[5]), False),
    "each row twice": (lambda i, a: with_row(a, i // 2, a[i // 2]), False),
    "clamped rows": (lambda i, a: with_row(a, i + 9, a[i + 9]), False),
    "a scatter": (lambda i, a: with_row(a, i, a[i]).at[a[i, :9], 3].add(1), False),
}


@pytest.mark.parametrize("name", STEPS)
def test_which_loops_are_shared(name):
    step, expected = STEPS[name]
    (a,) = whole_numbers(f"s32[{ROWS},{COLUMNS}]")
    assert is_shared(lambda a: lax.fori_loop(1, 34, step, a), a, threads=3) == expected


@pytest.mark.parametrize(
    ("change", "expected"), [(lambda n: n + 3, True), (lambda n: 3 * n, False)]
)
def test_only_a_counter_may_pass_between_trips(change, expected):
    def f(a, first):
        def step(i, state):
            return with_row(state[0], i, state[0][i] + state[1]), change(state[1])

        return lax.fori_loop(jnp.clip(first, 0, 5), ROWS, step, (a, first))

    assert is_shared(f, *whole_numbers(f"s32[{ROWS},{COLUMNS}]"), np.int32(2)) == expected


@pytest.mark.parametrize(("type", "expected"), [("i8", True), ("i4", False)])
def test_a_wide_count_that_wraps_in_32_bits_is_no_counter(type, expected):
    def step(i, state):
        a, count = state
        return a.at[i].add((count >> 20).astype("i4") % a[i]), (count.astype(type) + 1).astype("i8")

    arguments = *whole_numbers(f"s32[{ROWS},{COLUMNS}]"), np.int64(2**31 - 9)
    assert is_shared(lambda *state: lax.fori_loop(0, ROWS, step, state), *arguments) == expected


@pytest.mark.parametrize(("greatest", "expected"), [(9, True), (2**31 - 1, False)])
def test_a_loop_that_may_run_for_ever_stays_where_it_can_be_interrupted(greatest, expected):
    def f(a, count):
        def row(x):
            return lax.fori_loop(0, count & greatest, lambda k, x: (x[::-1] + k) % 7, x)

        return lax.map(row, a)

    assert is_shared(f, *whole_numbers(f"s32[{ROWS},{COLUMNS}]"), np.int32(9)) == expected


def test_a_long_loop_takes_several_launches(monkeypatch):
    monkeypatch.setattr("hlox_lowering.schedules.planning.sharing._LAUNCH_CYCLES", 1 << 16)
    (a,) = whole_numbers(f"s32[{ROWS},{COLUMNS}]")
    assert is_shared(lambda a: lax.fori_loop(0, ROWS, STEPS["its own row"][0], a), a)
