"""Phases: loop nests on flat buffers, in the form that schedules transform."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, Self, TypeVar

from hlox_dialect.shape import Dims
from hlox_lowering.report import Sources
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, post_order
from hlox_lowering.schedules.form.reducers import Reducer
from hlox_lowering.structured.program import ScalarFunction

AnyPhase = TypeVar("AnyPhase", bound="Phase")


@dataclass(frozen=True)
class Part:
    """Values that a phase stores, or reduces over its inner loops and then stores."""

    values: tuple[Expr, ...]
    #: Each is the load that would read the place.
    places: tuple[Load, ...]
    reducer: Reducer | None = None
    inits: tuple[Expr, ...] = ()
    #: Which of a reducer's results have a place, unless all do.
    stored: tuple[bool, ...] = ()


@dataclass(frozen=True)
class Order:
    """The choices that decide how a phase's sums round, which any tile of it has to keep."""

    #: The inner loop that runs along the lanes, if one does, and how many there are.
    var: Expr | None = None
    width: int = 1
    ways: int = 1
    #: For a contraction, the steps of the outermost summed loop in one pass.
    depth: int = 0


@dataclass(frozen=True, eq=False)
class Phase:
    """Parts at each point of some parallel loops. A subclass says what the inner loops mean."""

    parallel: tuple[Expr, ...]
    inner: tuple[Expr, ...]
    parts: tuple[Part, ...]
    _: KW_ONLY
    source: Sources = ()
    #: Elements that each point asks the cache for, on behalf of later work.
    prefetches: tuple[Load, ...] = ()
    order: Order | None = None
    #: How much of what it reads is in no cache when it starts.
    cold_bytes: int = 0

    @property
    def name(self) -> str:
        """What a kernel of this phase alone is called."""
        return type(self).__name__.removesuffix("Phase").lower()

    @property
    def variables(self) -> tuple[Expr, ...]:
        return self.parallel + self.inner

    @cached_property
    def points(self) -> int:
        return index.volume(self.variables)

    @cached_property
    def places(self) -> list[Load]:
        return [place for part in self.parts for place in part.places]

    @property
    def reducers(self) -> list[Reducer]:
        return [part.reducer for part in self.parts if part.reducer]

    @property
    def rounds(self) -> bool:
        """Whether the order of its reductions shows in the results."""
        return any(reducer.rounds for reducer in self.reducers)

    @property
    def is_reorderable(self) -> bool:
        return all(reducer.is_reorderable for reducer in self.reducers)

    @property
    def is_map(self) -> bool:
        return False

    @cached_property
    def computed(self) -> list[Expr]:
        """Every expression that the phase evaluates."""
        positions = [place.position for place in self.places]
        return post_order([*(x for p in self.parts for x in p.values + p.inits), *positions])

    @cached_property
    def loads(self) -> list[Load]:
        return [expr for expr in self.computed if isinstance(expr, Load)]

    @cached_property
    def operations(self) -> int:
        """How many arithmetic ops a point takes."""
        own = sum("." in expr.op and bool(expr.vars) for expr in self.computed)
        return own + sum(part.reducer.operations for part in self.parts if part.reducer)

    @cached_property
    def reads(self) -> set[Array]:
        return {load.array for load in self.loads}

    @cached_property
    def writes(self) -> set[Array]:
        return {place.array for place in self.places}

    @cached_property
    def arrays(self) -> set[Array]:
        return self.reads | self.writes

    def conflicts(self, other: "Phase") -> bool:
        """Whether the order of the two phases matters."""
        return bool(self.writes & other.arrays or self.reads & other.writes)

    def transformed(self, change: Callable[[list[Expr]], Sequence[Expr]]) -> Self:
        roots = [x for part in self.parts for x in part.values + part.places + part.inits]
        roots += self.prefetches
        if (changed := change(roots)) == roots:
            return self  # With all that is cached about it.
        new = iter(changed)

        def take(old: tuple[Expr, ...]) -> tuple[Any, ...]:
            return tuple(islice(new, len(old)))

        parts = tuple(
            Part(take(p.values), take(p.places), p.reducer, take(p.inits), p.stored)
            for p in self.parts
        )
        return replace(self, parts=parts, prefetches=take(self.prefetches))

    def with_loops(
        self,
        bindings: Mapping[Expr, Expr],
        parallel: Iterable[Expr],
        inner: Iterable[Expr] | None = None,
    ) -> Self:
        """The phase over other loops, given what its old variables are in terms of them."""
        new = self.transformed(lambda x: index.substitute(x, bindings)) if bindings else self
        inner = self.inner if inner is None else real_loops(inner)
        parallel = real_loops(parallel)
        is_same = (parallel, inner) == (self.parallel, self.inner)
        return new if is_same else replace(new, parallel=parallel, inner=inner)

    def with_accesses(self, change: Callable[[Load], Expr]) -> Self:
        return self.transformed(lambda roots: index.rewrite_loads(roots, change))


