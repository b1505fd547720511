"""Updates in loops that look as if only their windows needed visiting."""

import numpy as np

from guard_cases import check_graph, each, either, op, repeated, scattered
from hlox_dialect.element_types import F16, F32, S32, U8, U64
from hlox_lowering.graph.tensor import constant, iota, maximum, stack, where, zeros

ROWS = 259
TABLE = (np.arange(ROWS * 3, dtype="f4") % 7 - 3).reshape(ROWS, 3)
TABLE[::5], TABLE[4, 2] = -0.0, np.nan
INPUTS = {"x": TABLE, "values": np.float32([[1, -0.0, 2], [-3, 4, 0]] * 2), "trips": np.int32(4)}
PLACES = [3, 4, -1, ROWS - 1]


def in_a_loop(step):
    """`step` takes the array, a row, an index and a flag. The result of each trip is kept."""

    def loop(x, values, trips):
        def trip(n, x, kept):
            i = constant(PLACES, S32).along(0, n).reshape()
            x = step(x, values.along(0, n)[0], i, n % 2 == 0)
            return [x, kept.updated(0, n, x[None])]

        return repeated(trips, trip, x, zeros([4, *x.dims], x.type))[1]

    return loop


def put(x, v, i):
    return x.updated(0, i, v[None])


def two(x, v, i):
    return x.with_block([i, i], stack([v, v + 1], 0)[:, :2])


def scatter(x, v, i, body=lambda old, new: old + new, type=S32):
    """Two of its indices are equal."""
    return scattered(x, stack([i, i + 1, i], 0).astype(type), stack([v, v * 2, v * 3], 0), body)


def assign(x, v, i):
    return scatter(x, v, i, lambda old, new: new)


def first_row(x, v):
    """A scatter with nothing in its index vectors."""
    return scattered(x, zeros([2, 0], S32), stack([v, v], 0), scatter_dims_to_operand_dims=[],
                     index_vector_dim=1)  # fmt: skip


def stripes(x):
    return iota(x.dims, 1) == 1


def z(x):
    return x.splat(0)


CHOICES = {
    "unrelated_arms": lambda x, v, i, p: where(p, put(x, v, i), put(-x, v, i + 1)),
    "chain_in_one_arm": lambda x, v, i, p: where(p, put(put(x, v, i), -v, i + 2), x),
    "longer_second_arm": lambda x, v, i, p: where(p, put(x, v, i), two(put(x, v, i + 9), v, i)),
    "update_in_each_arm": lambda x, v, i, p: where(p, put(x, v, i), put(x, -v, i + 1)),
    "chain_in_each_arm": lambda x, v, i, p: where(
        p, *(scatter(put(x, v * n, i + n), v, i) for n in (1, 2))
    ),
    "second_arm_by_elements": lambda x, v, i, p: where(stripes(x), x, put(x, v, i)),
    "sum_by_elements": lambda x, v, i, p: where(stripes(x), scatter(x, v, i), x),
    "assignment_by_elements": lambda x, v, i, p: where(stripes(x), assign(x, v, i), x),
    "index_that_cannot_be_negative": lambda x, v, i, p: where(p, scatter(x, v, i, type=U8), x),
    "scatter_with_no_index": lambda x, v, i, p: where(p, first_row(x, v), x),
    "clamp_of_versions": lambda x, v, i, p: op("clamp", z(x), put(x, v, i), x),
}

