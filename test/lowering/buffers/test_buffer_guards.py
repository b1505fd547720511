"""Programs in which an array looks dead, or a buffer free, while it is not."""

import numpy as np

import hlox
from guard_cases import check_code, each, either, op, program, repeated, scattered
from hlox._aliasing import Alias, with_aliases
from hlox_dialect import ops, reference
from hlox_dialect.element_types import F32, S8, S32, U8
from hlox_lowering.graph.tensor import iota
from hlox_lowering.graph.tensor.control import cond
from support import assert_same

INPUTS = {
    "x": "f32[19,19]",
    "y": "f32[19,19]",
    "places": np.int32([2, 0, 1, 4, 3]),
    "trips": np.int32(3),
    "yes": True,
    "no": False,
    "large": "f32[67,67]",
}


def carried(trips, step, *state):
    return repeated(trips, lambda _, *xs: step(*xs), *state)


def total(x, *axes):
    return x.reduce(ops.add, 0, *axes)


def both(selector, branch):
    return cond(selector, lambda: branch(1), lambda: branch(2))


CASES = {
    "carry_that_is_transposed": lambda x, trips: carried(trips, lambda a: a.transpose(1, 0) + 1, x),
    "carry_that_is_reduced_into_itself": lambda x, trips: carried(
        trips, lambda a: total(a[:, None] * x, 1).reshape(19) % 7, x[0]
    ),
    "carries_that_rotate": lambda x, y, trips: carried(trips, lambda a, b, c: [b, c, a], x, y, -x),
    "one_value_for_two_carries": lambda x, y, trips: carried(trips, lambda a, b: [a + b] * 2, x, y),
    "one_init_for_two_carries": lambda x, trips: carried(
        trips, lambda a, b: [a + 1, b * 2], y := -x, y
    ),
    "init_that_is_read_later": lambda x, trips: [*carried(trips, lambda a: a * 2, y := -x), y],
    "update_from_its_own_rows": lambda x, trips: carried(
        trips, lambda a: a.updated(0, trips, a[:9] + 1), x
    ),
    "update_at_its_own_element": lambda places, trips: carried(
        trips, lambda a: a.updated(0, a[2], iota([3], 0) + a[:3]), places
    ),
    "update_of_what_is_read_later": lambda x, y, trips: [(a := -x).updated(0, trips, y[:2]), a],
    "scatter_at_its_own_elements": lambda places, trips: carried(
        trips, lambda a: scattered(a, a, a) % 5, places
    ),
    "two_results_of_a_branch_from_one_array": lambda x, y, trips, yes: both(
        yes, (lambda a: lambda n: [a.updated(0, trips, y[:n]), a.updated(1, trips, y[:, :n])])(-x)
    ),
    "branch_that_swaps": lambda x, y, no: (
        lambda a, b: cond(no, lambda: [a, b], lambda: [b, a])
    )(-x, -y),
    "branch_on_what_is_read_later": lambda x, y, trips, yes: [
        a := -x, either(yes, lambda: a.updated(0, trips, y[:2]), lambda: a)
    ],
    "temporary_wider_than_a_result": lambda x: (
        total(x.broadcast([3, 19, 19]) * x[:3, :1, None], 0).transpose(0, 2, 1) @ x
    ).astype(S8).reverse(1),
}  # fmt: skip


@each(CASES)
def test_buffers(case):
    check_code(case, INPUTS)


def scaled(x):
    return x * total(x, 0, 1)


def stored(x):
    return op("opt_barrier", x + 1)


DONATED = {
    "twin_that_is_read_later": lambda large: [
        b := scaled(a := stored(large)),
        total(a * b.reverse(0), 0),
    ],
    "twin_that_is_longer": lambda large: (
        (a := stored(iota([76, 67], 0, F32) + total(large, 0, 1) % 3))[:67] * total(a, 0, 1)
    ),
    "twin_that_is_transposed": lambda large: scaled(stored(large).transpose(1, 0)),
}


@each(DONATED)
def test_the_first_result_in_a_donated_array(case):
    function, x = program(case, INPUTS)
    donating = with_aliases(hlox.Computation(function), [Alias((0,), 0, ())])
    memory = np.concatenate([x, x])
    actual = hlox.compile(donating, in_place=True, cache=False)(memory[: len(x)])
    assert_same(actual, reference.evaluate(function, [x]), rtol=1e-5)
    assert_same(memory[len(x) :], x)


ROWS_OF_A_STACK = {
    "all": lambda i: i,
    "all_backwards": lambda i: 262 - i,
    "by_a_byte_that_wraps": lambda i: i.astype(U8),
    "all_but_the_first": lambda i: i + 1,
    "by_halves": lambda i: i / 2,
}


@each(ROWS_OF_A_STACK)
def test_a_stack_keeps_what_no_trip_overwrites(case):
    def trip(i, stack):
        return op("dynamic_update_slice", stack, (i * i)[None], case(i))

    check_code(lambda trips: repeated(263, trip, iota([263], 0, S32) + trips), INPUTS)
