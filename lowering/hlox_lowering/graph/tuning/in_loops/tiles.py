"""Runs all the trips of an elementwise loop on one tile of its arrays, and then on the next.

The arrays pass through memory once, and the threads share the tiles without waiting on each trip.
"""

from collections.abc import Sequence
from dataclasses import replace

from hlox_dialect import ops, traits
from hlox_dialect.element_types import S64
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.functions import results, substituted, with_replaced
from hlox_lowering.graph.loops.analysis import Loop, is_loop
from hlox_lowering.graph.loops.driver import Scope, rewrite_functions
from hlox_lowering.graph.loops.editing import edited
from hlox_lowering.graph.loops.ranges import carry_index
from hlox_lowering.graph.tensor import Tensor, constant
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.graph.tuning.in_loops.chunks import cutter
from hlox_lowering.graph.tuning.in_loops.masks import sources
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: Fewer trips spare too few passes, and fewer tiles are in the cache anyway.
_FEWEST_TRIPS, _FEWEST_TILES = 4, 8
#: A longer loop goes in stretches of so many trips, between which it can be interrupted.
_LONGEST_STRETCH = 1 << 12
#: What is not cut is computed again for each tile, so it may have only so many elements.
_LARGEST_REPEATED = 16
#: The share of the L1 cache that the carries of a tile take. Their inputs and copies need room.
_CARRIED_SHARE = 1 / 4
#: A row of more tiles than this would not even stay in the L2 cache.
_MOST_TILES_IN_A_ROW = 8


@tuning_pass("hlo-tile-loops")
def tile_loops(entry: Function, options: Options) -> Function:
    """Runs an elementwise loop on large arrays a tile at a time."""
    tile_bytes = int(_CARRIED_SHARE * options.target.l1_bytes)

    def transform(function: Function, scope: Scope) -> Function:
        loops = filter(is_loop, function.nodes)
        return with_replaced(function, loops, lambda x: _tiled(Loop(x, scope.ranges), tile_bytes))

    return rewrite_functions(entry, transform)


def _arrays(loop: Loop) -> list[int]:
    return [n for n, x in enumerate(loop.inits) if n not in loop.unchanged and x.shape.size > 1]


