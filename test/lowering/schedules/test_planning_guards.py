"""Programs that look as if their loops could be merged, grouped, split or moved.

Most arrays have over 1024 bytes, since smaller ones stay in line, where planning leaves them alone.
A loop's carry is written in place, which is how a phase comes to overwrite what it reads.
"""

from dataclasses import replace
from functools import reduce

import numpy as np

from forcing import shrink_caches
from guard_cases import (
    check_code,
    convolved,
    each,
    on_scalars,
    op,
    program,
    reduced,
    repeated,
    scattered,
    windowed,
)
from hlox_dialect import ops
from hlox_dialect.element_types import F32, F64, S8, S32, S64, U8, U16
from hlox_dialect.ops.attributes import Window
from hlox_lowering.graph.tensor import (
    concatenate,
    constant,
    iota,
    maximum,
    minimum,
    stack,
    where,
    zeros,
)
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.reductions import arg_extreme, cumulative
from hlox_lowering.target import host_target
from support import check_compiled, random_array

INPUTS = {
    "x": "f32[37,37]",
    "y": "f32[37,37]",
    "u": "f32[37]",
    "v": "f32[1031]",
    "w": "f32[1031]",
    "even": "f32[48,48]",
    "wide": "f32[101,101]",
    "tall": "f32[301,67]",
    "narrow": "f32[263,13]",
    "far": "s32[37,512]",
    "short": "f32[67]",
    "integers": "s32[37,37]",
    "long": "s32[70001]",
    "pairs": "s32[3,40001]",
    "huge": "f32[2048,256]",
    "broad": "f32[1500,263]",
    "cube": "f32[19,19,19]",
    "places": np.int32([9, 2, 9]),
    "re": "f32[16,37]",
    "im": "f32[16,37]",
    "u8": random_array("u8[19,37]"),
    "s8": random_array("s8[37,19]"),
    "u16": random_array("u16[19,37]"),
    "s16": random_array("s16[37,19]"),
    "s32": random_array("s32[19,37]"),
    "trips": np.int32(2),
    "i": np.int32(3),
}
WEIGHTS = random_array("f32[37,37]", 9, whole=3)


def total(x, *axes):
    return x.reduce(ops.add, 0, *(axes or range(x.rank)))


def largest(x, *axes):
    return x.reduce(ops.maximum, -99, *(axes or range(x.rank)))


def turned(x):
    return x.transpose(1, 0)


def stored(x):
    """Enough arithmetic that several readers do not each repeat it."""
    return op("floor", x * 1.5) % 5


def carried(trips, step, *state):
    return repeated(trips, lambda _, *xs: step(*xs), *state)


def folded(a, b):
    """On whole numbers it is associative, with zero as its identity, but not commutative."""
    return where(a % 2 == 0, a + b, a - b)


def digits(a, b):
    return a * 3 + b


def zero():
    return constant(0, S32)


