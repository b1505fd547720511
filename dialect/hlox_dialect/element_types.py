"""Element types, under XLA's names."""

from dataclasses import dataclass
from typing import Any, Literal

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike

from hlox_dialect.errors import InvalidArgument

Kind = Literal["pred", "signed", "unsigned", "float", "complex"]


@dataclass(frozen=True, eq=False, repr=False)
class ElementType:
    """One type of array element. There is one instance per type, so `is` compares them."""

    name: str
    kind: Kind
    bits: int
    dtype: np.dtype[Any]
    mlir: str

    @property
    def is_integer(self) -> bool:
        return self.kind in ("signed", "unsigned")

    @property
    def is_float(self) -> bool:
        return self.kind == "float"

    @property
    def is_complex(self) -> bool:
        return self.kind == "complex"

    @property
    def is_unsigned_float(self) -> bool:
        return self.name.endswith("fnu")

    @property
    def is_builtin(self) -> bool:
        """Whether our MLIR has the type. If not, the `hlo` dialect defines it."""
        return not self.mlir.startswith("!")

    @property
    def itemsize(self) -> int:
        """Bytes per element. Types narrower than a byte take a whole one, in its low bits."""
        return self.dtype.itemsize

    @property
    def real(self) -> "ElementType":
        """The type of each part of a complex type; any other type itself."""
        return ELEMENT_TYPES[f"f{self.bits // 2}"] if self.is_complex else self

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return element_type, (self.name,)


ELEMENT_TYPES: dict[str, ElementType] = {}
_BY_DTYPE: dict[np.dtype[Any], ElementType] = {}


def _declare(name: str, kind: Kind, bits: int, dtype: DTypeLike, mlir: str) -> ElementType:
    declared = ElementType(name, kind, bits, np.dtype(dtype), mlir)
    ELEMENT_TYPES[name] = _BY_DTYPE[declared.dtype] = declared
    return declared


PRED = _declare("pred", "pred", 1, np.bool_, "i1")
S2 = _declare("s2", "signed", 2, ml_dtypes.int2, "i2")
S4 = _declare("s4", "signed", 4, ml_dtypes.int4, "i4")
S8 = _declare("s8", "signed", 8, np.int8, "i8")
S16 = _declare("s16", "signed", 16, np.int16, "i16")
S32 = _declare("s32", "signed", 32, np.int32, "i32")
S64 = _declare("s64", "signed", 64, np.int64, "i64")
U2 = _declare("u2", "unsigned", 2, ml_dtypes.uint2, "ui2")
U4 = _declare("u4", "unsigned", 4, ml_dtypes.uint4, "ui4")
U8 = _declare("u8", "unsigned", 8, np.uint8, "ui8")
U16 = _declare("u16", "unsigned", 16, np.uint16, "ui16")
U32 = _declare("u32", "unsigned", 32, np.uint32, "ui32")
U64 = _declare("u64", "unsigned", 64, np.uint64, "ui64")
F16 = _declare("f16", "float", 16, np.float16, "f16")
BF16 = _declare("bf16", "float", 16, ml_dtypes.bfloat16, "bf16")
F32 = _declare("f32", "float", 32, np.float32, "f32")
F64 = _declare("f64", "float", 64, np.float64, "f64")
C64 = _declare("c64", "complex", 64, np.complex64, "complex<f32>")
C128 = _declare("c128", "complex", 128, np.complex128, "complex<f64>")
for _mlir in (
    "f8E5M2", "f8E4M3", "f8E3M4", "f8E4M3FN", "f8E4M3B11FNUZ", "f8E5M2FNUZ", "f8E4M3FNUZ",
    "f8E8M0FNU", "f6E3M2FN", "f6E2M3FN", "f4E2M1FN",
):  # fmt: skip
    _dtype = getattr(ml_dtypes, f"float{_mlir[1]}_{_mlir[2:].lower()}")
    _declare(_mlir.lower(), "float", int(_mlir[1]), _dtype, _mlir)
if _dtype := getattr(ml_dtypes, "float8_e5m3fnu", None):  # Older releases lack it.
    _declare("f8e5m3fnu", "float", 8, _dtype, "!hlo.f8e5m3fnu")


def element_type(spec: ElementType | DTypeLike) -> ElementType:
    """The type with this XLA name (strings are always XLA's names), or this NumPy dtype."""
    if isinstance(spec, ElementType):
        return spec
    if isinstance(spec, str):
        found = ELEMENT_TYPES.get(spec)
    else:
        try:
            found = None if spec is None else _BY_DTYPE.get(np.dtype(spec).newbyteorder("="))
        except (TypeError, ValueError):
            found = None
    if found is None:
        raise InvalidArgument(f"{spec!r} is not an element type")
    return found


def integer_type(bits: int, *, signed: bool) -> ElementType:
    return ELEMENT_TYPES[f"{'s' if signed else 'u'}{bits}"]
