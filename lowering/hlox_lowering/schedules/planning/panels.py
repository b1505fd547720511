"""Lays out the factors of an integer product: the left one along the sum, the right one in panels.

The right one is read as vectors of words. The left one is read a word at a time, where it lies if
it can be. The last word of a run moves back to end with it, and meets zeros in the fields that it
repeats.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.bits import resize
from hlox_lowering.scalar.expr import Expr, apply, compare, constant, select
from hlox_lowering.schedules.form.integer_products import Dot
from hlox_lowering.schedules.form.normalize import overlapping
from hlox_lowering.schedules.form.phases import real_loops
from hlox_lowering.schedules.planning.chains import in_chains
from hlox_lowering.schedules.planning.integer_factors import Factors
from hlox_lowering.target import Target

#: Chains are padded to a multiple of one part in so many of the fewest that there can be. Layers of
#: one shape then mostly have arrays of one size, and so share their kernels.
_SIZES_OF_CHAINS = 8


class Columns(NamedTuple):
    """A product's columns in panels. The last panel moves back to end with them."""

    batch: tuple[Expr, ...]
    var: Expr
    panel: Expr
    column: Expr
    #: The words that a panel has for each step, which fill whole vectors.
    padded: int

    @property
    def position(self) -> Expr:
        first = overlapping(self.panel, index.extent(self.column), index.extent(self.var))
        return index.add(first, self.column)


class Operands(NamedTuple):
    """A field of the left factor, and the word of the right one that meets it."""

    left: Load
    right: Load
    summed: tuple[Expr, ...]
    #: Those of the outermost summed loop, which may differ between panels.
    trips: Expr
    link: Expr


class ChainedWeights(NamedTuple):
    weights: Array
    starts: Array
    steps: NDArray[Any]
    #: The links for each step of the sum.
    share: float


def field_of(dot: Dot) -> Expr:
    return index.variable("field", dot.fields)


