"""Needs the Debian packages that .ci/run installs. Run with `pytest -m cross`."""

from pathlib import Path

import pytest

import hlox
from c_callers import C99, check_from_c, narrow_floats, run, run_c
from hlox import ops
from running import built, layer

pytestmark = pytest.mark.cross

AARCH64 = {"compiler": ["aarch64-linux-gnu-gcc", *C99[1:], "-static"], "runner": ["qemu-aarch64"]}


def test_a_cpp_caller(tmp_path):
    hlox.export(layer(), tmp_path, threads=2)
    compiler = ["g++", "-std=c++11", *C99[2:]]
    check_from_c(tmp_path, layer(), ["float"] * 2, "libmodel.a", atol=1e-4, compiler=compiler)


@pytest.mark.parametrize("cpu", [None, "neoverse-n1"])
def test_aarch64_with_threads(tmp_path, cpu):
    computation = layer(256, 131)
    hlox.export(computation, tmp_path, threads=3, target_cpu=cpu, target_triple="aarch64-linux-gnu")
    assert "Threads: up to 3" in (tmp_path / "model.h").read_text()
    check_from_c(tmp_path, computation, ["float"] * 2, "libmodel.a", atol=1e-4, **AARCH64)


def test_aarch64_narrow_floats(tmp_path):
    hlox.export(narrow_floats(), tmp_path, target_triple="aarch64-linux-gnu")
    check_from_c(tmp_path, narrow_floats(), ["uint16_t"] * 6, "libmodel.a", **AARCH64)


def test_aarch64_transformer_block(tmp_path):
    computation = hlox.load(Path(__file__).parents[2] / "examples" / "transformer_block.hlo")
    hlox.export(computation, tmp_path, threads=2, target_triple="aarch64-linux-gnu")
    types = ["float"] * (len(computation.parameter_shapes) + 1)
    check_from_c(tmp_path, computation, types, "libmodel.a", atol=1e-3, scale=0.05, **AARCH64)


def run_main(folder, source, **how):
    return run_c(folder, f'#include <stdio.h>\n#include "model.h"\n{source}\n', "libmodel.a", **how)


def test_musl_with_threads_and_rounding_on_the_baseline(tmp_path):
    functions = [ops.round_nearest_even, ops.floor, ops.ceil, ops.tanh]
    computation = built(lambda x: ops.tuple([f(x * 9) for f in functions]), "f32[300007]")
    hlox.export(computation, tmp_path, threads=2, target_triple="x86_64-linux-musl")
    compiler = ["musl-gcc", *C99[1:], "-static"]
    check_from_c(tmp_path, computation, ["float"] * 5, "libmodel.a", atol=1e-6, compiler=compiler)


@pytest.mark.parametrize(
    ("cpu", "compiler", "emulator", "lacking", "enough"),
    [
        ("x86-64-v3", [*C99, "-static"], "qemu-x86_64", "Nehalem", "Haswell"),
        ("neoverse-n1", AARCH64["compiler"], "qemu-aarch64", "cortex-a53", "neoverse-n1"),
    ],
)
def test_an_older_cpu_runs_all_but_the_program(tmp_path, cpu, compiler, emulator, lacking, enough):
    hlox.export(layer(256, 131), tmp_path, threads=2, target_cpu=cpu, weights_file=True)
    source = """
        static float x[MODEL_X_COUNT], y[MODEL_X_COUNT];
        int main(void) {
          if (model_load_weights(MODEL_WEIGHTS_FILE) || model_set_threads(2)) return 10;
          return !printf("%d", model(x, y, NULL));
        }"""
    for emulated, status in [(lacking, "4"), (enough, "0")]:
        runner = [emulator, "-cpu", emulated]
        assert run_main(tmp_path, source, compiler=compiler, runner=runner) == status


@pytest.mark.parametrize("flush", [False, True])
def test_aarch64_float_mode(tmp_path, flush):
    computation = built(lambda x: ops.tanh(x) * 3, "f32[300007]")
    hlox.export(computation, tmp_path, threads=2, target_cpu="aarch64", flush_denormals=flush)
    source = f"""
        static float x[300007], y[300007];
        int main(void) {{
          const unsigned flush = {int(not flush)} << 24;
          int kept = 0, is_restored;
          for (int i = 0; i < 300007; i++) x[i] = 1e-40f;
          __builtin_aarch64_set_fpcr(flush);
          model_set_threads(2), model(x, y, NULL);
          is_restored = __builtin_aarch64_get_fpcr() == flush;
          __builtin_aarch64_set_fpcr(0);
          for (int i = 0; i < 300007; i++) kept += y[i] != 0;
          return !printf("%d %d", is_restored, kept);
        }}"""
    assert run_main(tmp_path, source, **AARCH64) == f"1 {0 if flush else 300007}"


PROJECT = """
cmake_minimum_required(VERSION 3.13)
project(caller C)
find_package(model CONFIG REQUIRED)
foreach(kind model model_shared)
  add_executable(with_${kind} main.c)
  target_link_libraries(with_${kind} PRIVATE model::${kind})
  target_compile_definitions(with_${kind} PRIVATE WEIGHTS="${model_WEIGHTS_FILE}")
endforeach()
"""


def test_cmake_and_pkg_config_find_a_library_that_has_been_moved(tmp_path):
    hlox.export(layer(256, 131), tmp_path / "first", threads=2, weights_file=True)
    folder = (tmp_path / "first").rename(tmp_path / "moved")
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (tmp_path / "main.c").write_text("""
        #include <model.h>
        static float x[MODEL_X_COUNT] = {1}, y[MODEL_X_COUNT];
        int main(void) { return model_load_weights(WEIGHTS) || model(x, y, 0) || y[0] == 0; }\n""")
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={folder}", folder=tmp_path)
    run("cmake", "--build", "build", folder=tmp_path)
    ask = ["env", f"PKG_CONFIG_PATH={folder}", "pkg-config", "model"]
    flags = [*run(*ask, "--cflags", "--libs").split(), f"-Wl,-rpath,{folder}"]
    weights = run(*ask, "--variable=weights").strip()
    run("cc", "main.c", f'-DWEIGHTS="{weights}"', *flags, "-o", "build/with_pc", folder=tmp_path)
    for program in ("with_model", "with_model_shared", "with_pc"):
        run(tmp_path / "build" / program)
