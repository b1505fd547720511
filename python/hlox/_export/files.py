"""Makes the files of an exported library, and puts them in place once all are whole."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from hlox._export import glibc
from hlox._export.description import Library
from hlox._export.header import header_text
from hlox._export.packages import cmake_text, pkg_config_text
from hlox_dialect.errors import Error, InvalidArgument
from hlox_lowering.llvm_api import installation


class Files(NamedTuple):
    """In the order in which they are put in place, backwards."""

    header: str
    static: str
    shared: str
    weights: str
    cmake: str
    pkg_config: str


def files_of(name: str, folder: Path) -> Files:
    files = Files(
        f"{name}.h", f"lib{name}.a", f"lib{name}.so", f"{name}.weights", f"{name}Config.cmake",
        f"{name}.pc",
    )  # fmt: skip
    for file in files:
        if os.path.isdir(folder / file):
            raise InvalidArgument(f"cannot write {folder / file}: it is a folder")
    return files


def write_files(
    library: Library, object_code: bytes, folder: Path, linker: list[str] | None
) -> list[Path]:
    """Returns the header, the libraries and the weights file, as far as they are made."""
    files = files_of(library.name, folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".hlox-", dir=folder) as temporary:
            drafts = Path(temporary)
            _write_drafts(library, object_code, drafts, files, linker)
            made = [file for file in files if (drafts / file).exists()]
            for file in reversed(made):
                os.replace(drafts / file, folder / file)
        if not linker:
            (folder / files.shared).unlink(missing_ok=True)  # It would not match the new header.
    except OSError as error:
        raise InvalidArgument(f"cannot export to {folder}: {error.strerror}") from None
    return [folder / file for file in made if file not in (files.cmake, files.pkg_config)]


def _write_drafts(
    library: Library, object_code: bytes, folder: Path, files: Files, linker: list[str] | None
) -> None:
    (folder / files.header).write_text(header_text(library), "utf-8")
    (folder / files.cmake).write_text(cmake_text(library, has_shared=bool(linker)), "utf-8")
    (folder / files.pkg_config).write_text(pkg_config_text(library), "utf-8")
    if library.has_weights_file:
        with (folder / files.weights).open("wb") as file:
            library.weights.write(file)
    member = f"{library.name}.o"
    (folder / member).write_bytes(object_code)
    _run_llvm("llvm-ar", ["rcsD", files.static, member], folder)
    if linker:
        _link(library, member, folder, files.shared, linker)


def _link(library: Library, member: str, folder: Path, shared: str, linker: list[str]) -> None:
    """Links again if the first try needs a newer glibc than hlox does."""
    command = [*linker, "-o", shared, member, "-shared", f"-Wl,-soname,{shared}"]
    command += [*library.link_flags, *([] if library.calls.functions else ["-Wl,-z,defs"])]
    _run("the C compiler", command, folder)
    needed = _run_llvm("llvm-nm", ["--dynamic", "--undefined-only", "-j", shared], folder)
    if older := glibc.older_versions(needed.split(), library.options.target.architecture):
        renames = [f"--redefine-sym={name}={versioned}" for name, versioned in older.items()]
        _run_llvm("llvm-objcopy", [*renames, member], folder)
        _run("the C compiler", [*command, *glibc.THREADS_LIBRARY_FLAGS], folder)


def c_compiler() -> list[str]:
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


def _run_llvm(tool: str, arguments: list[str], folder: Path) -> str:
    return _run("LLVM's", [str(installation() / "bin" / tool), *arguments], folder)


def _run(tool: str, command: list[str], folder: Path) -> str:
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", input=""
        )
    except OSError as error:
        raise Error(f"cannot run {tool} {command[0]}: {error.strerror}") from None
    if done.returncode:
        cause = done.stderr.strip() or f"exit status {done.returncode}"
        if "-llapack" in cause:
            cause += "\nThe program's decompositions need LAPACK, such as Debian's liblapack-dev."
        raise Error(f"{tool} {command[0]} failed: {cause}")
    return done.stdout
