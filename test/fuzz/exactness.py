"""What the semantics leave open about a value, and so how closely results must agree.

Programs are built so that nearly every value has one right answer. Sums take small whole numbers,
which add exactly in any order. An inexact op is either a result, or is rounded where no tie is
near. The bits of a NaN, and the sign of a zero that came from a sum, never reach an op that could
tell them apart.
"""

import math

import ml_dtypes
import numpy as np

from hlox_dialect.graph import post_order
from support import assert_same

TRANSCENDENTAL = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cosh", "cosine", "erf",
    "exponential", "exponential_minus_one", "log", "log_plus_one", "logistic", "power", "rsqrt",
    "sine", "sinh", "tan", "tanh", "exp2", "log2", "lgamma", "digamma", "erf_inv",
]  # fmt: skip
INEXACT_ON_COMPLEX = ["abs", "divide", "multiply", "sign", "sqrt"]
_FACTORING = {"cholesky", "fft", "householder_product", "lu", "qr", "rng", "triangular_solve"}
_FACTORING |= {"eig", "eigh", "hessenberg", "schur", "svd", "tridiagonal"}
_FACTORING |= {"apply_reflectors", "dft", "tridiagonal_solve"}
_SUMMING = {"convolution", "dot", "ragged_dot", "reduce", "reduce_window"}


def has_open_zero_sign(node):
    """Whether a zero in `node` may have either sign."""
    return any(
        x.op in _SUMMING
        or any(x.callees())
        or any(leaf.is_array and leaf.element_type.is_complex for leaf in x.shape.leaves())
        for x in post_order([node])
    )


def largest_whole(type):
    """Every whole number up to this one is a value of the float or complex `type`."""
    info = ml_dtypes.finfo(type.dtype)
    return min(2 ** (info.nmant + 1), int(info.max))


def check_result(node, actual, expected, what):
    type = node.shape.element_type
    source = node.operands[0] if node.op == "get_tuple_element" else node
    if not (type.is_float or type.is_complex):
        return assert_same(actual, expected, what=what)
    info = ml_dtypes.finfo(type.dtype)
    eps, on_complex = (
        float(info.eps),
        any(x.shape.is_array and x.shape.element_type.is_complex for x in source.operands),
    )
    if source.op in _FACTORING:
        # Their inputs are well conditioned, so the error is small beside the largest element.
        scale = np.abs(expected.astype(np.complex128)).max(initial=1)
        bound = 16 * math.sqrt(max(node.shape.dims, default=1)) * eps * scale
        return assert_same(actual, expected, atol=bound, what=what)
    if on_complex and source.op in TRANSCENDENTAL + INEXACT_ON_COMPLEX:
        return assert_same(actual, expected, rtol=32 * eps, atol=4 * eps, what=what)
    if source.op in ("lgamma", "digamma"):  # Their zeros at negative x come from a difference.
        return assert_same(actual, expected, rtol=8 * eps, atol=64 * eps, what=what)
    if source.op in TRANSCENDENTAL:
        # A narrow result is an f32 one rounded. In f64, the reference has an error of its own.
        ulps = {32: 4, 64: 6}.get(type.bits, 1)
        tiniest = float(info.smallest_subnormal)
        return assert_same(actual, expected, rtol=ulps * eps, atol=ulps * tiniest, what=what)
    return assert_same(actual, expected, signed_zeros=not has_open_zero_sign(node), what=what)
