"""Axis numbers as the libraries take them: negative ones count from the end."""

from hlox._builder.builder import Op
from hlox_dialect.errors import InvalidArgument


def axis_of(x: Op, axis: int, name: str = "axis") -> int:
    if not -x.shape.rank <= axis < x.shape.rank:
        raise InvalidArgument(f"{name} {axis} must be an axis of {x.shape}")
    return axis % x.shape.rank


def major_rank(x: Op, minor: int) -> int:
    """How many axes come before the last `minor` ones."""
    if minor > x.shape.rank:
        raise InvalidArgument(f"needs an array of rank {minor} or more, got {x.shape}")
    return x.shape.rank - minor
