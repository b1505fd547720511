"""Small questions about the StableHLO modules that JAX makes."""

from collections.abc import Iterator
from typing import Any

from jaxlib.mlir import ir


def operations(root: Any) -> list[Any]:
    """The op and all those inside it, inner ones first."""
    found = []

    def visit(op: Any) -> Any:
        found.append(op)
        return ir.WalkResult.ADVANCE

    root.operation.walk(visit)
    return found


def body(op: Any) -> Any:
    return op.operation.regions[0].blocks[0]


def blocks(op: Any) -> Iterator[Any]:
    return (block for region in op.regions for block in region.blocks)


def attribute(op: Any, name: str, default: Any = None) -> Any:
    """The Python value of a string, a number or a flag."""
    attributes = op.operation.attributes
    return attributes[name].value if name in attributes else default


def functions(module: Any) -> dict[str, Any]:
    ops = (op.operation for op in body(module))
    return {attribute(op, "sym_name"): op for op in ops if op.name == "func.func"}


def callees(op: Any) -> list[str]:
    """The functions that this op names itself."""
    if op.name == "func.call":
        return [attribute(op, "callee")]
    if op.name == "stablehlo.composite":
        return [attribute(op, "decomposition")]
    if op.name == "stablehlo.custom_call" and "called_computations" in op.attributes:
        return [symbol.value for symbol in op.attributes["called_computations"]]
    return []


def reachable(op: Any, functions: dict[str, Any]) -> list[Any]:
    """`operations(op)`, with those of each function that it may call."""
    found, seen = operations(op), set[str]()
    for inner in found:  # The list grows as it is read.
        for name in set(callees(inner)) - seen:
            seen.add(name)
            found += operations(functions[name])
    return found


def returned(block: Any) -> list[Any]:
    return list(block.operations[len(block.operations) - 1].operands)


def inline(block: Any, call: Any) -> None:
    """Moves the block's ops to where the op that runs it stands, and erases that op."""
    for argument, operand in zip(block.arguments, call.operands, strict=True):
        argument.replace_all_uses_with(operand)
    for result, value in zip(call.results, returned(block), strict=True):
        result.replace_all_uses_with(value)
    for op in list(block)[:-1]:
        op.move_before(call)
    call.erase()


def attributes_of(op: Any) -> dict[str, Any]:
    return {name: op.operation.attributes[name] for name in op.operation.attributes}


def argument_attributes(function: Any) -> list[Any]:
    """A dictionary for each argument."""
    if "arg_attrs" in function.attributes:
        return list(function.attributes["arg_attrs"])
    return [{} for _ in body(function).arguments]
