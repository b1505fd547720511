"""Fourier transforms against pocketfft, in value and in accuracy."""

import jax.numpy as jnp
import numpy as np
import pytest
import scipy.fft

import hlox
from compiling import assembly, checked, kinds, traced
from support import random_array

CASES = [
    ("fft", "c64[1]"),
    ("fft", "c64[2]"),
    ("fft", "c128[3,7]"),
    ("fft", "c64[19,360]"),
    ("ifft", "c128[5,1001]"),
    ("fft", "c64[11,1024]"),
    ("fft", "c128[9,646]"),  # 2 * 17 * 19, so a long butterfly has twiddles
    ("fft", "c64[127]"),
    ("fft", "c128[2,131]"),
    ("ifft", "c64[10007]"),
    ("fft", "c128[65536]"),
    ("fft", "c128[70001]"),  # its chirp's response is computed at run time
    ("ifft", "c64[1179648]"),
    ("rfft", "f32[1]"),
    ("rfft", "f64[3,2]"),
    ("rfft", "f32[37,400]"),
    ("rfft", "f64[9,45]"),
    ("rfft", "f32[2,526]"),
    ("rfft", "f64[393216]"),
    ("irfft", "c64[13,65]"),
    ("irfft", "c128[5001]"),
    ("fft2", "c128[48,35]"),
    ("rfft2", "f32[3,128,96]"),
    ("irfft2", "c64[1200,9]"),
    ("fftn", "c64[14,15,17]"),
]


def error(actual, exact):
    return float(np.linalg.norm(actual - exact) / np.linalg.norm(exact))


def check(name, shape, n=None, **options):
    x, sized = random_array(shape), {"n": n} if n else {}
    executable = hlox.compile(traced(lambda x: getattr(jnp.fft, name)(x, **sized), x), **options)
    pocketfft, actual = getattr(scipy.fft, name), executable(x)
    exact = pocketfft(x.astype(np.result_type(x, np.longdouble)), **sized)
    assert (actual.shape, actual.dtype) == (exact.shape, pocketfft(x, **sized).dtype)
    # On a handful of elements, pocketfft may be exact by luck.
    assert error(actual, exact) <= max(
        2 * error(pocketfft(x, **sized), exact), np.finfo(x.dtype).eps
    )


@pytest.mark.parametrize(("name", "shape"), CASES)
def test_errors_are_at_most_twice_pocketffts(name, shape):
    check(name, shape, cache=False)


@pytest.mark.parametrize("length", [1, 3, 45, 263])
def test_a_real_signal_of_odd_length(length):
    check("irfft", f"c64[5,{length // 2 + 1}]", length, cache=False)


def test_narrower_vectors_and_plain_loops(cpu):
    check("rfft2", "f32[17,120]", cache=False, target_cpu=cpu, optimize=cpu is not None)


def test_a_nan_stays_in_its_own_row():
    x = np.ones((9, 64), np.float32)
    x[4, 7] = np.nan
    assert np.isnan(hlox.jit(jnp.fft.rfft)(x)).any(1).tolist() == [row == 4 for row in range(9)]


def test_the_neighbouring_maps_are_fused():
    def spectrogram(frames, window):
        return abs(jnp.fft.fft(frames * window)) ** 2

    frames, window = random_array("f32[203,256]"), random_array("f32[256]")
    executable = hlox.compile(traced(spectrogram, frames, window), cache=False)
    assert kinds(executable._code) == ["dft"] and executable._code.arena_bytes == 0
    expected = abs(np.fft.fft(frames * window)) ** 2
    np.testing.assert_allclose(executable(frames, window), expected, atol=1e-6 * expected.max())


def test_code_and_tables_do_not_grow_with_the_length():
    def size(length):
        z = np.broadcast_to(np.complex64(0), length)
        program = hlox.compile(traced(jnp.fft.fft, z), cache=False)._program
        return sum(map(len, program.code.objects)) + sum(
            x.nbytes for x in program.constant_bytes().values()
        )

    assert max(size(1 << 25), size(1_000_003)) < 1 << 22


def test_butterflies_are_vector_code_in_the_operands_precision():
    text = assembly(jnp.fft.fft, random_array("c64[32,64]"), cpu="x86-64-v3")
    assert "ps\t%ymm" in text and "vmulpd" not in text and "vaddss" not in text


def test_the_last_transform_of_an_image_joins_its_parts():
    code = checked(jnp.fft.fft2, random_array("c64[128,160]"), tolerance=1e-3)
    assert kinds(code) == ["dft", "dft"]


@pytest.mark.parametrize(("shape", "prefetches"), [("c128[64,64]", False), ("c128[512,521]", True)])
def test_a_walk_down_large_columns_asks_for_the_rows_ahead(shape, prefetches):
    x = random_array(shape)
    text = assembly(lambda x: jnp.fft.fft(x, axis=0), x, cpu="x86-64-v3")
    assert ("prefetch" in text) == prefetches
    found = hlox.compile(traced(lambda x: jnp.fft.fft(x, axis=0), x))(x)
    np.testing.assert_allclose(found, np.fft.fft(x, axis=0), atol=1e-11)
