"""Constraints and shape arithmetic that several rules share."""

from collections.abc import Iterable, Sequence

from hlox_dialect.element_types import ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function
from hlox_dialect.shape import Dims, Shape

#: The size of an axis, and whether that is only a bound.
Extent = tuple[int, bool]


def extents(x: Shape, axes: Iterable[int] | None = None) -> list[Extent]:
    return [(x.dims[a], a in x.dynamic_axes) for a in (range(x.rank) if axes is None else axes)]


def array_of(type: ElementType, axes: Sequence[Extent]) -> Shape:
    dynamic = [axis for axis, (_, is_dynamic) in enumerate(axes) if is_dynamic]
    return Shape.array(type, [size for size, _ in axes], dynamic_axes=dynamic)


def other_axes(x: Shape, axes: Dims) -> Dims:
    return tuple(axis for axis in range(x.rank) if axis not in axes)


def scalars(shapes: Iterable[Shape]) -> list[Shape]:
    return [Shape.array(shape.element_type) for shape in shapes]


def one_or_tuple(shapes: Sequence[Shape]) -> Shape:
    return shapes[0] if len(shapes) == 1 else Shape.tuple_of(shapes)


def listed(shapes: Iterable[Shape]) -> str:
    return ", ".join(map(str, shapes)) or "none"


def check_kind(x: Shape, kinds: Sequence[str], what: str = "operand") -> None:
    if x.element_type.kind not in kinds:
        raise InvalidArgument(f"{what} must be of {' or '.join(kinds)} type, got {x}")


def check_integer(x: Shape, what: str) -> None:
    check_kind(x, ("signed", "unsigned"), what)


def check_same_type(*xs: Shape) -> None:
    for x in xs:
        if x.element_type is not xs[0].element_type:
            raise InvalidArgument(f"operands must have one element type, got {xs[0]} and {x}")


def common_dims(first: Shape, *others: Shape) -> Shape:
    """`first`, dynamic along each axis where any operand is. All must have the same bounds."""
    result = first
    for x in others:
        if x.dims != first.dims:
            raise InvalidArgument(f"operands must have the same dimensions, got {first} and {x}")
        if x.dynamic_axes != result.dynamic_axes:
            result = result.with_dims(x.dims, {*result.dynamic_axes, *x.dynamic_axes})
    return result


def check_axis(name: str, axis: int, x: Shape) -> None:
    if not 0 <= axis < x.rank:
        raise InvalidArgument(f"{name} {axis} must be an axis of {x}")


def check_axes(name: str, axes: Dims, rank: int, of: object, *, ascending: bool = False) -> None:
    if len(set(axes)) != len(axes) or not all(0 <= axis < rank for axis in axes):
        raise InvalidArgument(f"{name} {list(axes)} must be distinct axes of {of}")
    if ascending and list(axes) != sorted(axes):
        raise InvalidArgument(f"{name} {list(axes)} must be in ascending order")


def check_per_axis(x: Shape, **lists: Dims) -> None:
    for name, values in lists.items():
        if len(values) != x.rank:
            raise InvalidArgument(f"{name} {list(values)} must have one entry per axis of {x}")


def check_sizes_fit(name: str, sizes: Dims, x: Shape) -> None:
    check_per_axis(x, **{name: sizes})
    if not all(0 <= size <= bound for size, bound in zip(sizes, x.dims, strict=True)):
        raise InvalidArgument(f"{name} {list(sizes)} must lie between 0 and the sizes of {x}")


def check_scalar_of(name: str, value: Shape, x: Shape) -> None:
    if value.rank or value.element_type is not x.element_type:
        raise InvalidArgument(f"{name} must be a scalar of the type of {x}, got {value}")


def fits(value: Shape, declared: Shape) -> bool:
    """Whether the shapes are equal, except that a static axis may stand for a dynamic one."""
    if value.is_tuple and declared.is_tuple:
        same_length = len(value.elements) == len(declared.elements)
        return same_length and all(map(fits, value.elements, declared.elements))
    if value.is_array and declared.is_array:
        return (
            value.element_type is declared.element_type
            and value.dims == declared.dims
            and all(axis in declared.dynamic_axes for axis in value.dynamic_axes)
        )
    return value.is_token and declared.is_token


def check_callee(
    name: str, callee: Function, arguments: Sequence[Shape], result: Shape | None = None
) -> Shape:
    """Checks that `callee` takes `arguments` and gives `result`. Returns what it gives."""
    taken = [parameter.shape for parameter in callee.parameters]
    if len(taken) != len(arguments) or not all(map(fits, arguments, taken)):
        raise InvalidArgument(
            f"{name} {callee} must take ({listed(arguments)}), but takes ({listed(taken)})"
        )
    if result is not None and not fits(callee.root.shape, result):
        raise InvalidArgument(
            f"{name} {callee} must return {result}, but returns {callee.root.shape}"
        )
    return callee.root.shape


def check_reducer(name: str, callee: Function, inputs: Sequence[Shape]) -> None:
    elements = scalars(inputs)
    check_callee(name, callee, elements * 2, one_or_tuple(elements))


def check_matrix(a: Shape, *, square: bool = False) -> None:
    check_kind(a, ("float", "complex"))
    if a.rank < 2 or (square and a.dims[-1] != a.dims[-2]):
        raise InvalidArgument(f"needs {'square ' if square else ''}matrices, got {a}")
