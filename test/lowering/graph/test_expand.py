import itertools

import numpy as np
import pytest

from graph_passes import check_passes, core_form, op_counts, run_core_form
from hlox_dialect import ops, reference
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import S32, element_type
from hlox_dialect.errors import Unimplemented
from hlox_dialect.ops import ConvDims, Window
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.tensor import Tensor, loop, stack, where
from support import (
    assert_same,
    check_compiled,
    constant,
    function_of,
    random_array,
    reducer,
    run_compiled,
)


@pytest.mark.parametrize(
    ("source", "to"),
    [
        ("u64[3]", "u8"), ("f32[]", "bf16"), ("s8[3,4]", "f32"), ("f16[4]", "s64"),
        ("u8[5]", "s4"), ("s4[3,4]", "s16"), ("u2[4]", "f8e5m2"), ("s32[0]", "s8"),
        ("c128[3]", "c64"), ("c64[3,2]", "c128"), ("pred[3,2]", "u16"),
    ],
)  # fmt: skip
def test_bitcast_between_widths(source, to):
    check_passes(lambda x: ops.bitcast_convert(x, to=element_type(to)), random_array(source))


def looping_add(a, b):
    """a + b, by a route that cannot become elementwise code."""
    (total,) = loop(9, lambda i, x, y: [where(i == 4, x + y, x)], [Tensor(a)], [Tensor(b)])
    return total.node


def add_through_arrays(a, b):
    pair = stack([Tensor(b), Tensor(a)], 0).reverse(0)
    doubled = function_of(lambda x: ops.add(x, x), a.shape)
    same = function_of(lambda x: x, a.shape)
    total = pair.reduce(ops.add, 0, 0)[0] + pair.along(0, Tensor(a))[0] * 0
    never = (Tensor(a) > 1000).node
    return ops.conditional(never, total.node, total.node, branch_computations=(doubled, same))


@pytest.mark.parametrize("body", [add_through_arrays, looping_add])
def test_callees_that_are_not_elementwise_code(body):
    add, zero = function_of(body, "s32[]", "s32[]"), constant(0, "s32")
    window = Window.of((2, 2), stride=(1, 2), pad_low=(1, 0), rhs_dilate=(2, 1))
    core = check_passes(
        lambda x: [
            ops.map_(x, ops.negate(ops.multiply(x, x)), to_apply=add),
            ops.reduce(x, zero, dimensions=(1,), to_apply=add),
            ops.reduce_window(x, zero, window=window, to_apply=add),
        ],
        random_array("s32[3,5]", whole=9),
    )
    assert ("while" in op_counts(core)) == (body is looping_add)


def test_comparator_with_a_loop_is_refused():
    less = function_of(lambda a, b: (Tensor(looping_add(a, b)) < 0).node, "s32[]", "s32[]")
    with pytest.raises(Unimplemented, match=r"'hlo\.sort' op calls .* elementwise code"):
        core_form(function_of(lambda x: ops.sort(x, dimension=0, to_apply=less), "s32[4]"))


@pytest.mark.parametrize(("length", "is_reverse"), [(0, False), (11, False), (11, True)])
def test_scan(length, is_reverse):
    step = function_of(
        lambda x, y, carry: [ops.subtract(x, carry), y, ops.add(ops.multiply(x, y), carry)],
        *["s32[3]"] * 3,
    )
    check_passes(
        lambda *xs: ops.scan(*xs, dimension=1, num_carries=1, is_reverse=is_reverse, to_apply=step),
        *random_array(f"(s32[3,{length}], s32[3,{length}], s32[3])"),
    )


@pytest.mark.parametrize("is_reverse", [False, True])
@pytest.mark.parametrize(("op", "type"), [("add", "s32"), ("maximum", "u8"), ("add", "f32")])
def test_cumulative_scan_needs_no_loop(op, type, is_reverse):
    step = function_of(lambda x, carry: [OPS[op](carry, x)] * 2, *[f"{type}[3]"] * 2)
    start = ops.broadcast(constant(0 if type == "f32" else 7, type), sizes=(3,), dimensions=())
    core = check_passes(
        lambda x: ops.scan(
            x, start, dimension=0, num_carries=1, is_reverse=is_reverse, to_apply=step
        ),
        random_array(f"{type}[13,3]", whole=50),
    )
    assert "while" not in op_counts(core)


