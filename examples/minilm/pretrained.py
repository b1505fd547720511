"""all-MiniLM-L6-v2's weights and tokenizer, from the model hub or from a folder."""

import json
from pathlib import Path

from huggingface_hub import hf_hub_download
from model import Encoder
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def fetch(model: str, name: str) -> Path:
    return Path(model, name) if Path(model).is_dir() else Path(hf_hub_download(model, name))


def load_encoder(model: str) -> Encoder:
    config = json.loads(fetch(model, "config.json").read_bytes())
    return Encoder(config, load_file(fetch(model, "model.safetensors")))


def tokenize(model: str, sentences: list[str]) -> list[list[int]]:
    """Each sentence's token ids, all of them."""
    # The model's own settings would cut and pad to 128 tokens.
    settings = json.loads(fetch(model, "tokenizer.json").read_bytes())
    settings |= {"truncation": None, "padding": None}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    # Since tokenizers 1.0, only a compiled one encodes. transformers needs an older version.
    encoder = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    return [list(encoder.encode(sentence).ids) for sentence in sentences]
