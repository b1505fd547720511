"""Threads, memory and long runs."""

import gc
import os
import resource
import signal
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hlox
from hlox._runtime.environment import thread_count as default_threads
from running import SEARCH, built, example_of, hlo, layer, resident_bytes, run_python, thread_count
from support import assert_same

#: Set LOAD_CYCLES=500 for the full run, which also compiles in every cycle.
CYCLES = int(os.environ.get("LOAD_CYCLES", 0))


def test_threads_call_one_executable_while_compiling_others():
    run = hlox.compile(layer(), threads=2)
    examples = [example_of(run.computation, seed) for seed in range(8)]

    def work(number):
        (x,), expected = examples[number]
        first = run(x)
        assert_same(first, expected, atol=1e-4)
        for turn in range(100):
            if turn == 10 * number:
                assert (
                    hlox.compile(built(lambda y: y * number, "s32[]"), cache=False)(3) == 3 * number
                )
            assert np.array_equal(run(x), first)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(work, range(8)))
    assert 1 <= len(run._runner.entry.workspaces) <= 8


def test_a_long_call_releases_the_gil():
    script = """
        import threading, time, hlox, running
        run = hlox.compile(running.hlo(running.SEARCH))
        assert run(125) == 125
        threading.Thread(target=run, args=(0,), daemon=True).start()
        while run._runner.entry.workspaces:  # The call has not yet taken it.
            time.sleep(0.001)
        print("still running")
    """
    assert run_python(script) == "still running"


def test_only_a_brief_program_keeps_the_gil():
    assert hlox.compile(built(lambda x: x + x, "f32[4]"))._code.is_brief
    assert not hlox.compile(layer(), threads=2)._code.is_brief
    assert not hlox.compile(hlo(SEARCH))._code.is_brief


def test_ctrl_c_ends_an_endless_loop_in_xla_run(tmp_path):
    (tmp_path / "search.hlo").write_text(SEARCH)
    np.save(tmp_path / "goal.npy", np.uint32(0))
    # The hook tells when the tool is about to enter native code.
    script = """if True:
        from hlox._runtime import runner
        from hlox_tools.run import main
        make = runner.Entry.builtin
        def announcing(*arguments, **options):
            builtin = make(*arguments, **options)
            return lambda *arrays: print("calling", flush=True) or builtin(*arrays)
        runner.Entry.builtin = announcing
        main()
    """
    command = [sys.executable, "-c", script, "search.hlo", "--input", "goal.npy"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=-1, stderr=-1, text=True) as tool:
        try:
            assert tool.stdout.readline() == "calling\n"
            time.sleep(0.1)
            tool.send_signal(signal.SIGINT)
            assert tool.wait(60) in (-signal.SIGINT, 130)
            assert "Traceback" not in tool.stderr.read()
        finally:
            tool.kill()


