"""A mask over an interval becomes the bounds of a sum, a product or an update."""

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import checked, kinds, traced, whole_numbers
from graph_passes import check_passes, op_counts

N = 131
#: Empty, reversed, short, whole and out of range, and at either end.
ENDS = np.int32(
    [[0, 0], [9, 3], [5, 6], [3, 99], [0, N], [-7, 2**31 - 1], [N - 3, N], [N, N + 9], [7, 24]]
)


def between(ends, n=N):
    return (jnp.arange(n) >= ends[0]) & (jnp.arange(n) < ends[1])


def is_bounded(function, *arguments):
    """Checks the values, and tells whether the one loop has got loops inside."""
    return op_counts(check_passes(traced(function, *arguments)._function, *arguments))["while"] > 1


def for_each_interval(f):
    return lambda ends, *arrays: lax.map(lambda pair: f(between(pair), *arrays), ends)


SUMS = {
    "sum": lambda m, x, a: jnp.where(m, x * a[1], 0).sum(),
    "sum with a filler": lambda m, x, a: jnp.where(m, a, x[3]).sum(),
    "maximum": lambda m, x, a: jnp.where(~m, -2, x).max(),
    "count": lambda m, x, a: m.sum(),
    "rows": lambda m, x, a: jnp.where(m, a, 0).sum(1),
    "dot": lambda m, x, a: jnp.where(m, x, 0) @ jnp.where(m, a[2], 0),
    "matrix": lambda m, x, a: jnp.where(m, a, 0) @ jnp.where(m, x, 0),
    "half masked": lambda m, x, a: jnp.where(m, a[0], 0) @ x,
    "gather": lambda m, x, a: jnp.where(m, a[0], 0) @ x[jnp.where(m, jnp.arange(N) % 7, 9)],
}


@pytest.mark.parametrize(
    ("name", "spoiled"),
    [*((name, None) for name in SUMS), ("half masked", 100), ("gather", 9), ("matrix", N - 5)],
)
def test_a_masked_sum(name, spoiled):
    x, a = whole_numbers(f"f32[{N}]", f"f32[3,{N}]")
    if spoiled:
        x[spoiled] = np.inf  # Where a mask only multiplies it by zero, it gives NaN.
    assert is_bounded(for_each_interval(SUMS[name]), ENDS, x, a)


@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: jnp.where(m, 0, x).sum(),
        lambda m, x: jnp.where(m | (x > 2), x, 0).sum(),
        lambda m, x: jnp.where(m, x, x[::-1]).sum(),
        lambda m, x: jnp.where(m, x, 2).prod(),
        lambda m, x: jnp.where(m, x, 0).astype(jnp.bfloat16).max(),
        lambda m, x: (jnp.where(m, x, 0).sum(), jnp.where(m, x, 0)),
    ],
    ids=["a gap", "or", "no filler", "a power", "narrow", "needed whole"],
)
def test_a_sum_that_must_visit_every_position(function):
    assert not is_bounded(for_each_interval(function), ENDS, *whole_numbers(f"s32[{N}]"))


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        (lambda i: np.arange(N, dtype="i4") + 3, True),
        (lambda i: jnp.arange(N) - i % 4, True),
        (lambda i: jnp.arange(N) + i, False),
        (lambda i: jnp.arange(N).astype("int8").astype("int32"), False),
        (lambda i: 2 * jnp.arange(N), False),
    ],
    ids=["a table", "shifted", "may overflow", "wraps", "strided"],
)
def test_what_counts_as_a_position(position, expected):
    def f(limits, x):
        tests = jnp.less, jnp.less_equal, jnp.greater, jnp.equal
        return lax.map(lambda i: [jnp.where(t(position(i), i), x, 0).sum() for t in tests], limits)

    assert is_bounded(f, ENDS.ravel(), *whole_numbers(f"s32[{N}]")) == expected


def test_a_carried_factor_is_watched_for_infinities():
    def f(a, b):
        def row(i, x):
            return x.at[N - 1 - i].set(b[i] + jnp.where(jnp.arange(N) < i, a[i], 0) @ x % 5)

        return lax.fori_loop(0, 20, row, jnp.ones(N))

    a, b = whole_numbers(f"f32[20,{N}]", "f32[20]")
    b[11] = np.inf
    assert is_bounded(f, a, b)


