"""Uses of ops in which there is nothing to compute."""

from typing import Any

from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.tensor import Tensor, zeros


@expands(ops.real)
def real(node: Node, x: Tensor) -> Tensor | None:
    return None if x.type.is_complex else x


@expands(ops.imag)
def imag(node: Node, x: Tensor) -> Tensor | None:
    return None if x.type.is_complex else zeros(x.dims, x.type)


@expands(ops.gather)
def gather(node: Node, x: Tensor, indices: Tensor, **attrs: Any) -> Tensor | None:
    """A collapsed axis may have size 0, which leaves nothing to read."""
    return zeros(node.shape.dims, x.type) if 0 in x.dims else None
