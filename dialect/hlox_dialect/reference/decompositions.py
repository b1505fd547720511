"""Eigenvalue and singular value decompositions and their kin, by SciPy.

They run in the operand's precision, since the signs and the order of vectors depend on rounding.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hlox_dialect.ops.decompositions import LEADING_WEIGHT_STEP, LONGEST_ROTATED_SIDE, is_small
from hlox_dialect.reference.interpreter import Value, rule
from hlox_dialect.reference.numerics import Array, convert
from hlox_dialect.scipy_lapack import scipy_linalg
from hlox_dialect.shape import Shape


def _each(result: Shape, decompose: Callable[..., Sequence[Any]], a: Array, *more: Array) -> Value:
    """Applies it to each matrix that is not empty. A failure gives NaN."""
    batch, rank = a.shape[:-2], a.ndim - 2
    outputs = [np.zeros(batch + x.dims[rank:], x.element_type.dtype) for x in result.elements]
    for at in np.ndindex(batch) if a.size else ():
        matrix = a[at].astype(np.float32) if a.itemsize < 4 else a[at]
        try:
            values = decompose(matrix, *(x[at] for x in more))
        except (ValueError, np.linalg.LinAlgError):
            values = [np.nan] * len(outputs)
        for output, shape, value in zip(outputs, result.elements, values, strict=True):
            output[at] = convert(np.asarray(value), shape.element_type)
    return tuple(outputs)


def _lapack(name: str, a: Array) -> Callable[..., Any]:
    return scipy_linalg().get_lapack_funcs(name, [a])


def _phases(vectors: Array) -> Array:
    """The factors that make the leading element of each column positive."""
    weights = np.abs(vectors.T) ** 2 * (1 - np.arange(len(vectors)) * LEADING_WEIGHT_STEP)
    leaders = vectors[weights.argmax(1), np.arange(vectors.shape[1])]
    return np.asarray(leaders.conj() / np.abs(leaders))


def _small_svd(a: Array, *, is_full: bool) -> tuple[Array, Array, Array]:
    if a.shape[0] < a.shape[1]:
        v, s, uh = _small_svd(a.conj().T, is_full=is_full)
        return uh.conj().T, s, v.conj().T
    u, s, vh = np.linalg.svd(a, full_matrices=False)
    phases = _phases(vh.conj().T)
    u, vh = u * phases, vh * phases.conj()[:, None]
    if is_full:
        basis = np.linalg.qr(u if len(a) <= LONGEST_ROTATED_SIDE else a, "complete").Q
        u = np.hstack([u, basis[:, len(s) :]])
    return u, s, vh


@rule
def eigh(result: Shape, a: Array, *, lower: bool) -> Value:
    def decompose(a: Array) -> Sequence[Array]:
        triangle = np.tril(a) if lower else np.triu(a)
        if is_small(a.shape):
            values, vectors = np.linalg.eigh(np.asarray_chkfinite(triangle), "L" if lower else "U")
            return vectors * _phases(vectors), values
        return scipy_linalg().eigh(triangle, lower=lower, driver="evd")[::-1]

    return _each(result, decompose, a)


@rule
def svd(result: Shape, a: Array, *, vectors: str, algorithm: str) -> Value:
    def decompose(a: Array) -> Sequence[Array]:
        driver = "gesvd" if algorithm == "qr" else "gesdd"
        if is_small(a.shape):
            u, s, vh = _small_svd(np.asarray_chkfinite(a), is_full=vectors == "full")
        else:
            u, s, vh = scipy_linalg().svd(a, vectors == "full", lapack_driver=driver)
        return [s] if vectors == "none" else [s, u, vh]

    s, *bases = _each(result, decompose, a)
    return s, *(x if a.size else x + np.eye(*x.shape[-2:], dtype=x.dtype) for x in bases)


@rule
def eig(result: Shape, a: Array, *, left: bool, right: bool) -> Value:
    def decompose(a: Array) -> Sequence[Array]:
        found = scipy_linalg().eig(a, left=left, right=right)
        return found if left or right else [found]

    return _each(result, decompose, a)


@rule
def schur(result: Shape, a: Array, *, vectors: bool) -> Value:
    def decompose(a: Array) -> Sequence[Array]:
        t, z = scipy_linalg().schur(a)
        # A real form has a block [[x, b], [c, x]] for each pair x +- i sqrt(-b c).
        pairs = np.sqrt(np.abs(np.diag(t, 1))) * np.sqrt(np.abs(np.diag(t, -1)))
        values = np.diag(t) + 1j * (np.append(pairs, 0) - np.append(0, pairs))
        return [t, values, *[z] * vectors]

    return _each(result, decompose, a)


@rule
def hessenberg(result: Shape, a: Array) -> Value:
    return _each(result, lambda a: _lapack("gehrd", a)(a)[:2] if len(a) > 1 else (a, []), a)


@rule
def tridiagonal(result: Shape, a: Array, *, lower: bool) -> Value:
    def decompose(a: Array) -> Sequence[Any]:
        if len(a) == 1:
            return a.real, a[0].real, [], []
        return _lapack("hetrd" if np.iscomplexobj(a) else "sytrd", a)(a, lower=lower)[:4]

    return _each(result, decompose, a)


@rule
def pivoted_qr(result: Shape, a: Array, leading: Array) -> Value:
    """Each step takes the next leading column, or else the longest of what is left."""

    def decompose(a: Array, leading: Array) -> Sequence[Any]:
        order, count = np.arange(a.shape[1]), np.count_nonzero(leading)
        for place, column in enumerate(np.flatnonzero(leading).tolist()):
            order[[place, column]] = order[[column, place]]
        if count < min(a.shape):
            rest = (
                np.linalg.qr(a[:, order[:count]], "complete").Q.conj().T[count:]
                @ a[:, order[count:]]
            )
            order[count:] = order[count:][_lapack("geqp3", rest)(rest)[1] - 1]
        packed, taus = _lapack("geqrf", a)(a[:, order])[:2]
        return packed, order, taus

    packed, order, taus = _each(result, decompose, a, leading)
    return packed, order if a.size else order + np.arange(a.shape[-1], dtype=np.int32), taus
