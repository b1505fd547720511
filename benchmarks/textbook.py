"""Loops from textbooks, as they are written in JAX, each at two sizes.

`TWINS[name]` is the same in plain loops, compiled by Numba if that is installed. This file switches
JAX to 64 bits.
"""

import sys
from pathlib import Path

import jax

sys.path.insert(0, str(Path(__file__).parent))

from textbook_loops import factors, flows, pointwise, products, sweeps, tables  # noqa: F401
from textbook_loops.registry import TWINS, WORKLOADS  # noqa: F401

jax.config.update("jax_enable_x64", True)
