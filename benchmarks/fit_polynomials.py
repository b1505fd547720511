"""Fits the polynomials of the vector math functions, and prints their module. Needs mpmath.

    python benchmarks/fit_polynomials.py > lowering/hlox_lowering/scalar/functions/coefficients.py

Lawson's reweighted least squares approaches the minimax fit. Coefficients are then rounded one at
a time, lowest first, and the rest are refitted to absorb each rounding. A ratio P / Q is fitted
as P - f Q, weighted by the last round's Q.
"""

import textwrap
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import mpmath as mp

Real = Any
POINTS, ROUNDS = 240, 40
PRECISION = {"f32": 24, "f64": 53}


class Fit(NamedTuple):
    """`problem(x)` gives the polynomial's argument, its ideal value, and the factor that turns
    an error in that value into the relative error of the result."""

    name: str
    formula: str
    problem: Callable[[Real], tuple[Real, Real, Real]]
    #: For each type: the number of coefficients, and the interval.
    cases: dict[str, tuple[int, float, float]]
    #: Whether it is evaluated in f64, whatever the type of the result.
    is_wide: bool = False
    #: Whether a second polynomial, as long and starting with 1, divides the first.
    is_ratio: bool = False


def odd(f: Callable[[Real], Real]) -> Callable[[Real], tuple[Real, Real, Real]]:
    return lambda x: (x * x, (f(x) - x) / x**3, x**3 / f(x))


def log_series(s: Real) -> tuple[Real, Real, Real]:
    return s * s, 2 * (mp.atanh(s) - s) / s**3, s**3 / (2 * mp.atanh(s))


def lgamma_ratio(x: Real) -> tuple[Real, Real, Real]:
    ideal = mp.loggamma(x) / ((x - 1) * (x - 2))
    return x, ideal, 1 / ideal


def lgamma_tail(x: Real) -> tuple[Real, Real, Real]:
    value = mp.loggamma(1 / x)
    rest = value - (1 / x - 0.5) * (-mp.log(x) - 1) - (mp.log(2 * mp.pi) - 1) / 2
    return x * x, rest / x, x / value


def digamma_ratio(x: Real) -> tuple[Real, Real, Real]:
    ideal = x * mp.digamma(x) / (x - DIGAMMA_ROOT)
    return x, ideal, 1 / ideal


def digamma_tail(x: Real) -> tuple[Real, Real, Real]:
    value = mp.digamma(1 / x)
    return x * x, (-mp.log(x) - x / 2 - value) / x**2, x**2 / value


def erf_inv_ratio(w: Real, argument: Real) -> tuple[Real, Real, Real]:
    x = mp.sqrt(-mp.expm1(-w))
    ideal = mp.erfinv(x) / x
    return argument, ideal, 1 / ideal


