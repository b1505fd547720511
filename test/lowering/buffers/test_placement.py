"""Temporaries that live at the same time never share memory, however many there are."""

import itertools
import random
from types import SimpleNamespace

import pytest

from hlox_lowering.buffers import arena


@pytest.mark.parametrize("seed", range(5))
def test_many_buffers_each_take_the_lowest_free_offset(seed):
    rng, buffers = random.Random(seed), []
    for first in sorted(rng.randrange(300) for _ in range(arena._MOST_PLACED_BY_SIZE + 1)):
        last, size = first + rng.choice([0, 1, 5, 40]), 64 * rng.choice([1, 1, 2, 7])
        buffers.append(SimpleNamespace(first=first, last=last, bytes=size))
    end = arena._place(buffers, 128)
    for number, new in enumerate(buffers):
        live = [x for x in buffers[:number] if x.last >= new.first]
        free = (
            at
            for at in itertools.count(128, 64)
            if all(at + new.bytes <= x.offset or x.offset + x.bytes <= at for x in live)
        )
        assert new.offset == next(free) <= end - new.bytes
