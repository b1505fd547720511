"""Cuts a graph into stretches that we compile, and leaves the nodes between them to PyTorch.

PyTorch runs the ops that we lack, and also makes each view that must share memory with something.
"""

import operator
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import fx
from torch.utils._pytree import tree_leaves

from hlox._importers.torch.reader import is_plain, location_of, name_of, sizes_follow_data
from hlox._importers.torch.table import rule_of
from hlox._importers.torch.tensors import is_dense, type_of
from hlox._importers.torch.views import base_of, is_view
from hlox._runtime.environment import is_switched_on
from hlox._torch.stretch import Stretch
from hlox._torch.version import COPY, Interface
from hlox_dialect.errors import Location, Remark, Unimplemented

_AS_STRIDED = (torch.ops.aten.as_strided.default, torch.ops.prims.as_strided.default)
_VIEWS = (torch.ops.aten.view.default, torch.ops.aten._unsafe_view.default)
#: The ops that a warning has named.
_REPORTED: set[str] = set()


def partitioned(
    name: str,
    nodes: Sequence[fx.Node],
    inputs: Sequence[fx.Node],
    outputs: Any,
    weights: Collection[fx.Node],
    refused: Mapping[fx.Node, str] = {},
) -> Callable[..., Any]:
    """A function of the inputs. `refused` says why some nodes turned out not to compile."""
    graph, values = fx.Graph(), dict[fx.Node, fx.Node]()
    values.update((node, graph.placeholder(f"input{n}")) for n, node in enumerate(inputs))
    root, present, wanted = torch.nn.Module(), set(nodes), set(tree_leaves(outputs))

    def value_of(node: fx.Node) -> fx.Node:
        if node not in values:  # It is a constant or a subgraph.
            held = operator.attrgetter(node.target)(node.graph.owning_module)
            setattr(root, node.name, held)
            values[node] = graph.get_attr(node.name)
        return values[node]

    for is_ours, group in _groups(nodes, refused):
        if is_ours:
            inside = set(group)
            leaving = [
                node
                for node in group
                if node in wanted or any(x in present and x not in inside for x in node.users)
            ]
            interface, group = _interface(name, group, leaving, weights)
            if interface.nodes:
                again = partial(_again, interface, weights, refused)
                run = Stretch(interface, again).run
                made = graph.call_function(
                    _as_function(run), tuple(map(value_of, interface.inputs))
                )
                for number, node in enumerate(interface.outputs):
                    values[node] = graph.call_function(operator.getitem, (made, number))
        for node in group:
            is_done = is_ours and node.target is COPY
            values[node] = value_of(node.args[0]) if is_done else graph.node_copy(node, value_of)
            if node.target in _VIEWS:  # A saved tensor may have other strides than PyTorch gave it.
                values[node].target = torch.ops.aten.reshape.default
    graph.output(fx.map_arg(outputs, value_of))
    return fx.GraphModule(root, graph).forward


def _as_function(method: Callable[..., Any]) -> Callable[..., Any]:
    """FX can only name plain functions."""

    def hlox_stretch(*arguments: Any) -> Any:
        return method(*arguments)

    return hlox_stretch


def _again(
    interface: Interface,
    weights: Collection[fx.Node],
    refused: Mapping[fx.Node, str],
    more: Mapping[fx.Node, str],
) -> Callable[..., Any]:
    name, nodes, inputs, outputs, _ = interface
    return partitioned(name, nodes, inputs, outputs, weights, {**refused, **more})


def _groups(
    nodes: Sequence[fx.Node], refused: Mapping[fx.Node, str]
) -> Iterator[tuple[bool, list[fx.Node]]]:
    """Runs of nodes, in order, and whether we compile each."""
    ours: dict[fx.Node, None] = {}
    for node in nodes:
        if node.target is operator.getitem:
            is_left = node.args[0] not in ours
        elif reason := refused.get(node) or _refusal(node):
            is_left = True
            if _computes(node):
                _report(node, reason)
        else:
            # Only PyTorch knows what lies around a tensor, and a bound needs the size first.
            reads_memory = node.target in _AS_STRIDED and base_of(node) not in ours
            is_left = reads_memory or bool(node.meta.get("unbacked_bindings"))
        if not is_left:
            ours[node] = None
            continue
        if ours:
            yield any(map(_computes, ours)), list(ours)
        yield False, [node]
        ours = {}
    if ours:
        yield any(map(_computes, ours)), list(ours)


def _computes(node: fx.Node) -> bool:
    """Whether it does more than make a view, or work on numbers."""
    if is_view(node) or node.target is operator.getitem:
        return False
    if isinstance(node.meta.get("val"), torch.SymInt | torch.SymFloat | torch.SymBool):
        return False
    return any(map(torch.is_tensor, _seen(node)))


def _seen(node: fx.Node) -> list[Any]:
    """Examples of its results and its arguments."""
    return tree_leaves([x.meta.get("val") for x in (node, *node.all_input_nodes)])


def _refusal(node: fx.Node) -> str | None:
    """Why we cannot compile a node, as far as that shows without trying."""
    if rule_of(node.target) is None or (node.target is COPY and node.args[0].op != "placeholder"):
        return f"hlox lacks `{name_of(node)}`"
    if sizes_follow_data(node):
        return f"`{name_of(node)}` gives a size that depends on the data"
    for x in filter(torch.is_tensor, _seen(node)):
        if not is_plain(x):
            return f"`{name_of(node)}` works on a tensor that is sparse or not on the CPU"
        try:
            type_of(x.dtype)
        except Unimplemented:
            return f"`{name_of(node)}` works on {x.dtype}, which hlox lacks"
    return None


def _report(node: fx.Node, reason: str) -> None:
    place = location_of(node)
    if is_switched_on("HLOX_STRICT"):
        raise Unimplemented(f"{reason}. Without HLOX_STRICT=1, PyTorch would run it", place)
    if reason not in _REPORTED:
        _REPORTED.add(reason)
        warnings.warn(
            Remark(f"{reason}, so PyTorch runs it", place or Location("<graph>", 0)), stacklevel=1
        )


def _interface(
    name: str, nodes: list[fx.Node], leaving: list[fx.Node], weights: Collection[fx.Node]
) -> tuple[Interface, list[fx.Node]]:
    """What to compile of a group, and the views among its results that PyTorch makes after it."""
    inside, outputs, later = set(nodes), dict[fx.Node, None](), set[fx.Node]()
    sharers = Counter(map(base_of, leaving))

    def leave(node: fx.Node, is_shared: bool) -> None:
        if node not in inside:
            return
        if node.target is COPY or (is_view(node) and is_shared):
            later.add(node)
            for operand in node.all_input_nodes[: 1 if node.target is COPY else None]:
                leave(operand, True)
        else:
            outputs[node] = None

    for node in leaving:
        base, example = base_of(node), node.meta.get("val")
        is_alone = base in inside and base.target is not COPY and sharers[base] == 1
        leave(node, not (is_alone and torch.is_tensor(example) and is_dense(example)))
    needed = set(outputs)
    for node in reversed(nodes):
        if node in needed or node.is_impure(impure_random=False):
            needed.update((node, *node.all_input_nodes))
    kept = [node for node in nodes if node in needed]
    used = dict.fromkeys(x for node in kept for x in node.all_input_nodes)
    inputs = [node for node in used if node not in inside and node.op != "get_attr"]
    written = {node.args[0] for node in kept if node.target is COPY}
    frozen = [n for n, x in enumerate(inputs) if x in weights and x not in written]
    return Interface(name, kept, inputs, list(outputs), frozen), [x for x in nodes if x in later]
