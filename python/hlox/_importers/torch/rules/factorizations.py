"""Factorizations of matrices, and what is solved with them."""

import math
from typing import Any

import numpy as np

from hlox._importers.torch.rules.elementwise import ceil, log, sign
from hlox._importers.torch.rules.movement import above_diagonal
from hlox._importers.torch.table import Call, cast, rule, rules, static
from hlox._importers.torch.tensors import is_dense, memory_order
from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.element_types import F64, S32
from hlox_dialect.errors import Unimplemented
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.tensor import Tensor, constant, function, iota, maximum, where
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.graph.tensor.indexing import gather
from hlox_lowering.graph.tensor.layout import common_shape
from hlox_lowering.graph.tensor.reductions import reduced, sort, total
from hlox_lowering.graph.tensor.trace import require
from hlox_lowering.graph.tensor.windows import pad

#: With a norm of at most 1, this many terms of the exponential's series are enough for f64.
_EXPONENTIAL_TERMS = 18


def _batched(op: OpDef, *xs: Tensor, taus: int | None = None, **attrs: Any) -> list[Tensor]:
    """The op on matrices whose batches broadcast. The operand numbered `taus` holds vectors."""
    ranks = [1 if number == taus else 2 for number in range(len(xs))]
    batch = common_shape(*(x.shape[:-rank] for x, rank in zip(xs, ranks, strict=True)))
    nodes = [
        x.broadcast((*batch, *static(x.shape[-rank:], "the size of a matrix"))).node
        for x, rank in zip(xs, ranks, strict=True)
    ]
    return [Tensor(y, (*batch, *y.shape.dims[len(batch) :])) for y in results(op(*nodes, **attrs))]


def _adjoint(a: Tensor) -> Tensor:
    return a.move_axis(-1, -2).conj()


def _identity(a: Tensor) -> Tensor:
    return (above_diagonal(a) == 0).astype(a.type)


def _diagonal(a: Tensor) -> Tensor:
    places = iota([min(a.dims[-2:])], 0)
    return gather(a, [places, places], [a.rank - 2, a.rank - 1], a.rank - 2)


def _triangle(a: Tensor, *, lower: bool) -> Tensor:
    return where(above_diagonal(a) <= 0 if lower else above_diagonal(a) >= 0, a, 0)


def _first(is_bad: Tensor) -> Tensor:
    """LAPACK's `info`: the first bad step, counted from 1, or 0 for none."""
    count = is_bad.dims[-1]
    first = reduced(ops.minimum, where(is_bad, iota([count], 0) + 1, count + 1), -1)
    return where(first > count, 0, first)


@rule("_linalg_check_errors")
def _check(out: Call, info: Tensor, name: str, *_: Any) -> None:
    require((info == 0).node, f"{name}: the matrix is singular or not positive-definite")


def _checked(out: Call, info: Tensor, is_checked: bool) -> Tensor:
    if is_checked:
        _check(out, info, "linalg")
    return info


def _solved(a: Tensor, b: Tensor, **how: Any) -> Tensor:
    how["transpose_a"] = how.pop("transpose", None) or "NO_TRANSPOSE"
    return _batched(ops.triangular_solve, a, b, **{"left_side": True, **how})[0]


@rule("linalg_cholesky_ex")
def _cholesky(out: Call, a: Tensor, upper: bool, is_checked: bool) -> list[Tensor]:
    (factor,) = _batched(ops.cholesky, a, lower=not upper, partial=True)
    diagonal = _diagonal(factor)
    return [
        _triangle(factor, lower=not upper),
        _checked(out, _first(diagonal != diagonal), is_checked),
    ]


@rule("cholesky_solve")
def _cholesky_solve(out: Call, b: Tensor, factor: Tensor, upper: bool) -> Tensor:
    half = _solved(factor, b, lower=not upper, transpose=upper and "ADJOINT")
    return _solved(factor, half, lower=not upper, transpose=not upper and "ADJOINT")


@rule("linalg_lu_factor_ex")
def _lu(out: Call, a: Tensor, pivots: bool = True, is_checked: bool = False) -> list[Tensor]:
    """Both factors in one matrix, the swaps counted from 1, and the info."""
    if not pivots:
        raise Unimplemented("needs to pivot")
    lu, swaps = _batched(ops.lu, a)
    return [lu, swaps + 1, _checked(out, _first(_diagonal(lu) == 0), is_checked)]


