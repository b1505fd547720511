"""Restates arithmetic on sizes in StableHLO, the only dialect that jaxlib evaluates.

torch-mlir computes sizes with `shape`, `tensor` and `arith` ops. Here a scalar becomes a tensor of
rank 0, and `index` becomes i64.
"""

from typing import Any

import numpy as np
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

_SAME_MEANING = {
    "arith.addi": stablehlo.add,
    "arith.subi": stablehlo.subtract,
    "arith.muli": stablehlo.multiply,
    "arith.divsi": stablehlo.divide,
    "arith.divui": stablehlo.divide,
    "arith.remsi": stablehlo.remainder,
    "arith.remui": stablehlo.remainder,
    "arith.maxsi": stablehlo.maximum,
    "arith.minsi": stablehlo.minimum,
    "arith.andi": stablehlo.and_,
    "arith.ori": stablehlo.or_,
    "arith.select": stablehlo.select,
}
_CONVERSIONS = (
    "arith.index_cast", "arith.extsi", "arith.extui", "arith.trunci", "arith.sitofp",
    "arith.truncf", "tensor.cast",
)  # fmt: skip
#: By the number of an `arith.cmpi` predicate. Sizes compare alike with a sign and without.
_DIRECTIONS = ("EQ", "NE", *("LT", "LE", "GT", "GE") * 2)


def restate_size_arithmetic(block: Any) -> None:
    for op in [view.operation for view in block]:
        for inner in [inner for region in op.regions for inner in region]:
            restate_size_arithmetic(inner)
        with ir.InsertionPoint(op), op.location:
            values = _restated(op, list(op.operands))
        if values is not None:
            for result, value in zip(op.results, values, strict=True):
                result.replace_all_uses_with(value)
            op.erase()


def _restated(op: Any, operands: list[Any]) -> list[Any] | None:
    match op.name:
        case name if name in _SAME_MEANING:
            return [_SAME_MEANING[name](*operands)]
        case name if name in _CONVERSIONS:
            return [stablehlo.convert(_tensor_type(op.result.type, operands[0]), operands[0])]
        case "arith.cmpi":
            return [
                _compare(operands[0], operands[1], _DIRECTIONS[op.attributes["predicate"].value])
            ]
        case "arith.constant":
            return [_constant(op.attributes["value"], op.result.type)]
        case "shape.const_shape":
            return [_integers(list(op.attributes["shape"]))]
        case "tensor.dim" | "shape.get_extent" | "tensor.extract" if len(operands) == 2:
            vector = _shape_of(operands[0]) if op.name == "tensor.dim" else operands[0]
            return [_element(vector, operands[1])]
        case "tensor.extract" if len(operands) == 1:
            return operands
        case "tensor.from_elements" if operands:
            return [stablehlo.reshape(_tensor_type(op.result.type), _vector(operands))]
        case "shape.shape_of":
            return [_shape_of(operands[0])]
        case "shape.broadcast":
            return [_broadcast_shape(operands)]
        case "cf.assert":
            attributes = {
                "call_target_name": ir.StringAttr.get("shape_assertion"),
                "has_side_effect": ir.BoolAttr.get(True),
                "error_message": op.attributes["msg"],
            }
            ir.Operation.create("stablehlo.custom_call", [], operands, attributes)
            return []
        case "shape.cstr_broadcastable" | "shape.assuming_all":
            return [_integers(0)]  # The broadcast itself is verified once its sizes are known.
        case "shape.assuming":
            *body, end = op.regions[0].blocks[0]
            for inner in body:
                inner.move_before(op)
            return list(end.operands)
    return None


def _tensor_type(type: Any, like: Any = None) -> Any:
    """A list of sizes is as long as `like`, even where its type leaves that open."""
    is_shaped = isinstance(type, ir.ShapedType)
    element, dims = (type.element_type, type.shape) if is_shaped else (type, [])
    if isinstance(element, ir.IndexType):
        element, dims = ir.IntegerType.get_signless(64), like.type.shape if like else dims
    return ir.RankedTensorType.get(dims, element)


def _integers(values: Any) -> Any:
    return stablehlo.constant(ir.DenseElementsAttr.get(np.array(values, np.int64)))


def _constant(value: Any, type: Any) -> Any:
    if not isinstance(type, ir.ShapedType):
        if isinstance(type, ir.IndexType):
            return _integers(value.value)
        value = ir.DenseElementsAttr.get_splat(_tensor_type(type), value)
    elif isinstance(type.element_type, ir.IndexType):
        return _integers(np.reshape(list(value), type.shape))
    return stablehlo.constant(value)


def _compare(a: Any, b: Any, direction: str) -> Any:
    return stablehlo.compare(a, b, stablehlo.ComparisonDirectionAttr.get(direction))


def _vector(scalars: list[Any]) -> Any:
    one = ir.RankedTensorType.get([1], scalars[0].type.element_type)
    return stablehlo.concatenate([stablehlo.reshape(one, x) for x in scalars], 0)


def _element(vector: Any, position: Any) -> Any:
    """As a chain of selects, since jaxlib does not evaluate a dynamic slice."""
    scalar = ir.RankedTensorType.get([], vector.type.element_type)
    found, *others = (
        stablehlo.reshape(scalar, stablehlo.slice(vector, [i], [i + 1], [1]))
        for i in range(vector.type.shape[0])
    )
    for i, other in enumerate(others, 1):
        found = stablehlo.select(_compare(position, _integers(i), "EQ"), other, found)
    return found


def _shape_of(x: Any) -> Any:
    if x.type.has_static_shape:
        return _integers(x.type.shape)
    scalar = ir.RankedTensorType.get([], ir.IntegerType.get_signless(64))
    sizes = [stablehlo.get_dimension_size(x, axis) for axis in range(x.type.rank)]
    return _vector([stablehlo.convert(scalar, size) for size in sizes])


def _broadcast_shape(shapes: list[Any]) -> Any:
    rank = max(shape.type.shape[0] for shape in shapes)
    result = ones = _integers([1] * rank)
    for shape in shapes:
        if length := shape.type.shape[0]:
            padding = [_integers([1] * (rank - length))] if length < rank else []
            padded = stablehlo.concatenate([*padding, shape], 0)
            result = stablehlo.select(_compare(result, ones, "EQ"), padded, result)
    return result
