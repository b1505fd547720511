"""SmolLM2-135M-Instruct's files, from the model hub or from a folder."""

import json
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


def fetch(model: str, name: str) -> Path:
    return Path(model, name) if Path(model).is_dir() else Path(hf_hub_download(model, name))


def read_json(model: str, name: str) -> Any:
    return json.loads(fetch(model, name).read_bytes())


def chat_tokens(model: str, question: str) -> list[int]:
    """The question in the model's chat format, up to where the answer starts."""
    tokenizer = Tokenizer.from_file(str(fetch(model, "tokenizer.json")))
    # Since tokenizers 1.0, only a compiled one encodes. transformers needs an older version.
    encoder = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    turns = (f"system\n{_SYSTEM}<|im_end|>\n", f"user\n{question}<|im_end|>\n", "assistant\n")
    return list(encoder.encode("".join(f"<|im_start|>{turn}" for turn in turns)).ids)


def spellings(model: str) -> list[bytes]:
    """Each token's bytes. The vocabulary writes those that do not print as letters from U+0100."""
    printing = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = sorted(set(range(256)) - set(printing))
    byte_of = {chr(x): x for x in printing} | {chr(256 + n): x for n, x in enumerate(others)}
    vocabulary = read_json(model, "tokenizer.json")["model"]["vocab"]
    return [bytes(byte_of[x] for x in word) for word in sorted(vocabulary, key=vocabulary.get)]
