"""Chooses between a sorting network and a radix sort, and cuts a long row into pieces."""

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import bit_width
from hlox_lowering.schedules.form.lanes import power_of_two_above
from hlox_lowering.schedules.form.phases import SortPhase
from hlox_lowering.schedules.form.teams import NetworkPlan, SampleSortPlan, TeamPlan
from hlox_lowering.schedules.planning.threads import EVEN_PIECES, threads_for
from hlox_lowering.target import Target

#: Three passes over 32 bits, with counts that still fit in the L1 cache.
_WIDE_DIGIT = 11
#: Four passes, with a table of counts that is quick to clear and add up for a short row.
_NARROW_DIGIT = 8
#: From here a pass less saves more than its longer table of counts costs.
_SHORTEST_WITH_WIDE_DIGITS = 1500
#: A shorter piece or bucket is not worth a task. It is also two vectors or more of any network.
_SHORTEST_PIECE = 1024
#: The work, in launches, from which pieces pay; and the launches that they take.
_LEAST_SHARED, _LAUNCHES = 24, 4
#: The L2 cache that a bucket should have for each element, and the buckets to which one core
#: can write at full speed.
_ELEMENT_BYTES, _MOST_BUCKETS = 64, 1024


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


def plan_shared_sort(phase: SortPhase, options: Options) -> TeamPlan | None:
    length, rows, target = phase.length, index.volume(phase.parallel), options.target
    cycles, most = sort_cycles(phase, target), length // _SHORTEST_PIECE
    threads = min(threads_for(cycles / _LAUNCHES, options), rows * most)
    if cycles < _LEAST_SHARED * cost_model(target).parallel_launch or most < 2:
        return None
    pieces = min(max(EVEN_PIECES * threads // rows, 2), most)
    if not digit_bits(phase, target):
        piece = max(power_of_two_above(length // pieces + 1) // 2, _SHORTEST_PIECE)
        return NetworkPlan(phase.name, rows * -(-length // piece), threads, phase, piece)
    cached = length * _ELEMENT_BYTES // target.l2_bytes
    buckets = min(power_of_two_above(max(pieces, cached) + 1) // 2, _MOST_BUCKETS)
    bits = _WIDE_DIGIT if length // buckets >= _SHORTEST_WITH_WIDE_DIGITS else _NARROW_DIGIT
    # The counts, of each piece for each bucket, are added up by one thread.
    piece = -(-length // min(pieces, max(-(-threads // rows), cached, 2)))
    return SampleSortPlan(phase.name, rows * buckets, threads, phase, piece, buckets, bits)
