"""From StableHLO's ops to instructions, which HLO's rules then turn into nodes.

Most ops and attributes differ from HLO's in no more than their names.
"""

from collections.abc import Sequence
from typing import Any

from hlox._importers.hlo import calls_out, rules
from hlox._importers.hlo.attributes import parse_dim_labels
from hlox._importers.hlo.dropped import DROPPED
from hlox._importers.hlo.instruction import RULES, Instruction, Rule
from hlox._importers.hlo.nodes import converted, plain_broadcast, reshaped
from hlox._importers.stablehlo import sizes
from hlox._importers.stablehlo.sizes import OWN_RULES, known, reads
from hlox_dialect import ops
from hlox_dialect.element_types import PRED, element_type
from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import Window
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import one_or_tuple, parameters_of, results
from hlox_lowering.graph.tensor import (
    Tensor,
    iota,
)
from hlox_lowering.graph.tensor.reductions import reduced

#: Ops of ours on reals, which are more exact than the expansions that define them in CHLO.
OWN_MATH = (
    "acos", "acosh", "asin", "asinh", "atan", "atanh", "cosh", "digamma", "erf_inv", "lgamma",
    "sinh",
)  # fmt: skip
#: Their complex expansions compute in the type of the parts. That of sqrt has 17 divisions.
_COMPLEX_MATH = ("exponential", "log", "log_plus_one", "sqrt")
_DEPRECATED = ("stablehlo.broadcast", "stablehlo.create_token", "stablehlo.dot")
_OPCODES = {
    **{f"chlo.{name}": name for name in (*OWN_MATH, "erf", "mulhi", "next_after", "tan")},
    "chlo.ragged_dot": "ragged-dot",
    "chlo.top_k": "topk",
    "stablehlo.broadcast_in_dim": "broadcast",
    **sizes.OPCODES,
}
RENAMED = {
    "broadcast_dimensions": "dimensions",
    "call_target_name": "custom_call_target",
    "compare_type": "type",
    "comparison_direction": "direction",
    "dimension": "dimensions",
    "edge_padding_high": "high",
    "edge_padding_low": "low",
    "has_side_effect": "custom_call_has_side_effect",
    "interior_padding": "interior",
    "limit_indices": "limits",
    "permutation": "dimensions",
    "precision_config": "operand_precision",
    "rng_algorithm": "algorithm",
    "rng_distribution": "distribution",
    "start_indices": "starts",
    "lhs_batching_dimensions": "lhs_batch_dims",
    "lhs_contracting_dimensions": "lhs_contracting_dims",
    "lhs_ragged_dimensions": "lhs_ragged_dims",
    "rhs_batching_dimensions": "rhs_batch_dims",
    "rhs_contracting_dimensions": "rhs_contracting_dims",
    "rhs_group_dimensions": "rhs_group_dims",
}
#: Attributes whose fields are attributes of their own in HLO.
GROUPS = frozenset(f"{op}_dimension_numbers" for op in ("dot", "ragged_dot", "scatter"))
#: The `api_version` of a target that takes XLA's FFI.
_TYPED_FFI = 4
#: The attribute that each region of an op becomes.
REGIONS = {
    **dict.fromkeys(
        [f"stablehlo.{op}" for op in ("reduce", "reduce_window", "scatter", "sort", "map")],
        ("to_apply",),
    ),
    "chlo.scan": ("to_apply",),
    "stablehlo.select_and_scatter": ("select", "scatter"),
}


def is_read(key: str) -> bool:
    """MLIR lets any tool discard an attribute that is named after a dialect."""
    if "." in key:
        return key == "mhlo.backend_config"
    return key == "backend_config" or key == "is_stable" or key not in DROPPED


def is_own(name: str, operands: Sequence[Node]) -> bool:
    """Whether it is an op of CHLO's that has a rule."""
    if not name.startswith("chlo.") or not (name in _OPCODES or name in OWN_RULES):
        return False
    return name in ("chlo.scan", "chlo.ragged_dot") or not any(
        x.shape.element_type.is_complex for x in operands
    )


def expanding_pass(name: str, operands: Sequence[Node], own_math: bool) -> str | None:
    """With `own_math`, our ops stand in for the expansions that they improve on."""
    dialect, _, op = name.partition(".")
    if dialect == "chlo" and not (is_own(name, operands) and (own_math or op not in OWN_MATH)):
        return "chlo-legalize-to-stablehlo"
    if op in _COMPLEX_MATH and operands[0].shape.element_type.is_complex:
        return None if own_math and op == "sqrt" else "stablehlo-complex-math-expander"
    return "stablehlo-legalize-deprecated-ops" if name in _DEPRECATED else None


