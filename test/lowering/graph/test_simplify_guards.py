"""Programs that look as if a rule of the simplifier fitted them."""

import ml_dtypes
import numpy as np

from guard_cases import (
    check_graph,
    convolved,
    each,
    either,
    gathered,
    on_scalars,
    op,
    program,
    reduced,
    repeated,
    scattered,
)
from hlox_dialect import reference
from hlox_dialect.element_types import BF16, F16, F32, PRED, S8, S32, U32
from hlox_lowering.graph.tensor import (
    concatenate,
    constant,
    function,
    iota,
    maximum,
    minimum,
    where,
    zeros,
)
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.options import Options
from hlox_lowering.passes import PASSES, Unit
from hlox_lowering.target import host_target
from support import assert_same

INPUTS = {
    "x": np.arange(1, 16, dtype="f4").reshape(3, 5),
    "y": "f32[3,5]",
    "square": np.arange(16, dtype="f4").reshape(4, 4),
    "cube": np.arange(27, dtype="f4").reshape(3, 3, 3),
    "v": np.float32([2, -3, 5, 7]),
    "long": np.arange(99, dtype="f4").reshape(3, 33),
    "edges": np.float32([0, -0.0, 1e-45, 0.1, 1e10, -3e38, np.inf, np.nan]),
    "doubles": np.float64([0.1, 1e300]),
    "halves": np.float16([0.1, 1000.5, 60000]),
    "scales": np.array([1, 4], ml_dtypes.float8_e8m0fnu),
    "integers": np.int32([-7, 0, 2, 300, 2**24 + 1]),
    "bytes": np.int8([0, 1, 2, -128]),
    "s": np.float32(1.5),
    "one": np.int32(1),
    "seven": np.int32(7),
    "negative": np.int32(-3),
    "p": [True, False, True, False],
    "q": [True, True, False, False],
    "yes": True,
    "no": False,
    "image": "f32[1,2,23,19]",
    "kernel": "f32[4,2,3,3]",
    "depthwise": "f32[4,1,3,4]",
}
clamp, power = function("clamp"), function("power")


def rows(v, count=5):
    return v.broadcast([count, *v.dims])


ALGEBRA = {
    "neutral_on_the_left": lambda edges: [0 - edges, 1 / edges, power(1, edges), -0.0 - edges],
    "almost_neutral": lambda edges, integers: [edges + 0, edges * -1, integers * 2, integers | 1],
    "zero_that_absorbs_nothing": lambda edges, integers: [edges * 0, integers & 3],
    "idempotent_on_two_arrays": lambda x, y, p, q: [maximum(x, y), p & q],
    "inexact_reciprocal": lambda x, edges: [x / 7, edges / 2.0**-149, edges / 0],
    "reciprocal_out_of_range": lambda halves: [halves / 2.0**-20, halves / 2.0**15],
    "integer_division": lambda integers: integers / 2,
    "cube": lambda x, y: [power(x, 3), power(x.splat(2), y)],
    "two_different_involutions": lambda y, integers: [-abs(y), ~-integers, -~integers],
    "negation_with_no_sign": lambda scales: op("negate", -scales),
    "choice_by_another_op": lambda p, q, v: [where(p ^ q, v, -v), where(~p, v, -v)],
    "known_choices": lambda v: [where(constant(b, PRED), v, -v) for b in (True, False)],
    "through_a_narrower_float": lambda doubles: doubles.astype(F32).astype(doubles.type),
    "through_as_wide_a_float": lambda halves: halves.astype(BF16).astype(F16),
    "through_an_integer": lambda halves: halves.astype(S32).astype(F16),
    "integer_through_a_float": lambda integers: integers.astype(F32).astype(S32),
    "bitcast_then_convert": lambda halves, v: [v.bitcast(S32).astype(F32), -halves.astype(F32)],
    "convert_then_bitcast": lambda v: v.astype(S32).bitcast(F32),
    "bitcast_through_pred": lambda bytes: bytes.bitcast(PRED).bitcast(S8),
    "two_bitcasts": lambda v: v.bitcast(S32).bitcast(U32),
    "broadcasts_along_two_axes": lambda v: rows(v, 4) - v.broadcast([4, 4], [0]),
    "zeros_of_two_signs": lambda: constant([0.0, -0.0], F32),
    "iota_beside_a_unit_axis": lambda: [iota([1, 70], 1), iota([1, 70], 0)],
    "equal_bytes_in_two_shapes": lambda: [constant(x, S32) for x in ([1, 2], [[1, 2]], [[1], [2]])],
    "large_constants": lambda: [constant(np.arange(n, n + 17000), S32) for n in (0, 1)],
}


