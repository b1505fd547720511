"""The one pipeline, which the JIT, the exporter and `xla-opt` share."""

import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from hlox_dialect.errors import InvalidArgument, Location
from hlox_dialect.graph import Function
from hlox_dialect.isolation import garbage_put_off
from hlox_lowering.buffers import arena, bufferize  # noqa: F401
from hlox_lowering.graph.sequence import graph_passes
from hlox_lowering.linalg_import import passes  # noqa: F401
from hlox_lowering.native import constant_addresses, to_llvm  # noqa: F401
from hlox_lowering.native.pool import POLL_STRAND
from hlox_lowering.native.sites import POLL
from hlox_lowering.native.translation import translate
from hlox_lowering.options import Options
from hlox_lowering.passes import FIRST_STAGE, PASSES, KernelStore, Pass, Unit
from hlox_lowering.scalar.pool import Pool, own_pool
from hlox_lowering.schedules.schedule import SCHEDULED
from hlox_lowering.structured.forms import as_module, as_programs
from hlox_lowering.structured.standalone import STAGE, signature_of, stage_of, standalone_text
from hlox_lowering.tensors import fusion, prepare  # noqa: F401

if TYPE_CHECKING:
    from mlir import ir

Observer = Callable[[str, Unit, float], None]

#: What a lowered module's `stage` can be.
_STAGES = [FIRST_STAGE, "bufferize", "schedule", "plan-arena", "lower-to-llvm"]


def stage_passes(stage: str, options: Options) -> list[str]:
    """The passes that take hlo to the stage "hlo", "linalg", "memref" or "llvm"."""
    stages = {
        "hlo": graph_passes(options),
        "linalg": ["hlo-prepare-loops", "lower-to-linalg"],
        "memref": ["bufferize", "schedule", "plan-arena"],
        "llvm": [
            "lower-to-llvm",
            *["load-constant-addresses"] * options.finds_constants_at_run_time,
        ],
    }
    wanted = list(stages)[: list(stages).index(stage) + 1]
    return [name for earlier in wanted for name in stages[earlier]]


@garbage_put_off()
def run_passes(unit: Unit, names: Iterable[str], after: Observer | None = None) -> None:
    for name in names:
        start = time.perf_counter()
        if name == "bufferize" and not unit.is_pristine and _is_on_tensors(unit):
            run_passes(unit, ["import-linalg", *stage_passes("linalg", unit.options)])
        if name == "import-linalg" and not _is_on_tensors(unit):
            raise InvalidArgument("this pass needs linalg on tensors")
        for function in unit.functions:
            if function.name not in unit.signatures:
                unit.signatures[function.name] = signature_of(function)
        _run(PASSES[name], unit)
        unit.is_pristine = name in _STAGES
        unit.stage = name if unit.is_pristine else unit.stage
        seconds = time.perf_counter() - start
        if after:
            after(name, unit, seconds)
    as_module(unit)


def _run(step: Pass, unit: Unit) -> None:
    """Converts the unit only where the pass takes another form than the last one gave."""
    if step.follows:
        with as_programs(unit, step.follows):
            step.run(unit)
    else:
        as_module(unit)
        unit.programs, unit.pool = None, Pool()
        with own_pool():
            step.run(unit)


def _is_on_tensors(unit: Unit) -> bool:
    return unit.lowered is not None and unit.stage == FIRST_STAGE


def unit_text(unit: Unit, *, locations: bool = False) -> str:
    from hlox_dialect.mlir_text import print_functions

    as_module(unit)
    if unit.lowered is None:
        return print_functions(unit.functions, locations=locations)
    return standalone_text(unit, locations=locations)


def parse_unit(text: str, filename: str, options: Options) -> Unit:
    """Reads the MLIR of any stage."""
    from hlox_dialect.mlir_text import parser, reader

    module = parser.parse_module(text, filename)
    if reader.holds_only_hlo(module):
        return Unit(options, reader.read_functions(module, filename), filename=filename)
    if (stage := stage_of(module)) not in _STAGES:
        raise InvalidArgument(f"{STAGE} must be one of {_STAGES}", Location(filename, 1, 1))
    return Unit(options, lowered=module, stage=stage, filename=filename)


class Lowered(Unit):
    """A unit at the end of the pipeline."""

    @property
    def polls(self) -> bool:
        return any(x.attributes["sym_name"].value in (POLL, POLL_STRAND) for x in self.module.body)

    @cached_property
    def llvm_ir(self) -> str:
        return translate(self.module)


def lower_kernels(lines: list[str], options: Options, context: "ir.Context") -> "ir.Module":
    """Takes a module of kernels that `schedule` has written through the rest of the pipeline."""
    unit = Unit(options, context=context, stage="schedule")
    unit.replace_module(lines, {})
    SCHEDULED.check(unit.module, unit.written, "after schedule")
    run_passes(unit, ["lower-to-llvm"])
    return unit.module


def lower(
    function: Function,
    options: Options,
    after: Observer | None = None,
    store: KernelStore | None = None,
    context: "ir.Context | None" = None,
) -> Lowered:
    """The result only declares the kernels that the store has taken, or had."""
    entry = Function("main", function.parameters, function.root)
    unit = Lowered(options, [entry], context=context, kernel_store=store)
    run_passes(unit, stage_passes("llvm", options), after)
    return unit
