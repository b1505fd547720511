"""Fixes the symbolic sizes of a function's parameters. jaxlib then derives all the others."""

from collections.abc import Sequence
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from hlox._importers.shapes import GivenShape, UnknownSizes, check_count
from hlox._importers.stablehlo.hiding import element_type_of
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Dims, Shape


def is_symbolic(type: Any) -> bool:
    """Whether a size is neither known nor bounded."""
    if not isinstance(type, ir.ShapedType) or type.has_static_shape:
        return False
    return not type.has_rank or type.encoding is None


def fix_sizes(function: Any, shapes: Sequence[GivenShape] | None) -> None:
    body = function.regions[0].blocks[0]
    types = [argument.type for argument in body.arguments]
    if shapes is None:
        raise UnknownSizes(
            f"{next(filter(is_symbolic, types))} has an unbounded dimension. Give the parameters' "
            "shapes with --shapes (shapes= in Python), or a bound with #stablehlo.bounds"
        )
    check_count(shapes, len(types))
    for number, (argument, shape) in enumerate(zip(body.arguments, shapes, strict=True)):
        if is_symbolic(written := argument.type):
            dims = shape.dims if isinstance(shape, Shape) else shape
            if not (_has_room_for(written, dims) and _has_type_of(written, shape)):
                raise InvalidArgument(f"parameter {number} is a {written}, so it cannot be {shape}")
            users = [(use.owner, use.operand_number) for use in argument.uses]
            argument.set_type(ir.RankedTensorType.get(dims, written.element_type))
            with ir.InsertionPoint.at_block_begin(body), function.location:
                as_written = stablehlo.convert(written, argument)
            for user, place in users:
                user.operands[place] = as_written
    results = function.attributes["function_type"].value.results
    fixed = ir.FunctionType.get([argument.type for argument in body.arguments], results)
    function.attributes["function_type"] = ir.TypeAttr.get(fixed)


def _has_room_for(type: Any, dims: Dims) -> bool:
    return not type.has_rank or (
        type.rank == len(dims)
        and all(type.is_dynamic_dim(axis) or type.shape[axis] == n for axis, n in enumerate(dims))
    )


def _has_type_of(type: Any, shape: GivenShape) -> bool:
    return not isinstance(shape, Shape) or (
        shape.is_array and not shape.dynamic_axes and shape.element_type is element_type_of(type)
    )
