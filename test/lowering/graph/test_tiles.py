"""An elementwise loop runs on one tile of its arrays at a time."""

from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import checked, kinds, traced, whole_numbers
from graph_passes import core_form, op_counts, run_core_form
from hlox_dialect import reference
from hlox_lowering.options import Options
from hlox_lowering.passes import PASSES, Unit
from hlox_lowering.target import host_target
from support import assert_same

N = 71


def is_tiled(function, *arguments):
    """With tiles of 32 bytes."""
    function = traced(function, *arguments)._function
    unit = Unit(Options(replace(host_target(), l1_bytes=128)), [core_form(function)])
    PASSES["hlo-tile-loops"].run(unit)
    made = run_core_form(function, arguments, unit.functions[0])
    assert_same(made, reference.evaluate(function, arguments))
    return op_counts(unit.functions[0])["uninitialized"] > 0


STEPS = {
    "arithmetic": (lambda x, s, row, table: (x * 3 + jnp.arange(N) + table, s + 2), True),
    "a row for each trip": (lambda x, s, row, table: (x + row, s * row[3]), True),
    "a fixed table": (lambda x, s, row, table: (table[x] + s, s), True),
    "its own table": (lambda x, s, row, table: (x[table], s), False),
    "a neighbour": (lambda x, s, row, table: (x[::-1] + 1, s), False),
    "one element": (lambda x, s, row, table: (x + x[3], s), False),
    "a scalar from the array": (lambda x, s, row, table: (x + 1, s + x[0]), False),
    "work for all tiles": (lambda x, s, row, table: (x + row.sum(), s), False),
}


@pytest.mark.parametrize("name", STEPS)
def test_which_loops_are_tiled(name):
    step, expected = STEPS[name]

    def f(x, rows, table):
        return lax.scan(lambda state, row: (step(*state, row, table), None), (x, 1), rows)[0]

    assert is_tiled(f, *whole_numbers(f"s32[{N}]", f"s32[9,{N}]", f"s32[{N}]")) == expected


@pytest.mark.parametrize("trips", [0, 7])
def test_a_loop_of_unknown_length_goes_in_stretches(trips, monkeypatch):
    monkeypatch.setattr("hlox_lowering.graph.tuning.in_loops.tiles._LONGEST_STRETCH", 3)

    def f(x, count):
        return lax.fori_loop(0, count, lambda i, s: (s[1] + i, s[0] - x), (x, x))

    assert is_tiled(f, *whole_numbers("s32[19,3]"), np.int32(trips))


def test_a_condition_on_the_arrays_needs_all_of_them():
    def f(x):
        return lax.while_loop(lambda s: s[0][5] < 9, lambda s: (s[0] + 1, s[1] + 1), (x, 0))

    assert not is_tiled(f, *whole_numbers(f"s32[{N}]"))


def test_threads_share_the_tiles():
    def f(x):
        return lax.fori_loop(0, 9, lambda i, y: (y * x + i) % 11, x)

    assert "trips" in kinds(checked(f, *whole_numbers("s32[60013]")))
