"""The kernels of a module. Each is written once, and not at all if it was compiled before."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hlox_lowering.passes import Unit
from hlox_lowering.report import Interface, KernelInfo
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.emission.functions import Functions
from hlox_lowering.schedules.emission.kernels import write_kernel
from hlox_lowering.schedules.form.kernels import Kernel
from hlox_lowering.schedules.form.plans import Group, ProgramPlan
from hlox_lowering.schedules.planning.steps import kernel_cycles
from hlox_lowering.structured.program import MatrixRoutine
from hlox_lowering.structured.writer import memref_type

#: Small kernels wait for others until they come to so many ops, since MLIR and LLVM take time to
#: set up for each module.
_FULL_BATCH = 300
#: A last batch of fewer ops compiles sooner than it is set up, so it stays with the entry function.
_SMALLEST_BATCH = 80
#: But an entry function of more calls should be alone, since it then needs no optimization.
_MOST_CALLS_BESIDE_KERNELS = 16


@dataclass
class _Batch:
    is_negligible: bool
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
        self._waiting = {is_negligible: _Batch(is_negligible) for is_negligible in (False, True)}
        self._cycles: dict[str, float] = {}
        self._kernels: dict[Group | MatrixRoutine, Kernel] = {}
        self._optimized: set[Kernel] = set()
        self._called: dict[Group | MatrixRoutine, tuple[Kernel, str, Interface]] = {}

    def expect(self, plan: ProgramPlan) -> None:
        """A kernel is negligible only if all its uses are."""
        for step in (step for block in plan.body.walk() for step in block.steps):
            if isinstance(step, Group | MatrixRoutine):
                self._kernels[step] = Kernel.of(step)
                if not self._store or step not in plan.negligible:
                    self._optimized.add(self._kernels[step])

    def call(self, step: Group | MatrixRoutine) -> tuple[KernelInfo, Sequence[Array], list[Array]]:
        """What to call, its arrays, and the scratch to pass after them."""
        kernel, name, interface = self._find(step)
        kind, flops, size, threads, _ = interface
        info = KernelInfo(name, kind, flops, size, kernel.sources, threads)
        return info, kernel.arrays, _scratch(interface)

    def serial_cycles(self, step: Group | MatrixRoutine) -> float | None:
        """None for a kernel that runs on several threads."""
        _, name, interface = self._find(step)
        if interface.threads == 1 and name not in self._cycles:
            self._cycles[name] = kernel_cycles(step, self._options)
        return self._cycles.get(name)

    def finish(self, calls: int) -> list[str]:
        """The lines that the entry functions need beside them, given how many calls they make."""
        fewest = 1 if calls > _MOST_CALLS_BESIDE_KERNELS else _SMALLEST_BATCH
        optimized, negligible = self._waiting[False], self._waiting[True]
        if negligible.functions.ops < fewest:
            optimized.functions.extend(negligible.functions)
            optimized.kernels |= negligible.kernels
            negligible = _Batch(True)
        for batch in (optimized, negligible):
            if self._store and batch.functions.ops >= fewest:
                self._hand_over(batch)
            else:
                self.functions.extend(batch.functions)
        return self.functions.lines

    def _find(self, step: Group | MatrixRoutine) -> tuple[Kernel, str, Interface]:
        if step not in self._called:
            kernel = self._kernels[step]
            self._called[step] = kernel, *(self._known.get(kernel) or self._add(kernel))
        return self._called[step]

    def _add(self, kernel: Kernel) -> tuple[str, Interface]:
        number, functions, is_negligible = len(self._known), None, kernel not in self._optimized
        interface = self._store.find(kernel.digest, number, is_negligible) if self._store else None
        if not interface:
            functions, interface = write_kernel(kernel, number, self._options)
        name = f"{interface.kind}_{number}"
        self._known[kernel] = name, interface
        if functions is None:
            self._declare(name, kernel, interface)
        elif self._store and functions.ops >= _FULL_BATCH:
            self._hand_over(_Batch(is_negligible, functions, {name: (kernel, interface)}))
        else:
            batch = self._waiting[is_negligible]
            batch.functions.extend(functions)
            batch.kernels[name] = kernel, interface
            if self._store and batch.functions.ops >= _FULL_BATCH:
                self._hand_over(batch)
                self._waiting[is_negligible] = _Batch(is_negligible)
        return name, interface

    def _hand_over(self, batch: _Batch) -> None:
        assert self._store
        for name, (kernel, interface) in batch.kernels.items():
            self._declare(name, kernel, interface)
        listed = {name: (kernel.digest, x) for name, (kernel, x) in batch.kernels.items()}
        self._store.add(batch.functions.lines, listed, batch.is_negligible)

    def _declare(self, name: str, kernel: Kernel, interface: Interface) -> None:
        types = map(memref_type, (*kernel.arrays, *_scratch(interface)))
        self.functions.declare(name, f"({', '.join(types)})")


def _scratch(interface: Interface) -> list[Array]:
    return [Array(type, (size,)) for type, size in interface.scratch]
