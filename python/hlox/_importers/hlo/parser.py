"""The grammar of HLO text: modules, computations, instructions and attribute lists."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from hlox._aliasing import Alias, with_aliases
from hlox._computation import Computation
from hlox._importers.hlo.aliases import ALIAS_KEYS, read_aliases
from hlox._importers.hlo.constants import read_constant
from hlox._importers.hlo.dropped import DROPPED_FROM_MODULES
from hlox._importers.hlo.instruction import Instruction, is_compatible
from hlox._importers.hlo.rules import check_opcode, convert
from hlox._importers.hlo.scanner import GAP, NAME, STRING, Scanner, token
from hlox_dialect import ops
from hlox_dialect.effects import keep_effects
from hlox_dialect.errors import Error, InvalidArgument, Location, ResourceExhausted
from hlox_dialect.graph import Function, Node, current_location
from hlox_dialect.isolation import garbage_put_off
from hlox_dialect.shape import Shape

#: How deep operands and computations may be written inside one another.
MAX_INLINE_DEPTH = 64

_MODULE = token(rf"HloModule\b{GAP}%?([\w.\-]++)")
_DEBUG_TABLE = token(r"(?:FileNames|FunctionNames|FileLocations|StackFrames)(?=\s)(?!\s*+[({])")
_DEBUG_ROW = token(rf"\d++\s*+(?:{STRING}|\{{[^{{}}]*+\}})")
_COMPUTATION = token(rf"(ENTRY(?![\w.\-]){GAP})?+%?({NAME})")
_DEFINITION = token(rf"(ROOT(?![\w.\-]){GAP})?+%?({NAME}){GAP}=")
_OPCODE = token(rf"([a-z][a-z0-9\-]*+){GAP}\(")
_NAME = token(rf"%?({NAME})")
_OPERAND = token(rf"%?({NAME})((?:#\d{{1,9}})*+){GAP}(?:,|(?=\)))")
_NUMBER = token(r"(\d{1,9})")
_ATTRIBUTE = token(rf",{GAP}({NAME}){GAP}=")
_WORD = token(rf"({STRING}|[\w.%+>\-]++)")
_CALLEE_KEYS = frozenset(
    [
        "to_apply",
        "calls",
        "condition",
        "body",
        "select",
        "scatter",
        "true_computation",
        "false_computation",
    ]
)
_CALLEE_LIST_KEYS = frozenset(("branch_computations", "called_computations"))


class _Value(NamedTuple):
    node: Node
    #: The shape as written, with its layout.
    shape: Shape


class _Signature(NamedTuple):
    """The module's entry_computation_layout."""

    parameters: Sequence[Shape]
    result: Shape
    location: Location

    def applied_to(self, entry: Function) -> Computation:
        own = [*(parameter.shape for parameter in entry.parameters), entry.root.shape]
        written = [*self.parameters, self.result]
        if len(own) != len(written) or not all(map(is_compatible, written, own)):
            raise InvalidArgument(
                f"entry_computation_layout is {_spelled(written)}, "
                f"but the entry computation is {_spelled(own)}",
                self.location,
            )
        *parameters, result = map(_with_layouts, own, written)
        return Computation(entry, parameters, result)


def _spelled(signature: Sequence[Shape]) -> str:
    return f"({', '.join(map(str, signature[:-1]))})->{signature[-1]}"


def _with_layouts(shape: Shape, written: Shape) -> Shape:
    if shape.is_tuple:
        return Shape.tuple_of(map(_with_layouts, shape.elements, written.elements))
    return shape.with_layout(written.layout) if shape.is_array else shape


class _Scope:
    def __init__(self) -> None:
        self.values: dict[str, _Value] = {}
        self.parameters: dict[int, _Value] = {}
        self.effects: list[Node] = []


def parse_hlo(text: str, filename: str, *, fill_elided: bool = False) -> Computation:
    return parse_module(Scanner(text, filename), fill_elided=fill_elided)


def parse_module(scanner: Scanner, *, fill_elided: bool = False) -> Computation:
    outer = current_location.set(None)
    try:
        with np.errstate(all="ignore"), garbage_put_off():
            return _Parser(scanner, fill_elided).module()
    except Error as error:
        raise type(error)(error.message, error.location or current_location.get()) from None
    finally:
        current_location.reset(outer)


