"""From instructions to ops. Most follow from the op's declaration; the rest have a rule here."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from hlox._importers.hlo import attributes, decompositions, optimized, sparse  # noqa: F401
from hlox._importers.hlo.instruction import RULES, Instruction, Rule, is_compatible, reads
from hlox._importers.hlo.nodes import compare, converted
from hlox_dialect import ops, traits
from hlox_dialect.declaration import OPS, OpDef
from hlox_dialect.element_types import ELEMENT_TYPES, F32, F64, ElementType
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.tensor import Tensor

_COLLECTIVE = re.compile(r"all-|collective-|ragged-all-|reduce-scatter|send|recv")
_UNSUPPORTED = re.compile(r"infeed|outfeed|scaled-dot|shuffle|.*-(start|update|done)$")
#: Each release of XLA spells the order of a comparison in its own way.
_ORDERS = {
    "type": ("FLOAT", "TOTALORDER", "WEAKORDER", "SIGNED", "UNSIGNED", "NOTYPE"),
    "order": ("PARTIAL", "TOTAL", "WEAK"),
}
_ALGORITHM = re.compile(
    r"dot_(any_f8|\w+?)_(any_f8|[^_]+)_(b?f16|f32|f64)(?:_fast_accum|(?<=f32)(_x[369]))?"
)


def check_opcode(opcode: str) -> None:
    if opcode in RULES or opcode.replace("-", "_") in OPS:
        return
    if _COLLECTIVE.match(opcode):
        raise Unimplemented(f"{opcode} is not supported: hlox runs programs on a single device")
    if _UNSUPPORTED.match(opcode):
        raise Unimplemented(f"{opcode} is not supported")
    raise InvalidArgument(f"unknown opcode '{opcode}'")


def convert(instruction: Instruction) -> Node:
    rule = RULES.get(instruction.opcode, as_declared)
    node = _in_one_precision(rule, instruction) or rule(instruction)
    instruction.check_all_used()
    declared = instruction.declared
    if (
        declared is not None
        and declared is not node.shape
        and not is_compatible(declared, node.shape)
    ):
        operands = ", ".join(str(operand.shape) for operand in instruction.operands)
        raise InvalidArgument(
            f"{instruction.opcode}({operands}) gives {node.shape}, but is written as {declared}"
        )
    return node


def _in_one_precision(rule: Rule, instruction: Instruction) -> Node | None:
    """XLA lets an op mix float types: it computes in the widest, and gives the one written."""
    name, declared = instruction.opcode.replace("-", "_"), instruction.declared
    if name not in traits.ELEMENTWISE.ops and name not in traits.MOVES.ops:
        return None
    shapes = [x.shape for x in instruction.operands] + ([declared] if declared else [])
    types = {s.element_type for s in shapes if s.is_array and s.element_type.is_float}
    if len(types) < 2 or name == "convert" or not all(shape.is_array for shape in shapes):
        return None
    # f32 holds every narrower type, even where neither of two holds the other.
    wide = F64 if F64 in types else F32
    instruction.operands = [
        converted(x, wide) if x.shape.element_type.is_float else x for x in instruction.operands
    ]
    node = rule(instruction)
    result = (
        declared.element_type if declared else max(types, key=lambda type: (type.bits, type.name))
    )
    return converted(node, result) if node.shape.element_type.is_float and result.is_float else node


def as_declared(instruction: Instruction, **known: Any) -> Node:
    """Makes the op of the same name, reading each attribute not `known` by its declared type."""
    op = OPS[instruction.opcode.replace("-", "_")]
    for key, read in _readers(op):
        if key not in known:
            known[key] = read(instruction, key)
    return op(*instruction.operands, **known)


Reader = Callable[[Instruction, str], Any]


def _seed(instruction: Instruction, key: str) -> int:
    """HLO has no seeds, so our printer keeps them where XLA does not look."""
    kept = re.search(r'hlox_seed="(.*?)"', instruction.attributes.get("frontend_attributes", ""))
    return attributes.parse_integer(kept[1]) if kept else ops.RNG_SHARED_SEEDS


_BY_NAME: dict[str, Reader] = {
    "dimension": lambda i, _: i.take("dimensions", attributes.parse_one_dimension),
    "dynamic_axes": lambda i, _: i.shape.dynamic_axes,
    "sizes": lambda i, _: i.shape.dims,
    "seed": _seed,
    "feature_group_count": lambda i, key: i.integer(key, "1"),
    "batch_group_count": lambda i, key: i.integer(key, "1"),
    "largest": lambda i, key: i.flag(key, "true"),
    "algorithm": lambda i, key: i.verbatim(key).removeprefix("rng_").lower(),
    "distribution": lambda i, key: i.verbatim(key).removeprefix("rng_").lower(),
    "transpose_a": lambda i, key: i.verbatim(key, "NO_TRANSPOSE"),
}
_BY_TYPE: dict[object, Reader] = {
    int: Instruction.integer,
    bool: Instruction.flag,
    Dims: Instruction.dims,
    Shape: lambda i, _: i.shape,
    ElementType: lambda i, _: i.shape.element_type,
    Window: lambda i, key: i.take(key, attributes.parse_window, "{}"),
    ConvDims: lambda i, key: i.take(key, attributes.parse_dim_labels),
}


@cache
def _readers(op: OpDef) -> list[tuple[str, Reader]]:
    return [
        (key, _BY_NAME.get(key) or _BY_TYPE.get(parameter.annotation, Instruction.verbatim))
        for key, parameter in op.attributes.items()
    ]


@reads("select", "clamp")
def _with_scalars_spread(instruction: Instruction) -> Node:
    operands = instruction.exactly(3)
    shape = operands[1].shape
    instruction.operands = [
        x if x.shape.rank or not shape.rank else splat(x, shape) for x in operands
    ]
    return as_declared(instruction)


@reads("compare")
def _compare(instruction: Instruction) -> Node:
    key = "order" if "order" in instruction.attributes else "type"
    order = instruction.verbatim(key, "FLOAT")
    if order not in _ORDERS[key]:
        raise InvalidArgument(f"attribute '{key}' must be one of {', '.join(_ORDERS[key])}")
    a, b = instruction.exactly(2)
    is_float = a.shape.element_type.is_float
    if is_float and order.startswith("WEAK"):
        return _compare_weakly(a, b, instruction.verbatim("direction"))
    return as_declared(instruction, total_order=is_float and order.startswith("TOTAL"))


def _compare_weakly(a: Node, b: Node, direction: str) -> Node:
    """NumPy's order for sorting: the zeros are equal, and all NaNs are equal and come last."""
    a_is_nan, b_is_nan = compare(a, "NE", a), compare(b, "NE", b)
    by_nan = compare(a_is_nan, direction, b_is_nan)
    return ops.select(ops.or_(a_is_nan, b_is_nan), by_nan, compare(a, direction, b))


