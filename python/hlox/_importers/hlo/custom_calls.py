"""The custom calls whose meaning is known: annotations, TopK and JAX's calls to LAPACK."""

import re
from collections.abc import Callable

from hlox._importers.hlo.calls_out import read_call_out, unquoted
from hlox._importers.hlo.composites import as_static, with_sizes
from hlox._importers.hlo.instruction import Instruction, Rule, reads
from hlox._importers.hlo.lapack_layouts import read_in_layouts
from hlox_dialect import ops
from hlox_dialect.declaration import OPS
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.functions import one_or_tuple, results
from hlox_lowering.graph.tensor import Tensor, iota, maximum, where
from hlox_lowering.graph.tensor.reductions import reduced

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


def _diagonal(a: Tensor) -> Tensor:
    rows, columns = a.dims[-2:]
    end = max(min(rows, columns) * (columns + 1) - columns, 0)
    return a.reshape(*a.shape[:-2], rows * columns)[..., : end : columns + 1]


def _info(failed: Tensor) -> Node:
    """LAPACK's status: the first step that failed, counted from 1, or else 0."""
    none, steps = 2**31 - 1, iota(failed.shape, failed.rank - 1) + 1
    first = reduced(ops.minimum, where(failed, steps, none), -1)
    # The maximum changes nothing, but shows that JAX's test for a negative status never holds.
    return maximum(first % none, 0).node


@implements(*lapack_targets("getrf"))
def _getrf(instruction: Instruction) -> Node:
    factors, pivots, *_ = map(Tensor, results(ops.lu(*instruction.exactly(1))))
    return ops.tuple_(factors.node, (pivots + 1).node, _info(_diagonal(factors) == 0))


@implements(*lapack_targets("potrf"))
def _potrf(instruction: Instruction) -> Node:
    (a,), lower = instruction.exactly(1), lapack_option(instruction, "uplo", "LU") == "L"
    factor = Tensor(ops.cholesky(a, lower=lower, partial=True))
    # The mask is as JAX's `tril` makes it, so that the two merge.
    row, column = (iota(factor.dims[-2:], axis) for axis in range(2))
    is_written = (row >= column if lower else row <= column).broadcast(factor.dims)
    diagonal = _diagonal(factor)
    return ops.tuple_(ops.select(is_written.node, factor.node, a), _info(diagonal != diagonal))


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
