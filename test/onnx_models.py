"""Small ONNX models, written as text and checked against ONNX Runtime."""

import numpy as np
import pytest

import hlox

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")


def model_of(text, opset=21, **weights):
    imports = f'"" : {opset}, "com.microsoft" : 1, "local" : 1'
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{imports}]> {text}")
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.asarray(x), name) for name, x in weights.items()
    )
    return model


def loaded(model, folder, **options):
    onnx.save(model, folder / "model.onnx")
    return hlox.load(folder / "model.onnx", **options)


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype("f4")


def whole(type, *shape):
    info = np.iinfo(type)
    return np.random.default_rng(shape).integers(info.min, info.max + 1, shape).astype(type)


def expected(model, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(None, {x.name: y for x, y in zip(session.get_inputs(), inputs, strict=True)})


def assert_agrees(run, model, *inputs, tolerance=1e-4):
    got = run(*inputs)
    for a, b in zip(got if isinstance(got, tuple) else [got], expected(model, inputs), strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-4, atol=tolerance, strict=True)
