"""Random loops of updates, guards and sparse sums keep every bit, signs of zeros included."""

import os
import random

import numpy as np
import pytest

from hlox_dialect import ops, reference
from hlox_dialect.element_types import F32, S32
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import define, results
from hlox_lowering.graph.tensor import Tensor, constant, iota, loop, maximum, stack, where
from support import assert_same, function_of, random_array, run_compiled

DIMS, TRIPS = (83, 5), 9
EXAMPLES = int(os.environ.get("HLOX_FUZZ_EXAMPLES", 12))


class Trip:
    def __init__(self, rng, numbers, values):
        self.rng, self.numbers, self.values = rng, numbers, values

    def number(self):
        fixed = constant(self.rng.choice([0, 2, 82]), S32)
        return self.rng.choice([fixed, *(self.numbers[k] for k in range(3))])

    def predicate(self):
        by_row = iota(DIMS, 0) % 2 == self.numbers[0]
        return self.rng.choice([self.number() > 1, self.numbers[1] < 2, by_row, self.values[0] > 0])

    def update(self, x):
        rng = self.rng
        if rng.random() < 0.25:
            flat = x.reshape(DIMS[0] * DIMS[1]).updated(0, self.number(), self.values[0])
            return flat.reshape(*DIMS)
        if rng.random() < 0.5:
            sizes, starts = (rng.randint(1, 3), rng.choice([2, 5])), [self.number(), self.number()]
            new = self.values[: sizes[0], : sizes[1]]
            if rng.random() < 0.5:
                new = new + x.block(rng.choice([starts, [self.number(), 0]]), sizes)
            return Tensor(ops.dynamic_update_slice(x.node, new.node, *(s.node for s in starts)))
        combine = rng.choice([ops.add, ops.add, ops.maximum, lambda _, new: new])
        return Tensor(
            ops.scatter(
                x.node,
                stack([self.number() for _ in range(3)], 0).node,
                self.values.node,
                update_window_dims=[1],
                inserted_window_dims=[0],
                scatter_dims_to_operand_dims=[0],
                index_vector_dim=1,
                to_apply=define("combine", [Shape.array(F32)] * 2, combine),
            )
        )

    def sparse(self, depth):
        if not depth:
            return self.update(constant(self.rng.choice([0.0, 0.0, -0.0]), F32).broadcast(DIMS))
        a = self.sparse(depth - 1)
        return self.rng.choice(
            [
                lambda: self.update(a),
                lambda: a + self.sparse(depth - 1),
                lambda: a * self.values[0, 0],
                lambda: -a,
                lambda: where(self.predicate(), a, 0.0),
                lambda: self.branch(
                    lambda trip, _: trip.sparse(0), lambda *_: constant(0, F32).broadcast(DIMS), a
                ),
            ]
        )()

    def branch(self, first, second, x):
        operand = ops.tuple_(self.numbers.node, self.values.node, x.node)

        def callee(make):
            def body(state):
                numbers, values, x = map(Tensor, results(state))
                return make(Trip(self.rng, numbers, values), x).node

            return define("branch", [operand.shape], body)

        callees, chosen = (callee(first), callee(second)), (self.number() > 1).node
        return Tensor(ops.conditional(chosen, operand, operand, branch_computations=callees))

    def step(self, x, depth):
        def deeper(trip=self, x=x):
            return trip.step(x, depth - 1) if depth else x

        return self.rng.choice(
            [
                lambda: self.update(deeper()),
                lambda: deeper() + self.sparse(self.rng.randint(0, 2)),
                lambda: deeper() - self.sparse(self.rng.randint(0, 1)),
                lambda: where(self.predicate(), *self.rng.sample([deeper(), x], 2)),
                lambda: where(self.predicate(), deeper(), deeper()),
                lambda: deeper(x=deeper()),
                lambda: self.branch(deeper, lambda _, x: x, x),
                lambda: maximum(deeper(), self.update(constant(-np.inf, F32).broadcast(DIMS))),
            ]
        )()


@pytest.mark.parametrize("seed", range(EXAMPLES))
def test_a_random_loop(seed):
    def trip(k, x, numbers, values):
        parts = numbers.along(0, k).reshape(3), values.along(0, k).reshape(3, 5)
        return [Trip(random.Random(seed), *parts).step(x, 2)]

    x = random_array(f"f32[{DIMS[0]},{DIMS[1]}]", seed, whole=1) * -1
    numbers = np.random.default_rng(seed).choice(np.int32([-1, 0, 1, 2, 3, 81, 83]), (TRIPS, 3))
    values = random_array(f"f32[{TRIPS},3,5]", seed, whole=1) * (-1) ** seed
    arguments = x, numbers, values, np.int32(seed % TRIPS + 1)

    def program(*parameters):
        x, numbers, values, count = map(Tensor, parameters)
        return loop(count, trip, [x], [numbers, values])[0].node

    function = function_of(program, *arguments)
    expected = reference.evaluate(function, arguments)
    assert_same(run_compiled(function, *arguments, cache=False), expected, signed_zeros=True)
