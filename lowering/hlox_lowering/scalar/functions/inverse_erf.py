"""The inverse error function, which linalg holds written out.

As Giles found, erf_inv(x) / x is a smooth function of w = -log(1 - x²), and in the tails of √w.
"""

import math

from hlox_lowering.scalar.expr import Expr, apply, compare, select
from hlox_lowering.scalar.functions.coefficients import ERF_INV, ERF_INV_TAIL
from hlox_lowering.scalar.functions.toolkit import absolute, polynomial, sqrt

#: Only one uniform x in a thousand has a larger w.
_TAIL_START = 6.25
#: The middles of the intervals that the polynomials are fitted on.
_MIDDLE, _TAIL_MIDDLE = 3.125, 3.5


def erf_inv(x: Expr) -> Expr:
    a = absolute(x)
    w = -apply("math.log", (1 - a) * (1 + a))
    tail = polynomial(sqrt(w) - _TAIL_MIDDLE, ERF_INV_TAIL[x.type])
    tail = select(compare("oeq", a, 1), math.inf, tail)
    usual = polynomial(w - _MIDDLE, ERF_INV[x.type])
    return x * select(compare("olt", w, _TAIL_START), usual, tail)
