"""Quantized arrays, whose products are sums of plain 8-bit products."""

from collections.abc import Callable

from hlox_dialect.element_types import S8, S32, U8, ElementType
from hlox_lowering.graph.tensor.core import Tensor, constant, function, matmul
from hlox_lowering.graph.tensor.networks import per_feature
from hlox_lowering.graph.tensor.reductions import total
from hlox_lowering.graph.tensor.values import folded, known
from hlox_lowering.graph.tensor.windows import Sliding, convolution, pad

round_to_even = function("round_nearest_even")
#: Sums over constant weights of up to this many elements are taken while importing.
_MOST_WEIGHTS = 1 << 28


def quantize(x: Tensor, zero: Tensor | None, type: ElementType) -> Tensor:
    """To an integer type: rounded to even, shifted by the zero point, and saturated."""
    made = round_to_even(x)
    return (made + zero.astype(made.type) if is_nonzero(zero) and zero else made).astype(type)


def is_nonzero(zero: Tensor | None) -> bool:
    """Whether a zero point may be other than 0."""
    return zero is not None and ((value := known(zero)) is None or bool(value.astype(float).any()))


def _signed(x: Tensor, zero: Tensor | None) -> tuple[Tensor, Tensor | None]:
    """The same differences, with constant weights as signed bytes, which dot products take."""
    if x.type is not U8 or known(x, _MOST_WEIGHTS) is None:
        return x, zero
    shifted = folded(zero.astype(S32) - 128) if zero else constant(-128, S32)
    return folded((x ^ 128).bitcast(S8), _MOST_WEIGHTS), shifted


def _sums(x: Tensor, *axes: int) -> Tensor:
    return folded(total(x.astype(S32), axes, keep=True), _MOST_WEIGHTS)


def _less_zero_points(
    product: Tensor,
    zeros: tuple[Tensor | None, Tensor | None],
    sums: tuple[Callable[[], Tensor], Callable[[], Tensor]],
    depth: Tensor,
) -> Tensor:
    """sum (a - p)(b - q) = sum ab - p sum b - q (sum a - depth p), exactly, as integers wrap."""
    p, q = (x.astype(S32) if x and is_nonzero(x) else None for x in zeros)
    if p:
        product = product - folded(p * sums[1]())
    if q:
        product = product - q * (sums[0]() - depth * p if p else sums[0]())
    return product


def integer_matmul(a: Tensor, a_zero: Tensor | None, b: Tensor, b_zero: Tensor | None) -> Tensor:
    """`(a - a_zero) @ (b - b_zero)` in s32. A zero point is the same all along the sum."""
    if a.rank == 1:
        return integer_matmul(a[None], a_zero, b, b_zero).squeeze(-min(b.rank, 2))
    if b.rank == 1:
        return integer_matmul(a, a_zero, b[:, None], b_zero).squeeze(-1)
    b, b_zero = _signed(b, b_zero)
    sums = (lambda: _sums(a, -1)), (lambda: _sums(b, -2))
    return _less_zero_points(matmul(a, b, S32), (a_zero, b_zero), sums, constant(a.shape[-1], S32))


def integer_convolution(
    x: Tensor,
    x_zero: Tensor | None,
    kernel: Tensor,
    kernel_zero: Tensor | None,
    sliding: Sliding,
    groups: int,
) -> Tensor:
    """In s32. `x_zero` is a scalar, which pads x too; `kernel_zero` may vary by output feature."""
    kernel, kernel_zero = _signed(kernel, kernel_zero)
    if x_zero and is_nonzero(x_zero):
        x = pad(
            x, [0, 0, *sliding.low], [0, 0, *sliding.high], value=x_zero.astype(x.type).reshape()
        )
        sliding = sliding._replace(low=[0] * (x.rank - 2), high=[0] * (x.rank - 2))
    product = convolution(x, kernel, sliding, groups, S32)

    def window_sums() -> Tensor:
        ones = constant(1, kernel.type).broadcast((groups, *kernel.shape[1:]))
        batch, _, *space = product.shape
        sums = convolution(x, ones, sliding, groups, S32)[:, :, None]
        return sums.broadcast((batch, groups, kernel.dims[0] // groups, *space)).reshape(
            *product.shape
        )

    def kernel_sums() -> Tensor:
        return per_feature(_sums(kernel, *range(1, kernel.rank)).reshape(-1), product)

    zeros = (
        x_zero and x_zero.reshape(),
        kernel_zero and per_feature(kernel_zero.reshape(-1), product),
    )
    depth = constant(kernel.size // kernel.shape[0], S32)
    return _less_zero_points(product, zeros, (window_sums, kernel_sums), depth)
