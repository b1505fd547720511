"""Runs the pipeline where a user can watch: its stage on a terminal, its IR in HLOX_DUMP_TO."""

import itertools
import re
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hlox._computation import Computation
from hlox._runtime.environment import dump_folder
from hlox_dialect.errors import InvalidArgument
from hlox_lowering.native import llvm
from hlox_lowering.options import Options
from hlox_lowering.passes import Unit

if TYPE_CHECKING:
    from hlox_lowering.objects import ObjectFiles
    from hlox_lowering.pipeline import Lowered

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2


@contextmanager
def lowering(
    computation: Computation, options: Options, files: "ObjectFiles | None" = None
) -> "Iterator[Lowered]":
    """Lowers to the LLVM dialect. The body of the `with` makes machine code of that."""
    with _Progress(computation.name) as progress:
        from hlox_lowering import pipeline

        dump = Dump.begin(computation)
        names = iter(pipeline.stage_passes("llvm", options))

        def after(name: str, unit: Unit, seconds: float) -> None:
            if dump:
                dump.write(f"{name}.mlir", pipeline.unit_text(unit))
            progress.stage = next(names, "LLVM IR")

        progress.stage = next(names)
        store = None if dump else files  # A dump shows whole modules.
        lowered = pipeline.lower(
            computation._function, options, after, store, files and files.context
        )
        progress.stage = "machine code"
        if dump:
            dump.write("translated.ll", lowered.llvm_ir)
            dump.write("optimized.ll", llvm.optimized_ir(lowered.llvm_ir, options.target))
            dump.write("assembly.s", llvm.assembly(lowered.llvm_ir, options.target))
        yield lowered


class Dump:
    """A new folder for one compilation, whose files are numbered in order."""

    def __init__(self, root: Path, name: str) -> None:
        self._numbers = itertools.count()
        with self._writing():
            root.mkdir(parents=True, exist_ok=True)
            self._folder = Path(tempfile.mkdtemp(prefix=f"{_plain(name)}-", dir=root))

    @classmethod
    def begin(cls, computation: Computation) -> "Dump | None":
        root = dump_folder()
        if root is None:
            return None
        dump = cls(root, computation.name)
        dump.write("input.mlir", str(computation))
        return dump

    def write(self, name: str, text: str) -> None:
        with self._writing():
            (self._folder / f"{next(self._numbers):02}-{name}").write_text(text, "utf-8")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InvalidArgument(f"cannot write to HLOX_DUMP_TO: {error}") from None


class _Progress:
    """One line on a terminal, from when a compilation has become long until it ends."""

    def __init__(self, name: str) -> None:
        self.stage = "starting"
        self._name = _plain(name)
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> "_Progress":
        if getattr(sys.stderr, "isatty", bool)():
            self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._finished.set()
        if self._thread.is_alive():
            self._thread.join()

    def _show(self) -> None:
        start = time.monotonic()
        if self._finished.wait(_QUIET_SECONDS):
            return
        while True:
            seconds = time.monotonic() - start
            self._draw(f"hlox: compiling {self._name}: {self.stage} ({seconds:.0f} s)")
            if self._finished.wait(_REDRAW_SECONDS):
                return self._draw("")

    def _draw(self, line: str) -> None:
        print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)


def _plain(name: str) -> str:
    """Safe as a file's name and on a terminal."""
    return re.sub(r"\W", "_", name[:24], flags=re.ASCII) or "program"
