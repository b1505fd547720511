"""Lets constants lie anywhere in memory, at addresses that are known only at run time."""

from hlox_lowering.passes import Unit, module_pass


@module_pass("load-constant-addresses")
def load_constant_addresses(unit: Unit) -> None:
    """In the LLVM dialect, makes each external constant's symbol stand for a pointer to it."""
    from mlir import ir
    from mlir.dialects import llvm

    functions = [op for op in unit.module.body if op.operation.name == "llvm.func"]
    for block in (block for function in functions for block in function.regions[0].blocks):
        for op in list(block):
            if op.operation.name != "llvm.mlir.addressof":
                continue
            if op.attributes["global_name"].value in unit.constants:
                with ir.InsertionPoint(op), op.location:
                    pointer = llvm.load(op.result.type, op.operation.clone().result)
                op.result.replace_all_uses_with(pointer)
                op.erase()
