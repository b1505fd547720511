"""Fourier transforms and filter banks."""

import numpy as np

from hlox._importers.onnx.table import Call, number, reads, type_of
from hlox_dialect import ops
from hlox_dialect.errors import Unimplemented
from hlox_lowering.graph.tensor import Tensor, constant, elementwise, iota, stack
from hlox_lowering.graph.tensor.indexing import gather
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.sizes import Dim, Size, larger
from hlox_lowering.graph.tensor.windows import pad


def _transformed(x: Tensor, length: int, inverse: int, onesided: int) -> Tensor:
    """Along the axis before the last, which holds a real part and maybe an imaginary one."""
    parts, half = widened(x), length // 2 + 1
    taken = half if inverse and onesided else length
    parts = pad(parts, [0] * x.rank, [*[0] * (x.rank - 2), taken - x.shape[-2], 0])
    real = parts[..., 0]
    if onesided and not inverse and x.shape[-1] == 1:
        kind, signal = "RFFT", real
    else:
        kind = "FFT" if not inverse else "IRFFT" if onesided else "IFFT"
        signal = elementwise(
            ops.complex_, real, parts[..., 1] if x.shape[-1] == 2 else real.splat(0)
        )
    node = ops.fft(signal.node, fft_type=kind, fft_length=[length])
    made = Tensor(node, (*x.shape[:-2], node.shape.dims[-1]))
    if kind == "IRFFT":
        return made[..., None].astype(x.type)
    made = made[..., :half] if onesided else made
    return stack([made.real, made.imag], -1).astype(x.type)


def _fixed(size: Size) -> int:
    if isinstance(size, Dim):
        raise Unimplemented(f"cannot transform along the bounded axis {size}: give it one size")
    return size


@reads("DFT")
def _dft(
    x: Tensor,
    length: Tensor | None = None,
    axis: Tensor | int | None = None,
    *,
    inverse: int = 0,
    onesided: int = 0,
    call: Call,
) -> Tensor:
    along = number(axis, "the axis") if isinstance(axis, Tensor) else axis
    along = x.axis((1 if call.version < 20 else -2) if along is None else along)
    own = 2 * (x.shape[along] - 1) if inverse and onesided else x.shape[along]
    count = number(length, "the length") if length else _fixed(own)
    return _transformed(x.move_axis(along, -2), count, inverse, onesided).move_axis(-2, along)


@reads("STFT")
def _short_time(
    signal: Tensor,
    step: Tensor,
    window: Tensor | None = None,
    length: Tensor | None = None,
    *,
    onesided: int = 1,
) -> Tensor:
    hop, whole = number(step, "the step"), signal.shape[1]
    size = number(length, "the length") if length else _fixed(window.shape[0] if window else whole)
    grid = [larger((whole - size) // hop + 1, 0), size]
    frames = gather(signal, [iota(grid, 0) * hop + iota(grid, 1)], [1], 1)
    return _transformed(frames * window[:, None] if window else frames, size, 0, onesided)


@reads("MelWeightMatrix")
def _mel_weights(*inputs: Tensor, output_datatype: int = 1) -> Tensor:
    bands, length, rate, *edges = (number(x, "its inputs") for x in inputs)
    low, high = 2595 * np.log10(1 + np.array(edges) / 700)
    hertz = 700 * (10 ** ((low + np.arange(bands + 2) * (high - low) / (bands + 2)) / 2595) - 1)
    corners, bins = (length + 1) * hertz // rate, np.arange(length // 2 + 1)[:, None]
    first, peak, last = corners[:-2], corners[1:-1], corners[2:]
    rising, falling = (
        (bins - first) / np.maximum(peak - first, 1),
        (last - bins) / np.maximum(last - peak, 1),
    )
    weights = np.where(bins == peak, 1, np.maximum(np.where(bins < peak, rising, falling), 0))
    return constant(weights, type_of(output_datatype))
