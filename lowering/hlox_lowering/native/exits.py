"""The places where a run can end early: calls out of compiled code, and each trip of a loop.

A program owns no resources, so at such a place it simply returns the status that it was given.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from mlir import ir
from mlir.dialects import arith, func, llvm, scf

from hlox_dialect.call_sites import CallSite
from hlox_lowering.native.counters import counter_definitions
from hlox_lowering.native.pool import POLL_STRAND
from hlox_lowering.native.sites import POLL, symbol_of
from hlox_lowering.structured.regions import operations_in

#: The operations and bytes between polls: some milliseconds of work.
_WORK_BETWEEN_POLLS = 1 << 24
#: A loop that is known to end within this much, some tenths of a second, does not even count.
_BRIEF_LOOP_WORK = 1 << 31
#: What a call counts for whose work is unknown.
_CALL_WORK = 1 << 18
_LEAVE = "hlox.leave"
#: Around a cold call, LLVM saves registers only when it is made.
_COLD = 'attributes {passthrough = ["cold"]}'


class Exits:
    """Gives the entry function a context to pass on and a status to return.

    `scf` cannot return early, so each exit is marked by a call until `finish`.
    """

    def __init__(self, functions: Mapping[str, Any], work: Mapping[str, int], threads: int) -> None:
        """`work` has the operations and bytes of each kernel."""
        callees = {name: op for name, op in functions.items() if "hlox.site" in op.attributes}
        sites = {name: _site_of(op) for name, op in callees.items()}
        #: The MLIR of the callees that become part of the program, and so need no site.
        self.outlined = {name: x.config for name, x in sites.items() if x.kind == "upstream"}
        external = [name for name, x in sites.items() if x.kind not in ("upstream", "count")]
        self.sites = [sites[name] for name in external]
        #: LLVM functions, by the name of the declaration that each replaces.
        self.definitions = dict.fromkeys(self.outlined, "") | {
            name: _site_call(name, number, len(callees[name].type.inputs), threads)
            for number, name in enumerate(external)
        }
        self.definitions |= counter_definitions(sites)
        self._work = dict(work)
        for callee in callees.values():
            _take_context(callee)

    def mark(self, entry: Any, poll: str = POLL) -> int:
        """Returns the function's work, but for what its loops count themselves."""
        _take_context(entry)
        with entry.context, ir.Location.unknown() as location:
            self._i32, self._i64 = map(ir.IntegerType.get_signless, (32, 64))
            self._pointer, body = llvm.PointerType.get(), entry.entry_block
            self._entry, self._poll, self._budget = entry, poll, None
            self._context = body.add_argument(self._pointer, location)
            last = body.operations[len(body.operations) - 1]
            with ir.InsertionPoint(last):
                func.ReturnOp([arith.constant(self._i32, 0)])
            last.erase()
            return self._mark(operations_in(entry.operation)[0])

    def mark_strands(self, name: str, launch: Any, strands: Any) -> bool:
        """For strands, before whatever calls their launch. Returns whether they poll."""
        work, polls = self.mark(strands, POLL_STRAND), self._budget is not None
        # What their loops have counted is lost when they end, so a loop around them polls too.
        self._work[name] = work + polls * _WORK_BETWEEN_POLLS
        _take_context(launch)
        return polls

    def finish(self, entry: Any) -> None:
        """In the LLVM dialect, replaces the blocks that leave with returns."""
        for block in entry.regions[0].blocks if _LEAVE in self.definitions else ():
            first = block.operations[0]
            if first.operation.name == "llvm.call" and _callee(first) == _LEAVE:
                status, location = first.operands[0], first.location
                for op in reversed(list(block)):
                    op.erase()
                llvm.ReturnOp(arg=status, loc=location, ip=ir.InsertionPoint(block))

    def _mark(self, operations: list[Any]) -> int:
        """Returns the work of running a block's ops, but for what its loops count themselves."""
        work = len(operations)
        for op in operations:
            name = op.name
            if name == "func.call":
                work += self._work.get(_callee(op), _CALL_WORK)
                if _callee(op) in self.definitions:
                    with ir.InsertionPoint(op):
                        call = func.CallOp([self._i32], _callee(op), [*op.operands, self._context])
                        self._leave_unless_ok(call.result)
                    op.erase()
            elif name in ("scf.while", "scf.index_switch"):
                inner = sum(map(self._mark, operations_in(op)))
                trips = op.attributes["hlox.trips"].value if "hlox.trips" in op.attributes else None
                if trips is not None and trips * inner <= _BRIEF_LOOP_WORK:
                    inner *= trips
                elif name == "scf.while":
                    self._count_trip(op.regions[1].blocks[0], inner)
                work += inner
        return work

    def _count_trip(self, body: Any, work: int) -> None:
        """One subtraction and one branch, which no other work of the loop waits for."""
        if self._budget is None:  # All loops share it, so that short inner ones count too.
            text = f"llvm.func @{self._poll}(!llvm.ptr) -> i32 {_COLD}"
            self._define(self._poll, [self._pointer], [self._i32], text)
            with ir.InsertionPoint.at_block_begin(self._entry.entry_block):
                self._budget = llvm.alloca(self._pointer, arith.constant(self._i32, 1), self._i64)
                self._refill()
        with ir.InsertionPoint.at_block_terminator(body):
            amount = arith.constant(self._i64, min(work, _WORK_BETWEEN_POLLS + 1))
            left = arith.subi(llvm.load(self._i64, self._budget), amount)
            llvm.store(left, self._budget)
            is_spent = arith.cmpi(arith.CmpIPredicate.slt, left, arith.constant(self._i64, 0))
            with ir.InsertionPoint(scf.IfOp(is_spent).then_block):
                self._leave_unless_ok(func.CallOp([self._i32], self._poll, [self._context]).result)
                self._refill()
                scf.YieldOp([])

    def _refill(self) -> None:
        llvm.store(arith.constant(self._i64, _WORK_BETWEEN_POLLS), self._budget)

    def _leave_unless_ok(self, status: Any) -> None:
        self._define(_LEAVE, [self._i32], [], "")
        failed = arith.cmpi(arith.CmpIPredicate.ne, status, arith.constant(self._i32, 0))
        with ir.InsertionPoint(scf.IfOp(failed).then_block):
            func.CallOp([], _LEAVE, [status])
            scf.YieldOp([])

    def _define(self, name: str, inputs: Sequence[Any], results: Sequence[Any], text: str) -> None:
        if name not in self.definitions:
            self.definitions[name] = text
            func.FuncOp(
                name, (inputs, results), visibility="private", ip=ir.InsertionPoint(self._entry)
            )


