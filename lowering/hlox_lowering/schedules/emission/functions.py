"""The functions of a module apart from its entries. They can leave it in batches, as they come."""

import re
from collections.abc import Callable, Iterable, Sequence

from hlox_lowering.scalar.access import Array
from hlox_lowering.structured.writer import memref_type

_INTERNAL = "attributes {llvm.linkage = #llvm.linkage<internal>}"
_SYMBOL = re.compile(r"@([\w.]++)")
#: Fewer ops than this take about as long to compile as MLIR and LLVM take to set up for them.
_SMALLEST_BATCH = 500


class Functions:
    """A function is defined after those that it calls."""

    def __init__(self, hand_over: Callable[[list[str]], None] | None = None) -> None:
        """`hand_over` takes the text of a module."""
        self._hand_over = hand_over
        self._declarations: dict[str, str] = {}
        self._held: dict[str, str] = {}
        self._held_ops = 0

    def declare(self, name: str, signature: str) -> None:
        self._declarations[name] = f"func.func private @{name}{signature}"

    def define(
        self, name: str, parameters: Sequence[str], body: Sequence[str], location: str = ""
    ) -> None:
        self.declare(name, f"({', '.join(parameters)})")
        head = f"{self._declarations[name]} {_INTERNAL} {{"
        self._held[name] = "\n".join([head, *body, "return", f"}} {location}"])
        self._held_ops += len(body)
        if self._hand_over and self._held_ops >= _SMALLEST_BATCH:
            self._hand_over(self.take([]))

    def launch(self, name: str, arrays: Iterable[Array], tasks: int, threads: int) -> None:
        """Defines a function that runs `{name}_task`, which comes next, on the pool."""
        self.declare(name, f"({', '.join(map(memref_type, arrays))})")
        launch = f"hlox.task = @{name}_task, hlox.tasks = {tasks}, hlox.threads = {threads}"
        self._held[name] = f"{self._declarations[name]} attributes {{{launch}}}"

    def take(self, callers: Sequence[str]) -> list[str]:
        """The callers, the functions that are still here, and declarations of the others."""
        texts = [*callers, *self._held.values()]
        called = {name for text in texts for name in _SYMBOL.findall(text)} - self._held.keys()
        self._held, self._held_ops = {}, 0
        return [*texts, *(self._declarations[x] for x in sorted(called) if x in self._declarations)]
