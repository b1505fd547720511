"""ONNX Runtime's own operators, and quantized products."""

import numpy as np
import pytest

import hlox
from hlox_dialect import reference
from onnx_models import assert_agrees, model_of, normal, onnx, whole

f4, u1, i1, i4 = np.float32, np.uint8, np.int8, np.int32
X, HIDDEN, IMAGE = normal(2, 3, 8), normal(8), normal(1, 4, 5, 5)
MASK = i4([[1, 1, 0], [1, 1, 1]])
TABLES = np.cos(normal(9, 8)), np.sin(normal(9, 8))
#: Of 7 bits, since ONNX Runtime's sums of byte products saturate on AVX2.
WEIGHTS, BYTES = whole(i1, 8, 24) // 2, whole(u1, 2, 3, 8)
QUANTIZED = whole(u1, 1, 4, 5, 5), f4(0.02), u1(100)
RESULT = f4(0.05), u1(120)


def grouped(length, past):
    inputs = [normal(1, length, n * 16, seed=seed) for seed, n in enumerate((4, 2, 2))]
    caches = [normal(1, 2, past, 16, seed=seed) for seed in range(2)]
    return [*inputs, *caches, i4([past + length - 1]), i4(past + length), *TABLES]


#: The operator with its attributes, its inputs, and which of its outputs to take.
CASES = [
    ("Gelu", [X], "y"),
    ("BiasGelu", [X, HIDDEN], "y"),
    ("FastGelu", [X, HIDDEN], "y"),
    ("QuickGelu<alpha = 1.5>", [X], "y"),
    ("FusedMatMul<alpha = 0.5, transB = 1>", [X, normal(2, 5, 8)], "y"),
    ("FusedMatMul<transBatchA = 1, transA = 1>", [X, normal(3, 2, 4)], "y"),
    (
        'FusedGemm<activation = "LeakyRelu", activation_alpha = 0.3>',
        [X[0], normal(8, 8), HIDDEN],
        "y",
    ),
    (
        'FusedConv<activation = "Clip", activation_params = [0.0, 2.0]>',
        [IMAGE, normal(4, 4, 1, 1), normal(4), IMAGE],
        "y",
    ),
    ("SkipLayerNormalization", [X, X**2, HIDDEN, -HIDDEN, HIDDEN**2], "y,,,z"),
    ("SkipSimplifiedLayerNormalization<epsilon = 0.1>", [X, X**2, HIDDEN], "y,,,z"),
    (
        "EmbedLayerNormalization",
        [MASK * 3, MASK, normal(5, 8), normal(4, 8), normal(2, 8), HIDDEN, -HIDDEN, MASK],
        "y,z",
    ),
    ("Attention<num_heads = 2>", [X, normal(8, 24), normal(24), MASK], "y"),
    ("Attention<num_heads = 2>", [X, normal(8, 24), normal(24), i4([2, 3])], "y"),
    (
        "Attention<num_heads = 2, unidirectional = 1>",
        [X, normal(8, 24), normal(24), None, normal(2, 2, 2, 5, 4)],
        "y,z",
    ),
    ("MultiHeadAttention<num_heads = 2>", [X, X**2, -X, normal(24), MASK, normal(1, 2, 3, 3)], "y"),
    (
        "MultiHeadAttention<num_heads = 2, unidirectional = 1>",
        [X, X**2, -X, None, None, None, normal(2, 2, 5, 4), normal(2, 2, 5, 4)],
        "y,k,v",
    ),
    ("GroupQueryAttention<num_heads = 4, kv_num_heads = 2, do_rotary = 1>", grouped(3, 0), "y,k,v"),
    (
        "GroupQueryAttention<num_heads = 4, kv_num_heads = 2, do_rotary = 1, "
        "rotary_interleaved = 1, local_window_size = 2>",
        grouped(1, 4),
        "y,k,v",
    ),
    ("RotaryEmbedding", [normal(2, 3, 32), np.int64([2]), *TABLES], "y"),
    ("RotaryEmbedding<interleaved = 1>", [normal(2, 2, 3, 16), np.int64(MASK), *TABLES], "y"),
    (
        "MatMulNBits<K = 40, N = 5, bits = 4, block_size = 16>",
        [normal(2, 3, 40), whole(u1, 5, 3, 8), normal(15), whole(u1, 10)],
        "y",
    ),
    (
        "MatMulNBits<K = 32, N = 5, bits = 8, block_size = 16>",
        [normal(3, 32), whole(u1, 5, 2, 16), normal(10) / 9, None, None, normal(5)],
        "y",
    ),
    (
        "GatherBlockQuantized<block_size = 16>",
        [whole(u1, 5, 16), np.int64(MASK), normal(5, 2)],
        "y",
    ),
    ("DynamicQuantizeMatMul", [X, WEIGHTS, normal(24) / 9, None, normal(24)], "y"),
    ("MatMulIntegerToFloat", [BYTES, WEIGHTS, f4(0.01), f4(0.1), u1(7), i1(-3)], "y"),
    (
        "QAttention<num_heads = 2>",
        [BYTES, WEIGHTS, normal(24), f4(0.01), f4(0.01), MASK, u1(128), i1(1)],
        "y",
    ),
    (
        "QGemm<alpha = 0.5>",
        [BYTES[0], f4(0.01), u1(9), WEIGHTS, f4(0.02), i1(0), i4(range(24))],
        "y",
    ),
    ("QLinearAdd", [*QUANTIZED, whole(u1, 5), f4(0.013), u1(3), *RESULT], "y"),
    ("QLinearMul", [*QUANTIZED, whole(u1, 5), f4(0.013), u1(3), *RESULT], "y"),
    ("QLinearSigmoid", [*QUANTIZED, *RESULT], "y"),
    ("QLinearLeakyRelu<alpha = 0.13>", [*QUANTIZED, *RESULT], "y"),
    ("QLinearGlobalAveragePool<channels_last = 1>", [*QUANTIZED, *RESULT], "y"),
    ("QLinearAveragePool<kernel_shape = [3, 3]>", [*QUANTIZED, *RESULT], "y"),
    ("QLinearSoftmax<opset = 13, axis = 1>", [*QUANTIZED, f4(1 / 256), u1(0)], "y"),
    ("QLinearConcat<axis = 1>", [*RESULT, *QUANTIZED, *QUANTIZED], "y"),
]


