"""Denoises a curve by L-BFGS, for several lengths of its memory: much compiling, little running."""

import json

import jax
import jax.numpy as jnp
import optax

grid = jnp.linspace(0, 1, 500)
noisy = jnp.sign(jnp.sin(12 * grid)) + 0.3 * jax.random.normal(jax.random.key(0), grid.shape)


def objective(u):
    return 0.5 * jnp.sum((u - noisy) ** 2) + jnp.sum(jnp.sqrt(jnp.diff(u) ** 2 + 1e-2))


def minimize(solver):
    evaluate = optax.value_and_grad_from_state(objective)

    def advance(_, carry):
        u, state = carry
        value, gradient = evaluate(u, state=state)
        change, state = solver.update(
            gradient, state, u, value=value, grad=gradient, value_fn=objective
        )
        return optax.apply_updates(u, change), state

    return jax.lax.fori_loop(0, 40, advance, (noisy, solver.init(noisy)))[0]


print(json.dumps([float(objective(minimize(optax.lbfgs(memory_size=m)))) for m in (2, 5, 10)]))
