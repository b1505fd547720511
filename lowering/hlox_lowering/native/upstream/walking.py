"""Walking a module that is being changed."""

from collections.abc import Iterator
from contextlib import contextmanager

from mlir import ir
from mlir.passmanager import PassManager


def all_ops(module: ir.Module | ir.Operation) -> list[ir.Operation]:
    """Each op comes after those in its regions."""
    found: list[ir.Operation] = []

    def visit(op: ir.Operation) -> ir.WalkResult:
        found.append(op)
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)
    return found[:-1]


def run_passes(module: ir.Module | ir.Operation, *passes: str) -> None:
    PassManager.parse(f"builtin.module({','.join(passes)})", module.context).run(module.operation)


def is_declaration(op: ir.Operation) -> bool:
    return op.name in ("func.func", "llvm.func") and not len(op.regions[0].blocks)


@contextmanager
def before(op: ir.Operation) -> Iterator[None]:
    """New ops go in front of this one, and have its location."""
    with ir.InsertionPoint(op), op.location:
        yield


def following(op: ir.Operation) -> ir.Operation:
    """The op after one that is no terminator."""
    return ir.InsertionPoint.after(op).ref_operation


def add_parameter(module: ir.Module, entry: str, position: int) -> dict[str, ir.Value]:
    """Hands a parameter of the entry on to all other functions. Gives its value in each."""
    functions = {
        op.attributes["sym_name"].value: op.opview
        for op in (view.operation for view in module.body)
        if op.name == "func.func" and not is_declaration(op)
    }
    values = {entry: functions.pop(entry).entry_block.arguments[position]}
    type = values[entry].type
    for name, function in functions.items():
        signature = ir.FunctionType.get([*function.type.inputs, type], function.type.results)
        function.attributes["function_type"] = ir.TypeAttr.get(signature)
        if "arg_attrs" in function.attributes:
            del function.attributes["arg_attrs"]
        values[name] = function.entry_block.add_argument(type, function.location)
    for op in all_ops(module):
        if op.name == "func.call" and op.attributes["callee"].value in functions:
            with before(op):
                call = ir.Operation.create(
                    op.name,
                    list(op.results.types),
                    [*op.operands, values[name_of_function(op)]],
                    {"callee": op.attributes["callee"]},
                )
            for old, new in zip(op.results, call.results, strict=True):
                old.replace_all_uses_with(new)
            op.erase()
    return values


def function_of(op: ir.Operation) -> ir.Operation:
    while op.name != "func.func":
        op = op.parent
    return op


def name_of_function(op: ir.Operation) -> str:
    return function_of(op).attributes["sym_name"].value
