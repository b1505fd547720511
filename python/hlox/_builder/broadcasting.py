"""XlaBuilder's broadcasting, which never aligns ranks by itself, with XLA's messages."""

from itertools import pairwise

import ml_dtypes

from hlox._builder.builder import Op, Operand, TypeLike, alike, emit
from hlox_dialect import ops as hlo
from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Dims, Shape


def binary_operands(name: str, lhs: Operand, rhs: Operand, mapping: Dims) -> list[Op]:
    """Both operands of the binary op `name`, with one element type and the same dimensions."""
    a, b = alike(lhs, rhs)
    if a.shape == b.shape and not mapping:
        return [a, b]
    type = common_type(f"Binary op {name}", a.shape, b.shape)
    if a.shape.rank == b.shape.rank:
        sizes, mapping = _same_rank(a.shape, b.shape, mapping), tuple(range(a.shape.rank))
    else:
        low, high = sorted((a.shape, b.shape), key=lambda x: x.rank)
        sizes = _different_ranks(low, high, mapping)
    return [
        expanded(converted(x, type), sizes, mapping if x.shape.rank < len(sizes) else None)
        for x in (a, b)
    ]


def common_type(what: str, a: Shape, b: Shape) -> ElementType:
    """The type of both or, for two float types, the one with more range, then more precision."""
    types = a.element_type, b.element_type
    if types[0] is types[1]:
        return types[0]
    if not (types[0].is_float and types[1].is_float):
        raise InvalidArgument(f"{what} with different element types: {a} and {b}.")
    return max(types, key=lambda t: ((info := ml_dtypes.finfo(t.dtype)).maxexp, info.nmant, t.name))


def product_type(what: str, a: Op, b: Op, preferred: TypeLike | None) -> ElementType:
    return common_type(what, a.shape, b.shape) if preferred is None else element_type(preferred)


def converted(x: Op, type: ElementType) -> Op:
    return x if x.shape.element_type is type else emit(hlo.convert, x, to=type)


def expanded(x: Op, sizes: Dims, mapping: Dims | None = None) -> Op:
    if x.shape.dims == sizes:
        return x
    axes = range(x.shape.rank) if mapping is None else mapping
    return emit(hlo.broadcast, x, sizes=sizes, dimensions=axes)


def scalars_expanded(*operands: Op) -> list[Op]:
    """What select and clamp do: only scalars broadcast, in any position."""
    sizes = max((x.shape.dims for x in operands), key=len)
    return [x if x.shape.rank else expanded(x, sizes) for x in operands]


def _same_rank(a: Shape, b: Shape, mapping: Dims) -> Dims:
    if mapping and mapping != tuple(range(a.rank)):
        raise InvalidArgument(
            "Broadcast dimensions field must either be not set or be the identity on binary "
            "operations with operands of the same rank."
        )
    pairs = list(zip(a.dims, b.dims, strict=True))
    if any(m != n and 1 not in (m, n) for m, n in pairs):
        raise InvalidArgument(f"Binary op with incompatible shapes: {a} and {b}.")
    return tuple(n if m == 1 else m for m, n in pairs)


def _different_ranks(low: Shape, high: Shape, mapping: Dims) -> Dims:
    if low.rank and not mapping:
        raise InvalidArgument(
            f"Shapes must be equal rank, but are {low} and {high}; "
            "say how their axes line up with broadcast_dimensions"
        )
    if len(mapping) != low.rank:
        raise InvalidArgument(
            "Size of broadcast_dimensions has to match lower-rank operand's rank; "
            f"got {list(mapping)} for {low}."
        )
    sizes = list(high.dims)
    for i, (size, axis) in enumerate(zip(low.dims, mapping, strict=True)):
        if axis < 0:
            raise InvalidArgument(f"Broadcast dimension number ({axis}) cannot be negative.")
        if axis >= high.rank:
            raise InvalidArgument(
                f"Broadcast dimension number ({axis}) too large; "
                f"higher-rank operand has rank {high.rank}."
            )
        if size != high.dims[axis] and 1 not in (size, high.dims[axis]):
            raise InvalidArgument(
                f"Broadcast dimension {i} mismatch: {size} != {high.dims[axis]}; {low} and {high}."
            )
        if size != 1:
            sizes[axis] = size
    for before, axis in pairwise(mapping):
        if before >= axis:
            raise InvalidArgument(
                f"Broadcast dimensions order is wrong: {axis} comes after {before}."
            )
    return tuple(sizes)