def _permutation(swaps: Tensor, size: int) -> Tensor:
    """For each row after the swaps, where it came from."""
    rows = iota((*swaps.shape[:-1], size), swaps.rank - 1)

    def undo(step: Tensor, rows: Tensor) -> list[Tensor]:
        other = swaps.along(swaps.rank - 1, step).astype(S32) - 1
        return [step - 1, where(rows == step, other, where(rows == other, step, rows))]

    last = constant(swaps.dims[-1] - 1, S32)
    return while_loop(lambda step, _: step >= 0, undo, [last, rows])[1] if swaps.dims[-1] else rows


def _rows(b: Tensor, order: Tensor) -> Tensor:
    batch = common_shape(b.shape[:-2], order.shape[:-1])
    b, order = b.broadcast((*batch, *b.shape[-2:])), order.broadcast((*batch, order.shape[-1]))
    places = [iota(order.shape, axis) for axis in range(len(batch))]
    return gather(b, [*places, order], range(b.rank - 1), 0)


@rule("linalg_lu_solve")
def _lu_solve(out: Call, lu: Tensor, swaps: Tensor, b: Tensor, left: bool, adjoint: bool) -> Tensor:
    if not left:
        return _adjoint(_lu_solve(out, lu, swaps, _adjoint(b), True, not adjoint))
    order = _permutation(swaps, lu.dims[-1])
    if not adjoint:
        return _solved(lu, _solved(lu, _rows(b, order), lower=True, unit_diagonal=True))
    b = _solved(lu, b, transpose="ADJOINT")
    b = _solved(lu, b, lower=True, unit_diagonal=True, transpose="ADJOINT")
    return _rows(b, sort(order, -1)[1])


@rule("lu_unpack")
def _unpack(out: Call, lu: Tensor, swaps: Tensor, data: bool = True, pivots: bool = True) -> Any:
    count, rows = min(lu.dims[-2:]), lu.dims[-2]
    lower = lu[..., :count]
    lower = where(above_diagonal(lower) < 0, lower, _identity(lower))
    swapped = _permutation(swaps, rows).unsqueeze(-2) == iota([rows, 1], 0)
    made = swapped, lower, _triangle(lu[..., :count, :], lower=False)
    return [
        x if wanted else out[n].full(0)
        for n, (x, wanted) in enumerate(zip(made, (pivots, data, data), strict=True))
    ]


@rule("linalg_lu")
def _factors(out: Call, a: Tensor, pivots: bool) -> list[Tensor]:
    lu, swaps, _ = _lu(out, a, pivots)
    return _unpack(out, lu, swaps)


@rule("_linalg_solve_ex")
def _solve(out: Call, a: Tensor, b: Tensor, left: bool, is_checked: bool) -> list[Tensor]:
    lu, swaps, info = _lu(out, a, True, is_checked)
    is_vector = b.rank == 1 or b.shape == a.shape[:-1]
    made = _lu_solve(out, lu, swaps, b.unsqueeze(-1) if is_vector else b, left, False)
    return [made.reshape(*out.shape), lu, swaps, info]


@rule("linalg_inv_ex")
def _inverse(out: Call, a: Tensor, is_checked: bool) -> list[Tensor]:
    lu, swaps, info = _lu(out, a, True, is_checked)
    return [_lu_solve(out, lu, swaps, _identity(a), True, False), info]


def _signed_pivots(out: Call, a: Tensor) -> list[Tensor]:
    """Numbers whose product is the determinant, and the factorization."""
    # PyTorch's gradient counts on getting the factors of a real, row-major matrix's transpose.
    example = out.node.args[0].meta["val"]
    is_row_major = is_dense(example) and memory_order(example) == tuple(range(a.rank))
    lu, swaps, _ = _lu(out, _adjoint(a) if is_row_major and not a.type.is_complex else a)
    return [where(swaps == iota(swaps.shape[-1:], 0) + 1, _diagonal(lu), -_diagonal(lu)), lu, swaps]


@rule("_linalg_det")
def _determinant(out: Call, a: Tensor) -> list[Tensor]:
    pivots, *factors = _signed_pivots(out, a)
    return [reduced(ops.multiply, pivots, -1), *factors]


@rule("_linalg_slogdet")
def _log_determinant(out: Call, a: Tensor) -> list[Tensor]:
    pivots, *factors = _signed_pivots(out, a)
    return [reduced(ops.multiply, sign(pivots), -1), total(log(abs(pivots)), -1), *factors]


