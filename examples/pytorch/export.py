"""Writes a pretrained PyTorch model as linalg, with a question to try it on: export.py FOLDER.

Needs `pip install '.[examples-torch]'`, and downloads cross-encoder/ms-marco-MiniLM-L6-v2 (90 MB,
Apache-2.0), which scores how well a passage answers a question. rank.py runs what this writes.
"""

import sys
import timeit
from pathlib import Path

import numpy as np
import torch
from torch_mlir import fx
from transformers import AutoModelForSequenceClassification, AutoTokenizer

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
def main(folder):
    batch = AutoTokenizer.from_pretrained(MODEL)(
        [QUESTION] * len(PASSAGES),
        PASSAGES,
        padding="max_length",
        max_length=TOKENS,
        return_tensors="pt",
    )
    inputs = batch["input_ids"], batch["attention_mask"], batch["token_type_ids"]
    scorer = Scorer().eval()
    module = fx.export_and_import(scorer, *inputs, output_type="linalg-on-tensors")

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "reranker.mlir").write_text(str(module))
    np.savez(folder / "inputs.npz", *inputs)
    seconds = min(timeit.repeat(lambda: scorer(*inputs), number=1, repeat=15))
    np.savez(
        folder / "pytorch.npz",
        question=QUESTION,
        passages=PASSAGES,
        scores=scorer(*inputs),
        seconds=seconds,
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
