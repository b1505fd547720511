"""Array expressions on the rarer side of their conditions, against NumPy at every size."""

import itertools
from math import inf

import numpy as np

from guard_cases import each
from hlox_dialect import ops
from hlox_dialect.element_types import BF16, F16, F32, F64, PRED, S8, S16, S32, S64, element_type
from hlox_lowering.graph.tensor import Tensor, constant, index_type, iota, minimum, stack, where
from hlox_lowering.graph.tensor.control import cond
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.einsum import einsum
from hlox_lowering.graph.tensor.indexing import gather, in_range, nonzero, scatter, take, updated_at
from hlox_lowering.graph.tensor.networks import affine, attention_scores, gelu, log_sum_exp, softmax
from hlox_lowering.graph.tensor.promotion import common_type
from hlox_lowering.graph.tensor.reductions import arg_extreme, cumulative, reduced, sort_by, total
from hlox_lowering.graph.tensor.resizing import LINEAR, resampled
from hlox_lowering.graph.tensor.sizes import larger, smaller, span, symbol
from hlox_lowering.graph.tensor.values import from_sizes, sizes_in
from hlox_lowering.graph.tensor.windows import Sliding, adaptive_pool, convolution, pad
from tracing import check


def merged(x):
    return x.reshape(x.shape[0] * x.shape[1], *x.shape[2:])


def nothing(n):
    return n // 2 + (n + 1) // 2 - n


def second_branch(x):
    return cond(constant(False, PRED), lambda: [x], lambda: [x[1:]])[0]


