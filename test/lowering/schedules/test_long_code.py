"""A sum at the end of more elementwise code than one loop can hold."""

import jax.numpy as jnp
import pytest

from compiling import checked, whole_numbers


def long_code(x):
    values = [x]
    for n in range(1, 40):
        y = values[-1]
        for step in range(8):
            y = jnp.where(y > step, y - n, y + x)
        values.append(y)
    return sum(values), sum(jnp.maximum(a, b) for a, b in zip(values, values[::-1], strict=True))


@pytest.mark.parametrize("size", [1, 1009])
def test_the_sums_of_long_code(size):
    checked(lambda x: [y.sum() for y in long_code(x)], *whole_numbers(f"f64[{size}]"))
