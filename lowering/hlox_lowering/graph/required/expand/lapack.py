"""A call of one LAPACK routine on each matrix of a batch, written as its Fortran arguments.

LAPACK's integers have 32 or 64 bits, and the same code calls either kind: each integer has room
for 64, and its low half comes first.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hlox_dialect.call_sites import CallSite, print_signature
from hlox_dialect.element_types import C64, C128, F32, F64, S32, S64, ElementType
from hlox_dialect.errors import ResourceExhausted
from hlox_dialect.graph import current_location
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.required.calls import call_on_buffers
from hlox_lowering.graph.tensor import Tensor, concatenate, constant, stack, where, zeros

#: For `Out` and `Work`. Only its low half is sure to be written.
INTEGER = S64
_PREFIXES = {F32: "s", F64: "d", C64: "c", C128: "z"}
#: Matrices up to this size go to our threads, each whole, and so do so many of any size. A few
#: larger ones go to LAPACK's.
_LARGEST_SHARED_BYTES, _FEWEST_LARGE_SHARED = 2 << 20, 8
#: Each thread has work arrays of its own. SciPy's OpenBLAS has buffers for this many callers.
_MOST_THREADS = 64
#: Threads' work arrays are a multiple of so many elements apart, so that all are aligned alike.
_WORK_APART = 32
#: Matrix elements that take LAPACK some ten microseconds, which pays for handing them to a thread.
_SMALLEST_SHARE = 128


class Out(NamedTuple):
    """An array that the routine fills for each matrix."""

    type: ElementType
    dims: Dims = ()


class Work(NamedTuple):
    """Scratch memory. If `is_sized`, its length follows it as a further argument."""

    type: ElementType
    size: int
    is_sized: bool = False


#: A letter, a number, an array that is read and overwritten, or None for one that is never used.
Argument = str | int | Tensor | Out | Work | None


def lapack(routine: str, *arguments: Argument) -> tuple[list[Tensor], Tensor]:
    """The tensors and outs after the call, and whether `info`, the last argument, was 0.

    A tensor's first axis is the batch. The first gives the routine its type.
    """
    inputs = [x for x in arguments if isinstance(x, Tensor)]
    count, size = inputs[0].dims[0], math.prod(inputs[0].dims[1:])
    is_small = inputs[0].node.shape.nbytes <= count * _LARGEST_SHARED_BYTES
    threads = min(count, _MOST_THREADS, max(count * size // _SMALLEST_SHARE, 1))
    threads = threads if is_small or count >= _FEWEST_LARGE_SHARED else 1
    words: list[str] = []
    shapes: list[Shape] = []
    aliases: list[int] = []
    kept: list[int] = []
    for argument in (*arguments, Out(INTEGER)):
        match argument:
            case Work(type, length, is_sized):
                _check_length(length)
                words += [f"%{len(shapes)}", *[str(length)] * is_sized]
                aliases.append(-1)
                shapes.append(Shape.array(type, [threads, length + -length % _WORK_APART]))
            case Tensor() | Out():
                is_read = isinstance(argument, Tensor)
                words.append(f"@{len(shapes)}")
                aliases.append(sum(x >= 0 for x in aliases) if is_read else -1)
                kept.append(len(shapes))
                dims = argument.dims if is_read else (count, *argument.dims)
                shapes.append(_by_columns(argument.type, dims))
            case _:
                words.append(str(argument or 0))
    operands = [shape for shape, number in zip(shapes, aliases, strict=True) if number >= 0]
    signature = print_signature(operands, Shape.tuple_of(shapes))
    site = CallSite("lapack", _PREFIXES[inputs[0].type] + routine, " ".join(words), signature)
    _, leaves = call_on_buffers(site, [x.node for x in inputs], aliases=aliases)
    *arrays, info = (Tensor(leaves[position]) for position in kept)
    return arrays, info.astype(S32) == 0


def has_wide_integers(type: ElementType) -> Tensor:
    """A scalar: whether LAPACK overwrites all 64 bits of the pivot of a 1 by 1 matrix."""
    a, pivot = zeros([1, 1, 1], type), constant([[1, 1]], S32)
    work = [Work(type, 4, is_sized=True), *[Work(type.real, 2)] * type.is_complex]
    (_, pivot, _), _ = lapack("geqp3", 1, 1, a, 1, pivot, Out(type, (1,)), *work)
    return pivot[0, 1] == 0


def to_integers(rows: Tensor, is_wide: Tensor) -> Tensor:
    """Rows of s32 flags as LAPACK reads them, in twice as many words."""
    wide = stack([rows, rows.splat(0)], 2).reshape(rows.dims[0], 2 * rows.dims[1])
    return where(is_wide, wide, concatenate([rows, rows.splat(0)], 1))


def from_integers(words: Tensor, is_wide: Tensor) -> Tensor:
    return where(is_wide, words[:, ::2], words[:, : words.dims[1] // 2])


def _by_columns(type: ElementType, dims: Sequence[int]) -> Shape:
    return Shape.array(type, dims, layout=(1, 2, 0) if len(dims) == 3 else None)


def _check_length(length: int) -> None:
    if length >= 1 << 31:
        raise ResourceExhausted(
            f"the matrix needs {length:,} elements of work, more than LAPACK's 32-bit sizes count",
            current_location.get(),
        )
