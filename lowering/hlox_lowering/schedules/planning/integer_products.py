"""Packs the narrow integers of a product into words, which one instruction multiplies and sums."""

from dataclasses import replace

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, bit_width, compare, constant, select
from hlox_lowering.schedules.form.lanes import WordDot
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.vectors import step_along
from hlox_lowering.target import Target

#: Each element must be used so many times, to pay for packing it.
_FEWEST_USES = 8


def with_packed_words(phase: Phase, temporaries: Temporaries, target: Target) -> Phase:
    """Two 16-bit fields suit pmaddwd and VNNI, and four of 8 bits suit AArch64's sdot."""
    product, summed = phase.parts[0].values[0], phase.inner[-1]
    if product.op != "arith.muli" or product.type != "i32":
        return phase
    bits = max(map(_signed_bits, product.args))
    fields = 4 if bits <= 8 and target.has_dot_product else 2
    is_reused = all(index.volume(x.vars) * _FEWEST_USES <= phase.points for x in product.args)
    if bits > 16 or not is_reused or any(summed not in x.vars for x in product.args):
        return phase
    size = index.extent(summed)
    word = index.variable(index.name_of(summed) + "_word", -(-size // fields))
    if word.op != "var":
        return phase

    def packed(factor: Expr) -> Expr:
        value = constant(0, "i32")
        for field in range(fields):
            at = index.scale(word, fields, field)
            (element,) = index.substitute([factor], {summed: index.within(at, size)})
            if index.bounds(at)[1] >= size:
                element = select(compare("ult", index.as_integer(at, "i32"), size), element, 0)
            value |= (element & (1 << 32 // fields) - 1) << field * 32 // fields
        # The copy keeps the order that the elements have in memory.
        load = index.loads([factor])[0]
        loops = sorted(phase.variables, key=lambda var: -abs(step_along(load, var) or 0))
        return temporaries.precompute(
            value, [word if x is summed else x for x in loops], phase.source
        )

    dot = WordDot.make("word_dot", "i32", tuple(map(packed, product.args)), fields)
    parts = (replace(phase.parts[0], values=(dot,)), *phase.parts[1:])
    return replace(phase, inner=(*phase.inner[:-1], word), parts=parts)


def _signed_bits(factor: Expr) -> int:
    """The width of a signed integer that holds any value of the factor."""
    if factor.op in ("arith.extsi", "arith.extui") and index.loads([factor]):
        return bit_width(factor.args[0].type) + (factor.op == "arith.extui")
    return bit_width(factor.type)
