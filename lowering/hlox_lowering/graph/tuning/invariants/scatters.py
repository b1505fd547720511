"""A sum scattered to fixed indices, as in a sparse matrix's product: each element gathers instead.

The updates are arranged once in the sliced ELLPACK format, which gives every element the mean
number of slots. That is vector code. Updates that find no slot stay a scatter.
"""

import math
from collections.abc import Container, Sequence

from hlox_dialect import ops, traits
from hlox_dialect.element_types import F32, F64, PRED, S32, S64
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims
from hlox_lowering.graph.functions import only_op, remake
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.driver import Replacement
from hlox_lowering.graph.tensor import Tensor, constant, loop, where, zeros
from hlox_lowering.graph.tensor.layout import gathered
from hlox_lowering.graph.tuning.invariants.rules import RULES

#: The elements whose slots are interleaved: some vectors' worth.
_SLICE = 32
#: The list of the updates that are left is cut into so many batches, of which few hold any.
_BATCHES = 32
#: With fewer updates for each element, too many slots stay empty.
_FEWEST_SLOTS = 2
#: A smaller target stays in the L1 cache, where a scatter is quick enough.
_FEWEST_ELEMENTS = 1024
#: The slots, of which there are up to twice as many, are numbered in s32.
_MOST_UPDATES = 1 << 28


