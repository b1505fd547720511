"""What each elementwise op computes, as an expression over values (see `values`)."""

import operator
from collections.abc import Callable
from functools import partial

from hlox_dialect.element_types import PRED, ElementType
from hlox_dialect.errors import Unimplemented
from hlox_lowering.scalar import integers
from hlox_lowering.scalar.expr import Expr, apply, bit_width, cast, compare, constant, select
from hlox_lowering.scalar.formats import FORMATS
from hlox_lowering.scalar.functions import exact, gamma, inverse_erf
from hlox_lowering.scalar.values import (
    as_bits,
    from_real,
    is_narrow_float,
    resize,
    to_real,
    wrap,
)

Rule = Callable[..., Expr]


def _logistic(x: Expr) -> Expr:
    # The exponential cannot overflow, so tiny results keep their digits.
    e = apply("math.exp", -apply("math.absf", x))
    return select(compare("olt", x, 0), e, 1) / (e + 1)


def _sign(x: Expr) -> Expr:
    return select(compare("one", x, 0), apply("math.copysign", 1, x), x)


def _single_ops(**names: str) -> dict[str, Rule]:
    return {op: partial(apply, name) for op, name in names.items()}


_ARITHMETIC: dict[str, Rule] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negate": operator.neg,
}

#: Rules over f32 and f64.
_FLOAT: dict[str, Rule] = {
    **_ARITHMETIC,
    **_single_ops(
        divide="arith.divf",
        remainder="arith.remf",
        maximum="arith.maximumf",
        minimum="arith.minimumf",
        abs="math.absf",
        power="math.powf",
        exponential="math.exp",
        exponential_minus_one="math.expm1",
        log_plus_one="math.log1p",
        sine="math.sin",
        cosine="math.cos",
        round_nearest_afz="math.round",
        round_nearest_even="math.roundeven",
    ),
    **{
        op: partial(apply, f"math.{op}")
        for op in (
            "floor", "ceil", "sqrt", "rsqrt", "cbrt", "exp2", "log", "log2", "erf", "tan", "tanh",
            "sinh", "cosh", "asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh", "fma",
        )
    },
    "erf_inv": inverse_erf.erf_inv,
    "lgamma": gamma.lgamma,
    "digamma": gamma.digamma,
    "logistic": _logistic,
    "sign": _sign,
}  # fmt: skip

_BITWISE: dict[str, Rule] = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}

#: Rules whose result is always in range, by kind of type.
_CLOSED: dict[str, dict[str, Rule]] = {
    "signed": _BITWISE | _single_ops(maximum="arith.maxsi", minimum="arith.minsi"),
    "unsigned": _BITWISE | _single_ops(maximum="arith.maxui", minimum="arith.minui"),
    "pred": {
        **_BITWISE,
        "not": operator.invert,
        **dict.fromkeys(("add", "maximum"), operator.or_),
        **dict.fromkeys(("multiply", "minimum"), operator.and_),
    },
}

_WRAPPING: dict[str, Rule] = {**_ARITHMETIC, "not": operator.invert}

#: Integer rules that take the type first, and whose result wraps.
_TYPED: dict[str, Rule] = {
    "divide": integers.divide,
    "remainder": integers.remainder,
    "power": integers.power,
    "mulhi": integers.mulhi,
    "abs": integers.absolute,
    "sign": integers.sign,
    "shift_left": integers.shift_left,
    "shift_right_logical": integers.shift_right_logical,
    "shift_right_arithmetic": integers.shift_right_arithmetic,
    "popcnt": integers.popcnt,
    "count_leading_zeros": integers.count_leading_zeros,
}


def _next_after(t: ElementType, x: Expr, toward: Expr) -> Expr:
    """Floats of one sign have their bits in order, so it is one more or one less in those."""
    start, goal, bits = to_real(x, t), to_real(toward, t), as_bits(x)
    sign = FORMATS[t.mlir].signed << t.bits - 1
    shrinks = compare("olt", start, goal) ^ compare("ogt", start, 0)
    stepped = bits + select(shrinks, constant(-1, bits.type), 1)
    if sign and not FORMATS[t.mlir].has_negative_zero:
        stepped = select(compare("eq", stepped, sign), 0, stepped)  # That pattern is NaN.
    stepped = select(compare("oeq", start, 0), as_bits(toward) & sign | 1, stepped)
    unmoved = select(compare("uno", start, start), x, toward)
    return select(compare("one", start, goal), cast("arith.bitcast", stepped, x.type), unmoved)


def closed(op: str, t: ElementType, *values: Expr) -> Expr:
    """An op whose operands and result all have type `t`."""
    if op == "fma" and is_narrow_float(t):  # Going through an f32 result would round twice.
        return from_real(exact.fma_to_odd(*[to_real(value, t) for value in values]), t)
    if op == "next_after":
        return _next_after(t, *values)
    if t.is_float and op in _FLOAT:
        return from_real(_FLOAT[op](*[to_real(value, t) for value in values]), t)
    if op in _CLOSED.get(t.kind, ()):
        return _CLOSED[t.kind][op](*values)
    if t.is_integer and op in _WRAPPING:
        return wrap(_WRAPPING[op](*values), t)
    if t.is_integer and op in _TYPED:
        return wrap(_TYPED[op](t, *values), t)
    raise Unimplemented(f"'hlo.{op}' op has no lowering for {t}")


def total_order_key(value: Expr, t: ElementType) -> Expr:
    """A signed integer that orders as the value does in the total order."""
    if t is PRED:
        return resize(value, "i8", signed=False)
    if t.kind == "signed":
        return value
    bits, width = as_bits(value), bit_width(value.type)
    top = 1 << (width - 1)
    if not t.is_float or not FORMATS[t.mlir].signed:
        return bits ^ top
    if t.bits < width:
        bits <<= width - t.bits
    negative = apply("arith.shrsi", bits, width - 1)
    key = bits ^ (negative & (top - 1))
    if FORMATS[t.mlir].has_negative_zero:
        return key
    return select(compare("eq", bits, top), top, key - negative)  # That pattern is -NaN.


def ordered(t: ElementType, x: Expr, y: Expr, *, direction: str, total_order: bool = False) -> Expr:
    """Whether two values of type `t` compare in this direction."""
    relation = direction.lower()
    if t.is_float and not total_order:
        return compare("une" if relation == "ne" else f"o{relation}", to_real(x, t), to_real(y, t))
    if t.is_float:
        x, y = total_order_key(x, t), total_order_key(y, t)
    if relation in ("eq", "ne"):
        return compare(relation, x, y)
    return compare(("u" if t.kind in ("pred", "unsigned") else "s") + relation, x, y)
