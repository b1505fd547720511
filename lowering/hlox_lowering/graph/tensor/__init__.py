"""Array expressions: nodes with NumPy's operators, for expansions and importers.

| Module | Holds |
| --- | --- |
| `core` | `Tensor`, elementwise ops, views, and making and joining arrays |
| `sizes` | `Dim`: a size that is known only at run time, as a polynomial of bounded symbols |
| `trace` | What an importer keeps while it builds: its checks, and the values that it knows |
| `layout` | The nodes that broadcast, reshape, slice and gather at such sizes |
| `values` | Evaluates constants and arithmetic on sizes while importing |
| `signature` | `Program`: the trace of a whole function, with named axes |
| `control` | Loops and branches |
| `promotion` | The type in which two types meet |
| `indexing` | Advanced indexing, updates and `nonzero` |
| `reductions` | Reductions, running reductions and sorting |
| `einsum` | Einstein summation |
| `windows` | Padding, convolution and pooling |
| `resizing` | Interpolation |
| `networks` | Softmax, norms, activations and attention |
| `quantized` | Quantizing, and products with zero points |
"""

from hlox_lowering.graph.tensor.control import loop, on_arrays
from hlox_lowering.graph.tensor.core import (
    Operand,
    Tensor,
    concatenate,
    constant,
    elementwise,
    function,
    index_type,
    iota,
    maximum,
    minimum,
    sqrt,
    stack,
    where,
    zeros,
)

__all__ = [
    "Operand", "Tensor", "concatenate", "constant", "elementwise", "function", "index_type", "iota",
    "loop", "maximum", "minimum", "on_arrays", "sqrt", "stack", "where", "zeros",
]  # fmt: skip
