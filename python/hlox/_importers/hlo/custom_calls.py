"""The custom calls whose meaning is known: annotations, TopK and JAX's calls to LAPACK."""

import re
from collections.abc import Callable

from hlox._importers.hlo.calls_out import read_call_out, unquoted
from hlox._importers.hlo.composites import as_static, with_sizes
from hlox._importers.hlo.instruction import Instruction, Rule, reads
from hlox._importers.hlo.lapack_layouts import read_in_layouts
from hlox._importers.hlo.nodes import compare, iota, one_or_tuple, parts, reducer
from hlox_dialect import ops
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import S32
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import constant, splat

_TARGETS: dict[str, Rule] = {}
_CONVENTIONS = (
    "api_version",
    "called_computations",
    "to_apply",
    "custom_call_has_side_effect",
    "operand_layout_constraints",
)


def implements(*targets: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _TARGETS.update(dict.fromkeys(targets, rule))
        return rule

    return register


@reads("custom-call")
def _custom_call(instruction: Instruction) -> Node:
    instruction.opcode = target = unquoted(instruction.verbatim("custom_call_target"))
    if target not in _TARGETS:
        node = read_call_out(instruction, target)
    elif target.startswith("lapack_"):
        node = read_in_layouts(instruction, _TARGETS[target])
    else:
        node = _TARGETS[target](instruction)
    # What these say about making the call is of no account where a call has become ops.
    for key in _CONVENTIONS:
        instruction.attributes.pop(key, None)
    return node


@implements(
    "Sharding",
    "SPMDFullToShardShape",
    "SPMDShardToFullShape",
    "LayoutConstraint",
    "MoveToDevice",
    "MoveToHost",
    "Pin",
    "Unpin",
    "annotate_device_placement",
    "xla.sdy.FuncResultSharding",
    "xla.sdy.GlobalToLocalShape",
    "xla.sdy.LocalToGlobalShape",
    "xla.sdy.PropagationBarrier",
)
def _placement(instruction: Instruction) -> Node:
    """Where a value lives means nothing on one device."""
    result = one_or_tuple(instruction.operands)
    given, written = ([x.dims for x in y.shape.leaves()] for y in (result, instruction))
    if given != written and not instruction.is_symbolic:
        raise Unimplemented(f"{instruction.opcode} splits an array over several devices")
    return result


@implements("AllocateBuffer", "CreateBuffer", "GetRngSeed")
def _any_value(instruction: Instruction) -> Node:
    return splat(0, instruction.shape)


@implements("dce_sink", "control_dep")
def _nothing(instruction: Instruction) -> Node:
    return ops.tuple_()


@implements("PadToStatic")
def _pad_to_static(instruction: Instruction) -> Node:
    (x,) = instruction.exactly(1)
    sizes = [ops.get_dimension_size(x, dimension=axis) for axis in range(x.shape.rank)]
    return ops.tuple_(as_static(x), *sizes)


@implements("SliceToDynamic")
def _slice_to_dynamic(instruction: Instruction) -> Node:
    x, *sizes = instruction.exactly(1 + instruction.shape.rank)
    return with_sizes(x, sizes, instruction.shape)


@implements("TopK", "mhlo.topk")
def _top_k(instruction: Instruction) -> Node:
    values = next(instruction.shape.leaves(), instruction.shape)
    return ops.topk(*instruction.exactly(1), k=values.dims[-1] if values.rank else 0)


#: Ops that are custom calls in HLO text, which lacks them, or in older portable artifacts.
_OWN_OPS = ("hlox.lu", "hlox.erf_inv", "hlox.lgamma", "hlox.digamma", "mhlo.erf", "mhlo.tan")


@implements(*_OWN_OPS)
def _own_op(instruction: Instruction) -> Node:
    return OPS[instruction.opcode.partition(".")[2]](*instruction.operands)


@implements("cpu_lgamma_ffi", "cpu_digamma_ffi")
def _gamma_function(instruction: Instruction) -> Node:
    return OPS[instruction.opcode.split("_")[1]](*instruction.exactly(1))


def lapack_targets(real: str, complex: str = "") -> list[str]:
    names = [f"s{real}", f"d{real}", f"c{complex or real}", f"z{complex or real}"]
    return [f"lapack_{name}_ffi" for name in names]


def lapack_option(instruction: Instruction, key: str, letters: str) -> str:
    """One of LAPACK's one-letter options, which the backend_config holds as a character code."""
    config = instruction.attributes.get("backend_config", "")
    match = re.search(rf"\b{key} = (\d{{1,3}}) ", config)
    if not match or chr(int(match[1])) not in letters:
        codes = " or ".join(str(ord(letter)) for letter in letters)
        raise InvalidArgument(f"the backend_config of {instruction.opcode} needs {key} = {codes}")
    return chr(int(match[1]))


def _triangle(a: Node, direction: str) -> Node:
    """The mask as JAX's `tril` makes it, so that the two merge."""
    rank, matrix = a.shape.rank, a.shape.with_dims(a.shape.dims[-2:])
    mask = compare(iota(matrix, 0), direction, iota(matrix, 1))
    return ops.broadcast(mask, sizes=a.shape.dims, dimensions=(rank - 2, rank - 1))


def _diagonal(a: Node) -> Node:
    *batch, rows, columns = a.shape.dims
    end = max(min(rows, columns) * (columns + 1) - columns, 0)
    flat, whole = ops.reshape(a, sizes=(*batch, rows * columns)), len(batch)
    return ops.slice_(
        flat, starts=[0] * (whole + 1), limits=[*batch, end], strides=[*[1] * whole, columns + 1]
    )


def _info(failed: Node) -> Node:
    """LAPACK's status: the first step that failed, counted from 1, or else 0."""
    axis, none = failed.shape.rank - 1, 2**31 - 1
    steps = iota(failed.shape, axis)
    places = ops.select(failed, ops.add(steps, splat(1, steps.shape)), splat(none, steps.shape))
    first = ops.reduce(
        places, constant(none, S32), dimensions=(axis,), to_apply=reducer(ops.minimum, S32)
    )
    # The maximum changes nothing, but shows that JAX's test for a negative status never holds.
    return ops.maximum(ops.remainder(first, splat(none, first.shape)), splat(0, first.shape))


@implements(*lapack_targets("getrf"))
def _getrf(instruction: Instruction) -> Node:
    factors, pivots, *_ = parts(ops.lu(*instruction.exactly(1)))
    diagonal = _diagonal(factors)
    info = _info(compare(diagonal, "EQ", splat(0, diagonal.shape)))
    return ops.tuple_(factors, ops.add(pivots, splat(1, pivots.shape)), info)


@implements(*lapack_targets("potrf"))
def _potrf(instruction: Instruction) -> Node:
    (a,), lower = instruction.exactly(1), lapack_option(instruction, "uplo", "LU") == "L"
    factor = ops.cholesky(a, lower=lower, partial=True)
    in_place = ops.select(_triangle(a, "GE" if lower else "LE"), factor, a)
    diagonal = _diagonal(factor)
    return ops.tuple_(in_place, _info(compare(diagonal, "NE", diagonal)))


@implements(*lapack_targets("trsm"))
def _trsm(instruction: Instruction) -> Node:
    transposes = {"N": "NO_TRANSPOSE", "T": "TRANSPOSE", "C": "ADJOINT"}
    return ops.triangular_solve(
        *instruction.exactly(2),
        left_side=lapack_option(instruction, "side", "LR") == "L",
        lower=lapack_option(instruction, "uplo", "LU") == "L",
        unit_diagonal=lapack_option(instruction, "diag", "UN") == "U",
        transpose_a=transposes[lapack_option(instruction, "trans_x", "NTC")],
    )


@implements("Qr", *lapack_targets("geqrf"))
def _geqrf(instruction: Instruction) -> Node:
    return ops.qr(*instruction.exactly(1))


@implements("ProductOfElementaryHouseholderReflectors", *lapack_targets("orgqr", "ungqr"))
def _orgqr(instruction: Instruction) -> Node:
    return ops.householder_product(*instruction.exactly(2))
