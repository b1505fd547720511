"""A loop that compares with entries of a fixed table, as a bisection does, prepares it once."""

from hlox_dialect import ops
from hlox_dialect.element_types import F32, F64, S32, S64
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.core_form import is_elementwise
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.driver import LoopRules, Replacement, rewrite_loops
from hlox_lowering.graph.tensor import Tensor, where
from hlox_lowering.graph.tuning.in_loops.even_grids import guessing
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: JAX takes five ops to make all zeros and all NaNs alike.
_MOST_OPS = 16
_RULES = LoopRules()


@tuning_pass("hlo-prepare-searches")
def prepare_searches(entry: Function, options: Options) -> Function:
    """Does to a table, before a loop, what the loop does to each entry that it compares with."""
    return _RULES.apply(rewrite_loops(entry, guessing))


@_RULES.on("compare")
def _compare_with_prepared_table(node: Node, loop: Loop) -> Replacement | None:
    is_fixed = [x in loop.invariants for x in node.operands]
    if not any(is_fixed) or not (steps := _lookup(node.operands[is_fixed[0]], node, loop)):
        return None
    gather, *steps = steps
    table, indices = gather.operands
    keyed = node.attrs["total_order"] and node.operands[0].shape.element_type in (F32, F64)
    if not keyed and all(x.op == "reshape" for x in steps):
        return None
    whole = {gather: table}
    for step in steps:
        parts = [whole.get(x) or splat(x.operands[0], table.shape.dims) for x in step.operands]
        whole[step] = parts[0] if step.op == "reshape" else remake(step, parts)
    fixed, table = node.operands[is_fixed[1]], whole[node.operands[is_fixed[0]]]
    if keyed:
        fixed, table = _key(fixed), _key(table)
    entries = ops.reshape(remake(gather, [table, indices]), sizes=node.shape.dims)
    operands = (fixed, entries) if is_fixed[0] else (entries, fixed)
    return Replacement(remake(node, operands, total_order=node.attrs["total_order"] and not keyed))


def _lookup(root: Node, user: Node, loop: Loop) -> list[Node] | None:
    """A gather from a small fixed table, and the ops that make the root from that alone."""
    found = [root]
    for node in found:
        if node.op != "gather":
            if len(found) > _MOST_OPS or not (node.op == "reshape" or is_elementwise(node)):
                return None
            sources = (x for x in node.operands if x.op != "broadcast" or known_scalar(x) is None)
            found += [x for x in dict.fromkeys(sources) if x not in found]
    gathers = [node for node in found if node.op == "gather"]
    if len(gathers) != 1 or (table := gathers[0].operands[0]) not in loop.invariants:
        return None
    is_private = all({user, *found}.issuperset(loop.users[node]) for node in found)
    is_smaller = 0 < table.shape.size <= root.shape.size
    return [x for x in loop.body.nodes if x in found] if is_private and is_smaller else None


def _key(x: Node) -> Node:
    """The integers that compare as these floats do in their total order."""
    bits = Tensor(x).bitcast(S32 if x.shape.element_type is F32 else S64)
    return where(bits < 0, bits ^ (1 << bits.type.bits - 1) - 1, bits).node
