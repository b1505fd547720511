"""Ops that have no equivalent in `hlo` move into a function of their own, for MLIR to lower.

The graph holds that function as the text of a custom call, so the rest of the program is still
fused and scheduled around it.
"""

import warnings
from collections.abc import Sequence

from mlir import ir
from mlir.dialects import arith, bufferization, func, tensor

from hlox_dialect import ops
from hlox_dialect.call_sites import UPSTREAM_TARGET
from hlox_dialect.dry_run import dry_run
from hlox_dialect.element_types import S32
from hlox_dialect.errors import Error, Location, Remark, Unimplemented
from hlox_dialect.graph import current_location
from hlox_dialect.mlir_text.dense import print_dense
from hlox_dialect.mlir_text.parser import read_location
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.linalg_import.control import assertion_message, callee_body
from hlox_lowering.linalg_import.importer import Importer, is_global
from hlox_lowering.linalg_import.rules import RULES, Unschedulable
from hlox_lowering.linalg_import.scope import free_values, nested_ops
from hlox_lowering.native import upstream
from hlox_lowering.native.translation import translate
from hlox_lowering.native.upstream.failures import (
    ENTRY,
    FAILED,
    FIRST_CHECK,
    Failures,
    fail_unless,
)

#: The attributes that may hold a constant's value.
_VALUES = {"arith.constant": "value", "memref.global": "initial_value"}


def fall_back(importer: Importer, remaining: list[ir.Operation], reason: Unschedulable) -> int:
    """Takes the first op, and as many more as it takes for only static values to be left."""
    run: list[ir.Operation] = []
    inside: set[ir.Operation] = set()
    needed: set[ir.Operation] = set()
    for op in remaining:
        run.append(op)
        inside.update(nested_ops(op))
        unknown = (x for x in op.results if importer.known_shape(x) is None)
        needed.update(use.owner.operation for x in unknown for use in x.uses)
        if needed <= inside:
            break
    made = (x for op in run for x in op.results)
    outputs = [x for x in made if any(use.owner.operation not in inside for use in x.uses)]
    importer.bind(outputs, outlined(importer, run, outputs, f"'{run[0].name}' op {reason}"))
    return len(run)


def outlined(
    importer: Importer, run: Sequence[ir.Operation], outputs: Sequence[ir.Value], why: str
) -> list[Tensor]:
    """The values of `outputs`, from a call that runs these ops."""
    place = current_location.get() or Location(importer.source.filename, 1, 1)
    inputs = [value for value in free_values(run) if not _is_scalar_constant(value)]
    with importer.source.module.context, ir.Location.unknown():
        module = _Outliner(importer, place)
        module.define_entry(run, inputs, outputs)
        text = module.text()
    checks = Failures(importer.source.filename)
    try:
        dry_run(lambda: translate(upstream.lowered(text, "trial")), "MLIR's lowering", place)
        translate(upstream.lowered(text, "trial", failures=checks))
    except Error as error:
        raise Unimplemented(f"{why}, and {error.message}", place) from None
    remark = f"{why}; it runs as MLIR's plain loops, without vectors or threads"
    warnings.warn(Remark(remark, place), stacklevel=1)
    scope = importer.scope
    call = ops.custom_call(
        *(importer.value(value).node for value in inputs),
        target=UPSTREAM_TARGET,
        shape=Shape.tuple_of([*map(importer.shape, outputs), Shape.array(S32)]),
        kind="upstream",
        config=text,
        # It must wait for any assertions, which may be all that ensures its end.
        has_side_effect=scope.is_sound() is not None,
    )
    if call.has_effects:
        importer.add_effect(call)
    *values, failure = map(Tensor, results(call))
    for number, message in enumerate(module.messages, 1):
        scope.require(failure != number, message)
    for count, (where, meaning) in enumerate(checks.found):
        scope.require(failure != FIRST_CHECK - count, f"{where or place}: {meaning}")
    return values


def _is_scalar_constant(value: ir.Value) -> bool:
    is_constant = isinstance(value, ir.OpResult) and value.owner.operation.name == "arith.constant"
    return is_constant and not isinstance(value.type, ir.ShapedType)


def _buffer_type(type: ir.Type) -> ir.Type:
    is_shaped = isinstance(type, ir.ShapedType)
    return ir.MemRefType.get(*((type.shape, type.element_type) if is_shaped else ([], type)))


