"""How a run ends early, from any depth of calls, and gives its memory back.

Each function's last parameter is an i32 memref, for the number of the failure. It is the start of
a record that also holds the list of all blocks that are allocated.
"""

from math import prod

from mlir import ir
from mlir.dialects import arith, func, llvm, memref, scf

from hlox_dialect.errors import Location
from hlox_dialect.mlir_text.parser import read_location
from hlox_lowering.native.upstream.walking import (
    add_parameter,
    all_ops,
    before,
    following,
    is_declaration,
    name_of_function,
)

#: The function that is called from outside, and the one that ends the run with a number.
ENTRY, FAILED = "hlox.outlined", "hlox.failed"
#: A check's place, if it has one, and what its failure means.
Failure = tuple[Location | None, str]
#: The checks' numbers are negative, which leaves the others to the module's own assertions.
FIRST_CHECK = -1

# A block starts with the addresses of the blocks before and after it in a ring.
_MEMORY = """
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @hlox.allocate(%size: i64, %record: !llvm.ptr) -> !llvm.ptr {
  %links = llvm.mlir.constant(16 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %whole = llvm.add %size, %links : i64
  %block = llvm.call @malloc(%whole) : (i64) -> !llvm.ptr
  %failed = llvm.icmp "eq" %block, %null : !llvm.ptr
  llvm.cond_br %failed, ^none, ^link
^none:
  llvm.return %null : !llvm.ptr
^link:
  %ring = llvm.getelementptr %record[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %last = llvm.load %ring : !llvm.ptr -> !llvm.ptr
  llvm.call @hlox.link(%last, %block) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @hlox.link(%block, %ring) : (!llvm.ptr, !llvm.ptr) -> ()
  %start = llvm.getelementptr %block[2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  llvm.return %start : !llvm.ptr
}
llvm.func @hlox.link(%first: !llvm.ptr, %second: !llvm.ptr) {
  %next = llvm.getelementptr %first[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  llvm.store %second, %next : !llvm.ptr, !llvm.ptr
  llvm.store %first, %second : !llvm.ptr, !llvm.ptr
  llvm.return
}
llvm.func @hlox.release(%start: !llvm.ptr) {
  %block = llvm.getelementptr %start[-2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %next = llvm.getelementptr %start[-1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %first = llvm.load %block : !llvm.ptr -> !llvm.ptr
  %second = llvm.load %next : !llvm.ptr -> !llvm.ptr
  llvm.call @hlox.link(%first, %second) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.return
}"""


class Failures:
    """The checks of one module. `found[k]` has the number `FIRST_CHECK - k`."""

    def __init__(self, filename: str) -> None:
        self._filename = filename
        #: Whether the code calls functions of mlir-runner's libraries.
        self.calls_runner = False
        self._numbers: dict[Failure, int] = {}

    @property
    def found(self) -> list[Failure]:
        return list(self._numbers)

    def unless(self, holds: ir.Value, op: ir.Operation, meaning: str) -> None:
        """At the insertion point, ends the run unless the condition holds."""
        failure = read_location(op.location, self._filename)[0], meaning
        number = self._numbers.setdefault(failure, FIRST_CHECK - len(self._numbers))
        fail_unless(holds, arith.constant(ir.IntegerType.get_signless(32), number))


def fail_unless(holds: ir.Value, number: ir.Value) -> None:
    fails = arith.xori(holds, arith.constant(holds.type, 1))
    with ir.InsertionPoint(scf.IfOp(fails).then_block):
        func.CallOp([], FAILED, [number])
        scf.YieldOp([])


def pass_failures_on(module: ir.Module) -> None:
    """A function fails as soon as one that it calls has."""
    records = add_parameter(module, ENTRY, -1)
    for op in all_ops(module):
        if op.name == "func.call" and op.attributes["callee"].value in records:
            with before(following(op)):
                number = memref.load(records[name_of_function(op)], [])
                zero = arith.constant(number.type, 0)
                fail_unless(arith.cmpi(arith.CmpIPredicate.eq, number, zero), number)


