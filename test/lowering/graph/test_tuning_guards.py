"""Programs that look as if one of the larger tuning passes fitted them."""

import numpy as np

from graph_passes import core_form, run_core_form
from guard_cases import (
    check_graph,
    convolved,
    each,
    gathered,
    op,
    program,
    reduced,
    repeated,
    scattered,
    windowed,
)
from hlox_dialect import reference
from hlox_dialect.element_types import F16, F32, F64, S8, S32
from hlox_lowering.graph.tensor import concatenate, constant, iota, maximum, stack, where, zeros
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.windows import Sliding, max_pool_with_indices
from hlox_lowering.options import Options
from hlox_lowering.passes import PASSES, Unit
from hlox_lowering.target import named_target
from support import assert_same

SIDE, SIZE, COUNT = 384, 1024, 2048
WINDOW = Sliding([2, 2], [1, 1], [1, 1], [1, 0], [0, 1])
INPUTS = {
    "image": "f32[2,8,4,4]",
    "kernel": "f32[32,8,3,3]",
    "a": f"f32[{SIDE},{SIDE}]",
    "b": f"f32[{SIDE},{SIDE}]",
    "w": "f32[33,33]",
    "ws": "f32[2,41,41]",
    "yes": True,
    "no": False,
    "first": [True, False],
    "target": f"f32[{SIZE}]",
    "at": np.arange(COUNT, dtype="i4") * 7 % (SIZE + 3) - 1,
    "terms": f"f32[{COUNT}]",
    "band": np.linspace(1, 2, 33),
    "state": np.full((2, 33), 2.0**-100, "f4"),
}


def digits(a, b):
    """Neither commutative nor associative."""
    return (a * 3 + b) % 1009


def start():
    return constant(0, F32)


AFTER_A_CONVOLUTION = {
    "reduction_in_order": lambda y: reduced(digits, y, start(), 1, 2),
    "reduction_by_one_op_in_order": lambda y: reduced(lambda a, b: b - a, y, start(), 1, 3),
    "reduction_that_keeps_features": lambda y: reduced(maximum, y, start(), 2),
    "window_in_order": lambda y: windowed(digits, y, start(), (1, 2, 2, 1)),
    "window_over_space": lambda y: windowed(digits, y, start(), (1, 1, 2, 1), pad_low=(0, 0, 1, 0)),
    "reshape": lambda y: y.reshape(2, 128),
    "reshape_of_the_places": lambda y: y.reshape(2, 32, 4),
    "reshape_of_the_features": lambda y: y.reshape(2, 2, 16, 4),
    "reshape_that_shifts_the_features": lambda y: y.reshape(4, 32, 2),
    "reshape_of_transposed_places": lambda y: y.transpose(0, 1, 3, 2).reshape(2, 32, 4),
    "broadcast": lambda y: y.broadcast([2, *y.dims]),
    "broadcast_that_transposes": lambda y: y.broadcast([2, 3, 2, 32, 2], [4, 3, 0, 2]),
    "greatest_with_their_places": lambda y: stack(
        [x.astype(F32) for x in max_pool_with_indices(y, WINDOW)], 0
    ),
    "transpose": lambda y: y.transpose(0, 1, 3, 2) - y,
    "views": lambda y: concatenate([y.reverse(2), y[:, 1:4].pad(1, [0, 1, 0, 0], [0] * 4)], 1),
    "dynamic_slice": lambda y: y.along(1, 3, 2),
}


@each(AFTER_A_CONVOLUTION)
def test_features_last(case):
    check_graph(lambda image, kernel: case(convolved(image, kernel)), INPUTS, atol=0)


def rows(type=S32):
    return iota([SIDE, SIDE], 0, type)


def columns(type=S32):
    return iota([SIDE, SIDE], 1, type)


def lower(x):
    return where(rows() >= columns(), x, 0)