SPARSE = {
    "background_that_is_not_neutral": lambda x, v, i, p: x + put(x.splat(1), v, i),
    "zero_in_a_product": lambda x, v, i, p: x * put(z(x), v, i),
    "subtracted_from": lambda x, v, i, p: put(z(x), v, i) - x,
    "negative_zeros_subtracted": lambda x, v, i, p: x - put(x.splat(-0.0), v, i),
    "maximum_with_zeros": lambda x, v, i, p: maximum(put(z(x), v, i), x),
    "update_of_a_dense_array": lambda x, v, i, p: x + put(x * x, v, i),
    "broadcast_row": lambda x, v, i, p: x + put(v.broadcast(x.dims), -v, i),
    "reversed": lambda x, v, i, p: x + put(z(x), v, i).reverse(0),
    "pad_with_gaps": lambda x, v, i, p: x + stack([v, v], 0).pad(0, [1, 0], [ROWS - 4, 0], [1, 0]),
    "pad_that_crops": lambda x, v, i, p: x + stack([v, -v], 0).pad(0, [-1, 0], [ROWS - 1, 0]),
    "overlapping_blocks": lambda x, v, i, p: x + two(put(z(x), v, i + 1), v, i),
    "sum_of_blocks": lambda x, v, i, p: x + (two(z(x), v, i) + put(z(x), v, i + 1)),
    "huge_unsigned_start": lambda x, v, i, p: x + put(put(z(x), v, i + 1), -v, i.astype(U64)),
    "repeated_index_in_two_windows": lambda x, v, i, p: (
        x + (assign(z(x), v, i) + put(z(x), v, i + 1))
    ),
    "two_assignments": lambda x, v, i, p: x + assign(assign(z(x), v, i), -v, i + 1),
    "block_under_a_scatter": lambda x, v, i, p: x + scatter(put(z(x), v, i), v, i),
    "scatter_under_a_block": lambda x, v, i, p: x + put(scatter(z(x), v, i), v, i),
    "scatter_subtracted": lambda x, v, i, p: x - scatter(z(x), v, i),
    "scatter_of_maxima": lambda x, v, i, p: x + scatter(z(x), v, i, maximum),
    "difference_of_scatters": lambda x, v, i, p: (
        x + (scatter(z(x), v, i) - scatter(z(x), v, i + 1))
    ),
    "scatters_that_cancel": lambda x, v, i, p: (
        x + (scatter(x.splat(1), v, i) + scatter(x.splat(-1), v, i))
    ),
    "narrow_scatter": lambda x, v, i, p: (
        (x + 2048).astype(F16) + scatter(z(x).astype(F16), (v / 4).astype(F16), i)
    ).astype(F32),
    "integer_zeros_that_absorb_nothing": lambda x, v, i, p: (
        x + (put(z(x), v, i).astype(S32) + i).astype(F32)
    ),
    "guarded_product": lambda x, v, i, p: where(p, x * put(x.splat(1), v, i), x),
    "guarded_difference": lambda x, v, i, p: where(p, x, x - put(x.splat(-0.0), v, i)),
    "guarded_sum": lambda x, v, i, p: where(p, x + put(z(x), v, i), x),
    "guarded_sum_of_another": lambda x, v, i, p: where(p, x * x + put(z(x), v, i), x),
    "sum_guarded_by_elements": lambda x, v, i, p: where(stripes(x), x + put(z(x), v, i), x),
    "sparse_condition": lambda x, v, i, p: where(put(z(x), v, i) > 0, -x, x),
    "sparse_arm": lambda x, v, i, p: where(x > 0, put(z(x), v, i), x),
    "strided_slice": lambda x, v, i, p: x.updated(0, i, put(z(x), v, i)[0:6:2]),
    "slice_beside_the_window": lambda x, v, i, p: put(x, two(z(x), v, i)[3:5][1], i),
    "slice_of_an_assignment": lambda x, v, i, p: put(x, assign(z(x), v, i).along(0, i)[0], i),
    "transposed_block": lambda x, v, i, p: x + two(z(x).transpose(1, 0), v, i).transpose(1, 0),
    "transposed_window": lambda x, v, i, p: x + scattered(
        zeros([3, ROWS], F32), stack([i, i + 3], 0), (v + iota([2, 3, 3], 1, F32)),
        update_window_dims=[1, 2], inserted_window_dims=[], scatter_dims_to_operand_dims=[1],
    ).transpose(1, 0),
    "transposed_sum": lambda x, v, i, p: (
        x + (two(zeros([3, ROWS], F32), v, i) + two(zeros([3, ROWS], F32), v, i + 1))
        .transpose(1, 0)
    ),
    "flat_update": lambda x, v, i, p: x - z(x).reshape(-1).updated(0, i, v).reshape(*x.dims),
    "flat_update_reversed": lambda x, v, i, p: (
        x.reshape(-1).updated(0, i, v).reshape(*x.dims).reverse(0)
    ),
    "flat_update_beside_a_transpose": lambda x, v, i, p: (
        x.reshape(3, ROWS).transpose(1, 0) + two(zeros([3, ROWS], F32), v, i).reshape(*x.dims)
    ),
    "one_dense_branch": lambda x, v, i, p: x + either(p, lambda: put(z(x), v, i), lambda: -x),
    "branches_with_two_backgrounds": lambda x, v, i, p: (
        x * either(p, lambda: put(z(x), v, i), lambda: two(x.splat(-0.0), v, i))
    ),
    "three_branches": lambda x, v, i, p: (
        x + either(i - 3, lambda: put(z(x), v, i), lambda: z(x), lambda: two(z(x), v, i))
    ),
    "scratch_that_is_restored": lambda x, v, i, p: put(
        x, scatter(x.splat(2), v, i).along(0, 4)[0], i
    ),
    "scratch_that_changes": lambda x, v, i, p: put(
        x, scatter(v[0].broadcast(x.dims), v, i).along(0, 4)[0], i
    ),
}  # fmt: skip


def plus_zero(x, v, i):
    return x + put(z(x), v, i + 7)


ZEROS = {
    "negated_in_between": lambda x, v, i, p: plus_zero(-plus_zero(x, v, i), v, i),
    "written_in_between": lambda x, v, i, p: plus_zero(put(x, v * -0.0, i), v, i),
    "multiplied_in_between": lambda x, v, i, p: plus_zero(
        scatter(x, v * -0.0, i, lambda old, new: old * new), v, i
    ),
    "filled_with_negative_zeros": lambda x, v, i, p: put((v[0] * 0).broadcast(x.dims), v, i) + 0,
    "zero_of_either_sign": lambda x, v, i, p: put(x, v, i) + v[0] * -0.0,
    "zero_that_is_nan": lambda x, v, i, p: put(x, v, i) + 0 / v[2],
    "zero_that_is_subtracted": lambda x, v, i, p: put(x, v, i) - v[0] * 0,
    "zero_that_multiplies": lambda x, v, i, p: put(x, v, i) * 0,
    "zero_in_a_branch": lambda x, v, i, p: plus_zero(either(p, lambda: -x, lambda: x), v, i),
}


@each(CHOICES | SPARSE | ZEROS)
def test_updates_in_a_loop(case):
    check_graph(in_a_loop(case), INPUTS)
