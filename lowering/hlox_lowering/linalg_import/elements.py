"""The scalars of a body, and what is known of them: how each was made, and from which loops."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import S64
from hlox_dialect.graph import Node
from hlox_lowering.graph.tensor import Tensor, constant, elementwise, iota
from hlox_lowering.graph.tensor.sizes import Size, Sizes
from hlox_lowering.linalg_import.values import as_size


@dataclass(frozen=True, eq=False)
class Linear:
    """An index: a multiple of each loop, a constant, and perhaps a scalar known at run time."""

    steps: Mapping[int, int]
    offset: Size = 0
    shift: Tensor | None = None

    def plus(self, other: "Linear") -> "Linear":
        loops = {**self.steps, **other.steps}
        steps = {loop: self.steps.get(loop, 0) + other.steps.get(loop, 0) for loop in loops}
        shifts = [x for x in (self.shift, other.shift) if x is not None]
        shift = sum(shifts[1:], shifts[0]) if shifts else None
        return Linear({k: v for k, v in steps.items() if v}, self.offset + other.offset, shift)

    def times(self, factor: int) -> "Linear":
        steps = {loop: step * factor for loop, step in self.steps.items() if factor}
        shift = None if self.shift is None else self.shift * factor
        return Linear(steps, self.offset * factor, shift)

    def bounds(self, sizes: Sizes) -> tuple[Size, Size]:
        """The least and the greatest value, without the shift."""
        low, high = (
            sum(end(step, 0) * (sizes[loop] - 1) for loop, step in self.steps.items())
            for end in (min, max)
        )
        return self.offset + low, self.offset + high

    @property
    def number(self) -> int | None:
        """Its value, if it is a constant that an index can hold."""
        is_constant = not self.steps and self.shift is None and isinstance(self.offset, int)
        return self.offset if is_constant and abs(self.offset) < 1 << 63 else None  # type: ignore[arg-type,return-value]


@dataclass(frozen=True, eq=False)
class Labelled:
    """An array whose axes belong to loops. An axis of size 1 may belong to none."""

    array: Tensor
    loops: tuple[int | None, ...]

    def arranged(self, loops: Sequence[int | None], sizes: Sizes) -> Tensor:
        """With an axis for each of `loops`, which is 1 long if the array has no such axis."""
        own = [loop for loop, size in zip(self.loops, self.array.shape, strict=True) if size != 1]
        x = self.array.reshape(*(size for size in self.array.shape if size != 1))
        x = x.transpose(*(own.index(loop) for loop in loops if loop in own))
        return x.reshape(*(1 if n is None or n not in own else sizes[n] for n in loops))


@dataclass(frozen=True, eq=False)
class Read:
    """The elements of `source` at linear indices, all of which are inside it."""

    element: Node
    source: Tensor
    indices: Sequence[Linear]
    #: The same elements in the source's order of axes, if they are a slice of it.
    view: Labelled | None


class Element(Tensor):
    #: The op that made it, and from what.
    made_by = ""
    operands: Sequence[Tensor] = ()
    linear: Linear | None = None
    #: The one read of which it is an elementwise function.
    read: Read | None = None

    def __init__(self, x: Tensor) -> None:
        super().__init__(x.node, x.shape)
        self.unmerged = x.unmerged


def loop_index(sizes: Sizes, loop: int) -> Tensor:
    if sizes[loop] == 1:
        return constant(0, S64)
    index = Element(iota([n if k == loop else 1 for k, n in enumerate(sizes)], loop, S64))
    index.linear = Linear({loop: 1})
    return index


def linear_form(index: Tensor) -> Linear | None:
    if isinstance(index, Element) and index.linear:
        return index.linear
    if index.type is not S64 or index.size != 1:
        return None
    size = as_size(index)
    return Linear({}, shift=index.reshape()) if isinstance(size, Tensor) else Linear({}, size)


def described(result: Tensor, op: str, operands: Sequence[Tensor]) -> Tensor:
    """The result of an elementwise op, with what follows from its operands."""
    is_arithmetic = op in ("arith.addi", "arith.subi", "arith.muli") and result.type is S64
    linear = _combined(op, *map(linear_form, operands)) if is_arithmetic else None
    if linear and linear.number is not None:
        return constant(linear.number, S64)
    if not result.rank or any(result is x for x in operands):
        return result
    element = Element(result)
    element.made_by, element.operands = op, operands
    reads = {x.read if isinstance(x, Element) else None for x in operands if x.rank}
    is_looked_up = 6 in (result.type.bits, operands[0].type.bits)  # Those floats' bits are.
    element.read = reads.pop() if len(reads) == 1 and not is_looked_up else None
    element.linear = linear if result.size != 1 else None
    return element


def _combined(op: str, a: Linear | None, b: Linear | None) -> Linear | None:
    if a is None or b is None:
        return None
    if op != "arith.muli":
        return a.plus(b if op == "arith.addi" else b.times(-1))
    for form, factor in ((a, b), (b, a)):
        if factor.number is not None:
            return form.times(factor.number)
    return None


def replayed(x: Tensor, inputs: Mapping[Node, Tensor]) -> Tensor:
    """The elementwise function that gives `x` from `inputs`, applied to their new values."""
    done, stack = dict(inputs), [x.node]
    while stack:
        node = stack[-1]
        if node in done:
            stack.pop()
        elif not node.shape.dims:
            done[node] = Tensor(node)
        elif waiting := [operand for operand in node.operands if operand not in done]:
            stack += waiting
        elif node.op == "broadcast":
            done[node] = done[node.operands[0]]
        else:
            operands = (done[operand] for operand in node.operands)
            done[node] = elementwise(OPS[node.op], *operands, **node.attrs)
    return done[x.node]


def labelled(x: Tensor) -> Labelled:
    """Without its axes of size 1, and in the order that it has in memory where that is known."""
    read = x.read if isinstance(x, Element) else None
    if read and read.view:
        view, loops = read.view.array, read.view.loops
        return Labelled(replayed(x, {read.element: view}).broadcast(view.shape), loops)
    axes = tuple(loop for loop, size in enumerate(x.shape) if size != 1)
    return Labelled(x.reshape(*(x.shape[loop] for loop in axes)), axes)
