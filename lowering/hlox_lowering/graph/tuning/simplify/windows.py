"""A long sliding window as two running reductions, so that its length costs nothing.

Cut into blocks as long as the window, the array has each window start in one block and end in the
next. Moving sums are such windows, and so is what XLA's partitioner makes of a sharded `cumsum`.
"""

from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_dialect.ops.attributes import Window
from hlox_lowering.graph.core_form import is_scalar_code
from hlox_lowering.graph.functions import one_or_tuple, results
from hlox_lowering.graph.running import can_regroup, has_repeatable_inits, running_axis
from hlox_lowering.graph.tensor import Tensor, on_arrays
from hlox_lowering.graph.tuning.simplify.rules import simplifies

#: With fewer taps or windows than this, vectors of whole windows are as quick.
_FEWEST = 256


@simplifies("reduce_window")
def _in_blocks(node: Node) -> Node | None:
    window, reducer = node.attrs["window"], node.attrs["to_apply"]
    long = [axis for axis, size in enumerate(window.size) if size > 1]
    plain = Window.of(window.size, pad_low=window.pad_low, pad_high=window.pad_high)
    if len(long) != 1 or window != plain:
        return None
    (axis,), dims = long, next(node.shape.leaves()).dims
    taps, count = window.size[axis], dims[axis]
    if min(taps, count) < _FEWEST or 0 in dims or running_axis(node) is not None:
        return None
    if not (is_scalar_code(reducer) and has_repeatable_inits(node) and can_regroup(node)):
        return None
    half = len(node.operands) // 2
    xs, inits = map(Tensor, node.operands[:half]), node.operands[half:]
    # A window of narrow floats is summed in f32, and rounded only once.
    if any(x.shape.element_type.is_float and x.shape.element_type.bits < 32 for x in inits):
        return None

    def along(number: int, place: int, rank: int, others: int = 0) -> tuple[int, ...]:
        return tuple(number if a == place else others for a in range(rank))

    blocks, rank, before = -(-count // taps), len(dims), (slice(None),) * axis
    rest = along((blocks + 1) * taps - (count + taps - 1), axis, rank)
    high = [a + b for a, b in zip(window.pad_high, rest, strict=True)]
    cut = [
        x.pad(Tensor(init), window.pad_low, high).reshape(*dims[:axis], -1, taps, *dims[axis + 1 :])
        for x, init in zip(xs, inits, strict=True)
    ]

    def running(part: slice, side: str) -> list[Tensor]:
        padding = {side: along(taps - 1, axis + 1, rank + 1)}
        whole = Window.of(along(taps, axis + 1, rank + 1, 1), **padding)
        parts = [x[(*before, part)].node for x in cut]
        return list(
            map(Tensor, results(ops.reduce_window(*parts, *inits, window=whole, to_apply=reducer)))
        )

    shift = along(1, axis + 1, rank + 1), along(-1, axis + 1, rank + 1)
    heads = running(slice(1, None), "pad_low")
    ends = [x.pad(Tensor(init), *shift) for x, init in zip(heads, inits, strict=True)]
    totals = on_arrays(reducer, running(slice(None, -1), "pad_high") + ends)
    joined = (x.reshape(*dims[:axis], -1, *dims[axis + 1 :]) for x in totals)
    return one_or_tuple([x[(*before, slice(count))].node for x in joined])
