"""Which results a program offers to leave in the memory of which arguments."""

import itertools
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hlox._computation import Computation
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Dims, Shape, braced, indexed_arrays


class Alias(NamedTuple):
    """As XLA writes one: an index is a path through nested tuples."""

    #: None for a donor, which any result may take.
    output_index: Dims | None
    parameter: int
    parameter_index: Dims


def with_aliases(computation: Computation, aliases: Sequence[Alias]) -> Computation:
    """Checks the aliases. One between tuples stands for one between each pair of their arrays."""
    if not aliases:
        return computation
    parameters, result = computation.parameter_shapes, computation.result_shape
    arguments = {path: number for number, (path, _) in enumerate(_arguments(computation))}
    results = {path: number for number, (path, _) in enumerate(indexed_arrays(result))}
    taken: dict[int, int | None] = {}
    for output_index, number, index in aliases:
        if not 0 <= number < len(parameters):
            raise InvalidArgument(f"cannot alias parameter {number}: there are {len(parameters)}")
        name = f"parameter {number}{f' at {braced(index)}' if index else ''}"
        given = _part(parameters[number], index, f"parameter {number}")
        if output_index is not None:
            wanted = _part(result, output_index, "the result")
            if _sizes(given) != _sizes(wanted):
                raise InvalidArgument(
                    f"cannot alias result {braced(output_index)}, {wanted}, "
                    f"with {name}, {given}: their sizes differ"
                )
        for path, _ in indexed_arrays(given):
            if (argument := arguments[number, *index, *path]) in taken:
                raise InvalidArgument(f"{name} is aliased or donated twice")
            taken[argument] = (
                None if output_index is None else results.pop((*output_index, *path), -1)
            )
            if taken[argument] == -1:
                raise InvalidArgument(f"result {braced(output_index or ())} is aliased twice")
    return computation._with_aliases(tuple((r, a) for a, r in sorted(taken.items())))


def written_aliases(computation: Computation) -> list[Alias]:
    """The inverse of `with_aliases`."""
    arguments = [path for path, _ in _arguments(computation)]
    results = [path for path, _ in indexed_arrays(computation.result_shape)]
    return [
        Alias(None if r is None else results[r], arguments[a][0], arguments[a][1:])
        for r, a in computation._aliases
    ]


def flat_aliases(computation: Computation) -> tuple[tuple[int, int], ...]:
    """`Options.aliases` for an update in place. Arrays of different types cannot share memory."""
    if not computation._aliases:
        return ()
    arguments = [shape for _, shape in _arguments(computation)]
    results = [shape for _, shape in indexed_arrays(computation.result_shape)]

    pairs = {r: a for r, a in computation._aliases if r is not None}
    pairs = {r: a for r, a in pairs.items() if _memory(results[r]) == _memory(arguments[a])}
    donors = [a for r, a in computation._aliases if r is None]
    for kind in (Shape.without_layout, _memory):  # Equal shapes are the likelier pairs.
        waiting: defaultdict[object, deque[int]] = defaultdict(deque)
        for a in sorted(set(donors) - set(pairs.values())):
            waiting[kind(arguments[a])].append(a)
        for r, shape in enumerate(results):
            if r not in pairs and waiting[kind(shape)]:
                pairs[r] = waiting[kind(shape)].popleft()
    result_slots, argument_slots = _slots(results), _slots(arguments)
    return tuple((result_slots[r], argument_slots[a]) for r, a in sorted(pairs.items()))


def _memory(array: Shape) -> object:
    return array.element_type, array.size


def _slots(arrays: Sequence[Shape]) -> list[int]:
    """In the native ABI, each array is followed by the sizes of its dynamic axes."""
    return [0, *itertools.accumulate(1 + len(x.dynamic_axes) for x in arrays)]


def _arguments(computation: Computation) -> Iterator[tuple[Dims, Shape]]:
    for number, shape in enumerate(computation.parameter_shapes):
        yield from indexed_arrays(shape, (number,))


def _sizes(shape: Shape) -> list[tuple[Dims, int]]:
    return [(path, array.nbytes) for path, array in indexed_arrays(shape)]


def _part(whole: Shape, index: Dims, name: str) -> Shape:
    shape = whole
    for position in index:
        if not shape.is_tuple or not 0 <= position < len(shape.elements):
            raise InvalidArgument(f"cannot alias {braced(index)} of {name}, which is {whole}")
        shape = shape.elements[position]
    return shape
