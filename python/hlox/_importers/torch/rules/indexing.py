"""Reading and writing at indices. One that is out of range makes the run fail."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from hlox._importers.torch.rules.ordering import insertion_places
from hlox._importers.torch.table import Call, Value, cast, rule, rules, with_an_axis
from hlox_dialect import ops
from hlox_dialect.element_types import PRED, S32, S64, U8
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.tensor import Tensor, iota, maximum, stack, where, zeros
from hlox_lowering.graph.tensor.indexing import (
    WHOLE,
    gather,
    in_range,
    index,
    put_along,
    scatter,
    take,
    take_along,
    updated_at,
)
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import cumulative, identity, total
from hlox_lowering.graph.tensor.sizes import Size, product
from hlox_lowering.graph.tensor.trace import current, require

_REDUCTIONS: dict[Any, Any] = {
    **dict.fromkeys(("sum", "add", "mean"), ops.add),
    **dict.fromkeys(("prod", "multiply"), ops.multiply),
    "amax": ops.maximum,
    "amin": ops.minimum,
    None: None,
}


def _key(indices: Sequence[Tensor | None]) -> tuple[Any, ...]:
    return tuple(WHOLE if x is None else x.astype(PRED) if x.type is U8 else x for x in indices)


@rule("index_put _unsafe_index_put")
def _index_put(out: Call, x: Tensor, indices: list[Any], new: Tensor, adds: bool) -> Tensor:
    while new.rank and new.shape[0] == 1:
        new = new.squeeze(0)
    return updated_at(x, _key(indices), cast(new, x.type), ops.add if adds else None)


@rule("_unsafe_index")
def _unchecked_index(out: Call, x: Tensor, indices: list[Tensor | None]) -> Tensor:
    with current().nested():
        return index(x, _key(indices))


rules(
    {
        "index.Tensor": lambda out, x, indices: index(x, _key(indices)),
        "embedding": lambda out, table, indices, *_: take(table, indices, 0, wraps=False),
        "index_select": lambda out, x, axis, indices: take(
            with_an_axis(x), with_an_axis(indices), axis, wraps=False
        ).reshape(*out.shape),
        "gather": lambda out, x, axis, indices, _: (
            take_along(with_an_axis(x), with_an_axis(indices), axis, wraps=False)
            if 0 not in indices.dims
            else out.full(0)
        ),
        "put": lambda out, x, indices, new, adds: _index_put(
            out, x.reshape(x.size), [indices.reshape(new.size)], new.reshape(new.size), adds
        ).reshape(*x.shape),
    }
)


def _reduced_into(x: Tensor, put: Any, new: Tensor, how: str | None, counts_own: bool) -> Tensor:
    """`put(array, update, op)` writes at the places in question."""
    op, wide = _REDUCTIONS[how], widened(x) if how else x
    new = new.astype(wide.type)
    if op and not counts_own:
        wide = put(wide, identity(op, wide.type).broadcast(new.shape), None)
    made = put(wide, new, op)
    if how != "mean":
        return made
    counts = put(wide.splat(counts_own), new.splat(1), ops.add)
    counts = maximum(counts, 1)
    if x.type.is_integer:
        made = made - (made % counts + counts) % counts
    return made / counts


def _is_one_hot(x: Tensor, axis: int, indices: Tensor) -> bool:
    """One place in each row of a filled array, as in a loss's gradient. That need not be stored."""
    if not x.rank or known_scalar(x.node) is None:
        return False
    return indices.shape == tuple(1 if a == x.axis(axis) else n for a, n in enumerate(x.shape))


@rule("scatter scatter_reduce")
def _scatter(
    out: Call,
    x: Tensor,
    axis: int,
    indices: Tensor,
    new: Value,
    how: str | None = None,
    counts_own: bool = True,
) -> Tensor:
    if 0 in indices.dims:
        return x
    indices, new = with_an_axis(indices), cast(new, x.type)
    if not (how or new.rank) and _is_one_hot(x, axis, indices):
        chosen = in_range(indices, x.shape[axis], wraps=False)
        return where(iota(x.shape, x.axis(axis), chosen.type) == chosen, new, x)
    new = new[tuple(map(slice, indices.shape))] if new.rank else new.broadcast(indices.shape)

    def put(array: Tensor, update: Tensor, op: Any) -> Tensor:
        return put_along(array, indices, update, axis, op, wraps=False)

    return _reduced_into(with_an_axis(x), put, new, how, counts_own)


rule("scatter_add")(partial(_scatter, how="sum"))


@rule("index_reduce index_copy")
def _index_reduce(
    out: Call,
    x: Tensor,
    axis: int,
    indices: Tensor,
    new: Tensor,
    how: str | None = None,
    counts_own: bool = True,
) -> Tensor:
    x = with_an_axis(x)
    axis = x.axis(axis)
    places = {axis: in_range(with_an_axis(indices), x.shape[axis], wraps=False)}

    def put(array: Tensor, update: Tensor, op: Any) -> Tensor:
        return scatter(array, places, update, [a for a in range(x.rank) if a != axis], op)

    return _reduced_into(x, put, with_an_axis(new), how, counts_own)


rule("index_add")(
    lambda out, x, axis, indices, new, alpha: _index_reduce(
        out, x, axis, indices, new * cast(alpha, new.type), "sum"
    )
)


def _ranks(mask: Tensor) -> Tensor:
    """For each set element of a flat mask, how many come before it. -1 for the others."""
    return where(mask, cumulative(ops.add, mask.astype(S32), 0) - 1, -1)


