"""Makes a program's object files: from kept kernels, and from new ones on spare threads.

Small kernels share an object file, so two files that a program needs can both hold a kernel. Its
symbol is therefore weak, and is a hash of all that makes one copy as good as another.
"""

import hashlib
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from mlir import ir

from hlox_dialect.context import lowering_context
from hlox_dialect.isolation import isolated
from hlox_lowering import pipeline
from hlox_lowering.native import llvm
from hlox_lowering.native.translation import translate_into
from hlox_lowering.options import Options
from hlox_lowering.report import Interface

#: A new context costs a tenth of a tiny compilation, but an old one never frees an attribute. So
#: each serves for about this many kernels.
_KERNELS_PER_CONTEXT = 128
#: Unoptimized code compiles three times as fast. With no loop around them, so many operations
#: and bytes then take a few nanoseconds longer.
_MOST_UNOPTIMIZED_WORK = 256
#: Ends the key of a negligible kernel's code, which must not stand in for optimized code.
_UNOPTIMIZED = " unoptimized"

_idle_contexts: list[tuple[ir.Context, int]] = []


class CompiledKernel(NamedTuple):
    interface: Interface
    #: An object file that defines it.
    code: bytes


class KernelCache(Protocol):
    def load(self, key: str) -> CompiledKernel | None: ...

    def store(self, key: str, kernel: CompiledKernel) -> None: ...


@dataclass
class _Batch:
    lines: list[str]
    kernels: Mapping[str, tuple[str, Interface]]
    is_negligible: bool
    code: bytes = b""


class ObjectFiles:
    """The `KernelStore` of one compilation."""

    def __init__(self, options: Options, cache: KernelCache | None) -> None:
        self._options, self._cache = options, cache
        self._pool = ThreadPoolExecutor(max(1, options.threads - 1), "hlox-llvm")
        self._jobs: list[Future[None]] = []
        self._batches: list[_Batch] = []
        self._waiting: deque[_Batch] = deque()
        self._found: list[bytes] = []
        #: The symbol of each kernel, by the name that the program calls it.
        self._symbols: dict[str, str] = {}
        self.context, self._served = _take_context()

    def __enter__(self) -> "ObjectFiles":
        return self

    def __exit__(self, *exception: object) -> None:
        self._waiting.clear()
        self._pool.shutdown()

    def find(self, key: str, number: int, is_negligible: bool) -> Interface | None:
        for own in (key, key + _UNOPTIMIZED) if is_negligible else (key,):
            if kernel := self._cache and self._cache.load(own):
                self._found.append(kernel.code)
                self._symbols[f"{kernel.interface.kind}_{number}"] = _symbol(own, kernel.interface)
                return kernel.interface
        return None

    def add(
        self, lines: list[str], kernels: Mapping[str, tuple[str, Interface]], is_negligible: bool
    ) -> None:
        kernels = {
            name: (key + _UNOPTIMIZED * is_negligible, x) for name, (key, x) in kernels.items()
        }
        self._symbols |= _symbols(kernels)
        self._batches.append(_Batch(lines, kernels, is_negligible))
        self._waiting.append(self._batches[-1])
        if self._options.threads > 1:
            # Python may be shutting down, or the process may start no more threads.
            with suppress(RuntimeError):
                self._jobs.append(self._pool.submit(self._work))

    def finish(self, lowered: pipeline.Lowered) -> tuple[bytes, ...]:
        """Objects that make the program when they are loaded together."""
        entry = self._entry(lowered)
        self._work()
        self._pool.shutdown()
        for job in self._jobs:
            job.result()
        for batch in self._batches:
            for key, interface in batch.kernels.values():
                if self._cache:
                    self._cache.store(key, CompiledKernel(interface, batch.code))
        _return_context(self.context, self._served + 1 + len(lowered.kernels))
        return entry, *(batch.code for batch in self._batches), *dict.fromkeys(self._found)

    def _entry(self, lowered: pipeline.Lowered) -> bytes:
        """The entry function, with the few small kernels that have stayed beside it."""
        own = [x for x in lowered.kernels if x.kind != "call" and x.name not in self._symbols]
        runs_once = all(x.kind != "while" for x in own)
        is_quick = runs_once and sum(x.flops + x.bytes for x in own) <= _MOST_UNOPTIMIZED_WORK
        if runs_once and not is_quick and len(lowered.kernels) == 1:
            # LLVM spends half a millisecond on any function, so three are better as one.
            functions = ir.SymbolTable(lowered.module.operation)
            for name in ("program", *(x.name for x in own if not x.is_parallel)):
                functions[name].attributes["always_inline"] = ir.UnitAttr.get(self.context)
        return llvm.translated_object_code(
            lambda context: translate_into(context, lowered.module),
            self._options.target,
            declared=self._symbols,
            is_quick=is_quick,
        )

    @isolated
    def _work(self) -> None:
        while True:
            try:
                batch = self._waiting.popleft()
            except IndexError:
                return
            batch.code = self._compiled(batch)

    def _compiled(self, batch: _Batch) -> bytes:
        """Nearly all of this is in MLIR and LLVM, without the GIL."""
        context, served = _take_context()
        module = pipeline.lower_kernels(batch.lines, self._options, context)
        code = llvm.translated_object_code(
            lambda into: translate_into(into, module),
            self._options.target,
            defined=_symbols(batch.kernels),
            is_quick=batch.is_negligible,
        )
        _return_context(context, served + len(batch.kernels))
        return code


def _take_context() -> tuple[ir.Context, int]:
    """One that no other thread is using, and the kernels that it has served."""
    try:
        return _idle_contexts.pop()
    except IndexError:
        return lowering_context(), 0


def _return_context(context: ir.Context, served: int) -> None:
    if served < _KERNELS_PER_CONTEXT:
        _idle_contexts.append((context, served))


def _symbols(kernels: Mapping[str, tuple[str, Interface]]) -> dict[str, str]:
    return {name: _symbol(*kernel) for name, kernel in kernels.items()}


def _symbol(key: str, interface: Interface) -> str:
    return f"{interface.kind}_{hashlib.sha256(repr((key, interface)).encode()).hexdigest()[:32]}"
