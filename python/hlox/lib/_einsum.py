"""Einstein summation."""

from functools import reduce

from hlox._builder.broadcasting import common_type
from hlox._builder.builder import Op, Operand, alike, operation
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape


@operation
def einsum(equation: str, *operands: Operand) -> Op:
    """NumPy's einsum, such as `einsum("bij,bjk->bik", x, y)`. Operands multiply from the left."""
    from hlox_lowering.graph.tensor import Tensor
    from hlox_lowering.graph.tensor.einsum import einsum

    if not isinstance(equation, str):
        raise InvalidArgument(f"einsum takes its equation first, got {equation!r}")
    xs = alike(*operands)
    builder, shapes = xs[0].builder, (x.shape for x in xs)
    type = reduce(lambda a, b: Shape.array(common_type("Dot", a, b)), shapes).element_type
    return Op(
        builder, einsum(equation, *(Tensor(builder._node_of(x)).astype(type) for x in xs)).node
    )