@pytest.mark.parametrize(
    ("window", "absent"),
    [
        (Window.of((2, 3), stride=(2, 3)), {"while", "scatter"}),
        (Window.of((3, 3), stride=(2, 2), pad_low=(1, 4), pad_high=(1, 0)), {"while", "scatter"}),
        (
            Window.of((2, 1), stride=(3, 4), pad_low=(-2, 0), rhs_dilate=(2, 1)),
            {"while", "scatter"},
        ),
        (Window.of((7, 6), pad_high=(2, 0)), set()),
        (Window.of((7, 6), stride=(7, 6)), {"scatter"}),
        (Window.of((2, 2), lhs_dilate=(3, 1)), {"while"}),
        (Window.of((12, 2)), {"while", "scatter"}),
    ],
)
def test_select_and_scatter(window, absent):
    x = random_array("f32[11,7]", whole=2)
    x[3, 4] = np.nan
    select = function_of(lambda a, b: ops.compare(a, b, direction="GE"), "f32[]", "f32[]")
    add, start = reducer(ops.add, "f32"), constant(0.5, "f32")
    pooled = ops.reduce_window(constant(x), start, window=window, to_apply=add)
    core = check_passes(
        lambda x, y: ops.select_and_scatter(x, y, start, window=window, select=select, scatter=add),
        x,
        random_array(pooled.shape, whole=99),
    )
    assert not absent & set(op_counts(core))


@pytest.mark.parametrize("batch", [3, 6])
@pytest.mark.parametrize("seed", range(6))
def test_batch_groups(batch, seed):
    rng = np.random.default_rng(seed)
    labels = ConvDims(*(tuple(rng.permutation(4).tolist()) for _ in range(3)))
    window = Window((5, 4), (1, 2), (1, -1), (0, 2), (1, 2), (1, 2), (seed % 2, 0))
    x = random_array(f"f32[{batch},2,6,5]", whole=9).transpose(np.argsort(labels.input))
    kernel = random_array("f32[6,2,5,4]", whole=9).transpose(np.argsort(labels.kernel))
    attrs = {"window": window, "dim_labels": labels, "to": element_type("f32")}
    core = check_passes(lambda x, k: ops.convolution(x, k, batch_group_count=3, **attrs), x, kernel)
    assert ("convolution" in op_counts(core)) == (batch == 6)


@pytest.mark.parametrize("sizes", [[2, 0, 3], [[2, 0, 3], [1, 4, 1]]])
def test_ragged_dot(sizes):
    attrs = {"lhs_batch_dims": (0,), "lhs_contracting_dims": (2,), "to": S32}
    check_passes(
        lambda a, b, c, sizes: [
            ops.ragged_dot(
                a, b, sizes, rhs_batch_dims=(1,), rhs_contracting_dims=(2,),
                lhs_ragged_dims=(1,), rhs_group_dims=(0,), **attrs,
            ),
            ops.ragged_dot(
                a, c, sizes, rhs_batch_dims=(2,), rhs_contracting_dims=(0,),
                lhs_ragged_dims=(2,), **attrs,
            ),
        ],
        *random_array("(s32[2,7,6], s32[3,2,6,4], s32[6,5,2])"),
        np.array(sizes, np.int32),
    )  # fmt: skip


@pytest.mark.parametrize(("algorithm", "words"), [("three_fry", 2), ("philox", 2), ("default", 3)])
def test_random_bits(algorithm, words):
    shapes = map(Shape.parse, ["u32[]", "u32[3,5,3]", "u8[3,4,2]", "u64[5]", "f16[7]", "s32[0,3]"])
    check_passes(
        lambda state: [ops.rng_bit_generator(state, shape=s, algorithm=algorithm) for s in shapes],
        np.array([0x123456789ABCDEF, 2**64 - 3, 5][:words], np.uint64),
    )


