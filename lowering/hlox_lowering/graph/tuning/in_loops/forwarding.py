"""A few elements that one trip stores and the next one loads are carried as well.

They then stay in a register, and a recurrence does not wait for memory.
"""

from dataclasses import replace

from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.driver import LoopRules, Replacement
from hlox_lowering.graph.loops.editing import on_first_trip
from hlox_lowering.graph.loops.linear import Sums
from hlox_lowering.graph.loops.ranges import carry_index
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: A larger carry lies in memory too, and would only be stored twice.
_LARGEST_WINDOW = 16
_RULES = LoopRules()


@tuning_pass("hlo-forward-stores")
def forward_stores(entry: Function, options: Options) -> Function:
    """Carries the elements that the next trip of a loop would load again."""
    return _RULES.apply(entry)


@_RULES.on("dynamic_slice")
def _carry_stored_window(load: Node, loop: Loop) -> Replacement | None:
    index = carry_index(load.operands[0])
    if index is None or load.shape.size > _LARGEST_WINDOW:
        return None
    store = loop.updates[index]
    if store.op != "dynamic_update_slice" or store.operands[1].shape != load.shape:
        return None
    sums = Sums(loop)
    for read, written in zip(load.operands[1:], store.operands[2:], strict=True):
        if read.shape != written.shape or sums.of(read, is_next=True) != sums.of(written):
            return None
    carry, (first,) = replace(load), on_first_trip(loop, [load])
    return Replacement(carry, carried={carry: (first, store.operands[1])})
