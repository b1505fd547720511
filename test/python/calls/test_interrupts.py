"""Signals end endless loops."""

import pytest

from running import run_python


def test_signals_end_endless_loops_and_the_executables_still_work():
    script = """
    import itertools, os, signal, threading, hlox, numpy as np
    from building import build
    from hlox import ops
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def endless(step, dims):
        loop = lambda x: ops.while_(lambda x: x[0, 0] > 0, step, x)
        start = np.ones(dims, "f4")
        return hlox.compile(build(loop, start), threads=2), start

    threaded = endless(lambda x: ops.tanh(x @ x), (300, 300))
    count = lambda x: ops.while_(lambda y: y[0, 0] < 500, lambda y: y + 1, x)
    nested = endless(lambda x: count(x) / 500, (1, 1))
    for run, start in (threaded, nested, endless(ops.sqrt, (1, 1))):
        try:
            threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
            run(start)
        except KeyboardInterrupt:
            print(run(-start).max())

    ticks = itertools.count(1)

    def lets_it_go_on_twice(*_):
        if next(ticks) == 3:
            raise TimeoutError

    signal.signal(signal.SIGALRM, lets_it_go_on_twice)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
        run(start)
    except TimeoutError:
        signal.setitimer(signal.ITIMER_REAL, 0)
        print("timeout")
    """
    assert run_python(script).split() == ["-1.0", "-1.0", "-1.0", "timeout"]


@pytest.mark.newest
def test_ctrl_c_under_the_back_end_in_line_and_on_a_thread_of_xlas():
    """XLA runs a program on a thread of its own if an argument is still being computed."""
    script = """
    import os, signal, threading, jax, numpy as np, hlox
    signal.signal(signal.SIGINT, signal.default_int_handler)
    big = np.ones((500, 500), "f4")
    pending = jax.jit(lambda x: (x @ x @ x).max()).lower(big).compile()
    hlox.enable(strict=True)

    def interrupt():
        threading.Timer(0.4, os.kill, [os.getpid(), signal.SIGINT]).start()

    @jax.jit
    def run(x):
        jax.lax.cond(x > 0, lambda: jax.debug.callback(interrupt), lambda: None)
        return jax.lax.while_loop(lambda x: x > 0, jax.numpy.sqrt, x)

    for start in (np.max, pending):
        run(start(-big))
        try:
            run(start(big)).block_until_ready()
        except KeyboardInterrupt:
            print("interrupted")
    print(run(np.float32(-1)), flush=True)
    """
    assert run_python(script).split() == ["interrupted", "interrupted", "-1.0"]
