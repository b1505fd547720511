"""Which ops can be fused into their users, and when that pays."""

from collections.abc import Sequence

from hlox_dialect import traits
from hlox_dialect.graph import Node
from hlox_lowering.cost_model import cost_model
from hlox_lowering.graph.loops.ranges import carry_index
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import post_order
from hlox_lowering.tensors import elements
from hlox_lowering.tensors.prepare import SHORT_REDUCTION, is_invariant
from hlox_lowering.tensors.reductions import REDUCTIONS

_EXPENSIVE = 8
#: Up to this cost, computing an element again beats storing and loading it.
_CHEAP = 3
#: The most ops that fusion may write out again for the several places where one value is used.
_LARGEST_COPY = 128
#: Arrays this small are assembled piece by piece, which leaves each piece in a register.
_TINY = 64
#: To copy an array of up to this many elements costs less than one more kernel.
_SMALL = 1024
#: The most ops between narrow weights and their product, and the most weights in a stored element.
_MOST_WIDENING_OPS = 24
_LARGEST_SPREAD = 8


def _reverses_rows(node: Node) -> bool:
    return node.shape.rank - 1 in node.attrs["dimensions"]


class Costs:
    """The cost of each node's element, counting what would be fused into it."""

    def __init__(self, nodes: Sequence[Node], options: Options) -> None:
        self.options = options
        self.fusible: set[Node] = set()
        self._cost: dict[Node, int] = {}
        #: In a loop, time steps share passes over the rows, and so what is stored stays cached.
        self._is_callee = nodes[0].op == "parameter" and nodes[0].shape.is_tuple
        self._overwritten = set()
        #: What a loop's body, or a branch, gives in the place of each element of its parameter.
        self._successors = dict(enumerate(nodes[-1].operands))
        #: The gathers whose indices follow from the loops alone.
        self._views: set[Node] = set()
        #: The ops that widen narrow weights, which a product does a tile at a time.
        self._widening: set[Node] = set()
        for node in nodes:
            if node.has(traits.UPDATES):
                self._overwritten.add(node.operands[0])
            elif node.op == "while":
                inits = enumerate(node.operands[0].operands)
                self._overwritten.update(x for n, x in inits if not is_invariant(node, n))
            elif node.op == "conditional":
                passed = (x for inputs in node.operands[1:] for x in inputs.operands)
                self._overwritten.update(x for x in passed if x.shape in node.shape.elements)
            if self._is_fusible(node):
                self.fusible.add(node)
                self._cost[node] = min(self._total(node), 10 * _LARGEST_COPY)
            elif node.has(traits.CONTRACTION):
                # What follows a product is free as its epilogue, so it is never worth repeating.
                self._cost[node] = _CHEAP
                if node.op == "dot":
                    self._widening.update(x for y in node.operands for x in self._widening_of(y))

    def _widening_of(self, operand: Node) -> set[Node]:
        """The few cheap ops that make a product's operand from much less memory, if any do."""
        inside: set[Node] = set()
        stored, waiting = set(), [operand]
        while waiting and len(inside) <= _MOST_WIDENING_OPS:
            node = waiting.pop()
            is_spread = (
                operand.shape.size <= _LARGEST_SPREAD * node.shape.size or node.op == "broadcast"
            )
            is_joined = node.op == "concatenate" and node.shape.dims[-1] <= _TINY
            if is_spread and ((_is_cheap(node) and node in self.fusible) or is_joined):
                inside.add(node)
                waiting += [x for x in node.operands if x not in inside]
            else:
                stored.add(node)
        is_narrower = 3 * sum(x.shape.nbytes for x in stored) <= 2 * operand.shape.nbytes
        is_packed = any(
            x.shape.is_array and x.shape.element_type.itemsize < operand.shape.element_type.itemsize
            for x in stored
        )
        return inside if is_narrower and is_packed and not waiting else set()

    def _is_fusible(self, node: Node) -> bool:
        if not node.shape.is_array or not node.shape.size:
            return False
        if node.op in REDUCTIONS:
            return REDUCTIONS[node.op](node).count <= SHORT_REDUCTION
        if node.op == "pad":
            return not any(node.attrs["interior"]) and self._selects_well(node)
        if node.op == "concatenate":
            is_cheap = all(self._cost.get(x, 0) <= 1 for x in node.operands)
            # Under a mask, elements that lie backwards are loaded one by one.
            is_cheap &= not any(x.op == "reverse" and _reverses_rows(x) for x in node.operands)
            return is_cheap and len(node.operands) <= 3 and self._selects_well(node)
        return elements.has_rule(node)

    def _selects_well(self, node: Node) -> bool:
        """Whether to choose between the pieces lane by lane, which takes masked loads."""
        keeps_rows = node.shape.dims[-1:] == node.operands[0].shape.dims[-1:]
        has_masks = cost_model(self.options.target).has_masked_loads
        is_mostly_kept = 2 * sum(x.shape.size for x in node.operands) > node.shape.size
        return node.shape.size > _TINY and is_mostly_kept and (keeps_rows or has_masks)

    def _total(self, node: Node) -> int:
        loops = index.loop_variables(node.shape.dims) if node.op == "gather" else None
        if loops is not None and (at := elements.computed_position(node, loops)):
            loaded = {x.node for x in post_order([at]) if isinstance(x, elements.Read)}
            if not loaded:
                self._views.add(node)
            costs = [self._cost.get(x, 0) for x in (node.operands[0], *loaded)]
            return sum(costs) + bool(loaded)
        # A smaller operand is broadcast, and so is either cheap or materialized.
        inherited = sum(
            self._cost.get(x, 0)
            for x in set(node.operands)
            if node.op != "broadcast" or x.shape.size == node.shape.size
        )
        if node.op in REDUCTIONS:
            return _CHEAP + REDUCTIONS[node.op](node).count * (inherited + 1)
        if node.has(traits.FREE):
            return inherited
        type = node.shape.element_type
        rounds = type.is_float and type.bits < 32
        return inherited + (1 if node.has(traits.CHEAP) else _EXPENSIVE) + 2 * rounds

    def _is_overwritten(self, part: Node) -> bool:
        """Whether the array that a part is taken from had best be changed in place."""
        x = part.operands[0]
        index = carry_index(x) if part.op == "dynamic_slice" and x.shape.size > _SMALL else None
        new = None if index is None else self._successors.get(index)
        return x in self._overwritten or bool(new and new is not x and new.shape == x.shape)

    def should_fuse(self, node: Node, uses: int, evaluations: int, hosts: list[str]) -> bool:
        """Whether to compute `node` in the `uses` places that read it, so often in all.

        `hosts` has the op of each statement that those places are in.
        """
        users = set(hosts)
        if self.options.tuned and node in self._widening and users == {"dot"}:
            return True
        if not self.options.tuned or node not in self.fusible:
            return False
        if node.has(traits.EXTRACTS) and self._is_overwritten(node):
            # Read later, it would keep the old array alive and so force a copy of all of it.
            return 2 * node.shape.size > node.operands[0].shape.size
        if node.has(traits.FREE) or node in self._views:
            return True
        if not users.isdisjoint(traits.CONTRACTION.ops) and evaluations > node.shape.size:
            is_float = node.shape.element_type.is_float and "convolution" not in users
            return node.op == "convert" and (is_float or _widens_integers(node))
        cost = self._cost[node]
        is_one_map = len(hosts) == 1 and hosts[0] not in REDUCTIONS
        if is_one_map and self._is_cheaper_than_memory(node, uses, evaluations):
            return True
        if uses * cost > _LARGEST_COPY and uses > 1:
            return False
        return (
            cost <= _CHEAP or 4 * evaluations <= 5 * node.shape.size or node.shape.size == uses == 1
        )

    def _is_cheaper_than_memory(self, node: Node, uses: int, evaluations: int) -> bool:
        """Whether a stencil should compute a large array's element again for each neighbour."""
        size, target = node.shape.size, self.options.target
        is_large = node.shape.nbytes >= cost_model(target).streamed_caches * target.l2_bytes
        if self._is_callee or not is_large or not size < evaluations <= uses * size:
            return False
        found, waiting = {node}, [node]
        while waiting and len(found) <= _LARGEST_COPY:
            new = {x for x in waiting.pop().operands if x in self.fusible and _is_cheap(x)} - found
            found |= new
            waiting += new
        most = cost_model(target).stored_element_ops
        ops = sum(not x.has(traits.FREE) for x in found if x.shape.rank)
        return _is_cheap(node) and not waiting and ops * (evaluations - size) <= most * size


def _is_cheap(node: Node) -> bool:
    return node.has(traits.CHEAP) or node.has(traits.FREE)


def _widens_integers(convert: Node) -> bool:
    """A product packs narrow integers into words, so it must see them as they are."""
    old, new = convert.operands[0].shape.element_type, convert.shape.element_type
    return old.is_integer and new.is_integer and old.bits < new.bits
