"""Proves run-time sizes equal, by bringing the integer scalars that give them to a normal form."""

from collections.abc import Callable, Hashable

from hlox_dialect import ops
from hlox_dialect.element_types import S64
from hlox_dialect.graph import Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import integer_range, known_scalar
from hlox_lowering.graph.tensor.sizes import (
    Atom,
    Dim,
    Size,
    span,
    substituted,
    symbol,
    symbols_in,
    terms_of,
)

#: A polynomial of unknowns, which are symbols.
Form = Size
Interval = tuple[int, int]

#: A longer polynomial becomes an unknown, so that repeated squaring cannot take long.
_MOST_TERMS = 16
_HIGHEST_DEGREE = 8


def is_integer_scalar(node: Node) -> bool:
    return node.shape.is_array and not node.shape.dims and node.shape.element_type.is_integer


class Unknowns:
    """Those of one program. Each has a node that only tells its age."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, Form] = {}
        #: Tighter than what follows term by term.
        self.narrowed: dict[Form, Interval] = {}

    def get(self, key: Hashable, low: int, high: int) -> Form:
        if key not in self._by_key:
            stand_in = ops.parameter(number=0, shape=Shape.array(S64))
            self._by_key[key] = symbol(stand_in, low, high)
        return self._by_key[key]

    def interval(self, form: Form) -> Interval:
        return self.narrowed.get(form) or span(form)

    def least(self, a: Form, b: Form) -> Form:
        """As `a - max(a - b, 0)`, so that the parts of an axis add up to it again."""
        if isinstance(gap := a - b, Dim) and gap.terms[0][1] < 0:
            return self.least(b, a)
        (a_low, a_high), (b_low, b_high), (low, high) = map(self.interval, (a, b, gap))
        if high <= 0 or a_high <= b_low:
            return a
        if low >= 0 or b_high <= a_low:
            return b
        made = a - self.get(("excess", gap), 0, high)
        self.narrowed[made] = min(a_low, b_low), min(a_high, b_high)
        return made

    def greatest(self, a: Form, b: Form) -> Form:
        made = a + b - self.least(a, b)
        (a_low, a_high), (b_low, b_high) = map(self.interval, (a, b))
        if made not in (a, b):
            self.narrowed[made] = max(a_low, b_low), max(a_high, b_high)
        return made

    def quotient(self, a: Form, b: Form) -> Form | None:
        (low, high), (divisor, largest) = self.interval(a), self.interval(b)
        if divisor != largest or divisor <= 0 or low < 0:
            return None
        if all(factor % divisor == 0 for _, factor in terms_of(a)):
            return a // divisor
        return self.get(("quotient", a, divisor), low // divisor, high // divisor)


class Facts:
    """What is known in one run of a function: in its callers, and from its own checks so far."""

    def __init__(self, outer: "Facts | None" = None) -> None:
        self.unknowns: Unknowns = outer.unknowns if outer else Unknowns()
        self.forms: dict[Node, Form] = {}
        self._solved: dict[Atom, Form] = dict(outer._solved) if outer else {}
        self._zeros: set[Form] = set(outer._zeros) if outer else set()

    def form(self, node: Node) -> Form:
        if node not in self.forms:
            whole, made = integer_range(node.shape.element_type), self._computed(node)
            if made is None or not _is_small(made) or not self._fits(made, whole):
                made = self.unknowns.get(object(), whole[0], whole[-1])
            self.forms[node] = made
        return self.resolved(self.forms[node])

    def resolved(self, form: Form) -> Form:
        while any(x in self._solved for x in symbols_in(form)):
            form = substituted(form, self._solved.get)
        return form

    def learn_equal(self, a: Node, b: Node) -> bool:
        """Takes them to be equal from here on. Returns whether that is news."""
        gap = self.form(a) - self.form(b)
        if gap == 0 or gap in self._zeros:
            return False
        self._zeros |= {gap, -gap}
        alone = [(x, n) for x, n in terms_of(gap) if len(x) == abs(n) == 1]
        if alone and all(len(unknowns) <= 1 for unknowns, _ in terms_of(gap)):
            (newest,), factor = alone[-1]
            self._solved[newest] = (Dim((alone[-1],)) - gap) * factor
        return True

    def _fits(self, form: Form, whole: range) -> bool:
        """Arithmetic that may wrap around is not that of polynomials."""
        return all(end in whole for end in self.unknowns.interval(form))

    def _computed(self, node: Node) -> Form | None:
        if (value := known_scalar(node)) is not None:
            return int(value)
        if node.op not in _FOLLOWED or not all(map(is_integer_scalar, node.operands)):
            return None
        return _FOLLOWED[node.op](self.unknowns, *map(self.form, node.operands))


def _is_small(form: Form) -> bool:
    terms = terms_of(form)
    return len(terms) <= _MOST_TERMS and all(len(x) <= _HIGHEST_DEGREE for x, _ in terms)


_FOLLOWED: dict[str, Callable[..., Form | None]] = {
    "convert": lambda _, a: a,
    "broadcast": lambda _, a: a,
    "reshape": lambda _, a: a,
    "add": lambda _, a, b: a + b,
    "subtract": lambda _, a, b: a - b,
    "multiply": lambda _, a, b: a * b,
    "divide": Unknowns.quotient,
    "minimum": Unknowns.least,
    "maximum": Unknowns.greatest,
}
