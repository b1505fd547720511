"""Draws a program in Graphviz's DOT, with a box around the ops of each kernel."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from hlox_dialect.graph import Function, Node, all_nodes
from hlox_lowering.graph.functions import reachable
from hlox_lowering.report import KernelInfo, Source

_MAX_LABEL_LINE = 60


@contextmanager
def unique_names(entry: Function) -> Iterator[dict[str, Node]]:
    """Numbers the nodes for a while, since kernels list their ops by name."""
    names = {node: node.name for node in all_nodes(entry)}
    for number, node in enumerate(names):
        node.name = str(number)
    try:
        yield {Source.of(node).label: node for node in names}
    finally:
        for node, name in names.items():
            node.name = name


def kernels_of(nodes: Mapping[str, Node], kernels: Sequence[KernelInfo]) -> dict[Node, list[str]]:
    """The kernels that compute each node, given the nodes by their labels."""
    found: dict[Node, list[str]] = {}
    for number, kernel in enumerate(kernels):
        for label, _ in kernel.sources:
            if label in nodes:
                found.setdefault(nodes[label], []).append(f"{number}: {kernel.name}")
    return found


def draw(entry: Function, kernels: Mapping[Node, list[str]]) -> str:
    """`kernels` names those that compute each node. A node is drawn in the first of them."""
    lines = [f"digraph {_text(entry.name)} {{", '  node [shape=box, fontname="monospace"];']
    ids: dict[tuple[Function, Node], str] = {}
    edges: list[str] = []
    for number, function in enumerate(reachable(entry)):
        groups: dict[str, list[str]] = {}
        for node in function.nodes:
            name = ids[function, node] = f"n{len(ids)}"
            home, *others = kernels.get(node) or [""]
            style = ", shape=ellipse" if node.op == "parameter" else ""
            style += ", peripheries=2" if node is function.root else ""
            groups.setdefault(home, []).append(f"{name} [label={_label(node, others)}{style}];")
            edges += [f"  {ids[function, x]} -> {name};" for x in node.operands]
            edges += [f"  {ids[f, f.root]} -> {name} [style=dashed];" for f in node.callees()]
        lines += [f"  subgraph cluster_{number} {{", f"    label={_text(repr(function))};"]
        lines += [f"    {line}" for line in groups.pop("", [])]
        for index, (kernel, members) in enumerate(groups.items()):
            lines.append(f"    subgraph cluster_{number}_{index} {{")
            lines.append(f"      label={_text(kernel)}; style=filled; fillcolor=lightblue;")
            lines += [*(f"      {line}" for line in members), "    }"]
        lines.append("  }")
    return "\n".join([*lines, *edges, "}", ""])


def _label(node: Node, other_kernels: list[str]) -> str:
    title = node.op
    if detail := node.attrs.keys() & {"number", "index", "direction"}:
        title += f" {node.attrs[detail.pop()]}"
    elif node.op == "constant" and node.shape.size == 1:
        title += f" {node.attrs['value'].reshape(())!s}"
    again = f"also in {', '.join(other_kernels)}" if other_kernels else ""
    return _text(*filter(None, [title, str(node.shape), node.name, again]))


def _text(*lines: str) -> str:
    """A quoted string in which nothing is markup: Graphviz reads backslashes and entities."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;"}
    short = (x if len(x) <= _MAX_LABEL_LINE else f"{x[:_MAX_LABEL_LINE]}..." for x in lines)
    safe = ("".join(escapes.get(c, c) if c.isprintable() else " " for c in x) for x in short)
    return '"' + "\\n".join(safe) + '"'
