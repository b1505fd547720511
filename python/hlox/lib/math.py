"""Elementwise functions that are not ops themselves."""

from hlox import ops
from hlox._builder.builder import Op, operation
from hlox_dialect.ops.checks import check_kind

__all__ = [
    "is_inf",
    "is_nan",
    "is_neg_inf",
    "is_neg_zero",
    "is_pos_inf",
    "maybe_conjugate",
    "reciprocal",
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
