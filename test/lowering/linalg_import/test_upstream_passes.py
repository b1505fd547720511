"""hlox's own linalg still runs right after any of MLIR's passes, printed and read again.

By default a few programs meet them all at once. `pytest -m matrix` runs every pair, and random
programs; HLOX_FUZZ_EXAMPLES and HLOX_FUZZ_SEED lengthen and vary that run.
"""

import os
import random

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax, nn

import hlox
from compiling import traced, whole_numbers
from foreign_linalg import load, run_passes
from fuzz.exactness import check_result
from fuzz.programs import Recipe, generate
from hlox import ops
from hlox_dialect import reference
from hlox_lowering import pipeline
from hlox_lowering.linalg_import import routines
from hlox_lowering.options import Options
from hlox_lowering.passes import Unit
from hlox_lowering.structured.program import ROUTINES
from hlox_lowering.target import named_target
from running import built
from support import assert_same

PASSES = [
    "cse",
    "canonicalize",
    "inline",
    "linalg-fuse-elementwise-ops",
    "linalg-fold-unit-extent-dims",
    "linalg-specialize-generic-ops",
    "linalg-generalize-named-ops",
    "linalg-inline-scalar-operands",
    "loop-invariant-code-motion",
    "eliminate-empty-tensors",
    "int-range-optimizations",
]
WEIGHTS = np.random.default_rng(0).integers(-3, 4, (37, 41)).astype(np.float32)


def _recurrence(x, w):
    return lax.scan(lambda h, row: (jnp.clip(h @ w + row, -9, 9),) * 2, x[0], x)


def _branches(x, n):
    return lax.switch(n, [lambda: x + 1, lambda: x[::-1], lambda: x.at[2].set(7)])


def _solved(a, b):
    return lax.linalg.triangular_solve(a, b, left_side=True, unit_diagonal=True)


def _pooled(x):
    return lax.reduce_window(x, -jnp.inf, lax.max, (1, 4, 3), (1, 2, 2), "SAME")


PROGRAMS = {
    "concatenate": (lambda a, b: jnp.concatenate([a, b]), "f32[2]", "f32[3]"),
    "pad": (lambda x: lax.pad(x, 5, [(1, 2, 1), (-1, 3, 0)]), "s32[3,5]"),
    "fused pad": (lambda x: jnp.pad(x, 1) * 2, "f32[13,17]"),
    "views": (lambda x: x.T.reshape(5, 21)[::-2, 3:] - 1, "f32[7,15]"),
    "unit axes": (lambda x, y: (x * y).sum(2, keepdims=True), "f32[1,5,19]", "f32[3,1,1]"),
    "softmax": (nn.softmax, "f32[5,37]"),
    "argmax": (lambda x: (x.argmax(1), x.min(0)), "f32[11,23]"),
    "large constant": (lambda x: jnp.maximum(x @ WEIGHTS, 0), "f32[5,37]"),
    "batched product": (
        lambda a, b: jnp.einsum("bik,bjk->bij", a, b),
        "f32[2,5,11]",
        "f32[2,3,11]",
    ),
    "convolution": (lambda x, w: lax.conv(x, w, (2, 1), "SAME"), "f32[1,3,9,7]", "f32[5,3,3,3]"),
    "pooling": (_pooled, "f32[2,9,11]"),
    "gather and update": (
        lambda x, i: lax.dynamic_update_slice(x, x[i], (i[0], i[1])),
        "f32[7,5]",
        "s32[3]",
    ),
    "scatter": (lambda x, i, y: x.at[i].add(y), "f32[7,5]", "s32[11]", "f32[11,5]"),
    "sort and top-k": (lambda x: (x.argsort(0), *lax.top_k(x, 3)), "f32[5,67]"),
    "selection": (lambda x: jnp.sort(x)[:, 100], "f32[3,131]"),
    "fft": (lambda x: abs(jnp.fft.fft(x)[:, 0]), "f32[5,12]"),
    "running sum": (lambda x: (x.cumsum(1), lax.cummax(x, 1, reverse=True)), "f32[3,41]"),
    "loop": (_recurrence, "f32[13,5]", "f32[5,5]"),
    "branches": (_branches, "s32[5]", "s32[]"),
    "narrow types": (
        lambda x, n, p: (jnp.where(p, x * x, x), (n >> 1) // 3, (x > 0).any()),
        *("bf16[19]", "u8[19]", "pred[19]"),
    ),
    "solve": (
        lambda a, b: lax.linalg.triangular_solve(a, b, left_side=True, unit_diagonal=True),
        *("c64[2,5,5]", "c64[2,5,1]"),
    ),
    "identity": (lambda x: x, "bf16[3]"),
    "median": (lambda x: jnp.median(x, 1), "f32[3,301]"),
    "triangular solve": (_solved, "f32[5,5]", "f32[5,3]"),
    "complex": (lambda z: z * z.conj()[::-1], "c64[7]"),
}


def printed_after(function, *passes):
    unit = Unit(Options(named_target(None), threads=2), [function])
    pipeline.run_passes(unit, pipeline.stage_passes("linalg", unit.options))
    run_passes(unit.module, *passes)
    return pipeline.unit_text(unit)


def check_program(name, passes):
    body, *shapes = PROGRAMS[name]
    arguments = whole_numbers(*shapes)
    function = traced(body, *arguments)._function
    expected = reference.evaluate(function, arguments)
    for text in dict.fromkeys(printed_after(function, *each) for each in passes):
        computation, remarks = load(text)
        assert not remarks
        actual = hlox.compile(computation, cache=False)(*arguments)
        assert_same(actual, expected, rtol=1e-5 if name == "softmax" else 0, what=text)


def test_every_routine_can_be_raised():
    assert routines._ROUTINES.keys() == ROUTINES.keys()


@pytest.mark.parametrize("name", ["concatenate", "large constant", "scatter", "loop", "identity"])
def test_a_program_after_all_the_passes(name):
    check_program(name, [PASSES])


@pytest.mark.matrix
@pytest.mark.parametrize("name", PROGRAMS)
def test_each_program_after_each_pass(name):
    check_program(name, [*([x] for x in PASSES), PASSES])


def test_calls_keep_their_order_and_are_not_dropped():
    seen = []
    hlox.register_custom_call("linalg_log", lambda x: seen.append(x.tolist()) or x)

    def logged(x):
        for value in (x + x, -x):
            ops.custom_call("linalg_log", [value], "s32[2]", has_side_effect=True)
        return x * x

    computation, _ = load(printed_after(built(logged, "s32[2]")._function, *PASSES))
    assert_same(hlox.compile(computation, cache=False)(np.int32([3, 4])), np.int32([9, 16]))
    assert seen == [[6, 8], [-3, -4]]


FIRST = int(os.environ.get("HLOX_FUZZ_SEED", 0)) * 100_000
SEEDS = range(FIRST, FIRST + int(os.environ.get("HLOX_FUZZ_EXAMPLES", 110)))


@pytest.mark.matrix
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_after_random_passes(seed):
    rng = random.Random(seed)
    program = generate(Recipe(seed, rng.choice(["tiny", "tiny", "medium"]), rng.randint(2, 12)))
    function, arguments = program.bound()
    passes = [PASSES[seed % len(PASSES)], *rng.sample(PASSES, rng.choice([0, 0, 1, 3]))]
    computation, _ = load(printed_after(function, *passes))
    actual = hlox.compile(computation, cache=False)(*arguments)
    expected = reference.evaluate(function, arguments)
    for number, results in enumerate(zip(program.results, actual, expected, strict=True)):
        check_result(*results, f"result {number} after {passes}")
