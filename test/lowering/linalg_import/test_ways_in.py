"""Linalg through each entry point, and hlox's own stages through text."""

import pickle
import subprocess
import sys

import jax.numpy as jnp
import numpy as np
import pytest
from mlir import ir

import hlox
from compiling import traced, whole_numbers
from foreign_linalg import run_passes
from hlox_lowering import llvm_api, pipeline
from hlox_lowering.native.translation import translate
from hlox_lowering.options import Options
from hlox_lowering.passes import Unit
from hlox_lowering.target import named_target
from hlox_tools import compile as xla_compile
from running import layer, run_python
from support import assert_same

SCALED = """
func.func @scaled(%x: tensor<2xf32>, %mask: tensor<2xi1>) -> tensor<2xf32> {
  %w = arith.constant dense_resource<weights> : tensor<2xf32>
  %0 = arith.mulf %x, %w : tensor<2xf32>
  %1 = arith.select %mask, %0, %x : tensor<2xi1>, tensor<2xf32>
  return %1 : tensor<2xf32>
}
{-# dialect_resources: { builtin: { weights: "0x040000000000803F000000C0" } } #-}
"""
ARGUMENTS = np.float32([3, 5]), np.array([False, True])
OPTIONS = Options(named_target(None), threads=2)


def test_a_module_of_the_users_own_context_compiles_and_pickles():
    with ir.Context():
        ir.Module.parse(SCALED.replace("C0", "40"))  # The next one's blob then gets a new name.
        module = ir.Module.parse(SCALED)
    before, executable = str(module), hlox.compile(module)
    assert_same(pickle.loads(pickle.dumps(executable))(*ARGUMENTS), np.float32([3, -10]))
    assert str(module) == before


def test_bytecode_loads(tmp_path):
    with ir.Context(), open(tmp_path / "scaled.mlirbc", "wb") as file:
        ir.Module.parse(SCALED).operation.write_bytecode(file)
    assert_same(hlox.compile(hlox.load(file.name))(*ARGUMENTS), np.float32([3, -10]))


def test_the_cache_tells_weights_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("HLOX_CACHE_DIR", str(tmp_path / "cache"))
    for last_byte, expected in (("C0", -10), ("40", 10)):
        text = "\ufeff" + SCALED.replace("C0", last_byte).replace("\n", "\r\n")
        (path := tmp_path / "scaled.mlir").write_bytes(text.encode())
        assert hlox.compile(hlox.load(path))(*ARGUMENTS)[1] == expected


def test_xla_compile_exports_assertions_and_upstream_loops(tmp_path, capsys):
    (path := tmp_path / "tail.mlir").write_text(
        """func.func @main(%x: f32) -> f32 {
          %is_number = arith.cmpf ord, %x, %x : f32
          cf.assert %is_number, "NaN"
          %0 = math.erfc %x : f32
          return %0 : f32
        }"""
    )
    assert xla_compile.main([str(path), "-o", str(tmp_path), "--name", "tail"]) == 0
    assert "tail.mlir:4:16: remark: 'math.erfc' op" in capsys.readouterr().err
    function = np.ctypeslib.load_library("libtail", tmp_path).tail
    x, y, workspace = np.zeros((), "f4"), np.zeros((), "f4"), np.zeros(4096, "u1")
    workspace = workspace[-workspace.ctypes.data % 64 :]
    assert function(x.ctypes, y.ctypes, workspace.ctypes) == 0 and y == 1
    x[...] = np.nan
    assert function(x.ctypes, y.ctypes, workspace.ctypes) != 0


@pytest.mark.parametrize("last", ["lower-to-linalg", "bufferize", "plan-arena", "lower-to-llvm"])
def test_a_printed_stage_holds_its_large_constants(last):
    passes, unit = pipeline.stage_passes("llvm", OPTIONS), Unit(OPTIONS, [layer()._function])
    split = passes.index(last) + 1
    pipeline.run_passes(unit, passes[:split])
    again = pipeline.parse_unit(pipeline.unit_text(unit), "stage.mlir", OPTIONS)
    pipeline.run_passes(again, passes[split:])
    pipeline.run_passes(unit, passes[split:])
    (weights,) = unit.constants.values()
    if again.constants:
        assert [x.tobytes() for x in again.constants.values()] == [weights.tobytes()]
    else:
        assert f"private constant [{weights.size} x float] [" in translate(again.module)


def test_bufferized_text_is_read_again_after_cse_but_is_no_computation(tmp_path):
    def program(x, i):
        return jnp.cumsum(x.at[i].set(x.max(0)), 1), x.argmax(1)

    unit = Unit(OPTIONS, [traced(program, *whole_numbers("f32[19,23]", "s32[]"))._function])
    pipeline.run_passes(unit, [*pipeline.stage_passes("linalg", OPTIONS), "bufferize"])
    (path := tmp_path / "bufferized.mlir").write_text(pipeline.unit_text(unit))
    with pytest.raises(hlox.InvalidArgument, match="has been through --bufferize"):
        hlox.load(path)
    again = pipeline.parse_unit(path.read_text(), "bufferized.mlir", OPTIONS)
    run_passes(again.module, "cse")
    for each in (unit, again):
        pipeline.run_passes(each, ["schedule"])
    assert [x.name for x in again.kernels] == [x.name for x in unit.kernels]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shares the table")
def test_an_earlier_copy_of_llvm_such_as_torch_mlirs_is_refused(tmp_path):
    name = llvm_api._RUNTIME_FUNCTION_NAMES
    source = f"""
    __asm__(".data\\n.globl {name}\\n.type {name}, %gnu_unique_object\\n.size {name}, 8\\n"
            "{name}: .zero 8\\n.text");
    extern char {name}[];
    char *table(void) {{ return {name}; }}"""
    other = tmp_path / "libother.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", other], input=source.encode(), check=True
    )
    script = """
        import ctypes, sys
        from hlox_lowering import llvm_api
        ctypes.CDLL(sys.argv[1])
        try:
            llvm_api.api()
        except llvm_api.Error as error:
            print(error)
    """
    assert f"another copy of LLVM, {other}," in run_python(script, other)
