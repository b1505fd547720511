"""Loops that look as if their masks were bounds, their indices counters or their gathers slices."""

import numpy as np
import pytest

from guard_cases import check_graph, each, gathered, op, reduced, repeated, scattered
from hlox_dialect.element_types import F32, S8, S32, S64, U8, U64
from hlox_lowering.graph.tensor import concatenate, constant, iota, stack, where, zeros
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.reductions import total

N = 131
INPUTS = {
    "a": f"s32[3,{N}]",
    "square": f"s32[{N},{N}]",
    "tall": f"s32[{N + 1},{N}]",
    "x": np.arange(23, dtype="i4") * 7 % 23,
    "table": np.arange(77, dtype="i4").reshape(11, 7),
    "long": np.arange(300, dtype="i4"),
    "sheet": "s32[37,31]",
    "edges": np.float32([0, np.nan, 1]),
    "trips": np.int32(3),
    "many": np.int32(14),
    "far": np.int32(-5),
}


def below(i, size=N):
    return iota([size], 0) < i * 29 + 20


def masked(m, x):
    return where(m, x, 0)


SUMS = {
    "sum_of_a_masked_and_a_whole_term": lambda m, a: total(masked(m, a[0]) + a[1]),
    "factor_that_is_a_product": lambda m, a: ((masked(m, a[0]) + 1) * (masked(m, a[1]) + 2)) @ a[2],
    "product_into_a_wider_type": lambda m, a: dot(
        *(where(m, (x * 20).astype(S8), 99) for x in a[:2]), ([0], [0]), to=S32
    ),
    "filler_times_a_whole_factor": lambda m, a: where(m, a[0], 2) @ a[1],
    "filler_chosen_at_run_time": lambda m, a: total(
        where(a[0, 0] < 9, masked(m, a[0]) + 1, masked(m, a[1]))
    ),
    "vector_times_a_matrix": lambda m, a: total(masked(m, a[0]) @ a.transpose(1, 0)),
    "reducer_that_subtracts": lambda m, a: reduced(lambda x, y: y - x, masked(m, a[0]), a[0, 0], 0),
    "iota_along_another_axis": lambda m, a: total(masked(m, a) * iota([3, N], 0)),
    "gather_of_whole_rows": lambda m, a: total(masked(m, gathered(a, m[:2].astype(S32) * 2))),
    "gather_in_batches": lambda m, a: total(
        masked(m, gathered(
            a.transpose(1, 0), m.astype(S32) * 2, offset_dims=[], collapsed_slice_dims=[1],
            start_index_map=[1], slice_sizes=[1, 1], operand_batching_dims=[0],
            start_indices_batching_dims=[0],
        ))
    ),
    "gather_from_a_matrix": lambda m, a: total(gathered(a[:, :2], masked(m, abs(a[0])))),
    "either_of_two_bounds": lambda m, a: total(masked(m | (iota([N], 0) > 99), a[0])),
    "filler_inside_the_mask": lambda m, a: total(where(m, 0, a[0])),
    "neither_of_two_bounds": lambda m, a: total(where(m & (iota([N], 0) > 9), 0, a[0])),
}  # fmt: skip


@each(SUMS)
def test_masked_sums(case):
    def loop(a, trips):
        return repeated(trips, lambda i, t: t * 3 + case(below(i), a), a[0, 0])

    check_graph(loop, INPUTS)


COMPARISONS = {
    "position_far_from_zero": lambda i: (
        iota([N], 0, S64) + ((i & 1).astype(S64) + 2**50) < 2**50 + 40
    ),
    "unequal": lambda i: iota([N], 0) != i,
    "limit_that_counts_too": lambda i: iota([N], 0) < (iota([N], 0) - (i & 3) - 20) * 2,
    "limit_on_the_left": lambda i: i + 40 > iota([N], 0),
    "position_along_another_axis": lambda i: iota([3, N], 0) < i,
    "position_that_counts_down": lambda i: -iota([N], 0) < i - 40,
    "position_that_is_squared": lambda i: iota([N], 0) * iota([N], 0) < i + 40,
    "position_scaled_at_run_time": lambda i: iota([N], 0) + iota([N], 0) * (i & 3) < i + 40,
}


