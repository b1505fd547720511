"""Chooses between a sorting network and a radix sort."""

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar.expr import bit_width
from hlox_lowering.schedules.form.stage import SortStage
from hlox_lowering.target import Target

#: Three passes over 32 bits, with counts that still fit in the L1 cache.
_WIDE_DIGIT = 11
#: Four passes, with a table of counts that is quick to clear and add up for a short row.
_NARROW_DIGIT = 8
#: From here a pass less saves more than its longer table of counts costs.
_SHORTEST_WITH_WIDE_DIGITS = 1500


def digit_bits(stage: SortStage, target: Target) -> int | None:
    """The bits that each pass of a radix sort takes, or None for a network."""
    if stage.less or stage.length < cost_model(target).shortest_radix_sort:
        return None
    return _WIDE_DIGIT if stage.length >= _SHORTEST_WITH_WIDE_DIGITS else _NARROW_DIGIT


def pass_count(stage: SortStage, bits: int) -> int:
    return -(-bit_width(stage.parts[0].values[0].type) // bits)


def sort_cycles(stage: SortStage, target: Target) -> float:
    costs = cost_model(target)
    if bits := digit_bits(stage, target):
        return stage.points * pass_count(stage, bits) * costs.radix_element
    return stage.points * stage.length.bit_length() ** 2 / costs.exchanges_per_cycle
