"""The LLVM IR of the C function around `hlox_main`."""

from hlox._export.signature import BAD_SIZE, NO_MEMORY, Parameter
from hlox_dialect.aligned import ALIGNMENT


def padded_workspace(workspace_bytes: int) -> int:
    """Leaves room to align it, so that callers can use malloc or a plain array."""
    return workspace_bytes + ALIGNMENT


def entry_ir(name: str, parameters: list[Parameter], workspace_bytes: int) -> str:
    formals = [f"{'i32' if x.by_value else 'ptr'} %{x.name}" for x in parameters]
    lines, valid = [], "true"
    for slot, parameter in enumerate(parameters):
        value = pointer = f"%{parameter.name}"
        if parameter.size_of_axis is not None and parameter.by_value:
            pointer, bound = f"{value}.at", parameter.array.dims[parameter.size_of_axis]
            lines += [
                f"{pointer} = alloca i32",
                f"store i32 {value}, ptr {pointer}",
                f"{value}.fits = icmp ule i32 {value}, {bound}",
                f"{value}.valid = and i1 {valid}, {value}.fits",
            ]
            valid = f"{value}.valid"
        lines += [
            f"{value}.slot = getelementptr ptr, ptr %buffers, i64 {slot}",
            f"store ptr {pointer}, ptr {value}.slot",
        ]
    gather = "\n  ".join(lines)
    return f"""
declare i32 @hlox_main(ptr, ptr, ptr)
declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @{name}({", ".join([*formals, "ptr %workspace"])}) nounwind {{
entry:
  %buffers = alloca [{len(parameters)} x ptr]
  %context = alloca [4 x i64]
  store [4 x i64] zeroinitializer, ptr %context
  {gather}
  br i1 {valid}, label %choose, label %bad_size
choose:
  %absent = icmp eq ptr %workspace, null
  %needed = and i1 %absent, {"true" if workspace_bytes else "false"}
  br i1 %needed, label %allocate, label %run
allocate:
  %allocated = call ptr @malloc(i64 {padded_workspace(workspace_bytes)})
  %failed = icmp eq ptr %allocated, null
  br i1 %failed, label %no_memory, label %run
run:
  %memory = phi ptr [%workspace, %choose], [%allocated, %allocate]
  %past = getelementptr i8, ptr %memory, i64 {ALIGNMENT - 1}
  %aligned = call ptr @llvm.ptrmask(ptr %past, i64 -{ALIGNMENT})
  %status = call i32 @hlox_main(ptr %buffers, ptr %aligned, ptr %context)
  br i1 %needed, label %release, label %done
release:
  call void @free(ptr %memory)
  br label %done
done:
  ret i32 %status
bad_size:
  ret i32 {BAD_SIZE}
no_memory:
  ret i32 {NO_MEMORY}
}}
"""
