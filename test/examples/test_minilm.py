"""The sentence encoder of examples/minilm, on tiny random weights, against NumPy."""

import math
import runpy
import subprocess
from pathlib import Path

import numpy as np

import hlox
from bounded_programs import forced_versions

EXAMPLE = Path(__file__).parents[2] / "examples" / "minilm"
MODEL = runpy.run_path(str(EXAMPLE / "model.py"))
Encoder, as_batch = MODEL["Encoder"], MODEL["as_batch"]

CONFIG = {"num_hidden_layers": 2, "num_attention_heads": 3, "layer_norm_eps": 1e-12}
WIDTH, HIDDEN, LENGTH = 12, 20, 7


def random_weights():
    tables = {"word": 31, "position": 11, "token_type": 2}
    shapes = {f"embeddings.{kind}_embeddings.weight": (n, WIDTH) for kind, n in tables.items()}
    parts = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            parts[f"{layer}.attention.{name}"] = WIDTH, WIDTH
        parts[f"{layer}.intermediate.dense"] = HIDDEN, WIDTH
        parts[f"{layer}.output.dense"] = WIDTH, HIDDEN
        parts[f"{layer}.attention.output.LayerNorm"] = parts[f"{layer}.output.LayerNorm"] = (WIDTH,)
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng = np.random.default_rng(0)
    return {name: rng.normal(0, 0.5, shape).astype("f4") for name, shape in shapes.items()}


WEIGHTS = random_weights()


def embedding_of(ids):
    """One sentence at its own length, so with no mask."""
    w = {name: value.astype("f8") for name, value in WEIGHTS.items()}

    def dense(name, x):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def normalize(name, x):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    x = (
        w["embeddings.word_embeddings.weight"][ids]
        + w["embeddings.token_type_embeddings.weight"][0]
    )
    x = normalize("embeddings", x + w["embeddings.position_embeddings.weight"][: len(ids)])
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        parts = [dense(f"{layer}.attention.self.{name}", x) for name in ("query", "key", "value")]
        heads = []
        for query, key, value in zip(*(np.split(part, 3, 1) for part in parts), strict=True):
            powers = np.exp(query @ key.T / math.sqrt(WIDTH / 3))
            heads.append(powers / powers.sum(1, keepdims=True) @ value)
        x = x + dense(f"{layer}.attention.output.dense", np.hstack(heads))
        x = normalize(f"{layer}.attention.output", x)
        hidden = dense(f"{layer}.intermediate.dense", x)
        hidden *= (1 + np.vectorize(math.erf)(hidden / math.sqrt(2))) / 2
        x = normalize(f"{layer}.output", x + dense(f"{layer}.output.dense", hidden))
    return x.mean(0) / np.linalg.norm(x.mean(0))


def test_masked_tokens_do_not_count():
    tokens = np.random.default_rng(1).integers(0, 31, (2, LENGTH), np.int32)
    mask = np.int32(np.arange(LENGTH) < [[LENGTH], [4]])
    actual = hlox.compile(Encoder(CONFIG, WEIGHTS).build(2, LENGTH))(tokens, mask)
    expected = [embedding_of(tokens[0]), embedding_of(tokens[1, :4])]
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5)


def test_one_build_serves_every_batch_and_length():
    encoder, rng = Encoder(CONFIG, WEIGHTS), np.random.default_rng(2)
    with forced_versions(cut=True):
        run = hlox.compile(encoder.build("<=3", f"<={encoder.most_tokens}"), cache=False)
    for lengths in ([1], [2], [7], [11], [5, 3], [2, 11, 7], [1, 1, 1]):
        sentences = [rng.integers(0, 31, length) for length in lengths]
        expected = list(map(embedding_of, sentences))
        np.testing.assert_allclose(run(*as_batch(sentences)), expected, rtol=0, atol=1e-5)


def test_the_c_program_calls_the_exported_library(tmp_path):
    hlox.export(Encoder(CONFIG, WEIGHTS).build("<=2", f"<={LENGTH}"), tmp_path, name="minilm")
    flags = ["-std=c99", "-Wall", "-Werror", "-I."]
    command = ["cc", *flags, EXAMPLE / "main.c", "libminilm.a", "-lm", "-pthread", "-o", "embed"]
    subprocess.run(command, cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "embed", "5", "30", "2"]).split()
    np.testing.assert_allclose(
        list(map(float, printed)), embedding_of([5, 30, 2]), rtol=0, atol=1e-5
    )
    refused = subprocess.run([tmp_path / "embed", *"1" * (LENGTH + 1)], capture_output=True)
    assert refused.returncode == 2 and f"at most {LENGTH}" in refused.stderr.decode()
