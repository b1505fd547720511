"""Signals end endless loops."""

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


def test_an_update_in_place_is_finished_unless_ctrl_c_comes_twice():
    script = """
    import os, signal, threading, time, hlox, jax, numpy as np
    signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupt = lambda after: threading.Timer(after, os.kill, [os.getpid(), signal.SIGINT]).start()

    @hlox.jit(donate_argnums=0, in_place=True)
    def step(state, trips):
        add = lambda s: (jax.tree.map(lambda x: x + 1, s[0]), s[1] + 1)
        return jax.lax.while_loop(lambda s: s[1] != trips, add, (state, 0))[0]

    state, trips, seconds = step({x: np.zeros(99999, "i4") for x in "ab"}, 0), 1000, 0
    while seconds < 0.2:  # Long enough for some polls, on any machine.
        start = time.monotonic()
        step(jax.tree.map(np.copy, state), trips := 2 * trips)
        seconds = time.monotonic() - start
    try:
        interrupt(0.05)
        state = step(state, 2 * trips)
        time.sleep(60)
    except KeyboardInterrupt:
        print(all((x == 2 * trips).all() for x in state.values()))
    try:
        interrupt(0.2), interrupt(0.5)
        step(state, -1)
    except KeyboardInterrupt:
        print("stopped")
    """
    assert run_python(script).split() == ["True", "stopped"]
