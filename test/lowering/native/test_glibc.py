"""Nothing that hlox loads or exports needs a symbol that is newer than the README's glibc."""

import ctypes
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

import hlox
from c_callers import symbols
from hlox import ops
from hlox._export.glibc import OLDEST_GLIBC
from hlox.ops import _elementwise
from hlox_lowering.target import host_target
from running import built

ROOT = Path(__file__).parents[3]


def versions_in(library, *flags):
    """Each symbol's name, with a version of it."""
    text = " ".join(symbols(library, "--dynamic", *flags))
    found = re.findall(r"\b([A-Za-z_]\w*)@+GLIBC_(\d+)\.(\d+)", text)
    return [(name, (int(major), int(minor))) for name, major, minor in found]


@cache
def old_symbols():
    """A glibc keeps each symbol's first version, so this machine's tells what an older one has."""
    ctypes.CDLL("libpthread.so.0")
    files = re.findall(r"/.*/lib(?:c|m|pthread)[-.][\d.so]+$", read("/proc/self/maps"), re.M)
    found = (pair for file in set(files) for pair in versions_in(file, "--defined-only"))
    return {name for name, version in found if version <= OLDEST_GLIBC}


def read(path):
    return Path(path).read_text()


def test_the_guard_has_the_readmes_version_and_tells_old_from_new():
    assert "glibc {}.{} or later".format(*OLDEST_GLIBC) in " ".join(
        read(ROOT / "README.md").split()
    )
    assert {"pthread_create", "pow"} <= old_symbols()
    assert not {"gettid", "thrd_create"} & old_symbols()


def test_the_c_runtime():
    files = [x for top in ("lowering", "python") for x in (ROOT / top).rglob("generated/*/*.ll")]
    text = "".join(map(read, files))
    others = "_?Py|hlox_|GOMP_|omp_"  # Python's, ours, and those of PyTorch's OpenMP.
    declared = set(re.findall(rf"^declare [^@]*@(?!{others})(\w+)\(", text, re.M))
    assert "pthread_create" in declared
    assert sorted(declared - old_symbols()) == []


def every_elementwise_op(*xs):
    results = []
    for name in sorted(vars(_elementwise).keys() & ops.__all__):
        for operands in ([x, *[-x] * more] for x in xs for more in (0, 1)):
            with suppress(hlox.InvalidArgument, TypeError):
                results.append(getattr(ops, name)(*operands))
    assert len(results) > 20 * len(xs)
    return ops.tuple(results)


def test_generated_code_for_a_cpu_that_needs_the_most_help(tmp_path):
    computation = built(every_elementwise_op, "f16[]", "f64[]")
    hlox.export(computation, tmp_path, target_cpu=host_target().architecture)
    needed = symbols(tmp_path / "libmodel.a", "--undefined-only")
    assert "fmod" in needed
    assert sorted(needed - old_symbols()) == []


@pytest.mark.parametrize("threads", [1, 2])
def test_a_shared_library_binds_old_versions(tmp_path, threads):
    computation = built(lambda x: ops.rem(x, ops.tanh(x)), "f64[300007]")
    shared = hlox.export(computation, tmp_path, threads=threads, weights_file=True)[2]
    versions = dict(versions_in(shared, "--undefined-only"))
    assert ("pthread_create" in versions) == (threads > 1)
    assert max(versions.values()) <= OLDEST_GLIBC
