"""Prints the token ids of a question, for the C program."""

import argparse

from pretrained import MODEL, chat_tokens

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("question")
parser.add_argument("--model", default=MODEL, help="a name on the model hub, or a folder")
arguments = parser.parse_args()
print(*chat_tokens(arguments.model, arguments.question))
