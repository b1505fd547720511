"""Runs linalg through hlox, and through MLIR's own lowering and execution engine to compare."""

import ctypes
import re
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from mlir import ir, runtime
from mlir.execution_engine import ExecutionEngine
from mlir.passmanager import PassManager

import hlox
from hlox._importers.load import load_bytes
from hlox_dialect import reference
from hlox_dialect.context import new_context
from hlox_dialect.graph import reachable
from hlox_lowering.native.upstream.repairs import access_whole_bytes, spell_out_math
from support import assert_same, random_array

_TO_LOOPS = (
    "convert-elementwise-to-linalg",
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map}",
    "func.func(llvm-request-c-wrappers)",
    "scf-forall-to-for",
    "convert-bufferization-to-memref",
    "convert-linalg-to-loops",
    "expand-strided-metadata",
    "lower-affine",
)
_TO_LLVM = (
    "convert-complex-to-standard",
    "convert-math-to-funcs",
    "arith-expand{include-bf16}",
    "convert-scf-to-cf",
    "convert-math-to-llvm{approximate-log1p=false}",
    "convert-math-to-libm",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
)
# Upstream's strided copies call this function of its runtime library.
_COPY = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)


def _view(unranked, itemsize):
    rank, descriptor = (ctypes.c_int64 * 2).from_address(unranked)
    _, base, offset, *layout = (ctypes.c_int64 * (3 + 2 * rank)).from_address(descriptor)
    first = (ctypes.c_char * itemsize).from_address(base + offset * itemsize)
    strides = [stride * itemsize for stride in layout[rank:]]
    return np.lib.stride_tricks.as_strided(
        np.frombuffer(first, f"V{itemsize}"), layout[:rank], strides
    )


@_COPY
def _memref_copy(itemsize, source, target):
    _view(target, itemsize)[...] = _view(source, itemsize)


def run_passes(module, *passes):
    PassManager.parse(f"builtin.module({','.join(passes)})", module.context).run(module.operation)


def upstream_result(text, arguments, result_shape):
    """What `@main`, which takes and gives tensors, returns when MLIR alone compiles it."""
    with new_context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        run_passes(module, *_TO_LOOPS)
        access_whole_bytes(module)
        spell_out_math(module)
        run_passes(module, *_TO_LLVM)
        engine = ExecutionEngine(module, opt_level=0)
    engine.raw_register_runtime("memrefCopy", ctypes.cast(_memref_copy, ctypes.c_void_p))
    leaves = list(result_shape.leaves())
    results = (ctypes.c_int64 * sum(3 + 2 * leaf.rank for leaf in leaves))()
    copies = [np.array(x) for x in arguments]
    raw = [x.view(f"u{x.itemsize}") if x.itemsize <= 8 else x for x in copies]
    pointers = [results, *map(runtime.get_ranked_memref_descriptor, raw)]
    engine.invoke("main", *(ctypes.pointer(ctypes.pointer(x)) for x in pointers))
    found, address = [], ctypes.addressof(results)
    for leaf in leaves:
        unranked, dtype = (ctypes.c_int64 * 2)(leaf.rank, address), leaf.element_type.dtype
        held = _view(ctypes.addressof(unranked), dtype.itemsize) if leaf.size else None
        found.append(held.copy().view(dtype) if leaf.size else np.empty(leaf.dims, dtype))
        address += 8 * (3 + 2 * leaf.rank)
    return tuple(found) if result_shape.is_tuple else found[0]


def parts_of(name):
    parts = (
        (Path(__file__).parent / "lowering/linalg_import/Inputs" / name)
        .read_text()
        .split("\n\n", 1)[1]
    )
    return {re.search("// (.*)", text)[1]: text for text in parts.split("// -----")}


def load(text, shapes=None):
    """The computation, and the remarks that were made."""
    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always")
        return load_bytes(text.encode(), "test.mlir", shapes=shapes), [
            str(x.message) for x in remarks
        ]


def scheduled(text, shapes=None):
    computation, remarks = load(text, shapes)
    assert not remarks, remarks
    return computation


def compiled(text, remarks=0, shapes=None):
    computation, made = load(text, shapes)
    assert len(made) == remarks, made
    return hlox.compile(computation, cache=False)


def function(signature, result, *lines):
    body = "\n".join(lines)
    return f"func.func @main({signature}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def ops_of(computation):
    return Counter(x.op for f in reachable(computation._function) for x in f.nodes)


def whole_arguments(computation, seed=0):
    """Small whole numbers, so that sums come out the same in any order."""
    shapes = computation.parameter_shapes
    return [random_array(shape, seed + n, whole=3) for n, shape in enumerate(shapes)]


def check_against_upstream(text, arguments=None, *, computation=None, compiled=True, **tolerance):
    """Checks compiled code, or else the imported graph in the reference interpreter."""
    computation = computation or scheduled(text)
    arguments = whole_arguments(computation) if arguments is None else arguments
    expected = upstream_result(text, arguments, computation.result_shape)
    if compiled:
        actual = hlox.compile(computation, cache=False)(*arguments)
    else:
        actual = reference.evaluate(computation._function, arguments)
    assert_same(actual, expected, **tolerance)
    return computation