@RULES.on("scatter")
def as_row_sums(node: Node, around: Loop) -> Replacement | None:
    fixed = around.invariants
    if len(node.operands) != 3 or node.operands[1] not in fixed or not _is_worthwhile(node):
        return None
    target, indices, updates = map(Tensor, node.operands)
    size, count = node.shape.size, updates.node.shape.size
    offsets = _offsets(indices, node)
    layout = -(-size // _SLICE), -(-count // size), _SLICE
    slots, leftovers = _arranged(offsets, layout)
    formula = _Formula(updates.node, fixed)
    in_slots, left = ([_taken(x, at) for x in formula.columns] for at in (slots, leftovers))
    is_filled, batch = slots >= 0, leftovers.dims[0] // _BATCHES
    batches = (leftovers.reshape(_BATCHES, batch)[:, 0] >= 0).astype(S32).reduce(ops.add, 0, 0)[0]
    left_offsets = where(leftovers >= 0, _taken(offsets, leftovers), -1)

    nothing = -0.0 if target.type.is_float else 0
    terms = where(is_filled, formula.on(layout, in_slots, formula.wholes), nothing)
    sums = terms.reduce(ops.add, nothing, 1).reshape(layout[0] * _SLICE)[:size]

    def add_leftovers(number: Tensor, total: Tensor, *arrays: Tensor) -> list[Tensor]:
        at, *columns = (x.along(0, number * batch, batch) for x in arrays[: len(left) + 1])
        rest = formula.on(at.dims, columns, arrays[len(left) + 1 :])
        scattered = remake(
            node, [total.node, at.node, rest.node],
            index_vector_dim=1, inserted_window_dims=(0,), scatter_dims_to_operand_dims=(0,),
        )  # fmt: skip
        return [Tensor(scattered)]

    arrays = [left_offsets, *left, *formula.wholes]
    (total,) = loop(batches, add_leftovers, [target.reshape(size) + sums], arrays)
    once = [is_filled, batches, left_offsets]
    for column, *copies in zip(formula.sources, in_slots, left, strict=True):
        once += copies if column in fixed else [slots, leftovers]
    return Replacement(total.reshape(*target.dims).node, [x.node for x in once])


def _is_worthwhile(scatter: Node) -> bool:
    attrs, type = scatter.attrs, scatter.shape.element_type
    size, count = scatter.shape.size, scatter.operands[2].shape.size
    return (
        (type in (F32, F64) or type.is_integer)
        and _FEWEST_ELEMENTS * _FEWEST_SLOTS <= size * _FEWEST_SLOTS <= count <= _MOST_UPDATES
        and not attrs["update_window_dims"]
        and not attrs["input_batching_dims"]
        and attrs["index_vector_dim"] >= scatter.operands[1].shape.rank - 1
        and only_op(attrs["to_apply"]) == "add"
    )


def _offsets(indices: Tensor, scatter: Node) -> Tensor:
    """Where each update goes in the flat target, or -1 if that is outside."""
    axes, dims = scatter.attrs["scatter_dims_to_operand_dims"], scatter.shape.dims
    count = scatter.operands[2].shape.size
    vectors = indices.reshape(count, len(axes)).astype(S64)
    offsets, is_inside = zeros([count], S64), constant(True, PRED)
    for component, axis in enumerate(axes):
        start = vectors[:, component]
        offsets += start * math.prod(dims[axis + 1 :])
        is_inside &= (start >= 0) & (start < dims[axis])
    return where(is_inside, offsets, -1).astype(S32)


def _arranged(offsets: Tensor, layout: tuple[int, int, int]) -> tuple[Tensor, Tensor]:
    """The number of the update in each slot, and those that are left, in order. -1 is none."""
    (count,), (slices, width, _), slots = offsets.dims, layout, math.prod(layout)
    nowhere = slots + -(-count // _BATCHES) * _BATCHES

    def arrange(
        number: Tensor, spare: Tensor, seen: Tensor, table: Tensor, offsets: Tensor
    ) -> list[Tensor]:
        offset = offsets.along(0, number).reshape()
        earlier = seen.along(0, offset + 1).reshape()
        slot = (offset / _SLICE * width + earlier) * _SLICE + offset % _SLICE
        is_left = (earlier >= width) & (offset >= 0)
        place = where(offset < 0, nowhere, where(is_left, spare, slot))
        return [
            spare + is_left.astype(S32),
            seen.updated(0, offset + 1, (earlier + 1).reshape(1)),
            table.updated(0, place, number.reshape(1)),
        ]

    seen, table = zeros([slices * _SLICE + 1], S32), constant(-1, S32).broadcast([nowhere + 1])
    table = loop(count, arrange, [constant(slots, S32), seen, table], [offsets])[2]
    return table[:slots].reshape(*layout), table[slots:nowhere]


def _taken(column: Tensor, numbers: Tensor) -> Tensor:
    """The rows of `column` at these numbers."""
    return Tensor(gathered(column.node, [numbers.node], axes=[0], at=0))


class _Formula:
    """How updates are computed, from columns with a row for each and arrays that all share."""

    def __init__(self, root: Node, fixed: Container[Node]) -> None:
        self._root, self._steps = root, list[Node]()
        self._columns: dict[Node, Tensor] = {}
        self._indices: dict[Node, Tensor] = {}
        self._wholes: dict[Node, Tensor] = {}
        count, seen, stack = root.shape.size, set(), [(root, False)]
        while stack:
            node, is_ready = stack.pop()
            if is_ready:
                self._steps.append(node)
            elif node not in seen:
                seen.add(node)
                if node.op == "broadcast" and not node.operands[0].shape.dims:
                    self._wholes[node] = Tensor(node.operands[0])
                elif node not in fixed and _gathers_elements(node):
                    self._wholes[node] = Tensor(node.operands[0])
                    length = len(node.attrs["start_index_map"])
                    self._indices[node] = Tensor(node.operands[1]).reshape(count, length)
                elif node not in fixed and _is_pointwise(node):
                    stack += [(node, True), *((x, False) for x in node.operands)]
                else:
                    self._columns[node] = Tensor(node).reshape(count)
        self.columns = [*self._columns.values(), *self._indices.values()]
        #: The node behind each column.
        self.sources = [*self._columns, *(gather.operands[1] for gather in self._indices)]
        self.wholes = list(self._wholes.values())

    def on(self, dims: Dims, columns: Sequence[Tensor], wholes: Sequence[Tensor]) -> Tensor:
        """The updates for other rows of the columns, which are laid out in `dims`."""
        values = dict(zip((*self._columns, *self._indices), (x.node for x in columns), strict=True))
        for node, whole in zip(self._wholes, wholes, strict=True):
            if node in self._indices:
                values[node] = remake(node, [whole.node, values[node]], index_vector_dim=len(dims))
            else:
                values[node] = whole.broadcast(dims).node
        for node in self._steps:
            operands = [values[x] for x in node.operands]
            if node.op == "dot":
                values[node] = ops.multiply(*operands)
            else:
                values[node] = operands[0] if node.op == "reshape" else remake(node, operands)
        return Tensor(values[self._root])


def _gathers_elements(node: Node) -> bool:
    return (
        node.op == "gather"
        and not node.attrs["offset_dims"]
        and not node.attrs["operand_batching_dims"]
        and node.attrs["index_vector_dim"] >= node.operands[1].shape.rank - 1
    )


def _is_pointwise(node: Node) -> bool:
    if node.op == "dot":
        axes = tuple(range(node.shape.rank))
        is_plain = node.attrs["lhs_batch_dims"] == node.attrs["rhs_batch_dims"] == axes
        return is_plain and all(x.shape == node.shape for x in node.operands)
    is_alike = all(x.shape.dims == node.shape.dims for x in node.operands)
    return node.op == "reshape" or (node.has(traits.ELEMENTWISE) and is_alike)
