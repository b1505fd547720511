"""The walk over a function: each op goes to its rule, or else to upstream's lowering."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from mlir import ir
from mlir.dialects import linalg
from numpy.typing import NDArray

from hlox_dialect import limits
from hlox_dialect.element_types import U8
from hlox_dialect.errors import Error, Location, ResourceExhausted, Unimplemented
from hlox_dialect.graph import Node, current_location, located
from hlox_dialect.mlir_text.parser import read_location
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.linalg_import.attributes import check_attribute
from hlox_lowering.linalg_import.elements import described, loop_index
from hlox_lowering.linalg_import.rules import RULES, STRUCTURED, Rule, Unschedulable
from hlox_lowering.linalg_import.scope import Scope
from hlox_lowering.linalg_import.values import global_shape, read_shape

_TERMINATORS = ("func.return", "scf.yield", "scf.condition", "linalg.yield", "tensor.yield")
#: Takes ops from the given one on, and says how many it has dealt with.
Fallback = Callable[["Importer", list[ir.Operation], Unschedulable], int]


@dataclass(frozen=True)
class Source:
    """A verified module, and where the values of its large constants are."""

    module: ir.Module
    filename: str
    resources: Resources
    #: The values of the globals that the module only declares, by symbol.
    externals: Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Space:
    """The points at which a body is evaluated, all at once.

    A scalar of the body is then an array with an axis for each loop, of size 1 where the scalar
    does not depend on that loop. One that comes from outside has no axes.
    """

    sizes: Dims
    indices: Sequence[Tensor]
    #: The points that reach this code, if it is behind a condition.
    mask: Tensor | None = None

    @staticmethod
    def of(sizes: Dims, mask: Tensor | None = None) -> "Space":
        return Space(sizes, [loop_index(sizes, loop) for loop in range(len(sizes))], mask)


class Importer:
    def __init__(self, source: Source, fallback: Fallback) -> None:
        self.source = source
        self.symbols = {
            view.attributes["sym_name"].value: view.operation
            for view in source.module.body
            if "sym_name" in view.attributes
        }
        self.scope = Scope(None, ())
        self.space: Space | None = None
        self._fallback = fallback
        self._shapes: dict[ir.Type, Shape | None] = {}
        self._blocks: list[ir.Block] = []
        self._count = 0
        self._checked: set[tuple[str, str]] = set()

    def known_shape(self, value: ir.Value) -> Shape | None:
        type = value.type
        if type not in self._shapes:
            self._shapes[type] = read_shape(type)
        shape = self._shapes[type]
        if shape is None and is_global(value):
            return global_shape(type)
        return Shape.array(U8) if shape is None and _is_six_bit_pattern(value) else shape

    def shape(self, value: ir.Value) -> Shape:
        if (shape := self.known_shape(value)) is None:
            raise Unschedulable(f"uses the type {value.type}")
        return shape

    def value(self, value: ir.Value) -> Tensor:
        return self.scope.value(value)

    def bind(self, values: Sequence[ir.Value], meanings: Sequence[Tensor]) -> None:
        self.scope.values.update(zip(values, meanings, strict=True))

    def add_effect(self, node: Node) -> None:
        self.scope.report_failure()
        self.scope.effects.append(node)

    @contextmanager
    def at(self, op: ir.Operation) -> Iterator[None]:
        """Gives the op's location to the nodes and errors made inside."""
        found = read_location(op.location, self.source.filename)[0] or current_location.get()
        try:
            with located(found):
                yield
        except Error as error:
            place = error.location or found or Location(self.source.filename, 1, 1)
            raise type(error)(error.message, place) from None

    @contextmanager
    def within(self, space: Space) -> Iterator[None]:
        outer, self.space = self.space, space
        try:
            yield
        finally:
            self.space = outer

    def inner(self, shapes: Sequence[Shape], build: Callable[..., Sequence[Tensor]]) -> Scope:
        """The function that `build` makes of its parameters, and of the values that it looks up."""
        outer, space = self.scope, self.space
        self.scope, self.space = Scope(outer, shapes), None
        try:
            self.scope.results = list(build(*self.scope.parameters))
            self.scope.report_failure()
            return self.scope
        finally:
            self.scope, self.space = outer, space

    def region(self, region: ir.Region, *arguments: Tensor) -> list[Tensor]:
        """What the region yields, given its arguments."""
        if len(region.blocks) != 1:
            raise Unschedulable("branches between blocks")
        block = region.blocks[0]
        *body, terminator = (view.operation for view in block)
        if terminator.name not in _TERMINATORS:
            raise Unschedulable(f"ends in '{terminator.name}'")
        if block in self._blocks:
            raise Unschedulable("is recursive")
        self._blocks.append(block)
        try:
            limits.check_computation_nesting(len(self._blocks))
            self.bind(block.arguments, arguments)
            position = 0
            while position < len(body):
                with self.at(body[position]):
                    position += self._step(body, position)
        finally:
            self._blocks.pop()
        return [self.value(operand) for operand in terminator.operands]

    def _step(self, body: list[ir.Operation], position: int) -> int:
        self._count += 1
        if self._count > limits.MAX_INLINED_OPS:
            raise ResourceExhausted(
                f"calls expand past the limit of {limits.MAX_INLINED_OPS:,} ops"
            )
        self.check_attributes(body[position])
        failure, effects = self.scope.failure, len(self.scope.effects)
        try:
            self._apply_rule(body[position])
            return 1
        except Unschedulable as reason:
            if self.space:
                raise
            self.scope.failure = failure
            del self.scope.effects[effects:]
            return self._fallback(self, body[position:], reason)

    def check_attributes(self, op: ir.Operation) -> None:
        for key in op.attributes:
            if (op.name, key) not in self._checked:
                check_attribute(op, key, has_rule=rule_for(op) is not None)
                self._checked.add((op.name, key))

    def _apply_rule(self, op: ir.Operation) -> None:
        name, space = op.name, self.space
        if (rule := rule_for(op)) is None:
            raise Unschedulable(f"holds '{name}'" if space else "has no equivalent in hlo")
        shapes = [self.shape(result) for result in op.results]
        operands = [self.value(operand) for operand in op.operands]
        makes_tensors = any(isinstance(result.type, ir.ShapedType) for result in op.results)
        if space and makes_tensors and (operands or op.regions):
            raise Unschedulable(f"makes a tensor for each element, with '{name}'")
        made = rule(self, op, *operands)
        found = [made] if isinstance(made, Tensor) else list(made)
        for result, shape in zip(found, shapes, strict=True):
            is_right = result.node.shape == shape or (space and result.type is shape.element_type)
            if not is_right:
                raise Unimplemented(f"'{name}' op gives {shape}, but hlox made {result.node.shape}")
        if space and len(found) == 1 and name.startswith(("arith.", "math.", "complex.")):
            found = [described(found[0], name, operands)]
        self.bind(op.results, found)


def rule_for(op: ir.Operation) -> Rule | None:
    is_structured = op.name not in RULES and linalg.get_indexing_maps(op) is not None
    return RULES.get(STRUCTURED if is_structured else op.name)


def is_global(value: ir.Value) -> bool:
    """A constant global is the one kind of memref that is as good as a tensor."""
    return isinstance(value, ir.OpResult) and value.owner.operation.name == "memref.get_global"


def _is_six_bit_pattern(value: ir.Value) -> bool:
    """No element type is an i6, but one that is on its way to or from a float fits in a byte."""
    if str(value.type) != "i6" or not isinstance(value, ir.OpResult):
        return False
    next_op = {"arith.trunci": "arith.bitcast", "arith.bitcast": "arith.extui"}
    return {use.owner.operation.name for use in value.uses} <= {next_op.get(value.owner.name)}
