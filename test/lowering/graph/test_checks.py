"""Run-time checks that a graph states with `require` and `checked`."""

import numpy as np
import pytest

import hlox
from bounded_programs import OPTIONS
from hlox_dialect import ops, reference
from hlox_dialect.assertions import checked
from hlox_dialect.element_types import F32, S32
from hlox_dialect.errors import Location
from hlox_dialect.graph import located, reachable
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import constant, splat
from hlox_lowering.graph.functions import define, results
from hlox_lowering.graph.required.calls import lower_calls
from hlox_lowering.graph.required.dynamic.driver import make_shapes_static
from support import assert_same


def function(body, *shapes):
    return define(body.__name__, map(Shape.parse, shapes), body)


def runners(f):
    return hlox.compile(hlox.Computation(f)), lambda *xs: reference.evaluate(f, xs)


def within(x, low, high):
    with located(Location("model.py", 7)):
        x = checked(x, ops.compare(x, splat(low, x.shape), direction="GE"), "too low")
        return checked(x, ops.compare(x, splat(high, x.shape), direction="LT"), "too high")


@pytest.mark.parametrize("shape", ["s32[3]", "s32[<=7]"])
def test_the_first_check_that_fails_is_reported(shape):
    for run in runners(function(lambda x: ops.negate(within(x, 1, 9)), shape)):
        assert_same(run(np.int32([1, 8, 2])), np.int32([-1, -8, -2]))
        for values, message in [([1, 9, 2], "too high"), ([9, 1, 0], "too low")]:
            with pytest.raises(hlox.Error, match=f"^model.py:7:0: {message}$"):
                run(np.int32(values))


def test_checks_share_a_branch():
    f = lower_calls(function(lambda x: within(ops.abs_(within(x, 1, 9)), 2, 5), "s32[3]"), OPTIONS)
    assert [node.op for node in f.nodes].count("conditional") == 1


def test_a_check_runs_before_the_loop_that_it_guards():
    def count_down(n):
        one, zero = constant(1, n.shape.element_type), constant(0, n.shape.element_type)
        n = checked(n, ops.compare(n, zero, direction="GE"), "negative")
        test = define("test", [n.shape], lambda x: ops.compare(x, zero, direction="NE"))
        body = define("body", [n.shape], lambda x: ops.subtract(x, one))
        return within(ops.while_(n, condition=test, body=body), 0, 1)

    for run in runners(function(count_down, "f64[]")):
        assert run(np.array(5.0)) == 0
        with pytest.raises(hlox.Error, match="negative"):
            run(np.array(-1.0))


def test_checks_in_a_scan_and_a_map():
    def body(x):
        step = function(
            lambda a, total: ops.tuple_(*[within(ops.add(a, total), 0, 9)] * 2), *scalars
        )
        each = function(lambda a: within(a, -1, 5), "s32[]")
        sums, _ = results(ops.scan(x, constant(0, S32), dimension=0, num_carries=1, to_apply=step))
        return ops.tuple_(sums, ops.map_(x, to_apply=each))

    scalars = ["s32[]"] * 2
    for run in runners(function(body, "s32[<=5]")):
        assert_same(run(np.int32([4, 4, -1])), (np.int32([4, 8, 7]), np.int32([4, 4, -1])))
        for values, message in [([4, 4, 1], "too high"), ([4, -2], "too low")]:
            with pytest.raises(hlox.Error, match=message):
                run(np.int32(values))


def test_a_batch_runs_in_chunks_though_every_element_is_checked():
    def body(ids, w):
        x = ops.convert(within(ids, 0, 9), to=F32)
        return ops.dot(x, w, lhs_contracting_dims=[1], rhs_contracting_dims=[0], to=F32)

    f = lower_calls(function(body, "s32[<=512,256]", "f32[256,1024]"), OPTIONS)
    chunks = [x for x in reachable(make_shapes_static(f, OPTIONS)) if x.name == "next_chunk"]
    assert any(node.op == "dot" for chunk in chunks for node in chunk.nodes)
