"""Computes an array between run-time bounds on one axis, in chunks of a few static sizes."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce

from hlox_dialect import traits
from hlox_dialect.element_types import S64
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.tensor import Tensor, constant, index_type, iota, maximum, minimum
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.graph.tuning.in_loops.masks import Line, Mask, sources

#: Four vectors of f64 with AVX2. A short interval costs one such chunk, in registers.
SMALLEST_CHUNK = 16
#: Each size is this many of the next. A long sum thus has levels, and stays accurate. Where a
#: position has many elements, large chunks must come sooner, since only they are worth threads.
_RATIO, _RATIO_OF_WIDE_CHUNKS = 32, 8

#: From a chunk's start, its size and the state, the next state.
Step = Callable[..., Sequence[Tensor]]


class Chunks:
    """The interval [low, high) of an axis."""

    def __init__(self, mask: Mask, extent: int, smallest: int = SMALLEST_CHUNK) -> None:
        self.smallest = smallest
        self.extent, self.inside, end = extent, mask.inside, constant(extent, S64)
        self.low = minimum(reduce(maximum, mask.lows, constant(0, S64)), end)
        self.high = maximum(reduce(minimum, mask.highs, end), self.low)

    def run(self, step: Step, state: Sequence[Tensor], *, is_wide: bool) -> tuple[Tensor, ...]:
        """Takes all the whole chunks, the largest first. Gives where they end, and the state."""
        sizes, ratio = [self.smallest], _RATIO_OF_WIDE_CHUNKS if is_wide else _RATIO
        while 2 * ratio * sizes[-1] <= self.extent:
            sizes.append(ratio * sizes[-1])
        at, length = self.low, maximum(self.high - self.low, 0)
        for size in reversed(sizes):
            last = self.high - size
            _, *state = while_loop(
                lambda at, *_, last=last: at <= last,
                lambda at, *rest, size=size: [at + size, *step(at, size, *rest)],
                [at, *state],
            )
            at = self.low + (length & -size)  # Unlike the loop's result, this has a known range.
        return at, *state

    def take_end(self, *, is_last: bool) -> tuple[Tensor, Tensor]:
        """Leaves out a position at one end. Gives that, and whether there was any."""
        is_there = self.low < self.high
        if is_last:
            self.high = maximum(self.high - 1, self.low)
            return self.high, is_there
        first, self.low = self.low, minimum(self.low + 1, self.high)
        return first, is_there

    def rest(
        self, at: Tensor, *, reaches_back: bool = False
    ) -> tuple[Tensor, Callable[[Tensor, int], Tensor]]:
        """The start of a smallest chunk that holds all that is left, and which places those are."""
        start = maximum(self.high - self.smallest, 0) if reaches_back else at
        start = minimum(start, self.extent - self.smallest)

        def is_left(like: Tensor, axis: int) -> Tensor:
            offsets = iota(like.dims, axis)
            low, high = ((x - start).astype(offsets.type) for x in (at, self.high))
            return (offsets >= low) & (offsets < high)

        return start, is_left

    def cutter(
        self, start: Tensor, size: int, stand_ins: Mapping[Node, Line]
    ) -> Callable[[Node, int], Node]:
        """What gives the chunk of any line, computed from the chunks of its sources.

        An array in `stand_ins` is being overwritten along a whole axis. Another holds its chunk.
        """

        @cache
        def cut(node: Node, axis: int | None) -> Node:
            if axis is None:
                return node
            dims = [size if a == axis else n for a, n in enumerate(node.shape.dims)]
            if (node, axis) in self.inside:
                return splat(self.inside[node, axis], node.shape.with_dims(dims))
            if node.op == "iota":
                along = node.attrs["iota_dimension"]
                counts = iota(dims, along, index_type(max(node.shape.dims)))
                counts += start.astype(counts.type) if along == axis else 0
                return counts.astype(node.shape.element_type).node
            if node not in stand_ins and (axes := sources(node, axis)) is not None:
                sizes = {"sizes": dims} if node.has(traits.RESIZES) else {}
                return remake(node, map(cut, node.operands, axes), **sizes)
            array, starts = window_of(node, axis)
            if array in stand_ins:
                other, along = stand_ins[array]
                array, starts = (other, starts) if along == axis else whole(node)
            starts[axis] += start
            return Tensor(array).block(starts, dims).node

        return cut


def whole(node: Node) -> tuple[Node, list[Tensor]]:
    return node, [constant(0, S64)] * node.shape.rank


def window_of(node: Node, axis: int) -> tuple[Node, list[Tensor]]:
    """The array that a line is a window of, and where that starts. It may be all of itself."""
    if node.op == "slice" and set(node.attrs["strides"]) == {1}:
        return node.operands[0], [constant(start, S64) for start in node.attrs["starts"]]
    if node.op != "dynamic_slice" or any(
        x.shape.element_type.name == "u64" for x in node.operands[1:]
    ):
        return whole(node)
    array, starts = node.operands[0], [Tensor(x).astype(S64) for x in node.operands[1:]]
    room = array.shape.dims[axis] - node.shape.dims[axis]
    starts[axis] = minimum(maximum(starts[axis], 0), room) if room else constant(0, S64)
    return array, starts
