"""The `tensor` ops, and the `linalg` ops that have no body."""

from collections.abc import Sequence

from mlir import ir

from hlox_dialect import ops
from hlox_dialect.element_types import PRED, S64
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.functions import define
from hlox_lowering.graph.tensor import Tensor, concatenate, constant, stack, where, zeros
from hlox_lowering.graph.tensor.networks import softmax
from hlox_lowering.graph.tensor.sizes import Sizes, product
from hlox_lowering.graph.tensor.trace import require_at_most
from hlox_lowering.graph.tensor.values import from_sizes
from hlox_lowering.graph.tensor.windows import pad
from hlox_lowering.linalg_import.importer import Importer, Space
from hlox_lowering.linalg_import.indexing import read_at
from hlox_lowering.linalg_import.memory import View, is_same, overlap
from hlox_lowering.linalg_import.rules import Unschedulable, imports
from hlox_lowering.linalg_import.slices import Slice, as_sizes, mixed, sliced
from hlox_lowering.linalg_import.values import DYNAMIC, as_size, integers


@imports("tensor.empty", "ub.poison")
def _undefined(importer: Importer, op: ir.Operation, *sizes: Tensor) -> Tensor:
    return zeros(importer.sizes(op.result, sizes), importer.type(op.result))


@imports("bufferization.alloc_tensor")
def _alloc_tensor(importer: Importer, op: ir.Operation, *operands: Tensor) -> Tensor:
    is_copy = op.attributes["operandSegmentSizes"][1]
    return operands[0] if is_copy else _undefined(importer, op, *operands)


@imports("tensor.cast")
def _cast(importer: Importer, op: ir.Operation, x: Tensor) -> Tensor:
    """The importer holds every result to the sizes that its type states."""
    return x


def groups_of(op: ir.Operation) -> list[list[int]]:
    return [[axis.value for axis in group] for group in op.attributes["reassociation"]]


def new_sizes(importer: Importer, op: ir.Operation, old: Sizes, rest: Sequence[Tensor]) -> Sizes:
    """Those of a reshape of any kind, whose operands after the first are `rest`."""
    if importer.stated(op.result).is_static:
        return importer.sizes(op.result, ())
    if op.name.endswith("collapse_shape"):
        return tuple(product(old[axis] for axis in group) for group in groups_of(op))
    if op.name.endswith("expand_shape"):
        return as_sizes(mixed(integers(op, "static_output_shape"), iter(rest)))
    return as_sizes([as_size(rest[0][axis]) for axis in range(rest[0].dims[0])])


@imports("tensor.collapse_shape", "tensor.expand_shape", "tensor.reshape")
def _reshape(importer: Importer, op: ir.Operation, x: Tensor, *rest: Tensor) -> Tensor:
    return x.reshape(*new_sizes(importer, op, x.shape, rest))


@imports("tensor.splat")
def _splat(importer: Importer, op: ir.Operation, x: Tensor, *sizes: Tensor) -> Tensor:
    return x.broadcast(importer.sizes(op.result, sizes))


@imports("tensor.from_elements")
def _from_elements(importer: Importer, op: ir.Operation, *xs: Tensor) -> Tensor:
    return stack(xs, 0).reshape(*importer.sizes(op.result, ())) if xs else _undefined(importer, op)


@imports("tensor.concat")
def _concat(importer: Importer, op: ir.Operation, *xs: Tensor) -> Tensor:
    return concatenate(xs, op.attributes["dim"].value)


@imports("tensor.rank", "memref.rank", memrefs=True)
def _rank(importer: Importer, op: ir.Operation, x: Tensor | View) -> Tensor:
    return constant(x.rank, S64)


@imports("tensor.dim", "memref.dim", memrefs=True)
def _dim(importer: Importer, op: ir.Operation, x: Tensor | View, axis: Tensor) -> Tensor:
    known = as_size(axis) if axis.size == 1 else None
    if isinstance(known, int) and known in range(x.rank):
        return constant(x.shape[known], S64)
    return read_at(from_sizes(x.shape), [axis], importer.space or Space((), ()))


@imports("tensor.generate")
def _generate(importer: Importer, op: ir.Operation, *given: Tensor) -> Tensor:
    sizes = importer.sizes(op.result, given)
    return _generated(importer, op, Space.of(sizes)).broadcast(sizes)


def _generated(importer: Importer, op: ir.Operation, space: Space) -> Tensor:
    if 0 in space.sizes:
        return zeros((), importer.type(op.result))
    with importer.within(space):
        return importer.region(op.regions[0], *space.indices)[0]


@imports("tensor.pad")
def _pad(importer: Importer, op: ir.Operation, x: Tensor, *amounts: Tensor) -> Tensor:
    rest = iter(amounts)
    low = as_sizes(mixed(integers(op, "static_low"), rest), "amounts", signed=True)
    given = mixed(integers(op, "static_high"), rest)
    each = zip(low, x.shape, given, op.result.type.shape, strict=True)
    ends = [after if n == DYNAMIC else n - before - size for before, size, after, n in each]
    high = as_sizes(ends, "amounts", signed=True)
    is_padding = pad(constant(False, PRED).broadcast(x.shape), low, high, value=True)
    filler = _generated(importer, op, Space.of(is_padding.shape, is_padding))
    if filler.size == 1:
        return pad(x, low, high, value=filler.reshape())
    return where(is_padding, filler, pad(x, low, high))


