"""The thread pool, which is in pool.c."""

from pathlib import Path

POOL_SOURCE = Path(__file__).with_suffix(".c")
#: As in pool.h.
MAX_THREADS = 256


def uses_pool(llvm_ir: str) -> bool:
    return "declare void @hlox_parallel(" in llvm_ir
