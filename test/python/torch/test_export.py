"""hlox.load and the tools on exported programs and .pt2 files."""

import io
import json
import pickle
import zipfile

import numpy as np
import pytest
import torch
from torch import nn
from torch._higher_order_ops import scan, while_loop
from torch.export import Dim, export
from torch.testing import assert_close

import hlox


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def run(program, *xs):
    made = program(*(x.numpy() for x in xs))
    return tuple(map(torch.tensor, made)) if isinstance(made, tuple) else torch.tensor(made)


class Text(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(11, 8), nn.Parameter(torch.randn(20, 8))
        self.mix = nn.Linear(8, 24)

    def forward(self, input_ids, *, mask):
        x = self.words(input_ids) + self.places[: input_ids.shape[1]]
        q, k, v = self.mix(x).unflatten(2, (3, 2, 4)).permute(2, 0, 3, 1, 4)
        x = nn.functional.scaled_dot_product_attention(q, k, v, mask[:, None, None])
        x = x.transpose(1, 2).flatten(2)
        return {"states": x.cumsum(1), "best": x[:, -1].topk(2).indices}


def text_inputs(batch, length):
    return torch.randint(11, (batch, length)), torch.arange(length).expand(batch, -1) != 1


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    model, (ids, mask) = Text().eval(), text_inputs(2, 5)
    axes = {0: Dim("batch", max=4), 1: Dim("length", max=20)}
    program = export(model, (ids,), {"mask": mask.clone()}, dynamic_shapes=[axes, axes])
    torch.export.save(program, path := tmp_path_factory.mktemp("text") / "text.pt2")
    return model, path


@torch.no_grad()
def test_a_file_serves_any_batch_and_length(text):
    model, path = text
    computation = hlox.load(path)
    assert list(map(str, computation.parameter_shapes)) == ["s64[<=4,<=20]", "pred[<=4,<=20]"]
    program = hlox.compile(computation)
    for sizes in ((1, 1), (3, 7), (4, 20)):
        ids, mask = text_inputs(*sizes)
        assert_close(run(program, ids, mask), tuple(model(ids, mask=mask).values()))
    with pytest.raises(hlox.Error, match="same size"):
        run(program, ids, mask[:2])
    with pytest.raises(hlox.Error, match=r"test_export.py:\d+.*outside an axis of size 11"):
        run(program, ids + 11, mask)


def test_the_header_has_pytorchs_names(text, tmp_path):
    hlox.export(hlox.load(text[1], shapes=[(1, 3), (1, 3)]), tmp_path, name="text")
    header = (tmp_path / "text.h").read_text()
    assert all(f"*{name}" in header for name in ("input_ids", "mask", "states", "best"))


def test_shapes_must_lie_in_the_exported_range(text):
    with pytest.raises(hlox.InvalidArgument, match=r"axis 1 of input_ids .* 0 to 20.* be 21"):
        hlox.load(text[1], shapes=["s64[1,<=21]", "pred[1,<=21]"])


def test_a_derived_size():
    f, half = Function(lambda x: x.reshape(-1, 2).sum(1)[1:]), Dim("half", min=3, max=9)
    program = hlox.compile(hlox.load(export(f, (torch.ones(8),), dynamic_shapes=[{0: 2 * half}])))
    x = torch.randn(14)
    assert_close(run(program, x), f(x))
    for size in (13, 4):
        with pytest.raises(hlox.Error):
            run(program, x[:size])


def test_an_axis_with_no_bound_names_the_line_and_the_remedy():
    f = Function(lambda x: x * 2)
    program = export(f, (torch.ones(3),), dynamic_shapes=[{0: Dim("n")}])
    with pytest.raises(hlox.Unimplemented, match=r"test_export.py:\d+.*axis 0 of x.*max=n"):
        hlox.load(program)
    bounded = hlox.compile(hlox.load(program, shapes=["f32[<=7]"]))
    assert_close(run(bounded, torch.ones(5)), f(torch.ones(5)))


class Masked(nn.Module):
    def forward(self, x):
        return x[x > 0]


class Counted(nn.Module):
    def forward(self, x):
        return torch.ones(x.argmax().item())


@pytest.mark.parametrize("kind", [Masked, Counted])
def test_a_size_from_data_names_the_line_and_the_remedy(kind):
    line = kind.forward.__code__.co_firstlineno + 1
    with pytest.raises(hlox.Unimplemented, match=rf"test_export.py:{line}.*on the data.*where"):
        hlox.load(export(kind(), (torch.ones(3),)))


def control_flow(x):
    count, y = while_loop(
        lambda n, y: y.abs().sum() < 100,
        lambda n, y: (n + 1, y * 2 + x),
        (torch.tensor(0), x.clone()),
    )
    y = torch.cond(x.sum() > 0, lambda: y.sin(), lambda: y - x.shape[0])
    return count, y, scan(lambda c, row: (c * 0.5 + row, c + 1), torch.zeros(3), y)[1]


def test_control_flow_through_a_file(tmp_path):
    axes = [{0: Dim("n", max=9)}]
    program = export(Function(control_flow), (torch.ones(4, 3),), dynamic_shapes=axes)
    torch.export.save(program, tmp_path / "loops.pt2")
    ours = hlox.compile(hlox.load(tmp_path / "loops.pt2"))
    for x in (torch.rand(5, 3), -torch.rand(2, 3)):
        assert_close(run(ours, x), program.module()(x))


class Cache(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("rows", torch.zeros(5, 3))
        self.register_buffer("scale", torch.tensor(2.0), persistent=False)

    def forward(self, x, place):
        self.rows.index_copy_(0, place, x * self.scale)
        return self.rows.sum(0)


def test_a_mutated_buffer_is_state_that_is_updated_in_place():
    model, x = Cache(), torch.randn(1, 3)
    step = hlox.compile(hlox.load(export(model, (x, torch.tensor([0])))), in_place=True)
    rows = np.zeros((5, 3), "f4")
    for place in torch.tensor([[1], [4]]):
        total, new_rows = step(x.numpy(), place.numpy(), rows)
        assert_close(torch.tensor(total), model(x, place))
        assert new_rows is rows
    assert_close(torch.tensor(rows), model.rows)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def rewritten(source, target, suffix, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(suffix) else old.read(name))
    return target


def test_sample_inputs_are_not_unpickled(text, tmp_path):
    torch.save(Touch(tmp_path / "ran"), payload := io.BytesIO())
    hlox.load(rewritten(text[1], tmp_path / "a.pt2", "model.pt", lambda _: payload.getvalue()))
    assert not (tmp_path / "ran").exists()


def test_a_pickled_weight_is_refused(text, tmp_path):
    first = rewritten(
        text[1], tmp_path / "a.pt2", "weight_0", lambda _: pickle.dumps(Touch(tmp_path / "ran"))
    )
    flag = (b'"use_pickle": false', b'"use_pickle": true')
    second = rewritten(first, tmp_path / "b.pt2", "weights_config.json", lambda x: x.replace(*flag))
    with pytest.raises(hlox.Unimplemented, match=r"b\.pt2.*is pickled"):
        hlox.load(second)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"expr_str": "', '"expr_str": "{code} or ', "is no size"),
        ('"input_ids"', '"x={code}"', "is no name"),
        ("torch.ops.aten.cumsum.default", "torch.load", "no op that hlox knows"),
        ("torch.ops.aten.cumsum.default", "torch.ops.aten.save.default", "no op that hlox knows"),
    ],
)
def test_text_in_the_graph_is_not_run(text, tmp_path, old, new, message):
    new = new.format(code=json.dumps(f"open({str(tmp_path / 'ran')!r}, 'w')")[1:-1])
    path = rewritten(
        text[1],
        tmp_path / "a.pt2",
        "models/model.json",
        lambda x: x.replace(old.encode(), new.encode()),
    )
    with pytest.raises(hlox.Error, match=message):
        hlox.load(path)
    assert not (tmp_path / "ran").exists()


def test_other_files_get_a_clear_error(text, tmp_path):
    (tmp_path / "cut.pt2").write_bytes(text[1].read_bytes()[:5000])
    with pytest.raises(hlox.InvalidArgument, match=r"cut\.pt2.*damaged"):
        hlox.load(tmp_path / "cut.pt2")
    torch.save({"weight": torch.ones(3)}, tmp_path / "weights.pt")
    with pytest.raises(hlox.Unimplemented, match=r"torch\.export\.save"):
        hlox.load(tmp_path / "weights.pt")