class LoopPhase(Phase):
    """A map or a reduction."""

    @cached_property
    def is_map(self) -> bool:
        return not any(part.reducer for part in self.parts)

    @property
    def name(self) -> str:
        return "map" if self.is_map else "reduction"


class ContractionPhase(Phase):
    """A sum of products, which is the first part and is stored nowhere.

    The other parts are the epilogue: they store values computed from `total_of` it.
    """


@dataclass(frozen=True, eq=False)
class InnerProductPhase(Phase):
    """A register tile of sums of products. `row` and `column` are inner loops, or zero."""

    row: Expr
    column: Expr
    #: Whether the rows of a tile lie far apart, each just before its like in the next tile.
    is_spread: bool

    @property
    def name(self) -> str:
        return "inner_products"

    @property
    def summed(self) -> tuple[Expr, ...]:
        return tuple(var for var in self.inner if var not in (self.row, self.column))

    @property
    def matrix(self) -> Expr:
        return self.parts[0].values[0].args[0]


@dataclass(frozen=True, eq=False)
class ScanPhase(Phase):
    """A running reduction, which stores its totals at each step of the inner loop."""

    #: Whether the reducer may be regrouped, with the inits as its identity.
    is_associative: bool


@dataclass(frozen=True, eq=False)
class ScatterPhase(Phase):
    """Combines `count` windows into the places. The values are their starts, then the updates."""

    combiner: ScalarFunction
    count: int
    greatest: Dims
    steps: Dims

    @property
    def counter(self) -> tuple[Expr, ...]:
        """The loop over the updates, unless there is only one."""
        return self.inner[: self.count > 1]

    @property
    def window(self) -> tuple[Expr, ...]:
        return self.inner[self.count > 1 :]

    @cached_property
    def reads(self) -> set[Array]:
        return {load.array for load in self.loads + self.places}


@dataclass(frozen=True, eq=False)
class DftPhase(Phase):
    """A Fourier transform of the first part's two values, into its places if it has any.

    Its third value is the first root of unity. Other parts store values made of the `spectrum`.
    """

    inputs: Expr
    bins: Expr
    #: The inner loop over the transforms that go side by side, once planning has chosen it.
    lane: Expr | None = None

    @property
    def table(self) -> Array:
        return index.loads(self.parts[0].values[2:])[0].array

    @property
    def spectrum(self) -> tuple[Expr, ...]:
        return tuple(Expr.make(part, self.table.type) for part in ("real_bin", "imaginary_bin"))


@dataclass(frozen=True, eq=False)
class RankingPhase(Phase):
    """Stores the positions of the first `kept` of each row's `length` values, in order."""

    length: int
    kept: int

    @property
    def rank(self) -> Expr:
        """The variable that runs along a row of the result."""
        return index.variable("d2", self.kept)


@dataclass(frozen=True, eq=False)
class SortPhase(RankingPhase):
    #: Without a comparator, the one value is a signed key.
    less: ScalarFunction | None


class TopKPhase(RankingPhase):
    pass


@dataclass(frozen=True, eq=False)
class SelectPhase(Phase):
    """Stores the position of one of `length` signed keys. The values are a key, then the rank."""

    length: int


def total_of(part: Part) -> Expr:
    """What stands for a contraction's sum in its epilogue."""
    return Expr.make("total", part.values[0].type)


def real_loops(variables: Iterable[Expr]) -> tuple[Expr, ...]:
    """Without those of a single step, which are just zero."""
    return tuple(var for var in variables if var.op == "var")


def map_phase(variables: Iterable[Expr], place: Load, value: Expr, source: Sources = ()) -> Phase:
    return LoopPhase(real_loops(variables), (), (Part((value,), (place,)),), source=source)


def joined_sources(*phases: Phase) -> Sources:
    return tuple(dict.fromkeys(source for phase in phases for source in phase.source))