mp.mp.dps = 100
DIGAMMA_ROOT = mp.findroot(mp.digamma, 1.46)
FITS = [
    Fit(
        "EXP",
        "exp(x) = 1 + x + x^2 P(x)",
        lambda x: (x, (mp.expm1(x) - x) / x**2, x**2 / mp.exp(x)),
        {"f32": (5, -0.3467, 0.3467), "f64": (10, -0.3467, 0.3467)},
    ),
    Fit(
        "EXPM1",
        "expm1(x) = x + x^2 P(x)",
        lambda x: (x, (mp.expm1(x) - x) / x**2, x**2 / mp.expm1(x)),
        {"f32": (5, -0.3467, 0.3467), "f64": (10, -0.3467, 0.3467)},
    ),
    Fit(
        "EXP2",
        "2^x = 1 + x P(x)",
        lambda x: (x, (2**x - 1) / x, x / 2**x),
        {"f32": (6, -0.5, 0.5), "f64": (11, -0.5, 0.5)},
    ),
    Fit("SINH", "sinh(x) = x + x^3 P(x^2)", odd(mp.sinh), {"f32": (4, 0, 1), "f64": (7, 0, 1)}),
    Fit(
        "LOG",
        "log((1 + x) / (1 - x)) = 2x + x^3 P(x^2)",
        log_series,
        {"f32": (3, 0, 0.1716), "f64": (7, 0, 0.1716)},
    ),
    Fit("LOG_FOR_F32_POWER", "The same, to 37 bits", log_series, {"f64": (4, 0, 0.1716)}),
    Fit(
        "LOG_FOR_F64_POWER",
        "log((1 + x) / (1 - x)) = 2x + 2/3 x^3 + x^5 P(x^2)",
        lambda x: (x * x, 2 * (mp.atanh(x) - x - x**3 / 3) / x**5, x**4 / 2),
        {"f64": (7, 0, 0.1716)},
    ),
    Fit("SIN", "sin(x) = x + x^3 P(x^2)", odd(mp.sin), {"f32": (3, 0, 0.8), "f64": (6, 0, 0.786)}),
    Fit(
        "COS",
        "cos(x) = 1 + x^2 P(x^2)",
        lambda x: (x * x, (mp.cos(x) - 1) / x**2, x**2 / mp.cos(x)),
        {"f32": (4, 0, 0.8), "f64": (7, 0, 0.786)},
    ),
    Fit("ATAN", "atan(x) = x + x^3 P(x^2)", odd(mp.atan), {"f32": (9, 0, 1)}),
    Fit(
        "ATAN_RATIO",
        "atan(x) = x + x^3 P(x^2) / Q(x^2)",
        odd(mp.atan),
        {"f64": (7, 0, 1)},
        is_ratio=True,
    ),
    Fit(
        "ASIN", "asin(x) = x + x^3 P(x^2)", odd(mp.asin), {"f32": (5, 0, 0.5), "f64": (12, 0, 0.5)}
    ),
    Fit(
        "ERF",
        "erf(x) = 1 - exp(-x - x P(x))",
        lambda x: (x, -mp.log(mp.erfc(x)) / x - 1, x * mp.erfc(x) / mp.erf(x)),
        {"f32": (9, 0, 4), "f64": (24, 0, 6)},
    ),
    Fit(
        "SIN_PI",
        "sin(πx) / π = x + x^3 P(x^2)",
        odd(lambda x: mp.sinpi(x) / mp.pi),
        {"f32": (5, 0, 0.5), "f64": (8, 0, 0.5)},
        is_wide=True,
    ),
    Fit(
        "LGAMMA",
        "lgamma(x) = (x - 1) (x - 2) P(x) / Q(x)",
        lgamma_ratio,
        {"f32": (6, 0.5, 6), "f64": (11, 0.5, 6)},
        is_wide=True,
        is_ratio=True,
    ),
    Fit(
        "LGAMMA_TAIL",
        "lgamma(1/x) = (1/x - 1/2) (log(1/x) - 1) + (log(2π) - 1) / 2 + x P(x^2)",
        lgamma_tail,
        {"f32": (2, 0, 0.1667), "f64": (6, 0, 0.1667)},
        is_wide=True,
    ),
    Fit(
        "DIGAMMA",
        "digamma(x) = (x - root) P(x) / (x Q(x))",
        digamma_ratio,
        {"f32": (6, 0, 6), "f64": (9, 0, 6)},
        is_wide=True,
        is_ratio=True,
    ),
    Fit(
        "DIGAMMA_TAIL",
        "digamma(1/x) = log(1/x) - x/2 - x^2 P(x^2)",
        digamma_tail,
        {"f32": (2, 0, 0.1667), "f64": (7, 0, 0.1667)},
        is_wide=True,
    ),
    Fit(
        "ERF_INV",
        "erf_inv(y) = y P(x - 3.125), where x = -log(1 - y^2)",
        lambda x: erf_inv_ratio(x, x - 3.125),
        {"f32": (11, 0, 6.25), "f64": (24, 0, 6.25)},
    ),
    Fit(
        "ERF_INV_TAIL",
        "erf_inv(y) = y P(x - 3.5), where x^2 = -log(1 - y^2)",
        lambda x: erf_inv_ratio(x * x, x - 3.5),
        {"f32": (9, 2.5, 4), "f64": (28, 2.5, 6.01)},
    ),
]


