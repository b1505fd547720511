"""Arrays that hold one value outside a few windows, such as the gradient of `table[i]`."""

from dataclasses import dataclass

from hlox_dialect import ops, traits
from hlox_dialect.element_types import PRED, S64
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.core_form import is_elementwise
from hlox_lowering.graph.folding import fold
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.tensor import Tensor, constant, elementwise, iota, where
from hlox_lowering.graph.tuning.simplify.algebra import (
    absorbing_zero,
    known_choice,
    neutral_operand,
)
from hlox_lowering.graph.tuning.updates.signed_zeros import adds_zero
from hlox_lowering.graph.tuning.updates.windows import (
    Block,
    Window,
    are_small,
    assigned,
    distinct,
    history,
    is_scatter_add,
    is_update,
    uniform_value,
    window_of,
)


@dataclass(frozen=True)
class _Sparse:
    background: Node
    windows: tuple[Window, ...] = ()


class SparseArrays:
    """Learns which arrays of one function are sparse, and spares the passes over them."""

    def __init__(self) -> None:
        self._known: dict[Node, _Sparse] = {}
        self._pads: dict[Node, Node] = {}
        #: The elementwise op that each chain of new updates stands for.
        self._combinations: dict[Node, Node] = {}
        self._reads: dict[tuple[Node, Window, bool], Node] = {}

    def learn(self, node: Node) -> None:
        found = None if node in self._known else self._describe(node)
        if found and are_small(found.windows, node.shape):
            self._known[node] = found

    def _describe(self, node: Node) -> _Sparse | None:
        if scalar := uniform_value(node):
            return _Sparse(scalar)
        if update := _pad_as_update(node):
            self._pads[node] = update
            return _Sparse(node.operands[1], (window_of(update),))
        if is_update(node) and (old := self._known.get(node.operands[0])):
            return _Sparse(old.background, distinct((*old.windows, window_of(node))))
        if is_elementwise(node) and all(x in self._known for x in node.operands):
            scalar = remake(node, [self._known[x].background for x in node.operands])
            zero = absorbing_zero(scalar) if scalar.has(traits.ZERO_ABSORBS) else None
            return _Sparse(fold(scalar) or zero or scalar, self._operand_windows(node))
        return None

    def _operand_windows(self, node: Node) -> tuple[Window, ...]:
        return distinct(window for x in node.operands for window in self.windows(x))

    def knows(self, node: Node) -> bool:
        return node in self._known

    def windows(self, node: Node) -> tuple[Window, ...]:
        return self._known[node].windows if node in self._known else ()

    def steps_to(self, arrays: list[Node]) -> list[Node]:
        """The sparse arrays that these are made from, and themselves, in order."""
        needed = set(arrays)
        for node in reversed(self._known):
            needed.update(node.operands if node in needed else ())
        return [node for node in self._known if node in needed]

    def slice_of_sparse(self, node: Node) -> Node | None:
        """A `slice` or a `dynamic_slice`, without the array that it is taken from."""
        x, *starts = node.operands
        if x not in self._known or 2 * node.shape.size > x.shape.size:
            return None
        if node.op == "slice":
            if set(node.attrs["strides"]) != {1}:
                return None
            starts = [constant(start, S64).node for start in node.attrs["starts"]]
        return self._read(x, Block(tuple(starts), node.shape.dims), is_only=False)

    def localized(self, node: Node) -> Node:
        """Takes each large array after its operands, and gives one that may be cheaper."""
        if is_elementwise(node):
            plain = self._guard_moved_inside(node) or node
            if combined := self._combined(plain):
                self._combinations[combined] = plain
                node = combined
        for array in reversed(history(node)):
            self.learn(array)
        return node

    def _guard_moved_inside(self, select: Node) -> Node | None:
        """`select(p, x + sparse, x)` as `x + select(p, sparse, -0)`, with the arms in any order."""
        if select.op != "select" or not uniform_value(select.operands[0]):
            return None
        predicate, *arms = select.operands
        for changed, x in (arms, arms[::-1]):
            total = self._combinations.get(changed)
            is_sum = total and total.op in ("add", "subtract") and x.shape.element_type.is_float
            if total and is_sum and x in total.operands and x not in self._known:
                (term,) = (y for y in total.operands if y in self._known)
                neutral = splat(-0.0 if total.op == "add" else 0.0, x.shape)
                choice = ops.select(predicate, *(neutral if y is x else term for y in arms))
                self.learn(neutral)
                self.learn(choice)
                return total.with_operands([y if y is x else choice for y in total.operands])
        return None

    def _combined(self, node: Node) -> Node | None:
        """An elementwise op as updates of the operand that it leaves alone outside the windows."""
        windows = self._operand_windows(node)
        if not windows or all(x in self._known for x in node.operands):
            return None
        outside = self._outside(node)
        if outside is None or not are_small(windows, node.shape):
            return None
        if summed := self._scattered_into(node, outside):
            return summed
        for window in windows:
            parts = [self._read(x, window, len(windows) == 1) for x in node.operands]
            outside = window.write(outside, remake(node, parts))
        return outside

    def _outside(self, node: Node) -> Node | None:
        """What the op gives outside the windows, if that takes no pass over the array."""
        operands = [
            splat(self._known[x].background, x.shape.dims) if x in self._known else x
            for x in node.operands
        ]
        plain = node.with_operands(operands)
        if node.op == "select":
            chosen = known_choice(plain) if uniform_value(operands[0]) else None
            return None if chosen is None or uniform_value(chosen) else chosen
        if (same := neutral_operand(plain)) and not uniform_value(same):
            return same
        if node.op == "subtract" and (scalar := uniform_value(operands[1])):
            plain = ops.add(operands[0], splat(ops.negate(scalar), node.shape.dims))
        elif node.op == "add" and uniform_value(operands[0]):
            plain = ops.add(*reversed(operands))
        return plain if adds_zero(plain) else None

    def _scattered_into(self, node: Node, outside: Node) -> Node | None:
        """`x + scatter_add(zeros)` adds each update straight to x, as XLA's does."""
        type = node.shape.element_type
        if node.op != "add" or (type.is_float and type.bits < 32):  # They would round too often.
            return None
        pending, scatters = [x for x in node.operands if x in self._known], []
        for term in pending:
            if is_scatter_add(term):
                scatters.append(term)
                pending.append(term.operands[0])
            elif term.op == "add" and len(pending) < 4 * len(self._operand_windows(node)):
                pending += term.operands
            elif known_scalar(term) != 0:
                return None
        for scatter in scatters:
            outside = scatter.with_operands([outside, *scatter.operands[1:]])
        return outside

    def _read(self, node: Node, window: Window, is_only: bool) -> Node:
        """The node's elements in a window.

        If that `is_only` window to be written, an element that a later one overwrites is free.
        """
        key = node, window, is_only
        if key not in self._reads:
            self._reads[key] = self._find(self._pads.get(node, node), window, is_only, node)
        return self._reads[key]

    def _find(self, node: Node, window: Window, is_only: bool, original: Node) -> Node:
        if scalar := uniform_value(node):
            return splat(scalar, window.sizes)
        if original not in self._known:
            return window.read(node)
        if not is_update(node):
            return remake(node, [self._read(x, window, is_only) for x in node.operands])
        own, values = window_of(node), assigned(node)
        if values and own == window and (is_only or isinstance(own, Block)):
            return values
        if values and isinstance(own, Block) and isinstance(window, Block):
            under = self._read(node.operands[0], window, is_only)
            return _overlaid(Tensor(under), window, Tensor(values), own, node).node
        return window.read(node)


