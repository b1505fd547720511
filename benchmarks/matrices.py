"""Factorizations and solves over a range of sizes, for `compare.py matrices`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.scipy.linalg import solve_triangular

jax.config.update("jax_enable_x64", True)


def normal(type: str, *dims: int) -> Any:
    values = np.random.default_rng(sum(dims)).standard_normal((2, *dims))
    return (values[0] + 1j * values[1] if type[0] == "c" else values[0]).astype(type)


def definite(type: str, batch: int, size: int) -> Any:
    a = normal(type, batch, size, size)
    return a @ a.conj().mT / size + np.eye(size, dtype=type)


def _lower(a: Any, b: Any) -> Any:
    return solve_triangular(a, b, lower=True)


def _tridiagonal(a: Any) -> Any:
    return lax.linalg.tridiagonal_solve(a[0], a[1] + 8, a[2], a[3, ..., None])


def _projector(u: Any, s: Any) -> Any:
    """The same for any signs of the vectors."""
    return s, abs(u[..., -1])


#: Each takes the type, the batch and the size, and gives a function and its arguments.
KINDS: dict[str, Callable[[str, int, int], tuple[Any, list[Any]]]] = {
    "cholesky": lambda t, b, n: (jnp.linalg.cholesky, [definite(t, b, n)]),
    "solve": lambda t, b, n: (jnp.linalg.solve, [definite(t, b, n), normal(t, b, n, 1)]),
    "inverse": lambda t, b, n: (jnp.linalg.inv, [definite(t, b, n)]),
    "trsm": lambda t, b, n: (_lower, [definite(t, b, n), normal(t, b, n, n)]),
    "trsv": lambda t, b, n: (_lower, [definite(t, b, n), normal(t, b, n, 1)]),
    "qr": lambda t, b, n: (lambda a: tuple(map(abs, jnp.linalg.qr(a))), [definite(t, b, n)]),
    "tridiagonal": lambda t, b, n: (_tridiagonal, [normal(t, 4, b, n)]),
    "eigh": lambda t, b, n: (lambda a: _projector(*jnp.linalg.eigh(a)[::-1]), [definite(t, b, n)]),
    "svd": lambda t, b, n: (lambda a: _projector(*jnp.linalg.svd(a)[:2]), [normal(t, b, n, n)]),
}
SIZES = [(2000, 4), (500, 8), (200, 16), (100, 32), (30, 64), (8, 128), (1, 256), (1, 1000)]

WORKLOADS = {
    f"{kind}_{type}_{batch}x{size}": (kind, partial(build, type, batch, size))
    for kind, build in KINDS.items()
    for type in ("f4", "f8", "c16")
    for batch, size in (SIZES[:2] if kind in ("eigh", "svd") else SIZES)
}
