"""Reflectors one at a time, with vectors down the columns. A few cannot fill a row's lanes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce

from hlox_lowering.scalar.expr import Expr
from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.blocked import Blocked, Team, Units
from hlox_lowering.schedules.emission.matrices.numbers import Number, Reflector, choose, larger
from hlox_lowering.schedules.emission.matrices.procedure import least, rounded_up
from hlox_lowering.schedules.emission.matrices.views import (
    View,
    as_reflected_from_left,
    clear,
    copy,
)
from hlox_lowering.schedules.form.lanes import shuffle, width_of

#: So many sums side by side cover the latency of an addition.
_VECTORS_PER_TRIP = 4
#: A sum starts afresh after this many trips, which keeps it accurate.
_TRIPS_PER_SUM = 32

Factors = tuple[Number, Number]


def _across_lanes(x: Expr, combine: Callable[[Expr, Expr], Expr]) -> Expr:
    while half := width_of(x) // 2:
        x = combine(shuffle(x, x, range(half)), shuffle(x, x, range(half, 2 * half)))
    return x


def _total(vector: Number) -> Number:
    return vector.map(lambda part: _across_lanes(part, Expr.__add__))


def _weight(tau: Number, overlap: Number) -> Number:
    """A reflector with a tau of zero changes nothing, even in a column that is not finite."""
    return choose(tau.is_zero(), tau, tau * overlap)


class Columns:
    """Scratch in which each column of a matrix is one run of memory, followed by zeros."""

    def __init__(self, team: Team, rows: int, count: int, width: int) -> None:
        self.width, self.step, self.count = width, width * _VECTORS_PER_TRIP, count
        self.lines = team.private(count, rounded_up(rows, width) + self.step)
        self.out, self.team = self.lines.out, team

    def load(self, source: View, rows: Index, columns: Index, width: int) -> None:
        clear(self.lines.at(0, rows), self.count, self.step, self.width)
        copy(self.lines.transpose(), source, rows, columns, width, source)

    def store(self, result: View, rows: Index, columns: Index, width: int) -> None:
        copy(result, self.lines.transpose(), rows, columns, width, result)

    def _vectors(self, rows: Index) -> Iterator[Index]:
        for first in self.out.loop(0, rows, self.step):
            yield from (first + at for at in range(0, self.step, self.width))

    def _largest(self, x: View, rows: Index) -> Expr:
        cell = self.out.cell(x.constant(0).largest_part(), self.width)
        for i in self.out.loop(0, rows, self.step):
            vectors = (x.load(0, i + at, self.width) for at in range(0, self.step, self.width))
            cell.value = larger(cell.value, reduce(larger, (v.largest_part() for v in vectors)))
        return _across_lanes(cell.value, larger)

    def _runs(self, rows: Index) -> Iterator[tuple[Index, Index]]:
        for first in self.out.loop(0, rows, self.step * _TRIPS_PER_SUM):
            yield first, least(first + self.step * _TRIPS_PER_SUM, rows)

    def _sum(self, run: tuple[Index, Index], factors: Callable[[Index], Factors]) -> Number:
        """The sum of conj(a) b in each lane, over the vectors of a run."""
        zero = self.lines.constant(0)
        cells = {at: self.out.cell(zero, self.width) for at in range(0, self.step, self.width)}
        for i in self.out.loop(*run, self.step):
            for at, cell in cells.items():
                a, b = factors(i + at)
                cell.set(cell.get().plus_product(a.conj(), b))
        sums = [cell.get() for cell in cells.values()]
        while len(sums) > 1:
            sums = [a + b for a, b in zip(sums[::2], sums[1::2], strict=True)]
        return sums[0]

    def dot(self, x: View, y: View, rows: Index, scale: Expr | None = None) -> Number:
        """x^H y, for two lines that are each taken times the scale."""

        def factors(i: Index) -> Factors:
            a, b = (line.load(0, i, self.width) for line in (x, y))
            return (a, b) if scale is None else (a * scale, b * scale)

        total = self.out.cell(x.constant(0), self.width)
        for run in self._runs(rows):
            part = self._sum(run, factors)
            total.set(total.get() + part)
        return _total(total.get())

    def _subtract(self, x: View, v: View, weight: Number, i: Index) -> Number:
        """Takes a multiple of v from one vector of x, and gives the rest."""
        rest = x.load(0, i, self.width).minus_product(v.load(0, i, self.width), weight)
        x.store(0, i, rest, self.width)
        return rest

    def reflect(self, x: View, v: View, tau: Number, rows: Index) -> None:
        """x -= tau v v^H x"""
        weight = _weight(tau, self.dot(v, x, rows)).map(self.out.pin)
        for i in self._vectors(rows):
            self._subtract(x, v, weight, i)

    def _make_reflector(self, j: Index, rows: Index) -> tuple[Number, Number]:
        """Turns a line into a reflector's vector. Gives the diagonal element of R, and tau."""
        v, width = self.lines.at(j), self.width
        alpha, v[0, j] = v[0, j], v.constant(0)
        reflector = Reflector(alpha, self._largest(v, rows))
        beta, tau, factor = reflector.finish(self.dot(v, v, rows, reflector.scale).re)
        factor = factor.map(self.out.pin)
        for i in self._vectors(rows):
            v.store(0, i, v.load(0, i, width) * reflector.scale * factor, width)
        v[0, j] = v.constant(1)
        return beta, tau

    def _sweep(self, j: Index, rows: Index, columns: Index, weights: View, sums: View) -> None:
        """Gives the later lines the reflector before j, and sums their products with reflector j.

        Each line is read once, and a run of the two reflectors stays in the L1 cache.
        """
        out, lines, width = self.out, self.lines, self.width
        last = lines.at(j - least(j, 1))

        def factors(x: View, weight: Number, i: Index) -> Factors:
            return lines.load(j, i, width), self._subtract(x, last, weight, i)

        clear(sums, columns, width, width)
        for run in self._runs(rows):
            for c in out.loop(j + 1, columns):
                part = self._sum(run, partial(factors, lines.at(c), weights[0, c]))
                sums.store(c, 0, sums.load(c, 0, width) + part, width)

    def factor(
        self, source: View, panel: View, rows: Index, columns: Index, steps: Index, taus: View
    ) -> None:
        """Writes the QR factorization of a row-major matrix into `panel`, which it may be."""
        out, lines, width, zero = self.out, self.lines, self.width, panel.constant(0)
        sums = self.team.private(self.count, width)
        weights = self.team.private(1, rounded_up(self.count, width))
        clear(weights, 1, weights.columns, width)
        self.load(source, rows, self.count, width)
        # Each finished row of R waits in the panel, so that no loop needs a mask.
        for j in out.loop(0, steps):
            panel[j, j], tau = self._make_reflector(j, rows)
            taus[j, 0] = tau
            self._sweep(j, rows, columns, weights, sums)
            for c in out.loop(j + 1, columns):
                weights[0, c] = weight = _weight(tau.conj(), _total(sums.load(c, 0, width)))
                panel[j, c], lines[c, j] = lines[c, j] - weight, zero
            lines[j, j] = zero
            with out.when_less(j + 1, columns):
                weight = weights[0, j + 1]
                for i in self._vectors(rows):
                    self._subtract(lines.at(j + 1), lines.at(j), weight, i)
        for j in out.loop(0, steps):
            for c in out.loop(j, columns):
                lines[c, j] = panel[j, c]
        self.store(panel, rows, self.count, width)


