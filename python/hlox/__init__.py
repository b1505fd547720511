"""An XLA-style tensor compiler for CPUs."""

from hlox import _moved_modules, dialect, lib, ops, testing  # noqa: F401 (it registers modules)
from hlox._builder.builder import Builder, Op
from hlox._computation import Computation
from hlox._export.library import export
from hlox._importers.load import load
from hlox._jax.jit import jit
from hlox._jax.switch import disable, enable
from hlox._literal.literal import Literal
from hlox._mlir.passes import register_pass
from hlox._runtime.buffer import Buffer
from hlox._runtime.callouts import register_custom_call
from hlox._runtime.constant_pool import ConstantPool
from hlox._runtime.executable import Executable, compile
from hlox_dialect.element_types import ElementType
from hlox_dialect.errors import Error, InvalidArgument, Remark, ResourceExhausted, Unimplemented
from hlox_dialect.shape import Shape

__all__ = [
    "Buffer",
    "Builder",
    "Computation",
    "ConstantPool",
    "ElementType",
    "Error",
    "Executable",
    "InvalidArgument",
    "Literal",
    "Op",
    "Remark",
    "ResourceExhausted",
    "Shape",
    "Unimplemented",
    "compile",
    "dialect",
    "disable",
    "enable",
    "export",
    "jit",
    "lib",
    "load",
    "ops",
    "register_custom_call",
    "register_pass",
    "testing",
]
