"""The conversions to 16-bit floats that LLVM leaves to a compiler's own library."""

from mlir import ir

# Rounding to an odd f32 first keeps the second rounding from going the wrong way at a tie.
_FROM_F64 = """
llvm.func weak hidden @__truncdf{short}2(%x: f64) -> {type} {{
  %near = llvm.fptrunc %x : f64 to f32
  %back = llvm.fpext %near : f32 to f64
  %size = llvm.intr.fabs(%x) : (f64) -> f64
  %found = llvm.intr.fabs(%back) : (f64) -> f64
  %is_above = llvm.fcmp "ogt" %found, %size : f64
  %is_inexact = llvm.fcmp "one" %found, %size : f64
  %bits = llvm.bitcast %near : f32 to i32
  %above = llvm.zext %is_above : i1 to i32
  %inexact = llvm.zext %is_inexact : i1 to i32
  %below = llvm.sub %bits, %above : i32
  %odd = llvm.or %below, %inexact : i32
  %single = llvm.bitcast %odd : i32 to f32
  %narrow = llvm.fptrunc %single : f32 to {type}
  llvm.return %narrow : {type}
}}"""
_FROM_F32 = """
llvm.func weak hidden @__truncsfbf2(%x: f32) -> bf16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %half = llvm.mlir.constant(16 : i32) : i32
  %bias = llvm.mlir.constant(0x7FFF : i32) : i32
  %nan = llvm.mlir.constant(0x7FC00000 : i32) : i32
  %bits = llvm.bitcast %x : f32 to i32
  %kept = llvm.lshr %bits, %half : i32
  %parity = llvm.and %kept, %one : i32
  %nudge = llvm.add %bias, %parity : i32
  %rounded = llvm.add %bits, %nudge : i32
  %is_nan = llvm.fcmp "uno" %x, %x : f32
  %chosen = llvm.select %is_nan, %nan, %rounded : i1, i32
  %high = llvm.lshr %chosen, %half : i32
  %short = llvm.trunc %high : i32 to i16
  %narrow = llvm.bitcast %short : i16 to bf16
  llvm.return %narrow : bf16
}"""


def define_conversions(module: ir.Module) -> None:
    texts = [
        _FROM_F64.format(short=short, type=type) for short, type in (("hf", "f16"), ("bf", "bf16"))
    ]
    definitions = ir.Module.parse("".join([_FROM_F32, *texts]))
    for view in definitions.body:
        view.operation.clone(ir.InsertionPoint(module.body))
