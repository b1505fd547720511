"""Ops that read or write at indices held in an array."""

from hlox_dialect.declaration import op
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function
from hlox_dialect.ops.checks import (
    Extent,
    array_of,
    check_axes,
    check_integer,
    check_reducer,
    check_same_type,
    check_sizes_fit,
    common_dims,
    extents,
    listed,
    one_or_tuple,
    other_axes,
)
from hlox_dialect.shape import Dims, Shape
from hlox_dialect.traits import CHEAP, COMBINES, CORE, EXTRACTS, INDEXED, UPDATES


def _check_index_map(
    x: Shape, indices: Shape, index_vector_dim: int, **lists: Dims
) -> tuple[list[Extent], Dims]:
    """Checks what gather and scatter share, under the names that each has for it.

    Returns the extents that count the windows, and the axes of x that a window keeps.
    """
    window_name, dropped_name, mapped_name, batching_name, paired_name = lists
    window, dropped, mapped, batching, paired = lists.values()
    check_integer(indices, "indices")
    if not 0 <= index_vector_dim <= indices.rank:
        raise InvalidArgument(
            f"index_vector_dim {index_vector_dim} must lie between 0 and the rank of {indices}"
        )
    if len(mapped) != (*indices.dims, 1)[index_vector_dim]:
        raise InvalidArgument(
            f"{mapped_name} {list(mapped)} must have one entry per component "
            f"along axis {index_vector_dim} of {indices}"
        )
    check_axes(dropped_name, dropped, x.rank, x, ascending=True)
    check_axes(mapped_name, mapped, x.rank, x)
    check_axes(batching_name, batching, x.rank, x)
    for name, axes in ((dropped_name, dropped), (mapped_name, mapped)):
        if set(axes) & set(batching):
            raise InvalidArgument(
                f"{name} {list(axes)} and {batching_name} {list(batching)} must not overlap"
            )
    check_axes(paired_name, paired, indices.rank, indices)
    if index_vector_dim in paired:
        raise InvalidArgument(
            f"{paired_name} {list(paired)} must not hold index_vector_dim {index_vector_dim}"
        )
    if [x.dims[axis] for axis in batching] != [indices.dims[axis] for axis in paired]:
        raise InvalidArgument(
            f"{batching_name} {list(batching)} of {x} and {paired_name} {list(paired)} "
            f"of {indices} must have the same sizes"
        )
    kept = other_axes(x, dropped + batching)
    if len(window) != len(kept):
        raise InvalidArgument(
            f"{window_name} {list(window)} must have one entry per axis of {x} "
            f"outside {dropped_name} {list(dropped)} and {batching_name} {list(batching)}"
        )
    batch = extents(indices, other_axes(indices, (index_vector_dim,)))
    rank = len(batch) + len(window)
    check_axes(window_name, window, rank, f"an array of rank {rank}", ascending=True)
    return batch, kept


@op(CORE, EXTRACTS, INDEXED, CHEAP)
def gather(
    x: Shape,
    indices: Shape,
    *,
    offset_dims: Dims,
    collapsed_slice_dims: Dims,
    start_index_map: Dims,
    operand_batching_dims: Dims = (),
    start_indices_batching_dims: Dims = (),
    index_vector_dim: int,
    slice_sizes: Dims,
) -> Shape:
    """Takes a slice of x at each index vector, clamped so that the slice lies inside x."""
    axes, kept = _check_index_map(
        x,
        indices,
        index_vector_dim,
        offset_dims=offset_dims,
        collapsed_slice_dims=collapsed_slice_dims,
        start_index_map=start_index_map,
        operand_batching_dims=operand_batching_dims,
        start_indices_batching_dims=start_indices_batching_dims,
    )
    check_sizes_fit("slice_sizes", slice_sizes, x)
    if any(slice_sizes[axis] > 1 for axis in other_axes(x, kept)):
        raise InvalidArgument(
            f"slice_sizes {list(slice_sizes)} must be at most 1 on collapsed and batching axes"
        )
    for position, axis in zip(offset_dims, kept, strict=True):
        is_whole = slice_sizes[axis] == x.dims[axis]
        axes.insert(position, (slice_sizes[axis], is_whole and axis in x.dynamic_axes))
    result = array_of(x.element_type, axes)
    if result.size and x.size and any(slice_sizes[axis] == 0 for axis in collapsed_slice_dims):
        raise InvalidArgument(
            f"slice_sizes {list(slice_sizes)} make empty slices, which cannot fill {result}"
        )
    return result


@op(CORE, UPDATES, INDEXED, COMBINES)
def scatter(
    first: Shape,
    second: Shape,
    *others: Shape,
    update_window_dims: Dims,
    inserted_window_dims: Dims,
    scatter_dims_to_operand_dims: Dims,
    input_batching_dims: Dims = (),
    scatter_indices_batching_dims: Dims = (),
    index_vector_dim: int,
    to_apply: Function,
) -> Shape:
    """Combines windows of updates into the inputs. Operands: inputs, indices, then updates."""
    operands = (first, second, *others)
    count = len(operands) // 2
    if len(operands) % 2 == 0:
        raise InvalidArgument(f"takes inputs, indices and as many updates, got {listed(operands)}")
    inputs, indices, updates = operands[:count], operands[count], operands[count + 1 :]
    for pair in zip(inputs, updates, strict=True):
        check_same_type(*pair)
    x, update = common_dims(*inputs), common_dims(*updates)
    batch, kept = _check_index_map(
        x,
        indices,
        index_vector_dim,
        update_window_dims=update_window_dims,
        inserted_window_dims=inserted_window_dims,
        scatter_dims_to_operand_dims=scatter_dims_to_operand_dims,
        input_batching_dims=input_batching_dims,
        scatter_indices_batching_dims=scatter_indices_batching_dims,
    )
    counted = [update.dims[axis] for axis in other_axes(update, update_window_dims)]
    if update.rank != len(batch) + len(kept) or counted != [size for size, _ in batch]:
        raise InvalidArgument(
            f"updates {update} must have one window, on axes {list(update_window_dims)}, "
            f"per index vector of {indices}"
        )
    if any(update.dims[w] > x.dims[a] for w, a in zip(update_window_dims, kept, strict=True)):
        raise InvalidArgument(
            f"the windows of {update}, on axes {list(update_window_dims)}, must fit in {x}"
        )
    check_reducer("to_apply", to_apply, inputs)
    return one_or_tuple([x.with_type(each.element_type) for each in inputs])
