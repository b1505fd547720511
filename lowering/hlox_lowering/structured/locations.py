"""A statement's sources as an MLIR location: a name for each op, around its place, all fused."""

from functools import lru_cache
from typing import TYPE_CHECKING

from hlox_lowering.report import Source, Sources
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


def read_sources(op: "ir.Operation") -> Sources:
    from hlox_dialect.mlir_text.parser import read_location

    whole = op.location
    parts = whole.locations if whole.is_a_fused() else [whole]
    found = (read_location(part, "-") for part in parts)
    if sources := tuple(Source(label, at) for at, label in found if label):
        return sources
    labels = op.attributes["hlox.source"].value.split("; ")
    return tuple(Source(label, None) for label in labels if label)
