"""Fourier transforms."""

from collections.abc import Sequence
from typing import Any

from hlox._importers.torch.table import Call, rule, static
from hlox_dialect import ops
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.indexing import at_axis
from hlox_lowering.graph.tensor.sizes import Size


def _transformed(x: Tensor, axis: int, kind: Any, length: Size, normalization: int) -> Tensor:
    """It divides by the length to the power of half the normalization."""
    x, (length,) = x.move_axis(axis, -1), static([length], "the length of a transform")
    node = ops.fft(x.node, fft_type=kind, fft_length=(length,))
    made = Tensor(node, (*x.shape[:-1], node.shape.dims[-1]))
    power = kind.startswith("I") - normalization / 2
    return (made * float(length) ** power if power else made).move_axis(-1, axis)


@rule("_fft_c2c")
def _complex(out: Call, x: Tensor, axes: Sequence[int], normalization: int, forward: bool) -> Any:
    for axis in axes:
        x = _transformed(x, axis, "FFT" if forward else "IFFT", x.shape[axis], normalization)
    return x


@rule("_fft_r2c")
def _of_real(out: Call, x: Tensor, axes: Sequence[int], normalization: int, half: bool) -> Tensor:
    if half:
        *axes, last = axes
        x = _transformed(x, last, "RFFT", x.shape[last], normalization)
    return _complex(out, x.astype(out.type), axes, normalization, True)


@rule("_fft_c2r")
def _to_real(out: Call, x: Tensor, axes: Sequence[int], normalization: int, length: Size) -> Any:
    x = x[at_axis(x, axes[-1], slice(length // 2 + 1))]
    x = _complex(out, x, axes[:-1], normalization, False)
    return _transformed(x, axes[-1], "IRFFT", length, normalization)
