"""How close compiled values must be to the reference's."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import ml_dtypes
import numpy as np

from hlox._debugging.files import arrays_in
from hlox._literal.arrays import Array
from hlox._literal.nearness import Comparison, ErrorSpec
from hlox.testing import Mismatch, assert_near
from hlox_dialect import traits
from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.graph import Function, Node
from hlox_dialect.reference import Value


def type_tolerance(type: ElementType) -> float:
    """The relative error allowed in a value that has been rounded to this type.

    f32 and f64 keep half their digits, as their sums may be reordered. Narrower types are summed in
    f32, so only a rounding can differ: by 4 steps for 16 bits, and by 1 step below that.
    """
    if not type.real.is_float:
        return 0.0
    step = float(ml_dtypes.finfo(type.real.dtype).eps)
    return math.sqrt(step) if type.real.bits >= 32 else step * (4 if type.bits == 16 else 1)


@dataclass
class Checker:
    """Compares values of nodes. `rel` and `abs`, if given, replace the default bounds."""

    rel: float | None = None
    abs: float | None = None
    #: The tolerance of the coarsest type that is rounded to on the way to each node.
    _coarsest: dict[Node, float] = field(default_factory=dict)

    def agree(self, function: Function, node: Node, expected: Value, actual: Value) -> bool:
        for want, got, spec in self._pairs(function, node, expected, actual):
            if want.shape != got.shape:
                return False
            is_float = element_type(want.dtype).real.is_float
            if (Comparison(want, got, spec).mask if is_float else want != got).any():
                return False
        return True

    def check(self, function: Function, expected: Value, actual: Value) -> list[ErrorSpec]:
        """Raises `Mismatch`, or returns the bounds that each array of the result has met."""
        pairs = list(self._pairs(function, function.root, expected, actual))
        for number, (want, got, spec) in enumerate(pairs):
            try:
                assert_near(want, got, spec)
            except Mismatch as mismatch:
                message = f"result {number} differs from the reference: {mismatch.message}"
                raise Mismatch(message, function.root.location) from None
        return [spec for _, _, spec in pairs]

    def _pairs(
        self, function: Function, node: Node, expected: Value, actual: Value
    ) -> Iterator[tuple[Array, Array, ErrorSpec]]:
        self._trace(function)
        arrays = zip(arrays_in(expected), arrays_in(actual), _sources(node), strict=True)
        for want, got, source in arrays:
            if not element_type(want.dtype).real.is_float:
                yield want, got, ErrorSpec()
                continue
            rel = self._coarsest[source] if self.rel is None else self.rel
            # Cancellation leaves an error in proportion to the terms, not to a small result.
            absolute = rel * _typical_magnitude(want) if self.abs is None else self.abs
            yield want, got, ErrorSpec(abs=absolute, rel=rel)

    def _trace(self, function: Function) -> float:
        for node in () if function.root in self._coarsest else function.nodes:
            rounded = () if node.has(traits.EXACT) else node.shape.leaves()
            own = [type_tolerance(leaf.element_type) for leaf in rounded if leaf.is_array]
            before = [self._coarsest[operand] for operand in node.operands]
            self._coarsest[node] = max([0.0, *own, *before, *map(self._trace, node.callees())])
        return self._coarsest[function.root]


def _sources(node: Node) -> list[Node]:
    """The node that makes each array of a value."""
    if node.op == "tuple":
        return [source for operand in node.operands for source in _sources(operand)]
    return [node for leaf in node.shape.leaves() if leaf.is_array]


def _typical_magnitude(values: Array) -> float:
    """The median, which a few huge elements cannot raise, of the finite nonzero magnitudes."""
    with np.errstate(all="ignore"):
        sizes = np.abs(values.astype(np.complex128 if values.dtype.kind == "c" else np.float64))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return float(np.quantile(sizes, 0.5, method="lower")) if sizes.size else 0.0


def has_nan(value: Value) -> bool:
    with np.errstate(invalid="ignore"):
        return any((array != array).any() for array in arrays_in(value))
