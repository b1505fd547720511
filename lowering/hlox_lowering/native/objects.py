"""Makes a program's object files on spare threads, while the rest of it is still being written."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from hlox_dialect.isolation import isolated
from hlox_lowering.native import llvm
from hlox_lowering.native.translation import translate_into
from hlox_lowering.target import Target

if TYPE_CHECKING:
    from mlir import ir


class ObjectFiles:
    def __init__(self, target: Target, spare_threads: int) -> None:
        self._target = target
        self._pool = ThreadPoolExecutor(max(1, spare_threads), "hlox-llvm")
        self._waiting: deque[tuple[int, Callable[[], bytes]]] = deque()
        self._objects: list[bytes] = []
        self._jobs: list[Future[None]] = []

    def __enter__(self) -> "ObjectFiles":
        return self

    def __exit__(self, *exception: object) -> None:
        self._waiting.clear()
        self._pool.shutdown()

    def add(self, module: "ir.Module") -> None:
        """Starts on a module of kernels in the LLVM dialect."""
        work = llvm.deferred_object_code(lambda at: translate_into(at, module), self._target)
        self._objects.append(b"")
        self._waiting.append((len(self._objects) - 1, work))
        # Python may be shutting down, or the process may start no more threads.
        with suppress(RuntimeError):
            self._jobs.append(self._pool.submit(self._work))

    def finish(self, llvm_ir: str) -> tuple[bytes, ...]:
        """Objects that make the program when they are loaded together, given its last module."""
        last = llvm.object_code(llvm_ir, self._target)
        self._work()
        self._pool.shutdown()
        for job in self._jobs:
            job.result()
        return last, *self._objects

    @isolated
    def _work(self) -> None:
        while True:
            try:
                number, work = self._waiting.popleft()
            except IndexError:
                return
            self._objects[number] = work()
