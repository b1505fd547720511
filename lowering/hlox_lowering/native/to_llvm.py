"""The last lowering: to the LLVM dialect, with the entry point and parallel launches."""

from typing import Any

from hlox_lowering.native.pool import CALL_STRANDS, POLL_STRAND
from hlox_lowering.passes import Unit, module_pass

ENTRY_POINT = "hlox_main"
#: Kernels hold only vector ops of one axis that LLVM has too, which spares them the slow
#: preparations of convert-vector-to-llvm. No pattern fails, so none needs rolling back.
_CONVERSIONS = (
    "convert-scf-to-cf{allow-pattern-rollback=false}",
    "convert-func-to-llvm{use-bare-ptr-memref-call-conv}",
    "convert-to-llvm{filter-dialects=arith,cf,math,memref,ub,vector allow-pattern-rollback=false}",
    "reconcile-unrealized-casts",
)
#: LLVM takes quadratic time to optimize a call with more arguments, which it cannot improve.
_MOST_OPTIMIZED_ARGUMENTS = 128
_UNOPTIMIZED = "attributes {no_inline, optimize_none}"
_ON_POOL = """llvm.call @hlox_parallel(%unpack, %pointers, %tasks, %threads)
    : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()"""
_CLOCK = """
llvm.func @clock_gettime(i32, !llvm.ptr) -> i32
llvm.func internal @hlox.clock() -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %time = llvm.alloca %one x !llvm.array<2 x i64> : (i32) -> !llvm.ptr
  %status = llvm.call @clock_gettime(%one, %time) : (i32, !llvm.ptr) -> i32  // CLOCK_MONOTONIC
  %both = llvm.load %time : !llvm.ptr -> !llvm.array<2 x i64>
  %seconds = llvm.extractvalue %both[0] : !llvm.array<2 x i64>
  %nanoseconds = llvm.extractvalue %both[1] : !llvm.array<2 x i64>
  %billion = llvm.mlir.constant(1000000000 : i64) : i64
  %scaled = llvm.mul %seconds, %billion : i64
  %total = llvm.add %scaled, %nanoseconds : i64
  llvm.return %total : i64
}
"""


@module_pass("lower-to-llvm")
def lower_to_llvm(unit: Unit) -> None:
    """Lowers scheduled kernels to the LLVM dialect, and adds the entry point."""
    from mlir import ir
    from mlir.passmanager import PassManager

    from hlox_lowering import mlir_api
    from hlox_lowering.native.exits import Exits

    module = unit.module
    functions = {
        op.attributes["sym_name"].value: op
        for op in module.body
        if op.operation.name == "func.func"
    }
    counts = {name: len(op.type.inputs) for name, op in functions.items()}
    public = [name for name, op in functions.items() if "sym_visibility" not in op.attributes]
    launches = {
        name: _launch(name, counts[name], op.attributes)
        for name, op in functions.items()
        if "hlox.task" in op.attributes
    }
    definitions = dict(launches)
    if "hlox.clock" in functions:
        definitions["hlox.clock"] = _CLOCK
    forks = {name: op for name, op in functions.items() if "hlox.strands" in op.attributes}
    texts = [f"llvm.func @hlox_parallel({_pointers(2)}, i64, i64)"] if launches or forks else []
    work = {kernel.name: kernel.flops + kernel.bytes for kernel in unit.kernels}
    exits = Exits(functions, work, unit.options.threads)
    strands = [op.attributes["hlox.strands"].value for op in forks.values()]
    for (name, op), task in zip(forks.items(), strands, strict=True):
        polls = exits.mark_strands(name, op, functions[task])
        exits.definitions[name] = _launch_strands(name, counts[name] + 1, op.attributes, polls)
        if counts[name] > _MOST_OPTIMIZED_ARGUMENTS:
            _drop_idle_attributes(functions[task])
    for name in public:
        exits.mark(functions[name])
    definitions |= exits.definitions
    texts += definitions.values()
    if POLL_STRAND in definitions:
        texts.append(f"llvm.func @{CALL_STRANDS}({_pointers(3)}, i64, i64, {_pointers(2)}) -> i32")
    unit.sites = exits.sites
    if len(public) == 1:
        attributes = functions[public[0]].attributes
        if counts[public[0]] > _MOST_OPTIMIZED_ARGUMENTS:
            _drop_idle_attributes(functions[public[0]])
        attributes["sym_name"] = ir.StringAttr.get("program", module.context)
        attributes["llvm.linkage"] = ir.Attribute.parse("#llvm.linkage<internal>", module.context)
        texts.append(_entry_point(counts[public[0]] - 1))

    manager = PassManager.parse(f"builtin.module({','.join(_CONVERSIONS)})", module.context)
    manager.enable_verifier(False)
    mlir_api.run(manager, module, "in lower-to-llvm", unit.filename)
    for op in list(module.body):
        name = op.attributes["sym_name"].value
        if name in definitions:
            op.erase()
        elif name in (*public, "program", *strands):
            exits.finish(op)
    present = {op.attributes["sym_name"].value for op in module.body}
    additions = [ir.Module.parse("\n".join(texts), module.context)]
    for name, text in exits.outlined.items():
        from hlox_lowering.native import upstream  # Slow to import, and rarely needed.

        additions.append(upstream.lowered(text, name, module.context))
    for op in (op for addition in additions for op in addition.body):
        if (name := op.attributes["sym_name"].value) not in present:
            present.add(name)
            op.operation.clone(ir.InsertionPoint(module.body))


