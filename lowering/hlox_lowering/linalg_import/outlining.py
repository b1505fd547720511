"""Copies ops, with all that they refer to, into a module of the form that `upstream` lowers."""

from collections.abc import Mapping, Sequence

from mlir import ir
from mlir.dialects import arith, bufferization, func, memref, tensor, vector

from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import current_location
from hlox_dialect.mlir_text.dense import print_dense
from hlox_dialect.shape import Dims
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.linalg_import.control import assertion_message
from hlox_lowering.linalg_import.importer import Importer
from hlox_lowering.linalg_import.memory import Buffer, View
from hlox_lowering.linalg_import.printing import is_supplied
from hlox_lowering.linalg_import.rules import RULES, Unschedulable
from hlox_lowering.linalg_import.slices import as_index
from hlox_lowering.linalg_import.values import DYNAMIC
from hlox_lowering.linalg_import.walks import free_values, nested_ops
from hlox_lowering.native.upstream.failures import ENTRY, FAILED, Failure, fail_unless
from hlox_lowering.native.upstream.walking import add_parameter, all_ops, before, name_of_function


class Outline:
    """Its function takes `operands`, and gives the outputs and then the contents of `written`."""

    def __init__(
        self, importer: Importer, run: Sequence[ir.Operation], outputs: Mapping[ir.Value, Dims]
    ) -> None:
        self.operands: list[Tensor] = []
        self.written = importer.written_by(run)
        #: For each of those, the operand that it starts as.
        self.aliases: list[int] = []
        #: The failure that has each number, from 1 on.
        self.assertions: list[Failure] = []
        self._importer, self._module = importer, ir.Module.create()
        self._i32 = ir.IntegerType.get_signless(32)
        self._buffers: dict[Buffer, ir.Value] = {}
        self._symbols: set[str] = set()
        with ir.InsertionPoint(self._module.body):
            func.FuncOp(FAILED, ([self._i32], []), visibility="private")
            entry = func.FuncOp(ENTRY, ([], []))
        self._block = entry.add_entry_block()
        with ir.InsertionPoint(self._block):
            copies, globals_ = self._fill(run, outputs)
        inputs = [x.type for x in self._block.arguments]
        entry.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(inputs, []))
        while copies:
            for op in list(nested_ops(copies.pop())):
                with importer.at(op):
                    copies += self._complete(op)
        for symbol, buffer in globals_.items():
            self._replace_global(symbol, buffer)
        self.text = self._module.operation.get_asm(enable_debug_info=True)

    def _fill(
        self, run: Sequence[ir.Operation], outputs: Mapping[ir.Value, Dims]
    ) -> tuple[list[ir.Operation], dict[str, ir.Value]]:
        """Gives the copies of the ops, and the memory of each global that may be written."""
        importer, source = self._importer, self._importer.source
        views = {x: importer.meaning(x) for x in free_values(run)}
        globals_ = {
            symbol: importer.global_view(symbol) for symbol in source.written_globals_in(run)
        }
        types = {
            x.buffer: _element(value.type) for value, x in views.items() if isinstance(x, View)
        }
        for symbol, x in globals_.items():
            types[x.buffer] = source.symbols[symbol].attributes["type"].value.element_type
        for buffer, type in types.items():
            self._buffers[buffer] = self._operand(importer.contents_of(buffer), type)
        index = ir.IndexType.get()
        offsets = {
            value: memref.load(self._operand(as_index(x.offset), index), [])
            for value, x in views.items()
            if isinstance(x, View)
        }
        new = {value: self._tensor(value, x) for value, x in views.items() if isinstance(x, Tensor)}
        targets = [self._parameter(dims, _element(x.type)) for x, dims in outputs.items()]
        for buffer in self.written:
            self.aliases.append(ir.BlockArgument(self._buffers[buffer]).arg_number)
            self._buffers[buffer] = self._parameter(buffer.initial.dims, types[buffer])
        self._parameter((), self._i32)
        new |= {value: self._view(value.type, views[value], at) for value, at in offsets.items()}  # type: ignore[arg-type]
        copies = [op.clone().operation for op in run]
        for op, copy in zip(run, copies, strict=True):
            new.update(zip(op.results, copy.results, strict=True))
        for op in (op for copy in copies for op in nested_ops(copy)):
            for number, operand in enumerate(op.operands):
                op.operands[number] = new.get(operand, operand)
        for value, target in zip(outputs, targets, strict=True):
            _write(new[value], target)
        func.ReturnOp([])
        return copies, {symbol: self._buffers[x.buffer] for symbol, x in globals_.items()}

    def _parameter(self, dims: Dims, element: ir.Type) -> ir.Value:
        return self._block.add_argument(ir.MemRefType.get(dims, element), ir.Location.unknown())

    def _operand(self, x: Tensor, element: ir.Type) -> ir.Value:
        if x.shape != x.dims:
            raise Unimplemented("what hlox does not schedule needs fixed sizes, not bounded ones")
        self.operands.append(x)
        return self._parameter(x.dims, element)

    def _tensor(self, like: ir.Value, x: Tensor) -> ir.Value:
        is_shaped = isinstance(like.type, ir.ShapedType)
        if not is_shaped and isinstance(like, ir.OpResult) and like.owner.name == "arith.constant":
            return like.owner.operation.clone().result
        buffer = self._operand(x, element := _element(like.type))
        if isinstance(like.type, ir.VectorType):
            zeros = [arith.constant(ir.IndexType.get(), 0)] * x.rank
            return vector.load(like.type, buffer, zeros)
        if not is_shaped:
            return memref.load(buffer, [])
        type = ir.RankedTensorType.get(x.dims, element)
        return tensor.cast(like.type, bufferization.ToTensorOp(type, buffer, restrict=True).result)

    def _view(self, type: ir.Type, x: View, offset: ir.Value) -> ir.Value:
        """A stride that the type states may differ from ours, for an axis of size 1."""
        is_ranked = isinstance(type, ir.MemRefType)
        stated = type.get_strides_and_offset()[0] if is_ranked else x.strides
        strides = [own if n == DYNAMIC else n for n, own in zip(stated, x.strides, strict=True)]
        if not all(isinstance(n, int) for n in (*x.shape, *strides)):
            raise Unimplemented("what hlox does not schedule needs fixed sizes, not bounded ones")
        layout = ir.StridedLayoutAttr.get(DYNAMIC, strides)
        own = ir.MemRefType.get(x.shape, type.element_type, layout)
        made = memref.ReinterpretCastOp(
            own, self._buffers[x.buffer], [offset], [], [], [DYNAMIC], x.shape, strides
        )
        return memref.cast(type, made.result)

    def _complete(self, op: ir.Operation) -> list[ir.Operation]:
        """Makes the op independent of the source module. Gives the definitions that this added."""
        name, source = op.name, self._importer.source
        if name.startswith(("llvm.", "hlo.")) or not op.context.is_registered_operation(name):
            raise Unimplemented(f"'{name}' op is not one that MLIR can lower to loops")
        if name == "func.func":
            for key in set(op.attributes) - {"sym_name", "sym_visibility", "function_type"}:
                del op.attributes[key]
        for key in source.check_attributes(op, has_rule=False):
            del op.attributes[key]
        if name == "cf.assert":  # MLIR's own would end the process.
            self.assertions.append((current_location.get(), assertion_message(op)))
            with before(op):
                fail_unless(op.operands[0], arith.constant(self._i32, len(self.assertions)))
            op.erase()
        elif name == "arith.constant" and isinstance(op.result.type, ir.RankedTensorType):
            self._inline_resource(op, "value")
        elif name in ("func.call", "func.constant", "memref.get_global"):
            key = {"func.call": "callee", "func.constant": "value"}.get(name, "name")
            symbol = op.attributes[key].value
            if symbol not in self._symbols and symbol not in source.written_globals:
                self._symbols.add(symbol)
                copy = source.symbols[symbol].clone(ir.InsertionPoint(self._module.body)).operation
                copy.attributes["sym_visibility"] = ir.StringAttr.get("private")
                if name == "memref.get_global":
                    self._inline_resource(copy, "initial_value", symbol)
                elif not is_supplied(symbol):
                    source.body_of(symbol)
                return [copy]
        return []

    def _inline_resource(self, op: ir.Operation, key: str, symbol: str = "") -> None:
        """Spells out the value of a constant or a global, if it is held elsewhere."""
        text = op.get_asm(use_local_scope=True, assume_verified=True)
        if key in op.attributes and "dense_resource<" not in text:
            return
        try:
            importer = self._importer
            value = (
                importer.source.initial_value(symbol) if symbol else RULES[op.name](importer, op)
            )
        except Unschedulable as reason:
            raise Unimplemented(f"'{op.name}' op {reason} in a resource") from None
        held = op.attributes["type"].value if symbol else op.result.type
        type = ir.RankedTensorType.get(held.shape, held.element_type)
        op.attributes[key] = ir.Attribute.parse(
            f"dense<{print_dense(value.node.attrs['value'])}> : {type}"
        )

    def _replace_global(self, symbol: str, buffer: ir.Value) -> None:
        position = ir.BlockArgument(buffer).arg_number
        buffers = add_parameter(self._module, ENTRY, position)
        for op in all_ops(self._module):
            if op.name == "memref.get_global" and op.attributes["name"].value == symbol:
                op.result.replace_all_uses_with(buffers[name_of_function(op)])
                op.erase()


def _element(type: ir.Type) -> ir.Type:
    return type.element_type if isinstance(type, ir.ShapedType) else type


def _write(value: ir.Value, buffer: ir.Value) -> None:
    type = ir.RankedTensorType.get(buffer.type.shape, buffer.type.element_type)
    if isinstance(value.type, ir.MemRefType):
        memref.copy(value, buffer)
    elif not isinstance(value.type, ir.ShapedType):
        memref.store(value, buffer, [])
    else:
        bufferization.MaterializeInDestinationOp(
            None, tensor.cast(type, value), buffer, writable=True
        )
