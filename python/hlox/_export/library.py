"""Builds the files of an exported library, and puts them in place once all are whole."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from hlox._computation import Computation
from hlox._export.calls import ExportedCalls, check_exportable
from hlox._export.entry import entry_ir, padded_workspace
from hlox._export.header import header_text
from hlox._export.signature import check_name, parameters_of
from hlox._mlir.modules import as_computation
from hlox._runtime.environment import thread_count
from hlox._runtime.stages import lowering
from hlox_dialect.aligned import frozen
from hlox_dialect.errors import Error, InvalidArgument, ResourceExhausted
from hlox_dialect.isolation import isolated
from hlox_lowering.llvm_api import installation
from hlox_lowering.native import llvm
from hlox_lowering.native.generated_ir import ir_of
from hlox_lowering.native.pool import POOL_SOURCE, uses_pool
from hlox_lowering.options import Options
from hlox_lowering.target import host_target, named_target

#: Code reaches its constants by signed 32-bit offsets.
_MAX_CONSTANT_BYTES = 2000 << 20
_HOOKS = Path(__file__).with_name("hooks.c")


@isolated
def export(
    computation: Computation,
    directory: str | os.PathLike[str],
    *,
    name: str = "model",
    threads: int | None = None,
    optimize: bool = True,
    target_cpu: str | None = None,
    target_triple: str | None = None,
) -> list[Path]:
    """Writes NAME.h, libNAME.a and libNAME.so, and returns their paths.

    The target is this machine unless a CPU or a triple names another. For another architecture
    there is no libNAME.so. The other options are those of `compile`.
    """
    computation = as_computation(computation)
    check_name(name)
    target, threads = named_target(target_cpu, target_triple), thread_count(threads)
    options = Options(target, threads if optimize else 1, bool(optimize))
    linker = _c_compiler() if target.triple == host_target().triple else None
    folder = Path(directory)
    header, static, shared = f"{name}.h", f"lib{name}.a", f"lib{name}.so"
    for file in (header, static, shared):
        if os.path.isdir(folder / file):
            raise InvalidArgument(f"cannot write {folder / file}: it is a folder")
    check_exportable(computation, [name])
    calls = ExportedCalls()
    header_source, object_code = _compile(computation, name, options, calls)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".hlox-", dir=folder) as temporary:
            drafts, member = Path(temporary), f"{name}.o"
            (drafts / header).write_text(header_source, "utf-8")
            (drafts / member).write_bytes(object_code)
            _run([str(installation() / "bin" / "llvm-ar"), "rcsD", static, member], drafts)
            if linker:
                flags = ["-shared", f"-Wl,-soname,{shared}", *calls.link_flags, "-lm", "-pthread"]
                flags += [] if calls.functions else ["-Wl,-z,defs"]
                _run([*linker, "-o", shared, member, *flags], drafts)
            files = [header, static, shared] if linker else [header, static]
            for file in reversed(files):
                os.replace(drafts / file, folder / file)
        if not linker:
            (folder / shared).unlink(missing_ok=True)  # It would not match the new header.
    except OSError as error:
        raise InvalidArgument(f"cannot export to {folder}: {error.strerror}") from None
    return [folder / file for file in files]


def _compile(
    computation: Computation, name: str, options: Options, calls: ExportedCalls
) -> tuple[str, bytes]:
    parameters = parameters_of(computation)
    with lowering(computation, options) as lowered:
        constants = {symbol: frozen(value) for symbol, value in lowered.constants.items()}
        if name in constants:
            raise InvalidArgument(f"the name {name!r} is taken by one of the program's constants")
        if sum(value.nbytes for value in constants.values()) > _MAX_CONSTANT_BYTES:
            raise ResourceExhausted(
                f"a library holds up to {_MAX_CONSTANT_BYTES >> 20} MiB of constants; "
                "pass the largest as parameters"
            )
        llvm_ir = calls.add(lowered.llvm_ir, lowered.sites)
        threaded = uses_pool(llvm_ir) or bool(calls.routines)
        modules = [llvm_ir, entry_ir(name, parameters, lowered.workspace_bytes)]
        modules += calls.modules(options.target)
        if threaded:
            modules += [ir_of(source, options.target) for source in (_HOOKS, POOL_SOURCE)]
        object_code = llvm.sealed_object_code(modules, constants, name, options.target)
    workspace_bytes = padded_workspace(lowered.workspace_bytes)
    return header_text(name, parameters, workspace_bytes, options, threaded, calls), object_code


def _c_compiler() -> list[str]:
    try:
        chosen = shlex.split(os.environ.get("CC", ""))
    except ValueError as error:
        raise InvalidArgument(f"cannot read the C compiler's command in CC: {error}") from None
    names = chosen[:1] or ["cc", "gcc", "clang"]
    for name in names:
        if path := shutil.which(name):
            return [os.path.abspath(path), *chosen[1:]]
    raise Error(
        f"a C compiler is needed to link the shared library, and {' or '.join(names)} was not "
        "found; install one, or name it in CC"
    )


def _run(command: list[str], folder: Path) -> None:
    tool = "the archiver" if command[0].endswith("llvm-ar") else "the C compiler"
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", input=""
        )
    except OSError as error:
        raise Error(f"cannot run {tool} {command[0]}: {error.strerror}") from None
    if done.returncode:
        cause = done.stderr.strip() or f"exit status {done.returncode}"
        raise Error(f"{tool} {command[0]} failed: {cause}")
