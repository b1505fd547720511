"""The circular functions, which reduce x to n π/2 + r, and their inverses."""

import math
from collections.abc import Mapping, Sequence

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import (
    Expr,
    apply,
    bit_width,
    compare,
    constant,
    libm,
    post_order,
    rarely,
    select,
)
from hlox_lowering.scalar.formats import FORMATS
from hlox_lowering.scalar.functions.coefficients import (
    ASIN,
    ATAN,
    ATAN_RATIO_P,
    ATAN_RATIO_Q,
    COS,
    SIN,
)
from hlox_lowering.scalar.functions.toolkit import (
    PI,
    Toolkit,
    absolute,
    copysign,
    exact_sum,
    narrow,
    pieces,
    sqrt,
    two_sum,
    widen,
)
from hlox_lowering.scalar.values import as_bits, as_float

#: Up to here the pieces of π/2 are enough, and up to there in f64 with FMA.
_REDUCIBLE, _REDUCIBLE_WHEN_FUSED = 2.0**17, 2.0**40
#: Safely below π/4.
_SMALL_ANGLE = 0.785
#: With fewer, latency matters more than the count of instructions.
_MANY_ANGLES = 64
_FUSED_PIECES = {"f32": pieces(PI / 2, 24, 24, 24), "f64": pieces(PI / 2, 53, 53, 53)}
#: Short enough for their products with n to be exact in f64 without FMA.
_SHORT_PIECES = {"f32": pieces(PI / 2, 35, 53), "f64": pieces(PI / 2, 35, 35, 35, 53)}


def _remainders(kit: Toolkit, x: Expr, n: Expr, parts: list[float]) -> list[Expr]:
    """x - n π/2, after each piece of π/2."""
    steps = [x]
    for part in parts:
        steps.append(kit.mad(n, -part, steps[-1]))
    return steps


def _sine_and_cosine(kit: Toolkit, r: Expr, z: Expr, type: str) -> tuple[Expr, Expr]:
    """Of r, given its square, to the precision of `type`."""
    cube = kit.mad(r, z, 0)  # Adding zero lets sin(-0) be -0.
    return kit.mad(cube, kit.estrin(z, SIN[type]), r), kit.mad(z, kit.estrin(z, COS[type]), 1)


def _or_libm(kit: Toolkit, name: str, x: Expr, usual: Expr) -> Expr:
    """The C library takes the angles that are too large to reduce."""
    limit = _REDUCIBLE_WHEN_FUSED if kit.target.has_fma else _REDUCIBLE
    slow = libm(name + "f" * (x.type == "f32"), x)
    return rarely(compare("ogt", absolute(x), limit), slow, narrow(usual, x.type))


def _shifted_sine(kit: Toolkit, x: Expr, quarter_turns: int, type: str) -> Expr:
    n, quadrant = kit.nearest_integer(x, 2 / math.pi)
    quadrant = quadrant + quarter_turns if quarter_turns else quadrant
    if kit.target.has_fma:
        # The last piece matters only where r is tiny, so the square need not wait for it.
        *_, rough, r = _remainders(kit, x, n, _FUSED_PIECES[x.type])
    else:
        rough = r = narrow(_remainders(kit, widen(x), widen(n), _SHORT_PIECES[x.type])[-1], x.type)
    sine, cosine = _sine_and_cosine(kit, r, rough * rough, type)
    magnitude = select(compare("eq", quadrant & 1, 0), sine, cosine)
    return as_float(as_bits(magnitude) ^ (quadrant & 2) << (bit_width(x.type) - 2))


def reduced_sinusoid(kit: Toolkit, x: Expr, *, name: str) -> Expr:
    quarter_turns = int(name == "cos")
    general = _shifted_sine(kit, x, quarter_turns, x.type)
    if x.type == "f64" or not kit.target.has_fma:
        return _or_libm(kit, name, x, general)
    far = _or_libm(kit, name, x, _shifted_sine(kit, widen(x), quarter_turns, "f32"))
    return rarely(compare("ogt", absolute(x), _REDUCIBLE), far, general)


def sinusoid(kit: Toolkit, x: Expr, *, name: str) -> Expr:
    """Reduction is half of the latency, and small angles have the same bits without it."""
    unreduced = _sine_and_cosine(kit, x, x * x, x.type)[name == "cos"]
    is_large = compare("ogt", absolute(x), _SMALL_ANGLE)
    return rarely(is_large, reduced_sinusoid(kit, x, name=name), unreduced)


def with_shared_reductions(roots: list[Expr]) -> list[Expr]:
    """The sine and cosine of one angle share nearly all their work, unless it is in a branch."""
    exprs = post_order(roots)
    sines, cosines = ({e.args[0] for e in exprs if e.op == op} for op in ("math.sin", "math.cos"))
    angles = {x for x in sines & cosines if index.volume(x.vars) >= _MANY_ANGLES}

    def reduced(expr: Expr) -> Expr:
        is_shared = expr.op in ("math.sin", "math.cos") and expr.args[0] in angles
        return apply(expr.op.replace("math", "reduced"), *expr.args) if is_shared else expr

    return index.rewrite(roots, reduced) if angles else roots


