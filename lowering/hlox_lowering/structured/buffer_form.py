"""Checks that linalg on memrefs, which someone else may have changed, is what the reader assumes.

The reader trusts its input, for speed. On tensors it only ever sees what `lower-to-linalg` wrote.
"""

from collections.abc import Iterator
from typing import Any

from mlir import ir

from hlox_dialect.errors import Location, Unimplemented
from hlox_dialect.mlir_text.parser import read_location

_STATEMENTS = ("linalg.generic", "func.call", "scf.while", "scf.index_switch")
_PLAIN = ("ub.poison", "func.return", "scf.yield", "linalg.yield", "linalg.index", "arith.constant")


def check_buffer_form(module: ir.Module, filename: str) -> None:
    for op, fault in _faults(module.body):
        place = read_location(op.location, filename)[0] or Location(filename, 1, 1)
        raise Unimplemented(
            f"'{op.name}' op {fault}: on memrefs, only the form that --bufferize writes can be "
            "scheduled. Run other passes on tensors, before it",
            place,
        )


def _faults(block: ir.Block) -> Iterator[tuple[ir.Operation, str]]:
    #: A scalar is computed where it is used, so what it loads must not have been written since.
    fresh: set[ir.Value] = set()
    stale: set[ir.Value] = set()
    for op in (view.operation for view in block):
        used = set(_used(op))
        if fault := "uses a value that was loaded earlier" if used & stale else _fault(op):
            yield op, fault
        if op.name in _STATEMENTS and op.parent.name != "linalg.generic":
            stale |= fresh
        elif op.name == "memref.load" or used & fresh:
            fresh.update(op.results)
        for region in op.regions:
            for inner in region.blocks:
                yield from _faults(inner)


def _used(op: ir.Operation) -> Iterator[ir.Value]:
    yield from op.operands
    for view in (view for region in op.regions for block in region for view in block):
        yield from _used(view.operation)


def _maker(value: ir.Value) -> str:
    return value.owner.operation.name if isinstance(value, ir.OpResult) else ""


def _users(value: ir.Value) -> list[str]:
    return sorted(use.owner.operation.name for use in value.uses)


def _is_array(value: ir.Value) -> bool:
    type = value.type
    is_flat = isinstance(type, ir.MemRefType) and type.rank == 1 and type.has_static_shape
    return is_flat and "strided" not in str(type) and _maker(value) != "memref.reinterpret_cast"


def _fault(op: Any) -> str | None:
    operands = list(op.operands)
    match op.name:
        case "memref.global":
            return None if "constant" in op.attributes else "is not constant"
        case "func.func":
            return None if len(op.regions[0].blocks) <= 1 else "has several blocks"
        case "memref.alloc" | "memref.get_global":
            return None if _is_array(op.result) else "is no flat array"
        case "memref.load":
            return None if _is_array(operands[0]) else "reads no flat array"
        case "memref.reinterpret_cast":
            is_plain = _is_array(operands[0]) and not any(
                list(op.opview.sizes) + list(op.opview.strides)
            )
            return None if is_plain else "is no static part of a flat array"
        case "linalg.fill":
            is_start = _users(operands[1]) == ["linalg.fill", "linalg.generic"]
            return None if is_start else "does not start one reduction"
        case "linalg.generic":
            return _generic_fault(op)
        case "func.call":
            is_routine = "hlox.routine" in op.attributes and all(map(_is_array, operands))
            is_reducer = op.parent.name == "linalg.generic" and "hlox.routine" not in op.attributes
            is_last = all(_users(result) == ["linalg.yield"] for result in op.results)
            return None if is_routine or (is_reducer and is_last) else "is no routine or reducer"
        case "scf.while" | "scf.condition":
            return None if len(operands) == (op.name == "scf.condition") else "carries values"
        case "scf.index_switch":
            cases = list(op.attributes["cases"])
            is_plain = cases == list(range(len(cases))) and not len(op.results)
            return None if is_plain else "has results, or cases that do not count from 0"
    if op.name in _PLAIN:
        return None
    if not op.name.startswith(("arith.", "math.")) or len(op.results) != 1:
        return "is unknown here"
    return _index_fault(op) if isinstance(op.result.type, ir.IndexType) else None


def _index_fault(op: Any) -> str | None:
    last = op.operands[len(op.operands) - 1]
    bound = last.owner.attributes["value"].value if _maker(last) == "arith.constant" else None
    is_known = {
        "arith.addi": True,
        "arith.muli": bound is not None,
        **dict.fromkeys(("arith.divui", "arith.remui"), bound is not None and bound > 0),
        "arith.index_cast": set(_users(op.result)) <= {"arith.maxsi"},
        "arith.index_castui": "hlox.greatest" in op.attributes,
        "arith.maxsi": bound == 0 and set(_users(op.result)) <= {"arith.minsi"},
        "arith.minsi": bound is not None and bound >= 0 and _maker(op.operands[0]) == "arith.maxsi",
    }
    return None if is_known.get(op.name) else "is not the index arithmetic that hlox writes"


def _generic_fault(op: Any) -> str | None:
    ins, outs = list(op.opview.inputs), list(op.opview.outputs)
    maps = [[str(x) for x in map.value.results] for map in op.attributes["indexing_maps"]]
    kinds = ["reduction" in str(kind) for kind in op.attributes["iterator_types"]]
    loops = [f"d{loop}" for loop in range(len(kinds))]
    is_reduction, parallel = any(kinds), loops[: kinds.count(False)]
    if kinds != sorted(kinds) or any(map != parallel for map in maps[len(ins) :]):
        return "does not write one element at each point of its first loops"
    if not all(_is_array(x) or _maker(x) == "ub.poison" for x in ins) or not all(
        x in (*loops, "0") for map in maps for x in map
    ):
        return "does not read flat arrays along its loops"
    users = ["linalg.fill"] * is_reduction + ["linalg.generic"]
    if not outs or any(
        _maker(x) != "memref.reinterpret_cast" or set(_users(x)) != set(users) for x in outs
    ):
        return "does not write parts of flat arrays, which are filled first for a reduction"
    if len({(x.type.layout, *x.owner.opview.offsets) for x in outs}) > 1:
        return "writes its results at different places"
    block = op.regions[0].blocks[0]
    totals, (*body, terminator) = list(block.arguments)[len(ins) :], list(block)
    is_combined = is_reduction and bool(body) and body[-1].operation.name == "func.call"
    if is_combined and list(body[-1].results) == list(terminator.operands):
        if list(body[-1].operands)[: len(outs)] == totals:
            return None if all(len(_users(x)) == 1 for x in totals) else "reads a total twice"
    elif not is_reduction and not any(map(_users, totals)):
        return None
    return "does not leave its results to one call of a reducer"