@each(COMPARISONS)
def test_what_makes_a_mask(case):
    def loop(a, trips):
        return repeated(trips, lambda i, t: t * 3 + total(masked(case(i), a)), a[0, 0])

    check_graph(loop, INPUTS)


def row(a, i):
    return a.along(0, i)


def turned(x):
    return op("broadcast", x, sizes=x.dims, dimensions=[1, 0])


UPDATES = {
    "old_row_from_elsewhere": lambda m, a, i: a.updated(0, i, where(m, 7, row(a, i + 1))),
    "old_row_of_another_array": lambda m, a, i: a.updated(0, 1, where(m, 7, (a * a)[1:2])),
    "old_rows_with_a_stride": lambda m, a, i: a.updated(0, 0, where(m, 7, a[0:3:2])),
    "old_row_repeated": lambda m, a, i: a.updated(0, 0, where(m, 7, a[0:1].broadcast([2, N]))),
    "old_row_under_another_mask": lambda m, a, i: a.updated(
        0, i, where(m, 7, where(row(a, i) > 0, 9, row(a, i)))
    ),
    "second_choice_outside_the_mask": lambda m, a, i: where(m, 7, where(a > 0, a + 1, a)),
    "row_at_a_huge_unsigned": lambda m, a, i: a.updated(
        0, u := (-1 - i).astype(U64), where(m, 7, row(a, u))
    ),
    "window_shorter_than_its_axis": lambda m, a, i: a.with_block(
        [i, i], where(below(i, 128), 7, a.block([i, i], [1, 128]))
    ),
    "new_values_from_columns": lambda m, a, i: where(m, a.transpose(1, 0) + 1, a),
}


@each(UPDATES)
def test_masked_updates(case):
    def loop(square, trips):
        return repeated(trips, lambda i, a: case(below(i), a, i), square)

    check_graph(loop, INPUTS)


def at(x, i):
    """As JAX reads, with a negative index counted from the end."""
    return x.along(0, where(i < 0, i + x.dims[0], i))


def moved(x, source, target):
    return x.updated(0, target, x.along(0, source) + 1)


INDICES = {
    "index_that_is_squared": lambda x, many: repeated(
        many, lambda i, t: t * 3 + at(x, 20 - i * i), x[:1]
    ),
    "index_that_counts_down": lambda x, many: repeated(
        many, lambda i, t: t * 3 + at(x, 4 - i), x[:1]
    ),
    "index_that_is_halved": lambda x, many: repeated(
        many, lambda i, x: moved(x, (i - 1) / 2, i * 2), x
    ),
    "index_through_floats": lambda x, many: repeated(
        many, lambda i, x: moved(x, (i.astype(F32) * 0.5).astype(S32) * 2, i + 1), x
    ),
    "index_from_a_changing_array": lambda x, many: repeated(
        many, lambda i, x, y: [moved(x, j := y.along(0, i).reshape(), j), y], x, x.reverse(0)
    ),
    "indices_of_two_signs": lambda long, many: repeated(
        many, lambda i, x: moved(x, (i + 199).astype(S8), (i + 200).astype(U8)), long
    ),
    "check_that_starts_a_changing_carry": lambda x, many, far: repeated(
        many,
        lambda i, x, n: [x.updated(0, i, at(x, far) + at(x, i - far)), n * 3],
        x, (far < 0).astype(S32),
    ),
    "masked_slice_with_a_stride": lambda long, trips: repeated(
        trips, lambda i, t: t + total(masked(below(i), long[: 2 * N : 2])), trips
    ),
    "masked_window_at_a_huge_unsigned": lambda long, trips: repeated(
        trips, lambda i, t: t + total(masked(below(i), long.along(0, (~i).astype(U64), N))), trips
    ),
    "old_window_transposed": lambda tall, trips: repeated(
        trips, lambda i, a: a.updated(0, 0, where(below(i), 7, turned(a[:N]))), tall
    ),
}  # fmt: skip


@each(INDICES)
def test_indices_in_loops(case):
    check_graph(case, INPUTS)


def column(a, j):
    return a.along(1, j)


def swept(a, j):
    return a.updated(1, j, (column(a, j - 1) + column(a, j + 1)) % 7)


