"""The ops that follow a convolution into another layout keep their values."""

import jax
import jax.numpy as jnp
import pytest
from jax import lax

from compiling import checked, traced, whole_numbers
from graph_passes import check_passes


def convolve(x, w, **options):
    return lax.conv_general_dilated(x, w, (1, 1), "SAME", **options)


def pooled(y):
    return lax.reduce_window(y, -jnp.inf, lax.max, (1, 1, 3, 2), (1, 1, 2, 1), "SAME")


FOLLOWERS = {
    "a bias": lambda y: jax.nn.relu(y + jnp.arange(37.0)[:, None, None]),
    "a pool": pooled,
    "a pool's gradient": lambda y: jax.grad(lambda y: pooled(y).sum())(y),
    "a window over features": lambda y: lax.reduce_window(y, 0.0, lax.add, (1, 3, 2, 1), (1,) * 4),
    "a pad": lambda y: lax.pad(y, 1.0, [(0, 1, 0), (2, 0, 0), (1, -1, 1), (0, 3, 0)]),
    "a slice": lambda y: y[1:, 3:30:2, :4, 2:],
    "a concatenation": lambda y: jnp.concatenate([y, -y[:, :5]], 1),
    "a reversal": lambda y: lax.rev(y, (1, 3)),
    "a transpose": lambda y: y.transpose(3, 0, 2, 1) * 2,
    "sums": lambda y: (y.sum((0, 2)), y.sum((1, 3)), y.sum()),
    "an argmax": lambda y: y.argmax(1),
    "a reshape": lambda y: y.reshape(2, -1),
    "groups": lambda y: convolve(y, jnp.ones((74, 1, 3, 1)), feature_group_count=37),
    "a loop": lambda y: lax.fori_loop(0, 2, lambda _, y: convolve(y, jnp.ones((37, 37, 1, 2))), y),
}  # fmt: skip


@pytest.mark.parametrize("follower", FOLLOWERS)
def test_what_follows_a_convolution(follower):
    inputs = whole_numbers("f32[2,11,5,7]", "f32[37,11,3,2]")
    function = traced(lambda x, w: FOLLOWERS[follower](convolve(x, w)), *inputs)._function
    core = check_passes(function, *inputs)
    first = next(node for node in core.nodes if node.op == "convolution")
    assert first.shape.dims == (2, 5, 7, 37)


def test_the_gradients_of_a_chain(cpu):
    def loss(x, v, w):
        return (convolve(jax.nn.relu(convolve(x, v)), w) * jnp.arange(7.0)).sum()

    inputs = whole_numbers("f32[3,11,5,7]", "f32[37,11,3,2]", "f32[19,37,1,3]", limit=2)
    checked(jax.grad(loss, (0, 1, 2)), *inputs, target_cpu=cpu)
