"""Elementwise ops, with PyTorch's promotion of types."""

import math
import operator
from collections.abc import Callable
from typing import Any

from hlox import lib
from hlox._importers.torch.table import Call, Value, cast, library, rule, rules
from hlox_dialect.element_types import C64, F32, PRED, S64, ElementType, integer_type
from hlox_lowering.graph.tensor import Tensor, function, maximum, minimum, sqrt, where
from hlox_lowering.graph.tensor.promotion import common_type, widened
from hlox_lowering.graph.tensor.sizes import Dim
from hlox_lowering.graph.tensor.trace import require

exp, log, floor, ceil, sign, atan2, power, is_finite, round_even, complex_ = map(
    function,
    "exponential log floor ceil sign atan2 power is_finite round_nearest_even complex".split(),  # noqa: SIM905
)
_KINDS = {"pred": 0, "signed": 1, "unsigned": 1, "float": 2, "complex": 3}
_NUMBER_TYPES = {bool: PRED, int: S64, Dim: S64, float: F32, complex: C64}


def pointwise(table: dict[str, Callable[..., Tensor]]) -> None:
    """Registers functions whose operands all take the type of the result, for `prims` too."""

    def converting(formula: Callable[..., Tensor]) -> Callable[..., Tensor]:
        return lambda out, *xs: formula(*(None if x is None else cast(x, out.wide) for x in xs))

    for names, formula in table.items():
        also = " ".join(f"prims::{name}" for name in names.split() if "::" not in name)
        rule(f"{names} {also}")(converting(formula))


def promoted(*xs: Value) -> list[Tensor]:
    """A scalar counts only if it is of a higher kind than the arrays, and a number likewise."""
    tensors = [x for x in xs if isinstance(x, Tensor)]
    tiers = (
        [x.type for x in tensors if x.rank],
        [x.type for x in tensors if not x.rank],
        [_NUMBER_TYPES[type(x)] for x in xs if not isinstance(x, Tensor)],
    )
    found: ElementType = PRED
    for own in map(common_type, filter(None, tiers)):
        found = common_type([found, own]) if _KINDS[own.kind] > _KINDS[found.kind] else found
    return [cast(x, found) for x in xs]


def has_sign_bit(x: Tensor) -> Tensor:
    if x.type.is_float:
        return x.bitcast(integer_type(x.type.bits, signed=True)) < 0
    return x < 0


def truncated(x: Tensor) -> Tensor:
    return where(x < 0, ceil(x), floor(x))


def _divisor(b: Tensor) -> Tensor:
    if b.type.is_integer:
        require((b != 0).node, "ZeroDivisionError")
    return b


def remainder(a: Tensor, b: Tensor) -> Tensor:
    """With the sign of b."""
    rest = a % _divisor(b)
    return where((rest != 0) & ((rest < 0) != (b < 0)), rest + b, rest)


def floor_divide(a: Tensor, b: Tensor) -> Tensor:
    rest = a % _divisor(b)
    quotient = (a - rest) / b - ((rest != 0) & ((rest < 0) != (b < 0))).astype(a.type)
    if not a.type.is_float:
        return quotient
    return where(b == 0, a / b, where(quotient == 0, a / b * 0, round_even(quotient)))


