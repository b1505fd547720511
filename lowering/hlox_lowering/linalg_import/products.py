"""Makes the products in hlox's own linalg plain to MLIR's passes."""

from mlir import ir

from hlox_lowering.native.upstream.walking import all_ops, before


def spell_out_sums(module: ir.Module) -> None:
    """hlox writes a reduction as a call of its reducer, in which MLIR sees no sum of products."""
    ops, symbols = all_ops(module), ir.SymbolTable(module.operation)
    sums = {op.attributes["sym_name"].value: add for op in ops if (add := _sum_in(op))}
    kept = {op.attributes["hlox.function"].value for op in ops if "hlox.function" in op.attributes}
    for call in [op for op in ops if op.name == "func.call"]:
        name = call.attributes["callee"].value
        if name not in sums or call.parent.name != "linalg.generic":
            kept.add(name)
            continue
        with before(call):
            made = ir.Operation.create(sums[name], [call.result.type], list(call.operands))
        call.result.replace_all_uses_with(made.result)
        call.erase()
    for name in sums.keys() - kept:
        symbols.erase(symbols[name])


def _sum_in(op: ir.Operation) -> str | None:
    """The name of the op, if this is a function of hlox's that only adds its two parameters."""
    if op.name != "func.func" or not op.attributes["sym_name"].value.startswith("hlox.scalar"):
        return None
    for block in op.regions[0].blocks:
        first, *rest = (view.operation for view in block)
        is_sum = first.name in ("arith.addf", "arith.addi") and len(rest) == 1
        if is_sum and [*first.operands, *rest[0].operands] == [*block.arguments, first.result]:
            return first.name
    return None
