from pathlib import Path

import pytest

from hlox_lowering.outside_passes import split_pipeline
from hlox_tools.opt import main

LAYER = str(Path(__file__).parent / "Inputs" / "layer.hlo")


def test_a_pipeline_splits_into_our_passes_and_nested_upstream_ones():
    text = "builtin.module(func.func(hlo-inline, cse), canonicalize{a=1 b={2,3}},bufferize)"
    assert split_pipeline(text) == [
        "hlo-inline", "func.func(cse)", "canonicalize{a=1 b={2,3}}", "bufferize",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--no-such-pass"], "'no-such-pass' does not refer to a registered pass"),
        (["--canonicalize=nothing=1"], "nothing"),
        (["-p", "builtin.module(cse"], "cannot read the pass pipeline"),
        (["--bufferize"], "needs lowered input"),
        (["--lower-to-linalg", "--hlo-inline"], "already lowered"),
        (["--lower-to-linalg", "--bufferize", "--emit=dot"], "already lowered"),
        (["--lower-to-linalg", "--lower-to-llvm", "--emit=asm"], "layer.hlo:5:1: error: after"),
        (["--threads=0"], "threads must be from 1"),
        (["-o", "/nonexistent/out.mlir"], "cannot write /nonexistent/out.mlir"),
    ],
)
def test_a_bad_request_ends_in_a_message(flags, message, capfd):
    assert main([LAYER, *flags]) == 1
    assert message in capfd.readouterr().err


def test_a_failure_leaves_the_output_file_alone(tmp_path):
    output = tmp_path / "out.mlir"
    output.write_text("earlier")
    assert main([LAYER, "--bufferize", "-o", str(output)]) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_names_in_a_drawing_stay_text(tmp_path, capfd):
    program = tmp_path / "names.mlir"
    program.write_text(
        r"""func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
          %0 = "hlo.negate"(%x) : (tensor<2xf32>) -> tensor<2xf32> loc("a\"]; \\N&lt;\0Ab")
          return %0 : tensor<2xf32>
        }"""
    )
    assert main([str(program), "--emit=dot"]) == 0
    assert r'[label="negate\nf32[2]\na\"]; \\N&amp;lt; b"];' in capfd.readouterr().out


def test_each_stage_is_dumped(tmp_path, monkeypatch):
    monkeypatch.setenv("HLOX_DUMP_TO", str(tmp_path))
    assert main([LAYER, "--emit=linalg"]) == 0
    first, *_, last = sorted(tmp_path.glob("layer-*/*.mlir"))
    assert "hlo.dot" in first.read_text() and "linalg.generic" in last.read_text()
