"""Reflectors one at a time, with vectors down the columns. A few cannot fill a row's lanes."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from hlox_lowering.scalar.expr import Expr
from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.blocked import Blocked, Team
from hlox_lowering.schedules.emission.matrices.elimination import Phases
from hlox_lowering.schedules.emission.matrices.numbers import Number, Reflector, choose, larger
from hlox_lowering.schedules.emission.matrices.procedure import least, rounded_up
from hlox_lowering.schedules.emission.matrices.views import (
    View,
    as_reflected_from_left,
    clear,
    copy,
)
from hlox_lowering.schedules.form.lanes import shuffle, width_of

#: Two sums side by side keep up with the L2 cache.
_VECTORS_PER_TRIP = 2
#: A sum starts afresh after this many trips, which keeps it accurate.
_TRIPS_PER_SUM = 32


def _across_lanes(x: Expr, combine: Callable[[Expr, Expr], Expr]) -> Expr:
    while half := width_of(x) // 2:
        x = combine(shuffle(x, x, range(half)), shuffle(x, x, range(half, 2 * half)))
    return x


class Columns:
    """Scratch in which each column of a matrix is one run of memory, followed by zeros."""

    def __init__(self, team: Team, rows: int, count: int, width: int) -> None:
        self.width, self.step, self.count = width, width * _VECTORS_PER_TRIP, count
        self.lines = team.private(count, rounded_up(rows, width) + self.step)
        self.out = self.lines.out

    def load(self, source: View, rows: Index, columns: Index, width: int) -> None:
        clear(self.lines.at(0, rows), self.count, self.step, self.width)
        copy(self.lines.transpose(), source, rows, columns, width, source)

    def store(self, result: View, rows: Index, columns: Index, width: int) -> None:
        copy(result, self.lines.transpose(), rows, columns, width, result)

    def _vectors(self, rows: Index) -> Iterator[Index]:
        return self.out.loop(0, rows, self.width)

    def dot(self, x: View, y: View, rows: Index, scale: Expr | None = None) -> Number:
        """x^H y, for two lines that are each taken times the scale."""
        out, zero, width = self.out, x.constant(0), self.width
        total = out.cell(zero, width)
        for first in out.loop(0, rows, self.step * _TRIPS_PER_SUM):
            partial = {at: out.cell(zero, width) for at in range(0, self.step, width)}
            for i in out.loop(first, least(first + self.step * _TRIPS_PER_SUM, rows), self.step):
                for at, cell in partial.items():
                    a, b = (line.load(0, i + at, width) for line in (x, y))
                    a, b = (a, b) if scale is None else (a * scale, b * scale)
                    cell.set(cell.get().plus_product(a.conj(), b))
            for cell in partial.values():
                total.set(total.get() + cell.get())
        return total.get().map(lambda part: _across_lanes(part, Expr.__add__))

    def reflect(self, x: View, v: View, tau: Number, rows: Index) -> None:
        """x -= tau v v^H x"""
        weight = choose(tau.is_zero(), tau, tau * self.dot(v, x, rows)).map(self.out.pin)
        for i in self._vectors(rows):
            old, along = x.load(0, i, self.width), v.load(0, i, self.width)
            x.store(0, i, old.minus_product(along, weight), self.width)

    def factor(self, panel: View, rows: Index, columns: Index, steps: Index, taus: View) -> None:
        """The QR factorization of a row-major panel, whose height is whole vectors."""
        out, lines, width, zero = self.out, self.lines, self.width, panel.constant(0)
        panel = replace(panel, rows=width, columns=self.count)
        self.load(panel, rows, self.count, width)
        # Each finished row of R waits in the panel, so that no loop needs a mask.
        for j in out.loop(0, steps):
            v = lines.at(j)
            alpha, v[0, j] = v[0, j], zero
            largest = out.cell(zero.largest_part(), width)
            for i in self._vectors(rows):
                largest.value = larger(largest.value, v.load(0, i, width).largest_part())
            reflector = Reflector(alpha, _across_lanes(largest.value, larger))
            panel[j, j], tau, factor = reflector.finish(self.dot(v, v, rows, reflector.scale).re)
            taus[j, 0], factor = tau, factor.map(out.pin)
            for i in self._vectors(rows):
                v.store(0, i, v.load(0, i, width) * reflector.scale * factor, width)
            v[0, j] = panel.constant(1)
            for c in out.loop(j + 1, columns):
                self.reflect(lines.at(c), v, tau.conj(), rows)
                panel[j, c], lines[c, j] = lines[c, j], zero
        for j in out.loop(0, steps):
            for c in out.loop(j, columns):
                lines[c, j] = panel[j, c]
        self.store(panel, rows, self.count, width)


class ReflectedColumns(Blocked):
    """Multiplies fewer columns than a vector has lanes by Q or its adjoint."""

    def phases(self) -> Phases:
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
