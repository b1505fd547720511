import itertools

import numpy as np
import pytest

from hlox_dialect import ops, reference
from hlox_dialect.element_types import S32, element_type
from hlox_dialect.errors import Error
from hlox_lowering.graph.tensor import constant, iota, networks, reductions, windows, zeros
from hlox_lowering.graph.tensor.control import cond, while_loop
from hlox_lowering.graph.tensor.einsum import einsum
from hlox_lowering.graph.tensor.indexing import take
from hlox_lowering.graph.tensor.promotion import common_type
from hlox_lowering.graph.tensor.resizing import LINEAR, resampled
from hlox_lowering.graph.tensor.windows import Sliding
from tracing import check, compiled, traced


def test_types_meet_as_in_numpy_within_a_kind():
    for names in ("pred s8 u8 s16 u16 s32 u32 s64 u64", "f16 f32 f64 c64 c128"):
        for pair in itertools.product(map(element_type, names.split()), repeat=2):
            assert common_type(pair).dtype == np.promote_types(*(x.dtype for x in pair))
    for names in ("s64 f16 f16", "bf16 f16 f32", "f8e5m2 bf16 bf16"):
        *given, wanted = map(element_type, names.split())
        assert common_type(given) is wanted


@pytest.mark.parametrize("compile", [False, True])
def test_reductions_and_orders(compile):
    def build(x):
        ties = x.astype(S32)
        return (
            reductions.mean(x, (0, -1), keep=True),
            reductions.reduced(ops.maximum, x, 1),
            reductions.arg_extreme(ties, 1)[1],
            reductions.arg_extreme(ties, 0, largest=False, last=True)[1],
            reductions.cumulative(ops.add, x, 1, reverse=True, exclusive=True),
            reductions.cumulative(ops.multiply, x, 0),
            reductions.sort(ties, 1, descending=True)[1],
            reductions.top_k(x, x.shape[0] - 1, 0, largest=False)[0],
        )

    def expected(x):
        ties = x.astype(int)
        return (
            x.mean(keepdims=True),
            x.max(1),
            ties.argmax(1),
            len(x) - 1 - ties[::-1].argmin(0),
            x[:, ::-1].cumsum(1)[:, ::-1] - x,
            x.cumprod(0),
            np.argsort(-ties, 1, kind="stable"),
            np.sort(x, 0)[:-1],
        )

    check(build, expected, "f32 b s", least=1, compile=compile)


def test_a_nan_is_the_greatest():
    def build(x):
        extremes = (reductions.arg_extreme(x, 0, largest=side)[1] for side in (True, False))
        return *extremes, reductions.sort(x, 0)[1], reductions.top_k(x, 2, 0)[1]

    x = np.float32([1, -np.nan, np.inf, np.nan, 0])
    got = reference.evaluate(traced(build, "f32 5"), [x])
    assert [y.tolist() for y in got] == [1, 1, [4, 0, 2, 1, 3], [1, 3]]


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_padding(mode):
    check(
        lambda x: windows.pad(x, [x.shape[1], 2], [0, 5], mode),
        lambda x: np.pad(x, [(x.shape[1], 0), (2, 5)], mode),
        "f32 b s",
        least=1,
    )