def solve(rows: list[Any], ideals: list[Real], weights: list[Real], fixed: list[Real]) -> list[Any]:
    """The least-squares factors of the columns, of which the first are `fixed`."""
    free = list(zip(*rows, strict=True))[len(fixed) :]
    rests = [y - mp.fdot(fixed, row) for y, row in zip(ideals, rows, strict=True)]
    weighted = [[w * term for w, term in zip(weights, column, strict=True)] for column in free]
    matrix = mp.matrix([[mp.fdot(a, b) for b in free] for a in weighted])
    return [*fixed, *mp.lu_solve(matrix, [mp.fdot(column, rests) for column in weighted])]


def fit(spec: Fit, type: str) -> tuple[list[list[float]], float]:
    """P or P and Q, and their largest error in units of the type's rounding error."""
    count, low, high = spec.cases[type]
    nodes = [(1 + mp.cospi((i + 0.5) / mp.mpf(POINTS))) / 2 for i in range(POINTS)]
    samples = [spec.problem(low + (high - low) * node) for node in nodes]
    ideals = [y for _, y, _ in samples]
    # The unknowns of P and Q alternate, so that both are rounded lowest power first.
    unknowns = [(k, side) for k in range(count) for side in "PQ"[: 1 + (spec.is_ratio and k > 0)]]
    rows = [[x**k * (1 if side == "P" else -y) for k, side in unknowns] for x, y, _ in samples]

    def polynomials(values: list[Real]) -> tuple[list[Real], list[Real]]:
        pairs = list(zip(values, unknowns, strict=True))
        p, q = ([value for value, (_, own) in pairs if own == side] for side in "PQ")
        return p, [1, *q]

    def scales(values: list[Real]) -> list[Real]:
        """What turns each P - f Q into the relative error of the result."""
        return [factor / mp.polyval(polynomials(values)[1][::-1], x) for x, _, factor in samples]

    def errors(values: list[Real]) -> list[Real]:
        misses = [mp.fdot(values, row) - y for row, y in zip(rows, ideals, strict=True)]
        return [abs(miss * scale) for miss, scale in zip(misses, scales(values), strict=True)]

    def refit(values: list[Real], fixed: list[Real]) -> list[Real]:
        scaled = [w * scale**2 for w, scale in zip(weights, scales(values), strict=True)]
        return solve(rows, ideals, scaled, fixed)

    weights, values = [mp.mpf(1)] * POINTS, [0] * len(unknowns)
    for _ in range(3 * spec.is_ratio):
        values = refit(values, [])
    for _ in range(ROUNDS):
        values = refit(values, [])
        weights = [w * miss for w, miss in zip(weights, errors(values), strict=True)]
    precision, rounded = PRECISION["f64" if spec.is_wide else type], []
    for i in range(len(unknowns)):
        rounded.append(mp.fadd(refit(values, rounded)[i], 0, prec=precision))
    found = [[float(c) for c in side] for side in polynomials(rounded)[: 1 + spec.is_ratio]]
    return found, float(max(errors(rounded)) * 2 ** PRECISION[type])


def table(spec: Fit) -> Iterator[str]:
    fits = {type: fit(spec, type) for type in spec.cases}
    yield f"\n#: {spec.formula}"
    for side, suffix in enumerate(["_P", "_Q"] if spec.is_ratio else [""]):
        yield f"{spec.name}{suffix} = {{"
        for type, (_, low, high) in spec.cases.items():
            (polynomials, error), is_short = fits[type], type == "f32" and not spec.is_wide
            text = ", ".join(f"{c:.9g}" if is_short else repr(c) for c in polynomials[side])
            yield f'    "{type}": (  # on [{low}, {high}], within {error:.2g} ULP'
            yield textwrap.indent(textwrap.fill(text + ",", 92), " " * 8)
            yield "    ),"
        yield "}"


def main() -> None:
    print('"""Polynomials, lowest power first. Written by benchmarks/fit_polynomials.py."""')
    print("\n# fmt: off")
    for spec in FITS:
        print(*table(spec), sep="\n")


if __name__ == "__main__":
    main()
