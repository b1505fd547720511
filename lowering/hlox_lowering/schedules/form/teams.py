"""Plans for threads that share one long routine, in several launches."""

from dataclasses import dataclass

from hlox_lowering.schedules.form.phases import Phase, ScanPhase, ScatterPhase, SortPhase
from hlox_lowering.schedules.form.plans import KernelPlan, ScanPlan


@dataclass(frozen=True)
class TeamPlan(KernelPlan):
    """One routine in several launches. A unit is a piece of a row, or of a scatter's updates."""

    phase: Phase


@dataclass(frozen=True)
class NetworkPlan(TeamPlan):
    phase: SortPhase
    #: The elements in a piece, which is a power of two.
    piece: int


@dataclass(frozen=True)
class SampleSortPlan(TeamPlan):
    phase: SortPhase
    #: The elements in a piece, the buckets of a row, and the bits in a pass over a bucket.
    piece: int
    buckets: int
    digit_bits: int


@dataclass(frozen=True)
class SharedScanPlan(TeamPlan):
    phase: ScanPhase
    scan: ScanPlan
    #: A piece is the blocks that so many levels of the cascade total.
    depth: int


@dataclass(frozen=True)
class ScatterPlan(TeamPlan):
    phase: ScatterPhase
    #: Whether each piece goes into a copy of the target. Otherwise the target is divided.
    has_copies: bool = False
    #: Unsorted updates go into so many buckets, which take turns at runs of 2 ** `granule_bits`
    #: offsets. Without buckets, so many threads each read them all.
    buckets: int = 0
    granule_bits: int = 0
    readers: int = 1
    #: Whether a first launch finds the ranges of sorted indices. Otherwise those are even.
    surveys: bool = True
