"""Recognizes the `reduce_window` that is a running reduction, and proves it fit to regroup."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any

from hlox_dialect import reference, traits
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import Window

#: A running reduction along a shorter axis is left as the window that it is.
_SHORTEST_SCAN = 17
#: Bound the work of a proof. Products of 3 by 3 matrices fit.
_LONGEST_REDUCER, _MOST_TERMS = 128, 256

#: The coefficient of each product of variables, which is their sorted numbers.
Polynomial = dict[tuple[int, ...], Fraction]


def running_axis(node: Node) -> int | None:
    """The axis along which a reduce_window is a running reduction, if it is one."""
    window = node.attrs["window"]
    long = [axis for axis, size in enumerate(window.size) if size > 1]
    if len(long) != 1:
        return None
    size, plain = node.operands[0].shape.dims[long[0]], Window.of(window.size)
    padding = tuple(n - 1 for n in window.size)
    if window not in (plain._replace(pad_low=padding), plain._replace(pad_high=padding)):
        return None
    if window.size[long[0]] != size or size < _SHORTEST_SCAN:
        return None
    if not has_repeatable_inits(node):
        return None
    # Windows that end together share their work only if it is grouped from the right.
    return None if any(window.pad_high) and not can_regroup(node) else long[0]


def can_regroup(node: Node) -> bool:
    """For a node whose inits are constants."""
    return _is_one_op_each(node) or is_associative(node)


def has_repeatable_inits(node: Node) -> bool:
    """Padding repeats the inits, so that must come to the same as using them once."""
    inits = node.operands[len(node.operands) // 2 :]
    if any(init.op != "constant" for init in inits):
        return False
    start = [init.attrs["value"] for init in inits]
    twice = reference.evaluate(node.attrs["to_apply"], start * 2)
    pairs = zip(twice if isinstance(twice, tuple) else [twice], start, strict=True)
    return all(a == b or (a != a and b != b) for a, b in pairs)


def is_associative(node: Node) -> bool:
    """Whether the reducer provably is so, rounding apart, with the inits as its identity."""
    reducer, inits = node.attrs["to_apply"], node.operands[len(node.operands) // 2 :]
    if len(reducer.nodes) > _LONGEST_REDUCER or not all(
        x.shape.element_type.is_float and not x.shape.element_type.is_unsigned_float for x in inits
    ):
        return False
    start = [float(init.attrs["value"]) for init in inits]
    if start == [-math.inf]:
        return _form(_outputs(reducer)[0]) in _LOG_ADD_EXP
    return all(map(math.isfinite, start)) and _is_associative_polynomial(reducer, start)


def _outputs(reducer: Function) -> Sequence[Node]:
    return reducer.root.operands if reducer.root.op == "tuple" else [reducer.root]


def _is_one_op_each(node: Node) -> bool:
    outputs, parameters = _outputs(node.attrs["to_apply"]), node.attrs["to_apply"].parameters
    return all(
        x.has(traits.COMMUTATIVE) and set(x.operands) == set(parameters[n :: len(outputs)])
        for n, x in enumerate(outputs)
    )


def _form(node: Node, depth: int = 8) -> Hashable:
    """The expression as nested tuples, with sets for operands whose order does not matter."""
    if node.op == "parameter" or not depth:
        return node.attrs.get("number")
    operands = [_form(x, depth - 1) for x in node.operands]
    name = tuple(node.attrs.values()) if node.op == "compare" else node.op
    return name, (frozenset if node.has(traits.COMMUTATIVE) else tuple)(operands)


def _log_add_exp(a: int, b: int) -> Hashable:
    """log(exp(a) + exp(b)), as JAX computes it."""
    both, gap = frozenset([a, b]), ("subtract", (a, b))
    rest = ("log_plus_one", (("exponential", (("negate", (("abs", (gap,)),)),)),))
    usual = ("add", frozenset([("maximum", both), rest]))
    return "select", ((("NE", False), (gap, gap)), ("add", both), usual)


_LOG_ADD_EXP = _log_add_exp(0, 1), _log_add_exp(1, 0)


def _is_associative_polynomial(reducer: Function, start: Sequence[float]) -> bool:
    """Multiplies out both groupings, as for complex products and affine maps.

    A constant is refused, since (x + c) - c is a way to round.
    """

    def reduced(left: list[Polynomial], right: list[Polynomial]) -> list[Polynomial]:
        values = dict(zip(reducer.parameters, left + right, strict=True))
        for node in reducer.nodes[len(values) :]:
            if node.op != "tuple":
                values[node] = _multiplied_out(node.op, *(values[x] for x in node.operands))
        return [values[x] for x in _outputs(reducer)]

    count = len(start)
    variables: list[Polynomial] = [{(n,): Fraction(1)} for n in range(3 * count)]
    a, b, c = variables[::3], variables[1::3], variables[2::3]
    identity: list[Polynomial] = [{(): Fraction(x)} if x else {} for x in start]
    try:
        is_identity = reduced(identity, a) == a == reduced(a, identity)
        return is_identity and reduced(reduced(a, b), c) == reduced(a, reduced(b, c))
    except _NoPolynomial:
        return False


class _NoPolynomial(Exception):
    """An op is no sum or product, or the terms are too many."""


def _multiplied_out(op: str, *operands: Polynomial) -> Polynomial:
    total: Any = Counter()
    if op == "multiply":
        for left, factor in operands[0].items():
            total.update({tuple(sorted(left + x)): factor * n for x, n in operands[1].items()})
    elif op in ("add", "subtract", "negate"):
        total.update(operands[0] if op != "negate" else {})
        (total.update if op == "add" else total.subtract)(operands[-1])
    if op not in ("multiply", "add", "subtract", "negate") or len(total) > _MOST_TERMS:
        raise _NoPolynomial
    return {term: factor for term, factor in total.items() if factor}