MERGING = {
    "consumer_of_a_neighbour": lambda v: [a := stored(v), a + a.reverse(0)],
    "consumer_of_a_transpose": lambda x: [a := stored(x), a - turned(a)],
    "consumer_of_half": lambda v: [a := stored(v[1:]), stack([a[:515], a[:515]], 0)],
    "consumer_of_one_row": lambda x: [a := stored(x), x + a[3]],
    "consumer_of_a_total": lambda v: [a := stored(v), t := total(a), a - t],
    "sums_along_two_axes": lambda x: [total(x, 0), total(x, 1), largest(turned(x), 0)],
    "siblings_of_two_shapes": lambda even: [total(even, 1), total(even.reshape(24, 96), 1)],
    "producer_past_its_reader": lambda v, w: [a := stored(v), t := total(a[1:]), a + w * t],
    "carry_read_before_it_is_written": lambda v, w, trips: carried(
        trips, lambda a, b: [a + b.reverse(0), b + a], v, w
    ),
    "carry_summed_while_it_is_written": lambda v, trips: carried(
        trips, lambda a, t: [a + 1, t + total(a * a.reverse(0))], v, v[:1]
    ),
    "carry_written_then_summed": lambda v, trips: carried(
        trips, lambda a, t: [a := a * 2 + 1, t + total(a)], v, v[:1]
    ),
    "carry_written_from_what_a_sum_stores": lambda wide, trips: carried(
        trips, lambda t, a: [total(c := stored(wide + t), 0) % 3, a + c], wide[:1], wide
    ),
    "columns_of_two_widths": lambda v, w: (
        (v[:1026] * 2)
        .reshape(513, 2)
        .updated(1, 0, v[:513, None])
        .with_block([0, 0], w[:300, None])
        .reshape(342, 3)
        .with_block([0, 1], w[:300, None] + 1)
    ),
    "running_sum_beside_a_sum": lambda wide: [along_rows(wide), total(wide, 1)],
    "updates_from_a_carry_that_is_overwritten": lambda v, w, trips: carried(
        trips,
        lambda a, b, c: [u := b.reverse(0) + 9, b := stored(b), scattered(c, b.astype(S32), u)],
        v,
        w,
        v,
    ),
    "running_pairs_of_which_one_is_read": lambda v: op(
        "reduce_window",
        v,
        v % 2,
        *[constant(0, F32)] * 2,
        window=Window.of((1031,), pad_low=(1030,)),
        to_apply=on_scalars(lambda a, b, c, d: [a + c + b * d, b + d], v, v, v, v),
    )[0],
    "overlapping_updates": lambda v, w: (v * 2).updated(0, 3, w[:500] + 1).updated(0, 9, w[:500]),
    "update_of_what_was_updated": lambda v, w, trips: carried(
        trips, lambda a: (b := a.updated(0, 0, w[:500])).updated(0, 500, b[:500].reverse(0)), v
    ),
    "columns_that_overlap": lambda tall, i: (
        (tall[:, :3] * 2).updated(1, 1, tall[:, 7:8]).updated(1, 1, tall[:, 9:10] + 1)
    ),
    "columns_of_other_rows": lambda tall, trips: carried(
        trips,
        lambda a: (b := a.with_block([1, 0], tall[1:, 7:8])).with_block([0, 1], b[:-1, :1]),
        tall[:, :3],
    ),
    "one_column_at_two_offsets": lambda tall: (
        (tall[:, :3] * 2).with_block([0, 1], tall[1:, 7:8]).with_block([1, 1], tall[1:, 9:10])
    ),
    "running_sum_of_a_sum": lambda tall: running(total(tall, 1).reshape(301)),
    "running_sum_of_a_join": lambda v, w: running(concatenate([stored(v), stored(w)], 0)),
    "running_sum_of_a_carry": lambda v, trips: carried(
        trips, lambda a, b: [a := a + 1, running(a)], v, v
    ),
    "running_sum_of_an_old_carry": lambda v, w, trips: carried(
        trips, lambda a, b: [running(b.reverse(0) + 1), b * 2], v, w
    ),
    "scatter_of_its_own_target": lambda v, trips: carried(
        trips, lambda a: scattered(a, iota([1031], 0) * 5 % 1031, a + 1), v
    ),
    "one_result_of_argmax": lambda x: arg_latest(x, 1)[1],
}


def running(x, body=lambda a, b: a + b, init=0):
    (length,) = x.dims
    return windowed(body, x, constant(init, x.type), (length,), pad_low=(length - 1,))


def along_rows(x):
    size = (*[1] * (x.rank - 1), x.dims[-1])
    padding = tuple(n - 1 for n in size)
    return windowed(lambda a, b: a + b, x, constant(0, x.type), size, pad_low=padding)


def arg_latest(x, *axes):
    """The greatest element, and the last of its places along the last of the axes."""

    def better(a, i, b, j):
        return [where(a > b, a, b), where(a > b, i, j)]

    places = iota(x.dims, axes[-1])
    inits = constant(-99, x.type), zero()
    to_apply = on_scalars(better, x, places, x, places)
    return op("reduce", x, places, *inits, dimensions=axes, to_apply=to_apply)


@each(MERGING)
def test_merging(case):
    check_code(case, INPUTS)


def skewed(x, start):
    return total(x.reshape(-1)[start : start + 101 * 100].reshape(101, 100), 1)


