"""The types, attributes and locations of jaxlib's MLIR, as Python values."""

import re
from typing import Any

import numpy as np
from jaxlib.mlir import ir

from hlox._importers.hlo.instruction import is_compatible
from hlox._importers.locations import frame, users_line
from hlox_dialect.element_types import ELEMENT_TYPES, S64
from hlox_dialect.errors import Location, Unimplemented
from hlox_dialect.shape import Shape

_TYPES = {type.mlir.removeprefix("!hlo.").lower(): type for type in ELEMENT_TYPES.values()}
_TYPES |= dict.fromkeys(("index", "!shape.shape", "!shape.size", "!shape.witness"), S64)
_ENUM = re.compile(r"#\w+<\w+ (\w+)>")
_FIELD = re.compile(r"(\w+) = (?:\[([-\d, ]*)\]|(-?\d+)|(\w+))")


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
