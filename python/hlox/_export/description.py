"""A library whose programs are lowered. Each of its files is made from this."""

from dataclasses import dataclass

from hlox._export.calls import ExportedCalls
from hlox._export.signature import Parameter
from hlox._export.weights import Weights
from hlox_dialect.aligned import ALIGNMENT
from hlox_lowering.native.pool import uses_pool
from hlox_lowering.options import Options


@dataclass(frozen=True)
class Entry:
    #: The C function's name.
    function: str
    parameters: list[Parameter]
    #: The slots of each result and of the argument that it updates.
    aliases: list[tuple[int, int]]
    llvm_ir: str
    #: The library's name for each constant and call site in that IR.
    symbols: dict[str, str]
    workspace_bytes: int

    @property
    def padded_workspace_bytes(self) -> int:
        """With room to align it, so that callers can use malloc or a plain array."""
        return self.workspace_bytes + ALIGNMENT


@dataclass(frozen=True)
class Library:
    name: str
    entries: list[Entry]
    options: Options
    weights: Weights
    calls: ExportedCalls

    @property
    def has_weights_file(self) -> bool:
        return self.options.finds_constants_at_run_time

    @property
    def is_threaded(self) -> bool:
        return bool(self.calls.routines) or any(uses_pool(x.llvm_ir) for x in self.entries)

    @property
    def max_threads(self) -> int:
        return self.options.threads if self.is_threaded else 1

    @property
    def system_libraries(self) -> list[str]:
        return ["lapack", "m"] if self.calls.routines else ["m"]

    @property
    def link_flags(self) -> list[str]:
        return [*(f"-l{name}" for name in self.system_libraries), "-pthread"]
