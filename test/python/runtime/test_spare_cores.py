"""Workers start only where a core is free for them."""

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
