import itertools

import numpy as np
import pytest

from graph_passes import check_passes, core_form, run_core_form
from hlox_dialect import ops, reference
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import C64, C128, F32, PRED, S32
from hlox_dialect.ops import ConvDims, Window
from hlox_dialect.shape import Shape
from hlox_lowering.graph.tensor import Tensor, loop
from support import constant, function_of, random_array, reducer

#: These are accurate in each part; the rest only relative to the magnitude.
BY_PART = [
    "abs",
    "sign",
    "sqrt",
    "rsqrt",
    "exponential",
    "log",
    "sine",
    "cosine",
    "tan",
    "sinh",
    "cosh",
    "tanh",
]
BY_PART += ["asin", "acos", "atan", "asinh", "acosh", "atanh", "log2"]
BY_MAGNITUDE = ["cbrt", "exponential_minus_one", "log_plus_one", "logistic", "exp2"]


def grid(dtype, *extra):
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal * 4, info.tiny, 1e-20, 1e-5, 0.6, 0.8, 1, 1.5, 30, 1e20]
    sizes = np.array([*sizes, info.max, *extra], info.dtype)
    pairs = np.array(list(itertools.product([*sizes, *-sizes], repeat=2)))
    return pairs.view(dtype)[:, 0]


def both_ways(name, *arguments):
    function = function_of(OPS[name], *arguments)
    (actual,) = run_core_form(function, arguments, core_form(function))
    return actual, reference.evaluate(function, arguments)


def assert_within_ulps(actual, expected, scale, ulps, inputs):
    with np.errstate(all="ignore"):
        allowed = ulps * np.spacing(np.minimum(abs(scale), np.finfo(actual.dtype).max / 2))
        is_same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
        wrong = ~(is_same | (abs(actual - expected) <= allowed))
    assert not wrong.any(), (wrong.sum(), inputs[wrong][:4], actual[wrong][:4], expected[wrong][:4])


@pytest.mark.parametrize(("dtype", "ulps"), [(np.complex64, 1), (np.complex128, 4)])
@pytest.mark.parametrize("name", BY_PART)
def test_each_part_over_the_whole_range(name, dtype, ulps):
    special = () if name in ("sign", "rsqrt") else (np.inf, np.nan)
    z = grid(dtype, 710, *special)
    z = np.concatenate(
        [z[z != 0] if name == "rsqrt" else z, random_array(Shape.array(dtype, [500]))]
    )
    actual, expected = both_ways(name, z)
    for part in (np.real, np.imag):
        got, want = part(actual), part(expected)
        # C leaves open the sign of an infinity beside a NaN.
        got, want = (np.where(np.isnan(expected), abs(x), x) for x in (got, want))
        assert_within_ulps(got, want, want, ulps, z)


@pytest.mark.parametrize(("dtype", "ulps"), [(np.complex64, 1), (np.complex128, 16)])
@pytest.mark.parametrize("name", [*BY_MAGNITUDE, "divide", "power", "atan2"])
def test_functions_of_ordinary_values(name, dtype, ulps):
    arguments = [
        random_array(Shape.array(dtype, [500]), seed) for seed in range(len(OPS[name].operands))
    ]
    if name in BY_MAGNITUDE:
        arguments[0][:100] *= 1e-12
    actual, expected = both_ways(name, *arguments)
    scale = np.maximum(abs(expected), 1) if name == "atan2" else abs(expected)
    for part in (np.real, np.imag):
        assert_within_ulps(part(actual), part(expected), scale, ulps, arguments[0])


def test_division_at_the_ends_of_the_range():
    huge, tiny, inf = 2.0**1023, 2.0**-1074, np.inf
    cases = [
        (complex(huge, huge), complex(huge, huge), 1),
        (complex(huge, huge), 1 + 1j, huge),
        (complex(3 * tiny, tiny), complex(tiny, tiny), 2 - 1j),
        (1 - 2j, 0j, complex(inf, -inf)),
        (1 + 2j, complex(inf, inf), 0),
        (complex(inf, inf), 1 + 0j, complex(inf, inf)),
    ]
    a, b, expected = np.array(cases).T
    np.testing.assert_array_equal(both_ways("divide", a.copy(), b.copy())[0], expected)


