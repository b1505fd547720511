"""The shapes that a user gives for a file's parameters."""

from collections.abc import Iterable, Sequence

from hlox._importers.hlo.instruction import is_compatible
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.errors import UnknownSizes as UnknownSizes
from hlox_dialect.shape import Dims, Shape

#: Sizes alone take the element type that the file gives the parameter.
GivenShape = Shape | Dims


def given_shapes(shapes: Iterable[GivenShape | str]) -> list[GivenShape]:
    if isinstance(shapes, str | Shape) or not isinstance(shapes, Iterable):
        raise InvalidArgument(f"shapes must be a list such as ['f32[7,6]'], got {shapes!r}")
    return [_given_shape(shape) for shape in shapes]


def _given_shape(shape: GivenShape | str) -> GivenShape:
    if isinstance(shape, tuple):
        return Shape.array("pred", shape).dims
    return shape if isinstance(shape, Shape) else Shape.parse(shape)


def check_count(shapes: Sequence[GivenShape], count: int) -> None:
    if len(shapes) != count:
        raise InvalidArgument(f"expected {count} shapes, one for each parameter, got {len(shapes)}")


def check_shapes(shapes: Sequence[GivenShape], parameters: Sequence[Shape]) -> None:
    """Only symbolic sizes can be chosen, so any others must be given as they are."""
    check_count(shapes, len(parameters))
    for number, (shape, own) in enumerate(zip(shapes, parameters, strict=True)):
        if not (is_compatible(shape, own) if isinstance(shape, Shape) else shape == own.dims):
            raise InvalidArgument(f"parameter {number} is a {own}, so it cannot be {shape}")
