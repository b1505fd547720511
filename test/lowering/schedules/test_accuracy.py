"""Long accumulations against f64, and their bits for any number of threads."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import checked, kinds, traced

#: XLA:CPU's products are up to 8 ULP off on equal terms, and its running sums up to 3.
PRODUCT_ULP, SUM_ULP = 8, 4


def conv(x, kernel):
    labels = ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(x, kernel, (1, 1), "SAME", dimension_numbers=labels)


def kernel_gradient(x, kernel, y):
    return jax.vjp(lambda k: conv(x, k), kernel)[1](y)[0]


def ulp_error(function, shapes, **options):
    """The worse of equal terms, whose errors all lean one way, and random ones."""
    generator, errors = np.random.default_rng(0), []
    inputs = [np.full(shape, 0.1, np.float32) for shape in shapes]
    executable = hlox.compile(traced(function, *inputs), cache=False, **options)
    for xs in inputs, [generator.random(shape, np.float32) for shape in shapes]:
        with jax.enable_x64():
            exact = np.asarray(jax.jit(function)(*(x.astype(np.float64) for x in xs)))
        errors.append(abs(executable(*xs) - exact).max() / abs(exact).max() * 2**23)
    return max(errors)


@pytest.mark.parametrize(
    ("function", "shapes", "limit"),
    [
        (lambda x: x.T @ x, [(1_000_000, 8)], PRODUCT_ULP),
        (lambda x: x.T @ x, [(12_007, 5)], PRODUCT_ULP),
        (jnp.matmul, [(67, 1021), (1021, 61)], PRODUCT_ULP),
        (jnp.matmul, [(37, 30_011), (30_011, 41)], PRODUCT_ULP),
        (jnp.matmul, [(2, 4099), (4099, 1031)], PRODUCT_ULP),
        (jnp.matmul, [(100_003,), (100_003, 19)], SUM_ULP),
        (jnp.matmul, [(19, 100_003), (100_003,)], SUM_ULP),
        (conv, [(1, 5, 7, 509), (3, 3, 509, 19)], PRODUCT_ULP),
        (kernel_gradient, [(13, 61, 67, 4), (3, 3, 4, 8), (13, 61, 67, 8)], PRODUCT_ULP),
        (jnp.sum, [(30_011,)], SUM_ULP),
        (lambda x: x.sum((0, 2)), [(307, 5, 701)], SUM_ULP),
        (jnp.cumsum, [(10_000_000,)], SUM_ULP),
        (lambda x: lax.cumsum(x, 1, reverse=True), [(3, 70_001)], SUM_ULP),
        (lambda x: x.cumsum(0), [(100_003, 11)], SUM_ULP),
        (lax.cumlogsumexp, [(300_007,)], SUM_ULP),
        (lambda x: lax.cumlogsumexp(x, 0), [(20_011, 3)], SUM_ULP),
    ],
)
def test_long_accumulations_stay_within_a_few_ulp(function, shapes, limit):
    assert ulp_error(function, shapes) <= limit


@pytest.mark.parametrize("function", [lambda x: x.T @ x, lambda x: x.cumsum(0), jnp.sum])
def test_plain_loops_are_as_accurate(function):
    assert ulp_error(function, [(300_007, 3)], optimize=False) <= PRODUCT_ULP


def test_a_product_counts_past_the_integers_of_f32():
    ones = np.ones((20_000_000, 4), np.float32)
    assert (hlox.jit(lambda x: x.T @ x)(ones) == 20_000_000).all()


def test_infinities_and_nans_pass_through_the_blocks():
    x = np.ones(5003, np.float32)
    x[[700, 4000]] = np.inf, -np.inf
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(hlox.jit(jnp.cumsum)(x), x.cumsum())


@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (jnp.matmul, [(1001,), (1001, 777)]),
        (jnp.matmul, [(777, 1001), (1001,)]),
        (jnp.matmul, [(301, 2503), (2503, 257)]),
        (jnp.matmul, [(3, 2503), (2503, 1031)]),
        (lambda x: x.sum(0), [(40_009, 37)]),
        (lambda x: x.var(1), [(6, 50_021)]),
        (lambda x: jax.nn.softmax(x, 0), [(1009, 203)]),
        (lambda q, k: jax.nn.softmax(q @ k.mT) @ k, [(6, 131, 300), (6, 211, 300)]),
        (lambda x: x.cumsum(0), [(2003, 131)]),
        (kernel_gradient, [(6, 31, 29, 8), (3, 3, 8, 16), (6, 31, 29, 16)]),
    ],
)
def test_the_bits_do_not_depend_on_the_thread_count(function, shapes):
    generator = np.random.default_rng(1)
    inputs = [generator.standard_normal(shape, np.float32) for shape in shapes]
    computation = traced(function, *inputs)
    executables = [hlox.compile(computation, threads=n, cache=False) for n in (1, 2, 3, 4, 13)]
    assert any(kernel.is_parallel for kernel in executables[-1]._code.kernels)
    assert len({executable(*inputs).tobytes() for executable in executables}) == 1


@pytest.mark.parametrize("function", [jnp.cumsum, jnp.cumprod])
def test_a_complex_running_reduction_is_linear(function):
    z = np.exp(1j * np.random.default_rng(2).random(1_000_000)).astype(np.complex64)
    executable = hlox.compile(traced(function, z), cache=False)
    assert "scan" in kinds(executable._code) and executable._code.arena_bytes <= 2 * z.nbytes
    exact = getattr(np, function.__name__)(z.astype(np.complex128))
    assert (abs(executable(z) - exact) <= 1e-4 * abs(exact)).all()


def running(step, inits, axis, reverse):
    def function(*xs):
        size = [n if a == axis else 1 for a, n in enumerate(xs[0].shape)]
        padding = [(0, n - 1) if reverse else (n - 1, 0) for n in size]
        return lax.reduce_window(xs, inits, step, size, [1] * len(size), padding)

    return function


@pytest.mark.parametrize(("axis", "reverse"), [(0, False), (1, False), (0, True), (1, True)])
def test_a_variadic_running_reduction_keeps_its_order(axis, reverse):
    """Affine maps compose associatively, but do not commute."""
    generator, shape = np.random.default_rng(3), (3, 293) if axis else (67, 11)
    signs = generator.choice(np.float32([-1, 1]), shape)
    shifts = generator.integers(-3, 4, shape).astype(np.float32)
    inits = np.float32(1), np.float32(0)
    compose = running(lambda f, g: (f[0] * g[0], f[1] * g[0] + g[1]), inits, axis, reverse)
    assert "scan" in kinds(checked(compose, signs, shifts))


def test_a_running_argmax_mixes_types():
    def best(a, b):
        return tuple(jnp.where(a[0] >= b[0], x, y) for x, y in zip(a, b, strict=True))

    x = np.random.default_rng(4).standard_normal(101).astype(np.float32)
    function = running(best, (np.float32(-np.inf), np.int8(-1)), 0, False)
    assert "scan" in kinds(checked(function, x, np.arange(101, dtype=np.int8)))


def test_a_reducer_that_is_not_associative_runs_in_order():
    smooth = running(lambda a, b: (0.5 * a[0] + b[0],), (np.float32(0),), 0, False)
    checked(smooth, np.random.default_rng(5).random(601, np.float32))
