"""Puts the costly arm of a select behind a branch, which vectors skip when no lane takes the arm.

Special functions are written as a select between the formulas for several ranges, and most data
lies in one of them.
"""

from collections import Counter

from hlox_lowering.scalar.expr import Compare, Expr, bit_width, from_bits, post_order, rarely
from hlox_lowering.scalar.index import rebuild

#: An arm of this many instructions takes about as long as a mispredicted branch.
_COSTLY_ARM = 24
#: As many as a complex number has parts.
_MOST_REPEATS = 2
_FUNCTION_COST = 16
_DIVISION_COST = 4
_DIVISIONS = ("arith.divf", "arith.remf", "math.sqrt", "math.rsqrt")
_ONE_INSTRUCTION = (
    "math.fma", "math.absf", "math.absi", "math.copysign", "math.floor", "math.ceil", "math.trunc",
    "math.round", "math.roundeven", "math.ctpop", "math.ctlz", "math.cttz",
)  # fmt: skip


def with_branches(roots: list[Expr]) -> list[Expr]:
    order = post_order(roots)
    selects = [expr for expr in order if expr.op == "arith.select" and expr.is_float]
    if not selects:
        return roots
    # NaN is so rare that its selects may each repeat, in their branches, the work that they share.
    on_nan: dict[Expr, list[Expr]] = {}
    for expr in selects:
        if _tests_for_nan(expr.args[0]):
            on_nan.setdefault(expr.args[0], []).append(expr.args[1])
    uses = Counter([*roots, *(arg for expr in order for arg in expr.args)])
    # Branches do not nest: what has one is computed before any later branch that needs it.
    branched = {expr for expr in order if expr.op == "rarely"}
    new: dict[Expr, Expr] = {}

    def inputs_if_costly(user: Expr, arms: list[Expr]) -> list[Expr] | None:
        cost, inputs = _private_part(user, arms, uses, branched)
        ready = [new[x] for x in inputs if x in new and x.vars <= user.vars]
        return ready if cost >= _COSTLY_ARM else None

    def with_branch(expr: Expr) -> Expr | None:
        condition, if_true, if_false = (new[arg] for arg in expr.args)
        alike = on_nan.get(expr.args[0], [])
        for_true = inputs_if_costly(
            expr, alike if 0 < len(alike) <= _MOST_REPEATS else [expr.args[1]]
        )
        for_false = inputs_if_costly(expr, [expr.args[2]])
        if for_true is None and for_false is None:
            return None
        branched.add(expr)
        if for_false is not None:
            otherwise = if_true if for_true is None else from_bits(0, expr.type)
            if_false = rarely(~condition, if_false, otherwise, *for_false)
        return if_false if for_true is None else rarely(condition, if_true, if_false, *for_true)

    for expr in order:
        is_select = expr.op == "arith.select" and expr.is_float
        made = with_branch(expr) if is_select else None
        new[expr] = made or rebuild(expr, [new[arg] for arg in expr.args])
    return [new[root] for root in roots]


def _tests_for_nan(condition: Expr) -> bool:
    if condition.op == "arith.cmpi" and condition.args[0].op == "arith.extui":
        condition = condition.args[0].args[0]  # It was stored, before two nests were merged.
    tests = condition.args if condition.op in ("arith.andi", "arith.ori") else (condition,)
    return all(
        isinstance(t, Compare) and t.predicate == "une" and t.args[0] is t.args[1] for t in tests
    )


def _private_part(
    user: Expr, arms: list[Expr], uses: Counter[Expr], branched: set[Expr]
) -> tuple[int, list[Expr]]:
    """The cost of what is computed for these uses of the arms alone, and what that reads."""
    cost, seen, waiting = 0, Counter[Expr](), list(arms)
    inputs: dict[Expr, None] = {}
    while waiting:
        expr = waiting.pop()
        # These become part of their users, and are never computed by themselves.
        if (
            expr.is_constant
            or expr.type == "index"
            or (expr.is_float and bit_width(expr.type) < 32)
        ):
            continue
        seen[expr] += 1
        inputs[expr] = None
        is_arithmetic = expr.op.startswith(("arith.", "math.")) and expr not in branched
        if is_arithmetic and seen[expr] == uses[expr] and expr.vars == user.vars:
            del inputs[expr]
            cost += _cost(expr)
            waiting += expr.args
    return cost, list(inputs)


def _cost(expr: Expr) -> int:
    if expr.op in _DIVISIONS:
        return _DIVISION_COST
    return _FUNCTION_COST if expr.op.startswith("math.") and expr.op not in _ONE_INSTRUCTION else 1
