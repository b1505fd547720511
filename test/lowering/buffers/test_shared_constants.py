"""A constant is stored once, however many branches hold a copy of it."""

import numpy as np
import pytest

import hlox
from hlox import ops
from support import assert_same, random_array

WEIGHTS = random_array("f32[131,257]", whole=3)


def switch(use, tables):
    """Branch k gives `use(x, its own table, k)`."""
    branches = []
    for k, table in enumerate(tables):
        b = hlox.Builder(f"branch{k}")
        branches.append(b.build(use(b.parameter(0, "f32[37,131]"), b.constant(table.copy()), k)))
    b = hlox.Builder()
    k, x = b.parameter(0, "s32[]"), b.parameter(1, "f32[37,131]")
    return hlox.compile(b.build(ops.conditional(k, branches, [x] * 3)), cache=False)


def look_up(x, table, k):
    row = ops.convert_element_type(abs(x[k, 0]), "s32")
    return ops.dynamic_slice(table, [row, 0], [2, 257])


def stored_bytes(executable):
    return sum(data.nbytes for data in executable._program.constant_bytes().values())


@pytest.mark.parametrize("rows", [(37, 37, 37), (2, 37, 7), (37, 3, 2)])
def test_packed_weights(rows):
    executable = switch(lambda x, w, k: (x[: rows[k]] @ w)[-2:], [WEIGHTS] * 3)
    assert stored_bytes(executable) < 1.2 * WEIGHTS.nbytes
    x = random_array("f32[37,131]", whole=3)
    for k in range(3):
        assert_same(executable(k, x), (x[: rows[k]] @ WEIGHTS)[-2:])


def test_a_table_but_not_one_that_differs_in_a_bit():
    first, other = WEIGHTS.copy(), WEIGHTS.copy()
    first[1, 1], other[1, 1] = 0.0, -0.0
    executable = switch(look_up, [first, other, first])
    assert stored_bytes(executable) == 2 * WEIGHTS.nbytes
    x = np.zeros((37, 131), np.float32)
    assert [np.signbit(executable(k, x)[1, 1]) for k in range(3)] == [False, True, False]
