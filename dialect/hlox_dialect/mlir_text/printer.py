"""Prints functions as MLIR. It needs no MLIR context."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from hlox_dialect.declaration import OPS, OpDef
from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.graph import Function, Node
from hlox_dialect.mlir_text.dense import print_dense
from hlox_dialect.shape import Shape

#: IRDL gives a variadic group one type, so operands of mixed types go through this as one tuple.
PACK = "builtin.unrealized_conversion_cast"
#: An attribute of the entry: for each alias, a result or -1 for any, then an argument.
ALIASES = "hlox.aliases"
_ESCAPED = re.compile(rb"[^ !#-\[\]-~]")
_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)


def print_functions(
    functions: Sequence[Function], *, locations: bool = False, aliases: Sequence[int] = ()
) -> str:
    """A module of these public functions and, as private ones, all that they call.

    `aliases` are those of the first.
    """
    printer = _Printer(locations)
    for function in functions:
        printer.symbol(function)
    public = len(printer.symbols.functions)
    # Printing a function queues its callees.
    for number, function in enumerate(printer.symbols.functions):
        printer.function(function, "" if number < public else "private ", () if number else aliases)
    return "\n".join(["module {", *printer.lines, "}", ""])


@lru_cache(maxsize=1024)
def print_type(shape: Shape) -> str:
    if shape.is_tuple:
        return f"tuple<{', '.join(map(print_type, shape.elements))}>"
    if shape.is_token:
        return "!hlo.token"
    sizes = "".join("?x" if a in shape.dynamic_axes else f"{n}x" for a, n in enumerate(shape.dims))
    bounds = [shape.dims[axis] for axis in shape.dynamic_axes]
    encoding = f", {{bounds = {_array(bounds)}}}" if bounds else ""
    return f"tensor<{sizes}{shape.element_type.mlir}{encoding}>"


def _array(values: Sequence[int]) -> str:
    return f"array<i64: {', '.join(map(str, values))}>" if values else "array<i64>"


def text_bytes(text: str) -> bytes:
    """UTF-8, in which the surrogates that stand for other bytes are those bytes again."""
    return re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", text).encode(errors="surrogateescape")


def quoted(text: str) -> str:
    """An MLIR string literal."""
    data = _ESCAPED.sub(lambda byte: b"\\%02X" % byte[0][0], text_bytes(text))
    return f'"{data.decode()}"'


def _types(nodes: Sequence[Node]) -> str:
    return ", ".join(print_type(node.shape) for node in nodes)


def spreads(root: Node) -> bool:
    """Whether a function returns the operands of this root, rather than the root."""
    return root.op == "tuple" and len(root.operands) != 1


def shown_attributes(op: OpDef, attrs: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not at their defaults."""
    declared = op.attributes
    return {
        key: value
        for key, value in attrs.items()
        if declared[key].default is declared[key].empty or value != declared[key].default
    }


class SymbolNames:
    """Gives each function of a module a name of its own."""

    def __init__(self) -> None:
        self.functions: list[Function] = []
        self._names: dict[Function, str] = {}
        self._taken: set[str] = set()

    def name_of(self, function: Function) -> str:
        if function not in self._names:
            self._names[function] = self.reserve(function.name)
            self.functions.append(function)
        return self._names[function]

    def reserve(self, wanted: str) -> str:
        name = wanted.encode(errors="replace").decode() or "unnamed"
        while name in self._taken:
            name = f"{name}_{len(self._taken)}"
        self._taken.add(name)
        return name


class _Printer:
    def __init__(self, locations: bool) -> None:
        self.lines: list[str] = []
        self.symbols = SymbolNames()
        self._locations = locations

    def symbol(self, function: Function) -> str:
        name = self.symbols.name_of(function)
        return f"@{name if _BARE_NAME.fullmatch(name) else quoted(name)}"

    def function(self, function: Function, visibility: str, aliases: Sequence[int]) -> None:
        root = function.root
        spread = spreads(root)
        results = root.operands if spread else (root,)
        names = {x: f"%arg{number}" for number, x in enumerate(function.parameters)}
        arguments = ", ".join(f"{names[x]}: {_types([x])}{self._location(x)}" for x in names)
        returned = f"({_types(results)})" if spread else _types(results)
        arrow = f" -> {returned}" if results else ""
        tail = f"{arrow} attributes {{{ALIASES} = {_array(aliases)}}}" if aliases else arrow
        self.lines.append(f"  func.func {visibility}{self.symbol(function)}({arguments}){tail} {{")
        first_line = len(self.lines)
        for node in function.nodes[len(names) : -1 if spread else None]:
            values, types = self._operands(node, names, f"%{len(self.lines) - first_line}")
            names[node] = f"%{len(self.lines) - first_line}"
            self.lines.append(
                f'    {names[node]} = "hlo.{node.op}"({values}){self._attributes(node)} : '
                f"({types}) -> {print_type(node.shape)}{self._location(node)}"
            )
        operands = f" {', '.join(names[x] for x in results)} : {_types(results)}" if results else ""
        self.lines += [f"    return{operands}{self._location(root) if spread else ''}", "  }"]

    def _operands(self, node: Node, names: dict[Node, str], pack: str) -> tuple[str, str]:
        """The operands' names and types. Mixed variadic ones are first packed, as `pack`."""
        op = OPS[node.op]
        values = [names[x] for x in node.operands]
        types = [print_type(x.shape) for x in node.operands]
        fixed = op.fixed_operands
        if len(set(types[fixed:])) > 1:
            mixed = ", ".join(types[fixed:])
            self.lines.append(
                f"    {pack} = {PACK} {', '.join(values[fixed:])} : {mixed} to tuple<{mixed}>"
            )
            values[fixed:], types[fixed:] = [pack], [f"tuple<{mixed}>"]
        return ", ".join(values), ", ".join(types)

    def _attributes(self, node: Node) -> str:
        shown = shown_attributes(OPS[node.op], node.attrs)
        return f" {self._attribute(shown)}" if shown else ""

    def _attribute(self, value: Any) -> str:
        match value:
            case bool():
                return "true" if value else "false"
            case int():
                return f"{value} : i64"
            case str():
                return quoted(value)
            case ElementType():
                return value.mlir
            case Shape():
                return print_type(value)
            case Function():
                return self.symbol(value)
            case np.ndarray():
                shape = Shape.array(element_type(value.dtype), value.shape)
                return f"dense<{print_dense(value)}> : {print_type(shape)}"
            case dict():
                fields = (f"{key} = {self._attribute(value[key])}" for key in sorted(value))
                return f"{{{', '.join(fields)}}}"
            case [Function(), *_]:
                return f"[{', '.join(map(self.symbol, value))}]"
        return self._attribute(value._asdict()) if hasattr(value, "_asdict") else _array(value)

    def _location(self, node: Node) -> str:
        if not self._locations:
            return ""
        at = node.location
        place = f"{quoted(at.file)}:{at.line}:{at.column}" if at else "unknown"
        return f" loc({quoted(node.name)}({place}))" if node.name else f" loc({place})"
