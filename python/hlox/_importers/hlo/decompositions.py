"""JAX's calls to LAPACK for eigenvalues, singular values and their kin, as our ops.

Those ops give NaN where LAPACK fails, so `info` is 1 there, and not LAPACK's own count.
"""

import json
import re

from hlox._importers.hlo.calls_out import unquoted
from hlox._importers.hlo.custom_calls import implements, lapack_option, lapack_targets
from hlox._importers.hlo.instruction import Instruction
from hlox_dialect import ops
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import S32
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.tensor import Tensor

#: These have no opcode in XLA, so they are printed as `hlox.NAME`, with their attributes as JSON.
OWN_OPS = (
    "eigh", "svd", "eig", "schur", "hessenberg", "tridiagonal", "pivoted_qr",
    "apply_reflectors", "tridiagonal_solve", "matrix_routine", "call_out", "end_effects",
    "uninitialized",
)  # fmt: skip


@implements(*(f"hlox.{name}" for name in (*OWN_OPS, "cholesky")))
def _own_op(instruction: Instruction) -> Node:
    text = unquoted(instruction.attributes.get("backend_config", "{}"))
    try:
        attributes = dict(json.loads(text))
    except (TypeError, ValueError):
        raise InvalidArgument(f"the backend_config of {instruction.opcode} must be JSON") from None
    if instruction.opcode == "hlox.call_out":
        attributes["shapes"] = instruction.shape
    elif instruction.opcode == "hlox.uninitialized":
        attributes["shape"] = instruction.shape
    return OPS[instruction.opcode.removeprefix("hlox.")](*instruction.operands, **attributes)


def _no_failure(a: Node) -> Node:
    return splat(0, Shape.array(S32, a.shape.dims[:-2]))


def _info(values: Node) -> Node:
    """Whether a matrix has values, and all are NaN."""
    x = Tensor(values)
    return (x != x).reduce(ops.and_, x.dims[-1] > 0, x.rank - 1).squeeze(-1).astype(S32).node


def _unused(instruction: Instruction, position: int) -> Node:
    """A result that LAPACK was not asked for, or leaves destroyed."""
    shapes = instruction.shape.elements
    if len(shapes) < max(position + 1, -position):
        raise InvalidArgument(f"{instruction.opcode} has more results than {instruction.shape}")
    return splat(0, shapes[position])


def _eigenvalues(values: Node, a: Node) -> list[Node]:
    return [values] if a.shape.element_type.is_complex else [ops.real(values), ops.imag(values)]


@implements(*lapack_targets("syevd", "heevd"))
def _syevd(instruction: Instruction) -> Node:
    lower = lapack_option(instruction, "uplo", "LU") == "L"
    vectors, values = results(ops.eigh(*instruction.exactly(1), lower=lower))
    return ops.tuple_(vectors, values, _info(values))


@implements("Eigh")
def _xla_eigh(instruction: Instruction) -> Node:
    """XLA's own, whose config starts with whether to read the lower triangle."""
    config = unquoted(instruction.attributes.get("backend_config", ""))
    return ops.eigh(*instruction.exactly(1), lower=not config.startswith("0"))


@implements(*lapack_targets("gesdd"), *lapack_targets("gesvd"))
def _gesdd(instruction: Instruction) -> Node:
    vectors = {"N": "none", "S": "thin", "A": "full"}[lapack_option(instruction, "mode", "NSA")]
    algorithm = "qr" if "gesvd" in instruction.opcode else "divide_and_conquer"
    values, *bases = results(ops.svd(*instruction.exactly(1), vectors=vectors, algorithm=algorithm))
    bases = bases or [_unused(instruction, 2), _unused(instruction, 3)]
    return ops.tuple_(_unused(instruction, 0), values, *bases, _info(values))


@implements(*lapack_targets("geev"))
def _geev(instruction: Instruction) -> Node:
    (a,) = instruction.exactly(1)
    left, right = (
        lapack_option(instruction, f"compute_{x}", "VN") == "V" for x in ("left", "right")
    )
    values, *vectors = results(ops.eig(a, left=left, right=right))
    return ops.tuple_(
        *_eigenvalues(values, a),
        vectors[0] if left else _unused(instruction, -3),
        vectors[-1] if right else _unused(instruction, -2),
        _info(values),
    )


@implements(*lapack_targets("gees"))
def _gees(instruction: Instruction) -> Node:
    (a,), wanted = instruction.exactly(1), lapack_option(instruction, "mode", "VN") == "V"
    lapack_option(instruction, "sort", "N")
    form, values, *vectors = results(ops.schur(a, vectors=wanted))
    vectors = vectors or [_unused(instruction, 1)]
    return ops.tuple_(form, *vectors, *_eigenvalues(values, a), _no_failure(a), _info(values))


@implements(*lapack_targets("gehrd"))
def _gehrd(instruction: Instruction) -> Node:
    (a,), config = instruction.exactly(1), instruction.attributes.get("backend_config", "")
    made = results(ops.hessenberg(a))
    limits = dict(re.findall(r"\b(low|high) = (\d+)", config))
    if limits != {"low": "1", "high": str(a.shape.dims[-1])}:
        raise Unimplemented(f"{instruction.opcode} must reduce whole matrices: low = 1, high = n")
    return ops.tuple_(*made, _no_failure(a))


@implements(*lapack_targets("sytrd", "hetrd"))
def _sytrd(instruction: Instruction) -> Node:
    (a,), lower = instruction.exactly(1), lapack_option(instruction, "uplo", "LU") == "L"
    return ops.tuple_(*results(ops.tridiagonal(a, lower=lower)), _no_failure(a))


@implements(*lapack_targets("geqp3"))
def _geqp3(instruction: Instruction) -> Node:
    packed, order, taus = results(ops.pivoted_qr(*instruction.exactly(2)))
    return ops.tuple_(packed, ops.add(order, splat(1, order.shape)), taus)


@implements(*lapack_targets("ormqr", "unmqr"))
def _ormqr(instruction: Instruction) -> Node:
    config = instruction.attributes.get("backend_config", "")
    flags = dict(re.findall(r"\b(left|transpose) = (true|false)", config))
    if len(flags) != 2:
        raise InvalidArgument(
            f"the backend_config of {instruction.opcode} needs left and transpose"
        )
    return ops.apply_reflectors(
        *instruction.exactly(3),
        left_side=flags["left"] == "true",
        transpose_a="ADJOINT" if flags["transpose"] == "true" else "NO_TRANSPOSE",
    )


@implements(*lapack_targets("gtsv"))
def _gtsv(instruction: Instruction) -> Node:
    x = ops.tridiagonal_solve(*instruction.exactly(4))
    *batch, rows, columns = x.shape.dims
    info = _info(ops.reshape(x, sizes=(*batch, rows * columns)))
    return ops.tuple_(*(_unused(instruction, position) for position in range(3)), x, info)
