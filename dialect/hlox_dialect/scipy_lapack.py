"""SciPy, which supplies LAPACK in this process and is imported only when a program needs it."""

import sys
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from typing import Any

from hlox_dialect.errors import Unimplemented

_LINALG, _LAPACK = "scipy.linalg", "scipy.linalg.cython_lapack"


def scipy_linalg() -> Any:
    return _imported(_LINALG)


@cache
def cython_lapack() -> Any:
    """The extension with LAPACK's routines. The package around it takes ten times as long."""
    folders = [f"{folder}/linalg" for folder in _imported("scipy").__path__]
    spec = None if _LINALG in sys.modules else PathFinder.find_spec(_LAPACK, folders)
    if spec is None or spec.loader is None:
        return _imported(_LAPACK)
    extension = module_from_spec(spec)
    spec.loader.exec_module(extension)
    if _LINALG not in sys.modules:  # A later import must go the whole way, and tell the package.
        sys.modules.pop(_LAPACK, None)
    return extension


def _imported(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise Unimplemented(
            "this decomposition needs LAPACK, which SciPy supplies: pip install scipy"
        ) from None
