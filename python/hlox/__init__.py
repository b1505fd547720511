"""An XLA-style tensor compiler for CPUs."""

import typing as _typing
from importlib import import_module as _import_module

from hlox import _moved_modules  # noqa: F401 (it registers modules)
from hlox_dialect.isolation import imports_uninterrupted as _imports_uninterrupted

if _typing.TYPE_CHECKING:
    from hlox import dialect, lib, ops, testing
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

#: Each name is imported when first used, so that a program pays only for those that it needs.
_SUBMODULES = ("dialect", "lib", "onnx", "ops", "testing")
_HOMES = {
    "hlox._builder.builder": ("Builder", "Op"),
    "hlox._computation": ("Computation",),
    "hlox._export.library": ("export",),
    "hlox._importers.load": ("load",),
    "hlox._jax.jit": ("jit",),
    "hlox._jax.switch": ("disable", "enable"),
    "hlox._literal.literal": ("Literal",),
    "hlox._mlir.passes": ("register_pass",),
    "hlox._runtime.buffer": ("Buffer",),
    "hlox._runtime.callouts": ("register_custom_call",),
    "hlox._runtime.constant_pool": ("ConstantPool",),
    "hlox._runtime.executable": ("Executable", "compile"),
    "hlox_dialect.element_types": ("ElementType",),
    "hlox_dialect.errors": (
        "Error", "InvalidArgument", "Remark", "ResourceExhausted", "Unimplemented",
    ),
    "hlox_dialect.shape": ("Shape",),
}  # fmt: skip


def _import(name: str) -> _typing.Any:
    home = next((module for module, names in _HOMES.items() if name in names), None)
    if home is None and name not in _SUBMODULES:
        raise AttributeError(f"module 'hlox' has no attribute {name!r}")
    with _imports_uninterrupted():
        if home is None:
            return _import_module(f"hlox.{name}")
        if home == "hlox._builder.builder":
            _import_module("hlox.ops")  # It gives Op its operators.
        return globals().setdefault(name, getattr(_import_module(home), name))


if not _typing.TYPE_CHECKING:  # Else a misspelt name would pass.
    __getattr__ = _import


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
