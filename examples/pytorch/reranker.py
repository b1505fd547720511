"""A pretrained PyTorch model that scores how well a passage answers a question.

It needs `pip install '.[examples-torch]'`, and downloads cross-encoder/ms-marco-MiniLM-L6-v2
(90 MB, Apache-2.0).
"""

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUESTION = "Why is the sky blue?"
PASSAGES = [
    "Blue whales feed almost entirely on krill.",
    "The sky looks blue because air scatters short wavelengths of sunlight more than long ones.",
    "At dusk the sky often turns red and orange.",
    "A compiler turns a program into machine code.",
]


class Scorer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()

    def forward(self, input_ids, token_type_ids, attention_mask):
        made = self.model(input_ids, attention_mask, token_type_ids)
        return {"scores": made.logits[:, 0]}


def tokens(question, passages):
    """The scorer's three arguments, padded to the longest pair."""
    pairs = [question] * len(passages), passages
    batch = AutoTokenizer.from_pretrained(MODEL)(*pairs, padding=True, return_tensors="pt")
    return batch["input_ids"], batch["token_type_ids"], batch["attention_mask"]
