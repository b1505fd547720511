"""Checks that the C program writes the same greedy tokens as PyTorch does in f32."""

import argparse
import subprocess
import sys
from pathlib import Path

import torch
from pretrained import MODEL, chat_tokens
from transformers import AutoModelForCausalLM, AutoTokenizer

QUESTIONS = [
    "What is the capital of France?",
    "Write a Python function that reverses a string, and explain how it works.",
    "Summarize this: " + "The village by the river grew into a city over 12 centuries. " * 8,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the program `chat` and llm.weights")
    parser.add_argument("--model", default=MODEL, help="a name on the model hub, or a folder")
    parser.add_argument("--tokens", type=int, default=64, help="the most for each answer")
    arguments = parser.parse_args()
    model = AutoModelForCausalLM.from_pretrained(arguments.model, dtype=torch.float32).eval()
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    folder = arguments.folder.resolve()
    command = [folder / "chat", "-w", folder / "llm.weights", "-i", "-n", str(arguments.tokens)]

    for question in QUESTIONS:
        prompt = tokenizer.apply_chat_template(
            [{"role": "user", "content": question}], add_generation_prompt=True, return_tensors="pt"
        )
        output = model.generate(**prompt, max_new_tokens=arguments.tokens, do_sample=False)
        ids = chat_tokens(arguments.model, question)
        answer = map(int, subprocess.check_output([*command, *map(str, ids)]).split())
        expected = output[0].tolist()
        if expected[-1] == tokenizer.eos_token_id:
            expected.pop()
        if (actual := [*ids, *answer]) != expected:
            sys.exit(f"The tokens differ.\nPyTorch: {expected}\nhlox:    {actual}")
        print(f"The same {len(actual) - len(ids)} tokens after a prompt of {len(ids)}.")


if __name__ == "__main__":
    main()
