"""MLIR's own way from tensors to the LLVM dialect, for code that hlox cannot schedule."""

from hlox_lowering.native.upstream.lowering import lowered as lowered
