"""XLA's executables for our stubs. It takes ten times as long to compile one as to load one."""

from typing import Any

import xxhash
from jaxlib.mlir import ir

from hlox._jax import private
from hlox._jax.backend import handler, stubs

#: The name of the modules that share stubs.
_SHARED = "jit_hlox"
_MOST_KEPT = 1024

#: By a hash of a stub but for its key: that key, and the serialized executable.
_kept: dict[bytes, tuple[bytes, bytes]] = {}


def executable_for(
    entry: handler.Entry, request: private.Compilation, *, is_asynchronous: bool
) -> Any:
    return request.by_xla_uncached(_stub(entry, request, is_asynchronous))


def shared_executable_for(entry: handler.Entry, request: private.Compilation) -> tuple[Any, bytes]:
    """With its serialized form, for a brief program, whose name nobody looks for."""
    stub, key = _stub(entry, request, is_asynchronous=False), entry.key.encode()
    stub.operation.attributes["sym_name"] = ir.StringAttr.get(_SHARED, stub.context)
    text = stub.operation.get_asm(binary=True).replace(key, b"?" * len(key))
    digest = xxhash.xxh3_128_digest(text + request.options.SerializeAsString())
    if kept := _kept.get(digest):
        (old_key, serialized), before = kept, entry.instances
        if old_key in serialized:
            executable = request.from_bytes(serialized := serialized.replace(old_key, key))
            if entry.instances > before:  # XLA has asked for this entry, and not the old one.
                return executable, serialized
    executable = request.by_xla_uncached(stub)
    if len(_kept) >= _MOST_KEPT:
        _kept.clear()
    _kept[digest] = key, (serialized := executable.serialize())
    return executable, serialized


def _stub(entry: handler.Entry, request: private.Compilation, is_asynchronous: bool) -> Any:
    with request.module.context, request.module.operation.location:
        return stubs.whole_module(request.module, entry.key, is_asynchronous=is_asynchronous)
