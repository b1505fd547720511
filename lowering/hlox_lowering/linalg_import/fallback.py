"""Ops that have no equivalent in `hlo` move into a function of their own, for MLIR to lower.

The graph holds that function as the text of a custom call, so the rest of the program is still
fused and scheduled around it.
"""

from collections.abc import Sequence

from mlir import ir

from hlox_dialect import ops, runner
from hlox_dialect.call_sites import UPSTREAM_TARGET
from hlox_dialect.dry_run import dry_run
from hlox_dialect.element_types import S32
from hlox_dialect.errors import Error, Location, Remark, Unimplemented
from hlox_dialect.graph import current_location, located
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.trace import require
from hlox_lowering.linalg_import.importer import Importer
from hlox_lowering.linalg_import.outlining import Outline
from hlox_lowering.linalg_import.printing import call_runner
from hlox_lowering.linalg_import.rules import Unschedulable
from hlox_lowering.linalg_import.values import is_memref
from hlox_lowering.linalg_import.walks import free_values, nested_ops
from hlox_lowering.native import upstream
from hlox_lowering.native.translation import translate
from hlox_lowering.native.upstream.failures import FIRST_CHECK, Failures


def fall_back(importer: Importer, remaining: list[ir.Operation], reason: Unschedulable) -> int:
    """Takes the first op, and as many more as it takes to leave only values of known sizes."""
    run: list[ir.Operation] = []
    inside: set[ir.Operation] = set()
    needed: set[ir.Operation] = set()
    sizes: dict[ir.Value, Dims | None] = {}
    for op in remaining:
        run.append(op)
        inside.update(nested_ops(op))
        sizes.update(
            {x: None if is_memref(x.type) else _sizes(importer, x, sizes) for x in op.results}
        )
        needed.update(use.owner.operation for x in op.results if sizes[x] is None for use in x.uses)
        if needed <= inside:
            break
    why = f"'{run[0].name}' op {reason}"
    if not needed <= inside:
        raise Unschedulable(f"holds {_inner(why)}")
    # A call for each op in each trip would be slower than the whole loop in one.
    if importer.is_in_loop and any(is_memref(x.type) for x in free_values(run)):
        raise Unschedulable(f"holds {_inner(why)}")
    outputs = {
        x: dims
        for x, dims in sizes.items()
        if dims is not None and any(use.owner.operation not in inside for use in x.uses)
    }
    importer.bind(list(outputs), outlined(importer, run, outputs, why))
    return len(run)


def _inner(why: str) -> str:
    """Names only the op that is the cause."""
    return (
        why.partition(" op holds ")[2] if ", which " in why else why.replace(" op ", ", which ", 1)
    )


def _sizes(importer: Importer, value: ir.Value, made: dict[ir.Value, Dims | None]) -> Dims | None:
    """Those that its type states, or else those of the operand whose sizes it must have."""
    stated = importer.source.stated(value.type)
    if stated is None or isinstance(value.type, ir.VectorType):
        return None
    if stated.is_static:
        return stated.dims
    op = value.owner.operation
    operands = list(op.operands)
    if op.name in ("linalg.pack", "linalg.unpack", "tensor.insert", "tensor.insert_slice"):
        like = operands[1]
    elif op.name.startswith(("linalg.", "scf.forall")):
        like = operands[value.result_number - len(op.results)]
    elif op.name.startswith(("arith.", "math.", "complex.")) and operands:
        like = operands[-1]
    else:
        return None
    return made[like] if like in made else importer.value(like).dims


def outlined(
    importer: Importer, run: Sequence[ir.Operation], outputs: dict[ir.Value, Dims], why: str
) -> list[Tensor]:
    """The values of the outputs, which have these sizes, from a call that runs these ops."""
    place = current_location.get() or Location(importer.source.filename, 1, 1)
    checks = Failures(importer.source.filename)
    try:
        with importer.source.module.context, ir.Location.unknown():
            outline = Outline(importer, run, outputs)
        dry_run(
            lambda: translate(upstream.lowered(outline.text, "trial")), "MLIR's lowering", place
        )
        translate(upstream.lowered(outline.text, "trial", failures=checks))
    except Unschedulable as reason:
        raise Unimplemented(f"{why}, and {reason}, which hlox cannot hand to MLIR", place) from None
    except Error as error:
        if error.location not in (None, place):
            raise
        raise Unimplemented(f"{why}, and {error.message}", place) from None
    remark = f"{why}; it runs as MLIR's plain loops, without vectors or threads"
    importer.remarks.append(Remark(remark, place))
    if checks.calls_runner:
        call_runner(importer, runner.LINK)
    shapes = [Shape.array(importer.type(x), dims) for x, dims in outputs.items()]
    shapes += [buffer.initial.node.shape for buffer in outline.written]
    call = ops.custom_call(
        *(x.node for x in outline.operands),
        target=UPSTREAM_TARGET,
        shape=Shape.tuple_of([*shapes, Shape.array(S32)]),
        kind="upstream",
        config=outline.text,
        aliases=[*[-1] * len(outputs), *outline.aliases, -1],
        # It may print, and an assertion before it may be all that ensures its end.
        has_side_effect=True,
    )
    *values, failure = map(Tensor, results(importer.effect(call)))
    importer.contents.update(zip(outline.written, values[len(outputs) :], strict=True))
    numbered = [*enumerate(outline.assertions, 1)]
    numbered += [(FIRST_CHECK - count, found) for count, found in enumerate(checks.found)]
    for number, (where, message) in numbered:
        with located(where or place):
            require((failure != number).node, message)
    return values[: len(outputs)]
