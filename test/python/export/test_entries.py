"""Several entries in one library, state updated in place, and the settings that they share."""

import re
from dataclasses import replace

import numpy as np
import pytest

import hlox
from c_callers import call, load, run, run_c, symbols
from float_modes import float_mode
from hlox import ops
from hlox._export.cpu_features import features_of
from hlox_lowering.target import host_target, named_target
from running import built, layer
from support import assert_same, random_array

WEIGHTS = random_array("f32[192,192]", whole=3)


def product(rows, transposed=False):
    def body(x):
        w = x.builder.constant(WEIGHTS)
        return x @ (ops.transpose(w, [1, 0]) if transposed else w)

    return built(body, f"f32[{rows},192]")


def check_products(library, entries):
    for name, (rows, transposed) in entries.items():
        x, y = random_array(f"f32[{rows},192]", whole=3), np.empty((rows, 192), "f4")
        assert call(library[f"llm_{name}"], x, y) == 0
        assert_same(y, x @ (WEIGHTS.T if transposed else WEIGHTS))


@pytest.mark.parametrize(
    "entries",
    [
        {"prefill": (131, False), "decode": (1, False)},
        {"forward": (131, False), "backward": (131, True), "again": (131, False)},
    ],
)
def test_entries_hold_their_shared_weights_once(tmp_path, entries):
    programs = {name: product(*how) for name, how in entries.items()}
    *_, shared, weights = hlox.export(programs, tmp_path, name="llm", threads=2, weights_file=True)
    assert WEIGHTS.nbytes <= weights.stat().st_size < WEIGHTS.nbytes * 1.05
    library = load(shared)
    assert library.llm_load_weights(bytes(weights)) == 0
    check_products(library, entries)


def test_entries_with_constants_inside_share_them_and_one_pool(tmp_path):
    entries = {"prefill": (257, False), "Other": (131, False), "decode": (1, False)}
    programs = {name: product(*how) for name, how in entries.items()}
    _, static, shared = hlox.export(programs, tmp_path, name="llm", threads=2)
    assert WEIGHTS.nbytes < static.stat().st_size < 2 * WEIGHTS.nbytes
    public = {*entries, "set_threads", "threads", "last_failure"}
    assert symbols(static, "--extern-only", "--defined-only") == {f"llm_{x}" for x in public}
    assert len([x for x in symbols(static) if re.fullmatch(r"hlox_parallel(\.\d+)?", x)]) == 1
    check_products(load(shared), entries)


def test_each_entry_keeps_its_own_calls_and_a_failure_has_its_message(tmp_path):
    entries = {x: built(lambda y, x=x: ops.custom_call(x, [y], "f32[]"), "f32[]") for x in "ab"}
    hlox.export(entries, tmp_path, name="llm")
    source = """
        #include <stdio.h>
        #include "llm.h"
        #define TARGET(name) \\
          void name(void *out, const void **in, const char *opaque, size_t size, const char **error)
        TARGET(a) { (void)opaque, (void)size, (void)error, *(float *)out = *(float *)in[0] + 1; }
        TARGET(b) { (void)opaque, (void)size, (void)out, (void)in, *error = "b says no"; }
        int main(void) {
          float x = 2, y, z;
          if (llm_a(&x, &y, NULL) != LLM_OK || *llm_last_failure()) return 10;
          return !printf("%g %s", y, llm_error_message(llm_b(&x, &z, NULL)));
        }\n"""
    assert run_c(tmp_path, source, "libllm.a") == "3 b says no"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([], "at least one entry"),
        ([3], "must be a non-empty string"),
        (["a b"], "not a C identifier"),
        (["threads"], "needs the name llm_threads"),
        (["step", "Step"], "needs the name llm_step,"),
        (["step_call", "step"], "needs the name llm_step_call"),
    ],
)
def test_bad_entries_are_refused_before_anything_is_written(tmp_path, keys, message):
    with pytest.raises(hlox.InvalidArgument, match=message):
        hlox.export(dict.fromkeys(keys, product(1)), tmp_path / "out", name="llm")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["hlox", "pool", "program", "hlox_run"])
def test_a_name_that_the_library_uses_inside_is_free(tmp_path, name):
    library = load(hlox.export(product(131), tmp_path, name=name, threads=2)[2])
    x, y = np.ones((131, 192), "f4"), np.empty((131, 192), "f4")
    assert library[f"{name}_set_threads"](2) == 0 and call(library[name], x, y) == 0
    assert_same(y, x @ WEIGHTS)


def stepper():
    builder = hlox.Builder("step")
    state, other = (builder.parameter(n, "s32[1009]", x) for n, x in enumerate(["state", "other"]))
    builder.set_up_alias([], 0, [])
    return builder.build(state * 2 + other[::-1])


def test_state_is_updated_in_place_only_where_the_caller_passes_one_pointer_twice(tmp_path):
    header, _, shared = hlox.export(stepper(), tmp_path, in_place=True)
    assert "pass state's pointer to update that in place" in header.read_text()
    model, (a, b) = load(shared).model, random_array("s32[2,1009]", whole=99)
    for state, other, result in [(0, 1, 0), (0, 1, 2), (0, 0, 0), (0, 1, 1), (0, 0, 2)]:
        arrays = np.array([a, b, b])
        expected = arrays.copy()
        expected[result] = arrays[state] * 2 + arrays[other][::-1]
        assert call(model, arrays[state], arrays[other], arrays[result]) == 0
        assert_same(arrays, expected)


