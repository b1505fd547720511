"""A stretch of a graph, which compiles itself for the sizes and weights of its calls."""

import threading
import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import fx

from hlox._importers.torch.reader import Refusal, location_of
from hlox._importers.torch.symbols import Ranges, expression
from hlox._torch.version import Interface, Version
from hlox_dialect.errors import Location, Remark, ResourceExhausted, Unimplemented

#: A size that varies first gets the next power of two for a bound, and at least this.
_LEAST_BOUND = 16
#: A bound that proves too small grows by at least this factor.
_GROWTH = 4


class _Weights:
    """The versions for one set of frozen tensors, which go when any of those does."""

    def __init__(self, frozen: Sequence[int], arguments: Sequence[Any], drop: Any) -> None:
        self.frozen = list(frozen)
        self.stamps = self.stamps_of(arguments)
        self.watchers = [weakref.ref(arguments[number], drop) for number in frozen]
        self.versions: list[Version] = []

    def stamps_of(self, arguments: Sequence[Any]) -> list[tuple[int, int]]:
        tensors = map(arguments.__getitem__, self.frozen)
        return [(x.data_ptr(), 0 if x.is_inference() else x._version) for x in tensors]


class Stretch:
    def __init__(
        self, interface: Interface, without: Callable[[Mapping[fx.Node, str]], Callable[..., Any]]
    ) -> None:
        """`without` gives a function that does the same, but leaves some nodes to PyTorch."""
        self._interface, self._without = interface, without
        self._instead: Callable[..., Any] | None = None
        self._by_weights: dict[tuple[int, ...], _Weights] = {}
        self._lock = threading.Lock()
        #: For each size that varies: an example of it, and the argument and the axis that have it.
        self._sizes: dict[Any, tuple[torch.SymInt, int, int | None]] = {}
        self._can_bound = True
        for number, node in enumerate(interface.inputs):
            x = node.meta.get("val")
            for axis, size in enumerate(x.shape) if torch.is_tensor(x) else [(None, x)]:
                if isinstance(size, torch.SymInt) and not isinstance(expression(size), int):
                    self._sizes.setdefault(expression(size), (size, number, axis))

    def run(self, *arguments: Any) -> Sequence[Any]:
        if self._instead:
            return self._instead(*arguments)
        sizes = [
            arguments[number] if axis is None else arguments[number].shape[axis]
            for _, number, axis in self._sizes.values()
        ]
        weights = self._weights(arguments)
        for version in weights.versions:
            if version.fits(sizes, arguments):
                return version.run(arguments)
        with self._lock:
            if not (self._instead or any(x.fits(sizes, arguments) for x in weights.versions)):
                self._compile(weights, dict(zip(self._sizes, sizes, strict=True)), arguments)
        return self.run(*arguments)

    def _weights(self, arguments: Sequence[Any]) -> _Weights:
        """Dynamo runs one graph for all the modules of a class, whatever their weights."""
        frozen, table = self._interface.frozen, self._by_weights
        key = tuple(id(arguments[number]) for number in frozen)
        if weights := table.get(key):
            if (stamps := weights.stamps_of(arguments)) == weights.stamps:
                return weights
            # One that has changed may well change again, so it becomes an argument.
            pairs = zip(weights.frozen, stamps, weights.stamps, strict=True)
            kept, watchers = [number for number, new, old in pairs if new == old], weights.watchers
            table[key] = _Weights(kept, arguments, None)
            table[key].watchers = watchers
        else:
            table[key] = _Weights(frozen, arguments, lambda _: table.pop(key, None))
        return table[key]

    def _compile(self, weights: _Weights, sizes: dict[Any, int], arguments: Sequence[Any]) -> None:
        interface, obstacle = self._interface._replace(frozen=weights.frozen), None
        if sizes and self._can_bound:
            ranges = self._ranges(sizes, weights.versions[-1].ranges if weights.versions else {})
            try:
                weights.versions.append(Version(interface, ranges, arguments))
                return
            except (Unimplemented, ResourceExhausted) as error:
                obstacle, self._can_bound = error, False
        try:
            exact = {expr: (size, size) for expr, size in sizes.items()}
            weights.versions.append(Version(interface, exact, arguments))
        except Unimplemented as error:
            self._instead = self._without(dict.fromkeys(_culprits(interface, error), error.message))
        else:
            if obstacle:
                message = f"hlox compiles this again for each size: {obstacle.message}"
                warnings.warn(
                    Remark(message, obstacle.location or Location("<graph>", 0)), stacklevel=1
                )

    def _ranges(self, sizes: Mapping[Any, int], earlier: Ranges) -> Ranges:
        """Bounds around these sizes, within what Dynamo's guards allow."""
        ranges = {}
        for expr, size in sizes.items():
            allowed = self._sizes[expr][0].node.shape_env.bound_sympy(expr)
            reach = max(_LEAST_BOUND, 1 << (abs(size) - 1).bit_length())
            if before := max(map(abs, earlier.get(expr, [0]))):
                reach = before if abs(size) <= before else max(reach, _GROWTH * before)
            least = -reach if self._sizes[expr][2] is None else 0
            ranges[expr] = (
                min(int(max(allowed.lower, least)), size),
                max(int(min(allowed.upper, reach)), size),
            )
        highs = {expr: high for expr, (_, high) in ranges.items() if expr.is_Symbol}
        for expr, (low, _) in ranges.items():
            if expr.free_symbols <= highs.keys():
                ranges[expr] = low, max(int(expr.xreplace(highs)), sizes[expr])
        return ranges


def _culprits(interface: Interface, error: Unimplemented) -> Sequence[fx.Node]:
    """Past the importer, an error knows no more than its line."""
    if isinstance(error, Refusal):
        return [error.node]
    return [x for x in interface.nodes if location_of(x) == error.location] or interface.nodes
