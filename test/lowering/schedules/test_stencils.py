"""Wavefronts as planning chooses them, peeled edges, long chains and shared sweeps."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import checked, kinds, llvm_ir, traced, whole_numbers
from hlox_lowering import pipeline
from hlox_lowering.options import Options
from hlox_lowering.passes import Unit
from hlox_lowering.schedules.schedule import plan_text
from hlox_lowering.target import named_target

GRID = np.random.default_rng(0).uniform(-1, 1, (211, 173)).astype(np.float32)


def relaxed(u, drive=0.25):
    return u.at[1:-1, 1:-1].set((u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:]) / 3 + drive)


def lowered(function, *shapes):
    arguments = [np.broadcast_to(np.float32(0), shape) for shape in shapes]
    options = Options(named_target("x86-64-v3"), 2)
    return pipeline.lower(traced(function, *arguments)._function, options)


@pytest.mark.parametrize("trips", [0, 67])
def test_time_steps_share_passes_and_each_sees_its_own_scalars(trips):
    def f(u, trips):
        return lax.fori_loop(0, trips, lambda t, u: relaxed(u, t / 8).at[0].set(t), u)

    assert "wavefront" in kinds(checked(f, GRID, np.int32(trips)))


def until_a_cell_is_hot(u):
    return lax.while_loop(lambda u: u[100, 50] < 3, relaxed, u)


def steps_of(step):
    return lambda u: lax.fori_loop(0, 9, lambda t, u: step(relaxed(u), t), u)


@pytest.mark.parametrize(
    "function",
    [
        until_a_cell_is_hot,
        steps_of(lambda u, t: u.at[0].set(u[100])),
        steps_of(lambda u, t: u.at[20 * t].set(u[1])),
        steps_of(lambda u, t: u / 2 + u[5, 7]),
        steps_of(lambda u, t: u - u.max()),
        steps_of(lambda u, t: u[::-1]),
    ],
)
def test_steps_that_need_distant_rows_run_one_by_one(function):
    code = checked(function, GRID)
    assert kinds(code).count("wavefront") == 0


@pytest.mark.parametrize(
    "step",
    [lambda u, t: u.at[0].set(u[-2]), lambda u, t: u.at[:, 1:].add(jnp.roll(u, -1, 0)[:, :-1])],
)
def test_a_periodic_grid_has_its_ends_as_neighbours(step):
    assert "wavefront" in kinds(checked(steps_of(step), np.tile(GRID, (2, 2))))


def test_copies_back_give_way_to_buffers_that_trade_places():
    def f(u, trips):
        def step(_, levels):
            return levels[0][::-1] / 2 + levels[1], levels[0]

        return lax.fori_loop(0, trips, step, (u, u + 1))

    for trips in 3, 4, 5:
        code = checked(f, GRID[:9], np.int32(trips))
    assert (
        sum(any(x.label.startswith("reverse") for x in kernel.sources) for kernel in code.kernels)
        == 3
    )


def test_a_chain_keeps_only_a_few_rows_of_its_middle_values():
    def f(x):
        for _ in range(3):
            x = x[2:] / x[:-2]
        return x

    unit = lowered(f, (20_011, 1009))
    assert kinds(unit) == ["wavefront"]
    assert unit.workspace_bytes < 2 << 20


def test_the_fields_of_a_record_are_no_stencil():
    def f(x):
        pairs = jnp.sin(x)
        return pairs, pairs[:, 0] / pairs[:, 1]

    assert kinds(lowered(f, (1 << 23, 2))) == ["rows"]


def test_cheap_middle_values_of_a_large_chain_are_computed_again():
    assert kinds(lowered(lambda x: jnp.diff(jnp.diff(x, 2, 0) ** 2, axis=0), (2003, 1009))) == [
        "map"
    ]


def padded_and_rolled(x):
    wide = jnp.pad(x, ((1, 0), (2, 1)), constant_values=7)
    return wide[1:, 3:] - wide[:-1, :-3] * jnp.roll(x, -1, 1)


def test_only_the_ends_of_a_row_are_guarded(cpu):
    checked(padded_and_rolled, GRID[:5], target_cpu=cpu)
    assert "masked.load" not in llvm_ir(padded_and_rolled, GRID[:5], cpu="x86-64-v3")


def test_a_stencil_in_place_keeps_only_a_few_rows():
    def f(u, above):
        return (
            jnp.concatenate([above, u[:-1]]) + jnp.roll(u, 1, 1) - jnp.pad(u[1:], [(0, 1), (0, 0)])
        )

    u, above = whole_numbers("f32[1009,512]", "f32[1,512]")
    computation = hlox.jit(f, donate_argnums=0).computation(u, above)
    executable = hlox.compile(computation, in_place=True, threads=2, target_cpu="x86-64")
    assert executable._code.workspace_bytes < u.nbytes / 2
    np.testing.assert_array_equal(jax.tree.leaves(executable(u.copy(), above))[0], f(u, above))


def polynomial(x, y, level):
    rows = [jnp.polyval(jnp.arange(9.0) - row, x, unroll=9) for row in range(8)]
    return sum(row * (y + level) for row in rows)


def test_a_long_polynomial_on_a_short_axis_is_one_flat_loop_of_interleaved_chains():
    arguments = GRID[:, :22], GRID[:, 22:44], GRID[0, :22]
    checked(polynomial, *arguments)
    text = llvm_ir(polynomial, *arguments, cpu="x86-64-v3")
    assert "llvm.fake.use" in text
    assert "fmul <32 x float>" in text


def pairwise_gradient(x, y, w):
    def loss(x, y, w):
        return (((w * jnp.exp(-((x[:, None] - y) ** 2).sum(-1))).sum(1)) ** 2).sum()

    return jax.grad(loss, (0, 1, 2))(x, y, w)


@pytest.mark.parametrize("n", [4000, 4001])
def test_a_gradient_over_all_pairs_keeps_only_runs_of_them(n):
    assert lowered(pairwise_gradient, (n, 3), (n, 3), (n,)).workspace_bytes < 16 << 20


def test_a_matrix_that_is_made_by_rows_is_summed_both_ways():
    def f(x, y):
        pairs = jnp.floor(x[:, None] / (y * y + 1))
        weights = pairs.sum(1) % 3
        return (pairs * weights[:, None]).sum(0), pairs.max(0), weights

    checked(f, *whole_numbers("f32[2063]", "f32[2053]", limit=9))


def test_an_odd_count_of_a_fused_stencils_rows_go_in_pairs():
    def f(x):
        costly = (((x[1:] + x[:-1]) * 3 - x[1:]) * 2 + 1) * x[:-1] - 4
        return (costly[2:] + costly[:-2] * costly[1:-1])[:, 1:]

    (x,) = whole_numbers("f32[40,16411]")
    unit = Unit(Options(named_target("x86-64"), 1), [traced(f, x)._function])
    pipeline.run_passes(unit, [*pipeline.stage_passes("linalg", unit.options), "bufferize"])
    assert "paired=d0:37" in plan_text(unit)
    checked(f, x, threads=1, target_cpu="x86-64")


@pytest.mark.parametrize(
    "function", [lambda a, x: jnp.tanh(a @ x) @ a, lambda a, x: (x[:4000] @ a, a @ x)]
)
def test_both_products_of_wide_rows_share_a_sweep(function):
    kernels = lowered(function, (4000, 10_007), (10_007,)).kernels
    assert sum(kernel.bytes > 100 << 20 for kernel in kernels) == 1
