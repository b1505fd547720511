"""JAX programs on one device, under `hlox.enable`."""

import gc
import pickle
import re
import signal
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax import lax
from jax.experimental import io_callback, serialize_executable
from jax.experimental.layout import Format, Layout

import hlox
from hlox._jax import private
from hlox._jax.backend import handler, hook, translation
from support import assert_same, random_array

pytestmark = pytest.mark.usefixtures("backend")
X = random_array("f32[3,5]")


def xlas_ops(compiled):
    return set(re.findall(r"= .*? ([a-z-]+)\(", compiled.as_text())) - {"parameter"}


def test_xla_is_left_with_one_call():
    compiled = jax.jit(lambda x: jnp.tanh(x @ x.T).sum(0)).lower(X).compile()
    assert xlas_ops(compiled) == {"custom-call"}
    assert isinstance(compiled(X), jax.Array)
    assert_same(np.asarray(compiled(X)), np.tanh(X @ X.T).sum(0), rtol=1e-5)


def test_eager_ops_divide_where_xla_would_multiply():
    x = np.arange(1, 30, dtype=np.float32)
    assert_same(np.asarray(jnp.asarray(x) / 3), x / np.float32(3))


def test_disable_gives_compilation_back():
    hlox.disable()
    assert "custom-call" not in xlas_ops(jax.jit(lambda x: x + 1).lower(X).compile())


def test_denormals_survive_xlas_floating_point_mode():
    tiny = np.float32([1e-39, 3e-42])
    assert_same(np.asarray(jax.jit(lambda x: x + x)(tiny)), tiny + tiny)


@pytest.mark.parametrize("type", ["int4", "uint4", "int2", "uint2", "float4_e2m1fn"])
def test_types_narrower_than_a_byte(type):
    dtype = getattr(ml_dtypes, type)
    xs = [(np.arange(np.prod(dims)) % 3).reshape(dims).astype(dtype) for dims in [(), (0,), (3, 7)]]
    turned, wide = jax.jit(lambda xs: ([x.T for x in xs], [x.astype("f4") for x in xs]))(xs)
    for x, narrow, widened in zip(xs, turned, wide, strict=True):
        assert_same(np.asarray(narrow), x.T)
        assert_same(np.asarray(widened), x.astype("f4"))


@pytest.mark.parametrize("type", [ml_dtypes.int4, ml_dtypes.float4_e2m1fn])
def test_effects_on_a_narrow_argument_run_without_a_result(type):
    seen = []
    report = jax.jit(lambda x: io_callback(seen.append, None, x.astype("f4").sum()))
    report(np.array([1, -2, 3], type))
    jax.effects_barrier()
    assert seen == [2]


@pytest.mark.parametrize(
    ("function", "size", "donates", "blocks"),
    [
        (jnp.sin, 100, True, True),
        (jnp.sin, 200, False, True),
        (jnp.sin, 200, True, False),
        (lambda x: x @ x, 200, False, False),
        (lambda x: lax.dynamic_update_slice(x, x[:1, :9], (3, 0)), 2000, True, True),
        (lambda x: lax.fori_loop(0, 9, lambda _, x: x * x, x), 3, False, True),
        (lambda x: lax.fori_loop(0, 9, lambda _, x: x * x, x), 3, True, False),
        (lambda x: lax.fori_loop(0, 9, lambda _, x: x * x, x), 200, False, False),
        (lambda x: lax.fori_loop(0, 9, lambda i, y: y.at[i, 1].add(1), x.T), 200, False, True),
    ],
)
def test_only_brief_programs_block_their_caller(function, size, donates, blocks):
    """XLA moves a module with a transform in it to a thread of its own."""
    x = jax.ShapeDtypeStruct((size, size if size > 100 else 1), "f4")
    compiled = jax.jit(function, donate_argnums=[0] * donates).lower(x).compile()
    assert ("fft" not in xlas_ops(compiled)) == blocks


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="no support")
def test_a_large_result_asks_for_huge_pages():
    result = jax.jit(lambda x: jnp.full(40 << 20, x))(np.int8(3)).block_until_ready()
    middle = result.unsafe_buffer_pointer() + (20 << 20)
    maps = re.findall(
        r"^(\w+)-(\w+) .*?^VmFlags:(.*?)$", Path("/proc/self/smaps").read_text(), re.M | re.S
    )
    (flags,) = (flags for low, high, flags in maps if int(low, 16) <= middle < int(high, 16))
    assert "hg" in flags.split()


