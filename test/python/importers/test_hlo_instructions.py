"""Instructions that are not ops of ours, against NumPy."""

from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import hlox
from hlox._importers.hlo.parser import parse_hlo
from hlox_dialect import reference
from support import assert_same, random_array


def run(lines, *arguments):
    """The arguments are named a, b, c and so on."""
    shapes = (hlox.Shape.array(x.dtype, x.shape) for x in arguments)
    parameters = (f"{'abcde'[i]} = {shape} parameter({i})" for i, shape in enumerate(shapes))
    computation = parse_hlo(f"e {{ {' '.join(parameters)} {lines} }}", "m.hlo")
    return reference.evaluate(computation._function, arguments)


def test_bitcast_keeps_the_bytes_under_both_layouts():
    x = np.arange(30, dtype="i4").reshape(2, 3, 5)
    stored = x.transpose(1, 2, 0).ravel()
    copy = "k = s32[2,3,5]{0,2,1} copy(a)"
    expected = stored.reshape(2, 5, 3).transpose(2, 0, 1)
    assert_same(run(f"{copy} r = s32[3,2,5]{{0,2,1}} bitcast(k)", x), expected)
    assert_same(run(f"{copy} r = u16[60] bitcast(k)", x), stored.view("u2"))
    assert_same(run(f"{copy} r = s64[3,5] bitcast(k)", x), stored.view("i8").reshape(3, 5))


def test_batch_norm():
    x, grad = random_array("(f64[5,3,7], f64[5,3,7])")
    scale, offset = random_array("(f64[3], f64[3])", 1)
    attributes = "epsilon=0.01, feature_index=1"

    def forward(x, scale, offset):
        centered = x - x.mean((0, 2), keepdims=True)
        return centered / np.sqrt(x.var((0, 2)) + 0.01)[:, None] * scale[:, None] + offset[:, None]

    inputs, statistics = (x, scale, offset), (x.mean((0, 2)), x.var((0, 2)))
    trained = run(f"r = batch-norm-training(a, b, c), {attributes}", *inputs)
    assert_same(trained, (forward(*inputs), *statistics), atol=1e-12)
    inferred = run(f"r = batch-norm-inference(a, b, c, d, e), {attributes}", *inputs, *statistics)
    assert_same(inferred, trained[0], atol=1e-12)

    grads = run(f"r = batch-norm-grad(a, b, c, d, e), {attributes}", x, scale, *statistics, grad)
    steps = random_array("(f64[5,3,7], f64[3], f64[3])", 2)
    ahead, behind = (
        forward(*(v + h * step for v, step in zip(inputs, steps, strict=True)))
        for h in (1e-6, -1e-6)
    )
    slope = np.vdot(grad, ahead - behind) / 2e-6
    assert sum(map(np.vdot, grads, steps)) == pytest.approx(slope, rel=1e-6)


def test_dynamic_reshape_and_the_calls_that_pad_and_unpad():
    x, sizes = np.arange(24, dtype="f4").reshape(4, 6), [np.int32(n) for n in (4, 3, 6, 2)]
    live = 'l = f32[4,<=6] custom-call(a, b, c), custom_call_target="SliceToDynamic"'
    reshaped = run(f"{live} r = f32[<=8,<=3] dynamic-reshape(l, d, e)", x, *sizes)
    assert_same(reshaped, x[:, :3].reshape(6, 2))
    padded, *found = run(f'{live} r = custom-call(l), custom_call_target="PadToStatic"', x, *sizes)
    assert padded.shape == (4, 6) and found == [4, 3]
    assert_same(padded[:, :3], x[:, :3])


