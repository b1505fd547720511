"""Times named ops of linalg and TOSA beside the same programs from the builder.

The answers are checked first. A ratio above 1 means that the builder's is faster.
"""

import time
from functools import partial

import numpy as np
from mlir import ir

import hlox
from hlox import dialect, ops

ROUNDS, SECONDS_A_ROUND = 12, 0.01


def convolution(labels, stride=1, groups=1):
    def twin(x, w):
        w = ops.reshape(w, (3, 3, 1, groups)) if groups > 1 else w
        return ops.conv_general_dilated(
            x,
            w,
            (stride, stride),
            [(0, 0)] * 2,
            dimension_numbers=labels,
            feature_group_count=groups,
        )

    return twin


NCHW, NHWC = ("NCHW", "OIHW", "NCHW"), ("NHWC", "HWIO", "NHWC")
HALVING = "{strides = dense<2> : tensor<2xi64>}"
#: The op, the sizes of its operands and of its result, and its twin.
CASES = [
    ("matmul", "512x512 512x512 512x512", ops.dot),
    ("matmul", "197x769 769x301 197x301", ops.dot),
    ("matvec", "1000x1000 1000 1000", ops.dot),
    ("batch_matmul", "12x128x64 12x64x128 12x128x128", hlox.lib.batch_dot),
    ("conv_2d_nchw_fchw", "1x64x58x58 64x64x3x3 1x64x56x56", convolution(NCHW)),
    (f"conv_2d_nchw_fchw {HALVING}", "1x3x229x229 64x3x7x7 1x64x112x112", convolution(NCHW, 2)),
    ("conv_2d_nchw_fchw", "4x256x14x14 128x256x1x1 4x128x14x14", convolution(NCHW)),
    ("conv_2d_nhwc_hwcf", "4x30x30x96 3x3x96x128 4x28x28x128", convolution(NHWC)),
    ("depthwise_conv_2d_nhwc_hwc", "4x58x58x96 3x3x96 4x56x56x96", convolution(NHWC, groups=96)),
]
WINDOW = (
    "acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, "
    "stride = array<i64: 1, 1>"
)
TOSA_CASES = [
    ("matmul", "1x512x512 1x512x512 1x512x512", hlox.lib.batch_dot),
    ("matmul", "12x128x64 12x64x128 12x128x128", hlox.lib.batch_dot),
    ("conv2d", "4x30x30x96 128x3x3x96 4x28x28x128", convolution(("NHWC", "OHWI", "NHWC"))),
    ("depthwise_conv2d", "4x58x58x96 3x3x96x1 4x56x56x96", convolution(NHWC, groups=96)),
]


def on_tensors(op, sizes):
    a, b, result = (f"tensor<{dims}xf32>" for dims in sizes)
    return f"""func.func @main(%a: {a}, %b: {b}) -> {result} {{
      %zero = arith.constant 0.0 : f32
      %empty = tensor.empty() : {result}
      %zeros = linalg.fill ins(%zero : f32) outs(%empty : {result}) -> {result}
      %r = linalg.{op} ins(%a, %b : {a}, {b}) outs(%zeros : {result}) -> {result}
      return %r : {result}
    }}"""


def on_memrefs(op, sizes):
    a, b, result = (f"memref<{dims}xf32>" for dims in sizes)
    return f"""func.func @main(%a: {a}, %b: {b}, %r: {result}) {{
      %zero = arith.constant 0.0 : f32
      linalg.fill ins(%zero : f32) outs(%r : {result})
      linalg.{op} ins(%a, %b : {a}, {b}) outs(%r : {result})
      return
    }}"""


def in_tosa(op, sizes):
    """The operands after the first two, a bias and the zero points, are 0."""
    a, b, result, one = (f"tensor<{dims}xf32>" for dims in (*sizes, 1))
    count, window = (2, "") if op == "matmul" else (3, f"{{{WINDOW}}}")
    return f"""func.func @main(%a: {a}, %b: {b}) -> {result} {{
      %z = "tosa.const"() <{{values = dense<0.0> : {one}}}> : () -> {one}
      %r = tosa.{op} %a, %b{", %z" * count} {window} : ({a}, {b}{f", {one}" * count}) -> {result}
      return %r : {result}
    }}"""


def seconds_of(call):
    times, end = [], time.perf_counter() + SECONDS_A_ROUND
    while (start := time.perf_counter()) < end or len(times) < 3:
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(form, op, sizes, twin):
    shapes = [[int(n) for n in dims.split("x")] for dims in sizes.split()]
    arguments = [np.random.default_rng(0).integers(-3, 4, x).astype("f4") for x in shapes]
    builder = hlox.Builder("twin")
    parameters = [builder.parameter(n, f"f32{dims}") for n, dims in enumerate(shapes[:2])]
    programs = (
        ir.Module.parse(form(op, sizes.split()), dialect.context()),
        builder.build(twin(*parameters)),
    )
    foreign, own = (hlox.compile(program, cache=False) for program in programs)
    calls = partial(foreign, *arguments[: 2 + (form is on_memrefs)]), partial(own, *arguments[:2])
    np.testing.assert_array_equal(*(call() for call in calls))
    theirs, ours = np.min([list(map(seconds_of, calls)) for _ in range(ROUNDS)], 0)
    times = f"{theirs * 1e3:6.3f} ms {ours * 1e3:6.3f} ms {theirs / ours:6.2f}"
    print(f"{times}  {op.split()[0]} {sizes}", flush=True)


def main():
    for form, cases in ((on_tensors, CASES), (on_memrefs, CASES), (in_tosa, TOSA_CASES)):
        print(f"{'theirs':>9} {'hlo':>9} {'ratio':>6}  {form.__name__.replace('_', ' ')}")
        for case in cases:
            compare(form, *case)


if __name__ == "__main__":
    main()
