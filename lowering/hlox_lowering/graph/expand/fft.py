"""Fourier transforms, as a few Stockham stages that are each one matrix product.

All the work is in f64, on arrays with one axis for the real and the imaginary part.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import limits, ops
from hlox_dialect.element_types import F64, PRED
from hlox_dialect.graph import Node
from hlox_lowering.graph.expand.rules import expands
from hlox_lowering.graph.tensor import (
    Tensor,
    concatenate,
    constant,
    elementwise,
    index_type,
    iota,
    stack,
    where,
)

#: Small factors are joined up to this radix: a larger one means fewer passes, but more products.
MAX_RADIX = 32
#: Larger primes go through Bluestein's convolution.
MAX_DIRECT_PRIME = 127


@expands(ops.fft)
def fft(node: Node, x: Tensor, *, fft_type: str, fft_length: tuple[int, ...]) -> Tensor:
    to, sign = node.shape.element_type, 1 if fft_type.startswith("I") else -1
    limits.check_allocation(128 * max(fft_length), f"the table of an FFT of length {fft_length}")
    imaginary = _real_signal_imag(x, fft_length) if fft_type == "IRFFT" else x.imag
    z = stack([x.real.astype(F64), imaginary.astype(F64)], 0)
    *others, last = range(z.rank - len(fft_length), z.rank)
    if fft_type == "RFFT":
        z = _along(z, last, sign)[..., : node.shape.dims[-1]]
    for axis in others:
        z = _along(z, axis, sign)
    if fft_type == "IRFFT":
        z = _whole_spectrum(z, fft_length[-1])
    if fft_type != "RFFT":
        z = _along(z, last, sign)
    if sign > 0:
        z = z / math.prod(fft_length)
    z = z.astype(to.real)
    return elementwise(ops.complex_, z[0], z[1]) if to.is_complex else z[0]


def _real_signal_imag(spectrum: Tensor, fft_length: tuple[int, ...]) -> Tensor:
    """The imaginary parts, but zero in the bins that are their own mirror image.

    Those would cancel in any case, were it not for NaN, infinity and rounding.
    """
    is_own_mirror = constant(True, PRED)
    for axis, length in enumerate(fft_length, spectrum.rank - len(fft_length)):
        bins = iota(spectrum.dims, axis, index_type(length))
        is_own_mirror &= bins == 0 if length % 2 else (bins == 0) | (bins == length // 2)
    return where(is_own_mirror, 0, spectrum.imag)


def _whole_spectrum(z: Tensor, length: int) -> Tensor:
    """The other half of a real signal's spectrum is the conjugate mirror image."""
    mirror = z[..., 1 : (length + 1) // 2].reverse(z.rank - 1)
    return concatenate([z, mirror * constant([1, -1], F64).broadcast(mirror.dims, [0])], -1)


def _along(z: Tensor, axis: int, sign: int) -> Tensor:
    moved = z.move_axis(axis, -1)
    flat = moved.reshape(2, math.prod(moved.dims[1:-1]), z.dims[axis])
    return _transform(flat, sign).reshape(*moved.dims).move_axis(-1, axis)


def _transform(z: Tensor, sign: int) -> Tensor:
    """The transform along the last axis of three. No stage moves data between rows."""
    _, rows, length = z.dims
    left, done = length, 1
    for radix in _radices(length):
        rest = left // radix
        z = _butterflies(z.reshape(2, rows, radix, rest * done), sign)
        z = z.reshape(rows, rest, done, 2, radix)
        if rest > 1:
            w = _roots(sign * np.outer(np.arange(rest), range(radix)), left)
            z = _product(z, _table(w[:, None]))
        z = z.transpose(3, 0, 1, 4, 2)
        left, done = rest, done * radix
    return z.reshape(2, rows, length)


def _radices(length: int) -> list[int]:
    """Factors of the length: as few as MAX_RADIX allows, and near each other in size."""
    primes, divisor = [], 2
    while length > 1:
        if length % divisor:
            divisor = divisor + 1 if divisor * divisor < length else length
        else:
            primes.append(divisor)
            length //= divisor
    for count in range(1, len(primes)):
        radices = [1] * count
        for prime in reversed(primes):
            radices[radices.index(min(radices))] *= prime
        if all(radix <= MAX_RADIX or radix in primes for radix in radices):
            return radices
    return primes


def _butterflies(z: Tensor, sign: int) -> Tensor:
    """From axes (part, row, input, column) to (row, column, part, output)."""
    _, rows, radix, columns = z.dims
    if radix > MAX_DIRECT_PRIME:
        return _bluestein(z.transpose(1, 3, 0, 2).reshape(rows * columns, 2, radix), sign)
    w = _roots(sign * np.outer(range(radix), range(radix)), radix)
    matrix = constant(np.block([[w.real, w.imag], [-w.imag, w.real]]), F64).reshape(
        2, radix, 2, radix
    )
    contracted = {"lhs_contracting_dims": (0, 2), "rhs_contracting_dims": (0, 1)}
    return Tensor(ops.dot(z.node, matrix.node, to=F64, **contracted))


def _bluestein(z: Tensor, sign: int) -> Tensor:
    """Since jk = (j² + k² - (k - j)²) / 2, the transform is a convolution between two chirps."""

    def transform(x: Tensor, sign: int) -> Tensor:
        return _transform(x.transpose(1, 0, 2), sign).transpose(1, 0, 2)

    rows, _, length = z.dims
    size = 1 << (2 * length - 2).bit_length()
    chirp = _roots(sign * np.arange(length) ** 2, 2 * length)
    wrapped = np.concatenate([chirp, np.zeros(size - 2 * length + 1), chirp[:0:-1]]).conj()
    response = transform(_table(wrapped[None] / size), -1)
    spectrum = transform(_product(z, _table(chirp)).pad_to(rows, 2, size), -1)
    return _product(transform(_product(spectrum, response), 1)[..., :length], _table(chirp))


def _table(values: NDArray[Any]) -> Tensor:
    return constant(np.stack([values.real, values.imag], -2), F64)


def _product(z: Tensor, w: Tensor) -> Tensor:
    """Of complex arrays whose last axis but one holds the parts."""
    signs = constant([[-1], [1]], F64)
    return z * w[..., :1, :] + z.reverse(z.rank - 2) * w[..., 1:, :] * signs


def _roots(powers: NDArray[Any], order: int) -> NDArray[Any]:
    """exp(2 pi i powers / order). Whole quarter turns come off exactly, leaving a small angle."""
    quarters, rest = np.divmod(4 * (powers % order) + order // 2, order)
    angle = (rest - order // 2) * (np.arctan(np.longdouble(1)) * 2 / order)
    small = np.cos(angle).astype(np.float64) + 1j * np.sin(angle).astype(np.float64)
    return small * np.array([1, 1j, -1, -1j])[quarters % 4]
