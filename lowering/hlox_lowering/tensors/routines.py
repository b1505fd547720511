"""Scatter, sort, top-k and running reductions, each as a routine on canonical arrays.

Nests put the operands into the routine's form. Most are plain copies or cheap, and then vanish in
bufferization or are fused into the routine by its schedule.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from hlox_dialect.element_types import F32, F64, S32
from hlox_dialect.graph import Node
from hlox_dialect.ops.matrix_routines import whole_shapes
from hlox_lowering.graph.running import is_associative
from hlox_lowering.scalar import index
from hlox_lowering.scalar.element import lower_function
from hlox_lowering.scalar.elementwise import total_order_key
from hlox_lowering.scalar.expr import Compare, Expr, bit_width, cast, post_order
from hlox_lowering.scalar.values import from_storage, resize, storage_type
from hlox_lowering.structured.program import (
    Array,
    MatrixRoutine,
    ScalarFunction,
    Scan,
    Scatter,
    Sort,
    TopK,
    scalar_arguments,
)
from hlox_lowering.tensors.context import Context, copied
from hlox_lowering.tensors.elements import At, index_vector, later, read
from hlox_lowering.tensors.reductions import on_storage

#: Top-k keeps a sorted list of the best so far, which beats sorting only while the list is short.
_LONGEST_TOP_LIST = 128
_FEWEST_UPDATES_IN_A_ROW = 8


def scan(context: Context, node: Node, axis: int) -> None:
    count, dims = len(node.operands) // 2, node.operands[0].shape.dims
    inputs = [context.generate(dims, partial(copied, x)) for x in node.operands[:count]]
    function, backwards = (
        on_storage(node.attrs["to_apply"]),
        node.attrs["window"].pad_high[axis] > 0,
    )
    is_single_op = all(set(x.args) <= set(function.arguments) for x in function.results)
    if backwards:  # What has been seen so far then lies to the right.
        swapped = function(*function.arguments[count:], *function.arguments[:count])
        function = ScalarFunction(function.arguments, tuple(swapped))
    context.emit(
        Scan(
            (*inputs, *map(context.array, node.operands[count:])),
            context.results(node),
            function,
            sizes=(math.prod(dims[:axis]), dims[axis], math.prod(dims[axis + 1 :])),
            backwards=backwards,
            is_associative=not is_single_op and is_associative(node),
        )
    )


def scatter(context: Context, node: Node) -> None:
    attrs, count = node.attrs, len(node.operands) // 2
    targets, indices, updates = node.operands[:count], node.operands[count], node.operands[-count:]
    dims, shape = targets[0].shape.dims, updates[0].shape
    if not shape.size:
        for x, result in zip(targets, context.results(node), strict=True):
            context.generate(dims, partial(copied, x), result)
        return
    window_axes, vector_axis = attrs["update_window_dims"], attrs["index_vector_dim"]
    batch_axes = [axis for axis in range(shape.rank) if axis not in window_axes]
    dropped = (*attrs["inserted_window_dims"], *attrs["input_batching_dims"])
    spanned = [axis for axis in range(len(dims)) if axis not in dropped]
    # In `x[:, i]` a window lies across the rows. Each row is better done as a scatter of its own.
    outer = sum(axis < min(attrs["scatter_dims_to_operand_dims"], default=0) for axis in spanned)
    outer *= math.prod(shape.dims[axis] for axis in batch_axes) >= _FEWEST_UPDATES_IN_A_ROW
    batch_axes, window_axes = [*window_axes[:outer], *batch_axes], window_axes[outer:]
    batch = tuple(shape.dims[axis] for axis in batch_axes)
    window = tuple(shape.dims[axis] for axis in window_axes)
    spans = dict(zip(spanned[outer:], window, strict=True))

    def start(component: int, at: At) -> Expr:
        wide = index_vector(indices, vector_axis, at[outer:], component)
        is_narrow = indices.shape.element_type is S32
        return later(partial(resize, type="i32", signed=True), "i32", wide) if is_narrow else wide

    def counter(axis: int, at: At) -> Expr:
        return cast("arith.index_cast", at[axis], "i32" if batch[axis] < 2**31 else "i64")

    def update(x: Node, at: At) -> Expr:
        order = [*batch_axes, *window_axes]
        return copied(x, [at[order.index(axis)] for axis in range(shape.rank)])

    axes = (*attrs["scatter_dims_to_operand_dims"], *attrs["input_batching_dims"], *spanned[:outer])
    columns = [partial(start, c) for c in range(len(attrs["scatter_dims_to_operand_dims"]))]
    paired = [outer + a - (a > vector_axis) for a in attrs["scatter_indices_batching_dims"]]
    columns += [partial(counter, axis) for axis in (*paired, *range(outer))]
    inputs = [context.generate(batch, column) for column in columns]
    inputs += [context.generate(batch + window, partial(update, x)) for x in updates]
    strides = index.row_major_strides(dims)
    context.emit(
        Scatter(
            tuple(inputs),
            context.results(node),
            on_storage(attrs["to_apply"]),
            tuple(map(context.array, targets)),
            greatest=tuple(dims[axis] - spans.get(axis, 1) for axis in axes),
            steps=tuple(strides[axis] for axis in axes),
            window=window,
            strides=tuple(strides[axis] for axis in spans),
        )
    )


def _signed_key(value: Expr, order: str) -> Expr:
    """An i32 or i64 that orders as `value` does when compared as signed, unsigned or a float."""
    if value.is_float:  # Adding zero makes the two zeros one.
        return total_order_key(value + 0.0, F32 if value.type == "f32" else F64)
    if bit_width(value.type) < 32:
        return resize(value, "i32", signed=order == "s")
    return value if order == "s" else value ^ (1 << bit_width(value.type) - 1)


def _sort_key(less: Expr, left: Sequence[Expr], right: Sequence[Expr]) -> ScalarFunction | None:
    """The key of a comparator that compares the same function of its two sides."""
    if not isinstance(less, Compare) or less.predicate[1:] not in ("lt", "gt"):
        return None
    for first, second in (less.args, less.args[::-1]):
        mirrored = index.substitute([first], dict(zip(left, right, strict=True)))[0]
        if mirrored is second and set(right).isdisjoint(post_order([first])):
            key = _signed_key(first, less.predicate[0])
            ascending = (less.predicate[1:] == "lt") == (first is less.args[0])
            return ScalarFunction(tuple(left), (key if ascending else ~key,))
    return None


def _ranking(context: Context, columns: Sequence[Array], less: ScalarFunction | None) -> Array:
    """For each row, the positions of its elements in sorted order; ties keep their order."""
    order = Array("i32", columns[0].dims)
    context.emit(Sort(tuple(columns), (order,), less, length=order.dims[-1]))
    return order


def _permuted(x: Node, order: Array, axis: int) -> Callable[[At], Expr]:
    def element(at: At) -> Expr:
        position = order.at(*at[:axis], *at[axis + 1 :], at[axis])
        return copied(
            x, [*at[:axis], index.clamp(position, x.shape.dims[axis] - 1), *at[axis + 1 :]]
        )

    return element


def _comparator(sort: Node) -> ScalarFunction:
    comparator = sort.attrs["to_apply"]
    types = [parameter.shape.element_type for parameter in comparator.parameters]
    arguments = scalar_arguments([storage_type(type) for type in types])
    (less,) = lower_function(comparator, list(map(from_storage, arguments, types)))
    return ScalarFunction(arguments, (less,))


def sort_key(sort: Node) -> ScalarFunction | None:
    less = _comparator(sort)
    return _sort_key(less.results[0], less.arguments[::2], less.arguments[1::2])


def _in_rows(context: Context, sort: Node, element: Callable[[At], Expr]) -> Array:
    """The elements with the sorted axis last."""
    axis, dims = sort.attrs["dimension"], sort.operands[0].shape.dims
    sizes = (*dims[:axis], *dims[axis + 1 :], dims[axis])
    return context.generate(sizes, lambda at: element([*at[:axis], at[-1], *at[axis:-1]]))


def keys_of(context: Context, sort: Node) -> Array:
    key = sort_key(sort)
    assert key

    def keyed(at: At) -> Expr:
        row = (copied(x, at) for x in sort.operands)
        return later(lambda *values: key(*values)[0], key.results[0].type, *row)

    return _in_rows(context, sort, keyed)


def sort(context: Context, node: Node) -> None:
    if sort_key(node):
        order = _ranking(context, [keys_of(context, node)], None)
    else:
        columns = [_in_rows(context, node, partial(copied, x)) for x in node.operands]
        order = _ranking(context, columns, _comparator(node))
    for x, result in zip(node.operands, context.results(node), strict=True):
        context.generate(x.shape.dims, _permuted(x, order, node.attrs["dimension"]), result)


def topk(context: Context, node: Node) -> None:
    (x,), (values, positions) = node.operands, context.results(node)
    type, dims = x.shape.element_type, x.shape.dims

    def key(value: Expr) -> Expr:
        ordered = total_order_key(value, type) if type.is_float else value
        ascending = _signed_key(ordered, "u" if type.kind in ("unsigned", "pred") else "s")
        return ~ascending if node.attrs["largest"] else ascending

    key_type = f"i{max(type.bits, 32)}"
    keys = context.generate(dims, lambda at: later(key, key_type, read(x, at).value))
    if node.attrs["k"] <= min(_LONGEST_TOP_LIST, dims[-1] // 8):
        context.emit(TopK((keys,), (positions,), length=dims[-1]))
    else:
        order = _ranking(context, [keys], None)
        context.generate(positions.dims, lambda at: order.at(*at), positions)
    context.generate(values.dims, _permuted(x, positions, len(dims) - 1), values)


def matrix_routine(context: Context, node: Node) -> None:
    operands, results = whole_shapes((x.shape for x in node.operands), node.attrs)
    extents = (
        number
        for x in (*operands, *results)
        for number in (*(*x.dims, 1)[1:3], 1 + x.element_type.is_complex)
    )
    flags = {key: x for key, x in node.attrs.items() if key not in ("name", "is_complex")}
    context.emit(
        MatrixRoutine(
            tuple(map(context.array, node.operands)),
            context.results(node),
            op=node.attrs["name"],
            batch=operands[0].dims[0],
            extents=tuple(extents),
            **flags,
        )
    )
