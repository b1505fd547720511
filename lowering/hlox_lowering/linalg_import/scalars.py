"""The `arith`, `math` and `complex` ops, on scalars or on whole tensors.

Where MLIR leaves a result undefined, such as on division by zero, it is what `hlo` defines.
"""

import math
import operator
import re
from collections.abc import Callable, Sequence
from functools import partial

import ml_dtypes
from mlir import ir

from hlox_dialect.element_types import (
    ELEMENT_TYPES,
    F32,
    F64,
    PRED,
    S8,
    S64,
    U8,
    U32,
    ElementType,
    integer_type,
)
from hlox_dialect.shape import Shape
from hlox_lowering.graph.tensor import Tensor, constant, function, where
from hlox_lowering.graph.tensor.sizes import Dim
from hlox_lowering.linalg_import.bits import from_low_bits, is_negative, to_low_bits
from hlox_lowering.linalg_import.importer import Importer
from hlox_lowering.linalg_import.rounding import ROUNDING_MODES, rounded
from hlox_lowering.linalg_import.rules import RULES, Unschedulable, imports
from hlox_lowering.linalg_import.values import as_size, is_memref, read_constant

Formula = Callable[..., Tensor]
maximum, minimum, power = map(function, ("maximum", "minimum", "power"))
_FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
_INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_SCALE = ELEMENT_TYPES["f8e8m0fnu"]
_OPPOSITES = {"gt": "le", "ge": "lt", "lt": "ge", "le": "gt"}


def signed(x: Tensor) -> Tensor:
    return -x.astype(S8) if x.type is PRED else x.astype(integer_type(x.type.bits, signed=True))


def unsigned(x: Tensor) -> Tensor:
    return x.astype(U8 if x.type is PRED else integer_type(x.type.bits, signed=False))


def _wrapped(x: Tensor, type: ElementType) -> Tensor:
    return (x & 1) != 0 if type is PRED else x.astype(type)


def _on(view: Formula, formula: Formula) -> Formula:
    """An integer op that reads its operands as signed or as unsigned."""
    return lambda *xs: _wrapped(formula(*map(view, xs)), xs[0].type)


