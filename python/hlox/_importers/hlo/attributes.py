"""The spelling of attribute values in HLO text, in both directions."""

import re
from collections.abc import Iterable

from hlox._importers.hlo.scanner import excerpt
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.shape import Dims, braced

_INTEGER = re.compile(r"\s*+-?[0-9]{1,19}\s*+")
_RANGE = re.compile(r"\[([^\[\]]*+)\]")
_LABELS = re.compile(r"([bf0-9]++)_([io0-9]++)->([bf0-9]++)")
_LABEL_LETTERS = ("bf", "oi", "bf")


def _malformed(text: str, example: str) -> InvalidArgument:
    return InvalidArgument(f"is {excerpt(text)}, but should look like {example}")


def _inside_braces(text: str, example: str) -> str:
    if not text.startswith("{"):
        raise _malformed(text, example)
    return text[1:-1].strip()


def parse_integer(text: str) -> int:
    if not _INTEGER.fullmatch(text) or not -(1 << 63) <= int(text) < 1 << 63:
        raise InvalidArgument(f"has {excerpt(text)} where a 64-bit integer should be")
    return int(text)


def parse_float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise _malformed(text, "0.001") from None


def parse_boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise _malformed(text, "true or false")
    return text.lower() == "true"


def parse_dims(text: str) -> Dims:
    inside = _inside_braces(text, "{0,1}")
    return tuple(map(parse_integer, inside.split(","))) if inside else ()


def parse_one_dimension(text: str) -> int:
    dims = parse_dims(text)
    if len(dims) != 1:
        raise _malformed(text, "{0}")
    return dims[0]


def _columns(rows: Iterable[str], separator: str, third: int, example: str) -> list[Dims]:
    """The three columns of rows that hold two or three integers."""
    table = []
    for row in rows:
        numbers = list(map(parse_integer, row.split(separator)))
        if len(numbers) not in (2, 3):
            raise _malformed(row, example)
        table.append([*numbers, third])
    return [tuple(row[column] for row in table) for column in range(3)]


def parse_slice(text: str) -> list[Dims]:
    """Starts, limits and strides."""
    example = "{[0:3], [1:6:2]}"
    if _RANGE.sub("", _inside_braces(text, example)).replace(",", "").strip():
        raise _malformed(text, example)
    return _columns(_RANGE.findall(text), ":", 1, example)


def parse_padding(text: str) -> list[Dims]:
    """Low, high and interior padding."""
    return _columns(text.split("x") if text else [], "_", 0, "1_2x0_-1_3")


def parse_window(text: str) -> Window:
    example = "{size=3x3 stride=2x1 pad=1_1x0_2}"
    fields = dict(field.partition("=")[::2] for field in _inside_braces(text, example).split())
    size = tuple(map(parse_integer, fields.pop("size").split("x"))) if "size" in fields else ()

    def per_axis(key: str, default: int) -> Dims:
        if key not in fields:
            return (default,) * len(size)
        return tuple(map(parse_integer, fields.pop(key).split("x")))

    low, high, _ = parse_padding(fields.pop("pad", "x".join(["0_0"] * len(size))))
    window = Window(
        size,
        per_axis("stride", 1),
        low,
        high,
        per_axis("lhs_dilate", 1),
        per_axis("rhs_dilate", 1),
        per_axis("rhs_reversal", 0),
    )
    if fields or any(len(field) != len(size) for field in window):
        raise _malformed(text, example)
    return window


def parse_dim_labels(text: str) -> ConvDims:
    match = _LABELS.fullmatch(text)
    if match:
        orders = [letters + "0123456789"[: len(match[1]) - 2] for letters in _LABEL_LETTERS]
        pairs = list(zip(match.groups(), orders, strict=True))
        if all(sorted(labels) == sorted(order) for labels, order in pairs):
            return ConvDims(*(tuple(map(labels.index, order)) for labels, order in pairs))
    raise _malformed(text, "b01f_01io->b01f")


def print_slice(starts: Dims, limits: Dims, strides: Dims) -> str:
    return braced(f"[{a}:{b}:{c}]" for a, b, c in zip(starts, limits, strides, strict=True))


def print_padding(*columns: Dims) -> str:
    return "x".join("_".join(map(str, row)) for row in zip(*columns, strict=True))


def print_window(window: Window) -> str:
    if not window.size:
        return "{}"
    fields = [f"size={print_padding(window.size)}"]
    if any(window.pad_low + window.pad_high):
        fields.append(f"pad={print_padding(window.pad_low, window.pad_high)}")
    for key, default in ("stride", 1), ("lhs_dilate", 1), ("rhs_dilate", 1), ("rhs_reversal", 0):
        values = tuple(map(int, getattr(window, key)))
        if set(values) != {default}:
            fields.append(f"{key}={print_padding(values)}")
    return f"{{{' '.join(fields)}}}"


def print_dim_labels(dims: ConvDims) -> str:
    input, kernel, output = (
        "".join(f"{letters}0123456789"[axes.index(axis)] for axis in range(len(axes)))
        for axes, letters in zip(dims, _LABEL_LETTERS, strict=True)
    )
    return f"{input}_{kernel}->{output}"
