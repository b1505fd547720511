"""A long sliding window becomes running reductions, where that gives the same values."""

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import checked, traced
from graph_passes import core_form


def windows_of(function, x):
    """How many are left once the values are checked: 2 if it was rewritten."""
    checked(function, x)
    return sum(
        node.op == "reduce_window" for node in core_form(traced(function, x)._function).nodes
    )


def numbers(*dims, dtype="f4"):
    return np.random.default_rng(0).integers(-9, 9, dims).astype(dtype)


@pytest.mark.parametrize(
    ("step", "init", "dims", "taps", "padding"),
    [
        (lax.add, 0, (787,), (257,), [(0, 0)]),
        (lax.max, 3, (2, 600, 3), (1, 256, 1), [(1, 0), (171, -3), (0, 0)]),
    ],
)
def test_long_windows_are_cut_into_blocks(step, init, dims, taps, padding):
    def function(x):
        return lax.reduce_window(x, np.float32(init), step, taps, [1] * len(taps), padding)

    assert windows_of(function, numbers(*dims)) == 2


def test_the_order_of_affine_maps_is_kept():
    def function(x):
        def compose(a, b):
            return a[0] * b[0], a[1] * b[0] + b[1]

        starts = np.float32(1), np.float32(0)
        return lax.reduce_window(
            (jnp.where(x < 0, -1.0, 1.0), x), starts, compose, [257], [1], "VALID"
        )

    assert windows_of(function, numbers(521)) == 2


@pytest.mark.parametrize(
    ("step", "init", "stride", "dtype"),
    [(lax.add, 1, 1, "f4"), (lax.sub, 0, 1, "f4"), (lax.add, 0, 2, "f4"), (lax.add, 0, 1, "f2")],
    ids=["counted init", "not associative", "strided", "narrow"],
)
def test_other_windows_stay(step, init, stride, dtype):
    def function(x):
        return lax.reduce_window(x, np.array(init, dtype), step, [257], [stride], "VALID")

    assert windows_of(function, numbers(787, dtype=dtype)) == 1
