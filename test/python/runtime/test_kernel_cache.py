"""A kernel is compiled once, whichever program or process asks for it."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import hlox
from hlox import ops
from hlox._runtime import cache
from hlox_lowering.schedules.emission import library
from running import built, example_of, run_python
from support import assert_same


@pytest.fixture
def written(tmp_path, monkeypatch):
    """The kinds of the kernels that have been written."""
    monkeypatch.setenv("HLOX_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "_IMPORTED_AT", time.time())
    monkeypatch.setattr(library, "_SMALLEST_BATCH", 1)
    cache._sources_changed.cache_clear()
    kinds, write = [], library.write_kernel

    def noting(*arguments):
        functions, interface = write(*arguments)
        kinds.append(interface.kind)
        return functions, interface

    monkeypatch.setattr(library, "write_kernel", noting)
    return kinds


def layers(count):
    def body(x, *weights):
        for w in weights:
            x = ops.tanh(x @ w)
        return x

    return built(body, "f32[37,24]", *["f32[24,24]"] * count)


def check(computation, **options):
    arguments, expected = example_of(computation)
    run = hlox.compile(computation, **options)
    assert_same(run(*arguments), expected, atol=1e-3)
    return run


@pytest.mark.parametrize("threads", [1, 2])
def test_one_more_layer_compiles_no_kernel(written, threads):
    check(layers(2), threads=threads)
    count = len(written)
    check(layers(4), threads=threads)
    assert len(written) == count > 0


def test_kernels_come_back_from_disk_and_a_damaged_one_is_compiled(written, tmp_path, monkeypatch):
    check(layers(1))
    monkeypatch.setattr(cache.Kernels, "_kept", {})
    check(layers(2))
    count = len(written)
    assert count == 1
    cache.Kernels._kept.clear()
    for entry in tmp_path.iterdir():
        entry.write_bytes(entry.read_bytes()[:-20])
    check(layers(3))
    assert len(written) == 2 * count


def test_memory_serves_where_the_folder_cannot_be_written(written, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HLOX_CACHE_DIR", str(tmp_path / "file"))
    check(layers(1))
    check(layers(2))
    assert len(written) == 1


def test_no_kernel_is_kept_with_the_cache_off(written, monkeypatch):
    check(layers(1), cache=False)
    check(layers(1))
    check(layers(2), cache=False)
    monkeypatch.setenv("HLOX_CACHE_DIR", "off")
    check(layers(3))
    check(layers(4))
    assert len(written) == 5


def test_whatever_changes_the_code_changes_the_key(written):
    square = "f32[5,5]"
    programs = [
        built(lambda x, y: x - y, square, square),
        built(lambda x, y: x - ops.transpose(y, [1, 0]), square, square),
        built(lambda x, y: x / y, square, square),
        built(lambda x, y: x - y, "f64[5,5]", "f64[5,5]"),
        built(lambda x, y: x - y, "f32[5,6]", "f32[5,6]"),
        built(lambda x, y: x * y - x, square, square),
        built(lambda x, y: x * y - y, square, square),
        built(lambda x: x * 2, square),
        built(lambda x: x * 3, square),
        built(lambda x: ops.reduce(x, 0.0, ops.add, [0]), square),
        built(lambda x: ops.reduce(x, 1.0, ops.add, [0]), square),
        built(lambda x: ops.reduce(x, 0.0, ops.max, [0]), square),
    ]
    for program in programs:
        check(program, threads=1)
    for options in [{"threads": 2}, {"optimize": False}, {"threads": 1, "target_cpu": "generic"}]:
        check(programs[0], **options)
    assert len(written) == len(programs) + 3


def test_a_kernel_serves_other_arrays(written):
    check(built(lambda x, y: x - y, "f32[4,6]", "f32[4,6]"))
    check(built(lambda x, y: y - x, "f32[4,6]", "f32[4,6]"))
    assert len(written) == 1


def test_two_objects_that_hold_one_kernel_link_together(written, tmp_path):
    """As when two processes race, or when only one entry of an object has been evicted."""

    def maps(*sizes):
        return built(lambda *xs: ops.tuple([-x for x in xs]), *(f"f32[{n}]" for n in sizes))

    check(maps(3, 5))
    first = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    for name in first:
        os.remove(tmp_path / name)
    cache.Kernels._kept.clear()
    check(maps(5, 7))
    for name, data in first.items():
        (tmp_path / name).write_bytes(data)
        (tmp_path / name).chmod(0o600)
    cache.Kernels._kept.clear()
    written.clear()
    assert len(check(maps(3, 5, 7))._code.objects) == 3 and not written


def test_a_kernel_links_though_its_object_holds_a_parallel_one(written):
    first = check(built(lambda x, y: ops.tuple([-x, -y]), "f32[3000]", "f32[400000]"), threads=2)
    assert [kernel.is_parallel for kernel in first._code.kernels] == [False, True]
    check(built(lambda x: -x, "f32[3000]"), threads=2)
    assert len(written) == 2


def beside_a_large_one(size):
    return built(lambda x, y: ops.tuple([-x, -y]), "f32[5]", f"f32[{size}]")


def test_a_negligible_kernel_serves_only_where_it_is_negligible(written):
    check(beside_a_large_one(1000000), threads=1)
    check(beside_a_large_one(1000001), threads=1)
    assert len(written) == 3
    check(built(lambda x: -x, "f32[5]"), threads=1)
    assert len(written) == 4


def test_an_optimized_kernel_serves_as_a_negligible_one(written):
    check(built(lambda x: -x, "f32[5]"), threads=1)
    check(beside_a_large_one(1000000), threads=1)
    assert len(written) == 2


def test_racing_processes_get_the_same_bits(tmp_path):
    script = """
        import numpy as np, hlox, running
        from hlox import ops
        for order in ({}), (9, 11, 13):
            shapes = [f"f32[{{n}},{{n}}]" for n in order]
            computation = running.built(lambda *xs: ops.tuple([x @ x for x in xs]), *shapes)
            results = hlox.compile(computation)(*(np.tri(n, dtype="f4") / n for n in order))
        print([x.tobytes().hex() for x in results])
    """
    with ThreadPoolExecutor(2) as threads:
        outputs = threads.map(
            lambda order: run_python(script.format(order), HLOX_CACHE_DIR=str(tmp_path)),
            ["9, 11", "13, 11"],
        )
    assert len(set(outputs)) == 1
