"""Gives `Op` its Python operators. They are made of ops, which are in turn made of `Op`."""

from collections.abc import Callable

from hlox._builder.builder import Op, Operand, operation
from hlox.ops import _elementwise, _linear_algebra
from hlox.ops._subscripts import subscript

_ARITHMETIC: dict[str, Callable[..., Op]] = {
    "add": _elementwise.add,
    "sub": _elementwise.sub,
    "mul": _elementwise.mul,
    "truediv": _elementwise.div,
    "mod": _elementwise.rem,
    "pow": _elementwise.pow,
    "matmul": _linear_algebra.dot,
    "and": _elementwise.and_,
    "or": _elementwise.or_,
    "xor": _elementwise.xor,
    "lshift": _elementwise.shift_left,
    "rshift": _elementwise.shift_right,
}
_WITHOUT_REFLECTION: dict[str, Callable[..., Op]] = {
    "lt": _elementwise.lt,
    "le": _elementwise.le,
    "gt": _elementwise.gt,
    "ge": _elementwise.ge,
    "eq": _elementwise.eq,
    "ne": _elementwise.ne,
    "neg": _elementwise.neg,
    "abs": _elementwise.abs,
    "invert": _elementwise.not_,
    "getitem": operation(subscript),
}


def _reflected(function: Callable[..., Op]) -> Callable[[Op, Operand], Op]:
    return lambda self, other: function(other, self)


for name, function in (_ARITHMETIC | _WITHOUT_REFLECTION).items():
    setattr(Op, f"__{name}__", function)
for name, function in _ARITHMETIC.items():
    setattr(Op, f"__r{name}__", _reflected(function))
