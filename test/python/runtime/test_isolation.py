"""Compiling does not depend on the caller's stack or on other threads, and survives Ctrl-C."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import hlox
from hlox_lowering import pipeline
from running import built, run_python


def test_a_thread_with_a_small_stack_loads_compiles_unpickles_and_exports(tmp_path):
    script = """
        import pathlib, pickle, sys, threading, hlox, numpy as np, running
        def work():
            computation, path = running.layer(), pathlib.Path(sys.argv[1], "layer.mlir")
            path.write_text(str(computation))
            run = pickle.loads(pickle.dumps(hlox.compile(hlox.load(path), threads=2)))
            arguments, expected = running.example_of(computation)
            print(np.allclose(run(*arguments), expected, atol=1e-4))
            print(hlox.export(computation, sys.argv[1])[0].name)
            try:
                hlox.compile(computation, threads=0)
            except hlox.InvalidArgument as error:
                print(error)
        threading.stack_size(128 << 10)
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        print(threading.stack_size() >> 10)
    """
    printed = run_python(script, tmp_path, HLOX_CACHE_DIR="off").splitlines()
    assert printed == ["True", "model.h", "threads must be from 1 to 256, got 0", "128"]


def test_ctrl_c_at_each_import_of_the_first_compilation_only_interrupts_it():
    script = """
        import signal, sys, hlox, running
        computation = running.built(lambda x: x + x, "f32[]")
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job has none.
        class Interrupter:
            def find_spec(self, name, path, target=None):
                if name.startswith(("mlir.", "hlox_lowering.")):
                    signal.raise_signal(signal.SIGINT)
        sys.meta_path.insert(0, Interrupter())
        for interruptions in range(50):
            try:
                run = hlox.compile(computation)
                break
            except KeyboardInterrupt:
                pass
        print(run(2), interruptions > 0, signal.getsignal(signal.SIGINT).__name__)
    """
    assert run_python(script, HLOX_CACHE_DIR="off") == "4.0 True default_int_handler"


def test_ctrl_c_outside_an_import_is_not_put_off(monkeypatch):
    went_on = []

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        went_on.append(True)

    monkeypatch.setattr("hlox._runtime.executable.build", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            hlox.compile(built(lambda x: x, "f32[]"))
    finally:
        signal.signal(signal.SIGINT, before)
    assert not went_on


def test_two_threads_are_inside_each_pass_at_once(monkeypatch):
    both = threading.Barrier(2, timeout=120)

    def meeting(run):
        def met(unit):
            both.wait()
            run(unit)

        return met

    for name, old in pipeline.PASSES.items():
        monkeypatch.setitem(pipeline.PASSES, name, replace(old, run=meeting(old.run)))

    def product(x):
        computation = built(lambda a: a @ a + a, f"f32[{len(x)},{len(x)}]")
        return hlox.compile(computation, cache=False, threads=1)(x)  # Spare ones would meet too.

    inputs = [np.arange(n * n, dtype=np.float32).reshape(n, n) % 5 for n in (19, 37)]
    with ThreadPoolExecutor(2) as threads:
        for x, y in zip(inputs, threads.map(product, inputs), strict=True):
            assert np.array_equal(y, x @ x + x)
