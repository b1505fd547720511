"""From a module of linalg on tensors to `hlo` functions."""

from collections.abc import Mapping, Sequence
from typing import Any

from mlir import ir
from mlir.dialects import func
from numpy.typing import NDArray

from hlox_dialect import ops
from hlox_dialect.effects import keep_effects
from hlox_dialect.errors import InvalidArgument, Location, Unimplemented
from hlox_dialect.graph import Function, Node
from hlox_dialect.resources import Resources
from hlox_lowering.graph.functions import define, one_or_tuple
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.linalg_import import structured, tensors  # noqa: F401
from hlox_lowering.linalg_import.control import callee_body
from hlox_lowering.linalg_import.fallback import fall_back, outlined
from hlox_lowering.linalg_import.importer import Importer, Source
from hlox_lowering.linalg_import.rules import Unschedulable
from hlox_lowering.linalg_import.signatures import with_signature
from hlox_lowering.linalg_import.values import read_shape
from hlox_lowering.passes import FIRST_STAGE
from hlox_lowering.structured.standalone import SIGNATURE, ModuleResources, stage_of


def import_module(
    module: ir.Module,
    filename: str,
    externals: Mapping[str, NDArray[Any]] | None = None,
    resources: Resources | None = None,
) -> list[Function]:
    """The entry points of a verified module: `@main`, or else the public functions never called.

    `externals` has the values of globals that are only declared, and `resources` the blobs if
    they were cut from the text.
    """
    if (stage := stage_of(module)) != FIRST_STAGE:
        raise InvalidArgument(
            f"this module has been through --{stage}; only xla-opt reads what is past linalg on "
            "tensors",
            Location(filename, 1, 1),
        )
    source = Source(module, filename, resources or ModuleResources(module), externals or {})
    importer = Importer(source, fall_back)
    return [_entry(importer, op) for op in _entry_points(importer)]


def _entry_points(importer: Importer) -> list[ir.Operation]:
    def is_public(op: ir.Operation) -> bool:
        attributes = op.attributes
        return "sym_visibility" not in attributes or attributes["sym_visibility"].value == "public"

    functions = {name: op for name, op in importer.symbols.items() if op.name == "func.func"}
    public = {name: op for name, op in functions.items() if is_public(op)}
    if "main" in functions:
        return [functions["main"]]
    if len(public) > 1:

        def visit(op: ir.Operation) -> ir.WalkResult:
            if op.name == "func.call":
                public.pop(op.attributes["callee"].value, None)
            return ir.WalkResult.ADVANCE

        importer.source.module.operation.walk(visit)
    return list(public.values())


def _entry(importer: Importer, op: ir.Operation) -> Function:
    name, type = op.attributes["sym_name"].value, op.attributes["function_type"].value
    with importer.at(op):
        for each in (*type.inputs, *type.results):
            if read_shape(each) is None:
                raise Unimplemented(
                    f"@{name} must take and give scalars and tensors of static shape, of the "
                    f"element types that hlox has; got {each}"
                )
        body = callee_body(importer, name)

        def build(*parameters: Tensor) -> Sequence[Tensor]:
            try:
                return importer.region(body, *parameters)
            except Unschedulable as reason:
                with op.context, op.location:
                    call = func.CallOp(op.opview, list(body.blocks[0].arguments), ip=False)
                try:
                    importer.bind(call.operands, parameters)
                    return outlined(importer, [call.operation], call.results, f"@{name} {reason}")
                finally:
                    call.operation.erase()

        shapes = [shape for each in type.inputs if (shape := read_shape(each))]
        scope = importer.inner(shapes, build)

        def root(*parameters: Node) -> Node:
            values, effects = scope.applied(parameters, {})
            return keep_effects(one_or_tuple(values) if values else ops.tuple_(), effects)

        function = define(name, shapes, root)
        if SIGNATURE in op.attributes:
            return with_signature(function, str(op.attributes[SIGNATURE]).strip('"'))
        return function
