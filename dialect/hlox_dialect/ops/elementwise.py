"""Elementwise ops. Operands have the same dimensions: nothing broadcasts implicitly."""

from typing import Literal

from hlox_dialect.declaration import Neutral, OpDef, op
from hlox_dialect.element_types import C64, C128, F32, F64, PRED, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops import neutral
from hlox_dialect.ops.checks import array_of, check_kind, check_same_type, common_dims, extents
from hlox_dialect.shape import Shape
from hlox_dialect.traits import (
    CHEAP,
    COMMUTATIVE,
    COMPLEX_PART,
    CORE,
    DETERMINISTIC,
    ELEMENTWISE,
    EXACT,
    FREE,
    IDEMPOTENT,
    INVOLUTION,
    PARTWISE,
    ZERO_ABSORBS,
    Trait,
)

_INTEGER = ("signed", "unsigned")
_BITS = ("pred", *_INTEGER)
_FLOAT = ("float",)
_INEXACT = ("float", "complex")
_SIGNED = ("signed", *_INEXACT)
_REAL = (*_INTEGER, "float")
_NUMBER = (*_INTEGER, *_INEXACT)
_ANY = ("pred", *_NUMBER)
_EXTREME = (DETERMINISTIC, EXACT, CHEAP, COMMUTATIVE, IDEMPOTENT)


def _unary(
    name: str, kinds: tuple[str, ...], doc: str, *traits: Trait, to_real: bool = False
) -> OpDef:
    def rule(x: Shape) -> Shape:
        check_kind(x, kinds)
        return x.with_type(x.element_type.real) if to_real else x

    rule.__doc__ = f"{doc} Types: {', '.join(kinds)}."
    return OpDef(name, rule, (ELEMENTWISE, *traits, *([] if COMPLEX_PART in traits else [CORE])))


def _binary(
    name: str, kinds: tuple[str, ...], doc: str, *traits: Trait, neutral: Neutral | None = None
) -> OpDef:
    def rule(a: Shape, b: Shape) -> Shape:
        check_same_type(a, b)
        check_kind(a, kinds, "operands")
        return common_dims(a, b)

    rule.__doc__ = f"{doc} Types: {', '.join(kinds)}."
    return OpDef(name, rule, (CORE, ELEMENTWISE, *traits), neutral)


abs_ = _unary(
    "abs",
    _SIGNED,
    "The magnitude; real for a complex x.",
    DETERMINISTIC,
    EXACT,
    CHEAP,
    to_real=True,
)
negate = _unary(
    "negate", _NUMBER, "-x; integers wrap.", DETERMINISTIC, EXACT, CHEAP, PARTWISE, INVOLUTION
)
sign = _unary("sign", _SIGNED, "x / abs(x), or x itself where it is zero or NaN.", DETERMINISTIC)
not_ = _unary("not", _BITS, "Flips every bit.", CHEAP, INVOLUTION)
popcnt = _unary("popcnt", _INTEGER, "The number of set bits.")
count_leading_zeros = _unary("count_leading_zeros", _INTEGER, "The number of leading zero bits.")
floor = _unary("floor", _FLOAT, "Rounds down to an integer.", DETERMINISTIC)
ceil = _unary("ceil", _FLOAT, "Rounds up to an integer.", DETERMINISTIC)
round_nearest_afz = _unary(
    "round_nearest_afz", _FLOAT, "Rounds, with ties away from zero.", DETERMINISTIC
)
round_nearest_even = _unary(
    "round_nearest_even", _FLOAT, "Rounds, with ties to even.", DETERMINISTIC
)
sqrt = _unary("sqrt", _INEXACT, "The square root.", DETERMINISTIC)
rsqrt = _unary("rsqrt", _INEXACT, "1 / sqrt(x).")
cbrt = _unary("cbrt", _INEXACT, "The cube root.")
exponential = _unary("exponential", _INEXACT, "e to the power x.")
exponential_minus_one = _unary("exponential_minus_one", _INEXACT, "exp(x) - 1, accurate near 0.")
exp2 = _unary("exp2", _INEXACT, "2 to the power x, exact for a whole x.")
log = _unary("log", _INEXACT, "The natural logarithm.")
log_plus_one = _unary("log_plus_one", _INEXACT, "log(1 + x), accurate near 0.")
log2 = _unary("log2", _INEXACT, "The logarithm to base 2, exact for a power of 2.")
logistic = _unary("logistic", _INEXACT, "1 / (1 + exp(-x)).")
erf = _unary("erf", _FLOAT, "The error function.")
erf_inv = _unary("erf_inv", _FLOAT, "The inverse of erf.")
lgamma = _unary("lgamma", _FLOAT, "The logarithm of the gamma function's magnitude.")
digamma = _unary("digamma", _FLOAT, "The derivative of lgamma.")
sine = _unary("sine", _INEXACT, "The sine.")
cosine = _unary("cosine", _INEXACT, "The cosine.")
tan = _unary("tan", _INEXACT, "The tangent.")
asin = _unary("asin", _INEXACT, "The inverse sine.")
acos = _unary("acos", _INEXACT, "The inverse cosine.")
atan = _unary("atan", _INEXACT, "The inverse tangent.")
sinh = _unary("sinh", _INEXACT, "The hyperbolic sine.")
cosh = _unary("cosh", _INEXACT, "The hyperbolic cosine.")
tanh = _unary("tanh", _INEXACT, "The hyperbolic tangent.")
asinh = _unary("asinh", _INEXACT, "The inverse hyperbolic sine.")
acosh = _unary("acosh", _INEXACT, "The inverse hyperbolic cosine.")
atanh = _unary("atanh", _INEXACT, "The inverse hyperbolic tangent.")
real = _unary("real", _INEXACT, "The real part.", COMPLEX_PART, to_real=True)
imag = _unary(
    "imag", _INEXACT, "The imaginary part; zero for a real x.", COMPLEX_PART, to_real=True
)

