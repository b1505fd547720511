"""A bisection prepares its table once."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax._src.lax import lax as lax_internal

import hlox
from compiling import traced, whole_numbers
from graph_passes import check_passes, core_form, op_counts
from hlox_dialect import reference
from support import assert_same


def ops_in_loop(function, *arguments):
    core = check_passes(traced(function, *arguments)._function, *arguments)
    (body,) = (node.attrs["body"] for node in core.nodes if node.op == "while")
    return body.nodes


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("type", ["float16", "float32", "float64"])
def test_a_search_compares_only_keys(type, side):
    table = np.array([-np.inf, -2, -1, -0.0, 0, 0, 1e-7, 1, 1, 3, np.inf, np.nan], type)
    x = np.concatenate([table, -table, table + 0.5]).astype(type)
    nodes = ops_in_loop(lambda table, x: jnp.searchsorted(table, x, side), table, x)
    assert sum(node.op == "compare" for node in nodes) == 1


@pytest.mark.parametrize(
    ("entry", "is_prepared"),
    [
        (lambda table, at: abs(table[at]), True),
        (lambda table, at: abs(table[at] - at), False),
        (lambda table, at: abs(table[at] - table[at // 2]), False),
        (lambda table, at: abs((table + at[0])[at]), False),
    ],
    ids=["the entry alone", "and its index", "two entries", "a changing table"],
)
def test_only_work_on_one_fixed_entry_moves(entry, is_prepared):
    def f(table, x):
        return lax.fori_loop(0, 9, lambda _, at: at + (entry(table, at) < x), jnp.zeros_like(x))

    nodes = ops_in_loop(f, *whole_numbers("s32[11]", "s32[37]"))
    assert any(node.op == "abs" for node in nodes) != is_prepared


EVEN = np.linspace(-2, 2, 17)
TABLES = {
    "even": EVEN,
    "nearly even": EVEN + 0.1 * (np.arange(17) % 2),
    "uneven": EVEN**3,
    "descending": -EVEN,
    "constant": 0 * EVEN,
    "with a NaN": np.append(EVEN[:-1], np.nan),
}


@pytest.mark.parametrize(("type", "side"), [("float32", "left"), ("float64", "right")])
def test_an_even_table_is_not_bisected(type, side):
    edges = np.concatenate([*TABLES.values(), [-0.0, -np.nan, np.inf, -np.inf, 1e30]]).astype(type)
    x = np.resize([edges, np.nextafter(edges, 9), np.nextafter(edges, -9)], (3, 2801))
    computation = traced(lambda table, x: jnp.searchsorted(table, x, side), EVEN.astype(type), x)
    assert op_counts(core_form(computation._function))["conditional"] == 1
    compiled = hlox.compile(computation, cache=False)
    for table in (table.astype(type) for table in TABLES.values()):
        assert_same(compiled(table, x), reference.evaluate(computation._function, (table, x)))


def bisection(table, x, *, end=17, trips=5, divisor=2, shift=0):
    def step(_, ends):
        low, high = ends
        middle = low + (high - low) // divisor
        entry = jax.vmap(lambda at: table[at])(middle + shift)
        goes_left = lax_internal._sort_lt_comparator(x, entry)
        return jnp.where(goes_left, low, middle), jnp.where(goes_left, middle, high)

    return lax.fori_loop(0, trips, step, tuple(jnp.full(x.shape, n, "uint32") for n in (0, end)))


@pytest.mark.parametrize("change", [{}, {"end": 16}, {"trips": 4}, {"divisor": 3}, {"shift": 1}])
def test_only_a_whole_bisection_is_guessed(change):
    x = np.linspace(-3, 3, 8209, dtype="f4")
    function = traced(partial(bisection, **change), np.float32(EVEN), x)._function
    core = check_passes(function, np.float32(EVEN), x)
    assert op_counts(core)["conditional"] == (not change)
