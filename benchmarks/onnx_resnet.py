"""Times a ResNet-50 that ONNX Runtime's tools have quantized, beside ONNX Runtime and OpenVINO.

    python benchmarks/onnx_resnet.py [--trained] [--per-channel]

On AVX2 the time depends on how many weights are large: random ones and a scale for each channel
both make more so. Needs onnx, onnxruntime and openvino, and for trained weights huggingface_hub and
safetensors.
"""

import argparse
import logging
import statistics
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import openvino
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_static

import hlox

THREADS, ROUNDS, CALLS = 2, 9, 3
#: The width, the blocks and the first stride of each stage.
STAGES = (64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)
IMAGE = np.random.default_rng(1).standard_normal((1, 3, 224, 224), "f4")


def resnet():
    """With its batch norms folded into the convolutions, as exporters leave it."""
    random, nodes, weights = np.random.default_rng(0), [], []

    def op(kind, *inputs, **attributes):
        nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def weight(scale, *shape):
        values = random.standard_normal(shape, "f4") * np.float32(scale)
        weights.append(numpy_helper.from_array(values, f"weight{len(weights)}"))
        return weights[-1].name

    def conv(x, inputs, outputs, size, stride=1, gain=1.4):
        kernel = weight(gain / size / inputs**0.5, outputs, inputs, size, size)
        window = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}
        return op("Conv", x, kernel, weight(0.1, outputs), **window)

    x, depth = op("Relu", conv("x", 3, 64, 7, 2)), 64
    x = op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for width, blocks, first_stride in STAGES:
        for block in range(blocks):
            stride = 1 if block else first_stride
            y = op("Relu", conv(op("Relu", conv(x, depth, width, 1)), width, width, 3, stride))
            skip = x if block else conv(x, depth, 4 * width, 1, stride, gain=1)
            x, depth = (
                op("Relu", op("Add", conv(y, width, 4 * width, 1, gain=0.4), skip)),
                4 * width,
            )
    features = op("Flatten", op("GlobalAveragePool", x))
    y = op("Gemm", features, weight(depth**-0.5, 1000, depth), weight(0.1, 1000), transB=1)
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("x", IMAGE.shape), (y, (1, 1000)))
    ]
    graph = helper.make_graph(nodes, "resnet", *ends, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def engines(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(path, options)
    settings = {"INFERENCE_NUM_THREADS": THREADS, "INFERENCE_PRECISION_HINT": "f32"}
    request = openvino.Core().compile_model(path, "CPU", settings).create_infer_request()
    return {
        "onnxruntime": lambda x: session.run(None, {"x": x})[0],
        "openvino": lambda x: request.infer([x])[0],
        "hlox": hlox.compile(hlox.load(path), threads=THREADS),
    }


def trained(model):
    """Gives it the weights of timm's ResNet-50."""
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    stored = load_file(hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors"))
    layers, values = [("conv1", "bn1")], []
    for stage, (_, blocks, _) in enumerate(STAGES, 1):
        for block in range(blocks):
            skip = [] if block else [("downsample.0", "downsample.1")]
            pairs = ("conv1", "bn1"), ("conv2", "bn2"), *skip, ("conv3", "bn3")
            layers += [[f"layer{stage}.{block}.{name}" for name in pair] for pair in pairs]
    for conv, norm in layers:
        scale = stored[f"{norm}.weight"] / np.sqrt(stored[f"{norm}.running_var"] + 1e-5)
        values.append(stored[f"{conv}.weight"] * scale[:, None, None, None])
        values.append(stored[f"{norm}.bias"] - scale * stored[f"{norm}.running_mean"])
    values += stored["fc.weight"], stored["fc.bias"]
    for weight, value in zip(model.graph.initializer, values, strict=True):
        weight.CopyFrom(numpy_helper.from_array(value, weight.name))
    return model


def seconds(run):
    time.sleep(0.05)  # The previous engine's threads stop spinning.
    run(IMAGE)
    start = time.perf_counter()
    for _ in range(CALLS):
        run(IMAGE)
    return (time.perf_counter() - start) / CALLS


def compare(label, runs):
    """The engines take turns, since a machine's speed drifts."""
    first, *_, ours = (run(IMAGE).ravel() for run in runs.values())
    cosine = ours @ first / np.linalg.norm(ours) / np.linalg.norm(first)
    rounds = [[seconds(run) for run in runs.values()] for _ in range(ROUNDS)]
    times = [statistics.median(each) for each in zip(*rounds, strict=True)]
    each = ", ".join(f"{name} {t * 1e3:.1f} ms" for name, t in zip(runs, times, strict=True))
    print(f"{label}: {each}; {min(times[:-1]) / times[-1]:.2f}x, cosine {cosine:.4f}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--trained", action="store_true", help="download trained weights")
    parser.add_argument("--per-channel", action="store_true", help="a scale for each feature")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        plain, quantized = (str(Path(folder, name)) for name in ("plain.onnx", "quantized.onnx"))
        onnx.save(trained(resnet()) if options.trained else resnet(), plain)
        for type in (QuantType.QInt8, QuantType.QUInt8):
            feeds = SimpleNamespace(get_next=iter([{"x": IMAGE}, None]).__next__)
            quantize_static(
                plain, quantized, feeds, activation_type=type, per_channel=options.per_channel
            )
            compare(type.name, engines(quantized))


if __name__ == "__main__":
    main()
