"""Uses each part of the C runtime once. .ci/arm and .ci/old-glibc run this on their systems."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import hlox
from c_callers import call, load
from hlox import ops
from running import built, example_of, layer
from support import assert_same, random_array


def test_threads():
    computation = layer(256, 131)
    arguments, expected = example_of(computation)
    assert_same(hlox.compile(computation, threads=2)(*arguments), expected, atol=1e-4)


def test_loops_side_by_side():
    def counted_down(x):
        return ops.while_(lambda x: x > 1, lambda x: x - 1, x)

    computation = built(lambda x, y: counted_down(x) - 2 * counted_down(y), "f32[]", "f32[]")
    assert hlox.compile(computation, threads=2)(4e6 + 0.5, 3e6 + 0.75) == -1


def test_a_loop_that_calls_python():
    hlox.register_custom_call("halve", lambda x: x / 2)

    def halved(x):
        return ops.while_(lambda x: x > 1, lambda x: ops.custom_call("halve", [x], "f32[]"), x)

    assert hlox.compile(built(halved, "f32[]"))(48) == 0.75


def test_lapack():
    a = random_array("f64[41,41]")
    values = hlox.compile(built(lambda a: ops.eigh(a)[1], "f64[41,41]"))(a)
    assert_same(values, np.linalg.eigvalsh(a), atol=1e-10)


def test_a_shared_library_with_threads_and_weights(tmp_path):
    computation = layer(256, 131)
    *_, shared, weights = hlox.export(computation, tmp_path, threads=2, weights_file=True)
    library, ((x,), expected) = load(shared), example_of(computation)
    y = np.empty_like(expected)
    assert library.model_load_weights(bytes(weights)) == library.model_set_threads(2) == 0
    assert call(library.model, x, y) == 0 and library.model_threads() == 2
    assert_same(y, expected, atol=1e-4)


@pytest.fixture
def back_end():
    hlox.enable(strict=True)
    yield
    hlox.disable()


def test_the_jax_back_end_with_a_loop_and_a_callback(back_end):
    def step(x):
        return jax.pure_callback(lambda x: x + 1, x, jnp.tanh(x))

    run = jax.jit(lambda x: jax.lax.while_loop(lambda x: x.sum() < 10, step, x))
    assert_same(np.asarray(run(np.ones(7, "f4"))), np.full(7, np.tanh(1) + 1, "f4"), atol=1e-6)
