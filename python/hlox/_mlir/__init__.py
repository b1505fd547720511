"""Modules and passes of users who work with MLIR themselves."""
