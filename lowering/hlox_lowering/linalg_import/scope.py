"""The `hlo` function that a region becomes. What it uses from outside turns into parameters."""

from collections.abc import Iterator, Mapping, Sequence

from mlir import ir

from hlox_dialect import ops
from hlox_dialect.element_types import S32
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import known_array
from hlox_lowering.graph.functions import apply, define, results
from hlox_lowering.graph.tensor import Tensor, constant, where

_NOTHING = Shape.tuple_of(())


def placeholder(shape: Shape) -> Tensor:
    return Tensor(ops.parameter(number=0, shape=shape))


class Scope:
    def __init__(self, parent: "Scope | None", shapes: Sequence[Shape]) -> None:
        self.parent = parent
        self.parameters = [placeholder(shape) for shape in shapes]
        self.results: list[Tensor] = []
        self.values: dict[ir.Value, Tensor] = {}
        #: For each node of the parent that is used here, what stands for it.
        self.captured: dict[Node, Tensor] = {}
        #: What must run, in this order, even if nothing uses its results.
        self.effects: list[Node] = []
        #: Which of the messages applies, counted from 1, or 0. None until an assertion is met.
        self.failure: Tensor | None = None
        self._messages: list[str] = []
        self._reported: Tensor | None = None

    def value(self, value: ir.Value) -> Tensor:
        if value not in self.values:
            assert self.parent
            self.values[value] = self.capture(self.parent.value(value))
        return self.values[value]

    def capture(self, outer: Tensor) -> Tensor:
        if known_array(outer.node) is not None:
            return outer
        if outer.node not in self.captured:
            self.captured[outer.node] = placeholder(outer.node.shape)
        return self.captured[outer.node]

    def require(self, holds: Tensor, message: str) -> None:
        """An assertion. No op traps, so it can wait and share one branch with the others."""
        self._messages.append(message)
        first, number = self.failure, where(holds, 0, constant(len(self._messages), S32))
        self.failure = number if first is None else where(first != 0, first, number)

    def is_sound(self) -> Tensor | None:
        """Whether every assertion so far has held, if there have been any."""
        outer = self.parent.is_sound() if self.parent else None
        known = [] if outer is None else [self.capture(outer)]
        known += [] if self.failure is None else [self.failure == 0]
        return known[0] & known[-1] if known else None

    def report_failure(self) -> None:
        """Ends the run here if an assertion has failed."""
        if self.failure is not None and self.failure is not self._reported:
            self._reported = self.failure
            branches = [define("go_on", [_NOTHING], lambda x: x), *map(_failing, self._messages)]
            operands = [ops.tuple_()] * len(branches)
            self.effects.append(
                ops.conditional(self.failure.node, *operands, branch_computations=branches)
            )

    def applied(
        self, arguments: Sequence[Node], outer: Mapping[Node, Node]
    ) -> tuple[list[Node], list[Node]]:
        """The results and the effects, on these arguments and what `outer` has for each capture."""
        parameters = tuple(x.node for x in (*self.parameters, *self.captured.values()))
        root = ops.tuple_(*self.effects, *(x.node for x in self.results))
        inputs = [*arguments, *(outer[node] for node in self.captured)]
        found = results(apply(Function("region", parameters, root), inputs))
        return found[len(self.effects) :], found[: len(self.effects)]


def _failing(message: str) -> Function:
    call = ops.custom_call(
        target="cf.assert", shape=_NOTHING, kind="fail", config=message, has_side_effect=True
    )
    return define("fail", [_NOTHING], lambda _: call)


def nested_ops(op: ir.Operation) -> Iterator[ir.Operation]:
    """The op and all those in its regions."""
    stack = [op]
    while stack:
        yield (op := stack.pop())
        inner = [view.operation for region in op.regions for block in region for view in block]
        stack += reversed(inner)


def free_values(run: Sequence[ir.Operation]) -> list[ir.Value]:
    """What these ops, or any inside them, use but do not define."""
    used: dict[ir.Value, None] = {}
    defined: set[ir.Value] = set()
    for op in (inner for outer in run for inner in nested_ops(outer)):
        used.update(dict.fromkeys(op.operands))
        defined.update(op.results)
        defined.update(x for region in op.regions for block in region for x in block.arguments)
    return [value for value in used if value not in defined]
