"""Splits a training graph in two, and lays out what the forward pass saves for the backward one."""

import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch import fx
from torch._functorch.partitioners import min_cut_rematerialization_partition

from hlox._importers.torch.table import rule_of
from hlox._importers.torch.tensors import typical
from hlox._importers.torch.views import base_of, is_view
from hlox._torch.version import ORDER

#: With fewer, `hlo-features-last` leaves a convolution as it is.
_FEWEST_FEATURES = 16


def split(
    joint: fx.GraphModule, inputs: Sequence[Any], *, num_fwd_outputs: int, **options: Any
) -> tuple[fx.GraphModule, fx.GraphModule]:
    """Images that only the backward pass reads keep their features last, as both passes want."""
    forward, backward = min_cut_rematerialization_partition(
        joint, inputs, num_fwd_outputs=num_fwd_outputs, **options
    )
    if not any(map(_sees_strides, joint.graph.nodes)):
        outputs = forward.graph.output_node().args[0]
        visible = {base_of(x) for x in outputs[:num_fwd_outputs] if isinstance(x, fx.Node)}
        for node in _images(forward.graph).intersection(outputs) - visible:
            node.meta[ORDER] = (0, *range(2, node.meta["val"].ndim), 1)
    return forward, backward


def _sees_strides(node: fx.Node) -> bool:
    if node.op != "call_function" or node.target is operator.getitem:
        return False
    return rule_of(node.target) is None or "as_strided" in str(node.target)


def _images(graph: fx.Graph) -> set[fx.Node]:
    """The results of convolutions, and what is computed from those with its axes in place."""
    found: set[fx.Node] = set()
    for node in graph.nodes:
        example = node.meta.get("val")
        example = example[0] if isinstance(example, tuple | list) and example else example
        is_image = torch.is_tensor(example) and example.ndim > 2 and not is_view(node)
        follows = node.target is torch.ops.aten.convolution.default or (
            not found.isdisjoint(node.all_input_nodes)
        )
        if is_image and follows and typical(example.shape[1]) >= _FEWEST_FEATURES:
            found.add(node)
    return found
