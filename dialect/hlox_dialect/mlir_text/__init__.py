"""The `hlo` dialect as MLIR text. This is a stored format: what was once printed stays readable."""

from collections.abc import Sequence

from hlox_dialect.errors import InvalidArgument, Location
from hlox_dialect.graph import Function
from hlox_dialect.mlir_text.printer import print_functions

__all__ = ["entry_function", "parse_functions", "print_functions"]


def parse_functions(text: str, filename: str) -> list[Function]:
    """Reads and verifies a module, and returns its public functions."""
    # Only reading needs MLIR, which is slow to import.
    from hlox_dialect.mlir_text.parser import parse_module
    from hlox_dialect.mlir_text.reader import holds_only_hlo, read_functions

    module = parse_module(text, filename)
    if not holds_only_hlo(module):
        raise InvalidArgument(
            "expected the hlo dialect; only xla-opt reads lowered MLIR", Location(filename, 1, 1)
        )
    return read_functions(module, filename)


def entry_function(functions: Sequence[Function], filename: str, name: str = "main") -> Function:
    """The function of this name, or else the only one that no other calls."""
    called = {callee for f in functions for callee in f.callees}
    found = [f for f in functions if f.name == name] or [f for f in functions if f not in called]
    if len(found) != 1:
        names = ", ".join(map(repr, found)) or "none"
        raise InvalidArgument(
            f"expected @{name} or a single public function, got {names}", Location(filename, 1, 1)
        )
    return found[0]
