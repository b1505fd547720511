"""What can be known about a loop's counters before it runs."""

from dataclasses import dataclass

from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import integer_range, known_scalar

#: The least and the greatest value of an integer.
Bounds = tuple[int, int]
_MIRRORED = {"LT": "GT", "LE": "GE", "GT": "LT", "GE": "LE", "EQ": "EQ", "NE": "NE"}


@dataclass(frozen=True)
class Counter:
    start: int
    step: int
    #: All that its type can hold.
    representable: range


def carry_index(node: Node) -> int | None:
    """Which carry this is, for a node of a loop's body or condition."""
    is_carry = node.op == "get_tuple_element" and node.operands[0].op == "parameter"
    return node.attrs["index"] if is_carry else None


def find_counters(loop: Node) -> dict[int, Counter]:
    """The integer carries that start at a constant and move by a constant."""
    counters = {}
    pairs = zip(loop.operands[0].operands, loop.attrs["body"].root.operands, strict=True)
    for index, (first, update) in enumerate(pairs):
        type, start = first.shape.element_type, known_scalar(first)
        if start is None or first.shape.dims or not type.is_integer:
            continue
        if update.op not in ("add", "subtract"):
            continue
        carry, amount = update.operands
        if update.op == "add" and carry.op == "constant":
            carry, amount = amount, carry
        if carry_index(carry) == index and (step := known_scalar(amount)):
            step = step if update.op == "add" else -step
            counters[index] = Counter(start, step, integer_range(type))
    return counters


def _exit_test(loop: Node, counters: dict[int, Counter]) -> tuple[int, str, Node] | None:
    """The condition as (carry, direction, limit), if it compares a counter."""
    test = loop.attrs["condition"].root
    if test.op == "compare":
        (left, right), direction = test.operands, test.attrs["direction"]
        for x, relation, limit in (left, direction, right), (right, _MIRRORED[direction], left):
            if (index := carry_index(x)) is not None and index in counters:
                return index, relation, limit
    return None


def trip_count(loop: Node, counters: dict[int, Counter]) -> int | None:
    test = _exit_test(loop, counters)
    if test is None or (limit := known_scalar(test[2])) is None:
        return None
    counter, direction = counters[test[0]], test[1]
    if direction == "NE":
        trips, rest = divmod(limit - counter.start, counter.step)
        return trips if trips >= 0 and not rest else None
    if direction not in (("LT", "LE") if counter.step > 0 else ("GT", "GE")):
        return None
    end = limit + {"LE": 1, "GE": -1}.get(direction, 0)
    trips = max(0, -((counter.start - end) // counter.step))
    return trips if counter.start + trips * counter.step in counter.representable else None


def counter_bounds(loop: Node, counters: dict[int, Counter]) -> dict[int, Bounds]:
    """The bounds inside the body of the counters that cannot wrap."""
    trips = trip_count(loop, counters)
    if trips is None:
        test = _exit_test(loop, counters)
        if test is None or test[1] != "LT" or (counter := counters[test[0]]).step != 1:
            return {}
        return {test[0]: (counter.start, counter.representable[-1] - 1)}
    ends = {i: (c.start, c.start + (trips - 1) * c.step) for i, c in counters.items()}
    return {i: (min(e), max(e)) for i, e in ends.items() if e[1] in counters[i].representable}


def decided_comparisons(loop: Node, counters: dict[int, Counter]) -> dict[Node, bool]:
    """The comparisons in the body that give the same answer on every trip."""
    carries = counter_bounds(loop, counters)
    bounds: dict[Node, Bounds] = {}
    decided = {}
    for node in loop.attrs["body"].nodes if carries else ():
        if (index := carry_index(node)) is not None and index in carries:
            bounds[node] = carries[index]
        elif node.shape.is_array and all(x in bounds for x in node.operands):
            known = [bounds[x] for x in node.operands]
            if node.op == "compare":
                if (answer := _decide(node.attrs["direction"], *known)) is not None:
                    decided[node] = answer
            elif node.shape.element_type.is_integer and (ends := _extremes(node, known)):
                representable = integer_range(node.shape.element_type)
                if all(end in representable for end in ends):
                    bounds[node] = min(ends), max(ends)
    return decided


def _extremes(node: Node, operands: list[Bounds]) -> list[int]:
    match node.op:
        case "constant" if not node.shape.dims:
            return [known_scalar(node)]
        case "convert" | "broadcast":
            return list(operands[0])
        case "add":
            return [a + b for a in operands[0] for b in operands[1]]
        case "subtract":
            return [a - b for a in operands[0] for b in operands[1]]
        case "multiply":
            return [a * b for a in operands[0] for b in operands[1]]
    return []


def _decide(direction: str, left: Bounds, right: Bounds) -> bool | None:
    if direction in ("GT", "LE"):
        return _decide(_MIRRORED[direction], right, left)
    if direction in ("LT", "GE") and (left[1] < right[0] or left[0] >= right[1]):
        return (left[1] < right[0]) == (direction == "LT")
    return None
