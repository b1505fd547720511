"""Ranks passages under torch.compile, and checks the scores against eager mode's."""

import timeit

import torch
from reranker import PASSAGES, QUESTION, Scorer, tokens


@torch.no_grad()
def main():
    eager, inputs = Scorer(), tokens(QUESTION, PASSAGES)
    compiled = torch.compile(eager, backend="hlox", options={"freeze": True})
    scores = compiled(*inputs)["scores"]
    torch.testing.assert_close(scores, eager(*inputs)["scores"], rtol=0, atol=1e-4)

    print(QUESTION)
    for number in scores.argsort(descending=True):
        print(f"{scores[number]:8.3f}  {PASSAGES[number]}")
    for name, model in (("hlox", compiled), ("eager", eager)):
        seconds = min(timeit.repeat(lambda model=model: model(*inputs), number=1, repeat=15))
        print(f"{name}: {1000 * seconds:.1f} ms")


if __name__ == "__main__":
    main()