GROUPING = {
    "rows_then_columns": lambda wide: wide - total(wide, 1).reshape(101),
    "rows_in_reverse": lambda wide: wide - total(wide, 1).reverse(0),
    "rows_that_start_late": lambda wide: skewed(along_rows(wide), 101),
    "rows_that_end_early": lambda wide: skewed(along_rows(wide), 0),
    "rows_that_cut_across_a_loop": lambda huge, u: [
        total(x := huge[:60].reshape(12, -1), 1), x.reshape(5, 12, 256) + u[:12, None]
    ],
    "rows_that_start_with_a_product": lambda huge: (
        (p := dot(x := huge[:128].reshape(8, 64, 64), x, ([2], [1]), ([0], [0]))) - largest(p, 2)
    ),
    "rows_of_another_length": lambda even: (
        stored(even - total(even, 1)).reshape(36, 64) - total(even.reshape(36, 64), 1)
    ),
    "rows_of_half_the_length": lambda even: [
        a := stored(even - total(even, 1)), b := total(a.reshape(96, 24), 1),
        a.reshape(96, 24) - b,
    ],
    "row_total_that_is_returned": lambda wide: [t := total(wide, 1), wide - t],
    "row_total_that_is_read_later": lambda wide: [
        a := wide - (t := total(wide, 1)), total(a, 0) + turned(t)
    ],
    "small_table_that_is_returned": lambda tall, short: [t := running(short), tall * t],
    "small_map_that_is_returned": lambda tall, short: [t := stored(short), tall * t],
    "small_map_that_is_read_later": lambda tall, short: total(tall * (t := stored(short)), 0) + t,
    "small_phase_after_its_input": lambda tall: [t := total(tall, 1), total(t[:9]), tall - t],
    "small_phases_in_a_chain": lambda tall, short: [
        b := stored((a := total(short * short)) + short), tall * b + a
    ],
    "small_phase_that_reads_the_carry": lambda broad, trips: carried(
        trips, lambda a: a - stored(a[3]), broad
    ),
    "small_phase_that_writes_a_carry": lambda broad, trips: carried(
        trips, lambda t, a: [t := stored(t + 1), a + t], broad[0], broad
    ),
    "small_phase_before_its_input_is_overwritten": lambda broad, trips: carried(
        trips,
        lambda r, t, a: [
            r := total(a, 1), new := stored(t + 1), (a - r + stored(t.reverse(0)) * new) % 3
        ],
        broad[:, :1], broad[0], broad,
    ),
    "small_sum_that_reads_the_carry": lambda wide, trips: carried(
        trips, lambda a: a - total(a[:2], 0), wide
    ),
}  # fmt: skip


@each(GROUPING)
def test_grouping(case):
    check_code(case, INPUTS)


def pairwise(combine, reduce, a, b):
    return reduce(combine(a[:, :, None], b[None]), 1)


def product(a, b, to=S32):
    return dot(a.astype(to), b.astype(to), ([1], [0]))