def tan(kit: Toolkit, x: Expr) -> Expr:
    n, quadrant = kit.nearest_integer(widen(x), 2 / math.pi)
    parts = _FUSED_PIECES["f64"] if kit.target.has_fma else _SHORT_PIECES[x.type]
    odd = compare("ne", quadrant & 1, 0)
    if x.type == "f32":
        r = _remainders(kit, widen(x), n, parts[:2])[-1]
        sine, cosine = _sine_and_cosine(kit, r, r * r, "f32")
        return _or_libm(kit, "tan", x, select(odd, -cosine, sine) / select(odd, sine, cosine))
    parts_of_both = _long_sine_and_cosine(kit, *_long_remainder(kit, x, n, parts))
    (top, bottom), (top_low, bottom_low) = (
        (select(odd, -c, s), select(odd, s, c)) for s, c in zip(*parts_of_both, strict=True)
    )
    inverse = 1 / bottom
    quotient = top * inverse
    product, product_low = kit.exact_product(quotient, bottom)
    missing = top - product - product_low + kit.mad(-quotient, bottom_low, top_low)
    usual = select(compare("oeq", x, 0), x, kit.mad(missing, inverse, quotient))
    return _or_libm(kit, "tan", x, usual)


def _long_remainder(kit: Toolkit, x: Expr, n: Expr, parts: list[float]) -> tuple[Expr, Expr]:
    """x - n π/2 as a sum of two f64s."""
    first, second, *others = parts
    product, product_low = kit.exact_product(n, constant(second, "f64"))
    r, low = two_sum(kit.mad(n, -first, x), -product)
    return two_sum(r, _remainders(kit, low - product_low, n, others)[-1])


def _long_sine_and_cosine(kit: Toolkit, r: Expr, low: Expr) -> list[tuple[Expr, Expr]]:
    """Those of r + low, each as a sum of two f64s."""
    z, z_low = kit.exact_product(r, r)
    cosine, cosine_low = exact_sum(1, z * -0.5)
    rest = kit.mad(z * z, kit.estrin(z, COS["f64"][1:]), kit.mad(z_low, -0.5, cosine_low - r * low))
    sine_rest = kit.mad(r * z, kit.estrin(z, SIN["f64"]), low * cosine)
    return [exact_sum(r, sine_rest), exact_sum(cosine, rest)]


def _odd_series(
    kit: Toolkit, x: Expr, z: Expr, coefficients: Mapping[str, Sequence[float]]
) -> Expr:
    first, *rest = coefficients[x.type]
    evaluate = kit.horner if x.type == "f32" else kit.estrin
    return kit.mad(x * z, kit.mad(evaluate(z, rest), z, first), x)


def _from_turn(quarter_turns: int, angle: Expr) -> Expr:
    """quarter_turns * π/2 - angle."""
    bits = FORMATS[angle.type].mantissa_bits + 1
    high, low = pieces(PI / 2 * quarter_turns, bits, bits)
    return (low - angle) + high


def _first_quadrant_angle(kit: Toolkit, y: Expr, x: Expr) -> Expr:
    steep = compare("ogt", y, x)
    q = select(steep, x, y) / select(steep, y, x)
    if not x.is_constant:  # 0/0 and inf/inf have angles too.
        q = select(compare("oeq", y, x), select(compare("oeq", y, 0), y, 1), q)
    z = q * q
    if x.type == "f32":
        angle = _odd_series(kit, q, z, ATAN)
    else:
        ratio = kit.horner(z, ATAN_RATIO_P["f64"]) / kit.horner(z, ATAN_RATIO_Q["f64"])
        angle = kit.mad(q * z, ratio, q)
    return select(steep, _from_turn(1, angle), angle)


def atan(kit: Toolkit, x: Expr) -> Expr:
    return copysign(_first_quadrant_angle(kit, absolute(x), constant(1, x.type)), x)


def atan2(kit: Toolkit, y: Expr, x: Expr) -> Expr:
    angle = _first_quadrant_angle(kit, absolute(y), absolute(x))
    return copysign(select(compare("slt", as_bits(x), 0), _from_turn(2, angle), angle), y)


def _folded_asin(kit: Toolkit, a: Expr) -> tuple[Expr, Expr]:
    """Whether a <= 1/2, and then asin(a), or else acos(a) / 2."""
    small = compare("ole", a, 0.5)
    z = select(small, a * a, kit.mad(a, -0.5, 0.5))
    return small, _odd_series(kit, select(small, a, sqrt(z)), z, ASIN)


def asin(kit: Toolkit, x: Expr) -> Expr:
    small, angle = _folded_asin(kit, absolute(x))
    return copysign(select(small, angle, _from_turn(1, angle + angle)), x)


def acos(kit: Toolkit, x: Expr) -> Expr:
    small, angle = _folded_asin(kit, absolute(x))
    large = select(compare("olt", x, 0), _from_turn(2, angle + angle), angle + angle)
    return select(small, _from_turn(1, copysign(angle, x)), large)
