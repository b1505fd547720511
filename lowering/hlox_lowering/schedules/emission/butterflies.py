"""Short Fourier transforms, written out as expressions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hlox_lowering.graph.roots import roots
from hlox_lowering.scalar.expr import Expr, Operand, apply
from hlox_lowering.schedules.emission.matrices.numbers import Number


def quarter_turns(z: Number, w: Number) -> tuple[Number, Number]:
    """z - i w, and z + i w."""
    return Number(z.re + w.im, z.im - w.re), Number(z.re - w.im, z.im + w.re)


@dataclass(frozen=True)
class Butterflies:
    has_fma: bool

    def fma(self, a: Expr, b: Operand, c: Expr) -> Expr:
        return apply("math.fma", a, b, c) if self.has_fma else a * b + c

    def scaled_sum(self, z: Number, factor: Operand, total: Number | None) -> Number:
        if total is None:
            return Number(z.re * factor, z.im * factor)
        return Number(self.fma(z.re, factor, total.re), self.fma(z.im, factor, total.im))

    def product(self, z: Number, w: Number) -> Number:
        return Number(self.fma(z.re, w.re, -(z.im * w.im)), self.fma(z.re, w.im, z.im * w.re))

    def transform(self, xs: Sequence[Number]) -> list[Number]:
        """Of length 2, 4 or 8, or any odd length."""
        if len(xs) % 2:
            return self._odd(xs)
        pairs = enumerate(zip(self.transform(xs[::2]), self.transform(xs[1::2]), strict=True))
        halves = [self._joined(even, odd, 8 * k // len(xs)) for k, (even, odd) in pairs]
        return [half[side] for side in (0, 1) for half in halves]

    def _joined(self, even: Number, odd: Number, eighths: int) -> tuple[Number, Number]:
        """The even part plus and minus the odd one, turned back by so many eighths of a circle."""
        if eighths == 0:
            return even + odd, even - odd
        if eighths == 2:
            return quarter_turns(even, odd)
        total, difference = odd.re + odd.im, odd.im - odd.re
        turned = Number(total, difference) if eighths == 1 else Number(difference, -total)
        return self.scaled_sum(turned, 0.5**0.5, even), self.scaled_sum(turned, -(0.5**0.5), even)

    def _odd(self, xs: Sequence[Number]) -> list[Number]:
        """Bins k and -k share their products, as do inputs j and -j."""
        length, first = len(xs), xs[0]
        steps, table = range(1, length // 2 + 1), roots(np.arange(length), length)
        sums, differences = [xs[j] + xs[-j] for j in steps], [xs[j] - xs[-j] for j in steps]
        bins = [sum(sums, first)] * length
        for k in steps:
            cosines, sines = first, None
            for j, total, difference in zip(steps, sums, differences, strict=True):
                root = complex(table[j * k % length])
                cosines = self.scaled_sum(total, root.real, cosines)
                sines = self.scaled_sum(difference, -root.imag, sines)
            assert sines
            bins[k], bins[-k] = quarter_turns(cosines, sines)
        return bins
