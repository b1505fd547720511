"""Comparators for `ops.sort`. Floats compare in the total order."""

from collections.abc import Sequence

from hlox import ops
from hlox._builder.builder import Op, TypeLike, operation, several
from hlox._builder.callees import traced
from hlox._computation import Computation
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape

__all__ = ["scalar_comparison_computation", "scalar_gt_computation", "scalar_lt_computation"]


@operation
def scalar_comparison_computation(
    types: Sequence[TypeLike], directions: Sequence[str | None]
) -> Computation:
    """Compares by the first operand with a direction ("LT" or "GT"), then ties by the next."""
    types, directions = several(types), several(directions)
    keys = [(i, direction) for i, direction in enumerate(directions) if direction is not None]
    if not keys or len(directions) > len(types):
        raise InvalidArgument(f"needs 1 to {len(types)} directions, got {list(directions)}")

    def compare(*xs: Op) -> Op:
        def by(key: int, direction: str) -> Op:
            return ops.compare(xs[2 * key], xs[2 * key + 1], direction, total_order=True)

        result = by(*keys[-1])
        for key, direction in reversed(keys[:-1]):
            result = by(key, direction) | (by(key, "EQ") & result)
        return result

    return traced("compare", compare, [Shape.array(type) for type in types for _ in range(2)])


@operation
def scalar_lt_computation(types: Sequence[TypeLike]) -> Computation:
    """Sorts operands of these types so that the first ascends."""
    return scalar_comparison_computation(types, ["LT"])


@operation
def scalar_gt_computation(types: Sequence[TypeLike]) -> Computation:
    """Sorts operands of these types so that the first descends."""
    return scalar_comparison_computation(types, ["GT"])
