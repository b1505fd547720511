"""The core form: the part of `hlo` that is lowered further. The graph passes remove the rest."""

from hlox_dialect import traits
from hlox_dialect.element_types import S32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function, Node, all_nodes
from hlox_lowering.graph.functions import is_flat
from hlox_lowering.legality import check_graph


def is_elementwise(node: Node) -> bool:
    if node.op == "bitcast_convert":
        return node.shape.dims == node.operands[0].shape.dims
    return node.has(traits.ELEMENTWISE)


def is_scalar_code(function: Function) -> bool:
    """Whether the function is straight elementwise code on scalars."""
    return all(
        node is function.root
        if node.op == "tuple"
        else (node.op == "parameter" or node.has(traits.GENERATES) or is_elementwise(node))
        and not node.shape.dims
        for node in function.nodes
    )


def check_core_form(entry: Function) -> None:
    """Names the first op that is not in the core form."""
    if entry.root.op != "tuple" or not all(p.shape.is_array for p in entry.parameters):
        raise InvalidArgument(f"{entry} must take arrays and return a tuple", entry.root.location)
    check_graph(entry, core_fault, "in the core form")


def is_core_form(entry: Function) -> bool:
    return not any(map(core_fault, all_nodes(entry)))


def core_fault(node: Node) -> str | None:
    if not node.has(traits.CORE):
        return "must not remain"
    if node.has(traits.CALLS_OUT) and node.has_effects:
        return "must have its effect ordered"
    parts = node.operands if node.op == "tuple" else [node]
    shapes = [part.shape for part in parts if part.op != "end_effects"]
    for array in node.shape.elements if node.shape.is_tuple and node.op != "tuple" else shapes:
        if not array.is_array or array.dynamic_axes or array.element_type.is_complex:
            return f"must give static real arrays, not {node.shape},"
    if node.has(traits.CONTROL_FLOW) and not is_flat(node):
        return "must pass flat tuples"
    if node.op == "opt_barrier" and node.operands[0].op != "tuple":
        return "must take a tuple op"
    if node.op == "conditional" and node.operands[0].shape.element_type is not S32:
        return "must have an s32 selector"
    if node.op == "get_tuple_element" and node.operands[0].op == "tuple":
        return "must not read a tuple op"
    if node.op == "bitcast_convert" and not is_elementwise(node):
        return "must keep the width of elements"
    if node.op == "convolution" and node.attrs["batch_group_count"] != 1:
        return "must not have batch groups"
    if node.has(traits.COMBINES) and not is_scalar_code(node.attrs["to_apply"]):
        return "must call elementwise code on scalars"
    return None
