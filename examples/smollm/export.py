"""Exports SmolLM2-135M-Instruct as one C library and one weights file."""

import argparse

import ml_dtypes
import numpy as np
from model import Model, speller
from pretrained import MODEL, fetch, read_json, spellings
from safetensors.numpy import load_file

import hlox

TYPES = {"bf16": ml_dtypes.bfloat16, "f32": np.float32}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--model", default=MODEL, help="a name on the model hub, or a folder")
    parser.add_argument("--weights", choices=TYPES, default="bf16", help="how to store them")
    parser.add_argument("--context", type=int, default=512, help="tokens, with the answer's")
    parser.add_argument("--chunk", type=int, default=64, help="tokens that prefill reads at once")
    arguments = parser.parse_args()
    if min(arguments.chunk, arguments.context) < 1 or arguments.context % arguments.chunk:
        parser.error("--context must be a positive multiple of --chunk")

    stored = load_file(fetch(arguments.model, "model.safetensors"))
    weights = {name: x.astype(TYPES[arguments.weights], copy=False) for name, x in stored.items()}
    model = Model(read_json(arguments.model, "config.json"), weights)
    entries = model.entries(arguments.chunk, arguments.context)
    entries["spell"] = speller(spellings(arguments.model))
    files = hlox.export(entries, arguments.folder, name="llm", in_place=True, weights_file=True)
    for file in files:
        print(f"{file.stat().st_size:13,} {file}")


if __name__ == "__main__":
    main()