@rule("masked_scatter")
def _masked_scatter(out: Call, x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    mask = mask.broadcast(out.shape)
    ranks = _ranks(mask.reshape(mask.size))
    require((ranks < source.size).node, "the source has fewer elements than the mask has ones")
    return where(mask, gather(source.reshape(source.size), [ranks], [0], 0).reshape(*out.shape), x)


@rule("masked_scatter_backward")
def _masked_scatter_backward(out: Call, grad: Tensor, mask: Tensor, sizes: list[Size]) -> Tensor:
    ranks = _ranks(mask.broadcast(grad.shape).reshape(grad.size))
    start = zeros([product(sizes)], grad.type)
    return scatter(start, {0: ranks}, grad.reshape(grad.size), []).reshape(*sizes)


@rule("nonzero_static")
def _nonzero_static(out: Call, x: Tensor, size: Size, fill: int) -> Tensor:
    if not x.rank or 0 in x.dims:
        return out.full(fill)
    ranks = _ranks(cast(x, PRED).reshape(x.size))
    found = scatter(zeros([size], S64) - 1, {0: ranks}, iota(ranks.shape, 0, S64), [])
    places = [found / product(x.shape[axis + 1 :]) % n for axis, n in enumerate(x.shape)]
    return where(found.unsqueeze(1) < 0, fill, stack(places, 1))


@rule("repeat_interleave.Tensor")
def _repeated_places(out: Call, counts: Tensor, size: Size) -> Tensor:
    require(((counts >= 0) & (total(counts) == size)).node, f"the counts must add up to {size}")
    ends = cumulative(ops.add, counts.astype(S64), 0)
    return insertion_places(ends, iota([size], 0, S64), right=True)


def _bags(indices: Tensor, offsets: Tensor, count: Size, padding: int) -> tuple[Tensor, Tensor]:
    """The bag of each index, which is -1 for padding, and the size of each bag."""
    bags = insertion_places(offsets.astype(S64), iota(indices.shape, 0, S64), right=True) - 1
    bags = where(indices == padding, -1, bags)
    return bags, scatter(zeros([count], S64), {0: bags}, bags.splat(1), [], ops.add)


_SUM, _MEAN, _MAX = range(3)


@rule("_embedding_bag _embedding_bag_forward_only")
def _embedding_bag(
    out: Call, table: Tensor, indices: Tensor, offsets: Tensor, *options: Any
) -> list[Tensor]:
    _, mode, _, weights, _, padding = options
    rows, start = widened(take(table, indices, 0, wraps=False)), zeros(out.shape, out.wide)
    bags, sizes = _bags(indices, offsets, out.shape[0], padding)
    rows = rows if weights is None else rows * widened(weights).unsqueeze(1)
    counts, chosen = sizes.unsqueeze(1), out[3].full(0)
    if mode == _MAX:
        made = scatter(start + identity(ops.maximum, out.wide), {0: bags}, rows, [1], ops.maximum)
        last = indices.shape[0]
        places = where(rows == gather(made, [bags], [0], 0), iota(rows.shape, 0), last)
        first = scatter(zeros(out.shape, S32) + last, {0: bags}, places, [1], ops.minimum)
        made, chosen = (where(counts > 0, x, 0) for x in (made, gather(indices, [first], [0], 0)))
    else:
        made = scatter(start, {0: bags}, rows, [1], ops.add)
        made = made / maximum(counts, 1).astype(made.type) if mode == _MEAN else made
    # PyTorch leaves out those that its own gradient would not need.
    extras = enumerate((maximum(bags, 0), sizes), 1)
    return [
        made,
        *(x if list(x.shape) == out[n].shape else out[n].full(0) for n, x in extras),
        chosen,
    ]


@rule("_embedding_bag_backward")
def _embedding_bag_backward(
    out: Call, grad: Tensor, indices: Tensor, offsets: Tensor, *options: Any
) -> Tensor:
    _, _, chosen, count, by_frequency, mode, _, weights, padding = options
    bags, sizes = _bags(indices, offsets, grad.shape[0], padding)
    start, grad, counts = zeros(out.shape, out.wide), widened(grad), sizes.unsqueeze(1)
    if mode == _MAX:
        return put_along(start, chosen, where(counts > 0, grad, 0), 0, ops.add)
    grad = grad / maximum(counts, 1).astype(grad.type) if mode == _MEAN else grad
    rows = gather(grad, [bags], [0], 0)
    rows = rows if weights is None else rows * widened(weights).unsqueeze(1)
    places = {0: where((bags < 0) | (bags >= grad.shape[0]), -1, indices)}
    made = scatter(start, places, rows, [1], ops.add)
    if by_frequency:
        uses = scatter(zeros([count], S64), {0: indices}, bags.splat(1), [], ops.add)
        made = made / maximum(uses, 1).astype(made.type).unsqueeze(1)
    return made


@rule("_embedding_bag_per_sample_weights_backward")
def _sample_weights_backward(
    out: Call, grad: Tensor, table: Tensor, indices: Tensor, offsets: Tensor, *options: Any
) -> Tensor:
    bags, _ = _bags(indices, offsets, grad.shape[0], options[-1])
    products = widened(gather(grad, [bags], [0], 0)) * widened(gather(table, [indices], [0], 0))
    return where((bags < 0) | (bags >= grad.shape[0]), 0, total(products, 1))
