"""Rewrites end, whatever their rules do."""

import jax
import numpy as np
import pytest
from jax import lax

from compiling import checked
from hlox_dialect import ops, reference
from hlox_lowering.graph.rewriting import rewrite_fully
from support import function_of


def swapped(node):
    return ops.add(*reversed(node.operands)) if node.op == "add" else None


def doubled(node):
    """Makes two nodes that it applies to again."""
    return ops.maximum(swapped(node), swapped(node)) if node.op == "add" else None


@pytest.mark.parametrize("key", [None, lambda node: None])
@pytest.mark.parametrize("endless", [swapped, doubled])
def test_an_endless_rule_is_stopped_and_others_go_on(endless, key):
    def rule(node):
        return node.operands[0] if node.op == "abs" else endless(node)

    x, y = np.float32([1, 2]), np.float32([3, 5])
    function = function_of(lambda x, y: ops.abs_(ops.add(x, y)), x, y)
    result = rewrite_fully(function, rule, key)
    assert "abs" not in {node.op for node in result.nodes}
    np.testing.assert_array_equal(reference.evaluate(result, [x, y]), x + y)


@pytest.mark.parametrize("in_loop", [False, True])
def test_a_sum_of_updates_in_two_shapes(in_loop):
    gradient = jax.grad(lambda x, i: x.ravel()[i].sum() + x[i, i].sum())

    def descend(x, i):
        return lax.fori_loop(0, 11, lambda k, x: x - gradient(x, i + k), x)

    checked(descend if in_loop else gradient, np.ones((16, 16), np.float32), np.int32([1, 2, 5]))
