"""Registers each program at two sizes, with its twin, and makes inputs."""

from functools import partial

import numpy as np

try:
    from numba import njit
except ImportError:
    njit = None

WORKLOADS, TWINS = {}, {}


def workload(group, **large):
    """The defaults of a builder are its small size, and `large` replaces some."""

    def register(build):
        WORKLOADS[build.__name__] = group, build
        WORKLOADS[f"{build.__name__}_large"] = group, partial(build, **large)
        return build

    return register


def twin(loops):
    """For both sizes of the workload above it."""
    if njit:
        TWINS.update(dict.fromkeys(list(WORKLOADS)[-2:], njit(fastmath=True)(loops)))


def normal(*shape, scale=1.0):
    return scale * np.random.default_rng(sum(shape) + len(shape)).standard_normal(shape)


def integers(high, *shape):
    return np.random.default_rng(high + sum(shape)).integers(0, high, shape, np.int32)


def dominant(n):
    a = normal(n, n)
    return a + a.T + 6 * n**0.5 * np.eye(n)
