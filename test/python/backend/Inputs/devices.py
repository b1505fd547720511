"""Programs for four devices, which test_scripts.py runs under the strict back end."""

import re
import traceback

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

import hlox

MESH = Mesh(np.array(jax.devices()), ("i",))
GRID = Mesh(np.array(jax.devices()).reshape(2, 2), ("i", "j"))
X = np.arange(4 * 12, dtype=np.float32).reshape(4, 12) % 7
ARITHMETIC = re.compile(r" (multiply|subtract|divide|sine|dot|compare|reduce)\(")


def case(function):
    try:
        function()
        print("passed", function.__name__, flush=True)
    except Exception:
        traceback.print_exc()


def check(transform, function, *arguments, calls):
    """Gives XLA's values and shardings, with this many calls of hlox and no arithmetic of XLA's."""
    hlox.disable()
    expected = transform(lambda *xs: function(*xs))(*arguments)
    hlox.enable()
    ours = transform(lambda *xs: function(*xs))
    text = ours.lower(*arguments).compile().as_text()
    assert text.count('custom_call_target="hlox"') == calls, text
    assert not ARITHMETIC.search(text), text
    for actual, wanted in zip(*map(jax.tree.leaves, (ours(*arguments), expected)), strict=True):
        np.testing.assert_allclose(actual, wanted, rtol=1e-5)
        assert actual.sharding.is_equivalent_to(wanted.sharding, actual.ndim)


def pmap(function):
    return jax.pmap(function, "i")


def sharded(x):
    return jax.device_put(x, NamedSharding(MESH, P("i")))


@case
def without_collectives():
    check(pmap, lambda x: jnp.sin(x) * 2, X, calls=1)


@case
def independent_collectives_share_a_stage():
    def function(x):
        parts = [lax.pmean(x * scale, "i") for scale in (1, 2, 3)]
        return sum(parts) - lax.axis_index("i")

    check(pmap, function, X, calls=2)


@case
def each_kind_of_collective():
    def function(x):
        x = lax.ppermute(x * 2, "i", [(i, (i + 1) % 4) for i in range(4)])
        x = lax.all_to_all(x - 1, "i", 0, 0, tiled=True)
        x = lax.psum_scatter(x * 3, "i", tiled=True)
        return lax.all_gather(x - 2, "i", tiled=True) * x[0]

    check(pmap, function, X, calls=5)


@case
def collectives_in_loops_branches_and_calls():
    mean = jax.jit(lambda x: lax.pmean(jnp.where(x > 1, x, 0), "i"))

    def step(x, i):
        x = lax.cond(i % 2 == 0, lambda x: x - mean(x), lambda x: x * 2, x)
        return x, x.sum()

    def function(x):
        return lax.scan(step, x, np.arange(3))

    ours = pmap(function)(X)
    hlox.disable()
    expected = pmap(lambda x: function(x))(X)
    hlox.enable()
    for actual, wanted in zip(ours, expected, strict=True):
        np.testing.assert_allclose(actual, wanted, rtol=1e-5, atol=1e-5)


@case
def a_training_step_updates_large_replicated_weights():
    def step(weights, batch):
        @jax.shard_map(mesh=MESH, in_specs=(P(), P("i")), out_specs=P())
        def gradient(weights, batch):
            return jax.grad(lambda w: jnp.sin(batch @ w).sum())(weights)

        return weights - 0.5 * gradient(weights, batch)

    check(jax.jit, step, np.zeros((12, 30011), np.float32), sharded(X), calls=2)


@case
def two_axes():
    @jax.shard_map(mesh=GRID, in_specs=P("i", "j"), out_specs=P("i"))
    def function(x):
        return lax.psum(x * x, "j") - 1

    check(jax.jit, function, X, calls=2)


@case
def small_sharded_arrays_are_gathered_and_keep_their_shardings():
    check(jax.jit, lambda x: (x * 2, x.mean(), x.sum(1)), sharded(X), calls=1)


@case
def moving_shards_is_the_runtimes():
    check(jax.jit, lambda x: x.reshape(-1), sharded(np.ones((4, 100003), np.float32)), calls=0)


@case
def automatic_sharding_goes_to_xla_and_says_so():
    large = sharded(np.ones((4, 100003), np.float32))
    with pytest.raises(hlox.Unimplemented, match=r"devices.py:.*`sin`.*sharded automatically"):
        jnp.sin(large)
    with pytest.MonkeyPatch.context() as patch, pytest.warns(UserWarning, match="automatically"):
        patch.delenv("HLOX_STRICT")
        hlox.enable()
        twice = jax.shard_map(lambda x: x * 2, mesh=MESH, in_specs=P("i"), out_specs=P("i"))
        compiled = jax.jit(lambda x: twice(x).sum()).lower(large).compile()
    hlox.enable()
    assert compiled(large) == 2 * large.size
    assert 'custom_call_target="hlox"' in compiled.as_text()


@case
def callbacks_run_on_each_device_inside_and_once_outside():
    inside, outside = [], []

    @jax.shard_map(mesh=MESH, in_specs=P("i"), out_specs=P())
    def total(x):
        jax.debug.callback(lambda i: inside.append(int(i)), lax.axis_index("i"))
        return lax.psum(x.sum(), "i")

    jax.jit(lambda x: jax.debug.callback(outside.append, total(x) + 1))(X)
    jax.effects_barrier()
    assert sorted(inside) == [0, 1, 2, 3] and outside == [X.sum() + 1]


@case
def a_mesh_of_one_device():
    one = Mesh(np.array(jax.devices()[1:2]), ("i",))
    total = jax.shard_map(lambda x: lax.psum(x * 2, "i"), mesh=one, in_specs=P("i"), out_specs=P())
    np.testing.assert_array_equal(jax.jit(lambda x: total(x - 1) * 3)(X), (X - 1) * 6)