@rule("linalg_qr")
def _qr(out: Call, a: Tensor, mode: str) -> list[Tensor]:
    packed, taus = _batched(ops.qr, a)
    width = out[1].shape[-2]
    columns = pad(packed, [0] * a.rank, [0] * (a.rank - 1) + [width - a.dims[-1]])
    (q,) = _batched(ops.householder_product, columns, taus, taus=1)
    return [out.full(0) if mode == "r" else q, _triangle(packed[..., :width, :], lower=False)]


@rule("ormqr")
def _apply_q(out: Call, a: Tensor, taus: Tensor, b: Tensor, left: bool, adjoint: bool) -> Tensor:
    how = "ADJOINT" if adjoint else "NO_TRANSPOSE"
    return _batched(ops.apply_reflectors, a, taus, b, taus=1, left_side=left, transpose_a=how)[0]


@rule("_linalg_eigh")
def _eigh(out: Call, a: Tensor, triangle: str, has_vectors: bool = True) -> list[Tensor]:
    vectors, values = _batched(ops.eigh, a, lower=triangle.upper() == "L")
    return [values, vectors if has_vectors else out[1].full(0)]


@rule("_linalg_svd")
def _svd(out: Call, a: Tensor, is_full: bool, has_vectors: bool, _: Any) -> list[Tensor]:
    if not has_vectors:
        return [out.full(0), *_batched(ops.svd, a, vectors="none"), out[2].full(0)]
    values, u, vh = _batched(ops.svd, a, vectors="full" if is_full else "thin")
    return [u, values, vh]


@rule("linalg_pinv.atol_rtol_tensor")
def _pseudo_inverse(out: Call, a: Tensor, atol: Any, rtol: Any, is_hermitian: bool) -> Tensor:
    if 0 in a.dims:
        return out.full(0)
    if is_hermitian:
        values, u = _eigh(out, a, "L")
        vh = _adjoint(u)
    else:
        values, u, vh = _batched(ops.svd, a, vectors="thin")
    absolute = cast(0 if atol is None else atol, values.type)
    default = float(np.finfo(values.type.dtype).eps) * max(a.dims[-2:])
    relative = (
        where(absolute > 0, 0, absolute.splat(default)) if rtol is None else cast(rtol, values.type)
    )
    limit = maximum(absolute, relative * reduced(ops.maximum, abs(values), -1)).unsqueeze(-1)
    inverses = where(abs(values) > limit, 1 / values, 0).astype(a.type)
    return (_adjoint(vh) * inverses.unsqueeze(-2)) @ _adjoint(u)


@rule("linalg_matrix_exp")
def _exponential(out: Call, a: Tensor) -> Tensor:
    """Scaling, Taylor's series and squaring."""
    if 0 in a.dims:
        return a
    a = a.astype(F64) if a.type.is_float else a
    norm = reduced(ops.maximum, total(abs(a), -2, keep=True), -1, keep=True)
    halvings = where(norm < math.inf, maximum(ceil(function("log2")(norm)), 0), 0)
    scaled, made = a * function("exp2")(-halvings).astype(a.type), _identity(a).broadcast(a.shape)
    for term in range(_EXPONENTIAL_TERMS, 0, -1):
        made = _identity(a) + scaled @ made / term

    def square(step: Tensor, x: Tensor) -> list[Tensor]:
        return [step + 1, where(step < halvings, x @ x, x)]

    most = reduced(ops.maximum, halvings)
    return while_loop(lambda step, _: step < most, square, [constant(0, most.type), made])[1]


rules(
    {
        "cholesky": lambda out, a, upper: _cholesky(out, a, upper, True)[0],
        "cholesky_inverse": lambda out, a, upper: _cholesky_solve(out, _identity(a), a, upper),
        "geqrf": lambda out, a: _batched(ops.qr, a),
        "linalg_householder_product": lambda out, a, taus: _batched(
            ops.householder_product, a, taus, taus=1
        )[0],
        "linalg_eig": lambda out, a: _batched(ops.eig, a),
        "_linalg_eigvals linalg_eigvals": lambda out, a: _batched(ops.eig, a, right=False)[0],
        "linalg_solve_triangular": lambda out, a, b, upper, left, unit: _solved(
            a, b, lower=not upper, left_side=left, unit_diagonal=unit
        ),
        "triangular_solve": lambda out, b, a, upper, transpose, unit: (
            _solved(a, b, lower=not upper, unit_diagonal=unit, transpose=transpose and "TRANSPOSE"),
            a.broadcast(out[1].shape),
        ),
    }
)