add = _binary(
    "add",
    _ANY,
    "a + b; integers wrap, and on pred it is `or`.",
    DETERMINISTIC,
    CHEAP,
    PARTWISE,
    COMMUTATIVE,
    neutral=neutral.negative_zero,
)
subtract = _binary(
    "subtract",
    _NUMBER,
    "a - b; integers wrap.",
    DETERMINISTIC,
    CHEAP,
    PARTWISE,
    neutral=neutral.zero,
)
multiply = _binary(
    "multiply",
    _ANY,
    "a * b; integers wrap, and on pred it is `and`.",
    DETERMINISTIC,
    CHEAP,
    COMMUTATIVE,
    ZERO_ABSORBS,
    neutral=neutral.one,
)
mulhi = _binary("mulhi", _INTEGER, "The high half of the double-width product.")
divide = _binary(
    "divide",
    _NUMBER,
    "a / b; integers round to zero, and a / 0 has all bits set.",
    DETERMINISTIC,
    neutral=neutral.one,
)
remainder = _binary(
    "remainder", _REAL, "The remainder, with a's sign; an integer a % 0 is a.", DETERMINISTIC
)
power = _binary("power", _NUMBER, "a to the power b; integers wrap.", neutral=neutral.one)
maximum = _binary(
    "maximum", _ANY, "The greater operand; NaN if either is.", *_EXTREME, neutral=neutral.lowest
)
minimum = _binary(
    "minimum", _ANY, "The lesser operand; NaN if either is.", *_EXTREME, neutral=neutral.highest
)
atan2 = _binary("atan2", _INEXACT, "The angle of the point (b, a).")
next_after = _binary(
    "next_after", _FLOAT, "The float beside a, towards b; b if they are equal.", DETERMINISTIC
)
and_ = _binary(
    "and",
    _BITS,
    "Bitwise and.",
    CHEAP,
    COMMUTATIVE,
    IDEMPOTENT,
    ZERO_ABSORBS,
    neutral=neutral.all_ones,
)
or_ = _binary("or", _BITS, "Bitwise or.", CHEAP, COMMUTATIVE, IDEMPOTENT, neutral=neutral.zero)
xor = _binary("xor", _BITS, "Bitwise exclusive or.", CHEAP, COMMUTATIVE, neutral=neutral.zero)
shift_left = _binary(
    "shift_left",
    _INTEGER,
    "Shifts a left by b bits; 0 if b is out of range.",
    CHEAP,
    neutral=neutral.zero,
)
shift_right_logical = _binary(
    "shift_right_logical",
    _INTEGER,
    "Shifts zeros in from the left; 0 if b is out of range.",
    CHEAP,
    neutral=neutral.zero,
)
shift_right_arithmetic = _binary(
    "shift_right_arithmetic",
    _INTEGER,
    "Shifts the top bit in; it fills all if b is out of range.",
    neutral=neutral.zero,
)


