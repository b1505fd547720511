"""Reductions, running reductions and sorting. Axes may count from the end."""

from collections.abc import Iterable, Sequence

import ml_dtypes

from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.element_types import S64, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import Window
from hlox_dialect.ops.checks import scalars
from hlox_lowering.graph.functions import define, results
from hlox_lowering.graph.tensor.core import (
    Operand,
    Tensor,
    as_tensor,
    constant,
    index_type,
    iota,
    where,
)
from hlox_lowering.graph.tensor.layout import fitted
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.sizes import Size, bound, product
from hlox_lowering.graph.tensor.trace import require_at_most

#: One axis or several. None stands for all.
Axes = int | Iterable[int] | None


def axes_of(x: Tensor, axes: Axes) -> list[int]:
    given = range(x.rank) if axes is None else [axes] if isinstance(axes, int) else axes
    return sorted(set(map(x.axis, given)))


def identity(op: OpDef, type: ElementType) -> Tensor:
    """What reducing nothing gives."""
    assert op.neutral
    value = op.neutral(type.real)
    if type.is_float and abs(value) > 1 and constant(value, type).node.attrs["value"] != value:
        value = float(ml_dtypes.finfo(type.dtype).max) * (1 if value > 0 else -1)
    return constant(0 if op is ops.add else value, type)


def reduced(op: OpDef, x: Tensor, axes: Axes = None, keep: bool = False) -> Tensor:
    """By `add`, `multiply`, `maximum`, `minimum`, `and_` or `or_`. `keep` leaves unit axes."""
    axes, wide = axes_of(x, axes), widened(x)
    total = wide.reduce(op, identity(op, wide.type), *axes).astype(x.type) if axes else x
    return total if keep else total.squeeze(*axes)


def total(x: Tensor, axes: Axes = None, keep: bool = False) -> Tensor:
    return reduced(ops.add, x, axes, keep)


def extremes(x: Tensor, start: Operand) -> tuple[Tensor, Tensor]:
    """The least and the greatest of all the elements and `start`, in one pass."""
    init = as_tensor(start, x.type).node

    def combine(low: Node, high: Node, other_low: Node, other_high: Node) -> Node:
        return ops.tuple_(ops.minimum(low, other_low), ops.maximum(high, other_high))

    x, reducer = x.unmerged or x, define("extremes", [init.shape] * 4, combine)
    # Only a reduction by one op can skip the padding of a bounded axis in vector code.
    static = [axis for axis, size in enumerate(x.shape) if isinstance(size, int)]
    made = ops.reduce(x.node, x.node, init, init, dimensions=static, to_apply=reducer)
    low, high = (Tensor(y, [n for n in x.shape if not isinstance(n, int)]) for y in results(made))
    axes = range(low.rank)
    return low.reduce(ops.minimum, start, *axes).reshape(), high.reduce(
        ops.maximum, start, *axes
    ).reshape()


def mean(x: Tensor, axes: Axes = None, keep: bool = False) -> Tensor:
    axes = axes_of(x, axes)
    return (total(widened(x), axes, keep) / product(x.shape[a] for a in axes)).astype(x.type)


def takes_first(a: Tensor, i: Tensor, b: Tensor, j: Tensor, *, largest: bool) -> Tensor:
    """Whether the value a at i goes before b at j. A NaN is the most extreme; ties go by index."""
    is_beyond, is_tied = a > b if largest else a < b, a == b
    if a.type.is_float:
        is_beyond, is_tied = is_beyond | ((a != a) & (b == b)), is_tied | ((a != a) & (b != b))
    return is_beyond | (is_tied & (i < j))


def extreme_reducer(x: Tensor, indices: Tensor, largest: bool) -> tuple[list[Node], Function]:
    """The operands and the computation that reduce values with their indices."""

    def choose(*nodes: Node) -> Node:
        a, i, b, j = map(Tensor, nodes)
        is_first = takes_first(a, i, b, j, largest=largest)
        return ops.tuple_(where(is_first, a, b).node, where(is_first, i, j).node)

    inits = (
        identity(ops.maximum if largest else ops.minimum, x.type),
        identity(ops.minimum, indices.type),
    )
    nodes = [y.node for y in (x, indices, *inits)]
    return nodes, define("extreme", [y.node.shape for y in inits] * 2, choose)


