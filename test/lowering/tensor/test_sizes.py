import operator
import random

import numpy as np
import pytest

from hlox_dialect import reference
from hlox_dialect.element_types import F32, S64
from hlox_dialect.errors import Error, InvalidArgument, Unimplemented
from hlox_lowering.graph.tensor import concatenate, constant, iota, where, zeros
from hlox_lowering.graph.tensor.sizes import larger, smaller, span, substituted
from hlox_lowering.graph.tensor.trace import NeedsValue
from hlox_lowering.graph.tensor.values import from_sizes, known, required, sizes_in
from tracing import check, compiled, traced


def expression(chance, depth):
    """A function of two sizes, and of the min and the max to use."""
    if not depth:
        pick, number = chance.randrange(3), chance.randrange(-4, 7)
        return lambda a, b, *_: (a, b, number)[pick]
    x, y = expression(chance, depth - 1), expression(chance, chance.randrange(depth))
    kind, divisor = chance.randrange(8), chance.choice([-3, 2, 3, 4])
    if kind < 3:
        return lambda *v: (operator.add, operator.sub, operator.mul)[kind](x(*v), y(*v))
    if kind < 5:
        return lambda *v: v[kind - 1](x(*v), y(*v))
    if kind < 7:
        return lambda *v: (operator.floordiv, operator.mod)[kind - 5](x(*v), divisor)
    return lambda *v: x(*v) // v[3](y(*v), 1)


def test_arithmetic_keeps_its_value_and_its_range():
    formulas = [expression(random.Random(seed), 3) for seed in range(150)]
    sizes = []

    def build(x):
        sizes.extend(f(*x.shape, smaller, larger) for f in formulas)
        return from_sizes(sizes)

    function = traced(build, "f32 b s")
    for b, s in np.ndindex(4, 5):
        want = [f(b, s, min, max) for f in formulas]
        assert reference.evaluate(function, [np.zeros((b, s), "f4")]).tolist() == want
        assert all(span(x)[0] <= n <= span(x)[1] for x, n in zip(sizes, want, strict=True))
        values = {"b": b, "s": s}
        assert [substituted(x, lambda y, v=values: v[y.name]) for x in sizes] == want


def test_equal_sizes_are_seen_to_be_equal():
    def build(x):
        b, s, t = x.shape
        assert b * (s + t) * 12 // (b * 4) == 3 * t + 3 * s
        assert b * (s + t) // (s + t) == b
        assert (s // 2 + 1) // 2 == (s + 2) // 4
        assert smaller(s, 512) == s and smaller(larger(s - 1, 0), s) == larger(s - 1, 0)
        assert s != t and s <= 4 and not s < 0
        with pytest.raises(Unimplemented, match="whether s <= 2"):
            s <= 2  # noqa: B015
        return x

    traced(build, "f32 b s t")


def test_ops_on_sizes_are_evaluated():
    def build(x):
        b, s = x.shape
        shape = concatenate([from_sizes(x.shape)[::-1], constant([-1], S64)], 0)
        assert sizes_in(where(shape == -1, 7, shape * 6 / 2)) == [3 * s, 3 * b, 7]
        assert sizes_in((shape.astype(F32) * 2).astype(S64)[:1]) == [2 * s]
        assert known(shape) is None and known(shape[2:] + 3).tolist() == [2]
        assert sizes_in((shape.astype(F32) * 0.5).astype(S64))[0] != s
        with pytest.raises(NeedsValue, match="needs the axes to be constant"):
            required(shape, "the axes")
        return x

    traced(build, "f32 b s")


def test_a_size_from_data_needs_a_bound_and_is_checked_against_it():
    def build(n):
        return iota(sizes_in(n * 2), 0) + zeros(sizes_in(n + n), iota([1], 0).type)

    with pytest.raises(NeedsValue, match="no bound"):
        traced(build, "s64")
    run = compiled(traced(build, "s64", data_bound=7))
    assert run(np.int64(3)).tolist() == list(range(6))
    with pytest.raises(Error, match="past its bound of 7"):
        run(np.int64(4))


def test_a_slice_by_data_is_bounded_by_its_axis():
    function = traced(lambda x, n: x[: sizes_in(n)[0]], "f32 s", "s64")
    x = np.arange(3, dtype="f4")
    for n in (-(2**63), -4, -1, 0, 2, 9, 2**63 - 1):
        assert reference.evaluate(function, [x, np.int64(n)]).tolist() == x[:n].tolist()


def test_sizes_that_must_agree_are_checked():
    run = compiled(
        traced(lambda x, y, z: (x + y, z + constant([1, 2], F32)), "f32 s", "f32 t", "f32 s")
    )
    two, three = np.ones(2, "f4"), np.ones(3, "f4")
    assert [x.tolist() for x in run(two, two, two)] == [[2, 2], [2, 3]]
    for given, message in [
        ((two, two, three), "all axes named s"),
        ((two, three, two), "got s and t"),
        ((three, three, three), "got s and 2"),
    ]:
        with pytest.raises(Error, match=message):
            run(*given)
    with pytest.raises(InvalidArgument, match="got 2 and 3"):
        traced(operator.add, "f32 2", "f32 3")


def test_a_size_is_an_operand():
    check(*[lambda x: x.shape[0] - x / (x.shape[1] + 1)] * 2, "f32 b s")
