"""Random chains of stencils and time-stepped ones, in wavefronts with random tiles.

For a long run: HLOX_FUZZ_EXAMPLES=2000 HLOX_FUZZ_SEED=7 pytest test/fuzz/test_stencils.py
"""

import os
import random

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import checked
from forcing import shrink_caches
from hlox_lowering.schedules.form.wavefronts import Tiles
from hlox_lowering.schedules.planning.wavefronts import rings, series

EXAMPLES = int(os.environ.get("HLOX_FUZZ_EXAMPLES", 6))
SEED = int(os.environ.get("HLOX_FUZZ_SEED", 0))
SHAPES = [(1103,), (2048,), (131, 37), (131, 37), (67, 67), (401, 5), (61, 6, 7), (97, 70)]


class Stencils:
    """Draws statements on grids of one shape, with arithmetic that shows any stale element."""

    def __init__(self, rng, fixed, scalar):
        self.rng, self.fixed, self.scalar = rng, fixed, scalar

    def one_of(self, *choices):
        return self.rng.choice(choices)

    def window(self, x, cuts):
        """A part of x that is shorter by these amounts."""
        starts = [self.rng.randint(0, cut) for cut in cuts]
        return tuple(slice(a, n - cut + a) for a, cut, n in zip(starts, cuts, x.shape, strict=True))

    def cuts(self, x):
        return [self.one_of(0, 1, 2, 2, 3), *(self.one_of(0, 1, 2) for _ in x.shape[1:])]

    def stencil(self, sources, cuts):
        picked = [self.one_of(*sources) for _ in range(self.rng.randint(2, 4))]
        first, *terms = (x[self.window(x, cuts)] for x in picked)
        total = sum(terms, first * self.one_of(0.5, 0.5, self.scalar))
        return self.one_of(total * 0.3, total / 3, total / 3)

    def padded(self, sources):
        x = self.one_of(*sources)
        cuts = self.cuts(x)
        edges = [(low := self.rng.randint(0, cut), cut - low) for cut in cuts]
        wide = jnp.pad(x, edges, mode=self.one_of("constant", "constant", "edge"))
        return self.stencil([wide], cuts)

    def statement(self, grids):
        x, sources = self.one_of(*grids), [*grids, *grids, self.fixed]
        cuts, more = self.cuts(x), [self.one_of(1, 2), *[0] * (x.ndim - 1)]
        both = [a + b for a, b in zip(cuts, more, strict=True)]
        side, edge = (slice(None),) * self.rng.randrange(x.ndim), self.one_of(0, -1, 0, -1, 3)
        near = self.one_of(*[edge + (1 if edge >= 0 else -1)] * 2, -2 if edge >= 0 else 1)
        update = self.one_of("set", "set", "add")

        def assigned(cuts, value):
            return getattr(x.at[self.window(x, cuts)], update)(value)

        makers = [
            lambda: assigned(cuts, self.stencil(sources, cuts)),
            lambda: assigned(both, self.stencil([self.stencil(sources, cuts)], more)),
            lambda: self.padded(sources),
            lambda: x.at[(*side, edge)].set(self.one_of(*grids)[(*side, near)] + self.scalar),
            lambda: (x + jnp.roll(self.one_of(*grids), self.one_of(1, -1, -2), len(side))) / 3,
        ] * 4
        makers += [
            lambda: x.at[(*side, edge)].set(self.scalar),
            lambda: (x + self.one_of(*grids)[self.one_of(2, slice(None, None, -1))]) / 3,
            lambda: x.at[::2].set(self.one_of(*grids)[::2] / 3),
            lambda: self.one_of(*grids),
        ]
        new = self.one_of(*makers)()
        return [new if grid is x else grid for grid in grids]


def draw(seed):
    rng, values = random.Random(seed), np.random.default_rng(seed)
    shape, type = rng.choice(SHAPES), rng.choice(["float32", "float64"])
    count, length, trips = rng.randint(1, 3), rng.randint(1, 4), rng.choice([0, 1, 2, 6, 7, 8, 12])
    form = rng.choice(["chain", "chain", "static", "dynamic", "dynamic", "nested", "batched"])

    def program(drive, last, fixed, *grids):
        def step(t, state):
            gain, *grids = state
            inner = random.Random(seed)
            for _ in range(length):
                gain = inner.choice([gain, gain, gain * 0.75 + drive[t]])
                scalar = inner.choice([0.25, drive[t], gain])
                grids = Stencils(inner, fixed, scalar).statement(grids)
            return [gain, *inner.choice([grids, grids, grids[1:] + grids[:1]])]

        state = [drive[0], *grids]
        if form == "chain":
            return step(1, step(0, state))[: rng.randint(2, 4) if count > 1 else 2]

        def solve(state):
            return lax.fori_loop(0, last if form == "dynamic" else trips, step, state)

        if form == "batched":
            return lax.map(lambda gain: solve([gain, *grids]), drive[:9])
        return (
            lax.fori_loop(0, 2, lambda _, x: solve(x), state) if form == "nested" else solve(state)
        )

    arrays = (values.uniform(-1, 1, shape).astype(type) for _ in range(1 + count))
    return program, values.uniform(-1, 1, 12).astype(type), np.int32(trips), *arrays


def any_tiles(rng):
    """Chooses as planning may on some machine: a chunk has room for its gap, and that is all."""

    def tiles_for(grid, skews, most_steps, options):
        if rng.random() < 0.3:
            return None
        steps, chunks = min(most_steps, rng.choice([2, 3, 5, 64])), rng.choice([1, 2, 3, 5, 99])
        while steps > 2 and skews.gap(steps) > skews.rows:
            steps //= 2
        chunk = max(-(-skews.rows // chunks), skews.gap(steps), 1)
        chunks = -(-skews.rows // chunk)
        if skews.wraps and skews.rows - (chunks - 1) * chunk < skews.gap(steps):
            return tiles_for(grid, skews, most_steps, options)
        return Tiles(min(chunks, rng.choice([1, 2])), chunks, chunk, rng.choice([1, 2, 7]), steps)

    return tiles_for


@pytest.mark.parametrize("seed", range(SEED * EXAMPLES, (SEED + 1) * EXAMPLES))
def test_random_stencils_agree_with_the_reference(seed, monkeypatch):
    shrink_caches(monkeypatch)
    monkeypatch.setattr(series, "tiles_for", any_tiles(random.Random(seed)))
    monkeypatch.setattr(rings, "_SHORTEST_ROW_BYTES", 0)
    checked(*draw(seed))
