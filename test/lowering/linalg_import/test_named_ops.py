"""Every named op of linalg means what upstream's loops say, and becomes the `hlo` op it should."""

import pytest

import hlox
from foreign_linalg import check_against_upstream, ops_of, scheduled, whole_arguments
from hlox import ops
from running import built
from support import assert_same

STEPS = {
    1: "{strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}",
    2: "{strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}",
    3: "{strides = dense<[1, 2, 1]> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>}",
}
MAPS = "indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (n, k)>, {}]"

#: The op, its operands with the result last, and the `hlo` op that does its work.
NAMED = [
    ("matmul", "5x7 7x3 5x3", "dot"),
    ("matmul", "1x7 7x3 1x3", "dot"),
    ("matmul", "5x7xi8 7x3xi8 5x3xi32", "dot"),
    ("matmul {cast = #linalg.type_fn<cast_unsigned>}", "5x7xi8 7x3xi8 5x3xi32", "dot"),
    ("matmul", "5x7xbf16 7x3xf16 5x3", "dot"),
    ("matmul", "5x7xcomplex<f32> 7x3xcomplex<f32> 5x3xcomplex<f32>", "dot"),
    ("matmul", "5x7xi1 7x3xi1 5x3xi1", "reduce"),
    ("matmul", "5x1 1x3 5x3", "multiply"),
    ("matmul", "5x0 0x3 5x3", "parameter"),
    ("matmul " + MAPS.format("affine_map<(m, n, k) -> (m, n)>"), "7x5 3x7 5x3", "dot"),
    ("contract " + MAPS.format("affine_map<(m, n, k) -> (n, m)>"), "7x5 3x7 3x5", "dot"),
    ("quantized_matmul", "5x7xi8 7x3xi8 i32 i32 5x3xi32", "dot"),
    ("batch_matmul", "2x5x7 2x7x3 2x5x3", "dot"),
    ("batch_reduce_matmul", "2x5x7 2x7x3 5x3", "dot"),
    ("batch_matvec", "2x5x7 2x7 2x5", "dot"),
    ("vecmat", "7 7x3 3", "dot"),
    ("dot", "17 17 tensor<f32>", "reduce"),
    ("mmt4d", "2x3x4x5 7x3x6x5 2x7x4x6", "dot"),
    ("conv_1d", "9 3 7", "convolution"),
    ("conv_2d", "9x8 3x2 7x7", "convolution"),
    ("conv_3d", "5x6x7 2x3x4 4x4x4", "convolution"),
    (f"conv_1d_nwc_wcf {STEPS[1]}", "2x16x3 3x3x5 2x5x5", "convolution"),
    (f"conv_1d_ncw_fcw {STEPS[1]}", "2x3x19 5x3x3 2x5x4", "convolution"),
    (f"conv_2d_nchw_fchw {STEPS[2]}", "2x3x11x9 5x3x3x2 2x5x5x7", "convolution"),
    (f"conv_2d_nchw_fchw {STEPS[2]}", "1x1x11x9 5x1x3x1 1x5x5x9", "convolution"),
    (f"conv_2d_nchw_fchw {STEPS[2]}", "2x3x3x9 5x3x3x2 2x5x1x7", "convolution"),
    (f"conv_2d_nchw_fchw {STEPS[2]}", "2x3x11x9 5x3x1x1 2x5x6x9", "dot"),
    (f"conv_2d_nhwc_hwcf {STEPS[2]}", "2x11x9x3 3x2x3x4 2x5x7x4", "convolution"),
    (f"conv_2d_nhwc_fhwc {STEPS[2]}", "1x11x9x3 1x3x2x3 1x5x7x1", "convolution"),
    ("conv_2d_nhwc_hwcf_q", "2x7x9x3xi8 3x2x3x4xi8 i32 i32 2x5x8x4xi32", "convolution"),
    (f"conv_2d_ngchw_gfchw {STEPS[2]}", "2x4x3x11x9 4x5x3x3x2 2x4x5x5x7", "convolution"),
    (f"conv_2d_ngchw_fgchw {STEPS[2]}", "2x4x3x11x9 5x4x3x3x2 2x4x5x5x7", "convolution"),
    (f"conv_2d_nhwgc_gfhwc {STEPS[2]}", "2x11x9x4x3 4x6x3x2x3 2x5x7x4x6", "convolution"),
    (f"conv_3d_ndhwc_dhwcf {STEPS[3]}", "1x4x7x5x2 2x3x2x2x3 1x3x3x4x3", "convolution"),
    (f"depthwise_conv_1d_nwc_wc {STEPS[1]}", "2x16x3 3x3 2x5x3", "convolution"),
    (f"depthwise_conv_2d_nchw_chw {STEPS[2]}", "2x4x11x9 4x3x2 2x4x5x7", "convolution"),
    (f"depthwise_conv_2d_nhwc_hwcm {STEPS[2]}", "2x11x9x4 3x2x4x3 2x5x7x4x3", "convolution"),
    (f"pooling_nchw_max {STEPS[2]}", "2x3x11x9 3x2 2x3x5x7", "reduce_window"),
    (f"pooling_nhwc_sum {STEPS[2]}", "2x14x9x3 3x2 2x5x7x3", "reduce_window"),
    (f"pooling_nwc_min_unsigned {STEPS[1]}", "2x16x3xi8 3xi8 2x5x3xi8", "reduce_window"),
    (f"pooling_ndhwc_min {STEPS[3]}", "1x4x7x5x2xi32 2x3x2xi32 1x3x3x4x2xi32", "reduce_window"),
    ("pooling_nchw_sum", "2x3x7x7 7x7 2x3x1x1", "reduce"),
    ("fill", "f32 3x5", "broadcast"),
    ("copy", "3x5xi16 3x5", "convert"),
    ("add", "3x5xi1 3x5xi1 3x5xi1", "or"),
    ("max", "3x5 3x5 3x5", "maximum"),
    ("select", "3x5xi1 3x5 3x5 3x5", "select"),
    ("square", "3x5 3x5", "multiply"),
    ("elementwise kind=#linalg.elementwise_kind<sub>", "3x5 3x5 3x5", "subtract"),
    ("fill_rng_2d", "f64 f64 i32 3x5xf64", "iota"),
]


