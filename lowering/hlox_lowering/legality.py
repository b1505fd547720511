"""What may remain after a pass. Each pass states it, and every compilation checks it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Function, Node, reachable

if TYPE_CHECKING:
    from mlir import ir

#: Says what is wrong with a node, or gives None if it may remain.
Fault = Callable[[Node], str | None]

#: Those of the scalar code in a loop body, and of functions and control flow, at every stage.
_EVERYWHERE = ("arith", "builtin", "cf", "func", "llvm", "math", "scf", "ub")
#: Those that come and go.
_STAGED = ("hlo", "tensor", "bufferization", "linalg", "memref", "vector")


def check_graph(entry: Function, fault: Fault, when: str) -> None:
    for function in reachable(entry):
        for node in function.nodes:
            if problem := fault(node):
                raise Unimplemented(f"'hlo.{node.op}' op {problem} {when}", node.location)


@dataclass(frozen=True)
class Dialects:
    """The dialects that a lowered module may hold besides the scalar ones."""

    names: tuple[str, ...]

    def check(self, module: "ir.Module", text: str, when: str) -> None:
        """`text` is what the module was parsed from. A search of it spares most modules a walk."""
        suspects = [f"{name}." for name in _STAGED if name not in self.names]
        if any(word in text for word in suspects):
            self._walk(module.operation, when)

    def _walk(self, operation: "ir.Operation", when: str) -> None:
        from hlox_dialect.mlir_text.parser import read_location

        name = operation.name
        if name.partition(".")[0] not in (*_EVERYWHERE, *self.names):
            location = read_location(operation.location, "-")[0]
            raise Unimplemented(f"'{name}' op must not remain {when}", location)
        for region in operation.regions:
            for block in region.blocks:
                for inner in block.operations:
                    self._walk(inner.operation, when)
