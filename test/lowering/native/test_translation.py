import ctypes

import pytest
from mlir import ir

from hlox_dialect.errors import Unimplemented
from hlox_lowering import mlir_api
from hlox_lowering.native.translation import translate


class MallocInfo(ctypes.Structure):
    _fields_ = (
        ("others", ctypes.c_size_t * 7),
        ("in_use", ctypes.c_size_t),
        ("rest", ctypes.c_size_t * 2),
    )


def test_translating_leaks_nothing():
    malloc_info = ctypes.CFUNCTYPE(MallocInfo)(("mallinfo2", ctypes.CDLL(None)))
    module = ir.Module.parse(f'llvm.mlir.global constant @text("{"x" * 50_000}")', ir.Context())
    assert "@text = constant [50000 x i8]" in translate(module)
    before = malloc_info().in_use
    for _ in range(20):
        translate(module)
    assert malloc_info().in_use - before < 100_000


def test_text_that_does_not_verify_is_an_error_at_its_op(capfd):
    text = 'func.func @f() -> i8 {\nreturn loc("model.py":7:3)\n}'
    with pytest.raises(Unimplemented, match=r"model.py:7.*somewhere, 'func.return' op has 0"):
        mlir_api.parse(text, ir.Context(), "somewhere")
    assert capfd.readouterr().err == ""
