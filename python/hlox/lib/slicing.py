"""Slices along the last ("minor") axes, and PyTorch's kinds of indexing.

Starts and indices are clamped so that what is read or written lies inside the array.
"""

from collections.abc import Sequence

from hlox import ops
from hlox._builder.builder import Ints, Op, Operand, operation, several
from hlox._builder.callees import Callee
from hlox.lib._axes import axis_of, major_rank
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import check_integer, other_axes

__all__ = [
    "dynamic_slice_in_minor_dims",
    "dynamic_strided_slice",
    "dynamic_update_slice_in_minor_dims",
    "slice_in_minor_dims",
    "torch_gather",
    "torch_index_select",
    "torch_scatter_dense",
    "update_slice",
    "update_slice_in_minor_dims",
]


def _major_dims(x: Op, starts: Sequence[Operand], ends: Ints) -> Ints:
    if len(starts) != len(ends):
        raise InvalidArgument(f"got {len(starts)} starts for {len(ends)} minor dimensions")
    return x.shape.dims[: major_rank(x, len(ends))]


@operation
def slice_in_minor_dims(x: Op, start: Ints, end: Ints) -> Op:
    """x[..., start[0]:end[0], start[1]:end[1]], for any number of last axes."""
    major = _major_dims(x, start, end)
    return ops.slice(x, [*[0] * len(major), *start], [*major, *end])


@operation
def update_slice(x: Op, update: Operand, start: Ints) -> Op:
    """x with update written at a fixed start, which has an entry per axis."""
    return ops.dynamic_update_slice(x, update, start)


@operation
def update_slice_in_minor_dims(x: Op, update: Operand, start: Ints) -> Op:
    """x with update, of the same rank, written at a fixed start in the last axes."""
    return dynamic_update_slice_in_minor_dims(x, update, start)


@operation
def dynamic_slice_in_minor_dims(x: Op, starts: Sequence[Operand], sizes: Ints) -> Op:
    """A block of the last axes at run-time starts. The leading axes stay whole."""
    starts = several(starts)
    major = _major_dims(x, starts, sizes)
    return ops.dynamic_slice(x, [*[0] * len(major), *starts], [*major, *sizes])


@operation
def dynamic_update_slice_in_minor_dims(x: Op, update: Operand, starts: Sequence[Operand]) -> Op:
    """x with update, of the same rank, written at run-time starts in the last axes."""
    starts = several(starts)
    return ops.dynamic_update_slice(x, update, [*[0] * major_rank(x, len(starts)), *starts])


@operation
def dynamic_strided_slice(
    x: Op, base_indices: Sequence[Operand], window_sizes: Ints, strides: Ints
) -> Op:
    """Every strides[i]-th element of the window at a run-time start."""
    window = ops.dynamic_slice(x, base_indices, window_sizes)
    return ops.slice(window, [0] * x.shape.rank, window_sizes, strides)


def _narrowed(index: Op, size: int) -> Op:
    """As in XLA, 64-bit indices become u32, so that a negative one clamps to the last element."""
    check_integer(index.shape, "index")
    fits = index.shape.element_type.bits == 64 and size < 2**32 - 1
    return ops.convert_element_type(index, "u32") if fits else index


def _indexed_part(input: Op, index: Op, dim: int) -> Op:
    """The corner of input that index covers: all of it along dim."""
    sizes, bounds = list(index.shape.dims), input.shape.dims
    sizes[dim : dim + 1] = [bounds[dim]]
    if index.shape.rank != len(bounds) or any(n > m for n, m in zip(sizes, bounds, strict=True)):
        raise InvalidArgument(
            f"index {index.shape} must have the rank of {input.shape}, "
            f"and be no larger except along dim {dim}"
        )
    return input if tuple(sizes) == bounds else ops.slice(input, [0] * len(sizes), sizes)


@operation
def torch_gather(input: Op, index: Op, dim: int, sparse: bool = True) -> Op:
    """For dim 1, out[i,j,k] = input[i, index[i,j,k], k]. If not sparse, bad indices give 0.

    As in XLA, an index of rank 1 selects along axis 0, whatever dim is.
    """
    dim = axis_of(input, dim, "dim")
    if index.shape.rank == 1:
        return torch_index_select(input, index, 0)
    index = _narrowed(index, input.shape.dims[dim])
    input = _indexed_part(input, index, dim)
    batch = other_axes(input.shape, (dim,))
    picked = ops.gather(
        input,
        index,
        offset_dims=(),
        collapsed_slice_dims=[dim],
        start_index_map=[dim],
        slice_sizes=[min(size, 1) for size in input.shape.dims],
        index_vector_dim=index.shape.rank,
        operand_batching_dims=batch,
        start_indices_batching_dims=batch,
    )
    if sparse:
        return picked
    size = ops.convert_element_type(ops.get_dimension_size(input, dim), "u64")
    return ops.select(ops.convert_element_type(index, "u64") < size, picked, 0)


@operation
def torch_scatter_dense(input: Op, index: Op, src: Op, dim: int, combiner: Callee) -> Op:
    """For dim 1, combines src[i,j,k] into input[i, index[i,j,k], k]. Bad indices are skipped."""
    dim = axis_of(input, dim, "dim")
    part = _indexed_part(input, index, dim)
    batch = other_axes(input.shape, (dim,))
    result = ops.scatter(
        part,
        index,
        src,
        combiner,
        update_window_dims=(),
        inserted_window_dims=[dim],
        scatter_dims_to_operand_dims=[dim],
        index_vector_dim=index.shape.rank,
        input_batching_dims=batch,
        scatter_indices_batching_dims=batch,
    )
    return result if part is input else update_slice_in_minor_dims(input, result, [])


@operation
def torch_index_select(input: Op, index: Op, dim: int, batch_dims: int = 0) -> Op:
    """Selects along dim. The result has the sizes input[:dim] + index[batch_dims:] + input[dim+1:].

    The first batch_dims axes of input and index are paired.
    """
    dim, rank = axis_of(input, dim, "dim"), input.shape.rank
    if dim < batch_dims:
        raise InvalidArgument(
            "Gather dim must be greater than or equal to the number of batch dims"
        )
    if not 0 <= batch_dims <= index.shape.rank:
        raise InvalidArgument(f"batch_dims {batch_dims} must count leading axes of {index.shape}")
    added = index.shape.rank - batch_dims
    return ops.gather(
        input,
        _narrowed(index, input.shape.dims[dim]),
        offset_dims=[*range(batch_dims, dim), *range(dim + added, rank - 1 + added)],
        collapsed_slice_dims=[dim],
        start_index_map=[dim],
        slice_sizes=[
            min(size, 1) if axis < batch_dims or axis == dim else size
            for axis, size in enumerate(input.shape.dims)
        ],
        index_vector_dim=index.shape.rank,
        operand_batching_dims=range(batch_dims),
        start_indices_batching_dims=range(batch_dims),
    )
