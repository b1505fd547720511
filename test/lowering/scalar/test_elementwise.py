"""Exact ops and conversions against the reference: on every value of the small types."""

import contextlib
import platform

import numpy as np
import pytest

from hlox_dialect import ops, reference
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import BF16, ELEMENT_TYPES, F16, F32, PRED, element_type
from hlox_dialect.errors import InvalidArgument
from support import assert_same, constant, function_of, random_array, run_compiled

REAL = [t for t in ELEMENT_TYPES.values() if not t.is_complex]
BASELINE = "x86-64-v2" if platform.machine() == "x86_64" else None
UNARY = [
    "abs", "negate", "sign", "not", "popcnt", "count_leading_zeros", "floor", "ceil", "sqrt",
    "round_nearest_afz", "round_nearest_even", "is_finite",
]  # fmt: skip
BINARY = [
    "add", "subtract", "multiply", "mulhi", "divide", "remainder", "maximum", "minimum", "and",
    "or", "xor", "shift_left", "shift_right_logical", "shift_right_arithmetic", "next_after",
]  # fmt: skip


@pytest.fixture(autouse=True)
def _quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def from_bits(patterns, t):
    return np.array([int(p) % 2**t.bits for p in patterns], f"u{t.itemsize}").view(t.dtype)


def edges(t):
    if t.is_float:
        return np.array([0, -0.0, 1, -1, 0.5, -2.5, np.inf, -np.inf, np.nan]).astype(t.dtype)
    top = 2 ** (t.bits - 1)
    return from_bits([0, 1, -1, 2, -2, 3, top, top - 1, t.bits, t.bits - 1, 64, 65], t)


def values(t):
    """Every value of a small type. Of a large one, those around the ties of the smaller floats."""
    if t.bits <= 16:
        return np.arange(2**t.bits, dtype=f"u{t.itemsize}").view(t.dtype)
    if t.is_integer:
        ties = [m << k for m in (1, 3, 257, 259, 2049, 2**24 + 1) for k in range(t.bits)]
        return from_bits([s * (tie + d) for tie in ties for d in (-1, 0, 1) for s in (1, -1)], t)
    grid = np.unique(np.hstack([values(F16).astype("f8"), values(BF16).astype("f8")]))[::7]
    ties = np.hstack(
        [edges(t), grid, grid * (1 + 2**-8), grid * (1 + 2**-11), 2.0 ** np.arange(66)]
    )
    ties = ties.astype(t.dtype)
    return np.hstack([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])


def pairs(t):
    few = values(t) if t.bits <= 8 else np.hstack([edges(t), random_array(f"{t}[90]")])
    return few.repeat(few.size), np.tile(few, few.size)


def splat(value, like):
    scalar = constant(value, like.shape.element_type)
    return ops.broadcast(scalar, sizes=like.shape.dims, dimensions=())


def accepted(names, *operands):
    nodes = []
    for name in names:
        with contextlib.suppress(InvalidArgument):
            nodes.append(OPS[name](*operands))
    return nodes


def check(body, *arguments, **options):
    function = function_of(body, *arguments)
    actual = run_compiled(function, *arguments, **options)
    expected = reference.evaluate(function, arguments)
    for node, got, want in zip(function.root.operands, actual, expected, strict=True):
        # In a type with no NaN, an invalid operation gives a zero of either sign.
        signed_zeros = node.op == "convert" or node.shape.element_type.bits >= 8
        assert_same(got, want, signed_zeros=signed_zeros, what=f"{node} {node.attrs}")


@pytest.mark.parametrize("t", REAL, ids=str)
def test_unary_ops_and_conversions(t):
    def body(x):
        targets = REAL if t.bits >= 16 else [PRED, *map(element_type, ("s4", "u32", "bf16", "f64"))]
        nodes = accepted(UNARY, x) + [ops.convert(x, to=to) for to in targets]
        formats = [(5, 10), (8, 7), (2, 1), (4, 0), (11, 52)] if t.is_float else []
        return nodes + [
            ops.reduce_precision(x, exponent_bits=e, mantissa_bits=m) for e, m in formats
        ]

    check(body, values(t))


@pytest.mark.parametrize("t", REAL, ids=str)
def test_binary_ops(t):
    def body(x, y):
        return accepted(BINARY + ["power"] * t.is_integer, x, y) + [
            ops.compare(x, y, direction=direction, total_order=total_order)
            for direction in ("NE", "LT", "GE")
            for total_order in {False, t.is_float}
        ]

    check(body, *pairs(t))


@pytest.mark.parametrize("name", ["f16", "bf16", "f32", "f64"])
def test_half_floats_without_hardware_conversions(name):
    def body(x):
        halves = [ops.convert(x, to=to) for to in (F16, BF16)]
        return [*halves, *(ops.convert(ops.multiply(h, ops.add(h, h)), to=F32) for h in halves)]

    check(body, values(element_type(name)), target_cpu=BASELINE)


@pytest.mark.parametrize("name", ["s4", "u8", "s32", "u64", "bf16", "f32"])
def test_constant_operands_keep_the_edge_cases(name):
    t = element_type(name)
    names = (
        ["maximum", "minimum"] if t.is_float else ["divide", "remainder", "power", *BINARY[-4:-1]]
    )
    check(lambda x: [OPS[op](x, splat(c, x)) for op in names for c in edges(t)], pairs(t)[1][:199])


@pytest.mark.parametrize("name", ["u8", "u32"])
def test_rotations_by_any_count(name):
    t = element_type(name)

    def body(x, n):
        counts = [n, *(splat(c, x) for c in (0, 3, t.bits))]
        return [
            ops.or_(ops.shift_left(x, c), ops.shift_right_logical(x, ops.subtract(splat(w, x), c)))
            for c in counts
            for w in (t.bits, t.bits - 1)
        ]

    check(body, random_array(f"{t}[71]"), from_bits(range(-3, 68), t))


def test_an_integer_rounds_once_on_its_way_to_bf16():
    x = np.array([2**60 + 2**52 + 1, 2**60 + 2**52], np.int64)
    result = run_compiled(function_of(lambda x: ops.convert(x, to=BF16), x), x)
    assert result.astype("f8").tolist() == [2**60 + 2**53, 2**60]


def test_a_product_is_rounded_before_it_is_added():
    x, y = np.full(19, 1 + 2**-12, "f4"), np.full(19, -1 - 2**-11, "f4")
    function = function_of(lambda x, y: ops.add(ops.multiply(x, x), y), x, y)
    assert not run_compiled(function, x, y).any()
