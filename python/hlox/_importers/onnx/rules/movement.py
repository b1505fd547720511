"""Operators that rearrange elements."""

from collections.abc import Sequence
from itertools import pairwise

from hlox._importers.onnx.table import Call, integers, one_of, reads
from hlox_dialect.element_types import S64
from hlox_dialect.errors import InvalidArgument
from hlox_lowering.graph.tensor import Tensor, concatenate, iota, where, windows
from hlox_lowering.graph.tensor.indexing import at_axis, take_along
from hlox_lowering.graph.tensor.layout import common_shape
from hlox_lowering.graph.tensor.sizes import Size, at_most, ceiling, product, smaller
from hlox_lowering.graph.tensor.trace import agreed, as_axis
from hlox_lowering.graph.tensor.values import sizes_in

reads("Identity")(lambda x=None: x)
reads("Concat")(lambda *xs, axis: concatenate(xs, axis))
reads("Transpose")(lambda x, *, perm=None: x.transpose(*(perm or reversed(range(x.rank)))))
reads("Unsqueeze")(lambda x, axes: x.unsqueeze(*integers(axes, "the axes")))
reads("Expand")(
    lambda x, shape: x.broadcast(common_shape(x.shape, [*map(as_axis, sizes_in(shape))]))
)


@reads("Reshape")
def _reshape(x: Tensor, shape: Tensor, *, allowzero: int = 0) -> Tensor:
    sizes = enumerate(sizes_in(shape))
    return x.reshape(*(x.shape[a] if n == 0 and not allowzero else as_axis(n) for a, n in sizes))


@reads("Flatten")
def _flatten(x: Tensor, *, axis: int = 1) -> Tensor:
    return x.reshape(product(x.shape[:axis]), product(x.shape[axis:]))


@reads("Squeeze")
def _squeeze(x: Tensor, axes: Tensor | Sequence[int] | None = None) -> Tensor:
    """With no axes given, a bounded one stays, whatever its size in a run."""
    return x.squeeze(*(integers(axes, "the axes") or (a for a, n in enumerate(x.shape) if n == 1)))


@reads("Slice")
def _slice(
    x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor | None = None, steps: Tensor | None = None
) -> Tensor:
    firsts, key = sizes_in(starts), [slice(None)] * x.rank
    along, strides = integers(axes, "the axes"), integers(steps, "the steps")
    each = along or range(len(firsts)), firsts, sizes_in(ends), strides or [1] * len(firsts)
    for axis, start, end, step in zip(*each, strict=True):
        # Going down from before the first element takes that one, unlike in Python.
        is_early = step < 0 and at_most(start + 1, -x.shape[axis])
        key[x.axis(axis)] = slice(0 if is_early else start, end, step)
    return x[tuple(key)]


def split(x: Tensor, sizes: Sequence[Size], axis: int) -> list[Tensor]:
    agreed(sum(sizes), x.shape[axis], "the parts together and their axis")
    return [
        x[at_axis(x, axis, slice(sum(sizes[:n]), sum(sizes[: n + 1])))] for n in range(len(sizes))
    ]


@reads("Split")
def _split(
    x: Tensor,
    lengths: Tensor | None = None,
    *,
    axis: int = 0,
    num_outputs: int = 0,
    call: Call,
    **older: Sequence[int],
) -> tuple[Tensor, ...]:
    sizes: Sequence[Size] = sizes_in(lengths) if lengths else older.get("split", ())
    if not sizes:
        count, whole = num_outputs or call.outputs, x.shape[axis]
        ends = [smaller(ceiling(whole, count) * n, whole) for n in range(count + 1)]
        sizes = [b - a for a, b in pairwise(ends)]
    return tuple(split(x, sizes, axis))


@reads("Tile")
def _tile(x: Tensor, repeats: Tensor) -> Tensor:
    pairs = list(zip(map(as_axis, sizes_in(repeats)), x.shape, strict=True))
    spread = x.broadcast([n for pair in pairs for n in pair], range(1, 2 * x.rank, 2))
    return spread.reshape(*map(product, pairs))


@reads("Pad")
def _pad(
    x: Tensor,
    pads: Tensor,
    value: Tensor | None = None,
    axes: Tensor | None = None,
    *,
    mode: str = "constant",
) -> Tensor:
    along, amounts = integers(axes, "the axes") or range(x.rank), [*map(as_axis, sizes_in(pads))]
    if len(amounts) != 2 * len(along):
        raise InvalidArgument(f"needs two amounts for each of {len(along)} axes, got {amounts}")
    low, high = (
        [dict(zip(map(x.axis, along), side, strict=True)).get(a, 0) for a in range(x.rank)]
        for side in (amounts[: len(along)], amounts[len(along) :])
    )
    kind = one_of({x: x for x in ("constant", "edge", "reflect", "wrap")}, mode, "mode")
    return windows.pad(x, low, high, kind, value.reshape() if value and value.size else 0)


@reads("Trilu")
def _triangle(x: Tensor, k: Tensor | None = None, *, upper: int = 1) -> Tensor:
    above = iota(x.shape[-2:], 1, S64) - iota(x.shape[-2:], 0, S64)
    diagonal = k.reshape() if k else 0
    return where(above >= diagonal if upper else above <= diagonal, x, 0)


@reads("DepthToSpace")
def _depth_to_space(x: Tensor, *, blocksize: int, mode: str = "DCR") -> Tensor:
    (batch, depth, height, width), n = x.shape, blocksize
    if one_of({"DCR": True, "CRD": False}, mode, "mode"):
        x = x.reshape(batch, n, n, depth // n**2, height, width).transpose(0, 3, 4, 1, 5, 2)
    else:
        x = x.reshape(batch, depth // n**2, n, n, height, width).transpose(0, 1, 4, 2, 5, 3)
    return x.reshape(batch, depth // n**2, height * n, width * n)


@reads("SpaceToDepth")
def _space_to_depth(x: Tensor, *, blocksize: int, mode: str = "DCR") -> Tensor:
    (batch, depth, height, width), n = x.shape, blocksize
    order = one_of({"DCR": (0, 3, 5, 1, 2, 4), "CRD": (0, 1, 3, 5, 2, 4)}, mode, "mode")
    x = x.reshape(batch, depth, height // n, n, width // n, n).transpose(*order)
    return x.reshape(batch, depth * n**2, height // n, width // n)


@reads("ReverseSequence")
def reversed_sequences(
    x: Tensor, lengths: Tensor, *, batch_axis: int = 1, time_axis: int = 0
) -> Tensor:
    times, ends = (
        iota(x.shape, time_axis, S64),
        lengths.astype(S64).broadcast(x.shape, [batch_axis]),
    )
    return take_along(x, where(times < ends, ends - 1 - times, times), time_axis)
