"""StableHLO text, bytecode and portable artifacts. Bad ones can crash jaxlib: see worker.py."""

from collections.abc import Sequence
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, mhlo, sdy, stablehlo

from hlox._computation import Computation
from hlox._importers.shapes import GivenShape, UnknownSizes, check_count
from hlox._importers.stablehlo import values
from hlox._importers.stablehlo.reader import Reader, body
from hlox._importers.stablehlo.upstream import run_passes
from hlox_dialect.errors import InvalidArgument, Location
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Shape

#: Each op on quantized types becomes arithmetic on the integers that they are stored as.
_QUANTIZED = "func.func(stablehlo-legalize-quantized-op-to-qdq, stablehlo-legalize-quant-to-math)"
_CALLEES = {"func.call": "callee", "stablehlo.composite": "decomposition"}


def read_file(
    source: str | bytes,
    filename: str,
    *,
    fill_elided: bool = False,
    shapes: Sequence[GivenShape] | None = None,
) -> Computation:
    origin = Location(filename, 1, 1)
    with _context(), ir.Location.unknown():
        try:
            module, resources = _parse(source, fill_elided)
            called = _normalize(module)
        except ir.MLIRError as error:
            first = next(iter(error.error_diagnostics), None)
            place = first and values.Places(filename).of(ir.Location.from_attr(first.location.attr))
            raise InvalidArgument(first.message if first else str(error), place or origin) from None
    reader = Reader(module.operation, origin, resources, own_math=False)
    entries = ["main"] if "main" in reader.functions else list(reader.functions.keys() - called)
    if len(entries) != 1:
        message = f"expected @main or a single entry function, found {len(entries)}"
        raise InvalidArgument(message, origin)
    with reader.at(main := reader.functions[entries[0]]):
        return reader.entry(main, _parameter_shapes(body(main).arguments.types, shapes))


def _context() -> Any:
    context, upstream = ir.Context(), ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(upstream)
    context.append_dialect_registry(upstream)
    context.enable_multithreading(False)
    mhlo.register_mhlo_dialect(context)
    for dialect in stablehlo, chlo, sdy:
        dialect.register_dialect(context)
    # jaxlib has the `quant` dialect only as something that this pass loads.
    with context, ir.Location.unknown():
        run_passes("vhlo-legalize-to-stablehlo", ir.Module.create())
    context.allow_unregistered_dialects = True  # For their attributes. Their ops are refused.
    return context


def _parse(source: str | bytes, fill_elided: bool) -> tuple[Any, Resources | None]:
    if "vhlo.func" in source if isinstance(source, str) else b"StableHLO_v" in source[:32]:
        data = source.encode() if isinstance(source, str) else source
        module = stablehlo.deserialize_portable_artifact(ir.Context.current, data)
    elif isinstance(source, str):
        resources = Resources(source, fill_elided=fill_elided)
        return ir.Module.parse(resources.text), resources
    else:
        module = ir.Module.parse(source)
    return module, Resources(module.operation.get_asm(), fill_elided=True) if fill_elided else None


def _normalize(module: Any) -> set[str]:
    """Rids the module of MHLO and of quantized types, and gives the functions that it calls."""
    names, types, called = set[str](), set[Any](), set[str]()

    def visit(op: Any) -> Any:
        names.add(op.name)
        types.update(x.type for x in (*op.operands, *op.results))
        if key := _CALLEES.get(op.name):
            called.add(op.attributes[key].value)
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)
    if any(name.startswith("mhlo.") for name in names):
        mhlo.register_mhlo_passes()
        run_passes("hlo-legalize-to-stablehlo", module)
    if any("!quant." in str(type) for type in types):
        run_passes(_QUANTIZED, module)
    return called


def _parameter_shapes(types: Sequence[Any], given: Sequence[GivenShape] | None) -> list[Shape]:
    shapes = list(map(values.shape_of, types))
    for number, type in enumerate(types):
        if not values.is_symbolic(type):
            continue
        if given is None:
            raise UnknownSizes(
                f"{type} has an unbounded dimension. Give the parameters' shapes with --shapes "
                "(shapes= in Python), or a bound with #stablehlo.bounds"
            )
        check_count(given, len(types))
        shape = given[number]
        shapes[number] = shape if isinstance(shape, Shape) else shapes[number].with_dims(shape)
        if not (values.has_room_for(type, shapes[number]) and shapes[number].is_static):
            raise InvalidArgument(f"parameter {number} is a {type}, so it cannot be {shape}")
    return shapes
