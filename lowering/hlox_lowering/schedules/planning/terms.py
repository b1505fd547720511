"""Has a sum's terms stored by the maps that lead up to it, if it would read many of their results.

Those maps were too long to merge with the sum. With the terms they make one group, in which all
that they pass on stays in scratch.
"""

from dataclasses import replace

from hlox_lowering.scalar import index
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import LoopPhase, Part, Phase
from hlox_lowering.schedules.planning.temporaries import Temporaries

_FEWEST_READS = 12
_FEWEST_TERMS = 256


def with_terms_stored(phases: list[Phase], temporaries: Temporaries) -> list[Phase]:
    done: list[Phase] = []
    for phase in phases:
        if _reads_many_results(phase, done):
            terms, phase = _split(phase, temporaries)
            last = max(n for n, earlier in enumerate(done) if earlier.conflicts(terms))
            done.insert(last + 1, terms)
        done.append(phase)
    return done


def _reads_many_results(phase: Phase, earlier: list[Phase]) -> bool:
    if not isinstance(phase, LoopPhase) or phase.parallel or phase.points < _FEWEST_TERMS:
        return False
    if len(phase.reads) < _FEWEST_READS or not all(x.is_sum for x in phase.reducers):
        return False
    mapped = {array for x in earlier if x.is_map and x.points == phase.points for array in x.writes}
    return len(phase.reads & mapped) >= _FEWEST_READS


def _split(phase: Phase, temporaries: Temporaries) -> tuple[Phase, Phase]:
    position = index.flatten(phase.inner, [index.extent(var) for var in phase.inner])
    maps, sums = [part for part in phase.parts if not part.reducer], []
    for part in (part for part in phase.parts if part.reducer):
        places = tuple(temporaries.new(x.type, phase.points).at(position) for x in part.values)
        maps.append(Part(part.values, places))
        sums.append(replace(part, values=places))
    terms = replace(phase, parallel=phase.inner, inner=(), parts=tuple(maps))
    return normalized(terms), normalized(replace(phase, parts=tuple(sums)))
