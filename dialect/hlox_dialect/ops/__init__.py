"""The `hlo` ops, each declared once with its shape rule."""

# A declaration is its own export: star imports spare us a second list of every op.
# ruff: noqa: F403
from hlox_dialect.ops.attributes import *
from hlox_dialect.ops.calls import *
from hlox_dialect.ops.control import *
from hlox_dialect.ops.decompositions import *
from hlox_dialect.ops.elementwise import *
from hlox_dialect.ops.indexing import *
from hlox_dialect.ops.linear_algebra import *
from hlox_dialect.ops.matrix_routines import *
from hlox_dialect.ops.movement import *
from hlox_dialect.ops.reductions import *
from hlox_dialect.ops.sources import *
from hlox_dialect.ops.windows import *