def rule_for(name: str) -> tuple[str, Rule]:
    """The opcode of an op's instruction, and its rule."""
    opcode = _OPCODES.get(name) or name.removeprefix("stablehlo.").replace("_", "-")
    if name in OWN_RULES:
        return opcode, OWN_RULES[name]
    if "." in opcode:
        raise Unimplemented(f"{name} is not supported in StableHLO")
    rules.check_opcode(opcode)
    return opcode, RULES.get(opcode, rules.as_declared)


reads("stablehlo.slice", "stablehlo.pad")(rules.as_declared)


@reads("sdy.sharding_constraint", "sdy.reshard", "sdy.propagation_barrier", "sdy.sharding_group")
def _placement(instruction: Instruction) -> Node:
    """Where a value lives means nothing on one device."""
    return instruction.operands[0]


@reads("stablehlo.broadcast_in_dim")
def _broadcast(instruction: Instruction) -> Node:
    node = rules.as_declared(instruction)
    (x,), axes = node.operands, node.attrs["dimensions"]
    if x.shape.size == node.shape.size and node.shape.is_static and list(axes) == sorted(axes):
        return reshaped(x, node.shape.dims)
    return plain_broadcast(node)


@reads("stablehlo.optimization_barrier")
def _barrier(instruction: Instruction) -> Node:
    return ops.opt_barrier(one_or_tuple(instruction.operands))


@reads("stablehlo.convert")
def _convert(instruction: Instruction) -> Node:
    (x,), type = instruction.operands, instruction.shape.element_type
    return converted(ops.real(x) if x.shape.element_type.is_complex > type.is_complex else x, type)


@reads("stablehlo.bitcast_convert")
def _bitcast(instruction: Instruction) -> Node:
    """XLA gives a pred 8 bits. StableHLO has one pred for each bit, lowest first."""
    (x,), type = instruction.operands, instruction.shape.element_type
    if (x.shape.element_type is PRED) == (type is PRED):
        return ops.bitcast_convert(x, to=type)
    if type is PRED:
        word = element_type(f"u{x.shape.element_type.bits}")
        words = Tensor(x).bitcast(word)[..., None]
        return (words >> iota([word.bits], 0, word) & 1).astype(PRED).node
    bits = Tensor(x).astype(word := element_type(f"u{type.bits}"))
    placed = bits << iota([word.bits], 0, word)
    return reduced(ops.or_, placed, -1).bitcast(type).node


@reads("chlo.square")
def _square(instruction: Instruction) -> Node:
    return ops.multiply(*instruction.operands * 2)


@reads("stablehlo.dynamic_slice")
def _dynamic_slice(instruction: Instruction) -> Node:
    return rules.as_declared(instruction, dynamic_slice_sizes=instruction.dims("slice_sizes"))


@reads("stablehlo.gather")
def _gather(instruction: Instruction) -> Node:
    instruction.attributes |= {"index_vector_dim": 0} | instruction.verbatim("dimension_numbers")
    return rules.as_declared(instruction)


@reads("stablehlo.scatter")
def _scatter(instruction: Instruction) -> Node:
    instruction.attributes.setdefault("index_vector_dim", 0)
    return RULES["scatter"](instruction)


@reads("stablehlo.sort")
def _sort(instruction: Instruction) -> Node:
    axis = instruction.integer("dimensions", "-1") % instruction.operands[0].shape.rank
    return rules.as_declared(instruction, dimension=axis)


@reads("chlo.scan")
def _scan(instruction: Instruction) -> Node:
    instruction.opcode, (_, carries) = "scan", instruction.dims("operandSegmentSizes")
    instruction.dims("resultSegmentSizes")
    return rules.as_declared(instruction, num_carries=carries)


@reads("stablehlo.rng")
def _rng(instruction: Instruction) -> Node:
    sizes.resize(instruction, known(instruction.operands.pop()))
    return rules.as_declared(instruction)


@reads("stablehlo.dot_general")
def _dot(instruction: Instruction) -> Node:
    if fields := instruction.attributes.get("algorithm"):
        types = ("lhs_precision_type", "rhs_precision_type", "accumulation_type")
        passes = fields["num_primitive_operations"]
        words = ["dot", *(fields[key].lower() for key in types), *[f"x{passes}"] * (passes != 1)]
        instruction.attributes["algorithm"] = "_".join(words)
    return RULES["dot-general"](instruction)


