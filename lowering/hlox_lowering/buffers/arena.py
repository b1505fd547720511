"""Places every temporary in one arena, reusing the memory of those that are dead."""

import bisect
import heapq
import math
import sys
from dataclasses import dataclass, field
from typing import Any

from hlox_dialect.aligned import ALIGNMENT
from hlox_dialect.errors import Location
from hlox_dialect.graph import located
from hlox_dialect.limits import check_allocation
from hlox_lowering.passes import Unit, module_pass
from hlox_lowering.report import BufferInfo
from hlox_lowering.structured.regions import operations_in

#: Up to this many temporaries are placed largest first, which packs best but is quadratic.
_MOST_PLACED_BY_SIZE = 400
#: Ops that touch no buffer.
_ON_VALUES = ("arith.", "math.")


@dataclass(eq=False)
class _Buffer:
    value: Any
    #: How many regions deep it is allocated.
    depth: int = 0
    role: str = ""
    first: int = -1
    last: int = -1
    offset: int = 0
    #: For a result, the temporaries that live in it before it is written.
    reusers: "list[_Buffer]" = field(default_factory=list)

    def __post_init__(self) -> None:
        self.type, self.size = str(self.value.type.element_type), math.prod(self.value.type.shape)
        size = self.size * self.value.type.element_type.width // 8
        self.bytes = size + -size % ALIGNMENT

    def overlaps(self, other: "_Buffer") -> bool:
        return self.first <= other.last and other.first <= self.last


@module_pass("plan-arena")
def plan_arena(unit: Unit) -> None:
    """Replaces each allocation with a view of an arena that the function takes as an argument."""
    for function in unit.module.body:
        if "hlox.results" not in function.attributes:
            continue
        arguments = list(function.entry_block.arguments)
        results = [
            _Buffer(x)
            for x in arguments[len(arguments) - function.attributes["hlox.results"].value :]
        ]
        del function.attributes["hlox.results"]
        known = {result.value: result for result in results}
        for launch, strands, call in _strands_in(function, unit.module):
            _plan_strands(launch, strands, call)
        _find_lifetimes(operations_in(function.operation)[0], known, [], 0)
        found = list(known.values())[len(results) :]
        counters, plain, scratch = (
            [b for b in found if b.role == r] for r in ("counters", "", "scratch")
        )
        plain = _reuse_results(plain, results)
        start = _place(counters, 0)
        end = _place(plain, start)
        unit.arena_bytes, unit.workspace_bytes = end - start, _place(scratch, end)
        placed = counters + plain + scratch
        unit.buffers = [
            BufferInfo(f"{b.type}[{b.size}] {b.role}".strip(), b.offset, b.bytes, b.first, b.last)
            for b in placed
        ]
        _replace_allocations(function, unit.workspace_bytes, placed, results)


def _strands_in(caller: Any, module: Any) -> list[tuple[Any, Any, Any]]:
    """For each set of strands: the declaration that launches them, their function, and the call."""
    from mlir import ir

    functions = {op.attributes["sym_name"].value: op for op in module.body}
    launches = {name: op for name, op in functions.items() if "hlox.strands" in op.attributes}
    found = []

    def visit(op: Any) -> Any:
        if op.name == "func.call" and (launch := launches.get(op.attributes["callee"].value)):
            found.append((launch, functions[launch.attributes["hlox.strands"].value], op))
        return ir.WalkResult.ADVANCE

    if launches:
        caller.operation.walk(visit)
    return found


def _plan_strands(launch: Any, function: Any, call: Any) -> None:
    """Gives each strand its own part of an arena, which becomes a temporary of their caller."""
    from mlir import ir
    from mlir.dialects import func, memref

    switch = next(op for op in function.entry_block if op.operation.name == "scf.index_switch")
    placed: list[_Buffer] = []
    end = 0
    for operations in operations_in(switch.operation):
        known: dict[Any, _Buffer] = {}
        _find_lifetimes(operations, known, [], 0)
        end = _place(list(known.values()), end)
        placed += known.values()
    _replace_allocations(function, end, placed, [])
    name, type = launch.attributes["sym_name"].value, function.type.inputs[-1]
    with ir.InsertionPoint(call), call.location:
        func.CallOp([], name, [*call.operands, memref.AllocOp(type, [], []).result])
        inputs = [*launch.type.inputs, type]
        launch.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(inputs, []))
    call.erase()


def _origin(buffer: _Buffer) -> Location | None:
    """The user's line behind a kernel that uses the buffer: the first, as uses come last first."""
    from hlox_dialect.mlir_text.parser import read_location

    found = [read_location(use.owner.location, "-") for use in buffer.value.uses]
    return next((location for location, label in reversed(found) if label), None)


