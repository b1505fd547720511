"""Special functions, and orthogonal polynomials."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from hlox import lib
from hlox._importers.torch.rules.elementwise import exp, log, pointwise
from hlox._importers.torch.table import library
from hlox_dialect import ops
from hlox_dialect.element_types import F64, S64
from hlox_lowering.graph.tensor import Tensor, constant, function, sqrt, where
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.graph.tensor.reductions import reduced

sin, cos = function("sine"), function("cosine")
#: Where the power series of K, and of J and Y, give way to the expansions at infinity.
_MODIFIED_SPLIT, _SPLIT = 2, 8
_SERIES_TERMS, _FAR_DEGREE = 26, 22


def _polynomial(x: Tensor, coefficients: Sequence[float]) -> Tensor:
    """With the lowest power first."""
    made = x.splat(coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        made = made * x + coefficient
    return made


def _series(x: Tensor, order: int, sign: int) -> tuple[Tensor, Tensor]:
    """J, or I for a positive sign; and that with digammas for weights, which Y and K need."""
    terms = [sign**k / math.factorial(k) / math.factorial(k + order) for k in range(_SERIES_TERMS)]
    digamma = np.cumsum([-np.euler_gamma, *(1 / np.arange(1, _SERIES_TERMS + 1))])
    weighted = [term * (digamma[k] + digamma[k + order]) for k, term in enumerate(terms)]
    plain, other = (_polynomial(x * x / 4, each) for each in (terms, weighted))
    return (plain * x / 2, other * x / 2) if order else (plain, other)


@cache
def _far_coefficients(order: float, first: complex) -> Any:
    """Of K(z) exp(z) sqrt(2 z / pi) in 2 first / z - 1, fitted to its Laplace integral."""
    step = 0.125
    t = np.exp(np.arange(-80, 4.5, step))
    weights = step * np.exp(-t) * t ** (order + 0.5) / math.gamma(order + 0.5)

    def integral(u: Any) -> Any:
        return (1 + np.outer(u + 1, t) / (4 * first)) ** (order - 0.5) @ weights

    return chebyshev.cheb2poly(chebyshev.chebinterpolate(integral, _FAR_DEGREE))


def _bessel(order: int, kind: str, x: Tensor) -> Tensor:
    signed, x = x.astype(F64), abs(x.astype(F64))
    j, weighted = _series(x, order, -1)
    far = _far_coefficients(order, -_SPLIT * 1j)
    p, q = (_polynomial(2 * _SPLIT / x - 1, part) for part in (far.real, far.imag))
    phase, size = x - (2 * order + 1) * math.pi / 4, sqrt(2 / math.pi / x)
    if kind == "j":
        made = where(x <= _SPLIT, j, size * (p * cos(phase) - q * sin(phase)))
        return where(signed < 0, -made, made) if order else made
    near = (2 * log(x / 2) * j - weighted - (2 / x if order else 0)) / math.pi
    made = where(x <= _SPLIT, near, size * (p * sin(phase) + q * cos(phase)))
    return where(signed < 0, math.nan, where(x == 0, -math.inf, made))


def _bessel_k(order: int, is_scaled: bool, x: Tensor) -> Tensor:
    x = x.astype(F64)
    i, weighted = _series(x, order, 1)
    near = weighted / 2 - log(x / 2) * i
    near = where(x == 0, math.inf, 1 / x - near if order else near)
    far = _polynomial(2 * _MODIFIED_SPLIT / x - 1, _far_coefficients(order, _MODIFIED_SPLIT))
    far = far * sqrt(math.pi / 2 / x)
    near, far = (near * exp(x), far) if is_scaled else (near, far * exp(-x))
    return where(x <= _MODIFIED_SPLIT, near, far)


def _bessel_i(scaled: Any, x: Tensor) -> Tensor:
    return library(scaled, x).astype(F64) * exp(abs(x.astype(F64)))


def _scaled_erfc(x: Tensor) -> Tensor:
    """Where exp(x * x) would overflow, the asymptotic series has long been exact."""
    x = x.astype(F64)
    series = _polynomial(-0.5 / (x * x), [math.prod(range(1, 2 * k, 2)) for k in range(9)])
    return where(x > 20, series / (x * math.sqrt(math.pi)), exp(x * x) * library(lib.erfc, x))


def _normal_quantile(p: Tensor) -> Tensor:
    """`erf_inv` loses the far tail, so Newton's steps on the logarithm of the tail finish it."""
    p = p.astype(F64)
    tail = where(p < 0.5, p, 1 - p)
    central = function("erf_inv")(1 - 2 * tail)
    y = sqrt(-log(tail))
    for _ in range(4):
        scaled = _scaled_erfc(y)
        y = y + (log(scaled / (2 * tail)) - y * y) * scaled * (math.sqrt(math.pi) / 2)
    y = where((tail > 1e-3) | (tail <= 0), central, y) * math.sqrt(2)
    return where(p < 0.5, -y, y)


