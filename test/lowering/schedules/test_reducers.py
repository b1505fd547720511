"""A reducer that picks an element may see them in any order only if that is proved harmless."""

import pytest

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import compare, select
from hlox_lowering.schedules.form.reducers import analyse_reducer
from hlox_lowering.structured.program import ScalarFunction, scalar_arguments

TESTS = {
    "an order": lambda a, i, b, j: compare("sgt", a, b),
    "a value against a position": lambda a, i, b, j: compare("sgt", a, b) & compare("slt", a, j),
    "two orders": lambda a, i, b, j: compare("sgt", a, b) & compare("ugt", a, b),
}


@pytest.mark.parametrize("name", TESTS)
def test_only_one_order_of_the_values_picks_the_best(name):
    arguments = a, i, b, j = scalar_arguments(["i32"] * 4)
    keeps, loop = TESTS[name](*arguments), index.variable("d0", 99)
    function = ScalarFunction(arguments, (select(keeps, a, b), select(keeps, i, j)))
    reducer = analyse_reducer(function, [a, index.as_integer(loop, "i32")], [loop])
    assert reducer.is_reorderable == (name == "an order")
