"""Sizes: integers, or polynomials of bounded symbols whose values only a run knows.

Equal polynomials compare equal, so `batch * length * 12 // batch` is `12 * length`.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, Union

from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Node

Size = Union[int, "Dim"]
Sizes = tuple[Size, ...]


@dataclass(frozen=True, eq=False)
class Symbol:
    """The value of an integer scalar node, which lies between `low` and `high`."""

    node: Node
    low: int
    high: int
    name: str
    #: Orders symbols by age, the same way in every run.
    serial: int = field(default_factory=itertools.count().__next__)

    @property
    def key(self) -> tuple[Any, ...]:
        return "", self.serial

    def __repr__(self) -> str:
        return self.name or f"<={self.high}"


@dataclass(frozen=True)
class Derived:
    """What no polynomial expresses."""

    op: Literal["floor", "min", "max"]
    a: Size
    b: Size
    low: int = field(compare=False)
    high: int = field(compare=False)

    @cached_property
    def key(self) -> tuple[Any, ...]:
        return self.op, _key(self.a), _key(self.b)

    def __repr__(self) -> str:
        return f"({self.a}) // ({self.b})" if self.op == "floor" else f"{self.op}{self.a, self.b}"


Atom = Symbol | Derived
#: A product of atoms, in the order of their keys, and its coefficient.
Term = tuple[tuple[Atom, ...], int]


def _on_sizes(method: Callable[[Any, Any], Any]) -> Callable[["Dim", Any], Any]:
    """Leaves other operands, such as tensors, to their own reflected operators."""

    def operator(self: "Dim", x: Any) -> Any:
        if isinstance(x, Dim):
            return method(self, x)
        return method(self, int(x)) if isinstance(x, Integral) else NotImplemented

    return operator


@dataclass(frozen=True, repr=False)
class Dim:
    """A size that is no constant. An order that its range does not settle raises an error."""

    #: Highest degree first.
    terms: tuple[Term, ...]

    __add__ = __radd__ = _on_sizes(lambda a, b: _polynomial((*a.terms, *terms_of(b))))
    __sub__ = _on_sizes(lambda a, b: a + -b)
    __rsub__ = _on_sizes(lambda a, b: -a + b)
    __mul__ = __rmul__ = _on_sizes(
        lambda a, b: _polynomial((x + y, m * n) for x, m in a.terms for y, n in terms_of(b))
    )
    __floordiv__ = _on_sizes(lambda a, b: _floor(a, b))
    __rfloordiv__ = _on_sizes(lambda a, b: _floor(b, a))
    __mod__ = _on_sizes(lambda a, b: a - a // b * b)
    __rmod__ = _on_sizes(lambda a, b: b - b // a * a)
    __le__ = _on_sizes(lambda a, b: _decided(a, b))
    __lt__ = _on_sizes(lambda a, b: _decided(a + 1, b))
    __ge__ = _on_sizes(lambda a, b: _decided(b, a))
    __gt__ = _on_sizes(lambda a, b: _decided(b + 1, a))

    def __neg__(self) -> Size:
        return self * -1

    @property
    def atom(self) -> Atom | None:
        """The atom that it is, if it is just one."""
        (atoms, factor), *others = self.terms
        return atoms[0] if len(atoms) == factor == 1 and not others else None

    @cached_property
    def range(self) -> tuple[int, int]:
        """No value lies outside these ends."""
        ends = [_product_range(*term) for term in self.terms]
        low, high = sum(x for x, _ in ends), sum(x for _, x in ends)
        # min(a, b) is one of a and b, and at most either: so is a sum with it as a term.
        for (atom, *others), factor in (term for term in self.terms if term[0]):
            if isinstance(atom, Derived) and atom.op != "floor" and not others and ends[1:]:
                rest = self - _of(atom) * factor
                lows, highs = zip(*(span(rest + x * factor) for x in (atom.a, atom.b)), strict=True)
                pick = min if (atom.op == "min") == (factor > 0) else max
                return max(low, pick(lows)), min(high, pick(highs))
        return low, high

    def __repr__(self) -> str:
        products = ([*[n] * (n != 1 or not atoms), *atoms] for atoms, n in self.terms)
        return " + ".join("*".join(map(str, x)) for x in products).replace("+ -", "- ")


def symbol(node: Node, low: int, high: int, name: str = "") -> Size:
    return _of(Symbol(node, low, high, name))


def span(size: Size) -> tuple[int, int]:
    return size.range if isinstance(size, Dim) else (size, size)


def bound(size: Size) -> int:
    """The greatest value that it may have."""
    return size.range[1] if isinstance(size, Dim) else size


def at_most(a: Size, b: Size) -> bool:
    """Whether a <= b is sure."""
    return bound(a - b) <= 0


def smaller(a: Size, b: Size) -> Size:
    return a if at_most(a, b) else b if at_most(b, a) else _extreme("min", a, b)


def larger(a: Size, b: Size) -> Size:
    return b if at_most(a, b) else a if at_most(b, a) else _extreme("max", a, b)


def clipped(size: Size, low: Size, high: Size) -> Size:
    return smaller(larger(size, low), high)


def ceiling(a: Size, b: Size) -> Size:
    """a / b, rounded up, for a positive b."""
    return (a + b - 1) // b


def product(sizes: Iterable[Size]) -> Size:
    return math.prod(sizes)


def terms_of(size: Size) -> tuple[Term, ...]:
    return size.terms if isinstance(size, Dim) else (((), size),) * bool(size)


def symbols_in(size: Size) -> Iterator[Symbol]:
    for atom in (atom for atoms, _ in terms_of(size) for atom in atoms):
        yield from (
            (atom,) if isinstance(atom, Symbol) else (*symbols_in(atom.a), *symbols_in(atom.b))
        )


def substituted(size: Size, value_of: Callable[[Symbol], Size | None]) -> Size:
    """With each symbol replaced by its value, if it has one."""

    def new(atom: Atom) -> Size:
        if isinstance(atom, Symbol):
            return _of(atom) if (value := value_of(atom)) is None else value
        make = {"floor": _floor, "min": smaller, "max": larger}[atom.op]
        return make(substituted(atom.a, value_of), substituted(atom.b, value_of))

    return sum(n * product(map(new, atoms)) for atoms, n in terms_of(size))


def _of(atom: Atom) -> Size:
    return atom.low if atom.low == atom.high else Dim((((atom,), 1),))


def _key(size: Size) -> tuple[Any, ...]:
    return tuple((tuple(x.key for x in atoms), n) for atoms, n in terms_of(size))


def _polynomial(terms: Iterable[Term]) -> Size:
    sums = defaultdict[tuple[Atom, ...], int](int)
    for atoms, factor in terms:
        sums[tuple(sorted(atoms, key=lambda x: x.key))] += factor
    kept = [term for term in sums.items() if term[1]]
    kept.sort(key=lambda term: (-len(term[0]), [x.key for x in term[0]]))
    return Dim(tuple(kept)) if kept and kept[0][0] else sums[()]


def _product_range(atoms: tuple[Atom, ...], factor: int) -> tuple[int, int]:
    ends = [factor * math.prod(x) for x in itertools.product(*((a.low, a.high) for a in atoms))]
    return min(ends), max(ends)


def _decided(a: Size, b: Size) -> bool:
    if at_most(a, b) or at_most(b + 1, a):
        return at_most(a, b)
    raise Unimplemented(f"needs to know whether {a} <= {b}, which only a run can tell")


def _extreme(op: Literal["min", "max"], a: Size, b: Size) -> Size:
    low, high = map(min if op == "min" else max, span(a), span(b))
    a, b = sorted((a, b), key=_key)
    return _of(Derived(op, a, b, low, high))


def _exact_quotient(a: Size, b: Size) -> Size | None:
    (divisors, divisor), quotient = terms_of(b)[0], 0
    while a != 0:
        atoms, factor = terms_of(a)[0]
        if factor % divisor or Counter(divisors) - Counter(atoms):
            return None
        left = tuple((Counter(atoms) - Counter(divisors)).elements())
        step = _polynomial([(left, factor // divisor)])
        a, quotient = a - step * b, quotient + step
    return quotient


def _floor(a: Size, b: Size) -> Size:
    if b == 0:
        raise InvalidArgument(f"divides the size {a} by zero")
    if not isinstance(a, Dim) and not isinstance(b, Dim):
        return a // b
    if (exact := _exact_quotient(a, b)) is not None:
        return exact
    low, high = span(a)
    if isinstance(b, Dim):
        if low >= 0 and span(b)[0] >= 0:
            return _of(Derived("floor", a, b, low // bound(b), high // max(span(b)[0], 1)))
        return _of(Derived("floor", a, b, -max(-low, high), max(-low, high)))
    if b < 0:
        return _floor(-a, -b)
    whole = _polynomial((x, n // b) for x, n in terms_of(a) if not x or n % b == 0)
    rest = a - whole * b
    if isinstance(rest, int):
        return whole
    common = math.gcd(b, *(n for atoms, n in rest.terms if atoms))
    rest, b = _polynomial((atoms, n // common) for atoms, n in rest.terms), b // common
    inner, *others = (term for term in terms_of(rest) if term[0])
    atom = None if others else Dim((inner,)).atom
    if isinstance(atom, Derived) and atom.op == "floor" and isinstance(atom.b, int):
        return whole + _floor(atom.a + (rest - _of(atom)) * atom.b, atom.b * b)
    return whole + _of(Derived("floor", rest, b, span(rest)[0] // b, bound(rest) // b))
