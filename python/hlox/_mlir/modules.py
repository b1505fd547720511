"""From an `ir.Module` to a computation."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hlox._aliasing import with_aliases, written_aliases
from hlox._computation import Computation
from hlox_dialect.errors import UNNAMED, InvalidArgument, Location
from hlox_dialect.mlir_text import entry_function

if TYPE_CHECKING:
    from mlir import ir

    from hlox_dialect.resources import Resources
    from hlox_dialect.shape import Dims, Shape


def as_computation(program: "Computation | ir.Module") -> Computation:
    """What `compile` and `export` start from: the program as it stands now."""
    if isinstance(program, Computation):
        return program._current()
    bindings = sys.modules.get("mlir.ir")
    if bindings and isinstance(program, bindings.Module):
        from hlox_dialect.mlir_text.parser import verify_module

        verify_module(program)
        return computation_of(program, UNNAMED)
    kind = type(program)
    if kind.__name__ == "Module" and hasattr(program, "operation"):
        raise InvalidArgument(
            f"this module is of other bindings than hlox's ({kind.__module__}); "
            "write str(module) to a file, and hlox.load that"
        )
    raise InvalidArgument(
        "expected a Computation, from Builder.build or hlox.load, or an ir.Module; "
        f"got a {kind.__name__}"
    )


def computation_of(
    module: "ir.Module",
    filename: str,
    resources: "Resources | None" = None,
    shapes: "Sequence[Shape | Dims] | None" = None,
) -> Computation:
    """The entry of a module that MLIR has verified. `resources` were cut from its text."""
    from hlox_dialect.mlir_text import reader

    if not reader.holds_only_hlo(module):
        from hlox_lowering.linalg_import.module import import_entries

        aliases = dict(import_entries(module, filename, resources, shapes))
    else:
        aliases = dict.fromkeys(reader.read_functions(module, filename, resources), ())
    entry = entry_function(list(aliases), filename)
    computation = Computation(entry)
    try:
        stated = computation._with_aliases(
            aliases[entry] or reader.read_aliases(module, entry.name)
        )
        return with_aliases(computation, written_aliases(stated))
    except (IndexError, InvalidArgument) as error:
        cause = getattr(error, "message", "it names a result or an argument that is not there")
        raise InvalidArgument(f"hlox.aliases: {cause}", Location(filename, 1, 1)) from None