pointwise(
    {
        "erfc": partial(library, lib.erfc),
        "special_erfcx prims::erfcx": _scaled_erfc,
        "special_ndtri prims::ndtri": _normal_quantile,
        "igamma": partial(library, lib.igamma),
        "igammac": partial(library, lib.igammac),
        "polygamma": partial(library, lib.polygamma),
        "special_zeta prims::zeta": partial(library, lib.zeta),
        "special_i0e": partial(library, lib.bessel_i0e),
        "special_i1e": partial(library, lib.bessel_i1e),
        "i0 special_modified_bessel_i0": partial(_bessel_i, lib.bessel_i0e),
        "special_i1 special_modified_bessel_i1": partial(_bessel_i, lib.bessel_i1e),
        "special_spherical_bessel_j0": lambda x: where(
            x == 0, 1, where(abs(x) == math.inf, 0, sin(x) / x)
        ),
    }
)
for _order in (0, 1):
    pointwise(
        {
            f"special_bessel_j{_order}": partial(_bessel, _order, "j"),
            f"special_bessel_y{_order}": partial(_bessel, _order, "y"),
            f"special_modified_bessel_k{_order}": partial(_bessel_k, _order, False),
            f"special_scaled_modified_bessel_k{_order}": partial(_bessel_k, _order, True),
        }
    )

#: Gives the polynomial of degree k + 1 from x, k and those of degrees k and k - 1.
Recurrence = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]


def _orthogonal(first: Callable[[Tensor], Tensor], step: Recurrence, x: Tensor, n: Tensor) -> Any:
    """The degree is cut to a whole number, and a negative one gives 0."""
    x, degree = x.astype(F64) + n.splat(0).astype(F64), n.astype(S64)
    highest = reduced(ops.maximum, degree)

    def advance(k: Tensor, p: Tensor, before: Tensor) -> list[Tensor]:
        goes_on = k < degree
        return [k + 1, where(goes_on, step(x, k.astype(F64), p, before), p), p]

    start = [constant(1, S64), first(x), x.splat(1)]
    made = while_loop(lambda k, *_: k < highest, advance, start)[1]
    return where(degree < 0, 0, where(degree == 0, 1, made))


def _chebyshev(slope: int, offset: int, is_shifted: bool, x: Tensor, n: Tensor) -> Tensor:
    x = 2 * x.astype(F64) - 1 if is_shifted else x
    return _orthogonal(lambda x: slope * x + offset, lambda x, k, p, q: 2 * x * p - q, x, n)


for _kind, _first in {"t": (1, 0), "u": (2, 0), "v": (2, -1), "w": (2, 1)}.items():
    pointwise(
        {
            f"special_chebyshev_polynomial_{_kind}": partial(_chebyshev, *_first, False),
            f"special_shifted_chebyshev_polynomial_{_kind}": partial(_chebyshev, *_first, True),
        }
    )
pointwise(
    {
        "special_hermite_polynomial_h": partial(
            _orthogonal, lambda x: 2 * x, lambda x, k, p, q: 2 * (x * p - k * q)
        ),
        "special_hermite_polynomial_he": partial(
            _orthogonal, lambda x: x, lambda x, k, p, q: x * p - k * q
        ),
        "special_laguerre_polynomial_l": partial(
            _orthogonal, lambda x: 1 - x, lambda x, k, p, q: ((2 * k + 1 - x) * p - k * q) / (k + 1)
        ),
        "special_legendre_polynomial_p": partial(
            _orthogonal, lambda x: x, lambda x, k, p, q: ((2 * k + 1) * x * p - k * q) / (k + 1)
        ),
    }
)
