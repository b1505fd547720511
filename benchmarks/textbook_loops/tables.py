"""Dynamic programming."""

import jax.numpy as jnp
import numpy as np
from jax import lax

from textbook_loops.registry import integers, normal, twin, workload


@workload("tables", n=2000, m=2500)
def edit_distance(n=700, m=900):
    def f(a, b):
        def row(i, d):
            def cell(j, d):
                changed = d[i - 1, j - 1] + (a[i - 1] != b[j - 1])
                return d.at[i, j].set(
                    jnp.minimum(changed, jnp.minimum(d[i - 1, j], d[i, j - 1]) + 1)
                )

            return lax.fori_loop(1, m + 1, cell, d)

        start = jnp.arange(n + 1, dtype="int32")[:, None] + jnp.arange(m + 1, dtype="int32")
        return lax.fori_loop(1, n + 1, row, start)

    return f, [integers(4, n), integers(4, m)]


@twin
def _(a, b):
    d = np.empty((len(a) + 1, len(b) + 1), np.int32)
    d[0], d[:, 0] = np.arange(len(b) + 1), np.arange(len(a) + 1)
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            changed = d[i - 1, j - 1] + (a[i - 1] != b[j - 1])
            d[i, j] = min(changed, min(d[i - 1, j], d[i, j - 1]) + 1)
    return d


@workload("tables", items=500, room=15_000)
def knapsack(items=300, room=2000):
    size_of_table = room + 1

    def f(weights, values, room):
        def item(i, best):
            def size(k, best):
                at = room - k
                return best.at[at].max(best[at - weights[i]] + values[i])

            return lax.fori_loop(0, room - weights[i] + 1, size, best)

        return lax.fori_loop(0, items, item, jnp.zeros(size_of_table))

    return f, [integers(90, items) + 1, abs(normal(items)), np.int64(room)]


@twin
def _(weights, values, room):
    best = np.zeros(room + 1)
    for i in range(len(weights)):
        for at in range(room, weights[i] - 1, -1):
            best[at] = max(best[at], best[at - weights[i]] + values[i])
    return best


@workload("tables", n=500)
def shortest_paths(n=150):
    def f(d):
        return lax.fori_loop(0, n, lambda k, d: d.at[:].min(d[:, k, None] + d[k]), d)

    return f, [integers(1000, n, n)]


@twin
def _(d):
    d = d.copy()
    for k in range(len(d)):
        for i in range(len(d)):
            first = d[i, k]
            for j in range(len(d)):
                d[i, j] = min(d[i, j], first + d[k, j])
    return d


@workload("tables", n=250)
def rna_folding(n=90):
    """The most pairs of bases in each stretch of a strand."""

    def f(bases):
        def start(step, pairs):
            i = n - 2 - step

            def end(j, pairs):
                closed = pairs[i + 1, j - 1] + ((bases[i] + bases[j] == 3) & (j > i + 1))

                def cut(k, pairs):
                    return pairs.at[i, j].max(pairs[i, k] + pairs[k + 1, j])

                return lax.fori_loop(i, j, cut, pairs.at[i, j].set(closed))

            return lax.fori_loop(i + 1, n, end, pairs)

        return lax.fori_loop(0, n - 1, start, jnp.zeros((n, n), "int32"))

    return f, [integers(4, n)]


@twin
def _(bases):
    n = len(bases)
    pairs = np.zeros((n, n), np.int32)
    for i in range(n - 2, -1, -1):
        for j in range(i + 1, n):
            pairs[i, j] = pairs[i + 1, j - 1] + (bases[i] + bases[j] == 3 and j > i + 1)
            for k in range(i, j):
                pairs[i, j] = max(pairs[i, j], pairs[i, k] + pairs[k + 1, j])
    return pairs


@workload("tables", n=6000)
def longest_ascent(n=1000):
    def f(x):
        def end(i, length):
            fits = (jnp.arange(n) < i) & (x < x[i])
            return length.at[i].set(1 + jnp.where(fits, length, 0).max())

        return lax.fori_loop(0, n, end, jnp.zeros(n, "int32"))

    return f, [integers(1000, n)]


@twin
def _(x):
    length = np.zeros(len(x), np.int32)
    for i in range(len(x)):
        best = 0
        for j in range(i):
            best = max(best, length[j] if x[j] < x[i] else 0)
        length[i] = best + 1
    return length


@workload("tables", states=150, steps=500)
def likeliest_states(states=24, steps=1000):
    """The forward pass of Viterbi's algorithm."""

    def f(moves, evidence):
        def step(score, seen):
            paths = score[:, None] + moves
            return paths.max(0) + seen, paths.argmax(0)

        return lax.scan(step, jnp.zeros(states), evidence)[1]

    return f, [normal(states, states), normal(steps, states)]


@twin
def _(moves, evidence):
    score, origins = np.zeros(len(moves)), np.zeros(evidence.shape, np.int64)
    for t in range(len(evidence)):
        best = np.full(len(moves), -1e300)
        for i in range(len(moves)):
            for j in range(len(moves)):
                if score[i] + moves[i, j] > best[j]:
                    best[j], origins[t, j] = score[i] + moves[i, j], i
        score = best + evidence[t]
    return origins


@workload("tables", n=500_000)
def checksum(n=16_000):
    """A cyclic redundancy check, a bit at a time."""

    def f(message):
        def byte(crc, value):
            def bit(k, crc):
                is_odd = (crc ^ value >> k) & 1
                return lax.cond(is_odd == 1, lambda: crc >> 1 ^ 0xA001, lambda: crc >> 1)

            return lax.fori_loop(0, 8, bit, crc), None

        return lax.scan(byte, jnp.int64(0xFFFF), message)[0].reshape(1)

    return f, [integers(256, n).astype(np.uint8)]


@twin
def _(message):
    crc = 0xFFFF
    for value in message:
        for k in range(8):
            crc = crc >> 1 ^ 0xA001 if (crc ^ value >> k) & 1 else crc >> 1
    return np.full(1, crc)