def test_running_out_of_memory_names_the_users_function():
    def attend(x):
        return jnp.sort((x[:, None] * x).ravel())[7]

    x = np.ones(2_000_000, "f4")
    for call, name in [
        (lambda: jax.jit(attend)(x), "attend"),
        (lambda: hlox.jit(attend)(x), "attend"),
        (lambda: jnp.zeros((x.size, x.size)), "zeros"),
    ]:
        with pytest.raises(hlox.ResourceExhausted, match=rf"programs.py:\d+.*`{name}`.* bytes"):
            call()


def test_column_major_arguments_and_results():
    columns = Format(Layout((1, 0)), jnp.zeros(()).sharding)
    y = jax.jit(lambda x: x.cumsum(1), out_shardings=columns)(X)
    assert y.format.layout.major_to_minor == (1, 0)
    assert_same(np.array(y, order="C"), X.cumsum(1), rtol=1e-6)
    assert_same(np.asarray(jax.jit(lambda y: y[1] * 2)(y)), X.cumsum(1)[1] * 2, rtol=1e-6)


@pytest.mark.parametrize("impl", ["threefry2x32", "rbg"])
def test_random_keys_give_xlas_bits(impl):
    def bits():
        keys = jax.jit(lambda key: jax.random.split(key))(jax.random.key(7, impl=impl))
        return np.asarray(jax.jit(lambda key: jax.random.bits(key, (7,)))(keys[1]))

    ours = bits()
    hlox.disable()
    jax.clear_caches()
    assert_same(ours, bits())


@pytest.mark.parametrize("jit", [jax.jit, hlox.jit])
def test_equal_programs_draw_different_random_numbers(jit):
    assert len({float(jit(lambda: lax.rng_uniform(0.0, 1.0, ()))()) for _ in range(3)}) == 3


def test_tokens_pass_through():
    def function(token, x):
        return x * 2, lax.after_all(token, lax.create_token())

    y, token = jax.jit(function)(lax.create_token(), X)
    assert_same(np.asarray(jax.jit(function)(token, y)[0]), X * 4)


def test_refs_are_updated():
    ref = jax.new_ref(jnp.zeros(5))

    @jax.jit
    def bump(i):
        ref[i] += 1

    for i in 1, 3, 1:
        bump(i)
    assert ref[...].tolist() == [0, 2, 0, 1, 0]


@pytest.mark.parametrize(
    "function",
    [lambda x, y: (x[::-1], y.T), lambda x, y: (y, x), lambda x, y: (x @ y, x + y)],
    ids=["reorder", "swap", "product"],
)
def test_donated_arguments_are_reused_and_right(function):
    values = [random_array("f32[37,37]", seed, whole=5) for seed in range(2)]
    x, y = (jnp.asarray(value) + 0 for value in values)
    buffers = {x.unsafe_buffer_pointer(), y.unsafe_buffer_pointer()}
    results = jax.jit(function, donate_argnums=(0, 1))(x, y)
    assert x.is_deleted() and y.is_deleted()
    assert {result.unsafe_buffer_pointer() for result in results} == buffers
    assert_same(tuple(map(np.asarray, results)), function(*values))


def test_debug_nans_names_the_op():
    with jax.debug_nans(True), pytest.raises(FloatingPointError, match="log"):
        jax.jit(lambda x: jnp.log(x) + 1)(-np.ones(2, np.float32))


