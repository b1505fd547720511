"""`rng` advances on every trip and in every call, and the first call matches the reference."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

import hlox
from building import build
from c_callers import call, load
from hlox import lib, ops
from hlox_dialect import ops as hlo
from hlox_dialect import reference
from hlox_dialect.graph import Function
from support import assert_same


def uniform(like, shape="f64[]", seed=None):
    return ops.rng_uniform(like.builder.constant(np.float64(0)), 1, shape, seed)


def all_differ(*values):
    numbers = np.concatenate([np.ravel(x) for x in jax.tree.leaves(values)])
    return len(set(numbers)) == len(numbers) > 1


def first_calls(computation, *arguments, **tolerances):
    compiled = hlox.compile(computation)
    results = [compiled(*arguments) for _ in range(3)]
    assert_same(results[0], reference.evaluate(computation._function, arguments), **tolerances)
    return results


@pytest.mark.parametrize(
    ("make", "type"),
    [(ops.rng_normal, "f32"), *((ops.rng_uniform, type) for type in ("f64", "bf16", "s8"))],
)
def test_distributions(make, type):
    computation = build(lambda a, b: make(a, b, f"{type}[7,301]", 5), f"{type}[]", f"{type}[]")
    dtype = computation.result_shape.element_type.dtype
    first, second, _ = first_calls(
        computation, np.array(-3, dtype), np.array(100, dtype), rtol=1e-6
    )
    assert (first != second).mean() > 0.9


def in_a_loop(x):
    def trip(i, x):
        return ops.dynamic_update_slice(x, uniform(x, "f64[1]"), [i])

    return lib.for_each_index(5, trip, [x])


PLACES = {
    "twice": lambda x: [uniform(x, "f64[5]"), uniform(x, "f64[5]")],
    "loop": in_a_loop,
    "scan": lambda x: ops.scan(x, x[0], lambda a, carry: [uniform(a), uniform(carry, seed=1)]),
    "map": lambda x: ops.map([ops.broadcast(x, [2])], uniform),
    "branch": lambda x: ops.conditional(x[0] > 0, x, uniform, x, uniform),
    "two callees": lambda x: [ops.call(uniform, [x]) for _ in range(2)],
    "one callee": lambda x: [
        ops.call(callee, [x]) for callee in [build(lambda x: uniform(x, seed=1), x.shape)] * 2
    ],
    "bounded": lambda x: x + uniform(x, "f64[<=5]"),
}


@pytest.mark.parametrize("shape", ["f64[5]", "f64[<=5]"])
@pytest.mark.parametrize("name", PLACES)
def test_every_draw_is_new(name, shape):
    x = np.ones(5 if shape == "f64[5]" else 3)
    assert all_differ(first_calls(build(PLACES[name], shape), x))


def test_ops_with_one_seed_keep_step():
    results = first_calls(build(lambda x: [uniform(x, seed=7), uniform(x, seed=7)], "f64[]"), 0.0)
    assert all(a == b for a, b in results) and all_differ([a for a, _ in results])


def test_a_reducer_cannot_draw():
    computation = build(lambda x: ops.reduce(x, 0, lambda a, b: a + uniform(b), [0]), "f64[5]")
    with pytest.raises(hlox.Unimplemented, match=r"test_rng.py:\d+.*'hlo.reduce' op .* an rng"):
        hlox.compile(computation)


def test_the_state_grows_by_each_delta():
    states = hlo.tuple_(*(hlo.rng_get_and_update_state(delta=n) for n in (3, 10)))
    results = np.array(first_calls(hlox.Computation(Function("main", (), states))))
    assert (results[..., 0].ravel() - results[0, 0, 0]).tolist() == [0, 3, 13, 16, 26, 29]


def test_threads_and_copies():
    computation, x = build(in_a_loop, "f64[5]"), np.zeros(5)
    compiled = hlox.compile(computation)
    first = compiled(x)
    for copy in (hlox.compile(computation), pickle.loads(pickle.dumps(compiled))):
        assert_same(copy(x), first)
        with ThreadPoolExecutor(4) as pool:
            assert all_differ(first, list(pool.map(copy, [x] * 400)))


def test_a_random_seed_differs_in_each_copy():
    compiled = hlox.compile(build(in_a_loop, "f64[5]")._with_random_seed())
    copies = [pickle.loads(pickle.dumps(compiled)) for _ in range(3)]
    with ThreadPoolExecutor(4) as pool:
        assert all_differ(list(pool.map(lambda run: run(np.zeros(5)), [compiled, *copies] * 5)))


def test_an_export(tmp_path):
    computation, x = build(lambda x: x + uniform(x, "f64[5]"), "f64[5]"), np.zeros(5)
    hlox.export(computation, tmp_path, name="noise")
    results, noise = np.zeros((3, 5)), load(tmp_path / "libnoise.so").noise
    assert [call(noise, x, row) for row in results] == [0] * 3
    assert_same(results, np.array(first_calls(computation, x)))


def test_jax():
    def draw():
        return jax.lax.map(lambda _: jax.lax.rng_uniform(0.0, 1.0, ()), np.arange(7))

    ours = hlox.jit(draw)
    assert all_differ(ours(), ours())
    jax.clear_caches()
    hlox.enable(strict=True)
    try:
        jitted = jax.jit(draw)
        assert all_differ([np.asarray(jitted()) for _ in range(3)])
        assert all_differ([np.asarray(jax.lax.rng_uniform(0.0, 1.0, (2,))) for _ in range(3)])
    finally:
        hlox.disable()
        jax.clear_caches()
