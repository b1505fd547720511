"""What the blocked algorithms share.

Each is left-looking. A unit of work copies some columns into scratch, applies the blocks before
them as each is finished, factors its own if it has any, and copies the result out. The threads take
the units in order, so one factors a block while the others are already updating the next ones.
No sum depends on which thread ran what.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.procedure import least, quotient, rounded_up
from hlox_lowering.schedules.emission.matrices.tiles import Tiles
from hlox_lowering.schedules.emission.matrices.views import View, clear, copy
from hlox_lowering.schedules.form.matrices import BlockedPlan

Units = Sequence[tuple[int, Callable[[Index], None]]]


@dataclass(frozen=True)
class Team:
    """The threads that work on one matrix."""

    #: Give a row-major matrix of these extents in scratch: the team's, or one thread's.
    shared: Callable[[int, int], View]
    private: Callable[[int, int], View]
    #: Waits until the unit with this number has announced that its block can be read.
    wait_for: Callable[[Index], None]
    announce: Callable[[Index], None]


class Blocked(ABC):
    def __init__(self, plan: BlockedPlan, views: Sequence[View], team: Team) -> None:
        """`views` are the operands and then the results, of one matrix."""
        self.plan, self.problem, self.views, self.team = plan, plan.problem, views, team
        self.out, self.tiles = views[0].out, Tiles(views[0].out, plan)
        self.block, self.panel, self.steps = plan.block, plan.panel, plan.problem.steps
        #: With the zeros that fill the last tile.
        self.height = rounded_up(views[0].rows, plan.tile_rows)
        columns = self.steps if self.problem.has_right_sides else self.problem.columns
        self.block_count = -(-columns // self.block) if plan.packs else 0

    @abstractmethod
    def units(self) -> Units:
        """For each kind of unit in turn, how many there are and what writes one."""

    def reserve_blocks(self) -> Callable[[Index], View]:
        """Each block of columns is a narrow row-major matrix, so products read it in one run."""
        blocks = self.team.shared(self.block_count * self.height, self.block)
        return lambda number: blocks.at(number * self.height)

    def padded(self, columns: Index) -> Index:
        return quotient(columns + (self.panel - 1), self.panel) * self.panel

    def load(
        self, target: View, source: View, first: Index, columns: Index, top: Index = 0
    ) -> None:
        """Copies columns from a row on, and fills the last panel and tile with zeros."""
        rows, width, padded = source.rows, self.plan.width, self.padded(columns)
        clear(target.at(rows), self.height - rows, padded, width)
        if source.columns % self.panel:
            with self.out.when_less(columns, padded):
                clear(target.at(top, padded - self.panel), rows - top, self.panel, width)
        copy(target.at(top), source.at(top, first), rows - top, columns, width, source)

    def store(self, result: View, source: View, first: Index, columns: Index) -> None:
        copy(result.at(0, first), source, result.rows, columns, self.plan.width, result)

    def span(self, number: Index, whole: int) -> tuple[Index, Index]:
        """The first of a block's columns, and how many it has."""
        first = number * self.block
        return first, least(self.block, whole - first)

    def strip(self, number: Index) -> tuple[Index, Index]:
        """The same for a strip of the right sides. Strips differ by a panel at most."""
        whole, strips = self.problem.columns, self.plan.strips
        panels = -(-whole // self.panel)
        first, stop = (quotient((number + n) * panels, strips) * self.panel for n in (0, 1))
        return first, least(stop, whole) - first

    @property
    def strip_width(self) -> int:
        return -(-self.problem.columns // (self.panel * self.plan.strips)) * self.panel


class ByPanels(Blocked):
    """A factorization whose blocks are updated column by column, and then factored by panels."""

    a: View
    column: Callable[[Index], View]

    @abstractmethod
    def update(self, x: View, columns: Index, earlier: Index) -> None:
        """Applies a finished block to some later columns."""

    @abstractmethod
    def factor(self, number: Index, left: Index) -> None:
        """Finishes a panel of a block, after those to its left. It touches none to its right."""

    @property
    def panel_count(self) -> int:
        return -(-self.a.columns // self.panel)

    def factoring(self) -> tuple[int, Callable[[Index], None]]:
        if self.plan.in_tiles:
            return self.panel_count, self._factor_one_panel
        return self.block_count, self._factor_block

    def wait_for_block(self, number: Index) -> None:
        last_panel = least((number + 1) * (self.block // self.panel), self.panel_count) - 1
        self.team.wait_for(last_panel if self.plan.in_tiles else number)

    def _load_updated(self, x: View, number: Index, first: Index, columns: Index) -> None:
        self.load(x, self.a, first, columns)
        for earlier in self.out.loop(0, least(number, -(-self.steps // self.block))):
            self.wait_for_block(earlier)
            self.update(x, self.padded(columns), earlier)

    def _factor_block(self, number: Index) -> None:
        first, columns = self.span(number, self.a.columns)
        self._load_updated(self.column(number), number, first, columns)
        for left in self.out.loop(0, columns, self.panel):
            self.factor(number, left)
        self.team.announce(number)

    def _factor_one_panel(self, unit: Index) -> None:
        """It is updated apart, since the panels of a block share cache lines."""
        x, first = self.team.private(self.height, self.panel), unit * self.panel
        number = quotient(first, self.block)
        self._load_updated(x, number, first, least(self.panel, self.a.columns - first))
        with self.out.when_less(0, unit):
            self.team.wait_for(unit - 1)
        left = first - number * self.block
        copy(self.column(number).at(0, left), x, self.height, self.panel, self.plan.width, x)
        self.factor(number, left)
        self.team.announce(unit)