def test_powers_with_exact_values():
    cases = [
        (0, 0, 1),
        (0, 2, 0),
        (1, np.nan, 1),
        (np.nan, 0, 1),
        (2, 10, 1024),
        (np.inf, 2, np.inf),
    ]
    base, exponent, expected = np.array(cases, complex).T
    np.testing.assert_array_equal(both_ways("power", base.copy(), exponent.copy())[0], expected)


def test_order_is_lexicographic():
    values = [complex(*p) for p in itertools.product([-1, 2, np.nan], repeat=2)]
    a, b = np.array(list(itertools.product(values, values)), np.complex64).T
    check_passes(
        lambda a, b: [
            *(ops.compare(a, b, direction=d) for d in ("EQ", "NE", "LT", "LE", "GT", "GE")),
            ops.maximum(a, b),
            ops.minimum(a, b),
        ],
        a.copy(),
        b.copy(),
    )


def test_conversions_and_sources():
    check_passes(
        lambda z, x: [
            *(ops.convert(z, to=type) for type in (C128, F32, S32, PRED)),
            ops.convert(x, to=C64),
            ops.imag(x),
            ops.complex_(ops.imag(z), ops.real(x)),
            ops.iota(shape=z.shape, iota_dimension=0),
            constant([1 + 2j, 3 - 4j], "c64"),
        ],
        np.array([0, 2j, 3.5 - 1j], np.complex64),
        random_array("f32[3]"),
    )


def test_ops_with_callees_and_products():
    add, one = reducer(ops.add, "c64"), constant(1 + 0j, "c64")
    less = function_of(
        lambda i, j, a, b, k, m: ops.compare(a, b, direction="LT"),
        *(f"{type}[]" for type in ("s32", "s32", "c64", "c64", "f32", "f32")),
    )
    labels = ConvDims((0, 1), (0, 1), (0, 1))

    def program(pair, x, indices):
        z, w = (ops.get_tuple_element(pair, index=i) for i in (0, 1))
        contract = {"lhs_contracting_dims": (1,), "rhs_contracting_dims": (1,), "to": C64}
        numbers = ops.iota(shape=x.shape.with_type(S32), iota_dimension=1)
        return [
            pair,
            ops.reduce(z, one, dimensions=(0,), to_apply=reducer(ops.multiply, "c64")),
            ops.reduce_window(z, constant(0, "c64"), window=Window.of((2, 3)), to_apply=add),
            ops.sort(numbers, z, x, dimension=1, is_stable=True, to_apply=less),
            ops.scatter(
                z, indices, w, update_window_dims=(1,), inserted_window_dims=(0,),
                scatter_dims_to_operand_dims=(0,), index_vector_dim=1, to_apply=add,
            ),
            ops.dot(z, w, **contract),
            ops.dot(x, w, **contract),
            (Tensor(z).reshape(1, 15) @ Tensor(z).reshape(15, 1)).node,
            (Tensor(z)[:, None, :2] @ Tensor(z)[:, :4].reshape(3, 2, 2)).node,
            ops.convolution(z, w, window=Window.of(()), dim_labels=labels, to=C64),
            loop(11, lambda i, z, w: [w.along(0, i) - z], [Tensor(z)], [Tensor(w)])[0].node,
            Tensor(z).pad(2j, (1, 0), (0, -1), (1, 0)).node,
        ]  # fmt: skip

    pair, x = random_array("((c64[3,5], c64[2,5]), f32[3,5])", whole=3)
    check_passes(program, pair, x, np.array([2, 2], np.int32))
