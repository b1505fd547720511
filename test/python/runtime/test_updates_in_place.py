"""With `in_place=True`, an aliased argument receives its result, wherever that is safe."""

import pickle
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import hlox
from hlox import ops
from hlox._importers.hlo.printer import print_hlo
from running import hlo
from support import assert_same, random_array

SIDE = 67


def square(seed=0):
    return random_array(f"f32[{SIDE},{SIDE}]", seed, whole=3)


def row_writer(shape=f"f32[{SIDE},{SIDE}]"):
    """x with row i set to the first row of y, plus one."""
    b = hlox.Builder("write")
    x, y, i = b.parameter(0, shape), b.parameter(1, shape), b.parameter(2, "s32[]")
    b.set_up_alias((), 0, ())
    return b.build(ops.dynamic_update_slice(x, y[:1] + 1, [i, 0]))


def written(x, y, i):
    expected = np.array(x)
    expected[i] = y[0] + 1
    return expected


def test_a_row_is_written_and_nothing_else_is_touched():
    executable, x, y = hlox.compile(row_writer(), in_place=True), square(), square(1)
    expected = written(x, y, 5)
    assert executable(x, y, 5) is x
    assert_same(x, expected)
    assert sum(kernel.bytes for kernel in executable._code.kernels) < 4 * x[0].nbytes


def test_without_the_option_arguments_stay_unwritten_even_through_the_cache():
    x, y = square(), square(1)
    hlox.compile(row_writer(), in_place=True)
    assert_same(hlox.compile(row_writer())(x, y, 5), written(x, y, 5))
    assert_same(x, square())


def read_only(x):
    x.flags.writeable = False
    return x


@pytest.mark.parametrize(
    "arguments",
    [
        lambda memory: (memory[:SIDE], memory[:SIDE]),
        lambda memory: (memory[:SIDE], memory[SIDE - 1 : -1]),
        lambda memory: (memory[5 : SIDE + 5], memory[:SIDE]),
        lambda memory: (read_only(memory[:SIDE]), memory[SIDE:]),
        lambda memory: (memory[::2], square()),
        lambda memory: (memory[:SIDE].T, square()),
        lambda memory: (hlox.Buffer(memory[:SIDE]), square()),
        lambda memory: (jnp.asarray(memory[:SIDE]), square()),
    ],
)
def test_an_argument_that_cannot_be_written_safely_is_copied(arguments):
    memory = np.concatenate([square(2), square(3)])
    before, (x, y) = memory.copy(), arguments(memory)
    old, expected = np.array(x), written(x, y, 5)
    assert_same(hlox.compile(row_writer(), in_place=True)(x, y, 5), expected)
    assert_same(memory, before)
    assert_same(np.asarray(x), old)


def test_neighbours_in_one_allocation_do_not_overlap():
    x, y = np.stack([square(), square(1)])
    assert hlox.compile(row_writer(), in_place=True)(x, y, 5) is x


UNSAFE = {
    "reversed": lambda x, y: (x[::-1], y[:, ::-1] + x),
    "transposed": lambda x, y: (x.T, y + y.T),
    "swapped": lambda x, y: (y, x),
    "crossed": lambda x, y: (x + y, x - y),
    "shifted": lambda x, y: (x.at[1:].set(x[:-1]), jnp.roll(y, 1)),
    "product": lambda x, y: (x @ y, y - x.T @ y),
    "old_value_kept": lambda x, y: (x.at[3].set(0), y, x),
    "repeated": lambda x, y: (x + 1, x + 1, x + 1),
    "reshaped": lambda x, y: (x.reshape(-1) * 2, jnp.ones_like(y)),
    "sorted": lambda x, y: (jnp.sort(x, 0), jnp.cumsum(y, 1)),
    "loop": lambda x, y: jax.lax.fori_loop(0, 11, lambda _, s: (s[1].T, -s[0]), (y, x)),
}


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("name", UNSAFE)
def test_results_are_right_whatever_they_read(name, optimize):
    x, y = square(), square(1)
    expected = tuple(np.array(value) for value in UNSAFE[name](jnp.array(x), jnp.array(y)))
    results = hlox.jit(UNSAFE[name], donate_argnums=(0, 1), in_place=True, optimize=optimize)(x, y)
    assert_same(tuple(map(np.asarray, results)), expected)
    assert all(any(np.shares_memory(given, result) for result in results) for given in (x, y))


def test_an_optimizer_step_needs_no_copy_of_its_state():
    def step(state, x):
        gradients = jax.grad(lambda p: (jnp.tanh(x @ p[0]) @ p[1]).sum())(state["weights"])
        speeds = [0.9 * v + g for v, g in zip(state["speeds"], gradients, strict=True)]
        return {"weights": [w - v for w, v in zip(state["weights"], speeds)], "speeds": speeds}  # noqa: B905

    state = {"weights": [square(0) / 9, square(1)], "speeds": [square(2), square(3)]}
    x = square(4)[:8]
    expected = jax.tree.map(np.array, step(state, x))
    jitted = hlox.jit(step, donate_argnames="state", in_place=True)
    kernels = hlox.compile(jitted.computation(state, x), in_place=True)._code.kernels
    assert not any("copy" in str(kernel.ops) for kernel in kernels)
    jitted(state, x)
    for got, want in zip(*map(jax.tree.leaves, (state, expected)), strict=True):
        np.testing.assert_allclose(got, want, atol=1e-3)