def arg_extreme(
    x: Tensor, axis: int, *, largest: bool = True, last: bool = False
) -> tuple[Tensor, Tensor]:
    """The greatest or least elements along an axis, and the first or last s64 index of each."""
    axis = x.axis(axis)
    size, shape = x.shape[axis], x.shape[:axis] + x.shape[axis + 1 :]
    require_at_most(1, size, "an empty axis has no greatest or least element")
    indices = iota(x.shape, axis, index_type(bound(size)))
    operands, reducer = extreme_reducer(x, -indices if last else indices, largest)
    values, found = (
        Tensor(y, shape)
        for y in results(ops.reduce(*operands, dimensions=[axis], to_apply=reducer))
    )
    return values, (-found if last else found).astype(S64)


def cumulative(
    op: OpDef, x: Tensor, axis: int, *, reverse: bool = False, exclusive: bool = False
) -> Tensor:
    """A running reduction. If `exclusive`, each result leaves its own element out."""
    axis, wide = x.axis(axis), widened(x)
    start, length = identity(op, wide.type), x.dims[axis]
    if not length:
        return x
    size = tuple(length if a == axis else 1 for a in range(x.rank))
    window = Window.of(size, **{"pad_high" if reverse else "pad_low": tuple(n - 1 for n in size)})
    reducer = define(op.name, [start.node.shape] * 2, op)
    made = Tensor(
        ops.reduce_window(wide.node, start.node, window=window, to_apply=reducer), x.shape
    )
    if exclusive:
        before, after = (
            [n * (a == axis) for a in range(x.rank)] for n in ((-1, 1) if reverse else (1, -1))
        )
        made = made.pad(start, before, after)
    return made.astype(x.type)


def sort_by(
    keys: Sequence[Tensor], others: Sequence[Tensor], axis: int, *, descending: bool = False
) -> list[Tensor]:
    """The keys and the others, in the stable order of the keys. A NaN is the greatest."""
    xs = [*keys, *others]

    def precedes(*nodes: Node) -> Node:
        order = None
        for number in reversed(range(len(keys))):
            a, b = map(Tensor, nodes[2 * number : 2 * number + 2][:: -1 if descending else 1])
            is_less = (a < b) | ((a == a) & (b != b)) if a.type.is_float else a < b
            order = is_less if order is None else is_less | ((a == b) & order)
        assert order
        return order.node

    less = define("precedes", scalars(x.node.shape for x in xs for _ in range(2)), precedes)
    made = ops.sort(
        *(x.node for x in xs), dimension=xs[0].axis(axis), is_stable=True, to_apply=less
    )
    return [Tensor(y, xs[0].shape) for y in results(made)]


def sort(x: Tensor, axis: int, *, descending: bool = False) -> tuple[Tensor, Tensor]:
    """The sorted array, and where each element came from, as s64."""
    indices = iota(x.shape, x.axis(axis), index_type(x.dims[axis]))
    values, order = sort_by([x], [indices], axis, descending=descending)
    return values, order.astype(S64)


def top_k(x: Tensor, k: Size, axis: int, *, largest: bool = True) -> tuple[Tensor, Tensor]:
    """The first k of `sort`, but that -0 is less than 0."""
    if isinstance(k, int) and k < 0:
        raise InvalidArgument(f"cannot take {k} elements")
    x = x.move_axis(axis, -1)
    require_at_most(k, x.shape[-1], f"cannot take {k} elements of {x.shape[-1]}")
    if x.type.is_float:
        x = where(x != x, abs(x), x)  # In the op's order, a negative NaN is the least.
    most = min(bound(k), x.dims[-1])
    shape, cut = (*x.shape[:-1], k), [x.rank - 1]
    made = results(ops.topk(x.node, k=most, largest=largest))
    values, order = (Tensor(fitted(y, shape, cut), shape).move_axis(-1, axis) for y in made)
    return values, order.astype(S64)
