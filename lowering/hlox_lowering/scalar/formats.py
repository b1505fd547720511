"""The bit layouts of the float types."""

from dataclasses import dataclass

import ml_dtypes

from hlox_dialect.element_types import ELEMENT_TYPES, ElementType


@dataclass(frozen=True)
class Format:
    bits: int
    exponent_bits: int
    mantissa_bits: int
    bias: int
    largest: float
    signed: bool
    has_infinity: bool
    has_nan: bool
    #: The "fnuz" types spend the pattern of -0 on their one NaN.
    has_negative_zero: bool

    @property
    def sign_bit(self) -> int:
        return 1 << (self.exponent_bits + self.mantissa_bits)

    @property
    def exponent_mask(self) -> int:
        return self.sign_bit - (1 << self.mantissa_bits)


def _format(t: ElementType) -> Format:
    info = ml_dtypes.finfo(t.dtype)
    suffix = t.name[2:].partition("f")[2].upper()
    signed = suffix != "NU"
    return Format(
        bits=t.bits,
        exponent_bits=info.nexp,
        mantissa_bits=info.nmant,
        bias=(info.nmant > 0) - info.minexp,
        largest=float(info.max),
        signed=signed,
        has_infinity=not suffix,
        has_nan=t.bits >= 8,
        has_negative_zero=suffix in ("", "N"),
    )


#: By MLIR's name for the type.
FORMATS = {t.mlir: _format(t) for t in ELEMENT_TYPES.values() if t.is_float}
