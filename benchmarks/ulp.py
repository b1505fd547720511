"""Measures the largest error of each math function, in units in the last place.

    python benchmarks/ulp.py [--samples N] [--target-cpu NAME] [FUNCTION ...]

The inputs are N random bit patterns, N values from each range where errors peak, and the special
values. A wrong NaN, infinity or sign of zero counts as an infinite error. The exact values are
computed in long double, which must be wider than f64.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import hlox
from hlox import ops
from hlox_dialect.reference import special

Array = NDArray[Any]


def erf(x: Array) -> Array:
    """By the series whose terms are all positive."""
    x = np.clip(x, -6.5, 6.5)
    series = np.ones_like(x)
    for n in range(140, 0, -1):
        series = 1 + series * 2 * x * x / (2 * n + 1)
    return x * series * np.exp(-x * x) / np.sqrt(np.arctan(x.dtype.type(1)))


EXACT: dict[str, Callable[..., Array]] = {
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "log": np.log,
    "log2": np.log2,
    "log1p": np.log1p,
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
    "erf": erf,
    "erf_inv": special.erf_inv,
    "lgamma": special.lgamma,
    "digamma": special.digamma,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "pow": np.power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "cbrt": np.cbrt,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "atan2": np.arctan2,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
}


def values(dtype: Any, count: int, random: np.random.Generator) -> Array:
    info = np.finfo(dtype)
    patterns = np.frombuffer(random.bytes(count * info.bits // 8), dtype)
    spans = (0.5, 2, 10, 1.06 * np.log2(info.max), 2e5)
    uniform = [random.uniform(-span, span, count) for span in spans]
    small = random.choice([-1, 1], count) * 2 ** random.uniform(-info.nmant, 0, count)
    near_zeros_of_sine = np.round(2 ** random.uniform(0, 42, count)) * (np.pi / 2)
    quiet_patterns = np.where(np.isnan(patterns), np.nan, patterns)
    return np.hstack([quiet_patterns, *uniform, small, 1 + small, near_zeros_of_sine], dtype=dtype)


def inputs(dtype: Any, count: int) -> tuple[Array, Array]:
    """The first operand of every function, and the second of those that take two."""
    random, info = np.random.default_rng(0), np.finfo(dtype)
    x, y = values(dtype, count, random), random.permutation(values(dtype, count, random))
    # These exponents spread x^y over the whole range, and give negative bases a real power.
    y[::2] = (random.uniform(-1.1, 1.1, x.size) * info.maxexp / np.log2(abs(x)))[::2]
    y[::3] = np.round(y[::3])
    edges = [0, info.smallest_subnormal, info.tiny, 0.5, 1, 2, 3, info.max, np.inf, np.nan]
    first, second = np.meshgrid(*[np.hstack([edges, np.negative(edges)], dtype=dtype)] * 2)
    return np.append(x, first), np.append(y, second)


def ulps(actual: Array, exact: Array, least: Array | float = 0) -> Array:
    """A result that is smaller than `least` is measured in the last place of that."""
    info, nearest = np.finfo(actual.dtype), exact.astype(actual.dtype)
    exponent = np.frexp(np.fmax(np.maximum(abs(exact), info.tiny), least))[1]
    error = np.ldexp(abs(actual - exact), info.nmant + 1 - exponent)
    error[(actual == 0) & (nearest == 0) & (np.signbit(actual) != np.signbit(nearest))] = np.inf
    error[np.isinf(actual) & (actual == nearest) | np.isnan(actual) & np.isnan(exact)] = 0
    return np.where(np.isnan(error), np.inf, error)


def reflected_size(name: str, x: Array) -> Array | float:
    """For a negative x, lgamma and digamma are a difference of two terms of about this size."""
    if name not in ("lgamma", "digamma"):
        return 0
    return np.where(x < 0, np.maximum(abs(EXACT[name](1 - x)), 1), 0)


@np.errstate(all="ignore")
def largest_errors(names: list[str], type: str, count: int, cpu: str | None) -> dict[str, float]:
    arguments = inputs({"f32": np.float32, "f64": np.float64}[type], count)
    arity = {name: 2 if name in ("pow", "atan2") else 1 for name in names}
    builder = hlox.Builder("functions")
    parameters = [builder.parameter(i, f"{type}[{x.size}]") for i, x in enumerate(arguments)]
    root = ops.tuple([getattr(ops, name)(*parameters[: arity[name]]) for name in names])
    results = hlox.compile(builder.build(root), target_cpu=cpu)(*arguments)
    wide = [x.astype(np.longdouble) for x in arguments]
    return {
        name: float(
            ulps(result, EXACT[name](*wide[: arity[name]]), reflected_size(name, wide[0])).max()
        )
        for name, result in zip(names, results, strict=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("functions", nargs="*", default=list(EXACT))
    parser.add_argument("--samples", type=int, default=200_000)
    parser.add_argument("--target-cpu", action="append", help="repeat it for more columns")
    args = parser.parse_args()
    columns = [(type, cpu) for cpu in args.target_cpu or [None] for type in ("f32", "f64")]
    print("| Function |", *(f"{type}, {cpu or 'host'} |" for type, cpu in columns))
    print("| --- |" + " --- |" * len(columns))
    errors = [largest_errors(args.functions, type, args.samples, cpu) for type, cpu in columns]
    for name in args.functions:
        print(f"| `{name}` |", *(f"{column[name]:.2f} |" for column in errors))


if __name__ == "__main__":
    main()
