"""Judges a float or complex array against error bounds, and words XLA's report on it."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike

from hlox._literal.arrays import Array, bits, converted, parts, widened
from hlox._literal.text import round_trip_digits
from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape, braced

_TOP_COUNT = 5
_CUTS = (0.0001, 0.001, 0.01, 0.1, 1)


@dataclass(frozen=True)
class ErrorSpec:
    """How far a float may be from the expected one. Meeting either bound is enough."""

    __module__ = "hlox.testing"

    abs: float = 0.0
    rel: float = 0.0
    #: Any value may stand where a NaN is expected.
    relaxed_nans: bool = False
    #: An infinity that is not expected counts as the largest finite value of its sign.
    fewer_infs_ok: bool = False
    #: If false, two NaNs must have the same bits.
    all_nans_are_equivalent: bool = True
    #: A float type and a count: values at most that many steps apart in that type match too.
    low_precision_fp_error_spec: tuple[ElementType | DTypeLike, int] | None = None

    def __post_init__(self) -> None:
        if not (self.abs >= 0 and self.rel >= 0):
            raise InvalidArgument(f"error bounds must be 0 or more, got {self.abs} and {self.rel}")
        if self.low_precision_fp_error_spec is not None:
            type, steps = self.low_precision_fp_error_spec
            if not element_type(type).is_float or steps < 0:
                raise InvalidArgument(f"expected a float type and a count, got {type} and {steps}")


class _Errors(NamedTuple):
    """By element and then by part, flat: a complex number has two parts, any other one."""

    absolute: Array
    relative: Array
    over_absolute: Array
    over_relative: Array
    bad_nan: Array


class Comparison:
    """Two arrays of one shape, and the `mask` of the elements that are not near."""

    def __init__(self, expected: Array, actual: Array, spec: ErrorSpec) -> None:
        self._spec, self._dims = spec, expected.shape
        self._part_count = len(parts(expected))
        self._type = element_type(expected.dtype).real
        self._expected, self._actual = (
            np.ascontiguousarray(x).reshape(-1).view(self._type.dtype) for x in (expected, actual)
        )
        self._errors = _measure(self._expected, self._actual, spec)
        self._failed = self._errors.over_absolute & self._errors.over_relative
        by_part = [self._failed[i :: self._part_count] for i in range(self._part_count)]
        self.mask: Array = (by_part[0] | by_part[-1]).reshape(self._dims)

    def report(self, shape: Shape, detailed: bool) -> str:
        count, size = np.count_nonzero(self.mask), self.mask.size
        lines = [
            "",
            f"Mismatch count {count} ({_percent(count, size)}) in shape {shape} ({size} elements), "
            f"abs bound {self._spec.abs:g}, rel bound {self._spec.rel:g}",
        ]
        if nans := np.count_nonzero(self._errors.bad_nan):
            lines.append(f"nan mismatches {nans}")
        lines += ["Top relative error mismatches:", *map(self._describe, self._worst())]
        if detailed:
            errors = self._errors
            lines += self._magnitudes()
            lines += self._spread("abs", errors.over_absolute, "Relative", errors.relative)
            lines += self._spread("rel", errors.over_relative, "Absolute", errors.absolute)
        return "\n".join(lines) + "\n"

    def _worst(self) -> list[int]:
        """The failing parts with the largest relative errors; among equals, the first."""
        remaining = np.where(self._failed, self._errors.relative, -1.0)
        worst = []
        for _ in range(min(_TOP_COUNT, int(np.count_nonzero(self._failed)))):
            worst.append(int(remaining.argmax()))
            remaining[worst[-1]] = -1.0
        return worst

    def _describe(self, at: int) -> str:
        digits, errors = round_trip_digits(self._type), self._errors
        style = f"{digits + (7 if self._type.bits == 64 else 6)}.{digits}g"
        actual, expected = float(self._actual[at]), float(self._expected[at])
        index = braced(np.unravel_index(at // self._part_count, self._dims))
        return (
            f"  actual {actual:{style}}, expected {expected:{style}}, index {index}, "
            f"rel error {errors.relative[at]:8.3g}, abs error {errors.absolute[at]:8.3g}"
        )

    def _magnitudes(self) -> list[str]:
        buckets = np.digitize(np.abs(widened(self._actual)), np.array(_CUTS, np.float32))
        lines = ["Absolute magnitude breakdown of actual values:"]
        for bucket, (low, high) in enumerate(itertools.pairwise((0, *_CUTS, math.inf))):
            inside = buckets == bucket
            count, failed = np.count_nonzero(inside), np.count_nonzero(inside & self._failed)
            lines.append(
                f"  {low:<6g} <= x < {high:<6g} : {count:7d} "
                f"({_percent(count, inside.size):>9}){f', mismatches {failed}' if failed else ''}"
            )
        return lines

    def _spread(self, bound: str, exceeds: Array, other: str, other_errors: Array) -> list[str]:
        """How the parts that exceed one bound fare by the other measure."""
        errors = other_errors[exceeds]
        rows = [("< ", _CUTS[0], np.count_nonzero(errors < _CUTS[0]))]
        rows += [(">=", cut, np.count_nonzero(errors >= cut)) for cut in _CUTS]
        return [
            f"Elements exceeding {bound} error bound {getattr(self._spec, bound):g}: "
            f"{errors.size} ({_percent(errors.size, exceeds.size)})",
            f"{other} error breakdown of elements exceeding {bound} error bound:",
            *(f"  {op} {cut:<6g} : {n:7d} ({_percent(n, errors.size)})" for op, cut, n in rows),
        ]


@np.errstate(all="ignore")
def _measure(expected: Array, actual: Array, spec: ErrorSpec) -> _Errors:
    type, wanted, got = element_type(expected.dtype), widened(expected), widened(actual)
    wanted_nan, got_nan = np.isnan(wanted), np.isnan(got)
    matches = bits(expected) == bits(actual)
    if spec.relaxed_nans:
        matches |= wanted_nan
    elif spec.all_nans_are_equivalent:
        matches |= wanted_nan & got_nan
    bad_nan = (wanted_nan | got_nan) & ~matches

    if spec.fewer_infs_ok:
        largest = float(ml_dtypes.finfo(type.dtype).max)
        got = np.clip(got, -largest, largest)
    distance = np.abs(got - wanted)
    if type.bits < 32:
        # XLA subtracts in the element type. One without infinities must not overflow to NaN.
        rounded = widened(converted(distance, type))
        distance = np.where(np.isnan(rounded), distance, rounded)
    absolute = distance.astype(np.float64)
    relative = absolute / np.abs(wanted)
    is_unbounded = ~(np.isfinite(wanted) & np.isfinite(got))
    absolute[is_unbounded] = relative[is_unbounded | (wanted == 0)] = np.inf
    absolute[matches] = relative[matches] = 0

    over_absolute, over_relative = absolute > spec.abs, relative > spec.rel
    if spec.low_precision_fp_error_spec is not None:
        coarse, steps = spec.low_precision_fp_error_spec
        is_far = is_unbounded | ~_within_steps(wanted, got, element_type(coarse), steps)
        over_absolute, over_relative = over_absolute & is_far, over_relative & is_far
    return _Errors(absolute, relative, over_absolute | bad_nan, over_relative | bad_nan, bad_nan)


def _within_steps(a: Array, b: Array, type: ElementType, steps: int) -> Array:
    """Whether both are finite in `type`, and at most that many of its values apart."""
    a, b = converted(a, type), converted(b, type)
    x, y = (bits(np.abs(value)).astype(np.uint64) for value in (a, b))
    a, b = widened(a), widened(b)
    apart = np.where(np.signbit(a) == np.signbit(b), np.maximum(x, y) - np.minimum(x, y), x + y)
    return np.isfinite(a) & np.isfinite(b) & (apart <= steps)


def _percent(count: int | np.integer, total: int) -> str:
    return f"{100 * count / total if total else 0:.4f}%"