class _Parser:
    def __init__(self, scanner: Scanner, fill_elided: bool) -> None:
        self.scanner = scanner
        self.fill_elided = fill_elided
        self.computations: dict[str, Computation] = {}
        self.aliases: list[Alias] = []
        self.aliases_location: Location | None = None
        self.serials = count()
        self.depth = 0

    def module(self) -> Computation:
        scanner = self.scanner
        name = signature = entry = last = None
        if header := scanner.take(_MODULE):
            name, signature = header[1], self.header()
        while scanner.take(_DEBUG_TABLE):
            while scanner.take(_DEBUG_ROW):
                pass
        while last is None or not scanner.at_end():
            location = scanner.location()
            is_entry, own_name = scanner.require(_COMPUTATION, "a computation").groups()
            if own_name in self.computations:
                raise InvalidArgument(f"computation '{own_name}' is defined twice", location)
            if is_entry and entry:
                raise InvalidArgument("a module can have only one ENTRY", location)
            last = self.computations[own_name] = self.computation(own_name)
            entry = last if is_entry else entry
        entry = entry or last
        function = Function(name or entry.name, entry._function.parameters, entry._function.root)
        if signature is None:
            signature = _Signature(entry.parameter_shapes, entry.result_shape, location)
        current_location.set(self.aliases_location)
        return with_aliases(signature.applied_to(function), self.aliases)

    def header(self) -> _Signature | None:
        """Reads the module's attributes, of which only layouts and aliases concern us."""
        scanner, signature = self.scanner, None
        while key := scanner.take(_ATTRIBUTE):
            location = scanner.location()
            if key[1] == "entry_computation_layout":
                scanner.expect("{")
                parameters = self.shape_list()
                scanner.expect("->")
                signature = _Signature(parameters, self.required_shape(), location)
                scanner.expect("}")
            elif key[1] in ALIAS_KEYS:
                self.aliases_location = self.aliases_location or location
                current_location.set(location)
                self.aliases += read_aliases(key[1], self.attribute_value())
            elif key[1] in DROPPED_FROM_MODULES:
                self.attribute_value()
            else:
                raise InvalidArgument(f"a module has no attribute '{key[1]}'", location)
        return signature

    def shape_list(self) -> list[Shape]:
        """Not a tuple shape, which would nest each of them one level deeper."""
        self.scanner.expect("(")
        shapes: list[Shape] = []
        while not self.scanner.accept(")"):
            if shapes:
                self.scanner.expect(",")
            shapes.append(self.required_shape())
        return shapes

    def required_shape(self) -> Shape:
        shape = self.scanner.shape()
        if shape is None:
            raise self.scanner.expected("a shape")
        return shape

    def computation(self, name: str) -> Computation:
        scanner, scope = self.scanner, _Scope()
        start = scanner.location()
        if scanner.at("("):
            scanner.group()
            scanner.expect("->")
            self.required_shape()
        scanner.expect("{")
        root = last = None
        while last is None or not scanner.accept("}"):
            location = scanner.location()
            is_root, own_name = scanner.require(_DEFINITION, "an instruction").groups()
            if own_name in scope.values:
                raise InvalidArgument(f"instruction '{own_name}' is defined twice", location)
            if is_root and root:
                raise InvalidArgument("a computation can have only one ROOT", location)
            current_location.set(location)
            last = scope.values[own_name] = self.instruction(scope, scanner.shape())
            last.node.name = last.node.name or own_name
            root = last if is_root else root
        root = root or last
        if not self.depth:
            Instruction("a computation", None, [], [], self.attributes()).check_all_used()
        for number in range(len(scope.parameters)):
            if number not in scope.parameters:
                raise InvalidArgument(f"computation '{name}' has no parameter {number}", start)
        parameters = [scope.parameters[number] for number in range(len(scope.parameters))]
        result = keep_effects(root.node, scope.effects)
        function = Function(name, tuple(value.node for value in parameters), result)
        return Computation(function, [value.shape for value in parameters], root.shape)

    def instruction(self, scope: _Scope, shape: Shape | None) -> _Value:
        """Reads from the opcode on."""
        scanner = self.scanner
        opcode = scanner.require(_OPCODE, "an opcode and '('")[1]
        if opcode in ("parameter", "constant"):
            if shape is None:
                raise InvalidArgument(f"a {opcode} needs a shape")
            value = self.parameter(scope, shape) if opcode == "parameter" else self.constant(shape)
            scanner.expect(")")
            Instruction(opcode, shape, [], [], self.attributes()).check_all_used()
            return value
        check_opcode(opcode)
        operands = []
        while not scanner.accept(")"):
            operands.append(self.operand(scope))
        instruction = Instruction(
            opcode,
            shape,
            [value.node for value in operands],
            [value.shape for value in operands],
            self.attributes(),
        )
        node = convert(instruction)
        if node.has_effects:
            scope.effects.append(node)
        return _Value(node, shape or node.shape)

    def parameter(self, scope: _Scope, shape: Shape) -> _Value:
        number = int(self.scanner.require(_NUMBER, "a parameter number")[1])
        if number in scope.parameters:
            raise InvalidArgument(f"parameter {number} is defined twice")
        node = ops.parameter(number=number, shape=shape.without_layout())
        scope.parameters[number] = _Value(node, shape)
        return scope.parameters[number]

    def constant(self, shape: Shape) -> _Value:
        return _Value(read_constant(self.scanner, shape, self.fill_elided), shape)

    def operand(self, scope: _Scope) -> _Value:
        scanner = self.scanner
        start, shape = scanner.position, None
        match = scanner.take(_OPERAND)
        if not match:
            shape = scanner.shape()
            match = scanner.take(_OPERAND)
        if not match:
            if not _OPCODE.match(scanner.text, scanner.position):
                scanner.take(_NAME)
                raise scanner.expected("an operand, ',' or ')'")
            with self.inline():
                value = self.instruction(scope, shape)
            scanner.accept(",")
            return value
        if match[1] not in scope.values:
            message = f"instruction '{match[1]}' is not defined before this use"
            raise InvalidArgument(message, scanner.location(match.start()))
        value = scope.values[match[1]]
        for index in map(int, match[2].split("#")[1:]):
            node = ops.get_tuple_element(value.node, index=index)
            value = _Value(node, value.shape.elements[index])
        if shape is not None and not is_compatible(shape, value.node.shape):
            message = f"operand '{match[1]}' is written as {shape}, but is {value.node.shape}"
            raise InvalidArgument(message, scanner.location(start))
        return value

    def attributes(self) -> dict[str, Any]:
        """Callees come back as functions, and all other values as their text."""
        scanner = self.scanner
        attributes: dict[str, Any] = {}
        while match := scanner.take(_ATTRIBUTE):
            key = match[1]
            if key in attributes:
                raise InvalidArgument(f"attribute '{key}' is given twice", scanner.location())
            if key in _CALLEE_KEYS:
                attributes[key] = self.callee()
            elif key in _CALLEE_LIST_KEYS:
                scanner.expect("{")
                callees = []
                while not scanner.accept("}"):
                    callees.append(self.callee())
                    scanner.accept(",")
                attributes[key] = tuple(callees)
            elif key == "literal":
                attributes[key] = self.literal()
            else:
                attributes[key] = self.attribute_value()
        return attributes

    def attribute_value(self) -> str:
        scanner = self.scanner
        if scanner.at("{"):
            return scanner.group()
        return scanner.require(_WORD, "an attribute's value")[1]

    def literal(self) -> str:
        """A shape and its value, or a tuple of those."""
        scanner = self.scanner
        shape = "" if scanner.at("(") else self.required_shape()
        return f"{shape} {scanner.group() if scanner.at('(') else self.attribute_value()}"

    def callee(self) -> Function:
        scanner = self.scanner
        if scanner.at("{"):
            with self.inline():
                return self.computation(f"inline.{next(self.serials)}")._function
        match = scanner.require(_NAME, "the name of a computation")
        if match[1] not in self.computations:
            raise InvalidArgument(
                f"computation '{match[1]}' is not defined before this use "
                "(and no computation can call itself)",
                scanner.location(match.start()),
            )
        return self.computations[match[1]]._function

    @contextmanager
    def inline(self) -> Iterator[None]:
        if self.depth == MAX_INLINE_DEPTH:
            message = f"instructions are nested more than {MAX_INLINE_DEPTH} deep"
            raise ResourceExhausted(message, self.scanner.location())
        outer = current_location.get()
        current_location.set(self.scanner.location())
        self.depth += 1
        yield
        self.depth -= 1
        current_location.set(outer)
