"""A compiled program as data: made by the compiler, or taken from the cache or a pickle."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hlox._runtime import cache
from hlox._runtime.constant_pool import ConstantPool
from hlox._runtime.environment import cache_folder, dump_folder
from hlox_dialect.isolation import isolated
from hlox_lowering import extensions
from hlox_lowering.options import Options

if TYPE_CHECKING:
    from hlox._computation import Computation
    from hlox_dialect.call_sites import CallSite
    from hlox_dialect.graph import Function, Node
    from hlox_lowering.report import BufferInfo, KernelInfo

#: Bytes and operations that take some microseconds: less than handing over the GIL can.
_BRIEF_WORK = 1 << 16

#: Where a node is: pairs of a node's position and a callee's, then the node's own position.
Route = tuple[int, ...]


@dataclass(frozen=True)
class Code:
    """All that compiling gives, but for the values of large constants."""

    objects: tuple[bytes, ...]
    workspace_bytes: int
    arena_bytes: int
    kernels: list[KernelInfo]
    buffers: list[BufferInfo]
    uses_pool: bool
    is_brief: bool
    #: As in `Options`.
    aliases: tuple[tuple[int, int], ...]
    flushes_denormals: bool
    sites: list[CallSite]
    #: Whether it has calls out or polls, which need symbols of ours.
    can_exit: bool


@dataclass(frozen=True)
class Program:
    code: Code
    constants: ConstantPool

    def constant_bytes(self) -> dict[str, NDArray[np.uint8]]:
        found = {name: self.constants.find(name) for name in self.constants}
        return {name: data for name, data in found.items() if data is not None}

    @property
    def nbytes(self) -> int:
        return sum(map(len, (*self.code.objects, *self.constant_bytes().values())))

    def stored(self, computation: Computation) -> tuple[Code, dict[str, Any]]:
        """The form to pickle, in which a constant that the computation holds is only named."""
        constants = self.constant_bytes()
        held = {
            _extent(node.attrs["value"]): route
            for route, node in (_routes(computation._function, (), set()) if constants else ())
            if node.op == "constant" and node.attrs["value"].flags.c_contiguous
        }
        return self.code, {
            name: held.get(_extent(data)) or pickle.PickleBuffer(data.data)
            for name, data in constants.items()
        }

    @staticmethod
    def restored(stored: tuple[Code, dict[str, Any]], computation: Computation) -> Program:
        (code, sources), pool = stored, ConstantPool()
        while sources:  # One at a time, since aligning may copy.
            name, source = sources.popitem()
            if isinstance(source, tuple):
                pool.insert(name, _follow(computation._function, source).attrs["value"])
            else:
                pool.insert(name, np.frombuffer(source, np.uint8))
        return Program(code, pool)


def program_key(computation: Computation, options: Options) -> str:
    return cache.key_of(computation._fingerprint(), options)


@isolated
def build(computation: Computation, options: Options, use_cache: bool) -> Program:
    """The program from the cache if it is there; otherwise compiled, and put there."""
    if not use_cache or extensions.RULES:
        return _compile(computation, options, use_cache=False)
    key = program_key(computation, options)
    if dump_folder() is None and (stored := cache.load(key)) is not None:
        return Program.restored(stored, computation)
    program = _compile(computation, options, use_cache=True)
    code, sources = stored = program.stored(computation)
    data = sum(memoryview(x).nbytes for x in sources.values() if not isinstance(x, tuple))
    cache.store(key, stored, sum(map(len, code.objects)) + data)
    return program


def _compile(computation: Computation, options: Options, use_cache: bool) -> Program:
    from hlox._runtime.stages import lowering
    from hlox_lowering.objects import ObjectFiles

    kernels = cache.Kernels(options) if use_cache and cache_folder() else None
    with ObjectFiles(options, kernels) as files, lowering(computation, options, files) as lowered:
        objects = files.finish(lowered)
    pool = ConstantPool()
    for name, value in lowered.constants.items():
        pool.insert(name, value)
    work = sum(kernel.flops + kernel.bytes for kernel in lowered.kernels)
    has_loops = any(kernel.kind == "while" for kernel in lowered.kernels)
    code = Code(
        objects,
        lowered.workspace_bytes,
        lowered.arena_bytes,
        lowered.kernels,
        lowered.buffers,
        # A kept object can hold kernels of another program too, which must link.
        uses_pool=any(b"hlox_parallel" in code for code in objects),
        aliases=options.aliases,
        is_brief=work < _BRIEF_WORK and not (lowered.sites or has_loops),
        flushes_denormals=options.flush_denormals,
        sites=lowered.sites,
        can_exit=bool(lowered.sites) or lowered.polls,
    )
    return Program(code, pool)


def _routes(function: Function, start: Route, seen: set[Function]) -> Iterator[tuple[Route, Node]]:
    """Every node once, with a route that holds in any computation of the same fingerprint."""
    seen.add(function)
    for position, node in enumerate(function.nodes):
        yield (*start, position), node
        for which, callee in enumerate(_callees(node)):
            if callee not in seen:
                yield from _routes(callee, (*start, position, which), seen)


def _follow(function: Function, route: Route) -> Node:
    for position, which in zip(route[:-1:2], route[1::2], strict=True):
        function = _callees(function.nodes[position])[which]
    return function.nodes[route[-1]]


def _callees(node: Node) -> list[Function]:
    """In the order of the attributes' names, which is the order that the fingerprint fixes."""
    if len(node.attrs) > 1:
        node = replace(node, attrs=dict(sorted(node.attrs.items())))
    return list(node.callees())


def _extent(array: NDArray[Any]) -> tuple[int, int]:
    return array.ctypes.data, array.nbytes
