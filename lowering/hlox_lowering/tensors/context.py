"""What the rules that emit statements work with."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.loops.ranges import Ranges
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.element import Element
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.scalar.values import storage_type, to_storage
from hlox_lowering.structured.program import Array, Block, Empty, Insertion, Nest, Statement
from hlox_lowering.tensors.elements import At, later, read

#: Lowers a callee, given the arrays in its parameter and what is known of them.
CalleeLowering = Callable[[Function, Sequence[Array], Ranges], Block]


def array_of(shape: Shape) -> Array:
    return Array(storage_type(shape.element_type), shape.dims)


def stored(element: Element) -> Expr:
    return later(partial(to_storage, t=element.type), storage_type(element.type), element.value)


def copied(x: Node, at: At = ()) -> Expr:
    """An element of `x`, as it is stored."""
    return stored(read(x, at))


class Context:
    """The arrays and statements of one function."""

    def __init__(self, options: Options, lower_callee: CalleeLowering, ranges: Ranges) -> None:
        self.options, self.ranges = options, ranges
        #: The ranges that indices may rely on. Plain loops clamp every index.
        self.trusted = ranges if options.tuned else None
        self.lower_callee = lower_callee
        self.arrays: dict[Node, tuple[Array, ...]] = {}
        self.statements: list[Statement] = []

    def results(self, node: Node) -> tuple[Array, ...]:
        """The arrays that hold the node's value. To ask for them is to have it materialized."""
        if node.op == "get_tuple_element":
            return (self.results(node.operands[0])[node.attrs["index"]],)
        if node not in self.arrays:
            self.arrays[node] = tuple(map(array_of, node.shape.leaves()))
        return self.arrays[node]

    def array(self, node: Node) -> Array:
        return self.results(node)[0]

    def emit(self, statement: Statement) -> None:
        self.statements.append(statement)

    def generate(
        self, sizes: Dims, value: Callable[[At], Expr], result: Array | None = None
    ) -> Array:
        """Emits the array whose stored element at each index is `value(index)`."""
        if result and not result.size:
            self.emit(Empty(result))
            return result
        element = value(index.loop_variables(sizes))
        result = result or Array(element.type, sizes)
        self.emit(Nest(sizes, (element,), (result,)))
        return result

    def insert(
        self, result: Array, into: Insertion, sizes: Dims, value: Callable[[At], Expr]
    ) -> None:
        """Emits `result`: the target, with the given part overwritten."""
        if math.prod(sizes):
            self.emit(Nest(sizes, (value(index.loop_variables(sizes)),), (result,), into))
        else:
            self.generate(result.dims, lambda at: into.target.at(*at), result)
