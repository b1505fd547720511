"""Computes little more than a triangle of a square product, where that is all that it takes.

The rest is either masked, as in the gradient of a Cholesky factor, or a mirror image, as in x^T x.
"""

from itertools import pairwise

from hlox_dialect import traits
from hlox_dialect.element_types import S32, S64
from hlox_dialect.graph import Function, Node, all_nodes
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.functions import remake, users_of, with_replaced
from hlox_lowering.graph.loops.driver import Scope, rewrite_functions
from hlox_lowering.graph.tensor import Tensor, concatenate, iota, where
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: Four strips of rows do five eighths of the work. Each is a kernel to compile.
_STRIPS = 4
#: Strips start at whole register tiles and vectors.
_ROWS_UNIT = 48
#: Strips of a smaller product are too thin for their tiles and threads.
_SHORTEST_SIDE = 384
#: A shorter sum saves less than another pass over the result takes.
_FEWEST_TERMS = 384


@tuning_pass("hlo-triangular-products")
def triangular_products(entry: Function, options: Options) -> Function:
    """Skips the part of a large square product that is masked or symmetric."""
    if not any(map(_is_large_square, all_nodes(entry))):
        return entry
    return rewrite_functions(entry, _with_triangles)


def _with_triangles(function: Function, scope: Scope) -> Function:
    def improved(dot: Node) -> Node | None:
        if (is_lower := _triangle_read(dot, users)) is not None:
            return _triangle(dot, is_lower=is_lower).node
        return _mirrored(dot) if _is_symmetric(dot) else None

    users = users_of(function)
    return with_replaced(function, filter(_is_large_square, function.nodes), improved)


def _is_large_square(node: Node) -> bool:
    if node.op != "dot" or node.attrs["lhs_batch_dims"] or node.shape.rank != 2:
        return False
    (rows, columns), (left, right) = node.shape.dims, (x.shape for x in node.operands)
    is_large = rows >= _SHORTEST_SIDE and left.size >= rows * _FEWEST_TERMS
    return rows == columns and left.rank == right.rank == 2 and is_large


def _source(x: Node, summed: int) -> tuple[Node, int]:
    """A factor without its transposition, and the axis of that which is summed."""
    return (x.operands[0], x.attrs["dimensions"][summed]) if x.op == "transpose" else (x, summed)


def _is_symmetric(dot: Node) -> bool:
    summed = (dot.attrs[f"{side}_contracting_dims"][0] for side in ("lhs", "rhs"))
    left, right = map(_source, dot.operands, summed)
    return left == right


def _triangle_read(node: Node, users: dict[Node, list[Node]]) -> bool | None:
    """Whether only the lower triangle reaches a result, or only the upper, with the diagonal."""
    is_turned = False
    while len(users[node]) == 1:
        (user,) = users[node]
        if user.op == "select":
            is_lower = _triangle_where(user.operands[0], node is user.operands[1])
            if is_lower is not None:
                return is_lower ^ is_turned
        if user.op == "transpose":
            is_turned ^= tuple(user.attrs["dimensions"]) == (1, 0)
        elif not user.has(traits.ELEMENTWISE):
            break
        node = user
    return None


def _counter(x: Node) -> tuple[int | None, int]:
    """The axis along which it counts, if it does, and from what number. It must not wrap."""
    start = known_scalar(x.operands[1]) if x.op == "add" else 0
    count = x.operands[0] if x.op == "add" else x
    if count.op == "iota" and x.shape.element_type in (S32, S64) and start in (-1, 0, 1):
        return count.attrs["iota_dimension"], start
    return None, 0


def _triangle_where(condition: Node, value: bool) -> bool | None:
    """Whether the condition has this value only in the lower triangle, or only in the upper."""
    if condition.op != "compare" or (direction := condition.attrs["direction"]) in ("EQ", "NE"):
        return None
    (axis, start), (other_axis, other_start) = map(_counter, condition.operands)
    if {axis, other_axis} != {0, 1}:
        return None
    # It is a test of whether the first index exceeds the second by this much.
    margin = other_start - start + (direction in ("GT", "LE"))
    if value == (direction in ("GE", "GT")):
        return axis == 0 if margin >= 0 else None
    return axis == 1 if margin <= 1 else None


def _triangle(dot: Node, *, is_lower: bool) -> Tensor:
    """The product on the strips of rows that cover a triangle, with zeros beside them."""
    size, strips = dot.shape.dims[0], []

    def lines(position: int, side: str, wanted: slice) -> Node:
        x = Tensor(dot.operands[position])
        return (x[:, wanted] if dot.attrs[f"{side}_contracting_dims"][0] == 0 else x[wanted]).node

    starts = [round(n * size / _STRIPS / _ROWS_UNIT) * _ROWS_UNIT for n in range(_STRIPS)]
    for top, bottom in pairwise([*starts, size]):
        left, right = (0, bottom) if is_lower else (top, size)
        factors = lines(0, "lhs", slice(top, bottom)), lines(1, "rhs", slice(left, right))
        strips.append(Tensor(remake(dot, factors)).pad(0, (0, left), (0, size - right)))
    return concatenate(strips, 0)


def _mirrored(dot: Node) -> Node:
    lower = _triangle(dot, is_lower=True)
    return where(iota(lower.dims, 0) >= iota(lower.dims, 1), lower, lower.transpose(1, 0)).node
