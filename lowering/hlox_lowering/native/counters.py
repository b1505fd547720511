"""The functions behind "count" calls. Each loaded copy of a program has its own counters."""

from collections.abc import Mapping

from hlox_dialect.call_sites import RANDOM_COUNTER, CallSite

#: Threads that race to start a counter agree on the first one's value. If the system has no
#: entropy to give, the counter's address still differs from that of other programs.
_START_AT_RANDOM = """
%zero = llvm.mlir.constant(0 : i64) : i64
%seen = llvm.load %count atomic monotonic {alignment = 8 : i64} : !llvm.ptr -> i64
%is_new = llvm.icmp "eq" %seen, %zero : i64
llvm.cond_br %is_new, ^start, ^step
^start:
llvm.store %count, %result : !llvm.ptr, !llvm.ptr
%bytes = llvm.mlir.constant(8 : i64) : i64
%status = llvm.call @getentropy(%result, %bytes) : (!llvm.ptr, i64) -> i32
%first = llvm.load %result : !llvm.ptr -> i64
%raced = llvm.cmpxchg %count, %zero, %first monotonic monotonic : !llvm.ptr, i64
llvm.br ^step
^step:"""


def counter_definitions(sites: Mapping[str, CallSite]) -> dict[str, str]:
    """LLVM functions, by the name of the declaration that each replaces."""
    counts = {name: x.config == RANDOM_COUNTER for name, x in sites.items() if x.kind == "count"}
    return {name: _count(name, is_random) for name, is_random in counts.items()}


def _count(name: str, is_random: bool) -> str:
    return f"""
{"llvm.func @getentropy(!llvm.ptr, i64) -> i32" * is_random}
llvm.mlir.global internal @{name}.count(0 : i64) {{alignment = 8 : i64}} : i64
llvm.func internal @{name}(%amount: !llvm.ptr, %result: !llvm.ptr, %context: !llvm.ptr) -> i32 {{
%count = llvm.mlir.addressof @{name}.count : !llvm.ptr
%step = llvm.load %amount : !llvm.ptr -> i64
{_START_AT_RANDOM * is_random}
%before = llvm.atomicrmw add %count, %step monotonic : !llvm.ptr, i64
llvm.store %before, %result : i64, !llvm.ptr
%ok = llvm.mlir.constant(0 : i32) : i32
llvm.return %ok : i32
}}"""
