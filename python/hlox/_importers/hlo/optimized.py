"""Instructions that are not ops of ours, most of them left by XLA's optimizer."""

from hlox._importers.hlo.instruction import Instruction, reads
from hlox._importers.hlo.nodes import reshaped
from hlox_dialect import ops
from hlox_dialect.element_types import U32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import constant
from hlox_lowering.graph.tensor import Tensor


@reads("fusion")
def _fusion(instruction: Instruction) -> Node:
    instruction.verbatim("kind", "kLoop")
    return ops.call(*instruction.operands, to_apply=instruction.verbatim("calls"))


@reads("copy", "domain")
def _identity(instruction: Instruction) -> Node:
    instruction.verbatim("domain", "")
    return instruction.exactly(1)[0]


@reads("add-dependency")
def _add_dependency(instruction: Instruction) -> Node:
    return instruction.exactly(2)[0]


@reads("copy-start")
def _copy_start(instruction: Instruction) -> Node:
    instruction.verbatim("cross_program_prefetch_index", "")
    (x,) = instruction.exactly(1)
    return ops.tuple_(x, x, constant(0, U32))


@reads("copy-done")
def _copy_done(instruction: Instruction) -> Node:
    return ops.get_tuple_element(*instruction.exactly(1), index=0)


@reads("replica-id", "partition-id")
def _device_number(instruction: Instruction) -> Node:
    instruction.exactly(0)
    return constant(0, U32)


@reads("bitcast")
def _bitcast(instruction: Instruction) -> Node:
    """The same bytes under another shape and layout."""
    (x,), result = instruction.exactly(1), instruction.shape
    source, target = x.shape.element_type, result.element_type
    if x.shape.size * source.bits != result.size * target.bits:
        raise InvalidArgument(f"cannot bitcast {x.shape} to {result}, which has another size")
    x = Tensor(x).transpose(*instruction.operand_shapes[0].layout[::-1]).node
    if source.bits < target.bits:
        x = reshaped(x, (result.size, target.bits // source.bits))
    if source is not target:
        x = ops.bitcast_convert(x, to=target)
    major_to_minor = (instruction.declared or result).layout[::-1]
    x = reshaped(x, tuple(result.dims[axis] for axis in major_to_minor))
    return Tensor(x).transpose(*map(major_to_minor.index, range(result.rank))).node
