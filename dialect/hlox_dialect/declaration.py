"""How an op is declared: as its shape rule, whose signature names its operands and attributes.

Positional parameters are the operands' shapes and keyword-only ones are the attributes. The IRDL,
the verifier, the text formats and the op reference are all derived from that. Its traits tell the
passes how to treat it.
"""

import inspect
import operator
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from hlox_dialect import limits
from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.errors import Error, InvalidArgument
from hlox_dialect.graph import Function, Node, current_location
from hlox_dialect.shape import Dims, Shape
from hlox_dialect.traits import CALLS, TAKES_TUPLES, Trait

OPS: dict[str, "OpDef"] = {}

Functions = tuple[Function, ...]
#: For a real type, the y for which a binary `op(x, y)` is x for every x.
Neutral = Callable[[ElementType], float]


class OpDef:
    """A declared op. Calling it checks the operands and makes a node."""

    def __init__(
        self,
        name: str,
        rule: Callable[..., Shape],
        traits: Iterable[Trait] = (),
        neutral: Neutral | None = None,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.rule = rule
        self.neutral = neutral
        #: Other names that `hlox.dialect` takes for attributes.
        self.aliases = aliases or {}
        self.class_name = f"{name.title().replace('_', '')}Op"
        parameters = inspect.signature(rule).parameters.values()
        self.operands = [p for p in parameters if p.kind is not p.KEYWORD_ONLY]
        self.attributes = {p.name: p for p in parameters if p.kind is p.KEYWORD_ONLY}
        self.variadic = any(p.kind is p.VAR_POSITIONAL for p in self.operands)
        self.fixed_operands = len(self.operands) - self.variadic
        self._normalizers = {key: _normalizer(p.annotation) for key, p in self.attributes.items()}
        if any(p.annotation in (Function, Functions) for p in self.attributes.values()):
            traits = (*traits, CALLS)
        self.traits = frozenset[Trait]().union(*(trait.closure for trait in traits))
        OPS[name] = self
        for trait in self.traits:
            trait.ops.add(name)

    def __call__(self, *operands: Node, **given: Any) -> Node:
        location = current_location.get()
        shapes = [operand.shape for operand in operands]
        try:
            self._check_operands(shapes)
            attrs = self._normalize(given) if given or self.attributes else given
            node = Node(self.name, operands, attrs, self.rule(*shapes, **attrs), location)
            for callee in node.callees() if CALLS in self.traits else ():
                limits.check_computation_nesting(callee.depth + 1)
        except Error as error:
            raise type(error)(f"'hlo.{self.name}' op {error.message}", location) from None
        return node

    def _check_operands(self, shapes: list[Shape]) -> None:
        count, fixed = len(shapes), self.fixed_operands
        if count < fixed or (count > fixed and not self.variadic):
            at_least = "at least " if self.variadic else ""
            raise InvalidArgument(f"takes {at_least}{fixed} operands, got {count}")
        if TAKES_TUPLES not in self.traits:
            for number, shape in enumerate(shapes):
                if not shape.is_array:
                    raise InvalidArgument(f"operand {number} must be an array, got {shape}")

    def _normalize(self, given: dict[str, Any]) -> dict[str, Any]:
        """All the attributes, in declaration order and in the one form that each kind has."""
        for key in given:
            if key not in self.attributes:
                raise InvalidArgument(f"has no attribute '{key}'")
        attrs = {}
        for key, declared in self.attributes.items():
            value = given.get(key, declared.default)
            if value is declared.empty:
                raise InvalidArgument(f"needs the attribute '{key}'")
            attrs[key] = self.stored_form(key, value)
        return attrs

    def stored_form(self, key: str, value: Any) -> Any:
        try:
            return self._normalizers[key](value)
        except (TypeError, ValueError) as error:
            raise InvalidArgument(f"attribute '{key}' cannot be {value!r}: {error}") from None


def op(
    *traits: Trait, aliases: Mapping[str, str] | None = None
) -> Callable[[Callable[..., Shape]], OpDef]:
    """Declares an op with these traits, named like its rule less any trailing underscore."""
    return lambda rule: OpDef(rule.__name__.rstrip("_"), rule, traits, aliases=aliases)


def _integer(value: Any) -> int:
    number = operator.index(value)
    if not -(1 << 63) <= number < 1 << 63:
        raise ValueError("it overflows 64 bits")
    return number


def _integers(values: Any) -> Dims:
    return tuple(map(_integer, values))


def _normalizer(kind: Any) -> Callable[[Any], Any]:
    """The function that checks an attribute with this annotation and gives its stored form."""

    def one_of(value: Any) -> Any:
        if value not in typing.get_args(kind):
            raise ValueError(f"it must be one of {', '.join(typing.get_args(kind))}")
        return value

    def instance(value: Any) -> Any:
        if not isinstance(value, typing.get_origin(kind) or kind):
            raise TypeError(f"it must be a {kind.__name__}")
        return value

    if typing.get_origin(kind) is typing.Literal:
        return one_of
    if hasattr(kind, "_fields"):
        return lambda fields: kind(*map(_integers, fields))
    plain: dict[Any, Callable[[Any], Any]] = {
        int: _integer,
        bool: bool,
        Dims: _integers,
        ElementType: element_type,
        Functions: tuple,
    }
    return plain.get(kind, instance)
