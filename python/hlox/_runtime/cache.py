"""Compiled code on disk. Whatever goes wrong here only costs a compilation."""

import hashlib
import os
import pickle
import re
import stat
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar

import ml_dtypes
import numpy as np
import xxhash

from hlox._runtime.environment import cache_folder, cache_limit
from hlox_lowering.llvm_api import library_path
from hlox_lowering.options import Options

if TYPE_CHECKING:
    from hlox_lowering.objects import CompiledKernel

_IMPORTED_AT = time.time()
_ENTRY_NAME = re.compile(r"[0-9a-f]{64}\.hlox(\.\w+)?")
_SOURCE_NAME = re.compile(r"\w+\.(py|ll|mlir)")
_DIGEST_BYTES = 16
_MAX_ENTRIES = 16384
#: Eviction looks at every entry, which takes longer than compiling a small program. So it frees
#: this share of the limit, and waits until about as much has been stored.
_SLACK = 1 / 32
#: For a folder and its limit, the part of that share which this process may still use.
_CREDIT: dict[tuple[Path, int], float] = {}
#: The object code that `Kernels` keeps in memory. Beyond this it starts afresh.
_KEPT_BYTES = 16 << 20


class Kernels:
    """Compiled kernels, for one set of options: in memory, and on disk with an entry each."""

    _kept: ClassVar["dict[tuple[Path | None, str], CompiledKernel]"] = {}
    _kept_bytes = 0

    def __init__(self, options: Options) -> None:
        # These two change only the function that calls the kernels.
        self._options = key_of(replace(options, aliases=(), profile=False))
        self._folder = cache_folder()

    def load(self, key: str) -> "CompiledKernel | None":
        key = key_of(self._options, key)
        if kept := self._kept.get((self._folder, key)):
            return kept
        if kernel := load(key):
            self._keep(key, kernel)
        return kernel

    def store(self, key: str, kernel: "CompiledKernel") -> None:
        key = key_of(self._options, key)
        self._keep(key, kernel)
        store(key, kernel, len(kernel.code))

    def _keep(self, key: str, kernel: "CompiledKernel") -> None:
        Kernels._kept_bytes += len(kernel.code)
        if Kernels._kept_bytes > _KEPT_BYTES:
            Kernels._kept, Kernels._kept_bytes = {}, len(kernel.code)
        self._kept[self._folder, key] = kernel


def key_of(*parts: object) -> str:
    """The name of what this build of the compiler makes from these parts."""
    return hashlib.sha256(repr((_compiler_build(), parts)).encode()).hexdigest()


def load(key: str) -> Any:
    """What was stored, or None if it is absent, damaged or not this user's alone."""
    folder = cache_folder()
    if folder is None:
        return None
    path = folder / f"{key}.hlox"
    with suppress(OSError):
        if not _is_ours(folder.stat(), stat.S_IWOTH):
            return None
        with path.open("rb") as file:
            if not _is_ours(os.fstat(file.fileno()), stat.S_IWGRP | stat.S_IWOTH):
                return None
            if file.read(_DIGEST_BYTES) != _digest(key, file):
                return None
            with suppress(OSError):
                os.utime(path)  # Eviction goes by this time.
            file.seek(_DIGEST_BYTES)
            return pickle.load(file)
    return None


def store(key: str, value: object, size: int) -> None:
    """Writes an entry of about `size` bytes, which readers see whole or not at all."""
    folder, limit = cache_folder(), cache_limit()
    if folder is None or size > limit // 2 or _sources_changed(_our_modules(len(sys.modules))):
        return
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not _is_ours(folder.stat(), stat.S_IWOTH):
            return
        descriptor, draft = tempfile.mkstemp(prefix=f"{key}.hlox.", dir=folder)
        try:
            with open(descriptor, "w+b") as file:
                file.seek(_DIGEST_BYTES)
                pickle.dump(value, file, protocol=5)
                digest = _digest(key, file)
                written = file.tell()
                file.seek(0)
                file.write(digest)
            os.replace(draft, folder / f"{key}.hlox")
        finally:
            Path(draft).unlink(missing_ok=True)
        # Starting at random, many short processes evict as often as one long process would.
        credit = _CREDIT.get((folder, limit), os.urandom(1)[0] / 256)
        credit -= max(written / max(limit, 1), 1 / _MAX_ENTRIES) / _SLACK
        if credit < 0:
            _evict(folder, limit - int(limit * _SLACK))
        _CREDIT[folder, limit] = credit if credit >= 0 else 1


def _is_ours(status: os.stat_result, forbidden: int) -> bool:
    return status.st_uid == os.geteuid() and not status.st_mode & forbidden


def _digest(key: str, file: BinaryIO) -> bytes:
    """Covers the key too, so that a renamed entry counts as damaged."""
    digest = xxhash.xxh3_128(key.encode())
    file.seek(_DIGEST_BYTES)
    while chunk := file.read(1 << 20):
        digest.update(chunk)
    return digest.digest()


def _evict(folder: Path, limit: int) -> None:
    """Removes the least recently used entries, drafts included."""
    entries = []
    for entry in os.scandir(folder):
        if _ENTRY_NAME.fullmatch(entry.name):
            with suppress(FileNotFoundError):
                status = entry.stat()
                entries.append((status.st_mtime_ns, status.st_size, entry.path))
    for newer, (_, size, path) in enumerate(sorted(entries, reverse=True)):
        limit -= size
        if limit < 0 or newer >= _MAX_ENTRIES:
            Path(path).unlink(missing_ok=True)


@cache
def _compiler_build() -> str:
    """A hash of our sources and of the libraries that shape code. It holds no path or time."""
    digest = hashlib.sha256(f"{np.__version__} {ml_dtypes.__version__}".encode())
    for path in _sources():
        with open(path, "rb", buffering=0) as source:
            digest.update(xxhash.xxh3_128_digest(source.readall()))
    libraries = [library_path(), *sorted(_package("mlir").glob("_mlir_libs/libMLIRPythonCAPI*"))]
    digest.update(repr([library.stat().st_size for library in libraries]).encode())
    wheels = sorted(path.name for path in _package("mlir").parent.glob("xtc_*.dist-info"))
    digest.update(repr(wheels).encode())
    return digest.hexdigest()


@lru_cache(maxsize=1)
def _our_modules(all_modules: int) -> int:
    return sum(name.startswith("hlox") for name in list(sys.modules))


@lru_cache(maxsize=1)
def _sources_changed(modules: int) -> bool:
    """Whether the code that runs here may not be the code that was hashed.

    That can change only with an import of ours, and so with the number of those modules.
    """
    try:
        return any(_IMPORTED_AT <= os.stat(path).st_mtime <= time.time() for path in _sources())
    except OSError:
        return True


@cache
def _sources() -> list[str]:
    found: list[str] = []
    for name in ("hlox_dialect", "hlox_lowering", "hlox"):
        for folder, inner, files in os.walk(_package(name)):
            inner[:] = sorted(set(inner) - {"__pycache__"})
            found += (f"{folder}/{file}" for file in sorted(files) if _SOURCE_NAME.fullmatch(file))
    return found


def _package(name: str) -> Path:
    spec = find_spec(name)
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"hlox needs the package {name}", name=name)
    return Path(next(iter(spec.submodule_search_locations)))
