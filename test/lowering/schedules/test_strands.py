"""Independent steps run side by side, and others do not."""

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from c_callers import call, load
from compiling import traced
from hlox import ops
from hlox_lowering import pipeline
from hlox_lowering.options import Options
from hlox_lowering.passes import Unit
from hlox_lowering.schedules.schedule import plan_text
from hlox_lowering.target import host_target
from running import built, run_python
from support import assert_same

X, Y = np.float32([0.3, 0.4, 0.45]), np.arange(301, dtype="u4")
TRIPS = 20_011


def logistic(x, trips=TRIPS):
    return lax.fori_loop(0, trips, lambda _, x: 3.9 * x * (1 - x), x)


def mixed(y, trips=TRIPS, first=0):
    def step(i, y):
        return y.at[i % 301].set(y[(y[i % 7] % 301).astype("i4")] * 5 + 1)

    return lax.fori_loop(first, trips, step, y)


def plan_of(computation, threads=2):
    options = Options(host_target(), threads)
    unit = Unit(options, [computation._function])
    pipeline.run_passes(unit, [*pipeline.stage_passes("linalg", options), "bufferize"])
    return plan_text(unit)


def strands_of(function, *arguments, threads=2):
    """How many there are, once the results have had the bits of one thread's."""
    computation = traced(function, *arguments)
    alone, shared = (hlox.compile(computation, threads=n, cache=False) for n in (1, threads))
    for _ in range(7):  # Brief loops then run in turn.
        assert_same(shared(*arguments), alone(*arguments))
    return plan_of(computation, threads).split().count("strand")


def in_a_loop(x, y):
    def step(i, state):
        x, y = logistic(state[0] + i * 1e-3), mixed(state[1])
        return x / (1.5 + y[0] % 2), y + (x[0] > 0.5)

    return lax.fori_loop(0, 11, step, (x, y))


def around_shared_kernels(x, y):
    def one(start):
        wide = jnp.sqrt(jnp.arange(100_003) * start)
        end = lax.fori_loop(0, TRIPS, lambda i, t: jnp.abs(t * 0.9 - wide[5 * i]), start)
        return wide * end

    return one(x[0]), one(x[1])


def with_temporaries(x, y):
    """Each loop has kernels, with temporaries and scratch, that would fit the other's memory."""

    def one(y):
        return lax.fori_loop(0, 101, lambda _, y: jnp.sort(jnp.cumsum(y) * 77)[::-1] >> 1, y)

    return one(y), one(y + 1)


def small_kernels(x, y):
    def one(z):
        for _ in range(9):
            z = z[z % 4001] * 5 + 1
        return z

    return tuple(one(jnp.arange(4001, dtype="u4") * y[n]) for n in (3, 7))


def read_and_then_overwritten(x, y):
    y = jnp.cumsum(y)
    total = lax.fori_loop(0, TRIPS, lambda i, t: t * 3 + y[t % 301], np.uint32(1))
    return total, mixed(y)


def unknown_trips(x, y):
    return logistic(x, y[77].astype("i4")), mixed(y, y[5].astype("i4"))


@pytest.mark.parametrize(
    ("function", "strands"),
    [
        (lambda x, y: (logistic(x), mixed(y)), 2),
        (unknown_trips, 2),
        (lambda x, y: [logistic(x[n % 3], TRIPS + n) for n in range(5)], 4),
        (in_a_loop, 2),
        (around_shared_kernels, 2),
        (with_temporaries, 2),
        (small_kernels, 2),
        (read_and_then_overwritten, 0),
        (lambda x, y: (logistic(x, 101), mixed(y, 101)), 0),
        (lambda x, y: mixed(y + (logistic(x)[0] > 0.5)), 0),
    ],
)
def test_the_bits_are_those_of_one_thread(function, strands):
    assert strands_of(function, X, Y) == strands


def test_a_call_stays_between_the_loops_around_it():
    def program(x, y):
        first = ops.while_(lambda x: x > 1, lambda x: x / 2, x)
        noted = ops.custom_call("note", [first], "f32[]", has_side_effect=True)
        return noted + ops.while_(lambda y: y > 1, lambda y: y / 3, y)

    hlox.register_custom_call("note", lambda x: x)
    assert "side by side" not in plan_of(built(program, "f32[]", "f32[]"))


def test_a_loop_with_a_call_keeps_to_the_callers_thread():
    def program(x, y):
        first = ops.while_(lambda x: x > 1, lambda x: ops.custom_call("note", [x], "f32[]"), x)
        return first + ops.while_(lambda y: y > 1, lambda y: y / 3, y)

    hlox.register_custom_call("note", lambda x: x)
    assert "side by side" not in plan_of(built(program, "f32[]", "f32[]"))


@pytest.mark.parametrize("first", [0, 1])  # With 0, both counters start in one array.
def test_nothing_crosses_a_barrier(first):
    def program(x, y):
        x, y = lax.optimization_barrier((mixed(x), y))
        return x, mixed(y, first=jnp.int32(first))

    large = np.tile(Y, 31)
    assert "side by side" not in plan_of(traced(program, large, large))


def test_few_large_temporaries_are_held_at_once():
    def one(start):
        wide = jnp.arange(2_000_003) * start
        return lax.fori_loop(0, 10**6, lambda i, t: t * wide[(t * i).astype("i4")], start)

    computation = traced(lambda x: [one(start) for start in x], np.ones(9, "f4"))
    assert "side by side" in plan_of(computation, threads=16)
    alone, shared = (hlox.compile(computation, threads=n, cache=False)._code for n in (1, 16))
    assert shared.arena_bytes < alone.arena_bytes + 4.1 * 8e6


def test_an_export_runs_loops_of_unknown_length(tmp_path):
    computation, x, y = traced(unknown_trips, X, Y), np.empty_like(X), np.empty_like(Y)
    library = load(hlox.export(computation, tmp_path, threads=2)[-1])
    assert library.model_set_threads(2) == call(library.model, X, Y, x, y) == 0
    assert_same((x, y), hlox.compile(computation, threads=1)(X, Y))


def test_a_profile_counts_the_kernels_of_each_strand():
    times = hlox.compile(traced(with_temporaries, X, Y), threads=2)._profile(X, Y)
    assert [x.calls for x in times if x.kernel.kind == "sort"] == [101, 101]
    assert all(x.seconds >= 0 for x in times)


def test_a_signal_ends_whichever_loop_is_endless():
    script = """
    import os, signal, threading, hlox, numpy as np
    from hlox import ops
    from running import built
    signal.signal(signal.SIGINT, signal.default_int_handler)

    halved = lambda x: ops.while_(lambda x: x > 1, lambda x: x / 2, x)
    counted = lambda x: ops.while_(lambda x: x > 1, lambda x: x - 1, x)
    computation = built(lambda x, y: halved(x) + counted(y), "f32[]", "f32[]")
    run = hlox.compile(computation, threads=2)
    assert b"hlox_call_strands" in run._code.objects[0]
    for arguments in [(np.inf, 5), (5, np.inf), (np.inf, np.inf), (np.inf, 1e7)]:
        try:
            threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
            run(*arguments)
        except KeyboardInterrupt:
            print(run(6, 1e6))
    """
    assert run_python(script).split() == ["1.75"] * 4
