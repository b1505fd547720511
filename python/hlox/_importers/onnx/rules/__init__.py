"""The rules, by family. Importing this registers them all."""

from hlox._importers.onnx.rules import (  # noqa: F401
    attention,
    casts,
    control,
    detection,
    elementwise,
    fused,
    indexing,
    movement,
    networks,
    quantized,
    recurrent,
    reductions,
    resizing,
    signals,
    sources,
    windows,
)
