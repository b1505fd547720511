"""Factorizations and solves, as routines on one batch axis of f32 or f64 parts."""

import math
from typing import Any

from hlox_dialect import ops
from hlox_dialect.element_types import F32
from hlox_dialect.graph import Node
from hlox_dialect.ops.matrix_routines import whole_shapes
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.tensor import Tensor, elementwise, iota, where


def routine(name: str, a: Tensor, *others: Tensor, **attrs: Any) -> list[Tensor]:
    """The results of the op `name`. Types narrower than f32 are computed in f32."""
    batch, type = a.dims[: max(x.rank for x in (a, *others)) - 2], a.type
    operands = [x.reshape(math.prod(batch), *x.dims[len(batch) :]) for x in (a, *others)]
    if type.is_complex:
        operands = [part for x in operands for part in (x.real, x.imag)]
    elif type.bits < F32.bits:
        operands = [x.astype(F32) for x in operands]
    node = ops.matrix_routine(
        *(x.node for x in operands), name=name, is_complex=type.is_complex, **attrs
    )
    parts, made = map(Tensor, results(node)), []
    for shape in whole_shapes((x.shape for x in node.operands), node.attrs)[1]:
        x = next(parts)
        if shape.element_type.is_complex:
            x = elementwise(ops.complex_, x, next(parts))
        elif x.type.is_float:
            x = x.astype(type.real)
        made.append(x.reshape(*batch, *x.dims[1:]))
    return made


def _diagonal_numbers(a: Tensor) -> Tensor:
    """Column minus row."""
    return iota(a.dims, a.rank - 1) - iota(a.dims, a.rank - 2)


@expands(ops.cholesky)
def cholesky(node: Node, a: Tensor, *, lower: bool, partial: bool = False) -> Tensor:
    (factor,) = routine("cholesky", a, lower=lower)
    if partial:
        return factor
    is_zero = _diagonal_numbers(a) > 0 if lower else _diagonal_numbers(a) < 0
    return where(is_zero | (factor[..., -1:, -1:].real > 0), factor, math.nan)


@expands(ops.lu)
@expands(ops.qr)
@expands(ops.triangular_solve)
@expands(ops.tridiagonal_solve)
def as_it_is(node: Node, *operands: Tensor, **attrs: Any) -> list[Tensor]:
    return routine(node.op, *operands, **attrs)


@expands(ops.householder_product)
def householder_product(node: Node, a: Tensor, taus: Tensor) -> list[Tensor]:
    if not taus.dims[-1]:
        return [(_diagonal_numbers(a) == 0).astype(a.type)]
    return routine(node.op, a, taus)


@expands(ops.apply_reflectors)
def apply_reflectors(node: Node, a: Tensor, taus: Tensor, b: Tensor, **attrs: Any) -> list[Tensor]:
    return routine(node.op, a, taus, b, **attrs) if taus.dims[-1] else [b]
