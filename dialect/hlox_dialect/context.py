"""MLIR contexts that know the `hlo` dialect."""

from collections.abc import Sequence

from mlir import ir
from mlir.dialects._ods_common import _cext

#: Loading all of MLIR's dialects takes far longer. The parser and passes load others on demand.
_DIALECTS = (
    "arith", "bufferization", "cf", "func", "linalg", "llvm", "math", "memref", "scf", "tensor",
    "ub", "vector",
)  # fmt: skip

# The bindings search for a module named after a dialect at each of its ops, until they find one.
_cext.globals.append_dialect_search_prefix("hlox_dialect")


def new_context(upstream: Sequence[str] = _DIALECTS, *, constrained: bool = True) -> ir.Context:
    """A single-threaded context with `hlo` registered. Unregistered dialects are refused."""
    from mlir.dialects import irdl  # Compiling a loaded program needs neither.

    from hlox_dialect.hlo import dialect_text

    context = lowering_context(upstream)
    irdl.load_dialects(ir.Module.parse(dialect_text(constrained), context))
    return context


def lowering_context(upstream: Sequence[str] = _DIALECTS) -> ir.Context:
    """One without `hlo`, whose definition takes longer to load than all the others."""
    context = ir.Context(load_on_create_dialects=())
    context.enable_multithreading(False)
    load_upstream_dialects(context, upstream)
    return context


def load_upstream_dialects(context: ir.Context, names: Sequence[str] = _DIALECTS) -> None:
    for name in names:
        context.get_dialect_descriptor(name)  # Unlike `context.dialects`, it imports no Python.
