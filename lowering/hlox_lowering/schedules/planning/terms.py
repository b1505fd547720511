"""Has a sum's terms stored by the maps that lead up to it, if it would read many of their results.

Those maps were too long to merge with the sum. With the terms they make one group, in which all
that they pass on stays in scratch.
"""

from dataclasses import replace

from hlox_lowering.scalar import index
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.stage import LoopStage, Part, Stage
from hlox_lowering.schedules.planning.temporaries import Temporaries

_FEWEST_READS = 12
_FEWEST_TERMS = 256


def with_terms_stored(stages: list[Stage], temporaries: Temporaries) -> list[Stage]:
    done: list[Stage] = []
    for stage in stages:
        if _reads_many_results(stage, done):
            terms, stage = _split(stage, temporaries)
            last = max(n for n, earlier in enumerate(done) if earlier.conflicts(terms))
            done.insert(last + 1, terms)
        done.append(stage)
    return done


def _reads_many_results(stage: Stage, earlier: list[Stage]) -> bool:
    if not isinstance(stage, LoopStage) or stage.parallel or stage.points < _FEWEST_TERMS:
        return False
    if len(stage.reads) < _FEWEST_READS or not all(x.is_sum for x in stage.reducers):
        return False
    mapped = {array for x in earlier if x.is_map and x.points == stage.points for array in x.writes}
    return len(stage.reads & mapped) >= _FEWEST_READS


def _split(stage: Stage, temporaries: Temporaries) -> tuple[Stage, Stage]:
    position = index.flatten(stage.inner, [index.extent(var) for var in stage.inner])
    maps, sums = [part for part in stage.parts if not part.reducer], []
    for part in (part for part in stage.parts if part.reducer):
        places = tuple(temporaries.new(x.type, stage.points).at(position) for x in part.values)
        maps.append(Part(part.values, places))
        sums.append(replace(part, values=places))
    terms = replace(stage, parallel=stage.inner, inner=(), parts=tuple(maps))
    return normalized(terms), normalized(replace(stage, parts=tuple(sums)))