def test_jit_donates_only_with_the_option():
    x = square()
    assert not np.shares_memory(hlox.jit(lambda x: x + 1, donate_argnums=0)(x), x)
    assert not np.shares_memory(hlox.jit(lambda x: x + 1, in_place=True)(x), x)
    assert_same(x, square())


def test_stablehlo_aliases_and_donors(tmp_path):
    (tmp_path / "f.mlir").write_text("""
      func.func @main(%a: tensor<6xf32> {jax.buffer_donor = true},
                      %b: tensor<2x3xf32> {tf.aliasing_output = 0 : i32},
                      %c: tensor<6xf32>) -> (tensor<2x3xf32>, tensor<6xf32>) {
        %0 = stablehlo.negate %b : tensor<2x3xf32>
        %1 = stablehlo.add %a, %c : tensor<6xf32>
        return %0, %1 : tensor<2x3xf32>, tensor<6xf32>
      }""")
    a, b, c = np.ones(6, "f4"), np.ones((2, 3), "f4"), np.ones(6, "f4")
    hlox.compile(hlox.load(tmp_path / "f.mlir"), in_place=True)(a, b, c)
    assert (a.sum(), b.sum(), c.sum()) == (12, -6, 6)


NESTED = """HloModule m, {}
ENTRY e {{
  p = (c64[3], (f32[<=4], s32[2])) parameter(0)
  q = f32[2] parameter(1)
  inner = (f32[<=4], s32[2]) get-tuple-element(p), index=1
  ROOT r = (s32[2], f32[<=4], c64[3]) tuple(
    negate(get-tuple-element(inner), index=1),
    negate(get-tuple-element(inner), index=0),
    negate(get-tuple-element(p), index=0))
}}"""


def test_aliases_inside_tuples_with_bounded_and_complex_arrays():
    header = "input_output_alias={ {1}: (0, {1,0}, must-alias), {0}: 1 }, buffer_donor={(0, {0})}"
    computation = hlo(print_hlo(hlo(NESTED.format(header))))
    z, x, n, q = np.full(3, 1j, "c8"), np.ones(4, "f4"), np.int32([1, 2]), np.ones(2, "f4")
    executable = hlox.compile(computation, in_place=True)
    assert_same(executable((z.copy(), (x[:3], n)), q), (-n, -x[:3], -z))
    executable((z, (x, n)), q)
    assert (z[0], x[0], n[0], q[0]) == (-1j, -1, 1, 1)  # An s32 cannot take an f32's place.


@pytest.mark.parametrize(
    ("aliases", "message"),
    [
        ("{0}: (2, {})", "cannot alias parameter 2: there are 2"),
        ("{3}: (1, {})", r"cannot alias \{3\} of the result"),
        ("{0}: (1, {0})", r"cannot alias \{0\} of parameter 1, which is f32\[2\]"),
        ("{2}: (1, {})", "their sizes differ"),
        ("{0}: (1, {}), {0}: (0, {1,1})", r"result \{0\} is aliased twice"),
        ("{0}: (1, {}), {0}: (1, {})", "parameter 1 is aliased or donated twice"),
        ("{0} -> 1", "input_output_alias must list entries"),
    ],
)
def test_a_bad_alias_is_refused_where_it_is_written(aliases, message):
    with pytest.raises(hlox.InvalidArgument, match=message) as caught:
        hlo(NESTED.format(f"input_output_alias={{ {aliases} }}"))
    assert caught.value.location.line == 1


def test_the_builder_checks_aliases_and_forgets_them_with_its_ops():
    b = hlox.Builder()
    x = b.parameter(0, "(f32[3], f32[5])")
    b.set_up_alias([0], 0, [1])
    with pytest.raises(hlox.InvalidArgument, match="their sizes differ"):
        b.build(x)
    b.add_buffer_donor(0)
    pair = np.ones(3, "f4"), np.ones(5, "f4")
    hlox.compile(b.build(ops.tuple([x[1] + 1, x[0] + 2])), in_place=True)(pair)
    assert (pair[0][0], pair[1][0]) == (3, 2)
    hlox.compile(b.build(b.parameter(0, "f32[3]") + 1), in_place=True)(pair[0])
    assert pair[0][0] == 3


@pytest.mark.parametrize(
    "load",
    [
        lambda: pickle.loads(pickle.dumps(hlox.compile(row_writer(), in_place=True))),
        lambda: hlox.compile(pickle.loads(pickle.dumps(row_writer())), in_place=True),
        lambda: pickle.loads((Path(__file__).parent / "Inputs" / "in_place.pickle").read_bytes()),
    ],
)
def test_pickles_keep_aliases(load):
    x, y = square(), square(1)
    expected = written(x, y, 5)
    assert load()(x, y, 5) is x
    assert_same(x, expected)
