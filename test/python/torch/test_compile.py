"""torch.compile against eager mode: memory, errors, fallbacks and weights."""

import copy
import gc
import subprocess
import sys
import tracemalloc
import warnings

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import hlox


def compiled(function, **options):
    return torch.compile(function, backend="hlox", **{"fullgraph": True, **options})


def shares_memory(a, b):
    return a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()


LAYOUTS = {
    "transposed": lambda: torch.randn(7, 5, 3).permute(2, 0, 1),
    "with gaps": lambda: torch.randn(4, 7, 11)[1:, :, ::2],
    "expanded": lambda: torch.randn(3, 1, 5).expand(3, 7, 5),
    "bf16": lambda: torch.randn(5, 3).bfloat16().T,
    "conjugate": lambda: torch.randn(3, 5, dtype=torch.complex64).conj(),
    "empty": lambda: torch.randn(3, 0),
    "scalar": lambda: torch.tensor(1.5),
}


@pytest.mark.parametrize("make", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_gives_eagers_values_and_strides(make):
    x = make()
    got, want = compiled(lambda x: x * x + 1)(x), x * x + 1
    assert_close(got, want, check_stride=bool(x.numel()))


def test_results_share_memory_as_in_eager_mode():
    def f(x):
        y = x + 1
        return y, y[1], y.T, x[:, ::2], x.clone(), (x * 2)[:, 1:], (x * 3).expand(2, 3, 5)

    x = torch.randn(3, 5)
    got = compiled(f)(x)
    assert_close(got, f(x), check_stride=True)
    assert [shares_memory(got[0], y) for y in got[:5]] == [True, True, True, False, False]
    assert shares_memory(got[3], x) and not shares_memory(got[4], x)


def test_as_strided_reads_around_a_view():
    def f(x):
        return x.as_strided((2, 3), (1, 2), 1) + (x * 2)[2:].as_strided((2, 3), (1, 1), 0)

    x = torch.arange(12.0)[4:9]
    assert_close(compiled(f)(x), f(x))


@pytest.mark.parametrize("layout", ["transposed", "with gaps", "bf16"])
def test_a_mutated_input_changes(layout):
    def f(x):
        before = x.sum()
        x[1].mul_(2)
        return before, x.add_(1)

    x = LAYOUTS[layout]()
    y = x.clone()
    got, want = compiled(f)(x), f(y)
    assert_close((got, x), (want, y))
    assert got[1] is x


def test_mutated_inputs_may_overlap():
    def f(a, b):
        a.add_(1)
        return a[:4] * b

    x, y = torch.arange(9.0), torch.arange(9.0)
    assert_close((compiled(f)(x[:5], x[3:7]), x), (f(y[:5], y[3:7]), y))


def bytes_allocated_by(call):
    """By NumPy, which makes any copy of an argument, and by hlox's results."""
    call()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_unaligned_and_transposed_weights_are_not_copied():
    w = torch.frombuffer(bytearray(4 * 512 * 512 + 1), dtype=torch.float32, offset=1)
    w = w.view(512, 512).copy_(torch.randn(512, 512))
    assert w.data_ptr() % 4
    f, x = compiled(lambda x, a, b: x @ a + x @ b), torch.randn(3, 512)
    assert_close(f(x, w, w.T), x @ w.clone() + x @ w.clone().T, rtol=1e-4, atol=1e-4)
    assert bytes_allocated_by(lambda: f(x, w, w.T)) < w.nbytes // 8
    assert bytes_allocated_by(lambda: f(x, w, w.T.repeat(1, 2)[:, ::2])) >= w.nbytes


def test_a_cache_is_updated_in_place(compilations, monkeypatch):
    def step(cache, place, new):
        cache.index_copy_(1, place, new)
        return cache.sum((1, 2))

    cache, new, f = torch.zeros(2, 64, 8), torch.randn(2, 1, 8), compiled(step)
    f(cache, torch.tensor([3]), new)
    monkeypatch.setattr("hlox._torch.version.tensor_of", lambda x, _: x.shape)
    assert f(cache, torch.tensor([5]), new) == (2,)  # Copying back would need `tensor_of`.
    assert_close(cache[:, 3:6:2], new.expand(2, 2, 8))
    assert cache.count_nonzero() == 32 and len(compilations) == 1


def test_an_input_can_still_be_resized():
    x = torch.ones(3)
    compiled(lambda x: x + 1)(x)
    assert x.resize_(1000).shape == (1000,)


@pytest.mark.parametrize(
    ("f", "good", "bad"),
    [
        (lambda x, i: x[i], -5, -6),
        (lambda x, i: nn.functional.embedding(i, x), 4, -1),
        (lambda x, i: x.gather(1, i[None]), 2, 3),
        (lambda x, i: x.index_put((i,), torch.ones(3)), 4, 5),
    ],
)
def test_an_index_out_of_range_raises_as_in_eager_mode(f, good, bad):
    x, ours = torch.randn(5, 3), compiled(f)
    assert_close(ours(x, torch.tensor([good])), f(x, torch.tensor([good])))
    with pytest.raises((IndexError, RuntimeError)) as eager:
        f(x, torch.tensor([bad]))
    with pytest.raises(eager.type, match=rf"test_compile.py:{f.__code__.co_firstlineno}.*outside"):
        ours(x, torch.tensor([bad]))


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1)])
def test_the_gradient_of_a_determinant_in_either_layout(order):
    a = torch.randn(2, 5, 5).permute(order).requires_grad_()
    got, want = compiled(torch.linalg.det)(a), torch.linalg.det(a)
    assert_close(*(torch.autograd.grad(y.sum(), a) for y in (got, want)), rtol=1e-4, atol=1e-4)


