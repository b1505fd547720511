"""`hlox.jit` beside `jax.jit`."""

import operator
import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.scipy.linalg import solve_triangular

import hlox
from support import assert_same, random_array

X = random_array("f32[3,5]")


def check(function, *args, atol=1e-5, **kwargs):
    (actual, tree), (expected, expected_tree) = (
        jax.tree.flatten(jit(function)(*args, **kwargs)) for jit in (hlox.jit, jax.jit)
    )
    assert tree == expected_tree
    assert_same(tuple(actual), tuple(map(np.asarray, expected)), rtol=1e-5, atol=atol)


@pytest.fixture
def compiles(monkeypatch):
    """The options of each compilation so far."""
    seen, compile = [], hlox.compile

    def counting(computation, threads=None):
        seen.append(threads)
        return compile(computation, threads=threads)

    monkeypatch.setattr("hlox._jax.jitted.compile", counting)
    return seen


class Layer(NamedTuple):
    weights: object
    bias: object


def test_pytrees_keywords_and_unused_arguments():
    def f(layers, unused, *, x, scale):
        y = x @ layers["out"].weights + layers["out"].bias
        return {"y": [y * scale, None], "same": x, "count": 3}

    check(f, {"out": Layer(X.T, jnp.ones(3)), "in": ()}, np.zeros(7), x=X, scale=2)
    assert hlox.jit(lambda x: None)(X) is None


@pytest.mark.parametrize("x64", [False, True])
def test_scalars_weak_types_and_wide_arrays(x64):
    def f(half, *others):
        return [half * x for x in others], others

    with jax.enable_x64(x64):
        scalars = 2, 2.5, True, 1j, np.float32(3), np.int64(4), jnp.asarray(2.0)
        check(f, X.astype(jnp.bfloat16), *scalars, X.astype("f8"), jnp.asarray(X, jnp.bfloat16))


def test_one_compilation_for_each_signature(compiles):
    add = hlox.jit(lambda a, b: a + b, threads=1, donate_argnums=0)
    wide = random_array("f32[6,10]")
    for x in X, np.asfortranarray(X), wide[::-2, ::2], add(X, 0.0), np.broadcast_to(X[0], (3, 5)):
        assert_same(add(x, 1.5), x + np.float32(1.5))
    assert compiles == [1]
    assert add(X.astype("f2"), 1.5).dtype == "f2"
    assert add(X.astype("f2"), np.float32(1.5)).dtype == "f4"
    assert add(1.5, 1.5).dtype == "f4"
    with jax.enable_x64(True):
        assert add(1.5, 1.5).dtype == "f8"
    assert len(compiles) == 5


def test_threads_share_one_compilation(compiles):
    double = hlox.jit(lambda x: 2 * x)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(double, range(8))) == list(range(0, 16, 2))
    assert len(compiles) == 1


@hlox.jit(static_argnames="count")
def repeated(x, count=1):
    """Repeats."""
    return jnp.full(int(count), count) + x


def test_static_arguments():
    assert repeated(1, 2).tolist() == repeated(1, count=2).tolist() == [3, 3]
    assert repeated(1, 2.0).dtype == "f4" and repeated(1).tolist() == [2]
    assert hlox.jit(lambda *xs: xs[0] * len(xs[-1]), static_argnums=-1)(2, "abc") == 6
    with pytest.raises(ValueError, match="hashable"):
        repeated(1, [2])


def test_it_is_a_good_decorator():
    class Model:
        factor = 3

        @hlox.jit(static_argnums=0)
        def apply(self, x):
            return x * self.factor

    assert Model().apply(2) == 6
    assert (repeated.__name__, repeated.__doc__) == ("repeated", "Repeats.")
    assert pickle.loads(pickle.dumps(repeated)) is repeated
    assert pickle.loads(pickle.dumps(hlox.jit(operator.neg)))(2) == -2
    with pytest.raises(hlox.InvalidArgument, match="no option 'thread'"):
        hlox.jit(abs, thread=1)


def test_results_serve_as_jax_arrays_do():
    y = hlox.jit(lambda x: -x)(X).block_until_ready()
    assert isinstance(y, np.ndarray) and type(y + 1) is np.ndarray and np.isscalar(y.sum())
    assert y.at[0, 0].set(7)[0, 0] == 7 and jnp.negative(y)[1, 2] == X[1, 2]


