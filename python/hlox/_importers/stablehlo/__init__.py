"""StableHLO and CHLO, read from a module of jaxlib's MLIR."""
