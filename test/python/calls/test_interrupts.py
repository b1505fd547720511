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