@each(ALGEBRA)
def test_algebra(case):
    check_graph(case, INPUTS)


CONDITIONS = {
    "another_condition_inside": lambda p, q, v: where(p, where(q, v, -v), where(q, 1, v)),
    "the_condition_two_deep": lambda p, q, v: where(p, where(q, where(p, v, 2), -v), v * v),
    "the_condition_in_another_op": lambda p, q: where(p, clamp(p, q, ~q), p ^ q),
    "float_comparison": lambda y, s: [y < 1, y >= 0, y <= 1, s.splat(0.5) > s.splat(0.25) * s],
    "float_bounds": lambda s: [maximum(-s, 0), minimum(s, 1), clamp(0, s, 1)],
    "clamp_from_below": lambda negative: clamp(0, negative % 5, 9),
    "clamp_from_above": lambda seven: clamp(0, seven & 7, 6),
    "remainder_of_a_negative": lambda negative: minimum(negative, 1) % 2,
    "remainder_at_its_divisor": lambda seven: (seven & 7) % 7,
    "overlapping_ranges": lambda one, seven: [f(one & 3, seven & 2) for f in (maximum, minimum)],
    "separate_ranges": lambda one, seven: [f(one & 3, (seven & 3) + 4) for f in (maximum, minimum)],
    "range_that_wraps": lambda bytes: (bytes & 3) + 126 > 0,
    "range_that_wraps_downwards": lambda bytes: (bytes & 3) - 100 - 30 < 0,
    "range_of_a_join": lambda integers: concatenate([iota([2], 0), iota([3], 0), integers], 0) < 3,
    "clamp_that_is_no_minimum": lambda one: clamp(0, (one & 3) + 1, 9),
    "range_of_a_float": lambda v: v.astype(S32) < 2,
    "range_of_a_float_op": lambda v: (v > 1).astype(S32) < 1,
    "range_of_an_update": lambda integers, one: iota([5], 0).updated(0, one, integers[3:4]) < 5,
    "range_of_padding": lambda: iota([70], 0).pad(-1, [1], [0]) >= 0,
    "range_of_a_sum": lambda p: reduced(add, p.astype(S32), zero(), 0) < 2,
    "range_of_a_scatter": lambda integers: scattered(*[iota([5], 0)] * 2, integers & 3) < 5,
    "negative_divisor": lambda seven, one: (seven & 7) / ((one & 3) * 3 - 4) > -4,
    "remainder_by_zero": lambda seven, one: (seven & 7) % (one & 2) < 2,
    "and_of_negatives": lambda negative: (negative & -2) >= 0,
    "and_with_a_negative": lambda seven: (seven & 7 & (seven % 2 - 2)) > 0,
    "logical_shift_of_a_negative": lambda negative: (negative % 5 >> 1) < 3,
    "shift_by_a_negative": lambda seven, negative: (((seven & 3) + 8) >> negative % 2) > 0,
}


@each(CONDITIONS)
def test_conditions_and_ranges(case):
    check_graph(case, INPUTS)


def spread(x, sizes, *axes):
    return op("broadcast", x, sizes=sizes, dimensions=axes)


