"""The thread pool, which is in pool.c."""

from pathlib import Path

POOL_SOURCE = Path(__file__).with_suffix(".c")
#: As in pool.h.
MAX_THREADS = 256
#: What runs loops side by side if they poll, and what they poll through. See strands.c.
CALL_STRANDS, POLL_STRAND = "hlox_call_strands", "hlox_poll_strand"


def uses_pool(llvm_ir: str) -> bool:
    return "declare void @hlox_parallel(" in llvm_ir
