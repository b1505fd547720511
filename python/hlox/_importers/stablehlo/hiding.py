"""Hides from jaxlib's conversion the ops that it would get wrong, or be slow on.

A hidden op crosses over as a custom call named `hlox.*`, which our parser reads back.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from jaxlib.mlir import ir
from numpy.typing import NDArray

from hlox._importers.hlo.calls_out import ORDER
from hlox._importers.hlo.custom_calls import OWN_MATH
from hlox._importers.stablehlo.large_constants import held_together, large_value
from hlox_dialect.element_types import ELEMENT_TYPES, PRED, ElementType
from hlox_dialect.shape import Shape

#: Gives the value of a constant op that holds a `dense_resource`.
ResourceReader = Callable[[Any, Shape], NDArray[Any]]

_OWN_MATH = {f"chlo.{name}" for name in OWN_MATH}
_TAKES_SIZES = re.compile(r"\w++\.(?!dynamic_slice|dynamic_update)(.*dynamic_|rng$|set_dimension)")
_MAY_HAVE_EFFECTS = {
    "func.call",
    *(f"stablehlo.{name}" for name in ("custom_call", "while", "case", "if")),
}
_TYPES = {type.mlir.removeprefix("!hlo.").lower(): type for type in ELEMENT_TYPES.values()}


def element_type_of(tensor: Any) -> ElementType | None:
    return _TYPES.get(str(tensor.element_type).lower())


def hide_ops(
    operations: list[Any], read_resource: ResourceReader, *, own_math: bool, is_symbolic: bool
) -> list[NDArray[Any]]:
    """Returns the large constants, which are now custom calls that name their place in the list."""
    constants: list[NDArray[Any]] = []
    value: NDArray[Any] | None
    needs_sizes = is_symbolic or any(_TAKES_SIZES.match(op.name) for op in operations)
    for op in operations:
        name = op.name
        if name in ("stablehlo.constant", "chlo.constant"):
            type = element_type_of(op.result.type)
            if type and _holds_resource(op):
                value = read_resource(op, Shape.array(type, op.result.type.shape))
            else:
                value = large_value(op, type)
            if value is not None:
                config = ir.StringAttr.get(str(len(constants)))
                constants.append(value)
                _replace_each_use(op.result, "constant", [], backend_config=config)
                op.erase()
            elif type and not (needs_sizes and (type.is_integer or type is PRED)):
                # jaxlib would compute with a constant that it can see, and not always rightly.
                _replace_each_use(op.result, "identity", [op.result])
        elif own_math and name in _OWN_MATH and op.result.type.has_static_shape:
            if isinstance(op.result.type.element_type, ir.FloatType):
                _replace(op, name.removeprefix("chlo."))
        elif own_math and name == "stablehlo.sqrt" and op.result.type.has_static_shape:
            if isinstance(op.result.type.element_type, ir.ComplexType):
                _replace(op, "sqrt")  # jaxlib would write it out, with 17 divisions.
        elif name == "stablehlo.bitcast_convert":
            # XLA gives a pred 8 bits, and StableHLO gives it 1.
            types = [str(value.type.element_type) for value in (*op.operands, op.result)]
            if types.count("i1") == 1:
                _replace(op, "bitcast_bits")
    return constants


def bind_hoisted(
    module: Any, values: Sequence[NDArray[Any]], constants: list[NDArray[Any]]
) -> None:
    """Makes constants, at the end of the list, of the arguments that JAX has marked as such."""
    functions = (op for op in module.regions[0].blocks[0] if op.operation.name == "func.func")
    main = next(op for op in functions if op.attributes["sym_name"].value == "main")
    block, marks = main.regions[0].blocks[0], list(main.attributes["arg_attrs"])
    hoisted = [number for number, mark in enumerate(marks) if "jax.const" in mark]
    arguments = [block.arguments[number] for number in hoisted]
    types = (element_type_of(argument.type) for argument in arguments)
    typed = [np.asarray(x, t.dtype if t else None) for x, t in zip(values, types, strict=True)]
    for argument, value in zip(arguments, held_together(typed), strict=True):
        config = ir.StringAttr.get(str(len(constants)))
        constants.append(value)
        _replace_each_use(argument, "constant", [], backend_config=config)
    for number in reversed(hoisted):
        block.erase_argument(number)
        del marks[number]
    results = main.attributes["function_type"].value.results
    inputs = [argument.type for argument in block.arguments]
    main.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(inputs, results))
    main.attributes["arg_attrs"] = ir.ArrayAttr.get(marks)


def number_effects(operations: list[Any]) -> None:
    """So that prints without tokens, too, come in the order written."""
    calls = [op for op in operations if op.name in _MAY_HAVE_EFFECTS]
    if any("has_side_effect" in op.attributes for op in calls):
        for number, op in enumerate(calls):
            order = {ORDER: ir.StringAttr.get(str(number))}
            op.attributes["mhlo.frontend_attributes"] = ir.DictAttr.get(order)


def _custom_call(name: str, like: Any, operands: list[Any], before: Any, **attributes: Any) -> Any:
    return ir.Operation.create(
        "stablehlo.custom_call",
        [like.type],
        operands,
        {"call_target_name": ir.StringAttr.get(f"hlox.{name}"), **attributes},
        loc=like.location,
        ip=ir.InsertionPoint(before),
    ).result


def _replace(op: Any, name: str) -> None:
    op.result.replace_all_uses_with(_custom_call(name, op.result, list(op.operands), op))
    op.erase()


def _replace_each_use(value: Any, name: str, operands: list[Any], **attributes: Any) -> None:
    """One call for each user, so that a loop's constant does not become part of its state."""
    for user, number in [(use.owner, use.operand_number) for use in value.uses]:
        user.operands[number] = _custom_call(name, value, operands, user, **attributes)


def _holds_resource(op: Any) -> bool:
    try:
        value = op.attributes["value"]
    except TypeError:  # The bindings cannot wrap dense complex values.
        return False
    return not isinstance(value, ir.DenseElementsAttr) and str(value).startswith("dense_resource")
