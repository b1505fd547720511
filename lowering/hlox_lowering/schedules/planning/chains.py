"""Orders constant weights so that their products with bytes can be summed in 16 bits, exactly.

`vpmaddubsw` adds two products into 16 bits, and widening those takes the multiplier as long again.
So several steps of a sum are added in 16 bits first. Those are a *chain*, and each is a *link*.
Whatever the bytes are, a lane stays in range if neither its positive nor its negative weights come
to more than 128. Each panel takes its steps in an order that makes this so.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_CAPACITY = (1 << 15) // 255
#: A longer chain saves little more, and its code is written out.
_LENGTHS = (4, 3, 2)
#: If this share of the chains fit as the steps come, a search finds places for nearly all steps.
_FEWEST_FITTING = 0.25
#: A chain takes as long as so many links more than it has, since its sum has to be widened.
_WIDENING = 0.4
#: About so many steps are looked at to choose the length.
_SAMPLED_STEPS = 1024
#: The chains that a step tries, before it starts one with the other steps that are left over.
_TRIES = 16


class Chains(NamedTuple):
    #: By chain, link, column and byte. A link that no step fills has zeros.
    weights: NDArray[np.int8]
    #: The step of the sum that each link of each chain stands for.
    steps: NDArray[Any]
    #: The first chain of each panel, and then the number of chains.
    starts: NDArray[Any]


def in_chains(words: NDArray[np.int8]) -> Chains:
    """`words` is by panel, step, column and byte."""
    panels, depth = words.shape[:2]
    words = words.reshape(panels * depth, -1, 4)
    loads = _loads(words)
    # A step that could saturate by itself is taken twice, with half of its weights each time.
    heavy = np.flatnonzero(loads.max(1) > _CAPACITY)
    origins, halves = np.concatenate([np.arange(len(words)), heavy]), words[heavy] >> 1
    words = np.concatenate([words, halves, np.zeros_like(words[:1])])
    words[heavy] -= halves
    loads[heavy] = _loads(words[heavy])
    loads = np.concatenate([loads, _loads(halves)])
    length = _length(loads, depth)
    links = _filled(loads, origins // depth, length)
    # With many links left empty, full chains that are shorter take less time.
    while length > 1 and _time(len(links), length) > _time(len(loads) / (length - 1), length - 1):
        length -= 1
        links = _filled(loads, origins // depth, length)
    starts = np.searchsorted(origins[links[:, 0]] // depth, np.arange(panels + 1))
    return Chains(words[links], origins[links] % depth, starts)


def _time(chains: float, length: int) -> float:
    return chains * (length + _WIDENING)


def _loads(words: NDArray[np.int8]) -> NDArray[np.int16]:
    """For each step, the sums of the positive weights in its lanes, then of the negative ones."""
    pairs = words.view("<i2").reshape(len(words), 2 * words.shape[1])
    first, second = pairs << 8 >> 8, pairs >> 8
    positive = np.maximum(first, 0) + np.maximum(second, 0)
    return np.concatenate([positive, positive - first - second], 1)


def _length(loads: NDArray[np.int16], depth: int) -> int:
    for length in (n for n in _LENGTHS if n <= depth and -depth % n * n < depth):
        chains = loads[: len(loads) // length * length].reshape(-1, length, loads.shape[1])
        sample = chains[:: len(loads) // _SAMPLED_STEPS | 1]
        if (sample.sum(1).max(1) <= _CAPACITY).mean() >= _FEWEST_FITTING:
            return length
    return 1


def _filled(loads: NDArray[np.int16], panels: NDArray[Any], length: int) -> NDArray[Any]:
    """The steps of each chain, or -1, panel by panel. The heaviest steps start the chains."""
    waiting, made = np.lexsort((-loads.max(1), panels)), []
    count = int(panels.max()) + 1

    def ranked(owners: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """How many of these each panel has, and where its first is."""
        sizes = np.bincount(owners, minlength=count)
        return sizes, np.cumsum(sizes) - sizes

    while len(waiting):
        own = panels[waiting]
        sizes, firsts = ranked(own)
        is_first = (np.arange(len(own)) - firsts[own]) * length < sizes[own]
        links = np.full((is_first.sum(), length), -1)
        links[:, 0], waiting = waiting[is_first], waiting[~is_first]
        totals, filled = loads[links[:, 0]], np.ones(len(links), int)
        for turn in range(_TRIES * (length - 1)):
            if not len(waiting):
                break
            own, chains = panels[waiting], np.flatnonzero(filled < length)
            (sizes, firsts), (room, first_chains) = ranked(own), ranked(panels[links[chains, 0]])
            # No two steps try the same chain in one turn.
            tried = (np.arange(len(own)) - firsts[own] + turn) % np.maximum(sizes, room)[own]
            trying = np.flatnonzero(tried < room[own])
            chains = chains[(first_chains[own] + tried)[trying]]
            sums = totals[chains] + loads[waiting[trying]]
            fits = sums.max(1) <= _CAPACITY
            chains, trying = chains[fits], trying[fits]
            links[chains, filled[chains]], totals[chains] = waiting[trying], sums[fits]
            filled[chains] += 1
            waiting = np.delete(waiting, trying)
        made.append(links)
    links = np.concatenate(made)
    return links[np.argsort(panels[links[:, 0]], kind="stable")]
