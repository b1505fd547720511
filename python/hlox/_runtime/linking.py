"""Puts a program's code into this process, with all that it names."""

import sys
from typing import TYPE_CHECKING

from hlox._runtime import shared
from hlox_dialect.errors import Unimplemented
from hlox_dialect.isolation import isolated
from hlox_lowering.native.loader import LoadedObject

if TYPE_CHECKING:
    from hlox._runtime.program import Program
    from hlox_dialect.targets import Callbacks


class Linked:
    """`main` is the address of `hlox_main`, for as long as this object lives."""

    @isolated
    def __init__(
        self, program: "Program", callbacks: "Callbacks", parallel: int | None = None
    ) -> None:
        """`parallel` is the address of a function to take the place of our thread pool."""
        self._program, code = program, program.code
        symbols = {name: data.ctypes.data for name, data in program.constant_bytes().items()}
        if code.uses_pool:
            if sys.platform != "linux":
                raise Unimplemented("hlox's thread pool needs Linux; compile with threads=1")
            symbols["hlox_parallel"] = parallel or shared.parallel_address()
        if code.can_exit:
            from hlox._runtime.callouts import BoundSites

            self._sites = BoundSites(code.sites, callbacks)
            symbols |= self._sites.symbols
        self._loaded = LoadedObject(code.objects, symbols)
        self.main = self._loaded.address("hlox_main")
