"""Modules that released pickles name, and that have since moved."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_MOVES = {
    "hlox._constant_pool": "hlox._runtime.constant_pool",
    "hlox._executable": "hlox._runtime.executable",
    "hlox._jit": "hlox._jax.jit",
    "hlox._jitted": "hlox._jax.jitted",
    "hlox._load": "hlox._importers.load",
}


class _MovedModule(ModuleType):
    """Imports the new module only when a name is asked for, since some of them import JAX."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Tools ask every loaded module for `__file__` and the like.
            raise AttributeError(name)
        return getattr(import_module(_MOVES[self.__name__]), name)


sys.modules.update({name: _MovedModule(name) for name in _MOVES})
