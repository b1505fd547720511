"""`hlox.jit`. The rest, which imports JAX, is in jitted.py."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from hlox._jax.versions import require_jax
from hlox_dialect.isolation import imports_uninterrupted


def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    static_argnums: int | Iterable[int] | None = None,
    static_argnames: str | Iterable[str] | None = None,
    **options: Any,
) -> Any:
    """Like `jax.jit`: JAX traces `function` once for each signature, and hlox compiles the trace.

    Results are NumPy arrays. `options` are those of `hlox.compile`. Without a function, this
    returns a decorator.
    """
    if function is None:
        return partial(
            jit, static_argnums=static_argnums, static_argnames=static_argnames, **options
        )
    require_jax("hlox.jit")
    with imports_uninterrupted():
        from hlox._jax.jitted import Jitted

    return Jitted(function, static_argnums, static_argnames, options)
