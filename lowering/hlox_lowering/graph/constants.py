"""Making constants, and recognizing them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hlox_dialect import ops
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import ElementType
from hlox_dialect.graph import Node
from hlox_dialect.shape import Shape


def constant(value: ArrayLike, type: ElementType) -> Node:
    with np.errstate(all="ignore"):
        return ops.constant(value=frozen_copy(np.asarray(value).astype(type.dtype)))


def splat(value: Node | ArrayLike, over: Shape | Sequence[int]) -> Node:
    """A scalar node at every index. Over a whole shape, a number of its element type will do."""
    if isinstance(over, Shape):
        value = value if isinstance(value, Node) else constant(value, over.element_type)
        over = over.dims
    assert isinstance(value, Node)
    return ops.broadcast(value, sizes=tuple(over), dimensions=()) if over else value


def known_array(node: Node) -> NDArray[Any] | None:
    """The value of a constant, or of a broadcast scalar constant (as a view of one element)."""
    if node.op == "constant":
        return node.attrs["value"]
    if (
        node.op == "broadcast"
        and node.operands[0].op == "constant"
        and not node.attrs["dimensions"]
    ):
        return np.broadcast_to(node.operands[0].attrs["value"], node.shape.dims)
    return None


def known_scalar(node: Node) -> Any:
    """The Python number in every element of a (broadcast) scalar constant, or None."""
    scalar = node.operands[0] if node.op == "broadcast" else node
    if scalar.op == "constant" and not scalar.shape.dims:
        return scalar.attrs["value"].item()
    return None


def integer_range(type: ElementType) -> range:
    low = -(1 << (type.bits - 1)) if type.kind == "signed" else 0
    return range(low, low + (1 << type.bits))


def neutral_element(op: str, type: ElementType) -> float | None:
    """The y for which the binary `op(x, y)` is x for every real x of this type, if there is one."""
    neutral = OPS[op].neutral
    return neutral(type) if neutral else None
