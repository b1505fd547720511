"""The LLVM IR that joins a library's programs to its C parts: its functions, and their tables."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from hlox._export.cpu_features import requirements_of
from hlox._export.description import Entry, Library
from hlox_lowering.native import llvm
from hlox_lowering.native.generated_ir import ir_of
from hlox_lowering.native.pool import POOL_SOURCE

#: The functions of the C parts that callers see, with the library's name in place of `hlox`.
SERVICES = ("set_threads", "threads", "last_failure", "load_weights", "unload_weights")
#: What runs before the CPU is checked must run on any.
_BASELINES = {
    "x86_64": '"target-cpu"="x86-64" "target-features"="+sse2"',
    "aarch64": '"target-cpu"="generic" "target-features"="+neon"',
}
_WITHOUT_POOL = "define void @hlox_pool_set_limit(i64 %threads) baseline { ret void }"
_WITHOUT_CALLS = """
@no_failure = private constant i8 0
define void @hlox_keep_failure(ptr %message) baseline { ret void }
define ptr @hlox_last_failure() baseline { ret ptr @no_failure }
"""


def object_code(library: Library) -> bytes:
    target, weights = library.options.target, library.weights
    parts = [llvm.Part(_glue(library))]
    exported = {f"hlox_{name}": f"{library.name}_{name}" for name in _services_of(library)}
    for number, entry in enumerate(library.entries):
        parts.append(
            llvm.Part(entry.llvm_ir, {"hlox_main": f"hlox.main_{number}", **entry.symbols})
        )
        exported[f"hlox.entry_{number}"] = entry.function
    parts += map(llvm.Part, library.calls.modules(target))
    parts += (llvm.Part(ir_of(source, target)) for source in _c_sources(library))
    constants = {} if library.has_weights_file else dict(weights)
    return llvm.sealed_object_code(parts, constants, exported, target)


def _services_of(library: Library) -> list[str]:
    return [name for name in SERVICES if library.has_weights_file or "weights" not in name]


def _c_sources(library: Library) -> Iterator[Path]:
    wanted = {
        "entry.c": True,
        "cpu.c": True,
        "weights.c": library.has_weights_file,
        "failure.c": bool(library.calls),
        "hooks.c": library.is_threaded,
        "cgroups.c": library.is_threaded,
    }
    yield from (Path(__file__).with_name(name) for name, is_wanted in wanted.items() if is_wanted)
    if library.is_threaded:
        yield POOL_SOURCE


def _glue(library: Library) -> str:
    stubs = _WITHOUT_POOL * (not library.is_threaded) + _WITHOUT_CALLS * (not library.calls)
    lines = [
        "declare i32 @hlox_run(ptr, ptr, ptr)",
        f"attributes #0 = {{ nounwind {_BASELINES[library.options.target.architecture]} }}",
        stubs.replace("baseline", "#0"),
        *_library_table(library),
    ]
    for number, entry in enumerate(library.entries):
        lines += [*_entry_table(number, entry), _function(number, entry)]
    return "\n".join(lines)


def _library_table(library: Library) -> Iterator[str]:
    """`Library` of library.h."""
    requirements = requirements_of(library.options.target)
    offsets = library.weights.offsets if library.has_weights_file else {}
    yield from (f"@{name} = global ptr null" for name in offsets)
    yield _table("requirements", requirements)
    yield _table("weights", [(f"@{name}", offset) for name, offset in offsets.items()])
    header = "".join(f"\\{byte:02X}" for byte in library.weights.header)
    yield f'@weights_header = private constant [{len(header) // 3} x i8] c"{header}", align 8'
    fields = (
        *(library.max_threads, int(library.options.flush_denormals)),
        *(len(requirements), "@requirements", len(offsets), "@weights"),
        "@weights_header" if library.has_weights_file else "null",
        library.weights.checksum if library.has_weights_file else 0,
    )
    yield f"@hlox_library = constant {_struct(fields)}"


def _entry_table(number: int, entry: Entry) -> Iterator[str]:
    """`Entry` of entry.c."""
    arguments = [x for x in entry.parameters if not x.is_result]
    sizes = [
        (slot, x.array.dims[x.size_of_axis])
        for slot, x in enumerate(arguments)
        if x.size_of_axis is not None
    ]
    tables: dict[str, Sequence[Sequence[int]]] = {
        "bytes": [(x.bytes,) for x in arguments],
        "sizes": sizes,
        "aliases": entry.aliases,
    }
    fields: list[int | str] = [f"@hlox.main_{number}", entry.workspace_bytes]
    for name, rows in tables.items():
        yield _table(f"{name}_{number}", rows)
        fields += [len(rows), f"@{name}_{number}"]
    yield f"declare i32 @hlox.main_{number}(ptr, ptr, ptr)"
    yield f"@entry_{number} = private constant {_struct(fields)}"


def _function(number: int, entry: Entry) -> str:
    """Gathers its parameters into the array that programs take."""
    formals, lines = [], []
    for slot, parameter in enumerate(entry.parameters):
        formals.append(f"i32 %size{slot}" if parameter.by_value else f"ptr %buffer{slot}")
        if parameter.by_value:
            lines += [f"%buffer{slot} = alloca i32", f"store i32 %size{slot}, ptr %buffer{slot}"]
        lines.append(f"%slot{slot} = getelementptr ptr, ptr %buffers, i64 {slot}")
        lines.append(f"store ptr %buffer{slot}, ptr %slot{slot}")
    gather = "\n  ".join(lines)
    return f"""
define i32 @hlox.entry_{number}({", ".join([*formals, "ptr %workspace"])}) #0 {{
  %buffers = alloca [{len(formals)} x ptr]
  {gather}
  %status = call i32 @hlox_run(ptr @entry_{number}, ptr %buffers, ptr %workspace)
  ret i32 %status
}}"""


def _table(name: str, rows: Sequence[Sequence[int | str]]) -> str:
    return f"@{name} = private constant {_struct(field for row in rows for field in row)}, align 8"


def _struct(fields: Iterable[int | str]) -> str:
    """Of 64-bit integers, and of pointers, which are given as text."""
    typed = [("ptr" if isinstance(field, str) else "i64", field) for field in fields]
    values = ", ".join(f"{type} {field}" for type, field in typed)
    return f"{{{', '.join(type for type, _ in typed)}}} {{{values}}}"
