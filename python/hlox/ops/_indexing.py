"""Ops that read or write at indices held in an array."""

from collections.abc import Sequence

from hlox._builder.builder import Ints, Op, Operand, as_op, builder_of, emit, operation, several
from hlox._builder.callees import Callee, scalar_callee
from hlox_dialect import ops as hlo


@operation
def gather(
    x: Operand,
    indices: Operand,
    *,
    offset_dims: Ints,
    collapsed_slice_dims: Ints,
    start_index_map: Ints,
    slice_sizes: Ints,
    index_vector_dim: int | None = None,
    operand_batching_dims: Ints = (),
    start_indices_batching_dims: Ints = (),
) -> Op:
    """Takes a slice of x at each index vector, clamped so that the slice lies inside x.

    Index vectors lie along the last axis of `indices`, unless index_vector_dim says otherwise.
    """
    indices = as_op(builder_of(x, indices), indices)
    return emit(
        hlo.gather,
        x,
        indices,
        offset_dims=offset_dims,
        collapsed_slice_dims=collapsed_slice_dims,
        start_index_map=start_index_map,
        slice_sizes=slice_sizes,
        index_vector_dim=_vector_axis(indices, index_vector_dim),
        operand_batching_dims=operand_batching_dims,
        start_indices_batching_dims=start_indices_batching_dims,
    )


@operation
def scatter(
    inputs: Operand | Sequence[Operand],
    indices: Operand,
    updates: Operand | Sequence[Operand],
    update_computation: Callee,
    *,
    update_window_dims: Ints,
    inserted_window_dims: Ints,
    scatter_dims_to_operand_dims: Ints,
    index_vector_dim: int | None = None,
    input_batching_dims: Ints = (),
    scatter_indices_batching_dims: Ints = (),
) -> Op:
    """Combines windows of updates into the inputs, as update_computation(*current, *updates).

    A window that does not lie wholly inside the inputs is skipped.
    """
    builder = builder_of(inputs, indices, updates)
    xs, indices = [as_op(builder, x) for x in several(inputs)], as_op(builder, indices)
    return emit(
        hlo.scatter,
        *xs,
        indices,
        *several(updates),
        to_apply=scalar_callee("update_computation", update_computation, xs * 2),
        update_window_dims=update_window_dims,
        inserted_window_dims=inserted_window_dims,
        scatter_dims_to_operand_dims=scatter_dims_to_operand_dims,
        index_vector_dim=_vector_axis(indices, index_vector_dim),
        input_batching_dims=input_batching_dims,
        scatter_indices_batching_dims=scatter_indices_batching_dims,
    )


def _vector_axis(indices: Op, given: int | None) -> int:
    return max(indices.shape.rank - 1, 0) if given is None else given
