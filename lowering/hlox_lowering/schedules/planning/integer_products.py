"""Packs the narrow integers of a product into words, which one instruction multiplies and sums."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from hlox_dialect.aligned import frozen_copy
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import (
    Expr,
    bit_width,
    compare,
    constant,
    post_order,
    select,
    value_of,
)
from hlox_lowering.schedules.form.lanes import WordDot
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.vectors import step_along
from hlox_lowering.target import Target

Range = tuple[int, int]

#: The op of a `WordDot` whose first word has unsigned bytes, so that the two cannot swap.
MIXED_DOT = "mixed_dot"
_EXTENSIONS = ("arith.extsi", "arith.extui")
#: Each element must be used so many times, to pay for packing it.
_FEWEST_USES = 8
_FEWEST_LANES = 4
#: Quantizers keep weights within this when asked for a reduced range.
_LARGEST_PAIRED_WEIGHT = (1 << 15) // (2 * 255)


def with_packed_words(phase: Phase, temporaries: Temporaries, target: Target) -> Phase:
    """A word has four bytes where the target has an instruction for them, or else two halves."""
    product, summed = phase.parts[0].values[0], phase.inner[-1]
    if product.op != "arith.muli" or product.type != "i32":
        return phase
    factors = tuple(map(_extended_once, product.args))
    is_reused = all(index.volume(x.vars) * _FEWEST_USES <= phase.points for x in factors)
    if not is_reused or not all(summed in x.vars and index.loads([x]) for x in factors):
        return phase
    ranges = {x: _range_of_weights(x, temporaries) for x in factors}
    if (bits := max(_width(*each) for each in ranges.items())) > 16:
        return phase
    mixed = _mixed_factors(phase, ranges, target)
    fields = 4 if mixed or (bits <= 8 and target.has_dot_product) else 2
    word = index.variable(index.name_of(summed) + "_word", -(-index.extent(summed) // fields))
    if word.op != "var":
        return phase

    packing = _Packing(phase, temporaries, word, fields)
    words = tuple(map(packing.packed, mixed or factors))
    dot = WordDot.make(MIXED_DOT if mixed else "word_dot", "i32", words, fields)
    parts = (replace(phase.parts[0], values=(dot,)), *phase.parts[1:])
    return replace(phase, inner=(*phase.inner[:-1], word), parts=parts)


def spare_registers(product: Expr, target: Target) -> int:
    """pmaddwd needs one for its result, and after vpmaddubsw another for a vector of ones."""
    if not isinstance(product, WordDot) or target.has_mixed_dot:
        return 0
    return 2 if product.op == MIXED_DOT else int(product.fields == 2)


def _extended_once(factor: Expr) -> Expr:
    while factor.op in _EXTENSIONS and factor.args[0].op in (factor.op, "arith.extui"):
        factor = Expr.make(factor.args[0].op, factor.type, factor.args[0].args)
    return factor


def _numbers(factor: Expr, stored: NDArray[Any]) -> NDArray[Any]:
    return stored.view(f"{'u' if factor.op == 'arith.extui' else 'i'}{stored.itemsize}")


def _plain_load(factor: Expr) -> Load | None:
    """The load that the factor is, or extends, of whole bytes at a place that no data decide."""
    load = factor.args[0] if factor.op in _EXTENSIONS else factor
    if not isinstance(load, Load) or bit_width(load.type) < 8:
        return None
    return load if all(x.type == "index" for x in post_order(load.args)) else None


def _range_of_weights(factor: Expr, temporaries: Temporaries) -> Range | None:
    """The least and the greatest element, if the factor is a constant of whatever type."""
    if (load := _plain_load(factor)) is None or load.array not in temporaries.constants:
        return None
    values = _numbers(factor, temporaries.constants[load.array])
    return int(values.min()), int(values.max())


def _width(factor: Expr, ends: Range | None) -> int:
    return max(max(n, ~n).bit_length() for n in ends) + 1 if ends else _signed_bits(factor)


def _mixed_factors(
    phase: Phase, ranges: dict[Expr, Range | None], target: Target
) -> tuple[Expr, ...]:
    """The unsigned and the signed bytes, if the target can multiply those as they are."""
    unsigned, signed = sorted(ranges, key=lambda x: x.op != "arith.extui")
    ends = ranges[signed]
    if unsigned.op != "arith.extui" or unsigned.args[0].type != "i8" or _width(signed, ends) > 8:
        return ()
    # The unsigned ones are read as scalars, so the signed ones must have the columns.
    columns = [index.extent(x) for x in phase.parallel if x in signed.vars - unsigned.vars]
    if max(columns, default=0) < _FEWEST_LANES or signed.vars.issuperset(phase.parallel):
        return ()
    cannot_saturate = ends is not None and max(map(abs, ends)) <= _LARGEST_PAIRED_WEIGHT
    is_exact = target.has_mixed_dot or (target.has_mixed_pairs and cannot_saturate)
    return (unsigned, signed) if is_exact else ()


@dataclass
class _Packing:
    phase: Phase
    temporaries: Temporaries
    #: Counts the words along the innermost summed loop.
    word: Expr
    fields: int

    def packed(self, factor: Expr) -> Expr:
        load, summed = index.loads([factor])[0], self.phase.inner[-1]
        # The copy keeps the order that the elements have in memory.
        loops = sorted(self.phase.variables, key=lambda var: -abs(step_along(load, var) or 0))
        loops = [self.word if x is summed else x for x in loops if x in factor.vars]
        if _plain_load(factor):
            if load.array in self.temporaries.constants and index.extent(summed) % self.fields == 0:
                return self._constant(factor, load, loops)
            if factor is not load and (words := self._whole_array(factor, load)):
                return words
        size, elements = index.extent(summed), []
        for at in (index.scale(self.word, self.fields, field) for field in range(self.fields)):
            (element,) = index.substitute([factor], {summed: index.within(at, size)})
            if index.bounds(at)[1] >= size:
                element = select(compare("ult", index.as_integer(at, "i32"), size), element, 0)
            elements.append(element)
        return self.temporaries.precompute(self._joined(elements), loops, self.phase.source)

    def _joined(self, elements: list[Expr]) -> Expr:
        value, bits = constant(0, "i32"), 32 // self.fields
        for field, element in enumerate(elements):
            value |= (element & (1 << bits) - 1) << field * bits
        return value

    def _constant(self, factor: Expr, load: Load, loops: list[Expr]) -> Load:
        """Weights are packed now."""
        field, constants = index.variable("field", self.fields), self.temporaries.constants
        at = {self.phase.inner[-1]: index.scale(self.word, self.fields, field)}
        (moved,) = index.substitute([load], at)
        elements = constants.pop(
            self.temporaries.precompute(moved, [*loops, field], self.phase.source).array
        )
        words = _numbers(factor, elements).astype(f"i{4 // self.fields}").view("i4")
        array = Array("i32", words.shape)
        constants[array] = frozen_copy(words)
        return array.at(index.walk(loops))

    def _whole_array(self, factor: Expr, load: Load) -> Load | None:
        """Where windows overlap and each holds whole words, the array is packed as it lies."""
        summed, source = self.phase.inner[-1], load.array
        if index.volume(factor.vars) <= source.size or index.stride(load.position, summed) != 1:
            return None
        steps, offset = index.terms(load.position)
        others = [(atom, step) for atom, step in steps.items() if atom is not summed]
        numbers = (index.extent(summed), source.size, offset, *(step for _, step in others))
        if any(number % self.fields for number in numbers):
            return None
        every = index.variable("word", source.size // self.fields)
        elements = [
            factor.with_args([source.at(index.scale(every, self.fields, field))])
            for field in range(self.fields)
        ]
        words = self.temporaries.precompute(self._joined(elements), [every], self.phase.source)
        scaled = [(atom, step // self.fields) for atom, step in others]
        return words.array.at(index.linear([*scaled, (self.word, 1)], offset // self.fields))


def _signed_bits(factor: Expr) -> int:
    """The width of a signed integer that holds any value of the factor."""
    if factor.is_constant:
        value = value_of(factor) & (1 << bit_width(factor.type)) - 1
        return min(value, (1 << bit_width(factor.type)) - 1 - value).bit_length() + 1
    if factor.op == "arith.extui":
        return bit_width(factor.args[0].type) + 1
    if factor.op == "arith.extsi":
        return _signed_bits(factor.args[0])
    if factor.op in ("arith.addi", "arith.subi"):  # Such as a byte less its zero point.
        return min(max(map(_signed_bits, factor.args)) + 1, bit_width(factor.type))
    return bit_width(factor.type)