def test_threads_call_at_once():
    function = jax.jit(lambda x: jnp.sort(x @ x.T).sum(1))
    xs = [random_array("f32[67,31]", seed, whole=4) for seed in range(40)]
    with ThreadPoolExecutor(4) as pool:
        for x, y in zip(xs, pool.map(function, xs), strict=True):
            assert_same(np.asarray(y), (x @ x.T).sum(1))


def test_code_is_freed_with_jaxs_executable():
    before = set(handler._ENTRIES)
    compiled = jax.jit(lambda x: x * 1.25).lower(X).compile()
    (key,) = set(handler._ENTRIES) - before
    jax.clear_caches()
    gc.collect()
    assert_same(np.asarray(compiled(X)), X * 1.25)
    del compiled
    jax.clear_caches()
    gc.collect()
    assert key not in handler._ENTRIES


def test_a_serialized_executable_outlives_its_original():
    stored = serialize_executable.serialize(jax.jit(lambda x: x * 1.75).lower(X).compile())
    jax.clear_caches()
    gc.collect()
    assert_same(np.asarray(serialize_executable.deserialize_and_load(*stored)(X)), X * 1.75)


def test_an_executable_from_the_cache_serializes_too():
    for _ in range(2):
        jax.clear_caches()
        gc.collect()
        compiled = jax.jit(lambda x: x * 2.75, donate_argnums=0).lower(X).compile()
        stored = serialize_executable.serialize(compiled)
        del compiled
    jax.clear_caches()
    gc.collect()
    assert_same(np.asarray(serialize_executable.deserialize_and_load(*stored)(X + 0)), X * 2.75)


@pytest.mark.parametrize("size", [3, 5000, 3_000_000])
def test_modules_that_differ_only_in_a_constant_are_told_apart(size):
    for last in 1, 2:
        table = np.zeros(size, np.int8)
        table[-1] = last
        assert jax.jit(lambda i, table=table: jnp.asarray(table)[i])(size - 1) == last


def test_a_signal_during_a_compilation_is_no_refusal(monkeypatch):
    def time_out(*_):
        raise TimeoutError

    monkeypatch.setattr(translation, "build", lambda *_, **__: signal.raise_signal(signal.SIGUSR1))
    before = signal.signal(signal.SIGUSR1, time_out)
    with pytest.raises(TimeoutError):
        jax.jit(lambda x: x * 0.375)(X)
    signal.signal(signal.SIGUSR1, before)


def test_a_stored_entry_of_format_1_opens():
    entry = pickle.loads((Path(__file__).parent / "Inputs/entry_format1.pickle").read_bytes())
    call = jax.ffi.ffi_call(handler.TARGET, jax.ShapeDtypeStruct(X.shape, X.dtype))
    hlox.disable()
    assert_same(np.asarray(call(X, key=entry.key)), X * 2 + 1)


def test_a_key_that_this_process_lacks_is_an_error():
    jnp.sin(X)  # Registers the handler.
    hlox.disable()
    call = jax.ffi.ffi_call(handler.TARGET, jax.ShapeDtypeStruct((), "f4"))
    with pytest.raises(jax.errors.JaxRuntimeError, match="this process does not have"):
        call(X, key="hlox-0")


def test_callbacks_keep_their_order_and_belong_to_their_own_function():
    def logging_to(log):
        def step(i, total):
            jax.debug.callback(lambda i: log.append(int(i)), i, ordered=True)
            return total + jax.pure_callback(lambda i: np.int32(i), i, i)

        return jax.jit(lambda n: lax.fori_loop(0, n, step, 0))

    logs = [], []
    functions = list(map(logging_to, logs))
    assert [function(n) for function, n in zip(functions, (3, 5), strict=True)] == [3, 10]
    jax.effects_barrier()
    assert logs == ([0, 1, 2], [0, 1, 2, 3, 4])


