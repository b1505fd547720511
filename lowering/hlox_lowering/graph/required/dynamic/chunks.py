"""Runs any number of rows as chunks of a few sizes: the largest often, and each other at most once.

Sizes add up, so a few of them waste less than many would if each call took only one.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import ops
from hlox_dialect.element_types import S64
from hlox_dialect.graph import Node
from hlox_lowering.graph.functions import define, results
from hlox_lowering.graph.required.dynamic.bounded import Bounded
from hlox_lowering.graph.required.dynamic.choice import Estimate
from hlox_lowering.graph.required.dynamic.dispatch import Version, over_chunks
from hlox_lowering.graph.required.dynamic.values import flattened, unflattened
from hlox_lowering.graph.tensor import Tensor, constant

#: Starting a chunk is nothing beside so many rows, and the table has an entry for each.
_LONGEST_CHUNK = 2048
#: The share of the allowed loss that starting the largest chunk again and again may take.
_RESTARTING_SHARE = 0.25


class Chunks(NamedTuple):
    #: The rows of each, largest first.
    sizes: list[int]
    #: For what whole largest chunks leave, a bit for each size that runs once more.
    table: NDArray[Any]
    bound: int


def choose_chunks(estimate: Estimate, bound: int) -> Chunks:
    """Powers of two, and such sizes between them as the allowed ratio needs."""
    work, further = estimate.work, estimate.work.further_chunk
    rows = np.arange(min(bound, _LONGEST_CHUNK) + 1)
    shares = [np.maximum(rows, 1) / bound]
    # However few its rows, a chunk reads its weights and starts its kernels.
    each = np.maximum(work.of_version(shares), further) + further
    static = np.broadcast_to(work.cycles(shares), rows.shape)
    allowed = np.maximum(static, further) + estimate.spare(shares) / estimate.ratio
    powers = [1 << n for n in range(int(rows[-1]).bit_length()) if np.isfinite(each[1 << n])]
    affordable = _RESTARTING_SHARE * (estimate.ratio - 1) * (static - static[0])
    top = next((n for n in powers if static[0] + further <= affordable[n]), int(rows[-1]))

    def mixed(sizes: Sequence[int]) -> tuple[float, NDArray[Any]]:
        """The worst ratio, and the table."""
        cycles, table = np.where(rows[: top + 1], np.inf, 0), np.zeros(top + 1, np.int64)
        for number, size in enumerate(sizes):
            rest = np.maximum(rows[: top + 1] - size, 0)
            is_better = cycles[rest] + each[size] < cycles
            table = np.where(is_better, table[rest] | 1 << number, table)
            cycles = np.where(is_better, cycles[rest] + each[size], cycles)
        return float(np.max((cycles[1:] - further) / allowed[1 : top + 1])), table

    def worst(sizes: Sequence[int]) -> float:
        return mixed(sizes)[0]

    sizes = [top, *(n for n in reversed(powers) if n < top)][: estimate.most]
    between = [n for n in (3 * x // 2 for x in powers if x > 1) if n < top]
    while between and len(sizes) < estimate.most and worst(sizes) > estimate.ratio:
        between.sort(key=lambda size: (worst([*sizes, size]), size))
        sizes = sorted([*sizes, between.pop(0)], reverse=True)
    ratio = max(estimate.ratio, worst(sizes))
    for size in sizes[:0:-1]:
        # The usual sizes stay, unless the work is minor.
        is_spare = size not in powers or size == sizes[-1] or not work.has_weights
        if is_spare and worst(fewer := [n for n in sizes if n != size]) <= ratio:
            sizes = fewer
    return Chunks(sizes, mixed(sizes)[1][:top], bound)


def in_chunks(
    chunks: Chunks, rows: Node, version: Version, outputs: list[Bounded], inputs: list[Bounded]
) -> list[Bounded]:
    """The outputs, once chunks have covered so many rows.

    Each size has a branch of its own, so that work that is taken out of its loop, such as packing
    its weights, is done only if it runs.
    """
    top, carried, given = chunks.sizes[0], flattened(outputs), flattened(inputs)
    bits = constant(chunks.table, S64).block([Tensor(rows) % top], [1]).reshape()

    def run(size: int, done: Tensor, flat: Sequence[Tensor]) -> list[Tensor]:
        values = unflattened([*outputs, *inputs], flat)
        return flattened(
            version((size,), done.node, values[: len(outputs)], values[len(outputs) :])
        )

    def branch(size: int, state: Node) -> Node:
        *flat, done, count = map(Tensor, results(state))
        if size < top or top == chunks.bound:
            return ops.tuple_(*(x.node for x in run(size, done, flat)))
        made = over_chunks(count, size, partial(run, size), flat, len(carried))
        return ops.tuple_(*(x.node for x in made))

    done = constant(0, S64)
    for number, size in enumerate(chunks.sizes):
        count = bits / (1 << number) % 2
        count = count + Tensor(rows) / top if size == top else count
        state, same = (
            ops.tuple_(*(x.node for x in each))
            for each in ([*carried, *given, done, count], carried)
        )
        branches = [
            define(f"chunk_of_{size}", [state.shape], partial(branch, size)),
            define("no_chunk", [same.shape], lambda same: same),
        ]
        made = ops.conditional((count > 0).node, state, same, branch_computations=branches)
        carried, done = list(map(Tensor, results(made))), done + count * size
    return unflattened(outputs, carried)
