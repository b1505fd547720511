"""Ranks passages with a pretrained PyTorch model, which reaches hlox as torch-mlir's linalg.

Needs `pip install '.[examples-torch]'`, and downloads cross-encoder/ms-marco-MiniLM-L6-v2 (90 MB,
Apache-2.0). With a file name as its argument it keeps the linalg there, for xla-run or xla-compile.
"""

import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import torch
from torch_mlir import fx
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import hlox

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
TOKENS = 64
QUESTION = "Why is the sky blue?"
PASSAGES = [
    "Blue whales feed almost entirely on krill.",
    "The sky looks blue because air scatters short wavelengths of sunlight more than long ones.",
    "At dusk the sky often turns red and orange.",
    "A compiler turns a program into machine code.",
]


class Scorer(torch.nn.Module):
    """Takes and gives plain tensors, as an export must."""

    def __init__(self):
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(
            MODEL, attn_implementation="eager"
        )
        # torch-mlir finds only the buffers that are part of the model's state.
        for module in self.model.modules():
            for name, buffer in list(module.named_buffers(recurse=False)):
                module.register_buffer(name, buffer, persistent=True)

    def forward(self, ids, mask, types):
        return self.model(input_ids=ids, attention_mask=mask, token_type_ids=types).logits[:, 0]


@torch.no_grad()
def main(path):
    batch = AutoTokenizer.from_pretrained(MODEL)(
        [QUESTION] * len(PASSAGES),
        PASSAGES,
        padding="max_length",
        max_length=TOKENS,
        return_tensors="pt",
    )
    inputs = batch["input_ids"], batch["attention_mask"], batch["token_type_ids"]
    scorer = Scorer().eval()
    path.write_text(str(fx.export_and_import(scorer, *inputs, output_type="linalg-on-tensors")))

    compiled = hlox.compile(hlox.load(path))
    arrays = [x.numpy() for x in inputs]
    scores, expected = compiled(*arrays), scorer(*inputs).numpy()
    np.testing.assert_allclose(scores, expected, atol=1e-4)

    print(QUESTION)
    for number in np.argsort(-scores):
        print(f"{scores[number]:8.3f}  {PASSAGES[number]}")
    print(f"largest difference from PyTorch: {abs(scores - expected).max():.1e}")
    for name, call in (("hlox", lambda: compiled(*arrays)), ("PyTorch", lambda: scorer(*inputs))):
        print(f"{name}: {1000 * min(timeit.repeat(call, number=1, repeat=15)):.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(folder, "reranker.mlir"))