def _drop_idle_attributes(function: Any) -> None:
    """`noalias` says nothing of an array that is only passed on, and each takes linear time."""
    from mlir import ir

    none, attributes = ir.DictAttr.get({}, function.context), function.arg_attrs
    kept = [
        none if all(use.owner.operation.name == "func.call" for use in argument.uses) else own
        for argument, own in zip(function.arguments, attributes, strict=True)
    ]
    function.attributes["arg_attrs"] = ir.ArrayAttr.get(kept, function.context)


def _pointers(count: int) -> str:
    return ", ".join(["!llvm.ptr"] * count)


def _unpacking_call(
    callee: str,
    count: int,
    extra: dict[str, str],
    has_status: bool = False,
    first: dict[str, str] | None = None,
) -> str:
    """Calls `callee` on `first`, on the pointers in the array `%pointers`, and on `extra`."""
    lines = [
        f"%at{n} = llvm.getelementptr %pointers[{n}] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr\n"
        f"%p{n} = llvm.load %at{n} : !llvm.ptr -> !llvm.ptr"
        for n in range(count)
    ]
    arguments = {**(first or {}), **{f"%p{n}": "!llvm.ptr" for n in range(count)}, **extra}
    call = f"llvm.call @{callee}({', '.join(arguments)}) : ({', '.join(arguments.values())})"
    return "\n".join([*lines, f"%status = {call} -> i32" if has_status else f"{call} -> ()"])


def _entry_point(count: int) -> str:
    """calls.h declares it."""
    extra = dict.fromkeys(["%workspace", "%context"], "!llvm.ptr")
    attributes = _UNOPTIMIZED if count > _MOST_OPTIMIZED_ARGUMENTS else ""
    return f"""
llvm.func @program({_pointers(count + 2)}) -> i32
llvm.func @{ENTRY_POINT}(%pointers: !llvm.ptr, %workspace: !llvm.ptr, %context: !llvm.ptr) -> i32
{attributes} {{
{_unpacking_call("program", count, extra, has_status=True)}
llvm.return %status : i32
}}"""


def _launch(name: str, count: int, attributes: Any) -> str:
    """Defines a parallel kernel: it hands the pool its arguments and a task that unpacks them."""
    task = attributes["hlox.task"].value
    return f"""
llvm.func @{task}({_pointers(count)}, i64, i64)
llvm.func internal @{name}_unpack(%pointers: !llvm.ptr, %task: i64, %worker: i64) {_UNOPTIMIZED} {{
{_unpacking_call(task, count, {"%task": "i64", "%worker": "i64"})}
llvm.return
}}
llvm.func internal @{name}({_parameters(count)}) {_UNOPTIMIZED} {{
{_job(name, count, attributes)}
{_ON_POOL}
llvm.return
}}"""


def _launch_strands(name: str, count: int, attributes: Any, polls: bool) -> str:
    """The same for strands, whose last pointer is the context. It returns a status."""
    task = attributes["hlox.strands"].value
    unoptimized = _UNOPTIMIZED if count > _MOST_OPTIMIZED_ARGUMENTS else ""
    state, run = "", f"{_ON_POOL}\n%status = llvm.mlir.constant(0 : i32) : i32"
    if polls:
        state = f"llvm.mlir.global internal @{name}.brief(0 : i64) {{alignment = 8 : i64}} : i64"
        run = f"""
%parallel = llvm.mlir.addressof @hlox_parallel : !llvm.ptr
%brief = llvm.mlir.addressof @{name}.brief : !llvm.ptr
%status = llvm.call @{CALL_STRANDS}(%parallel, %unpack, %pointers, %tasks, %threads, %at{count - 1},
    %brief) : ({_pointers(3)}, i64, i64, {_pointers(2)}) -> i32"""
    return f"""
{state}
llvm.func @{task}(i64, {_pointers(count)}) -> i32
llvm.func internal @{name}_unpack(%pointers: !llvm.ptr, %task: i64, %worker: i64) {unoptimized} {{
{_unpacking_call(task, count, {}, has_status=True, first={"%task": "i64"})}
llvm.return
}}
llvm.func internal @{name}({_parameters(count)}) -> i32 {unoptimized} {{
{_job(name, count, attributes)}
{run}
llvm.return %status : i32
}}"""


def _parameters(count: int) -> str:
    return ", ".join(f"%p{n}: !llvm.ptr" for n in range(count))


def _job(name: str, count: int, attributes: Any) -> str:
    """Makes the operands of `_ON_POOL`."""
    stores = "\n".join(
        f"%at{n} = llvm.getelementptr %pointers[{n}] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr\n"
        f"llvm.store %p{n}, %at{n} : !llvm.ptr, !llvm.ptr"
        for n in range(count)
    )
    return f"""
%count = llvm.mlir.constant({count} : i32) : i32
%pointers = llvm.alloca %count x !llvm.ptr : (i32) -> !llvm.ptr
{stores}
%unpack = llvm.mlir.addressof @{name}_unpack : !llvm.ptr
%tasks = llvm.mlir.constant({attributes["hlox.tasks"].value} : i64) : i64
%threads = llvm.mlir.constant({attributes["hlox.threads"].value} : i64) : i64"""
