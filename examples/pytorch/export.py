"""Writes the reranker for any batch and length, and some pairs to try: export.py FOLDER.

`xla-compile` makes a C library of reranker.pt2. Each line of pairs.txt has the token ids of a
question and a passage, for rank.c, and scores.txt has PyTorch's score for that line.
"""

import sys
from pathlib import Path

import torch
from reranker import PASSAGES, QUESTION, Scorer, tokens
from torch.export import Dim


@torch.no_grad()
def main(folder):
    scorer, inputs = Scorer(), tokens(QUESTION, PASSAGES)
    axes = {0: Dim("batch", max=8), 1: Dim("length", max=512)}
    program = torch.export.export(scorer, inputs, dynamic_shapes=[axes] * 3)
    folder.mkdir(parents=True, exist_ok=True)
    torch.export.save(program, folder / "reranker.pt2")

    ids, _, mask = inputs
    pairs = (row[is_token == 1].tolist() for row, is_token in zip(ids, mask, strict=True))
    (folder / "pairs.txt").write_text("".join(f"{' '.join(map(str, x))}\n" for x in pairs))
    scores = scorer(*inputs)["scores"].tolist()
    (folder / "scores.txt").write_text("".join(f"{score:.5f}\n" for score in scores))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