PRODUCTS = {
    "maximum_of_products": lambda x, y: pairwise(lambda a, b: a * b, largest, x, y),
    "maximum_of_many_negative_products": lambda tall: pairwise(
        lambda a, b: a * b, largest, -1 - abs(turned(tall)), 1 + abs(tall)
    ),
    "running_sum_of_narrow_products": lambda u8: along_rows(
        u8[:, None].astype(S32) * u8.reverse(1).astype(S32)
    ),
    "maximum_of_narrow_products": lambda u8, s8: pairwise(
        lambda a, b: a.astype(S32) * b.astype(S32), largest, u8, s8
    ),
    "sum_of_minima": lambda x, y: pairwise(minimum, total, x, y),
    "maximum_of_products_with_a_vector": lambda wide: largest(wide * wide[0], 1),
    "sum_of_minima_with_a_vector": lambda wide: total(minimum(wide, wide[0]), 1),
    "sum_of_products_beside_another": lambda wide: [total(wide * wide[0], 1), largest(wide, 1)],
    "both_factors_vary_by_column": lambda x, y: total((x[:, :, None] + y[0]) * y[None], 1),
    "epilogue_that_reads_twice": lambda x, y: (p := x @ y) - turned(p),
    "epilogue_that_reduces": lambda x, y: total(x @ y, 1),
    "epilogue_of_a_part": lambda x, y: (x @ y)[1:] + 1,
    "epilogue_that_broadcasts": lambda x, y: (x @ y) + x[:2, :1, None],
    "product_that_is_returned_too": lambda x, y: [p := x @ y, p + 1],
    "product_with_a_later_reader": lambda x, y: [(p := x @ y) + 1, total(p, 0)],
    "epilogue_that_reduces_along_another_loop": lambda x, y, u: total(
        abs((x @ y)[..., None] - u), 2
    ),
    "vectors_that_vary_by_row": lambda huge: total(huge[:185].reshape(37, 5, 256) * huge[-5:], 2),
    "running_sum_of_products": lambda x, y: along_rows(x[:, None] * y),
    "two_sums_of_products": lambda x, y: op(
        "reduce",
        *(a := x[:, :, None] * y, -abs(a)),
        *[constant(0, F32)] * 2,
        dimensions=[1],
        to_apply=on_scalars(lambda a, b, c, d: [a + c, b + d], x, x, x, x),
    ),
    "product_read_in_a_loop": lambda x, y, trips: carried(
        trips, (lambda p: lambda a: a + p)(p := x @ y), p + 1
    ),
    "two_products_with_one_consumer": lambda x, y: x @ y - y @ x,
    "epilogue_over_its_own_input": lambda x, y, trips: carried(
        trips, lambda a: a + x @ (y + a[0, 0] % 2), x
    ),
    "epilogue_over_a_factor": lambda x, y, trips: carried(trips, lambda a: (a @ y) % 5, x),
    "vector_product_over_its_input": lambda wide, trips: carried(
        trips, lambda a: (wide @ a) % 5, wide[0]
    ),
    "vector_product_over_its_start": lambda wide, trips: carried(
        trips, lambda a: reduced(lambda a, b: a + b, wide * wide[0], a[0], 1), wide[0]
    ),
    "factor_that_the_loop_changes": lambda x, y, trips: carried(trips, lambda a: (y @ a) % 5, x),
    "factor_half_of_which_changes": lambda x, y, trips: carried(
        trips, lambda a: (y @ (a + x)) % 5, x
    ),
    "factor_that_an_outer_loop_changes": lambda x, y, trips: carried(
        trips, lambda b: carried(trips, lambda a: (a @ turned(b)) % 5, y), x
    ),
    "constant_factor_with_arithmetic": lambda x, i: x @ (constant(WEIGHTS, F32) * i.astype(F32)),
    "constant_factor_both_ways": lambda x: [x @ (c := constant(WEIGHTS, F32)), x @ turned(c)],
    "constant_rows_from_a_run_time_start": lambda x, i: (
        x[:, :30] @ constant(WEIGHTS, F32).along(0, i, 30)
    ),
    "unsigned_16_bit_factor": lambda u16, s16: product(u16, s16),
    "unsigned_8_bit_factor": lambda u8, s8: product(u8, s8),
    "one_wide_factor": lambda s32, s8: product(s32, s8),
    "wide_sum_of_narrow_factors": lambda s16: product(turned(s16), s16, S64),
    "narrow_sum_of_narrow_factors": lambda u8, s8: product(u8, s8, U16),
    "odd_depth_of_narrow_factors": lambda s16: product(turned(s16), s16),
    "factor_narrowed_from_a_wide_one": lambda s32, s16: product(s32.astype(S8), s16.astype(U8)),
    "padded_convolution": lambda x, y: convolved(
        x[None, None], y[:9, None, None, :3], pad_low=(0, 1), pad_high=(0, 1)
    ),
}


@each(PRODUCTS)
def test_products(case):
    check_code(case, INPUTS)


def test_only_bytes_go_four_to_a_word(monkeypatch):
    target = replace(host_target(), has_dot_product=True)
    monkeypatch.setattr("hlox._runtime.executable.runnable_target", lambda _: target)
    check_code(lambda s16, s8: product(turned(s16), s8), INPUTS)


