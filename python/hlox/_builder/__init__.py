"""What `hlox.ops` and `hlox.lib` stand on: the builder, its handles, broadcasting and callees."""

# Released pickles name these two by this module.
from hlox._builder.builder import Builder, Op

__all__ = ["Builder", "Op"]
