import ctypes
import os
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_int64, c_void_p
from pathlib import Path

import numpy as np
import pytest

from hlox_lowering.native import llvm
from hlox_lowering.native.generated_ir import ir_of
from hlox_lowering.native.loader import LoadedObject
from hlox_lowering.native.pool import MAX_THREADS, POOL_SOURCE
from hlox_lowering.target import host_target
from running import run_python

# The context is 256 flags, one for each worker, then a count of faults, then a count per index.
TASKS = """
declare i32 @sched_yield()

define void @count(ptr %context, i64 %index, i64 %worker) {
  %flag = getelementptr i32, ptr %context, i64 %worker
  %was = atomicrmw or ptr %flag, i32 3 acquire
  %inside = and i32 %was, 2
  %faults = getelementptr i32, ptr %context, i64 256
  atomicrmw add ptr %faults, i32 %inside monotonic
  %cell = getelementptr i32, ptr %faults, i64 %index
  %runs = getelementptr i32, ptr %cell, i64 1
  atomicrmw add ptr %runs, i32 1 monotonic
  store atomic i32 1, ptr %flag release, align 4
  ret void
}

; Notes the worker of each index, and then meets the others.
define void @place(ptr %context, i64 %index, i64 %worker) {
  %places = getelementptr i64, ptr %context, i64 1
  %place = getelementptr i64, ptr %places, i64 %index
  store i64 %worker, ptr %place
  call void @meet(ptr %context, i64 %index, i64 %worker)
  ret void
}

; Returns only when as many tasks as the second word says are running at once.
define void @meet(ptr %context, i64 %index, i64 %worker) {
entry:
  atomicrmw add ptr %context, i32 1 seq_cst
  %wanted_at = getelementptr i32, ptr %context, i64 1
  %wanted = load i32, ptr %wanted_at
  br label %wait
wait:
  call i32 @sched_yield()
  %arrived = load atomic i32, ptr %context seq_cst, align 4
  %all = icmp eq i32 %arrived, %wanted
  br i1 %all, label %done, label %wait
done:
  ret void
}
"""


class Pool:
    def __init__(self, code, tasks):
        self.code, self.tasks = LoadedObject(code), LoadedObject(tasks)
        signature = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_int64, c_int64)
        self.parallel = signature(self.code.address("hlox_parallel"))
        self.stop = ctypes.CFUNCTYPE(None)(self.code.address("hlox_pool_stop"))
        self.widen = ctypes.CFUNCTYPE(None, c_int64)(self.code.address("hlox_pool_widen"))
        self.before = thread_ids()

    def threads(self):
        return thread_ids() - self.before

    def check(self, count, threads):
        context = np.zeros(MAX_THREADS + 1 + count, np.int32)
        self.parallel(self.tasks.address("count"), context.ctypes.data, count, threads)
        assert not context[threads : MAX_THREADS + 1].any(), "a worker out of range, or shared"
        assert (context[MAX_THREADS + 1 :] == 1).all()

    def meet(self, threads):
        context = np.array([0, threads], np.int32)
        self.parallel(self.tasks.address("meet"), context.ctypes.data, threads, threads)
        assert context[0] == threads


@pytest.fixture(scope="module")
def objects():
    pool_ir = ir_of(POOL_SOURCE, host_target())
    return [llvm.object_code(text, host_target()) for text in (pool_ir, TASKS)]


@pytest.fixture
def pool(objects):
    pool = Pool(*objects)
    yield pool
    pool.stop()


def thread_ids():
    return set(os.listdir("/proc/self/task"))


def eventually(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.005)
    return False


def is_asleep(thread):
    return "State:\tS" in Path(f"/proc/self/task/{thread}/status").read_text()


def test_each_index_runs_once_as_the_number_of_threads_changes(pool):
    rng = np.random.default_rng(0)
    for _ in range(400):
        pool.check(int(rng.choice([0, 1, 2, 3, 7, 64, 1009])), int(rng.choice([1, 2, 3, 5, 8, 23])))


def test_more_indices_than_a_share_can_number(pool):
    pool.check(2**24 + 1, 2)


def test_threads_start_only_when_there_is_work_for_them(pool):
    pool.check(100, 1)
    pool.check(1, 8)
    assert not pool.threads()
    pool.check(3, 8)
    assert len(pool.threads()) == 2


def test_idle_workers_sleep_and_all_are_woken(pool):
    pool.meet(7)
    assert eventually(lambda: all(map(is_asleep, pool.threads())))
    statuses = [Path(f"/proc/self/task/{thread}/status") for thread in pool.threads()]

    def switches():
        return [status.read_text().partition("voluntary_ctxt")[2] for status in statuses]

    before = switches()
    time.sleep(0.05)
    assert switches() == before
    pool.meet(7)


def test_concurrent_callers(pool):
    with ThreadPoolExecutor(4) as callers:
        list(callers.map(pool.check, [5003] * 200, [3] * 200))


def test_jobs_run_at_once_on_workers_of_their_own(pool):
    pool.widen(12)
    context = np.array([0, 12], np.int32)  # No task ends until those of all three jobs have begun.
    job = pool.tasks.address("meet"), context.ctypes.data, 4, 4
    with ThreadPoolExecutor(3) as callers:
        list(callers.map(lambda _: pool.parallel(*job), range(3)))
    assert context[0] == 12


def test_the_pool_of_a_process_has_its_default_threads_for_narrow_jobs(objects, tmp_path):
    script = """
    import ctypes, sys, threading
    from hlox._runtime import shared
    from hlox_lowering.native.loader import LoadedObject

    tasks, context = LoadedObject(open(sys.argv[1], "rb").read()), (ctypes.c_int32 * 2)(0, 9)
    parallel = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)(shared.parallel_address())
    job = tasks.address("meet"), context, 3, 3
    callers = [threading.Thread(target=parallel, args=job) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, callers))
    print(context[0])
    """
    (tmp_path / "tasks.o").write_bytes(objects[1])
    assert run_python(script, tmp_path / "tasks.o", HLOX_NUM_THREADS="9") == "9"


def test_concurrent_callers_start_no_more_threads_than_the_widest_job_has(pool):
    with ThreadPoolExecutor(4) as callers:
        list(callers.map(pool.check, [5003] * 100, [5] * 100))
    assert eventually(lambda: len(pool.threads()) <= 4)


def test_a_worker_starts_at_the_same_part_in_teams_of_any_size(pool):
    def workers_in_order(threads):
        context = np.zeros(1 + threads, np.int64)
        context.view(np.int32)[1] = threads
        pool.parallel(pool.tasks.address("place"), context.ctypes.data, threads, threads)
        return context[1:].tolist()

    assert workers_in_order(4) == [0, 2, 1, 3]
    assert workers_in_order(8)[::2] == workers_in_order(4)
    assert workers_in_order(6)[::3] == workers_in_order(2)


def test_every_level_of_a_large_team_is_reached(pool):
    pool.meet(23)


def test_stopping_ends_the_threads_and_later_work_runs_inline(pool):
    pool.meet(4)
    pool.stop()
    pool.check(100, 4)
    assert eventually(lambda: not pool.threads())
