"""The kernels of a module. Each is written once, and not at all if it was compiled before."""

from dataclasses import dataclass, field

from hlox_lowering.passes import Unit
from hlox_lowering.report import Interface, KernelInfo
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.emission.functions import Functions
from hlox_lowering.schedules.emission.kernels import write_kernel
from hlox_lowering.schedules.form.kernels import Kernel
from hlox_lowering.structured.writer import memref_type

#: Small kernels wait for others until they come to so many ops, since MLIR and LLVM take time to
#: set up for each module.
_FULL_BATCH = 500
#: A last batch of fewer ops compiles sooner than it is set up, so it stays with the entry function.
_SMALLEST_BATCH = 80
#: But an entry function of more calls should be alone, since it then needs no optimization.
_MOST_CALLS_BESIDE_KERNELS = 16


@dataclass
class _Batch:
    functions: Functions = field(default_factory=Functions)
    kernels: dict[str, tuple[Kernel, Interface]] = field(default_factory=dict)


class Library:
    def __init__(self, unit: Unit) -> None:
        self._options, self._store = unit.options, unit.kernel_store
        #: What stays in the module beside the entry functions.
        self.functions = Functions()
        #: The symbol of each distinct call out of compiled code.
        self.calls_out: dict[str, str] = {}
        self._known: dict[Kernel, tuple[str, Interface]] = {}
        self._waiting = _Batch()

    def call(self, kernel: Kernel) -> tuple[KernelInfo, list[Array]]:
        """What to call, and the scratch to pass after the kernel's arrays."""
        name, interface = self._known.get(kernel) or self._add(kernel)
        kind, flops, size, is_parallel, _ = interface
        return KernelInfo(name, kind, flops, size, kernel.sources, is_parallel), _scratch(interface)

    def finish(self, calls: int) -> list[str]:
        """The lines that the entry functions need beside them, given how many calls they make."""
        fewest = 1 if calls > _MOST_CALLS_BESIDE_KERNELS else _SMALLEST_BATCH
        if self._store and self._waiting.functions.ops >= fewest:
            self._hand_over(self._waiting)
        else:
            self.functions.extend(self._waiting.functions)
        return self.functions.lines

    def _add(self, kernel: Kernel) -> tuple[str, Interface]:
        number, functions = len(self._known), None
        if not (self._store and (interface := self._store.find(kernel.digest, number))):
            functions, interface = write_kernel(kernel, number, self._options)
        name = f"{interface.kind}_{number}"
        self._known[kernel] = name, interface
        if functions is None:
            self._declare(name, kernel, interface)
        elif self._store and functions.ops >= _FULL_BATCH:
            self._hand_over(_Batch(functions, {name: (kernel, interface)}))
        else:
            self._waiting.functions.extend(functions)
            self._waiting.kernels[name] = kernel, interface
            if self._store and self._waiting.functions.ops >= _FULL_BATCH:
                self._hand_over(self._waiting)
                self._waiting = _Batch()
        return name, interface

    def _hand_over(self, batch: _Batch) -> None:
        assert self._store
        for name, (kernel, interface) in batch.kernels.items():
            self._declare(name, kernel, interface)
        listed = {name: (kernel.digest, x) for name, (kernel, x) in batch.kernels.items()}
        self._store.add(batch.functions.lines, listed)

    def _declare(self, name: str, kernel: Kernel, interface: Interface) -> None:
        types = map(memref_type, (*kernel.arrays, *_scratch(interface)))
        self.functions.declare(name, f"({', '.join(types)})")


def _scratch(interface: Interface) -> list[Array]:
    return [Array(type, (size,)) for type, size in interface.scratch]
