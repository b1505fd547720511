"""While loops over several values. A body sees only its arguments: pass in all that it needs."""

from collections.abc import Callable, Sequence
from typing import Any

from hlox import ops
from hlox._builder.builder import Op, TypeLike, as_op, builder_of, operation, several
from hlox_dialect.element_types import element_type

__all__ = ["for_each_index", "while_loop"]


def _values(result: Any, count: int) -> list[Any]:
    is_packed = isinstance(result, Op) and result.shape.is_tuple and count != 1
    return list(result) if is_packed else several(result)


@operation
def while_loop(
    condition: Callable[..., Op], body: Callable[..., Any], initial_values: Sequence[Any]
) -> Op:
    """Repeats `values = body(*values)` while `condition(*values)`. Gives a tuple of the values."""
    values = several(initial_values)
    return ops.while_(
        lambda state: condition(*state), lambda state: _values(body(*state), len(values)), values
    )


@operation
def for_each_index(
    count: int | Op,
    body: Callable[..., Any],
    initial_values: Sequence[Any],
    index_type: TypeLike = "s32",
) -> Op:
    """Runs `values = body(i, *values)` for i from 0 up to count. Gives a tuple of the values."""
    values = several(initial_values)
    builder = builder_of(count, values)
    limit = as_op(builder, count, element_type(index_type))
    # A fixed count stays out of the state, so that the compiler sees the number of trips.
    carried = [limit] if isinstance(count, Op) else []
    first = 1 + len(carried)

    def step(i: Op, *state: Op) -> list[Any]:
        results = _values(body(i, *state[len(carried) :]), len(values))
        return [i + 1, *state[: len(carried)], *results]

    start = [builder.constant(0, limit.shape.element_type), *carried, *values]
    last = while_loop(lambda i, *state: i < (state[0] if carried else count), step, start)
    return ops.tuple(list(last)[first:], builder)
