"""JAX's callbacks under `hlox.jit` and the back end, and FFI targets under the back end."""

import ctypes
import functools
import subprocess
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import checkify, io_callback

import hlox
from support import assert_same

X = np.float32([[1, 2, 3], [4, 5, 6]])


@pytest.fixture
def backend():
    jax.clear_caches()
    hlox.enable(strict=True)
    yield
    hlox.disable()
    jax.clear_caches()


@pytest.fixture(params=["jit", "backend"])
def jit(request):
    if request.param == "jit":
        return hlox.jit
    request.getfixturevalue("backend")
    return jax.jit


def test_pure_callbacks_in_a_scan_and_under_vmap(jit):
    def sort(x):
        return jax.pure_callback(lambda x: np.sort(x * 1j), 1j * x, x, vmap_method="sequential")

    def f(x):
        return jax.lax.scan(lambda c, row: (c + sort(-row), c), 0j * x[0], x)[0], jax.vmap(sort)(x)

    assert_same(tuple(map(np.asarray, jit(f)(X))), (np.complex64([-9j, -7j, -5j]), X * 1j))


def test_equal_programs_keep_their_own_callbacks(jit):
    def scaled(factor):
        return jit(lambda x: jax.pure_callback(lambda x: x * factor, x, x))

    double, triple = scaled(2), scaled(3)
    assert (double(1.0), triple(1.0), double(2.0)) == (2, 3, 4)


@pytest.mark.parametrize("ordered", [False, True])
def test_prints_come_in_the_order_written(jit, ordered, capsys):
    say = functools.partial(jax.debug.print, ordered=ordered)

    def step(i, x):
        jax.lax.cond(i % 2 == 1, lambda: say("odd {}", i), lambda: None)
        return x + 1

    def f(x):
        say("first {}", x * 2)
        y = jax.lax.fori_loop(0, 4, step, x)
        say("second {}", x)
        jax.jit(lambda: say("third"))()
        say("last {}", y)
        return y

    assert jit(f)(3) == 7
    jax.effects_barrier()
    lines = ["first 6", "odd 1", "odd 3", "second 3", "third", "last 7"]
    assert capsys.readouterr().out.splitlines() == lines


def test_io_callbacks_drive_a_loop(jit):
    stream = iter(np.int32([5, 7, 0, 9]))

    def read():
        return io_callback(lambda: next(stream), jax.ShapeDtypeStruct((), "i4"), ordered=True)

    def total():
        return jax.lax.while_loop(lambda s: s[0] > 0, lambda s: (read(), s[0] + s[1]), (read(), 0))

    assert (jit(total)()[1], next(stream)) == (12, 9)


def test_an_exception_reaches_the_caller_only_from_a_branch_that_is_taken(jit):
    def fail(x):
        raise ValueError(f"{x} is too large")

    def step(i, x):
        return jax.lax.cond(x > 100, lambda: jax.pure_callback(fail, x, x), lambda: 2 * x)

    run = jit(lambda x, n: jax.lax.fori_loop(0, n, step, x))
    expected = ValueError if jit is hlox.jit else (ValueError, jax.errors.JaxRuntimeError)
    with pytest.raises(expected, match="128 is too large"):
        run(1, 1 << 30).block_until_ready()
    assert run(1, 7) == 128


def test_an_ordered_callback_sees_a_donated_array_before_its_update():
    seen = []

    def f(x, y):
        io_callback(lambda x: seen.append(x.tolist()), None, x, ordered=True)
        return y + 1, x.at[1].set(y)

    x = np.zeros(3, "f4")
    _, updated = hlox.jit(f, donate_argnums=0, in_place=True)(x, np.float32(5))
    assert (seen, x.tolist()) == ([[0, 0, 0]], [0, 5, 0]) and np.shares_memory(x, updated)


def test_checkify(jit):
    def f(x):
        checkify.check(x > 0, "{} is not positive", x)
        return jnp.log(x)

    run = jit(checkify.checkify(f))
    assert run(1.0)[0].get() is None
    assert "-2.0 is not positive" in run(-2.0)[0].get()


def test_a_computation_carries_its_callbacks_but_cannot_be_exported(tmp_path):
    computation = hlox.jit(lambda x: jax.pure_callback(np.sqrt, x, x) + 1).computation(X)
    hlox.testing.assert_computes(computation, arguments=[X * X])
    assert_same(hlox.compile(computation)(X * X), X + 1)
    with pytest.raises(hlox.Unimplemented, match=r"test_jax_calls.py:\d+.*JAX callback"):
        hlox.export(computation, tmp_path)