class NarrowQr(Blocked):
    """Factors all of a tall matrix as one panel."""

    def units(self) -> Units:
        return [(1, self.factor)]

    def factor(self, _: Index) -> None:
        a, result, taus = self.views
        turned = Columns(self.team, a.rows, a.columns, self.plan.width)
        turned.factor(a, result, a.rows, a.columns, self.steps, taus)


class ReflectedColumns(Blocked):
    """Multiplies fewer columns than a vector has lanes by Q or its adjoint."""

    def units(self) -> Units:
        return [(1, self.reflect)]

    def reflect(self, _: Index) -> None:
        out, width, (a, taus, *sides) = self.out, self.plan.width, self.views
        is_adjoint, (source, result) = as_reflected_from_left(self.problem, *sides)
        a, walk = replace(a, columns=self.steps), out.loop if is_adjoint else out.backwards
        x = Columns(self.team, a.rows, source.columns, width)
        reflectors = Columns(self.team, a.rows, width, width)
        x.load(source, a.rows, source.columns, 1)
        for number in walk(0, -(-self.steps // width)):
            top = number * width
            rows, count = a.rows - top, least(width, self.steps - top)
            reflectors.load(a.at(top, top), rows, count, width)
            for j in walk(0, count):
                v, tau = reflectors.lines.at(j), (taus.conj() if is_adjoint else taus)[top + j, 0]
                for i in out.loop(0, j):
                    v[0, i] = a.constant(0)
                v[0, j] = a.constant(1)
                for c in out.loop(0, source.columns):
                    x.reflect(x.lines.at(c, top), v, tau, rows)
        x.store(result, a.rows, source.columns, 1)