def _quotient_of_sizes(a: Tensor, b: Tensor, sign: int) -> Tensor | None:
    """As a size again, which no formula with a choice in it would be. `sign` -1 rounds up."""
    x, y = (as_size(each) if each.type is S64 and not each.rank else each for each in (a, b))
    is_size = isinstance(x, Dim) and isinstance(y, int) and y > 0
    return constant(sign * (sign * x // y), S64) if is_size else None  # type: ignore[operator]


def floor_quotient(a: Tensor, b: Tensor) -> Tensor:
    if size := _quotient_of_sizes(a, b, 1):
        return size
    return where((a % b != 0) & ((a < 0) != (b < 0)), a / b - 1, a / b)


def ceiling_quotient(a: Tensor, b: Tensor) -> Tensor:
    if size := _quotient_of_sizes(a, b, -1):
        return size
    return where((a % b != 0) & ((a < 0) == (b < 0)), a / b + 1, a / b)


def _ignoring_nan(extremum: Formula, a: Tensor, b: Tensor) -> Tensor:
    return where(a != a, b, where(b != b, a, extremum(a, b)))


def _copysign(size: Tensor, sign: Tensor) -> Tensor:
    return where(is_negative(sign), -abs(size), abs(size))


def _integer_power(x: Tensor, exponent: Tensor) -> Tensor:
    """A large odd exponent would turn even as a float, so the sign is found apart."""
    wide = F32 if x.type.bits <= 32 and exponent.type.bits <= 16 else F64
    size = power(abs(x).astype(wide), signed(exponent).astype(wide)).astype(x.type)
    return where(_wrapped(signed(exponent), PRED), _copysign(size, x), size)


def _log10(x: Tensor) -> Tensor:
    if x.type is F64:
        raise Unschedulable("needs the C library's log10 to be exact at powers of ten")
    return (function("log")(x.astype(F64)) / math.log(10)).astype(x.type)


def _is_normal(x: Tensor) -> Tensor:
    return function("is_finite")(x) & (abs(x) >= float(ml_dtypes.finfo(x.type.dtype).tiny))


def _named(dialect: str, same: str, **renamed: str) -> dict[str, Formula]:
    names = {name: name for name in same.split()} | renamed
    return {f"{dialect}.{name}": function(op) for name, op in names.items()}


#: The ops that are a formula of their operands alone.
FORMULAS: dict[str, Formula] = {
    **_named(
        "arith", "select", addf="add", subf="subtract", mulf="multiply", divf="divide",
        remf="remainder", negf="negate", maximumf="maximum", minimumf="minimum", andi="and",
        ori="or", xori="xor",
    ),
    **_named(
        "math",
        "acos acosh asin asinh atan atan2 atanh cbrt ceil cosh erf exp2 floor fma log log2 rsqrt "
        "sinh sqrt tan tanh",
        absf="abs", cos="cosine", sin="sine", exp="exponential", expm1="exponential_minus_one",
        log1p="log_plus_one", powf="power", round="round_nearest_afz",
        roundeven="round_nearest_even", isfinite="is_finite",
    ),
    **_named(
        "complex", "abs add atan2 log rsqrt sign sqrt tan tanh", sub="subtract", mul="multiply",
        div="divide", neg="negate", create="complex", re="real", im="imag", cos="cosine",
        sin="sine", exp="exponential", expm1="exponential_minus_one", log1p="log_plus_one",
        pow="power",
    ),
    **{
        name: _on(signed, formula)
        for name, formula in {
            "arith.addi": operator.add, "arith.subi": operator.sub, "arith.muli": operator.mul,
            "arith.divsi": operator.truediv, "arith.remsi": operator.mod,
            "arith.floordivsi": floor_quotient, "arith.ceildivsi": ceiling_quotient,
            "arith.maxsi": maximum, "arith.minsi": minimum, "arith.shli": operator.lshift,
            "arith.shrui": operator.rshift, "arith.shrsi": function("shift_right_arithmetic"),
            "math.absi": function("abs"), "math.ipowi": power,
        }.items()
    },
    **{
        name: _on(unsigned, formula)
        for name, formula in {
            "arith.divui": operator.truediv, "arith.remui": operator.mod,
            "arith.ceildivui": ceiling_quotient, "arith.maxui": maximum, "arith.minui": minimum,
            "math.ctpop": function("popcnt"),
        }.items()
    },
    "arith.maxnumf": partial(_ignoring_nan, maximum),
    "arith.minnumf": partial(_ignoring_nan, minimum),
    "math.ctlz": lambda x: ~x if x.type is PRED else function("count_leading_zeros")(x),
    "math.cttz": lambda x: ~x if x.type is PRED else function("popcnt")(~x & (x - 1)),
    "math.clampf": lambda x, low, high: maximum(minimum(x, high), low),
    "math.copysign": _copysign,
    "math.fpowi": _integer_power,
    "math.log10": _log10,
    "math.trunc": lambda x: where(x < 0, function("ceil")(x), function("floor")(x)),
    "math.isnan": lambda x: x != x,
    "math.isinf": lambda x: ~function("is_finite")(x) & (x == x),
    "math.isnormal": _is_normal,
    "complex.conj": Tensor.conj,
    "complex.angle": lambda z: function("atan2")(z.imag, z.real),
    "complex.eq": operator.eq,
    "complex.neq": operator.ne,
}  # fmt: skip
FORMULAS |= {
    f"index.{name[6:-1]}": formula
    for name, formula in FORMULAS.items()
    if re.fullmatch(r"arith.(add|sub|mul|(div|rem|max|min|ceildiv|floordiv)[su])i", name)
}

#: The ops that are a formula of their operand and their result's type.
_CASTS: dict[str, Callable[[Tensor, ElementType], Tensor]] = {
    "arith.extf": Tensor.astype,
    "arith.extsi": lambda x, type: signed(x).astype(type),
    "arith.extui": lambda x, type: unsigned(x).astype(type),
    "arith.trunci": _wrapped,
    "arith.index_cast": lambda x, type: _wrapped(signed(x), type),
    "arith.index_castui": lambda x, type: _wrapped(unsigned(x), type),
    "arith.sitofp": lambda x, type: signed(x).astype(type),
    "arith.uitofp": lambda x, type: unsigned(x).astype(type),
    "arith.fptosi": lambda x, type: _wrapped(x.astype(signed(constant(0, type)).type), type),
    "arith.fptoui": lambda x, type: _wrapped(x.astype(unsigned(constant(0, type)).type), type),
    "index.casts": lambda x, type: _wrapped(signed(x), type),
    "index.castu": lambda x, type: _wrapped(unsigned(x), type),
    "tensor.bitcast": Tensor.bitcast,
}


@imports(*FORMULAS)
def _formula(importer: Importer, op: ir.Operation, *operands: Tensor) -> Tensor:
    return FORMULAS[op.name](*operands)


@imports(*_CASTS)
def _cast(importer: Importer, op: ir.Operation, x: Tensor) -> Tensor:
    return _CASTS[op.name](x, importer.type(op.result))


@imports("arith.bitcast")
def _bitcast(importer: Importer, op: ir.Operation, x: Tensor) -> Tensor:
    type = importer.type(op.result)
    if type.is_float and type.bits == 6:
        return from_low_bits(x, type)
    return to_low_bits(x).astype(type) if x.type.is_float and x.type.bits == 6 else x.bitcast(type)


def _factor(scale: Tensor, type: ElementType) -> Tensor:
    """Only a scale's exponent counts."""
    if scale.type is not _SCALE:
        exponent = (scale.astype(F32).bitcast(U32) >> 23).astype(U8)
        scale = exponent.bitcast(_SCALE)
    return scale.astype(type)


@imports("arith.scaling_extf")
def _scaling_extf(importer: Importer, op: ir.Operation, x: Tensor, scale: Tensor) -> Tensor:
    type = importer.type(op.result)
    return x.astype(type) * _factor(scale, type)


@imports("arith.truncf", "arith.scaling_truncf")
def _truncf(importer: Importer, op: ir.Operation, x: Tensor, *scales: Tensor) -> Tensor:
    for scale in scales:
        x = x / _factor(scale, x.type)
    mode = op.attributes["roundingmode"].value if "roundingmode" in op.attributes else 0
    return rounded(x, importer.type(op.result), ROUNDING_MODES[mode])


@imports("builtin.unrealized_conversion_cast")
def _change_of_sign(importer: Importer, op: ir.Operation, *xs: Tensor) -> Tensor:
    """Front ends use it to go between `ui8` and `i8`. It says nothing about other types."""
    if len(xs) == len(op.results) == 1:
        (x,), (type, dims) = xs, importer.stated(op.result)
        is_alike = importer.stated(op.operands[0]).dims == dims and x.type.bits == type.bits
        if x.type.is_integer and type.is_integer and is_alike and not is_memref(op.result.type):
            return x.astype(type)
    raise Unschedulable("casts between unrelated types")


@imports("arith.constant", "index.constant")
def _constant(importer: Importer, op: ir.Operation) -> Tensor:
    type, dims = importer.stated(op.result)
    return read_constant(op, "value", Shape.array(type, dims or ()), importer.source.resources)


@imports("complex.constant")
def _complex_constant(importer: Importer, op: ir.Operation) -> Tensor:
    parts = (part.value for part in op.attributes["value"])
    return constant(complex(*parts), importer.type(op.result))


@imports("arith.cmpi")
def _cmpi(importer: Importer, op: ir.Operation, a: Tensor, b: Tensor) -> Tensor:
    predicate = _INTEGER_PREDICATES[op.attributes["predicate"].value]
    if len(predicate) == 3:
        a, b = map(signed if predicate[0] == "s" else unsigned, (a, b))
    return getattr(operator, predicate[-2:])(a, b)


@imports("arith.cmpf")
def _cmpf(importer: Importer, op: ir.Operation, a: Tensor, b: Tensor) -> Tensor:
    match predicate := _FLOAT_PREDICATES[op.attributes["predicate"].value]:
        case "false" | "true":
            return constant(predicate == "true", PRED).broadcast((a == b).shape)
        case "ord":
            return (a == a) & (b == b)
        case "uno":
            return (a != a) | (b != b)
        case "one":
            return (a < b) | (a > b)
        case "ueq":
            return ~((a < b) | (a > b))
        case "ugt" | "uge" | "ult" | "ule":
            return ~getattr(operator, _OPPOSITES[predicate[1:]])(a, b)
    return getattr(operator, predicate[1:])(a, b)


@imports("arith.addui_extended")
def _add_with_carry(importer: Importer, op: ir.Operation, a: Tensor, b: Tensor) -> Sequence[Tensor]:
    total = FORMULAS["arith.addi"](a, b)
    return total, unsigned(total) < unsigned(a)


@imports("arith.mulsi_extended", "arith.mului_extended")
def _wide_product(importer: Importer, op: ir.Operation, a: Tensor, b: Tensor) -> Sequence[Tensor]:
    view = signed if op.name == "arith.mulsi_extended" else unsigned
    return FORMULAS["arith.muli"](a, b), _on(view, function("mulhi"))(a, b)


RULES["math.sincos"] = lambda importer, op, x: (function("sine")(x), function("cosine")(x))
