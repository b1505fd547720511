"""Complex dots and convolutions, from the products of their operands' parts."""

from collections.abc import Iterator

from hlox_dialect.graph import Node
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.required.complex.pairs import Complex
from hlox_lowering.graph.tensor import Tensor, zeros

#: A sum of up to this many terms is one elementwise kernel, instead of four dots and their sum.
MAX_WRITTEN_TERMS = 9


def bilinear(node: Node, left: list[Node], right: list[Node]) -> Complex | Tensor:
    """Takes the parts of each operand. A real operand has one."""
    type = node.shape.element_type

    def product(i: int, j: int) -> Tensor:
        return Tensor(remake(node, [left[i], right[j]], to=type.real))

    if not type.is_complex:
        return product(0, 0)
    if len(left) == len(right) == 1:
        return Complex.from_real(product(0, 0))
    if len(left) != len(right):
        return Complex(product(0, 0), product(-1, -1))
    lengths = [left[0].shape.dims[axis] for axis in node.attrs.get("lhs_contracting_dims", ())]
    fits = all(x.shape.element_type.bits <= type.real.bits for x in left + right)
    if len(lengths) == 1 and lengths[0] <= MAX_WRITTEN_TERMS and fits:
        terms = map(Complex.__mul__, _factors(node, "lhs", left), _factors(node, "rhs", right))
        return sum(terms, Complex.from_real(zeros(node.shape.dims, type.real)))
    return Complex(product(0, 0) - product(1, 1), product(0, 1) + product(1, 0))


def _factors(dot: Node, side: str, parts: list[Node]) -> Iterator[Complex]:
    """One operand's factor in each term of the sum, at the shape of the result."""
    batch, (summed,) = dot.attrs[f"{side}_batch_dims"], dot.attrs[f"{side}_contracting_dims"]
    shape = parts[0].shape
    free = [axis for axis in range(shape.rank) if axis not in (*batch, summed)]
    first = len(batch) if side == "lhs" else dot.shape.rank - len(free)
    targets = [*range(len(batch)), *range(first, first + len(free))]
    type = dot.shape.element_type.real
    arrays = [Tensor(part).astype(type).transpose(summed, *batch, *free) for part in parts]
    for index in range(shape.dims[summed]):
        yield Complex(*(x[index].broadcast(dot.shape.dims, targets) for x in arrays))
