"""The function of a factorization or a solve: its scratch, and how threads share the work."""

from collections.abc import Callable, Sequence
from functools import partial

from hlox_dialect.aligned import ALIGNMENT
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.expr import constant
from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.across_batch import write_lanes
from hlox_lowering.schedules.emission.matrices.blocked import Blocked, Team
from hlox_lowering.schedules.emission.matrices.columns import NarrowQr, ReflectedColumns
from hlox_lowering.schedules.emission.matrices.elimination import Cholesky, Lu, TriangularSolve
from hlox_lowering.schedules.emission.matrices.householder import Qr, ReflectorProduct
from hlox_lowering.schedules.emission.matrices.procedure import (
    ProcedureWriter,
    as_integer,
    is_less,
    least,
    quotient,
    rounded_up,
)
from hlox_lowering.schedules.emission.matrices.views import View
from hlox_lowering.schedules.form.matrices import BatchPlan, BlockedPlan, MatrixPlan
from hlox_lowering.schedules.planning.threads import tasks_for

_BY_COLUMNS: dict[str, type[Blocked]] = {"qr": NarrowQr, "apply_reflectors": ReflectedColumns}
_BLOCKED: dict[str, Callable[[BlockedPlan, Sequence[View], Team], Blocked]] = {
    "cholesky": Cholesky,
    "lu": Lu,
    "triangular_solve": TriangularSolve,
    "qr": Qr,
    "apply_reflectors": ReflectorProduct,
    "householder_product": ReflectorProduct,
}
#: A team's counters: the units taken, the matrix in hand, and then one for each part of it.
_TAKEN, _MATRIX, _ANNOUNCED = range(3)
#: Threads' scratch starts this far apart at least, since CPUs fetch cache lines in pairs.
_APART = 2 * ALIGNMENT


