"""More single calls across jax.numpy, jax.scipy, lax and jax.random, in f32 and f64."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy as jsp
import numpy as np
from jax import lax, random

jax.config.update("jax_enable_x64", True)
KEY = np.uint32([3, 7])
#: A type and the side of a matrix. A vector has as many elements as that matrix.
VARIANTS = {"large_f32": ("f4", 601), "small_f64": ("f8", 61)}


def argument(kind: str, type: str, side: int, seed: int) -> Any:
    generator = np.random.default_rng(seed)
    match kind:
        case "key":
            return KEY
        case "indices":
            return generator.integers(0, side, side * side, np.int32)
        case "positive":
            return generator.uniform(0.05, 6, side * side).astype(type)
        case "fraction":
            return generator.uniform(0.01, 0.99, side * side).astype(type)
    dims = {
        "vector": (side * side,),
        "row": (side,),
        "matrix": (side, side),
        "points": (side * side // 3, 3),
        "image": (1, side // 4, side // 4, 16),
        "filter": (3, 3, 16, 16),
        "patch": (5, 5),
    }
    return generator.standard_normal(dims[kind]).astype(type)


def convolve(x: Any, w: Any, **options: Any) -> Any:
    labels = "NHWC", "HWIO", "NHWC"
    return lax.conv_general_dilated(x, w, (1, 1), "SAME", dimension_numbers=labels, **options)


def pooled(x: Any) -> Any:
    return lax.reduce_window(x, 0.0, lax.add, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")


def like(sampler: Callable[..., Any], *parameters: Any) -> tuple[Any, ...]:
    return lambda key, x: sampler(key, *parameters, shape=x.shape) + 0 * x, "key", "vector"


CALLS: dict[str, dict[str, tuple[Any, ...]]] = {
    "reduce": {
        "argmax_columns": (lambda x: x.argmax(0), "matrix"),
        "argmin_all": (jnp.argmin, "vector"),
        "nanmean": (lambda x: jnp.nanmean(x, 1), "matrix"),
        "std_columns": (lambda x: x.std(0), "matrix"),
        "ptp": (lambda x: jnp.ptp(x, 1), "matrix"),
        "any_rows": (lambda x: (x > 3).any(1), "matrix"),
        "count_nonzero": (lambda x: jnp.count_nonzero(x > 0, 0), "matrix"),
        "logsumexp_columns": (lambda x: jsp.special.logsumexp(x, 0), "matrix"),
        "norm_of_points": (lambda x: jnp.linalg.norm(x, axis=1), "points"),
        "mean_of_points": (lambda x: x.mean(0), "points"),
        "trace": (jnp.trace, "matrix"),
        "trapezoid": (jnp.trapezoid, "matrix"),
        "cumprod": (lambda x: jnp.cumprod(1 + x / 100, 0), "matrix"),
        "cumlogsumexp": (lax.cumlogsumexp, "vector"),
        "cummin_reversed": (lambda x: lax.cummin(x, 1, reverse=True), "matrix"),
        "allclose": (jnp.allclose, "vector", "vector"),
    },
    "dense": {
        "cov": (jnp.cov, "matrix"),
        "corrcoef_points": (lambda x: jnp.corrcoef(x.T), "points"),
        "outer": (jnp.outer, "row", "row"),
        "kron": (jnp.kron, "patch", "matrix"),
        "vector_matrix": (jnp.matmul, "row", "matrix"),
        "vdot": (jnp.vdot, "vector", "vector"),
        "rotate_points": (lambda x, r: x @ r[:3, :3], "points", "patch"),
        "cross": (jnp.cross, "points", "points"),
        "quadratic_forms": (lambda x, a: jnp.einsum("ni,ij,nj->n", x, a, x), "matrix", "matrix"),
        "complex_product": (lambda a, b: (a + 1j * b) @ (b + 1j * a), "matrix", "matrix"),
        "matrix_power": (lambda a: jnp.linalg.matrix_power(a / 20, 5), "matrix"),
        "distances": (lambda x: ((x[:, None, :32] - x[:, :32]) ** 2).sum(-1), "matrix"),
        "convolve2d": (lambda x, w: jsp.signal.convolve2d(x, w, "same"), "matrix", "patch"),
        "dilated_conv": (partial(convolve, rhs_dilation=(2, 2)), "image", "filter"),
        "grouped_conv": (
            lambda x, w: convolve(x, w[:, :, :4], feature_group_count=4),
            "image",
            "filter",
        ),
        "polyval": (lambda c, x: jnp.polyval(c.ravel(), x), "patch", "fraction"),
    },
    "movement": {
        "flip": (jnp.flip, "matrix"),
        "rot90": (jnp.rot90, "matrix"),
        "roll": (lambda x: jnp.roll(x, (7, -5), (0, 1)), "matrix"),
        "pad_reflect": (lambda x: jnp.pad(x, 3, "reflect"), "matrix"),
        "pad_edge": (lambda x: jnp.pad(x, 4, "edge"), "matrix"),
        "tile": (lambda x: jnp.tile(x, (2, 2)), "matrix"),
        "repeat": (lambda x: jnp.repeat(x, 3), "vector"),
        "tril": (jnp.tril, "matrix"),
        "diag": (jnp.diag, "row"),
        "diff": (jnp.diff, "matrix"),
        "gradient": (lambda x: tuple(jnp.gradient(x)), "matrix"),
        "hstack": (lambda a, b: jnp.hstack([a, b, a]), "matrix", "matrix"),
        "points_transposed": (jnp.transpose, "points"),
        "every_other": (lambda x: x[::2, ::2], "matrix"),
        "fftshift": (jnp.fft.fftshift, "matrix"),
        "meshgrid": (lambda x: tuple(jnp.meshgrid(x, x)), "row"),
        "average_pool": (pooled, "image"),
        "average_pool_gradient": (jax.grad(lambda x: (pooled(x) ** 2).sum()), "image"),
        "resize_nearest": (lambda x: jax.image.resize(x, (2 * len(x),) * 2, "nearest"), "matrix"),
        "packbits": (lambda x: jnp.packbits(x > 0), "vector"),
    },
    "indexed": {
        "take": (jnp.take, "row", "indices"),
        "take_columns": (lambda x, i: x[:, i[: len(x)]], "matrix", "indices"),
        "take_along_axis": (
            lambda x, i: jnp.take_along_axis(x, i.reshape(x.shape), 1),
            "matrix",
            "indices",
        ),
        "bincount": (lambda i: jnp.bincount(i, length=700), "indices"),
        "segment_max": (lambda x, i: jax.ops.segment_max(x, i, 61), "vector", "indices"),
        "one_hot": (lambda i: jax.nn.one_hot(i, 10), "indices"),
        "histogram": (lambda x: jnp.histogram(x, 50, (-4, 4))[0], "vector"),
        "digitize": (lambda x: jnp.digitize(x, jnp.arange(-16, 16) / 4), "vector"),
        "unique": (lambda i: jnp.unique(i, size=700), "indices"),
        "isin": (lambda i: jnp.isin(i, i[:20]), "indices"),
        "sort": (jnp.sort, "vector"),
        "argsort_rows": (jnp.argsort, "matrix"),
        "sort_points": (jnp.sort, "points"),
        "lexsort": (lambda x, i: jnp.lexsort((x, i)), "vector", "indices"),
        "percentile": (lambda x: jnp.percentile(x, jnp.array([5, 50, 95]), 1), "matrix"),
        "top_half": (lambda x: lax.top_k(x, len(x) // 2)[0], "matrix"),
        "fill_diagonal": (lambda x: jnp.fill_diagonal(x, 1, inplace=False), "matrix"),
        "triu_entries": (lambda x: x[jnp.triu_indices(len(x))], "matrix"),
    },
    "math": {
        "logaddexp": (jnp.logaddexp, "vector", "vector"),
        "hypot": (jnp.hypot, "vector", "vector"),
        "sinc": (jnp.sinc, "vector"),
        "arcsinh": (jnp.arcsinh, "vector"),
        "arccos": (jnp.arccos, "fraction"),
        "cbrt": (jnp.cbrt, "vector"),
        "power": (jnp.power, "positive", "vector"),
        "frexp": (jnp.frexp, "vector"),
        "floor_divide": (jnp.floor_divide, "vector", "positive"),
        "gcd": (jnp.gcd, "indices", "indices"),
        "unwrap": (lambda x: jnp.unwrap(3 * x), "matrix"),
        "complex_exp": (lambda a, b: jnp.exp(a + 1j * b), "vector", "vector"),
        "complex_divide": (lambda a, b: (a + 1j * b) / (b + 2j), "vector", "vector"),
        "complex_sqrt": (lambda a, b: jnp.sqrt(a + 1j * b), "vector", "vector"),
        "complex_abs": (lambda a, b: abs(a + 1j * b), "vector", "vector"),
        "softplus": (jax.nn.softplus, "vector"),
        "log_softmax_points": (jax.nn.log_softmax, "points"),
        "erfc": (jsp.special.erfc, "vector"),
        "ndtri": (jsp.special.ndtri, "fraction"),
        "log_ndtr": (jsp.special.log_ndtr, "vector"),
        "bessel_i0e": (jsp.special.i0e, "vector"),
        "digamma": (jsp.special.digamma, "positive"),
        "betaln": (jsp.special.betaln, "positive", "positive"),
        "student_logpdf": (lambda x: jsp.stats.t.logpdf(x, 4.5), "vector"),
    },
    "random": {
        "uniform": like(random.uniform),
        "randint": (lambda key, x: random.randint(key, x.shape, 0, 1000), "key", "vector"),
        "truncated_normal": like(random.truncated_normal, -2, 2),
        "exponential": like(random.exponential),
        "bernoulli": like(random.bernoulli, 0.3),
        "categorical": (random.categorical, "key", "matrix"),
        "choice": (lambda key, x: random.choice(key, x, (4096,)), "key", "vector"),
        "split": (lambda key, x: random.split(key, x.size), "key", "vector"),
    },
}


def build(call: tuple[Any, ...], type: str, side: int) -> tuple[Any, list[Any]]:
    function, *kinds = call
    return function, [argument(kind, type, side, seed) for seed, kind in enumerate(kinds)]


WORKLOADS = {
    f"{name}_{variant}": (group, partial(build, call, *sizes))
    for group, calls in CALLS.items()
    for name, call in calls.items()
    for variant, sizes in VARIANTS.items()
}
