"""Compares what examples/piper/speak.c said, with no variation, with what ONNX Runtime says."""

import json
import pathlib
import sys
import wave

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"

text, sound = sys.argv[1:]
model, settings = (hf_hub_download("rhasspy/piper-voices", VOICE + x) for x in ("", ".json"))
table = json.loads(pathlib.Path(settings).read_text(encoding="utf-8"))["phoneme_id_map"]
ids = np.int64([[table[x][0] for x in "_".join(f"^{text}$")]])
inputs = {"input": ids, "input_lengths": np.int64([ids.size]), "scales": np.float32([0, 1, 0])}
expected = onnxruntime.InferenceSession(model).run(None, inputs)[0].ravel()
with wave.open(sound) as file:
    samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32767
assert abs(expected).max() > 0.05
np.testing.assert_allclose(samples, expected, atol=1e-3)
print(f"{len(samples)} samples, which differ by at most {abs(samples - expected).max():.1e}")
