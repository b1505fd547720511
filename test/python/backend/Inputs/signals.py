"""Signals under the back end. The script ends with an endless loop running, and must still exit."""

import os
import signal
import sys
import threading
import time

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from hlox_dialect.isolation import imports_uninterrupted

signal.signal(signal.SIGINT, signal.default_int_handler)


def case(function):
    function()
    print("passed", function.__name__, flush=True)


def send(number, after):
    threading.Timer(after, os.kill, [os.getpid(), number]).start()


def raises(kind, action):
    try:
        action()
    except kind as error:
        return error
    raise AssertionError(f"no {kind.__name__}")


spin = jax.jit(lambda x: lax.while_loop(lambda x: x[0] >= 0, lambda x: x[::-1] / 2 + 1, x))
donating_spin = jax.jit(spin, donate_argnums=0)
for function, size in (spin, 1), (spin, 9999), (donating_spin, 1):
    function(-jnp.ones(size)).block_until_ready()


def newest_state_survives(**options):
    step = jax.jit(lambda x, n: lax.fori_loop(0, n, lambda _, x: x[::-1] + 1, x), **options)
    state, trips = step(jnp.zeros(9999, int), 0).block_until_ready(), 1000
    while True:  # Long enough for some polls, on any machine.
        start = time.monotonic()
        step(jnp.zeros(9999, int), trips := 2 * trips).block_until_ready()
        if time.monotonic() - start > 0.2:
            break
    try:
        state = step(state, 2 * trips)
        send(signal.SIGINT, 0.05)
        state.block_until_ready()
        time.sleep(60)
    except KeyboardInterrupt:
        assert (np.asarray(state) == 2 * trips).all()


@case
def a_donated_state_survives_ctrl_c():
    newest_state_survives(donate_argnums=0)


@case
def a_state_that_is_not_donated_survives_it_too():
    newest_state_survives()


@case
def a_handlers_exception_arrives_as_itself():
    class Preempted(Exception):
        pass

    sleep = jax.jit(lambda: jax.pure_callback(lambda: time.sleep(60), jnp.float32(0)))
    sleep = sleep.lower().compile()
    for mine in SystemExit(3), TimeoutError(), Preempted():

        def handler(*_, error=mine):
            raise error

        signal.signal(signal.SIGTERM, handler)
        for action in lambda: spin(np.ones(1, "f4")), sleep:
            send(signal.SIGTERM, 0.05)
            assert raises(type(mine), action) is mine


@case
def ctrl_c_ends_an_endless_loop_on_either_thread():
    for size in 1, 9999:
        send(signal.SIGINT, 0.3)
        raises(KeyboardInterrupt, lambda n=size: spin(np.ones(n, "f4")).block_until_ready())
        assert spin(-np.ones(size, "f4"))[0] == -1


@case
def ctrl_c_is_not_forgotten_if_the_script_goes_on_to_compile():
    endless = spin(np.ones(9999, "f4"))
    send(signal.SIGINT, 0.5)
    raises(KeyboardInterrupt, lambda: time.sleep(60))
    with imports_uninterrupted():  # As in any compilation, and here through some polls.
        time.sleep(0.5)
    assert "Ctrl-C stopped" in str(raises(jax.errors.JaxRuntimeError, endless.block_until_ready))


@case
def a_second_ctrl_c_ends_one_that_holds_donated_arrays():
    endless = donating_spin(jnp.ones(1))
    for _ in range(2):
        assert not endless.is_ready()
        send(signal.SIGINT, 0.3)
        raises(KeyboardInterrupt, endless.block_until_ready)
    assert "Ctrl-C stopped" in str(raises(jax.errors.JaxRuntimeError, endless.block_until_ready))


signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
send(signal.SIGTERM, 0.1)
donating_spin(jnp.ones(1)).block_until_ready()