def test_an_update_in_place_touches_only_its_row(tmp_path):
    builder = hlox.Builder("write")
    table, row = builder.parameter(0, "f32[4096,1024]"), builder.parameter(1, "s32[]")
    builder.set_up_alias([], 0, [])
    update = ops.dynamic_update_slice(table, np.ones((1, 1024), "f4"), [row, 0])
    hlox.export(builder.build(update), tmp_path, in_place=True)
    source = """
        #define _DEFAULT_SOURCE
        #include <stddef.h>
        #include <sys/mman.h>
        #include "model.h"
        int main(void) {
          float *table = mmap(0, MODEL_ARG0_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
          const int32_t row = 64;
          float *start = table + row * MODEL_ARG0_DIM1;
          mprotect(start, 4096, PROT_READ | PROT_WRITE);
          return model(table, &row, table, NULL) || start[0] != 1 || start[1023] != 1;
        }\n"""
    run_c(tmp_path, source, "libmodel.a")


THREADS = """
    #define _GNU_SOURCE
    #include <dirent.h>
    #include <sched.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include "model.h"
    static float x[MODEL_P0_COUNT], y[MODEL_RESULT0_COUNT];
    int __wrap_sched_getaffinity(pid_t process, size_t size, cpu_set_t *cpus) {
      memset(cpus, 0, size);
      for (int cpu = process; cpu < 4; cpu++) CPU_SET(cpu, cpus);
      return 0;
    }
    FILE *__wrap_fopen(const char *path, const char *mode) { (void)path, (void)mode; return NULL; }
    static void report(int status) {
      int count = -2;
      DIR *tasks = (model(x, y, NULL), opendir("/proc/self/task"));
      while (readdir(tasks)) count++;
      printf("%d:%d:%d ", status, model_threads(), count);
    }
    int main(int count, char **settings) {
      if (count == 1) report(0);
      while (*++settings) report(model_set_threads(atoi(*settings)));
      return MODEL_MAX_THREADS != 6;
    }\n"""


def test_the_thread_count_is_chosen_at_run_time(tmp_path, monkeypatch):
    monkeypatch.delenv("HLOX_NUM_THREADS", raising=False)
    hlox.export(built(ops.tanh, "f32[1000003]"), tmp_path, threads=6)
    run_c(tmp_path, THREADS, "libmodel.a", "-Wl,--wrap=sched_getaffinity,--wrap=fopen")

    def reports(*words):
        """For each setting: its status, the count in force, and the threads started so far."""
        return run("env", *words, folder=tmp_path).split()

    settings = ["1", "3", "-1", "0", "99", "2"]
    assert reports("./main", *settings) == ["0:1:1", "0:3:3", "1:3:3", "0:4:4", "0:6:6", "0:2:6"]
    assert reports("HLOX_NUM_THREADS=5", "./main") == ["0:5:5"]


@pytest.mark.parametrize("flush", [False, True])
def test_a_call_has_its_own_float_mode_and_restores_the_callers(tmp_path, flush):
    computation = built(lambda x: ops.tanh(x) * 3, "f32[300007]")
    model = load(hlox.export(computation, tmp_path, threads=2, flush_denormals=flush)[2]).model
    x, y = np.full((2, 300007), 1e-40, "f4")
    with float_mode("upward" if flush else "flush"):
        assert call(model, x, y) == 0
    assert_same(y, x * (0 if flush else 3))


def test_a_cpu_without_the_instructions_gets_an_error_code(tmp_path):
    cpus = {
        "x86_64": ["x86-64-v4", "diamondrapids", "bdver2"],
        "aarch64": ["neoverse-v2", "ampere1b"],
    }
    own = set(features_of(host_target()))
    targets = map(named_target, cpus[host_target().architecture])
    cpu = next(target.cpu for target in targets if set(features_of(target)) - own)
    library = load(hlox.export(layer(), tmp_path, target_cpu=cpu, threads=2)[2])
    x, y = np.ones((2, 97, 131), "f4")
    assert call(library.model, x, y) == 4 and (y == 1).all()
    assert "#define MODEL_ERROR_CPU 4" in (tmp_path / "model.h").read_text()


def test_macos_is_refused_clearly_and_can_still_export_for_linux(tmp_path, monkeypatch):
    mac = replace(named_target(None, "aarch64"), triple="aarch64-apple-darwin")
    monkeypatch.setattr("hlox_lowering.target.host_target", lambda: mac)
    monkeypatch.setattr("hlox._export.library.host_target", lambda: mac)
    monkeypatch.setattr("hlox._export.library.named_target", named_target.__wrapped__)
    with pytest.raises(hlox.Unimplemented, match=r"need Linux.*target_triple='aarch64-linux-gnu'"):
        hlox.export(layer(), tmp_path, threads=2)
    files = hlox.export(layer(), tmp_path, threads=2, target_triple="aarch64-linux-gnu")
    assert [file.name for file in files] == ["model.h", "libmodel.a"]