def test_a_singular_matrix_raises():
    with pytest.raises(torch.linalg.LinAlgError, match="singular"):
        compiled(torch.linalg.inv)(torch.ones(3, 3))


@torch.library.custom_op("hlox_test::doubled", mutates_args=())
def doubled(x: torch.Tensor) -> torch.Tensor:
    return x * 2


doubled.register_fake(torch.empty_like)


def with_a_missing_op(x):
    y = x.sin()
    x.add_(1)
    return doubled(doubled(y.T)).T + y + x


def test_a_missing_op_stays_with_pytorch_and_warns_once(monkeypatch, compilations):
    monkeypatch.delenv("HLOX_STRICT")
    x, y = torch.ones(3, 5), torch.ones(3, 5)
    with pytest.warns(hlox.Remark, match="test_compile.py.*hlox_test.doubled") as caught:
        assert_close((compiled(with_a_missing_op)(x), x), (with_a_missing_op(y), y))
    assert sum(x.category is hlox.Remark for x in caught) == 1 and len(compilations) == 2


def test_a_missing_op_is_an_error_when_strict():
    with pytest.raises(Exception, match=r"hlox lacks `hlox_test\.doubled"):
        compiled(with_a_missing_op)(torch.ones(3, 5))


def test_a_use_of_an_op_that_its_rule_refuses_stays_with_pytorch(monkeypatch):
    def f(x):
        return (x + 1).view(torch.complex64) * 2

    x = torch.randn(3, 4)
    monkeypatch.delenv("HLOX_STRICT")
    assert_close(compiled(f)(x), f(x))


def test_a_size_from_data_stays_with_pytorch(monkeypatch, compilations):
    def f(x):
        return x[x > 0].exp().sum() + x.sum()

    monkeypatch.delenv("HLOX_STRICT")
    ours = compiled(f)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hlox.Remark)
        for x in (torch.randn(9), torch.ones(9), -torch.ones(9)):
            assert_close(ours(x), f(x))
    assert len(compilations) == 2


@torch.no_grad()
@pytest.mark.parametrize("freeze", [False, True])
def test_other_and_changed_weights_are_seen(freeze, compilations):
    first, second, x = nn.Linear(5, 3), nn.Linear(5, 3), torch.randn(2, 5)
    f = compiled(lambda model, x: model(x), options={"freeze": freeze})
    assert_close((f(first, x), f(second, x), f(first, x)), (first(x), second(x), first(x)))
    assert [len(c.parameter_shapes) for c in compilations] == ([1, 1] if freeze else [3])
    for _ in range(3):
        first.weight.mul_(2)
        assert_close(f(first, x), first(x))
    assert len(compilations) == (3 if freeze else 1)


@torch.no_grad()
def test_frozen_code_goes_with_its_model():
    from hlox._torch.version import Version

    def count():
        gc.collect()
        return sum(type(x) is Version for x in gc.get_objects())

    f = compiled(lambda model, x: model(x), options={"freeze": True})
    first, second = nn.Linear(5, 3), nn.Linear(5, 3)
    f(first, torch.ones(5)), f(second, torch.ones(5))
    before = count()
    del second
    assert count() == before - 1


