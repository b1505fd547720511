"""The types, attributes, constants and locations of jaxlib's MLIR, as Python values."""

import io
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxlib.mlir import ir
from numpy.typing import NDArray

from hlox._importers.hlo.instruction import is_compatible
from hlox._importers.locations import frame, users_line
from hlox_dialect.aligned import frozen_copies
from hlox_dialect.element_types import ELEMENT_TYPES, S64, ElementType
from hlox_dialect.errors import Location, Unimplemented
from hlox_dialect.shape import Shape

_TYPES = {type.mlir.removeprefix("!hlo.").lower(): type for type in ELEMENT_TYPES.values()}
_TYPES |= dict.fromkeys(("index", "!shape.shape", "!shape.size", "!shape.witness"), S64)
_ENUM = re.compile(r"#\w+<\w+ (\w+)>")
_FIELD = re.compile(r"(\w+) = (?:\[([-\d, ]*)\]|(-?\d+)|(\w+))")
#: A closed-over array with more elements is searched for being one value throughout.
_LARGE_CONSTANT = 256


def is_symbolic(type: Any) -> bool:
    """Whether a size is neither known nor bounded."""
    return bool(re.search(r"(?:tensor|memref)<[\dx]*[?*](?!.*#stablehlo\.)|!shape\.", str(type)))


def shape_of(type: Any) -> Shape:
    """A symbolic size comes out as 0. A scalar or a buffer is an array like any other."""
    if isinstance(type, ir.TupleType):
        return Shape.tuple_of(shape_of(type.get_type(i)) for i in range(type.num_types))
    is_shaped = isinstance(type, ir.ShapedType)
    name = str(type.element_type if is_shaped else type)
    if name == "!stablehlo.token":
        return Shape.token()
    dims = type.shape if is_shaped and type.has_rank else []
    encoding = str(getattr(type, "encoding", None) or "")
    if name.lower() not in _TYPES or (encoding and not encoding.startswith("#stablehlo.")):
        raise Unimplemented(f"the type {type} is not supported")
    written = re.findall(r"\d+|\?", encoding)
    bounds = {axis: int(bound) for axis, bound in enumerate(written) if bound != "?"}
    sizes = [bounds.get(axis, max(size, 0)) for axis, size in enumerate(dims)]
    return Shape.array(_TYPES[name.lower()], sizes, dynamic_axes=tuple(bounds))


def has_room_for(type: Any, shape: Shape) -> bool:
    if not is_symbolic(type):
        return is_compatible(shape_of(type), shape)
    if not isinstance(type, ir.ShapedType):
        return True
    dims = type.shape if type.has_rank else shape.dims
    return (
        shape.is_array
        and (shape.element_type, shape.rank) == (shape_of(type).element_type, len(dims))
        and all(written < 0 or written == n for written, n in zip(dims, shape.dims, strict=True))
    )


def python_value(attribute: Any) -> Any:
    """An enum gives its word, and an attribute with fields a dict. What is left stays as it is."""
    if isinstance(attribute, ir.DenseI64ArrayAttr | ir.DenseI32ArrayAttr | ir.DenseBoolArrayAttr):
        return tuple(attribute)
    if isinstance(attribute, ir.IntegerAttr | ir.BoolAttr | ir.FloatAttr | ir.FlatSymbolRefAttr):
        return attribute.value
    if isinstance(attribute, ir.StringAttr):
        return attribute.value_bytes.decode(errors="surrogateescape")
    if isinstance(attribute, ir.DenseIntElementsAttr):
        return np.array(attribute).tolist()
    if isinstance(attribute, ir.ArrayAttr):
        return tuple(map(python_value, attribute))
    if isinstance(attribute, ir.DictAttr):
        return attribute
    if enum := _ENUM.fullmatch(text := str(attribute)):
        return enum[1]
    if text.startswith("#stablehlo.conv<"):
        return re.sub(r"[][, ]", "", text.partition("<")[2][:-1].replace("x", "_"))
    return {
        key: int(number) if number else word or tuple(map(int, re.findall(r"-?\d+", numbers)))
        for key, numbers, number, word in _FIELD.findall(text)
    }


