"""All that a module needs, cached under the module's own text, so that a hit reads none of it."""

import math
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import jaxlib
import xxhash

from hlox._jax import private
from hlox._jax.backend import handler
from hlox._jax.backend.stub_executables import executable_for
from hlox._runtime import cache
from hlox._runtime.program import Program
from hlox_lowering.options import Options

if TYPE_CHECKING:
    from hlox._computation import Computation

#: A module with more elements in its constants is cached by its computation, which holds them.
_MOST_ELEMENTS = 1 << 21
#: Constants up to this size are not counted.
_FEW_ELEMENTS = 1 << 12
_ELIDED = re.compile(rb"dense_resource<__elided__> : tensor<((?:\d+x)*)")
#: In place of a record: the compiler failed on this module, after the script had gone on.
FAILED = "failed"


class Record(NamedTuple):
    #: A computation is for the first tier. A module that only hands its arguments on has neither.
    program: "Program | Computation | None"
    is_asynchronous: bool
    #: The key that `stub` calls.
    key: str
    #: XLA's executable, as XLA serializes it.
    stub: bytes | None


class Raw(NamedTuple):
    """A module that can have a record."""

    digest: str
    source: handler.Source
    #: Whether the script may go on before the module is compiled.
    may_go_on: bool


def text_of(module: Any) -> bytes | None:
    """The whole module but for its locations. None if it has large constants or needs a seed."""
    form = {"binary": True, "print_generic_op_form": True, "use_local_scope": True}
    text = module.operation.get_asm(**form, large_elements_limit=_FEW_ELEMENTS)
    sizes = [math.prod(map(int, dims.split(b"x")[:-1])) for dims in _ELIDED.findall(text)]
    if 0 < sum(sizes) <= _MOST_ELEMENTS:
        text = module.operation.get_asm(**form)
    return None if b"dense_resource<" in text or b'"stablehlo.rng"' in text else text


def digest_of(text: bytes, request: private.Compilation, options: Options) -> str:
    hashes = [xxhash.xxh3_128_digest(x) for x in (text, request.options.SerializeAsString())]
    return cache.key_of("module", jaxlib.__version__, hashes, options)


def executable_of(
    record: Record, raw: Raw, request: private.Compilation
) -> tuple[Any, list[handler.Entry]]:
    entries = []
    if record.program:
        sites = record.program.code.sites if isinstance(record.program, Program) else ()
        entries.append(handler.entry_for(raw.digest, raw.source, (site.kind for site in sites)))
        install(record, entries[0], raw)
    if record.stub and all(entry.key == record.key for entry in entries):
        return request.from_bytes(record.stub), entries
    return executable_for(entries[0], request, is_asynchronous=record.is_asynchronous), entries


def install(record: Record, entry: handler.Entry, raw: Raw) -> None:
    """Makes the entry ready for calls."""
    if isinstance(record.program, Program):
        entry.load(record.program)
    elif record.program:
        from hlox._jax.backend.first_tier import Interpreter

        def keep(compiled: handler.Entry) -> None:
            store(raw, record._replace(program=compiled.program))

        entry.interpret_with(Interpreter(record.program, keep))


def store(raw: Raw, record: Record) -> None:
    size = record.program.nbytes if isinstance(record.program, Program) else 0
    cache.store(raw.digest, record, size + len(record.stub or b""))
