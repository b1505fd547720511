"""Embeds sentences with all-MiniLM-L6-v2, and prints how alike each is to the first."""

import argparse
import sys

import numpy as np
from model import as_batch
from pretrained import MODEL, load_encoder, tokenize

import hlox

BATCH = 8
SENTENCES = [
    "The cat sleeps on the sofa.",
    "A kitten is napping on the couch.",
    "Interest rates rose again in March.",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", nargs="*", default=SENTENCES)
    parser.add_argument("--model", default=MODEL, help="a name on the model hub, or a folder")
    parser.add_argument("--export", metavar="DIR", help="also write the C library here")
    arguments = parser.parse_args()

    encoder = load_encoder(arguments.model)
    ids, limit = tokenize(arguments.model, arguments.sentences), encoder.most_tokens
    for number, count in enumerate(map(len, ids), 1):
        if count > limit:
            sys.exit(f"sentence {number} has {count} tokens, and the model takes at most {limit}")

    computation = encoder.build(f"<={BATCH}", f"<={limit}")
    run = hlox.compile(computation)
    batches = (as_batch(ids[first : first + BATCH]) for first in range(0, len(ids), BATCH))
    embeddings = np.vstack([run(*batch) for batch in batches])
    for sentence, embedding in zip(arguments.sentences, embeddings, strict=True):
        print(f"{embedding @ embeddings[0]:6.3f}  {sentence}")
    if arguments.export:
        hlox.export(computation, arguments.export, name="minilm")
        print("The first sentence's token ids:", *ids[0])


if __name__ == "__main__":
    main()
