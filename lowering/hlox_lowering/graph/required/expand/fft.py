"""Fourier transforms of any kind and length, in terms of `dft` ops that fit in the cache."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import limits, ops
from hlox_dialect.element_types import F64, PRED, S64, ElementType
from hlox_dialect.graph import Node
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.required.complex.pairs import Complex
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.roots import divisors, prime_factors, roots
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

#: A `dft` holds a vector of whole transforms in the cache, so a longer one is split in two.
_LONGEST_DFT = 1024
#: So is one with too few others beside it to fill a vector, unless it is this short.
_FEWEST_SIDE_BY_SIDE = 8
_LONGEST_LONE_DFT = 48
#: Larger primes go through Bluestein's convolution.
_LARGEST_RADIX = 127
#: The twiddles of a longer transform are the product of two tables.
_LONGEST_SINGLE_TABLE = 1 << 15
#: A larger table is computed at run time, so that compiling takes no longer for a longer length.
_LARGEST_CONSTANT_TABLE = 1 << 17


@expands(ops.fft)
def fft(node: Node, x: Tensor, *, fft_type: str, fft_length: tuple[int, ...]) -> Tensor:
    limits.check_allocation(128 * max(fft_length), f"the table of an FFT of length {fft_length}")
    if 0 in x.dims:
        return constant(0, node.shape.element_type).broadcast(node.shape.dims)
    *others, last = range(x.rank - len(fft_length), x.rank)
    scale = 1 / math.prod(fft_length)
    if fft_type == "RFFT":
        z = _of_real(x)
    elif fft_type == "FFT":
        z = _along(Complex(x.real, x.imag), last)
    elif fft_type == "IFFT":  # With the parts swapped, a transform is its own inverse.
        z = _along(Complex(x.imag, x.real), last)
    else:
        z = Complex(_without_own_mirrors(x.imag, fft_length), x.real)
    for axis in reversed(others):
        z = _along(z, axis)
    if fft_type == "IRFFT":
        z = z.swapped()
        imaginary = _without_own_mirrors(z.im, fft_length[-1:]) if others else z.im
        return _to_real(Complex(z.re, imaginary), fft_length[-1], scale)
    if fft_type == "IFFT":
        z = z.swapped().map(lambda part: part * scale)
    return elementwise(ops.complex_, z.re, z.im)


def _without_own_mirrors(imaginary: Tensor, fft_length: tuple[int, ...]) -> Tensor:
    """Zero in the bins that are their own mirror image, which are real in a real signal."""
    is_own_mirror = constant(True, PRED)
    for axis, length in enumerate(fft_length, imaginary.rank - len(fft_length)):
        bins = iota(imaginary.dims, axis, index_type(length))
        is_own_mirror &= bins == 0 if length % 2 else (bins == 0) | (bins == length // 2)
    return where(is_own_mirror, 0, imaginary)


def _of_real(x: Tensor) -> Complex:
    """Even and odd samples go through one transform of half the length, as its two parts."""
    length, last = x.dims[-1], x.rank - 1
    half = length // 2
    if length % 2:
        return _along(Complex.from_real(x), last, half + 1)
    z = _along(Complex(x[..., ::2], x[..., 1::2]), last, half + 1)
    mirror = _conjugate(z.map(lambda part: part.reverse(last)))
    odd = (z - mirror) * _table(lambda k: k, [half + 1], length, x.type)
    return (z + mirror + _conjugate(odd.swapped())).map(lambda part: part * 0.5)


def _to_real(z: Complex, length: int, scale: float) -> Tensor:
    """The inverse of `_of_real`."""
    half, last = length // 2, z.re.rank - 1
    mirror = _conjugate(z.map(lambda part: part[..., 1:].reverse(last)))
    if length % 2:
        whole = (
            concatenate(x, last) if half else x[0]
            for x in zip(_parts(z), _parts(mirror), strict=True)
        )
        return _along(Complex(*whole).swapped(), last).im * scale
    z = z.map(lambda part: part[..., :half])
    odd = (z - mirror) * _conjugate(_table(lambda k: k, [half], length, z.re.type))
    pairs = _along((z + mirror + _conjugate(odd).swapped()).swapped(), last).swapped()
    return stack([pairs.re * scale, pairs.im * scale], -1).reshape(*z.re.dims[:-1], length)


def _along(z: Complex, axis: int, bins: int | None = None) -> Complex:
    dims = z.re.dims
    before, after, bins = dims[:axis], dims[axis + 1 :], bins or dims[axis]
    flat = _reshaped(z, math.prod(before), dims[axis], math.prod(after))
    return _reshaped(_transform(flat, bins), *before, bins, *after)


def _transform(z: Complex, bins: int) -> Complex:
    """Along the middle axis of three. The bins may go on past the length, and then repeat."""
    outer, length, inner = z.re.dims
    primes = prime_factors(length)
    if length == 1:
        return z.map(lambda part: part.broadcast([outer, bins, inner]))
    if primes[-1] > _LARGEST_RADIX:
        return _bluestein(z, bins)
    is_lone = max(outer, inner) < _FEWEST_SIDE_BY_SIDE and length > _LONGEST_LONE_DFT
    if len(primes) > 1 and (length > _LONGEST_DFT or is_lone):
        return _four_step(z, bins)
    return Complex(*map(Tensor, results(ops.dft(z.re.node, z.im.node, bins=bins))))


def _four_step(z: Complex, bins: int) -> Complex:
    """As a matrix: transforms of its columns, twiddles, transforms of its rows, a transposition."""
    (outer, length, inner), type = z.re.dims, z.re.type
    rows = _nearest_divisor(length, min(math.sqrt(length), _LONGEST_DFT), _LONGEST_DFT)
    columns = length // rows
    z = _transform(_reshaped(z, outer, rows, columns * inner), rows)
    low = columns
    if length > _LONGEST_SINGLE_TABLE:
        low = _nearest_divisor(columns, 2 * math.sqrt(columns), columns)
    twiddles = _table(lambda k, j, _: k * j, [rows, low, 1], length, type)
    twiddles = _reshaped(twiddles, rows, 1, low, 1)
    if low < columns:
        high = _table(lambda k, j: k * j * low, [rows, columns // low], length, type)
        twiddles *= _reshaped(high, rows, columns // low, 1, 1)
    z = _reshaped(z, outer, rows, columns // low, low, inner) * twiddles
    kept = -(-bins // rows)
    z = _reshaped(
        _transform(_reshaped(z, outer * rows, columns, inner), kept), outer, rows, kept, inner
    )
    return z.map(lambda x: x.transpose(0, 2, 1, 3).reshape(outer, kept * rows, inner)[:, :bins])


def _nearest_divisor(number: int, wanted: float, most: int) -> int:
    """Other than 1. One that fills whole vectors counts as nearer."""

    def distance(divisor: int) -> float:
        return abs(math.log2(divisor / wanted)) + bool(divisor % _FEWEST_SIDE_BY_SIDE) / 2

    return min((n for n in divisors(number)[1:] if n <= most), key=distance)


def _bluestein(z: Complex, bins: int) -> Complex:
    """Since jk = (j² + k² - (k - j)²) / 2, the transform is a convolution between two chirps."""
    (outer, length, inner), type = z.re.dims, z.re.type
    size = _quick_length(length + bins - 1)

    def chirp(count: int) -> Complex:
        return _table(lambda j, _: j * j, [count, 1], 2 * length, type)

    if size <= _LARGEST_CONSTANT_TABLE:
        lags = np.r_[:bins, bins - size : 0]
        response = _constant(np.fft.fft(roots(-(lags**2), 2 * length))[:, None] / size, type)
    else:
        places = iota([1, size, 1], 1, S64)
        lags_now = where(places < bins, places, size - places)
        response = _transform(
            _conjugate(_computed_roots(lags_now * lags_now, 2 * length, type)), size
        )
        response = response.map(lambda part: part / size)
    padded = (z * chirp(length)).map(lambda part: part.pad_to(outer, size, inner))
    product = _transform(padded, size) * response
    return _transform(product.swapped(), bins).swapped() * chirp(bins)


def _quick_length(least: int) -> int:
    """A length with small factors, most of them twos."""
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15))


def _table(power: Callable[..., Any], dims: list[int], order: int, type: ElementType) -> Complex:
    """Roots of unity of this order, given their power as a function of the index."""
    if math.prod(dims) <= _LARGEST_CONSTANT_TABLE:
        return _constant(roots(power(*np.indices(dims)), order), type)
    return _computed_roots(
        power(*(iota(dims, axis, S64) for axis in range(len(dims)))), order, type
    )


def _computed_roots(powers: Tensor, order: int, type: ElementType) -> Complex:
    """An angle within half a turn of zero keeps the error of a product with pi to one rounding."""
    turns = ((powers + order // 2) % order - order // 2).astype(F64) / order
    angle = turns * (-2 * math.pi)
    return Complex(elementwise(ops.cosine, angle), elementwise(ops.sine, angle)).astype(type)


def _constant(values: NDArray[Any], type: ElementType) -> Complex:
    return Complex(constant(values.real, type), constant(values.imag, type))


def _parts(z: Complex) -> tuple[Tensor, Tensor]:
    return z.re, z.im


def _conjugate(z: Complex) -> Complex:
    return Complex(z.re, -z.im)


def _reshaped(z: Complex, *dims: int) -> Complex:
    return z.map(lambda part: part.reshape(*dims))
