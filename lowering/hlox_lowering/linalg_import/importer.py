"""The walk over a function: each op goes to its rule, or else to upstream's lowering."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile

from mlir import ir
from mlir.dialects import linalg

from hlox_dialect import limits
from hlox_dialect.element_types import U8, ElementType
from hlox_dialect.errors import (
    Error,
    InvalidArgument,
    Location,
    Remark,
    ResourceExhausted,
    Unimplemented,
)
from hlox_dialect.graph import Node, current_location, located
from hlox_dialect.mlir_text.parser import read_location
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.signature import Program
from hlox_lowering.graph.tensor.sizes import Sizes
from hlox_lowering.graph.tensor.trace import agreed
from hlox_lowering.linalg_import.elements import described, loop_index
from hlox_lowering.linalg_import.memory import Buffer, View
from hlox_lowering.linalg_import.rules import ON_MEMREFS, RULES, STRUCTURED, Rule, Unschedulable
from hlox_lowering.linalg_import.slices import as_sizes, mixed
from hlox_lowering.linalg_import.source import Source
from hlox_lowering.linalg_import.values import DYNAMIC, Stated, is_memref
from hlox_lowering.linalg_import.walks import free_values, may_be_written, nested_ops

_TERMINATORS = (
    "func.return", "scf.yield", "scf.condition", "linalg.yield", "tensor.yield", "tm_tensor.yield",
    "memref.alloca_scope.return",
)  # fmt: skip
#: What a value of the module stands for.
Meaning = Tensor | View
#: Takes ops from the given one on, and says how many it has dealt with.
Fallback = Callable[["Importer", list[ir.Operation], Unschedulable], int]


@dataclass(frozen=True)
class Space:
    """The points at which a body is evaluated, all at once.

    A scalar of the body is then an array with an axis for each loop, of size 1 where the scalar
    does not depend on that loop. One that comes from outside has no axes.
    """

    sizes: Sizes
    indices: Sequence[Tensor]
    #: The points that reach this code, if it is behind a condition.
    mask: Tensor | None = None

    @staticmethod
    def of(sizes: Sizes, mask: Tensor | None = None) -> "Space":
        return Space(sizes, [loop_index(sizes, loop) for loop in range(len(sizes))], mask)


class Importer(Program):
    """Builds one entry function."""

    def __init__(self, source: Source, fallback: Fallback) -> None:
        super().__init__()
        self.source = source
        self.meanings: dict[ir.Value, Meaning] = {}
        #: What each buffer that has been written holds at this point.
        self.contents: dict[Buffer, Tensor] = {}
        self.space: Space | None = None
        #: The memrefs that the structured op under way writes.
        self.outputs: Sequence[View] = ()
        self.is_in_loop = False
        self.remarks: list[Remark] = []
        self._fallback = fallback
        self._globals: dict[str, View] = {}
        self._blocks: list[ir.Block] = []
        self._count = 0

    def known_type(self, value: ir.Value) -> Stated | None:
        type = value.type
        if isinstance(type, ir.VectorType) and not _is_read_to_be_printed(value):
            return None
        stated = self.source.stated(type)
        return Stated(U8, ()) if stated is None and _is_six_bit_pattern(value) else stated

    def stated(self, value: ir.Value) -> Stated:
        if (stated := self.known_type(value)) is None:
            raise Unschedulable(f"uses the type {value.type}")
        return stated

    def type(self, value: ir.Value) -> ElementType:
        return self.stated(value).type

    def sizes(self, value: ir.Value, given: Sequence[Tensor]) -> Sizes:
        """Those of its type, with the given ones for each `?`."""
        if (dims := self.stated(value).dims) is None or dims.count(DYNAMIC) > len(given):
            raise Unschedulable(f"uses the type {value.type}")
        return as_sizes(mixed(dims, iter(given)))

    def meaning(self, value: ir.Value) -> Meaning:
        if value not in self.meanings:  # MLIR cannot rule that out in an op that it does not know.
            raise InvalidArgument("a value is used before it is defined")
        return self.meanings[value]

    def value(self, value: ir.Value) -> Tensor:
        return self.read(self.meaning(value))

    def bind(self, values: Sequence[ir.Value], meanings: Sequence[Meaning]) -> None:
        self.meanings.update(zip(values, meanings, strict=True))

    def contents_of(self, buffer: Buffer) -> Tensor:
        return self.contents.get(buffer, buffer.initial)

    def read(self, x: Meaning) -> Tensor:
        return x.read(self.contents_of(x.buffer)) if isinstance(x, View) else x

    def deliver(self, outputs: Sequence[Meaning], values: Sequence[Tensor]) -> list[Tensor]:
        """Writes each value to its output if that is a memref. The others are the op's results."""
        for x, value in zip(outputs, values, strict=True):
            if isinstance(x, View):
                self.contents[x.buffer] = x.write(self.contents_of(x.buffer), value)
        return [value for x, value in zip(outputs, values, strict=True) if isinstance(x, Tensor)]

    def global_view(self, symbol: str) -> View:
        if symbol not in self._globals:
            type = self.source.symbols[symbol].attributes["type"].value
            self._globals[symbol] = View.of_new(self.source.initial_value(symbol), type)
        return self._globals[symbol]

    def written_by(self, run: Sequence[ir.Operation]) -> list[Buffer]:
        """The buffers from outside these ops that they may write."""
        inside, symbols = {op for outer in run for op in nested_ops(outer)}, self.source.symbols
        memrefs = (x for x in free_values(run) if is_memref(x.type))
        views = [self.meaning(x) for x in memrefs if may_be_written(x, symbols, inside)]
        views += map(self.global_view, self.source.written_globals_in(run))
        return list(dict.fromkeys(x.buffer for x in views if isinstance(x, View)))

    def effects_since(self, start: Node) -> list[Node]:
        """The checks and the calls of the innermost function that are newer than a node."""
        return list(takewhile(lambda x: x.serial > start.serial, reversed(self._checks.values())))

    def checkpoint(self) -> Callable[[], None]:
        """Gives a function that takes back the effects, writes and remarks from here on."""
        count, contents, remarks = len(self._checks), dict(self.contents), len(self.remarks)

        def undo() -> None:
            self.contents = contents
            del self.remarks[remarks:]
            while len(self._checks) > count:
                self._checks.popitem()

        return undo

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
    def within(self, space: Space | None, *, is_loop: bool = False) -> Iterator[None]:
        outer = self.space, self.is_in_loop
        self.space, self.is_in_loop = space, is_loop or self.is_in_loop
        try:
            yield
        finally:
            self.space, self.is_in_loop = outer

    def region(self, region: ir.Region, *arguments: Meaning) -> list[Tensor]:
        """What a region that yields no memref yields, given its arguments."""
        return list(map(self.read, self.run(region, *arguments)))

    def run(self, region: ir.Region, *arguments: Meaning) -> list[Meaning]:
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
        return [self.meaning(operand) for operand in terminator.operands]

    def _step(self, body: list[ir.Operation], position: int) -> int:
        self._count += 1
        if self._count > limits.MAX_INLINED_OPS:
            raise ResourceExhausted(
                f"calls expand past the limit of {limits.MAX_INLINED_OPS:,} ops"
            )
        op = body[position]
        rule = rule_for(op)
        self.source.check_attributes(op, has_rule=rule is not None)
        if self.space:
            self._apply(rule, op)
            return 1
        undo = self.checkpoint()
        try:
            self._apply(rule, op)
            return 1
        except Unschedulable as reason:
            undo()
            return self._fallback(self, body[position:], reason)

    def _apply(self, rule: Rule | None, op: ir.Operation) -> None:
        name, space = op.name, self.space
        if rule is None:
            raise Unschedulable(f"holds '{name}'" if space else "has no equivalent in hlo")
        types = [self.stated(result) for result in op.results]
        operands = [self.meaning(operand) for operand in op.operands]
        if name in RULES and name not in ON_MEMREFS and View in map(type, operands):
            raise Unschedulable(f"hands a memref to '{name}'")
        makes_arrays = any(isinstance(result.type, ir.ShapedType) for result in op.results)
        if space and makes_arrays and (operands or op.regions or name.startswith("memref.alloc")):
            raise Unschedulable(f"makes an array for each element, with '{name}'")
        made = rule(self, op, *operands)
        found = [made] if isinstance(made, Tensor | View) else list(made)
        if not space:
            found = [_as_stated(x, each, name) for x, each in zip(found, types, strict=True)]
        elif len(found) == 1 and name.startswith(("arith.", "math.", "complex.")):
            found = [described(found[0], name, operands)]  # type: ignore[arg-type]
        self.bind(op.results, found)