def test_a_transposed_carry_may_be_the_update_of_another():
    def loop(sheet, many):
        def trip(_, a, b):
            return [repeated(31, lambda j, a: swept(a, j), a)[0], b.updated(1, many, a)]

        return repeated(2, trip, sheet, zeros([37, 40], S32))

    check_graph(loop, INPUTS)


ENTRIES = {
    "zeros_and_nans_in_the_usual_order": lambda entries, i: -entries,
    "entries_in_another_order": lambda entries, i: abs(entries).reverse(0),
    "entries_plus_what_changes": lambda entries, i: abs(entries) - i.astype(F32),
    "entries_plus_a_fixed_row": lambda entries, i: (
        abs(entries) - constant([1, 0, 2], F32).broadcast(entries.dims)
    ),
}


@each(ENTRIES)
def test_searches(case):
    def loop(edges, trips):
        def trip(i, at):
            entries = case(gathered(edges, at), i)
            return (at + (entries < edges.broadcast([2, 3])).astype(S32) + 1) % 3

        return repeated(trips, trip, iota([2, 3], 0) + iota([2, 3], 1) % 2)

    check_graph(loop, INPUTS)


def pairs(table, indices, vector_axis):
    return gathered(
        table, indices, offset_dims=[], collapsed_slice_dims=[0, 1], start_index_map=[0, 1],
        slice_sizes=[1, 1], index_vector_dim=vector_axis,
    )  # fmt: skip


BLOCKS = {
    "read_of_another_window": lambda x, trips, many: x.updated(0, trips, -x[:2]).along(0, many, 2),
    "read_of_a_longer_window": lambda x, trips: x.updated(0, trips, -x[:2]).along(0, trips, 3),
    "iota_read_out_of_range": lambda many, far: [iota([9], 0).along(0, i) for i in (many, far)],
    "iota_read_in_pairs": lambda trips: iota([9], 0).along(0, trips & 3, 2),
    "index_that_counts_along_two_axes": lambda x: gathered(x, iota([9, 9], 0) + iota([9, 9], 1)),
    "index_that_counts_below_zero": lambda x: gathered(x, iota([5], 0) - 2),
    "index_whose_axes_are_merged": lambda x: gathered(x, iota([9, 9], 1).reshape(81)),
    "windows_that_overlap": lambda x: gathered(
        x, iota([5], 0), offset_dims=[1], collapsed_slice_dims=[], slice_sizes=[3]
    ),
    "indices_joined_along_the_batch": lambda table, trips: pairs(
        table, concatenate([(trips & n).broadcast([1, 2]) for n in (1, 3)], 0), 1
    ),
    "index_vectors_that_are_a_sum": lambda table, trips: pairs(
        table, (trips & 1) + iota([5, 2], 0), 1
    ),
    "index_vectors_of_a_count_and_a_scalar": lambda table, trips: pairs(
        table, stack([iota([5], 0), (trips & 3).broadcast([5])], 1), 1
    ),
    "gather_in_batches": lambda table: gathered(
        table, zeros([11], S32) + 2, offset_dims=[], collapsed_slice_dims=[1], start_index_map=[1],
        slice_sizes=[1, 1], operand_batching_dims=[0], start_indices_batching_dims=[0],
    ),
    "scatter_in_batches": lambda table: scattered(
        table[:7], iota([7], 0), table[8], update_window_dims=[], inserted_window_dims=[1],
        scatter_dims_to_operand_dims=[1], input_batching_dims=[0],
        scatter_indices_batching_dims=[0],
    ),
    "scatter_backwards": lambda x: [scattered(x, 9 - iota([5], 0) * n, x[:5]) for n in (1, 2)],
}  # fmt: skip


@each(BLOCKS)
def test_gathers_and_scatters(case):
    check_graph(case, INPUTS)


@pytest.mark.parametrize("type", [S32, S64])
def test_starts_beside_one_whose_checks_are_split_off(type):
    def loop(long, many, far):
        def trip(i, total):
            at = (i + many).astype(type)
            starts = where(at < 0, at + 99, at), (i * i + far).astype(type)
            return total * 3 + sum(long.along(0, start) for start in starts)

        return repeated(many, trip, long[:1])

    check_graph(loop, INPUTS)
