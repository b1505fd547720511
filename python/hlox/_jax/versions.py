"""Which JAX hlox works with."""

import re
from importlib.util import find_spec

from hlox_dialect.errors import Unimplemented

OLDEST, NEWEST_TESTED = "0.10.2", "0.12.2"


def require_jax(purpose: str) -> None:
    """Comes before any import of ours that an older JAX would break."""
    if find_spec("jaxlib") is None or find_spec("jax") is None:
        raise Unimplemented(
            f"{purpose} needs JAX, which the extra hlox[jax] brings; or run: pip install jax"
        )
    import jax

    if _numbers(jax.__version__) < _numbers(OLDEST):
        raise Unimplemented(
            f"{purpose} needs JAX {OLDEST} or later, and this is {jax.__version__}; "
            "run: pip install --upgrade jax"
        )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
