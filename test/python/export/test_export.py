import re
import shutil

import numpy as np
import pytest

import hlox
from c_callers import C99, check_from_c, narrow_floats, run, run_c, symbols
from hlox import ops
from hlox_lowering.llvm_api import installation
from hlox_lowering.target import host_target
from running import built, layer

FOREIGN = "aarch64" if host_target().architecture == "x86_64" else "x86_64"
SHARED = ["-L.", "-lmodel", "-Wl,-rpath,$ORIGIN"]
COUNT_THREADS = """
    #include <dirent.h>
    static int threads(void) {
      int count = -2;
      DIR *tasks = opendir("/proc/self/task");
      while (readdir(tasks)) count++;
      closedir(tasks);
      return count;
    }
"""


def model():
    return layer(256, 131)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    files = hlox.export(model(), folder, name="model", threads=2)
    assert [file.name for file in files] == ["model.h", "libmodel.a", "libmodel.so"]
    assert set(folder.iterdir()) == {*files, folder / "model.pc", folder / "modelConfig.cmake"}
    return folder


@pytest.fixture
def folder(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "copy")


@pytest.mark.parametrize("link", [["libmodel.a"], ["libmodel.a", "-no-pie"], SHARED])
def test_a_c_caller_gets_the_references_result(folder, link):
    check_from_c(folder, model(), ["float"] * 2, *link, atol=1e-4)


def test_the_header_states_the_contract(exported):
    header = (exported / "model.h").read_text()
    assert "int model(const float *x, float *result0, void *workspace);" in header
    assert "x: f32[256,131], 134144 bytes, alignment 4 (parameter 0)" in header
    assert f"Target CPU: {host_target().cpu}" in header and "Threads: up to 2" in header
    assert "#define MODEL_WORKSPACE_BYTES" in header and "model_WORKSPACE" not in header


def test_only_its_functions_go_out_and_only_the_c_library_comes_in(exported):
    assert symbols(exported / "libmodel.a", "--extern-only", "--defined-only") == {
        "model",
        "model_set_threads",
        "model_threads",
        "model_last_failure",
    }
    dynamic = run(installation() / "bin" / "llvm-readelf", "-d", exported / "libmodel.so")
    needed = set(re.findall(r"NEEDED.*\[(\w+)", dynamic))
    assert needed and needed <= {"libc", "libm", "libpthread", "ld"}


def test_constants_are_aligned_and_read_only(tmp_path):
    table = np.arange(50_001, dtype="f4")
    hlox.export(built(lambda x: x * table, "f32[50001]"), tmp_path)
    library = tmp_path / "libmodel.so"
    assert library.read_bytes().index(table.tobytes()) % 64 == 0
    listing = run(installation() / "bin" / "llvm-nm", "--print-size", library)
    assert re.search(rf" {table.nbytes:016x} r ", listing)


def test_two_models_link_into_one_program(tmp_path):
    for name, seed in [("first", 1), ("second", 2)]:
        hlox.export(layer(256, 131, seed), tmp_path, name=name, threads=2)
    source = """
        #include <stdio.h>
        #include "first.h"
        #include "second.h"
        #include "first.h"
        static float x[256 * 131] = {1}, y[256 * 131], z[256 * 131];
        int main(void) {
          return first(x, y, NULL) || second(x, z, NULL) || !printf("%a %a", y[0], z[0]);
        }\n"""
    printed = run_c(tmp_path, source, "libfirst.a", "libsecond.a").split()
    x = np.zeros((256, 131), "f4")
    x[0, 0] = 1
    expected = [hlox.compile(layer(256, 131, seed), threads=2)(x)[0, 0] for seed in (1, 2)]
    assert [float.fromhex(number) for number in printed] == expected


def test_calls_run_at_once_and_after_a_fork(folder):
    source = """
        #define _POSIX_C_SOURCE 200809L
        #include <pthread.h>
        #include <stdlib.h>
        #include <string.h>
        #include <sys/wait.h>
        #include <unistd.h>
        #include "model.h"
        enum { N = 256 * 131 };
        static float x[4][N], expected[4][N], y[4][N];
        static void *calls(void *argument) {
          long n = (long)argument;
          void *workspace = malloc(MODEL_WORKSPACE_BYTES);
          for (int turn = 0; turn < 30; turn++)
            if (model(x[n], y[n], workspace) || memcmp(y[n], expected[n], sizeof y[n])) exit(10);
          return NULL;
        }
        int main(void) {
          pthread_t callers[4];
          int status;
          for (long n = 0; n < 4; n++) {
            for (int i = 0; i < N; i++) x[n][i] = (i % (n + 5)) / 8.0f;
            model(x[n], expected[n], NULL);
          }
          for (long n = 0; n < 4; n++) pthread_create(&callers[n], NULL, calls, (void *)n);
          if (fork() == 0) return calls(0) != NULL;
          for (long n = 0; n < 4; n++) pthread_join(callers[n], NULL);
          wait(&status);
          return status != 0;
        }\n"""
    run_c(folder, source, "libmodel.a")


def test_unloading_ends_the_threads(folder, monkeypatch):
    monkeypatch.setenv("HLOX_NUM_THREADS", "2")
    source = f"""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <sched.h>
        {COUNT_THREADS}
        static float x[256 * 131], y[256 * 131];
        int main(void) {{
          for (int turn = 0; turn < 20; turn++) {{
            void *library = dlopen("./libmodel.so", RTLD_NOW);
            int (*model)(const float *, float *, void *);
            *(void **)&model = dlsym(library, "model");
            if (threads() != 1 || model(x, y, 0)) return 10;
            if (threads() != 2) return 11;
            dlclose(library);
            while (threads() != 1) sched_yield();
          }}
          return 0;
        }}\n"""
    run_c(folder, source, "-ldl")