def _tiled(loop: Loop, tile_bytes: int) -> Node | None:
    shapes = [loop.inits[n].shape for n in _arrays(loop)]
    if len({x.dims[0] for x in shapes}) != 1 or (loop.most_trips or _FEWEST_TRIPS) < _FEWEST_TRIPS:
        return None
    extent = shapes[0].dims[0]
    row_bytes = sum(x.nbytes for x in shapes) // extent
    wanted = max(1, tile_bytes // row_bytes)
    if extent < _FEWEST_TILES * wanted or row_bytes > _MOST_TILES_IN_A_ROW * tile_bytes:
        return None
    if not _is_pointwise(loop):
        return None
    # A rest would need the loop compiled again, and a size with many factors of 2 fills vectors.
    even = (n for n in range(wanted // 2 + 1, 2 * wanted) if extent % n == 0)
    rows = max(even, key=lambda n: n & -n, default=1 << wanted.bit_length() - 1)
    if loop.most_trips is not None and loop.most_trips <= _LONGEST_STRETCH:
        return ops.tuple_(*_in_tiles(loop, rows))
    return _in_stretches(loop, rows)


def _is_pointwise(loop: Loop) -> bool:
    """Whether a row of the arrays depends on no other row, and the scalars depend on none."""
    arrays, varying = _arrays(loop), set[Node]()
    if loop.body.has_effects or loop.condition.has_effects:
        return False
    for node in loop.body.nodes + loop.condition.nodes:
        if carry_index(node) in arrays or not varying.isdisjoint(node.operands):
            varying.add(node)
    waiting: list[tuple[Node, int | None]] = [(loop.condition.root, None)]
    waiting += [(x, 0 if n in arrays else None) for n, x in enumerate(loop.updates)]
    seen = set()
    while waiting:
        node, axis = line = waiting.pop()
        if line in seen or node.has(traits.GENERATES):
            continue
        seen.add(line)
        if carry_index(node) is not None:
            if node in varying and axis != 0:
                return False
        elif axis is not None and (axes := sources(node, axis)) is not None:
            waiting += zip(node.operands, axes, strict=True)
        elif node.has(traits.FREE) or all(map(_is_small, (node, *node.operands))):
            waiting += [(x, None) for x in node.operands]
        else:
            return False
    return True


def _is_small(node: Node) -> bool:
    return node.shape.is_array and node.shape.size <= _LARGEST_REPEATED


def _in_tiles(loop: Loop, rows: int) -> list[Node]:
    """The scalars come from the old loop, which then loses its arrays."""
    arrays, made = _arrays(loop), results(replace(loop.node))
    extent = loop.inits[arrays[0]].shape.dims[0]

    def step(start: Tensor, *wholes: Tensor, size: int = rows) -> list[Tensor]:
        pairs = zip(wholes, _on_tile(loop, start, size), strict=True)
        return [start + size, *(x.updated(0, start, tile) for x, tile in pairs)]

    blanks = (ops.uninitialized(shape=made[n].shape, serial=made[n].serial) for n in arrays)
    end = extent - extent % rows
    state = while_loop(lambda at, *_: at < end, step, [constant(0, S64), *map(Tensor, blanks)])
    if end < extent:
        state = step(constant(end, S64), *state[1:], size=extent - end)
    for n, whole in zip(arrays, state[1:], strict=True):
        made[n] = whole.node
    return made


def _on_tile(loop: Loop, start: Tensor, size: int) -> list[Tensor]:
    """The rows from `start` on of each array, after all the trips."""
    arrays = _arrays(loop)
    scalars = [n for n in range(len(loop.inits)) if n not in loop.unchanged and n not in arrays]

    def given(state: Sequence[Tensor]) -> dict[Node, Node]:
        carries = dict(enumerate(loop.inits))
        carries |= zip(scalars, (x.node for x in state), strict=False)
        whole = ops.tuple_(*carries.values())
        found = dict.fromkeys(loop.body.parameters + loop.condition.parameters, whole)
        return found | {x.node: x.node for x in (start, *state)}

    def step(*state: Tensor) -> list[Tensor]:
        tiles = dict(zip(arrays, state[len(scalars) :], strict=True))
        known = {(x, 0): tiles[n].node for x in loop.body.nodes if (n := carry_index(x)) in tiles}
        cut = cutter(start, size, known, {})
        updates = [loop.updates[n] for n in scalars] + [cut(loop.updates[n], 0) for n in arrays]
        return [Tensor(x) for x in substituted(updates, given(state))]

    def goes_on(*state: Tensor) -> Tensor:
        return Tensor(substituted([loop.condition.root], given(state))[0])

    inits = [Tensor(loop.inits[n]) for n in scalars]
    inits += [Tensor(loop.inits[n]).along(0, start, size) for n in arrays]
    return while_loop(goes_on, step, inits)[len(scalars) :]


def _in_stretches(loop: Loop, rows: int) -> Node:
    """A loop with the same condition, each of whose trips makes many of the old ones."""
    parameter = ops.parameter(number=0, shape=loop.node.shape)
    first, test = constant(0, S64), loop.condition.root
    done = Tensor(replace(first.node))
    inner = Loop(loop.node.with_operands([ops.tuple_(*results(parameter))]))
    limited = {test: ((done < _LONGEST_STRETCH) & Tensor(replace(test))).node}
    stretch = Loop(
        edited(inner, limited, {done.node: (first.node, (done + 1).node)})[0].operands[0]
    )
    made = _in_tiles(stretch, rows)[: len(loop.inits)]
    kept = (inner.inits[n] if n in loop.unchanged else x for n, x in enumerate(made))
    body = Function("stretch", (parameter,), ops.tuple_(*kept))
    return ops.while_(loop.node.operands[0], condition=loop.condition, body=body)
