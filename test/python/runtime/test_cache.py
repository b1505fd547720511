import os
import pickle
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hlox
from hlox._runtime import cache, environment, program
from running import built, example_of, hlo, layer, run_python
from support import assert_same

KEY, OTHER_KEY, THIRD_KEY = (digit * 64 for digit in "abc")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    hlox.compile(layer(), threads=2)  # Loads the shared code, so that its entries go elsewhere.
    monkeypatch.setenv("HLOX_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_IMPORTED_AT", time.time())
    cache._sources_changed.cache_clear()
    yield tmp_path / "cache"
    cache._sources_changed.cache_clear()


@pytest.fixture
def compilations(folder, monkeypatch):
    seen, compile = [], program._compile
    monkeypatch.setattr(
        program, "_compile", lambda *given, **more: seen.append(given) or compile(*given, **more)
    )
    return seen


def plus(amount):
    return built(lambda x: x + amount, "s32[]")


def test_the_key_is_the_program_and_the_options(compilations):
    for _ in range(2):
        assert hlox.compile(plus(1), threads=1)(1) == 2
        assert hlox.compile(plus(2), threads=1)(1) == 3
        hlox.compile(plus(1), threads=2)
        hlox.compile(plus(1), threads=1, optimize=False)
        hlox.compile(plus(1), threads=1, target_cpu="generic")
        assert len(compilations) == 5


def test_a_hit_in_a_new_process_needs_neither_mlir_nor_a_c_compiler(folder, tmp_path, monkeypatch):
    (tmp_path / "program").write_bytes(pickle.dumps(layer()))
    monkeypatch.setenv("PROGRAM", str(tmp_path / "program"))
    script = """
        import os, pickle, sys, hlox, running, support
        computation = pickle.load(open(os.environ["PROGRAM"], "rb"))
        arguments, expected = running.example_of(computation)
        support.assert_same(hlox.compile(computation, threads=2)(*arguments), expected, atol=1e-4)
        print("mlir" in sys.modules)
    """
    assert run_python(script, PATH="") == "True"
    assert run_python(script, PATH="") == "False"


def test_a_constant_that_the_computation_holds_is_neither_copied_nor_written(folder, compilations):
    table = np.arange(1 << 20, dtype="f4")
    for _ in range(2):
        computation = built(lambda x: x + table, f"f32[{table.size}]")
        run = hlox.compile(computation)
        assert_same(run(table), 2 * table)
        (held,) = (x.attrs["value"] for x in computation._function.nodes if x.op == "constant")
        (bound,) = run._program.constant_bytes().values()
        assert np.shares_memory(held, bound)
    assert len(compilations) == 1
    assert sum(path.stat().st_size for path in folder.iterdir()) < table.nbytes / 10


def test_a_route_leads_to_the_same_constant_whether_or_not_callees_are_shared():
    callee = "{} {{ p = s32[] parameter(0)  c = s32[] constant({})  ROOT r = s32[] add(p, c) }}"
    callees = "\n".join(callee.format(*pair) for pair in [("f", 1), ("twin", 1), ("g", 2)])
    shared, apart = (
        hlo(f"""{callees}
        ENTRY e {{
          p = s32[] parameter(0)
          a = s32[] call(p), to_apply=f
          b = s32[] call(a), to_apply={second}
          ROOT c = s32[] call(b), to_apply=g
        }}""")
        for second in ("f", "twin")
    )
    assert shared._fingerprint() == apart._fingerprint()
    for source, other in [(shared, apart), (apart, shared)]:
        for route, node in program._routes(source._function, (), set()):
            found = program._follow(other._function, route)
            assert (found.op, found.attrs.get("value")) == (node.op, node.attrs.get("value"))


def test_a_source_edit_changes_the_key(tmp_path, folder, monkeypatch):
    names = set(map(os.path.basename, cache._sources()))
    assert {"pool.ll", "call.ll", "pipeline.py", "graph.py"} <= names
    source = tmp_path / "pass.py"
    monkeypatch.setattr(cache, "_sources", lambda: [source])
    monkeypatch.setattr(cache, "_compiler_build", cache._compiler_build.__wrapped__)
    keys = set()
    for text in ("x = 1", "x = 2", "x = 1"):
        source.write_text(text)
        keys.add(cache.key_of("program"))
    assert len(keys) == 2
    # This process still runs the code from before the edit, so it must not store under the new key.
    os.utime(source, (time.time(),) * 2)
    cache.store(KEY, 1, 1)
    assert cache.load(KEY) is None


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:500] + b"\xff" + data[501:]],
    ids=["empty", "short", "changed"],
)
def test_a_damaged_entry_is_rebuilt(folder, compilations, damage):
    hlox.compile(plus(1))
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    for _ in range(2):
        assert hlox.compile(plus(1))(1) == 2
        assert len(compilations) == 2


