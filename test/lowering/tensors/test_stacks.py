"""The outputs of a scan start as they are only if the loop writes all of them."""

import pytest

from guard_cases import check_code, check_graph, op, repeated
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.stacks import filled_stacks

INPUTS = {"stack": "f32[7,37]", "row": "f32[1,37]", "part": "f32[1,36]"}


def written(stack, piece, i, at):
    return op("dynamic_update_slice", stack, piece * i.astype(piece.type), at, i * 0)


def scan(trips=7, at=lambda i: i):
    return lambda stack, row: repeated(trips, lambda i, x: written(x, row, i, at(i)), stack)


def summing(stack, row, *, after):
    def step(i, x, total):
        new = written(x, row, i, i)
        return [new, total + (new if after else x)]

    return repeated(7, step, stack, stack)


CASES = {
    "forwards": (scan(), 1),
    "backwards": (scan(at=lambda i: 6 - i), 1),
    "too few trips": (scan(6), 0),
    "one place": (scan(at=lambda i: i * 0 + 3), 0),
    "each place twice": (scan(at=lambda i: op("divide", i, i * 0 + 2)), 0),
    "from the second place": (scan(at=lambda i: i + 1), 0),
    "short rows": (lambda stack, part: scan()(stack, part), 0),
    "read before the write": (lambda stack, row: summing(stack, row, after=False), 0),
    "read after the write": (lambda stack, row: summing(stack, row, after=True), 0),
}


@pytest.mark.parametrize(("case", "filled"), CASES.values(), ids=CASES)
def test_a_stack_keeps_what_the_loop_does_not_write(case, filled):
    loops = [Loop(x) for x in check_graph(case, INPUTS).nodes if x.op == "while"]
    assert [len(filled_stacks(loop)) for loop in loops] == [filled]
    check_code(case, INPUTS)
