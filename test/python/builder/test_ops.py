"""Each function of `hlox.ops` passes its arguments to the right op and the right attributes."""

import inspect
import math
import re
from pathlib import Path

import numpy as np
from jax import lax

from building import build, check, f32, s32
from hlox import lib, ops
from hlox_dialect import declaration, reference
from hlox_dialect import ops as hlo
from support import random_array

MATRIX = np.arange(15, dtype="f4").reshape(3, 5)


def test_every_declared_op_can_be_built():
    source = "".join(path.read_text() for path in Path(ops.__file__).parent.glob("*.py"))
    used = {getattr(hlo, name).name for name in re.findall(r"\bhlo\.([a-z]\w*)", source)}
    # Only passes and importers make these.
    used |= {"call_out", "dft", "end_effects", "matrix_routine", "uninitialized"}
    used |= {"rng_get_and_update_state"}
    # These three are made by the builder itself.
    assert used | {"parameter", "constant", "tuple"} == set(declaration.OPS)


def test_functions_are_named_and_documented_and_no_helper_shows():
    assert [name for name in dir(ops) if not name.startswith("_")] == ops.__all__
    for module in (ops, lib):
        for name in module.__all__:
            function = getattr(module, name)
            assert function.__name__ == name and function.__doc__, name
    assert list(inspect.signature(ops.sub).parameters) == ["lhs", "rhs", "broadcast_dimensions"]


def test_elementwise_names():
    v, w, n = np.array([0.25, 0.5, 0.75]), np.array([2.5, -0.5, 3.0]), s32([-8, 1, 6])
    alike = "abs acos asin atan asinh atanh cbrt ceil cos cosh exp exp2 log2 expm1 floor log log1p"
    alike += " sign sin "
    alike += "sinh sqrt tan tanh real imag"
    check(
        lambda x, y, i: [
            *[(getattr(ops, name)(x), getattr(np, name)(v)) for name in alike.split()],
            (ops.acosh(x + 1), np.acosh(v + 1)),
            (ops.erf(x), list(map(math.erf, v))),
            (ops.lgamma(x), list(map(math.lgamma, v))),
            (ops.digamma(x + 1) - ops.digamma(x), 1 / v),
            (ops.fma(x, y, 2), v * w + 2),
            (ops.logistic(x), 1 / (1 + np.exp(-v))),
            (ops.rsqrt(x), v**-0.5),
            (ops.round(y), [3.0, -1, 3]),
            (ops.round_nearest_even(y), [2.0, 0, 3]),
            (ops.is_finite(1 / (y - 3)), [True, True, False]),
            (ops.atan2(x, y), np.atan2(v, w)),
            (ops.min(x, y), np.minimum(v, w)),
            (ops.conj(ops.complex(x, y)), v - 1j * w),
            (ops.clz(i), s32([0, 31, 29])),
            (ops.population_count(i), s32([29, 1, 2])),
            (ops.mulhi(i, 2**30), s32([-2, 0, 1])),
            (ops.shift_right_logical(i, 28), s32([15, 0, 0])),
            (ops.lt(y * 0, 0, total_order=True), [False, True, False]),
            (ops.convert_element_type(y, np.int32), s32([2, 0, 3])),
            (ops.bitcast_convert_type(i, "u32"), n.view("u4")),
            (ops.reduce_precision(x + 1 / 64, 5, 1), v),
        ],
        v,
        w,
        n,
        compiled=False,
        rtol=1e-14,
    )


def test_movement():
    m = MATRIX
    check(
        lambda x, i: [
            (ops.broadcast_in_dim(x, [3, 2, 5], [0, 2]), np.stack([m, m], 1)),
            (ops.reshape(x, [5, -1]), m.reshape(5, 3)),
            (ops.collapse(ops.broadcast(x, [2]), [1, 2]), np.stack([m.ravel()] * 2)),
            (ops.rev(ops.transpose(x, [1, 0]), [0]), m.T[::-1]),
            (ops.slice(x, [1, 0], [3, 5], [1, 2]), m[1:, ::2]),
            (ops.slice_in_dim(x, 1, 5, 3, 1), m[:, 1::3]),
            (ops.dynamic_slice(x, [1, i], [1, 2]), m[1:2, 3:]),
            (ops.dynamic_update_slice(x[0], f32([9]), [i]), f32([0, 1, 2, 9, 4])),
            (ops.concat_in_dim([x, m[:1]], 0), np.concatenate([m, m[:1]])),
            (ops.pad(x[0, :2], 9, [(1, 2, 1)]), f32([9, 0, 9, 1, 9, 9])),
            (ops.pad_in_dim(x, 0, 1, 1, 2), np.pad(m, [(0, 0), (1, 2)])),
            (ops.iota(x.builder, "s32[2,3]", 1), s32([[0, 1, 2]] * 2)),
        ],
        m,
        np.array(3, "u1"),
    )


