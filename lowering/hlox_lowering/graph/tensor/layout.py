"""The nodes that broadcast, reshape, slice and gather arrays whose sizes may be symbolic.

An axis of size `n` is static if `n` is an int, and otherwise bounded by `bound(n)`.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from hlox_dialect import ops
from hlox_dialect.element_types import S32, S64, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.constants import constant, splat
from hlox_lowering.graph.tensor.sizes import (
    Dim,
    Size,
    Sizes,
    at_most,
    bound,
    ceiling,
    clipped,
    larger,
    product,
    smaller,
)
from hlox_lowering.graph.tensor.trace import agreed, node_of, require_at_most


def bounds(sizes: Sequence[Size]) -> Dims:
    return tuple(max(bound(size), 0) for size in sizes)


def fitted(x: Node, sizes: Sequence[Size], cut: Collection[int] = ()) -> Node:
    """With just these sizes and their bounds.

    The bounded axes must have them already, but for those to `cut`. A static one is cut too.
    """
    dims, zeros = bounds(sizes), [0] * len(sizes)
    fixed = [a for a in x.shape.dynamic_axes if not isinstance(sizes[a], Dim)]
    # No op drops the run-time size of an axis that it takes whole.
    added = [max(n + (a in fixed) - x.shape.dims[a], 0) for a, n in enumerate(dims)]
    if any(added):
        x = ops.pad(x, constant(0, x.shape.element_type), low=zeros, high=added, interior=zeros)
    if fixed:
        window = [dims[a] if a in fixed else n for a, n in enumerate(x.shape.dims)]
        x = ops.dynamic_slice(x, *[constant(0, S32)] * len(dims), dynamic_slice_sizes=window)
    if x.shape.dims != dims:
        x = ops.slice_(x, starts=zeros, limits=dims, strides=[1] * len(dims))
    for axis, size in enumerate(sizes):
        if isinstance(size, Dim) and (
            axis not in x.shape.dynamic_axes or added[axis] or axis in cut
        ):
            x = ops.set_dimension_size(x, node_of(size, S32), dimension=axis)
    return x


def common_size(a: Size, b: Size) -> Size:
    """The size to which two axes broadcast. A symbolic one stretches only where it must be 1."""
    if a == b or b == 1:
        return a
    for one, other in ((a, b), (b, a)):
        if one == 1 or (isinstance(one, Dim) and at_most(one + 1, other)):
            agreed(one, 1, "an axis that broadcasts and a unit axis")
            return other
    return agreed(a, b, "axes that broadcast")


def common_shape(*shapes: Sequence[Size]) -> Sizes:
    rank = max(map(len, shapes))
    aligned = ((1,) * (rank - len(shape)) + tuple(shape) for shape in shapes)
    return tuple(reduce(common_size, sizes) for sizes in zip(*aligned, strict=True))


def spread(x: Node, own: Sizes, sizes: Sizes, axes: Sequence[int]) -> Node:
    """Broadcasts to the bounds of sizes that agree with its own. The new axes are static."""
    kept = tuple(
        1 if n == 1 or at_most(n + 1, sizes[a]) else sizes[a]
        for n, a in zip(own, axes, strict=True)
    )
    if kept != own:
        x = fitted(x, kept)
    if kept == sizes and list(axes) == list(range(len(sizes))):
        return x
    return ops.broadcast(x, sizes=bounds(sizes), dimensions=axes)


def _runs(old: Sizes, new: Sizes) -> Iterator[tuple[list[int], list[int]]]:
    """The shortest runs of old and new axes that surely hold as many elements, then the rest."""
    left, right = ([a for a, n in enumerate(sizes) if n != 1] for sizes in (old, new))
    for end in (0, -1):
        while left and right:
            ours, theirs = (x[:: end or 1] for x in (left, right))
            counts = {product(new[a] for a in theirs[:n]): n for n in range(len(right), 0, -1)}
            own = ((n, product(old[a] for a in ours[:n])) for n in range(1, len(left) + 1))
            found = next(((n, counts[count]) for n, count in own if count in counts), None)
            if found is None:
                break
            yield sorted(ours[: found[0]]), sorted(theirs[: found[1]])
            left, right = sorted(ours[found[0] :]), sorted(theirs[found[1] :])
    if left or right:
        yield left, right


def reshaped(x: Node, old: Sizes, new: Sizes) -> Node:
    if not any(isinstance(size, Dim) for size in (*old, *new)):
        return ops.reshape(x, sizes=new)
    agreed(product(old), product(new), f"reshaping {list(old)} to {list(new)}: both")
    if 0 in bounds(old) + bounds(new):
        return fitted(splat(constant(0, x.shape.element_type), bounds(new)), new)
    if old and any(isinstance(size, Dim) and bound(size) == 1 for size in (*old, *new)):
        # By its bound, such an axis could belong to either of the runs beside it.
        return _regrouped(x, old, range(len(old)), new)
    sizes, target = list(old), list(new)
    # From the last run back, so that the axes of the others keep their numbers.
    for before, after in sorted(_runs(old, new), reverse=True):
        own, wanted = [old[a] for a in before], [new[a] for a in after]
        if not before:
            target = [1 if a in after else n for a, n in enumerate(target)]
        elif not _is_plain_reshape(own, wanted):
            axes = range(before[0], before[-1] + 1)
            if len(axes) == len(wanted) == 1:
                x = fitted(x, [*sizes[: axes.start], *wanted, *sizes[axes.stop :]])
            else:
                x = _regrouped(x, tuple(sizes), axes, wanted)
            sizes[axes.start : axes.stop] = wanted
    if sizes != target:
        x = ops.reshape(x, sizes=bounds(target), dynamic_axes=_symbolic_axes(target))
    return fitted(x, new)


def _symbolic_axes(sizes: Sequence[Size]) -> list[int]:
    return [axis for axis, size in enumerate(sizes) if isinstance(size, Dim)]


def _is_plain_reshape(old: list[Size], new: list[Size]) -> bool:
    """Whether the op, which sees only bounds, would find the same run and its size."""
    if product(old) != product(new) or product(bounds(old)) != product(bounds(new)):
        return False
    before, after = _symbolic_axes(old), _symbolic_axes(new)
    is_merge = len(new) == 1 and bool(before)
    return is_merge or before == after == [] or before == after == [0]


def _regrouped(x: Node, sizes: Sizes, axes: range, new: Sequence[Size]) -> Node:
    """Reshapes some axes by fetching each element from the place of the same row-major rank."""
    dims = bounds(new)

    def number(size: Size) -> Node:
        return splat(node_of(size), dims)

    rank = number(0)
    for axis, size in enumerate(new):
        position = ops.iota(shape=Shape.array(S64, dims), iota_dimension=axis)
        rank = ops.add(ops.multiply(rank, number(size)), position) if axis else position
    indices = []
    for axis in reversed(axes[1:]):
        indices.append(ops.remainder(rank, number(sizes[axis])))
        rank = ops.divide(rank, number(sizes[axis]))
    made = gathered(x, [fitted(index, new) for index in (rank, *reversed(indices))], axes, axes[0])
    return fitted(made, (*sizes[: axes.start], *new, *sizes[axes.stop :]))


def index_vectors(indices: Sequence[Node]) -> Node:
    """Indices of one shape, joined along a new last axis."""
    shape = indices[0].shape
    columns = [
        ops.broadcast(x, sizes=(*shape.dims, 1), dimensions=range(shape.rank)) for x in indices
    ]
    return ops.concatenate(*columns, dimension=shape.rank)


def gathered(x: Node, indices: Sequence[Node], axes: Sequence[int], at: int) -> Node:
    """Indexes these axes, clamping. The indices have one shape, whose axes go in at `at`."""
    rank, kept = indices[0].shape.rank, x.shape.rank - len(axes)
    return ops.gather(
        x,
        index_vectors(indices) if indices[1:] else indices[0],
        offset_dims=[axis + rank * (axis >= at) for axis in range(kept)],
        collapsed_slice_dims=sorted(axes),
        start_index_map=axes,
        index_vector_dim=rank,
        slice_sizes=[min(n, 1) if axis in axes else n for axis, n in enumerate(x.shape.dims)],
    )


class Range(NamedTuple):
    start: Size
    step: int
    length: Size

    def positions(self, type: ElementType = S64) -> Node:
        dims = bounds([self.length])
        made = ops.iota(shape=Shape.array(type, dims), iota_dimension=0)
        for op, size, neutral in ((ops.multiply, self.step, 1), (ops.add, self.start, 0)):
            made = made if size == neutral else op(made, splat(node_of(size, type), dims))
        return fitted(made, [self.length])


def from_start(index: Size, size: Size) -> Size:
    """A negative index counts from the end."""
    return index + size * clipped(-index, 0, 1)


def range_of(item: slice | Size, size: Size) -> Range:
    """The positions along an axis that an index or a slice picks, by Python's rules."""
    if not isinstance(item, slice):
        message = f"the index {item} is outside an axis of size {size}"
        require_at_most(item + 1, size, message)
        require_at_most(-size, item, message)
        return Range(from_start(item, size), 1, 1)
    if item == slice(None):
        return Range(0, 1, size)
    step = 1 if item.step is None else item.step
    if isinstance(step, Dim) or step == 0:
        raise InvalidArgument(f"the step of a slice must be a constant other than 0, got {step}")
    first, last = (0, size) if step > 0 else (-1, size - 1)

    def end(index: Size | None, default: Size) -> Size:
        if index is None:
            return default
        if index == size:
            return last
        return clipped(from_start(clipped(index, -bound(size) - 1, bound(size)), size), first, last)

    start = end(item.start, first if step > 0 else last)
    distance = (end(item.stop, last if step > 0 else first) - start) * (1 if step > 0 else -1)
    step = clipped(step, -max(bound(size), 1), max(bound(size), 1))
    length = ceiling(smaller(larger(distance, 0), size), abs(step))  # type: ignore[arg-type]
    # Where a start is past the end there is nothing to take, so it need not be clipped.
    is_fixed = isinstance(item.start, int) and item.start >= 0 and step > 0
    return Range(min(item.start, bound(size)) if is_fixed else start, step, length)  # type: ignore[arg-type]


