"""The name and the parameters of an exported C function."""

import ctypes
import re
from collections.abc import Iterator
from typing import NamedTuple

from hlox._computation import Computation
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape

_MAX_NAME_LENGTH = 200
#: The keywords of C and C++, and what the header's own includes and GCC define.
_RESERVED = re.compile(
    r"alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|co_await"
    r"|co_return|co_yield|compl|concept|const|const_cast|consteval|constexpr|constinit|continue"
    r"|decltype|default|delete|do|double|dynamic_cast|else|enum|explicit|export|extern|false|float"
    r"|for|friend|goto|if|inline|int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr"
    r"|operator|or|or_eq|private|protected|public|register|reinterpret_cast|requires|restrict"
    r"|return|short|signed|sizeof|static|static_assert|static_cast|struct|switch|template|this"
    r"|thread_local|throw|true|try|typedef|typeid|typename|typeof|typeof_unqual|union|unsigned"
    r"|using|virtual|void|volatile|while|xor|xor_eq"
    r"|main|std|linux|unix|NULL|atexit|pthread_atfork"
    r"|(u?int\w*|size|w?char\d*)_t|(U?INT|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC)\w*_(MIN|MAX|WIDTH|C)"
    r"|hlox_(main|parallel|poll|(pool|call|site)_\w+)"
)

#: What the function returns.
SUCCESS, BAD_SIZE, NO_MEMORY, CALL_FAILED = 0, 1, 2, 3


class Parameter(NamedTuple):
    """One buffer of the native ABI: an array, or the run-time size of one of its axes."""

    name: str
    is_result: bool
    array: Shape
    #: Where the array is in the computation's own signature.
    origin: str
    size_of_axis: int | None = None

    @property
    def by_value(self) -> bool:
        return self.size_of_axis is not None and not self.is_result


def parameters_of(computation: Computation) -> list[Parameter]:
    """In the order of the native ABI. The workspace comes after them."""
    arguments = [
        found
        for number, shape in enumerate(computation.parameter_shapes)
        for found in _arrays(shape, f"parameter {number}", ())
    ]
    results = list(_arrays(computation.result_shape, "the result", ()))
    parameters = []
    for is_result, arrays in ((False, arguments), (True, results)):
        for number, (array, origin) in enumerate(arrays):
            name = f"{'result' if is_result else 'arg'}{number}"
            parameters.append(Parameter(name, is_result, array, origin))
            for axis in array.dynamic_axes:
                parameters.append(Parameter(f"{name}_size{axis}", is_result, array, origin, axis))
    return parameters


def check_name(name: str) -> None:
    """The name becomes a symbol, a macro's prefix and part of file names."""
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)):
        raise InvalidArgument(
            f"the name {name!r} is not a C identifier: use a letter, then letters, digits and _"
        )
    if len(name) > _MAX_NAME_LENGTH:
        raise InvalidArgument(f"a name is limited to {_MAX_NAME_LENGTH} characters")
    if _RESERVED.fullmatch(name):
        raise InvalidArgument(f"the name {name!r} is reserved in C, C++ or the library")
    if _is_in_c_library(name):
        raise InvalidArgument(f"the name {name!r} would replace the C library's own {name}")


def _is_in_c_library(name: str) -> bool:
    try:
        ctypes.CDLL("libm.so.6")[name]  # The search goes on into libc.
    except (AttributeError, OSError):
        return False
    return True


def _arrays(shape: Shape, whole: str, index: tuple[int, ...]) -> Iterator[tuple[Shape, str]]:
    if shape.is_tuple:
        for position, element in enumerate(shape.elements):
            yield from _arrays(element, whole, (*index, position))
    elif shape.is_array:
        yield shape, f"{whole}, element {{{','.join(map(str, index))}}}" if index else whole