@op(CORE, ELEMENTWISE, DETERMINISTIC)
def is_finite(x: Shape) -> Shape:
    """Whether x is neither infinite nor NaN."""
    check_kind(x, _FLOAT)
    return x.with_type(PRED)


@op(ELEMENTWISE, COMPLEX_PART)
def complex_(a: Shape, b: Shape) -> Shape:
    """a + bi, from f32 or f64 parts."""
    check_same_type(a, b)
    if a.element_type not in (F32, F64):
        raise InvalidArgument(f"operands must be of f32 or f64 type, got {a}")
    return common_dims(a, b).with_type(C64 if a.element_type is F32 else C128)


@op(CORE, ELEMENTWISE, DETERMINISTIC, CHEAP)
def compare(
    a: Shape,
    b: Shape,
    *,
    direction: Literal["EQ", "NE", "LT", "LE", "GT", "GE"],
    total_order: bool = False,
) -> Shape:
    """Compares a with b. In the total order of floats, -NaN < -inf < -0 < 0 < inf < NaN."""
    check_same_type(a, b)
    if total_order:
        check_kind(a, _FLOAT, "operands of a total order")
    return common_dims(a, b).with_type(PRED)


@op(CORE, ELEMENTWISE, DETERMINISTIC, EXACT, CHEAP, PARTWISE)
def select(condition: Shape, on_true: Shape, on_false: Shape) -> Shape:
    """on_true where the condition holds, and on_false elsewhere."""
    check_kind(condition, ("pred",), "condition")
    check_same_type(on_true, on_false)
    return common_dims(on_true, on_false, condition)


@op(CORE, ELEMENTWISE, DETERMINISTIC, CHEAP)
def fma(a: Shape, b: Shape, c: Shape) -> Shape:
    """a * b + c, rounded once. Types: float."""
    check_same_type(a, b, c)
    check_kind(a, _FLOAT, "operands")
    return common_dims(a, b, c)


@op(CORE, ELEMENTWISE, DETERMINISTIC, EXACT)
def clamp(low: Shape, x: Shape, high: Shape) -> Shape:
    """minimum(maximum(x, low), high)."""
    check_same_type(low, x, high)
    return common_dims(x, low, high)


@op(CORE, ELEMENTWISE, DETERMINISTIC, CHEAP)
def convert(x: Shape, *, to: ElementType) -> Shape:
    """The value in another type. Floats saturate when they become integers, and NaN gives 0."""
    return x.with_type(to)


@op(CORE, ELEMENTWISE, DETERMINISTIC)
def reduce_precision(x: Shape, *, exponent_bits: int, mantissa_bits: int) -> Shape:
    """Rounds to a float format with these field widths, and back."""
    check_kind(x, _FLOAT)
    if exponent_bits < 1 or mantissa_bits < 0:
        raise InvalidArgument(
            "needs exponent_bits >= 1 and mantissa_bits >= 0, "
            f"got {exponent_bits} and {mantissa_bits}"
        )
    return x


@op(CORE, EXACT, FREE)
def bitcast_convert(x: Shape, *, to: ElementType) -> Shape:
    """Reads x's bits as another type. A narrower type adds a last axis; a wider one takes it."""
    if x.element_type.is_complex != to.is_complex:
        raise InvalidArgument(f"cannot go between complex and real types, got {x} and {to}")
    old, new = (8 if type is PRED else type.bits for type in (x.element_type, to))
    if old == new:
        return x.with_type(to)
    if max(old, new) % min(old, new):
        raise InvalidArgument(f"one type's width must divide the other's, got {x} and {to}")
    if old > new:
        return array_of(to, [*extents(x), (old // new, False)])
    if extents(x)[-1:] != [(new // old, False)]:
        raise InvalidArgument(f"needs a last axis of size {new // old} to make {to}, got {x}")
    return array_of(to, extents(x)[:-1])
