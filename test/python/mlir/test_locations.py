"""Kernels, profiles and errors cite the user's line."""

import inspect

import numpy as np
import pytest

import hlox
from hlox import ops
from hlox_tools.run import main as xla_run


def this_line():
    return __file__, inspect.currentframe().f_back.f_lineno


def lines_of(executable, *arguments):
    return [[at[:2] for at in row.kernel.locations] for row in executable._profile(*arguments)]


def test_each_kernel_knows_the_builders_lines():
    b = hlox.Builder()
    x = b.parameter(0, "f32[64,64]")
    product, first = x @ x, this_line()
    _, second = hlox.lib.top_k(product, 3), this_line()
    found = lines_of(hlox.compile(b.build()), np.ones((64, 64), "f4"))
    assert found[0] == [first] and found[-1] == [second]


def test_the_profile_cites_the_line_of_a_file(tmp_path, capsys):
    path = tmp_path / "model.hlo"
    path.write_text("ENTRY e {\n x = f32[999] parameter(0)\n ROOT y = f32[999] sine(x)\n}")
    assert xla_run([str(path), "--profile"]) == 0
    assert " at model.hlo:3: sine %y" in capsys.readouterr().out


def test_errors_from_the_middle_of_a_compilation_cite_the_line():
    b = hlox.Builder()
    x = b.parameter(0, "f32[1048576,1048576]")
    ordered, line = ops.sort(x), this_line()
    with pytest.raises(hlox.ResourceExhausted, match="temporaries") as caught:
        hlox.compile(b.build(ops.reduce(ordered * ordered, 0.0, ops.add, [1])))
    assert caught.value.location[:2] == line

    spectrum, line = ops.fft(b.parameter(0, f"c64[{1 << 40}]"), "FFT", [1 << 40]), this_line()
    with pytest.raises(hlox.ResourceExhausted) as caught:
        hlox.compile(b.build(spectrum[:1]))
    assert caught.value.location[:2] == line
