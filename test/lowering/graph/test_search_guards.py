"""Loops that differ in one place from the bisection whose answer can be guessed."""

import numpy as np
import pytest

from graph_passes import op_counts
from guard_cases import check_graph, each, gathered, op, repeated
from hlox_dialect.element_types import F16, F32, S8, S32
from hlox_lowering.graph.tensor import constant, where
from hlox_lowering.graph.tuning.in_loops import even_grids

EVEN = np.linspace(-2, 2, 9, dtype="f4")
VALUES = np.float32([*EVEN, *EVEN + 0.2, -0.0, -9, np.nan, -np.nan, np.inf, 0.1, -0.1])
INPUTS = {"table": EVEN, "x": VALUES.reshape(5, 5)}


@pytest.fixture(autouse=True)
def _few_values_are_worth_a_guess(monkeypatch):
    monkeypatch.setattr(even_grids, "_FEWEST_VALUES", 1)


def compared(direction, a, b):
    return op("compare", a, b, direction=direction, total_order=True)


def alike(x, nan=np.nan, zero=0.0, is_nan=lambda x, _: x != x, is_zero=lambda x, zero: x == zero):
    """With one kind of zero and one of NaN, as JAX sorts."""
    zero = x.splat(zero)
    return where(is_nan(x, zero), x.splat(nan), where(is_zero(x, zero), zero, x))


def bisection(
    table,
    x,
    *,
    trips=lambda x: 4,
    type=S32,
    middle=lambda low, high: low + (high - low) / 2,
    entry=lambda table, at: alike(gathered(table, at)),
    value=lambda x, low: alike(x),
    test=lambda x, entry: compared("LT", x, entry),
    lower=lambda left, low, at, high: where(left, low, at),
    upper=lambda left, low, at, high: where(left, at, high),
):
    def trip(_, low, high):
        at = middle(low, high)
        state = test(value(x, low), entry(table, at)), low, at, high
        return lower(*state), upper(*state)

    return repeated(trips(x), trip, *(constant(n, type).broadcast(x.dims) for n in (0, 9)))


@pytest.mark.parametrize("change", [{}, {"type": S8}, {"test": lambda x, entry: x <= entry}])
def test_a_bisection_is_guessed(change):
    core = check_graph(lambda table, x: bisection(table, x, **change), INPUTS)
    assert op_counts(core)["conditional"] == 1


def values(**change):
    return {"value": lambda x, low: alike(x, **change)}


CHANGES = {
    "lower_end_from_the_upper": {"lower": lambda left, low, at, high: where(left, high, at)},
    "upper_end_on_the_other_answer": {"upper": lambda left, low, at, high: where(left, low, high)},
    "middle_that_subtracts": {"middle": lambda low, high: low - (high - low) / 2},
    "middle_from_the_upper_end": {"middle": lambda low, high: high + (high - low) / 2},
    "middle_by_a_remainder": {"middle": lambda low, high: low + (high - low) % 2},
    "half_of_a_sum": {"middle": lambda low, high: low + (high + low) / 2},
    "half_of_the_negative_length": {"middle": lambda low, high: low + (low - high) / 2},
    "trips_that_a_run_decides": {"trips": lambda x: -x[0, 0].astype(S32)},
    "greater": {"test": lambda x, entry: compared("GT", x, entry)},
    "two_tests": {"test": lambda x, entry: compared("LT", x, entry) & (x < 1)},
    "values_that_change": {"value": lambda x, low: alike(x - low.astype(F32))},
    "values_as_they_come": {"value": lambda x, low: x},
    "values_with_nans_alone_made_alike": {"value": lambda x, low: where(x != x, np.nan, -x)},
    "nans_that_a_run_decides": {
        "value": lambda x, low: where(x != x, -x, where(x == (zero := x.splat(0)), zero, x))
    },
    "negative_nans": values(nan=-np.nan),
    "nans_as_one": values(nan=1),
    "negative_zeros": values(zero=-0.0),
    "zeros_that_become_nans": values(is_nan=lambda x, zero: x != zero),
    "numbers_that_become_nans": values(is_nan=lambda x, zero: x == x),
    "nans_by_their_bits": values(is_nan=lambda x, zero: compared("NE", x, x)),
    "zeros_by_their_bits": values(is_zero=lambda x, zero: compared("EQ", x, zero)),
    "ones_in_place_of_zeros": values(zero=1),
    "zeros_by_two_tests": values(is_zero=lambda x, zero: (x == zero) | (x > 1)),
    "entries_as_they_come": {"entry": gathered},
    "entries_negated": {"entry": lambda table, at: alike(-gathered(table, at))},
    "entries_transposed": {"entry": lambda table, at: alike(gathered(table, at.transpose(1, 0)))},
    "entries_transposed_by_a_broadcast": {
        "entry": lambda table, at: alike(
            gathered(
                table,
                op("broadcast", at, sizes=[5, 5, 1], dimensions=[1, 0]),
                index_vector_dim=2,
                offset_dims=[],
            )
        )
    },
}


@each(CHANGES)
def test_other_loops_are_not(case):
    check_graph(lambda table, x: bisection(table, x, **case), INPUTS)


def test_narrow_floats_are_not():
    check_graph(lambda table, x: bisection(table.astype(F16), x.astype(F16)), INPUTS)


def test_entries_that_are_compared_with_what_changes():
    def loop(table, x):
        def trip(_, at, x):
            return at + compared("LT", abs(gathered(table, at)), x).astype(S32), x / 2

        return repeated(9, trip, x.astype(S32), x)

    check_graph(loop, INPUTS)