def _pad_as_update(node: Node) -> Node | None:
    """The gradient of a static slice is a pad."""
    attrs = node.attrs
    if node.op != "pad" or any(attrs["interior"]) or min(attrs["low"] + attrs["high"]) < 0:
        return None
    x, filler = node.operands
    starts = [constant(low, S64).node for low in attrs["low"]]
    return ops.dynamic_update_slice(splat(filler, node.shape.dims), x, *starts)


def _overlaid(under: Tensor, window: Block, values: Tensor, own: Block, whole: Node) -> Tensor:
    """What `window` shows, with `values` laid over it wherever their `own` block reaches."""
    is_covered = constant(True, PRED)
    for axis, extent in enumerate(whole.shape.dims):
        size, own_size = window.sizes[axis], own.sizes[axis]
        if size == own_size == extent:
            continue
        shift = _start(window, axis, extent) - _start(own, axis, extent)
        position = iota(window.sizes, axis, S64) + shift if size > 1 else shift
        is_covered = is_covered & (position >= 0) & (position < own_size)
        margin = [size - 1 if a == axis else 0 for a in range(under.rank)]
        values = values.pad(0, margin, margin).along(axis, shift + (size - 1), size)
    return where(is_covered, values, under)


def _start(block: Block, axis: int, extent: int) -> Tensor:
    start, last = Tensor(block.starts[axis]), extent - block.sizes[axis]
    wide = start.astype(S64)
    if start.type.kind == "unsigned":
        wide = where(wide < 0, last, wide)
    return elementwise(ops.clamp, 0, wide, last)
