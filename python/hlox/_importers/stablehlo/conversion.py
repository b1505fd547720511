"""jaxlib's conversion of a StableHLO module or an HloModuleProto to HLO text."""

import graphlib
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from jaxlib import _jax, xla_client
from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, mhlo, sdy, stablehlo
from numpy.typing import NDArray

from hlox._importers.shapes import GivenShape
from hlox._importers.stablehlo.bytecode import bytecode_of
from hlox._importers.stablehlo.converted import Converted
from hlox._importers.stablehlo.hiding import ResourceReader, bind_hoisted, hide_ops, number_effects
from hlox._importers.stablehlo.size_arithmetic import restate_size_arithmetic
from hlox._importers.stablehlo.symbolic import fix_sizes, is_symbolic
from hlox_dialect.errors import Error, InvalidArgument, Location
from hlox_dialect.float_mode import ieee_mode
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Shape

_PLACE = re.compile(r'(?:"([^"]++)"|(?<!\S)([^\s":]++)):(\d++):(\d++)')


def convert_file(
    source: str | bytes,
    filename: str,
    *,
    fill_elided: bool = False,
    shapes: Sequence[GivenShape] | None = None,
) -> Converted:
    """Converts StableHLO text, bytecode or a portable artifact."""
    try:
        with _context() as context, ir.Location.unknown():
            resources = None
            if _is_portable(source):
                data = source.encode() if isinstance(source, str) else source
                module = stablehlo.deserialize_portable_artifact(context, data)
            elif isinstance(source, str):
                resources = Resources(source, fill_elided=fill_elided)
                module = ir.Module.parse(resources.text)
            else:
                module = ir.Module.parse(source)
            main = _entry_function(module.operation, filename)
            if any(map(is_symbolic, main.attributes["function_type"].value.inputs)):
                with _located_at(main, filename):
                    fix_sizes(main, shapes)
                restate_size_arithmetic(module.body)
            reader = _resource_reader(module.operation, filename, resources, fill_elided)
            return convert_module(module.operation, read_resource=reader)
    except ir.MLIRError as error:
        first = next(iter(error.error_diagnostics), None)
        place = _location(str(first and first.location), filename)
        raise InvalidArgument(first.message if first else str(error), place) from None
    except (RuntimeError, ValueError) as error:
        raise _refusal(error, filename) from None


def convert_proto(data: bytes, filename: str) -> Converted:
    """Converts a serialized HloModuleProto, or the HloProto in which XLA's dumps wrap one."""
    if wrapper := re.match(rb"\n([\x80-\xff]{0,9}+.)(?=\n)", data, re.DOTALL):
        size = sum((byte & 127) << 7 * i for i, byte in enumerate(wrapper[1]))
        data = data[wrapper.end() : wrapper.end() + size]
    try:
        return Converted(_text(xla_client.XlaComputation(data)), [])
    except (RuntimeError, ValueError) as error:
        message = f"the file is neither text nor a valid HloModuleProto: {_gist(error)}"
        raise InvalidArgument(message, Location(filename, 1, 1)) from None


@ieee_mode()
def convert_module(
    original: Any,
    *,
    return_tuple: bool = False,
    own_math: bool = False,
    read_resource: ResourceReader | None = None,
    hoisted: Sequence[NDArray[Any]] = (),
) -> Converted:
    """CHLO's ops are defined by their expansions; `own_math` prefers our more exact ops to them.

    `hoisted` has the values of the arguments that JAX has marked as constants.
    """
    module = original.clone()
    try:
        with module.context:
            operations = _operations(module)
            is_polymorphic = any(map(_needs_refinement, operations))
            reader = read_resource or _resource_reader(original, "<module>")
            constants = hide_ops(operations, reader, own_math=own_math, is_symbolic=is_polymorphic)
            if hoisted:
                bind_hoisted(module, hoisted, constants)
            if is_polymorphic:
                # Refinement inlines calls, and skips ops with attributes of ours: it goes first.
                refine = _jax.mlir.refine_polymorphic_shapes
                refined = ir.Module.parse(refine(bytecode_of(module), validate_static_shapes=False))
                data = _with_ordered_effects(refined)
            else:
                data = _with_ordered_effects(module)
    finally:
        module.erase()
    computation = _jax.mlir.mlir_module_to_xla_computation(data, False, return_tuple)
    return Converted(_text(computation), constants, _result_names(original))


