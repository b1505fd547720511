"""The header speaks in the user's names."""

import jax
import numpy as np
import pytest

import hlox
from c_callers import C99, run, run_c
from hlox import ops
from hlox._export.names import path_of
from running import layer


def classify(params, image, history):
    logits = image @ params["kernel"] + params["bias"]
    return {"logits": logits, "history": [{"sum": x["sum"] + 1} for x in history]}


ARGUMENTS = (
    {"kernel": np.ones((3, 4), "f4"), "bias": np.ones(4, "f4")},
    np.ones((2, 3), "f4"),
    [{"sum": np.ones(5, "i4")}] * 2,
)
INPUTS = (
    "const float *params_bias, const float *params_kernel, const float *image, "
    "const int32_t *history_0_sum, const int32_t *history_1_sum, "
)


def test_a_jax_function_is_called_by_the_names_in_its_trees(tmp_path):
    header = hlox.export(hlox.jit(classify).computation(*ARGUMENTS), tmp_path)[0].read_text()
    outputs = "int32_t *result_history_0_sum, int32_t *result_history_1_sum, float *logits, "
    assert f"int model({INPUTS}{outputs}void *workspace);" in header
    source = """
        #include <stdio.h>
        #include "model.h"
        int main(void) {
          float kernel[MODEL_PARAMS_KERNEL_DIM0][MODEL_PARAMS_KERNEL_DIM1] = {{1, 2, 3, 4}};
          float bias[MODEL_PARAMS_BIAS_COUNT] = {0, 0, 0, 50}, image[MODEL_IMAGE_COUNT] = {2};
          float logits[MODEL_LOGITS_BYTES / sizeof(float)];
          int32_t before[2][5] = {{10}, {20}}, after[2][5];
          model_arguments in = {.params = {.kernel = kernel[0], .bias = bias}, .image = image};
          model_results out = {.logits = logits};
          for (int n = 0; n < 2; n++) in.history[n].sum = before[n], out.history[n].sum = after[n];
          if (model_call(&in, &out, NULL)) return 1;
          return !printf("%g %d %d %d", logits[3], after[0][0], after[1][0], (int)sizeof logits);
        }\n"""
    assert run_c(tmp_path, source, "libmodel.a") == "58 11 21 32"


@pytest.mark.parametrize("form", ["hlo", "stablehlo"])
def test_names_come_through_the_files_that_jax_writes(tmp_path, form):
    (tmp_path / "file").write_text(
        jax.jit(classify).lower(*ARGUMENTS).as_text(form, debug_info=True)
    )
    header = hlox.export(hlox.load(tmp_path / "file"), tmp_path)[0].read_text()
    assert f"int model({INPUTS}" in header
    assert ("float *logits" in header) == (form == "stablehlo")  # HLO has no names for results.


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("x.12", ("x",)),
        ("input_ids", ("input_ids",)),
        ("conv_1_bias", ("conv_1_bias",)),
        ("p['a b'][3].w", ("p", "a_b", 3, "w")),
        ("p__a____b_c__.1", ("p", "a", "b_c")),
        ("cache_0__12_.7", ("cache", 0, 12)),
        ("layers_0___w__.1", ("layers", 0, "w")),
        ("p__layers.0.up__.2", ("p", "layers_0_up")),
        ("state.params__w__.1", ("state", "params", "w")),
        ("opt_0_.mu__w__.1", ("opt", 0, "mu", "w")),
        ("N", ("n",)),
        ("Arg_3.4", ()),
        ("", ()),
        ("a */ b", ()),
    ],
)
def test_paths(name, path):
    assert path_of(name) == path


def test_awkward_names_give_a_header_that_compiles_beside_the_callers_macros(tmp_path):
    names = [
        "int", "errno", "EOF", "I", "workspace", "x", "x", "X", "x['a']", "a_b", "a['b']", "arg13",
        "", "", "d['*/ #error']", "d['é']", "d['ü']", "d['3']", "d[3]", "result0", "rows_size0",
        "rows", "model", "results", "_Bool", "int32_t", "list[1]", "list[0]", "list[0][0]",
    ]  # fmt: skip
    builder = hlox.Builder()
    values = [
        builder.parameter(n, "f32[<=3]" if x == "rows" else "f32[3]", x)
        for n, x in enumerate(names)
    ]
    values.append(builder.parameter(len(names), "(f32[<=2], f32[<=2], (s8[], s8[]))", "pair"))
    nothing = hlox.Builder()
    entries = {"a": builder.build(ops.tuple(values)), "a_a": nothing.build(ops.tuple([], nothing))}
    hlox.export(entries, tmp_path, optimize=False)
    includes = "".join(f"#include <{x}.h>\n" for x in ("complex", "errno", "stdio"))
    (tmp_path / "main.c").write_text(f'{includes}#define X 1\n#include "model.h"\n')
    run(*C99, "-fsyntax-only", tmp_path / "main.c")


@pytest.mark.parametrize(
    ("name", "file"), [("features", "features.h"), ("math", "math.h"), ("m", "libm")]
)
def test_a_name_that_shadows_a_system_file_gets_a_warning(tmp_path, name, file):
    with pytest.warns(UserWarning, match=f"{file} shadows the system's") as caught:
        hlox.export(layer(3, 5), tmp_path, name=name, optimize=False)
    assert caught[0].filename == __file__ and (tmp_path / f"lib{name}.a").exists()
