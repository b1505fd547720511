"""Has `memory_analysis()` and `cost_analysis()` count our programs, which are one call to XLA."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from hlox._jax import private
from hlox._jax.backend import handler, pending

if TYPE_CHECKING:
    from hlox._runtime.program import Code


def intercept() -> None:
    executable = private.MeshExecutable
    executable.memory_analysis = _corrected(executable.memory_analysis, _memory)
    executable.cost_analysis = _corrected(executable.cost_analysis, _cost)


def _corrected(
    analyse: Callable[[Any], Any], correct: Callable[[Any, "list[Code]"], Any]
) -> Callable[[Any], Any]:
    @wraps(analyse)
    def analyse_ours(executable: Any) -> Any:
        entries = handler.entries_in(executable.as_text().encode())
        for entry in entries:
            pending.wait_for(entry)
        xlas = analyse(executable)
        return correct(xlas, [entry.compiled().code for entry in entries]) if entries else xlas

    return analyse_ours


def _memory(stats: Any, codes: "list[Code]") -> Any:
    """A module's programs run one at a time, and share a workspace."""
    workspace = max(code.workspace_bytes for code in codes)
    stats.temp_size_in_bytes += workspace
    stats.peak_memory_in_bytes += workspace
    stats.generated_code_size_in_bytes += sum(len(x) for code in codes for x in code.objects)
    return stats


def _cost(_: Any, codes: "list[Code]") -> dict[str, float]:
    """As in XLA's count, a loop's body counts once."""
    kernels = [kernel for code in codes for kernel in code.kernels]
    return {
        "flops": float(sum(kernel.flops for kernel in kernels)),
        "bytes accessed": float(sum(kernel.bytes for kernel in kernels)),
    }
