"""A program of loop nests and control flow, on tensors or on buffers.

On tensors every array has one definition. On buffers every array is flat, `Empty` allocates it,
statements write to their `results`, and control flow carries nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from numpy.typing import NDArray

from hlox_dialect.shape import Dims
from hlox_lowering.report import Sources
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr


class Argument(Expr):
    """A parameter of a scalar function."""

    __slots__ = ("number",)
    number: int


@dataclass(frozen=True)
class ScalarFunction:
    """A reducer, a comparator or a sort key."""

    arguments: tuple[Expr, ...]
    results: tuple[Expr, ...]

    def __call__(self, *values: Expr) -> list[Expr]:
        return index.substitute(self.results, dict(zip(self.arguments, values, strict=True)))


def scalar_arguments(types: Sequence[str]) -> tuple[Expr, ...]:
    return tuple(Argument.make("argument", type, (), number) for number, type in enumerate(types))


@dataclass(eq=False)
class Constant:
    result: Array
    #: Its elements, as the storage type.
    value: NDArray[Any]


@dataclass(eq=False)
class Empty:
    result: Array


@dataclass(frozen=True)
class Insertion:
    """The part of `target` that a nest overwrites: an offset per axis and a stride per loop."""

    target: Array
    offsets: tuple[Expr, ...]
    strides: Dims


@dataclass(eq=False)
class Nest:
    """A `linalg.generic`. Each result has one element for each point of the parallel loops."""

    sizes: Dims
    values: tuple[Expr, ...]
    results: tuple[Array, ...]
    into: Insertion | None = None
    #: How many of the last loops are reductions, which fold `values` into `inits`.
    reduced: int = 0
    inits: tuple[Expr, ...] = ()
    combiner: ScalarFunction | None = None
    #: The hlo ops that it computes.
    source: Sources = ()

    @property
    def parallel_sizes(self) -> Dims:
        return self.sizes[: len(self.sizes) - self.reduced]

    @property
    def written(self) -> Expr:
        """Where a nest on flat arrays puts the element of each point."""
        loops = index.loop_variables(self.parallel_sizes)
        if self.into is None:
            return index.flatten(loops, self.parallel_sizes)
        steps = zip(loops, self.into.strides, strict=True)
        return index.linear([*steps, (self.into.offsets[0], 1)])

    def expressions(self) -> list[Expr]:
        return [*self.values, *self.inits, *(self.into.offsets if self.into else ())]


def copy_of(source: Array, result: Array, sources: Sources = ()) -> Nest:
    element = source.at(*index.loop_variables(source.dims))
    return Nest(source.dims, (element,), (result,), source=sources)


ROUTINES: "dict[str, type[Routine]]" = {}


@dataclass(eq=False)
class Routine:
    """Work that no `linalg.generic` expresses, whose loops its schedule writes.

    A subclass adds its settings, each an int, a bool, a str or `Dims`, as keyword-only fields.
    Its name and those settings are its MLIR form.
    """

    name: ClassVar[str]
    inputs: tuple[Array, ...]
    results: tuple[Array, ...]
    function: ScalarFunction | None = None
    #: What the results hold at first, for a routine that updates.
    targets: tuple[Array, ...] = ()
    source: Sources = ()

    def __init_subclass__(cls) -> None:
        cls.name = cls.__name__.lower()
        ROUTINES[cls.name] = cls

    def settings(self) -> dict[str, int | str | Dims]:
        return {x.name: getattr(self, x.name) for x in fields(self) if x.kw_only}


@dataclass(eq=False, kw_only=True)
class Scan(Routine):
    """A running reduction by `function`. The inputs are arrays, then an initial value for each."""

    #: The extents before, along and after the axis.
    sizes: Dims
    backwards: bool
    #: Whether `function` may be regrouped, with the initial values as its identity.
    is_associative: bool


@dataclass(eq=False, kw_only=True)
class Scatter(Routine):
    """Combines windows into the targets. The inputs are a start for each step, then the updates."""

    #: For each start, its greatest value that keeps the window inside, and the stride of its axis.
    greatest: Dims
    steps: Dims
    #: The window's extents, and their strides in a target.
    window: Dims
    strides: Dims


@dataclass(eq=False, kw_only=True)
class Dft(Routine):
    """A Fourier transform. The inputs are the real and imaginary parts, and the roots of unity."""

    #: The extents before, along and after the axis.
    sizes: Dims


@dataclass(eq=False, kw_only=True)
class Sort(Routine):
    """The positions of each row's elements in stable order, by `function` or as signed keys."""

    length: int


