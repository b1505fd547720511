"""The `dft` op, as a routine with its table of twiddles."""

import numpy as np

from hlox_dialect.aligned import frozen_copy
from hlox_dialect.graph import Node
from hlox_lowering.graph.roots import roots
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.structured.program import Constant, Dft, Nest
from hlox_lowering.tensors.context import Context, array_of
from hlox_lowering.tensors.elements import read


def dft(context: Context, node: Node) -> None:
    shape, parts = node.operands[0].shape, tuple(array_of(x.shape) for x in node.operands)
    at, length = index.loop_variables(shape.dims), shape.dims[1]
    # One nest makes both parts, so that the routine can take it over whole.
    context.emit(Nest(shape.dims, tuple(read(x, at).value for x in node.operands), parts))
    values, table = roots(np.arange(length), length), Array(parts[0].type, (length, 2))
    pairs = np.stack([values.real, values.imag], 1).astype(shape.element_type.dtype)
    context.emit(Constant(table, frozen_copy(pairs)))
    context.emit(Dft((*parts, table), context.results(node), sizes=shape.dims))
