"""`x[...]` on an op: NumPy's basic indexing, as slices, reversals and a reshape."""

from typing import Any

from hlox._builder.builder import Op, checked
from hlox.ops import _control, _movement
from hlox_dialect.errors import InvalidArgument


def subscript(x: Op, key: Any) -> Op:
    """An element of a tuple, or part of an array picked by integers, slices, None and `...`."""
    if not x.shape.is_tuple:
        return _part_of_array(x, key)
    index = checked(key, int, "a tuple's index")
    count = len(x.shape.elements)
    return _control.get_tuple_element(x, index + count if -count <= index < 0 else index)


def _part_of_array(x: Op, key: Any) -> Op:
    shape = x.shape
    dims = iter(enumerate(shape.dims))
    spans: list[range] = []
    sizes: list[int] = []
    dynamic: list[int] = []
    for part in _spelled_out(key, x):
        if part is None:
            sizes.append(1)
            continue
        axis, bound = next(dims)
        try:
            picked = range(bound)[part]
        except (IndexError, TypeError, ValueError):
            raise InvalidArgument(
                f"cannot index axis {axis} of {shape} with {part!r}; it takes integers within "
                "bounds and slices of integers (ops.dynamic_slice and ops.gather take ops)"
            ) from None
        if axis in shape.dynamic_axes:
            _check_counts_from_start(part, axis, x)
        if isinstance(picked, range):
            dynamic += [len(sizes)] if axis in shape.dynamic_axes and len(picked) != 1 else []
            sizes.append(len(picked))
        spans.append(picked if isinstance(picked, range) else range(picked, picked + 1))

    rising = [(span if span.step > 0 else span[::-1]) or range(0) for span in spans]
    limits = [span[-1] + 1 if span else 0 for span in rising]
    x = _movement.slice(x, [span.start for span in rising], limits, [span.step for span in rising])
    if backwards := [axis for axis, span in enumerate(spans) if span.step < 0]:
        x = _movement.rev(x, backwards)
    return x if x.shape.dims == tuple(sizes) else _movement.reshape(x, sizes, dynamic)


def _spelled_out(key: Any, x: Op) -> list[Any]:
    """The parts of a subscript, with one for every axis."""
    parts = list(key) if isinstance(key, tuple) else [key]
    gaps = [i for i, part in enumerate(parts) if part is ...]
    missing = x.shape.rank - sum(part is not None and part is not ... for part in parts)
    if missing < 0 or len(gaps) > 1:
        raise InvalidArgument(f"too many indices for {x.shape}")
    at = gaps[0] if gaps else len(parts)
    return [*parts[:at], *[slice(None)] * missing, *parts[at + 1 :]]


def _check_counts_from_start(part: Any, axis: int, x: Op) -> None:
    numbers = (part.start, part.stop, part.step) if isinstance(part, slice) else (part,)
    if any(number is not None and number < 0 for number in numbers):
        raise InvalidArgument(f"cannot count from the end of the dynamic axis {axis} of {x.shape}")