@dataclass(eq=False, kw_only=True)
class Select(Routine):
    """From signed keys, row numbers and ranks, the entries that `Sort` would give there."""

    length: int


@dataclass(eq=False, kw_only=True)
class TopK(Routine):
    """The positions of each row's smallest keys, in order."""

    length: int


@dataclass(eq=False, kw_only=True)
class MatrixRoutine(Routine):
    """A factorization or a solve on each matrix of a batch, as `hlo.matrix_routine` says."""

    op: str
    batch: int
    #: For each operand and then each result, its rows, its columns and how many arrays hold it.
    extents: Dims
    lower: bool
    left_side: bool
    unit_diagonal: bool
    transpose_a: str
    vectors: str


@dataclass(eq=False, kw_only=True)
class CallOut(Routine):
    """A call of code that we do not generate. Each result has a target, which may be empty."""

    #: Those of a `CallSite`.
    kind: str
    target: str
    config: str
    signature: str
    #: For each result, the operand that it starts as, or -1. Such an operand is no input.
    aliases: Dims
    has_side_effect: bool

    def buffers(self) -> list[Array]:
        """Its operands and then its results, on buffers."""
        aliased = dict(zip(self.aliases, self.results, strict=True))
        aliased.pop(-1, None)
        inputs, count = iter(self.inputs), len(self.inputs) + len(aliased)
        return [*(aliased.get(number) or next(inputs) for number in range(count)), *self.results]


@dataclass(eq=False, kw_only=True)
class Fence(Routine):
    """Runs nothing. No kernel joins statements from its two sides."""


@dataclass(eq=False)
class Block:
    statements: "list[Statement]" = field(default_factory=list)
    yields: tuple[Array, ...] = ()


@dataclass(eq=False)
class While:
    test: Block
    condition: Expr
    body: Block
    inits: tuple[Array, ...] = ()
    arguments: tuple[Array, ...] = ()
    results: tuple[Array, ...] = ()
    #: How often the body runs, and how often at most, where those are known.
    trips: int | None = None
    most_trips: int | None = None

    @property
    def attributes(self) -> str:
        counts = ("trips", self.trips), ("most_trips", self.most_trips)
        known = ", ".join(f"hlox.{key} = {n} : ui64" for key, n in counts if n is not None)
        return known and f"attributes {{{known}}}"


@dataclass(eq=False)
class Switch:
    """Runs the branch that the index `selector` names."""

    selector: Expr
    branches: tuple[Block, ...]
    results: tuple[Array, ...] = ()


Statement = Constant | Empty | Nest | Routine | While | Switch


@dataclass(eq=False)
class Program:
    """One function. On buffers, its last `result_count` parameters receive its results."""

    name: str
    parameters: tuple[Array, ...]
    body: Block
    on_buffers: bool = False
    result_count: int = 0


def defined(statement: Statement) -> tuple[Array, ...]:
    return (statement.result,) if isinstance(statement, Constant | Empty) else statement.results


def updated(statement: Statement) -> tuple[Array, ...]:
    """The tensors whose memory the statement would like to take over for its results."""
    if isinstance(statement, Nest):
        return (statement.into.target,) if statement.into else ()
    if isinstance(statement, Routine):
        return statement.targets
    return statement.inits if isinstance(statement, While) else ()


def blocks_of(statement: Statement) -> tuple[Block, ...]:
    if isinstance(statement, While):
        return statement.test, statement.body
    return statement.branches if isinstance(statement, Switch) else ()


def walk(block: Block) -> Iterator[Statement]:
    for statement in block.statements:
        yield statement
        for inner in blocks_of(statement):
            yield from walk(inner)


def has_effects(statement: Statement) -> bool:
    """Whether it must run, and in its order among such statements, though nothing reads it."""
    inside = walk(Block([statement]))
    return any(
        isinstance(x, Fence) or (isinstance(x, CallOut) and x.has_side_effect) for x in inside
    )


def tested_by(statement: While | Switch) -> list[Load]:
    """The loads that decide whether to go on, or which branch to take."""
    test = statement.condition if isinstance(statement, While) else statement.selector
    return index.loads([test])


def read(statement: Statement) -> list[Array]:
    """The arrays that the statement or anything inside it reads, apart from `updated`."""
    match statement:
        case Nest():
            return [load.array for load in index.loads(statement.expressions())]
        case Routine():
            return list(statement.inputs)
        case While() | Switch():
            found = [load.array for load in tested_by(statement)]
            for block in blocks_of(statement):
                found += block.yields
                for inner in block.statements:
                    found += [*read(inner), *updated(inner)]
            return found
    return []
