"""Calls out of compiled code, which [calls.md](calls.md) describes."""

from collections.abc import Sequence

from hlox_dialect.call_sites import CallKind, parse_signature
from hlox_dialect.declaration import op
from hlox_dialect.element_types import PRED, U8, U64
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.ops.checks import listed
from hlox_dialect.shape import Dims, Shape
from hlox_dialect.traits import CALLS_OUT, CORE, TAKES_TUPLES

#: The value that each ordered call takes and gives, so that effects are plain dependencies.
WORLD = Shape.array(U8)


@op(CALLS_OUT, TAKES_TUPLES)
def custom_call(
    *xs: Shape,
    target: str,
    shape: Shape,
    kind: CallKind = "registered",
    config: str = "",
    has_side_effect: bool = False,
    aliases: Dims = (),
    signature: str = "",
) -> Shape:
    """What the target gives for arrays and tokens. `signature` states layouts other than rows."""
    result = shape.without_layout()
    if any(x.is_tuple for x in xs):
        raise Unimplemented(f"takes arrays and tokens, not tuples, got {listed(xs)}")
    if not all(x.is_static for x in (*xs, result)):
        raise Unimplemented(f"cannot pass dynamic sizes, got {listed(xs)} -> {result}")
    _check_own_kinds(kind, xs, result)
    seen_operands, seen_result = parse_signature(signature) if signature else (xs, result)
    if [x.without_layout() for x in (*seen_operands, seen_result)] != [*xs, result]:
        raise InvalidArgument(f"signature {signature} must be that of {listed(xs)} -> {result}")
    _check_aliases(aliases, seen_operands, list(seen_result.leaves()))
    return result


@op(CALLS_OUT, CORE)
def call_out(
    *xs: Shape,
    target: str,
    shapes: Shape,
    kind: CallKind,
    config: str = "",
    has_side_effect: bool = False,
    aliases: Dims = (),
    signature: str,
    is_ordered: bool = False,
) -> Shape:
    """A custom_call on plain buffers. If ordered, it also takes and gives a last u8[]."""
    operands, result = parse_signature(signature)
    _check_own_kinds(kind, operands, result)
    sizes = [[x.nbytes for x in group] for group in (operands, result.leaves())]
    world = [WORLD.nbytes] if is_ordered else []
    for given, wanted in zip((xs, shapes.elements), sizes, strict=True):
        if [x.size * x.element_type.itemsize for x in given] != wanted + world:
            raise InvalidArgument(f"the buffers {listed(given)} do not fit {signature}")
    _check_aliases(aliases, xs[: len(operands)], shapes.elements[: len(sizes[1])])
    return shapes.without_layout()


@op(CORE)
def end_effects(world: Shape) -> Shape:
    """A token that keeps alive the ordered calls that led to this value."""
    return Shape.token()


def _check_own_kinds(kind: str, xs: tuple[Shape, ...], result: Shape) -> None:
    if kind == "fail" and xs and (xs != (Shape.array(PRED),) or any(result.leaves())):
        raise InvalidArgument(f"a check takes a pred[] and gives (), got {listed(xs)} -> {result}")
    if kind == "count" and (*xs, result) != (Shape.array(U64),) * 2:
        raise InvalidArgument(f"a count takes and gives a u64[], got {listed(xs)} -> {result}")


def _check_aliases(aliases: Dims, operands: Sequence[Shape], results: Sequence[Shape]) -> None:
    """For each result, `aliases` has the operand that it overwrites, or -1."""
    named = [number for number in aliases if number != -1]
    if aliases and (len(aliases) != len(results) or len(set(named)) < len(named)):
        raise InvalidArgument(
            f"aliases {list(aliases)} must have an operand of its own, or -1, "
            f"for each of {len(results)} results"
        )
    for result, number in zip(results, aliases, strict=False):
        if number != -1 and (not 0 <= number < len(operands) or operands[number] != result):
            raise InvalidArgument(
                f"a result {result!r} cannot alias operand {number} of {listed(operands)}"
            )
