"""Calls: of functions, which are inlined, and of the routines that hlox's own linalg declares."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mlir import ir

from hlox_dialect import ops
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import S32, S64
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import Window
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.functions import apply, define, one_or_tuple, results
from hlox_lowering.graph.tensor import Tensor, constant, iota, on_arrays, stack, where
from hlox_lowering.linalg_import.importer import Importer, Meaning, Space
from hlox_lowering.linalg_import.printing import call_supplied, is_supplied
from hlox_lowering.linalg_import.rules import Unschedulable, imports
from hlox_lowering.tensors.prepare import running_axis


@imports("func.call", memrefs=True)
def _call(importer: Importer, op: ir.Operation, *operands: Meaning) -> Sequence[Meaning]:
    name = op.attributes["callee"].value
    if "hlox.routine" in op.attributes:
        return _routine(importer, op, list(map(importer.read, operands)))
    if is_supplied(name) and not len(importer.source.symbols[name].regions[0].blocks):
        return call_supplied(importer, op, name, operands)
    return importer.run(importer.source.body_of(name), *operands)


def _routine(importer: Importer, op: ir.Operation, operands: Sequence[Tensor]) -> list[Tensor]:
    attributes = op.attributes
    try:
        shapes = [Shape.array(importer.type(x), importer.sizes(x, ())) for x in op.results]  # type: ignore[arg-type]
        count, function = attributes["hlox.inputs"].value, None
        if "hlox.function" in attributes:
            body = importer.source.body_of(attributes["hlox.function"].value)
            function = scalar_function(importer, body)
        settings = {name: _setting(value) for name, value in _entries(attributes["hlox.settings"])}
        rule = _ROUTINES[attributes["hlox.routine"].value]
        rule = partial(rule, importer) if rule is _call_out else rule
        found = rule(operands[:count], operands[count:], shapes, function, **settings)
        return [x.reshape(*shape.dims) for x, shape in zip(found, shapes, strict=True)]
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, Unschedulable):
        raise InvalidArgument("'func.call' op does not describe one of hlox's routines") from None


def _entries(dictionary: ir.DictAttr) -> list[tuple[str, ir.Attribute]]:
    return [(dictionary[k].name, dictionary[k].attr) for k in range(len(dictionary))]


def _setting(value: ir.Attribute) -> Any:
    if isinstance(value, ir.StringAttr):
        return value.value_bytes.decode(errors="surrogateescape")
    return tuple(x.value for x in value) if isinstance(value, ir.ArrayAttr) else value.value


def scalar_function(importer: Importer, region: ir.Region) -> Function:
    """A reducer or a comparator."""

    def build(*parameters: Node) -> Node:
        with importer.within(Space((), ())):
            return one_or_tuple([x.node for x in importer.region(region, *map(Tensor, parameters))])

    start = ops.tuple_()
    made = define(
        "scalar", [Shape.array(importer.type(x)) for x in region.blocks[0].arguments], build
    )
    if importer.effects_since(start):
        raise Unschedulable("has an assertion in its reducer")
    if any(x.op == "parameter" and x not in made.parameters for x in made.nodes):
        raise Unschedulable("uses a value from outside in its reducer")
    return made


Tensors = Sequence[Tensor]


def _scan(
    inputs: Tensors,
    targets: Tensors,
    shapes: Sequence[Shape],
    function: Function,
    sizes: Dims,
    backwards: bool,
    is_associative: bool,
) -> Tensors:
    count, row = len(shapes), (sizes[0], sizes[2])
    xs = [x.reshape(*sizes).node for x in inputs[:count]]
    starts = [x.reshape().node for x in inputs[count:]]
    padding = {"pad_high" if backwards else "pad_low": (0, sizes[1] - 1, 0)}

    def from_the_right(*pair: Node) -> Node:
        return apply(function, pair[count:] + pair[:count])

    reducer = define("reducer", [x.shape for x in starts] * 2, from_the_right)
    totals = ops.reduce_window(
        *xs,
        *starts,
        window=Window.of((1, sizes[1], 1), **padding),
        to_apply=reducer if backwards else function,
    )
    if running_axis(totals) == 1:  # Then it becomes this very routine again.
        return [Tensor(x) for x in results(totals)]
    inits = [Tensor(x).broadcast(row).node for x in starts]

    def step(*parameters: Node) -> Node:
        values = [*map(Tensor, parameters)]
        totals = [x.node for x in on_arrays(function, values[count:] + values[:count])]
        return ops.tuple_(*totals, *totals)

    node = ops.scan(
        *xs,
        *inits,
        dimension=1,
        num_carries=count,
        is_reverse=backwards,
        to_apply=define("step", [x.shape for x in inits] * 2, step),
    )
    return [Tensor(x) for x in results(node)[:count]]


def _scatter(
    inputs: Tensors,
    targets: Tensors,
    shapes: Sequence[Shape],
    function: Function,
    greatest: Dims,
    steps: Dims,
    window: Dims,
    strides: Dims,
) -> Tensors:
    """The targets get an axis for each stride that a start or the window really moves along."""
    count = inputs[-1].node.shape.size // math.prod(window)
    type = S32 if all(x.type is S32 for x in inputs[: len(steps)]) else S64
    starts = [x.reshape(count).astype(type) for x in inputs[: len(steps)]]
    moving = {step: x for step, x, most in zip(steps, starts, greatest, strict=True) if most}
    moving = moving or {1: constant(0, type).broadcast([count])}
    first = next(iter(moving))
    for start, most in zip(starts, greatest, strict=True):
        moving[first] = where((start >= 0) & (start <= most), moving[first], -1)
    spans = {stride: size for stride, size in zip(strides, window, strict=True) if size > 1}
    axes = sorted({*moving, *spans, 1}, reverse=True)
    dims = [outer // inner for outer, inner in zip([shapes[0].size, *axes], axes, strict=False)]
    node = ops.scatter(
        *(x.reshape(*dims).node for x in targets),
        stack(list(moving.values()), 1).node,
        *(x.reshape(count, *spans.values()).node for x in inputs[len(steps) :]),
        update_window_dims=range(1, 1 + len(spans)),
        inserted_window_dims=[axis for axis, stride in enumerate(axes) if stride not in spans],
        scatter_dims_to_operand_dims=map(axes.index, moving),
        index_vector_dim=1,
        to_apply=function,
    )
    return [Tensor(x) for x in results(node)]


def _sort(
    inputs: Tensors, targets: Tensors, shapes: Sequence[Shape], less: Function | None, length: int
) -> Tensors:
    columns = [x.reshape(shapes[0].size // length, length) for x in inputs]
    columns.append(iota(columns[0].dims, 1))

    def compare(*pairs: Node) -> Node:
        xs = [*map(Tensor, pairs[:-2])]
        return (on_arrays(less, xs)[0] if less else xs[0] < xs[1]).node

    comparator = define("less", [Shape.array(x.type) for x in columns for _ in "ab"], compare)
    node = ops.sort(*(x.node for x in columns), dimension=1, is_stable=True, to_apply=comparator)
    return [Tensor(results(node)[-1])]


def _select(
    inputs: Tensors, targets: Tensors, shapes: Sequence[Shape], function: None, length: int
) -> Tensors:
    keys, *place = inputs
    (order,) = _sort([keys], (), [keys.node.shape], None, length)
    node = ops.gather(
        order.node,
        stack([x.reshape(shapes[0].size).astype(S64) for x in place], 1).node,
        offset_dims=(),
        collapsed_slice_dims=(0, 1),
        start_index_map=(0, 1),
        index_vector_dim=1,
        slice_sizes=(1, 1),
    )
    return [Tensor(node)]


def _topk(
    inputs: Tensors, targets: Tensors, shapes: Sequence[Shape], function: None, length: int
) -> Tensors:
    (keys,) = inputs
    rows = keys.node.shape.size // length
    node = ops.topk(keys.reshape(rows, length).node, k=shapes[0].size // rows, largest=False)
    return [Tensor(results(node)[1])]


def _dft(
    inputs: Tensors, targets: Tensors, shapes: Sequence[Shape], function: None, sizes: Dims
) -> Tensors:
    parts = (x.reshape(*sizes).node for x in inputs[:2])
    return [
        Tensor(x) for x in results(ops.dft(*parts, bins=shapes[0].size // sizes[0] // sizes[2]))
    ]


def _matrix_routine(
    inputs: Tensors,
    targets: Tensors,
    shapes: Sequence[Shape],
    function: None,
    op: str,
    batch: int,
    extents: Dims,
    **flags: Any,
) -> Tensors:
    arrays, operands = iter(inputs), []
    for number, operand in enumerate(OPS[op].operands):
        rows, columns, parts = extents[3 * number : 3 * number + 3]
        dims = (batch, rows, columns) if operand.name in ("a", "b") else (batch, rows)
        operands += [x.reshape(*dims).node for x in itertools.islice(arrays, parts)]
    node = ops.matrix_routine(*operands, name=op, is_complex=extents[2] == 2, **flags)
    return [Tensor(x) for x in results(node)]


def _call_out(
    importer: Importer,
    inputs: Tensors,
    targets: Tensors,
    shapes: Sequence[Shape],
    function: None,
    **settings: Any,
) -> Tensors:
    aliased = {k: x for k, x in zip(settings["aliases"], targets, strict=True) if k >= 0}
    others, count = iter(inputs), len(inputs) + len(aliased)
    operands = [(aliased[k] if k in aliased else next(others)).node for k in range(count)]
    call = ops.call_out(*operands, shapes=Shape.tuple_of(shapes), **settings)
    return [Tensor(x) for x in results(importer.effect(call))]


_ROUTINES: dict[str, Callable[..., Tensors]] = {
    "callout": _call_out,
    "dft": _dft,
    "fence": lambda *_: [],
    "matrixroutine": _matrix_routine,
    "scan": _scan,
    "scatter": _scatter,
    "select": _select,
    "sort": _sort,
    "topk": _topk,
}
