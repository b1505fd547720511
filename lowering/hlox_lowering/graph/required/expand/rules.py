"""The table of expansions."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.graph import Node
from hlox_lowering import extensions
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.rewriting import Rule
from hlox_lowering.graph.tensor import Tensor

Expansion = TypeVar("Expansion", bound=Callable[..., Tensor | Sequence[Tensor] | None])

RULES: dict[str, Rule] = {}


def expands(op: OpDef) -> Callable[[Expansion], Expansion]:
    """Registers `expansion(node, *operands, **attributes)`, with the operands as arrays.

    It gives the op's results, or None to keep the op. It may use other ops that need expanding.
    """

    def register(expansion: Expansion) -> Expansion:
        def rule(node: Node) -> Node | None:
            if all(leaf.size == 0 for leaf in node.shape.leaves()):
                return _like(node, [splat(0, leaf) for leaf in node.shape.leaves()])
            made = expansion(node, *map(Tensor, node.operands), **node.attrs)
            if made is None:
                return None
            return made.node if isinstance(made, Tensor) else _like(node, [x.node for x in made])

        extensions.note(expansion)
        RULES[op.name] = rule
        return expansion

    return register


def _like(node: Node, arrays: Sequence[Node]) -> Node:
    return ops.tuple_(*arrays) if node.shape.is_tuple else arrays[0]