def test_calls_leave_memory_and_references_flat():
    run = hlox.compile(built(lambda x: hlox.ops.tuple([x + x, -x]), "f32[300]"))
    x = np.ones(300, "f4")

    def calls(count):
        for _ in range(count):
            run(x)
        for _ in range(count // 20):
            run(x[::-1])
        return resident_bytes(), [sys.getrefcount(held) for held in (x, x.dtype)]

    gc.collect()
    (memory, references), (later_memory, later_references) = calls(1000), calls(100_000)
    assert later_memory - memory < 1 << 20
    assert later_references == references


def test_compile_and_drop_cycles_leave_memory_and_threads_flat():
    computation = layer()
    arguments, _ = example_of(computation)

    def cycles(count):
        for _ in range(count):
            hlox.compile(computation, threads=2, cache=not CYCLES)(*arguments)
        gc.collect()
        return resident_bytes(), thread_count()

    (memory, threads), (later_memory, later_threads) = cycles(20), cycles(CYCLES or 200)
    print(f"grew by {later_memory - memory:,} bytes")
    assert later_memory - memory < 4 << 20
    assert later_threads <= threads


def test_dropping_an_executable_frees_it_at_once_and_not_its_results():
    run = hlox.compile(layer(), threads=2)
    arguments, expected = example_of(run.computation)
    result, entry = run(*arguments), weakref.ref(run._runner.entry)
    workspace = weakref.ref(entry().workspaces[0])
    del run
    assert entry() is None and workspace() is None
    hlox.compile(layer(), threads=2)(-arguments[0])
    assert_same(result, expected, atol=1e-4)


def test_large_results_in_a_loop_fault_no_pages_in():
    run = hlox.compile(
        built(lambda x: hlox.ops.tuple([x + x, -x, x * x]), "f32[400000]"), threads=1
    )
    x = np.ones(400_000, "f4")
    run(x)
    before = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
    for _ in range(50):
        run(x)
    assert resource.getrusage(resource.RUSAGE_THREAD).ru_minflt - before < 50


def test_freed_results_are_kept_only_up_to_a_bound():
    run = hlox.compile(built(lambda x: x + x, "u8[100000]"))
    x = np.arange(100_000).astype("u1")
    for _ in range(2):  # More blocks than there are slots for.
        results = [run(x + np.uint8(turn)) for turn in range(200)]
        assert [y[0] for y in results] == [2 * turn % 256 for turn in range(200)]
    fill = hlox.compile(built(lambda x: hlox.ops.broadcast(x, [64 << 20]), "u8[]"))
    before = resident_bytes()
    results = [fill(1) for _ in range(7)]
    del results
    assert resident_bytes() - before < 300 << 20
    del fill
    assert resident_bytes() - before < 32 << 20


def test_a_result_larger_than_memory_is_refused():
    with pytest.raises(hlox.ResourceExhausted, match="4,398,046,511,104 bytes"):
        hlox.compile(built(lambda x: hlox.ops.broadcast(x, [1 << 20, 1 << 20]), "f32[]"))


def test_a_failed_allocation_is_an_error_that_can_be_survived():
    script = """
        import resource, hlox, running
        fill = running.built(lambda x: hlox.ops.broadcast(x, [64 << 20]), "u8[]")
        run = hlox.compile(fill, threads=1)
        pages = int(open("/proc/self/statm").read().split()[0])
        resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + (100 << 20), -1))
        held = run(1)
        try:
            run(2)
        except hlox.ResourceExhausted as error:
            print(error)
        del held
        print(run(3)[-1])
    """
    message = "out of memory for a result or the workspace, of 67108864 bytes"
    assert run_python(script).splitlines() == [message, "3"]


def test_one_thread_loads_no_pool_and_two_start_one_worker():
    script = """
        import hlox, running
        from hlox._runtime import shared
        computation = running.layer(512, 256)
        arguments, _ = running.example_of(computation)
        before = running.thread_count()
        for threads in (1, 2, 2):
            hlox.compile(computation, threads=threads)(*arguments)
            print(running.thread_count() - before, "pool" in shared._LOADED)
    """
    assert run_python(script).splitlines() == ["0 False", "1 True", "1 True"]


def test_the_default_number_of_threads(monkeypatch):
    monkeypatch.delenv("HLOX_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {1, 4, 5})
    monkeypatch.setattr("hlox._runtime.environment.cpu_quota", lambda: None)
    assert default_threads(None) == 3
    monkeypatch.setenv("HLOX_NUM_THREADS", "5")
    assert (default_threads(None), default_threads(2)) == (5, 2)
    for wrong in (0, -1, 257, 1.5, "2"):
        with pytest.raises(hlox.InvalidArgument, match="threads must be from 1 to 256"):
            default_threads(wrong)
    for wrong in ("0", "many", "-1"):
        monkeypatch.setenv("HLOX_NUM_THREADS", wrong)
        with pytest.raises(hlox.InvalidArgument, match="HLOX_NUM_THREADS"):
            default_threads(None)


def test_other_systems_have_one_thread_and_refuse_more(monkeypatch):
    hlox.compile(layer(), threads=1)  # Loads what is particular to the real system.
    monkeypatch.delenv("HLOX_NUM_THREADS", raising=False)
    monkeypatch.setattr("sys.platform", "darwin")
    assert default_threads(None) == 1
    with pytest.raises(hlox.Unimplemented, match="thread pool needs Linux"):
        hlox.compile(layer(512, 256), threads=2)
