"""The C program of examples/smollm, on tiny random weights, against NumPy."""

import runpy
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np

import hlox

EXAMPLE = Path(__file__).parents[2] / "examples" / "smollm"
MODEL = runpy.run_path(str(EXAMPLE / "model.py"))

CONFIG = {
    "hidden_size": 48, "num_attention_heads": 6, "num_key_value_heads": 2, "num_hidden_layers": 2,
    "rms_norm_eps": 1e-5, "rope_theta": 100,
}  # fmt: skip
WIDTH, HIDDEN, HEAD, VOCABULARY = 48, 80, 8, 101
END_OF_TURN = 2


def random_weights():
    shapes = {"embed_tokens": (VOCABULARY, WIDTH), "norm": (WIDTH,)}
    parts = {
        "self_attn.q_proj": (WIDTH, WIDTH), "self_attn.o_proj": (WIDTH, WIDTH),
        "self_attn.k_proj": (2 * HEAD, WIDTH), "self_attn.v_proj": (2 * HEAD, WIDTH),
        "mlp.gate_proj": (HIDDEN, WIDTH), "mlp.up_proj": (HIDDEN, WIDTH),
        "mlp.down_proj": (WIDTH, HIDDEN),
        "input_layernorm": (WIDTH,), "post_attention_layernorm": (WIDTH,),
    }  # fmt: skip
    shapes |= {f"layers.{n}.{name}": shape for n in range(2) for name, shape in parts.items()}
    rng = np.random.default_rng(0)
    return {
        f"model.{name}.weight": rng.normal(0, 0.5, shape).astype(ml_dtypes.bfloat16)
        for name, shape in shapes.items()
    }


WEIGHTS = random_weights()


def next_token(ids):
    """From the whole text each time, so with no cache."""
    w = {name[6:-7]: value.astype("f8") for name, value in WEIGHTS.items()}
    turns = np.exp(1j * np.outer(range(len(ids)), 100.0 ** -(np.arange(0, HEAD, 2) / HEAD)))

    def normalize(name, x):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * w[name]

    def rotated(x):
        return (x[:, : HEAD // 2] + 1j * x[:, HEAD // 2 :]) * turns

    x = w["embed_tokens"][ids]
    for layer in ("layers.0", "layers.1"):
        h = normalize(f"{layer}.input_layernorm", x)
        q, k, v = (
            (h @ w[f"{layer}.self_attn.{c}_proj"].T).reshape(len(x), -1, HEAD) for c in "qkv"
        )
        heads = []
        for head in range(6):
            scores = (rotated(q[:, head]) @ rotated(k[:, head // 3]).conj().T).real / HEAD**0.5
            powers = np.tril(np.exp(scores))
            heads.append(powers / powers.sum(1, keepdims=True) @ v[:, head // 3])
        x = x + np.hstack(heads) @ w[f"{layer}.self_attn.o_proj"].T
        h = normalize(f"{layer}.post_attention_layernorm", x)
        gate, up = (h @ w[f"{layer}.mlp.{part}_proj"].T for part in ("gate", "up"))
        x = x + (gate / (1 + np.exp(-gate)) * up) @ w[f"{layer}.mlp.down_proj"].T
    return int(np.argmax(w["embed_tokens"] @ normalize("norm", x[-1])))


def test_the_c_program_writes_the_greedy_tokens_until_its_turn_or_its_context_ends(tmp_path):
    entries = MODEL["Model"](CONFIG, WEIGHTS).entries(chunk=4, context=20)
    entries["spell"] = MODEL["speller"]([f"<{n}>".encode() for n in range(VOCABULARY)])
    hlox.export(entries, tmp_path, name="llm", in_place=True, weights_file=True)
    flags = ["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-I."]
    command = ["cc", *flags, EXAMPLE / "main.c", "libllm.a", "-lm", "-pthread", "-o", "chat"]
    subprocess.run(command, cwd=tmp_path, check=True)

    endings = set()
    for prompt in ([5, 100, 7, 7, 31, 0, 64, 9, 12], [5, 100, 7, 7, 31, 0, 64, 9], [17], [3] * 6):
        ids = list(prompt)
        while len(ids) < 20 and (token := next_token(ids)) != END_OF_TURN:
            ids.append(token)
        command = ["./chat", *map(str, prompt)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert done.stdout == "".join(f"<{n}>" for n in ids[len(prompt) :]) + "\n"
        assert ("The context of 20 tokens is full" in done.stderr) == (len(ids) == 20)
        endings.add(len(ids) == 20)
    assert endings == {False, True}
