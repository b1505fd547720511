"""Users' passes, and the computation that they make of another.

They run in every compilation, and what they leave is compiled as any program is. So the cache, a
pickle and an export hold their effect, and need to know nothing of the passes themselves.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from hlox_dialect.errors import InvalidArgument
from hlox_dialect.isolation import isolated

if TYPE_CHECKING:
    pass

Registered = TypeVar("Registered", bound=Callable[..., object])


def register_pass(name: str) -> Callable[[Registered], Registered]:
    """Names a function that changes an `ir.Module` in place, for `compile` and `xla-opt`.

    A later pass of the same name replaces it.
    """
    if not isinstance(name, str):
        raise InvalidArgument('register_pass takes a name, as in @hlox.register_pass("my-pass")')

    @isolated
    def register(function: Registered) -> Registered:
        from hlox_lowering.outside_passes import add_users_pass

        if not callable(function):
            raise InvalidArgument(f"the pass {name} must be a function, got {function!r:.80}")
        add_users_pass(name, function)
        return function

    return register
