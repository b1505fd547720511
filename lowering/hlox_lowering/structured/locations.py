"""A statement's sources as an MLIR location: a name for each op, around its place, all fused."""

from functools import lru_cache
from typing import TYPE_CHECKING

from hlox_lowering.report import Source, Sources
from hlox_lowering.scalar.pool import memoized
from hlox_lowering.structured.writer import quoted

if TYPE_CHECKING:
    from mlir import ir


def location_text(sources: Sources) -> str:
    """What follows an op."""
    return f"loc(fused[{', '.join(map(_named_place, sources))}])"


@lru_cache(maxsize=4096)
def _named_place(source: Source) -> str:
    label, at = quoted(source.label), source.location
    return f"{label}({quoted(at.file)}:{at.line}:{at.column})" if at else label


def labels_text(sources: Sources) -> str:
    """The attribute `hlox.source`, which says what an op computes where no locations are shown."""
    return quoted("; ".join(dict.fromkeys(source.label for source in sources)))


@memoized
def _source_at(place: "ir.Attribute") -> Source:
    from mlir import ir

    from hlox_dialect.mlir_text.parser import read_location

    location, label = read_location(ir.Location.from_attr(place, place.context), "-")
    return Source(label, location)


def read_sources(op: "ir.Operation") -> Sources:
    whole = op.location
    parts = whole.locations if whole.is_a_fused() else [whole]
    if sources := tuple(x for part in parts if (x := _source_at(part.attr)).label):
        return sources
    labels = op.attributes["hlox.source"].value.split("; ")
    return tuple(Source(label, None) for label in labels if label)