def dense_array(attribute: Any, shape: Shape) -> NDArray[Any]:
    """The elements where they lie, or only one if they are all alike."""
    if not isinstance(attribute, ir.DenseElementsAttr):  # A scalar of `arith`.
        return np.array(attribute.value).astype(shape.element_type.dtype)
    dims = () if attribute.is_splat else shape.dims
    try:
        array = np.asarray(memoryview(attribute))
    except (BufferError, TypeError, ValueError):  # Only the types that Python knows are shared.
        return _stored_elements(attribute, shape.element_type, math.prod(dims)).reshape(dims)
    return (array if dims or not array.size else array.flat[:1].reshape(())).view(
        shape.element_type.dtype
    )


def complex_array(op: str, shape: Shape) -> NDArray[Any]:
    """The bindings cannot wrap dense complex values, so they are read again as pairs of reals."""
    text = op.partition("dense<")[2].partition(">")[0]
    type = shape.element_type
    if text.startswith('"'):
        return np.frombuffer(bytes.fromhex(text[3:-1]), type.dtype).reshape(shape.dims)
    dims = () if text.startswith("(") else shape.dims
    pairs = f"tensor<{'x'.join(map(str, (*dims, 2, type.real.mlir)))}>"
    text = text.replace("(", "[").replace(")", "]")
    parts = np.array(ir.Attribute.parse(f"dense<{text}> : {pairs}"), order="C")
    return parts.view(type.dtype).reshape(dims)


def _stored_elements(attribute: Any, type: ElementType, count: int) -> NDArray[Any]:
    """Bytecode holds the elements as they are, after their length in bytes."""
    holder, file = ir.Module.create(), io.BytesIO()
    holder.operation.attributes["hlox.value"] = attribute
    holder.operation.write_bytecode(file)
    code, size, tensor = file.getvalue(), count * type.itemsize, attribute.type
    # Seven bits to a byte. The first byte has a trailing zero bit for each byte that follows.
    width = -(-size.bit_length() // 7)
    length = ((size << 1 | 1) << width - 1).to_bytes(width, "little")
    for start in re.finditer(b"(?=%b)" % re.escape(length), code[: len(code) - size + width]):
        data = np.frombuffer(code, f"u{type.itemsize}", count, start.end() + width)
        # Another number may look like the length, so MLIR is asked whether these are its bytes.
        guess = ir.DenseElementsAttr.get(data, type=tensor.element_type, shape=tensor.shape)
        if guess == attribute:
            return (data & (1 << type.bits) - 1 if type.bits < 8 else data).view(type.dtype)
    raise Unimplemented(f"cannot read a constant of type {tensor}")


def held_together(arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
    """Frozen copies. An axis along which an array only repeats itself has one element."""
    return frozen_copies([_without_repeats(x) for x in arrays])


def _without_repeats(array: NDArray[Any]) -> NDArray[Any]:
    array = array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]
    if array.size <= _LARGE_CONSTANT:
        return array
    first = array[(slice(1),) * array.ndim]
    parts = (array.flat[:_LARGE_CONSTANT], array)  # The start settles it for most.
    return first if all(x.tobytes() == first.tobytes() * x.size for x in parts) else array


def name_of(argument: Any) -> str:
    """As XLA spells it in HLO. Exports name their buffers by it."""
    place = ir.Location.from_attr(argument.location.attr)
    name = place.name_str if isinstance(place, ir.NameLoc) else ""
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', name) or f'Arg_{argument.arg_number}'}.1"


class Places(dict[Any, Location | None]):
    """Finds the user's line in a location. Ops share most of their stacks, so it keeps each."""

    def __init__(self, filename: str) -> None:
        self._filename = filename

    def of(self, location: Any) -> Location | None:
        frames = []  # Not by recursion, as a stack may be as deep as Python's own.
        while (key := location.attr) not in self:
            if isinstance(location, ir.CallSiteLoc):
                if type(inner := self.of(location.callee)) is Location:
                    self[key] = inner
                else:
                    frames.append((key, inner))
                    location = location.caller
            elif isinstance(location, ir.NameLoc):
                self[key] = self.of(location.child_loc)
            elif isinstance(location, ir.FusedLoc):
                self[key] = next(filter(None, map(self.of, location.locations)), None)
            elif isinstance(location, ir.FileLineColLoc):
                file, *at = location.filename, location.start_line, location.start_col
                # MLIR calls the text that it was given `-`.
                self[key] = Location(self._filename, *at) if file == "-" else frame(file, *at)
            else:
                self[key] = None
        place = self[key]
        for key, inner in reversed(frames):
            place = self[key] = users_line(inner, place)
        return place
