// RUN: not xla-run %s 2>&1 | FileCheck %s

func.func @main(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %is_large = arith.cmpf ogt, %x, %two : f32
  // CHECK: [[@LINE+2]]:3: assertion failed: too small
  // CHECK-NEXT: note: the inputs were random, {{.*}} give real ones with --input
  cf.assert %is_large, "too small"
  return %x : f32
}
