"""The `memref` and `bufferization` ops."""

from collections.abc import Sequence
from itertools import pairwise

from mlir import ir

from hlox_lowering.graph.tensor import Tensor, zeros
from hlox_lowering.graph.tensor.sizes import Size, Sizes, product
from hlox_lowering.graph.tensor.trace import agreed
from hlox_lowering.linalg_import.importer import Importer, Space
from hlox_lowering.linalg_import.indexing import read_at
from hlox_lowering.linalg_import.memory import View, overlap, row_major_strides
from hlox_lowering.linalg_import.rules import Unschedulable, imports
from hlox_lowering.linalg_import.slices import Slice, as_index, mixed
from hlox_lowering.linalg_import.tensors import groups_of, new_sizes
from hlox_lowering.linalg_import.values import integers


@imports("memref.alloc", "memref.alloca")
def _alloc(importer: Importer, op: ir.Operation, *sizes: Tensor) -> View:
    contents = zeros(importer.sizes(op.result, sizes), importer.type(op.result))
    return View.of_new(contents, op.result.type)


@imports("memref.get_global")
def _get_global(importer: Importer, op: ir.Operation) -> View:
    return importer.global_view(op.attributes["name"].value)


@imports("bufferization.to_buffer", "bufferization.clone", memrefs=True)
def _to_buffer(importer: Importer, op: ir.Operation, x: Tensor | View) -> View:
    return View.of_new(importer.read(x), op.result.type)


@imports("bufferization.to_tensor", memrefs=True)
def _to_tensor(importer: Importer, op: ir.Operation, x: View) -> Tensor:
    return importer.read(x)


@imports("memref.copy", "bufferization.materialize_in_destination", memrefs=True)
def _copy(
    importer: Importer, op: ir.Operation, x: Tensor | View, target: Tensor | View
) -> list[Tensor]:
    """MLIR leaves a copy between parts that overlap undefined. Here all is read first."""
    if x.rank != target.rank:
        raise Unschedulable("copies between arrays of different ranks")
    sizes = [agreed(*pair, "a copy's axes") for pair in zip(x.shape, target.shape, strict=True)]
    return importer.deliver([target], [Tensor(importer.read(x).node, sizes)])


@imports("memref.dealloc", "memref.prefetch", "bufferization.dealloc_tensor", memrefs=True)
def _nothing(importer: Importer, op: ir.Operation, *_: Tensor | View) -> list[Tensor]:
    return []


@imports("memref.cast", "memref.memory_space_cast", "memref.assume_alignment", memrefs=True)
def _same(importer: Importer, op: ir.Operation, x: View) -> View:
    return x


@imports("memref.subview", memrefs=True)
def _subview(importer: Importer, op: ir.Operation, x: View, *operands: Tensor) -> View:
    return x.sliced(Slice.of(op, operands, op.result.type))


@imports("memref.transpose", memrefs=True)
def _transpose(importer: Importer, op: ir.Operation, x: View) -> View:
    return x.transposed(tuple(e.position for e in op.attributes["permutation"].value.results))


@imports("memref.expand_shape", memrefs=True)
def _expand(importer: Importer, op: ir.Operation, x: View, *operands: Tensor) -> View:
    shape = new_sizes(importer, op, x.shape, operands)
    parts = (row_major_strides([shape[axis] for axis in group]) for group in groups_of(op))
    strides = tuple(n * stride for part, stride in zip(parts, x.strides, strict=True) for n in part)
    return x.reshaped(shape, strides or (1,) * len(shape))


@imports("memref.collapse_shape", memrefs=True)
def _collapse(importer: Importer, op: ir.Operation, x: View) -> View:
    strides: list[Size] = []
    for group in groups_of(op):
        axes = [axis for axis in group if x.shape[axis] != 1] or group[-1:]
        strides.append(x.strides[axes[-1]])
        dense = row_major_strides([x.shape[axis] for axis in axes])
        if [x.strides[axis] for axis in axes] != [n * strides[-1] for n in dense]:
            raise Unschedulable("merges axes that do not follow each other in memory")
    return x.reshaped(new_sizes(importer, op, x.shape, ()), tuple(strides))


@imports("memref.reshape", memrefs=True)
def _reshape(importer: Importer, op: ir.Operation, x: View, sizes: View) -> View:
    if x.strides != row_major_strides(x.shape):
        raise Unschedulable("reshapes a memref that is not row-major")
    shape = new_sizes(importer, op, x.shape, [importer.read(sizes)])
    return x.reshaped(shape, row_major_strides(shape))


@imports("memref.extract_strided_metadata", memrefs=True)
def _metadata(importer: Importer, op: ir.Operation, x: View) -> list[Tensor | View]:
    start = _strided(x, 0, (), ())
    return [start, *map(as_index, (x.offset, *x.shape, *x.strides))]


@imports("memref.reinterpret_cast", memrefs=True)
def _reinterpret(importer: Importer, op: ir.Operation, x: View, *operands: Tensor) -> View:
    rest = iter(operands)
    (offset,), sizes, strides = (
        mixed(integers(op, f"static_{name}"), rest) for name in ("offsets", "sizes", "strides")
    )
    if not all(isinstance(n, int) and n >= 0 for n in (offset, *sizes, *strides)):
        raise Unschedulable("has a layout that is negative or known only at run time")
    return _strided(x, offset, sizes, strides)  # type: ignore[arg-type]


def _strided(x: View, offset: int, sizes: Sequence[int], strides: Sequence[int]) -> View:
    """As a slice of the buffer in a shape that has an axis for each stride."""
    whole = x.buffer.initial.shape
    moving = [axis for axis, size in enumerate(sizes) if size != 1]
    order = sorted(moving, key=lambda axis: -strides[axis])
    pitches = [product(whole), *(strides[axis] for axis in order), 1]
    pairs = list(pairwise(pitches))
    if not all(isinstance(outer, int) and inner and outer % inner == 0 for outer, inner in pairs):
        raise Unschedulable("has strides that do not divide each other and the buffer")
    dims: Sizes = tuple(outer // inner for outer, inner in pairs)
    starts = [(offset % outer if n else offset) // inner for n, (outer, inner) in enumerate(pairs)]
    taken = (*(sizes[axis] for axis in order), 1)
    if any(start + size > n for start, size, n in zip(starts, taken, dims, strict=True)):
        raise Unschedulable("has rows that overlap, or that leave the buffer")
    view = View(x.buffer, (), whole, 0, ()).reshaped(dims, row_major_strides(dims))
    view = view.sliced(Slice(starts, taken, (1,) * len(dims), tuple(range(len(order)))))
    return view.transposed(tuple(map(order.index, moving))).reshaped(tuple(sizes), tuple(strides))


@imports("memref.load", memrefs=True)
def _load(importer: Importer, op: ir.Operation, x: View, *indices: Tensor) -> Tensor:
    if any(overlap(x, output) for output in importer.outputs):
        raise Unschedulable("loads from a buffer that it writes")
    return read_at(importer.read(x), indices, importer.space or Space((), ()))


@imports("memref.store", memrefs=True)
def _store(
    importer: Importer, op: ir.Operation, value: Tensor, x: View, *indices: Tensor
) -> list[Tensor]:
    if importer.space:
        raise Unschedulable("stores to a memref for each element")
    whole = old = importer.contents_of(x.buffer)
    if x.steps:
        old, indices = whole.reshape(whole.size), (as_index(x.position(indices)),)
    if whole.size != 0:
        new = old.with_block(indices, value.reshape(*[1] * old.rank))
        importer.contents[x.buffer] = new.reshape(*whole.shape)
    return []
