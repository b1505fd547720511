"""The ops that take sizes as operands, and the arithmetic that gives those.

Such an op is its static twin, once the sizes are evaluated. torch-mlir computes them with `shape`,
`tensor` and `arith` ops, whose scalars are arrays of rank 0 here, and whose `index` is s64.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hlox._importers.hlo.instruction import RULES, Instruction, Rule
from hlox._importers.hlo.nodes import compare, converted, reshaped
from hlox._importers.hlo.rules import as_declared
from hlox_dialect import ops
from hlox_dialect.element_types import PRED, S32, S64, integer_type
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Function, Node, post_order
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import constant
from hlox_lowering.graph.tensor import Tensor

#: By the op's full name, or by `@` and the target of a custom call.
OWN_RULES: dict[str, Rule] = {}
OPCODES = {
    "arith.addi": "add",
    "arith.subi": "subtract",
    "arith.muli": "multiply",
    "arith.divsi": "divide",
    "arith.divui": "divide",
    "arith.remsi": "remainder",
    "arith.remui": "remainder",
    "arith.maxsi": "maximum",
    "arith.minsi": "minimum",
    "arith.andi": "and",
    "arith.ori": "or",
    "arith.select": "select",
}
#: For each op, its static twin, and the attributes that its last operands are.
_TWINS = {
    "stablehlo.dynamic_broadcast_in_dim": ("broadcast", "sizes"),
    "stablehlo.dynamic_conv": ("convolution", "padding"),
    "stablehlo.dynamic_gather": ("gather", "slice_sizes"),
    "stablehlo.dynamic_iota": ("iota", "sizes"),
    "stablehlo.dynamic_pad": ("pad", "low", "high", "interior"),
    "@stablehlo.dynamic_rng_bit_generator": ("rng-bit-generator", "sizes"),
    "@stablehlo.dynamic_top_k": ("topk", "k"),
    "@stablehlo.dynamic_reduce_window": (
        "reduce-window", "window_dimensions", "window_strides", "base_dilations",
        "window_dilations", "padding",
    ),
}  # fmt: skip
#: By the number of an `arith.cmpi` predicate. The last four take no sign.
_DIRECTIONS = ("EQ", "NE", *("LT", "LE", "GT", "GE") * 2)


def reads(*names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        OWN_RULES.update(dict.fromkeys(names, rule))
        return rule

    return register


def is_known(node: Node) -> bool:
    """Whether it follows from constants alone."""
    unknown = ("parameter", "custom_call", "rng", "while")
    return not any(x.op in unknown or x.has_effects for x in post_order([node]))


def known(node: Node) -> Any:
    """A size, or a list of them."""
    from hlox_dialect import reference

    if not is_known(node):
        raise Unimplemented("a size that depends on the data is not supported")
    return np.asarray(reference.evaluate(Function("size", (), node), [])).tolist()


def resize(instruction: Instruction, sizes: Sequence[int]) -> None:
    """Fixes the sizes of the result, or of the last one."""
    shape = instruction.shape
    *others, last = shape.elements if shape.is_tuple else [shape]
    last = last.with_dims(sizes)
    instruction.declared = Shape.tuple_of([*others, last]) if shape.is_tuple else last


def take_result_sizes(call: Instruction) -> None:
    """A custom call of JAX's has one more operand for each result, which holds its sizes."""
    if numbers := call.attributes.pop("indices_of_shape_operands", None):
        pairs = zip(call.shape.leaves(), numbers, strict=True)
        shapes = [x.with_dims(known(call.operands[n])) if x.is_array else x for x, n in pairs]
        call.declared = Shape.tuple_of(shapes) if call.shape.is_tuple else shapes[0]
        call.operands = [x for n, x in enumerate(call.operands) if n not in numbers]
        if layouts := call.attributes.get("operand_layouts"):
            call.attributes["operand_layouts"] = [
                x for n, x in enumerate(layouts) if n not in numbers
            ]
        call.is_symbolic = False


def _as_twin(opcode: str, *keys: str) -> Rule:
    def rule(instruction: Instruction) -> Node:
        attributes, instruction.opcode = instruction.attributes, opcode
        attributes |= {key: known(instruction.operands.pop()) for key in reversed(keys)}
        if "sizes" in keys:
            resize(instruction, attributes.pop("sizes"))
        for callee in attributes.pop("called_computations", ()):
            attributes["to_apply"] = callee
        own = OWN_RULES.get(f"stablehlo.{opcode.replace('-', '_')}")
        return (own or RULES.get(opcode, as_declared))(instruction)

    return rule


OWN_RULES |= {name: _as_twin(*twin) for name, twin in _TWINS.items()}