def _of_floats(formula: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
    return lambda x: formula(x) if x.type.is_float else x


def _clamp(x: Tensor, low: Tensor | None, high: Tensor | None) -> Tensor:
    x = x if low is None else maximum(x, low)
    return x if high is None else minimum(x, high)


def _hypot(a: Tensor, b: Tensor) -> Tensor:
    return abs(complex_(a, b))


_SAME_NAMES = "log log2 sqrt rsqrt exp2 erf tan asin acos atan sinh cosh tanh asinh acosh atanh"
_SAME_NAMES += " atan2 lgamma digamma maximum minimum"
pointwise({name: function(name) for name in _SAME_NAMES.split()})
pointwise(
    {
        "exp": exp,
        "expm1": function("exponential_minus_one"),
        "log1p": function("log_plus_one"),
        "log10": lambda x: log(x) * (1 / math.log(10)),
        "sin": function("sine"),
        "cos": function("cosine"),
        "sigmoid": function("logistic"),
        "silu": lambda x: x * function("logistic")(x),
        "erfinv prims::erf_inv": function("erf_inv"),
        "floor": _of_floats(floor),
        "ceil": _of_floats(ceil),
        "trunc": _of_floats(truncated),
        "round.default prims::round": _of_floats(round_even),
        "sign": lambda x: (x > 0).astype(x.type) - (x < 0).astype(x.type) if x.type.bits > 1 else x,
        "neg": operator.neg,
        "reciprocal": lambda x: 1 / x,
        "relu": lambda x: maximum(x, 0),
        "mul": operator.mul,
        "prims::add": operator.add,
        "prims::sub": operator.sub,
        "prims::div": operator.truediv,
        "prims::pow": power,
        "prims::fma": lambda a, b, c: function("fma")(a, b, c) if a.type.is_float else a * b + c,
        "fmod": lambda a, b: a % _divisor(b),
        "remainder": remainder,
        "floor_divide": floor_divide,
        "fmax": lambda a, b: where(a != a, b, where(b != b, a, maximum(a, b))),
        "fmin": lambda a, b: where(a != a, b, where(b != b, a, minimum(a, b))),
        "hypot": _hypot,
        "copysign": lambda a, b: where(has_sign_bit(b), -abs(a), abs(a)),
        "clamp hardtanh": _clamp,
        "clamp_min": maximum,
        "clamp_max": minimum,
        "bitwise_and __and__": operator.and_,
        "bitwise_or __or__": operator.or_,
        "bitwise_xor __xor__": operator.xor,
        "bitwise_not": operator.invert,
        "bitwise_left_shift __lshift__ prims::shift_left": operator.lshift,
        "bitwise_right_shift __rshift__ prims::shift_right_arithmetic": lambda a, b: (
            function("shift_right_arithmetic")(a, b) if a.type.kind == "signed" else a >> b
        ),
        "_conj _conj_physical prims::conj prims::conj_physical": Tensor.conj,
        "_neg_view": operator.neg,
    }
)


def _comparison(compare: Callable[[Tensor, Tensor], Any]) -> Callable[..., Tensor]:
    return lambda out, a, b: compare(*promoted(a, b))


def _logical(combine: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda out, *xs: combine(*(cast(x, PRED) for x in xs))


rules({f"{x} prims::{x}": _comparison(getattr(operator, x)) for x in "eq ne lt le gt ge".split()})  # noqa: SIM905
rules(
    {
        "logical_and": _logical(operator.and_),
        "logical_or": _logical(operator.or_),
        "logical_xor": _logical(operator.xor),
        "logical_not": _logical(operator.invert),
        "abs prims::abs": lambda out, x: x if x.type.kind in ("unsigned", "pred") else abs(x),
        "isnan": lambda out, x: x != x,
        "prims::isfinite": lambda out, x: is_finite(x.real) & is_finite(x.imag),
        "signbit prims::signbit": lambda out, x: has_sign_bit(x),
        "where.self prims::where": lambda out, c, a, b: where(
            cast(c, PRED), cast(a, out.type), cast(b, out.type)
        ),
        "masked_fill": lambda out, x, mask, value: where(mask, cast(value, x.type), x),
        "nextafter prims::nextafter": lambda out, a, b: library(lib.next_after, *promoted(a, b)),
        "complex": lambda out, a, b: complex_(a, b),
        "polar": lambda out, r, t: complex_(r * function("cosine")(t), r * function("sine")(t)),
        "prims::real": lambda out, x: x.real,
        "prims::imag": lambda out, x: x.imag,
    }
)


def _scaled(out: Call, x: Value, alpha: Value) -> Tensor:
    is_one = not isinstance(alpha, Tensor) and alpha == 1
    return cast(x, out.wide) if is_one else cast(x, out.wide) * cast(alpha, out.wide)


rules(
    {
        "add": lambda out, a, b, alpha: cast(a, out.wide) + _scaled(out, b, alpha),
        "sub": lambda out, a, b, alpha: cast(a, out.wide) - _scaled(out, b, alpha),
    }
)


@rule("div")
def _divide(out: Call, a: Value, b: Value, mode: str | None = None) -> Tensor:
    a, b = cast(a, out.wide), cast(b, out.wide)
    if mode == "floor":
        return floor_divide(a, b)
    return _of_floats(truncated)(a / _divisor(b)) if mode else a / b


@rule("pow")
def _power(out: Call, x: Value, exponent: Value) -> Tensor:
    x = cast(x, out.wide)
    quick: dict[Any, Callable[[], Tensor]] = {
        1: lambda: x,
        2: lambda: x * x,
        3: lambda: x * x * x,
        0.5: lambda: sqrt(x),
        -0.5: lambda: 1 / sqrt(x),
        -1: lambda: 1 / x,
        -2: lambda: 1 / (x * x),
    }
    if not isinstance(exponent, Tensor) and exponent in quick and not x.type.is_integer:
        return quick[exponent]()
    return power(x, cast(exponent, out.wide))


@rule("round.decimals")
def _round(out: Call, x: Tensor, decimals: int) -> Tensor:
    x, scale = widened(x), 10.0 ** abs(decimals)
    return round_even(x / scale) * scale if decimals < 0 else round_even(x * scale) / scale


@rule("angle")
def _angle(out: Call, x: Tensor) -> Tensor:
    if x.type.is_complex:
        return atan2(x.imag, x.real)
    x = cast(x, out.wide)
    return where(x != x, x, (x < 0).astype(x.type) * math.pi)


@rule("frexp prims::frexp")
def _frexp(out: Call, x: Tensor) -> tuple[Tensor, Tensor]:
    x = widened(x)
    digits, bias = {32: (23, 127), 64: (52, 1023)}[x.type.bits]
    is_denormal, field = abs(x) < 2.0 ** (1 - bias), 2 * bias + 1
    bits = where(is_denormal, x * 2.0**digits, x).bitcast(integer_type(x.type.bits, signed=True))
    exponent = ((bits >> digits) & field) - (bias - 1) - is_denormal.astype(bits.type) * digits
    fraction = ((bits & ~(field << digits)) | ((bias - 1) << digits)).bitcast(x.type)
    is_plain = is_finite(x) & (x != 0)
    return where(is_plain, fraction, x), where(is_plain, exponent, 0)


@rule("hardshrink_backward softshrink_backward")
def _shrink_backward(out: Call, grad: Tensor, x: Tensor, limit: float) -> Tensor:
    return where(abs(x) <= limit, 0, grad)
