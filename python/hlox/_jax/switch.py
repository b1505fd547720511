"""`hlox.enable` and `hlox.disable`. The rest, which imports JAX, is in backend/."""

import sys

from hlox._jax.versions import require_jax
from hlox._runtime import spare_cores  # noqa: F401 (it starts to watch the load)
from hlox._runtime.environment import contracts, flushes_denormals, is_switched_on, thread_count
from hlox_dialect.isolation import imports_uninterrupted
from hlox_lowering.options import Options
from hlox_lowering.target import host_target

#: Whether the program has called `enable` or `disable`.
_is_chosen = False


def enable(strict: bool = False, threads: int | None = None) -> None:
    """Makes hlox compile whatever JAX compiles for the CPU from now on, as JAX_PLATFORMS=hlox does.

    A module that hlox cannot compile goes to XLA with a warning. With `strict`, or HLOX_STRICT=1,
    that is an error. `threads` is as for `hlox.compile`.
    """
    global _is_chosen
    require_jax("hlox.enable")
    with imports_uninterrupted():
        from hlox._jax.backend import hook

    options = Options(
        host_target(),
        thread_count(threads),
        profile=is_switched_on("HLOX_PROFILE"),
        flush_denormals=flushes_denormals(None),
        contract=contracts(None),
    )
    hook.install(hook.Settings(bool(strict) or is_switched_on("HLOX_STRICT"), options))
    _is_chosen = True


def disable() -> None:
    """Gives compilation back to XLA. What hlox has compiled keeps running on hlox."""
    global _is_chosen
    _is_chosen = True
    if hook := sys.modules.get("hlox._jax.backend.hook"):
        hook.uninstall()


def enable_unless_chosen() -> None:
    """JAX reads JAX_PLATFORMS at its first use, which may come after the program's own choice."""
    if not _is_chosen:
        enable()
