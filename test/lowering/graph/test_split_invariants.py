"""Scatters and tridiagonal solves in loops, whose fixed operands are analysed before the loop."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import checked, kinds, traced, whole_numbers
from graph_passes import core_form, op_counts
from support import assert_same, random_array

SIZE, COUNT, TRIPS = 1031, 4999, 12


def rows_of(kind):
    rng = np.random.default_rng(0)
    found = {
        "even": np.arange(COUNT) % SIZE,
        "random": rng.integers(-3, SIZE + 3, COUNT),
        "skewed": (SIZE * rng.random(COUNT) ** 6),
        "equal": np.full(COUNT, SIZE - 1),
        "outside": np.full(COUNT, SIZE),
    }
    return found[kind].astype(np.int32)


def added(x, at, updates):
    return x.at[at].add(updates, mode="drop", wrap_negative_indices=False)


def repeated(step, x, trips=TRIPS):
    return lax.fori_loop(0, trips, lambda _, x: step(x), x)


def has_row_sums(function, *arguments):
    return op_counts(core_form(traced(function, *arguments)._function))["while"] > 1


@pytest.mark.parametrize("kind", ["even", "random", "skewed", "equal", "outside"])
@pytest.mark.parametrize("type", ["f32", "s64"])
def test_a_sparse_product_has_the_sums_of_its_scatter(kind, type):
    def f(x, rows, columns, values):
        return repeated(lambda x: added(x, rows, values * x[columns]) % 7, x)

    x, values = whole_numbers(f"{type}[{SIZE}]", f"{type}[{COUNT}]")
    rows, columns = rows_of(kind), np.random.default_rng(1).integers(0, SIZE, COUNT, np.int32)
    expected, inside = x, (rows >= 0) & (rows < SIZE)
    for _ in range(TRIPS):
        total = expected.copy()
        np.add.at(total, rows[inside], (values * expected[columns])[inside])
        expected = total % 7
    assert has_row_sums(f, x, rows, columns, values)
    executable = hlox.compile(traced(f, x, rows, columns, values))
    np.testing.assert_array_equal(executable(x, rows, columns, values), expected)


@pytest.mark.parametrize(
    "updates",
    [
        lambda x, at: 1.0,
        lambda x, at: x[0, 0],
        lambda x, at: jnp.tile(x.ravel(), 3).reshape(at[0].shape),
        lambda x, at: x[at[1] % 37, at[0] % 29] - 2,
        lambda x, at: x.ravel()[(x[at] * 100).astype(jnp.int32)],
    ],
)
def test_updates_of_any_form_reach_a_matrix(updates):
    def f(x, i, j):
        return repeated(lambda x: added(x, (i, j), updates(x, (i, j))) % 5, x)

    (x,), rng = whole_numbers("f32[37,29]"), np.random.default_rng(0)
    i, j = rng.integers(-1, 38, (111, 29), np.int32), rng.integers(-1, 30, (111, 29), np.int32)
    assert has_row_sums(f, x, i, j)
    checked(f, x, i, j)


def test_empty_slots_add_nothing():
    def f(x, rows, values):
        return repeated(lambda x: added(x, rows, values * abs(x[rows])), x)

    x, rows, values = np.full(SIZE, -0.0, "f4"), rows_of("equal"), np.full(COUNT, np.inf, "f4")
    result = hlox.compile(traced(f, x, rows, values))(x, rows, values)
    assert np.signbit(result[:-1]).all() and not result[:-1].any() and np.isnan(result[-1])


def test_a_scatter_stays_if_its_analysis_would_not_pay():
    x, rows = np.zeros(SIZE, np.float32), rows_of("random")

    def brief(x, rows):
        return repeated(lambda x: added(x, rows, x[rows]), x, 3)

    def moving(x, rows):
        return repeated(lambda x: added(x, rows + x[0].astype(jnp.int32), x[rows]), x)

    assert not has_row_sums(brief, x, rows) and not has_row_sums(moving, x, rows)


def time_steps(below, diagonal, above, u):
    def step(u):
        solved = lax.linalg.tridiagonal_solve(below, diagonal, above, u[:, None])[:, 0]
        return solved / abs(solved).max()

    return repeated(step, u)


def stepped(*arguments):
    with jax.enable_x64(True):
        return hlox.compile(hlox.jit(time_steps).computation(*arguments))


@pytest.mark.parametrize("dominance", [0, 5])
def test_a_tridiagonal_matrix_is_factored_once(dominance):
    below, diagonal, above, u = (random_array("f64[53]", seed) for seed in range(4))
    diagonal += dominance
    diagonal[0] *= dominance  # Only a swap of rows gets past a zero in the first pivot.
    matrix, expected = np.diag(below[1:], -1) + np.diag(diagonal) + np.diag(above[:-1], 1), u
    for _ in range(TRIPS):
        expected = np.linalg.solve(matrix, expected)
        expected /= abs(expected).max()
    executable = stepped(below, diagonal, above, u)
    assert "tridiagonal_solve" not in kinds(executable._code)
    assert_same(executable(below, diagonal, above, u), expected, rtol=1e-9, atol=1e-11)
    below[31] = diagonal[30] = above[29] = 0
    assert np.isnan(executable(below, diagonal, above, u)).all()