class MatrixKernel:
    """Writes the functions. The first, `symbol`, takes the arrays and then `scratch`."""

    def __init__(self, out: ProcedureWriter, plan: MatrixPlan, arrays: Sequence[Array]) -> None:
        self.out, self.symbol = out, out.symbol
        self.plan, self.problem, self.arrays = plan, plan.problem, arrays
        out.arrays.update((array, f"%arg{number}") for number, array in enumerate(arrays))
        self.scratch: list[Array] = []
        self.task: Index = out.variable("%task", 1 << 31) if plan.threads > 1 else 0
        self.worker: Index = out.variable("%worker", plan.threads) if plan.threads > 1 else 0
        if isinstance(plan, BatchPlan):
            self.write_across_batch(plan)
        elif isinstance(plan, BlockedPlan) and plan.is_shared:
            self.write_for_team(plan)
        elif isinstance(plan, BlockedPlan):
            self.write_matrix_by_matrix(plan)

    def views(self, matrix: Index) -> list[View]:
        arrays = iter(self.arrays)
        return [
            View(
                self.out, tuple(next(arrays) for _ in range(parts)), rows, columns, (columns, 1)
            ).at(matrix * rows)
            for rows, columns, parts in self.problem.extents
        ]

    def new_array(self, type: str, size: int) -> Array:
        self.scratch.append(Array(type, (size,)))
        self.out.arrays[self.scratch[-1]] = f"%scratch{len(self.scratch)}"
        return self.scratch[-1]

    def reserve(
        self, types: Sequence[str], rows: int, columns: int, lanes: int = 1, *, each: bool = True
    ) -> View:
        """A row-major matrix: one for each thread, or one for all."""
        size, offset = rows * columns * lanes, index.as_index(0)
        if isinstance(self.plan, BatchPlan) and self.plan.is_unrolled:
            arrays = [self.out.stack_array(type, size) for type in types]
        else:
            size = rounded_up(size, _APART // Array(types[0], ()).itemsize)
            arrays = [self.new_array(x, size * (self.plan.threads if each else 1)) for x in types]
            offset = index.scale(self.worker, size * each)
        return View(self.out, tuple(arrays), rows, columns, (columns * lanes, lanes), offset, lanes)

    def share_out(self, count: int, write: Callable[[Index], None]) -> None:
        """Makes the kernel a loop over independent pieces of work."""
        tasks = min(count, tasks_for(self.plan.threads, self.out.target))
        start, stop = (quotient((self.task + n) * count, tasks) for n in (0, 1))
        for number in self.out.loop(start, stop):
            write(number)
        self.finish(self.symbol, tasks)

    def write_across_batch(self, plan: BatchPlan) -> None:
        batch, lanes = self.problem.batch, plan.lanes

        def side_by_side(number: Index) -> None:
            # The last lanes are moved back to end with the batch, and repeat a few matrices.
            write_lanes(plan, self.views(least(number * lanes, batch - lanes)), self.reserve)

        self.share_out(-(-batch // lanes), side_by_side)

    def write_matrix_by_matrix(self, plan: BlockedPlan) -> None:
        own = partial(self.reserve, [self.problem.type] * self.problem.a.parts)
        alone = Team(own, own, lambda _: None, lambda _: None)
        algorithm = (_BY_COLUMNS if plan.goes_by_columns else _BLOCKED)[self.problem.op]

        parts = -(-plan.threads // self.problem.batch)

        def part(number: Index) -> None:
            """All that prepares a matrix, and a share of the last kind of unit."""
            matrix = quotient(number, parts)
            units = algorithm(plan, self.views(matrix), alone).units()
            for kind, (count, write) in enumerate(units, 1):
                ends = [quotient((number - matrix * parts + n) * count, parts) for n in (0, 1)]
                start, stop = ends if parts > 1 and kind == len(units) else (0, count)
                for unit in self.out.loop(start, stop):
                    write(unit)

        self.share_out(self.problem.batch * parts, part)

    def write_for_team(self, plan: BlockedPlan) -> None:
        """A task takes the next unit, whatever its own number. So a unit only ever waits for
        one that a running thread has taken, however few threads the pool can spare."""
        out, own = self.out, partial(self.reserve, [self.problem.type] * self.problem.a.parts)
        is_cholesky = self.problem.op == "cholesky"
        step = plan.panel if plan.in_tiles and not is_cholesky else plan.band or plan.block
        count = -(-max(self.problem.a.columns, self.problem.steps) // step)
        announced = count * (count + 1) // 2 if is_cholesky else count
        counters = self.new_array("i64", _ANNOUNCED + announced)

        def announce(number: Index) -> None:
            out.add_atomically(counters, number + _ANNOUNCED, 1)

        team = Team(
            partial(own, each=False),
            own,
            lambda n: out.wait_for(counters, n + _ANNOUNCED),
            announce,
        )
        views = self.views(out.position(out.fetch(counters.at(_MATRIX))))
        unit, units = out.position(out.add_atomically(counters, _TAKEN, 1)), 0
        for count, write in _BLOCKED[self.problem.op](plan, views, team).units():
            with out.when(is_less(units - 1, unit) & is_less(unit, units + count)):
                write(unit - units)
            units += count
        self.finish(f"{self.symbol}_team", units)

        def each_matrix() -> None:
            for matrix in out.loop(0, self.problem.batch):
                for at in out.loop(0, counters.size):
                    out.store(counters.at(at), constant(0, "i64"))
                out.store(counters.at(_MATRIX), as_integer(matrix, "i64"))
                out.call(f"{self.symbol}_team", [*self.arrays, *self.scratch])

        out.define(self.symbol, out.parameters([*self.arrays, *self.scratch]), each_matrix)

    def finish(self, name: str, tasks: int) -> None:
        """Makes what is written a function, or the task of one that runs on the pool."""
        out, arrays, threads = self.out, [*self.arrays, *self.scratch], self.plan.threads
        parameters = out.parameters(arrays)
        if threads > 1:
            out.functions.launch(name, arrays, tasks, threads)
            name, parameters = f"{name}_task", [*parameters, "%task: index", "%worker: index"]
        out.functions.define(name, parameters, [*out.prologue, *out.lines])
