"""Arrays that remember how they were made, so that the next operator can do without some steps."""

import numpy as np

from hlox_dialect.element_types import F32, F64, S8, S32, U8, ElementType
from hlox_lowering.graph.tensor import Tensor, constant
from hlox_lowering.graph.tensor.networks import affine
from hlox_lowering.graph.tensor.quantized import is_nonzero, quantize
from hlox_lowering.graph.tensor.values import folded, known


class Quantized(Tensor):
    """Signed bytes that are computed as unsigned ones, which is how most CPUs multiply them."""

    def __init__(self, ratio: Tensor, zero: Tensor | None) -> None:
        self.unsigned = quantize(ratio, _raised(zero), U8)
        super().__init__((self.unsigned ^ 128).bitcast(S8).node, self.unsigned.shape)


def _raised(zero: Tensor | None) -> Tensor:
    return folded((zero.astype(S32) + 128).astype(U8)) if zero else constant(128, U8)


class Dequantized(Tensor):
    """Floats that keep the integers that they stand for, so that a product can take those."""

    def __init__(
        self, stored: Tensor, scale: Tensor, zero: Tensor | None, type: ElementType
    ) -> None:
        """The scale and the zero point broadcast to the integers."""
        if isinstance(stored, Quantized):
            stored, zero = stored.unsigned, _raised(zero)
        wide = F64 if type is F64 else F32
        shifted = (
            stored.astype(wide) - zero.astype(wide)
            if zero and is_nonzero(zero)
            else stored.astype(wide)
        )
        super().__init__((shifted * scale.astype(wide)).astype(type).node, stored.shape)
        self.stored, self.scale, self.zero = stored, scale, zero

    def transpose(self, *order: int) -> Tensor:
        def moved(x: Tensor) -> Tensor:
            return (
                x.reshape(*[1] * (self.rank - x.rank), *x.shape).transpose(*order) if x.rank else x
            )

        return Dequantized(
            moved(self.stored), moved(self.scale), self.zero and moved(self.zero), self.type
        )

    def is_uniform_along(self, *axes: int) -> bool:
        """Whether it is bytes whose scale and zero point do not vary along these axes."""
        shapes = [(1,) * (self.rank - x.rank) + x.shape for x in (self.scale, self.zero) if x]
        is_uniform = all(shape[axis] == 1 for shape in shapes for axis in axes)
        return is_uniform and self.stored.type in (S8, U8)

    @property
    def keeps_order(self) -> bool:
        """Whether the greatest of its integers stands for the greatest of its floats."""
        scale = known(self.scale)
        is_positive = scale is not None and bool(np.all(np.isfinite(scale) & (scale > 0)))
        return is_positive and self.is_uniform_along(*range(self.rank))


class Scaled(Tensor):
    """The f32 values of a product's sums. Quantizing them takes one more scale, not a division."""

    def __init__(self, sums: Tensor, scale: Tensor, bias: Tensor | None = None) -> None:
        made = affine(sums.astype(F32), scale, bias)
        super().__init__(made.node, made.shape)
        self.sums, self.scale, self.bias = sums, scale, bias

    def over(self, scale: Tensor) -> Tensor:
        return Scaled(
            self.sums, folded(self.scale / scale), self.bias and folded(self.bias / scale)
        )


def with_bias(x: Tensor, bias: Tensor | None) -> Tensor:
    if isinstance(x, Scaled) and bias and not x.bias:
        return Scaled(x.sums, x.scale, bias.astype(F32))
    return affine(x, None, bias)
