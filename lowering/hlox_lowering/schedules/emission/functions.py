"""The text of some functions of a module, and of the declarations that they need."""

from collections.abc import Iterable, Sequence

from hlox_lowering.scalar.access import Array
from hlox_lowering.structured.writer import memref_type

_INTERNAL = "attributes {llvm.linkage = #llvm.linkage<internal>}"


class Functions:
    def __init__(self) -> None:
        self._declarations: dict[str, str] = {}
        self._definitions: list[str] = []
        self.ops = 0

    def declare(self, name: str, signature: str) -> None:
        self._declarations[name] = f"func.func private @{name}{signature}"

    def define(
        self, name: str, parameters: Sequence[str], body: Sequence[str], location: str = ""
    ) -> None:
        head = f"func.func private @{name}({', '.join(parameters)}) {_INTERNAL} {{"
        self._definitions.append("\n".join([head, *body, "return", f"}} {location}"]))
        self.ops += len(body)

    def launch(self, name: str, arrays: Iterable[Array], tasks: int, threads: int) -> None:
        """Defines a function that runs `{name}_task`, which comes next, on the pool."""
        types = ", ".join(map(memref_type, arrays))
        launch = f"hlox.task = @{name}_task, hlox.tasks = {tasks}, hlox.threads = {threads}"
        self._definitions.append(f"func.func private @{name}({types}) attributes {{{launch}}}")

    def extend(self, other: "Functions") -> None:
        self._declarations |= other._declarations
        self._definitions += other._definitions
        self.ops += other.ops

    @property
    def lines(self) -> list[str]:
        return [*self._definitions, *sorted(self._declarations.values())]