@torch.no_grad()
@pytest.mark.parametrize(
    ("options", "size", "freeze", "is_tiled"),
    [
        ({"padding": (1, 2)}, 11, True, True),
        ({"padding": (1, 2)}, 11, False, False),
        ({}, 5, True, False),
        ({"stride": 2}, 21, True, False),
        ({"dilation": 2}, 21, True, False),
        ({"groups": 2}, 11, True, False),
    ],
)
def test_only_plain_frozen_convolutions_take_winograds_method(
    options, size, freeze, is_tiled, compilations
):
    layer, x = nn.Conv2d(130, 66, 3, **options), torch.randn(2, 130, size, size + 2)
    assert_close(compiled(layer, options={"freeze": freeze})(x), layer(x))
    assert any(node.op == "dot" for node in compilations[0]._function.nodes) == is_tiled


@pytest.mark.parametrize(
    "window", [(2,), (2, 3, 1), ((2, 3), (2, 4), 0, 1, True), (3, 2, 1), (2, 2, 0, 2)], ids=str
)
def test_gradient_of_max_pooling_between_convolutions(window):
    x, w = torch.randn(2, 8, 9, 13), torch.randn(17, 8, 3, 3, requires_grad=True)

    def loss(w):
        return nn.functional.max_pool2d(nn.functional.conv2d(x, w), *window).square().mean()

    ours, theirs = (torch.autograd.grad(f(w), w) for f in (compiled(loss), loss))
    assert_close(ours, theirs)


def test_unknown_options_are_refused():
    with pytest.raises(Exception, match=r"one option, 'freeze', but got \['frozen'\]"):
        compiled(torch.sin, options={"frozen": True})(torch.ones(3))


def test_training_with_batch_norm_and_a_compiled_optimizer():
    ours = nn.Sequential(
        nn.Conv2d(3, 4, 3, 2, 1, bias=False), nn.BatchNorm2d(4), nn.ReLU(inplace=True),
        nn.MaxPool2d(2), nn.Conv2d(4, 6, 1, groups=2), nn.AvgPool2d(2), nn.Flatten(),
    )  # fmt: skip
    theirs, x, labels = copy.deepcopy(ours), torch.randn(5, 3, 9, 11), torch.arange(5)
    for model, wrap in ((ours, lambda f: compiled(f, fullgraph=False)), (theirs, lambda f: f)):
        optimizer = torch.optim.Adam(model.parameters(), 0.01, foreach=True)
        loss, step = wrap(lambda m: nn.functional.cross_entropy(m(x), labels)), wrap(optimizer.step)
        for _ in range(3):
            optimizer.zero_grad()
            loss(model).backward()
            step()
    assert_close(ours.state_dict(), theirs.state_dict(), rtol=1e-4, atol=1e-5)


def test_saved_images_keep_their_features_last(compilations):
    model = nn.Sequential(nn.Conv2d(3, 16, 3), nn.ReLU(), nn.Conv2d(16, 17, 3), nn.Tanh())
    x = torch.randn(2, 3, 9, 11)
    got, want = compiled(model)(x), model(x)
    assert_close(got, want, check_stride=True)
    assert_close(
        *(torch.autograd.grad(y.sum(), model[0].weight) for y in (got, want)), rtol=1e-4, atol=1e-4
    )
    assert (2, 7, 9, 16) in [shape.dims for shape in compilations[1].parameter_shapes]


def test_autocast():
    model, x = nn.Sequential(nn.Linear(7, 5), nn.GELU(), nn.LayerNorm(5)), torch.randn(3, 7)
    with torch.autocast("cpu", torch.bfloat16):
        got, want = compiled(model)(x), model(x)
    assert want.dtype == torch.bfloat16
    assert_close(got, want, rtol=0.02, atol=0.02)
    gradients = (torch.autograd.grad(y[:, 0].sum(), model[0].weight) for y in (got, want))
    assert_close(*gradients, rtol=0.05, atol=0.05)


def test_random_ops_follow_the_seed_and_their_distributions():
    @compiled
    def draw(x):
        dropped = nn.functional.dropout(x, 0.25)
        return (
            torch.rand_like(x),
            torch.rand_like(x),
            torch.randn_like(x),
            dropped,
            torch.randint_like(x, 3, 7),
        )

    def seeded(seed):
        torch.manual_seed(seed)
        return [torch.stack(draw(torch.ones(20000))) for _ in range(2)]

    first, second = seeded(1)
    assert_close(seeded(1), [first, second], rtol=0, atol=0)
    assert (first[0] != second[0]).float().mean() > 0.99 < (first[0] != first[1]).float().mean()
    assert not torch.equal(seeded(2)[0], first)
    assert_close(first.mean(1), torch.tensor([0.5, 0.5, 0, 1, 4.5]), rtol=0, atol=0.03)
    assert_close(first.var(1), torch.tensor([1 / 12, 1 / 12, 1, 1 / 3, 1.25]), rtol=0.05, atol=0)


