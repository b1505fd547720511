"""The type in which arrays of different types meet."""

from collections.abc import Iterable
from functools import reduce

import ml_dtypes

from hlox_dialect.element_types import C64, C128, F32, F64, ElementType, integer_type
from hlox_lowering.graph.tensor.core import Tensor

_KINDS = {"pred": 0, "signed": 1, "unsigned": 1, "float": 2, "complex": 3}


def common_type(types: Iterable[ElementType]) -> ElementType:
    """The narrowest that holds them all. As in PyTorch and JAX, an integer widens no float."""
    return reduce(_joined, types)


def promoted(*xs: Tensor) -> list[Tensor]:
    type = common_type(x.type for x in xs)
    return [x.astype(type) for x in xs]


def widened(x: Tensor) -> Tensor:
    """A narrow float as an f32, so that a formula of several steps rounds to it only once."""
    return x.astype(F32) if x.type.is_float and x.type.bits < 32 else x


def _joined(a: ElementType, b: ElementType) -> ElementType:
    a, b = sorted((a, b), key=lambda type: (_KINDS[type.kind], type.bits, type.kind != "unsigned"))
    if b.is_complex:
        return C128 if F64 in (a.real, b.real) else C64
    if a is b or _KINDS[a.kind] < _KINDS[b.kind]:
        return b
    if b.is_float:
        x, y = ml_dtypes.finfo(a.dtype), ml_dtypes.finfo(b.dtype)
        return b if x.maxexp <= y.maxexp and x.nmant <= y.nmant else F32
    unsigned, signed = (a, b) if a.kind == "unsigned" else (b, a)
    if a.kind == b.kind or unsigned.bits < signed.bits:
        return b
    return F64 if unsigned.bits == 64 else integer_type(2 * unsigned.bits, signed=True)
