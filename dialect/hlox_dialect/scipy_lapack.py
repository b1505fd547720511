"""SciPy, which supplies LAPACK in this process and is imported only when a program needs it."""

from typing import Any

from hlox_dialect.errors import Unimplemented


def scipy_linalg() -> Any:
    try:
        import scipy.linalg.cython_lapack
    except ImportError:
        raise Unimplemented(
            "this decomposition needs LAPACK, which SciPy supplies: pip install 'hlox[lapack]'"
        ) from None
    return scipy.linalg
