// RUN: not xla-opt %s --emit=llvm-ir 2>&1 | FileCheck %s

// An op that no conversion took is named at its line.
module attributes {hlox.stage = "lower-to-llvm"} {
  llvm.func @program(%x: f32) -> f32 {
    // CHECK: untranslatable.mlir:[[#@LINE + 1]]:10: error: after lower-to-llvm, {{.+}} math.erf
    %0 = math.erf %x : f32
    llvm.return %0 : f32
  }
}
