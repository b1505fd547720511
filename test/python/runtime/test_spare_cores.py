"""Workers start only where a core is free for them."""

from types import SimpleNamespace

import pytest

import hlox
from hlox._runtime import spare_cores


@pytest.mark.parametrize(
    ("idle", "cores", "usable", "workers"),
    [
        (1, 2, 2, 2),
        (0.8, 2, 2, 2),
        (0.1, 2, 2, 0),
        (63, 64, 64, 4),
        (63, 64, 3, 3),  # A quota.
        (0, 64, 64, 0),  # A process on each core,
        (5, 64, 64, 0),  # some of which wait for a file.
        (32, 64, 64, 2),
    ],
)
def test_idle_cores_are_shared_with_the_busy_ones(idle, cores, usable, workers):
    assert spare_cores.workers_for(idle, cores, usable) == workers


def test_one_thread_means_no_workers_unless_they_are_asked_for(monkeypatch):
    monkeypatch.setenv("HLOX_NUM_THREADS", "1")
    monkeypatch.delenv("HLOX_COMPILE_WORKERS")
    assert spare_cores.worker_count(may_wait=True) == 0
    monkeypatch.setenv("HLOX_COMPILE_WORKERS", "3")
    assert spare_cores.worker_count() == 3
    monkeypatch.setenv("HLOX_COMPILE_WORKERS", "many")
    with pytest.raises(hlox.InvalidArgument, match="HLOX_COMPILE_WORKERS"):
        spare_cores.worker_count()


@pytest.mark.parametrize(("idle_ticks", "workers"), [(100, 2), (0, 0)])
def test_the_load_is_that_of_our_own_cores(monkeypatch, idle_ticks, workers):
    """In one second, this process keeps core 2 busy, and core 0, which it may not use, is idle."""
    monkeypatch.delenv("HLOX_COMPILE_WORKERS")
    monkeypatch.setenv("HLOX_NUM_THREADS", "2")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {2, 3})

    def at(second):
        idle = {"": 999, "0": 100, "2": 0, "3": idle_ticks}
        rows = "".join(f"cpu{name} 1 2 3 {n * second} 0 6\n" for name, n in idle.items())
        file = SimpleNamespace(read_text=lambda: rows)
        clock = SimpleNamespace(monotonic=lambda: second, process_time=lambda: second)
        monkeypatch.setattr(spare_cores, "Path", lambda _: file)
        monkeypatch.setattr(spare_cores, "time", clock)

    at(1)
    monkeypatch.setattr(spare_cores, "_last", spare_cores._sample())
    at(2)
    assert spare_cores.worker_count() == workers