@pytest.mark.parametrize(
    "length", [(1,), (2,), (33,), (61,), (131,), (262,), (1024,), (1155,), (6, 5), (3, 1, 4), (0,)]
)
def test_fft(length):
    def transforms(z, x):
        half = Tensor(z)[..., : length[-1] // 2 + 1].node
        inputs = {"FFT": z, "IFFT": z, "RFFT": x, "IRFFT": half}
        return [ops.fft(y, fft_type=kind, fft_length=length) for kind, y in inputs.items()]

    shapes = [Shape.array(type, (3, *length)) for type in ("c128", "f64")]
    check_passes(transforms, *map(random_array, shapes), atol=4e-15 * np.prod(length) ** 0.5)


@pytest.mark.parametrize("length", [(1,), (2,), (8,), (9,), (262,), (4, 6), (3, 4), (2, 3, 5)])
@pytest.mark.parametrize("junk", [np.nan, np.inf, 1e300])
def test_irfft_ignores_the_imaginary_parts_of_the_first_and_last_bins(length, junk):
    axes = range(-len(length), 0)
    signal = random_array(Shape.array("f64", (3, *length)))
    spectrum = np.fft.rfftn(signal, length, axes)
    for corner in itertools.product(*([0] if n % 2 else [0, n // 2] for n in length)):
        spectrum.imag[:, *corner] = junk
    if len(length) == 1:
        assert_same(np.fft.irfft(spectrum, *length), signal, atol=1e-13)
    irfft = function_of(lambda z: ops.fft(z, fft_type="IRFFT", fft_length=length), spectrum)
    assert_same(reference.evaluate(irfft, [spectrum]), signal, atol=1e-13)
    assert_same(run_core_form(irfft, (spectrum,), core_form(irfft))[0], signal, atol=1e-13)
    if np.isnan(junk):
        assert_same(run_compiled(irfft, spectrum), signal, atol=1e-13)


def test_long_fft_has_few_stages():
    fft = function_of(lambda z: ops.fft(z, fft_type="FFT", fft_length=(32768,)), "c64[32768]")
    assert op_counts(core_form(fft))["dft"] == 2


@pytest.mark.parametrize("shape", ["f32[2,3,5,5]", "c128[2,37,37]", "f64[1,1]", "f32[0,0]"])
def test_triangular_solve(shape):
    a = random_array(shape)
    a = a / 4 + 2 * np.eye(a.shape[-1], dtype=a.dtype)

    def solves(a, b):
        flags = itertools.product(
            (False, True), (False, True), ("NO_TRANSPOSE", "TRANSPOSE", "ADJOINT")
        )
        return [
            ops.triangular_solve(
                a, (Tensor(b)[..., :3] if left else Tensor(b)[..., :3, :]).node,
                left_side=left, lower=lower, transpose_a=transpose, unit_diagonal=i % 5 == 0,
            )
            for i, (left, lower, transpose) in enumerate(flags)
        ]  # fmt: skip

    check_passes(solves, a, random_array(shape, 1), rtol=1e-12 if a.itemsize > 4 else 2e-7)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("shape", ["f64[3,5,5]", "c128[3,35,35]", "f64[3,1,1]", "f64[3,67,67]"])
def test_cholesky(shape, lower):
    root = random_array(shape)
    a = root @ root.mT.conj() + np.eye(root.shape[-1])
    a[1, a.shape[1] // 2, a.shape[1] // 2] = -1
    unread = np.triu(np.ones(a.shape, bool), 1)
    a[unread if lower else unread.mT] = np.nan
    check_passes(lambda a: ops.cholesky(a, lower=lower), a, atol=1e-12)


@pytest.mark.parametrize(
    "shape", ["f64[2,5,5]", "c128[2,7,3]", "c128[35,41]", "f64[2,70,67]", "f64[1,1]", "f64[3,40]"]
)
def test_lu_and_qr(shape):
    a = random_array(shape)
    a[..., a.shape[-1] // 2] = 0

    def factor(a):
        qr = ops.qr(a)
        packed, taus = (ops.get_tuple_element(qr, index=i) for i in (0, 1))
        square = Tensor(packed)[..., : taus.shape.dims[-1]].node
        return [ops.lu(a), qr, ops.householder_product(square, taus)]

    check_passes(factor, a, atol=1e-11)


def test_expansions_compile():
    def program(a, z):
        return [
            *results(ops.lu(a)),
            *results(ops.qr(a)),
            ops.cholesky((Tensor(a) @ Tensor(a).transpose(1, 0)).node, lower=True),
            ops.fft(ops.tanh(z), fft_type="FFT", fft_length=(60,)),
        ]

    check_compiled(program, *random_array("(f64[7,7], c128[3,60])"), atol=1e-12)
