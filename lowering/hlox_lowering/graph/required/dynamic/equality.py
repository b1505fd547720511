"""Proves run-time sizes equal, by bringing the integer scalars that give them to a normal form."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable

from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import integer_range, known_scalar

#: A polynomial: each term is the numbers of the unknowns that it multiplies, and a factor.
Form = frozenset[tuple[tuple[int, ...], int]]
Interval = tuple[int, int]

#: A longer polynomial becomes an unknown, so that repeated squaring cannot take long.
_MOST_TERMS = 16
_HIGHEST_DEGREE = 8


def _sum(terms: Iterable[tuple[tuple[int, ...], int]]) -> Form:
    total: Counter[tuple[int, ...]] = Counter()
    for unknowns, factor in terms:
        total[unknowns] += factor
    return frozenset(term for term in total.items() if term[1])


def _number(value: int) -> Form:
    return _sum([((), value)])


def _plus(a: Form, b: Form, sign: int = 1) -> Form:
    return _sum([*a, *((unknowns, sign * factor) for unknowns, factor in b)])


def _times(a: Form, b: Form) -> Form:
    return _sum((tuple(sorted(x + y)), m * n) for (x, m), (y, n) in itertools.product(a, b))


def is_integer_scalar(node: Node) -> bool:
    return node.shape.is_array and not node.shape.dims and node.shape.element_type.is_integer


class Unknowns:
    """Those of one program, numbered in the order in which they are met."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, Form] = {}
        self._intervals: list[Interval] = []
        #: Tighter than what follows term by term.
        self.narrowed: dict[Form, Interval] = {}

    def __len__(self) -> int:
        return len(self._intervals)

    def get(self, key: Hashable, low: int, high: int) -> Form:
        if key not in self._by_key:
            self._by_key[key] = frozenset([((len(self),), 1)])
            self._intervals.append((low, high))
        return self._by_key[key]

    def interval(self, form: Form) -> Interval:
        if form in self.narrowed:
            return self.narrowed[form]
        low = high = 0
        for unknowns, factor in form:
            corners = itertools.product(*(self._intervals[x] for x in unknowns))
            ends = [factor * math.prod(corner) for corner in corners]
            low, high = low + min(ends), high + max(ends)
        return low, high

    def least(self, a: Form, b: Form) -> Form:
        """As `a - max(a - b, 0)`, so that the parts of an axis add up to it again."""
        if (gap := _plus(a, b, -1)) and max(gap)[1] < 0:
            return self.least(b, a)
        (a_low, a_high), (b_low, b_high), (low, high) = map(self.interval, (a, b, gap))
        if high <= 0 or a_high <= b_low:
            return a
        if low >= 0 or b_high <= a_low:
            return b
        made = _plus(a, self.get(("excess", gap), 0, high), -1)
        self.narrowed[made] = min(a_low, b_low), min(a_high, b_high)
        return made

    def greatest(self, a: Form, b: Form) -> Form:
        made = _plus(_plus(a, b), self.least(a, b), -1)
        (a_low, a_high), (b_low, b_high) = map(self.interval, (a, b))
        if made not in (a, b):
            self.narrowed[made] = max(a_low, b_low), max(a_high, b_high)
        return made

    def quotient(self, a: Form, b: Form) -> Form | None:
        (low, high), (divisor, largest) = self.interval(a), self.interval(b)
        if divisor != largest or divisor <= 0 or low < 0:
            return None
        if all(factor % divisor == 0 for _, factor in a):
            return _sum((unknowns, factor // divisor) for unknowns, factor in a)
        return self.get(("quotient", a, divisor), low // divisor, high // divisor)


class Facts:
    """What is known in one run of a function: in its callers, and from its own checks so far."""

    def __init__(self, outer: "Facts | None" = None) -> None:
        self.unknowns: Unknowns = outer.unknowns if outer else Unknowns()
        self.forms: dict[Node, Form] = {}
        self._solved: dict[int, Form] = dict(outer._solved) if outer else {}
        self._zeros: set[Form] = set(outer._zeros) if outer else set()

    def form(self, node: Node) -> Form:
        if node not in self.forms:
            whole, made = integer_range(node.shape.element_type), self._computed(node)
            if made is None or not _is_small(made) or not self._fits(made, whole):
                made = self.unknowns.get(object(), whole[0], whole[-1])
            self.forms[node] = made
        return self.resolved(self.forms[node])

    def resolved(self, form: Form) -> Form:
        if not any(x in self._solved for unknowns, _ in form for x in unknowns):
            return form
        total = _number(0)
        for unknowns, factor in form:
            term = _number(factor)
            for x in unknowns:
                term = _times(term, self._solved.get(x, frozenset([((x,), 1)])))
            total = _plus(total, term)
        return self.resolved(total)

    def learn_equal(self, a: Node, b: Node) -> bool:
        """Takes them to be equal from here on. Returns whether that is news."""
        gap = _plus(self.form(a), self.form(b), -1)
        if not gap or gap in self._zeros:
            return False
        self._zeros |= {gap, _times(gap, _number(-1))}
        counts = Counter(x for unknowns, _ in gap for x in unknowns)
        alone = [(x, n) for x, n in gap if len(x) == abs(n) == 1 == counts[x[0]]]
        if alone and all(len(unknowns) <= 1 for unknowns, _ in gap):
            (newest,), factor = term = max(alone)
            self._solved[newest] = _times(gap - {term}, _number(-factor))
        return True

    def _fits(self, form: Form, whole: range) -> bool:
        """Arithmetic that may wrap around is not that of polynomials."""
        return all(end in whole for end in self.unknowns.interval(form))

    def _computed(self, node: Node) -> Form | None:
        if (value := known_scalar(node)) is not None:
            return _number(int(value))
        if node.op not in _FOLLOWED or not all(map(is_integer_scalar, node.operands)):
            return None
        return _FOLLOWED[node.op](self.unknowns, *map(self.form, node.operands))


def _is_small(form: Form) -> bool:
    return len(form) <= _MOST_TERMS and all(len(x) <= _HIGHEST_DEGREE for x, _ in form)


_FOLLOWED: dict[str, Callable[..., Form | None]] = {
    "convert": lambda _, a: a,
    "broadcast": lambda _, a: a,
    "reshape": lambda _, a: a,
    "add": lambda _, a, b: _plus(a, b),
    "subtract": lambda _, a, b: _plus(a, b, -1),
    "multiply": lambda _, a, b: _times(a, b),
    "divide": Unknowns.quotient,
    "minimum": Unknowns.least,
    "maximum": Unknowns.greatest,
}
