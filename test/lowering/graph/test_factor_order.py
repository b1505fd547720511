"""Products that are read transposed."""

import itertools

import pytest

from guard_cases import check_code, check_graph, each, op
from hlox_lowering.graph.tensor import maximum, where
from hlox_lowering.graph.tuning.factor_order import _MOST_OPS_BETWEEN

INPUTS = {
    "a": "f32[7,5]",
    "b": "f32[7,3]",
    "c": "f32[7,5]",
    "whole": "f32[5,3]",
    "row": "f32[3]",
    "turned": "f32[3,5]",
    "flag": True,
    "p": "f32[5,2,7,4]",
    "q": "f32[3,7,2,6]",
}


def product(x, y, summed=(0, 0), batch=((), ())):
    axes = {"lhs_contracting_dims": summed[:1], "rhs_contracting_dims": summed[1:]}
    return op("dot", x, y, lhs_batch_dims=batch[0], rhs_batch_dims=batch[1], to=x.type, **axes)


def turn(x):
    return x.transpose(1, 0)


def product_shapes(case):
    return [x.shape.dims for x in check_graph(case, INPUTS).nodes if x.op == "dot"]


@each(
    {
        "alone": lambda a, b: turn(product(a, b)),
        "summed": lambda a, b, c: turn(product(a, b) - product(c, b)),
        "activated": lambda a, b, row: turn(maximum(product(a, b) + row, 0)),
        "squared": lambda a, b: turn((x := product(a, b)) * x),
        "with a transpose": lambda a, b, turned: turn(product(a, b) + turn(turned)),
        "chosen": lambda a, b, c, flag: turn(where(flag, product(a, b), product(c, b))),
    }
)
def test_the_factors_trade_places(case):
    assert set(product_shapes(case)) == {(3, 5)}
    check_code(case, INPUTS)


def long_chain(a, b):
    x = product(a, b)
    for step in range(_MOST_OPS_BETWEEN + 1):
        x = abs(x - step)
    return turn(x)


@each(
    {
        "also read as it is": lambda a, b: [x := product(a, b), turn(x)],
        "its sum also read as it is": lambda a, b: [x := product(a, b) + 1, turn(x)],
        "with a stored array": lambda a, b, whole: turn(product(a, b) + whole),
        "after a reversal": lambda a, b: turn(product(a, b).reverse(0)),
        "far from its transpose": long_chain,
    }
)
def test_the_factors_stay(case):
    assert product_shapes(case) == [(5, 3)]


@pytest.mark.parametrize("order", list(itertools.permutations(range(5)))[::7])
def test_only_a_swap_that_puts_the_last_axis_last(order):
    shapes = product_shapes(lambda p, q: product(p, q, (2, 1), ([1], [2])).transpose(*order))
    assert shapes == [(2, 3, 6, 5, 4) if order[-1] == 2 else (2, 5, 4, 3, 6)]
