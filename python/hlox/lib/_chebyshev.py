"""Chebyshev series of smooth functions, fitted in long double when they are first needed."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox._builder.builder import Op
from hlox.lib.math import evaluate_chebyshev_polynomial

Array = NDArray[Any]
_NODES = 48
PI = 4 * np.arctan(np.longdouble(1))


@cache
def _coefficients(function: Callable[[Array], Array]) -> Array:
    angles = PI * (np.arange(_NODES, dtype=np.longdouble) + 0.5) / _NODES
    return np.cos(np.arange(_NODES)[:, None] * angles) @ function(np.cos(angles)) * 2 / _NODES


def approximate(function: Callable[[Array], Array], t: Op) -> Op:
    """function(t) on [-1, 1], with as many terms as t's type can tell apart."""
    coefficients = _coefficients(function)
    negligible = abs(coefficients[0]) * np.finfo(t.shape.element_type.dtype).eps / 64
    count = np.flatnonzero(abs(coefficients) > negligible)[-1] + 1
    return evaluate_chebyshev_polynomial(t + t, [float(c) for c in coefficients[:count][::-1]])
