"""Eigenvalue and singular value decompositions and their kin. Each gives a tuple."""

import numpy as np

from hlox._builder.builder import Op, Operand, emit, operation
from hlox_dialect import ops as hlo


@operation
def eigh(a: Op, lower: bool = True) -> Op:
    return emit(hlo.eigh, a, lower=lower)


@operation
def svd(a: Op, vectors: str = "full", algorithm: str = "divide_and_conquer") -> Op:
    return emit(hlo.svd, a, vectors=vectors, algorithm=algorithm)


@operation
def eig(a: Op, left: bool = False, right: bool = True) -> Op:
    return emit(hlo.eig, a, left=left, right=right)


@operation
def schur(a: Op, vectors: bool = True) -> Op:
    return emit(hlo.schur, a, vectors=vectors)


@operation
def hessenberg(a: Op) -> Op:
    return emit(hlo.hessenberg, a)


@operation
def tridiagonal(a: Op, lower: bool = True) -> Op:
    return emit(hlo.tridiagonal, a, lower=lower)


@operation
def pivoted_qr(a: Op, leading: Operand | None = None) -> Op:
    if leading is None:
        leading = np.zeros(a.shape.dims[:-2] + a.shape.dims[-1:], np.int32)
    return emit(hlo.pivoted_qr, a, leading)
