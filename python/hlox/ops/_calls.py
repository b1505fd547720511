"""Calls out of compiled code."""

from collections.abc import Mapping, Sequence
from typing import Any

from hlox._builder.builder import Builder, Op, as_op, builder_of, emit, operation, several
from hlox_dialect import ops as hlo
from hlox_dialect.call_sites import print_signature
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape, as_shape


@operation
def custom_call(
    name: str,
    operands: Sequence[Any],
    shape: Shape | str,
    *,
    opaque: str | bytes = "",
    has_side_effect: bool = False,
    operand_shapes_with_layout: Sequence[Shape | str] | None = None,
    output_operand_aliasing: Mapping[int, int] | None = None,
    builder: Builder | None = None,
) -> Op:
    """Calls the target that `hlox.register_custom_call` has under this name.

    A call with a side effect or a token runs even if its result is unused, in the order built.
    A C target sees the layouts of `shape` and `operand_shapes_with_layout`, and gets `opaque`.
    `output_operand_aliasing` maps a result's position to the operand that it overwrites.
    """
    builder = builder_of(builder, operands)
    xs, result = [as_op(builder, x) for x in several(operands)], as_shape(shape)
    seen = [x.shape for x in xs]
    if operand_shapes_with_layout is not None:
        seen = [as_shape(x) for x in several(operand_shapes_with_layout)]
    is_plain = seen == [x.shape for x in xs] and result == result.without_layout()
    count, aliasing = len(list(result.leaves())), dict(output_operand_aliasing or {})
    for position in aliasing.keys() - range(count):
        raise InvalidArgument(f"{result} has no result {position!r} to alias an operand")
    return emit(
        hlo.custom_call,
        *xs,
        builder=builder,
        target=name,
        shape=result.without_layout(),
        config=opaque.decode(errors="surrogateescape") if isinstance(opaque, bytes) else opaque,
        has_side_effect=has_side_effect,
        aliases=[aliasing.get(position, -1) for position in range(count)] if aliasing else (),
        signature="" if is_plain else print_signature(seen, result),
    )