VIEWS = {
    "broadcast_that_transposes": lambda square: spread(square, [4, 4], 1, 0),
    "reshape_of_a_turned_broadcast": lambda x: spread(x, [5, 1, 3], 2, 0).reshape(15),
    "reshape_that_merges_repeats": lambda v: [rows(v).reshape(20), rows(v).reshape(4, 5)],
    "reshape_that_splits_an_iota": lambda: iota([6, 14], 1).reshape(6, 2, 7),
    "reshape_that_regroups": lambda x: [x.reshape(5, 1, 3), x.reshape(3, 1, 5), (-x).reshape(15)],
    "transpose_of_a_broadcast": lambda x: rows(x, 2).transpose(2, 0, 1),
    "transpose_past_a_unit_axis": lambda x: (-x[:, None] + x[0]).transpose(2, 1, 0),
    "two_transposes": lambda cube: cube.transpose(1, 2, 0).transpose(0, 2, 1),
    "transpose_of_a_reverse": lambda square: square.reverse(1, 0).transpose(1, 0),
    "reverse_of_a_transpose": lambda square: square.transpose(1, 0).reverse(0),
    "reverse_of_other_ops": lambda x: [(-x).reverse(0), x.reverse(0).reverse(1)],
    "reverse_of_a_broadcast": lambda v: [rows(v).reverse(0), rows(v).reverse(1)],
    "reverse_of_a_reduction": lambda cube: reduced(maximum, cube, cube[0, 0, 0], 0).reverse(1),
    "slice_of_a_strided_slice": lambda long: long[:, 1::2][1:, 2::3],
    "slice_of_a_reverse": lambda square: square.reverse(0, 1)[1:, :2],
    "slice_across_a_join": lambda x, y: [concatenate([x, y], 0)[n : n + 2] for n in (1, 2, 3)],
    "edge_of_a_join": lambda long: [concatenate([long, -long], 0)[n:, 1:2] for n in (0, 1)],
    "pad_of_another_value": lambda s: s.broadcast([3]).pad(-s, [1], [1]),
    "pad_of_an_op_on_its_value": lambda s: op("pad", -s, s, low=[], high=[], interior=[]),
    "pad_that_keeps_the_shape": lambda v: v.pad(9, [1], [-1]),
    "product_of_turned_free_axes": lambda cube: cube.transpose(1, 0, 2) @ cube[0],
    "product_of_a_transpose": lambda square: square.transpose(1, 0) @ square.reverse(1, 0),
    "sort_beside_a_unit_axis": lambda y: op(
        "sort", y[:1], dimension=1, to_apply=on_scalars(lambda a, b: a < b, y, y)
    ),
}


@each(VIEWS)
def test_views(case):
    check_graph(case, INPUTS)


def row(x, index, **attrs):
    return gathered(x, index.reshape(1), **attrs)


INDEXING = {
    "slice_of_repeated_rows": lambda v, one: rows(v).block([one, one], [2, 2]),
    "slice_of_a_scalar_op": lambda s: op("dynamic_slice", -s, dynamic_slice_sizes=[]),
    "known_starts_out_of_range": lambda x: [x.block([n, n], [2, 2]) for n in (-1, 1, 9)],
    "update_of_a_part": lambda x, y, one: x.updated(0, one, y[:2]),
    "gather_from_repeated_rows": lambda v, integers: gathered(rows(v), integers),
    "gather_from_a_reduction": lambda x, integers: gathered(reduced(maximum, x, x[0, 0]), integers),
    "gather_one_column": lambda x, one: row(x, one, start_index_map=[1], slice_sizes=[1, 2]),
    "gather_with_no_index": lambda x, integers: gathered(
        x, integers[:0].reshape(2, 0), start_index_map=[], index_vector_dim=1, offset_dims=[1]
    ),
    "scatter_one_row_outside": lambda x, y, negative, seven: [
        scattered(x, i, y[0]) for i in (negative, seven, seven - 4, seven - 5)
    ],
    "scatter_at_a_huge_unsigned": lambda x, y, negative: scattered(x, negative.astype(U32), y[0]),
    "scatter_one_column": lambda x, y, one: scattered(
        x, one, y[:, 0], inserted_window_dims=[1], scatter_dims_to_operand_dims=[1]
    ),
}


@each(INDEXING)
def test_indexing(case):
    check_graph(case, INPUTS)


def add(a, b):
    return a + b


REPEATS = {
    "product_of_repeats": lambda v: reduced(lambda a, b: a * b, rows(v), constant(0, F32) + 1, 0),
    "xor_of_repeats": lambda integers: reduced(lambda a, b: a ^ b, rows(integers), zero(), 0),
    "sum_of_repeats_from_one": lambda v, s: [reduced(add, rows(v), x, 0) for x in (s, s.splat(1))],
    "sum_of_repeated_flags": lambda p: reduced(add, rows(p, 4), constant(False, PRED), 0),
    "xor_of_repeated_flags": lambda p: reduced(lambda a, b: a ^ b, rows(p, 4), p[1], 0),
    "sum_of_repeated_integers": lambda integers: reduced(add, rows(integers), zero(), 0),
    "sum_of_repeated_doubles": lambda doubles: reduced(
        add, rows(doubles, 4), constant(0, doubles.type), 0
    ),
    "reducer_of_several_ops": lambda integers: [
        reduced(body, rows(integers), zero(), 0)
        for body in (lambda a, b: a + b * b, lambda a, b: maximum(a + 1, b), lambda a, b: b + b)
    ],
    "reducer_of_a_reverse": lambda square: reduced(add, square.reverse(0), constant(0, F32), 0),
    "repeats_that_are_summed": lambda v, square: rows(v, 4).transpose(1, 0) @ square,
}


