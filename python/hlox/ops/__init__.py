"""The ops of XlaBuilder, in snake case. Each checks its operands and returns an `hlox.Op`.

Where an op takes a computation, a Python function of ops will do.
"""

# A definition is its own export: star imports spare us a second list of every op.
# ruff: noqa: F403
from hlox.ops import _operators  # noqa: F401 (it gives Op its operators)
from hlox.ops._calls import *
from hlox.ops._control import *
from hlox.ops._decompositions import *
from hlox.ops._elementwise import *
from hlox.ops._indexing import *
from hlox.ops._linear_algebra import *
from hlox.ops._movement import *
from hlox.ops._reductions import *
from hlox.ops._sources import *
from hlox.ops._windows import *


def _publish() -> list[str]:
    """Names each op after its variable, and drops the helpers that came in beside them."""
    names = [name for name in globals() if not name.startswith("_")]
    for name in names:
        value = globals()[name]
        if hasattr(value, "__wrapped__") and value.__module__.startswith(f"{__name__}."):
            value.__name__ = value.__qualname__ = name
            value.__module__ = __name__
        else:
            del globals()[name]
    return sorted(name for name in names if name in globals())


globals()["__all__"] = _publish()
