"""What the factors of an integer product are: their ranges, their zero points and their sums."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlox_dialect.aligned import frozen_copy
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, bit_width, constant, post_order, value_of
from hlox_lowering.schedules.form.integer_products import Dot
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import LoopPhase, Phase
from hlox_lowering.schedules.planning.temporaries import Temporaries, rearranged

_EXTENSIONS = ("arith.extsi", "arith.extui")


class Factor(NamedTuple):
    """It stands for `value - zero`. The zero point is the same all along the sum."""

    value: Expr
    least: int
    greatest: int
    zero: Expr | None = None

    def fits(self, bits: int, *, is_unsigned: bool = False) -> bool:
        least = 0 if is_unsigned else -(1 << bits - 1)
        return least <= self.least and self.greatest < least + (1 << bits)

    def as_byte(self, *, is_unsigned: bool = False) -> "Factor | None":
        """The same factor with a value that fits a byte, and a zero point that makes up for it."""
        if self.fits(8, is_unsigned=is_unsigned):
            return self
        if not self.fits(8, is_unsigned=not is_unsigned):
            return None
        shift = 128 if is_unsigned else -128
        zero = self.zero + shift if self.zero else constant(shift, "i32")
        return Factor(self.value + shift, self.least + shift, self.greatest + shift, zero)


@dataclass
class Factors:
    phase: Phase
    temporaries: Temporaries

    def whole(self, value: Expr) -> Factor:
        while value.op in _EXTENSIONS and value.args[0].op in (value.op, "arith.extui"):
            value = Expr.make(value.args[0].op, value.type, value.args[0].args)
        return Factor(value, *self._range(value))

    def less_zero_point(self, value: Expr) -> Factor:
        if value.op in ("arith.subi", "arith.addi"):
            first, second = value.args
            if second.vars.isdisjoint(self.phase.inner):
                zero = second if value.op == "arith.subi" else -second
                return self.whole(first)._replace(zero=zero)
        return self.whole(value)

    def _range(self, value: Expr) -> tuple[int, int]:
        half = 1 << bit_width(value.type) - 1
        if value.is_constant:
            return value_of(value), value_of(value)
        if (load := self.weights(value)) and _without_shift(value)[0] is value:
            stored = self.temporaries.constants[load.array]
            numbers = _numbers(value, stored)
            key = "range", stored.ctypes.data, stored.size, numbers.dtype
            return self.temporaries.once(key, lambda: (int(numbers.min()), int(numbers.max())))
        if value.op == "arith.extui":
            return 0, (1 << bit_width(value.args[0].type)) - 1
        if value.op == "arith.extsi":
            return self._range(value.args[0])
        if value.op in ("arith.addi", "arith.subi"):
            (a, b), (c, d) = map(self._range, value.args)
            least, greatest = (a + c, b + d) if value.op == "arith.addi" else (a - d, b - c)
            if -half <= least and greatest < half:
                return least, greatest
        return -half, half - 1

    def weights(self, value: Expr) -> Load | None:
        """The constant that the value reads, if it does no more than extend and shift that."""
        load = _plain_load(_without_shift(value)[0])
        return load if load and load.array in self.temporaries.constants else None

    def evaluated(self, value: Expr, loops: list[Expr], type: str) -> NDArray[Any]:
        """Weights at each point of these loops, which they may not all depend on."""
        (core, shift), load = _without_shift(value), self.weights(value)
        assert load
        own: list[Expr] = [x for x in loops if x in load.vars]
        copy = rearranged(self.temporaries.constants[load.array], load.position, own)
        numbers = _numbers(core, copy).astype(type)
        numbers += np.array(shift).astype(type)
        sizes = [index.extent(x) if x in load.vars else 1 for x in loops]
        return np.broadcast_to(numbers.reshape(sizes), [*map(index.extent, loops)])

    def key(self, value: Expr, loops: list[Expr]) -> tuple[object, ...]:
        (core, shift), load = _without_shift(value), self.weights(value)
        assert load
        return core.op, shift, *self.temporaries.key_of(load, loops)

    def stored(self, numbers: NDArray[Any]) -> Array:
        array = Array(f"i{8 * numbers.itemsize}", (numbers.size,))
        self.temporaries.constants[array] = frozen_copy(numbers.reshape(-1))
        return array

    def sums(self, value: Expr, times: Expr | None = None) -> Expr:
        """Those of a factor along the summed loops, times a zero point."""
        phase = self.phase
        loops = [x for x in phase.parallel if x in value.vars]
        if self.weights(value):
            every = [*loops, *phase.inner]
            scale, times = (value_of(times), None) if times and times.is_constant else (1, times)

            def summed() -> Array:
                numbers = self.evaluated(value, every, "i2").reshape(index.volume(loops), -1)
                return self.stored(numbers.sum(1, "i4") * np.int32(scale))

            key = "sums", scale, len(loops), *self.key(value, every)
            place = self.temporaries.once(key, summed).at(index.walk(loops))
        else:
            place = self.temporaries.new("i32", index.volume(loops)).at(index.walk(loops))
            part = replace(phase.parts[0], values=(value,), places=(place,), inits=())
            reduction = LoopPhase(tuple(loops), phase.inner, (part,), source=phase.source)
            self.temporaries.pending.append(normalized(reduction))
        return place * times if times else place

    def is_in_place(self, value: Expr, dot: Dot) -> bool:
        load = _plain_load(value)
        return bool(load and bit_width(load.type) == dot.bits and self.has_words(value, dot))

    def has_words(self, value: Expr, dot: Dot) -> bool:
        """Whether the factor is a function of one element of an array, which lies along the sum."""
        loads, inner = index.loads([value]), self.phase.inner
        moving = [x for x in loads if x.vars]
        if len(moving) != 1 or index.extent(inner[-1]) < dot.fields or index.loads(moving[0].args):
            return False
        steps = [index.stride(moving[0].position, var) for var in inner]
        others = post_order([value], lambda x: x is moving[0])
        return steps[-1] == 1 and None not in steps and not any(x.op == "var" for x in others)


def _without_shift(value: Expr) -> tuple[Expr, int]:
    if value.op in ("arith.addi", "arith.subi") and value.args[1].is_constant:
        core, shift = _without_shift(value.args[0])
        return core, shift + value_of(value.args[1]) * (1 if value.op == "arith.addi" else -1)
    return value, 0


def _numbers(value: Expr, stored: NDArray[Any]) -> NDArray[Any]:
    return stored.view(f"{'u' if value.op == 'arith.extui' else 'i'}{stored.itemsize}")


def _plain_load(value: Expr) -> Load | None:
    """The load that the value is, or extends, of whole bytes at a place that no data decide."""
    load = value.args[0] if value.op in _EXTENSIONS else value
    if not isinstance(load, Load) or bit_width(load.type) < 8:
        return None
    return load if all(x.type == "index" for x in post_order(load.args)) else None
