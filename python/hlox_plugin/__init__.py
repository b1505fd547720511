"""The `jax_plugins` entry point. Every JAX program imports this, so it imports nothing of ours."""

from typing import NoReturn

import jax

_NAME = "hlox"


def initialize() -> None:
    """If JAX's platforms name hlox, switches the back end on and asks JAX for its CPU client."""
    platforms = (jax.config.jax_platforms or "").split(",")
    if _NAME not in platforms:
        return
    try:
        import hlox

        hlox.enable()
    except Exception as error:
        _fail_on_first_use(error)
    else:
        renamed = ("cpu" if platform == _NAME else platform for platform in platforms)
        jax.config.update("jax_platforms", ",".join(dict.fromkeys(renamed)))


def _fail_on_first_use(error: Exception) -> None:
    """JAX only logs what `initialize` raises, but stops when a platform cannot start."""
    from jax.extend.backend import register_backend_factory

    def fail() -> NoReturn:
        raise error

    register_backend_factory(_NAME, fail)
