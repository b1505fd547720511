"""XLA's builder libraries, made of `hlox.ops`. Each function is also here by its own name."""

# ruff: noqa: F403
from hlox.lib.arithmetic import *
from hlox.lib.comparators import *
from hlox.lib.constants import *
from hlox.lib.decompositions import *
from hlox.lib.incomplete import *
from hlox.lib.loops import *
from hlox.lib.math import *
from hlox.lib.matrix import *
from hlox.lib.pooling import *
from hlox.lib.prng import *
from hlox.lib.slicing import *
from hlox.lib.solves import *
from hlox.lib.sorting import *
from hlox.lib.special import *

globals()["__all__"] = sorted(name for name, x in globals().items() if hasattr(x, "__wrapped__"))
