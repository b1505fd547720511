import io
import sys
import time

import pytest

import hlox
from hlox._runtime import stages
from hlox_lowering import pipeline
from hlox_lowering.native import llvm
from running import example_of, layer


def test_every_stage_is_dumped_even_if_the_code_is_cached(tmp_path, monkeypatch):
    builder = hlox.Builder("../odd name")
    computation = builder.build(-builder.parameter(0, "f32[3]", "x"))
    passes = pipeline.stage_passes("llvm", hlox.compile(computation)._options)
    monkeypatch.setenv("HLOX_DUMP_TO", str(tmp_path / "dumps"))
    hlox.compile(computation)
    (folder,) = (tmp_path / "dumps").iterdir()
    files = sorted(folder.iterdir())
    names = ["input", *passes, "translated", "optimized", "assembly"]
    assert [file.stem[3:] for file in files] == names
    assert hlox.load(files[0])._fingerprint() == computation._fingerprint()
    assert "hlox_main:" in files[-1].read_text()


def test_a_dump_folder_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HLOX_DUMP_TO", str(tmp_path / "file"))
    with pytest.raises(hlox.InvalidArgument, match="HLOX_DUMP_TO"):
        hlox.compile(layer())


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_long_compilation_shows_its_stage_and_then_erases_it(monkeypatch):
    terminal, object_code = Terminal(), llvm.translated_object_code

    def slowly(*arguments, **symbols):
        for _ in range(3000 if "declared" in symbols else 0):  # The last module.
            if "machine code" not in terminal.getvalue():
                time.sleep(0.01)
        return object_code(*arguments, **symbols)

    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(stages, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(llvm, "translated_object_code", slowly)
    hlox.compile(layer(3, 5), cache=False)
    assert "\rhlox: compiling layer: machine code (" in terminal.getvalue()
    assert terminal.getvalue().endswith("\r\x1b[K")


@pytest.mark.parametrize(("stream", "quiet_seconds"), [(Terminal(), 600), (io.StringIO(), 0)])
def test_a_short_compilation_or_a_pipe_shows_nothing(monkeypatch, stream, quiet_seconds):
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(stages, "_QUIET_SECONDS", quiet_seconds)
    hlox.compile(layer(3, 5), cache=False)
    assert stream.getvalue() == ""


def test_a_profile_counts_each_kernel_of_one_call():
    run = hlox.compile(layer(), threads=2)
    times = run._profile(*example_of(run.computation)[0])
    assert [time.kernel for time in times] == run._code.kernels
    assert len(times) >= 2 and all(time.calls == 1 and time.seconds > 0 for time in times)
