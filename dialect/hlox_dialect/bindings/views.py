"""An `OpView` class and a function for each op, generated from its declaration."""

import inspect
import keyword
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, ClassVar

from mlir import ir
from mlir.dialects._ods_common import _cext

from hlox_dialect import ops
from hlox_dialect.bindings import arguments
from hlox_dialect.bindings.attributes import AttributeWriter
from hlox_dialect.declaration import OPS, OpDef
from hlox_dialect.errors import InvalidArgument, Location
from hlox_dialect.graph import Node, located
from hlox_dialect.mlir_text.attributes import TypeReader
from hlox_dialect.mlir_text.parser import read_location
from hlox_dialect.mlir_text.printer import PACK


@_cext.register_dialect
class _Dialect(ir.Dialect):
    DIALECT_NAMESPACE = "hlo"


class HloOp(ir.OpView):
    """The base of the op classes. Making one runs its shape rule, which gives the result type."""

    OPERATION_NAME: ClassVar[str]
    DECLARATION: ClassVar[OpDef]
    _ODS_REGIONS = (0, True)

    def __init__(
        self,
        *operands: Any,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
        **attrs: Any,
    ) -> None:
        op, loc = self.DECLARATION, loc or _current(ir.Location)
        if loc is None or not loc.context.is_registered_operation(self.OPERATION_NAME):
            raise InvalidArgument(
                f"'{self.OPERATION_NAME}' op must be made under "
                "`with hlox.dialect.context(), ir.Location.unknown():`",
                _caller(),
            )
        where = read_location(loc, "-")[0] or _caller()
        if op is ops.parameter:
            raise InvalidArgument("'hlo.parameter' op is an argument of the function", where)
        ip = ip or _current(ir.InsertionPoint)
        with located(where):
            values = arguments.operand_values(op, operands, attrs, loc.context)
            node = arguments.checked_node(op, values, attrs, ip.block.owner if ip else None)
        self._create(node, values, AttributeWriter(loc.context), loc, ip)

    @classmethod
    def of_node(
        cls,
        node: Node,
        operands: Sequence[ir.Value],
        writer: AttributeWriter,
        ip: ir.InsertionPoint,
    ) -> "HloOp":
        """The op for a node, whose shape rule has already run."""
        view = cls.__new__(cls)
        view._create(node, operands, writer, writer.location(node.location, node.name), ip)
        return view

    def _create(
        self,
        node: Node,
        operands: Sequence[ir.Value],
        writer: AttributeWriter,
        loc: ir.Location,
        ip: ir.InsertionPoint | None,
    ) -> None:
        op, values = self.DECLARATION, list(operands)
        fixed = op.fixed_operands
        if len(values) > fixed + 1 and len({x.type for x in values[fixed:]}) > 1:
            mixed = ir.TupleType.get_tuple([x.type for x in values[fixed:]], writer.context)
            pack = ir.Operation.create(PACK, [mixed], values[fixed:], loc=loc, ip=ip)
            values[fixed:] = [pack.result]
        attributes = writer.attributes(op, node.attrs) if node.attrs else None
        super().__init__(
            self.OPERATION_NAME,
            self._ODS_REGIONS,
            results=[writer.type(node.shape)],
            operands=values,
            attributes=attributes,
            loc=loc,
            ip=ip,
        )

    def get(self, name: str) -> Any:
        """An attribute as a Python value: an int, a tuple, an array, a callee's name."""
        op, operation = self.DECLARATION, self.operation
        key = op.aliases.get(name, name)
        if key not in op.attributes:
            raise InvalidArgument(f"'{self.OPERATION_NAME}' op has no attribute '{name}'")
        if key not in operation.attributes:
            return op.attributes[key].default
        if op is ops.constant:
            return TypeReader().constant(operation)
        kind = op.attributes[key].annotation
        return TypeReader().attribute(operation.attributes[key], kind, str)


def _current(kind: Any) -> Any:
    with suppress(ValueError):
        return kind.current
    return None


def _caller() -> Location:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return Location(frame.f_code.co_filename, frame.f_lineno)


def _operand(position: int) -> property:
    return property(lambda view: view.operation.operands[position])


def _operands_from(position: int) -> property:
    def unpacked(view: HloOp) -> list[ir.Value]:
        values = list(view.operation.operands)[position:]
        if len(values) == 1 and isinstance(values[0].owner, ir.Operation | ir.OpView):
            maker = values[0].owner.operation
            return list(maker.operands) if maker.name == PACK else values
        return values

    return property(unpacked)


def _attribute(op: OpDef, key: str) -> property:
    def read(view: HloOp) -> ir.Attribute:
        if key in view.attributes:
            return view.attributes[key]
        return AttributeWriter(view.context).attribute(op.attributes[key].default)

    def write(view: HloOp, value: Any) -> None:
        if not isinstance(value, ir.Attribute):
            given = arguments.attribute_value(op, key, value, view.operation.parent)
            value = AttributeWriter(view.context).attribute(op.stored_form(key, given))
        view.attributes[key] = value

    return property(read, write)


def _signature(op: OpDef) -> inspect.Signature:
    places = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
        for name in ("loc", "ip")
    ]
    named = [p.replace(annotation=p.empty) for p in (*op.operands, *op.attributes.values())]
    return inspect.Signature([*named, *places])


@cache
def op_class(name: str) -> type[HloOp]:
    """The op's class, which parsed modules give too from now on."""
    op = OPS[name]
    members: dict[str, Any] = {}
    for position, operand in enumerate(op.operands):
        is_many = operand.kind is operand.VAR_POSITIONAL
        members[operand.name] = (_operands_from if is_many else _operand)(position)
    for spelling in (*op.attributes, *op.aliases):
        members[spelling] = _attribute(op, op.aliases.get(spelling, spelling))
    members = {key: member for key, member in members.items() if not hasattr(HloOp, key)}
    members.update(
        OPERATION_NAME=f"hlo.{name}",
        DECLARATION=op,
        __doc__=op.rule.__doc__,
        __module__="hlox.dialect",
        __signature__=_signature(op),
    )
    made = type(op.class_name, (HloOp,), members)
    return _cext.register_operation(_Dialect, replace=True)(made)


@cache
def op_function(name: str) -> Callable[..., ir.Value]:
    """The function that makes the op, and gives its result."""
    made = op_class(name)

    def make(*operands: Any, **attrs: Any) -> ir.Value:
        return made(*operands, **attrs).result

    make.__name__ = make.__qualname__ = f"{name}_" if keyword.iskeyword(name) else name
    make.__doc__, make.__module__ = made.__doc__, made.__module__
    make.__signature__ = _signature(OPS[name])  # type: ignore[attr-defined]
    return make


def register_classes() -> None:
    for name in OPS:
        op_class(name)
