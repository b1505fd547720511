"""The threads that a library starts with, on made-up machines."""

import pytest

import hlox
from c_callers import run, run_c
from hlox import ops
from hlox_dialect.cgroups import cpu_quota
from running import built

CPUS = 40
#: A machine of 4,096 CPUs, of which the process has the last 40. Its /proc/self is this folder.
MACHINE = """
    #define _GNU_SOURCE
    #include <sched.h>
    #include <stdio.h>
    #include <string.h>
    #include "model.h"
    int __wrap_sched_getaffinity(pid_t process, size_t size, cpu_set_t *cpus) {
      if (process || size < 4096 / 8) return -1;
      memset(cpus, 0, size);
      for (int cpu = 4096 - 40; cpu < 4096; cpu++) CPU_SET_S(cpu, size, cpus);
      return 0;
    }
    FILE *__real_fopen(const char *path, const char *mode);
    FILE *__wrap_fopen(const char *path, const char *mode) {
      return __real_fopen(strncmp(path, "/proc/self/", 11) ? path : path + 11, mode);
    }
    int main(void) { return !printf("%d", model_threads()); }\n"""

V2 = [("/", "", "cgroup2", "rw")]
V1 = [("/docker/7", "cpu", "cgroup", "rw,cpu,cpuacct"), ("/", "set", "cgroup", "rw,cpuset")]


def v1_quota(group, cpus):
    return {f"{group}/cpu.cfs_quota_us": cpus * 1000, f"{group}/cpu.cfs_period_us": 1000}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    hlox.export(built(ops.tanh, "f32[1000003]"), folder, threads=64)
    run_c(folder, MACHINE, "libmodel.a", "-Wl,--wrap=sched_getaffinity,--wrap=fopen")
    return folder / "main"


def test_more_cpus_than_a_cpu_set_holds_and_no_proc(program, tmp_path):
    assert run("env", "-u", "HLOX_NUM_THREADS", program, folder=tmp_path) == str(CPUS)


@pytest.mark.parametrize(
    ("groups", "mounts", "files", "quota"),
    [
        (["0::/"], V2, {"cpu.max": "150000 100000"}, 2),
        (["0::/a/b"], V2, {"a/b/cpu.max": "max 100", "a/cpu.max": "250 100", "cpu.max": "8 1"}, 3),
        (["0::/a:b/c"], V2, {"a:b/c/cpu.max": "5 1", "cpu.max": "7 1", "d/cpu.max": "1 1"}, 5),
        (["0::/a"], V2, {"a/cpu.max": "max 100000", "../cpu.max": "1 1"}, None),
        (["5:cpuset:/", "4:cpu,cpuacct:/docker/7", "0::/"], V1, v1_quota("cpu", 3), 3),
        (["4:cpuacct,cpu:/docker/7/a/b"], V1, v1_quota("cpu/a", 6) | v1_quota("cpu", 9), 6),
        (["4:cpu:/docker/7"], V1, v1_quota("cpu", -1) | v1_quota("set", 2), None),
        (["4:cpu:/docker/77", "3:cpuacct:/docker/7"], V1, v1_quota("cpu", 2), None),
    ],
)
def test_the_least_quota_on_the_way_up_binds_as_in_python(
    program, tmp_path, groups, mounts, files, quota
):
    top = tmp_path / "my groups"
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f"{text}\n")
    (tmp_path / "cgroup").write_text("".join(f"{group}\n" for group in groups))
    escaped = str(top).replace(" ", r"\040")
    lines = [
        f"30 24 0:26 {root} {escaped}/{place} rw shared:4 - {kind} cgroup {options}\n"
        for root, place, kind, options in [("/", "", "tmpfs", "rw,cpu"), *mounts]
    ]
    (tmp_path / "mountinfo").write_text("".join(lines))
    assert cpu_quota(tmp_path) == quota
    assert run("env", "-u", "HLOX_NUM_THREADS", program, folder=tmp_path) == str(quota or CPUS)
