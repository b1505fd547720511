"""Arithmetic, logic and activations."""

import math
from collections.abc import Callable
from functools import partial, reduce, wraps
from typing import Any

from hlox._importers.onnx.table import one_of, reads
from hlox_dialect import ops
from hlox_dialect.declaration import OPS, OpDef
from hlox_dialect.element_types import F64, PRED
from hlox_lowering.graph.tensor import (
    Tensor,
    elementwise,
    function,
    maximum,
    minimum,
    networks,
    where,
)
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.values import known

_SAME = {
    "Acos": "acos", "Acosh": "acosh", "Asin": "asin", "Asinh": "asinh", "Atan": "atan",
    "Atanh": "atanh", "Ceil": "ceil", "Cos": "cosine", "Cosh": "cosh", "Erf": "erf",
    "Exp": "exponential", "Expm1": "exponential_minus_one", "Floor": "floor", "Log": "log",
    "Log1p": "log_plus_one", "Neg": "negate", "Not": "not", "BitwiseNot": "not",
    "Round": "round_nearest_even", "Sigmoid": "logistic", "Sin": "sine", "Sinh": "sinh",
    "Sqrt": "sqrt", "Tan": "tan", "Tanh": "tanh", "Add": "add", "Sub": "subtract",
    "Mul": "multiply", "Div": "divide", "And": "and", "Or": "or", "Xor": "xor",
    "BitwiseAnd": "and", "BitwiseOr": "or", "BitwiseXor": "xor", "Where": "select",
}  # fmt: skip
for _name, _op in _SAME.items():
    reads(_name)(function(_op))

_ORDERS = {
    "Equal": "EQ",
    "Less": "LT",
    "LessOrEqual": "LE",
    "Greater": "GT",
    "GreaterOrEqual": "GE",
}
for _name, _order in _ORDERS.items():
    reads(_name)(
        partial(lambda order, a, b: elementwise(ops.compare, a, b, direction=order), _order)
    )


def _folding(op: OpDef, *xs: Tensor) -> Tensor:
    return reduce(partial(elementwise, op), xs)


for _name, _op in {"Max": "maximum", "Min": "minimum", "Sum": "add"}.items():
    reads(_name)(partial(_folding, OPS[_op]))

exp, expm1, tanh, logistic = map(
    function, ("exponential", "exponential_minus_one", "tanh", "logistic")
)

reads("Mean")(lambda *xs: _folding(ops.add, *xs) / len(xs))
reads("Abs")(lambda x: x if x.type.kind == "unsigned" else abs(x))
reads("Sign")(lambda x: minimum(x, 1) if x.type.kind == "unsigned" else elementwise(ops.sign, x))
reads("Reciprocal")(lambda x: 1 / x)
reads("IsNaN")(lambda x: x != x)
reads("Relu")(lambda x: maximum(x, 0))
reads("PRelu")(lambda x, slope: where(x < 0, x * slope, x))


@reads("IsInf")
def _is_infinite(x: Tensor, *, detect_negative: int = 1, detect_positive: int = 1) -> Tensor:
    x, none = widened(x), x.astype(PRED).splat(False)
    return (x == -math.inf if detect_negative else none) | (
        x == math.inf if detect_positive else none
    )


@reads("Pow")
def _power(x: Tensor, y: Tensor) -> Tensor:
    exponent = known(y) if y.size == 1 and y.rank <= x.rank else None
    if exponent is not None and exponent.item() in (2, 3):
        return reduce(Tensor.__mul__, [widened(x)] * int(exponent.item())).astype(x.type)
    wide = x.type if x.type is y.type or (x.type.is_integer and y.type.is_integer) else F64
    return elementwise(ops.power, x.astype(wide), y.astype(wide)).astype(x.type)


@reads("Mod")
def _modulo(a: Tensor, b: Tensor, *, fmod: int = 0) -> Tensor:
    rest = a % b
    if fmod or a.type.kind == "unsigned":
        return rest
    if a.type.is_integer:
        return where((rest != 0) & ((rest < 0) != (b < 0)), rest + b, rest)
    moved = where((rest < 0) != (b < 0), rest + b, rest)
    return where(rest == 0, where(b < 0, b.splat(-0.0), 0), moved)


@reads("BitShift")
def _shift(x: Tensor, count: Tensor, *, direction: str) -> Tensor:
    right = ops.shift_right_arithmetic if x.type.kind == "signed" else ops.shift_right_logical
    return elementwise(
        one_of({"LEFT": ops.shift_left, "RIGHT": right}, direction, "direction"), x, count
    )


@reads("Clip")
def _clip(x: Tensor, low: Tensor | None = None, high: Tensor | None = None) -> Tensor:
    x = maximum(x, low.reshape()) if low else x
    return minimum(x, high.reshape()) if high else x


def _activation(name: str, formula: Callable[..., Tensor]) -> None:
    @reads(name)
    @wraps(formula)
    def rule(x: Tensor, *others: Any, **attributes: Any) -> Tensor:
        return formula(widened(x), *others, **attributes).astype(x.type)


def _hard_sigmoid(x: Tensor, alpha: float = 0.2, beta: float = 0.5) -> Tensor:
    return minimum(maximum(x * alpha + beta, 0), 1)


def _selu(
    x: Tensor, alpha: float = 1.67326319217681884765625, gamma: float = 1.05070102214813232421875
) -> Tensor:
    return gamma * where(x > 0, x, alpha * expm1(x))


#: The recurrent and the fused operators name these too, and give their parameters in order.
ACTIVATIONS: dict[str, Any] = {
    "Celu": lambda x, alpha=1.0: where(x > 0, x, alpha * expm1(x / alpha)),
    "Elu": lambda x, alpha=1.0: where(x < 0, alpha * expm1(x), x),
    "HardSigmoid": _hard_sigmoid,
    "HardSwish": lambda x: x * _hard_sigmoid(x, 1 / 6),
    "LeakyRelu": lambda x, alpha=0.01: where(x < 0, x * alpha, x),
    "Mish": lambda x: x * tanh(networks.softplus(x)),
    "Selu": _selu,
    "Softplus": networks.softplus,
    "Softsign": lambda x: x / (1 + abs(x)),
    "Swish": lambda x, alpha=1.0: x * logistic(x * alpha),
    "ThresholdedRelu": lambda x, alpha=1.0: where(x > alpha, x, 0),
}
for _name, _formula in ACTIVATIONS.items():
    _activation(_name, _formula)
ACTIVATIONS |= {
    "Affine": lambda x, alpha=1.0, beta=0.0: x * alpha + beta,
    "Clip": lambda x, low, high: minimum(maximum(x, low), high),
    "Relu": lambda x: maximum(x, 0),
    "ScaledTanh": lambda x, alpha=1.0, beta=1.0: alpha * tanh(x * beta),
    "Sigmoid": lambda x: logistic(x),
    "Tanh": lambda x: tanh(x),
}


@reads("Gelu")
def _gelu(x: Tensor, *, approximate: str = "none") -> Tensor:
    return networks.gelu(
        x, approximate=one_of({"none": False, "tanh": True}, approximate, "approximate")
    )