def test_reductions_and_control_flow():
    m, total = MATRIX, lib.scalar_computation(ops.add, "f32")

    def running_sum(row, carry):
        return row + carry, row + carry

    check(
        lambda x, i: [
            (ops.reduce(x, x.builder.constant(0.0), total, [1]), m.sum(1)),
            (ops.reduce_all(x, -np.inf, ops.max), m.max()),
            (ops.sort([x, -x], lib.scalar_gt_computation(["f32"] * 2), 0), (m[::-1], -m[::-1])),
            (ops.top_k(x[0], 2, largest=False), (f32([0, 1]), s32([0, 1]))),
            (ops.map([x, x], lambda a, b: a * b + 1), m * m + 1),
            (ops.scan(x, np.zeros(5, "f4"), running_sum), (m.cumsum(0), m.sum(0))),
            (ops.call(total, [x[1, 1], 2.0]), f32(8)),
            (ops.while_(lambda s: s[0] < 4, lambda s: (s[0] + 1, s[-1] * 2), (i, x))[1], m * 8),
            (ops.conditional(i > 5, x, ops.neg, [x, x], lambda pair: pair[0] + pair[1]), 2 * m),
            (ops.conditional(i, [ops.abs, ops.neg, ops.exp], [x] * 3), -m),
            (ops.optimization_barrier(ops.tuple([i, [2.0]])), (s32(1), (f32(2),))),
            (ops.tuple([ops.after_all([ops.create_token(x.builder)])]), (None,)),
            (ops.tuple([], x.builder), ()),
        ],
        m,
        s32(1),
    )


def test_windows_agree_with_jax():
    image, kernel = random_array("f32[2,7,6,4]", whole=3), random_array("f32[3,2,2,6]", whole=3)
    first, labels = (image.transpose(0, 3, 1, 2), image[:, :3, :2].transpose(0, 3, 1, 2)), "NHWC"
    general = [2, 1], [(1, -1), (2, 0)], [1, 2], [2, 1]
    expected = lax.conv_general_dilated(image, kernel, *general, (labels, "HWIO", labels), 2)
    pooling = (1, 3, 2, 1), (1, 2, 2, 1), "SAME"
    check(
        lambda x, k, y: [
            (ops.conv_general_dilated(x, k, *general, (labels, "HWIO", labels), 2), expected),
            (ops.conv_general_dilated(x, k, *general, "b01f_01io->b01f", 2), expected),
            (ops.conv(y, first[1], [2, 3], "SAME"), lax.conv(*first, [2, 3], "SAME")),
            (
                ops.reduce_window(x, 0, ops.add, *pooling, window_dilations=[1, 1, 2, 1]),
                lax.reduce_window(image, 0.0, lax.add, *pooling, window_dilation=[1, 1, 2, 1]),
            ),
            (
                ops.select_and_scatter(
                    x.builder.constant(f32([1, 5, 2, 0])), ops.ge, [2], [1], "VALID",
                    f32([1, 2, 4]), 0, ops.add,
                ),
                f32([0, 3, 4, 0]),
            ),
        ],
        image,
        kernel,
        first[0],
        compiled=False,
    )  # fmt: skip


def test_linear_algebra():
    a, m = f32([[4, 2], [2, 5]]), MATRIX
    low = np.linalg.cholesky(a)
    check(
        lambda x, y: [
            (ops.dot(y, m.T, "f64"), np.float64(m @ m.T)),
            (ops.dot_general(y, y, (([0], [0]), ([1], [1]))), (m * m).sum(0)),
            (ops.ragged_dot(x, ops.broadcast(x, [2]), s32([1, 0])), f32([a[0] @ a, [0, 0]])),
            (ops.cholesky(x), low),
            (ops.triangular_solve(low, x, left_side=True, lower=True), low.T),
            (ops.lu(x), (f32([[4, 2], [0.5, 4]]), s32([0, 1]))),
            (ops.householder_product(*ops.qr(x)) @ lib.upper_triangle(ops.qr(x)[0]), a),
            (ops.fft(y, "RFFT", [5]), np.fft.rfft(m).astype("c8")),
        ],
        a,
        m,
        compiled=False,
        atol=1e-5,
    )


def test_random_ops_differ_unless_they_share_a_seed():
    def body(state):
        low = state.builder.constant(2.0)
        draws = [ops.rng_uniform(low, 3, "f32[99]", seed) for seed in (None, None, 7, 7)]
        bits = ops.rng_bit_generator("three_fry", state, "u32[3]")[1]
        return [*draws, ops.rng_normal(low, 0, "f32[2]"), bits]

    a, b, c, d, normal, bits = reference.evaluate(
        build(body, "u64[2]")._function, [np.ones(2, "u8")]
    )
    assert ((a >= 2) & (a < 3)).all() and (a != b).all() and (c == d).all()
    assert normal.tolist() == [2, 2] and len(set(bits)) == 3
