"""Whole scripts, which choose the back end by their environment alone."""

import os
import re
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import pytest

INPUTS = Path(__file__).parent / "Inputs"


@pytest.fixture
def run(tmp_path):
    def run(source, **variables):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source).lstrip())
        return subprocess.run(
            [sys.executable, script],
            env=os.environ | {"JAX_PLATFORMS": "hlox", "HLOX_STRICT": "1"} | variables,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run


def test_one_persistent_cache_and_a_stored_executable_serve_later_processes(run, tmp_path):
    source = """
        import os, pickle, sys
        import jax, numpy as np
        from jax.experimental import serialize_executable as stored

        x = np.float32([5, 7])
        compiled = jax.jit(lambda x: x * x + 1).lower(x).compile()
        hit = "hlox._importers.stablehlo.reader" not in sys.modules
        print(compiled(x), hit, "hlox" in compiled.as_text(), "hlox" in sys.modules)
        if not os.path.exists("stored"):
            with open("stored", "wb") as file:
                pickle.dump(stored.serialize(jax.jit(lambda x: x - 3).lower(x).compile()), file)
        with open("stored", "rb") as file:
            print(stored.deserialize_and_load(*pickle.load(file))(x))
    """
    cache = {
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path / "jax"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    for platform, facts in [
        ("hlox", "False True True"),
        ("hlox,cpu", "True True True"),
        ("cpu", "True False False"),
    ]:
        done = run(source, JAX_PLATFORMS=platform, **cache)
        assert done.stdout == f"[26. 50.] {facts}\n[2. 4.]\n", done.stderr


@pytest.mark.parametrize(
    ("choice", "is_on"),
    [("jax.config.update('jax_platforms', 'cpu')", True), ("hlox.disable()", False)],
)
def test_what_a_script_chooses_before_jax_starts(run, choice, is_on):
    """It compiles as Python exits, when no new thread can start."""
    done = run(f"""
        import atexit, jax, hlox
        {choice}
        before = jax.config.jax_platforms
        assert jax.devices() == jax.devices("hlox") and jax.config.jax_platforms == before
        atexit.register(lambda: print("hlox" in jax.jit(abs).lower(1.0).compile().as_text()))
    """)
    assert done.stdout == f"{is_on}\n", done.stderr


def test_a_jax_that_has_changed_stops_the_script(run):
    done = run("""
        import jax._src.compiler
        del jax._src.compiler.compile_or_get_cached
        jax.devices()
    """)
    assert done.returncode and "hlox needs jax._src.compiler.compile_or_get_cached" in done.stderr


def test_a_jax_that_is_too_old_stops_the_script(run):
    done = run("""
        import jax
        jax.__version__ = "0.9.11"
        jax.devices()
    """)
    assert done.returncode and "needs JAX 0.10.2 or later, and this is 0.9.11" in done.stderr


def cases_in(script):
    return re.findall(r"@case\ndef (\w+)", (INPUTS / script).read_text())


def run_cases(script, **variables):
    return subprocess.run(
        [sys.executable, INPUTS / script],
        env=os.environ | {"JAX_PLATFORMS": "hlox", "HLOX_STRICT": "1"} | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )


def test_workers(tmp_path):
    done = run_cases("workers.py", HLOX_COMPILE_WORKERS="2", HLOX_CACHE_DIR=str(tmp_path))
    assert re.findall(r"passed (\w+)", done.stdout) == cases_in("workers.py"), done.stderr
    workers = done.stdout.splitlines()[-1].split()[1:]
    assert len(workers) == 3
    for _ in range(1000):
        if not any(map(is_running, workers)):
            return
        time.sleep(0.02)
    pytest.fail("workers have outlived their script")


def is_running(process):
    with suppress(OSError):
        return "\nState:\tZ" not in Path(f"/proc/{process}/status").read_text()
    return False


def test_a_later_run_imports_none_of_the_compiler(run, tmp_path):
    """The last result is never waited for, but is compiled before the first run exits."""
    source = """
        import sys, jax, jax.numpy as jnp, numpy as np
        table = np.arange(9000, dtype="f4")
        look_up = jax.jit(lambda i: jnp.asarray(table)[i])
        count = jax.jit(lambda n: jax.lax.fori_loop(0, n, lambda i, x: x + i, 0))
        print(look_up(8999), count(5), jax.jit(lambda x: x)(3))
        print(*sorted(name for name in sys.modules if name.startswith(("hlox", "mlir"))))
        jnp.cos(table)
        print("hlox._jax.backend.translation" in sys.modules)
    """
    variables = {"HLOX_COMPILE_WORKERS": "1", "HLOX_CACHE_DIR": str(tmp_path / "cache")}
    first, later = (run(source, **variables).stdout.splitlines() for _ in range(2))
    assert first[0] == later[0] == "8999.0 10 3" and (first[2], later[2]) == ("True", "False")
    assert not re.search(r"mlir|\.(ops|passes|pipeline|stablehlo|llvm)\b", later[1])


def test_signals():
    done = run_cases("signals.py")
    assert re.findall(r"passed (\w+)", done.stdout) == cases_in("signals.py"), done.stderr
    assert done.returncode == 7, done.stderr


@pytest.fixture(scope="module")
def on_four_devices():
    """One process runs them all, since JAX fixes its devices when it starts."""
    return run_cases("devices.py", JAX_NUM_CPU_DEVICES="4")


@pytest.mark.parametrize("case", cases_in("devices.py"))
def test_several_devices(on_four_devices, case):
    assert f"passed {case}\n" in on_four_devices.stdout, on_four_devices.stderr


def test_several_devices_draw_no_warning_from_xla(on_four_devices):
    assert not re.search(r"^W\d{4} ", on_four_devices.stderr, re.MULTILINE)


def test_a_profile_fits_one_screen_and_names_the_users_lines(run):
    source = """
        import jax, jax.numpy as jnp, numpy as np

        @jax.jit
        def step(x):
            y = jax.lax.fori_loop(0, 3, lambda _, y: y @ x / 200, x)
            return jnp.sort(y)

        for _ in range(7):
            step(np.ones((200, 200), np.float32))
        for size in range(3):
            jax.lax.rev(np.ones(size + 2, np.float32), [0])
    """
    lines = run(source, HLOX_PROFILE="1").stderr.splitlines()
    assert re.fullmatch("hlox: 4 compilations took .*, and 10 calls took .*", lines[0])
    assert len(lines) <= 24 and max(map(len, lines)) <= 100
    seconds = [
        float(x) * {"": 1, "m": 1e-3, "u": 1e-6}[unit]
        for x, unit in re.findall(r"^ *([\d.]+) ([mu]?)s ", "\n".join(lines), re.MULTILINE)
    ]
    assert sum(seconds[2:]) < 1.02 * sum(seconds[:2]), "a loop's kernels are counted twice"
    for row in [
        r"s +7 .*s +1  step script.py:9",
        r"s +3 .*s +3  rev script.py:11",
        r"%.*  script.py:5 dot",
        r"% +7 .*  script.py:6 .*sort",
    ]:
        assert any(re.search(row, line) for line in lines), (row, lines)


@pytest.mark.newest
@pytest.mark.parametrize("library", ["diffrax", "numpyro", "flax"])
def test_a_librarys_script_runs_unmodified(run, library):
    """Each checks its own answers, and the profile shows that hlox computed them."""
    done = run((INPUTS / f"libraries/{library}_script.py").read_text(), HLOX_PROFILE="1")
    assert done.returncode == 0, done.stderr
    assert re.search(r"hlox: \d+ compilations took .*, and [1-9]\d* calls took", done.stderr)


@pytest.mark.newest
def test_the_first_sharded_program_outdates_no_trace(run):
    source = """
        import jax, numpy as np

        mesh = jax.sharding.Mesh(jax.devices(), ["i"])
        x = jax.device_put(np.float32([1, 2]), jax.NamedSharding(mesh, jax.P("i")))
        total = jax.jit(lambda x: print("traced") or x.sum())
        print(total(x), total(x))
    """
    done = run(source, JAX_NUM_CPU_DEVICES="2", HLOX_CACHE_DIR="off")
    assert done.stdout == "traced\n3.0 3.0\n", done.stderr


@pytest.mark.newest
@pytest.mark.parametrize("example", ["two_processes.py", "two_processes_automatic.py"])
def test_two_processes_train_as_they_do_under_xla(example):
    """In namespaces of their own, where loopback is the only network and the host's only name."""

    def losses(platform):
        start = 'ip link set lo up && hostname localhost && exec "$@"'
        isolated = ["unshare", "--map-root-user", "--net", "--uts", "sh", "-c", start, "sh"]
        variables = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        done = subprocess.run(
            [*isolated, sys.executable, Path(__file__).parents[3] / "examples" / example],
            env=variables | {"JAX_PLATFORMS": platform, "HLOX_STRICT": "1", "HLOX_PROFILE": "1"},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        assert done.stderr.count("201 calls took") == (2 if platform == "hlox" else 0)
        return list(map(float, re.findall(r"loss (\S+)", done.stdout)))

    ours = losses("hlox")
    assert len(ours) == 5 and ours[-1] < ours[0] / 10
    assert ours == pytest.approx(losses("cpu"), rel=1e-3)
