"""A bisection prepares its table once."""

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import traced, whole_numbers
from graph_passes import check_passes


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
