"""Keeps a loop's small arrays in registers, though a rare branch hands them to a call."""

from collections.abc import Container
from dataclasses import replace

from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.planning.temporaries import Hoisting
from hlox_lowering.structured.program import Block, CallOut, Empty, Statement, copy_of

#: Eight vectors of AVX2: a larger array would not stay in registers anyway.
_LARGEST_COPIED_BYTES = 256


def with_calls_on_copies(block: Block, constants: Container[Array], loop: Hoisting) -> Block:
    """An array whose address a call has seen lives in memory, so calls get the block's own."""
    own = {statement.result for statement in block.statements if isinstance(statement, Empty)}
    statements: list[Statement] = []
    for call in block.statements:
        if not isinstance(call, CallOut):
            statements.append(call)
            continue
        outer = (x for x in call.buffers() if x not in own and x not in constants)
        copies = {x: replace(x) for x in outer if 0 < x.nbytes <= _LARGEST_COPIED_BYTES}
        operands = call.buffers()[: len(call.buffers()) - len(call.results)]
        for copy in copies.values():
            loop.note_written(copy)
        statements += map(Empty, copies.values())
        statements += [copy_of(x, copy) for x, copy in copies.items() if x in operands]
        inputs, results = (
            tuple(copies.get(x, x) for x in xs) for xs in (call.inputs, call.results)
        )
        statements.append(replace(call, inputs=inputs, results=results))
        statements += [copy_of(copy, x) for x, copy in copies.items() if x in call.results]
    return Block(statements)
