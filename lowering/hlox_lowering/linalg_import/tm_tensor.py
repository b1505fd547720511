"""The ops of torch-mlir's `tm_tensor` dialect. MLIR lacks it, and has not verified them."""

from collections.abc import Callable, Sequence

from mlir import ir

from hlox_dialect import ops
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import PRED, S64
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import apply, define, results
from hlox_lowering.graph.tensor import Tensor, concatenate, constant, iota, on_arrays, where, zeros
from hlox_lowering.graph.tensor.indexing import gather
from hlox_lowering.graph.tensor.networks import attention
from hlox_lowering.graph.tensor.reductions import cumulative
from hlox_lowering.linalg_import.importer import Importer
from hlox_lowering.linalg_import.routines import scalar_function
from hlox_lowering.linalg_import.rules import RULES, Rule, Unschedulable
from hlox_lowering.linalg_import.values import integers

_ASSOCIATIVE = ("add", "multiply", "maximum", "minimum")


def _imports(name: str) -> Callable[[Rule], Rule]:
    """The rule takes the op and the function in its region, if it has one."""

    def register(rule: Rule) -> Rule:
        def checked(importer: Importer, op: ir.Operation, *operands: Tensor) -> Sequence[Tensor]:
            try:
                body = [scalar_function(importer, region) for region in op.regions]
                found = rule(op, *body, *operands)
                if [x.type for x in found] == list(map(importer.type, op.results)):
                    return found
            except Unschedulable as reason:
                raise Unimplemented(f"'{name}' op {reason}") from None
            except (AttributeError, LookupError, TypeError, ValueError):
                pass
            raise InvalidArgument(f"'{name}' op is not as torch-mlir writes it")

        RULES[name] = checked
        return rule

    return register


def _running(x: Tensor, axis: int, body: Function) -> Tensor:
    """The first total is the first element."""
    if body.root.op in _ASSOCIATIVE and set(body.root.operands) == set(body.parameters):
        return cumulative(OPS[body.root.op], x, axis)
    rest = x.shape[:axis] + x.shape[axis + 1 :]
    inits = [zeros(rest, x.type).node, constant(False, PRED).node]

    def step(element: Node, total: Node, has_begun: Node) -> Node:
        (combined,) = on_arrays(body, [Tensor(total), Tensor(element)])
        total = where(Tensor(has_begun), combined, Tensor(element)).node
        return ops.tuple_(total, total, constant(True, PRED).node)

    function = define("step", [inits[0].shape, *(x.shape for x in inits)], step)
    node = ops.scan(x.node, *inits, dimension=axis, num_carries=2, to_apply=function)
    return Tensor(results(node)[0], x.shape)


@_imports("tm_tensor.scan")
def _scan(op: ir.Operation, body: Function, x: Tensor, _: Tensor, start: Tensor) -> list[Tensor]:
    axis = x.axis(op.attributes["dimension"].value)
    if x.shape[axis] == 0:
        return [x, start]
    before = (slice(None),) * axis
    if not op.attributes["inclusive"].value:
        x = concatenate([start.unsqueeze(axis), x], axis)[(*before, slice(-1))]
    totals = _running(x, axis, body)
    last = gather(totals, [constant(x.shape[axis] - 1, S64)], [axis], 0)
    return [totals, where(constant(x.shape[axis], S64) > 1, last, start)]


@_imports("tm_tensor.sort")
def _sort(op: ir.Operation, stays: Function, *xs: Tensor) -> list[Tensor]:
    """Its region says whether two neighbours are in order. Equal ones keep theirs."""
    swapped = [number ^ 1 for number in range(len(stays.parameters))]

    def less(*pairs: Node) -> Node:
        return ops.and_(apply(stays, pairs), ops.not_(apply(stays, [pairs[n] for n in swapped])))

    comparator = define("less", [x.shape for x in stays.parameters], less)
    axis = xs[0].axis(op.attributes["dimension"].value)
    node = ops.sort(*(x.node for x in xs), dimension=axis, is_stable=True, to_apply=comparator)
    return [Tensor(found, x.shape) for found, x in zip(results(node), xs, strict=True)]


@_imports("tm_tensor.topk")
def _topk(op: ir.Operation, beats: Function, x: Tensor, *rest: Tensor) -> list[Tensor]:
    """The outputs hold candidates too. Of equal values, the one with the lower index wins."""
    *given, best, places = rest
    axis = x.axis(op.attributes["dimension"].value)
    indices = given[0] if given else iota(x.shape, axis, places.type)
    columns = [concatenate(pair, axis) for pair in ([best, x], [places, indices])]

    def less(a: Node, b: Node, i: Node, j: Node) -> Node:
        forward, backward = (Tensor(apply(beats, pair)) for pair in ([a, b], [b, a]))
        return where(forward == backward, Tensor(i) < Tensor(j), forward).node

    comparator = define("less", [Shape.array(x.type) for x in columns for _ in "ab"], less)
    node = ops.sort(*(x.node for x in columns), dimension=axis, is_stable=True, to_apply=comparator)
    first = (*(slice(None),) * axis, slice(best.shape[axis]))
    return [Tensor(found, columns[0].shape)[first] for found in results(node)]


@_imports("tm_tensor.scatter")
def _scatter(
    op: ir.Operation, body: Function, updates: Tensor, indices: Tensor, x: Tensor
) -> list[Tensor]:
    """The region takes the update first. Each update covers the last axes of `x`."""
    node = ops.scatter(
        x.node,
        indices.node,
        updates.node,
        update_window_dims=range(1, updates.rank),
        inserted_window_dims=range(x.rank - updates.rank + 1),
        scatter_dims_to_operand_dims=integers(op, "dimension_map") or range(indices.dims[1]),
        index_vector_dim=1,
        to_apply=define(
            "update", [Shape.array(x.type)] * 2, lambda old, new: apply(body, [new, old])
        ),
    )
    return [Tensor(node, x.shape)]


@_imports("tm_tensor.attention")
def _attention(op: ir.Operation, q: Tensor, k: Tensor, v: Tensor, *rest: Tensor) -> list[Tensor]:
    *masks, result = rest
    scale = op.attributes["scale"].value if "scale" in op.attributes else None
    return [attention(q, k, v, *masks, scale=scale).astype(result.type)]
