"""Times linalg's named ops beside the same programs from the builder, after checking the answers.

A ratio above 1 means that the linalg is slower.
"""

import re
import time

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


def linalg_module(op, sizes):
    a, b, result = (f"tensor<{dims}xf32>" for dims in sizes)
    text = f"""func.func @main(%a: {a}, %b: {b}) -> {result} {{
      %zero = arith.constant 0.0 : f32
      %empty = tensor.empty() : {result}
      %zeros = linalg.fill ins(%zero : f32) outs(%empty : {result}) -> {result}
      %r = linalg.{op} ins(%a, %b : {a}, {b}) outs(%zeros : {result}) -> {result}
      return %r : {result}
    }}"""
    return ir.Module.parse(text, dialect.context())


def seconds_of(executable, arguments):
    times, end = [], time.perf_counter() + SECONDS_A_ROUND
    while (start := time.perf_counter()) < end or len(times) < 3:
        executable(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    print(f"{'linalg':>9} {'hlo':>9} {'ratio':>6}")
    for op, sizes, twin in CASES:
        shapes = [[int(n) for n in re.findall(r"\d+", dims)] for dims in sizes.split()[:2]]
        arguments = [np.random.default_rng(0).integers(-3, 4, x).astype("f4") for x in shapes]
        builder = hlox.Builder("twin")
        parameters = (builder.parameter(n, f"f32{dims}") for n, dims in enumerate(shapes))
        programs = linalg_module(op, sizes.split()), builder.build(twin(*parameters))
        pair = [hlox.compile(program, cache=False) for program in programs]
        np.testing.assert_array_equal(*(executable(*arguments) for executable in pair))
        foreign, own = np.min([[seconds_of(x, arguments) for x in pair] for _ in range(ROUNDS)], 0)
        times = f"{foreign * 1e3:6.3f} ms {own * 1e3:6.3f} ms {foreign / own:6.2f}"
        print(f"{times}  {op.split()[0]} {sizes}", flush=True)


if __name__ == "__main__":
    main()
