"""Operators that read or write at indices, and those whose results' sizes depend on data."""

from collections.abc import Callable

from hlox._importers.onnx.table import one_of, reads
from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.element_types import S32, S64
from hlox_lowering.graph.tensor import Tensor, concatenate, constant, iota, stack, where, zeros
from hlox_lowering.graph.tensor.indexing import (
    gather,
    index,
    nonzero,
    put_along,
    scatter,
    take,
    take_along,
    updated_at,
)
from hlox_lowering.graph.tensor.reductions import cumulative, reduced, sort, sort_by
from hlox_lowering.graph.tensor.sizes import product, smaller
from hlox_lowering.graph.tensor.trace import as_axis
from hlox_lowering.graph.tensor.values import sizes_in

_COMBINERS = {
    "none": None,
    "add": ops.add,
    "mul": ops.multiply,
    "max": ops.maximum,
    "min": ops.minimum,
}

reads("Gather")(lambda x, indices, *, axis=0: take(x, indices, axis))
reads("GatherElements")(lambda x, indices, *, axis=0: take_along(x, indices, axis))
reads("NonZero")(lambda x: stack(nonzero(x), 0) if x.rank else stack(nonzero(x[None]), 0)[:0])


def _components(indices: Tensor) -> list[Tensor]:
    return [indices[..., n] for n in range(indices.dims[-1])]


@reads("GatherND")
def _gather_slices(x: Tensor, indices: Tensor, *, batch_dims: int = 0) -> Tensor:
    batch = [iota(indices.shape[:-1], axis, S64) for axis in range(batch_dims)]
    return index(x, (*batch, *_components(indices)))


def _combined(
    put: Callable[[Tensor, Tensor, OpDef | None], Tensor], x: Tensor, update: Tensor, reduction: str
) -> Tensor:
    op = one_of(_COMBINERS | {"mean": ops.add}, reduction, "reduction")
    made = put(x, update, op)
    if reduction != "mean":
        return made
    counts = put(x.splat(1), update.splat(1), op)
    return (made - (made % counts + counts) % counts if x.type.is_integer else made) / counts


@reads("ScatterElements", "Scatter")
def _scatter_elements(
    x: Tensor, indices: Tensor, update: Tensor, *, axis: int = 0, reduction: str = "none"
) -> Tensor:
    return _combined(lambda y, new, op: put_along(y, indices, new, axis, op), x, update, reduction)


@reads("ScatterND")
def _scatter_slices(
    x: Tensor, indices: Tensor, update: Tensor, *, reduction: str = "none"
) -> Tensor:
    key = tuple(_components(indices))
    return _combined(lambda y, new, op: updated_at(y, key, new, op), x, update, reduction)


@reads("TensorScatter")
def _update_cache(
    cache: Tensor,
    update: Tensor,
    starts: Tensor | None = None,
    *,
    axis: int = -2,
    mode: str = "linear",
) -> Tensor:
    axis = cache.axis(axis)
    grid = update.shape[: axis + 1]
    places = iota(grid, axis, S64) + (starts.broadcast(grid, [0]) if starts else 0)
    if one_of({"linear": False, "circular": True}, mode, "mode"):
        places = places % cache.shape[axis]
    return updated_at(cache, (*(iota(grid, a, S64) for a in range(axis)), places), update)


@reads("OneHot")
def _one_hot(indices: Tensor, depth: Tensor, values: Tensor, *, axis: int = -1) -> Tensor:
    count, axis = as_axis(sizes_in(depth.astype(S64))[0]), indices.axis(axis, 1)
    indices = indices.astype(S64).unsqueeze(axis)
    classes = iota([count, *[1] * (indices.rank - axis - 1)], 0, S64)
    return where(where(indices < 0, indices + count, indices) == classes, values[1], values[0])


@reads("Compress")
def _compress(x: Tensor, condition: Tensor, *, axis: int | None = None) -> Tensor:
    x, axis = (x.reshape(-1), 0) if axis is None else (x, x.axis(axis))
    return gather(x, nonzero(condition[: smaller(condition.shape[0], x.shape[axis])]), [axis], axis)


@reads("Unique")
def _unique(x: Tensor, *, axis: int | None = None, sorted: int = 1) -> tuple[Tensor, ...]:
    x, axis = (x.reshape(-1), 0) if axis is None else (x, x.axis(axis))
    count = x.shape[axis]
    rows = x.move_axis(axis, 0).reshape(count, product(x.shape[:axis] + x.shape[axis + 1 :]))
    order = iota([count], 0, S64)
    *_, order = sort_by([rows[:, n] for n in range(rows.dims[1])], [order], 0)
    rows = gather(rows, [order], [0], 0)
    before = gather(rows, [iota([count], 0) - 1], [0], 0)
    differs = (rows != before) & ((rows == rows) | (before == before))
    is_first = reduced(ops.or_, differs, 1) | (iota([count], 0) == 0)
    (starts,) = nonzero(is_first)
    firsts = gather(order, [starts], [0], 0)
    counts = concatenate([starts, constant(count, S64)[None]], 0)[1:] - starts
    groups = cumulative(ops.add, is_first.astype(S32), 0).astype(S64) - 1
    if not sorted:
        firsts, moves = sort(firsts, 0)
        counts, groups = (
            gather(counts, [moves], [0], 0),
            gather(sort(moves, 0)[1], [groups], [0], 0),
        )
    inverse = scatter(zeros([count], S64), {0: order}, groups, [])
    return gather(x, [firsts], [axis], axis), firsts, inverse, counts
