"""Runs a small eager op's first calls in the reference interpreter, since most have no others.

It takes only ops that are rounded exactly, so it gives the bits that compiled code will.
"""

import ctypes
from collections.abc import Callable

import numpy as np

from hlox._computation import Computation
from hlox._jax.backend import handler, pending
from hlox._jax.interruptions import is_interruption
from hlox_dialect import reference
from hlox_dialect.errors import UNNAMED, Location

#: A compilation costs as much as some hundred calls here, but few ops have more than ten and stop.
HOT_CALLS = 16


class Interpreter:
    """`keep` is given the entry once it is compiled."""

    def __init__(self, computation: Computation, keep: Callable[[handler.Entry], None]) -> None:
        self._computation, self._keep, self._calls = computation, keep, 0
        self._shapes = *computation.parameter_shapes, *computation.result_shape.elements

    def __call__(self, entry: handler.Entry, buffers: int) -> None:
        addresses = (ctypes.c_size_t * len(self._shapes)).from_address(buffers)
        arrays = [
            np.ndarray(x.dims, x.element_type.dtype, _memory(at, x.nbytes))
            for x, at in zip(self._shapes, addresses, strict=True)
        ]
        count = len(self._computation.parameter_shapes)
        values = reference.evaluate(self._computation._function, arrays[:count])
        for result, value in zip(arrays[count:], values, strict=True):
            result[...] = value
        self._calls += 1
        if self._calls == HOT_CALLS:
            self._compile(entry)

    def _compile(self, entry: handler.Entry) -> None:
        """If that fails, calls stay here."""
        options = entry.source.options
        if job := pending.start(entry, self._computation, options, Location(UNNAMED, 1)):
            job.add_done_callback(lambda _: self._keep(entry) if entry.is_loaded else None)
            return
        try:
            entry.compiled()
        except Exception as error:
            if is_interruption(error):
                raise
        else:
            self._keep(entry)


def _memory(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address))
