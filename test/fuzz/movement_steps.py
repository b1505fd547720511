"""Steps that move elements, by fixed or computed indices."""

import math

from fuzz.scope import apply, cast, full, require, unpack
from fuzz.steps import step
from hlox_dialect import ops
from hlox_dialect.element_types import PRED
from hlox_dialect.shape import Shape
from support import function_of


@step("movement", 5)
def transpose(scope):
    x = scope.pick(rank=2)
    return ops.transpose(x, dimensions=scope.shuffled(range(x.shape.rank)))


@step("movement", 5)
def reshape(scope):
    """Merges or splits neighbouring axes, adds a unit axis, or refactors the whole size."""
    x = scope.pick()
    dims = [x.shape.size] if scope.chance(0.25) else list(x.shape.dims)
    for _ in range(scope.one_of(1, 1, 2, 3)):
        at = scope.random.randrange(len(dims) or 1)
        size = math.prod(dims[at : at + 1])
        if scope.chance(0.4):
            dims[at : at + 2] = [math.prod(dims[at : at + 2])]
        else:
            factor = scope.one_of(*(n for n in range(1, 130) if size % n == 0))
            dims[at : at + 1] = scope.shuffled([factor, size // factor])
    return ops.reshape(x, sizes=[n for n in dims if n != 1] if scope.chance(0.3) else dims)


@step("movement", 3)
def broadcast(scope):
    x = scope.pick()
    rank = x.shape.rank + scope.one_of(0, 1, 1, 2)
    axes = scope.shuffled(range(rank))[: x.shape.rank]
    axes = sorted(axes) if scope.chance(0.8) else axes
    room = scope.most_elements / max(x.shape.size, 1)
    sizes = [scope.size(room) for _ in range(rank)]
    for axis, size in zip(axes, x.shape.dims, strict=True):
        if size != 1 or scope.chance(0.7):
            sizes[axis] = size
    return ops.broadcast(x, sizes=sizes, dimensions=axes)


def part_of(scope, size):
    """The length of a part of an axis: often all of it, and seldom none."""
    if scope.chance(0.02):
        return 0
    return min(
        size, scope.one_of(size, size, 1, max(size - 1, 1), scope.random.randint(1, size or 1))
    )


@step("movement", 4)
def slice_(scope):
    x = scope.pick(rank=1)
    sizes = [part_of(scope, n) for n in x.shape.dims]
    starts = [scope.random.randint(0, n - m) for n, m in zip(x.shape.dims, sizes, strict=True)]
    limits = list(map(sum, zip(starts, sizes, strict=True)))
    strides = [scope.one_of(1, 1, 1, 1, 2, 3) for _ in sizes]
    return ops.slice_(x, starts=starts, limits=limits, strides=strides)


@step("movement", 1.5)
def reverse(scope):
    x = scope.pick(rank=1)
    return ops.reverse(x, dimensions=scope.some(range(x.shape.rank)))


@step("movement", 2.5)
def concatenate(scope):
    x = scope.pick(rank=1)
    axis, parts = scope.random.randrange(x.shape.rank), [x]
    for _ in range(scope.one_of(1, 1, 2, 4, 9)):
        dims = list(x.shape.dims)
        dims[axis] = scope.one_of(dims[axis], 1, scope.size(2 * dims[axis]))
        parts.append(scope.like(x.shape.element_type, dims))
    return ops.concatenate(*scope.shuffled(parts), dimension=axis)


@step("movement", 2.5)
def pad(scope):
    x = scope.pick(rank=1)
    low, high = ([scope.one_of(0, 0, 0, 1, 2, 9, -1, -2) for _ in x.shape.dims] for _ in range(2))
    interior = [scope.one_of(0, 0, 0, 0, 1, 2) for _ in x.shape.dims]
    require(all(sum(sizes) >= 0 for sizes in zip(x.shape.dims, low, high, strict=True)))
    return ops.pad(x, scope.like(x.shape.element_type, ()), low=low, high=high, interior=interior)


def starts_in(scope, x):
    starts = [
        scope.index_from(scope.counter, n)
        if scope.counter and scope.chance(0.5)
        else scope.indices((), n)
        for n in x.shape.dims
    ]
    return [cast(start, starts[0].shape.element_type) for start in starts]


@step("indexing", 2.5)
def dynamic_slice(scope):
    x = scope.pick(rank=1)
    sizes = [part_of(scope, n) for n in x.shape.dims]
    return ops.dynamic_slice(x, *starts_in(scope, x), dynamic_slice_sizes=sizes)


@step("indexing", 3)
def dynamic_update_slice(scope, x=None):
    x = x or scope.pick(rank=1)
    sizes, starts = [part_of(scope, n) for n in x.shape.dims], starts_in(scope, x)
    update = scope.like(x.shape.element_type, sizes)
    if scope.chance(0.5):  # An update in place must not disturb what it is still reading.
        source = starts if scope.chance(0.5) else starts_in(scope, x)
        old = ops.dynamic_slice(x, *source, dynamic_slice_sizes=sizes)
        old = (
            ops.reverse(old, dimensions=scope.some(range(len(sizes)))) if scope.chance(0.3) else old
        )
        update = ops.add(old, update) if scope.chance(0.7) else old
    return ops.dynamic_update_slice(x, update, *starts)


def _index_plan(scope, x):
    """Indices, the windows' dimensions, and the attributes that gather and scatter share."""
    dims, axes = x.shape.dims, range(x.shape.rank)
    batching = [a for a in axes if scope.chance(0.12)]
    mapped = scope.shuffled(a for a in axes if a not in batching and scope.chance(0.6))
    dropped = [a for a in axes if a not in batching and scope.chance(0.7 if a in mapped else 0.1)]
    require(all(dims[a] for a in dropped + batching))
    sizes = [1 if a in dropped + batching else part_of(scope, dims[a]) for a in axes]
    window = [sizes[a] for a in axes if a not in dropped + batching]
    room = scope.most_elements / max(math.prod(window), 1)
    batch = [(dims[a], a) for a in batching]
    batch = scope.shuffled(
        batch + [(scope.size(room), None) for _ in range(scope.one_of(0, 1, 1, 2))]
    )
    implicit = len(mapped) == 1 and scope.chance(0.3)
    vector_dim = (
        len(batch) if implicit or scope.chance(0.7) else scope.random.randint(0, len(batch))
    )
    layout = batch if implicit else [*batch[:vector_dim], (len(mapped), None), *batch[vector_dim:]]
    paired = [layout.index((dims[a], a)) for a in batching]
    rank = len(batch) + len(window)
    order = scope.shuffled(range(rank)) if scope.chance(0.4) else range(rank)
    window_dims, whole = sorted(order[len(batch) :]), [size for size, _ in batch]
    for position, size in zip(window_dims, window, strict=True):
        whole.insert(position, size)
    require(math.prod(size or 1 for size in whole) <= scope.most_elements)
    limit = max((dims[a] - sizes[a] for a in mapped), default=0)
    indices = scope.indices([size for size, _ in layout], limit)
    return indices, whole, sizes, (window_dims, dropped, mapped, batching, paired, vector_dim)


@step("indexing", 3)
def gather(scope):
    x = scope.pick(rank=1)
    indices, _, sizes, attributes = _index_plan(scope, x)
    names = dict(zip(ops.gather.attributes, attributes, strict=False))
    return ops.gather(x, indices, slice_sizes=sizes, **names)


@step("indexing", 3)
def scatter(scope, x=None):
    x = x or scope.pick(rank=1)
    indices, dims, _, attributes = _index_plan(scope, x)
    inputs = [x, scope.like(scope.type(), x.shape.dims)] if scope.chance(0.15) else [x]
    types = [each.shape.element_type for each in inputs]

    def combine(type, old, new):
        real = [] if type.is_complex else ["maximum", "multiply"]
        name = scope.one_of(None, "add", "add", "xor" if type.kind == "pred" else "subtract", *real)
        return apply(name, old, new) if name else new

    def combiner(*scalars):
        results = list(map(combine, types, scalars, scalars[len(types) :]))
        return results if len(results) > 1 else results[0]

    to_apply = function_of(combiner, *map(Shape.array, types * 2), name="combiner")
    names = dict(zip(ops.scatter.attributes, attributes, strict=False))
    updates = [scope.like(type, dims) for type in types]
    return unpack(ops.scatter(*inputs, indices, *updates, to_apply=to_apply, **names))


@step("indexing", 1.5)
def updates_in_several_shapes(scope):
    """An op on arrays that were each updated in a shape of their own, as in a gradient."""
    x = scope.pick("signed", "unsigned", "float", rank=1)
    dims = x.shape.dims

    def updated():
        base = x if scope.chance(0.4) else full(x, 0)
        view = ops.reshape(base, sizes=scope.one_of(dims, dims[::-1], [x.shape.size]))
        new = scatter(scope, view)[0] if scope.chance(0.6) else dynamic_update_slice(scope, view)
        return ops.reshape(new, sizes=dims)

    name = scope.one_of("add", "add", "subtract", "select")
    choice = [scope.like(PRED, dims)] if name == "select" else []
    return apply(name, *choice, updated(), updated())