def single(operator, inputs, outputs="y"):
    """A model of one node, whose inputs after the first are weights."""
    type = onnx.TensorProto.DataType.Name(onnx.helper.np_dtype_to_tensor_dtype(inputs[0].dtype))
    names = ['""' if x is None else f"x{n}" for n, x in enumerate(inputs)]
    weights = {f"x{n}": x for n, x in enumerate(inputs) if n and x is not None}
    results = [x or '""' for x in outputs.split(",")]
    declared = ", ".join(filter(None, outputs.split(",")))
    shape = str(list(inputs[0].shape)) if inputs[0].ndim else ""
    node = f"{', '.join(results)} = {operator}({', '.join(names)})"
    return model_of(f"g ({type.lower()}{shape} x0) => ({declared}) {{ {node} }}", **weights)


def imported(model, folder):
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return hlox.load(folder / "model.onnx")


@pytest.mark.parametrize(("operator", "inputs", "outputs"), CASES, ids=[x[0] for x in CASES])
def test_an_operator_of_onnx_runtime(tmp_path, operator, inputs, outputs):
    model = single(f"com.microsoft.{operator}", inputs, outputs)
    function = imported(model, tmp_path)._function
    assert_agrees(lambda *xs: reference.evaluate(function, xs), model, np.asarray(inputs[0]))


def test_four_bit_weights_are_widened_inside_the_product(tmp_path):
    operator = "com.microsoft.MatMulNBits<K = 256, N = 128, bits = 4, block_size = 32>"
    inputs = [normal(1, 256), whole(u1, 128, 8, 16), normal(1024) / 9, whole(u1, 512)]
    model = single(operator, inputs)
    run = hlox.compile(imported(model, tmp_path))
    assert_agrees(run, model, inputs[0])
    assert run._code.arena_bytes < 256 * 128


def products_in(computation):
    nodes = (x for x in computation._function.nodes if x.op in ("dot", "convolution"))
    return {(*(y.shape.element_type.bits for y in x.operands), x.attrs["to"].name) for x in nodes}


