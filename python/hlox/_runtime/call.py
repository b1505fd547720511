"""Makes a CPython builtin of a loaded program, by filling in the tables of call.c."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import PYFUNCTYPE, c_bool, c_int64, c_size_t, c_uint64, c_void_p, py_object, pythonapi
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hlox._runtime.shared import load_once
from hlox._runtime.values import flat_shapes
from hlox_dialect.aligned import ALIGNMENT
from hlox_dialect.errors import ResourceExhausted, Unimplemented
from hlox_dialect.shape import Shape

_SOURCES = [Path(__file__).with_name(name) for name in ("call.c", "blocks.c")]


class _Leaf(ctypes.Structure):
    _fields_ = (
        ("dtype", py_object),
        ("rank", c_int64),
        ("dims", ctypes.POINTER(c_int64)),
        ("bytes", c_int64),
        ("scalar_type", py_object),
        ("donor", c_int64),
        ("dynamic_axes", c_uint64),
        ("staging_offset", c_int64),
        ("may_be_unaligned", c_bool),
    )


class _Table(ctypes.Structure):
    _fields_ = (
        ("main", c_void_p),
        ("leaves", ctypes.POINTER(_Leaf)),
        ("argument_count", c_int64),
        ("result_count", c_int64),
        ("has_donors", c_bool),
        ("returns_tuple", c_bool),
        ("releases_gil", c_bool),
        ("flushes_denormals", c_bool),
        ("hides_sizes", c_bool),
        ("argument_size_count", c_int64),
        ("result_size_count", c_int64),
        ("staging_bytes", c_int64),
        ("workspaces", py_object),
        ("stagings", py_object),
        ("fallback", py_object),
    )


class _Native(NamedTuple):
    method: int
    trim: Callable[[int], None]


class Entry:
    """A program's `hlox_main` with the arrays that it takes and fills. It keeps `owner` alive."""

    def __init__(
        self,
        main: int,
        parameters: Sequence[Shape],
        result: Shape,
        workspace_bytes: int,
        releases_gil: bool,
        flushes_denormals: bool,
        aliases: Sequence[tuple[int, int]],
        owner: object,
        reads_unaligned: bool = False,
    ) -> None:
        self._native, self._owner = _native(), owner
        #: Those that no call is using.
        self.workspaces: list[Any] = []
        arguments, results = (flat_shapes(x, keeps_bounds=True) for x in (parameters, [result]))
        shapes = [*arguments, *results, Shape.array("u8", [workspace_bytes])]
        leaves = (_Leaf * len(shapes))()
        for leaf, shape in zip(leaves, shapes, strict=True):
            leaf.dtype, leaf.rank, leaf.bytes = shape.element_type.dtype, shape.rank, shape.nbytes
            leaf.dims = (c_int64 * shape.rank)(*shape.dims)
            # Only NumPy's own scalars are known to hold their value just after the object's head.
            if not shape.dims and leaf.dtype.isbuiltin == 1:
                leaf.scalar_type = leaf.dtype.type
            leaf.donor, leaf.dynamic_axes = -1, sum(1 << axis for axis in shape.dynamic_axes)
            leaf.may_be_unaligned = reads_unaligned
        for number, argument in aliases:
            leaves[len(arguments) + number].donor = argument
            leaves[argument].may_be_unaligned = False
        staging_bytes = 0
        for leaf in leaves[: len(arguments)]:
            if leaf.dynamic_axes:
                leaf.staging_offset = staging_bytes
                staging_bytes += leaf.bytes + -leaf.bytes % ALIGNMENT
        self._fields = {
            "main": main,
            "leaves": leaves,
            "argument_count": len(arguments),
            "result_count": len(results),
            "has_donors": bool(aliases),
            "releases_gil": releases_gil,
            "flushes_denormals": flushes_denormals,
            "argument_size_count": sum(len(x.dynamic_axes) for x in arguments),
            "result_size_count": sum(len(x.dynamic_axes) for x in results),
            "staging_bytes": staging_bytes,
            "workspaces": self.workspaces,
            "stagings": [],
        }

    def builtin(
        self, fallback: Callable[..., Any], returns_tuple: bool, hides_sizes: bool = False
    ) -> Callable[..., Any]:
        """A function of exactly the right arrays, which hands any other call to `fallback`.

        Unless there are aliases, a bounded argument may be shorter than its bounds, and with
        `hides_sizes` the arrays' own sizes stand for those that the native ABI has beside them.
        """
        table = _Table(
            **self._fields, returns_tuple=returns_tuple, hides_sizes=hides_sizes, fallback=fallback
        )
        new = PYFUNCTYPE(py_object, c_void_p, py_object, c_void_p)(("PyCFunction_NewEx", pythonapi))
        return new(self._native.method, (ctypes.addressof(table), table, self), None)

    def __del__(self) -> None:
        """Blocks of this program's sizes are unlikely to be asked for again."""
        if workspaces := getattr(self, "workspaces", None):
            workspaces.clear()
            self._native.trim(0)


@cache
def _native() -> _Native:
    if object.__basicsize__ != 16:
        raise Unimplemented("hlox needs a standard build of CPython, with the GIL")
    code = load_once(*_SOURCES)
    PYFUNCTYPE(None, py_object)(code.address("hlox_initialize"))(ResourceExhausted)
    trim = PYFUNCTYPE(None, c_size_t)(code.address("hlox_trim"))
    return _Native(code.address("hlox_method"), trim)