def test_closed_over_constants():
    table, scales = random_array("f32[101,5]"), jnp.asarray(random_array("bf16[101,5]", 1))

    def f(x):
        body = jax.jit(lambda i, x: x + jnp.asarray(table)[i] * scales[i])
        return jax.lax.fori_loop(0, 101, body, x) @ table.T

    check(f, X, atol=1e-3)


CLOSED_OVER = {
    "f64": random_array("f64[67,5]"),
    "column-major": random_array("f32[5,67]").T,
    "repeated rows": np.broadcast_to(random_array("f32[5]"), (67, 5)),
    "uniform": np.full((67, 5), -0.0, np.float32),
    "uniform at first": np.pad(np.ones((1, 5), np.float32), [(66, 0), (0, 0)]),
    "empty": np.zeros((0, 5), np.float32),
    "pred": random_array("pred[67,5]"),
    "c64": random_array("c64[67,5]"),
    "s4": random_array("s4[67,5]"),
}


@pytest.mark.parametrize("kind", CLOSED_OVER)
def test_closed_over_arrays_of_any_kind(kind):
    table = CLOSED_OVER[kind]
    check(lambda x: (jnp.asarray(table), jnp.asarray(table).astype(bool) * x[0]), X, atol=0)


def test_closed_over_keys():
    keys = jax.random.split(jax.random.key(3), 301)
    check(lambda x: x + jax.vmap(jax.random.uniform)(keys).max(), X)


def test_closed_over_arrays_stand_beside_tokens_and_donations():
    table, seen = random_array("f32[301,5]"), []

    def f(x, state):
        jax.debug.callback(seen.append, x, ordered=True)
        return x, state + table

    step, state = hlox.jit(f, donate_argnums=1, in_place=True), np.ones_like(table)
    expected, (_, result) = state + table, step(X, state)
    table[...] = 0  # The program has its own copy.
    assert_same(np.asarray(result), expected)
    assert_same(np.asarray(step(X, np.ones_like(table))[1]), expected)
    assert len(seen) == 2


def test_a_uniform_closed_over_array_is_not_stored():
    ones = np.ones((1009, 5), np.float32)
    assert not hlox.compile(
        hlox.jit(lambda x: ones * x[0]).computation(X)
    )._program.constant_bytes()


@pytest.mark.parametrize("impl", ["threefry2x32", "rbg"])
def test_keys_in_and_out(impl):
    def f(key):
        keys = jax.random.split(key, 3)
        return keys, jax.random.uniform(keys[0], (5,))

    key = jax.random.key(7, impl=impl)
    (keys, numbers), (expected_keys, expected) = hlox.jit(f)(key), f(key)
    assert keys.dtype == key.dtype and (keys == expected_keys).all()
    assert_same(numbers, np.asarray(expected))


def test_math_that_each_jax_release_spells_its_own_way():
    def f(x):
        special = jax.scipy.special
        normal = jax.random.normal(jax.random.key(0), x.shape)
        return jnp.exp2(x), jnp.log2(x), special.gammaln(x), special.erfc(x), jnp.sort(x), normal

    check(f, X)


def test_grad_vmap_and_scan():
    def loss(w, xs, steps):
        return jax.lax.scan(lambda h, x: (jnp.sinh(w * h) / 9 + x, h), xs[0], xs)[1].sum() * steps

    check(jax.vmap(jax.value_and_grad(loss), (0, None, None)), X, X / 2, 2)
    assert hlox.jit(jax.grad(loss, 2, allow_int=True))(X[0], X, 2).dtype == jax.dtypes.float0


@pytest.mark.parametrize("type", ["f32", "c64"])
def test_linear_algebra(type):
    def f(a, b):
        positive = a @ a.conj().mT + jnp.eye(5)
        return (
            jnp.linalg.solve(positive, b),
            jnp.linalg.inv(positive),
            jnp.linalg.det(a),
            jnp.linalg.cholesky(positive),
            jnp.linalg.cholesky(-positive),
            jnp.linalg.qr(b),
            solve_triangular(positive, b, trans="C", lower=True),
        )

    check(f, *random_array(f"({type}[2,5,5], {type}[2,5,3])"), atol=1e-4)


