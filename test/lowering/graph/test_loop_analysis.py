"""Ranges and trip counts hold for every value. In 8 bits, all values can be tried."""

import itertools
import operator
import random

import numpy as np
import pytest

from graph_passes import check_passes, op_counts
from hlox_dialect import ops, reference
from hlox_dialect.element_types import F32, S8, S32, U8
from hlox_dialect.graph import Function
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import define, results
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.ranges import Ranges
from hlox_lowering.graph.tensor import Tensor, constant, function, iota, loop, where

BINARY = "add subtract multiply divide remainder minimum maximum and shift_right_logical"
DIRECTIONS = {x: getattr(operator, x.lower()) for x in ("LT", "LE", "GT", "GE", "EQ", "NE")}


def random_integers(rng, type, depth):
    if not depth:
        number = constant(rng.choice([0, 1, 2, 3, 7, 60, 127, -1, -5, -128]), type)
        size = rng.choice([1, 3, 11])
        counts = iota([11, 11], rng.randrange(2), type) % size
        return rng.choice([number.broadcast([11, 11]), counts, counts + number])
    x, y, z = (random_integers(rng, type, rng.randrange(depth)) for _ in range(3))
    test = Tensor(ops.compare(x.node, y.node, direction=rng.choice(list(DIRECTIONS))))
    others = [-x, test.astype(type), where(test, y, z), x.astype(U8).astype(type)]
    others += [
        function("clamp")(x, y, z),
        function("sign")(x.astype(S8)).astype(type),
        x[1:].pad(5, (1, 0), (0, 0)),
    ]
    return rng.choice([function(name)(x, y) for name in BINARY.split()] + others)


@pytest.mark.parametrize("type", [S8, U8])
def test_every_value_lies_in_its_range(type):
    narrowed = 0
    for seed in range(60):
        root = random_integers(random.Random(seed), type, 3).node
        nodes = Function("all", (), root).nodes
        values, ranges = reference.evaluate(Function("all", (), ops.tuple_(*nodes)), []), Ranges()
        for node, value in zip(nodes, values, strict=True):
            assert ranges.is_within(node, -128, 255)
            assert ranges.of(node)[0] <= value.min() and value.max() <= ranges.of(node)[1], seed
        narrowed += ranges.of(root)[1] - ranges.of(root)[0] < 255
    assert narrowed > 25


def counting(direction, step):
    """A loop over (counter, limit, second counter), whose first values are a parameter's."""
    shape = Shape.tuple_of([Shape.array(S8)] * 3)

    def body(state):
        i, limit, j = map(Tensor, results(state))
        return ops.tuple_((i + step).node, limit.node, (j - 2).node)

    def test(state):
        return ops.compare(*results(state)[:2], direction=direction)

    init = ops.tuple_(*results(ops.parameter(number=0, shape=shape)))
    return ops.while_(
        init, condition=define("more", [shape], test), body=define("f", [shape], body)
    )


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("step", [1, 3, -1, -50])
def test_counters_stay_in_their_ranges(direction, step):
    node = counting(direction, step)
    spans = [(-128, -126), (-3, 2), (0, 0), (9, 9), (125, 125), (126, 127)]
    for starts, limits, second in itertools.product(spans, spans, [(-3, 2), (-120, -120)]):
        facts = Loop(node, Ranges([starts, limits, second]))
        for start, limit in itertools.product(*(range(a, b + 1) for a, b in (starts, limits))):
            trips, i = 0, start
            while DIRECTIONS[direction](i, limit) and trips < 300:
                js = [(j - 2 * trips + 128) % 256 - 128 for j in second]
                for index, value in (0, i), (2, js[0]), (2, js[1]):
                    low, high = facts.ranges.carries[index] or (-128, 127)
                    assert low <= value <= high
                trips, i = trips + 1, (i + step + 128) % 256 - 128
            assert facts.trips in (None, trips)
            assert facts.most_trips is None or trips <= facts.most_trips


def test_what_is_known_of_a_loop_with_run_time_bounds():
    facts = Loop(counting("LT", 1), Ranges([(1, 5), (0, 40), (0, 0)]))
    assert (facts.trips, facts.most_trips) == (None, 39)
    assert facts.ranges.carries == ((1, 39), (0, 40), (-76, 0))


@pytest.mark.parametrize(("offset", "comparisons"), [(0, 2), (-1, 3)])
def test_an_inner_counter_is_bounded_by_an_outer_one(offset, comparisons):
    def inner(j, total, i):
        return [total + where(i - j + offset + 17 < 0, 100, j).astype(F32)]

    def outer(i, total):
        return loop(i, inner, [total], [i])

    core = check_passes(lambda x: loop(19, outer, [Tensor(x)])[0].node, np.array(0, "f4"))
    assert op_counts(core)["compare"] == comparisons


def test_a_branch_knows_the_ranges_of_its_operands():
    def body(selector, x):
        def branch(state):
            return (Tensor(results(state)[0]) < 5).astype(S32).node

        passed = [ops.tuple_((Tensor(x) % n).node) for n in (5, 6)]
        callee = define("branch", [passed[0].shape], branch)
        return ops.conditional(selector, *passed, branch_computations=(callee, callee))

    core = check_passes(body, np.array(1, np.int32), np.array(5, np.int32))
    assert op_counts(core)["compare"] == 1


def test_barriers_neither_merge_nor_leave_a_loop():
    def barrier(x):
        return Tensor(results(ops.opt_barrier(ops.tuple_(x.node)))[0])

    def trip(_, total, x):
        return [total + function("sqrt")(barrier(x)) + function("sqrt")(barrier(x))]

    core = check_passes(
        lambda x: loop(20, trip, [Tensor(x)], [Tensor(x)])[0].node, np.ones(3, "f4")
    )
    (body,) = (node.attrs["body"] for node in core.nodes if node.op == "while")
    assert op_counts(body)["sqrt"] == 2
