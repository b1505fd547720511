"""Steps that compute element by element."""

import numpy as np

from fuzz.exactness import INEXACT_ON_COMPLEX, TRANSCENDENTAL
from fuzz.scope import apply, cast, full, require
from fuzz.steps import step
from hlox_dialect import ops
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import F32, F64, S32, U64

_BITS = ["and", "or", "xor", "not", "add", "multiply", "maximum", "minimum"]
_INTEGER = [
    *_BITS, "add", "subtract", "negate", "divide", "remainder", "power", "mulhi", "popcnt", "clamp",
    "count_leading_zeros", "shift_left", "shift_right_logical", "shift_right_arithmetic",
]  # fmt: skip
_EXACT = {
    "pred": _BITS,
    "unsigned": _INTEGER,
    "signed": [*_INTEGER, "abs", "sign"],
    "float": [
        *["add", "subtract", "multiply"] * 3, "maximum", "minimum", "clamp", "negate", "abs",
        "sign", "floor", "ceil", "round_nearest_afz", "round_nearest_even", "is_finite", "divide",
        "remainder", "sqrt", "fma", "next_after",
    ],
    "complex": ["add", "subtract", "multiply", "negate", "real", "imag"],
}  # fmt: skip


def partner(scope, x):
    """A second operand. Simple constants are what the simplifier looks for."""
    type = x.shape.element_type
    if scope.chance(0.2) and type.bits >= 8:
        signed = [-1] if type.kind != "unsigned" else []
        fractions = [-0.0, 0.5, 0.1] if type.is_float else []
        return full(x, scope.one_of(0, 1, 2, 3, 8, *signed, *fractions))
    return scope.like(type, x.shape.dims)


@step("elementwise", 22)
def exact_arithmetic(scope):
    x = scope.pick()
    type = x.shape.element_type
    name = scope.one_of(*_EXACT[type.kind])
    require(not (type.is_float and type.bits < 8 and name in ("divide", "remainder", "sqrt")))
    operands = scope.shuffled([x, *(partner(scope, x) for _ in OPS[name].operands[1:])])
    if type.is_complex and name == "multiply":
        operands = [scope.whole(operand, 1000) for operand in operands]
    if name == "divide":
        operands[1] = scope.settled(operands[1])
    return apply(name, *operands)


@step("elementwise", 5)
def compare_and_select(scope):
    x = scope.pick()
    a, b = x, partner(scope, x)
    type = x.shape.element_type
    total = type.is_float and scope.chance(0.25)
    if total:
        a, b = scope.settled(a, nan=True), scope.settled(b, nan=True)
    direction = scope.one_of("EQ", "NE", *([] if type.is_complex else ["LT", "LE", "GT", "GE"]))
    condition = ops.compare(a, b, direction=direction, total_order=total)
    return condition if scope.chance(0.3) else ops.select(condition, x, partner(scope, x))


@step("elementwise", 4)
def convert(scope):
    return cast(scope.pick(), scope.type())


@step("elementwise", 1.5)
def bitcast(scope):
    x = scope.settled(scope.pick("signed", "unsigned", "float"), nan=True)
    to, bits = scope.type("signed", "unsigned", "float"), x.shape.element_type.bits
    require(bits == to.bits or 6 not in (bits, to.bits))
    if to.bits > bits:
        x = scope.fit(x, (*x.shape.dims[:-1], to.bits // bits))
    return ops.bitcast_convert(x, to=to)


@step("elementwise", 0.7)
def reduce_precision(scope):
    x = scope.pick("float")
    require(x.shape.element_type.bits >= 16)
    exponent, mantissa = scope.one_of(2, 4, 5, 8, 11), scope.one_of(0, 1, 3, 7, 10, 23, 52)
    return ops.reduce_precision(x, exponent_bits=exponent, mantissa_bits=mantissa)


@step("elementwise", 0.5)
def make_complex(scope):
    x = cast(scope.pick(), scope.one_of(F32, F64))
    return ops.complex_(x, partner(scope, x))


@step("elementwise", 1)
def iota(scope):
    x = scope.pick(rank=1)
    type = scope.type("signed", "unsigned", "float")
    return ops.iota(
        shape=x.shape.with_type(type), iota_dimension=scope.random.randrange(x.shape.rank)
    )


@step("elementwise", 3)
def rounded_transcendental(scope):
    """At whole numbers up to 4, eight times each of these functions is far from a tie."""
    x = scope.whole(cast(scope.pick(), scope.one_of(F32, F32, F64)), 4)
    y = apply(scope.one_of("exponential", "tanh", "logistic", "erf", "sine", "cosine"), x)
    rounded = ops.convert(ops.round_nearest_even(ops.multiply(y, full(y, 8))), to=S32)
    scope.bounds[rounded] = 437
    return cast(rounded, x.shape.element_type)


@step("elementwise", 2)
def transcendental(scope):
    require(not scope.depth)
    x = scope.pick("float", "complex")
    type = x.shape.element_type
    require(type.bits >= 16)
    name = scope.one_of(*TRANSCENDENTAL, *(INEXACT_ON_COMPLEX if type.is_complex else []))
    if type.is_complex:  # Ordinary values, which lie on no branch cut.
        require(name not in ("erf", "erf_inv", "lgamma", "digamma"))
        operands = [scope.given(scope.array(type, x.shape.dims[:1])) for _ in OPS[name].operands]
    else:
        operands = [x, partner(scope, x)][: len(OPS[name].operands)]
        operands = [scope.settled(operand, nan=name == "power") for operand in operands]
    scope.final_values.append(apply(name, *operands))
    return []


@step("elementwise", 0.4)
def random_bits(scope):
    algorithm = scope.one_of("three_fry", "philox", "default")
    state = scope.like(U64, [2 if algorithm == "three_fry" else scope.one_of(2, 3)])
    shape = scope.pick().shape.with_type(scope.one_of("u8", "u16", "u32", "u32", "u64", "s32"))
    both = ops.rng_bit_generator(state, shape=shape, algorithm=algorithm)
    return [ops.get_tuple_element(both, index=i) for i in range(2)]


@step("elementwise", 0.3)
def random_numbers(scope):
    x = scope.pick("signed", "unsigned", "float")
    type = x.shape.element_type
    require(not scope.depth and type.bits >= 16)
    a, b = (scope.given(np.array(n, type.dtype)) for n in (1, 6))
    distribution = scope.one_of("uniform", "normal") if type.is_float else "uniform"
    seed = scope.random.getrandbits(16)
    scope.final_values.append(ops.rng(a, b, shape=x.shape, distribution=distribution, seed=seed))
    return []