def _with_ordered_effects(module: Any) -> bytes:
    number_effects(_operations(module))
    return bytecode_of(module)


def _result_names(module: Any) -> tuple[str, ...]:
    for op in module.regions[0].blocks[0]:
        attributes = op.attributes
        if "res_attrs" in attributes and attributes["sym_name"].value == "main":
            key = "jax.result_info"
            return tuple(
                str(x[key]).strip('"') if key in x else "" for x in attributes["res_attrs"]
            )
    return ()


def _resource_reader(
    module: Any, filename: str, resources: Resources | None = None, fill_elided: bool = False
) -> ResourceReader:
    """A module that did not come as text is printed, as nothing else gives its resources."""

    def read(op: Any, shape: Shape) -> NDArray[Any]:
        nonlocal resources
        resources = resources or Resources(module.get_asm(), fill_elided=fill_elided)
        with _located_at(op, filename):
            return resources.read(op.attributes["value"], shape)

    return read


@contextmanager
def _located_at(op: Any, filename: str) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise type(error)(error.message, _location(str(op.location), filename)) from None


def _context() -> Any:
    context, upstream = ir.Context(), ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(upstream)
    context.append_dialect_registry(upstream)
    context.enable_multithreading(False)
    mhlo.register_mhlo_dialect(context)
    for dialect in stablehlo, chlo, sdy:
        dialect.register_dialect(context)
    return context


def _is_portable(source: str | bytes) -> bool:
    return "vhlo.func" in source if isinstance(source, str) else b"StableHLO_v" in source[:32]


def _text(computation: Any) -> str:
    module = computation.get_hlo_module()
    options = sys.modules[type(module).__module__].HloPrintOptions.short_parsable()
    options.print_large_constants = options.print_metadata = True
    return str(module.to_string(options))


def _operations(root: Any) -> list[Any]:
    found = []

    def visit(op: Any) -> Any:
        found.append(op)
        return ir.WalkResult.ADVANCE

    root.operation.walk(visit)
    return found


def _entry_function(module: Any, filename: str) -> Any:
    """Refuses what the conversion cannot survive, and names the entry as it expects."""
    functions = {
        op.attributes["sym_name"].value: op
        for op in module.regions[0].blocks[0]
        if op.operation.name == "func.func"
    }
    calls = {
        name: [
            op.attributes[key].value
            for op in _operations(function)
            for key in ("callee", "decomposition")
            if key in op.attributes and isinstance(op.attributes[key], ir.FlatSymbolRefAttr)
        ]
        for name, function in functions.items()
    }
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        name = error.args[1][0]
        place = _location(str(functions[name].location), filename)
        raise InvalidArgument(
            f"@{name} calls itself, and recursion is not allowed", place
        ) from None
    if "main" not in functions:
        called = {callee for callees in calls.values() for callee in callees}
        entries = [function for name, function in functions.items() if name not in called]
        if len(entries) != 1:
            message = f"expected @main or a single entry function, found {len(entries)}"
            raise InvalidArgument(message, Location(filename, 1, 1))
        entries[0].attributes["sym_name"] = ir.StringAttr.get("main")
        functions["main"] = entries[0]
    main = functions["main"]
    main.attributes["sym_visibility"] = ir.StringAttr.get("public")
    return main


def _needs_refinement(op: Any) -> bool:
    """Refinement derives the sizes that are left open, and checks and removes shape assertions."""
    if op.name == "stablehlo.custom_call" and op.attributes["call_target_name"].value == (
        "shape_assertion"
    ):
        return True
    return any(is_symbolic(result.type) for result in op.results)


def _location(text: str, filename: str) -> Location:
    """The first place that a message names. MLIR calls the text that it was given `-`."""
    place = _PLACE.search(text)
    if not place:
        return Location(filename, 1, 1)
    file = place[1] or place[2]
    return Location(filename if file == "-" else file, int(place[3]), int(place[4]))


def _gist(error: Exception) -> str:
    lines = str(error).splitlines() or [""]
    line = next((line for line in lines if "error: " in line), lines[0])
    return line.rpartition("error: ")[2][:400]


def _refusal(error: Exception, filename: str) -> InvalidArgument:
    message = f"jaxlib cannot turn this StableHLO into HLO: {_gist(error)}"
    return InvalidArgument(message, _location(str(error), filename))
