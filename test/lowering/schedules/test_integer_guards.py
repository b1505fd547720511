"""Integer products whose factors look narrower, or plainer in memory, than they are."""

import numpy as np

from guard_cases import check_code, convolved, each, gathered, repeated
from hlox_dialect.element_types import S8, S32, U8, U16
from hlox_lowering.graph.tensor import constant, iota
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.reductions import total
from support import random_array

INPUTS = {
    "x": random_array("s8[9,12]"),
    "w": random_array("s8[12,9]", 1),
    "long": random_array("s8[9,48]"),
    "halves": random_array("s16[9,48]"),
    "row": random_array("s8[12]"),
    "y": random_array("s8[9,12]", 2),
    "u16": random_array("u16[9,12]"),
    "u8": random_array("u8[9,12]"),
    "image": random_array("u8[1,6,5,4]"),
    "cube": random_array("s8[9,12,9]"),
    "zero": random_array("s32[9]"),
    "tall": random_array("s8[37,12]"),
    "start": "s32[37,9]",
    "trips": np.int32(2),
}
#: Small enough for sums in 16 bits.
WEIGHTS = random_array("s8[12,9]", whole=15)
#: Too many to be folded.
MANY_WEIGHTS = random_array("s8[48,24]", whole=15)


def wide(x):
    return x.astype(S32)


def product(a, b):
    return dot(wide(a), wide(b), ([1], [0]))


def weights(values=WEIGHTS, type=S8):
    return wide(constant(values, type))


FACTORS = {
    "unsigned_halves": lambda u16, w: product(u16, w),
    "signed_byte_as_an_unsigned_half": lambda x, w: product(x.astype(U16), w),
    "unsigned_bytes_with_an_offset": lambda u8, w: product(wide(u8) + 3, w),
    "bytes_that_wrap_above": lambda x, w: product(wide((x > 0).astype(S8) + 127) - 32700, w),
    "bytes_that_wrap_below": lambda x, w: product(wide(-128 - (x > 0).astype(S8)) + 32700, w),
    "difference_of_bytes": lambda u8, x, w: product(wide(x) - wide(u8) - 32500, w),
    "weights_less_a_number": lambda halves: product(halves, weights(MANY_WEIGHTS) - 120),
    "weights_less_too_much": lambda halves: product(halves, weights(MANY_WEIGHTS) - 32760),
    "weights_in_a_run_time_order": lambda long: product(
        long, wide(gathered(constant(MANY_WEIGHTS, S8), wide(long[0]))) - 1
    ),
    "zero_point_that_is_added": lambda x, w, zero: product(wide(x) + zero[:, None], w),
    "zero_points_on_both_sides": lambda x, zero: product(wide(x) - zero[:, None], weights() - zero),
    "unsigned_weights": lambda u8: product(u8, weights(WEIGHTS.view("u1") ^ 128, U8)),
    "factor_that_is_fixed_along_the_sum": lambda x, w: total(
        wide(x[:, :1, None]) * wide(w[None]), 1
    ),
    "both_factors_vary_by_column": lambda cube: total(wide(cube[:, None]) * wide(cube[None]), 2),
    "product_over_its_own_input": lambda tall, start, w, trips: repeated(
        trips, lambda i, a: a + product(tall + i.astype(S8), w + i.astype(S8)), start
    ),
}  # fmt: skip


@each(FACTORS)
def test_ranges_and_zero_points(case):
    check_code(case, INPUTS)


LEFT_FACTORS = {
    "reversed": lambda x, y, row: x.reverse(1),
    "row_and_column": lambda x, y, row: row ^ y[:, :1],
    "column_and_row": lambda x, y, row: y[:, :1] - row,
    "row_and_count": lambda x, y, row: row ^ iota(x.dims, 0, S8),
    "with_a_scalar": lambda x, y, row: x ^ y[0, 0],
    "gathered_rows": lambda x, y, row: gathered(x, wide(y[:, 0]) % 11),
    "transposed": lambda x, y, row: x.reshape(12, 9).transpose(1, 0),
}


@each(LEFT_FACTORS)
def test_a_left_factor_that_is_no_plain_array(case):
    """The zero point has it computed inside the product."""
    kinds = check_code(lambda x, y, row: product(wide(case(x, y, row)) - 3, weights()), INPUTS)
    assert "integer_product" in kinds


def windows(image, taps, features=4):
    kernel = weights(np.resize(WEIGHTS, (16, features, *taps)))
    return convolved(wide(image[..., :features].transpose(0, 3, 1, 2)), kernel)


WINDOWS = {
    "whole_words": lambda image: windows(image, (3, 2)),
    "runs_shorter_than_a_word": lambda image: windows(image, (3, 2), 3),
    "padded": lambda image: windows(image.pad(7, [0, 1, 0, 0], [0, 1, 0, 0]), (3, 2)),
    "reversed_features": lambda image: windows(image.reverse(3), (3, 2)),
}


@each(WINDOWS)
def test_windows(case):
    assert "integer_product" in check_code(case, INPUTS)
