"""Ranks passages with the model that export.py wrote, and needs no PyTorch: rank.py FOLDER."""

import sys
import timeit
from pathlib import Path

import numpy as np

import hlox


def main(folder):
    score = hlox.compile(hlox.load(folder / "reranker.mlir"))
    inputs, pytorch = list(np.load(folder / "inputs.npz").values()), np.load(folder / "pytorch.npz")
    scores = score(*inputs)
    np.testing.assert_allclose(scores, pytorch["scores"], atol=1e-4)

    print(pytorch["question"])
    for number in np.argsort(-scores):
        print(f"{scores[number]:8.3f}  {pytorch['passages'][number]}")
    print(f"largest difference from PyTorch: {abs(scores - pytorch['scores']).max():.1e}")
    seconds = min(timeit.repeat(lambda: score(*inputs), number=1, repeat=15))
    print(f"hlox: {1000 * seconds:.1f} ms; PyTorch: {1000 * pytorch['seconds']:.1f} ms")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