TRIANGLES = {
    "counters_that_wrap": lambda a, b: where(rows(S8) >= columns(S8), a @ b, 0),
    "counter_that_wraps_at_once": lambda a, b: where(rows() >= columns() + (2**31 - 1), a @ b, 0),
    "counter_that_is_scaled": lambda a, b: where(rows() * -1 <= columns(), a @ b, 0),
    "counter_that_is_shifted_back": lambda a, b: where(rows() >= columns() - 1, a @ b, 0),
    "counters_along_one_axis": lambda a, b: where(rows() + 1 >= rows(), a @ b, 0),
    "one_counter": lambda a, b: where(rows() >= a.astype(S32), a @ b, 0),
    "unequal_counters": lambda a, b: where(rows() != columns(), a @ b, 0),
    "equal_counters": lambda a, b: where(rows() == columns(), 0, a @ b),
    "one_more_diagonal": lambda a, b: where(rows() + 1 >= columns(), a @ b, 0),
    "one_more_diagonal_in_the_other_arm": lambda a, b: where(rows() > columns() + 1, 0, a @ b),
    "upper_by_the_other_arm": lambda a, b: where(columns() < rows(), 0, a @ b),
    "transposed_before_the_mask": lambda a, b: lower((a @ b).transpose(1, 0)),
    "reversed_before_the_mask": lambda a, b: lower((a @ b).reverse(0)),
    "read_twice": lambda a, b: [lower(product := a @ b), product],
    "square_of_a_matrix": lambda a: [a @ a, dot(a, a.reverse(1, 0), ([1], [1]))],
    "not_square": lambda a, b: where(
        iota([SIDE, SIDE + 1], 0) <= iota([SIDE, SIDE + 1], 1), a @ b.pad(1, [0, 1], [0, 0]), 0
    ),
}


@each(TRIANGLES)
def test_triangles(case):
    check_graph(case, INPUTS, atol=0)


def batched(ws):
    return dot(ws, ws, ([2], [1]), ([0], [0]))


def until_large(x):
    """It would never end on zeros."""
    return while_loop(lambda n: n < 5, lambda n: [n + n], [abs(x[0, 0])])


UNCHOSEN = {
    "second_arm": lambda w, no: where(no, w, w @ w),
    "both_arms": lambda w, no: where(no, (product := w @ w) + 1, product),
    "read_outside": lambda w, no: [where(no, product := w @ w, w), product],
    "read_by_the_condition": lambda w: where((product := w @ w)[0, 0] != 0, product, w),
    "two_conditions": lambda w, yes, no: where(no, product := w @ w, w) + where(yes, product, w),
    "nested": lambda w, yes, no: where(yes, where(no, w @ w, (-w) @ w) @ w, w),
    "one_of_a_batch": lambda ws, first: where(first[:, None, None], ws, batched(ws)),
    "condition_by_columns": lambda ws: where(ws[0, 0] > 0, batched(ws), ws),
    "other_op_of_a_flag": lambda w, no: op("clamp", no.broadcast(w.dims), w @ w > 0, w > -9),
    "loop_on_a_product": lambda w, no: where(no, until_large(w @ w)[0], w),
}


@each(UNCHOSEN)
def test_unchosen(case):
    check_graph(case, INPUTS, atol=0)


def solved(below, diagonal, above, b):
    return op("tridiagonal_solve", below, diagonal, above, b)


def as_complex(x):
    return op("complex_", x, x * x)


SOLVES = {
    "changing_diagonal": lambda band, b: solved(band, 4 + abs(b[:, 0]), band, b),
    "two_right_sides": lambda band, b: solved(band, band + 4, band, stack([b, b], 1)[..., 0])[
        :, 1:
    ],
    "complex_matrix": lambda band, b: solved(*map(as_complex, (band, band + 4, band, b))).real,
    "another_routine": lambda band, b: op(
        "triangular_solve", band + 9 + zeros([33, 33], F64), b, left_side=True, lower=True
    ),
}


