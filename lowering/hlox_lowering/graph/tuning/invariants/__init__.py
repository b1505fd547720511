"""Ops in loops whose fixed operands can be analysed once, before the loop."""