@imports("tensor.extract_slice")
def _extract_slice(importer: Importer, op: ir.Operation, x: Tensor, *operands: Tensor) -> Tensor:
    return Slice.of(op, operands, op.result.type).read(x)


@imports("tensor.insert")
def _insert(importer: Importer, op: ir.Operation, value: Tensor, x: Tensor, *at: Tensor) -> Tensor:
    return x if x.size == 0 else x.with_block(at, value.reshape(*[1] * x.rank))


@imports("tensor.insert_slice")
def _insert_slice(
    importer: Importer, op: ir.Operation, update: Tensor, x: Tensor, *operands: Tensor
) -> Tensor:
    return Slice.of(op, operands, op.operands[0].type).write(x, update)


def _window_axes(indices: Tensor, x: Tensor, axes: Dims) -> range:
    return range(indices.rank - 1, indices.rank - 1 + x.rank - len(axes))


@imports("tensor.gather")
def _gather(importer: Importer, op: ir.Operation, x: Tensor, indices: Tensor) -> Tensor:
    axes = integers(op, "gather_dims")
    node = ops.gather(
        x.node,
        indices.node,
        offset_dims=_window_axes(indices, x, axes),
        collapsed_slice_dims=axes,
        start_index_map=axes,
        index_vector_dim=indices.rank - 1,
        slice_sizes=[1 if axis in axes else size for axis, size in enumerate(x.dims)],
    )
    found = Tensor(
        node, [*indices.shape[:-1], *(n for a, n in enumerate(x.shape) if a not in axes)]
    )
    is_reduced = op.result.type.rank == found.rank
    return found if is_reduced else found.unsqueeze(*(indices.rank - 1 + axis for axis in axes))


@imports("tensor.scatter")
def _scatter(
    importer: Importer, op: ir.Operation, updates: Tensor, x: Tensor, indices: Tensor
) -> Tensor:
    axes = integers(op, "scatter_dims")
    window = [size for axis, size in enumerate(x.shape) if axis not in axes]
    node = ops.scatter(
        x.node,
        indices.node,
        updates.reshape(*indices.shape[:-1], *window).node,
        update_window_dims=_window_axes(indices, x, axes),
        inserted_window_dims=axes,
        scatter_dims_to_operand_dims=axes,
        index_vector_dim=indices.rank - 1,
        to_apply=define("overwrite", [Shape.array(x.type)] * 2, lambda old, new: new),
    )
    return Tensor(node, x.shape)


def _tiling(op: ir.Operation, packed: Sizes, given: Sequence[Tensor]) -> tuple[Dims, Sizes]:
    """The packed array's axes in the unpacked one's order, and its sizes in whole tiles."""
    tiled = integers(op, "inner_dims_pos")
    rank = len(packed) - len(tiled)
    if (tiles := as_sizes(mixed(integers(op, "static_inner_tiles"), iter(given)))) != packed[rank:]:
        raise InvalidArgument(f"'{op.name}' op has tiles of {list(tiles)} in {list(packed)}")
    outer = integers(op, "outer_dims_perm") or tuple(range(rank))
    parts = [
        [outer.index(axis), *([rank + tiled.index(axis)] if axis in tiled else [])]
        for axis in range(rank)
    ]
    sizes = (product(packed[axis] for axis in part) for part in parts)
    return tuple(axis for part in parts for axis in part), tuple(sizes)


def _source(importer: Importer, x: Tensor | View, target: Tensor | View) -> Tensor:
    if overlap(x, target):
        raise Unschedulable("reads a buffer that it writes")
    return importer.read(x)


@imports("linalg.pack", memrefs=True)
def _pack(
    importer: Importer,
    op: ir.Operation,
    source: Tensor | View,
    packed: Tensor | View,
    *rest: Tensor,
) -> list[Tensor]:
    x, has_filler = _source(importer, source, packed), op.attributes["operandSegmentSizes"][2]
    order, sizes = _tiling(op, packed.shape, rest[has_filler:])
    for size, whole in zip(x.shape, sizes, strict=True):
        require_at_most(size, whole, "'linalg.pack' op has too few tiles")
    high = [whole - size for whole, size in zip(sizes, x.shape, strict=True)]
    x = pad(x, [0] * x.rank, high, value=rest[0] if has_filler else 0)
    x = x.reshape(*(packed.shape[axis] for axis in order))
    return importer.deliver([packed], [x.transpose(*map(order.index, range(packed.rank)))])


@imports("linalg.unpack", memrefs=True)
def _unpack(
    importer: Importer,
    op: ir.Operation,
    packed: Tensor | View,
    result: Tensor | View,
    *rest: Tensor,
) -> list[Tensor]:
    order, sizes = _tiling(op, packed.shape, rest)
    x = _source(importer, packed, result).transpose(*order).reshape(*sizes)
    return importer.deliver([result], [sliced(x, [0] * x.rank, result.shape, [1] * x.rank)])


@imports("linalg.softmax", memrefs=True)
def _softmax(
    importer: Importer, op: ir.Operation, source: Tensor | View, result: Tensor | View
) -> list[Tensor]:
    x = importer.read(source) if is_same(source, result) else _source(importer, source, result)
    if not x.type.is_float or x.type is not result.type:
        raise Unschedulable("is not from floats to floats of the same type")
    return importer.deliver([result], [softmax(x, op.attributes["dimension"].value)])
