import itertools

import numpy as np
import pytest

from hlox_dialect import ops
from hlox_dialect.errors import InvalidArgument
from hlox_lowering.graph.tensor import concatenate, stack
from tracing import check, traced

ENDS = [None, -9, -2, 0, 1, 3, 9]


@pytest.mark.parametrize("spec", ["f32 s 2", "f32 3 2", "f32 u 2", "f32 0 2"])
@pytest.mark.parametrize("step", [None, 2, -1, -3])
def test_slices(spec, step):
    check(*[lambda x: [x[a:b:step] for a in ENDS for b in ENDS]] * 2, spec)


def subscripts(x):
    b, s, _ = x.shape
    return x[-1], x[:, 0, None], x[..., -2], x[1:, b:], x[s - 2 : b], x[::-1, : s - b, ::2]


@pytest.mark.parametrize("compile", [False, True])
def test_subscripts_with_sizes(compile):
    check(subscripts, subscripts, "f32 b s 3", least=1, compile=compile)


def test_an_index_outside_is_refused():
    with pytest.raises(InvalidArgument, match="the index 4 is outside"):
        traced(lambda x: x[4], "f32 s")


def reshapes(x):
    b, s, t, n = x.shape
    shapes = [
        (b * s, t * n), (b, s * t * n), (s, b, t, n), (b, s, n, t), (b, s, 2, t, 2),
        (b * s * t * n,), (b, 1, s, t * 2, 2), (n, b * s * t),
    ]  # fmt: skip
    flat = x.reshape(b * s * t * n)[::-1]
    return [y.reshape(*shape) for shape in shapes for y in (x, flat)]


@pytest.mark.parametrize("spec", ["f32 b s t 4", "f32 s u 3 4", "f32 u 4 s 4", "f32 b 0 s 4"])
def test_reshapes_merge_and_split_bounded_axes(spec):
    check(reshapes, reshapes, spec)


@pytest.mark.parametrize("spec", ["f32 b s 2 4", "f32 s u 1 4"])
def test_reshapes_compile(spec):
    check(*[lambda x: reshapes(x)[1::2]] * 2, spec, compile=True)


def test_rows_that_are_merged_and_parted_again_never_move():
    def layer(x, w, total):
        rows = x.reshape(x.shape[0] * x.shape[1], 5) @ w + w[:1]
        return (rows * rows - total(rows)).reshape(*x.shape[:2], 2)

    def build(x, w):
        return layer(x, w, lambda y: y.reduce(ops.add, 0, 1))

    specs = "f32 b s 5", "f32 5 2"
    check(build, lambda x, w: layer(x, w, lambda y: y.sum(1, keepdims=True)), *specs)
    assert all(x.shape.dims[:1] != (12,) for x in traced(build, *specs).nodes)


def test_rows_that_were_merged_from_other_axes_do_not_mix():
    def build(x, y):
        rows = x.shape[0] * x.shape[1]
        return x.reshape(rows, 2) + y.reshape(rows, 2)

    check(build, build, "f32 s t 2", "f32 t s 2")


def test_broadcasting_and_joining():
    def build(x, y):
        b, s = x.shape
        wide = y.broadcast((b, s, s))
        return wide, x[:, None] * y[:, None], concatenate([x, x[:, 1:], x], 1), stack([y, y], -1)

    def expected(x, y):
        wide = np.broadcast_to(y, (*x.shape, len(y)))
        return wide, x[:, None] * y[:, None], np.hstack([x, x[:, 1:], x]), np.stack([y, y], -1)

    check(build, expected, "f32 b s", "f32 s")
    check(build, expected, "f32 u s", "f32 s", compile=True)


def test_matrix_products():
    lefts, rights = ["s", "2 s", "b 1 2 s", "3 2 s"], ["s", "s 5", "3 s 5", "b 1 s 5", "1 s 5"]
    for a, b in itertools.product(lefts, rights):
        check(*[lambda x, y: x @ y] * 2, f"f32 {a}", f"f32 {b}")
