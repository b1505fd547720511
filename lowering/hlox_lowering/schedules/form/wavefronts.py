"""A wavefront: maps that pass over a grid's rows together, each a few rows behind the one before.

Row `i` of a phase runs when the front is at `i + lag`, so all that it needs has run by then.
Threads take chunks of the front's way. At a chunk's start each phase leaves out a `gap` of rows,
which need results from the chunk before. A second stage fills those gaps. No element is computed
twice, and arrays can be updated in place.
"""

from dataclasses import dataclass

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.expr import Expr

#: The most time steps in one pass over the grid. Their scalars are kept in tables of this size.
MOST_STEPS = 64


def step_variable() -> Expr:
    return index.variable("step", MOST_STEPS)


@dataclass(frozen=True)
class Skew:
    lag: int
    gap: int

    def after(self, steps: int, each: "Skew") -> "Skew":
        return Skew(self.lag + steps * each.lag, self.gap + steps * each.gap)


@dataclass(frozen=True)
class Tiles:
    threads: int
    chunks: int
    #: The rows in a chunk, and those by which the front moves at a time.
    chunk: int
    tile: int
    steps: int


@dataclass(frozen=True)
class Wavefront:
    #: For each phase, its rows and its skew. If there are several rows, they are its first loop.
    rows: tuple[int, ...]
    skews: tuple[Skew, ...]
    #: What each time step adds to the skews.
    per_step: Skew
    #: The rows of the front's way. Its end joins its start, as the rows of a periodic grid do.
    length: int
    tiles: Tiles
    #: Holds how many time steps to take, if the phases are those of a loop.
    steps: Array | None

    @property
    def widest_gap(self) -> int:
        return max(x.after(self.tiles.steps - 1, self.per_step).gap for x in self.skews)
