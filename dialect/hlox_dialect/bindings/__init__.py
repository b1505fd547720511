"""The `hlo` dialect through MLIR's Python bindings. Importing any of it imports MLIR."""
