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