def test_one_thread_and_a_workspace_allocate_nothing(tmp_path):
    hlox.export(model(), tmp_path, threads=1)
    imported = symbols(tmp_path / "libmodel.a", "--undefined-only")
    assert imported <= {"malloc", "free", "memcpy", "memset", "memmove"}
    source = """
        #include <stddef.h>
        #include "model.h"
        static float x[256 * 131], y[256 * 131];
        static char workspace[MODEL_WORKSPACE_BYTES];
        static int attempts;
        void *__wrap_malloc(size_t size) { attempts += size > 0; return NULL; }
        int main(void) {
          if (model(x, y, workspace) != 0 || attempts != 0) return 10;
          return model(x, y, NULL) != 2 || attempts != 1;
        }\n"""
    run_c(tmp_path, source, "libmodel.a", "-Wl,--wrap=malloc")


@pytest.mark.skipif(FOREIGN == "x86_64", reason="needs an x86-64 machine")
def test_narrow_floats_on_a_baseline_cpu(tmp_path):
    hlox.export(narrow_floats(), tmp_path, target_cpu="x86-64-v2")
    assert "Target CPU: x86-64-v2" in (tmp_path / "model.h").read_text()
    imported = symbols(tmp_path / "libmodel.a", "--undefined-only")
    assert not [name for name in imported if name.startswith("__")]
    check_from_c(tmp_path, narrow_floats(), ["uint16_t"] * 6, "libmodel.a")


def test_each_kind_of_element_has_a_c_type(tmp_path):
    types = {
        "pred": "bool", "s4": "uint8_t", "s8": "int8_t", "u64": "uint64_t", "f64": "double",
        "f8e5m2": "uint8_t", "c64": "float",
    }  # fmt: skip
    computation = built(lambda *xs: ops.tuple(xs), *(f"{name}[3]" for name in types))
    hlox.export(computation, tmp_path)
    check_from_c(tmp_path, computation, [*types.values()] * 2, "libmodel.a")


def test_tuples_are_flattened_and_dynamic_sizes_are_explicit(tmp_path):
    def body(pair):
        rows = ops.get_tuple_element(pair, 2)
        return ops.tuple([[rows + rows], -ops.get_tuple_element(pair, 0)])

    hlox.export(built(body, "(f64[], token[], s32[2,<=3])"), tmp_path, name="Rows")
    assert "(parameter 0, element {2})" in (tmp_path / "Rows.h").read_text()
    source = """
        #include <stdio.h>
        #include "Rows.h"
        int main(void) {
          const double x = 1.5;
          const int32_t rows[2][3] = {{1, 2, 99}, {3, 4, 99}};
          int32_t twice[2][3], size;
          double y;
          for (int32_t given = -1; given <= 4; given++)
            printf("%d", Rows(&x, rows[0], given, twice[0], &size, &y, NULL));
          Rows(&x, rows[0], 2, twice[0], &size, &y, NULL);
          printf(" %d %d %d %g", (int)size, (int)twice[0][1], (int)twice[1][0], y);
          return ROWS_WORKSPACE_BYTES < 64;
        }\n"""
    assert run_c(tmp_path, source, "libRows.a") == "100001 2 4 6 -1.5"


def test_text_that_is_no_name_does_not_reach_the_header(tmp_path):
    builder = hlox.Builder("*/ #error evil")
    hlox.export(builder.build(-builder.parameter(0, "f32[]", "evil); */")), tmp_path)
    assert "evil" not in (tmp_path / "model.h").read_text()
    run(*C99, "-fsyntax-only", "-x", "c", tmp_path / "model.h")


@pytest.mark.parametrize(
    "name",
    ["", "a b", "a*/", "../a", "1a", "_a", "a\n", "é", "a" * 300, None, "int", "class", "main",
     "int32_t", "malloc", "tanh", "hlox_main"],
)  # fmt: skip
def test_a_bad_name_is_refused_before_anything_is_written(tmp_path, name):
    with pytest.raises(hlox.InvalidArgument, match="name"):
        hlox.export(layer(3, 5), tmp_path / "out", name=name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("PATH", "", "a C compiler is needed"),
        ("CC", "no-such-cc", "C compiler .* no-such-cc was not found"),
        ("CC", "cc --no-such-flag", "the C compiler .* failed: .*no-such-flag"),
    ],
)
def test_a_failed_export_leaves_earlier_files_whole(folder, monkeypatch, variable, value, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv(variable, value)
    with pytest.raises(hlox.Error, match=message):
        hlox.export(layer(3, 5), folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_destination_that_is_in_the_way_is_named(tmp_path):
    (tmp_path / "model.h").mkdir()
    (tmp_path / "file").touch()
    for destination in (tmp_path, tmp_path / "file"):
        with pytest.raises(hlox.InvalidArgument, match=f"cannot .*{destination}"):
            hlox.export(layer(3, 5), destination)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_cross_build_needs_no_c_compiler_and_leaves_no_stale_library(folder, monkeypatch):
    monkeypatch.setenv("PATH", "")
    hlox.export(model(), folder, target_triple=f"{FOREIGN}-linux-gnu", threads=2)
    assert sorted(path.name for path in folder.iterdir()) == [
        "libmodel.a",
        "model.h",
        "model.pc",
        "modelConfig.cmake",
    ]
    assert f"Target triple: {FOREIGN}-unknown-linux-gnu" in (folder / "model.h").read_text()
    details = run(installation() / "bin" / "llvm-readobj", folder / "libmodel.a")
    assert f"Arch: {FOREIGN}" in details
