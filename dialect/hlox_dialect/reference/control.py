"""Tuples, tokens, calls and control flow."""

from typing import Any

import numpy as np

from hlox_dialect.assertions import UNLIKE_STEPS
from hlox_dialect.errors import Error
from hlox_dialect.graph import Function, Node
from hlox_dialect.reference.interpreter import (
    Value,
    crop,
    evaluate,
    node_rule,
    one_or_tuple,
    rule,
    vectorize,
)
from hlox_dialect.reference.numerics import Array
from hlox_dialect.shape import Shape


@rule
def tuple_(result: Shape, *elements: Value) -> Value:
    return elements


@rule
def get_tuple_element(result: Shape, x: Value, *, index: int) -> Value:
    return x[index]


@rule
def opt_barrier(result: Shape, x: Value) -> Value:
    return x


@rule
def after_all(result: Shape, *tokens: None) -> None:
    return None


@rule
def call(result: Shape, *arguments: Value, to_apply: Function) -> Value:
    return evaluate(to_apply, arguments)


@rule
def map_(result: Shape, *xs: Array, to_apply: Function) -> Array:
    return vectorize(to_apply)(*crop(xs))[0]


@rule
def while_(result: Shape, state: Value, *, condition: Function, body: Function) -> Value:
    while evaluate(condition, [state]):
        state = evaluate(body, [state])
    return state


@rule
def conditional(
    result: Shape, selector: Array, *operands: Value, branch_computations: tuple[Function, ...]
) -> Value:
    index = int(not selector) if selector.dtype == bool else int(selector)
    if not 0 <= index < len(operands):
        index = -1
    return evaluate(branch_computations[index], [operands[index]])


@node_rule
def scan(node: Node, *operands: Array) -> Value:
    result, to_apply, is_reverse = node.shape, node.attrs["to_apply"], node.attrs["is_reverse"]
    dimension, num_carries = node.attrs["dimension"], node.attrs["num_carries"]
    count = len(operands) - num_carries
    inputs, carries = operands[:count], operands[count:]
    inputs = tuple(crop(inputs, [[dimension]] * count))
    shapes, steps = list(result.leaves()), range(inputs[0].shape[dimension])
    slices: list[list[Array]] = [[] for _ in shapes[: len(shapes) - num_carries]]

    def step_on(*arguments: Array) -> tuple[Array, ...]:
        values = evaluate(to_apply, arguments)
        values = values if isinstance(values, tuple) else (values,)
        for output, value in zip(slices, values, strict=False):
            output.append(value)
        return values[len(slices) :]

    for step in reversed(steps) if is_reverse else steps:
        at: Any = (*[slice(None)] * dimension, step, ...)
        carries = step_on(*(x[at] for x in inputs), *carries)
    if steps:
        if any(y.shape != x[0].shape for x in slices for y in x):
            raise Error(UNLIKE_STEPS, node.location)
        outputs = [np.stack(x[::-1] if is_reverse else x, dimension) for x in slices]
    else:
        sizes = [shape.dims[:dimension] + shape.dims[dimension + 1 :] for shape in shapes]
        if not to_apply.root.shape.is_static:  # A step on zeros gives the sizes of the slices.
            blanks = (np.zeros(np.delete(x.shape, dimension), x.dtype) for x in inputs)
            step_on(*blanks, *carries)
            sizes = [x[0].shape for x in slices]
        outputs = [
            np.empty((*dims[:dimension], 0, *dims[dimension:]), shape.element_type.dtype)
            for dims, shape, _ in zip(sizes, shapes, slices, strict=False)
        ]
    return (*outputs, *carries) if result.is_tuple else one_or_tuple([*outputs, *carries])
