"""Learns a pendulum's restoring force by differentiating through an adaptive solver."""

import json

import diffrax
import equinox as eqx
import jax
import jax.numpy as jnp
import optax

times = jnp.linspace(0, 3, 20)


def trajectory(force, start):
    field = diffrax.ODETerm(lambda t, y, args: jnp.stack([y[1], force(y)]))
    control = diffrax.PIDController(rtol=1e-4, atol=1e-6)
    return diffrax.diffeqsolve(
        field,
        diffrax.Tsit5(),
        0.0,
        3.0,
        0.1,
        start,
        saveat=diffrax.SaveAt(ts=times),
        stepsize_controller=control,
    ).ys


data_key, model_key = jax.random.split(jax.random.key(0))
starts = jax.random.uniform(data_key, (32, 2), minval=-1, maxval=1)
measured = jax.vmap(lambda s: trajectory(lambda y: -jnp.sin(y[0]) - 0.2 * y[1], s))(starts)
network = eqx.nn.MLP(2, "scalar", 32, 2, activation=jnp.tanh, key=model_key)
optimizer = optax.adam(2e-3)
state = optimizer.init(eqx.filter(network, eqx.is_array))


@eqx.filter_jit
def improve(network, state):
    def misfit(net):
        return jnp.mean((jax.vmap(lambda s: trajectory(net, s))(starts) - measured) ** 2)

    loss, gradient = eqx.filter_value_and_grad(misfit)(network)
    updates, state = optimizer.update(gradient, state)
    return eqx.apply_updates(network, updates), state, loss


history = []
for _ in range(40):
    network, state, loss = improve(network, state)
    history.append(float(loss))
print(json.dumps([history[0], history[10], history[-1], float(network(jnp.array([0.5, 0.0])))]))
