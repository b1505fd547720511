"""Computes a product in the order in which it is read: (a b)^T as b^T a^T.

JAX writes the gradient of each weight as a transposed product, and `vmap` does the same to `w @ x`.
What reads it then runs along its rows, and can be part of its kernel.
"""

from collections.abc import Mapping, Sequence

from hlox_dialect import traits
from hlox_dialect.graph import Function, Node, all_nodes
from hlox_lowering.graph.functions import remake, users_of, with_replaced
from hlox_lowering.graph.loops.driver import Scope, rewrite_functions
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: The elementwise ops between a product and its transpose: enough for a bias and an activation.
_MOST_OPS_BETWEEN = 16
#: These are read as cheaply in any order.
_VIEWS = ("broadcast", "iota", "transpose")


@tuning_pass("hlo-swap-factors")
def swap_factors(entry: Function, options: Options) -> Function:
    """Swaps the factors of a product that is only read transposed."""
    if not {"dot", "transpose"} <= {node.op for node in all_nodes(entry)}:
        return entry
    return rewrite_functions(entry, _with_swaps)


def _with_swaps(function: Function, _: Scope) -> Function:
    transposes = [node for node in function.nodes if node.op == "transpose"]
    users = users_of(function) if transposes else {}
    return with_replaced(function, transposes, lambda node: _computed_transposed(node, users))


def _computed_transposed(transpose: Node, users: Mapping[Node, Sequence[Node]]) -> Node | None:
    """The same, unless some array would be computed twice, or still be read across its rows."""
    order = transpose.attrs["dimensions"]
    products, between, pending = [], {transpose}, list(transpose.operands)
    while pending:
        node = pending.pop()
        if node in between or node.op in _VIEWS:
            continue
        if len(set(users[node])) > 1 or len(between) > _MOST_OPS_BETWEEN:
            return None
        if node.op == "dot" and _ends_with_rows(node, order):
            products.append(node)
        elif node.has(traits.ELEMENTWISE):
            between.add(node)
            pending += node.operands
        else:
            return None
    made = {node: _swapped(node).transpose(*order).node for node in products}

    def transposed(node: Node) -> Node:
        if node not in made and node in between:
            made[node] = remake(node, map(transposed, node.operands))
        return made.get(node) or Tensor(node).transpose(*order).node

    return transposed(transpose.operands[0]) if products else None


def _axes(dot: Node) -> tuple[range, range, range]:
    """The result's batch axes, those from the left factor, and those from the right one."""
    batch = len(dot.attrs["lhs_batch_dims"])
    middle = dot.operands[0].shape.rank - len(dot.attrs["lhs_contracting_dims"])
    return range(batch), range(batch, middle), range(middle, dot.shape.rank)


def _ends_with_rows(dot: Node, order: Sequence[int]) -> bool:
    """Whether the axis that is last in this order would be last after a swap, and is not now."""
    _, rows, columns = ([a for a in axes if dot.shape.dims[a] > 1] for axes in _axes(dot))
    return bool(rows and columns) and rows[-1] == [a for a in order if dot.shape.dims[a] > 1][-1]


def _swapped(dot: Node) -> Tensor:
    """The same array, as a view of the product of the factors in the other order."""
    given = dot.attrs
    swapped = remake(
        dot,
        dot.operands[::-1],
        lhs_batch_dims=given["rhs_batch_dims"],
        lhs_contracting_dims=given["rhs_contracting_dims"],
        rhs_batch_dims=given["lhs_batch_dims"],
        rhs_contracting_dims=given["lhs_contracting_dims"],
    )
    batch, rows, columns = _axes(dot)
    return Tensor(swapped).transpose(*map([*batch, *columns, *rows].index, range(dot.shape.rank)))
