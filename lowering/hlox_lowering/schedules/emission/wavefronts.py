"""Writes a wavefront: a launch for the chunks, and one for the gaps at their starts."""

from dataclasses import dataclass
from functools import partial

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, apply, compare, constant, select
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.team import Team, number_of
from hlox_lowering.schedules.emission.vector_writer import VectorWriter
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.form.plans import WavefrontPlan
from hlox_lowering.schedules.form.wavefronts import MOST_STEPS, step_variable
from hlox_lowering.schedules.planning.loops import with_short_loop_unrolled


def write_wavefront(team: Team, plan: WavefrontPlan) -> None:
    """Both stages are the same code, with other bounds."""
    out, stages = team.out, 1 + bool(plan.wavefront.widest_gap)

    def write_unit(unit: Expr, stage: Expr) -> None:
        _Unit(out, plan, compare("eq", stage, 1)).write(unit)

    if plan.threads == 1:
        stage, unit = loops = index.loop_variables((stages, plan.units))
        out.nest(loops, lambda at, _: write_unit(at[unit], index.as_integer(at[stage])), {})
        return
    units = [index.variable("chunk", plan.units)]
    launch = team.launcher("chunk", units, lambda at, x: write_unit(number_of(at, units), x), 1)
    for number in range(stages):
        launch(number)


@dataclass
class _Unit:
    out: VectorWriter
    plan: WavefrontPlan
    #: Whether this is the second stage.
    fills: Expr

    def write(self, unit: Expr) -> None:
        front, tiles = self.plan.wavefront, self.plan.wavefront.tiles
        moves = [constant(-(-x // tiles.tile), "i64") for x in (front.widest_gap, tiles.chunk)]
        stop = index.clamp(select(self.fills, *moves), tiles.chunk)
        self.out.repeat(tiles.chunk + 1, lambda move, _: self._write_tile(unit, move), stop=stop)

    def _write_tile(self, unit: Expr, move: Expr) -> None:
        """The first unit's gap has one half at each end of the grid."""
        front, tiles = self.plan.wavefront, self.plan.wavefront.tiles
        start = index.as_integer(index.scale(move, tiles.tile))
        cut = index.as_integer(index.scale(unit, tiles.chunk))
        chunk = apply("arith.minsi", front.length - cut, tiles.chunk)
        halves = select(self.fills & compare("eq", cut, 0), constant(2, "i64"), 1)

        def write_half(step: Expr, number: int, half: Expr, _: object) -> None:
            phase, rows, skew = self.plan.phases[number], front.rows[number], front.skews[number]
            lag = index.linear([(step, front.per_step.lag), (half, -front.length)], skew.lag)
            gap = index.as_integer(index.scale(step, front.per_step.gap, skew.gap))
            low = apply("arith.maxsi", start, select(self.fills, 0, gap))
            high = apply("arith.minsi", start + tiles.tile, select(self.fills, gap, chunk))
            first, last = (index.clamp(x + cut - index.as_integer(lag), rows) for x in (low, high))
            now = phase.with_loops({step_variable(): step}, phase.parallel)
            self._write_rows(now, rows, first, last)

        def write_step(step: Expr, _: object = None) -> None:
            for number in range(len(front.rows)):
                self.out.repeat(2, partial(write_half, step, number), stop=index.clamp(halves, 2))

        if front.steps:
            stop = index.clamp(front.steps.at(0), tiles.steps)
            self.out.repeat(MOST_STEPS, write_step, stop=stop)
        else:
            write_step(index.as_index(0))

    def _write_rows(self, phase: Phase, rows: int, first: Expr, last: Expr) -> None:
        def write_row(row: Expr, _: object) -> None:
            bindings = {phase.parallel[0]: row} if rows > 1 else {}
            one = phase.with_loops(bindings, phase.parallel[rows > 1 :])
            write_loops(self.out, with_short_loop_unrolled(one, self.out.target))

        self.out.repeat(rows, write_row, start=first, stop=last)