def test_a_callbacks_exception_reaches_the_caller():
    def check(i):
        if i == 3:
            raise ValueError("three is too many")
        return i + 1

    count = jax.jit(
        lambda i: lax.while_loop(lambda i: i < 9, lambda i: io_callback(check, i, i), i)
    )
    with pytest.raises(jax.errors.JaxRuntimeError, match="ValueError: three is too many"):
        count(0).block_until_ready()
    assert count(4) == 9


class TestRefusals:
    @pytest.fixture(autouse=True)
    def _without_iota(self, monkeypatch):
        """Stands in for an op that hlox lacks. `jnp.tril` uses one, two calls down."""
        from hlox._importers.hlo import rules

        def refuse(instruction):
            raise hlox.Unimplemented("iota is not supported")

        monkeypatch.setitem(rules.RULES, "iota", refuse)
        monkeypatch.setattr(hook, "_warned", set())
        monkeypatch.setenv("HLOX_CACHE_DIR", "off")

    @staticmethod
    def masked(x):
        return lax.fori_loop(0, 1, lambda _, x: jnp.tril(x), x * 2)

    LINE = masked.__func__.__code__.co_firstlineno + 2

    def test_one_warning_names_the_call_the_line_and_the_cause(self):
        hlox.enable()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for x in X, X.T:
                assert_same(np.asarray(jax.jit(self.masked)(x)), np.tril(x * 2))
        (warning,) = caught
        assert (warning.filename, warning.lineno) == (__file__, self.LINE)
        assert re.search("`tril`: iota is not supported. XLA compiles it", str(warning.message))

    def test_strict_makes_it_an_error(self, monkeypatch):
        monkeypatch.setenv("HLOX_STRICT", "1")
        hlox.enable()
        with pytest.raises(hlox.Unimplemented, match=rf"programs.py:{self.LINE}:.*`tril`.*STRICT"):
            jax.jit(self.masked)(X)

    def test_hlox_jit_names_them_too_and_the_remedy(self):
        with pytest.raises(hlox.Unimplemented, match=rf":{self.LINE}:.*`tril`.*JAX_PLATFORMS=hlox"):
            hlox.jit(self.masked)(X)

    def test_an_eager_call_is_named(self):
        with pytest.raises(hlox.Unimplemented, match=r"test_programs.py:\d+.*`tril`"):
            jnp.tril(X)

    def test_xla_says_what_is_wrong_with_its_own_options(self):
        with pytest.raises(jax.errors.JaxRuntimeError, match="No such compile option"):
            jax.jit(lambda x: -x).lower(X).compile({"no_such_option": 1})

    def test_a_crash_of_the_compiler_goes_to_xla_too(self, monkeypatch):
        monkeypatch.setattr(translation, "build", lambda *_, **__: [][0])
        hlox.enable()
        with pytest.warns(UserWarning, match="an internal error, IndexError"):
            assert_same(np.asarray(jax.jit(lambda x: x * 0.125)(X)), X * 0.125)


@pytest.mark.parametrize("replacement", [None, lambda backend, module: None])
def test_a_private_name_that_has_moved_is_an_error(monkeypatch, replacement):
    monkeypatch.delattr("jax._src.compiler.compile_or_get_cached")
    if replacement:
        monkeypatch.setattr("jax._src.compiler.compile_or_get_cached", replacement, raising=False)
    with pytest.raises(hlox.Unimplemented, match=r"compile_or_get_cached.* does not have; upgrade"):
        private.intercept_compilations(print)


def test_a_donated_argument_is_updated_without_a_copy():
    def function(token, cache, row):
        return token, lax.dynamic_update_slice(cache, row, (2, 0))

    arguments = lax.create_token(), jnp.zeros((1009, 5)), X
    update = jax.jit(function, donate_argnums=1, keep_unused=True)
    compiled = update.lower(*arguments).compile()
    assert "copy" not in xlas_ops(compiled)
    (entry,) = handler.entries_in(compiled.as_text().encode())
    assert sum(kernel.bytes for kernel in entry.program.code.kernels) < 10 * X.nbytes
    assert_same(np.asarray(update(*arguments)[1]), np.pad(X, [(2, 1004), (0, 0)]))
