"""An instruction of HLO or an op of StableHLO, on its way to becoming nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from hlox._importers.hlo.attributes import parse_boolean, parse_dims, parse_integer
from hlox._importers.hlo.dropped import DROPPED
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims, Shape

T = TypeVar("T")


@dataclass(slots=True)
class Instruction:
    opcode: str
    #: The result's shape as written, with its layout, if it was.
    declared: Shape | None
    operands: list[Node]
    #: The operands' shapes as written, with their layouts.
    operand_shapes: list[Shape]
    #: What no rule has taken yet, as HLO's text or else as values.
    attributes: dict[str, Any]
    #: Whether StableHLO leaves sizes of the result open, which are then 0 in `declared`.
    is_symbolic: bool = False

    @property
    def shape(self) -> Shape:
        """The result's shape, for the ops that cannot infer it."""
        if self.declared is None:
            raise InvalidArgument(f"{self.opcode} needs its result shape written out")
        return self.declared.without_layout()

    def exactly(self, count: int) -> list[Node]:
        if len(self.operands) != count:
            raise InvalidArgument(f"{self.opcode} takes {count} operands, got {len(self.operands)}")
        return self.operands

    def take(self, key: str, parse: Callable[[Any], T], default: str | None = None) -> T:
        text = self.attributes.pop(key, default)
        if text is None:
            raise InvalidArgument(f"{self.opcode} needs the attribute '{key}'")
        try:
            return parse(text) if isinstance(text, str) else text
        except InvalidArgument as error:
            raise InvalidArgument(f"attribute '{key}' {error.message}") from None

    def verbatim(self, key: str, default: str | None = None) -> Any:
        """A callee, or a word."""
        return self.take(key, lambda value: value, default)

    def integer(self, key: str, default: str | None = None) -> int:
        return self.take(key, parse_integer, default)

    def flag(self, key: str, default: str = "false") -> bool:
        return self.take(key, parse_boolean, default)

    def dims(self, key: str) -> Dims:
        return self.take(key, parse_dims, "{}")

    def check_all_used(self) -> None:
        for key in self.attributes:
            if key not in DROPPED:
                raise InvalidArgument(f"{self.opcode} has no attribute '{key}'")


Rule = Callable[[Instruction], Node]
RULES: dict[str, Rule] = {}


def reads(*opcodes: str) -> Callable[[Rule], Rule]:
    """Registers the rule for opcodes that their declarations alone cannot convert."""

    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(opcodes, rule))
        return rule

    return register


def is_compatible(a: Shape, b: Shape) -> bool:
    """Whether the shapes are equal but for layouts and which axes are dynamic, as XLA checks."""
    if a.is_array and b.is_array:
        return a.dims == b.dims and a.element_type is b.element_type
    if a.is_tuple and b.is_tuple:
        same_length = len(a.elements) == len(b.elements)
        return same_length and all(map(is_compatible, a.elements, b.elements))
    return a.is_token and b.is_token
