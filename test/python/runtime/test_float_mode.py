"""The caller's floating-point mode changes no result, and flushing is only done when asked for."""

import platform

import ml_dtypes
import numpy as np
import pytest

import hlox
from float_modes import float_mode, is_in
from hlox import ops
from running import built, hlo, run_python
from support import assert_same

TINY = np.float32(1e-40)
FOLDED = """
ENTRY folded {
  tiny = f32[] constant(1e-40)
  three = f32[] constant(3)
  divisor = f32[] constant(25)
  product = f32[] multiply(tiny, three)
  quotient = f32[] divide(three, divisor)
  ROOT r = (f32[], f32[]) tuple(product, quotient)
}
"""


def test_the_modes_of_these_tests_do_change_arithmetic():
    with float_mode("flush"):
        product = TINY * np.float32(3)
    with float_mode("upward"):
        quotient = np.float32(3) / np.float32(25)
    assert product == 0 and quotient > np.float32(3) / np.float32(25)


@pytest.mark.parametrize("mode", ["flush", "upward"])
def test_constants_are_read_folded_and_cached_as_in_ieee_mode(mode, tmp_path, monkeypatch):
    monkeypatch.setenv("HLOX_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "folded.hlo").write_text(FOLDED)
    with float_mode(mode):
        computation = hlox.load(tmp_path / "folded.hlo")
        text, first = str(computation), hlox.compile(computation)()
    assert text == str(computation) and computation._fingerprint() == hlo(FOLDED)._fingerprint()
    for result in (first, hlox.compile(computation)()):
        assert_same(result, (TINY * np.float32(3), np.float32(3) / np.float32(25)))


def test_python_numbers_and_literals_are_converted_as_in_ieee_mode():
    with float_mode("flush"):
        result = hlox.compile(built(lambda x: x + 1e-40, "f32[]"))(1e-40)
        wide, text = hlox.Literal(TINY).convert("f64"), str(hlox.Literal(TINY))
    assert result == TINY + TINY
    assert wide.to_numpy() == float(TINY) and text == str(hlox.Literal(TINY))


@pytest.mark.parametrize("mode", ["flush", "upward"])
def test_a_jitted_function_takes_its_arguments_as_in_ieee_mode(mode):
    function = hlox.jit(lambda x, y: (x + 1e-40, y))
    with float_mode(mode):
        result = function(1e-40, 0.12)
    assert_same(result, (TINY + TINY, np.float32(0.12)))


def test_pool_threads_follow_each_call_whichever_mode_they_began_in():
    script = """
        import hlox, numpy as np, os, running
        from float_modes import float_mode
        computation = running.built(lambda x: hlox.ops.tanh(x) * 3, "f32[1000003]")
        keeping, flushing = (
            hlox.compile(computation, threads=3, flush_denormals=flush) for flush in (False, True)
        )
        # By their ids, since a thread of the compiler's may still be ending.
        x, before = np.full(1000003, 1e-40, np.float32), set(os.listdir("/proc/self/task"))
        with float_mode("flush"):
            results = [keeping(x)]
        assert len(set(os.listdir("/proc/self/task")) - before) == 2
        for _ in range(10):
            assert not flushing(x).any()
            results.append(keeping(x))
        print(all((result == x * 3).all() for result in results))
    """
    assert run_python(script) == "True"


def test_the_variable_asks_for_flushing_and_the_option_overrides_it(monkeypatch):
    computation = built(lambda x, y: x * y, "f64[]", "f64[]")
    monkeypatch.setenv("HLOX_FLUSH_DENORMALS", "1")
    flushing = hlox.compile(computation)
    assert flushing(1e-310, 1e10) == 0 and flushing(1e-300, 1e-10) == 0 and not is_in("flush")
    assert hlox.compile(computation, flush_denormals=False)(1e-310, 1e10) == 1e-310 * 1e10
    monkeypatch.setenv("HLOX_FLUSH_DENORMALS", "yes")
    with pytest.raises(hlox.InvalidArgument, match="HLOX_FLUSH_DENORMALS must be 0 or 1"):
        hlox.compile(computation)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.float8_e4m3fn, ml_dtypes.float4_e2m1fn])
def test_flushing_keeps_the_denormals_of_narrow_types(dtype):
    x = np.arange(8, dtype=f"u{np.dtype(dtype).itemsize}").view(dtype)
    computation = built(
        lambda x: ops.tuple([ops.convert_element_type(x, "f32"), x + x]), hlox.Literal(x).shape
    )
    for cpu in (None, platform.machine()):  # The baseline may have no f16 instructions.
        result = hlox.compile(computation, flush_denormals=True, target_cpu=cpu)(x)
        assert_same(result, (x.astype(np.float32), x + x))


def test_flushing_changes_no_function_away_from_denormals():
    functions = [ops.exp, ops.log, ops.log1p, ops.tanh, ops.sin, ops.rsqrt, ops.cbrt, ops.logistic]
    computation = built(lambda x: ops.tuple([f(x) for f in functions] + [x**x]), "f32[4002]")
    x = np.geomspace(1e-36, 1e38, 2001, dtype=np.float32)
    x = np.concatenate([x, -x])
    kept, flushed = (hlox.compile(computation, flush_denormals=flush)(x) for flush in (False, True))
    assert_same(flushed, kept, rtol=2e-7, atol=float(np.finfo(np.float32).tiny))
