"""The run-time sizes that must agree. A static axis beside a dynamic one is cut to its size."""

from collections.abc import Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from hlox_dialect import traits
from hlox_dialect.assertions import disagreement
from hlox_dialect.declaration import OPS
from hlox_dialect.errors import Error
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import Window
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Shape

_sized: WeakKeyDictionary[Function, dict[Any, dict[Node, Shape]]] = WeakKeyDictionary()


def sized_shapes(function: Function, given: tuple[Shape, ...] | None = None) -> dict[Node, Shape]:
    """Each node's shape, where an axis that no run-time size reaches is static, as in an iota.

    `given` has those of the arguments. It is empty if all shapes are static.
    """
    known = _sized.setdefault(function, {})
    if given not in known:
        shapes = {x: x.shape for x in function.nodes}
        if all(shape.is_static for shape in shapes.values()):
            return known.setdefault(given, {})
        shapes.update(zip(function.parameters, given or (), strict=False))
        for node in function.nodes[len(function.parameters) :]:
            if not node.shape.is_static:
                shapes[node] = _sized_shape(node, tuple(shapes[x] for x in node.operands))
        known[given] = shapes
    return known[given]


def _sized_shape(node: Node, operands: tuple[Shape, ...]) -> Shape:
    if node.op == "call":
        return sized_shapes(node.attrs["to_apply"], operands)[node.attrs["to_apply"].root]
    if node.has(traits.CONTROL_FLOW) or node.op == "scan":
        return node.shape
    makes_sizes = node.has(traits.RUN_TIME_SIZE)
    if node.shape.is_array and not makes_sizes and all(x.is_static for x in operands):
        return node.shape.with_dims(node.shape.dims)
    attrs = {**node.attrs, "dynamic_axes": ()} if node.op == "broadcast" else node.attrs
    return OPS[node.op].rule(*operands, **attrs)


def check_agreement(node: Node, shapes: Sequence[Shape], operands: Sequence[Any]) -> None:
    for places in _agreeing(node):
        sized = [(number, axis) for number, axis in places if axis in shapes[number].dynamic_axes]
        sizes = [operands[number].shape[axis] for number, axis in sized]
        if node.op == "select_and_scatter" and len(sized) == 2:
            sizes[0] = _window_count(sizes[0], node.attrs["window"], sized[0][1])
        for place, size in zip(sized, sizes, strict=True):
            if size != sizes[0]:
                raise Error(disagreement(node, sized[0], place), node.location)


def _window_count(size: int, window: Window, axis: int) -> int:
    spread = size + max(size - 1, 0) * (window.lhs_dilate[axis] - 1)
    extent = max(spread + window.pad_low[axis] + window.pad_high[axis], 0)
    span = max((window.size[axis] - 1) * window.rhs_dilate[axis] + 1, 1)
    return len(range(0, extent - span + 1, window.stride[axis]))


def _agreeing(node: Node) -> Iterator[Sequence[tuple[int, int]]]:
    """Groups of an operand's number and its axis."""
    attrs, count = node.attrs, len(node.operands)

    def across(numbers: range, axes: Sequence[int]) -> list[list[tuple[int, int]]]:
        return [[(number, axis) for number in numbers] for axis in axes]

    def paired(first: Sequence[int], second: Sequence[int]) -> list[list[tuple[int, int]]]:
        return [[(0, a), (1, b)] for a, b in zip(first, second, strict=True)]

    if count < 2 or node.has(traits.STRUCTURAL) or node.has(traits.CALLS_OUT):
        return
    axes = range(node.operands[0].shape.rank)
    if node.has(traits.ELEMENTWISE) or node.op in ("map", "sort"):
        yield from across(range(count), axes)
    elif node.has(traits.BATCHED):
        yield from across(range(count), axes[:-2])
    elif node.op in ("reduce", "reduce_window"):
        yield from across(range(count // 2), axes)
    elif node.op == "select_and_scatter":
        yield from across(range(2), axes)
    elif node.op == "concatenate":
        yield from across(range(count), other_axes(node.shape, (attrs["dimension"],)))
    elif node.op == "scan":
        yield from across(range(count - attrs["num_carries"]), [attrs["dimension"]])
    elif node.op in ("dot", "ragged_dot"):
        yield from paired(attrs["lhs_batch_dims"], attrs["rhs_batch_dims"])
        yield from paired(attrs["lhs_contracting_dims"], attrs["rhs_contracting_dims"])
    elif node.op == "gather":
        batching = attrs["operand_batching_dims"], attrs["start_indices_batching_dims"]
        yield from (pair[::-1] for pair in paired(*batching))
    elif node.op == "scatter":
        inputs, indices, updates = range(count // 2), count // 2, range(count // 2 + 1, count)
        yield from across(inputs, axes)
        counted = other_axes(node.operands[indices].shape, (attrs["index_vector_dim"],))
        in_updates = other_axes(node.operands[-1].shape, attrs["update_window_dims"])
        groups = {
            axis: [(indices, axis), *((number, own) for number in updates)]
            for axis, own in zip(counted, in_updates, strict=True)
        }
        yield from groups.values()
        batching = attrs["input_batching_dims"], attrs["scatter_indices_batching_dims"]
        for axis, other in zip(*batching, strict=True):
            yield [*((number, axis) for number in inputs), *groups[other]]