@pytest.mark.parametrize("left", [u1, i1])
@pytest.mark.parametrize("right", [u1, i1])
def test_zero_points_leave_an_exact_product_of_bytes(tmp_path, left, right):
    a, b, zeros = whole(left, 2, 13, 37), whole(right, 37, 19), (left(77), whole(right, 19))
    computation = imported(single("MatMulInteger", [a, b, *zeros]), tmp_path)
    assert products_in(computation) == {(8, 8, "s32")}
    assert (hlox.compile(computation)(a) == (i4(a) - zeros[0]) @ (i4(b) - zeros[1])).all()


@pytest.mark.parametrize("groups", [1, 2])
def test_a_padded_integer_convolution(tmp_path, groups):
    x, kernel = whole(u1, 1, 8, 7, 6), whole(u1, 16, 8 // groups, 3, 3)
    operator = f"ConvInteger<pads = [1, 0, 1, 2], strides = [1, 2], group = {groups}>"
    model = single(operator, [x, kernel, u1(9), u1(131)])
    assert_agrees(hlox.compile(imported(model, tmp_path)), model, x, tolerance=0)


@pytest.mark.parametrize(("axis", "products"), [(0, (8, 8, "s32")), (1, (32, 32, "f32"))])
@pytest.mark.parametrize("operator", ["Conv<pads = [1, 1, 1, 1]>", "Gemm<transB = 1>"])
def test_a_product_of_dequantized_bytes_is_one_of_bytes(tmp_path, operator, axis, products):
    """Unless a scale varies along the sum."""
    space = (3, 3) * operator.startswith("Conv")
    model = model_of(
        f"""g (float{[2, 4, *space]} x) => (y) {{
            q = QuantizeLinear(x, scale, zero)  a = DequantizeLinear(q, scale, zero)
            b = DequantizeLinear<axis = {axis}>(w, scales)  y = {operator}(a, b, bias)
        }}""",
        scale=f4(0.02),
        zero=u1(90),
        w=whole(i1, 4, 4, *space),
        scales=normal(4) / 99,
        bias=normal(4),
    )
    computation = imported(model, tmp_path)
    assert products_in(computation) == {products}
    assert_agrees(hlox.compile(computation), model, normal(2, 4, *space))


@pytest.mark.parametrize("zero", [i1(-77), u1(51)])
def test_a_chain_of_quantized_operators(tmp_path, zero):
    """The scales are powers of two, so that nothing rounds but the quantizers."""
    model = model_of(
        """g (float[1, 8, 9, 7] x) => (y, pooled) {
            q = QuantizeLinear(x, scale, zero)  a = DequantizeLinear(q, scale, zero)
            b = DequantizeLinear(w, fine)  c = Conv<pads = [1, 1, 1, 1]>(a, b, bias)
            r = QuantizeLinear(c, scale, zero)  d = DequantizeLinear(r, scale, zero)
            s = Add(d, a)  y = QuantizeLinear(s, scale, zero)  e = DequantizeLinear(y, scale, zero)
            pooled = MaxPool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(e)
        }""",
        scale=f4(1 / 32),
        fine=f4(1 / 256),
        zero=zero,
        w=whole(i1, 8, 8, 3, 3) // 2,
        bias=f4(whole(i1, 8) / 64),
    )
    x = normal(1, 8, 9, 7) * 3
    assert_agrees(hlox.compile(imported(model, tmp_path)), model, x, tolerance=0)


@pytest.mark.parametrize(
    ("scale", "window", "expected"),
    [
        (-1, "pads = [0, 0]", [-1, -2]),
        (1, "pads = [2, 0]", [-np.inf, 1, 2, 3]),
        (1, "pads = [1, 1], dilations = [4]", [-np.inf]),
    ],
)
def test_pooling_that_bytes_would_get_wrong(tmp_path, scale, window, expected):
    model = model_of(
        f"""g (uint8[1, 1, 3] x) => (y) {{
            a = DequantizeLinear(x, scale)  y = MaxPool<kernel_shape = [2], {window}>(a)
        }}""",
        scale=f4(scale),
    )
    assert hlox.compile(imported(model, tmp_path))(u1([[[1, 2, 3]]])).ravel().tolist() == expected
