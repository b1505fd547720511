"""Expansions of composite ops into core ops, by family."""
