"""XLA's executables for our stubs. It takes ten times as long to compile one as to load one."""

import re
from typing import Any

import xxhash
from jaxlib.mlir import ir

from hlox._jax import private
from hlox._jax.backend import handler, stubs

#: The name of the modules that share stubs.
_SHARED = "jit_hlox"
_MOST_KEPT = 1024
#: What two modules may differ in, and still share an executable.
_NAMES = re.compile(rb'\Amodule @\w+|jax\.result_info = "[^"\\]*"')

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
    digest = _digest(stub.operation.get_asm(binary=True).replace(key, b"?" * len(key)), request)
    if kept := _kept.get(digest):
        (old_key, serialized), before = kept, entry.instances
        if old_key in serialized:
            executable = request.from_bytes(serialized := serialized.replace(old_key, key))
            if entry.instances > before:  # XLA has asked for this entry, and not the old one.
                return executable, serialized
    return _compiled(stub, request, digest, key)


def passing_executable_for(request: private.Compilation) -> tuple[Any, bytes]:
    """With its serialized form, for a module that only hands its arguments on."""
    digest = _digest(request.module.operation.get_asm(binary=True), request)
    if kept := _kept.get(digest):
        return request.from_bytes(kept[1]), kept[1]
    return _compiled(request.module, request, digest, b"")


def _digest(text: bytes, request: private.Compilation) -> bytes:
    return xxhash.xxh3_128_digest(_NAMES.sub(b"", text) + request.options.SerializeAsString())


def _compiled(
    module: Any, request: private.Compilation, digest: bytes, key: bytes
) -> tuple[Any, bytes]:
    executable = request.by_xla_uncached(module)
    if len(_kept) >= _MOST_KEPT:
        _kept.clear()
    _kept[digest] = key, (serialized := executable.serialize())
    return executable, serialized


def _stub(entry: handler.Entry, request: private.Compilation, is_asynchronous: bool) -> Any:
    with request.module.context, request.module.operation.location:
        return stubs.whole_module(request.module, entry.key, is_asynchronous=is_asynchronous)
