"""Raises linalg on tensors, whoever wrote it, to `hlo`, which is then compiled like any other."""
