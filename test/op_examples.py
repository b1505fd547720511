"""A use of each op, for any element type. An elementwise op with no attributes needs no entry."""

import numpy as np

from hlox_dialect import ops, traits
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import F32, U64, integer_type
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.shape import Shape
from support import constant, function_of, reducer

MATRIX, SQUARE = (5, 7), (5, 5)
#: Ops that have no value to compare, or that only an expansion makes, with the tests that run them.
TESTED_ELSEWHERE = {
    "parameter": "every example",
    "uninitialized": "graph/versions.hlo",
    "matrix_routine": "the examples of the factorizations",
    **dict.fromkeys(["rng", "rng_get_and_update_state"], "graph/test_rng.py"),
    **dict.fromkeys(["custom_call", "call_out", "end_effects", "after_all"], "python/calls/"),
}


def type_of(x):
    return x.shape.element_type


def one(x):
    return constant(1, type_of(x))


def total(x):
    return reducer(ops.add, type_of(x))


def above(x):
    return reducer(lambda a, b: ops.compare(a, b, direction="GT"), type_of(x))


def dominant(a):
    """A square matrix made well conditioned, and positive definite in each triangle."""
    return ops.add(ops.multiply(a, constant(np.eye(5) == 0, type_of(a))), diagonal(a, 12))


def diagonal(a, value):
    return constant(value * np.eye(a.shape.dims[0], dtype=int), type_of(a))


def part(x, index):
    return ops.get_tuple_element(x, index=index)


def sizes(decomposition):
    """Its parts without their signs and phases, which no decomposition fixes."""
    return ops.tuple_(*(ops.abs_(part(decomposition, i)) for i in range(3)))


def doubling(x):
    return function_of(lambda a: ops.add(a, a), x.shape)


def twice(x):
    state = ops.tuple_(constant(0, "s32"), x)
    more = function_of(
        lambda s: ops.compare(part(s, 0), constant(2, "s32"), direction="LT"), state.shape
    )
    body = function_of(
        lambda s: [ops.add(part(s, 0), constant(1, "s32")), ops.add(part(s, 1), part(s, 1))],
        state.shape,
    )
    return ops.while_(state, condition=more, body=body)


def running_sum(x, start):
    step = function_of(lambda a, b: [ops.add(a, b)] * 2, start.shape, start.shape)
    return ops.scan(x, start, dimension=0, num_carries=1, to_apply=step)


def shortened(x):
    return ops.set_dimension_size(x, constant(3, "s32"), dimension=0)


def reflectors(a):
    factored = ops.qr(dominant(a))
    return part(factored, 0), part(factored, 1)


PRODUCT = {"lhs_contracting_dims": [1], "rhs_contracting_dims": [1]}
ROWS = [[3], [0], [9], [3]]
POOL = Window.of((2, 3), stride=(2, 2), pad_low=(1, 0))
FEATURES_SECOND = ConvDims(*[(0, 1, 2)] * 3)

