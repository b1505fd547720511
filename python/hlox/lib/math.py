"""Elementwise functions that are not ops themselves."""

from collections.abc import Sequence

from hlox import ops
from hlox._builder.builder import Op, Operand, operation
from hlox.lib.constants import zeros_like
from hlox_dialect.ops.checks import check_kind

__all__ = [
    "evaluate_chebyshev_polynomial",
    "evaluate_polynomial",
    "is_inf",
    "is_nan",
    "is_neg_inf",
    "is_neg_zero",
    "is_pos_inf",
    "maybe_conjugate",
    "next_after",
    "reciprocal",
    "round_to_even",
    "square",
]


@operation
def is_nan(x: Op) -> Op:
    """Whether each element is NaN."""
    return x != x


@operation
def is_inf(x: Op) -> Op:
    """Whether each element is inf or -inf."""
    return ~ops.is_finite(x) & (x == x)


@operation
def is_pos_inf(x: Op) -> Op:
    """Whether each element is inf."""
    return is_inf(x) & (x > 0)


@operation
def is_neg_inf(x: Op) -> Op:
    """Whether each element is -inf."""
    return is_inf(x) & (x < 0)


@operation
def is_neg_zero(x: Op) -> Op:
    """Whether each element is -0."""
    check_kind(x.shape, ("float",))
    return (x == 0) & ops.lt(x, 0, total_order=True)


@operation
def square(x: Op) -> Op:
    """x * x."""
    return x * x


@operation
def reciprocal(x: Op) -> Op:
    """1 / x."""
    return 1 / x


@operation
def maybe_conjugate(x: Op, conjugate: bool) -> Op:
    """The complex conjugate if `conjugate`, else x."""
    return ops.conj(x) if conjugate else x


@operation
def round_to_even(x: Op) -> Op:
    """The nearest integer, with ties to the even one."""
    return ops.round_nearest_even(x)


@operation
def next_after(x: Operand, toward: Operand) -> Op:
    """The float beside x, on the side of `toward`; `toward` itself if the two are equal."""
    return ops.next_after(x, toward)


@operation
def evaluate_polynomial(x: Op, coefficients: Sequence[float]) -> Op:
    """A polynomial in x, with its highest power first."""
    result = zeros_like(x)
    for number, coefficient in enumerate(coefficients):
        result = (result * x if number else result) + coefficient
    return result


@operation
def evaluate_chebyshev_polynomial(x: Op, coefficients: Sequence[float]) -> Op:
    """A Chebyshev series at x / 2, with its highest term first and its last halved, as in XLA."""
    newest = newer = oldest = zeros_like(x)
    for coefficient in coefficients:
        newest, newer, oldest = x * newest + (coefficient - newer), newest, newer
    return (newest - oldest) * 0.5
