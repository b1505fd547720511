"""The record of a module that was split into stretches, so that a hit partitions nothing."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from jaxlib.mlir import ir

from hlox._jax import private
from hlox._jax.backend import handler
from hlox._runtime import cache
from hlox._runtime.program import Program

if TYPE_CHECKING:
    from hlox._computation import Computation

#: These run Python code as the module is partitioned, which its text names only by an address.
_RUN_BY_PARTITIONER = (b"CustomSPMDPartitioning", b"InspectSharding")


class Stretch(NamedTuple):
    digest: str
    #: The key that the stub calls it by.
    key: str
    #: Its own module, as bytecode.
    source: bytes
    program: Program


class Record(NamedTuple):
    stretches: list[Stretch]
    #: The module that XLA gets, as text.
    stub: str
    #: XLA's executable for it, as XLA serializes it.
    executable: bytes | None


def can_be_recorded(text: bytes) -> bool:
    return not any(name in text for name in _RUN_BY_PARTITIONER)


def executable_of(
    record: Record,
    source: handler.Source,
    read: "Callable[[bytes], Computation]",
    request: private.Compilation,
) -> tuple[Any, list[handler.Entry]]:
    entries = {}
    for stretch in record.stretches:
        kinds = (site.kind for site in stretch.program.code.sites)
        own = source._replace(read=partial(read, stretch.source))
        entries[stretch.key] = handler.entry_for(stretch.digest, own, kinds)
        entries[stretch.key].load(stretch.program)
    if record.executable and all(entry.key == key for key, entry in entries.items()):
        return request.with_shardy().from_bytes(record.executable), list(entries.values())
    text = handler.KEY.sub(lambda old: entries[old[0].decode()].key.encode(), record.stub.encode())
    stub = ir.Module.parse(text, request.module.context)
    return request.with_shardy().by_xla_uncached(stub), list(entries.values())


def store(digest: str, record: Record) -> None:
    size = sum(len(x.source) + x.program.nbytes for x in record.stretches)
    cache.store(digest, record, size + len(record.stub) + len(record.executable or b""))
