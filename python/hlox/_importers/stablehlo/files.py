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


def read_file(
    source: str | bytes,
    filename: str,
    *,
    fill_elided: bool = False,
    shapes: Sequence[GivenShape] | None = None,
) -> Computation:
    origin, data = Location(filename, 1, 1), source.encode() if isinstance(source, str) else source
    try:
        with _context() as context, ir.Location.unknown():
            is_quantized, resources = b"quant" in data, None
            if is_quantized:  # jaxlib has that dialect only as something which a pass loads.
                run_passes("vhlo-legalize-to-stablehlo", ir.Module.create())
            context.allow_unregistered_dialects = True
            if b"vhlo.func" in data if isinstance(source, str) else b"StableHLO_v" in data[:32]:
                module = stablehlo.deserialize_portable_artifact(context, data)
            elif isinstance(source, str):
                resources = Resources(source, fill_elided=fill_elided)
                module = ir.Module.parse(resources.text)
            else:
                module = ir.Module.parse(source)
            if not resources and fill_elided:
                resources = Resources(module.operation.get_asm(), fill_elided=True)
            ops = _operations(module)
            called = {
                op.attributes[key].value
                for op in ops
                for key in ("callee", "decomposition")
                if op.name in ("func.call", "stablehlo.composite") and key in op.attributes
            }
            is_quantized = is_quantized and any(
                "!quant." in str(x.type) for op in ops for x in (*op.operands, *op.results)
            )
            if any(op.name.startswith("mhlo.") for op in ops):
                mhlo.register_mhlo_passes()
                run_passes("hlo-legalize-to-stablehlo", module)
            if is_quantized:
                run_passes(_QUANTIZED, module)
    except ir.MLIRError as error:
        first = next(iter(error.error_diagnostics), None)
        place = first and values.Places(filename).of(
            ir.Location.from_attr(first.location.attr, context)
        )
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
    return context


def _operations(module: Any) -> list[Any]:
    found: list[Any] = []
    module.operation.walk(lambda op: found.append(op) or ir.WalkResult.ADVANCE)  # type: ignore[func-returns-value]
    return found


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
