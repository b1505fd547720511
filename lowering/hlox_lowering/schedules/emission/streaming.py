"""Reads the rows of a large matrix at the speed of memory, whatever its elements are stored as."""

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.emission.vector_writer import Bindings, VectorWriter
from hlox_lowering.schedules.form.lanes import at_lane, lane_of, without_guards
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.planning.inner_products import largest_load
from hlox_lowering.schedules.planning.residency import is_far
from hlox_lowering.target import Target

#: Each vector of a trip is written out for every row of the tile, so more make long code.
_MOST_VECTORS_PER_TRIP = 4
#: A row of up to this length is written out whole, which settles the choices of a packed format.
_LONGEST_UNROLLED_ROW = 64


def vectors_per_trip(matrix: Expr, size: int, width: int, target: Target) -> int:
    """About a cache line's worth."""
    if size <= _LONGEST_UNROLLED_ROW and matrix.op != "load":
        return -(-size // width)
    itemsize = largest_load(matrix).array.itemsize
    return max(1, min(cost_model(target).line_bytes // (width * itemsize), _MOST_VECTORS_PER_TRIP))


def prefetch_ahead(
    out: VectorWriter, phase: Phase, matrix: Expr, at: Bindings, row: Expr, count: int
) -> None:
    """Asks for what `count` elements at this point are to a later tile of rows."""
    load = largest_load(matrix)
    array, costs = load.array, out.costs
    tile_bytes = (index.stride(load.position, row) or 0) * index.extent(row) * array.itemsize
    if tile_bytes <= 0 or not is_far(array, phase, out.target) or index.loads(load.args):
        return
    (position,) = index.substitute([load.position], at)
    if lane := lane_of(position):
        position = at_lane(without_guards(position, lane)[0], 0)
    ahead = -(-costs.prefetch_bytes // tile_bytes) * tile_bytes
    for offset in range(0, count * array.itemsize, costs.line_bytes):
        out.prefetch(array, index.add(position, (ahead + offset) // array.itemsize))
