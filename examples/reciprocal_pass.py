"""A pass of one's own: x / broadcast(y) becomes x * broadcast(1 / y).

That is one division for each row of a softmax, not one for each element. hlox does not do it by
itself, since the result is rounded twice. Run this file, or load it as a plugin:

    xla-opt examples/transformer_block.hlo --load-pass-plugin examples/reciprocal_pass.py \
        --hlo-inline --multiply-by-reciprocal
"""

import numpy as np
from mlir import ir

import hlox
from hlox import dialect, ops


@hlox.register_pass("multiply-by-reciprocal")
def multiply_by_reciprocal(module: ir.Module) -> None:
    """Divides once before a broadcast, and multiplies after it."""
    for function in module.body:
        for op in list(function.entry_block):
            if isinstance(op, dialect.DivideOp) and isinstance(op.b.owner, dialect.BroadcastOp):
                with ir.InsertionPoint(op), op.location:
                    rewrite(op, op.b.owner)


def rewrite(division: dialect.DivideOp, broadcast: dialect.BroadcastOp) -> None:
    small = dialect.shape_of(broadcast.x)
    if not small.element_type.is_float or not dialect.shape_of(division.result).is_static:
        return
    ones = dialect.constant(value=np.ones(small.dims, small.element_type.dtype))
    reciprocals = dialect.broadcast(
        dialect.divide(ones, broadcast.x), sizes=broadcast.sizes, dimensions=broadcast.dimensions
    )
    division.result.replace_all_uses_with(dialect.multiply(division.a, reciprocals))
    division.erase()


if __name__ == "__main__":
    b = hlox.Builder("normalize")
    x = b.parameter(0, "f32[64,1000]")
    totals = ops.reduce(x, 0.0, ops.add, [1])
    normalize = b.build(ops.div(x, totals, broadcast_dimensions=[0]))
    compiled = hlox.compile(normalize, passes={"hlo": [multiply_by_reciprocal]})
    print(compiled.computation)
    rows = np.random.default_rng(0).random((64, 1000), np.float32)
    np.testing.assert_allclose(compiled(rows), rows / rows.sum(1, keepdims=True), rtol=1e-5)