def rule_for(op: ir.Operation) -> Rule | None:
    is_structured = op.name not in RULES and linalg.get_indexing_maps(op) is not None
    return RULES.get(STRUCTURED if is_structured else op.name)


def _as_stated(x: Meaning, stated: Stated, name: str) -> Meaning:
    """A `?` takes any size. With any other, a bounded axis is checked and becomes static."""
    if x.type is not stated.type:
        raise Unimplemented(f"'{name}' op gives {stated.type}, but hlox made {x.type}")
    if stated.dims in (None, x.shape):
        return x
    if len(stated.dims) != x.rank:
        raise InvalidArgument(f"'{name}' op has {x.rank} axes, but its type has {len(stated.dims)}")
    sizes = tuple(
        own if size == DYNAMIC else agreed(own, size, f"an axis of '{name}' op and of its type")
        for own, size in zip(x.shape, stated.dims, strict=True)
    )
    if sizes == x.shape:
        return x
    return x.reshaped(sizes, x.strides) if isinstance(x, View) else Tensor(x.node, sizes)


def _is_read_to_be_printed(vector: ir.Value) -> bool:
    """MLIR's own lowering is the better one for code that computes on vectors."""
    is_read = isinstance(vector, ir.OpResult) and vector.owner.name == "vector.transfer_read"
    return is_read and all(use.owner.operation.name == "vector.print" for use in vector.uses)


def _is_six_bit_pattern(value: ir.Value) -> bool:
    """No element type is an i6, but one that is on its way to or from a float fits in a byte."""
    if str(value.type) != "i6" or not isinstance(value, ir.OpResult):
        return False
    next_op = {"arith.trunci": "arith.bitcast", "arith.bitcast": "arith.extui"}
    return {use.owner.operation.name for use in value.uses} <= {next_op.get(value.owner.name)}
