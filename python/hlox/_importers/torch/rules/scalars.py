"""Python's arithmetic on the numbers in a graph, and checks of them.

An int is a size, while a float or a bool that varies is a scalar `Tensor`.
"""

import operator
from collections.abc import Callable
from typing import Any

from hlox._importers.torch.rules import elementwise
from hlox._importers.torch.table import Call, Value, cast, number_type, rule, rules
from hlox_dialect.element_types import F64, PRED, S64
from hlox_lowering.graph.tensor import Tensor, maximum, minimum, sqrt, where
from hlox_lowering.graph.tensor.trace import require
from hlox_lowering.graph.tensor.values import sizes_in


def _number(out: Call, x: Tensor) -> Value:
    x = x.astype(number_type(out.example))
    return sizes_in(x)[0] if x.type is S64 else x


def _arithmetic(formula: Callable[..., Tensor], in_floats: bool = False) -> Callable[..., Value]:
    def apply(out: Call, *xs: Any) -> Value:
        has_float = any(x.type.is_float if isinstance(x, Tensor) else type(x) is float for x in xs)
        return _number(out, formula(*(cast(x, F64 if in_floats or has_float else S64) for x in xs)))

    return apply


_OPERATORS = "add sub mul neg eq ne lt le gt ge and_ or_ lshift abs"
_EXACT = {
    **{f"_operator::{name}": getattr(operator, name) for name in _OPERATORS.split()},
    "_operator::floordiv": elementwise.floor_divide,
    "_operator::mod": elementwise.remainder,
    "_operator::pow": elementwise.power,
    "_operator::pos torch::sym_int torch::sym_float math::trunc": lambda x: x,
    "torch::sym_max": maximum,
    "torch::sym_min": minimum,
    "torch::sym_not": lambda x: x == 0,
    "torch::sym_ite": lambda holds, a, b: where(holds != 0, a, b),
}
_OF_FLOATS = {
    "_operator::truediv": operator.truediv,
    "math::floor": elementwise.floor,
    "math::ceil": elementwise.ceil,
    "math::sqrt torch::_sym_sqrt": sqrt,
    "math::pow": elementwise.power,
}
rules({names: _arithmetic(formula) for names, formula in _EXACT.items()})
rules({names: _arithmetic(formula, in_floats=True) for names, formula in _OF_FLOATS.items()})
rules(
    {
        "_local_scalar_dense": lambda out, x: _number(out, x.reshape()),
        "sym_size.int": lambda out, x, axis: x.shape[axis],
        "sym_numel": lambda out, x: x.size,
        "_assert_tensor_metadata sym_constrain_range_for_size": lambda *_: None,
    }
)


@rule("_assert_scalar _assert_async")
def _assert(out: Call, holds: Value, message: str = "an assertion failed") -> None:
    require(cast(holds, PRED).node, message)
