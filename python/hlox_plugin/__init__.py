"""The `jax_plugins` entry point. Every JAX program imports this, so it imports nothing of ours."""

import os
from typing import NoReturn

import jax

_NAME = "hlox"


def initialize() -> None:
    """If JAX's platforms name hlox, switches the back end on and gives JAX its CPU client."""
    platforms = (jax.config.jax_platforms or "").split(",")
    # Scripts often ask for "cpu" themselves, as numpyro.set_platform does. hlox is that too.
    if _NAME not in (*platforms, *os.environ.get("JAX_PLATFORMS", "").split(",")):
        return
    try:
        from hlox._jax.private import add_alias_of_cpu
        from hlox._jax.switch import enable_unless_chosen

        enable_unless_chosen()
        add_alias_of_cpu(_NAME)
    except Exception as error:
        _fail_on_first_use(error)
        jax.config.update("jax_platforms", _NAME)
    else:
        if _NAME in platforms and "cpu" in platforms:  # JAX would start two clients.
            renamed = ("cpu" if platform == _NAME else platform for platform in platforms)
            jax.config.update("jax_platforms", ",".join(dict.fromkeys(renamed)))


def _fail_on_first_use(error: Exception) -> None:
    """JAX only logs what `initialize` raises, but stops when a platform cannot start."""
    from jax.extend.backend import register_backend_factory

    def fail() -> NoReturn:
        raise error

    register_backend_factory(_NAME, fail)
