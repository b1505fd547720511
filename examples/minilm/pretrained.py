"""all-MiniLM-L6-v2's weights and tokenizer, from the model hub or from a folder."""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from model import Encoder
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LENGTH = 128


def fetch(model: str, name: str) -> Path:
    return Path(model, name) if Path(model).is_dir() else Path(hf_hub_download(model, name))


def load_encoder(model: str) -> Encoder:
    config = json.loads(fetch(model, "config.json").read_bytes())
    return Encoder(config, load_file(fetch(model, "model.safetensors")))


def tokenize(model: str, sentences: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Token ids and masks, cut or padded to LENGTH."""
    # The versions of tokenizers differ in how they cut and pad, so that is done here.
    settings = json.loads(fetch(model, "tokenizer.json").read_bytes())
    settings |= {"truncation": None, "padding": None}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    # Since tokenizers 1.0, only a compiled one encodes. transformers needs an older version.
    encoder = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    tokens, masks = np.zeros((2, len(sentences), LENGTH), np.int32)
    for row, sentence in enumerate(sentences):
        *ids, separator = encoder.encode(sentence).ids
        ids = [*ids[: LENGTH - 1], separator]
        tokens[row, : len(ids)], masks[row, : len(ids)] = ids, 1
    return tokens, masks
