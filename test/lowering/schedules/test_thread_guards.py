"""Loops whose trips look independent, and steps that look as if they could run side by side."""

import numpy as np
import pytest

from forcing import make_strands_of_short_loops, share_short_loops
from guard_cases import check_code, each, op, reduced, repeated, scattered
from hlox_dialect import ops
from hlox_dialect.element_types import F32, S32
from hlox_lowering.graph.tensor import constant, iota, minimum, where
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.graph.tensor.reductions import cumulative, total
from hlox_lowering.schedules.planning import kernels, scans, scatters

INPUTS = {
    "a": "s32[13,5]",
    "b": "s32[13,5]",
    "n": np.int32(3),
    "v": "s32[263]",
    "square": "f32[23,23]",
    "long": "s32[521,3]",
    "rows": "s32[2,4357]",
    "block": "s32[3,5,7,20]",
}


def with_row(a, i, extra=0, source=None):
    return a.updated(0, i, a.along(0, i if source is None else source) * 3 + extra + 1)


def test_the_trips_of_these_small_loops_can_be_shared(monkeypatch):
    share_short_loops(monkeypatch)
    assert "trips" in check_code(lambda a: repeated(7, lambda i, a: with_row(a, i), a), INPUTS)


def nested_sum(x):
    return reduced(lambda p, q: p * 3 + q, x.broadcast([37]), constant(0, S32), 0)


TRIPS = {
    "row_before": lambda i, a, k, n: [with_row(a, i + 1, source=i), k],
    "row_half_as_far": lambda i, a, k, n: [with_row(a, 2 * i, source=i), k],
    "row_by_a_table": lambda i, a, k, n: [
        with_row(a, i + constant([1, 0, 1, 0, 0, 1, 0], S32).along(0, i).reshape(), i), k
    ],
    "row_by_a_product": lambda i, a, k, n: [with_row(a, i + (i * i & 1), i), k],
    "scalar_that_doubles": lambda i, a, k, n: [with_row(a, i, k), 2 * k + 1],
    "scalar_that_adds_another": lambda i, a, k, n: [with_row(a, i, k), k + n + 1],
    "scalar_that_is_reduced": lambda i, a, k, n: [with_row(a, i, k), nested_sum(k + 1)],
    "scalar_of_an_inner_loop": lambda i, a, k, n: [
        with_row(a, i, k), repeated(n & 3, lambda _, k: k + 1, k)[0]
    ],
}  # fmt: skip


@each(TRIPS)
def test_what_passes_between_trips(case, monkeypatch):
    share_short_loops(monkeypatch)
    check_code(lambda a, n: repeated(7, lambda i, a, k: case(i, a, k, n), a, n), INPUTS)


#: The first value of the counter, its step, and the test of it and of a limit that counts down.
TESTS = {
    "up_to_the_limit": (0, 3, lambda i, end, n: i <= 6),
    "unequal": (0, 2, lambda i, end, n: i != 8),
    "down": (8, -2, lambda i, end, n: i > 1),
    "down_from_the_right": (8, -2, lambda i, end, n: (n & 1) < i),
    "and_a_second_test": (0, 1, lambda i, end, n: (i < 8) & (i * i < 20)),
    "and_a_sum": (0, 1, lambda i, end, n: (i < 8) & (total(iota([263], 0) * i % 5) != 524)),
    "limit_that_moves": (0, 1, lambda i, end, n: i < minimum(end, 8)),
}


@each(TESTS)
def test_how_a_shared_loop_ends(case, monkeypatch):
    (first, step, test), _ = case, share_short_loops(monkeypatch)

    def loop(a, n):
        return while_loop(
            lambda i, end, _: test(i, end, n),
            lambda i, end, a: [i + step, end - 1, with_row(a, i)],
            [constant(first, S32), n + 6, a],
        )

    check_code(loop, INPUTS)


def test_a_factorization_keeps_its_loop_on_one_thread(monkeypatch):
    def trip(i, _):
        diagonal = where(iota([23, 23], 0) == iota([23, 23], 1), (i + 1) * (i + 1), 0)
        return op("cholesky", diagonal.astype(F32), lower=True)

    share_short_loops(monkeypatch)
    check_code(lambda square: repeated(9, trip, square), INPUTS)


def stirred(x, trips):
    """A loop of 8 trips or fewer would be unrolled."""
    return repeated(trips, lambda i, x: x * 3 + i, x)[0]


def stored(x):
    return x.reverse(0) * x % 7


def chased(table, trips):
    return repeated(trips, lambda _, t: t * 3 + table.along(0, t & 255).reshape(), table[0])[0]


STRANDS = {
    "common_start": lambda a: [stirred(c := stirred(a, 9), 90), stirred(c + 1, 70)],
    "common_temporary": lambda v: [chased(c := stored(v), 13), chased(c, 11)],
    "steps_after_a_join": lambda a, b: [
        stirred(stirred(a, 13) - stirred(b, 11), 9), stirred(a - b, 10)
    ],
    "results_that_are_read_later": lambda v: stirred(v, 9).reverse(0) - stirred(v + 1, 11),
}  # fmt: skip


@each(STRANDS)
def test_strands(case, monkeypatch):
    made = make_strands_of_short_loops(monkeypatch)
    check_code(case, INPUTS)
    assert made


def test_a_step_waits_for_a_shared_loop_that_waits_for_a_strand(monkeypatch):
    def program(a, b):
        return stirred(repeated(7, lambda i, a: with_row(a, i), stirred(a, 13))[0], 9), stirred(
            b, 11
        )

    share_short_loops(monkeypatch)
    made = make_strands_of_short_loops(monkeypatch)
    assert "trips" in check_code(program, INPUTS)
    assert made


def test_a_shared_trip_has_no_strands(monkeypatch):
    def trip(i, a):
        row = a.along(0, i)
        return a.updated(0, i, stirred(row, 9) - stirred(row + 1, 11))

    share_short_loops(monkeypatch)
    make_strands_of_short_loops(monkeypatch)
    assert "trips" in check_code(lambda a: repeated(7, trip, a), INPUTS)


@pytest.fixture
def _many_threads(monkeypatch):
    for module in scans, scatters:
        monkeypatch.setattr(module, "threads_for", lambda cycles, options: options.threads)
    monkeypatch.setattr(scatters, "_FEWEST_WITH_BUCKETS", 2)


ROUTINES = {
    "running_sums_with_a_reader": lambda rows: cumulative(ops.add, rows, 1) % 7,
    "windows_into_a_small_target": lambda long: scattered(
        long[:7], long[:, 0] + 3, long, lambda old, new: old * 3 + new
    ),
}


@each(ROUTINES)
@pytest.mark.usefixtures("_many_threads")
def test_routines_in_pieces(case):
    check_code(case, INPUTS)


def test_loops_that_are_joined_for_many_threads(monkeypatch):
    monkeypatch.setattr(kernels, "threads_for", lambda cycles, options: options.threads)
    check_code(lambda block: block.reverse(0, 2) + 1, INPUTS, threads=9)
