"""Integers as sums of other integers, modulo 2**32, by which run-time indices can be compared."""

from collections import Counter

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, value_of

#: The factor of each integer that is no sum itself. None stands for 1.
Linear = dict[Expr | None, int]

#: Numbers below this that are equal modulo 2**32 are equal, and so are their differences.
LARGEST_EXACT = 1 << 29
#: Index arithmetic is shallow, and a search of all paths through it must stay quick.
_DEEPEST = 8
_SIGNS = {
    "arith.addi": (1, 1),
    "arith.subi": (1, -1),
    **dict.fromkeys(("arith.extsi", "arith.extui", "arith.trunci"), (1,)),
}


def combined(*multiples: tuple[Linear, int]) -> Linear:
    total = Counter[Expr | None]()
    for terms, factor in multiples:
        total.update({atom: factor * own for atom, own in terms.items()})
    return {atom: factor for atom, factor in total.items() if factor}


def as_linear(expr: Expr, depth: int = 0) -> Linear:
    if depth == _DEEPEST or any(x.type not in ("i32", "i64") for x in (expr, *expr.args)):
        return {expr: 1}
    if expr.is_constant:
        return {None: value_of(expr)}
    if expr.op == "arith.muli" and any(x.is_constant for x in expr.args):
        other, number = sorted(expr.args, key=lambda x: x.is_constant)
        return combined((as_linear(other, depth + 1), value_of(number)))
    if expr.op not in _SIGNS:
        return {expr: 1}
    return combined(
        *zip((as_linear(x, depth + 1) for x in expr.args), _SIGNS[expr.op], strict=True)
    )


def are_apart(first: Expr, second: Expr) -> bool:
    """Whether the positions share no value, at any two points of their loops."""
    origins, rests = [], []
    for position in (first, second):
        parts, offset = index.terms(position)
        fixed = {x: f for x, f in parts.items() if x.op == "proven" and not x.vars}
        origins.append(combined(*((as_linear(x.args[0]), f) for x, f in fixed.items())))
        rests.append(
            index.bounds(index.linear((x for x in parts.items() if x[0] not in fixed), offset))
        )
    distance = combined((origins[0], 1), (origins[1], -1))
    ahead = distance.pop(None, 0)
    if distance or max(abs(ahead), index.bounds(first)[1], index.bounds(second)[1]) > LARGEST_EXACT:
        return False
    return rests[0][0] + ahead > rests[1][1] or rests[0][1] + ahead < rests[1][0]
