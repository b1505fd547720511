import pytest

from hlox._runtime import environment
from hlox_dialect import limits
from hlox_dialect.cgroups import cpu_quota, memory_quota
from hlox_dialect.errors import ResourceExhausted


def quotas(folder, groups, mounts, files):
    """Makes a process's view of these cgroups, under a folder whose name has a space."""
    top = folder / "my groups"
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f"{text}\n")
    (folder / "cgroup").write_text("".join(f"{group}\n" for group in groups))
    escaped = str(top).replace(" ", r"\040")
    lines = [
        f"30 24 0:26 {root} {escaped}/{place} rw shared:4 - {kind} cgroup {options}\n"
        for root, place, kind, options in [("/", "other", "tmpfs", "rw"), *mounts]
    ]
    (folder / "mountinfo").write_text("".join(lines))
    return cpu_quota(folder), memory_quota(folder)


def test_version_2_takes_the_least_on_the_way_up(tmp_path):
    files = {
        "a/b/cpu.max": "max 100000", "a/cpu.max": "250000 100000", "cpu.max": "800000 100000",
        "a/b/memory.max": 3 << 30, "a/memory.max": "max", "c/memory.max": 1 << 20,
    }  # fmt: skip
    assert quotas(tmp_path, ["0::/a/b"], [("/", "", "cgroup2", "rw")], files) == (3, 3 << 30)


def test_version_1_in_a_container_that_sees_only_its_own_group(tmp_path):
    groups = ["5:cpuset:/other", "4:cpu,cpuacct:/docker/7", "3:memory:/docker/7", "0::/"]
    mounts = [
        ("/docker/7", "cpu", "cgroup", "rw,cpu,cpuacct"),
        ("/docker/7", "memory", "cgroup", "rw,memory"),
    ]
    files = {
        "cpu/cpu.cfs_quota_us": 20000, "cpu/cpu.cfs_period_us": 100000,
        "memory/memory.limit_in_bytes": 1 << 29,
    }  # fmt: skip
    assert quotas(tmp_path, groups, mounts, files) == (1, 1 << 29)


def test_no_quota(tmp_path):
    files = {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}
    assert quotas(tmp_path, ["1:cpu:/"], [("/", "cpu", "cgroup", "rw,cpu")], files) == (None, None)
    assert cpu_quota(tmp_path / "no proc") is None


def test_the_quotas_bound_the_default_threads_and_allocations(monkeypatch):
    monkeypatch.delenv("HLOX_NUM_THREADS", raising=False)
    monkeypatch.setattr("os.sched_getaffinity", lambda process: set(range(64)))
    monkeypatch.setattr(environment, "cpu_quota", lambda: 3)
    assert (environment.thread_count(None), environment.thread_count(8)) == (3, 8)
    monkeypatch.setattr(limits, "memory_quota", lambda: 1 << 24)
    with pytest.raises(ResourceExhausted, match="past the limit of 16,777,216 bytes"):
        limits.check_allocation(1 << 25, "a result")