@dataclass
class Packing:
    factors: Factors
    columns: Columns
    dot: Dot

    def __post_init__(self) -> None:
        self.phase, self.temporaries = self.factors.phase, self.factors.temporaries

    def in_panels(self, left: Expr, right: Expr) -> Operands:
        dot, columns, (*outer, run) = self.dot, self.columns, self._summed(left)
        size = index.extent(run)
        word = index.variable("word", -(-size // dot.fields))
        at = index.add(overlapping(word, dot.fields, size), field_of(dot))
        (field,) = index.substitute([self._along_sum(left)], {run: at})
        if self.factors.weights(right):
            key = dot.fields, dot.bits, size, *self._key(right)
            words = self.temporaries.once(
                key, lambda: self.factors.stored(self._words(right, size))
            )
        else:
            words = self._packed_in_each_run(right, outer, run, word)
        step = index.walk([*columns.batch, columns.panel, *outer, word])
        vectors = words.at(index.scale(step, columns.padded, columns.column))
        summed = real_loops([*outer, word]) or (word,)
        trips = index.as_index(index.extent(summed[0]))
        return Operands(field, vectors, summed, trips, index.as_index(0))

    def chains(self, left: Expr, right: Expr) -> ChainedWeights:
        size = index.extent(self._summed(left)[-1])

        def made() -> ChainedWeights:
            words = self._words(right, size)
            weights, steps, starts = in_chains(words.view("i1").reshape(*words.shape, 4))
            count = len(words) * words.shape[1]
            spare = (0, -len(steps) % -(-count // (steps.shape[1] * _SIZES_OF_CHAINS))), (0, 0)
            weights = np.pad(weights.view("i4")[..., 0], [*spare, (0, 0)])
            stored = self.factors.stored(weights), self.factors.stored(starts.astype("i4"))
            return ChainedWeights(*stored, np.pad(steps, spare), steps.size / count)

        return self.temporaries.once(("chains", size, *self._key(right)), made)

    def in_chains(self, left: Expr, right: Expr) -> Operands:
        """A table says where the left factor's word is for each link."""
        fields, columns, (*outer, run) = self.dot.fields, self.columns, self._summed(left)
        chains, load = self.chains(left, right), self._along_sum(left)
        size, (count, length) = index.extent(run), chains.steps.shape
        offsets = np.minimum(np.arange(0, size, fields), size - fields)
        for var in reversed(outer):
            steps = np.arange(index.extent(var)) * (index.stride(load.position, var) or 0)
            offsets = np.add.outer(steps, offsets).reshape(-1)
        least, span = int(offsets.min()), int(np.ptp(offsets))
        offsets = (offsets - least).astype(np.min_scalar_type(-span - 1))
        table = self.temporaries.once(
            ("offsets", chains.weights, offsets.dtype, offsets.tobytes()),
            lambda: self.factors.stored(offsets[chains.steps]),
        )
        panel = index.walk([*columns.batch, columns.panel])
        start, stop = (index.clamp(chains.starts.at(index.add(panel, n)), count) for n in (0, 1))
        chain, link = index.variable("chain", count), index.variable("link", length)
        step = index.scale(index.add(start, chain), length, link)
        (first,) = index.substitute(
            [load.position], dict.fromkeys([*outer, run], index.as_index(0))
        )
        at = index.add(first, least, index.clamp(table.at(step), span), field_of(self.dot))
        vectors = chains.weights.at(index.scale(step, columns.padded, columns.column))
        return Operands(load.array.at(at), vectors, (chain,), index.scale(start, -1, stop), link)

    def steps(self, left: Expr) -> int:
        """The words in a sum."""
        *outer, run = self._summed(left)
        return index.volume(outer) * -(-index.extent(run) // self.dot.fields)

    def copying_cycles(self, left: Expr, target: Target) -> float:
        costs, (*_, run) = cost_model(target), self.phase.inner
        if self.factors.is_in_place(left, self.dot):
            return 0
        loads, count = index.loads([left]), index.volume(left.vars)
        if self._keeps_layout(left):
            count = max(x.array.size for x in loads)
        elif any(index.stride(x.position, run) not in (0, 1) for x in loads):
            return count / costs.ops_per_cycle
        return count * self.dot.bits / 8 / target.vector_bytes * costs.pack_vector

    def _keeps_layout(self, left: Expr) -> bool:
        """Where windows overlap, their array is converted as it lies."""
        if not self.factors.has_words(left, self.dot):
            return False
        (load,) = (x for x in index.loads([left]) if x.vars)
        return self.factors.is_in_place(left, self.dot) or index.volume(left.vars) > load.array.size

    def _summed(self, left: Expr) -> tuple[Expr, ...]:
        """Loops of which the last walks a run of the left factor."""
        inner = self.phase.inner
        is_kept = len(inner) == 1 or self._keeps_layout(left)
        return inner if is_kept else (index.variable("run", index.volume(inner)),)

    def _along_sum(self, left: Expr) -> Load:
        narrow, source = _narrowed(left, f"i{self.dot.bits}"), self.phase.source
        if not self._keeps_layout(left):
            loops = [x for x in self.phase.parallel if x in left.vars]
            copy = self.temporaries.precompute(narrow, [*loops, *self.phase.inner], source)
            return copy.array.at(index.walk([*loops, *self._summed(left)]))
        (load,) = (x for x in index.loads([left]) if x.vars)
        if narrow is load:
            return load
        every = index.variable("element", load.array.size)
        (narrow,) = index.substitute([narrow], {load: load.array.at(every)})
        return self.temporaries.precompute(narrow, [every], source).array.at(load.position)

    def _key(self, right: Expr) -> tuple[object, ...]:
        batch, var, _, column, padded = self.columns
        return (
            column,
            padded,
            len(batch),
            *self.factors.key(right, [*batch, var, *self.phase.inner]),
        )

    def _words(self, right: Expr, run: int) -> NDArray[Any]:
        """Constant words, by panel, step and column."""
        (batch, var, _, column, padded), dot = self.columns, self.dot
        count, width = index.extent(var), index.extent(column)
        numbers = self.factors.evaluated(
            right, [*batch, var, *self.phase.inner], f"i{dot.bits // 8}"
        )
        numbers = numbers.reshape(index.volume(batch), count, -1, run)
        if repeated := -run % dot.fields:
            numbers = np.insert(numbers, [run - run % dot.fields] * repeated, 0, -1)
        words = np.ascontiguousarray(numbers).view(f"i{dot.fields * dot.bits // 8}")
        picks = np.minimum(np.arange(0, count, width), count - width)[:, None] + np.arange(width)
        words = words[:, picks].reshape(len(words) * len(picks), width, -1).transpose(0, 2, 1)
        return np.ascontiguousarray(np.pad(words, [(0, 0), (0, 0), (0, padded - width)]))

    def _packed_in_each_run(self, right: Expr, outer: list[Expr], run: Expr, word: Expr) -> Array:
        """Unless its columns are neighbours, it first becomes words in the order that it has."""
        dot, columns, inner, source = self.dot, self.columns, self.phase.inner, self.phase.source
        if run not in inner:
            digits = dict(zip(inner, index.digits_for(run, inner), strict=True))
            (right,) = index.substitute([right], digits)
        size, joined = index.extent(run), constant(0, dot.word_type)
        narrow, first = _narrowed(right, f"i{dot.bits}"), overlapping(word, dot.fields, size)
        for number in range(dot.fields):
            (field,) = index.substitute([narrow], {run: index.add(first, number)})
            if number < -size % dot.fields:
                is_new = compare("ult", index.as_integer(word, "i32"), size // dot.fields)
                field = select(is_new, field, 0)
            joined |= resize(field, dot.word_type, signed=False) << number * dot.bits
        load = max(index.loads([right]), key=lambda x: len(x.vars))
        if index.stride(load.position, columns.var) != 1:
            loops = [*columns.batch, columns.var, *outer, run]
            loops.sort(key=lambda var: -abs(index.stride(load.position, var) or 0))
            loops = [word if x is run else x for x in loops]
            joined = self.temporaries.precompute(joined, loops, source)
        lane = index.variable("padded_column", columns.padded)
        (at,) = index.substitute([columns.position], {columns.column: lane})
        at = index.clamp(at, index.extent(columns.var) - 1)
        (words,) = index.substitute([joined], {columns.var: at})
        loops = [*columns.batch, columns.panel, *outer, word, lane]
        by_rows = [*columns.batch, *outer, word, columns.panel, lane]
        order = by_rows if index.stride(load.position, columns.var) == 1 else loops
        return self.temporaries.precompute(words, loops, source, order).array


def _narrowed(value: Expr, type: str) -> Expr:
    """Its low bits, computed in lanes of that width."""
    if value.op in ("arith.addi", "arith.subi") and value.type == "i32":
        return apply(value.op, *(_narrowed(x, type) for x in value.args))
    if value.op in ("arith.extsi", "arith.extui"):
        return resize(value.args[0], type, signed=value.op == "arith.extsi")
    return resize(value, type, signed=True)