@each(SOLVES)
def test_solves_in_a_loop(case):
    def loop(band):
        return repeated(12, lambda i, b: case(band, b) + 1, band[:, None])

    check_graph(loop, INPUTS, rtol=1e-9)


def matrix(x):
    return x.reshape(2, -1)


SCATTERS = {
    "changing_indices": lambda x, at, terms, i: scattered(x, at + i, terms),
    "maximum": lambda x, at, terms, i: scattered(x, at, terms, maximum),
    "narrow_sums": lambda x, at, terms, i: scattered(
        (x + 2048).astype(F16), at, terms.astype(F16) / 4
    ).astype(F32) - 2048,
    "windows": lambda x, at, terms, i: scattered(
        x, at[:SIZE], terms.reshape(SIZE, 2), update_window_dims=[1], inserted_window_dims=[]
    ),
    "batches": lambda x, at, terms, i: scattered(
        matrix(x), matrix(at), matrix(terms), update_window_dims=[], inserted_window_dims=[1],
        scatter_dims_to_operand_dims=[1], input_batching_dims=[0],
        scatter_indices_batching_dims=[0],
    ).reshape(SIZE),
    "index_vectors_first": lambda x, at, terms, i: scattered(
        matrix(x), stack([at % 2, at / 2], 0), terms, update_window_dims=[], index_vector_dim=0,
        inserted_window_dims=[0, 1], scatter_dims_to_operand_dims=[0, 1],
    ).reshape(SIZE),
    # These are rearranged, but only part of what makes their updates is computed slot by slot.
    "updates_that_are_not_pointwise": lambda x, at, terms, i: scattered(x, at, (
        (terms + x[0]).reverse(0)
        + x.broadcast([2, SIZE]).reshape(COUNT)
        + gathered(matrix(x).transpose(1, 0), at[:SIZE]).reshape(COUNT)
        + gathered(matrix(x), stack([at % 2, at / 2], 0), offset_dims=[], index_vector_dim=0,
                   collapsed_slice_dims=[0, 1], start_index_map=[0, 1], slice_sizes=[1, 1])
        + gathered(matrix(x), matrix(at), offset_dims=[], collapsed_slice_dims=[1],
                   start_index_map=[1], slice_sizes=[1, 1], operand_batching_dims=[0],
                   start_indices_batching_dims=[0]).reshape(COUNT)
        + (dot(y := (terms + x[1]).reshape(2, 32, 32), y, ([2], [1]), ([0], [0]))
           + dot(y, y, ([], []), ([0, 1, 2], [0, 2, 1]))).reshape(COUNT)
        + dot(y := stack([terms, terms + x[2]], 1), y, ([1], [1]), ([0], [0]))
    )) % 7,
}  # fmt: skip


@each(SCATTERS)
def test_scatters_in_a_loop(case):
    def loop(target, at, terms):
        return repeated(12, lambda i, x: case(x, at, terms, i), target)

    check_graph(loop, INPUTS, atol=0)


FADING = {
    "large_weights_that_change": lambda x, w: x @ (w * 2.0**126 + x[0]) * 2.0**-30,
    "narrow_result": lambda x, w: dot(x * 2.0**15, w, ([1], [0]), to=F16).astype(F32) + x,
    "state_on_the_right": lambda x, w: dot(w, x, ([0], [1])).transpose(1, 0),
    "double_precision": lambda x, w: (x.astype(F64) @ w.astype(F64)).astype(F32),
}


@each(FADING)
def test_fading_products(case):
    function, *arguments = program(
        lambda state, w: repeated(2, lambda i, x: case(x, w / 8), state), INPUTS
    )
    unit = Unit(Options(named_target("skylake")), [core_form(function, tuned=False)])
    PASSES["hlo-scale-fading-products"].run(unit)
    expected = reference.evaluate(function, arguments)
    assert_same(run_core_form(function, tuple(arguments), unit.functions[0]), expected, rtol=1e-6)