def named_op(op, operands):
    """A function of the op alone. Sizes are of f32 unless they name a type; a type is a scalar."""

    def type_of(word):
        return (
            f"tensor<{word}{'xf32' * word.split('x')[-1].isdigit()}>" if word[0].isdigit() else word
        )

    *ins, out = types = [type_of(word) for word in operands.split()]
    boxed = [x if x.startswith("tensor") else f"tensor<{x}>" for x in types]
    names = [f"%{'a' if x.startswith('tensor') else 's'}{n}" for n, x in enumerate(ins)]
    reads = [f"%s{n} = tensor.extract %a{n}[] : {x}" for n, x in enumerate(boxed) if x != types[n]]
    return f"""
    func.func @main({", ".join(f"%a{n}: {x}" for n, x in enumerate(boxed))}) -> {out} {{
      {" ".join(reads)}
      %r = linalg.{op} ins({", ".join(names)} : {", ".join(ins)})
          outs(%a{len(ins)} : {out}) -> {out}
      return %r : {out}
    }}"""


@pytest.mark.parametrize(
    ("op", "operands", "expected"), NAMED, ids=[f"{x[0].split()[0]} {x[1]}" for x in NAMED]
)
def test_a_named_op(op, operands, expected):
    found = ops_of(check_against_upstream(named_op(op, operands), compiled=False, rtol=1e-12))
    assert found[expected] and not found["gather"] and not found["while"]


def _convolved(x, w):
    return ops.conv(x, w, (1, 1), "VALID")


@pytest.mark.parametrize(
    ("op", "operands", "twin"),
    [
        ("matmul", "97x131 131x67 97x67", ops.dot),
        ("conv_2d_nchw_fchw", "2x19x17x23 24x19x3x3 2x24x15x21", _convolved),
    ],
)
def test_a_named_op_gets_the_kernels_of_its_twin(op, operands, twin):
    foreign = scheduled(named_op(op, operands))
    own = built(lambda a, b, c: twin(a, b) + c, *foreign.parameter_shapes)
    executables = [hlox.compile(x, threads=2, cache=False) for x in (foreign, own)]
    plans = [[(k.name, k.flops, k.bytes) for k in x._code.kernels] for x in executables]
    assert plans[0] == plans[1]
    arguments = whole_arguments(foreign)
    assert_same(executables[0](*arguments), executables[1](*arguments))
