"""Estimates a region's cycles as a polynomial in the sizes of its groups."""

import copy
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import traits
from hlox_dialect.element_types import S8, U8
from hlox_dialect.graph import Node
from hlox_lowering.cost_model import cost_model
from hlox_lowering.graph.required.dynamic.groups import Axis, Groups
from hlox_lowering.graph.required.dynamic.regions import Region
from hlox_lowering.graph.required.dynamic.weights import is_packed_constant
from hlox_lowering.target import Target

#: The trips that a loop is taken to make.
_TRIPS = 16
_FLOAT_BYTES = 4
#: How many products of bytes most CPUs make in the time of one of floats.
_BYTE_PRODUCTS = 2.5
#: The width of the usual register tile.
_TILE_VECTORS = 2

#: The cycles at the bounds, and the groups that they are in proportion to.
Term = tuple[float, tuple[int, ...]]


class Work:
    def __init__(self, region: Region, groups: Groups, target: Target) -> None:
        self._groups, self._target, self._costs = groups, target, cost_model(target)
        self._terms: defaultdict[tuple[int, ...], float] = defaultdict(float)
        self._weight_bytes = self._kernels = 0.0
        #: The cycles of the products with weights, by their rows and whether those are packed.
        self._products: defaultdict[tuple[int, tuple[int, ...], bool], float] = defaultdict(float)
        #: The ops that one version takes.
        self.ops = 0
        self._add(region.nodes, (1, ()))
        #: The cycles that storing the outputs takes, at the bounds.
        self.stores = 0.0
        for node in region.outputs:
            count, growth = self._elements(node)
            self.stores += (cycles := count * _FLOAT_BYTES / self._costs.bytes_per_cycle)
            self._terms[growth] += cycles
        # Weights are read while the arithmetic runs, so a size is sure to pay only the least.
        reading = self._weight_bytes / self._costs.cached_weight_bytes
        self._terms[()] += self._costs.program_call + reading
        is_cached = self._weight_bytes <= target.l2_bytes
        speed = self._costs.cached_weight_bytes if is_cached else self._costs.streamed_weight_bytes
        #: What each chunk after the first costs beyond its estimate, and its kernels' part in that.
        self.restarting = self._kernels * self._costs.kernel_restart
        self.further_chunk = self._weight_bytes / speed + self.restarting

    def cycles(self, shares: Sequence[NDArray[Any] | float]) -> NDArray[Any]:
        """With each group at this share of its bound."""
        terms = (n * math.prod(shares[group] for group in key) for key, n in self._terms.items())
        return np.asarray(sum(terms))

    def of_version(self, shares: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """As `cycles`, with the rows that a product computes twice to fill its register tiles.

        A product with one row is ruled out, since it would keep a second copy of its constant.
        """
        total, tiles = self.cycles(shares) * np.ones(len(shares[0])), self._costs.register_tiles
        height = tiles[min(len(tiles), _TILE_VECTORS) - 1].most_rows
        for (most, key, is_packed), cycles in self._products.items():
            rows = np.ceil(np.round(most * math.prod(shares[group] for group in key), 3))
            total += -rows % np.ceil(rows / height) * cycles / most
            total += np.where((rows == 1) & (is_packed and most > 1), np.inf, 0)
        return total

    @property
    def has_weights(self) -> bool:
        return self._weight_bytes > 0

    @property
    def at_bounds(self) -> float:
        return sum(self._terms.values())

    def along(self, groups: Sequence[int]) -> "Work":
        """As a polynomial in one size: the product of those of these groups."""
        merged = copy.copy(self)
        merged._terms = defaultdict(float)
        for key, cycles in self._terms.items():
            merged._terms[(0,) if set(key) & set(groups) else ()] += cycles
        merged._products = defaultdict(float)
        for (rows, _, is_packed), cycles in self._products.items():
            merged._products[rows, (0,), is_packed] += cycles
        return merged

    def _elements(self, node: Node, axes: Iterable[int] | None = None) -> Term:
        """Of the node's first array, along these axes or along all."""
        shape = next(node.shape.leaves(), None)
        axes = list(range(shape.rank if shape else 0) if axes is None else axes)
        growth = (group for axis in axes for group in self._groups.growth(Axis(node, 0, axis)))
        return math.prod(shape.dims[axis] for axis in axes) if shape else 0, tuple(sorted(growth))

    def _add(self, nodes: Sequence[Node], repeats: Term) -> None:
        self.ops += len(nodes)
        for node in nodes:
            if node.has(traits.CONTROL_FLOW) or node.op == "scan":
                trips: Term = _TRIPS if node.op == "while" else 1, ()
                if node.op == "scan":
                    trips = self._elements(node.operands[0], [node.attrs["dimension"]])
                for callee in node.callees():
                    self._add(callee.nodes, _product(repeats, trips))
            elif node.operands and not any(map(node.has, _FREE)) and not _is_fixed_map(node):
                cycles, growth = _product(repeats, self._cycles_of(node))
                self._terms[growth] += cycles
                self._kernels += not node.has(traits.ELEMENTWISE)

    def _cycles_of(self, node: Node) -> Term:
        costs, lanes = self._costs, self._target.vector_bytes / _FLOAT_BYTES
        results = self._elements(node)
        if node.has(traits.CONTRACTION) or node.op == "ragged_dot":
            first, second = node.operands[:2]
            self._weight_bytes += weights_of(node)
            if node.op == "convolution":
                summed = self._elements(second, node.attrs["dim_labels"].kernel[1:])
            else:
                summed = max(
                    self._elements(first, node.attrs["lhs_contracting_dims"]),
                    self._elements(second, node.attrs["rhs_contracting_dims"]),
                    key=_rank,
                )
            if all(x.shape.element_type in (S8, U8) for x in (first, second)):
                lanes *= _BYTE_PRODUCTS
            term = _product(results, summed, (1 / (lanes * costs.fmas_per_cycle), ()))
            if node.op == "dot" and weights_of(node) and term[0]:
                weights = first if first.shape.is_static else second
                rows = round(results[0] * summed[0] / weights.shape.size)
                self._products[rows, results[1], is_packed_constant(weights)] += term[0]
            return term
        if node.has(traits.ELEMENTWISE):
            count = 1 if node.has(traits.CHEAP) else costs.math_instructions
            return _product(results, (count / (lanes * costs.ops_per_cycle), ()))
        if node.has(traits.UPDATES):
            results = max(
                results, self._elements(node.operands[-1 if node.op == "scatter" else 1]), key=_rank
            )
        elif not node.has(traits.EXTRACTS):
            results = max(results, self._elements(node.operands[0]), key=_rank)
        is_vectorized = node.has(traits.CHEAP) or node.has(traits.MOVES) or node.op == "reduce"
        return _product(results, (_FLOAT_BYTES / costs.bytes_per_cycle if is_vectorized else 1, ()))


_FREE = (traits.FREE, traits.PLUMBING, traits.RUN_TIME_SIZE)


def weights_of(node: Node) -> int:
    """The bytes that a product reads whatever its run-time sizes are."""
    if not (node.has(traits.CONTRACTION) or node.op == "ragged_dot") or node.shape.is_static:
        return 0
    return sum(x.shape.nbytes for x in node.operands if x.shape.is_static)


def _is_fixed_map(node: Node) -> bool:
    """It is fused, and computed only where a dynamic op reads it."""
    return node.has(traits.ELEMENTWISE) and node.shape.is_static


def _rank(term: Term) -> tuple[int, float]:
    return len(term[1]), term[0]


def _product(*terms: Term) -> Term:
    return math.prod(n for n, _ in terms), tuple(sorted(g for _, groups in terms for g in groups))