def test_the_orders_of_compare():
    x, ranks = np.float32([-np.nan, -np.inf, -0.0, 0, np.nan]), np.array([2, 0, 1, 1, 2])
    i, j = np.indices((5, 5))
    for order, keys in ("PARTIAL", x), ("WEAK", ranks), ("TOTAL", np.arange(5)):
        for direction, op in ("LT", np.less), ("EQ", np.equal), ("GE", np.greater_equal):
            text = f"r = compare(a, b), direction={direction}, order={order}"
            assert_same(run(text, x[i], x[j]), op(keys[i], keys[j]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_exp2_and_log2_are_exact_on_powers_of_two(dtype):
    info = np.finfo(dtype)
    exponents = np.arange(info.minexp - info.nmant, info.maxexp)
    powers = np.ldexp(1.0, exponents).astype(dtype)
    assert_same(run("r = exp2(a)", exponents.astype(dtype)), powers)
    assert_same(run("r = log2(a)", powers), exponents.astype(dtype))
    x = np.array([0, -1, np.inf, np.nan, 1.0001, 0.7, 3e30], dtype)
    with np.errstate(all="ignore"):
        assert_same(run("r = log2(a)", x), np.log2(x), rtol=2 * info.eps)


def test_fma_rounds_once():
    a, b, c = random_array("(f64[400], f64[400], f64[400])")
    c[:200] = -(a * b)[:200]
    exact = [float(Fraction(x) * Fraction(y) + Fraction(z)) for x, y, z in np.stack([a, b, c], 1)]
    assert_same(run("r = fma(a, b, c)", a, b, c), np.array(exact))
    edges = np.array([[-0.0, np.inf, 1e308], [1, 2, 10], [-0.0, 1, 0]])
    assert_same(
        run("r = fma(a, b, c)", *edges), np.array([-0.0, np.inf, np.inf]), signed_zeros=True
    )
    # The product is a tie between two f32, and a double cannot hold the addend beside it.
    near_tie = np.float32([[1 + 2**-12] * 2, [1 + 2**-12] * 2, [2**-80, -(2**-80)]])
    assert_same(run("r = fma(a, b, c)", *near_tie), np.float32([1 + 2**-11 + 2**-23, 1 + 2**-11]))


def test_stochastic_convert():
    x = np.array([1.25, 1.25, -1.25, 300, np.nan], "f4")
    bits = np.array([2**30 - 1, 2**30, 0, 0, 0], "u4")
    assert_same(run("r = s8[5] stochastic-convert(a, b)", x, bits), np.int8([2, 1, -2, 127, 0]))


def test_a_reducer_may_be_wider_than_its_operands():
    x = np.ones(300, ml_dtypes.bfloat16)
    add = "{ x = f32[] parameter(0) y = f32[] parameter(1) s = add(x, y) }"
    text = f"z = bf16[] constant(0) r = f32[] reduce(a, z), dimensions={{0}}, to_apply={add}"
    assert_same(run(text, x), np.float32(300))


def test_ops_that_only_pass_a_value_on():
    x = np.arange(3, dtype="u4")
    text = """t = token[] after-all() k = add-dependency(a, t) s = copy-start(k) l = copy-done(s)
        m = domain(l), domain={kind="sharding", entry={maximal device=0}, exit={maximal device=0}}
        r = tuple(m, u32[] replica-id())"""
    assert_same(run(text, x), (x, np.uint32(0)))


def test_lapack_reports_failure_and_counts_from_one():
    a = np.array([[[0, 2], [4, 1]], [[1, 2], [2, 4]]], "f4")
    columns = "operand_layout_constraints={f32[2,2,2]{1,2,0}}"
    call = f'custom-call(a), custom_call_target="lapack_sgetrf_ffi", {columns}'
    _, pivots, info = run(f"r = (f32[2,2,2]{{1,2,0}}, s32[2,2], s32[2]) {call}", a)
    assert pivots.tolist() == [[2, 2], [2, 2]] and info.tolist() == [0, 2]
    a = np.array([[[4, 9], [2, 2]], [[-1, 0], [0, 1]]], "f4")
    call = 'custom_call_target="lapack_spotrf_ffi", backend_config={uplo = 76 : ui8}'
    factors, info = run(f"r = (f32[2,2,2]{{1,2,0}}, s32[2]) custom-call(a), {call}, {columns}", a)
    assert factors[0].tolist() == [[2, 9], [1, 1]] and info.tolist() == [0, 1]


def test_a_sharding_that_splits_an_array_is_refused():
    with pytest.raises(hlox.Unimplemented, match="several devices"):
        run(
            'r = f32[2] custom-call(a), custom_call_target="SPMDFullToShardShape"', np.ones(4, "f4")
        )


def test_products_as_the_newest_xla_spells_them():
    a, b = random_array("(f32[2,3], f32[3,5])", whole=9)
    dot = "r = f32[2,5] dot-general(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}"
    convolution = "r = f32[2,5] convolution(a, b), dim_labels=bf_io->bf, convolution_kind=dgrad"
    assert_same((run(dot, a, b), run(convolution, a, b)), (a @ b, a @ b))
    with pytest.raises(hlox.Unimplemented, match="dot-general with a sparsity_config"):
        run(dot + ", sparsity_config={rhs={sparsity=2x4 dimension=0 stride=1}}", a, b)


@pytest.mark.parametrize(
    "literal",
    ["s32[] -3", "c64[] (1, 2)", "f32[2]{0} {1, 2}", "( f32[1,1]{1,0} { {1} }, s32[] 3 )"],
)
def test_a_literal_on_a_custom_call(literal):
    call = f'r = f32[] custom-call(a), literal={literal}, custom_call_target="Sharding"'
    assert run(call, np.float32(7)) == 7


def test_mixed_float_types_compute_in_the_widest():
    a, b = np.array([1, 256], ml_dtypes.bfloat16), np.float32([2**-20, 1 + 2**-10])
    total = a.astype("f4") + b
    assert_same((run("r = f32[2] add(a, b)", a, b), run("r = add(b, a)", a, b)), (total, total))
    assert run("r = bf16[2] add(a, b)", a, b).tolist() == [1, 258]
    assert run("r = pred[2] compare(a, b), direction=GT", a, b).all()
    assert_same(run("r = concatenate(a, b), dimensions={0}", a, b), np.hstack([a, b], dtype="f4"))


def test_jaxlibs_gamma_functions():
    x = np.array([0.5, 3])
    call = 'r = f64[2] custom-call(a), custom_call_target="cpu_{}_ffi", backend_config={{}}'.format
    assert_same(run(call("lgamma"), x), np.log([np.pi**0.5, 2]), rtol=1e-15)
    assert_same(run(call("digamma"), x), [-np.log(4), 1.5] - np.float64(np.euler_gamma), rtol=1e-15)


def test_the_unsigned_float_with_a_mantissa():
    x = np.array([1.5, 3, 2**-17], ml_dtypes.float8_e5m3fnu)
    total = run("k = f8e5m3fnu[3] constant({0.25, 1.15e+05, 7.63e-06}) r = add(a, k)", x)
    assert total.tolist() == [1.75, 114688, 2**-16]
    assert hlox.Literal(x).to_bytes().endswith(b"\xaa\x02\x03" + x.tobytes())  # Field 37.
