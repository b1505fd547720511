"""Random nests of loops with masks, stencils and stray indices, as they are written in JAX.

For a long run: HLOX_FUZZ_EXAMPLES=2000 HLOX_FUZZ_SEED=7 pytest test/fuzz/test_loop_nests.py
"""

import os
import random

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import checked
from forcing import share_short_loops

EXAMPLES = int(os.environ.get("HLOX_FUZZ_EXAMPLES", 8))
SEED = int(os.environ.get("HLOX_FUZZ_SEED", 0))
SHAPES = [(9, 131), (131, 9), (130, 131), (130, 131), (3, 1061), (7, 5)]


class Nest:
    """Draws statements on a matrix and a vector. Floats hold small whole numbers, or no number."""

    def __init__(self, rng, table, numbers, counters=()):
        self.rng, self.table, self.numbers, self.counters = rng, table, numbers, counters

    def one_of(self, *choices):
        return self.rng.choice(choices)

    def index(self):
        i = self.one_of(*self.counters, *self.counters[-1:] * 3, self.numbers[0])
        makers = [lambda: i] * 4 + [lambda: i - 1] * 2
        makers += [lambda: i + 1, lambda: 4 - i, lambda: 2 * i, lambda: i % 3, lambda: 2]
        makers += [lambda: i + self.one_of(*self.counters), lambda: i - self.numbers[1]]
        return self.one_of(*makers)()

    def bound(self, n):
        far = self.one_of(1, 1, 15, 16, n // 4, -1) * self.index() + self.one_of(0, 0, 3, n // 2)
        return self.one_of(far, far, far, self.numbers[self.rng.randrange(4)])

    def mask(self, n, depth=1):
        at = self.one_of(jnp.arange(n), jnp.arange(n), np.arange(n), jnp.arange(n) - self.index())
        if self.rng.random() < 0.25:
            at = self.one_of(at + 1, 2 * at, n - at, at.astype("int8"))
        test = self.one_of(jnp.less, jnp.less, jnp.greater_equal, jnp.greater, jnp.less_equal)
        test = self.one_of(test, test, test, jnp.equal, jnp.not_equal)
        mask = test(*self.rng.sample([at, self.bound(n)], 2))
        if depth and self.rng.random() < 0.5:
            mask = self.one_of(jnp.logical_and, jnp.logical_and, jnp.logical_or)(
                mask, self.one_of(self.mask(n, 0), self.mask(n, 0), jnp.arange(n) % 3 > 0)
            )
        return self.one_of(mask, mask, mask, ~mask)

    def line(self, a, v, axis=1):
        """A vector as long as an axis of the matrix."""
        n, source = a.shape[axis], self.one_of(a, a, self.table)
        line = source[self.index()] if axis else source[:, self.index()]
        line = self.one_of(line, v) if axis else line
        return self.one_of(*[line] * 9, line + 1, jnp.roll(line, 1), jnp.arange(n) * line)

    def scalar(self, a, v):
        axis = self.one_of(0, 1, 1)
        n, x, y = a.shape[axis], self.line(a, v, axis), self.line(a, v, axis)
        mask, fill = self.mask(n), self.one_of(0, 0, 0, 2, v[0])
        picks = jnp.where(mask, jnp.arange(n) % 5, 1)
        return self.one_of(
            lambda: jnp.where(mask, x * y, fill).sum(),
            lambda: jnp.where(mask, fill, x).max(),
            lambda: jnp.where(mask, x, 0) @ jnp.where(mask, y, fill),
            lambda: jnp.where(mask, x, 0) @ y,
            lambda: (x * mask).sum(),
            lambda: jnp.where(mask, x, 0) @ v[picks],
            lambda: jnp.where(jnp.expand_dims(mask, 1 - axis), a, fill).sum(),
        )()

    def cell(self, a, v):
        i, j = self.index(), self.index()
        near = [a[i, j - 1], a[i - 1, j], a[i, j], a[self.index(), self.index()], v[j - 1]]
        value = sum(self.rng.sample(near, 2)) % 7
        if self.rng.random() < 0.3:
            return a, v.at[j].set(value)
        return self.one_of(a.at[i, j].set, a.at[i, j].max)(value), v

    def masked(self, a, v):
        (rows, n), i = a.shape, self.index()
        mask, line = self.mask(n), self.line(a, v) % 5
        block = self.mask(rows)[:, None] & self.one_of(mask, True)
        return self.one_of(
            lambda: (a, v.at[i].set(self.scalar(a, v) % 7)),
            lambda: (a.at[i, self.index()].set(self.scalar(a, v) % 7), v),
            lambda: (a, jnp.where(mask, *self.rng.sample([(v + line) % 7, v], 2))),
            lambda: (a.at[i].set(jnp.where(mask, (a[i] + line) % 7, self.one_of(a[i], a[1]))), v),
            lambda: (jnp.where(block, (a - jnp.outer(self.line(a, v, 0), line)) % 7, a), v),
            lambda: (a, jnp.where(self.mask(rows), self.line(a, v, 0), 0) @ self.table % 7),
            lambda: (a, jnp.where(block, a, 0).sum(0) % 7),
        )()

    def lines(self, a, v):
        j, some = self.index(), self.one_of(1, 1, -1, 2) * jnp.arange(3) + self.index()
        return self.one_of(
            lambda: (a.at[:, j].set((a[:, j - 1] + self.line(a, v, 0)) % 7), v),
            lambda: (a.at[:, j].set((a[:, j] + self.table[:, self.index()]) % 7), v),
            lambda: (a.at[:, 0].set(a[:, -1]), v.at[0].set(self.table[:, j].sum() % 7)),
            lambda: (a, jnp.searchsorted(self.table[0] - 1, v + j).astype(v.dtype) % 7),
            lambda: (a, v.at[1:-1].set((v[2:] + v[:-2]) % 7)),
            lambda: (a.at[1:-1, 1:].max((a[2:, 1:] + a[:-2, :-1]) % 7), v),
            lambda: (a.at[some, j].max(v[some[::-1]]), v.at[some].max(a[j, some])),
            lambda: (a.at[some[:, None], some].max(self.table[some[:2, None], some][0]), v),
        )()

    def own(self, a, v):
        """Mostly in the row of one counter, so that the trips may be independent."""
        i = self.one_of(self.counters[0], self.counters[0], self.counters[-1])
        i, j = self.one_of(i, i, i + 1, 10 - i, 2 * i), self.index()
        near = self.one_of(i, i, i, i, i - 1, i + 1, j)
        return self.one_of(
            lambda: (a.at[i].set((a[near, ::-1] + self.table[j]) % 7), v),
            lambda: (a.at[i].set(jnp.where(self.mask(len(v)), (a[near] + v) % 7, a[i])), v),
            lambda: (a.at[i, j].set((a[near, j - 1] + a[i].sum()) % 7), v),
            lambda: (a.at[:, i].set((a[:, near] + j) % 7), v),
            lambda: (a, v.at[i].set((v[near] + self.scalar(self.table, self.table[0])) % 7)),
            lambda: ((a * self.table + i) % 7, v),
        )()

    def loop(self, a, v):
        ends = [*self.counters, *self.counters, self.numbers[0], self.numbers[1]]
        first, last = self.one_of(0, 0, 1, 1, -2, *ends), self.one_of(5, 9, 11, 11, *ends)
        kinds = self.one_of([Nest.cell], [Nest.lines], [Nest.masked], [Nest.masked], [Nest.loop])
        kinds += self.one_of([], [], [], kinds, [Nest.cell], [Nest.masked], [Nest.loop])
        kinds += [Nest.masked] * 2 * (kinds[0] is Nest.masked)  # Many masks leave no interval.
        owned = self.one_of([Nest.own], [Nest.own] * 2, [Nest.own, Nest.loop])
        if self.rng.random() < 0.3:
            kinds, first, last = owned, self.one_of(0, 1, 1, first), self.one_of(3, 5, 8)
        kinds = [Nest.cell if x is Nest.loop and self.counters else x for x in kinds]
        seed = self.rng.random()

        def body(i, state):
            inner = Nest(random.Random(seed), self.table, self.numbers, (*self.counters, i))
            for kind in kinds:
                state = kind(inner, *state)
            return state

        return lax.fori_loop(first, last, body, (a, v))


def draw(seed):
    rng, values = random.Random(seed), np.random.default_rng(seed)
    shape, type = rng.choice(SHAPES), rng.choice(["float32", "float64", "int32"])
    a, v, table = (values.integers(0, 4, dims).astype(type) for dims in (shape, shape[1], shape))
    if type != "int32" and rng.random() < 0.3:
        x = rng.choice([a, v, v, table])
        x.flat[rng.randrange(x.size)] = rng.choice([np.inf, np.nan])
    numbers = [rng.randint(-1, 4), rng.randint(2, 11), rng.randint(0, shape[1])]
    numbers.append(rng.choice([-(2**31), 2**31 - 1, shape[1] - 1, 17]))

    def program(a, v, table, numbers):
        return Nest(random.Random(seed), table, numbers).loop(a, v)

    return program, a, v, table, np.array(numbers, "int64" if type == "float64" else "int32")


@pytest.mark.parametrize("seed", range(SEED * EXAMPLES, (SEED + 1) * EXAMPLES))
def test_a_random_nest_agrees_with_the_reference(seed, monkeypatch):
    share_short_loops(monkeypatch)
    checked(*draw(seed))
