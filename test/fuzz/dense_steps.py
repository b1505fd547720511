"""Steps that contract or factor."""

import math

import numpy as np

from fuzz.exactness import largest_whole
from fuzz.reduction_steps import window_over
from fuzz.scope import cast, is_inexact, require, unpack
from fuzz.steps import step
from hlox_dialect import ops
from hlox_dialect.element_types import C64, C128, F32, F64, S32
from hlox_dialect.ops.attributes import ConvDims


def _factors(scope, a, b, terms):
    """Operands whose sums of `terms` products are exact, and a type for the result."""
    type = a.shape.element_type
    if not is_inexact(type):
        return a, b, scope.one_of(type, S32) if type.is_integer and type.bits < 32 else type
    most = math.isqrt(largest_whole(F32) // (2 * terms + 1))
    to = F32 if type.bits < 16 or (type.bits == 16 and scope.chance(0.5)) else type
    return scope.whole(a, most), scope.whole(b, most), to


def _arranged(scope, type, dims):
    """An array with these axes in a random order, and where each went."""
    order = scope.shuffled(range(len(dims))) if scope.chance(0.6) else list(range(len(dims)))
    x = scope.like(type, [dims[axis] for axis in order])
    return x, [order.index(axis) for axis in range(len(dims))]


@step("dense", 7)
def dot(scope):
    a = scope.pick(rank=scope.one_of(1, 2, 2))
    axes = scope.shuffled(range(a.shape.rank))
    contracting = axes[: scope.one_of(0, 1, 1, 1, 1, 1, 1, 2)]
    batch = [axis for axis in axes[len(contracting) :] if scope.chance(0.2)]
    shared = [a.shape.dims[axis] for axis in batch + contracting]
    terms = math.prod(shared[len(batch) :])
    room = scope.most_elements / max(math.prod(shared), a.shape.size / max(terms, 1), 1)
    free = [scope.size(room) for _ in range(scope.one_of(0, 1, 1, 1, 1, 2))]
    require(a.shape.size * math.prod(free) <= 100 * scope.most_elements)
    b, places = _arranged(scope, a.shape.element_type, shared + free)
    a, b, to = _factors(scope, a, b, terms)
    sides = [(a, batch, contracting), (b, places[: len(batch)], places[len(batch) : len(shared)])]
    (a, lhs_batch, lhs), (b, rhs_batch, rhs) = scope.shuffled(sides)
    product = ops.dot(
        a,
        b,
        lhs_batch_dims=lhs_batch,
        lhs_contracting_dims=lhs,
        rhs_batch_dims=rhs_batch,
        rhs_contracting_dims=rhs,
        to=to,
    )
    if to in (F32, F64):
        scope.bounds[product] = max(terms, 1) * scope.bound(a) * scope.bound(b)
    return product


def _images(scope):
    """An operand for a convolution and its axes' parts: any value, or shaped like real images."""
    kinds = ("signed", "unsigned", "float", "complex")
    x = scope.pick(*kinds, rank=2) if scope.chance(0.4) else None
    rank = x.shape.rank if x else scope.one_of(3, 4, 4, 4, 4, 5)
    require(rank <= 5)
    channels_last = [0, rank - 1, *range(1, rank - 1)]
    labels = scope.one_of(range(rank), channels_last, channels_last, scope.shuffled(range(rank)))
    if not x:
        most = 30 if scope.scale == "large" else 9
        sizes = [scope.size(4), scope.size(130)]
        sizes += [scope.random.randint(1, most) for _ in range(rank - 2)]
        x = scope.like(scope.type(*kinds), [sizes[labels.index(axis)] for axis in range(rank)])
    return x, labels


@step("dense", 3)
def convolution(scope):
    x, labels = _images(scope)
    rank = x.shape.rank
    batch, features, *space = (x.shape.dims[axis] for axis in labels)
    grouping = scope.one_of(None, None, None, "feature_group_count", "batch_group_count")
    whole = features if grouping == "feature_group_count" else batch if grouping else 1
    groups = scope.one_of(whole or 1, *(n for n in range(1, 9) if whole % n == 0))
    depth = features // groups if grouping == "feature_group_count" else features
    window = window_over(scope, space)
    window = window._replace(rhs_reversal=tuple(int(scope.chance(0.15)) for _ in space))
    outputs = groups * scope.one_of(1, scope.size(130 / groups), scope.size(130 / groups))
    terms = depth * math.prod(window.size)
    positions = batch * math.prod(space) * math.prod(window.lhs_dilate)
    require(positions * outputs * terms <= 100 * scope.most_elements)
    kernel, places = _arranged(scope, x.shape.element_type, [outputs, depth, *window.size])
    x, kernel, to = _factors(scope, x, kernel, terms)
    output = scope.one_of(labels, labels, scope.shuffled(range(rank)))
    dim_labels = ConvDims(tuple(labels), tuple(places), tuple(output))
    counts = {grouping: groups} if grouping else {}
    return ops.convolution(x, kernel, window=window, dim_labels=dim_labels, to=to, **counts)


@step("dense", 0.3)
def ragged_dot(scope):
    a = scope.pick("signed", "float", rank=2)
    require(a.shape.rank == 2)
    groups, ragged = scope.one_of(1, 2, 3), scope.one_of(0, 1)
    dims = [a.shape.dims[1], scope.size(40), *([] if ragged else [groups])]
    b, places = _arranged(scope, a.shape.element_type, dims)
    a, b, to = _factors(scope, a, b, dims[0])
    sizes = [scope.random.randint(0, a.shape.dims[ragged] // groups) for _ in range(groups)]
    return ops.ragged_dot(
        a,
        b,
        scope.given(np.array(sizes, np.int32)),
        lhs_contracting_dims=[1],
        rhs_contracting_dims=places[:1],
        lhs_ragged_dims=[ragged],
        rhs_group_dims=places[2:],
        to=to,
    )


@step("dense", 0.3)
def dft(scope):
    require(not scope.depth)
    x = scope.whole(cast(scope.pick(rank=1), scope.one_of(C64, C128).real), 4)
    dims = x.shape.dims
    axis = scope.one_of(*range(len(dims)))
    require(1 < dims[axis] <= 1024)
    x = ops.reshape(x, sizes=(math.prod(dims[:axis]), dims[axis], math.prod(dims[axis + 1 :])))
    bins = dims[axis] + scope.one_of(-1, 0, 1)
    parts = ops.dft(x, ops.reverse(x, dimensions=[1]), bins=bins)
    scope.final_values.append(ops.get_tuple_element(parts, index=scope.one_of(0, 1)))
    return []


@step("dense", 0.4)
def fft(scope):
    require(not scope.depth)
    kind, type = scope.one_of("FFT", "IFFT", "RFFT", "IRFFT"), scope.one_of(C64, C128)
    x = scope.whole(cast(scope.pick(rank=1), type.real if kind == "RFFT" else type), 4)
    length = list(x.shape.dims[-scope.one_of(1, 1, 2, 3) :])
    if kind == "IRFFT" and length[-1]:
        length[-1] = max(2 * length[-1] - scope.one_of(1, 2), 1)
    scope.final_values.append(ops.fft(x, fft_type=kind, fft_length=length))
    return []


@step("dense", 0.6)
def factorization(scope):
    """On matrices with a dominant diagonal, which are well conditioned and have clear pivots."""
    require(not scope.depth)
    type, size = scope.one_of(F32, F32, F64, C64, C128), scope.size(40)
    batch = [scope.size(3) for _ in range(scope.one_of(0, 0, 1, 2))]
    name = scope.one_of("cholesky", "triangular_solve", "lu", "qr", "tridiagonal_solve")
    rows, columns = (size, scope.size(40)) if name in ("lu", "qr") else (size, size)
    matrix = scope.array(type, (*batch, rows, columns)) / (8 * max(rows, columns, 1))
    if name == "cholesky":
        matrix = matrix + matrix.mT.conj()
    matrix += np.eye(rows, columns)
    if name == "lu":
        matrix = matrix[..., scope.shuffled(range(rows)), :]
    a = scope.given(matrix)
    if name == "cholesky":
        results = [ops.cholesky(a, lower=scope.chance(0.5))]
    elif name == "tridiagonal_solve":
        bands = (np.diagonal(np.roll(matrix, shift, -1), 0, -2, -1) for shift in (1, 0, -1))
        b = scope.whole(scope.like(type, [*batch, size, scope.size(9)]), 4)
        results = [ops.tridiagonal_solve(*(scope.given(x.copy()) for x in bands), b)]
    elif name == "triangular_solve":
        flags = {flag: scope.chance(0.5) for flag in ("left_side", "lower", "unit_diagonal")}
        dims = [size, scope.size(40)][:: 1 if flags["left_side"] else -1]
        b = scope.whole(scope.like(type, batch + dims), 4)
        transpose = scope.one_of("NO_TRANSPOSE", "TRANSPOSE", "ADJOINT")
        results = [ops.triangular_solve(a, b, transpose_a=transpose, **flags)]
    else:
        results = unpack(getattr(ops, name)(a))
        if name == "qr" and rows >= columns:
            results.append(ops.householder_product(*results))
        if name == "qr":
            left_side, transpose = scope.chance(0.5), scope.one_of("NO_TRANSPOSE", "ADJOINT")
            b = scope.whole(
                scope.like(type, batch + [rows, scope.size(40)][:: 2 * left_side - 1]), 4
            )
            flags = {"left_side": left_side, "transpose_a": transpose}
            results.append(ops.apply_reflectors(*results[:2], b, **flags))
    scope.final_values += results
    return []


@step("dense", 0.8)
def decomposition(scope):
    """Only what has one right answer, of Hermitian matrices with eigenvalues well apart."""
    require(not scope.depth)
    type, size = scope.one_of(F32, F64, C64, C128), scope.size(30)
    batch = [scope.size(9) for _ in range(scope.one_of(0, 0, 1, 2))]
    noise = np.cos(np.arange(math.prod(batch) * size * size)).reshape(*batch, size, size)
    matrix = (noise + noise.mT) / (8 * max(size, 1)) + np.diag(np.arange(size) + 1)
    a = scope.given(matrix.astype(type.dtype))
    triangle = scope.given(np.triu(matrix).astype(type.dtype))
    leading = scope.given(np.zeros((*batch, size), np.int32))
    for made, position in (
        (ops.eigh(a, lower=scope.chance(0.5)), 1),
        (ops.svd(a, vectors=scope.one_of("none", "thin", "full")), 0),
        (ops.eig(triangle, right=scope.chance(0.5)), 0),
        (ops.schur(triangle), 1),
        (ops.hessenberg(triangle), 0),
        (ops.tridiagonal(triangle), 1),
        (ops.pivoted_qr(a, leading), 1),
    ):
        scope.final_values += [unpack(made)[position]] if scope.chance(0.3) else []
    return []