def test_a_graph_that_draws_nothing_leaves_the_generator_alone():
    x = torch.randn(1, 2, 3, 4)
    state = torch.get_rng_state()
    compiled(nn.functional.scaled_dot_product_attention)(x, x, x)
    assert torch.equal(state, torch.get_rng_state())


def test_a_checkpoint_draws_the_same_mask_again():
    def f(x):
        return torch.utils.checkpoint.checkpoint(nn.Dropout(0.5), x * x, use_reentrant=False)

    x = torch.ones(100, requires_grad=True)
    y = compiled(f)(x)
    assert 20 < y.count_nonzero() < 80
    assert_close(torch.autograd.grad(y.sum(), x)[0], 2 * y)


SCRIPT = """
import os, sys, torch
torch.set_num_threads(2)
x = torch.randn(600, 600)
torch.compile(torch.cos, backend="eager")(x)
assert not any(name.startswith("hlox") for name in sys.modules)
def f(x):
    return (x @ x).tanh()
f = torch.compile(f, backend="hlox")
f(x)
from hlox._runtime import shared
assert "openmp" in shared._LOADED and "pool" not in shared._LOADED and "jax" not in sys.modules
torch.testing.assert_close(f(x), (x @ x).tanh(), rtol=0, atol=1e-3)
"""


def test_a_script_uses_one_pool_and_gets_a_profile_by_its_lines(tmp_path, monkeypatch):
    monkeypatch.setenv("HLOX_PROFILE", "1")
    monkeypatch.delenv("HLOX_NUM_THREADS", raising=False)
    (script := tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "1 compilations" in done.stderr and "2 calls" in done.stderr
    assert "script.py:8 dot" in done.stderr


def test_one_hot_rows_are_not_scattered(compilations):
    one_hot = compiled(lambda labels: torch.zeros(3, 5).scatter(1, labels, -1.0))
    labels = torch.tensor([[4], [0], [2]])
    assert_close(one_hot(labels), torch.zeros(3, 5).scatter(1, labels, -1.0))
    assert "scatter" not in str(compilations[0])
    with pytest.raises(IndexError, match="outside an axis of size 5"):
        one_hot(labels + 1)
    for others in (labels[:2], torch.tensor([[4, 1], [0, 3], [2, 2]])):
        assert_close(one_hot(others), torch.zeros(3, 5).scatter(1, others, -1.0))


SLICES = {
    "one of three": (lambda x: x.view(64, 3, 2, 200)[:, 2].transpose(0, 1), True),
    "in two axes, with a unit one": (lambda x: x.view(64, 1, 6, 200)[1:, :, 1:5, 3:], True),
    "across the ends of rows": (lambda x: x.view(-1)[900:-300].view(63, 1200)[:, :600], False),
    "with no whole last row": (
        lambda x: x.new(76200).copy_(x.view(-1)[600:]).unfold(0, 600, 1200),
        False,
    ),
    "every other element": (lambda x: x[:, ::2], False),
    "overlapping": (lambda x: x.view(-1).unfold(0, 1200, 600), False),
    "strides that do not divide": (lambda x: x.as_strided((64, 2, 300), (1200, 700, 1)), False),
    "repeated": (lambda x: x[:, None, :600].expand(64, 2, 600), False),
}


@pytest.mark.parametrize(("cut", "is_in_place"), SLICES.values(), ids=SLICES)
def test_a_slice_is_read_where_it_lies(cut, is_in_place, compilations):
    x = cut(torch.randn(64, 1200))
    assert_close(compiled(lambda x: x * 2)(x), x * 2)
    assert (compilations[0].parameter_shapes[0].size > x.numel()) == is_in_place


def test_a_slice_may_move_and_be_written(compilations):
    x, double = torch.randn(64, 1200), compiled(lambda x: x * 2)
    for start in (400, 0, 800):
        assert_close(double(x[:, start : start + 400]), x[:, start : start + 400] * 2)
    assert len(compilations) == 1
    wanted = torch.cat([x[:, :400] + x[:, 400:800], x[:, 400:]], 1)
    compiled(lambda a, b: a.add_(b))(x[:, :400], x.clone()[:, 400:800])
    assert_close(x, wanted)