@pytest.fixture(scope="module")
def ffi(tmp_path_factory):
    source = Path(__file__).parent / "Inputs" / "ffi_targets.c"
    path = tmp_path_factory.mktemp("ffi") / "ffi.so"
    flags = ["-shared", "-fPIC", "-pthread", f"-I{jax.ffi.include_dir()}"]
    subprocess.run(["cc", *flags, source, "-o", path], check=True)
    library = ctypes.CDLL(path)
    jax.devices()
    for name in ("describe", "count_up", "later"):
        jax.ffi.register_ffi_target(f"test_{name}", jax.ffi.pycapsule(getattr(library, name)))
    stages = dict.fromkeys(("instantiate", "execute"), jax.ffi.pycapsule(library.nothing))
    jax.ffi.register_ffi_target("test_staged", stages)
    return library


def described(x, n):
    call = jax.ffi.ffi_call("test_describe", jax.ShapeDtypeStruct((3000,), "u1"))
    return call(
        *(x, n, x * 1j, x > 2),
        scale=np.float32(1.1),
        text='a "b" {\xe9',
        raw=b"\xff\0",
        sizes=np.int32([3, -1]),
        table=np.arange(200, dtype="f4"),
        same=np.full(3, 7, "u2"),
        nested={"z": True, "byte": np.uint8(200), "huge": np.uint64(2**62 + 1)},
        count=-3,
    )


def counted(x):
    call = jax.ffi.ffi_call(
        "test_count_up",
        jax.typeof(x),
        input_layouts=[(1, 0)],
        output_layouts=(1, 0),
        input_output_aliases={0: 0},
    )
    return jax.lax.fori_loop(0, 11, lambda _, x: call(x), x), x


def later(x):
    return jax.ffi.ffi_call("test_later", jax.typeof(x))(x) + 1


@pytest.mark.parametrize(
    ("function", "arguments"), [(described, (X, 3)), (counted, (X,)), (later, (4.0,))]
)
def test_an_ffi_target_sees_what_it_sees_under_xla(ffi, request, function, arguments):
    expected = jax.device_get(jax.jit(function)(*arguments))
    request.getfixturevalue("backend")
    assert_same(jax.device_get(jax.jit(function)(*arguments)), expected)


def test_ffi_errors_reach_the_caller(ffi, backend):
    for function, argument, message in ((counted, -X, "negative count"), (later, -1.0, "too late")):
        with pytest.raises((ValueError, jax.errors.JaxRuntimeError), match=message):
            jax.block_until_ready(jax.jit(function)(argument))


def test_an_ffi_target_with_other_stages_is_refused(ffi, backend):
    with pytest.raises(hlox.Unimplemented, match="test_staged has a state"):
        jax.jit(lambda x: jax.ffi.ffi_call("test_staged", jax.typeof(x))(x))(X)


def test_outside_the_back_end_an_ffi_target_names_the_remedy(ffi):
    with pytest.raises(
        hlox.Unimplemented, match=r"test_jax_calls.py:\d+.*test_later.*JAX_PLATFORMS=hlox"
    ):
        hlox.jit(later)(1.0)
    hlox.register_custom_call("test_in_python", lambda x: -x)
    assert hlox.jit(lambda x: jax.ffi.ffi_call("test_in_python", jax.typeof(x))(x))(2.0) == -2


def test_jaxlibs_sparse_product(backend):
    from jax.experimental import sparse

    matrix = sparse.BCSR((X[0], np.int32([0, 1, 1]), np.int32([0, 2, 3])), shape=(2, 2))
    assert_same(
        np.asarray(jax.jit(lambda m, x: m @ x)(matrix, X)), np.float32([[1, 2], [0, 3]]) @ X
    )


@pytest.mark.parametrize(("type", "columns"), [("f4", ()), ("i4", (5,)), ("c8", (300,))])
def test_a_sparse_product_is_our_own_code(type, columns):
    from jax.experimental import sparse

    rng = np.random.default_rng(0)
    dense = (rng.integers(-3, 4, (41, 23)) * (rng.random((41, 23)) < 0.1)).astype(type)
    x = rng.integers(-3, 4, (23, *columns)).astype(type)
    matrix = sparse.BCSR.fromdense(dense, nse=131)  # With empty rows, and unused entries.
    arrays = matrix.data, matrix.indices, matrix.indptr, x

    def product(*arrays):
        return sparse.BCSR(arrays[:3], shape=dense.shape) @ arrays[3]

    compiled = hlox.compile(hlox.jit(product).computation(*arrays))
    assert_same(compiled(*arrays), dense @ x)
    assert "call" not in [kernel.kind for kernel in compiled._code.kernels]
    wild = np.full(131, -(2**31), "i4"), np.int32([0, -1] * 21)
    last = np.tile([1, 0], 21)[:41].astype(type)
    expected = np.multiply.outer(last * np.sum(matrix.data), x[-1]).astype(type)
    assert_same(compiled(matrix.data, *wild, x), expected)