def _replace_allocations(
    function: Any, size: int, placed: list[_Buffer], results: list[_Buffer]
) -> None:
    from mlir import ir
    from mlir.dialects import arith, memref

    with located(_origin(max(placed, key=lambda buffer: buffer.bytes)) if placed else None):
        check_allocation(size, "the program's temporaries")
    with function.context, ir.Location.unknown() as location:
        type = ir.MemRefType.get([size], ir.IntegerType.get_signless(8))
        arena = function.entry_block.add_argument(type, location)
        inputs = [*function.type.inputs, type]
        function.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(inputs, []))
        own, none = ir.DictAttr.get({"llvm.noalias": ir.UnitAttr.get()}), ir.DictAttr.get({})
        function.arg_attrs = [own if isinstance(x, ir.MemRefType) else none for x in inputs]
        hosts = {reuser: result.value for result in results for reuser in result.reusers}
        for buffer in (*placed, *hosts):
            alloc, type = buffer.value.owner, buffer.value.type
            with ir.InsertionPoint(alloc):
                if buffer in hosts:
                    view = memref.ReinterpretCastOp(
                        type, hosts[buffer], [], [], [], [0], [buffer.size], [1]
                    )
                else:
                    view = memref.ViewOp(
                        type, arena, arith.constant(ir.IndexType.get(), buffer.offset), []
                    )
            buffer.value.replace_all_uses_with(view.result)
            alloc.erase()


def _find_lifetimes(
    operations: list[Any], known: dict[Any, _Buffer], open_ops: list[list[_Buffer]], step: int
) -> int:
    """Numbers the steps. A buffer used inside a loop that it was made outside lasts all of it."""
    for op in operations:
        name = op.name
        if name == "memref.alloc":
            role = op.attributes["hlox.role"].value if "hlox.role" in op.attributes else ""
            known[op.result] = _Buffer(op.result, len(open_ops), role)
        if name == "memref.alloc" or name.startswith(_ON_VALUES):
            continue
        used: list[_Buffer] = []
        open_ops.append(used)
        for buffer in filter(None, map(known.get, op.operands)):
            open_ops[buffer.depth].append(buffer)
        first = step
        for inner in operations_in(op) if len(op.regions) else ():
            step = _find_lifetimes(inner, known, open_ops, step)
        open_ops.pop()
        for buffer in used:
            buffer.first = first if buffer.first < 0 else buffer.first
            buffer.last = step
        step += bool(used)
    return step


def _reuse_results(temporaries: list[_Buffer], results: list[_Buffer]) -> list[_Buffer]:
    """Puts temporaries into results that are not yet written. Returns those that are left."""
    hosts = sorted(results, key=lambda result: result.size)[-_MOST_PLACED_BY_SIZE:]
    moved = set()
    for new in sorted(temporaries, key=lambda buffer: -buffer.bytes)[:_MOST_PLACED_BY_SIZE]:
        for host in hosts:
            fits = host.type == new.type and host.size >= new.size and new.last < host.first
            if fits and not any(map(new.overlaps, host.reusers)):
                host.reusers.append(new)
                moved.add(new)
                break
    return [buffer for buffer in temporaries if buffer not in moved]


def _place(buffers: list[_Buffer], base: int) -> int:
    """Gives each the lowest offset that is free for all its life. Returns the end of the last."""
    (_place_by_size if len(buffers) <= _MOST_PLACED_BY_SIZE else _place_in_turn)(buffers, base)
    return max((buffer.offset + buffer.bytes for buffer in buffers), default=base)


def _place_by_size(buffers: list[_Buffer], base: int) -> None:
    placed: list[_Buffer] = []
    for new in sorted(buffers, key=lambda buffer: -buffer.bytes):
        new.offset = base
        for old in filter(new.overlaps, placed):
            if new.offset + new.bytes <= old.offset:
                break
            new.offset = max(new.offset, old.offset + old.bytes)
        bisect.insort(placed, new, key=lambda buffer: buffer.offset)


def _place_in_turn(buffers: list[_Buffer], base: int) -> None:
    """As an allocator would while the program runs. `edges` are the starts and ends of the gaps."""
    edges = [base, sys.maxsize]
    live: list[tuple[int, int, int]] = []

    def flip(start: int, end: int) -> None:
        """Makes a range free if it is taken, and taken if it is free."""
        for edge in (start, end):
            at = bisect.bisect_left(edges, edge)
            if edges[at] == edge:
                del edges[at]
            else:
                edges.insert(at, edge)

    for new in sorted(buffers, key=lambda buffer: buffer.first):
        while live and live[0][0] < new.first:
            flip(*heapq.heappop(live)[1:])
        gaps = range(0, len(edges), 2)
        new.offset = next(edges[n] for n in gaps if edges[n + 1] - edges[n] >= new.bytes)
        flip(new.offset, new.offset + new.bytes)
        heapq.heappush(live, (new.last, new.offset, new.offset + new.bytes))
