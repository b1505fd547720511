"""StableHLO whose parameters have symbolic sizes."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import hlox
from hlox_dialect import reference
from hlox_tools import opt, run
from support import assert_same, random_array

FROM_TORCH = Path(__file__).parent / "Inputs" / "symbolic_batch.mlir"
WEIGHTS = random_array("f32[6,50]")


def model(x, scale):
    hidden = jnp.sinh(x @ WEIGHTS / 9).reshape(-1, 25) * scale[0]
    return jnp.cumsum(hidden, 0)[1:] / x.shape[0] + scale.sum() + jnp.arange(scale.size).sum()


@pytest.fixture(scope="module")
def exported():
    specs = jax.export.symbolic_args_specs(
        (np.zeros((1, 6), "f4"), np.zeros(1, "f4")), ("b,6", "b")
    )
    return jax.export.export(jax.jit(model))(*specs)


@pytest.fixture
def path(exported, tmp_path):
    (tmp_path / "model.mlir").write_text(exported.mlir_module())
    return tmp_path / "model.mlir"


@pytest.mark.parametrize("batch", [1, 7])
def test_shapes_fix_the_sizes_of_text_and_of_an_artifact(exported, path, batch):
    arguments = random_array(f"(f32[{batch},6], f32[{batch}])")
    text = hlox.load(path, shapes=[f"f32[{batch},6]", hlox.Shape.parse(f"f32[{batch}]")])
    path.write_bytes(exported.mlir_module_serialized)
    for computation in text, hlox.load(path, shapes=[x.shape for x in arguments]):
        result = reference.evaluate(computation._function, arguments)
        assert_same(result, np.asarray(model(*arguments)), atol=1e-5)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        (["f32[7,6]"], "expected 2 shapes, one for each parameter, got 1"),
        (["f32[7,5]", "f32[7]"], r"parameter 0 is a tensor<\?x6xf32>, so it cannot be f32\[7,5\]"),
        (["f32[7,6]", "f64[7]"], "parameter 1 is a"),
        (["f32[7,6]", "f32[8]"], "Found inconsistency between dimension size"),
        ("f32[7,6]", "shapes must be a list"),
    ],
)
def test_shapes_that_do_not_fit(path, shapes, message):
    with pytest.raises(hlox.InvalidArgument, match=message):
        hlox.load(path, shapes=shapes)


def test_shapes_must_agree_with_a_static_program(tmp_path):
    (path := tmp_path / "static.hlo").write_text("e { x = f32[3] parameter(0) }")
    assert str(hlox.load(path, shapes=["f32[3]"]).result_shape) == "f32[3]"
    with pytest.raises(hlox.InvalidArgument, match=r"is a f32\[3\], so it cannot be f32\[4\]"):
        hlox.load(path, shapes=["f32[4]"])


def test_jit_of_an_exported_function(exported):
    arguments = random_array("(f32[7,6], f32[7])")
    assert_same(hlox.jit(exported.call)(*arguments), np.asarray(model(*arguments)), atol=1e-5)


def test_effects_keep_their_order_around_shape_assertions(exported):
    seen = []

    def logged(x, scale):
        for k in range(3):
            jax.debug.callback(lambda _, k=k: seen.append(k), scale if k else x @ x.T)
        y = exported.call(x, scale)
        jax.jit(lambda y: jax.debug.callback(lambda _: seen.append(3), y))(y)
        jax.debug.callback(lambda: seen.append(4))
        return y

    hlox.jit(logged)(*random_array("(f32[7,6], f32[7])"))
    assert seen == [0, 1, 2, 3, 4]


def test_the_tools_take_a_flag_or_the_sizes_of_the_inputs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    x = 1 + abs(random_array("f32[5,2,3]"))
    np.save("x.npy", x)
    assert run.main([str(FROM_TORCH), "--input", "x.npy", "-o", "y.npy"]) == 0
    expected = (x / x.sum(-1, keepdims=True)).reshape(10, 3) + np.float32([1, 2, 3])
    assert_same(np.load("y.npy"), expected, rtol=1e-6)
    assert opt.main([str(FROM_TORCH), "--shapes", "f32[7,2,3]"]) == 0
    assert "-> tensor<14x3xf32>" in capsys.readouterr().out
    assert run.main([str(FROM_TORCH)]) == 1
    assert "shapes with --shapes" in capsys.readouterr().err
    assert run.main([str(FROM_TORCH), "--shapes", "f32[1,2,3]"]) == 1
    assert "the batch must be 2 or more" in capsys.readouterr().err
