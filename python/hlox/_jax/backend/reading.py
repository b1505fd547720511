"""From a module of JAX's to the computation that runs on XLA's buffers."""

from typing import Any

from jaxlib.mlir import ir

from hlox._computation import Computation
from hlox._importers.stablehlo.reader import read_module
from hlox._jax import private
from hlox._jax.backend import stubs
from hlox._jax.backend.packing import on_packed_arrays
from hlox._jax.modules import functions
from hlox_dialect.errors import UNNAMED, Location
from hlox_dialect.isolation import isolated


def computation_of(module: Any, origin: Location, aliases: stubs.Aliases) -> Computation:
    computation = on_packed_arrays(read_module(module, origin, return_tuple=True))
    type = functions(module)["main"].attributes["function_type"].value
    arguments, results = _array_numbers(type.inputs), _array_numbers(type.results)
    return computation._with_aliases(tuple((results[r], arguments[a]) for r, a in aliases))


@isolated
def computation_of_text(text: bytes) -> Computation:
    with private.make_ir_context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        aliases = stubs.donations(functions(module)["main"])
        return computation_of(module, Location(UNNAMED, 1), aliases)


def _array_numbers(types: Any) -> dict[int, int]:
    """From a place in a signature to its number among the arrays, which tokens are not."""
    places = (place for place, type in enumerate(types) if stubs.is_array(type))
    return {place: number for number, place in enumerate(places)}
