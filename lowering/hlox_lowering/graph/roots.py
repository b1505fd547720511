"""Roots of unity, and the factors of a Fourier transform's length."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


def roots(powers: NDArray[Any], order: int) -> NDArray[np.clongdouble]:
    """exp(-2 pi i powers / order), in more precision than any element type has."""
    step = 1 << order.bit_length() // 2
    coarse, fine = np.divmod(powers % order, step)
    product = (
        _roots(np.arange(0, order, step), order)[coarse] * _roots(np.arange(step), order)[fine]
    )
    # The product would leave a trace of rounding where a part should be zero.
    quarters, rest = np.divmod(4 * (powers % order), order)
    return np.where(rest == 0, _QUARTER_TURNS[quarters], product)


_QUARTER_TURNS = np.array([1, -1j, -1, 1j])


def _roots(powers: NDArray[Any], order: int) -> NDArray[np.clongdouble]:
    """Whole quarter turns come off exactly, leaving a small angle."""
    quarters, rest = np.divmod(4 * powers + order // 2, order)
    angle = (rest - order // 2) * (np.arctan(np.longdouble(1)) * 2 / order)
    return (np.cos(angle) - 1j * np.sin(angle)) * _QUARTER_TURNS[quarters % 4]


def prime_factors(number: int) -> list[int]:
    """In ascending order."""
    primes, divisor = [], 2
    while number > 1:
        if number % divisor:
            divisor = divisor + 1 if divisor * divisor < number else number
        else:
            primes.append(divisor)
            number //= divisor
    return primes


def divisors(number: int) -> list[int]:
    small = [n for n in range(1, math.isqrt(number) + 1) if number % n == 0]
    return sorted({*small, *(number // n for n in small)})