def taps(x, sliding, fill):
    """The windows of the last axis."""
    (size,), (stride,), (gap,), (low,), (high,) = sliding
    padded = np.pad(x, [(0, 0), (0, 0), (low, high)], constant_values=fill)
    count = max((padded.shape[-1] - (size - 1) * gap - 1) // stride + 1, 0)
    return padded[..., np.arange(count)[:, None] * stride + np.arange(size) * gap]


@pytest.mark.parametrize(
    "slide",
    [
        lambda x: Sliding([3], [2], [1], [0], [0]).same(x.shape[2:]),
        lambda x: Sliding([3], [2], [1], [1], [0]).rounded_up(),
        lambda x: Sliding([3], [1], [2], [2], [2]),
    ],
)
def test_windows(slide):
    def build(x, w):
        return (
            windows.convolution(x, w, slide(x)),
            windows.average_pool(x, slide(x)),
            *windows.max_pool_with_indices(x, slide(x)),
        )

    def expected(x, w):
        places = taps(x * 0 + np.arange(x.shape[2]), slide(x), -1)
        greatest = taps(x, slide(x), -np.inf).argmax(-1)[..., None]
        return (
            np.einsum("bcst,oct->bos", taps(x, slide(x), 0), w),
            np.nanmean(taps(x, slide(x), np.nan), -1),
            taps(x, slide(x), -np.inf).max(-1),
            np.take_along_axis(places, greatest, -1)[..., 0],
        )

    check(build, expected, "f32 b 2 s", "f32 5 2 3", least=1)


def test_transposed_convolution_and_adaptive_pooling():
    def build(x, w):
        spread = windows.transposed_convolution(x, w, Sliding([3], [2], [1], [1], [0]), groups=2)
        return (
            spread,
            windows.adaptive_pool(None, x, [3]),
            windows.adaptive_pool(ops.maximum, x, [1]),
        )

    def expected(x, w):
        n = x.shape[2]
        spread = np.zeros((1, 2, 2 * n + 1))
        for tap in range(3):
            spread[..., tap : tap + 2 * n : 2] += x * w[:, :, tap]
        bins = [x[..., i * n // 3 : -(-(i + 1) * n // 3)].mean(-1) for i in range(3)]
        return spread[..., 1:], np.stack(bins, -1), x.max(-1, keepdims=True)

    check(build, expected, "f32 1 2 s", "f32 2 1 3", least=1, compile=True)


def test_interpolation():
    check(
        lambda x, places: resampled(x, 0, places, LINEAR),
        lambda x, places: np.interp(places, np.arange(len(x)), x),
        "f32 s",
        "f32 7",
        least=1,
    )


def test_attention_with_shared_keys():
    def build(q, k):
        grid = [q.shape[2], k.shape[2]]
        return networks.attention(q, k, k + 1, iota(grid, 0) > iota(grid, 1))

    def expected(q, k):
        k = k.repeat(2, 1)
        scores = np.einsum("bhsd,bhtd->bhst", q, k, dtype=float) / np.sqrt(3)
        powers = np.tril(np.exp(scores), -1)
        return powers / np.maximum(powers.sum(-1, keepdims=True), 1e-300) @ (k + 1)

    check(build, expected, "f32 2 4 s 3", "f32 2 2 t 3")


def test_einsum_on_bounded_axes():
    check(
        lambda *xs: einsum("bss,sb->b", *xs),
        lambda *xs: np.einsum("bss,sb->b", *xs),
        "f32 b s s",
        "f32 s 1",
    )


def test_branches_and_loops_use_what_is_around_them():
    def build(x, y):
        doubled = x * 2
        (chosen,) = cond(y > 0, lambda: [doubled[1:]], lambda: [zeros([2], x.type) + x.shape[0]])
        count, grown = while_loop(
            lambda i, _: i < x.shape[0],
            lambda i, z: [i + 1, z + doubled + iota(x.shape, 0, x.type)],
            [constant(0, S32), x],
        )
        return chosen, cond(y < 0, lambda: [doubled], lambda: [x])[0] + x, count, grown

    def expected(x, y):
        chosen = x[1:] * 2 if y > 0 else np.full(2, len(x))
        return chosen, x * (2 + (y < 0)), len(x), x + len(x) * (2 * x + np.arange(len(x)))

    check(build, expected, "f32 s", "f32", compile=True)


def test_a_check_in_a_branch_applies_only_if_it_runs():
    def build(x, i):
        return cond(i < 9, lambda: [take(x, i, 0)], lambda: [x[0]])

    run, x = compiled(traced(build, "f32 2", "s32")), np.float32([4, 5])
    assert [run(x, np.int32(i)) for i in (1, 9)] == [5, 4]
    with pytest.raises(Error, match="an index is outside"):
        run(x, np.int32(2))
