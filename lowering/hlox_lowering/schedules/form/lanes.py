"""Vector expressions.

An expression is a vector when it depends on a *lane* variable, so to vectorize a loop is to
substitute `start + lane` for its variable.
"""

import itertools
from collections.abc import Sequence

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, Variable, compare, post_order
from hlox_lowering.scalar.pool import memoized


class Lane(Variable):
    """The lane number in a vector of `width`, of which only the first `extent` touch memory."""

    __slots__ = ("width",)
    width: int


class Shuffle(Expr):
    __slots__ = ("picks",)
    picks: tuple[int, ...]

    def _find_vars(self) -> frozenset[Variable]:
        own = (lanes(len(self.picks)),) if len(self.picks) > 1 else ()
        return frozenset((*(x for x in super()._find_vars() if not isinstance(x, Lane)), *own))


@memoized
def lanes(width: int, active: int | None = None) -> Lane:
    return Lane.make("var", "index", (), "lane", active or width, width)


def lane_of(expr: Expr) -> Lane | None:
    for var in expr.vars:
        if type(var) is Lane:
            return var
    return None


def width_of(expr: Expr) -> int:
    lane = lane_of(expr)
    return lane.width if lane else 1


def type_of(expr: Expr) -> str:
    lane = lane_of(expr)
    return f"vector<{lane.width}x{expr.type}>" if lane else expr.type


def power_of_two_above(size: int) -> int:
    return 1 << (size - 1).bit_length()


def at_lane(expr: Expr, number: int) -> Expr:
    """The scalar expression of one lane."""
    lane = lane_of(expr)
    return index.substitute([expr], {lane: index.as_index(number)})[0] if lane else expr


def splat(expr: Expr, width: int) -> Expr:
    """The expression as a vector, if the width is more than one."""
    if width == 1 or lane_of(expr):
        return expr
    return Expr.make("splat", expr.type, (expr, lanes(width)))


def shuffle(first: Expr, second: Expr, picks: Sequence[int]) -> Expr:
    """Lanes of two equally wide vectors, numbered through both. One pick gives a scalar."""
    return Shuffle.make("shuffle", first.type, (first, second), tuple(picks))


def transposed(rows: Sequence[Expr]) -> list[Expr]:
    """A square of vectors, transposed by swapping ever smaller blocks across its diagonal."""
    rows, size = list(rows), len(rows)
    block = size // 2
    while block:
        low = [lane + (size - block) * bool(lane & block) for lane in range(size)]
        high = [pick + block for pick in low]
        for row in (row for row in range(size) if not row & block):
            pair = rows[row], rows[row + block]
            rows[row], rows[row + block] = shuffle(*pair, low), shuffle(*pair, high)
        block //= 2
    return rows


def _integer_type(position: Expr) -> str:
    steps = post_order([position], lambda expr: expr.type != "index")
    return "i32" if max(map(abs, itertools.chain(*map(index.bounds, steps)))) < 2**31 else "i64"


def as_integers(position: Expr, type: str | None = None) -> Expr:
    """An index as an integer, or a vector of them: by default i32, if that holds every step."""
    type = type or _integer_type(position)
    if lane_of(position):
        return Expr.make("vector_index", type, (position,))
    return index.as_integer(position, type)


def is_below(position: Expr, limit: int) -> Expr:
    """Whether the index is in [0, limit)."""
    return compare("ult", as_integers(position), limit)


@memoized
def without_guards(position: Expr, var: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    """The index with the `within` limits along `var` taken off, and the tests that they made."""
    parts, offset = index.terms(position)
    guards: list[Expr] = []
    pairs = []
    for atom, factor in parts.items():
        if isinstance(atom, index.Clamp) and atom.op == "within" and var in atom.vars:
            inner, more = without_guards(atom.args[0], var)
            guards += [*more, is_below(inner, atom.greatest + 1)]
            atom = inner
        pairs.append((atom, factor))
    return (index.linear(pairs, offset) if guards else position), tuple(guards)
