"""Layers whose ops the OpInfo suite does not reach."""

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import hlox

PADDING = torch.arange(5) >= torch.tensor([[5], [3]])


@torch.no_grad()
@pytest.mark.parametrize("options", [{}, {"norm_first": True, "activation": "gelu"}])
def test_the_fused_encoder_layer(options):
    layer = nn.TransformerEncoderLayer(8, 2, 12, batch_first=True, **options).eval()
    for weight in layer.parameters():
        weight.normal_(0, 0.5)
    x, mask = torch.randn(2, 5, 8), {"src_key_padding_mask": PADDING}
    ours = torch.compile(layer, backend="hlox", fullgraph=True)
    assert_close(ours(x, **mask), layer(x, **mask), rtol=1e-4, atol=1e-5)


@torch.no_grad()
@pytest.mark.parametrize(
    "options",
    [
        {"need_weights": False},
        {"mask": torch.ones(5, 5).triu(1) > 0, "mask_type": 0},
        {"mask": PADDING, "mask_type": 1, "average_attn_weights": False},
    ],
)
def test_fused_multi_head_attention(options):
    weights = [torch.randn(shape) / 3 for shape in ((24, 8), (24,), (8, 8), (8,))]

    def f(x):
        made = torch._native_multi_head_attention(x, x, x, 8, 2, *weights, **options)
        return made[: 1 + options.get("need_weights", True)]

    x = torch.randn(2, 5, 8)
    assert_close(torch.compile(f, backend="hlox", fullgraph=True)(x), f(x))


@torch.no_grad()
@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_an_exported_recurrent_layer(kind):
    layer, x = kind(3, 5).eval(), torch.randn(4, 2, 3)
    made = hlox.compile(hlox.load(torch.export.export(layer, (x,))))(x.numpy())
    assert_close(torch.tensor(made[0]), layer(x)[0])


def test_an_exported_dropout_draws_anew_in_each_call():
    x = torch.ones(1000)
    program = hlox.compile(hlox.load(torch.export.export(nn.Dropout(0.25), (x,))))
    first, second = (program(x.numpy()) for _ in range(2))
    assert 200 < (first == 0).sum() < 300 < (first != second).sum()


def test_repeats_of_a_known_size_and_a_broadcast_distance():
    def f(a, b, counts):
        return torch.cdist(a.repeat_interleave(counts, 0, output_size=4), b, 3)

    a, rest = torch.randn(3, 5, requires_grad=True), (torch.randn(2, 6, 5), torch.tensor([3, 0, 1]))
    got, want = torch.compile(f, backend="hlox", fullgraph=True)(a, *rest), f(a, *rest)
    assert_close(*((y, torch.autograd.grad(y.sum(), a)) for y in (got, want)))
