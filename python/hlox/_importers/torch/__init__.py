"""Reads PyTorch's graphs of ATen ops. Only a program that uses PyTorch imports this."""
