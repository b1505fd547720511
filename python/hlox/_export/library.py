"""`export`: from computations to a C library."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hlox._aliasing import flat_aliases
from hlox._computation import Computation
from hlox._export.calls import ExportedCalls, check_exportable
from hlox._export.cpu_features import without_vendor_extras
from hlox._export.description import Entry, Library
from hlox._export.entry import SERVICES, object_code
from hlox._export.files import c_compiler, files_of, write_files
from hlox._export.names import check_name, shadowing_warning
from hlox._export.signature import parameters_of
from hlox._export.weights import Weights, constant_bytes
from hlox._mlir.modules import as_computation
from hlox._mlir.passes import Passes, after_passes
from hlox._runtime.environment import contracts, flushes_denormals, thread_count
from hlox._runtime.stages import lowering
from hlox_dialect.errors import InvalidArgument, ResourceExhausted, Unimplemented
from hlox_dialect.isolation import isolated
from hlox_lowering.options import Options
from hlox_lowering.target import host_target, named_target

if TYPE_CHECKING:
    from mlir import ir

#: Code reaches the constants inside its library by signed 32-bit offsets.
_MAX_CONSTANT_BYTES = 2000 << 20
#: Rearranged constants are padded to whole tiles. Growth past this means that some are held twice.
_MOST_PADDING = 1.05


def export(
    computation: "Computation | ir.Module | Mapping[str, Computation | ir.Module]",
    directory: str | os.PathLike[str],
    *,
    name: str = "model",
    threads: int | None = None,
    optimize: bool = True,
    target_cpu: str | None = None,
    target_triple: str | None = None,
    in_place: bool = False,
    flush_denormals: bool | None = None,
    contract: bool | None = None,
    weights_file: bool = False,
    passes: Passes | None = None,
) -> list[Path]:
    """Writes NAME.h, libNAME.a and libNAME.so, and returns their paths.

    One computation becomes the function NAME, and each of a dict's becomes NAME_KEY. With
    `weights_file`, large constants go in NAME.weights, whose path comes last. NAMEConfig.cmake and
    NAME.pc are written beside them.

    The target is this machine unless a CPU or a triple names another. For another architecture
    there is no libNAME.so. The other options are those of `compile`.
    """
    check_name(name)
    programs = _programs(computation, name)
    threads = thread_count(threads)
    target = isolated(named_target)(target_cpu, target_triple)
    if "linux" not in target.triple:
        raise Unimplemented(
            f"exported libraries need Linux, and {target.triple} is not; "
            f"build one for it with target_triple='{target.architecture}-linux-gnu'"
        )
    options = Options(
        target,
        threads if optimize else 1,
        bool(optimize),
        flush_denormals=flushes_denormals(flush_denormals),
        contract=contracts(contract),
        finds_constants_at_run_time=bool(weights_file),
    )
    if passes is not None:
        programs = {key: after_passes(x, passes, options) for key, x in programs.items()}
    files = _export(name, programs, options, bool(in_place), Path(directory))
    if warning := shadowing_warning(name):
        warnings.warn(warning, stacklevel=2)
    return files


def _programs(given: object, name: str) -> dict[str, Computation]:
    """By the name of the function that each becomes."""
    if not isinstance(given, Mapping):
        return {name: as_computation(given)}
    if not given:
        raise InvalidArgument("a library needs at least one entry, and the dict is empty")
    # Each entry's name also begins those of its macros, its structs and its call by name.
    taken = {*SERVICES, "error_message"}
    for key in given:
        if not isinstance(key, str) or not key:
            raise InvalidArgument(f"an entry's name must be a non-empty string, got {key!r}")
        check_name(f"{name}_{key}")
        names = {key.lower() + end for end in ("", "_call", "_arguments", "_results")}
        if clashes := names & taken:
            raise InvalidArgument(
                f"the entry {key!r} needs the name {name}_{min(clashes)}, which is taken"
            )
        taken |= names
    return {f"{name}_{key}": as_computation(program) for key, program in given.items()}


@isolated
def _export(
    name: str, programs: dict[str, Computation], options: Options, in_place: bool, folder: Path
) -> list[Path]:
    linker = c_compiler() if options.target.triple == host_target().triple else None
    files_of(name, folder)
    for program in programs.values():
        check_exportable(program, [*programs, *(f"{name}_{service}" for service in SERVICES)])
    options = replace(options, target=without_vendor_extras(options.target))
    library = _lowered(name, programs, options, in_place)
    # Each entry lays its constants out to suit itself, which is best as long as they all agree.
    if (
        len(programs) > 1
        and library.weights.total_bytes > constant_bytes(programs.values()) * _MOST_PADDING
    ):
        del library
        library = _lowered(name, programs, replace(options, rearranges_constants=False), in_place)
    if not library.has_weights_file and library.weights.total_bytes > _MAX_CONSTANT_BYTES:
        raise ResourceExhausted(
            f"a library holds up to {_MAX_CONSTANT_BYTES >> 20} MiB of constants; "
            "put them in a file with weights_file=True or --weights-file"
        )
    return write_files(library, object_code(library), folder, linker)


def _lowered(
    name: str, programs: dict[str, Computation], options: Options, in_place: bool
) -> Library:
    entries, calls, weights = [], ExportedCalls(), Weights()
    macros = {f"{function}_workspace".upper() for function in programs}
    for function, program in programs.items():
        aliases = flat_aliases(program) if in_place else ()
        parameters = parameters_of(program, function, macros)
        with lowering(program, replace(options, aliases=aliases)) as lowered:
            symbols = weights.add(lowered.constants) | calls.add(lowered.sites)
        first_result = sum(not x.is_result for x in parameters)
        slots = [(first_result + result, argument) for result, argument in aliases]
        entries.append(
            Entry(function, parameters, slots, lowered.llvm_ir, symbols, lowered.workspace_bytes)
        )
    return Library(name, entries, options, weights, calls)
