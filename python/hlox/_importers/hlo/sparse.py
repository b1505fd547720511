"""JAX's product of a matrix in compressed rows and a dense one, as loops that threads can share."""

from hlox._importers.hlo.calls_out import constrained_shapes
from hlox._importers.hlo.custom_calls import implements
from hlox._importers.hlo.instruction import Instruction
from hlox_dialect.element_types import S32, S64, U32, U64
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Node
from hlox_lowering.graph.tensor import Tensor, constant, minimum, zeros
from hlox_lowering.graph.tensor.control import while_loop


@implements("cpu_csr_sparse_dense_ffi")
def _rows_times_dense(instruction: Instruction) -> Node:
    """An offset or a column that is out of range counts as the greatest one."""
    values, offsets, columns, dense = operands = list(map(Tensor, instruction.exactly(4)))
    if not (
        values.rank == offsets.rank == 1
        and offsets.dims[0]
        and dense.rank in (1, 2)
        and (columns.dims, dense.type) == (values.dims, values.type)
        and {columns.type, offsets.type} <= {S32, S64}
    ):
        raise InvalidArgument(
            f"{instruction.opcode} takes values, offsets, columns and a matrix, got {operands}"
        )
    given, made = constrained_shapes(instruction)
    if any(x.dynamic_axes or x.layout == (0, 1) for x in (*given, made)):
        raise Unimplemented(f"{instruction.opcode} needs static arrays that are laid out by rows")
    (count,), rows, (height, *width) = values.dims, offsets.dims[0] - 1, dense.dims
    result = zeros([rows, *width], dense.type)
    if not (count and rows and dense.size):
        return result.node

    def at_most(indices: Tensor, position: Tensor, greatest: int) -> Tensor:
        unsigned = U32 if indices.type is S32 else U64
        limit = min(greatest, 2 ** (unsigned.bits - 1) - 1)
        return minimum(indices.along(0, position).reshape().astype(unsigned), limit).astype(S64)

    def add_entry(at: Tensor, total: Tensor) -> list[Tensor]:
        line = dense.along(0, at_most(columns, at, height - 1))
        return [at + 1, total + values.along(0, at).reshape() * line]

    def add_row(row: Tensor, result: Tensor) -> list[Tensor]:
        first, end = (at_most(offsets, at, count) for at in (row, row + 1))
        state = [first, zeros([1, *width], dense.type)]
        total = while_loop(lambda at, _: at < end, add_entry, state)[1]
        return [row + 1, result.updated(0, row, total)]

    return while_loop(lambda row, _: row < rows, add_row, [constant(0, S64), result])[1].node
