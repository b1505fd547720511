"""What keeps denormals out of products on some CPUs must not lose them."""

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import traced
from hlox_lowering.target import host_target
from support import random_array

#: Any x86-64 machine runs this, and its cost model has slow denormals.
CPU = "x86-64-v2"
pytestmark = pytest.mark.skipif(host_target().architecture != "x86_64", reason="x86-64 only")


def run(function, *arguments):
    return hlox.compile(traced(function, *arguments), target_cpu=CPU)(*arguments)


def test_a_recurrence_fades_through_the_denormals():
    def fade(x, w):
        return lax.scan(lambda x, _: (x @ w, x), x, length=160)[1]

    x, w = np.ones((3, 41), np.float32), np.eye(41, dtype=np.float32)[::-1] / 2
    expected = np.exp2(-np.arange(160.0)).astype(np.float32)
    np.testing.assert_array_equal(run(fade, x, w), expected[:, None, None] * x)


@pytest.mark.parametrize(("type", "lowest"), [("f32", -110), ("f64", -750)])
def test_sums_weighted_by_tiny_exponentials(type, lowest):
    w = abs(random_array(f"{type}[37]")) + 1
    x = np.linspace(lowest, lowest + 60, 101 * 37, dtype=w.dtype).reshape(101, 37)
    x[-1, 0], x[-2, 0], x[-3, 0] = np.nan, np.inf, -np.inf
    expected = (np.exp(x.astype(np.longdouble)) * w).sum(1).astype(w.dtype)
    info, result = np.finfo(w.dtype), run(lambda x, w: (jnp.exp(x) * w).sum(1), x, w)
    # Each term may be off by one of the smallest denormal, times its weight.
    np.testing.assert_allclose(result, expected, 4 * info.eps, w.sum() * info.smallest_subnormal)
    assert (result[result < info.tiny] > 0).sum() > 10