@reads("slice")
def _slice(instruction: Instruction) -> Node:
    starts, limits, strides = instruction.take("slice", attributes.parse_slice)
    return as_declared(instruction, starts=starts, limits=limits, strides=strides)


@reads("dynamic-slice", "dynamic-update-slice")
def _with_scalar_starts(instruction: Instruction) -> Node:
    """Older files give the starts as one vector."""
    operands, arrays = instruction.operands, 1 if instruction.opcode == "dynamic-slice" else 2
    if len(operands) == arrays + 1 and operands[-1].shape.dims == (operands[0].shape.rank,):
        operands += [start.node for start in Tensor(operands.pop())]
    return as_declared(instruction)


@reads("pad")
def _pad(instruction: Instruction) -> Node:
    low, high, interior = instruction.take("padding", attributes.parse_padding, "")
    return as_declared(instruction, low=low, high=high, interior=interior)


@reads("dot-general")
def _dot_general(instruction: Instruction) -> Node:
    for key in instruction.attributes.keys() & {"sparsity_config", "block_scaling_config"}:
        raise Unimplemented(f"dot-general with a {key} is not supported")
    instruction.opcode = "dot"
    return _product(instruction)


@reads("dot", "convolution", "ragged-dot")
def _product(instruction: Instruction) -> Node:
    # Every other precision is a lower limit, and hlox always computes at the highest.
    if "packed_nibble" in str(instruction.verbatim("operand_precision", "")).lower():
        raise Unimplemented(f"{instruction.opcode} with packed_nibble operands is not supported")
    types = [x.shape.element_type for x in instruction.operands[:2]]
    if instruction.declared is None and types:
        result = max(types, key=lambda type: type.bits)
    else:
        result = instruction.shape.element_type
    if (name := instruction.verbatim("algorithm", "unset")) == "unset":
        return as_declared(instruction, to=result)
    algorithm = _ALGORITHM.fullmatch(name)
    if not algorithm or len(types) < 2 or not all(type.is_float for type in types):
        raise Unimplemented(f"the algorithm {name} is not supported for {types}")
    *precisions, total, passes = algorithm.groups()
    for side, precision in enumerate(precisions):
        # Several passes are a way to an f32 product, for hardware that has none.
        x = instruction.operands[side]
        instruction.operands[side] = _rounded(x, "f32" if passes else precision, name)
    return converted(as_declared(instruction, to=ELEMENT_TYPES[total]), result)


def _rounded(x: Node, precision: str, algorithm: str) -> Node:
    if precision == "tf32":
        return ops.reduce_precision(converted(x, F32), exponent_bits=8, mantissa_bits=10)
    if precision == "any_f8" and x.shape.element_type.bits == 8:
        return x
    if precision not in ELEMENT_TYPES or not ELEMENT_TYPES[precision].is_float:
        raise Unimplemented(f"the algorithm {algorithm} is not supported for {x.shape}")
    return converted(x, ELEMENT_TYPES[precision])


@reads("map")
def _map(instruction: Instruction) -> Node:
    instruction.dims("dimensions")
    return as_declared(instruction)


@reads("reduce", "reduce-window", "scatter")
def _accumulating(instruction: Instruction) -> Node:
    """The combiner may work in a wider type than the operands have."""
    combiner: Function = instruction.verbatim("to_apply")
    operands, count = instruction.operands, len(combiner.parameters) // 2
    is_scatter = instruction.opcode == "scatter"
    if len(operands) == 2 * count + is_scatter:
        for index, parameter in enumerate(combiner.parameters[:count]):
            wide = parameter.shape.element_type
            for place in index, index + count + is_scatter:
                narrow = operands[place].shape.element_type
                if narrow.kind == wide.kind and narrow.bits < wide.bits:
                    operands[place] = ops.convert(operands[place], to=wide)
    return as_declared(instruction, to_apply=combiner)


@reads("conditional")
def _conditional(instruction: Instruction) -> Node:
    if "true_computation" not in instruction.attributes:
        return as_declared(instruction)
    branches = map(instruction.verbatim, ("true_computation", "false_computation"))
    return as_declared(instruction, branch_computations=tuple(branches))


@reads("rng-bit-generator")
def _rng_bit_generator(instruction: Instruction) -> Node:
    if len(instruction.shape.elements) != 2:
        raise InvalidArgument(f"rng-bit-generator gives (state, bits), not {instruction.shape}")
    return as_declared(instruction, shape=instruction.shape.elements[1])
