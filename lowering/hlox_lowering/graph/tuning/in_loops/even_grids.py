"""A bisection of an evenly spaced table, as in a histogram, becomes a guess and one comparison.

The guess never falls as the value rises. So if each entry's guess is its own position, which a run
checks on the table alone, any value lies strictly between the neighbours of the entry it guesses.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from hlox_dialect import ops
from hlox_dialect.element_types import F32, F64, S32, S64
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.editing import on_first_trip
from hlox_lowering.graph.loops.ranges import carry_index
from hlox_lowering.graph.tensor import Tensor, iota, maximum, where
from hlox_lowering.graph.tensor.control import cond
from hlox_lowering.graph.tensor.layout import gathered

#: Fewer values are found sooner than the second way to find them is compiled.
_FEWEST_VALUES = 1 << 13
#: A shorter table takes few trips anyway, and an f32 must hold each position of the longest.
_SHORTEST_TABLE, _LONGEST_TABLE = 8, 1 << 22


class _Bisection(NamedTuple):
    #: The carries that hold the two ends.
    low: int
    high: int
    #: Whether it goes left on `x < entry` alone, or on a tie too.
    is_strict: bool
    #: Nodes from before the loop.
    values: Node
    table: Node


def guessing(loop: Loop) -> Node | None:
    if not (search := _as_bisection(loop)):
        return None
    x, table = Tensor(search.values), Tensor(search.table)
    (count,), ends = table.dims, (search.low, search.high)
    scale, room = (count - 1) / (table[-1] - table[0]), 1 << (count - 1).bit_length()
    integer, rounder = (S32, 2.0**23) if x.type is F32 else (S64, 2.0**52)

    def guess(x: Tensor) -> Tensor:
        at = (x - table[0]) * scale
        at = where(at < count - 1, at, count - 1)  # A NaN is last.
        # The sum has the nearest integer in its low bits, and the mask spares the gather a clamp.
        return (where(at > 0, at, 0) + rounder).bitcast(integer) & room - 1

    def guessed() -> list[Tensor]:
        near = guess(x)
        entry = Tensor(gathered(table.pad_to(room).node, [near.node], axes=[0], at=0))
        end = near + (~(x < entry if search.is_strict else x <= entry)).astype(integer)
        type = loop.inits[search.high].shape.element_type
        return [maximum(end - 1, 0).astype(type), end.astype(type)]

    def searched() -> list[Tensor]:
        """Only this branch needs the values made alike, so it makes them itself."""
        inits = (_made_again(y, x.node) if _raw(y) is x.node else y for y in loop.inits)
        made = results(loop.node.with_operands([ops.tuple_(*inits)]))
        return [Tensor(made[n]) for n in ends]

    is_even = (guess(table) == iota([count], 0, integer)).reduce(ops.and_, True, 0).reshape()
    is_even &= (scale > 0) & (scale < math.inf)
    made = results(replace(loop.node))  # For the other carries, which do not need the search.
    made[search.low], made[search.high] = (
        y.node for y in cond(is_even.astype(S32), searched, guessed)
    )
    return ops.tuple_(*made)


def _made_again(node: Node, source: Node) -> Node:
    if node is source or node.op not in ("select", "compare"):
        return node
    return replace(node, operands=tuple(_made_again(x, source) for x in node.operands))


def _as_bisection(loop: Loop) -> _Bisection | None:
    """The loop that `jnp.searchsorted` makes."""
    changing = [n for n in range(len(loop.inits)) if n not in loop.unchanged | loop.steps.keys()]
    if len(changing) != 2 or not loop.trips or loop.body.has_effects:
        return None
    low, high = sorted(changing, key=lambda n: known_scalar(loop.inits[n]) != 0)
    lower, upper = loop.updates[low], loop.updates[high]
    if not lower.op == upper.op == "select":
        return None
    test, kept, middle = lower.operands
    if (carry_index(kept), carry_index(upper.operands[2])) != (low, high):
        return None
    if upper.operands[:2] != (test, middle) or not _is_middle(middle, low, high):
        return None
    if test.op != "compare" or test.attrs["direction"][0] != "L":
        return None
    x, table = test.operands[0], _table_read(_raw(test.operands[1]), middle)
    if table is None or not {x, table} <= loop.invariants.keys():
        return None
    x, table = on_first_trip(loop, [x, table])
    count, values = table.shape.size, _raw(x)
    is_suitable = (
        (known_scalar(loop.inits[low]), known_scalar(loop.inits[high])) == (0, count)
        and loop.trips >= count.bit_length()
        and _SHORTEST_TABLE <= count <= _LONGEST_TABLE
        and x.shape.size >= _FEWEST_VALUES
        and x.shape.element_type in (F32, F64)
    )
    is_strict = test.attrs["direction"] == "LT"
    return _Bisection(low, high, is_strict, values, table) if values and is_suitable else None


def _is_middle(node: Node, low: int, high: int) -> bool:
    """Whether it is `low + (high - low) / 2`."""
    if node.op != "add" or carry_index(node.operands[0]) != low or node.operands[1].op != "divide":
        return False
    length, two = node.operands[1].operands
    is_length = length.op == "subtract" and [*map(carry_index, length.operands)] == [high, low]
    return is_length and known_scalar(two) == 2


def _raw(node: Node) -> Node | None:
    """The array that this is with all its zeros and NaNs made positive, as JAX does to sort."""
    if node.op != "select" or node.operands[2].op != "select":
        return None
    (is_nan, nan, rest), x = node.operands, node.operands[2].operands[2]
    is_zero, zero, _ = rest.operands
    for test, direction, other in (is_nan, "NE", x), (is_zero, "EQ", zero):
        if test.op != "compare" or test.operands != (x, other):
            return None
        if test.attrs["direction"] != direction or test.attrs["total_order"]:
            return None
    first, second = known_scalar(nan), known_scalar(zero)
    is_alike = first is not None and first != first and second == 0
    return x if is_alike and math.copysign(1, first) == math.copysign(1, second) == 1 else None


def _table_read(entries: Node | None, positions: Node) -> Node | None:
    """The vector that the entries are taken from, if they are those at these positions."""
    entries = entries.operands[0] if entries and entries.op == "reshape" else entries
    if entries is None or entries.op != "gather" or entries.attrs["slice_sizes"] != (1,):
        return None
    table, indices = entries.operands
    if indices.op == "broadcast" and indices.shape.size == positions.shape.size:
        is_in_order = indices.attrs["dimensions"] == tuple(range(positions.shape.rank))
        indices = indices.operands[0] if is_in_order else indices
    return table if indices is positions and entries.attrs["start_index_map"] == (0,) else None
