"""The C types of an entry's parameters, one by one and as structs shaped like the user's trees."""

import textwrap
from collections.abc import Sequence

from hlox._export.names import Path, flat_name
from hlox._export.signature import Parameter
from hlox_dialect.element_types import F32, F64, PRED, ElementType


def c_type(type: ElementType) -> tuple[str, str]:
    """C's type for the elements, and a note if C has none that means the same."""
    if type.is_complex:
        return c_type(type.real)[0], " as pairs of real and imaginary parts"
    if type in (PRED, F32, F64):
        return {PRED: "bool", F32: "float", F64: "double"}[type], ""
    if type.bits < 8:
        return "uint8_t", f" in the low {type.bits} bits of each byte"
    if type.is_float:
        return f"uint{type.bits}_t", " as raw bits"
    return f"{'u' * (type.kind == 'unsigned')}int{type.bits}_t", ""


def type_of(parameter: Parameter) -> str:
    """What goes before the parameter's name."""
    if parameter.size_of_axis is not None:
        return f"int32_t {'*' * parameter.is_result}"
    qualifier = "" if parameter.is_result else "const "
    return f"{qualifier}{c_type(parameter.array.element_type)[0]} *"


class Struct:
    """A list of like things is an array, and any other branch of the tree a struct."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self._arrays: set[Path] = set()
        self.type = self._struct(self._children(parameters, 0))

    def member(self, parameter: Parameter) -> str:
        """What follows the `->` that reaches it."""
        path = parameter.path
        steps = (
            f"[{step}]" if path[:depth] in self._arrays else f".{flat_name((step,))}"
            for depth, step in enumerate(path)
        )
        return "".join(steps)[1:]

    def _declaration(self, parameters: Sequence[Parameter], depth: int) -> tuple[str, str]:
        """What goes before and after the name of the branch that holds these parameters."""
        if len(parameters[0].path) == depth:
            return type_of(parameters[0]), ""
        children = self._children(parameters, depth)
        if children.keys() == set(range(len(children))) and len(set(children.values())) == 1:
            self._arrays.add(parameters[0].path[:depth])
            return children[0][0], f"[{len(children)}]{children[0][1]}"
        return f"{self._struct(children)} ", ""

    def _children(
        self, parameters: Sequence[Parameter], depth: int
    ) -> dict[str | int, tuple[str, str]]:
        groups: dict[str | int, list[Parameter]] = {}
        for parameter in parameters:
            groups.setdefault(parameter.path[depth], []).append(parameter)
        return {key: self._declaration(group, depth + 1) for key, group in groups.items()}

    def _struct(self, children: dict[str | int, tuple[str, str]]) -> str:
        members = [
            f"{type}{flat_name((key,))}{sizes};\n" for key, (type, sizes) in children.items()
        ]
        body = "".join(members) or "char unused; /* C has no empty structs. */\n"
        return f"struct {{\n{textwrap.indent(body, '  ')}}}"
