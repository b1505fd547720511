"""Programs that look as if they could run as wavefronts, or on buffers that trade places."""

import numpy as np
import pytest

from forcing import shrink_caches
from guard_cases import check_code, each, gathered, reduced, repeated, scattered
from hlox_dialect import ops
from hlox_dialect.element_types import S32
from hlox_lowering.graph.tensor import concatenate, constant
from hlox_lowering.graph.tensor.reductions import cumulative, total
from hlox_lowering.schedules.form.wavefronts import Tiles
from hlox_lowering.schedules.planning.wavefronts import rings, series

INPUTS = {
    "u": "s32[67,37]",
    "w": "s32[67,37]",
    "flat": "s32[3,1031]",
    "a": "s32[1031]",
    "b": "s32[1031]",
    "c": "s32[1031]",
    "trips": np.int32(5),
}


@pytest.fixture
def _two_chunks(monkeypatch):
    """One thread takes both, and only then the gaps, so that any race goes wrong every time."""

    def tiles_for(grid, skews, most_steps, options):
        steps = min(most_steps, 3)
        fits = skews.shortest_chunk(2) >= skews.gap(steps)
        return Tiles(1, 2, -(-skews.rows // 2), 1, steps) if fits else None

    shrink_caches(monkeypatch)
    monkeypatch.setattr(series, "tiles_for", tiles_for)
    monkeypatch.setattr(rings, "_SHORTEST_ROW_BYTES", 0)


def relaxed(u, drive=1):
    return u.updated(0, 1, u[2:] * 3 + u[:-2] + drive)


def stored(x):
    """Too dear to compute again for each neighbour."""
    return x / (x % 3 + 5) + x


def rolled(x):
    return concatenate([x[-1:], x[:-1]], 0)


STEPS = {
    "scalar_of_each_step": lambda t, u: relaxed(u, t),
    "periodic_ends": lambda t, u: relaxed(u).updated(0, 0, u[-2:-1]),
    "rows_below_alone": lambda t, u: u.updated(0, 0, u[2:] * 3 + u[:-2]),
    "rows_above_alone": lambda t, u: u.updated(0, 2, u[2:] * 3 + u[:-2]),
    "line_with_a_wall": lambda t, u: relaxed(u.reshape(-1)).updated(0, 0, t[None]).reshape(67, 37),
}


@each(STEPS)
@pytest.mark.usefixtures("_two_chunks")
def test_time_steps_in_a_wavefront(case):
    assert "wavefront" in check_code(lambda u, trips: repeated(trips, case, u), INPUTS)


OTHER_STEPS = {
    "row_at_a_run_time_place": lambda t, u: relaxed(u).updated(0, 13 * t, u[1:2]),
    "scatter": lambda t, u: scattered(u := relaxed(u), u[3, :2], u[:2] + 1),
    "distant_row": lambda t, u: relaxed(u).updated(0, 0, u[15:16]).updated(0, 17, u[:1] + 1),
    "scalar_from_a_corner": lambda t, u: (u := u * 3 + rolled(u)).updated(
        0, 0, u[:1] + u[0, 0] / 3
    ),
    "part_that_ends_inside_a_row": lambda t, u: (
        (u := relaxed(u).reshape(-1)).updated(0, 0, u[:2000] * 5).reshape(67, 37)
    ),
}


@each(OTHER_STEPS)
@pytest.mark.usefixtures("_two_chunks")
def test_time_steps_that_may_not_be_one(case):
    check_code(lambda u, trips: repeated(trips, case, u), INPUTS)


def across(x):
    return stored(x[2:] * 3 + x[:-2])


CHAINS = {
    "middle_that_is_returned": lambda u: [m := across(u), across(m)],
    "middle_read_across_the_ends_of_rows": lambda u: (
        across(m := across(u)) + m.reshape(-1)[5:-69].reshape(63, 37)
    ),
    "middle_read_where_another_says": lambda u, w: (
        across(m := across(u)) + across(i := across(w)) + in_rows(m[2:], i[2:])
    ),
    "running_sum_first": lambda u: across(across(cumulative(ops.add, u, 1))),
    "reduction_first": lambda u, w: across(across(total(u[..., None] % (w[0, :3] + 9), 2))),
}


def in_rows(x, columns):
    return gathered(
        x, columns, offset_dims=[], collapsed_slice_dims=[1], start_index_map=[1],
        slice_sizes=[1, 1], operand_batching_dims=[0], start_indices_batching_dims=[0],
    )  # fmt: skip


@each(CHAINS)
@pytest.mark.usefixtures("_two_chunks")
def test_chains(case):
    assert "wavefront" in check_code(case, INPUTS)


def test_a_grid_with_fewer_rows_than_its_gap(monkeypatch):
    def chain(flat):
        for _ in range(4):
            flat = across(flat.pad(1, [1, 0], [1, 0]))
        return flat

    shrink_caches(monkeypatch)
    check_code(chain, INPUTS)


def turned(x):
    return x.reverse(0) * 3 + 1


def digits(x, y):
    return x * 3 + y


ROTATIONS = {
    "swap": lambda a, b, c: [b, a, turned(c)],
    "three_in_a_ring": lambda a, b, c: [b, c, a],
    "two_levels_beside_one": lambda a, b, c: [turned(a) + b, a, turned(c)],
    "three_levels": lambda a, b, c: [turned(a) + c, a, b],
    "one_source_for_two": lambda a, b, c: [turned(a) + b.reverse(0) - c.reverse(0)] * 2 + [c],
    "source_that_stays": lambda a, b, c: [c, turned(b) + a, c],
    "last_map_that_reverses": lambda a, b, c: [stored(a + b.reverse(0)), a.reverse(0), c],
    "last_update_of_a_part": lambda a, b, c: [turned(a), b.updated(0, 0, a[:-1]), c],
    "last_reduction": lambda a, b, c: [
        turned(a) + b, reduced(digits, a.broadcast([19, 1031]), constant(0, S32), 0), c
    ],
    "start_of_a_longer_array": lambda a, b, c: [
        (t := stored(concatenate([a, c[:5]], 0).reverse(0)))[5:], b, t[:1031]
    ],
}  # fmt: skip


@each(ROTATIONS)
def test_buffers_that_trade_places(case):
    check_code(lambda a, b, c, trips: repeated(trips, lambda _, *x: case(*x), a, b, c), INPUTS)


def test_more_levels_than_three_rounds_bring_home():
    def step(_, a, b, c, d):
        return turned(a) + d, a, b, c

    check_code(lambda a, b, c, trips: repeated(trips, step, a, b, c, a - b), INPUTS)