def test_gradients_of_linear_algebra():
    def f(a):
        positive = a @ a.T + jnp.eye(3)
        factors = jnp.linalg.cholesky(positive) + jnp.linalg.qr(a.T)[1]
        return jnp.linalg.slogdet(positive)[1] + jnp.linalg.solve(positive, factors).sum()

    check(jax.grad(f), X, atol=1e-4)


def test_under_an_outer_trace_it_is_inlined(compiles):
    square = hlox.jit(lambda x: x * x)
    assert jax.grad(square)(3.0) == 6 and not compiles
    assert hlox.jit(lambda x: hlox.jit(lambda y: square(x) + y)(1.0))(3.0) == 10
    assert len(compiles) == 1


def test_unsupported_calls_and_bad_arguments():
    with pytest.raises(hlox.Unimplemented, match=r"test_jit\.py:\d+:\d+: .*'absent'"):
        hlox.jit(lambda x: jax.ffi.ffi_call("absent", jax.typeof(x))(x))(X)
    with pytest.raises(TypeError, match="static_argnums"):
        hlox.jit(lambda x: x)("text")


def test_the_computation_for_abstract_arguments():
    computation = repeated.computation(jax.ShapeDtypeStruct((), "f4"), count=7)
    assert str(computation.result_shape) == "f32[7]"


def test_clearing_caches_traces_again():
    settings = {"scale": 2}
    scaled = hlox.jit(lambda x: x * settings["scale"])
    assert scaled(1) == 2
    for scale, clear in (3, jax.clear_caches), (4, scaled.clear_cache):
        settings["scale"] = scale
        assert scaled(1) == scale - 1
        clear()
        assert scaled(1) == scale


def test_disable_jit_calls_the_python_function():
    seen = []
    double = hlox.jit(lambda x: seen.append(x) or 2 * x)
    assert double(1) == 2
    with jax.disable_jit():
        assert double(3) == 6 and seen[-1] == 3 and type(seen[-1]) is int


def test_debug_nans_and_infs_name_the_op():
    f = hlox.jit(lambda x: (jnp.log(x) + 1, x.astype(int)))
    assert np.isnan(f(-1.0)[0])
    with jax.debug_nans():
        assert f(0.0)[0] == -np.inf
        with pytest.raises(FloatingPointError, match=r"\(nan\) encountered in log"):
            f(-1.0)
        with pytest.raises(FloatingPointError, match="among the arguments"):
            hlox.jit(lambda x: x)(np.nan)
    with jax.debug_infs(), pytest.raises(FloatingPointError, match=r"\(inf\) encountered in log"):
        f(0.0)


def test_it_can_stand_in_for_jax_jit(monkeypatch, compiles):
    monkeypatch.setattr(jax, "jit", hlox.jit)
    outer = jax.jit(lambda x: jax.jit(jnp.negative)(x) + 1, out_shardings=None)
    assert outer(3) == -2 and len(compiles) == 1
    assert outer.eval_shape(X).shape == X.shape


def test_references_as_arguments_and_closed_over(compiles):
    calls, total = jax.new_ref(jnp.int32(0)), jax.new_ref(jnp.zeros(5))

    @hlox.jit
    def add(x, into):
        calls[...] += 1
        into[1:] += x[1:]
        return {"sum": into[...].sum()}

    for row in X:
        result = add(row, total)
    assert_same(np.asarray(total[...]), X.sum(0) * (np.arange(5) > 0), rtol=1e-6)
    assert np.isclose(result["sum"], X[:, 1:].sum()) and calls[...] == 3 and len(compiles) == 1
    with pytest.raises(hlox.Unimplemented, match=r"not a jax\.Ref"):
        add.computation(X[0], total)


def test_tokens_in_and_out():
    made, y = hlox.jit(lambda x: (jax.lax.create_token(), -x))(X)
    joined = hlox.jit(lambda a, b: jax.lax.after_all(a, b))(made, jax.lax.create_token())
    assert type(joined) is type(jax.lax.create_token()) and (y == -X).all()
    assert jax.jit(lambda token: 1)(joined) == 1


def test_results_round_as_jax_arrays_do():
    for value in 1.2345, np.float32([0.5, 1.5, -2.718]):
        ours, theirs = (jit(lambda x: x * 1)(value) for jit in (hlox.jit, jax.jit))
        assert_same(np.asarray(round(ours, 2)), np.asarray(round(theirs, 2)), rtol=1e-6)
        assert round(ours).dtype.kind == "i" and round(ours).tolist() == round(theirs).tolist()
