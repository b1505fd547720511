"""`jax.checkpoint` saves memory: work stays on its side of an optimization barrier, at no cost."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.ad_checkpoint import checkpoint_name

import hlox
from bounded_programs import OPTIONS, forced_versions
from building import build
from compiling import checked, traced
from hlox import ops
from hlox_lowering import pipeline
from hlox_lowering.graph.sequence import graph_passes
from hlox_lowering.passes import Unit
from support import assert_same, random_array

X = random_array("f32[1021,16]")
LAYERS, BLOCKS = 3, 5


def dense(x, w):
    for _ in range(LAYERS):
        x = jnp.tanh(x @ w)
    return x


def elementwise(x, w):
    for _ in range(LAYERS):
        x = jnp.sin(x * w[0])
    return x


def residual(x, w):
    return x + dense(x - x.mean(1, keepdims=True), w) + w[0]


def unrolled(block, ws, x):
    for w in ws:
        x = block(x, w)
    return (x * x).mean()


def scanned(block, ws, x):
    return lax.scan(lambda x, w: (block(x, w), None), x, ws)[0].sum()


def halved(block, ws, x):
    """Nested checkpoints, which keep a logarithm of the blocks' inputs."""

    def run(ws, x):
        if len(ws) == 1:
            return block(x, ws[0])
        half = len(ws) // 2
        return run(ws[half:], jax.checkpoint(run)(ws[:half], x))

    return run(ws, x).sum()


def activations(loss, block):
    """The arena in arrays like X, for a step whose results wait for the last gradient."""

    def step(ws, x):
        gradient = jax.grad(partial(loss, block))(ws, x)
        return gradient / jnp.linalg.norm(gradient)

    ws = random_array(f"f32[{BLOCKS},16,16]") / 4
    return checked(step, ws, X, tolerance=1e-4).arena_bytes / X.nbytes


@pytest.mark.parametrize(
    ("loss", "block"),
    [(unrolled, dense), (unrolled, elementwise), (unrolled, residual), (scanned, dense)],
)
def test_one_block_is_held_at_a_time(loss, block):
    # The blocks' inputs, one block's activations, and the cotangents that enter and leave a layer.
    assert activations(loss, jax.checkpoint(block)) < BLOCKS + LAYERS + 3.5


def test_nested_checkpoints():
    assert activations(halved, jax.checkpoint(dense)) < 3 + LAYERS + 2.5


def test_a_policy_keeps_only_what_it_names():
    def block(x, w):
        return dense(checkpoint_name(dense(x, w), "kept"), w)

    policy = jax.checkpoint_policies.save_only_these_names("kept")
    assert activations(unrolled, jax.checkpoint(block, policy=policy)) < 2 * (BLOCKS + LAYERS) + 2.5


def test_a_barrier_costs_no_copy():
    def work(barrier, x, w, i):
        views = x.T, lax.dynamic_index_in_dim(w, i, keepdims=False), jnp.ones_like(x)
        a, b, ones = barrier(views)
        return barrier(a.T @ b + ones)

    arguments = X, random_array("f32[3,16,509]")[..., :16].copy(), np.array(1, np.int32)
    plain, guarded = (
        checked(partial(work, barrier), *arguments, tolerance=1e-5)
        for barrier in (lambda x: x, lax.optimization_barrier)
    )
    assert (len(guarded.kernels), guarded.arena_bytes) == (len(plain.kernels), plain.arena_bytes)


def test_empty_and_complex_arrays_pass_a_barrier():
    def rounded(x):
        return lax.optimization_barrier(x.T).T, lax.optimization_barrier((x, ()))[0] + 0

    checked(rounded, X)
    checked(rounded, np.zeros((0, 3), "c8"))


def test_bounded_arrays_pass_a_barrier():
    def body(x):
        pair = ops.optimization_barrier(ops.tuple([x * 2, x]))
        return pair[0] + pair[1] + x

    with forced_versions():
        compiled = hlox.compile(build(body, "f32[<=7,3]"), cache=False)
    for rows in (0, 2, 7):
        x = random_array(f"f32[{rows},3]", whole=5)
        assert_same(compiled(x), x * 4)


@pytest.mark.parametrize(("size", "is_hoisted"), [(13, True), (67, False)])
def test_only_a_small_invariant_is_hoisted_past_a_barrier(size, is_hoisted):
    def run(x, w):
        def trip(_, x):
            x, own = lax.optimization_barrier((x, w))
            return x @ jnp.cos(own)

        return lax.fori_loop(0, 300, trip, x)

    function = traced(run, np.ones(size, "f4"), np.ones((size, size), "f4"))._function
    unit = Unit(OPTIONS, [function])
    pipeline.run_passes(unit, graph_passes(OPTIONS))
    assert any(node.op == "cosine" for node in unit.functions[0].nodes) == is_hoisted
