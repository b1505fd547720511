"""Checks all-MiniLM-L6-v2 against PyTorch, and times it beside PyTorch eager and ONNX Runtime."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime
import torch
from embed import BATCH, SENTENCES
from model import as_batch
from numpy.typing import NDArray
from pretrained import MODEL, fetch, load_encoder, tokenize
from transformers import AutoModel, logging

import hlox

ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
TOLERANCE = 1e-4

Array = NDArray[Any]
Embedder = Callable[[Array, Array], Any]


def pool(states: Array, mask: Array) -> Array:
    total = mask.astype(states.dtype)[:, None] @ states
    return total[:, 0] / np.linalg.norm(total, axis=2)


def with_pytorch(threads: int) -> Embedder:
    torch.set_num_threads(threads)
    logging.set_verbosity_error()  # It would report that the pooler is unused.
    model = AutoModel.from_pretrained(MODEL, add_pooling_layer=False).eval()

    @torch.inference_mode()
    def embed(tokens: Array, mask: Array) -> Array:
        states = model(torch.from_numpy(tokens), torch.from_numpy(mask)).last_hidden_state
        return pool(states.numpy(), mask)

    return embed


def with_onnx_runtime(threads: int) -> Embedder:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(fetch(ONNX_MODEL, "onnx/model.onnx"), options)

    def embed(tokens: Array, mask: Array) -> Array:
        given = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": 0 * tokens}
        return pool(session.run(None, {k: v.astype(np.int64) for k, v in given.items()})[0], mask)

    return embed


def latencies(engines: dict[str, Embedder], *inputs: Array, rounds: int) -> dict[str, float]:
    """Median seconds a call. The engines take turns, so that a busy spell hits them all."""
    samples: dict[str, list[float]] = {name: [] for name in engines}
    for _ in range(rounds):
        for name, embed in engines.items():
            time.sleep(0.3)  # Until the last engine's workers stop spinning.
            for _ in range(5):
                embed(*inputs)
            for _ in range(20):
                start = time.perf_counter()
                embed(*inputs)
                samples[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=10, help="turns of 20 calls for each engine")
    parser.add_argument("--tokens", type=int, nargs="+", default=[12, 128], help="lengths to time")
    arguments = parser.parse_args()

    encoder, threads = load_encoder(MODEL), arguments.threads
    engines: dict[str, Embedder] = {
        "hlox, any size": hlox.compile(
            encoder.build(f"<={BATCH}", f"<={encoder.most_tokens}"), threads=threads
        ),
        "PyTorch eager": with_pytorch(threads),
        "ONNX Runtime": with_onnx_runtime(threads),
    }
    *short, long = tokenize(MODEL, [*SENTENCES, " ".join(SENTENCES * encoder.most_tokens)])
    for length in arguments.tokens:
        engines["hlox, one size"] = hlox.compile(encoder.build(1, length), threads=threads)
        # The last sentence fills all its tokens, and the others test the mask.
        tokens, masks = as_batch([[*ids[:-1][: length - 1], ids[-1]] for ids in (*short, long)])
        inputs = [(ids[None], mask[None]) for ids, mask in zip(tokens, masks, strict=True)]
        results = {name: np.array([embed(*x) for x in inputs]) for name, embed in engines.items()}
        errors = {name: np.abs(x - results["PyTorch eager"]).max() for name, x in results.items()}

        print(f"One sentence of {length} tokens, {threads} threads:")
        for name, seconds in latencies(engines, *inputs[-1], rounds=arguments.rounds).items():
            print(f"{name:14} {seconds * 1e3:7.2f} ms   differs from PyTorch by {errors[name]:.1e}")
        if not all(error <= TOLERANCE for name, error in errors.items() if "hlox" in name):
            sys.exit(f"hlox differs from PyTorch by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
