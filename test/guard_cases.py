"""Tables of small programs, each just on the wrong side of a condition in the compiler.

A case is a function of `Tensor`s. The names of its parameters pick its inputs from another table.
`mutate.py` shows which conditions they hold to account.
"""

import inspect
import zlib

import numpy as np
import pytest

import hlox
from graph_passes import check_passes
from guard_pages import call_guarded
from hlox_dialect import ops, reference
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import define, one_or_tuple, results
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.control import cond, while_loop
from support import assert_same, function_of, random_array


def each(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases.keys())


def nodes_of(value):
    return [x.node for x in (value if isinstance(value, list | tuple) else [value])]


def program(case, inputs):
    """The function and its arguments. A shape in `inputs` stands for small whole numbers."""
    arguments = [
        random_array(x, zlib.crc32(name.encode()), whole=5)
        if isinstance(x := inputs[name], str)
        else np.array(x)
        for name in inspect.signature(case).parameters
    ]
    return function_of(lambda *xs: nodes_of(case(*map(Tensor, xs))), *arguments), *arguments


def check_graph(case, inputs, **tolerances):
    return check_passes(*program(case, inputs), **(tolerances or {"signed_zeros": True}))


def check_code(case, inputs, threads=2, **tolerances):
    """Tuned code, whose memory starts as garbage and ends at an unmapped page.

    Gives the kinds of its kernels.
    """
    function, *arguments = program(case, inputs)
    executable = hlox.compile(hlox.Computation(function), threads=threads, cache=False)
    expected = reference.evaluate(function, arguments)
    assert_same(call_guarded(executable, arguments, at_end=True), expected, **tolerances)
    return [kernel.kind for kernel in executable._code.kernels]


def op(name, *operands, **attrs):
    """The op as it is spelled, which `Tensor`'s methods might have simplified."""
    made = results(getattr(ops, name)(*nodes_of(operands), **attrs))
    return [*map(Tensor, made)] if len(made) > 1 else Tensor(made[0])


def on_scalars(body, *arrays):
    """A computation on an element of each of the arrays."""
    shapes = [Shape.array(x.type) for x in arrays]
    return define("f", shapes, lambda *xs: one_or_tuple(nodes_of(body(*map(Tensor, xs)))))


def reduced(body, x, init, *axes):
    return op("reduce", x, init, dimensions=axes, to_apply=on_scalars(body, x, x))


def windowed(body, x, init, size, **fields):
    window = Window.of(size, **fields)
    return op("reduce_window", x, init, window=window, to_apply=on_scalars(body, x, x))


def scattered(x, indices, updates, body=lambda old, new: old + new, **attrs):
    """By default, each index gives a whole slice along the first axis."""
    attrs = {
        "update_window_dims": range(updates.rank - x.rank + 1, updates.rank),
        "inserted_window_dims": [0],
        "scatter_dims_to_operand_dims": [0],
        "index_vector_dim": indices.rank,
    } | attrs
    return op("scatter", x, indices, updates, to_apply=on_scalars(body, x, x), **attrs)


def gathered(x, indices, **attrs):
    attrs = {
        "offset_dims": range(indices.rank, indices.rank + x.rank - 1),
        "collapsed_slice_dims": [0],
        "start_index_map": [0],
        "index_vector_dim": indices.rank,
        "slice_sizes": [1, *x.dims[1:]],
    } | attrs
    return op("gather", x, indices, **attrs)


def convolved(x, kernel, groups=1, batch_groups=1, **fields):
    """With the batch or the output features first, and then the input features."""
    axes, window = tuple(range(x.rank)), Window.of(kernel.dims[2:], **fields)
    counts = {"feature_group_count": groups, "batch_group_count": batch_groups}
    labels = ConvDims(axes, axes, axes)
    return op("convolution", x, kernel, window=window, dim_labels=labels, to=x.type, **counts)


def repeated(trips, step, *state):
    """`state = step(i, *state)`, where `step` may read any tensor."""

    def body(i, *state):
        made = step(i, *state)
        return [i + 1, *(made if isinstance(made, list | tuple) else [made])]

    zero = Tensor(ops.constant(value=np.zeros((), np.int32)))
    return while_loop(lambda i, *_: i < trips, body, [zero, *state])[1:]


def either(selector, *branches):
    return cond(selector, *(lambda branch=branch: [branch()] for branch in branches))[0]
