"""From a module of linalg to `hlo` functions: its entries, their parameters and their results."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mlir import ir
from mlir.dialects import func
from numpy.typing import NDArray

from hlox_dialect.errors import InvalidArgument, Location, Unimplemented, UnknownSizes
from hlox_dialect.graph import Function
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.tensor.signature import Axis
from hlox_lowering.linalg_import import memrefs, structured, tm_tensor  # noqa: F401
from hlox_lowering.linalg_import.fallback import fall_back, outlined
from hlox_lowering.linalg_import.importer import Importer, Meaning
from hlox_lowering.linalg_import.memory import View, is_same
from hlox_lowering.linalg_import.preparation import Given
from hlox_lowering.linalg_import.printing import prints
from hlox_lowering.linalg_import.rules import Unschedulable
from hlox_lowering.linalg_import.signatures import with_signature
from hlox_lowering.linalg_import.source import Source
from hlox_lowering.linalg_import.values import DYNAMIC, Stated, is_memref
from hlox_lowering.linalg_import.walks import may_be_written, nested_ops, reached_ops
from hlox_lowering.passes import FIRST_STAGE
from hlox_lowering.structured.standalone import SIGNATURE, ModuleResources, stage_of

#: Of the module: the shapes that its entry is to be given, as strings, if no others are.
SHAPES = "hlox.shapes"


class Entry(NamedTuple):
    function: Function
    #: The result and the parameter of each memref that it writes.
    aliases: tuple[tuple[int, int], ...]


def import_module(
    module: ir.Module, filename: str, externals: Mapping[str, NDArray[Any]] | None = None
) -> list[Function]:
    """`externals` has the values of globals that are only declared."""
    return [entry.function for entry in import_entries(module, filename, externals=externals)]


def import_entries(
    module: ir.Module,
    filename: str,
    resources: Resources | None = None,
    shapes: Given = None,
    externals: Mapping[str, NDArray[Any]] | None = None,
) -> list[Entry]:
    """`resources` has the blobs of the verified module, if they were cut from its text."""
    if (stage := stage_of(module)) != FIRST_STAGE:
        raise InvalidArgument(
            f"this module has been through --{stage}; only xla-opt reads what is past linalg on "
            "tensors",
            Location(filename, 1, 1),
        )
    if shapes is None and SHAPES in module.operation.attributes:
        shapes = [
            Shape.parse(text) for text in str(module.operation.attributes[SHAPES]).split('"')[1::2]
        ]
    source = Source(module, filename, resources or ModuleResources(module), externals or {}, shapes)
    return [_entry(source, op, shapes) for op in _entry_points(source)]


def _entry_points(source: Source) -> list[ir.Operation]:
    """`@main`, or else the public functions that no other calls, or of those `@entry`."""

    def is_public(op: ir.Operation) -> bool:
        attributes = op.attributes
        return "sym_visibility" not in attributes or attributes["sym_visibility"].value == "public"

    functions = {name: op for name, op in source.symbols.items() if op.name == "func.func"}
    public = {name: op for name, op in functions.items() if is_public(op)}
    if "main" in functions:
        return [functions["main"]]
    for op in nested_ops(source.module) if len(public) > 1 else ():
        if op.name == "func.call":
            public.pop(op.attributes["callee"].value, None)
    return [public["entry"]] if "entry" in public else list(public.values())


def _entry(source: Source, op: ir.Operation, shapes: Given) -> Entry:
    name, type = op.attributes["sym_name"].value, op.attributes["function_type"].value
    with Importer(source, fall_back) as importer, importer.at(op):
        for each in (*type.inputs, *type.results):
            if source.stated(each) is None or isinstance(each, ir.VectorType):
                raise Unimplemented(
                    f"@{name} must take and give scalars, tensors and memrefs, of the element "
                    f"types that hlox has; got {each}"
                )
        body = source.body_of(name)
        _refuse_state(importer, op)
        arguments = _parameters(importer, list(type.inputs), shapes)
        written = {
            number: x
            for number, (value, x) in enumerate(
                zip(body.blocks[0].arguments, arguments, strict=True)
            )
            if isinstance(x, View) and may_be_written(value, source.symbols)
        }
        returned = _returned(importer, op, arguments)
        results = list(map(importer.read, returned))
        aliases = []
        for number, x in written.items():
            same = [k for k, y in enumerate(returned) if is_same(x, y)]
            aliases.append((same[0] if same else len(results), number))
            results += [] if same else [importer.read(x)]
        function = importer.function(name, results)
        if SIGNATURE in op.attributes:
            function = with_signature(function, str(op.attributes[SIGNATURE]).strip('"'))
    for remark in importer.remarks:
        warnings.warn(remark, stacklevel=1)
    return Entry(function, tuple(aliases))


def _refuse_state(importer: Importer, entry: ir.Operation) -> None:
    """Each call of a test for mlir-runner, which takes nothing and prints, is a run of its own."""
    source = importer.source
    written = source.written_globals_in([entry])
    if (
        written
        and not entry.opview.type.inputs
        and any(map(prints, reached_ops([entry], source.symbols)))
    ):
        return
    for symbol in written:
        if "constant" not in source.symbols[symbol].attributes:
            with importer.at(source.written_globals[symbol]):
                raise Unimplemented(
                    f"@{symbol} is written, but a program keeps no state between calls"
                )


def _parameters(importer: Importer, types: Sequence[ir.Type], shapes: Given) -> list[Meaning]:
    if shapes is not None and len(shapes) != len(types):
        raise InvalidArgument(
            f"expected {len(types)} shapes, one for each parameter, got {len(shapes)}"
        )
    found: list[Meaning] = []
    for number, type in enumerate(types):
        stated = importer.source.stated(type)
        assert stated
        if shapes is None and not stated.is_static:
            raise UnknownSizes(
                f"parameter {number} is a {type}, whose sizes must be given: pass --shapes or "
                "--input (shapes= in Python)"
            )
        given = Shape.array(stated.type, stated.dims or ()) if shapes is None else shapes[number]
        x = importer.parameter(stated.type, _axes(number, type, stated, given))
        try:
            found.append(View.of_new(x, type) if is_memref(type) else x)
        except Unschedulable as reason:
            raise Unimplemented(f"parameter {number} {reason}") from None
    return found


def _axes(number: int, type: ir.Type, stated: Stated, given: Shape | Dims) -> list[int | Axis]:
    shape = given if isinstance(given, Shape) else Shape.array(stated.type, given)
    if shape.is_array and shape.element_type is stated.type:
        axes = [
            Axis(f"axis {axis} of parameter {number}", size) if axis in shape.dynamic_axes else size
            for axis, size in enumerate(shape.dims)
        ]
        dims = (DYNAMIC,) * shape.rank if stated.dims is None else stated.dims
        if len(dims) == len(axes) and all(
            n in (DYNAMIC, a) for n, a in zip(dims, axes, strict=True)
        ):
            return axes
    raise InvalidArgument(f"parameter {number} is a {type}, so it cannot be {given}")


def _returned(
    importer: Importer, op: ir.Operation, arguments: Sequence[Meaning]
) -> Sequence[Meaning]:
    name, undo = op.attributes["sym_name"].value, importer.checkpoint()
    body = importer.source.body_of(name)
    try:
        return importer.run(body, *arguments)
    except Unschedulable as reason:
        undo()
        why = f"@{name} {reason}"
    with op.context, op.location:
        call = func.CallOp(op.opview, list(body.blocks[0].arguments), ip=False)
    try:
        importer.bind(call.operands, arguments)
        stated = {x: importer.stated(x) for x in call.results}
        if not all(each.is_static for each in stated.values()):
            raise Unimplemented(f"{why}, so the sizes of its results must be in their types")
        return outlined(importer, [call.operation], {x: stated[x].dims or () for x in stated}, why)
    finally:
        call.operation.erase()
