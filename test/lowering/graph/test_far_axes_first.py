"""Sums over far axes and a short last one."""

from operator import add, mul

import pytest

from guard_cases import check_code, check_graph, reduced
from hlox_lowering.graph.tensor import constant


@pytest.mark.parametrize(
    ("x", "axes", "op", "init", "steps"),
    [
        ("f32[2,37,5,3]", (1, 3), add, 0, 2),
        ("s32[7,1,5,3,2,2]", (0, 2, 4, 5), add, 0, 2),
        ("f32[37,0,3]", (0, 2), add, 0, 0),
        ("f32[37,5,3]", (0, 2), add, 7, 1),
        ("s32[37,5,3]", (0, 2), mul, 0, 1),
        ("bf16[37,5,3]", (0, 2), add, 0, 1),
        ("f32[31,5,3]", (0, 2), add, 0, 1),
        ("f32[37,5,17]", (0, 2), add, 0, 1),
        ("f32[37,5,3]", (0, 1), add, 0, 1),
    ],
)
def test_steps(x, axes, op, init, steps):
    def case(x):
        return reduced(op, x, constant(init, x.type), *axes)

    core = check_graph(case, {"x": x})
    assert sum(node.op == "reduce" for node in core.nodes) == steps
    check_code(case, {"x": x})