@reads("stablehlo.convolution", "stablehlo.reduce_window", "stablehlo.select_and_scatter")
def _windowed(instruction: Instruction) -> Node:
    attributes = instruction.attributes
    size = attributes.pop("window_dimensions", (1,) * instruction.operands[0].shape.rank)
    if "dimension_numbers" in attributes:
        labels = attributes["dim_labels"] = parse_dim_labels(attributes.pop("dimension_numbers"))
        size = [instruction.operands[1].shape.dims[axis] for axis in labels.kernel[2:]]
    padding = attributes.pop("padding", None) or [(0, 0)] * len(size)
    fields: dict[str, Any] = dict(
        zip(("pad_low", "pad_high"), zip(*padding, strict=True), strict=False)
    )
    for ours, *theirs in (
        ("stride", "window_strides"),
        ("lhs_dilate", "lhs_dilation", "base_dilations"),
        ("rhs_dilate", "rhs_dilation", "window_dilations"),
        ("rhs_reversal", "window_reversal"),
    ):
        for key in attributes.keys() & theirs:
            fields[ours] = attributes.pop(key)
    attributes["window"] = Window.of(size, **fields)
    return RULES.get(instruction.opcode, rules.as_declared)(instruction)


@reads("stablehlo.einsum", "stablehlo.unary_einsum", "stablehlo.torch_index_select")
def _from_the_library(instruction: Instruction) -> Node:
    from hlox._builder.builder import Builder
    from hlox.lib import einsum, torch_index_select

    builder, operands = Builder(instruction.opcode), instruction.operands
    xs = [builder.parameter(number, x.shape) for number, x in enumerate(operands)]
    if "einsum" in instruction.opcode:
        root = einsum(instruction.verbatim("einsum_config"), *xs)
    else:
        root = torch_index_select(xs[0], xs[1], *map(instruction.integer, ("dim", "batch_dims")))
    return ops.call(*operands, to_apply=builder.build(root)._function)


@reads("stablehlo.custom_call")
def _custom_call(instruction: Instruction) -> Node:
    attributes, target = instruction.attributes, instruction.attributes["custom_call_target"]
    config = attributes.pop("mhlo.backend_config", None)
    is_typed = attributes.pop("api_version", 1) == _TYPED_FFI or config is not None
    config = attributes.get("backend_config", "") if config is None else config
    sizes.take_result_sizes(instruction)
    if f"@{target}" in OWN_RULES:
        instruction.opcode, attributes["backend_config"] = target, config
        node = OWN_RULES[f"@{target}"](instruction)
        attributes.clear()
        return node
    if instruction.is_symbolic and target not in (
        "Sharding",
        "LayoutConstraint",
        "annotate_device_placement",
    ):
        raise Unimplemented(f"nothing fixes the sizes of the results of {target}")
    attributes["custom_call_target"] = calls_out.quoted(target)
    attributes["backend_config"] = calls_out.quoted(str(config))
    attributes["api_version"] = calls_out.TYPED_FFI if is_typed else ""
    aliases = attributes.pop("output_operand_aliases", ())
    attributes["output_to_operand_aliasing"] = {
        alias["output_tuple_indices"]: alias["operand_index"] for alias in aliases
    }
    if "operand_layouts" in attributes:
        shapes, result = [x.shape for x in instruction.operands], instruction.shape
        constraints = _laid_out(shapes, attributes.pop("operand_layouts"))
        results = _laid_out(list(result.leaves()), attributes.pop("result_layouts"))
        attributes["operand_layout_constraints"] = constraints
        instruction.declared = Shape.tuple_of(results) if result.is_tuple else results[0]
    return RULES["custom-call"](instruction)


def _laid_out(shapes: Sequence[Shape], layouts: Sequence[Sequence[int]]) -> tuple[Shape, ...]:
    pairs = zip(shapes, layouts, strict=True)
    return tuple(x.with_layout(layout) if x.is_array else x for x, layout in pairs)


@reads("@ApproxTopK", "@stablehlo.dynamic_approx_top_k")
def _approximate_top_k(instruction: Instruction) -> Node:
    """Exact, as it is in XLA on a CPU."""
    operands, (before,) = instruction.operands, instruction.verbatim("called_computations")
    axis, count = instruction.verbatim("backend_config")["reduction_dim"].value, len(operands) // 2
    xs, dims = operands[:count], instruction.shape.elements[0].dims
    if dims[axis] == 1:
        both = parameters_of(x.shape for x in operands[count : 2 * count] * 2)
        pairs = list(zip(both[:count], both[count:], strict=True))
        stays = ops.not_(ops.call(*(x for pair in pairs for x in pair[::-1]), to_apply=before))
        best = Function("best", both, one_or_tuple([ops.select(stays, *x) for x in pairs]))
        found = ops.reduce(*operands[: 2 * count], dimensions=(axis,), to_apply=best)
        return ops.tuple_(*(ops.reshape(x, sizes=dims) for x in results(found)))
    ordered = results(ops.sort(*xs, dimension=axis, to_apply=before))
    whole = {"starts": [0] * len(dims), "limits": dims, "strides": [1] * len(dims)}
    return ops.tuple_(*(ops.slice_(x, **whole) for x in ordered))
