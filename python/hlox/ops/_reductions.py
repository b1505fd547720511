"""Ops that combine or order the elements along an axis."""

from collections.abc import Sequence

from hlox._builder.builder import (
    Ints,
    Op,
    Operand,
    alike,
    as_op,
    builder_of,
    emit,
    operation,
    several,
)
from hlox._builder.callees import Callee, callee, scalar_callee
from hlox_dialect import ops as hlo
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import array_of, check_axis, extents, other_axes

Operands = Operand | Sequence[Operand]


def _ops(operands: Operands) -> list[Op]:
    builder = builder_of(operands)
    return [as_op(builder, x) for x in several(operands)]


def _with_initial_values(operands: Operands, init_values: Operands) -> list[Op]:
    xs, inits = _ops(operands), several(init_values)
    if len(xs) != len(inits):
        raise InvalidArgument(f"{len(xs)} operands need as many initial values, got {len(inits)}")
    return xs + [alike(x, init)[1] for x, init in zip(xs, inits, strict=True)]


@operation
def reduce(operands: Operands, init_values: Operands, computation: Callee, dimensions: Ints) -> Op:
    """Folds axes away, in any order, with computation(*accumulators, *elements)."""
    xs = _with_initial_values(operands, init_values)
    to_apply = scalar_callee("reducer", computation, xs[: len(xs) // 2] * 2)
    return emit(hlo.reduce, *xs, dimensions=dimensions, to_apply=to_apply)


@operation
def reduce_all(x: Op, init_value: Operand, computation: Callee) -> Op:
    """Folds every axis away."""
    return reduce(x, init_value, computation, range(x.shape.rank))


@operation
def sort(
    operands: Operands,
    comparator: Callee | None = None,
    dimension: int = -1,
    is_stable: bool = False,
) -> Op:
    """Sorts arrays together. The comparator takes two elements of each, and says if the first is
    less. By default the first array ascends, in the total order."""
    xs = _ops(operands)

    def ascending(a: Op, b: Op, *others: Op) -> Op:
        return emit(hlo.compare, a, b, direction="LT", total_order=a.shape.element_type.is_float)

    pairs = [x for x in xs for _ in range(2)]
    to_apply = scalar_callee("comparator", ascending if comparator is None else comparator, pairs)
    axis = dimension + xs[0].shape.rank if dimension == -1 else dimension
    return emit(hlo.sort, *xs, dimension=axis, is_stable=is_stable, to_apply=to_apply)


@operation
def top_k(x: Op, k: int, largest: bool = True) -> Op:
    """A tuple: the k extreme elements along the last axis, in order, and their s32 indices."""
    return emit(hlo.topk, x, k=k, largest=largest)


@operation
def map(operands: Operands, computation: Callee) -> Op:
    xs = _ops(operands)
    return emit(hlo.map_, *xs, to_apply=scalar_callee("computation", computation, xs))


@operation
def scan(
    inputs: Operands,
    inits: Operands,
    computation: Callee,
    dimension: int = 0,
    reverse: bool = False,
) -> Op:
    """Steps along an axis: computation(*slices, *carries) gives (*outputs, *carries).

    The result holds the outputs, stacked along that axis, then the last carries.
    """
    xs = _ops(inputs)
    carries = [as_op(xs[0].builder, init) for init in several(inits)]
    slices = []
    for x in (x.shape for x in xs):
        check_axis("dimension", dimension, x)
        slices.append(array_of(x.element_type, extents(x, other_axes(x, (dimension,)))))
    return emit(
        hlo.scan,
        *xs,
        *carries,
        dimension=dimension,
        num_carries=len(carries),
        is_reverse=reverse,
        to_apply=callee("step", computation, slices + [carry.shape for carry in carries]),
    )