def sliced(x: Node, sizes: Sizes, ranges: Sequence[Range]) -> Node:
    lengths, dims = [r.length for r in ranges], x.shape.dims
    if 0 in bounds(lengths) and x.shape.dynamic_axes:
        return fitted(splat(constant(0, x.shape.element_type), bounds(lengths)), lengths)
    spans, backwards, moving, cut = list(map(range, dims)), [], [], []
    for axis, (start, step, length) in enumerate(ranges):
        if (start, step, length) == (0, 1, sizes[axis]):
            continue
        if isinstance(start, Dim) or (step < 0 and Dim in (type(sizes[axis]), type(length))):
            moving.append(axis)
            continue
        span = range(start, start + step * max(bound(length), 0), step)
        spans[axis] = span[:: 1 if step > 0 else -1] or range(0)
        backwards += [axis] if step < 0 else []
        is_natural = (
            span and length == range_of(slice(start, span[-1] + 1, step), sizes[axis]).length
        )
        cut += [] if is_natural else [axis]
    if tuple(map(len, spans)) != dims:
        limits = [min(s[-1] + 1, n) if s else 0 for s, n in zip(spans, dims, strict=True)]
        x = ops.slice_(
            x, starts=[s.start for s in spans], limits=limits, strides=[s.step for s in spans]
        )
    x = ops.reverse(x, dimensions=backwards) if backwards else x
    for axis in moving:
        x = gathered(x, [ranges[axis].positions()], [axis], axis)
    return fitted(x, lengths, cut)
