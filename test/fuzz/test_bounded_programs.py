"""Random programs on bounded parameters agree with the reference in every version.

For a long run: HLOX_FUZZ_EXAMPLES=5000 HLOX_FUZZ_SEED=7 pytest -s test/fuzz
"""

import os
import random

import pytest

import hlox
from bounded_programs import forced_versions, static_runner
from fuzz.dynamic_steps import CHANGES, dense, total_of
from fuzz.scope import Scope, Unsuitable
from hlox_dialect import ops, reference
from hlox_dialect.element_types import S32
from hlox_dialect.graph import Function
from hlox_dialect.shape import Shape
from support import assert_same, random_array

EXAMPLES = int(os.environ.get("HLOX_FUZZ_EXAMPLES", 24))
SEED = int(os.environ.get("HLOX_FUZZ_SEED", 0))
#: One in so many programs is compiled too.
COMPILED_EVERY = 12


def generate(rng):
    """A function of two parameters of one shape, whose run-time sizes may differ."""
    scope = Scope(rng, "tiny", [S32], constant_share=1)
    dims = [rng.choice([1, 2, 3, 4, 5, 7, 8]) for _ in range(rng.choice([1, 2, 3, 3]))]
    axes = rng.sample(range(len(dims)), rng.randint(1, min(len(dims), 2)))
    shape = Shape.array(S32, dims).with_dims(dims, sorted(axes))
    parameters = tuple(ops.parameter(number=n, shape=shape) for n in range(2))
    values = list(parameters)
    for change in rng.choices([*CHANGES, *[dense] * 5], k=rng.randint(2, 7)):
        x = values[-1] if scope.chance(0.75) else rng.choice(values)
        try:
            x = change(scope, x, rng.randrange(x.shape.rank))
        except Unsuitable:
            continue
        alike = [y for y in values if y.shape.dims == x.shape.dims]
        if x.shape.size <= scope.most_elements:
            values.append(ops.xor(x, rng.choice(alike)) if alike and scope.chance(0.4) else x)
    results = [values[-1], total_of(scope, rng.choice(values))]
    return Function("main", parameters, ops.tuple_(*results[: rng.choice([1, 2])]))


def arguments_of(shape, rng):
    def sizes():
        own = shape.dynamic_axes
        return [rng.randint(0, n) if axis in own else n for axis, n in enumerate(shape.dims)]

    for first in (shape.dims, *(sizes() for _ in range(5))):
        pair = first, first if rng.random() < 0.7 else sizes()
        yield [random_array(Shape.array(S32, x), rng.getrandbits(32), whole=9) for x in pair]


@pytest.mark.parametrize("example", range(EXAMPLES))
def test_versions_agree_with_the_reference(example):
    check(SEED, example)


@pytest.mark.parametrize("example", [183, 435])
def test_rows_with_a_bound_of_zero(example):
    check(31, example)


def check(seed, example):
    rng = random.Random(f"{seed} {example}")
    function = generate(rng)
    with forced_versions(cut=rng.random() < 0.6):
        runners = [static_runner(function)]
        if example % COMPILED_EVERY == 0:
            runners.append(hlox.compile(hlox.Computation(function), cache=False))
    for arguments in arguments_of(function.parameters[0].shape, rng):
        try:
            expected = reference.evaluate(function, arguments)
        except hlox.Error:
            for run in runners:
                with pytest.raises(hlox.Error, match="do not agree"):
                    run(*arguments)
            continue
        for run in runners:
            assert_same(run(*arguments), expected, what=str([x.shape for x in arguments]))