@reads("stablehlo.dynamic_reshape")
def _dynamic_reshape(instruction: Instruction) -> Node:
    x, sizes = instruction.operands
    if instruction.shape.dynamic_axes:
        instruction.operands = [x, *(size.node for size in Tensor(sizes).astype(S32))]
        return RULES["dynamic-reshape"](instruction)
    return ops.reshape(x, sizes=known(sizes) if instruction.is_symbolic else instruction.shape.dims)


@reads("stablehlo.real_dynamic_slice")
def _real_dynamic_slice(instruction: Instruction) -> Node:
    """Where it starts may depend on the data, if its limits are the starts plus known sizes."""
    x, starts, limits, strides = instruction.operands
    is_block = limits.op == "add" and starts in limits.operands and set(known(strides)) == {1}
    if is_known(starts) or not is_block:
        return ops.slice_(x, starts=known(starts), limits=known(limits), strides=known(strides))
    sizes = known(limits.operands[limits.operands[0] is starts])
    return ops.dynamic_slice(
        x, *(start.node for start in Tensor(starts)), dynamic_slice_sizes=sizes
    )


@reads("stablehlo.get_dimension_size")
def _dimension_size(instruction: Instruction) -> Node:
    (x,), size = instruction.operands, as_declared(instruction)
    axis = size.attrs["dimension"]
    return size if axis in x.shape.dynamic_axes else constant(x.shape.dims[axis], S32)


@reads("@shape_assertion", "cf.assert")
def _assertion(instruction: Instruction) -> Node:
    holds, *shown = map(known, instruction.operands)
    message = instruction.verbatim("msg" if "msg" in instruction.attributes else "error_message")
    if not holds:
        words = {f"{{{number}}}": str(value) for number, value in enumerate(shown)}
        raise InvalidArgument(re.sub(r"\{\d+\}", lambda m: words.get(m[0], m[0]), message))
    return ops.tuple_()


def _unsigned(x: Node) -> Node:
    type = x.shape.element_type
    return x if type is PRED else converted(x, integer_type(type.bits, signed=False))


@reads("arith.divui", "arith.remui")
def _without_signs(instruction: Instruction) -> Node:
    instruction.operands = list(map(_unsigned, instruction.operands))
    return converted(as_declared(instruction), instruction.shape.element_type)


@reads("arith.cmpi")
def _compare(instruction: Instruction) -> Node:
    number, (a, b) = instruction.integer("predicate"), instruction.operands
    a, b = (_unsigned(a), _unsigned(b)) if number > _DIRECTIONS.index("GE") else (a, b)
    return compare(a, _DIRECTIONS[number], b)


@reads(*(f"arith.{op}" for op in ("index_cast", "extsi", "extui", "trunci", "sitofp", "truncf")))
def _cast(instruction: Instruction) -> Node:
    (x,), type = instruction.operands, instruction.shape.element_type
    if instruction.opcode == "arith.extui":
        x = _unsigned(x)
    elif PRED in (x.shape.element_type, type):
        raise Unimplemented(f"{instruction.opcode} on i1 is not supported in StableHLO")
    return converted(x, type)


def _sizes(x: Node) -> Any:
    if x.shape.dynamic_axes:
        raise Unimplemented(f"the sizes of {x.shape} are known only at run time")
    return x.shape.dims


def _broadcast_shape(*shapes: Node) -> Node:
    try:
        return constant(np.broadcast_shapes(*map(known, shapes)), S64)
    except ValueError:
        raise InvalidArgument(f"cannot broadcast the sizes {list(map(known, shapes))}") from None


def _extract(x: Node, *index: Node) -> Node:
    return reshaped(ops.dynamic_slice(x, *index, dynamic_slice_sizes=[1] * len(index)), ())


def _witness(*shapes: Node) -> Node:
    """What it attests is verified by the ops that rely on it, once their sizes are known."""
    return constant(0, S64)


def _on_operands(function: Callable[..., Node]) -> Rule:
    return lambda instruction: function(*instruction.operands)


_ARITHMETIC: dict[str, Callable[..., Node]] = {
    "shape.assuming_all": _witness,
    "shape.broadcast": _broadcast_shape,
    "shape.cstr_broadcastable": _witness,
    "shape.get_extent": _extract,
    "shape.shape_of": lambda x: constant(_sizes(x), S64),
    "tensor.cast": lambda x: x,
    "tensor.dim": lambda x, axis: _extract(constant(_sizes(x), S64), axis),
    "tensor.extract": _extract,
}
OWN_RULES |= {name: _on_operands(function) for name, function in _ARITHMETIC.items()}


@reads("shape.const_shape")
def _const_shape(instruction: Instruction) -> Node:
    return constant(instruction.verbatim("shape"), S64)


@reads("tensor.from_elements")
def _from_elements(instruction: Instruction) -> Node:
    shape, elements = instruction.shape, [reshaped(x, (1,)) for x in instruction.operands]
    whole = (
        ops.concatenate(*elements, dimension=0) if elements else constant([], shape.element_type)
    )
    return reshaped(whole, shape.dims)
