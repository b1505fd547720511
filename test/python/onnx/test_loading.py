import pathlib

import numpy as np
import pytest

import hlox
from onnx_models import assert_agrees, loaded, model_of, normal, onnx

LINEAR = "g (float[batch, 4] x) => (float[batch, 3] y) { y = MatMul(x, w) }"


def saved_apart(folder, location="weights.bin"):
    """A model whose weights are in a file of their own."""
    model = model_of(LINEAR, w=normal(4, 3))
    (folder / "weights.bin").write_bytes(bytes(16) + normal(4, 3).tobytes())
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], location, 16, 48)
    model.graph.initializer[0].ClearField("raw_data")
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder / "model.onnx"


def test_external_data_is_read_beside_the_model_or_beside_its_link(tmp_path):
    (blobs := tmp_path / "blobs").mkdir()
    saved_apart(blobs)
    (snapshot := tmp_path / "snapshot").mkdir()
    for name in ("model.onnx", "weights.bin"):
        (snapshot / name).symlink_to(blobs / name)
    for folder in (blobs, snapshot):
        run = hlox.compile(hlox.load(folder / "model.onnx", shapes=[(2, 4)]))
        np.testing.assert_allclose(run(normal(2, 4)), normal(2, 4) @ normal(4, 3), 1e-5)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (pathlib.Path.unlink, "'weights.bin', which holds the tensor 'w', is missing: copy it"),
        (lambda x: x.write_bytes(bytes(63)), "has 63 bytes where 64 are needed: fetch it again"),
        (lambda x: x.write_text("version https://git-lfs.github.com/spec/v1"), "git lfs pull"),
    ],
)
def test_bad_external_data_is_named(tmp_path, damage, message):
    path = saved_apart(tmp_path)
    damage(tmp_path / "weights.bin")
    with pytest.raises(hlox.InvalidArgument, match=f"model.onnx:1:1: .*{message}"):
        hlox.load(path, shapes=[(2, 4)])


@pytest.mark.parametrize("location", ["../weights.bin", "{outside}/weights.bin", "link.bin"])
def test_external_data_cannot_leave_the_folder(tmp_path, location):
    saved_apart(tmp_path)
    (inner := tmp_path / "inner").mkdir()
    (inner / "link.bin").symlink_to(tmp_path / "weights.bin")
    with pytest.raises(hlox.InvalidArgument, match="is outside the model's folder"):
        hlox.load(saved_apart(inner, location.format(outside=tmp_path)), shapes=[(2, 4)])


def test_a_file_that_is_no_model_is_refused(tmp_path):
    whole = model_of(LINEAR, w=normal(4, 3)).SerializeToString()
    for data, message in [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "git lfs pull"),
        (whole[: len(whole) // 2], "no whole ONNX model"),
        (b"", "no whole ONNX model"),
    ]:
        (tmp_path / "model.onnx").write_bytes(data)
        with pytest.raises(hlox.InvalidArgument, match=f"model.onnx:1:1: .*{message}"):
            hlox.load(tmp_path / "model.onnx")


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("local.Mystery(a)", "Mystery 'odd': this operator of the domain 'local' is not supported"),
        ("Relu<slope = 2>(a)", "Relu 'odd': its attribute 'slope' is not supported"),
        ("Add(a, b)", "Add 'odd': no earlier node gives the value 'b'"),
        ("Conv(a)", "Conv 'odd': cannot take the inputs"),
        ("Concat<axis = 3>(a, a)", r"Concat 'odd': f32\[2\] has no axis 3"),
        ("local.Again(a)", "Again 'odd'.* nest past the limit"),
    ],
)
def test_a_bad_node_is_named(tmp_path, node, message):
    model = model_of(f"""g (float[2] x) => (float[2] y) {{ a = Neg(x) [odd] y = {node} }}
        <domain: "local", opset_import: ["local" : 1]> Again (a) => (b) {{ b = local.Again(a) }}""")
    with pytest.raises(hlox.Error, match=f"model.onnx:2:1: {message}"):
        loaded(model, tmp_path)


def test_axes_need_sizes_that_fit(tmp_path):
    model = model_of(LINEAR, w=normal(4, 3))
    with pytest.raises(hlox.Unimplemented, match=r"'x' is f32\[batch,4\].*'f32\[<=8,4\]'"):
        loaded(model, tmp_path)
    for shape in ["f32[2,5]", "f32[2,<=4]", "s32[2,4]", (2,)]:
        with pytest.raises(hlox.InvalidArgument, match="so it cannot be"):
            loaded(model, tmp_path, shapes=[shape])


def test_names_reach_the_header(tmp_path):
    model = model_of("""g (float[n] "in/put:0") => (float[n] logits, float[n] "present.0.key") {
        logits = Neg("in/put:0") "present.0.key" = Abs(logits) }""")
    hlox.export(loaded(model, tmp_path, shapes=["f32[<=4]"]), tmp_path, name="net")
    header = (tmp_path / "net.h").read_text()
    for name in ("*in_put_0,", "in_put_0_size0", "*logits,", "*present_0_key,"):
        assert name in header


def test_the_tools_take_a_model(tmp_path, monkeypatch):
    from hlox_tools import compile, run

    monkeypatch.chdir(tmp_path)
    saved_apart(tmp_path)
    np.save("x.npy", normal(5, 4))
    assert run.main(["model.onnx", "--input", "x.npy", "--output", "y.npy"]) == 0
    np.testing.assert_allclose(np.load("y.npy"), normal(5, 4) @ normal(4, 3), 1e-5)
    assert compile.main(["model.onnx", "--shapes", "f32[<=8,4]"]) == 0
    assert "int32_t x_size0" in (tmp_path / "model.h").read_text()


def test_an_old_model_and_a_local_function(tmp_path):
    old = model_of("g (float[4] x) => (float[2] y) { y = Slice<starts = [1], ends = [3]>(x) }", 9)
    local = model_of("""g (float[4] x) => (float[4] y) { y = local.Twice<slope = 0.5>(x) }
        <domain: "local", opset_import: ["" : 21]>
        Twice <slope> (a) => (c) { b = LeakyRelu<alpha: float = @slope>(a) c = Add(b, b) }""")
    for model in (old, local):
        assert_agrees(hlox.compile(loaded(model, tmp_path)), model, normal(4))


def test_the_backend_compiles_for_the_inputs_that_decide_shapes():
    model = model_of("g (float[6] x, int64[2] shape) => (float[a, b] y) { y = Reshape(x, shape) }")
    prepared = hlox.onnx.prepare(model)
    for shape in ([2, 3], [-1, 2], [2, 3]):
        made = prepared.run({"shape": np.int64(shape), "x": normal(6)})
        assert made["y"].tolist() == normal(6).reshape(shape).tolist()
    node = onnx.helper.make_node("Neg", ["x"], ["y"])
    assert hlox.onnx.run_node(node, [np.float32([1])])[0].tolist() == [-1]


def test_the_manual_lists_the_operators():
    from hlox._importers.onnx.manual import table

    page = (pathlib.Path(__file__).parents[3] / "docs/onnx.md").read_text()
    # The other rows follow the installed release of onnx.
    assert all(row in page for row in table().splitlines() if row.startswith("| A rule"))
