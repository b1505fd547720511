"""What only JAX 0.12 and later write."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import scipy.special
from jaxlib import _hlo

import hlox
from hlox._importers.hlo.parser import parse_hlo
from hlox._importers.hlo.printer import print_hlo
from support import assert_same, random_array

pytestmark = pytest.mark.skipif(jax.__version_info__ < (0, 12), reason="needs JAX 0.12")


def test_exp2_and_log2_are_exact():
    assert hlox.jit(jnp.exp2)(15.0) == 32768
    assert hlox.jit(jnp.exp2)(jnp.bfloat16(10)) == 1024
    powers = np.float32(2) ** np.arange(-126, 128, dtype="f4")
    assert hlox.jit(lambda x: jnp.floor(jnp.log2(x)))(powers).tolist() == list(range(-126, 128))


def test_the_newest_primitives_stay_single_ops_and_print_as_xla_reads_them():
    def f(x):
        return jax.lax.fma(jnp.exp2(x), jnp.log2(x), jax.lax.lgamma(jax.lax.digamma(x)))

    x = 2 + abs(random_array("f32[37]"))
    text = print_hlo(hlox.jit(f).computation(x))
    again = parse_hlo(_hlo.hlo_module_from_text(text).to_string(), "theirs.hlo")
    for name in "exp2", "log2", "fma", "lgamma", "digamma":
        assert str(again).count(f'"hlo.{name}"') == 1
    wide = x.astype("f8")
    expected = 2**wide * np.log2(wide) + scipy.special.gammaln(scipy.special.digamma(wide))
    assert_same(hlox.compile(again)(x), expected.astype("f4"), rtol=1e-6)


def test_dumps_that_call_jaxlibs_gamma_functions():
    x, jitted = (
        np.float32([0.5, 3, -2.5]),
        jax.jit(lambda x: (jax.lax.lgamma(x), jax.lax.digamma(x))),
    )
    text = jitted.lower(x).compile().as_text()
    assert "cpu_lgamma_ffi" in text and "cpu_digamma_ffi" in text
    results = hlox.compile(parse_hlo(text, "dump.hlo"))(x)
    assert_same(results, tuple(map(np.asarray, jitted(x))), rtol=3e-7)


def test_the_unsigned_float_with_a_mantissa():
    dtype = ml_dtypes.float8_e5m3fnu
    table = np.arange(300).astype("u1").view(dtype)
    x = np.float32([3.1, 1e5, -1, 1e-5, 2e5] * 60)
    rounded, total = hlox.jit(lambda x: (x.astype(dtype), x + jnp.asarray(table).astype("f4")))(x)
    assert_same((rounded, total), (x.astype(dtype), x + table.astype("f4")))
