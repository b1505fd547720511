"""What the functions that sum a series or a continued fraction share. They compute in f64."""

import math
from collections.abc import Callable, Sequence

from hlox import ops
from hlox._builder.broadcasting import binary_operands
from hlox._builder.builder import Op, Operand, alike
from hlox.lib import arithmetic
from hlox.lib.loops import while_loop
from hlox_dialect.element_types import ElementType
from hlox_dialect.ops.checks import check_kind, check_same_type

#: A series of the gamma function takes about 9 √a steps, so this allows an a of 10^10.
MOST_STEPS = 1_000_000


def in_f64(name: str, *operands: Operand) -> tuple[ElementType, list[Op]]:
    """The operands' float type, and their values as f64 arrays of one shape."""
    arrays = alike(*operands)
    check_same_type(*(x.shape for x in arrays))
    check_kind(arrays[0].shape, ("float",), "operands")
    widest = arrays[0]
    for x in arrays[1:]:
        widest = binary_operands(name, widest, x, ())[0]
    spread = [binary_operands(name, x, widest, ())[0] for x in arrays]
    return widest.shape.element_type, [ops.convert_element_type(x, "f64") for x in spread]


def tolerance(type: ElementType) -> float:
    """A term that changes a sum by less than this part of it can be the last."""
    return 2.0**-52 if type.bits == 64 else 2.0**-32


def iterate(
    step: Callable[..., tuple[Op, Sequence[Op]]],
    is_wanted: Op,
    start: Sequence[Op],
    fixed: Sequence[Op],
) -> list[Op]:
    """Repeats `is_unfinished, values = step(n, *values, *fixed)` for n = 1, 2 and so on.

    Each element stops by itself, so it does not depend on the others. One that never does is NaN.
    """
    count = len(start)

    def body(n: Op, is_active: Op, *values: Op) -> list[Op]:
        is_unfinished, new = step(n, *values)
        kept = [ops.select(is_active, x, old) for x, old in zip(new, values[:count], strict=True)]
        return [n + 1, is_active & is_unfinished, *kept, *values[count:]]

    _, is_active, *values = while_loop(
        lambda n, is_active, *_: (n <= MOST_STEPS) & arithmetic.any(is_active),
        body,
        [is_wanted.builder.constant(1, "f64"), is_wanted, *start, *fixed],
    )
    return [ops.select(is_active, math.nan, x) for x in values[:count]]


def away_from_zero(x: Op) -> Op:
    """Lentz's guard for the denominators of a continued fraction."""
    return ops.select(abs(x) < 1e-150, 1e-150, x)
