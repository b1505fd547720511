"""Recognizes the `reduce_window` that is a running reduction, such as a cumulative sum."""

import ml_dtypes
import numpy as np

from hlox_dialect import reference
from hlox_dialect.graph import Node
from hlox_dialect.ops.attributes import Window

#: A running reduction along a shorter axis is left as the window that it is.
_SHORTEST_SCAN = 17
_SAMPLES = 3
#: Rounding alone moves a sample by less than this many units in the last place.
_ROUNDING_ULP = 8


def running_axis(node: Node) -> int | None:
    """The axis along which a reduce_window is a running reduction, if it is one."""
    window, inits = node.attrs["window"], node.operands[len(node.operands) // 2 :]
    long = [axis for axis, size in enumerate(window.size) if size > 1]
    if len(long) != 1 or any(init.op != "constant" for init in inits):
        return None
    size, plain = node.operands[0].shape.dims[long[0]], Window.of(window.size)
    padding = tuple(n - 1 for n in window.size)
    if window not in (plain._replace(pad_low=padding), plain._replace(pad_high=padding)):
        return None
    if window.size[long[0]] != size or size < _SHORTEST_SCAN:
        return None
    # The padding repeats the init, so that must come to the same as using it once.
    start = _inits(node)
    pairs = zip(_reduced(node, start, start), start, strict=True)
    return long[0] if all(a == b or (a != a and b != b) for a, b in pairs) else None


def looks_associative(node: Node) -> bool:
    """Whether the reducer is associative, with the inits as its identity, on a few samples.

    The op may assume both. One that plainly breaks them is still better applied in order.
    """
    start, generator = _inits(node), np.random.default_rng(0)
    if not all(x.shape.element_type.is_float for x in node.operands):
        return False

    def agree(left: list[np.ndarray], right: list[np.ndarray]) -> bool:
        bound = _ROUNDING_ULP * max(float(ml_dtypes.finfo(x.dtype).eps) for x in left)
        a, b = np.array(left, np.float64), np.array(right, np.float64)
        return bool(abs(a - b).max() <= bound * max(1, abs(a).max()))

    for _ in range(_SAMPLES):
        a, b, c = ([np.array(generator.normal(), x.dtype) for x in start] for _ in range(3))
        sides = _reduced(node, _reduced(node, a, b), c), _reduced(node, a, _reduced(node, b, c))
        if not (agree(*sides) and agree(a, _reduced(node, _reduced(node, start, a), start))):
            return False
    return True


def _inits(node: Node) -> list[np.ndarray]:
    return [init.attrs["value"] for init in node.operands[len(node.operands) // 2 :]]


def _reduced(node: Node, earlier: list[np.ndarray], later: list[np.ndarray]) -> list[np.ndarray]:
    results = reference.evaluate(node.attrs["to_apply"], [*earlier, *later])
    return list(results) if isinstance(results, tuple) else [results]