#: What to build, what NumPy gives, and the parameters.
CASES = {
    "branches_of_two_sizes": (
        lambda x: constant(second_branch(x).shape[0], S32),
        lambda x: len(x[1:]),
        "f32 s",
    ),
    "conjugate_of_reals": (lambda x: x.conj().bitcast(S32), lambda x: x.view("i4"), "f32 3"),
    "axes_that_swap_in_a_broadcast": (
        lambda x: x.broadcast([3, 3], [1, 0]),
        np.transpose,
        "f32 3 3",
    ),
    "merged_axis_that_is_summed": (
        lambda x: dot(merged(x), merged(x), ([0], [0])),
        lambda x: merged(x).T @ merged(x),
        "f32 b s 2",
    ),
    "merged_axis_as_a_batch": (
        lambda x: dot(merged(x), merged(x), ([1], [1]), ([0], [0])),
        lambda x: (merged(x) ** 2).sum(1),
        "f32 b s 2",
    ),
    "merged_indices_on_a_later_axis": (
        lambda x, i: take(x, merged(i % 3), 1),
        lambda x, i: x[:, np.fmod(i, 3).ravel()],
        "f32 3 3",
        "s32 b s",
    ),
    "product_into_a_wider_type": (
        lambda x: dot(x + 99, x + 99, ([0], [0]), to=S32),
        lambda x: ((x + np.int32(99)) ** 2).sum(),
        "s8 3",
    ),
    "einsum_with_no_result": (lambda x: einsum("ij,jk", x, x), lambda x: x @ x, "f32 3 3"),
    "one_known_index": (lambda x: take(x, constant([1], S32), 0), lambda x: x[[1]], "f32 3"),
    "narrow_index_from_the_end": (
        lambda i: take(iota([200], 0), -abs(i) - 1, 0),
        lambda i: 199 - abs(i.astype(int)),
        "s8 3",
    ),
    "narrow_index_into_a_huge_axis": (
        lambda i: in_range(-abs(i) - 1, 2**32).astype(S64) - 2**32,
        lambda i: -abs(i) - 1,
        "s32 3",
    ),
    "size_with_a_loose_bound": (
        lambda x, y: Tensor(x.node, [x.shape[0] + nothing(y.shape[0])]),
        lambda x, y: x,
        "f32 s",
        "f32 t",
    ),
    "gather_at_a_wide_index": (
        lambda x: gather(x, [constant([2**32], S64)], [0], 0),
        lambda x: x[-1:],
        "f32 3",
    ),
    "scatter_at_a_wide_index": (
        lambda x: scatter(x, {0: constant([2**32], S64)}, -x[:1], []),
        lambda x: x,
        "f32 3",
    ),
    "nonzero_of_numbers": (nonzero, np.nonzero, "s32 7"),
    "mask_beside_an_index": (
        lambda x: updated_at(x, (x[:, 0] == x[:, 0], 1), constant(9, F32)),
        lambda x: np.where([0, 1, 0], 9, x),
        "f32 2 3",
    ),
    "reshape_whose_bounds_differ": (
        lambda x: x[: x.shape[0] // 2 * 2].reshape(x.shape[0] // 2, 2),
        lambda x: x[: len(x) // 2 * 2].reshape(-1, 2),
        "f32 b",
    ),
    "softmax_of_nothing_but_masks": (lambda x: softmax(x - inf, 0), lambda x: x * np.nan, "f32 3"),
    "log_sum_exp_drops_its_axis": (lambda x: log_sum_exp(x, 0), np.logaddexp.reduce, "f32 3"),
    "affine_with_both_parts": (lambda x: affine(x, x, x), lambda x: x * x + x, "f32 3"),
    "exact_gelu": (lambda: gelu(constant(-2.7, F64)) * 1e3, lambda: -9.36083),
    "scores_with_a_scale": (lambda x: attention_scores(x, x, 2), lambda x: 2 * x @ x.T, "f32 2 3"),
    "sum_that_wraps": (lambda: total(constant([30000] * 2, S16)), lambda: 60000 - 2**16),
    "sum_of_doubles": (lambda: total(constant([2**24, 1], F64)) - 2**24, lambda: 1),
    "greatest_of_infinities": (lambda: reduced(ops.maximum, constant([-inf], F32)), lambda: -inf),
    "greatest_with_no_infinity": (
        lambda: arg_extreme(constant([1, 2], element_type("f8e4m3fn")), 0)[1],
        lambda: 1,
    ),
    "exclusive_running_sum": (
        lambda x: cumulative(ops.add, x, 0, exclusive=True),
        lambda x: x.cumsum() - x,
        "f32 3",
    ),
    "second_key_breaks_ties": (
        lambda: sort_by([constant([1, 1, 0], S32), constant([3, 2, 5], S32)], [], 0),
        lambda: [[0, 1, 1], [5, 2, 3]],
    ),
    "stretched_filter": (
        lambda: resampled(constant([2] * 5, F32), 0, constant([2], F32), LINEAR, stretch=2),
        lambda: np.array([2]),
    ),
    "filter_past_the_edge": (
        lambda: resampled(
            constant([2] * 5, F32), 0, constant([-0.5], F32), LINEAR, repeats_edges=False
        ),
        lambda: np.array([2]),
    ),
    "padding_by_edges": (
        lambda x: pad(x, [1], [2], "edge"),
        lambda x: np.pad(x, (1, 2), "edge"),
        "f32 3",
    ),
    "convolution_into_a_wider_type": (
        lambda: convolution(
            x := constant([[[99]]], S8), x, Sliding([1], [1], [1], [0], [0]), to=S32
        ),
        lambda: np.array([[[99 * 99]]]),
    ),
    "greatest_in_uneven_bins": (
        lambda x: adaptive_pool(ops.maximum, -abs(x), [2]),
        lambda x: -np.array([abs(x[:3]).min(), abs(x[2:]).min()]),
        "f32 5",
    ),
}


@each(CASES)
def test_against_numpy(case):
    check(*case)


def test_types_that_hold_both():
    assert (common_type([F16, BF16]), index_type(2**31)) == (F32, S64)


def test_only_a_lone_symbol_is_an_atom():
    n = symbol(constant(0, S32).node, 0, 9)
    assert n.atom and [x.atom for x in (2 * n, n * n, n + 1)] == [None] * 3


def least(a, b):
    return min(a, b) if isinstance(a + b, int) else smaller(a, b)


def most(a, b):
    return max(a, b) if isinstance(a + b, int) else larger(a, b)


SIZES = {
    "quotient_in_a_sum": lambda s, t: s // 3 * 9 - t,
    "minimum_in_a_product": lambda s, t: t - least(s, 2) * most(t, 3),
    "negative_dividend": lambda s, t: (s - 4) // (t + 1),
    "negative_divisor": lambda s, t: s // (t * 2 - 3),
    "quotient_of_a_multiple": lambda s, t: s // 2 * 2 // 3,
    "quotient_of_a_sum": lambda s, t: (s // 2 + least(t, 3) * 3) // 4,
    "quotient_of_a_minimum": lambda s, t: least(s, 3) // 2,
}


@each(SIZES)
def test_sizes_and_their_ranges(case):
    def build(x):
        low, high = span(size := case(*x.shape))
        assert all(low <= case(*sizes) <= high for sizes in itertools.product(range(5), repeat=2))
        return constant(size, S32)

    check(build, lambda x: case(*x.shape), "f32 s t")


#: Arithmetic on a size, as ops and in Python.
ARITHMETIC = {
    "wraps_around": (lambda n: (n * 50).astype(S8), lambda n: (n * 50 + 128) % 256 - 128),
    "fraction": (lambda n: n.astype(F32) * 1.5, lambda n: n * 3 // 2),
    "comparison_that_a_run_decides": (lambda n: n < 2, lambda n: n < 2),
    "its_negation": (lambda n: n >= 2, lambda n: n >= 2),
    "negative_divisor": (lambda n: n / -3, lambda n: -(n // 3)),
    "size_as_a_condition": (lambda n: where(minimum(n, 1).astype(PRED), n, 7), lambda n: n or 7),
    "one_of_several": (lambda n: stack([n, n * 2, n * 3], 0).along(0, 1), lambda n: n * 2),
    "sums_of_columns": (
        lambda n: total(stack([n, n * 2], 0).broadcast([2, 2]), 0)[1], lambda n: n * 4
    ),
}  # fmt: skip


@each(ARITHMETIC)
def test_values_that_an_importer_asks_for(case):
    def build(x):
        return from_sizes(sizes_in(case[0](constant(x.shape[0], S32)).astype(S32)))

    check(build, lambda x: np.array([case[1](len(x))]), "f32 s")
