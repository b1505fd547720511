"""The parameters of an exported C function."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hlox._computation import Computation
from hlox._export.names import Path, flat_name, path_of
from hlox_dialect.shape import Dims, Shape, braced, indexed_arrays


class Parameter(NamedTuple):
    """One buffer of the native ABI: an array, or the run-time size of one of its axes."""

    #: Its place in the struct of arguments or of results.
    path: Path
    name: str
    is_result: bool
    array: Shape
    #: Where the array is in the computation's own signature.
    origin: str
    size_of_axis: int | None = None

    @property
    def by_value(self) -> bool:
        return self.size_of_axis is not None and not self.is_result

    @property
    def bytes(self) -> int:
        return self.array.nbytes if self.size_of_axis is None else 4


def parameters_of(computation: Computation, function: str, taken: set[str]) -> list[Parameter]:
    """In the order of the native ABI. The workspace comes after them.

    `taken` collects the prefixes of the header's macros, so that no two arrays share one.
    """
    parameters = []
    for is_result, arrays in ((False, _arguments(computation)), (True, _results(computation))):
        namer = _Namer(function, taken, "result" if is_result else "arg")
        for number, (wanted, array, origin) in enumerate(arrays):
            (path, name), *sizes = namer.choose(wanted, number, array.dynamic_axes)
            parameters.append(Parameter(path, name, is_result, array, origin))
            for axis, (path, name) in zip(array.dynamic_axes, sizes, strict=True):
                parameters.append(Parameter(path, name, is_result, array, origin, axis))
    return parameters


class _Namer:
    """Gives each array the user's name if that is free, and else a numbered one."""

    def __init__(self, function: str, taken: set[str], kind: str) -> None:
        self._function, self._taken, self._kind = function, taken, kind
        self._leaves: set[Path] = set()
        self._branches: set[Path] = set()

    def choose(self, wanted: Path, number: int, axes: Sequence[int]) -> list[tuple[Path, str]]:
        """The path and the name of the array, and then of each of its sizes."""
        own = [(wanted, flat_name(wanted)), (wanted, flat_name((self._kind, *wanted)))]
        numbered = (f"{self._kind}{number}{'x' * count}" for count in itertools.count())
        for path, name in itertools.chain(own if wanted else [], (((x,), x) for x in numbered)):
            last = flat_name(path[-1:])
            group = [(path, name)]
            group += [((*path[:-1], f"{last}_size{axis}"), f"{name}_size{axis}") for axis in axes]
            if all(self._is_free(*member) for member in group):
                break
        for path, name in group:
            self._taken.add(f"{self._function}_{name}".upper())
            self._leaves.add(_members(path))
            self._branches.update(_prefixes(_members(path)))
        return group

    def _is_free(self, path: Path, name: str) -> bool:
        return (
            f"{self._function}_{name}".upper() not in self._taken
            and _members(path) not in self._branches
            and self._leaves.isdisjoint(_prefixes(_members(path)))
        )


def _members(path: Path) -> Path:
    return tuple(flat_name((step,)) for step in path)


def _prefixes(path: Path) -> list[Path]:
    return [path[: length + 1] for length in range(len(path))]


def _arguments(computation: Computation) -> Iterator[tuple[Path, Shape, str]]:
    nodes = computation._function.parameters
    for number, (node, shape) in enumerate(zip(nodes, computation.parameter_shapes, strict=True)):
        path = path_of(node.name)
        for index, array in indexed_arrays(shape):
            yield path and (*path, *index), array, _origin(f"parameter {number}", index)


def _results(computation: Computation) -> Iterator[tuple[Path, Shape, str]]:
    names = computation._result_names
    for index, array in indexed_arrays(computation.result_shape):
        position = index[0] if index else 0
        # JAX calls the whole `result`, and that alone is no name.
        path = path_of(names[position])[1:] if position < len(names) and len(index) < 2 else ()
        if path and isinstance(path[0], int):
            path = (f"result{path[0]}", *path[1:])
        yield path, array, _origin("the result", index)


def _origin(whole: str, index: Dims) -> str:
    return f"{whole}, element {braced(index)}" if index else whole
