"""Arrays that are shorter than their bounds, on their way into a call and out of it."""

import pickle
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hlox
from hlox import lib, ops
from hlox._runtime import runner
from running import built
from support import assert_same, random_array

WHOLE = random_array("s16[7,3,5]", whole=99)
PARTS = [
    WHOLE, WHOLE[:2], WHOLE[:5, :, :1], WHOLE[:1, :, :1], WHOLE[:0], WHOLE[:, :, :0],
    WHOLE[::-1], WHOLE[1::2, ::-1, ::2], np.asfortranarray(WHOLE[:3]),
    np.broadcast_to(WHOLE[0, 0], (2, 3, 5)),
]  # fmt: skip
SCALE, TAIL = np.int16(3), np.float64([1, 2, 4])


@pytest.fixture(scope="module")
def run():
    def body(x, scale, v):
        return ops.tuple([x * scale, lib.reduce_sum(v, 0), -v])

    return hlox.compile(built(body, "s16[<=7,3,<=5]", "s16[]", "f64[<=11]"))


def test_arrays_of_any_size_and_strides_enter_no_python(run, monkeypatch):
    monkeypatch.setattr(runner, "flat_arguments", None)
    results = [run(x, SCALE, TAIL) for x in PARTS]
    for x, result in zip(PARTS, results, strict=True):
        assert_same(result, (x * SCALE, np.float64(7), -TAIL))


def test_other_arguments_give_the_same_results(run):
    for x in PARTS:
        expected = x * SCALE, np.float64(7), -TAIL
        assert_same(run(x.astype(">i2"), 3, [1, 2, 4]), expected)
        assert_same(run.execute([x, SCALE, hlox.Buffer(TAIL)]).to_numpy(), expected)


@pytest.mark.parametrize(
    "wrong", ["s16[8,3,5]", "s16[2,2,5]", "s16[2,3,6]", "s16[2,3]", "u16[2,3,5]"]
)
def test_an_array_that_does_not_fit_is_refused(run, wrong):
    with pytest.raises(hlox.InvalidArgument, match=r"parameter 0: want s16\[<=7,3,<=5\]"):
        run(random_array(wrong), SCALE, TAIL)


def test_sizes_cannot_be_passed_as_arguments(run):
    with pytest.raises(hlox.InvalidArgument, match="takes 3 parameters, but 6"):
        run(WHOLE, np.int32(7), np.int32(5), SCALE, TAIL, np.int32(3))


def test_calls_keep_no_references(run):
    x = WHOLE[:2]
    before = sys.getrefcount(x), sys.getrefcount(x.dtype)
    for _ in range(10):
        run(x, SCALE, TAIL)
    assert (sys.getrefcount(x), sys.getrefcount(x.dtype)) == before


def test_stored_results_show_no_old_memory(run):
    run(WHOLE, SCALE, np.ones(11))
    arguments = [WHOLE[:2, :, :3], SCALE, TAIL]
    buffer = run.execute_to_buffer(arguments)
    expected = np.zeros_like(WHOLE)
    expected[:2, :, :3] = arguments[0] * SCALE
    for stored in (run.execute(arguments), buffer.to_literal()):
        assert_same(stored[0].data, expected.ravel())
        assert not stored[2].data[3:].any()
    assert_same(pickle.loads(pickle.dumps(buffer))._literal[0].data, expected.ravel())


def test_threads_copy_their_arguments_apart_and_only_once_allocate():
    total = hlox.compile(built(lambda x: lib.reduce_sum(x, 0), "s32[<=20011,37]"), threads=1)

    def sums(value):
        x = np.full((5003 + value, 37), value, "i4")
        return all((total(x) == len(x) * value).all() for _ in range(50))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(sums, range(4)))
    x = np.ones((13, 37), "i4")
    tracemalloc.start()
    total(x), total.execute([x])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20011 * 37
