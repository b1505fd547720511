"""The verifier: rebuilds a parsed module's functions, putting each op through its shape rule."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mlir import ir

from hlox_dialect import limits, ops
from hlox_dialect.declaration import OPS, OpDef
from hlox_dialect.effects import keep_effects
from hlox_dialect.errors import UNNAMED, Error, InvalidArgument, Location
from hlox_dialect.graph import Function, Node, located
from hlox_dialect.mlir_text.attributes import TypeReader
from hlox_dialect.mlir_text.parser import read_location, verify_module
from hlox_dialect.mlir_text.printer import ALIASES, PACK, print_type
from hlox_dialect.resources import Resources

#: Linalg may take these, where `hlo` has tensors of no axes.
_SCALARS = (ir.IntegerType, ir.IndexType, ir.FloatType)


def read_module(module: ir.Module, filename: str = UNNAMED) -> list[Function]:
    """The same as `read_functions`, for a module that Python has made or changed."""
    verify_module(module, filename)
    return read_functions(module, filename)


def read_functions(
    module: ir.Module, filename: str, resources: Resources | None = None
) -> list[Function]:
    """Verifies every function, and returns the public ones."""
    reader = _Reader(filename, resources)
    for view in module.body.operations:
        with reader.at(view.location):
            if view.operation.name != "func.func":
                raise InvalidArgument(f"expected func.func, got '{view.operation.name}'")
            reader.definitions[view.attributes["sym_name"].value] = view.operation
    functions = {name: reader.function(name) for name in reader.definitions}
    return [functions[name] for name, func in reader.definitions.items() if _is_public(func)]


def read_aliases(module: ir.Module, entry: str) -> tuple[tuple[int | None, int], ...]:
    """The pairs of a result and an argument that the entry states; None stands for any result."""
    attributes = ir.SymbolTable(module.operation)[entry].attributes
    stated = attributes[ALIASES] if ALIASES in attributes else None  # noqa: SIM401 (it has no get)
    numbers = list(stated) if isinstance(stated, ir.DenseI64ArrayAttr) else []
    results, arguments = numbers[::2], numbers[1::2]
    is_valid = len(results) == len(arguments) > 0 and min(results) >= -1 and min(arguments) >= 0
    if stated is not None and not is_valid:
        raise InvalidArgument(f"expected array<i64: result, argument, ...>, got {stated}")
    return tuple((None if r < 0 else r, a) for r, a in zip(results, arguments, strict=True))


def holds_only_hlo(module: ir.Module) -> bool:
    """Whether the module is for `read_functions`: it has an `hlo` op, or none of a later stage."""
    is_plain = True
    for func in module.body.operations:
        is_function = func.operation.name == "func.func"
        is_plain &= is_function and "hlox.signature" not in func.attributes
        for block in func.regions[0].blocks if is_function else ():
            is_plain &= not any(isinstance(x.type, _SCALARS) for x in block.arguments)
            for view in block.operations:
                if view.operation.name.startswith("hlo."):
                    return True
                is_plain &= view.operation.name in (PACK, "func.return")
    return is_plain


def _has_packs(operation: ir.Operation) -> bool:
    owners = (value.owner for value in operation.operands if isinstance(value, ir.OpResult))
    return any(owner.operation.name == PACK for owner in owners)


def _is_public(func: ir.Operation) -> bool:
    attributes = func.attributes
    return "sym_visibility" not in attributes or attributes["sym_visibility"].value == "public"


class _Reader:
    def __init__(self, filename: str, resources: Resources | None) -> None:
        self.definitions: dict[str, ir.Operation] = {}
        self._filename = filename
        self._types = TypeReader(resources)
        self._functions: dict[str, Function] = {}
        self._callers: list[str] = []

    @contextmanager
    def at(self, where: ir.Location) -> Iterator[str]:
        """Gives this location to the nodes and errors made inside, and yields its name."""
        location = Location(self._filename, 1, 1)
        try:
            found, name = read_location(where, self._filename)
            location = found or location
            with located(found):
                yield name
        except Error as error:
            raise type(error)(error.message, error.location or location) from None
        except (TypeError, ValueError, RuntimeError) as error:
            # The bindings raise these for complex dense attributes and for strings of other bytes.
            raise InvalidArgument(f"cannot read this op: {error}", location) from None

    def function(self, name: str) -> Function:
        if name in self._functions:
            return self._functions[name]
        if name not in self.definitions:
            raise InvalidArgument(f"there is no function @{name}")
        if name in self._callers:
            cycle = [*self._callers[self._callers.index(name) :], name]
            raise InvalidArgument(f"computations must not be recursive: @{' calls @'.join(cycle)}")
        self._callers.append(name)
        limits.check_computation_nesting(len(self._callers))
        with self.at(self.definitions[name].location):
            self._functions[name] = self._read_body(name, self.definitions[name].regions[0].blocks)
        self._callers.pop()
        return self._functions[name]

    def _read_body(self, name: str, blocks: ir.BlockList) -> Function:
        if len(blocks) != 1:
            raise InvalidArgument(f"@{name} must have a body of one block, got {len(blocks)}")
        # A pack stands for several operands, and any other value for one.
        values: dict[ir.Value | ir.Operation, list[Node]] = {}
        for number, argument in enumerate(blocks[0].arguments):
            with self.at(argument.location) as label:
                node = ops.parameter(number=number, shape=self._types.shape(argument.type))
                node.name = label
                values[argument] = [node]
        parameters = tuple(node for (node,) in values.values())
        for view in blocks[0].operations:
            operation = view.operation
            with self.at(operation.location) as label:
                operands = [node for value in operation.operands for node in values[value]]
                if operation.name == "func.return":
                    if _has_packs(operation):
                        raise InvalidArgument("cannot return a pack; make a tuple with hlo.tuple")
                    root = operands[0] if len(operands) == 1 else ops.tuple_(*operands)
                    root.name = root.name if len(operands) == 1 else label
                    nodes = (node for made in values.values() for node in made)
                    return Function(name, parameters, keep_effects(root, nodes))
                if operation.name == PACK:
                    self._check_pack(operation, operands)
                    values[operation.result] = operands
                elif operation.name == "func.call" and not _has_packs(operation):
                    callee = self.function(operation.attributes["callee"].value)
                    values[operation] = [call := ops.call(*operands, to_apply=callee)]
                    for index, result in enumerate(results := list(operation.results)):
                        is_whole = len(results) == 1
                        values[result] = [
                            call if is_whole else ops.get_tuple_element(call, index=index)
                        ]
                else:
                    node = self._read_op(operation, operands)
                    node.name = label
                    values[operation.result] = [node]
        raise InvalidArgument(f"@{name} must end in func.return")

    def _check_pack(self, operation: ir.Operation, operands: list[Node]) -> None:
        results = [self._types.shape(result.type) for result in operation.results]
        if _has_packs(operation) or results != [ops.tuple_(*operands).shape]:
            raise InvalidArgument(f"'{PACK}' op may only pack values into a tuple of their types")

    def _read_op(self, operation: ir.Operation, operands: list[Node]) -> Node:
        dialect, _, name = operation.name.partition(".")
        if dialect != "hlo" or name not in OPS:
            raise InvalidArgument(f"'{operation.name}' op is not in the hlo dialect")
        if name == "parameter":
            raise InvalidArgument("'hlo.parameter' op is written as an argument of the function")
        op = OPS[name]
        attrs = dict.fromkeys(operation.attributes)
        # Calling the op refuses attributes that it does not have.
        if attrs.keys() <= op.attributes.keys():
            attrs = {key: self._read_attribute(operation, op, key) for key in attrs}
        node = op(*operands, **attrs)
        if self._types.shape(operation.result.type) != node.shape:
            raise InvalidArgument(
                f"'hlo.{name}' op result type must be {print_type(node.shape)}, "
                f"got {operation.result.type}"
            )
        return node

    def _read_attribute(self, operation: ir.Operation, op: OpDef, key: str) -> Any:
        try:
            if op is ops.constant:
                return self._types.constant(operation)
            kind = op.attributes[key].annotation
            return self._types.attribute(operation.attributes[key], kind, self.function)
        except Error as error:
            if error.location:
                raise
            raise type(error)(f"'hlo.{op.name}' op attribute '{key}': {error.message}") from None
