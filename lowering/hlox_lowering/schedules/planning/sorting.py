"""Chooses between a sorting network and a radix sort."""

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar.expr import bit_width
from hlox_lowering.schedules.form.phases import SortPhase
from hlox_lowering.target import Target

#: Three passes over 32 bits, with counts that still fit in the L1 cache.
_WIDE_DIGIT = 11
#: Four passes, with a table of counts that is quick to clear and add up for a short row.
_NARROW_DIGIT = 8
#: From here a pass less saves more than its longer table of counts costs.
_SHORTEST_WITH_WIDE_DIGITS = 1500


def digit_bits(phase: SortPhase, target: Target) -> int | None:
    """The bits that each pass of a radix sort takes, or None for a network."""
    if phase.less or phase.length < cost_model(target).shortest_radix_sort:
        return None
    return _WIDE_DIGIT if phase.length >= _SHORTEST_WITH_WIDE_DIGITS else _NARROW_DIGIT


def pass_count(phase: SortPhase, bits: int) -> int:
    return -(-bit_width(phase.parts[0].values[0].type) // bits)


def sort_cycles(phase: SortPhase, target: Target) -> float:
    costs = cost_model(target)
    if bits := digit_bits(phase, target):
        return phase.points * pass_count(phase, bits) * costs.radix_element
    return phase.points * phase.length.bit_length() ** 2 / costs.exchanges_per_cycle
