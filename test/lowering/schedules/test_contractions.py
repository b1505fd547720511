import re
from dataclasses import replace

import jax
import jax.numpy as jnp
import pytest
from jax import lax

from compiling import assembly, checked, kinds, traced, whole_numbers
from hlox_lowering import pipeline
from hlox_lowering.options import Options
from hlox_lowering.target import named_target


@pytest.mark.parametrize(
    ("equation", "left", "right"),
    [
        ("mk,kn->mn", "f32[131,67]", "f32[67,211]"),
        ("mk,nk->mn", "f32[53,97]", "f32[83,97]"),
        ("km,kn->nm", "f64[61,29]", "f64[61,37]"),
        ("km,kn->mn", "f32[1031,29]", "f32[1031,37]"),
        ("mk,kn->mn", "s32[7,13]", "s32[13,5]"),
        ("mk,kn->mn", "f32[23,10007]", "f32[10007,70]"),
        ("mkb,nkb->bmn", "bf16[17,19,3]", "bf16[41,19,3]"),
    ],
)
def test_products_of_awkward_sizes(equation, left, right, cpu):
    inputs = whole_numbers(left, right)
    code = checked(lambda a, b: jnp.einsum(equation, a, b), *inputs, target_cpu=cpu)
    assert "contraction" in kinds(code) or "rows" in kinds(code)


@pytest.mark.parametrize("depth", [2052, 4100, 1011, 1021])
def test_a_long_product_takes_several_steps_in_a_trip(depth):
    checked(jnp.matmul, *whole_numbers(f"f32[67,{depth}]", f"f32[{depth},101]"), threads=2)


def test_only_a_large_product_is_unrolled_and_fetches_ahead():
    small, large = (
        assembly(jnp.matmul, *whole_numbers(f"f32[{n},64]", "f32[64,96]"), cpu="x86-64-v3")
        for n in (48, 4800)
    )
    assert large.count("vfmadd") == 4 * small.count("vfmadd")
    assert "prefetch" in large
    assert "prefetch" not in small


def test_steps_whose_windows_overlap_are_not_unrolled():
    def kernel_gradient(x, g):
        layouts = "NCDHW", "DHWIO", "NDHWC"
        return lax.conv_general_dilated(x, g, (1, 1, 1), "VALID", dimension_numbers=layouts)

    inputs = whole_numbers("f32[64,1,8,34,34]", "f32[8,32,32,1,64]")
    assert assembly(kernel_gradient, *inputs, cpu="znver3").count("vfmadd") == 12


def test_a_product_is_not_cut_into_parts_too_flat_for_a_tile():
    def kernel_gradient(x, g):
        layouts = "CHWN", "IHWO", "CNHW"
        return lax.conv_general_dilated(x, g, (1, 1), [(1, 1)] * 2, dimension_numbers=layouts)

    computation = traced(kernel_gradient, *whole_numbers("f32[8,4,4,512]", "f32[8,4,4,512]"))
    options = Options(replace(named_target("znver3"), l2_bytes=512 << 10), 2)
    assert kinds(pipeline.lower(computation._function, options))[-2:] == ["contraction", "map"]


def test_a_tall_product_in_blocks_of_rows_and_columns():
    inputs = whole_numbers("f32[2,409,131]", "f32[2,131,211]")
    assert kinds(checked(jnp.matmul, *inputs, threads=23)) == ["contraction"]


def test_matrix_vector_products_are_reductions(cpu):
    inputs = whole_numbers("f32[701,523]", "f32[523]", "f32[701]")
    code = checked(lambda a, x, y: (a @ x, y @ a), *inputs, target_cpu=cpu)
    assert "contraction" not in kinds(code)


def test_the_rows_of_a_large_matrix_are_summed_in_spread_runs():
    checked(jnp.matmul, *whole_numbers("f32[2203]", "f32[2203,1031]"), threads=2)


def test_the_rows_of_a_large_matrix_keep_their_order_in_a_search():
    checked(lambda x: jnp.argmax(x, 0), *whole_numbers("f32[2203,1031]"), threads=2)


def test_a_large_result_is_transposed_after_its_product():
    inputs = whole_numbers("f32[1024,1283]", "f32[1024,131]", "f32[131]")
    checked(lambda g, x, b: jnp.einsum("km,kn->mn", g, x) + b, *inputs, threads=2)