def zero():
    return constant(0, S32)


@each(REPEATS)
def test_repeats(case):
    check_graph(case, INPUTS)


def stacked(step, init):
    """Nine trips, of which each writes a slice of repeated rows."""
    return repeated(9, lambda i, stack, total: step(i, stack, total), init, init[0] * 0)


def put(stack, i, v):
    return stack.updated(0, i, rows(v * i.astype(F32))[None])


def blank():
    return zeros([9, 5, 4], F32)


def counted(test, step, *state):
    """Returns the trips too."""
    return while_loop(
        lambda n, *xs: test(*xs), lambda n, *xs: [n + 1, *step(*xs)], [zero(), *state]
    )


def number(n):
    return constant(n, S32)


LOOPS = {
    "branch_out_of_range": lambda v: [
        either(number(n), lambda: v, lambda: -v, lambda: v * v) for n in (-2, 0, 1, 2, 5)
    ],
    "carries_that_swap": lambda x, y: repeated(9, lambda i, a, b: [b, a], x, y),
    "equal_inits_that_part": lambda v: repeated(9, lambda i, a, b, c: [a, b + a, c - b], v, v, v),
    "carry_from_an_inner_loop": lambda v, seven: repeated(
        9, lambda i, a: repeated(seven, lambda j, b: b + 1, a), v
    ),
    "counters_with_two_steps": lambda one: repeated(
        9, lambda i, a, b, c: [a + 1, b - 1, c + a * b], one, one, one
    ),
    "float_counters": lambda s: repeated(
        9, lambda i, a, b, c: [a + 1.25, b + 1.5, c + a * b], s, s, s
    ),
    "counter_that_is_subtracted": lambda: counted(lambda i: i > 0, lambda i: [3 - i], number(7)),
    "counter_that_doubles": lambda: counted(lambda i: i > 0, lambda i: [i * 16], number(7)),
    "counter_from_another_carry": lambda: counted(
        lambda i, j: i < 5, lambda i, j: [j + 1, j + 2], zero(), zero()
    ),
    "limit_that_moves": lambda: counted(
        lambda i, n: i < n, lambda i, n: [i + 1, n - 1], zero(), number(6)
    ),
    "step_that_grows": lambda: counted(
        lambda i, n: i < 7, lambda i, n: [i + n, n + 1], zero(), number(1)
    ),
    "exit_before_the_counter_ends": lambda v: counted(
        lambda i, s: (i < 7) & (s < 9), lambda i, s: [i + 1, s * 2], zero(), v[0]
    ),
    "exit_after_the_counter_ends": lambda v: counted(
        lambda i, s: (i < 0) | (s < 9), lambda i, s: [i + 1, s * 2], zero(), v[0]
    ),
    "run_time_limit": lambda one: counted(lambda i: i < (one & 3), lambda i: [i + 1], zero()),
    "run_time_start": lambda one: counted(lambda i: i < 4, lambda i: [i + 1], one & 3),
    "counter_that_wraps": lambda: counted(lambda i: i > 0, lambda i: [i + 50], constant(1, S8)),
    "limit_that_is_stepped_over": lambda: counted(
        lambda i: i != 64, lambda i: [i + 96], constant(0, S8)
    ),
    "read_of_the_stack": lambda v: stacked(lambda i, x, t: [put(x, i, v), t + x[1]], blank()),
    "read_of_the_new_stack": lambda v: stacked(
        lambda i, x, t: [x := put(x, i, v), t + x[1]], blank()
    ),
    "stack_that_is_no_carry": lambda v: stacked(
        lambda i, x, t: [put(blank() + 1, i, v), t + x[1]], blank()
    ),
    "stack_that_starts_uneven": lambda v: stacked(
        lambda i, x, t: [put(x, i / 2, v), t], iota([9, 5, 4], 1, F32) * iota([9, 5, 4], 0, F32)
    ),
    "stack_of_partial_slices": lambda v: stacked(
        lambda i, x, t: [x.updated(0, i, rows(v, 4)[None]), t], blank()
    ),
    "stack_that_is_summed": lambda v: stacked(
        lambda i, x, t: [x + rows(v * i.astype(F32)).broadcast([9, 5, 4]), t], blank()
    ),
    "invariant_loop_that_never_runs": lambda seven, one: while_loop(
        lambda n: n < one,
        lambda n: while_loop(lambda i: i != one, lambda i: [i * 0], [seven]),
        [seven],
    ),
}