def return_on_failure(module: ir.Module) -> None:
    """In the LLVM dialect, makes each call of `FAILED` a return, and lists what is allocated."""
    table = ir.SymbolTable(module.operation)
    calls = [op for op in all_ops(module) if op.name == "llvm.call"]
    returns = [op for op in all_ops(module) if op.name == "llvm.return"]
    types = {op.parent: value.type for op in returns for value in op.operands}
    for op in calls:
        if (callee := op.attributes["callee"].value) not in (FAILED, "malloc", "free"):
            continue
        # A memref of no axes is passed as two pointers and an offset.
        function = op.parent
        record = list(function.regions[0].blocks[0].arguments)[-2]
        if callee == "free":
            op.attributes["callee"] = ir.FlatSymbolRefAttr.get("hlox.release")
        elif callee == "malloc":
            with before(op):
                name = ir.FlatSymbolRefAttr.get("hlox.allocate")
                block = llvm.call(record.type, [op.operands[0], record], [], [], callee=name)
            op.result.replace_all_uses_with(block)
            op.erase()
        else:
            number, branch = op.operands[0], following(op)
            with before(op):
                llvm.StoreOp(number, record)
                llvm.ReturnOp(arg=llvm.mlir_zero(types[function]) if function in types else None)
            branch.erase()
            op.erase()
    for name in (FAILED, "malloc", "free"):
        if name in table:
            table.erase(table[name])
    memory = ir.Module.parse(_MEMORY)
    for view in memory.body:
        view.operation.clone(ir.InsertionPoint(module.body))


def wrap(module: ir.Module, name: str, types: list[ir.MemRefType]) -> None:
    """Makes the function `name` the module's only public symbol.

    It spells out each memref's descriptor: its pointer twice, its offset, sizes and strides.
    """
    for op in [view.operation for view in module.body]:
        if not is_declaration(op):
            old = op.attributes["sym_name"].value
            ir.SymbolTable.replace_all_symbol_uses(old, f"{name}.{old}", module.operation)
            ir.SymbolTable.set_symbol_name(op, f"{name}.{old}")
            op.attributes["linkage"] = ir.Attribute.parse("#llvm.linkage<internal>")
    numbers, arguments, last = {0, 3}, [], len(types) - 1
    for position, type in enumerate(types):
        dims = type.shape
        layout = (0, *dims, *(prod(dims[axis + 1 :]) for axis in range(len(dims))))
        numbers.update(layout)
        pointer = "%record" if position == last else f"%p{position}"
        arguments += [(pointer, "!llvm.ptr")] * 2 + [(f"%n{n}", "i64") for n in layout]
    parameters = "".join(f"%p{position}: !llvm.ptr, " for position in range(len(types)))
    constants = "\n".join(f"%n{n} = llvm.mlir.constant({n} : i64) : i64" for n in sorted(numbers))
    values, kinds = map(", ".join, zip(*arguments, strict=True))
    text = f"""
llvm.func internal @{name}({parameters}%context: !llvm.ptr) -> i32 {{
  {constants}
  %ok = llvm.mlir.constant(0 : i32) : i32
  %record = llvm.alloca %n3 x !llvm.ptr : (i64) -> !llvm.ptr
  %ring = llvm.getelementptr %record[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  llvm.store %ok, %record : i32, !llvm.ptr
  llvm.call @{name}.hlox.link(%ring, %ring) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @{name}.{ENTRY}({values}) : ({kinds}) -> ()
  %failure = llvm.load %record : !llvm.ptr -> i32
  llvm.store %failure, %p{last} : i32, !llvm.ptr
  llvm.br ^next
^next:
  %block = llvm.load %ring : !llvm.ptr -> !llvm.ptr
  %is_done = llvm.icmp "eq" %block, %ring : !llvm.ptr
  llvm.cond_br %is_done, ^done, ^release
^release:
  %start = llvm.getelementptr %block[2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  llvm.call @{name}.hlox.release(%start) : (!llvm.ptr) -> ()
  llvm.br ^next
^done:
  llvm.return %ok : i32
}}
llvm.func @{name}.{ENTRY}({kinds})
llvm.func @{name}.hlox.link(!llvm.ptr, !llvm.ptr)
llvm.func @{name}.hlox.release(!llvm.ptr)"""
    wrapper = ir.Module.parse(text)
    wrapper.body.operations[0].operation.clone(ir.InsertionPoint(module.body))