class _Outliner:
    """A module in the form that `upstream.lowered` takes."""

    def __init__(self, importer: Importer, place: Location) -> None:
        self.importer, self.place = importer, place
        self.module = ir.Module.create()
        self.messages: list[str] = []
        self.i32 = ir.IntegerType.get_signless(32)
        self.symbols: set[str] = set()

    def define_entry(
        self, run: Sequence[ir.Operation], inputs: Sequence[ir.Value], outputs: Sequence[ir.Value]
    ) -> None:
        types = [_buffer_type(type) for type in (*(x.type for x in (*inputs, *outputs)), self.i32)]
        with ir.InsertionPoint(self.module.body):
            func.FuncOp(FAILED, ([self.i32], []), visibility="private")
            block = func.FuncOp(ENTRY, (types, [])).add_entry_block()
        with ir.InsertionPoint(block):
            new = dict(zip(inputs, map(_read, inputs, block.arguments), strict=False))
            for value in filter(_is_scalar_constant, free_values(run)):
                new[value] = value.owner.operation.clone().result
            copies = [op.clone().operation for op in run]
            for old, copy in zip(run, copies, strict=True):
                new.update(zip(old.results, copy.results, strict=True))
            for op in (op for copy in copies for op in nested_ops(copy)):
                for number, operand in enumerate(op.operands):
                    op.operands[number] = new.get(operand, operand)
            for value, buffer in zip(outputs, list(block.arguments)[len(inputs) :], strict=False):
                _write(new[value], buffer)
            func.ReturnOp([])
        while copies:
            for op in list(nested_ops(copies.pop())):
                copies += self._complete(op)

    def _complete(self, op: ir.Operation) -> list[ir.Operation]:
        """Makes the op independent of the source module. Gives the definitions that this added."""
        name, importer = op.name, self.importer
        if name != "func.func":
            with importer.at(op):
                importer.check_attributes(op)
        if name.startswith(("llvm.", "hlo.")):
            raise Unimplemented(f"'{name}' op is not one of linalg on tensors", self._place(op))
        if name == "cf.assert":
            self._replace_assertion(op)
        elif name == "arith.constant" and isinstance(op.result.type, ir.RankedTensorType):
            if "dense_resource<" in op.get_asm(use_local_scope=True, assume_verified=True):
                self._inline_value(op, op)
        elif name in ("func.call", "func.constant", "memref.get_global"):
            key = {"func.call": "callee", "func.constant": "value"}.get(name, "name")
            if (symbol := op.attributes[key].value) not in self.symbols:
                self.symbols.add(symbol)
                copy = importer.symbols[symbol].clone(ir.InsertionPoint(self.module.body)).operation
                copy.attributes["sym_visibility"] = ir.StringAttr.get("private")
                if name == "memref.get_global":
                    self._inline_value(op, copy)
                else:
                    callee_body(importer, symbol)
                return [copy]
        return []

    def _inline_value(self, op: ir.Operation, holder: ir.Operation) -> None:
        try:
            value = RULES[op.name](self.importer, op)
        except Unschedulable:
            return
        assert isinstance(value, Tensor)
        source = value.node.operands[0] if value.node.op == "broadcast" else value.node
        type = ir.RankedTensorType.get(op.result.type.shape, op.result.type.element_type)
        text = f"dense<{print_dense(source.attrs['value'])}> : {type}"
        holder.attributes[_VALUES[holder.name]] = ir.Attribute.parse(text)

    def _replace_assertion(self, op: ir.Operation) -> None:
        """MLIR's own would end the process."""
        self.messages.append(assertion_message(op, self._place(op)))
        with ir.InsertionPoint(op):
            fail_unless(op.operands[0], arith.constant(self.i32, len(self.messages)))
        op.erase()

    def _place(self, op: ir.Operation) -> Location:
        return read_location(op.location, self.importer.source.filename)[0] or self.place

    def text(self) -> str:
        return self.module.operation.get_asm(enable_debug_info=True)


def _read(like: ir.Value, buffer: ir.Value) -> ir.Value:
    if is_global(like):
        return buffer
    type = ir.RankedTensorType.get(buffer.type.shape, buffer.type.element_type)
    whole = bufferization.ToTensorOp(type, buffer, restrict=True).result
    return whole if isinstance(like.type, ir.ShapedType) else tensor.ExtractOp(whole, []).result


def _write(value: ir.Value, buffer: ir.Value) -> None:
    type = ir.RankedTensorType.get(buffer.type.shape, buffer.type.element_type)
    if isinstance(value.type, ir.MemRefType):
        value = bufferization.ToTensorOp(type, value, restrict=True).result
    elif not isinstance(value.type, ir.ShapedType):
        value = tensor.FromElementsOp(type, [value]).result
    bufferization.MaterializeInDestinationOp(None, value, buffer, writable=True)