ORDERS = {
    "long_reduction_in_order": lambda long: reduced(folded, long, zero(), 0),
    "rows_in_order": lambda integers: [reduced(folded, integers, zero(), a) for a in (0, 1)],
    "two_axes_in_order": lambda integers: reduced(folded, turned(integers), zero(), 0, 1),
    "long_argmax": lambda long: arg_latest(long, 0),
    "long_argmax_over_two_axes": lambda pairs: arg_latest(pairs, 0, 1),
    "rounding_reduction_in_order": lambda v: reduced(folded, v, constant(0, F32), 0),
    "running_difference": lambda v: running(v, lambda a, b: b - a),
    "running_clipped_sum": lambda v: running(v, lambda a, b: maximum(a + b, 0)),
    "few_wide_updates": lambda huge, places: scattered(
        huge.reshape(16, -1), places, huge.reshape(16, -1)[:3]
    ),
    "running_sum_down_two_columns": lambda v: windowed(
        lambda a, b: a + b, stack([v, -v], 1), zeros([], F32), (1031, 1), pad_low=(1030, 0)
    ),
    "running_sum_down_columns": lambda tall: windowed(
        lambda a, b: a + b, tall, zeros([], F32), (301, 1), pad_low=(300, 0)
    ),
    "long_sort_by_a_comparator": lambda long: op(
        "sort", long[:2003], dimension=0, is_stable=True,
        to_apply=on_scalars(lambda a, b: a * a < b * b, long, long),
    ),
    "short_axis_of_a_reduction": lambda tall: total(tall[:300, :6].reshape(100, 3, 6), 1),
    "long_body_over_its_input": lambda long, trips: carried(
        trips, lambda a: reduce(lambda total, n: total * a + n, range(1, 9), a), long[:1031]
    ),
    "long_running_sum": lambda long: running(long),
    "transposed_operand_of_a_sum": lambda cube: total(cube + cube.transpose(0, 2, 1), 0),
    "transposition_of_a_few_columns": lambda tall: turned(op("opt_barrier", tall[:, :5])),
    "transposition_of_a_few_rows": lambda x: turned(x[:6]),
    "transposed_operand_beside_the_carry": lambda wide, trips: carried(
        trips, lambda a, b: [a + turned(b), b * 2], wide, wide
    ),
    "strided_operand_that_the_loop_changes": lambda tall, trips: carried(
        trips, lambda a: total(abs(tall[:, None, :5] - a[None]), 2)[:64, :5, 0] % 5, tall[:64, :5]
    ),
    "overlapping_windows_for_two_threads": lambda long, v: scattered(
        zeros([131], S32), long[:1031] * 9 + 45, iota([1031, 41], 1) + long[:1031, None],
        digits, update_window_dims=[1], inserted_window_dims=[],
    ),
}  # fmt: skip


@each(ORDERS)
def test_orders_of_loops(case):
    check_code(case, INPUTS)


def test_plain_loops_keep_the_order_of_a_long_reduction():
    check_compiled(*program(lambda v: reduced(folded, v, constant(0, F32), 0), INPUTS))


def test_threads_do_not_share_a_factorization_by_columns():
    check_code(lambda huge: op("qr", huge[:, :28].astype(F64)), INPUTS, atol=1e-9)


def swept(huge, between):
    """`between` makes the weights of the rows from their sums, and may add results."""
    weights, *others = between((huge @ huge[0]) % 5)
    return [*others, weights @ huge]


SWEEPS = {
    "weights_that_need_a_total": lambda r: [r - total(r) % 3],
    "weights_in_reverse": lambda r: [r.reverse(0)],
    "weights_after_a_running_sum": lambda r: [running(r) % 3],
    "running_sum_between": lambda r: [r, running(r)],
    "reduction_in_order_between": lambda r: [r, reduced(folded, r, zeros([], F32), 0)],
    "reader_of_a_total_between": lambda r: [r, t := total(r), stored(t), stored(r + t)],
}


@each(SWEEPS)
def test_shared_sweeps(case):
    check_code(lambda huge: swept(huge, case), INPUTS)


