"""The zeros of a transposed convolution, and the repeats of a broadcast, cost nothing."""

import math

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import checked, traced, whole_numbers
from graph_passes import check_passes


def products(function):
    convolutions = [node for node in function.nodes if node.op == "convolution"]
    return sum(
        node.shape.size * math.prod(node.operands[1].shape.dims[a] for a in labels.kernel[1:])
        for node in convolutions
        for labels in [node.attrs["dim_labels"]]
    )


@pytest.mark.parametrize(
    ("layouts", "x", "w", "dilation", "padding", "groups"),
    [
        (("NHWC", "HWIO", "NHWC"), "2,7,9,5", "4,4,5,3", (2, 2), [(2, 2), (2, 2)], 1),
        (("NCHW", "OIHW", "NCHW"), "2,5,7,9", "3,5,3,5", (2, 3), [(2, 1), (0, 4)], 1),
        (("HCWN", "WOHI", "WNCH"), "13,5,9,2", "2,7,1,5", (3, 1), [(-2, 7), (1, -1)], 1),
        (("NHWC", "HWIO", "NHWC"), "2,7,9,6", "3,4,2,9", (2, 2), [(5, 0), (1, 1)], 3),
        (("NWC", "WIO", "NWC"), "1,31,5", "19,5,3", (8,), [(11, 12)], 1),
    ],
)
def test_a_transposed_convolution_skips_its_zeros(layouts, x, w, dilation, padding, groups):
    def f(x, w):
        strides = (1,) * len(dilation)
        return lax.conv_general_dilated(x, w, strides, padding, dilation, None, layouts, groups)

    x, w = whole_numbers(f"f32[{x}]", f"f32[{w}]")
    x.flat[x.size // 2] = np.inf  # It must reach only the outputs that it has a tap for.
    function = traced(f, x, w)._function
    assert products(check_passes(function, x, w)) < 1.5 * products(function) / math.prod(dilation)
    checked(f, x, w)


@pytest.mark.parametrize("type", ["f32", "bf16", "s8", "pred"])
@pytest.mark.parametrize("axes", [(0,), (1,), (0, 1), (0, 2), (0, 1, 2)])
@pytest.mark.parametrize("reduce", [lax.reduce_sum, lax.reduce_max])
def test_a_reduction_does_not_visit_repeats(reduce, axes, type):
    def f(x):
        repeated = jnp.broadcast_to(x[:, None], (11, 5, 13))
        if type == "pred":
            return (lax.reduce_or if reduce is lax.reduce_sum else lax.reduce_and)(repeated, axes)
        return reduce(repeated, axes)

    (x,) = whole_numbers(f"{type}[5]", limit=1)
    nodes = check_passes(traced(f, x)._function, x).nodes
    assert all(node.operands[0].shape.size <= 5 for node in nodes if node.op == "reduce")


def test_a_product_does_not_visit_repeated_rows_or_columns():
    def f(x, y):
        return jnp.broadcast_to(x, (3, 11, 5)) @ jnp.broadcast_to(y[..., None], (3, 5, 13))

    x, y = whole_numbers("f32[5]", "f32[3,5]")
    nodes = check_passes(traced(f, x, y)._function, x, y).nodes
    assert [node.shape.size for node in nodes if node.op == "dot"] == [3]


def stacked(xs, start=0.0, step=lambda stack: 0):
    def write(i, stack):
        return stack.at[i].set(jnp.broadcast_to(xs[i][:, None] + step(stack), stack.shape[1:]))

    return lax.fori_loop(0, len(xs) - 1, write, jnp.zeros((*xs.shape, 7)) + start)


@pytest.mark.parametrize(
    ("function", "held"),
    [
        (stacked, 11 * 3),
        (lambda xs: stacked(xs, start=xs[..., None]), 11 * 3),
        (lambda xs: stacked(xs, start=jnp.arange(7.0)), 11 * 3 * 7),
        (lambda xs: stacked(xs, step=lambda stack: stack[1, 2, 3]), 11 * 3 * 7),
    ],
    ids=["from zeros", "from repeats", "from distinct values", "read back"],
)
def test_a_loop_stacks_one_copy_of_a_broadcast(function, held):
    (xs,) = whole_numbers("f32[11,3]")
    core = check_passes(traced(function, xs)._function, xs)
    (loop,) = (node for node in core.nodes if node.op == "while")
    assert max(carry.size for carry in loop.shape.elements) == held
    checked(function, xs)


@pytest.mark.parametrize("start", [-20, 2, 20])
def test_a_window_of_a_broadcast_is_cut_from_its_source(start):
    def f(x, at):
        return lax.dynamic_slice(jnp.broadcast_to(x[:, None], (5, 11, 7)), (at, at, at), (2, 3, 4))

    arguments = *whole_numbers("f32[5,7]"), np.array(start, np.int32)
    core = check_passes(traced(f, *arguments)._function, *arguments)
    assert [node.shape.size for node in core.nodes if node.op == "dynamic_slice"] == [8]
