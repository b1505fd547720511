"""Vector loads and stores: contiguous, shuffled or scattered, by their stride along the lanes."""

import functools
import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager

from hlox_dialect.aligned import ALIGNMENT
from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, constant
from hlox_lowering.schedules.form.lanes import (
    Lane,
    as_integers,
    at_lane,
    is_below,
    lane_of,
    power_of_two_above,
    shuffle,
    splat,
    type_of,
    without_guards,
)
from hlox_lowering.structured.writer import Writer, memref_type


class MemoryWriter(Writer):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.options, self.target = options, options.target
        self.costs = cost_model(options.target)
        #: Write loops out in full and use no masks, so that LLVM can keep arrays in registers.
        self.unrolls = False

    @contextmanager
    def apart(self, values: dict[Expr, str]) -> Iterator[list[str]]:
        """Writes the body of another function, which knows only these values, into a list."""
        outer = self.lines, self.values, self.prologue, self.constants
        self.lines, self.values, self.prologue, self.constants = [], values, [], {}
        yield self.prologue
        self.prologue += self.lines
        self.lines, self.values, self.prologue, self.constants = outer

    def stack_array(self, type: str, size: int) -> Array:
        return self.on_stack(Array(type, (size,)))

    def on_stack(self, array: Array) -> Array:
        name = self.arrays[array] = self.fresh()
        # LLVM widens an unmasked load of 6 lanes to 8 if the alignment allows. Past the array's end
        # lie stale bits, and Intel CPUs are slow to multiply those that are denormal.
        alignment = ALIGNMENT if self._has_masks else math.gcd(ALIGNMENT, array.nbytes)
        self.prologue.append(
            f"{name} = memref.alloca() {{alignment = {alignment}}} : {memref_type(array)}"
        )
        return array

    def shuffled(self, first: str, second: str, picks: list[int], type: str) -> str:
        return self.op(f"vector.shuffle {first}, {second} {picks} : {type}, {type}")

    def vector_load(self, load: Load, lane: Lane) -> str:
        array, position, active, width = load.array, load.position, lane.extent, lane.width
        unguarded, guards = without_guards(position, lane)
        step = index.stride(unguarded, lane)
        if step == 1 and guards:
            live = (*guards, is_below(lane, active)) if active < width else guards
            mask = self.value(functools.reduce(operator.and_, live))
            return self._masked_load(array, index.scale(lane, -1, unguarded), mask, width)
        if step is not None and not guards and -1 <= step <= self.costs.longest_shuffled_stride:
            start, distances = _run(position, lane, step)
            picks = distances + distances[-1:] * (width - active)
            whole = step > 1 and not self.unrolls and self._load_around(array, start, step, picks)
            return whole or self._load_run(array, start, picks)
        type = type_of(load)
        if self.unrolls and step is not None:
            each = [self.value(at_lane(load, min(number, active - 1))) for number in range(width)]
            return self.op(f"vector.from_elements {', '.join(each)} : {type}")
        address, types = self._scattered(array, position, lane)
        zeros = self._zeros(array, width)
        return self.op(f"vector.gather {address}, {zeros} : {types}, {type} into {type}")

    def store(self, place: Load, value: Expr) -> None:
        """Writes `value` where the load `place` would read."""
        array, position, lane = place.array, place.position, lane_of(place)
        if lane is None:
            name, address = self.value(value), self._address(array, position)
            self.line(f"memref.store {name}, {address} : {memref_type(array)}")
            return
        value, step = splat(value, lane.width), index.stride(position, lane)
        longest = self.costs.longest_shuffled_stride if self._has_masks else 1
        if self.unrolls and step != 1:
            for number in range(index.extent(lane)):
                self.store(array.at(at_lane(position, number)), shuffle(value, value, [number]))
        elif step is not None and -1 <= step <= longest:
            self._store_run(array, *_run(position, lane, step), value)
        else:
            name, (address, types) = self.value(value), self._scattered(array, position, lane)
            self.line(f"vector.scatter {address}, {name} : {types}, {type_of(value)}")

    def prefetch(self, array: Array, position: Expr) -> None:
        """Asks for a line to be brought into the second-level cache. It need not exist."""
        address = self._address(array, position)
        self.line(f"memref.prefetch {address}, read, locality<2>, data : {memref_type(array)}")

    @property
    def _has_masks(self) -> bool:
        return self.costs.has_free_masks and not self.unrolls

    def _mask(self, flags: list[bool]) -> str:
        return self.constant(f"dense<{str(flags).lower()}> : vector<{len(flags)}xi1>")

    def _address(self, array: Array, position: Expr) -> str:
        return f"{self.arrays[array]}[{self.value(position)}]"

    def _zeros(self, array: Array, width: int) -> str:
        return self.value(splat(constant(0, array.type), width))

    def _masked_load(self, array: Array, start: Expr, mask: str, width: int) -> str:
        type = f"vector<{width}x{array.type}>"
        operands = f"{self._address(array, start)}, {mask}, {self._zeros(array, width)}"
        types = f"{memref_type(array)}, vector<{width}xi1>, {type} into {type}"
        return self.op(f"vector.maskedload {operands} : {types}")

    def _load_run(self, array: Array, start: Expr, picks: list[int]) -> str:
        """The elements at these distances from `start`, reading nothing past the farthest."""
        count = max(picks) + 1
        width = max(power_of_two_above(count), len(picks)) if self._has_masks else count
        type = f"vector<{width}x{array.type}>"
        if count < width:
            mask = self._mask([number < count for number in range(width)])
            name = self._masked_load(array, start, mask, width)
        else:
            address = self._address(array, start)
            name = self.op(f"vector.load {address} : {memref_type(array)}, {type}")
        is_in_place = len(picks) == width and picks[:count] == list(range(count))
        return name if is_in_place else self.shuffled(name, name, picks, type)

    def _load_around(self, array: Array, start: Expr, step: int, picks: list[int]) -> str | None:
        """From whole vectors, if the array has them. The fields of a record then share theirs."""
        back, width = index.terms(start)[1] % step, step * len(picks)
        low, high = index.bounds(start)
        if low < back or high - back + width > array.size:
            return None
        address = self._address(array, index.add(start, -back))
        type = f"vector<{width}x{array.type}>"
        name = self.op(f"vector.load {address} : {memref_type(array)}, {type}")
        return self.shuffled(name, name, [back + pick for pick in picks], type)

    def _store_run(self, array: Array, start: Expr, distances: list[int], value: Expr) -> None:
        """Puts the first lanes at these distances from `start`, and touches nothing else."""
        count = max(distances) + 1
        width = power_of_two_above(count) if self._has_masks else count
        sources = {distance: number for number, distance in enumerate(distances)}
        name, type = self.value(value), f"vector<{width}x{array.type}>"
        if type != type_of(value) or distances != list(range(count)):
            picks = [sources.get(distance, -1) for distance in range(width)]
            name = self.shuffled(name, name, picks, type_of(value))
        address = self._address(array, start)
        if len(distances) == width:
            self.line(f"vector.store {name}, {address} : {memref_type(array)}, {type}")
        else:
            mask = self._mask([distance in sources for distance in range(width)])
            types = f"{memref_type(array)}, vector<{width}xi1>, {type}"
            self.line(f"vector.maskedstore {address}, {mask}, {name} : {types}")

    def _scattered(self, array: Array, position: Expr, lane: Lane) -> tuple[str, str]:
        """The operands of a gather or scatter, and their types."""
        parts, offset = index.terms(position)
        moving = as_integers(index.linear((a, f) for a, f in parts.items() if lane_of(a)))
        start = index.linear(((a, f) for a, f in parts.items() if not lane_of(a)), offset)
        active, width = lane.extent, lane.width
        mask = self._mask([number < active for number in range(width)])
        operands = f"{self._address(array, start)}[{self.value(moving)}], {mask}"
        return operands, f"{memref_type(array)}, {type_of(moving)}, vector<{width}xi1>"


def _run(position: Expr, lane: Expr, step: int) -> tuple[Expr, list[int]]:
    """The lowest index that an evenly strided access touches, and each lane's distance from it."""
    lowest = min(0, step * (index.extent(lane) - 1))
    start = index.linear([(position, 1), (lane, -step)], lowest)
    return start, [step * number - lowest for number in range(index.extent(lane))]
