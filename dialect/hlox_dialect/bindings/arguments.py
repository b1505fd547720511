"""From what users give an op's class, MLIR's objects or Python's, to a node that is verified."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mlir import ir

from hlox_dialect import ops
from hlox_dialect.aligned import frozen
from hlox_dialect.declaration import Functions, OpDef
from hlox_dialect.element_types import ElementType
from hlox_dialect.errors import Error, InvalidArgument
from hlox_dialect.graph import Function, Node, current_location
from hlox_dialect.mlir_text.attributes import TypeReader
from hlox_dialect.shape import Shape, as_shape


def _refusal(op: OpDef, problem: str) -> InvalidArgument:
    return InvalidArgument(f"'hlo.{op.name}' op {problem}", current_location.get())


def operand_values(
    op: OpDef, positional: Sequence[Any], named: dict[str, Any], context: ir.Context
) -> list[ir.Value]:
    """Takes the operands that were given by name out of `named`. A list stands for its members."""
    given = list(positional)
    if op is ops.constant and len(given) == 1 and "value" not in named:
        named["value"] = given.pop()
    for operand in op.operands[len(given) :]:
        if operand.name not in named:
            break
        given.append(named.pop(operand.name))
    values: list[ir.Value] = []
    for each in given:
        is_list = isinstance(each, list | tuple | ir.BlockArgumentList | ir.OpOperandList)
        for value in each if is_list else [each]:
            if isinstance(value, ir.OpView | ir.Operation) and len(value.results) == 1:
                value = value.result
            if not isinstance(value, ir.Value):
                raise _refusal(op, f"operand {len(values)} must be an ir.Value, got {value!r:.80}")
            if value.context is not context:
                raise _refusal(op, f"operand {len(values)} belongs to another context")
            values.append(value)
    return values


def checked_node(
    op: OpDef, operands: Sequence[ir.Value], attrs: dict[str, Any], parent: ir.Operation | None
) -> Node:
    """The op on stand-ins for the operands. Callees are looked up around `parent`."""
    types, values = TypeReader(), {}
    try:
        stand_ins = [ops.parameter(number=0, shape=types.shape(x.type)) for x in operands]
        for name, value in attrs.items():
            key = op.aliases.get(name, name)
            if key in values:
                raise InvalidArgument(f"is given the attribute '{key}' twice")
            values[key] = attribute_value(op, key, value, parent)
    except Error as error:
        raise _refusal(op, error.message) from None
    factors = {x.shape.element_type for x in stand_ins[:2] if x.shape.is_array}
    if "to" in op.attributes and len(op.operands) > 1 and len(factors) == 1:
        values.setdefault("to", factors.pop())  # A product has its factors' type.
    return op(*stand_ins, **values)


def attribute_value(op: OpDef, key: str, value: Any, parent: ir.Operation | None) -> Any:
    """The value as the declaration takes it, which refuses whatever is left unchanged here."""
    kind = op.attributes[key].annotation if key in op.attributes else None
    if kind is None:
        return value
    if op is ops.constant:
        return _array(value)
    if isinstance(value, ir.Type) and kind in (Shape, ElementType):
        value = ir.TypeAttr.get(value)
    if isinstance(value, ir.Attribute):
        return TypeReader().attribute(value, kind, lambda name: _callee(name, parent))
    if kind is Function:
        return _callee(value, parent)
    if kind == Functions and isinstance(value, list | tuple):
        return [_callee(each, parent) for each in value]
    if kind is Shape:
        return as_shape(value)
    if isinstance(value, dict) and set(value) == set(getattr(kind, "_fields", ())):
        return kind(**value)
    return value


def _array(value: Any) -> Any:
    if isinstance(value, ir.Attribute):
        return TypeReader().elements(value)
    if not hasattr(value, "dtype"):
        raise InvalidArgument(
            f"attribute 'value' must be an array or a NumPy scalar, got {value!r:.80}"
        )
    return frozen(np.asarray(value))


def _callee(given: Any, parent: ir.Operation | None) -> Function:
    """A function with the signature of a `func.func`, which is given as itself or by its name."""
    if isinstance(given, ir.FlatSymbolRefAttr):
        given = given.value
    given = getattr(given, "func_op", given)  # What `func.FuncOp.from_py_func` gives.
    if isinstance(given, str):
        module = parent.operation if parent else None
        while module is not None and module.name != "builtin.module":
            module = module.parent and module.parent.operation
        if module is None or given not in ir.SymbolTable(module):
            raise InvalidArgument(f"finds no function @{given} in its module; define that first")
        given = ir.SymbolTable(module)[given]
    if not isinstance(given, ir.OpView | ir.Operation) or given.operation.name != "func.func":
        raise InvalidArgument(f"must call a func.func or its name, got {given!r:.80}")
    types, signature = TypeReader(), given.attributes["function_type"].value
    taken = [ops.parameter(number=n, shape=types.shape(x)) for n, x in enumerate(signature.inputs)]
    results = [types.shape(x) for x in signature.results]
    root = ops.parameter(
        number=0, shape=results[0] if len(results) == 1 else Shape.tuple_of(results)
    )
    return Function(given.attributes["sym_name"].value, tuple(taken), root)
