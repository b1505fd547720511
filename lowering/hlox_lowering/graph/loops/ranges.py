"""The least and the greatest value that an integer array can hold."""

from collections.abc import Sequence

from hlox_dialect import traits
from hlox_dialect.element_types import ElementType
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import integer_range

Bounds = tuple[int, int]
MIRRORED = {"LT": "GT", "LE": "GE", "GT": "LT", "GE": "LE", "EQ": "EQ", "NE": "NE"}

#: Index arithmetic is shallow, while a hash is long and has no bounds to find.
_DEEPEST = 40
#: A larger table is data, and takes a while to search.
LARGEST_TABLE = 1 << 16


def carry_index(node: Node) -> int | None:
    """Which element of the parameter this is, for a node of a loop's or a branch's function."""
    is_carry = node.op == "get_tuple_element" and node.operands[0].op == "parameter"
    return node.attrs["index"] if is_carry else None


def is_integral(node: Node) -> bool:
    return node.shape.is_array and node.shape.element_type.is_integer


def limits_of(type: ElementType) -> Bounds:
    values = integer_range(type) if type.is_integer else range(2)
    return values[0], values[-1]


class Ranges:
    """Bounds for the nodes of one function, old or new, given those of its parameter's elements."""

    def __init__(self, carries: Sequence[Bounds | None] = ()) -> None:
        self.carries = tuple(carries)
        self._known: dict[Node, Bounds] = {}

    def of(self, node: Node, depth: int = 0) -> Bounds:
        """For an array of integers or predicates. Where a step may wrap, those of its type."""
        if node not in self._known:
            least, greatest = limits = limits_of(node.shape.element_type)
            ends = self._ends(node, depth + 1) if depth < _DEEPEST and node.shape.size else ()
            fits = ends and least <= min(ends) and max(ends) <= greatest
            self._known[node] = (min(ends), max(ends)) if fits else limits
        return self._known[node]

    def assume(self, node: Node, bounds: Bounds) -> None:
        """Takes these bounds as given. No node that depends on this one may have been asked for."""
        self._known[node] = bounds

    def value(self, node: Node) -> int | None:
        """The one value that all its elements have, if that is known."""
        low, high = self.of(node)
        return low if low == high else None

    def is_within(self, node: Node, least: int, greatest: int) -> bool:
        low, high = self.of(node)
        return least <= low and high <= greatest

    def _ends(self, node: Node, depth: int) -> Sequence[int]:
        """Numbers between which all its values lie, or none."""
        op, operands = node.op, node.operands
        if (index := carry_index(node)) is not None:
            return (self.carries[index] or ()) if self.carries else ()
        if op == "constant" and node.shape.size <= LARGEST_TABLE:
            return int(node.attrs["value"].min()), int(node.attrs["value"].max())
        if op == "iota":
            return 0, node.shape.dims[node.attrs["iota_dimension"]] - 1
        if op == "select":
            always, ever = self.of(operands[0], depth)
            return [end for x in operands[2 - ever : 3 - always] for end in self.of(x, depth)]
        if node.has(traits.MOVES):
            sources = operands[:2] if node.has(traits.UPDATES) else operands
            sources = operands[:1] if node.has(traits.EXTRACTS) else sources
            return [end for x in sources for end in self.of(x, depth)]
        if op == "convert" and operands[0].shape.element_type.kind not in ("float", "complex"):
            return self.of(operands[0], depth)
        if not node.has(traits.ELEMENTWISE) or not all(map(is_integral, operands)):
            return ()
        bounds = [self.of(x, depth) for x in operands]
        if op == "compare":
            return _answers(node.attrs["direction"], *bounds)
        return _arithmetic(op, *bounds)


def _arithmetic(op: str, x: Bounds, y: Bounds = (0, 0), *more: Bounds) -> Sequence[int]:
    match op:
        case "add":
            return x[0] + y[0], x[1] + y[1]
        case "subtract":
            return x[0] - y[1], x[1] - y[0]
        case "negate":
            return -x[0], -x[1]
        case "multiply":
            return [a * b for a in x for b in y]
        case "maximum" | "minimum":
            return list(map(max if op == "maximum" else min, x, y))
        case "clamp":
            return list(map(min, map(max, x, y), more[0]))
        case "sign":
            return [(a > 0) - (a < 0) for a in x]
        case "divide" if y[0] > 0:
            return [a // b if a >= 0 else -(-a // b) for a in x for b in y]
        case "remainder" if y[0] > 0:
            return max(min(x[0], 0), 1 - y[1]), min(max(x[1], 0), y[1] - 1)
        case "and" if x[0] >= 0 or y[0] >= 0:
            return 0, min(high for low, high in (x, y) if low >= 0)
        case "shift_right_logical" | "shift_right_arithmetic" if x[0] >= 0 and y[0] >= 0:
            return x[0] >> min(y[1], 64), x[1] >> min(y[0], 64)
    return ()


def _answers(direction: str, left: Bounds, right: Bounds) -> list[int]:
    """Those that a comparison can give."""
    is_less, is_greater = left[0] < right[1], left[1] > right[0]
    is_equal = left[0] <= right[1] and right[0] <= left[1]
    outcomes = (is_less, "LT LE NE"), (is_equal, "LE GE EQ"), (is_greater, "GT GE NE")
    return [int(direction in holding) for is_possible, holding in outcomes if is_possible]
