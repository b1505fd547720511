import numpy as np
import pytest

from hlox_dialect import ops
from hlox_dialect.element_types import F32, S64
from hlox_dialect.errors import Error, InvalidArgument
from hlox_lowering.graph.tensor import constant
from hlox_lowering.graph.tensor.indexing import (
    index,
    nonzero,
    put_along,
    take,
    take_along,
    updated_at,
)
from tracing import check, compiled, traced

ALL = slice(None)
#: For an array `b s 3`, from indices `t` of -1 and 0, and a mask `b s`.
KEYS = [
    lambda i, m: (i,),
    lambda i, m: (ALL, i),
    lambda i, m: (i, ALL, i),
    lambda i, m: (ALL, i[:, None], i + 2),
    lambda i, m: (None, slice(1, None), i, None, -1),
    lambda i, m: (..., slice(None, None, -2), i),
    lambda i, m: (0, ALL, i),
    lambda i, m: (m,),
    lambda i, m: (m, slice(1, 3)),
    lambda i, m: (ALL, m[0]),
    lambda i, m: (-1, slice(1, None)),
    lambda i, m: (ALL, slice(None, None, 2), None, slice(2, 0, -1)),
    lambda i, m: (...,),
]
SPECS = "f32 b s 3", "f32 2"


def traced_key(key, x, y):
    return key(-(y > 0).astype(S64), x[..., 0] > 0)


def numpy_key(key, x, y):
    return key(-(y > 0).astype(int), x[..., 0] > 0)


@pytest.mark.parametrize("key", KEYS)
def test_reading(key):
    def build(x, y):
        return index(x, traced_key(key, x, y))

    check(build, lambda x, y: x[numpy_key(key, x, y)], *SPECS, least=1)


@pytest.mark.parametrize("key", KEYS)
def test_updating(key):
    def build(x, y):
        at = traced_key(key, x, y)
        return updated_at(x, at, index(x, at) * 2, ops.add), updated_at(x, at, constant(7, F32))

    def expected(x, y):
        at, added, written = numpy_key(key, x, y), x.copy(), x.copy()
        np.add.at(added, at, x[at] * 2)
        written[at] = 7
        return added, written

    check(build, expected, *SPECS, least=1, compile=key in KEYS[2::5])


def test_along_an_axis():
    def build(x):
        i = (x[:, 1:] > 0).astype(S64)
        return take_along(x, i, 1), put_along(x, i, x[:, 1:], -1, ops.add), *nonzero(x > 1)

    def expected(x):
        i, put = (x[:, 1:] > 0).astype(int), x.copy()
        np.add.at(put, (np.arange(len(x))[:, None], i), x[:, 1:])
        return np.take_along_axis(x, i, 1), put, *np.nonzero(x > 1)

    check(build, expected, "f32 b s")
    check(build, expected, "f32 b s", compile=True)


def test_an_index_out_of_range_fails():
    run = compiled(traced(lambda x, i: take(x, i, 0), "f32 s", "s64 2"))
    x = np.float32([4, 5, 6])
    assert run(x, np.int64([-3, 2])).tolist() == [4, 6]
    for bad in (3, -4, 2**32):
        with pytest.raises(Error, match="an index is outside an axis of size s"):
            run(x, np.int64([0, bad]))
    with pytest.raises(InvalidArgument, match="outside an axis of size 3"):
        traced(lambda x: take(x, constant([-1], S64), 0, wraps=False), "f32 3")
