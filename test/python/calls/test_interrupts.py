"""Signals end endless loops."""

import pytest

from running import run_python

BUILT = """
    import hlox, numpy as np
    from building import build
    from hlox import ops
    run = hlox.compile(build(lambda x: {}, "{}"), threads=2)
    start = np.ones(run.computation.parameter_shapes[0].dims, "f4")
    endless, brief = lambda: run(start), lambda: run(-start)
"""
INTERRUPT = """
    import os, signal, threading
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for _ in range(2):
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            endless()
        except KeyboardInterrupt:
            print("interrupted")
    print(np.max(brief()))
"""
INNER = "ops.while_(lambda y: y < 500, lambda y: y + 1, x)"


@pytest.mark.parametrize(
    ("loop", "shape"),
    [
        ("ops.while_(lambda x: x > 0, ops.sqrt, x)", "f32[]"),
        (f"ops.while_(lambda x: x > 0, lambda x: {INNER} / 500, x)", "f32[]"),
        ("ops.while_(lambda x: x[0, 0] > 0, lambda x: ops.tanh(x @ x), x)", "f32[300,300]"),
    ],
    ids=["tight", "nested", "threaded"],
)
def test_ctrl_c_ends_an_endless_loop_and_the_executable_still_works(loop, shape):
    printed = run_python(BUILT.format(loop, shape) + INTERRUPT)
    assert printed.split() == ["interrupted", "interrupted", "-1.0"]


def test_a_handler_that_returns_lets_the_loop_go_on():
    script = """
    import itertools, signal
    ticks = itertools.count(1)
    def handler(*_):
        if next(ticks) == 3:
            raise TimeoutError
    signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    try:
        endless()
    except TimeoutError:
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(next(ticks))
    """
    assert (
        run_python(BUILT.format("ops.while_(lambda x: x > 0, ops.sqrt, x)", "f32[]") + script)
        == "4"
    )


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
