"""Times training steps under torch.compile, beside inductor and eager mode. Needs torch.

    python benchmarks/torch_training.py [-k NAME]

A step is the forward pass, the backward pass and an update by plain SGD, which is not compiled.
"""

import argparse
import copy
import os
import statistics
import time

import torch
from torch import nn
from torch.nn import functional

ENGINES = ("hlox", "inductor", "eager")
THREADS, STEPS = 2, 7
#: Of the length of the whole gradient. A ReLU's input that rounds to the other side moves it a bit.
TOLERANCE = 1e-2


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads, self.norm = heads, nn.LayerNorm(width)
        self.spread, self.join = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.dense = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x):
        parts = self.spread(self.norm(x)).unflatten(-1, (3, self.heads, -1))
        made = functional.scaled_dot_product_attention(
            *parts.permute(2, 0, 3, 1, 4), is_causal=True
        )
        x = x + self.join(made.transpose(1, 2).flatten(2))
        return x + self.dense(x)


def transformer(words=4096, width=256, batch=8, length=128):
    blocks = (Block(width, heads=4) for _ in range(4))
    ends = nn.LayerNorm(width), nn.Linear(width, words), nn.Flatten(0, 1)
    tokens = torch.randint(words, (batch, length + 1))
    model = nn.Sequential(nn.Embedding(words, width), *blocks, *ends)
    return model, tokens[:, :-1].clone(), tokens[:, 1:].flatten()


def normed(inputs, outputs, size, stride=1):
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Residual(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        self.first, self.second = normed(inputs, outputs, 3, stride), normed(outputs, outputs, 3)
        self.skip = normed(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x):
        return (self.second(self.first(x).relu()) + self.skip(x)).relu()


def resnet18(batch=8, side=128):
    widths = 64, 64, 64, 128, 128, 256, 256, 512, 512
    stem = normed(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 100)
    model = nn.Sequential(*stem, *map(Residual, widths, widths[1:]), *head)
    return model, torch.randn(batch, 3, side, side), torch.randint(100, (batch,))


MODELS = {"transformer": transformer, "resnet18": resnet18}


def stepper(model, inputs, labels, engine):
    """A function that takes one step, and gives the gradients."""
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)

    def loss():
        return functional.cross_entropy(model(inputs), labels)

    run = loss if engine == "eager" else torch.compile(loss, backend=engine, fullgraph=True)

    def step():
        optimizer.zero_grad()
        run().backward()
        optimizer.step()
        return [x.grad for x in model.parameters()]

    return step


def timed(step):
    start = time.perf_counter()
    return step(), time.perf_counter() - start


def compare(name):
    torch.manual_seed(0)
    torch.compiler.reset()
    model, *data = MODELS[name]()
    steps = {engine: stepper(copy.deepcopy(model), *data, engine) for engine in ENGINES}
    gradients, first = {}, {}
    for engine, step in steps.items():
        made, first[engine] = timed(step)
        gradients[engine] = torch.cat([x.flatten() for x in made])
    error = (gradients["hlox"] - gradients["eager"]).norm() / gradients["eager"].norm()
    if not error <= TOLERANCE:
        raise SystemExit(f"{name}: the gradient is off by {error:.1e} of its length")
    rounds = [[timed(step)[1] for step in steps.values()] for _ in range(STEPS)]
    ours, *others = times = [statistics.median(each) for each in zip(*rounds, strict=True)]
    print(f"{name}, first step:", ", ".join(f"{e} {t:.1f} s" for e, t in first.items()))
    each = (f"{e} {t * 1e3:.1f} ms" for e, t in zip(ENGINES, times, strict=True))
    print(f"{name}: {', '.join(each)}; {min(others) / ours:.2f}x, gradient off by {error:.0e}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("-k", default="", metavar="NAME", help="take models with NAME in the name")
    wanted = parser.parse_args().k
    os.environ["HLOX_STRICT"] = "1"
    torch.set_num_threads(THREADS)
    for name in MODELS:
        if wanted in name:
            compare(name)


if __name__ == "__main__":
    main()
