"""One program on its way through `xla-opt`: read at any stage, run through passes, and printed."""

import io
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from hlox._computation import Computation
from hlox._debugging import drawing
from hlox._importers.hlo.printer import print_hlo
from hlox._importers.load import own_mlir_text
from hlox._importers.shapes import given_shapes
from hlox._runtime.environment import dump_folder
from hlox._runtime.stages import Dump
from hlox_dialect.dry_run import dry_run
from hlox_dialect.errors import Error, InvalidArgument, Location
from hlox_dialect.graph import Function
from hlox_dialect.mlir_text import entry_function
from hlox_lowering import pipeline
from hlox_lowering.graph.core_form import is_core_form
from hlox_lowering.native import llvm
from hlox_lowering.native.translation import translate
from hlox_lowering.options import Options
from hlox_lowering.outside_passes import is_registered, run_pass, show_products
from hlox_lowering.passes import FIRST_STAGE, PASSES, Unit
from hlox_lowering.schedules.schedule import plan_text

if TYPE_CHECKING:
    from mlir import ir

#: The forms that are MLIR after a stage of the pipeline.
_STAGES = {"optimized-hlo": "hlo", "linalg": "linalg", "memref": "memref", "llvm": "llvm"}
MLIR_FORMS = ("hlo", *_STAGES)
FORMS = (
    *MLIR_FORMS,
    "llvm-ir",
    "optimized-llvm-ir",
    "asm",
    "hlo-text",
    "dot",
    "buffers",
    "plan",
)

_ONLY_COMMENTS = re.compile(rb"(?:\s++|//[^\n]*+)*+")


def _state_shapes(module: "ir.Module", shapes: Sequence[str]) -> None:
    """In the module itself, where they outlast any passes and a trip through text."""
    from mlir import ir

    from hlox_lowering.linalg_import.module import SHAPES

    with module.context:
        texts = [ir.StringAttr.get(str(shape)) for shape in given_shapes(shapes)]
        module.operation.attributes[SHAPES] = ir.ArrayAttr.get(texts)


def converted(text: str, *, generic: bool, bytecode: bool, locations: bool) -> bytes:
    """Printed MLIR in the generic form, or as bytecode."""
    from hlox_dialect.mlir_text.parser import parse_module

    module, file = parse_module(text, "<output>"), io.BytesIO()
    if bytecode:
        module.operation.write_bytecode(file)
    else:
        module.operation.print(
            file=file, binary=True, print_generic_op_form=generic, enable_debug_info=locations
        )
    return file.getvalue()


