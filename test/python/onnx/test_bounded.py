"""One build for all sizes, and sizes that depend on data."""

import numpy as np
import pytest

import hlox
from onnx_models import assert_agrees, loaded, model_of, normal


def built(model, folder, *shapes, **options):
    return hlox.compile(loaded(model, folder, shapes=shapes, **options))


def test_arithmetic_on_shapes_leaves_no_ops(tmp_path):
    model = model_of(
        """g (float[b, s, 4] x) => (float[b, 2, s, 3] y)
        <int64[1] rest = {-1}, int64[1] four = {4}, int64[2] heads = {2, 3}> {
            outer = Shape<end = 2>(x)
            flat = Concat<axis = 0>(rest, four)  rows = Reshape(x, flat)
            wide = Gemm(rows, w, bias)
            apart = Concat<axis = 0>(outer, heads)  split = Reshape(wide, apart)
            y = Transpose<perm = [0, 2, 1, 3]>(split)
        }""",
        w=normal(4, 6),
        bias=normal(6),
    )
    computation = loaded(model, tmp_path, shapes=["f32[<=3,<=5,4]"])
    assert not {"gather", "concatenate"} & {x.op for x in computation._function.nodes}
    run = hlox.compile(computation)
    for sizes in [(1, 1), (2, 3), (3, 5)]:
        assert_agrees(run, model, normal(*sizes, 4))
    with pytest.raises(hlox.Error, match="s must be at least 1"):
        run(normal(1, 0, 4))


def test_a_cache_may_be_empty(tmp_path):
    model = model_of(
        """g (float[past, 2] cache, float[new, 2] x) => (float[all, 2] present, float[new, 2] y) {
            present = Concat<axis = 0>(cache, x)
            start = Shape<end = 1>(cache)  end = Shape<end = 1>(present)
            rows = Slice(table, start, end)  y = Add(x, rows)
        }""",
        table=normal(9, 2),
    )
    run = built(model, tmp_path, "f32[<=5,2]", "f32[<=4,2]")
    for past, new in [(0, 4), (4, 1), (5, 4)]:
        assert_agrees(run, model, normal(past, 2), normal(new, 2))


def test_images_of_any_size(tmp_path):
    model = model_of(
        """g (float[1, 2, h, w] x) => (float[1, 3, a, b] y) <float[4] scales = {1, 1, 2, 1.5}> {
            a = Conv<strides = [2, 2], auto_pad = "SAME_LOWER">(x, kernel)
            b = AveragePool<kernel_shape = [2, 2], strides = [2, 1], ceil_mode = 1,
                pads = [1, 0, 0, 1], count_include_pad = 1>(a)
            y = Resize<mode = "linear">(b, "", scales)
        }""",
        kernel=normal(3, 2, 3, 3),
    )
    run = built(model, tmp_path, "f32[1,2,<=9,<=8]")
    for sizes in [(3, 4), (6, 7), (9, 8)]:
        assert_agrees(run, model, normal(1, 2, *sizes))


def test_recurrence_over_any_length(tmp_path):
    model = model_of(
        """g (float[t, 2, 3] x, int32[2] lengths) => (float[t, 2, 2, 4] y, float[2, 2, 4] h) {
            y, h = LSTM<hidden_size = 4, direction = "bidirectional">(x, w, r, bias, lengths)
        }""",
        w=normal(2, 16, 3),
        r=normal(2, 16, 4),
        bias=normal(2, 32),
    )
    run = built(model, tmp_path, "f32[<=5,2,3]", (2,))
    for lengths in ([1, 1], [2, 4], [5, 3]):
        assert_agrees(run, model, normal(max(lengths), 2, 3), np.int32(lengths))


def test_a_size_from_data_needs_a_bound(tmp_path):
    model = model_of("""g (float[3] x) => (int64[n] y) <int64 zero = {0}, int64 one = {1}> {
        sum = ReduceSum<keepdims = 0>(x)  count = Cast<to = 7>(sum)
        y = Range(zero, count, one) }""")
    with pytest.raises(hlox.Unimplemented, match=r"model\.onnx:3:1: Range: .*data_bound=N"):
        loaded(model, tmp_path)
    run = built(model, tmp_path, (3,), data_bound=6)
    assert_agrees(run, model, np.float32([1, 2, 2]))
    with pytest.raises(hlox.Error, match="past its bound of 6"):
        run(np.float32([3, 2, 2]))


def test_a_loop_that_ends_on_data(tmp_path):
    model = model_of("""g (float x, float limit) => (float last, float[n] all) {
        starts = Less(x, limit)
        last, all = Loop("", starts, x) <body = step (int64 i, bool c, float y)
            => (bool more, float next, float seen) {
            next = Add(y, y)  seen = Identity(y)  more = Less(next, limit)
        }>
    }""")
    with pytest.raises(hlox.Unimplemented, match="data_bound=N"):
        loaded(model, tmp_path)
    run = built(model, tmp_path, (), (), data_bound=5)
    for limit in (2, 9, 32):
        assert_agrees(run, model, np.array(1, "f4"), np.array(limit, "f4"))
    with pytest.raises(hlox.Error, match="more trips than its bound of 5"):
        run(np.float32(1), np.float32(33))


def test_random_numbers_are_new_in_each_run(tmp_path):
    model = model_of("g (float[n] x) => (float[n] y) { y = RandomNormalLike<mean = 5.0>(x) }")
    run = built(model, tmp_path, "f32[<=4096]")
    a, b = run(normal(4000)), run(normal(4000))
    assert a.shape == (4000,) and abs(a.mean() - 5) < 0.1 and abs((a - b).std() - 2**0.5) < 0.1
