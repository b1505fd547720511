"""Programs for four devices, which test_scripts.py runs under the strict back end."""

import re
import traceback

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.experimental.custom_partitioning import custom_partitioning
from jax.extend import xla
from jax.sharding import AxisType, Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

import hlox

MESH = Mesh(np.array(jax.devices()), ("i",))
GRID = Mesh(np.array(jax.devices()).reshape(2, 2), ("i", "j"))
ROWS = P("i")
X = np.arange(4 * 12, dtype=np.float32).reshape(4, 12) % 7
ARITHMETIC = re.compile(r" (multiply|subtract|divide|sine|dot|compare|reduce)\(")


def case(function):
    try:
        function()
        print("passed", function.__name__, flush=True)
    except Exception:
        traceback.print_exc()


def check(transform, function, *arguments, calls=None):
    """Gives XLA's values and shardings, with this many calls of hlox and no arithmetic of XLA's."""
    hlox.disable()
    expected = transform(lambda *xs: function(*xs))(*arguments)
    hlox.enable()
    ours = transform(lambda *xs: function(*xs))
    text = ours.lower(*arguments).compile().as_text()
    assert calls in (None, text.count('custom_call_target="hlox"')), text
    assert not ARITHMETIC.search(text), text
    for actual, wanted in zip(*map(jax.tree.leaves, (ours(*arguments), expected)), strict=True):
        np.testing.assert_allclose(actual, wanted, rtol=1e-5)
        assert actual.sharding.is_equivalent_to(wanted.sharding, actual.ndim)


def pmap(function):
    return jax.pmap(function, "i")


def sharded(x, spec=ROWS, mesh=MESH):
    return jax.device_put(x, NamedSharding(mesh, spec))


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
def results_are_sharded_as_xla_shards_them():
    check(jax.jit, lambda x: (x * 2, x.mean(), x.sum(1)), sharded(X), calls=2)


@case
def moving_shards_is_the_runtimes():
    check(jax.jit, lambda x: x.reshape(-1), sharded(X), calls=0)


@case
def constraints_and_shard_map_among_automatic_ops():
    rows = jax.shard_map(
        lambda x: x - lax.pmean(x, "i"),
        mesh=GRID,
        in_specs=P("i"),
        out_specs=P("i"),
        axis_names={"i"},
    )

    def function(x):
        y = lax.with_sharding_constraint(x * x, NamedSharding(GRID, P("i", "j")))
        return rows(y) @ y.T

    check(jax.jit, function, sharded(X, P("i", "j"), GRID))


@case
def a_product_whose_batch_axis_comes_last():
    check(jax.jit, lambda x: jnp.einsum("ac,ac->c", x, x), sharded(X), calls=1)


@case
def arrays_on_meshes_of_their_own():
    other = Mesh(np.array(jax.devices()).reshape(1, 4), ("a", "b"))
    columns, crossed = sharded(X, P("a", "b"), other), sharded(X + 1, P("j", "i"), GRID)
    check(jax.jit, lambda x, y: (x * 2, y * 3, (x * y)[:, 1:8]), columns, crossed)


@case
def explicit_axes_and_partial_sums():
    mesh = jax.make_mesh((2, 2), ("i", "j"), (AxisType.Explicit,) * 2)
    with jax.set_mesh(mesh):
        x, y = sharded(X, P("i", "j"), mesh), sharded(X.T, P("j"), mesh)
        partial = jax.jit(lambda x, y: jnp.dot(x, y, out_sharding=P("i", unreduced={"j"})))(x, y)
        assert partial.sharding.spec.unreduced == {"j"}
        total = jax.jit(lambda z: jax.sharding.reshard(z + z, P("i")))(partial)
    np.testing.assert_array_equal(total, 2 * X @ X.T)


@case
def an_array_does_not_wait_for_a_collective_only_to_be_summed():
    def function(x):
        y = jnp.sin(x)
        return y.mean() + (y * y).sum(1)

    x = sharded(np.ones((4, 1009), np.float32))
    check(jax.jit, function, x, calls=2)
    assert jax.jit(function).lower(x).compile().as_text().count("1009]{1,0} get-tuple") == 0


@case
def a_loop_makes_one_call_for_each_stretch():
    """For its condition and each side of the sum, and one before it for the stacked results."""

    def step(x, _):
        x = jnp.sin(x * 2) - 1
        return x / x.sum() * 3, x[:, 0]

    check(jax.jit, lambda x: lax.scan(step, x, length=3), sharded(X), calls=4)


@case
def a_loop_without_collectives_is_one_call():
    def step(i, x):
        return x * 0.5 + lax.broadcasted_iota(x.dtype, x.shape, 0) * i

    check(jax.jit, lambda x: lax.fori_loop(0, 5, step, x), sharded(X), calls=1)


@case
def functions_that_xla_would_write_out_stay_ours():
    def function(x):
        return lax.lgamma(x), lax.erf_inv(x / 8), lax.erf(x), lax.reduce_precision(x, 5, 3)

    x = np.linspace(0.1, 7, 48, dtype=np.float32).reshape(4, 12)
    np.testing.assert_array_equal(jax.jit(function)(sharded(x)), jax.jit(function)(x))


@case
def a_donated_shard_is_updated_in_place():
    def places(x):
        return [shard.data.unsafe_buffer_pointer() for shard in x.addressable_shards]

    x = sharded(X) + 0
    before = places(x)
    update = jax.jit(lambda x: x - x.sum(0), donate_argnums=0).lower(x).compile()
    assert "output_to_operand_aliasing" in update.as_text() and " copy(" not in update.as_text()
    y = update(x)
    assert x.is_deleted() and places(y) == before
    np.testing.assert_array_equal(y, X - X.sum(0))


@case
def a_second_compilation_partitions_nothing():
    """The one with a callback gets another key, since it is bound to another function."""
    seen = []

    def run(scale):
        def function(x):
            return x.sum() * 5

        def calling_back(x):
            jax.debug.callback(lambda total: seen.append(float(total) * scale), x.sum())

        jax.jit(calling_back)(sharded(X))
        jax.effects_barrier()
        return float(jax.jit(function)(sharded(X)))

    first = run(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(xla, "register_hlo_module_transformation", None)
        assert run(2) == first == X.sum() * 5
    assert seen == [X.sum(), X.sum() * 2]


@case
def the_users_rule_for_partitioning_is_never_cached():
    for scale in (2, 3):

        def partition(mesh, arguments, result, scale=scale):
            return mesh, lambda x: x * scale, result.sharding, (arguments[0].sharding,)

        function = custom_partitioning(lambda x: x)
        function.def_partition(partition, sharding_rule="i j -> i j")
        np.testing.assert_array_equal(jax.jit(function)(sharded(X)), X * scale)


@case
def a_refusal_names_the_users_line():
    call = jax.ffi.ffi_call("no_such_target", jax.ShapeDtypeStruct((), "f4"))
    with pytest.raises(hlox.Error, match=r"devices.py:\d+.*no_such_target"):
        jax.jit(lambda x: call(x.sum()))(sharded(X))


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