class Session:
    """`after(step, session, seconds)` is told of each pass, and of reading and printing."""

    def __init__(
        self,
        data: bytes,
        filename: str,
        options: Options,
        load: Callable[[bytes, str], Computation],
        after: Callable[[str, "Session", float], None],
        shapes: Sequence[str] | None = None,
    ) -> None:
        self._filename, self._after = filename, after
        #: The program as it was read, with its layouts.
        self._loaded: Computation | None = None
        with self._step("Parser"):
            if _ONLY_COMMENTS.fullmatch(data):
                self._unit = Unit(options)
            elif (text := own_mlir_text(data, filename)) is not None:
                self._unit = pipeline.parse_unit(cast(str, text), filename, options)
                if shapes and self._unit.lowered is not None:
                    _state_shapes(self._unit.lowered, shapes)
            else:
                self._loaded = load(data, filename)
                self._unit = Unit(options, [self._loaded._function], filename=filename)
        #: Whether passes get only what the pipeline gives them, so that a failure is our fault.
        self._is_regular = self._unit.lowered is None
        self._dump = Dump(root, Path(filename).stem) if (root := dump_folder()) else None
        self._save("input")

    def run(self, passes: list[str]) -> None:
        """Runs passes that the user chose."""
        self._is_regular &= not passes
        for number, name in enumerate(passes):
            if name == "lower-to-linalg" and self._unit.lowered is None:
                self._prepare(passes[:number])
            self._run([name])

    def _prepare(self, done: list[str]) -> None:
        """Runs what must come before lower-to-linalg, as far as the user's passes have not."""
        *to_core_form, prepare, _ = pipeline.stage_passes("linalg", self._unit.options)
        if not all(map(is_core_form, self._unit.functions)):
            self._run(to_core_form)
            self._run([prepare])
        elif done[-1:] != [prepare]:
            self._run([prepare])

    def text(self, locations: bool) -> str:
        return pipeline.unit_text(self._unit, locations=locations)

    def emit(self, form: str | None, locations: bool) -> str:
        """Runs the rest of the pipeline as far as `form` needs, and prints that."""
        unit = self._unit
        if form in ("hlo", "optimized-hlo", "hlo-text", "dot") and unit.lowered is not None:
            if unit.stage != FIRST_STAGE:
                raise InvalidArgument(
                    f"--emit={form} needs hlo, but the program is already lowered"
                )
            self._run(["import-linalg"])
        if form in _STAGES:
            self._run(self._passes_to(_STAGES[form]))
        if form in (None, *MLIR_FORMS):
            with self._step("Output"):
                show_products(unit)
                return self.text(locations)
        if form == "hlo-text":
            entry = entry_function(unit.functions, self._filename)
            is_intact = self._loaded is not None and entry is self._loaded._function
            return print_hlo(self._loaded if self._loaded and is_intact else Computation(entry))
        if unit.lowered is None:
            entry = entry_function(unit.functions, self._filename)
            unit.functions = [Function("main", entry.parameters, entry.root)]
        if form == "plan":
            return self._plan()
        if form == "dot":
            return self._drawing()
        return self._buffers() if form == "buffers" else self._native(form)

    def _drawing(self) -> str:
        passes = self._passes_to("memref")
        split = passes.index("lower-to-linalg")
        self._run(passes[:split])
        (entry,) = self._unit.functions
        with drawing.unique_names(entry) as nodes:
            self._run(passes[split:])
        return drawing.draw(entry, drawing.kernels_of(nodes, self._unit.kernels))

    def _plan(self) -> str:
        passes = self._passes_to("memref")
        if "schedule" not in passes:
            raise InvalidArgument("--emit=plan needs a program from before --schedule")
        self._run(passes[: passes.index("schedule")])
        describe = partial(plan_text, self._unit)
        with self._guarded("planning", describe):
            return describe()

    def _buffers(self) -> str:
        unit, passes = self._unit, self._passes_to("memref")
        if not passes and not unit.buffers:
            raise InvalidArgument("--emit=buffers needs a program from before --plan-arena")
        self._run(passes)
        lines = [f"{'offset':>12} {'bytes':>12} {'live steps':>12}  buffer"]
        for buffer in sorted(unit.buffers, key=lambda buffer: (buffer.first, buffer.offset)):
            live = f"{buffer.first}-{buffer.last}"
            lines.append(f"{buffer.offset:>12} {buffer.bytes:>12} {live:>12}  {buffer.name}")
        lines.append(f"arena: {unit.arena_bytes} bytes; workspace: {unit.workspace_bytes} bytes")
        return "\n".join([*lines, ""])

    def _native(self, form: str | None) -> str:
        def generate() -> str:
            text = translate(self._unit.module, self._filename)
            finish = llvm.assembly if form == "asm" else llvm.optimized_ir
            return text if form == "llvm-ir" else finish(text, self._unit.options.target)

        self._run(self._passes_to("llvm"))
        with self._step("LLVM"), self._guarded("LLVM", generate):
            return generate()

    def _passes_to(self, stage: str) -> list[str]:
        passes = pipeline.stage_passes(stage, self._unit.options)
        if self._unit.lowered is None:
            return passes
        done = self._unit.stage
        if done not in passes:
            raise InvalidArgument(f"the program is already past the {stage} stage")
        return passes[passes.index(done) + 1 :]

    def _run(self, passes: Iterable[str]) -> None:
        for name in passes:
            action = partial(run_pass, self._unit, name, self._filename)
            # Other passes guard themselves, and a user's must not run twice.
            guard = self._guarded(f"the pass {name}", action) if name in PASSES else nullcontext()
            with guard, self._step(name):
                action()
            self._save(name if is_registered(name) else "upstream-pass")

    def _save(self, step: str) -> None:
        if self._dump:
            self._dump.write(f"{step}.mlir", self.text(locations=False))

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._after(name, self, time.perf_counter() - start)

    @contextmanager
    def _guarded(self, who: str, action: Callable[[], object]) -> Iterator[None]:
        """Passes trust those before them, which a user may have skipped or replaced."""
        if self._is_regular:
            yield
            return
        place = Location(self._filename, 1, 1)
        dry_run(action, who, place)
        try:
            yield
        except (Error, MemoryError, OSError):
            raise
        except Exception as error:
            raise InvalidArgument(
                f"{who} cannot handle this input ({type(error).__name__}: {error}); it expects "
                "what the passes before it in --list-passes give",
                place,
            ) from None
