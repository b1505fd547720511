"""What can be told of a computation before it is compiled."""

import math
from functools import cache

from hlox._computation import Computation
from hlox_dialect import traits
from hlox_dialect.errors import IndirectLocation, Location
from hlox_dialect.graph import Function, Node, reachable
from hlox_dialect.limits import memory_bytes
from hlox_lowering.graph import folding
from hlox_lowering.options import Options

#: Operations on elements that take about as long as handing a call to another thread and back.
_BRIEF_WORK = 1 << 18
#: The limit where a call that blocks could cost more than that. It is a little above XLA's.
_VERY_BRIEF_WORK = 1 << 12
#: XLA's own limit, for which it counts no op that only moves data, and a loop's body once.
_XLAS_BRIEF_ARITHMETIC = 1000
_MOST_INTERPRETED_NODES = 48
#: With an array above this share of the memory, the program's temporaries may not fit.
_LARGE_SHARE = 1 / 32


def is_usual(computation: Computation) -> bool:
    """Whether it has none of what the passes may refuse, so the script need not wait to see."""
    nodes = [node for function in reachable(computation._function) for node in function.nodes]
    arrays = {shape for node in nodes if (shape := node.shape).is_array}
    largest = max((shape.nbytes for shape in arrays), default=0)
    return (
        (largest < 1 << 20 or largest < memory_bytes() * _LARGE_SHARE)
        and not any(x.dynamic_axes or x.element_type.bits == 6 for x in arrays)
        and all(map(_combines_scalars, nodes))
    )


def _combines_scalars(node: Node) -> bool:
    return not node.has(traits.COMBINES) or all(
        not (x.has(traits.LOOP) or x.has(traits.CALLS_OUT) or (x.shape.is_array and x.shape.rank))
        for callee in node.callees()
        for function in reachable(callee)
        for x in function.nodes
    )


def suits_first_tier(computation: Computation, options: Options, origin: Location) -> bool:
    """Whether it is an eager op, called at `origin`, whose bits the interpreter gives quickly.

    A function that the user has jitted is meant to be called often.
    """
    nodes = [node for function in reachable(computation._function) for node in function.nodes]
    ends = *computation.parameter_shapes, *computation.result_shape.elements
    return (
        len(nodes) <= _MOST_INTERPRETED_NODES
        and options == Options(options.target, options.threads)
        and all(shape.is_array and shape.size for shape in ends)
        and all(_is_exact(node) and not _is_elsewhere(node.location, origin) for node in nodes)
        and is_brief(computation)
    )


def _is_elsewhere(place: Location | None, origin: Location) -> bool:
    return not (place is None or isinstance(place, IndirectLocation) or place == origin)


def _is_exact(node: Node) -> bool:
    if node.has(traits.PLUMBING) or node.op in ("parameter", "call"):
        return True
    if not node.shape.is_array or node.shape.dynamic_axes:
        return False
    if node.op == "reduce":  # In any order, if it is not of floats.
        reducer = node.attrs["to_apply"]
        is_plain = set(reducer.root.operands) == set(reducer.parameters)
        is_whole = node.shape.element_type.kind not in ("float", "complex")
        return is_plain and is_whole and reducer.root.has(traits.COMMUTATIVE)
    return node.op in ("constant", "broadcast", "iota") or folding.is_exact(node)


def is_brief(computation: Computation) -> bool:
    """Whether its calls should block the caller, which is quicker than running beside it.

    Ctrl-C in a call that blocks loses the results, and with them whatever was donated.
    """
    entry, donates = computation._function, bool(computation._aliases)
    has_loops = any(x.has(traits.LOOP) for function in reachable(entry) for x in function.nodes)

    @cache
    def work(function: Function, with_moves: bool = True) -> int:
        own = sum(_work(x) for x in function.nodes if with_moves or not x.has(traits.MOVES))
        return own + sum(work(x, with_moves) for node in function.nodes for x in node.callees())

    if donates:
        return not has_loops and work(entry) < _VERY_BRIEF_WORK
    is_like_xla = not has_loops or work(entry, False) < _XLAS_BRIEF_ARITHMETIC
    return work(entry) < (_BRIEF_WORK if is_like_xla else _VERY_BRIEF_WORK)


def _work(node: Node) -> int:
    """A rough count of operations, without those of the functions that it calls."""
    if not node.operands or node.has(traits.STRUCTURAL) or node.op == "reshape":
        return 0
    results = [shape for shape in node.shape.leaves() if shape.is_array]
    operands = [x.shape for x in node.operands if x.shape.is_array]
    if node.has(traits.UPDATES):
        return sum(shape.size for shape in operands[1:])
    sizes = [shape.size for shape in (*results, *operands)]
    if node.has(traits.CONTRACTION):  # Of m*n, m*k and k*n.
        return max(*sizes, math.isqrt(math.prod(sizes)))
    if node.has(traits.MOVES) or node.has(traits.INDEXED):
        return sum(sizes[: len(results)])
    if node.has(traits.BATCHED) or node.has(traits.CALLS_OUT):
        return max((x.size * min(x.dims[-2:], default=1) for x in operands), default=0)
    return max(sizes, default=0)
