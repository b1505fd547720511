"""Shapes: of arrays, tuples and tokens."""

import math
import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from numpy.typing import DTypeLike

from hlox_dialect import limits, shape_text
from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.errors import InvalidArgument, ResourceExhausted

Dims = tuple[int, ...]

#: The latest so many array shapes are one object each, which is quick to make, compare and pickle.
_SHARED_SHAPES = 4096


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Shape:
    """The type of a value. Make one with `array`, `tuple_of`, `token` or `parse`."""

    _element_type: ElementType | None = None
    dims: Dims = ()
    #: The axes whose entry in `dims` is only a bound, in ascending order.
    dynamic_axes: Dims = ()
    #: Axes from minor to major, or None for row-major, which is the only layout inside a graph.
    _layout: Dims | None = None
    _elements: "tuple[Shape, ...] | None" = None
    #: What follows the colon in a layout, such as a TPU's tiles. It is only carried and printed.
    layout_extras: str = ""
    _depth: int = 0
    _part_count: int = 1

    def __post_init__(self) -> None:
        if isinstance(self._element_type, str):
            raise InvalidArgument("make a shape with Shape.parse or Shape.array")

    @staticmethod
    def array(
        type: ElementType | DTypeLike,
        dims: Iterable[int] = (),
        *,
        dynamic_axes: Iterable[int] = (),
        layout: Iterable[int] | None = None,
    ) -> "Shape":
        """An array shape. `layout` lists the axes from minor to major; the default is row-major."""
        type, dims = element_type(type), integers(dims, "dimensions")
        dynamic: Dims = ()
        if not isinstance(dynamic_axes, tuple) or dynamic_axes:
            dynamic = tuple(sorted(set(integers(dynamic_axes, "dynamic axes"))))
        shape = _array(type, dims, dynamic)
        return shape if layout is None else shape.with_layout(layout)

    @staticmethod
    def tuple_of(elements: "Iterable[Shape | str]") -> "Shape":
        parts = tuple(map(as_shape, elements))
        depth = 1 + max((part._depth for part in parts), default=0)
        limits.check_tuple_depth(depth)
        # Shared elements let a short program double a tuple's size at every level.
        count = 1 + sum(part._part_count for part in parts)
        if count > limits.MAX_TUPLE_PARTS:
            raise ResourceExhausted(
                f"a tuple has {count} parts in all; the limit is {limits.MAX_TUPLE_PARTS}"
            )
        return Shape(None, (), (), None, parts, "", depth, count)

    @staticmethod
    def token() -> "Shape":
        return Shape()

    @staticmethod
    def parse(text: str) -> "Shape":
        """Reads XLA's spelling, such as `f32[2,<=3]{0,1}` or `(s32[], token[])`."""
        return _READER.parse(text)

    @property
    def is_array(self) -> bool:
        return self._element_type is not None

    @property
    def is_tuple(self) -> bool:
        return self._elements is not None

    @property
    def is_token(self) -> bool:
        return not (self.is_array or self.is_tuple)

    @property
    def is_static(self) -> bool:
        """Whether no array inside has a dynamic axis."""
        return not any(leaf.dynamic_axes for leaf in self.leaves())

    @property
    def element_type(self) -> ElementType:
        if self._element_type is None:
            raise InvalidArgument(f"expected an array, got {self}")
        return self._element_type

    @property
    def elements(self) -> "tuple[Shape, ...]":
        if self._elements is None:
            raise InvalidArgument(f"expected a tuple, got {self}")
        return self._elements

    @property
    def rank(self) -> int:
        return len(self.dims)

    @property
    def size(self) -> int:
        """The number of elements of an array, at its bounds."""
        return math.prod(self.dims)

    @property
    def nbytes(self) -> int:
        """The bytes that the elements of all arrays inside take, at their bounds."""
        return sum(x.size * x.element_type.itemsize for x in self.leaves() if x.is_array)

    @property
    def layout(self) -> Dims:
        """The axes of an array from minor to major."""
        return self._layout or _row_major(self.rank)

    def leaves(self) -> "Iterator[Shape]":
        """The arrays and tokens inside, depth first."""
        if self._elements is None:
            yield self
        else:
            for element in self._elements:
                yield from element.leaves()

    def with_type(self, type: ElementType | DTypeLike) -> "Shape":
        if not self.is_array:
            raise InvalidArgument(f"expected an array, got {self}")
        shape = _array(element_type(type), self.dims, self.dynamic_axes)
        return shape if self._layout is None else shape.with_layout(self._layout)

    def with_dims(self, dims: Iterable[int], dynamic_axes: Iterable[int] = ()) -> "Shape":
        return Shape.array(self.element_type, dims, dynamic_axes=dynamic_axes)

    def with_layout(self, layout: Iterable[int], extras: str = "") -> "Shape":
        type, order = self.element_type, integers(layout, "a layout")
        if sorted(order) != list(range(self.rank)):
            raise InvalidArgument(f"layout {braced(order)} must name each axis of {self} once")
        stored = None if order == _row_major(self.rank) else order
        if stored is None and not extras:
            return _array(type, self.dims, self.dynamic_axes)
        return Shape(type, self.dims, self.dynamic_axes, stored, None, extras)

    def without_layout(self) -> "Shape":
        """The same shape with every array row-major."""
        if self._elements is not None:
            parts = tuple(part.without_layout() for part in self._elements)
            return self if all(map(operator.is_, parts, self._elements)) else Shape.tuple_of(parts)
        if self._layout is None and not self.layout_extras:
            return self
        return Shape(self._element_type, self.dims, self.dynamic_axes)

    def to_string(self, layout: bool = False) -> str:
        """XLA's spelling, with or without layouts."""
        if self._elements is not None:
            parts = (
                f"{f'/*index={i}*/' if i and i % 5 == 0 else ''}{part.to_string(layout)}"
                for i, part in enumerate(self._elements)
            )
            return f"({', '.join(parts)})"
        sizes = (f"<={n}" if a in self.dynamic_axes else n for a, n in enumerate(self.dims))
        text = f"{self._element_type or 'token'}[{_commas(sizes)}]"
        if layout and self.layout_extras:
            return f"{text}{{{_commas(self.layout)}:{self.layout_extras}}}"
        return text + braced(self.layout) if layout and self.dims else text

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Shape) and _compared(self) == _compared(other))

    def __hash__(self) -> int:
        return hash((self._element_type, self.dims, self._elements))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles hold the spelling, which will outlive the fields."""
        return Shape.parse, (self.to_string(layout=True),)

    def __str__(self) -> str:
        return self.to_string()

    def __repr__(self) -> str:
        return self.to_string(layout=self.without_layout() is not self)


_compared = operator.attrgetter(
    "_element_type", "dims", "dynamic_axes", "_layout", "_elements", "layout_extras"
)


@lru_cache(_SHARED_SHAPES)
def _array(type: ElementType, dims: Dims, dynamic_axes: Dims) -> Shape:
    _check_dims(type, dims)
    _check_dynamic_axes(type, dims, dynamic_axes)
    return Shape(type, dims, dynamic_axes)


def as_shape(spec: Shape | str) -> Shape:
    """A Shape itself, or the one that a string spells."""
    if isinstance(spec, Shape):
        return spec
    if isinstance(spec, str):
        return Shape.parse(spec)
    raise InvalidArgument(f"expected a Shape or its spelling, such as 'f32[2,3]', got {spec!r}")


def indexed_leaves(shape: Shape, index: Dims = ()) -> Iterator[tuple[Dims, Shape]]:
    """Each of `shape.leaves()` with its path through the tuples, which starts with `index`."""
    if not shape.is_tuple:
        yield index, shape
    for position, element in enumerate(shape._elements or ()):
        yield from indexed_leaves(element, (*index, position))


def indexed_arrays(shape: Shape, index: Dims = ()) -> list[tuple[Dims, Shape]]:
    return [(path, leaf) for path, leaf in indexed_leaves(shape, index) if leaf.is_array]


def braced(values: Iterable[object]) -> str:
    """As XLA writes an index, a layout or a list of axes."""
    return f"{{{_commas(values)}}}"


def integers(values: Iterable[int], what: str) -> Dims:
    try:
        return tuple(map(operator.index, values))
    except TypeError:
        raise InvalidArgument(f"{what} must be a sequence of integers, got {values!r}") from None


def _array_of(array: shape_text.SpelledArray) -> Shape:
    if array.type == "token":
        return Shape.token()
    shape = Shape.array(array.type, array.dims, dynamic_axes=array.dynamic_axes)
    return shape if array.layout is None else shape.with_layout(array.layout, array.layout_extras)


_READER = shape_text.Reader(_array_of, Shape.tuple_of)
#: The shape that starts at a position in a text, and where it ends.
scan_shape = _READER.scan


def _check_dims(type: ElementType, dims: Dims) -> None:
    if not dims:
        return
    if len(dims) > limits.MAX_RANK:
        raise ResourceExhausted(f"rank {len(dims)} is above the limit of {limits.MAX_RANK}")
    if min(dims) < 0:
        raise InvalidArgument(f"{type}[{_commas(dims)}] has a negative size")
    # Strides must fit even when another axis makes the array empty.
    if math.prod(filter(None, dims)) * type.itemsize > limits.MAX_ARRAY_BYTES:
        raise ResourceExhausted(
            f"{type}[{_commas(dims)}] is too large: its size in bytes overflows the limit of "
            f"{limits.MAX_ARRAY_BYTES:,}"
        )


def _check_dynamic_axes(type: ElementType, dims: Dims, axes: Dims) -> None:
    for axis in axes:
        if not 0 <= axis < len(dims):
            raise InvalidArgument(f"{type}[{_commas(dims)}] has no axis {axis} to make dynamic")
        if dims[axis] > limits.MAX_DYNAMIC_BOUND:
            raise ResourceExhausted(
                f"the dynamic bound {dims[axis]} is above the limit of {limits.MAX_DYNAMIC_BOUND}"
            )


def _row_major(rank: int) -> Dims:
    return tuple(range(rank - 1, -1, -1))


def _commas(values: Iterable[object]) -> str:
    return ",".join(map(str, values))