def after_scores(q, k, v):
    """What comes between the scores and their product is made in place, and so only once."""
    scores = stored(dot(q, k, ([2], [2]), ([0], [0])))
    scores -= largest(scores, 2)
    return [q, k, v := v * 3 + 1, dot(scores, v, ([2], [1]), ([0], [0]))]


BEYOND_THE_CACHES = {
    "rows_that_need_the_columns": lambda narrow: narrow @ (narrow[:, 0] @ narrow % 5),
    "running_sums_down_the_columns": lambda narrow: [
        narrow @ narrow[0], cumulative(ops.add, narrow, 0)
    ],
    "columns_of_fewer_rows": lambda narrow: [narrow @ narrow[0], total(narrow[:-30], 0)],
    "phase_in_the_way_of_a_product": lambda huge, trips: carried(
        trips, lambda q, k, v, _: after_scores(q, k, v),
        *(huge[n * 16 :][:16].reshape(8, 32, 16) for n in range(4)),
    ),
    "last_of_the_greatest_in_far_rows": lambda far: arg_latest(far, 0),
    "last_of_the_greatest_in_runs": lambda tall: arg_latest(tall.astype(S32), 0),
    "long_body_of_a_reduction": lambda cube: total(
        reduce(lambda total, n: total * cube[:, :13].astype(S32) + n, range(1, 41), 1), 2
    ),
}  # fmt: skip


@each(BEYOND_THE_CACHES)
def test_arrays_beyond_the_caches(case, monkeypatch):
    shrink_caches(monkeypatch)
    check_code(case, INPUTS)


RESTS = {
    "weights_in_reverse": SWEEPS["weights_in_reverse"],
    "weights_that_are_returned": lambda r: [r, r],
    "position_without_its_value": lambda r: [r, arg_extreme(r, 0)[1]],
    "weights_of_the_next_row": lambda r: [concatenate([(r := stored(r))[1:], r[:1]], 0)],
}


@each(RESTS)
def test_shared_sweeps_with_rows_left(case, monkeypatch):
    shrink_caches(monkeypatch)
    check_code(lambda narrow: swept(narrow, case), INPUTS)


def dft(re, im):
    return op("dft", re[None], im[None], bins=re.dims[0])


TRANSFORMS = {
    "input_that_is_a_sum": lambda x, im: dft(total(abs(x[:16, :, None] - x), 1)[:, 0], im),
    "epilogue_that_reduces_along_another_loop": lambda re, im, u: total(
        abs(dft(re, im)[0][..., None] - u), 3
    ),
    "input_that_is_joined": lambda re, im: dft(concatenate([stored(re[:7]), im[7:] + 1], 0), im),
    "input_that_is_a_carry": lambda re, im, trips: carried(
        trips, lambda a, b: [a := a + 1, dft(a, im)[0][0]], re, im
    ),
    "transform_over_its_input": lambda re, im, trips: carried(
        trips, lambda a, b: [x[0] for x in dft(a.reverse(1) / 4, b / 4)], re, im
    ),
    "spectrum_that_is_returned_too": lambda re, im: [*(z := dft(re, im)), z[0] * z[1]],
    "spectrum_with_a_later_reader": lambda re, im: total((z := dft(re, im))[0] + z[1], 1, 2) + z[0],
    "epilogue_of_two_bins": lambda re, im: (z := dft(re, im))[0] + z[1].reverse(1),
    "epilogue_that_reduces": lambda re, im: total(dft(re, im)[0], 1),
    "epilogue_of_a_part": lambda re, im: dft(re, im)[0][:, 1:] + 1,
    "epilogue_over_its_own_input": lambda re, im, trips: carried(
        trips, lambda a: a + dft(re + a[0, 0], im)[0][0], im
    ),
    "epilogue_of_an_epilogue": lambda re, im: [
        a := stored(re[None] + 0 * dft(re, im)[0]),
        a + a.reverse(2),
    ],
}


@each(TRANSFORMS)
def test_transforms(case):
    check_code(case, INPUTS, rtol=1e-4, atol=1e-3)
