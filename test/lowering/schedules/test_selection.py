"""Medians and quantiles select their elements, and find the very ones that a stable sort would."""

import jax.numpy as jnp
import numpy as np
import pytest

from compiling import checked, kinds
from support import random_array

LENGTH = 1009


def selected(function, *arguments, **options):
    code = checked(function, *arguments, **options)
    assert "sort" not in kinds(code) and "sort" not in str([k.ops for k in code.kernels])


@pytest.mark.parametrize(
    "function",
    [
        jnp.median,
        lambda x: jnp.median(x[1:], 0),
        lambda x: jnp.quantile(x.T, jnp.float32([0, 0.3, 1]), 1, method="nearest"),
    ],
)
def test_quantiles(function):
    selected(function, random_array(f"f32[{LENGTH},3]"))


@pytest.mark.parametrize("type", ["f32", "f64", "s32", "u64", "s8"])
def test_ties_and_extremes_keep_their_stable_order(cpu, type):
    x = random_array(f"{type}[7,{LENGTH}]")
    limits = np.finfo(x.dtype) if type[0] == "f" else np.iinfo(x.dtype)
    x[0], x[1], x[2, ::2], x[2, 1::3] = x[0, 0], np.sort(x[1])[::-1], limits.max, limits.min
    x[3] = 2.0 ** (np.arange(LENGTH) % 7)
    x[4, [LENGTH // 4, LENGTH // 2, 3 * LENGTH // 4]] = limits.min  # The worst first pivot.
    if type[0] == "f":
        x[5, ::2], x[5, 1::4], x[6, ::3] = 0.0, -0.0, np.nan
    ranks = np.int32([0, 1, 504, 700, LENGTH - 1, LENGTH + 5])
    selected(lambda x, ranks: jnp.argsort(x)[:, ranks], x, ranks, target_cpu=cpu)


def test_an_array_that_is_read_whole_is_sorted():
    x = random_array(f"f32[{LENGTH}]")
    assert "select" not in kinds(checked(lambda x: (y := jnp.sort(x)) - y[504], x))
