"""Factorizations, triangular solves and Fourier transforms, in f64 or c128 and rounded once."""

import itertools
from typing import Any

import numpy as np

from hlox_dialect.reference.interpreter import Value, rule
from hlox_dialect.reference.numerics import Array, convert, double, type_of
from hlox_dialect.shape import Dims, Shape


@rule
def fft(result: Shape, x: Array, *, fft_type: str, fft_length: Dims) -> Array:
    if x.size == 0 or result.size == 0:
        return np.zeros(result.dims, result.element_type.dtype)
    if fft_type == "IRFFT":
        # NumPy drops these along one axis. Along several, it would first spread a NaN in them.
        x = x.copy()
        for corner in itertools.product(*([0] if n % 2 else [0, n // 2] for n in fft_length)):
            bins: Any = (..., *corner)
            x[bins] = x[bins].real
    transform = getattr(np.fft, f"{fft_type.lower()}n")
    return convert(
        transform(double(x), fft_length, range(-len(fft_length), 0)), result.element_type
    )


@rule
def dft(result: Shape, real: Array, imag: Array, *, bins: int) -> tuple[Array, Array]:
    z = np.empty(real.shape, np.complex128)
    z.real, z.imag = real, imag
    spectrum = np.fft.fft(z, axis=1).take(range(bins), axis=1, mode="wrap")
    return spectrum.real.astype(real.dtype), spectrum.imag.astype(real.dtype)


@rule
def cholesky(result: Shape, a: Array, *, lower: bool, partial: bool = False) -> Array:
    """The other triangle is zero. A matrix that is not positive definite gives NaN."""
    source = double(a) if lower else double(a).mT.conj()
    factor = np.zeros_like(source)
    failed = np.zeros(a.shape[:-2], bool)
    for j in range(a.shape[-1]):
        column = (
            source[..., j:, j] - (factor[..., j:, :j] @ factor[..., j, :j, None].conj())[..., 0]
        )
        failed |= ~(column[..., 0].real > 0)
        root = np.where(failed[..., None], np.nan, np.sqrt(column[..., :1].real))
        factor[..., j:, j] = np.concatenate([root, column[..., 1:] / root], -1)
    factor[failed & (not partial)] = np.nan
    return convert(np.tril(factor) if lower else np.triu(factor.mT.conj()), type_of(a))


@rule
def triangular_solve(
    result: Shape,
    a: Array,
    b: Array,
    *,
    left_side: bool,
    lower: bool,
    unit_diagonal: bool,
    transpose_a: str,
) -> Array:
    a = double(a).conj() if transpose_a == "ADJOINT" else double(a)
    if (transpose_a != "NO_TRANSPOSE") == left_side:
        a, lower = a.mT, not lower
    x = np.array(double(b if left_side else b.mT))
    size = a.shape[-1]
    for i in range(size) if lower else reversed(range(size)):
        solved = slice(0, i) if lower else slice(i + 1, size)
        x[..., i, :] -= (a[..., i, None, solved] @ x[..., solved, :])[..., 0, :]
        if not unit_diagonal:
            x[..., i, :] /= a[..., i, i, None]
    return convert(x if left_side else x.mT, result.element_type)


@rule
def lu(result: Shape, a: Array) -> Value:
    """Partial pivoting on |re| + |im|, as LAPACK's getrf. A zero pivot divides nothing."""
    factors = np.array(double(a))
    pivots = np.zeros(result.elements[1].dims, np.int32)
    for batch in np.ndindex(a.shape[:-2]):
        m = factors[batch]
        for j in range(pivots.shape[-1]):
            pivot = j + int(np.argmax(np.abs(m[j:, j].real) + np.abs(m[j:, j].imag)))
            pivots[batch][j] = pivot
            m[[j, pivot]] = m[[pivot, j]]
            if m[j, j] != 0:
                m[j + 1 :, j] /= m[j, j]
            m[j + 1 :, j + 1 :] -= np.outer(m[j + 1 :, j], m[j, j + 1 :])
    return convert(factors, type_of(a)), pivots


def _reflect(m: Array, below: Array, tau: Array) -> None:
    """Multiplies `m` from the left by I - tau v v^H, where v is 1 and then `below`."""
    v = np.concatenate([[1], below])
    m -= tau * np.outer(v, v.conj() @ m)


@rule
def qr(result: Shape, a: Array) -> Value:
    """Householder reflections, with the signs and the packing of LAPACK's geqrf."""
    factors = np.array(double(a))
    taus = np.zeros(result.elements[1].dims, factors.dtype)
    for batch in np.ndindex(a.shape[:-2]):
        m, tau = factors[batch], taus[batch]
        for j in range(tau.size):
            alpha, below = m[j, j], m[j + 1 :, j]
            if below.any() or alpha.imag:
                beta = -np.copysign(np.hypot.reduce(np.abs(m[j:, j])), alpha.real)
                tau[j], m[j, j] = (beta - alpha) / beta, beta
                below /= alpha - beta
                _reflect(m[j:, j + 1 :], below, tau[j].conj())
    return convert(factors, type_of(a)), convert(taus, type_of(a))


@rule
def householder_product(result: Shape, a: Array, taus: Array) -> Array:
    reflectors, taus = double(a), double(taus)
    q = np.zeros_like(reflectors) + np.eye(*a.shape[-2:])
    for batch in np.ndindex(a.shape[:-2]):
        for j in reversed(range(taus.shape[-1])):
            _reflect(q[batch][j:], reflectors[batch][j + 1 :, j], taus[batch][j])
    return convert(q, result.element_type)


@rule
def apply_reflectors(
    result: Shape, a: Array, taus: Array, b: Array, *, left_side: bool, transpose_a: str
) -> Array:
    reflectors, taus, steps = double(a), double(taus), range(taus.shape[-1])
    x = np.array(double(b) if left_side else double(b).mT.conj())
    is_adjoint = (transpose_a == "ADJOINT") == left_side
    for batch in np.ndindex(a.shape[:-2]):
        for j in steps if is_adjoint else reversed(steps):
            tau = taus[batch][j]
            _reflect(x[batch][j:], reflectors[batch][j + 1 :, j], tau.conj() if is_adjoint else tau)
    return convert(x if left_side else x.mT.conj(), result.element_type)


@rule
def tridiagonal_solve(
    result: Shape, below: Array, diagonal: Array, above: Array, b: Array
) -> Array:
    """As LAPACK's gtsv. Each row is kept from its diagonal on: three elements, and then b's."""
    x, size = np.array(double(b)), b.shape[-2]
    for batch in np.ndindex(b.shape[:-2]) if b.size else ():
        bands = double(np.stack([below[batch], diagonal[batch], above[batch]], 1))
        bands[-1, 2], bands[0] = 0, [*bands[0, 1:], 0]
        rows = np.concatenate([bands, x[batch]], 1)
        for i in range(size - 1):
            sizes = np.abs(rows[i : i + 2, 0].real) + np.abs(rows[i : i + 2, 0].imag)
            if sizes[1] > sizes[0]:
                rows[[i, i + 1]] = rows[[i + 1, i]]
            rows[i + 1] -= rows[i + 1, 0] / rows[i, 0] * rows[i]
            rows[i + 1, :3] = [*rows[i + 1, 1:3], 0]
        for i in reversed(range(size)):
            known = x[batch][i + 1 : i + 3]
            x[batch][i] = (rows[i, 3:] - rows[i, 1 : 1 + len(known)] @ known) / rows[i, 0]
        if (rows[:, 0] == 0).any():
            x[batch] = complex(np.nan, np.nan) if x.dtype.kind == "c" else np.nan
    return convert(x, result.element_type)
