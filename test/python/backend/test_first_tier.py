"""Small eager ops are interpreted until they turn hot, with the bits of compiled code."""

import gc

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from hlox._jax import private
from hlox._jax.backend import first_tier, handler
from support import assert_same

pytestmark = pytest.mark.usefixtures("backend")

F = np.float32([0, -0.0, 1e-42, -1.5, 2.5, 1 / 3, 3e38, np.inf, np.nan, -7, 2**31])
I = np.int32([0, -1, 7, -(2**31), 2**31 - 1, 33, 5, -9, 1, 2, 2**24 + 1])  # noqa: E741


def entries_made_by(action):
    before = set(handler._ENTRIES)
    result = np.asarray(action())
    return result, [entry for key, entry in handler._ENTRIES.items() if key not in before]


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (jnp.divide, (F, F[::-1])),
        (jnp.nextafter, (F, np.roll(-F, 1))),
        (jnp.multiply, (F, np.float32(0.25))),
        (jnp.maximum, (F, -F)),
        (jnp.sqrt, (F,)),
        (jnp.floor_divide, (I, I[::-1])),
        (jnp.left_shift, (I, I[::-1])),
        (lambda x: lax.convert_element_type(x, "i4"), (F,)),
        (lambda x: lax.convert_element_type(x, "bfloat16"), (I,)),
        (jnp.where, (I > 1, F, np.float32(2))),
        (jnp.sum, (I,)),
        (jnp.any, (I > 1,)),
        (lambda x, i: lax.dynamic_slice(x, [i], [3], allow_negative_indices=False), (F, I[2])),
    ],
)
def test_the_bits_stay_the_same_when_an_op_turns_hot(function, arguments):
    arguments = jax.device_put(arguments)  # JAX may convert a NumPy array by itself.
    first, entries = entries_made_by(lambda: function(*arguments))
    assert entries and not any(entry.is_loaded for entry in entries)
    for _ in range(first_tier.HOT_CALLS):
        last = np.asarray(function(*arguments))
    assert all(entry.is_loaded for entry in entries)
    assert_same(last, first, signed_zeros=True)


@pytest.mark.parametrize("function", [jnp.maximum, jnp.minimum])
def test_an_extremum_keeps_its_nan_when_it_turns_hot(function):
    arguments = jax.device_put((F, np.roll(F, 5)))
    calls = [np.asarray(function(*arguments)) for _ in range(first_tier.HOT_CALLS + 1)]
    assert calls[-1].tobytes() == calls[0].tobytes()


def doubled(x):
    return x * 2


@pytest.mark.parametrize(
    "action",
    [
        lambda: jnp.exp(F),
        lambda: jnp.sum(F),
        lambda: jnp.negative(np.ones(1 << 19, "f4")),
        lambda: jax.jit(doubled)(F),
        lambda: jnp.multiply(F[:3].astype("c8"), F[:3].astype("c8")),
    ],
)
def test_what_rounds_freely_or_is_large_or_jitted_is_compiled_at_once(action):
    _, entries = entries_made_by(action)
    assert entries and all(entry.is_loaded for entry in entries)


def test_the_cache_remembers_which_ops_were_hot():
    def cold_and_hot():
        _, (cold,) = entries_made_by(lambda: lax.neg(F[:5]))
        _, (hot,) = entries_made_by(lambda: lax.neg(F[:6]))
        return cold.is_loaded, hot.is_loaded

    assert cold_and_hot() == (False, False)
    for _ in range(first_tier.HOT_CALLS):
        lax.neg(F[:6]).block_until_ready()
    jax.clear_caches()
    gc.collect()
    assert cold_and_hot() == (False, True)


@pytest.fixture
def stubs(monkeypatch):
    """What XLA has compiled."""
    compile, found = private.Compilation.by_xla_uncached, []
    monkeypatch.setattr(
        private.Compilation, "by_xla_uncached", lambda *x: found.append(x) or compile(*x)
    )
    return found


def test_modules_of_one_signature_share_xlas_work_on_the_stub(stubs):
    x = F[3:6].reshape(3, 1, 1)
    results = [np.asarray(function(x)) for function in (lax.neg, lax.abs, lax.floor)]
    assert len(stubs) == 1
    assert_same(tuple(results), (-x, abs(x), np.floor(x)))


def test_the_names_of_results_do_not_keep_stubs_apart(stubs):
    x = F[3:6].reshape(1, 3, 1)
    assert_same(np.asarray(jax.jit(lambda x: {"a": -x})(x)["a"]), -x)
    assert_same(np.asarray(jax.jit(lambda x: [abs(x)])(x)[0]), abs(x))
    assert len(stubs) == 1


def test_modules_that_hand_on_the_same_arguments_share_too(stubs):
    def swap(x, y):
        return y, x

    x, y = F[3:6].reshape(1, 1, 3), F[6:9].reshape(1, 1, 3)
    functions = swap, lambda x, y: [y, x], lambda x, y: (x, y)
    results = [tuple(map(np.asarray, jax.jit(f)(x, y))) for f in functions]
    assert_same(tuple(results), ((y, x), (y, x), (x, y)))
    assert len(stubs) == 2
