"""Sizes that Dynamo has made dynamic."""

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import hlox


def compiled(function, dynamic=True):
    return torch.compile(function, backend="hlox", fullgraph=True, dynamic=dynamic)


def test_bounds_grow_in_few_steps(compilations):
    def f(x):
        return torch.cat([x, x[1:] * x.shape[0]]).softmax(0).T, x.mean()

    ours = compiled(f, dynamic=None)
    for n in (*range(2, 70, 3), 5):
        x = torch.randn(n, 3)
        assert_close(ours(x), f(x), check_stride=True)
    assert [str(c.parameter_shapes[0]) for c in compilations] == [
        "f32[2,3]", "f32[<=16,3]", "f32[<=64,3]", "f32[<=256,3]",
    ]  # fmt: skip


def test_numbers_that_change(compilations):
    def f(x, n, scale):
        return x[n:].sum() * scale + n // 2, x.shape[0] / 4 * x

    ours, x = compiled(f), torch.randn(11)
    for n, scale in ((2, 0.5), (7, 1.5), (3, -2.0)):
        assert_close(ours(x, n, scale), f(x, n, scale))
    assert len(compilations) == 1


def test_training_a_transformer_layer_on_any_batch_and_length(compilations):
    layer = nn.TransformerEncoderLayer(8, 2, 12, dropout=0, batch_first=True)
    ours = compiled(layer)
    for shape in ((3, 5, 8), (2, 13, 8), (7, 4, 8)):
        x, weights = torch.randn(shape), torch.randn(shape)
        got, want = (
            (y, torch.autograd.grad(y, list(layer.parameters()), weights))
            for y in (ours(x), layer(x))
        )
        assert_close(got, want, rtol=1e-4, atol=1e-4)
    assert len(compilations) == 2


def test_training_convolutions_on_any_batch_and_image(compilations):
    model = nn.Sequential(nn.Conv2d(3, 4, 3, 2, 1), nn.MaxPool2d(2), nn.AdaptiveAvgPool2d(1))
    ours = compiled(model)
    for shape in ((2, 3, 9, 12), (5, 3, 14, 11)):
        x = torch.randn(shape, requires_grad=True)
        got, want = (
            (y, torch.autograd.grad(y.sum(), [x, model[0].weight])) for y in (ours(x), model(x))
        )
        assert_close(got, want, rtol=1e-4, atol=1e-4)
    assert len(compilations) == 2


def test_a_mutated_input_of_any_size():
    def f(cache, x):
        cache[: x.shape[0]] += x.mul_(2)

    ours, caches = compiled(f), torch.zeros(2, 20, 3).unbind()
    caches = [cache.clone() for cache in caches]
    torch._dynamo.mark_static(caches[0])
    for n in (4, 9):
        xs = [torch.ones(n, 3) for _ in caches]
        ours(caches[0], xs[0]), f(caches[1], xs[1])
        assert_close((caches[0], xs[0]), (caches[1], xs[1]))


def test_an_op_that_needs_fixed_sizes_compiles_for_each(compilations):
    ours = compiled(torch.fft.rfft)
    with pytest.warns(hlox.Remark, match="again for each size.*_fft_r2c"):
        for x in (torch.randn(6), torch.randn(7), torch.randn(6)):
            assert_close(ours(x), torch.fft.rfft(x))
    assert len(compilations) == 2