UPDATES = {
    "whole": (lambda m, a: jnp.where(m, (a + a[1] + 1) % 5, a), True),
    "row": (lambda m, a: a.at[2].set(jnp.where(m, (a[2] + a[0] + 1) % 5, a[2])), True),
    "from a column": (lambda m, a: jnp.where(m, (a + a[:, 7:8] + 1) % 5, a), True),
    "then an element": (lambda m, a: jnp.where(m, (a + 1) % 5, a).at[1, 6].set(7), True),
    "into another array": (lambda m, a: (a + 1).at[:].set(jnp.where(m, a + 2, a)) % 5, False),
    "reversed": (lambda m, a: jnp.where(m, jnp.roll(a[:, ::-1], m.argmax(), 1) + 1, a), True),
    "shifted": (lambda m, a: jnp.where(m, jnp.roll(a, 1, 1), a), False),
    "another row": (lambda m, a: a.at[2].set(jnp.where(m, a[2] + 1, a[1])), False),
    "part of a row": (lambda m, a: a.at[2, 1:].set(jnp.where(m[1:], 1, a[2, 1:])), False),
    "outside": (lambda m, a: jnp.where(m, a, a + 1), False),
}


@pytest.mark.parametrize("name", UPDATES)
def test_a_masked_update(name):
    update, expected = UPDATES[name]

    def f(ends, a):
        return lax.fori_loop(0, len(ends), lambda i, a: update(between(ends[i]), a), a)

    assert is_bounded(f, ENDS, *whole_numbers(f"f32[5,{N}]")) == expected


@pytest.mark.parametrize("rows", [between, lambda ends: between(ends[::-1] // 2)])
def test_a_masked_block_is_updated_row_by_row(rows):
    def f(ends, a):
        def step(i, a):
            block = rows(ends[i] + jnp.array([0, 9]))[:, None] & between(ends[i])
            return jnp.where(block, (a + jnp.outer(a[:, i + 5], a[i + 6]) + 1) % 5, a)

        return lax.fori_loop(0, len(ends), step, a)

    code = checked(f, ENDS, *whole_numbers(f"s32[{N},{N}]"))
    assert kinds(code).count("while") == 3


@pytest.mark.parametrize("side", [jnp.less, jnp.greater_equal])
def test_a_recurrence_takes_its_newest_term_alone(side):
    def f(limits, x):
        def step(i, x):
            return x.at[limits[i]].set(jnp.where(side(jnp.arange(N), limits[i]), x, 2).sum() % 7)

        return lax.fori_loop(0, len(limits), step, x)

    assert is_bounded(f, np.append(ENDS, np.int32([1, 16, 17, N - 1])), *whole_numbers(f"s32[{N}]"))


def test_a_long_sum_stays_accurate():
    def f(ends, x):
        return lax.map(lambda pair: jnp.where(between(pair, len(x)), x, 0).sum(), ends)

    x, ends = np.full(300_007, 0.1, np.float32), np.int32([[5, 299_000], [1, 40_000]] * 5)
    checked(f, ends, x, tolerance=8 * np.finfo(np.float32).eps)


def test_an_unsigned_limit_may_be_huge():
    def f(limits, x):
        return lax.map(lambda i: jnp.where(jnp.arange(N, dtype="uint64") < i, x, 0).sum(), limits)

    is_bounded(f, np.uint64([3, 2**63, 2**64 - 1] * 3), *whole_numbers(f"s64[{N}]"))


def test_a_factor_that_is_replaced_whole_is_not_watched():
    def f(a, x):
        def step(i, state):
            return state[0] + jnp.where(jnp.arange(N) < i, a[0], 0) @ state[1], a[i]

        return lax.fori_loop(0, 20, step, (0.0, x))[0]

    a, x = whole_numbers(f"f32[20,{N}]", f"f32[{N}]")
    a[3, N - 1] = np.inf
    assert not is_bounded(f, a, x)
