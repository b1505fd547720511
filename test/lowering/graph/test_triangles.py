"""Square products of which one triangle is masked, or is the mirror image of the other."""

import jax.numpy as jnp
import pytest
from jax import lax

from compiling import checked, traced, whole_numbers
from graph_passes import core_form
from hlox_dialect.graph import reachable

SIZE = 389


def below(strict=False):
    rows, columns = (lax.broadcasted_iota("int32", (SIZE, SIZE), axis) for axis in (0, 1))
    return columns < rows if strict else rows >= columns


def share_computed(function):
    arguments = whole_numbers(f"f32[{SIZE},{SIZE}]", f"f32[{SIZE},{SIZE}]")
    checked(function, *arguments)
    callees = reachable(core_form(traced(function, *arguments)._function))
    return sum(x.shape.size for f in callees for x in f.nodes if x.op == "dot") / SIZE**2


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x.T @ x,
        lambda x, y: x @ x.T + y,
        lambda x, y: jnp.tril(x @ y),
        lambda x, y: jnp.tril(x @ y, -1),
        lambda x, y: jnp.triu(x @ y, 1),
        lambda x, y: jnp.triu(x.T @ y.T),
        lambda x, y: jnp.tril((x @ y + x).T * y),
        lambda x, y: jnp.where(below(), y, x @ y),
        lambda x, y: jnp.where(below(strict=True), y, x @ y),
        lambda x, y: jnp.where(below(strict=True), x @ y, y),
        lambda x, y: lax.fori_loop(0, 2, lambda _, x: x.T @ x % 3, x),
    ],
)
def test_a_triangle_takes_under_two_thirds_of_the_work(function):
    assert share_computed(function) < 2 / 3


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x @ x,
        lambda x, y: x.T @ x.T,
        lambda x, y: jnp.tril(x @ y, 1),
        lambda x, y: jnp.triu(x @ y, -1),
        lambda x, y: jnp.tril(x @ y) + x @ y,
        lambda x, y: jnp.tril((x @ y)[::-1]),
        lambda x, y: jnp.where(jnp.eye(SIZE, dtype=bool), y, x @ y),
    ],
)
def test_any_other_product_stays_whole(function):
    assert share_computed(function) == 1
