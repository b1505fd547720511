"""The parameters and the result of an imported program, whose axes may have names."""

from collections.abc import Sequence
from typing import NamedTuple

from hlox_dialect import ops
from hlox_dialect.element_types import ElementType
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import one_or_tuple
from hlox_lowering.graph.tensor.core import Tensor
from hlox_lowering.graph.tensor.sizes import Size
from hlox_lowering.graph.tensor.trace import Trace, agreed, require_at_most, size_of_axis


class Axis(NamedTuple):
    """A bounded axis of a parameter. A run checks that those of one name have one size."""

    name: str
    high: int
    low: int = 0


class Program(Trace):
    """Enter it, declare the parameters, compute on them, and take the `function`."""

    def __init__(self, data_bound: int | None = None) -> None:
        super().__init__(data_bound)
        self.parameters: list[Node] = []
        self.named: dict[str, Size] = {}

    def parameter(self, type: ElementType, axes: Sequence[int | Axis], name: str = "") -> Tensor:
        dims = [x.high if isinstance(x, Axis) else x for x in axes]
        bounded = {number: x for number, x in enumerate(axes) if isinstance(x, Axis)}
        shape = Shape.array(type, dims, dynamic_axes=bounded)
        node = ops.parameter(number=len(self.parameters), shape=shape)
        node.name = name
        self.parameters.append(node)
        sizes: list[Size] = list(dims)
        for number, axis in bounded.items():
            if axis.name in self.named:
                own = size_of_axis(node, number, f"axis {number} of {name or 'a parameter'}")
                agreed(self.named[axis.name], own, f"all axes named {axis.name}")
            else:
                own = size_of_axis(node, number, axis.name)
                require_at_most(axis.low, own, f"{axis.name} must be at least {axis.low}")
                self.named[axis.name] = size_of_axis(node, number, axis.name, axis.low)
            sizes[number] = self.named[axis.name]
        return Tensor(node, sizes)

    def function(self, name: str, results: Sequence[Tensor]) -> Function:
        """It gives an array, or a tuple unless there is just one."""
        root = self.checked(one_or_tuple([x.node for x in results]))
        return Function(name, tuple(self.parameters), root)