def _take_context(function: Any) -> None:
    with function.context:
        inputs = [*function.type.inputs, llvm.PointerType.get()]
        type = ir.FunctionType.get(inputs, [ir.IntegerType.get_signless(32)])
        if "arg_attrs" in function.attributes:
            function.arg_attrs = [*function.arg_attrs, ir.DictAttr.get({})]
        function.attributes["function_type"] = ir.TypeAttr.get(type)


def _callee(call: Any) -> str:
    return call.attributes["callee"].value


def _site_of(declaration: Any) -> CallSite:
    fields = declaration.attributes["hlox.site"]
    texts = (fields[name].value_bytes.decode(errors="surrogateescape") for name in CallSite._fields)
    return CallSite(*texts)


def _site_call(name: str, number: int, count: int, threads: int) -> str:
    parameters = "".join(f"%p{n}: !llvm.ptr, " for n in range(count))
    stores = "\n".join(
        f"%at{n} = llvm.getelementptr %buffers[{n}] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr\n"
        f"llvm.store %p{n}, %at{n} : !llvm.ptr, !llvm.ptr"
        for n in range(count)
    )
    return f"""
llvm.mlir.global external @{symbol_of(number)}() : !llvm.ptr
llvm.func internal @{name}({parameters}%context: !llvm.ptr) -> i32 {_COLD} {{
%count = llvm.mlir.constant({count} : i32) : i32
%buffers = llvm.alloca %count x !llvm.ptr : (i32) -> !llvm.ptr
{stores}
%site = llvm.mlir.addressof @{symbol_of(number)} : !llvm.ptr
%run = llvm.load %site : !llvm.ptr -> !llvm.ptr
%threads = llvm.mlir.constant({threads} : i64) : i64
%status = llvm.call %run(%context, %site, %buffers, %threads)
    : !llvm.ptr, (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64) -> i32
llvm.return %status : i32
}}"""
