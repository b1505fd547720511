"""The rules, by family. Importing a file registers its rules."""

from hlox._importers.torch.rules import (  # noqa: F401
    control,
    convolution,
    elementwise,
    factorizations,
    fourier,
    indexing,
    movement,
    networks,
    ordering,
    pooling,
    products,
    random,
    reductions,
    sampling,
    scalars,
    special,
    transformers,
)
