"""ONNX models, read with the `onnx` package into array expressions."""
