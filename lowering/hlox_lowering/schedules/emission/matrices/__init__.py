"""Kernels that factor matrices and solve with them."""