@pytest.mark.parametrize(("kernel", "inputs"), [("OIHW", 67), ("OIHW", 102), ("IOHW", 102)])
def test_weights_with_their_taps_last(kernel, inputs):
    def f(x, w):
        w = w[..., ::-1, ::-1] if kernel == "IOHW" else w
        labels = "NHWC", kernel, "NHWC"
        return lax.conv_general_dilated(x, w, (1, 1), "VALID", dimension_numbers=labels)

    features = f"37,{inputs}" if kernel == "OIHW" else f"{inputs},37"
    checked(f, *whole_numbers(f"f32[2,5,7,{inputs}]", f"f32[{features},3,3]"), threads=2)


def test_bias_and_activation_are_an_epilogue():
    inputs = whole_numbers("f32[97,64]", "f32[64,200]", "f32[200]")
    code = checked(lambda x, w, b: jax.nn.relu(x @ w + b).T, *inputs)
    assert (kinds(code), code.arena_bytes) == (["contraction"], 0)


def test_a_product_that_is_also_a_result_is_kept():
    inputs = whole_numbers("f32[31,17]", "f32[17,43]")
    assert kinds(checked(lambda x, w: (x @ w, -(x @ w)), *inputs)) == ["contraction"]


def test_constant_weights_are_packed_at_compile_time(cpu):
    x, weights = whole_numbers("f32[67,160]", "f32[211,160]")
    code = checked(lambda x: x @ weights.T, x, target_cpu=cpu)
    assert kinds(code) == ["contraction"]
    assert code.workspace_bytes < 160 * 16 * 4  # No room for even the narrowest panel.


def test_packing_is_hoisted_out_of_a_loop():
    def f(x, w):
        return lax.fori_loop(0, 9, lambda _, h: jnp.sign(h @ w.T), x)

    code = checked(f, *whole_numbers("f32[24,80]", "f32[80,80]"))
    assert "map" in kinds(code)[: kinds(code).index("while")]


def test_attention_works_head_by_head_in_scratch():
    def f(q, k, v):
        return jax.nn.softmax(q @ k.transpose(0, 2, 1) / 16) @ v

    code = checked(f, *whole_numbers(*["f32[8,96,32]"] * 3), tolerance=1e-5)
    assert (kinds(code), code.arena_bytes) == (["rows"], 0)


@pytest.mark.parametrize(
    ("layout", "x", "kernel", "options"),
    [
        ("NHWC", "f32[2,19,17,5]", "f32[3,3,5,37]", {}),
        ("NHWC", "f32[1,23,21,3]", "f32[5,5,3,16]", {"window_strides": (2, 2)}),
        ("NHWC", "f32[2,13,11,40]", "f32[3,3,1,40]", {"feature_group_count": 40}),
        ("NCHW", "f32[2,12,13,19]", "f32[18,4,3,3]", {"feature_group_count": 3}),
        ("NCHW", "f32[1,6,17,23]", "f32[6,1,5,5]", {"feature_group_count": 6}),
        ("NHWC", "f32[1,9,7,8]", "f32[3,2,8,9]", {"lhs_dilation": (2, 3), "rhs_dilation": (2, 1)}),
    ],
)
def test_convolutions(layout, x, kernel, options, cpu):
    labels = (layout, "HWIO" if layout == "NHWC" else "OIHW", layout)
    options = {"window_strides": (1, 1), "padding": ((2, 1), (-1, 2)), **options}

    def f(x, kernel):
        return lax.conv_general_dilated(x, kernel, dimension_numbers=labels, **options)

    checked(f, *whole_numbers(x, kernel), target_cpu=cpu)


@pytest.mark.parametrize(
    ("target", "instruction", "fewest"),
    [
        ("x86-64-v4", r"vfmadd\w+ps.*zmm", 24),
        ("x86-64-v3", r"vfmadd\w+ps.*ymm", 12),
        ("neoverse-n1", r"fmla\s+v", 20),
    ],
)
def test_the_register_tile_fills_the_target_without_spilling(target, instruction, fewest):
    text = assembly(jnp.matmul, *whole_numbers("f32[240,256]", "f32[256,192]"), cpu=target)
    inner = max(re.split(r"\n\.LBB", text), key=lambda block: len(re.findall(instruction, block)))
    assert len(re.findall(instruction, inner)) >= fewest
    assert "Spill" not in re.split(r"\n\s+(?:j|b\.)\w+\s", inner)[0]


@pytest.mark.parametrize("rows", [5, 37])
def test_blocks_of_columns_that_do_not_divide_a_large_matrix(rows, cpu):
    checked(jnp.matmul, *whole_numbers(f"f32[{rows},401]", "f32[401,2063]"), target_cpu=cpu)