@each(LOOPS)
def test_loops_and_branches(case):
    check_graph(case, INPUTS)


def test_a_false_selector_before_tuples_are_flattened():
    function, v = program(lambda v: either(constant(False, PRED), lambda: v, lambda: -v), INPUTS)
    unit = Unit(Options(host_target()), [function])
    PASSES["hlo-simplify"].run(unit)
    assert_same(reference.evaluate(unit.functions[0], [v]), (-v,))


def spread_out(image, kernel, groups=1, **fields):
    fields = {"lhs_dilate": (2, 2), "pad_low": (1, 2), "pad_high": (2, 0)} | fields
    return convolved(image, kernel, groups, **fields)


CONVOLUTIONS = {
    "strided": lambda image, kernel: spread_out(image, kernel, stride=(1, 2)),
    "dilated_kernel": lambda image, kernel: spread_out(image, kernel, rhs_dilate=(2, 1)),
    "reversed_on_one_axis": lambda image, kernel: spread_out(image, kernel, rhs_reversal=(0, 1)),
    "in_groups": lambda image, depthwise: spread_out(image, depthwise, 2),
    "phases_with_no_tap": lambda image, kernel: spread_out(image, kernel, lhs_dilate=(5, 1)),
}


@each(CONVOLUTIONS)
def test_transposed_convolutions(case):
    check_graph(case, INPUTS, atol=0)


def placed(v, start, stop, fill=0, size=8):
    return v[start:stop].pad(fill, [start], [size - stop])


PIECES = {
    "out_of_order": lambda edges: placed(edges, 5, 8) + placed(edges, 0, 2) + placed(edges, 2, 5),
    "negative_zeros": lambda edges: placed(edges, 0, 3, -0.0) + placed(edges, 3, 8, -0.0),
    "zeros_of_two_signs": lambda edges: placed(edges, 0, 3, -0.0) + placed(edges, 3, 8),
    "another_filler": lambda edges: sum(
        (placed(edges, 1, 3, 1), placed(edges, 3, 8, 1)), placed(edges, 0, 1, 1)
    ),
    "gap": lambda edges: placed(edges, 0, 3) + placed(edges, 4, 8),
    "short": lambda edges: placed(edges, 0, 3) + placed(edges, 3, 7),
    "overlap_and_gap": lambda edges: placed(edges, 0, 5) + placed(edges, 4, 7),
    "another_term": lambda edges: placed(edges, 0, 3) + edges + placed(edges, 3, 8),
    "interior": lambda v: v[:2].pad(0, [0], [1], [1]) + placed(v, 2, 4, size=4),
    "cut": lambda v: placed(v, 0, 2, size=4) + v[:2].pad(0, [2], [-1], [1]),
    "part_of_a_row": lambda x: x[:1, :4].pad(0, [0, 0], [2, 1]) + x[1:].pad(0, [1, 0], [0, 0]),
    "cut_at_the_end": lambda v: placed(v, 0, 2, size=4) + v[1:].pad(0, [2], [-1]),
    "updates_of_an_update": lambda v: (
        (u := v.splat(0).updated(0, 1, v[:2])).updated(0, 0, v[:2]) + u.updated(0, 2, v[2:])
    ),
    "unknown_start": lambda v, one: v.splat(0).updated(0, one, v[:2]) + placed(v, 2, 4, size=4),
    "update": lambda v: v.splat(0).updated(0, 0, v[:2]) + placed(v, 2, 4, size=4),
}


@each(PIECES)
def test_sums_of_padded_pieces(case):
    check_graph(case, INPUTS)