#: For each op, a function that makes it, and then the sizes of its arguments.
EXAMPLES = {
    "tuple": (ops.tuple_, MATRIX, ()),
    "get_tuple_element": (lambda a, b: part(ops.tuple_(a, b), 1), (), MATRIX),
    "call": (lambda x: ops.call(x, to_apply=doubling(x)), MATRIX),
    "while": (twice, MATRIX),
    "conditional": (
        lambda x, y: ops.conditional(
            ops.compare(y, one(y), direction="NE"),
            *(x, x),
            branch_computations=[doubling(x), function_of(lambda a: a, x.shape)],
        ),
        *(MATRIX, ()),
    ),
    "opt_barrier": (ops.opt_barrier, MATRIX),
    "compare": (lambda a, b: ops.compare(a, b, direction="LE"), MATRIX, MATRIX),
    "select": (lambda a, b: ops.select(ops.compare(a, b, direction="NE"), a, b), MATRIX, MATRIX),
    "convert": (lambda x: ops.convert(x, to=F32), MATRIX),
    "reduce_precision": (
        lambda x: ops.reduce_precision(x, exponent_bits=3, mantissa_bits=2),
        MATRIX,
    ),
    "bitcast_convert": (
        lambda x: ops.bitcast_convert(x, to=integer_type(max(type_of(x).bits, 2), signed=False)),
        MATRIX,
    ),
    "gather": (
        lambda x: ops.gather(
            x,
            constant(ROWS, "s32"),
            offset_dims=[1],
            collapsed_slice_dims=[0],
            start_index_map=[0],
            index_vector_dim=1,
            slice_sizes=[1, 7],
        ),
        MATRIX,
    ),
    "scatter": (
        lambda x, rows: ops.scatter(
            *(x, constant(ROWS, "s32"), rows),
            update_window_dims=[1],
            inserted_window_dims=[0],
            scatter_dims_to_operand_dims=[0],
            index_vector_dim=1,
            to_apply=total(x),
        ),
        *(MATRIX, (4, 7)),
    ),
    "dot": (lambda a, b: ops.dot(a, b, **PRODUCT, to=type_of(a)), (5, 11), (3, 11)),
    "ragged_dot": (
        lambda a, b: ops.ragged_dot(
            *(a, b, constant([2, 3], "s32")),
            **PRODUCT,
            lhs_ragged_dims=[0],
            rhs_group_dims=[0],
            to=type_of(a),
        ),
        *(MATRIX, (2, 7, 3)),
    ),
    "convolution": (
        lambda x, kernel: ops.convolution(
            x, kernel, window=Window.of((3,)), dim_labels=FEATURES_SECOND, to=type_of(x)
        ),
        *((2, 4, 7), (5, 4, 3)),
    ),
    "cholesky": (lambda a: ops.cholesky(dominant(a), lower=True), SQUARE),
    "triangular_solve": (lambda a, b: ops.triangular_solve(dominant(a), b), SQUARE, (3, 5)),
    "lu": (lambda a: ops.lu(dominant(a)), SQUARE),
    "qr": (lambda a: ops.qr(dominant(a)), SQUARE),
    "householder_product": (lambda a: ops.householder_product(*reflectors(a)), SQUARE),
    "apply_reflectors": (lambda a, b: ops.apply_reflectors(*reflectors(a), b), SQUARE, MATRIX),
    "tridiagonal_solve": (
        lambda x, b: ops.tridiagonal_solve(x, constant([12] * 5, type_of(x)), x, b),
        *((5,), MATRIX),
    ),
    "eigh": (lambda a: part(ops.eigh(a), 1), SQUARE),
    "svd": (lambda a: sizes(ops.svd(a, vectors="thin")), (3, 2)),
    "eig": (ops.eig, SQUARE),
    "schur": (ops.schur, SQUARE),
    "hessenberg": (ops.hessenberg, SQUARE),
    "tridiagonal": (ops.tridiagonal, SQUARE),
    "pivoted_qr": (lambda a: ops.pivoted_qr(a, constant([0] * 5, "s32")), SQUARE),
    "dft": (lambda a, b: ops.dft(a, b, bins=6), (2, 6, 3), (2, 6, 3)),
    "fft": (
        lambda x: ops.fft(x, fft_type="FFT" if type_of(x).is_complex else "RFFT", fft_length=[6]),
        (3, 6),
    ),
    "broadcast": (lambda x: ops.broadcast(x, sizes=[5, 3, 7], dimensions=[0, 2]), MATRIX),
    "reshape": (lambda x: ops.reshape(x, sizes=[7, 5]), MATRIX),
    "transpose": (lambda x: ops.transpose(x, dimensions=[1, 0]), MATRIX),
    "reverse": (lambda x: ops.reverse(x, dimensions=[1]), MATRIX),
    "slice": (lambda x: ops.slice_(x, starts=[1, 0], limits=[4, 7], strides=[1, 2]), MATRIX),
    "dynamic_slice": (
        lambda x: ops.dynamic_slice(x, *[constant(3, "s32")] * 2, dynamic_slice_sizes=[3, 2]),
        MATRIX,
    ),
    "dynamic_update_slice": (
        lambda x, y: ops.dynamic_update_slice(x, y, *[constant(3, "s32")] * 2),
        *(MATRIX, (3, 2)),
    ),
    "concatenate": (lambda a, b: ops.concatenate(a, b, dimension=1), MATRIX, SQUARE),
    "pad": (lambda x, y: ops.pad(x, y, low=[1, -1], high=[0, 2], interior=[1, 0]), MATRIX, ()),
    "get_dimension_size": (lambda x: ops.get_dimension_size(shortened(x), dimension=0), MATRIX),
    "set_dimension_size": (shortened, MATRIX),
    "reduce": (
        lambda x: ops.reduce(x, constant(0, type_of(x)), dimensions=[1], to_apply=total(x)),
        (5, 2),
    ),
    "reduce_window": (
        lambda x: ops.reduce_window(
            x, one(x), window=POOL, to_apply=reducer(ops.maximum, type_of(x))
        ),
        MATRIX,
    ),
    "select_and_scatter": (
        lambda x, y: ops.select_and_scatter(
            x, y, constant(0, type_of(x)), window=POOL, select=above(x), scatter=total(x)
        ),
        *(MATRIX, (3, 3)),
    ),
    "sort": (lambda x: ops.sort(x, dimension=1, is_stable=True, to_apply=above(x)), MATRIX),
    "topk": (lambda x: ops.topk(x, k=3), MATRIX),
    "map": (lambda a, b: ops.map_(a, b, to_apply=total(a)), MATRIX, MATRIX),
    "scan": (running_sum, (2, 7), (7,)),
    "constant": (lambda x: constant([[1, 0, 2], [3, 1, 1]], type_of(x)), ()),
    "iota": (lambda x: ops.iota(shape=x.shape, iota_dimension=1), MATRIX),
    "rng_bit_generator": (
        lambda x: ops.rng_bit_generator(
            constant([7, 11], U64), shape=Shape.array(type_of(x), MATRIX), algorithm="philox"
        ),
        (),
    ),
}


def example_of(name):
    op = OPS[name]
    if name not in EXAMPLES and traits.ELEMENTWISE in op.traits:
        return op, *[MATRIX] * len(op.operands)
    assert name in EXAMPLES, f"give '{name}' an example in test/op_examples.py"
    return EXAMPLES[name]