def test_an_entry_under_another_name_is_not_served(folder):
    cache.store(KEY, "value", 5)
    shutil.copy(folder / f"{KEY}.hlox", folder / f"{OTHER_KEY}.hlox")
    assert (cache.load(KEY), cache.load(OTHER_KEY)) == ("value", None)


def test_racing_writers_leave_one_whole_entry(folder):
    script = f"""
        from hlox._runtime import cache
        for _ in range(100):
            cache.store("{KEY}", bytes(200_000), 200_000)
            assert cache.load("{KEY}") == bytes(200_000)
    """
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(run_python, [script] * 2))
    assert [path.name for path in folder.iterdir()] == [f"{KEY}.hlox"]


def test_the_least_recently_used_go_first_and_other_files_stay(folder, monkeypatch):
    monkeypatch.setenv("HLOX_CACHE_BYTES", "2500")
    for age, key in enumerate([KEY, OTHER_KEY]):
        cache.store(key, bytes(1000), 1000)
        os.utime(folder / f"{key}.hlox", (age, age))
    (folder / "notes.txt").write_bytes(bytes(9000))
    cache.load(KEY)
    cache.store(THIRD_KEY, bytes(1000), 1000)
    cache.store(OTHER_KEY, bytes(2000), 2000)  # It would push out all the rest.
    assert {path.stem for path in folder.iterdir()} == {KEY, THIRD_KEY, "notes"}
    monkeypatch.setattr(cache, "_MAX_ENTRIES", 1)
    for age, key in enumerate([KEY, THIRD_KEY]):
        os.utime(folder / f"{key}.hlox", (age, age))
    cache.store(OTHER_KEY, 0, 1)
    assert {path.stem for path in folder.iterdir()} == {OTHER_KEY, "notes"}


def test_only_what_no_other_user_can_write_is_trusted(folder, monkeypatch):
    cache.store(KEY, "value", 5)
    entry = folder / f"{KEY}.hlox"
    for path, private, open_to_all in [(folder, 0o700, 0o777), (entry, 0o600, 0o666)]:
        assert stat.S_IMODE(path.stat().st_mode) == private
        path.chmod(open_to_all)
        assert cache.load(KEY) is None
        path.chmod(private)
    assert cache.load(KEY) == "value"
    monkeypatch.setattr(os, "geteuid", lambda: entry.stat().st_uid + 1)
    assert cache.load(KEY) is None


def test_a_folder_that_cannot_be_written_only_costs_time(folder, compilations):
    folder.write_text("a file, since root may write to any folder")
    assert hlox.compile(plus(1))(1) == hlox.compile(plus(1))(1) == 2
    assert len(compilations) == 2


def test_switching_off(folder, monkeypatch):
    hlox.compile(plus(1), cache=False)
    assert not folder.exists()
    for value in ("off", ""):
        monkeypatch.setenv("HLOX_CACHE_DIR", value)
        assert environment.cache_folder() is None
    monkeypatch.delenv("HLOX_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    assert environment.cache_folder() == folder / "hlox"


def test_derived_constants_come_back(compilations):
    arguments, expected = example_of(layer())
    for _ in range(2):
        assert_same(hlox.compile(layer())(*arguments), expected, atol=1e-4)
    assert len(compilations) == 1


@pytest.mark.parametrize("limit", [1 << 30, 20_000])
def test_most_stores_do_not_list_the_folder_even_if_it_is_full(tmp_path, monkeypatch, limit):
    monkeypatch.setenv("HLOX_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("HLOX_CACHE_BYTES", str(limit))
    evictions, evict = [], cache._evict
    monkeypatch.setattr(cache, "_evict", lambda *args: evictions.append(args) or evict(*args))
    for number in range(1000):
        cache.store(cache.key_of(number), number, 8)
    assert 1 <= len(evictions) <= 50 and cache.load(cache.key_of(999)) == 999
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= limit
