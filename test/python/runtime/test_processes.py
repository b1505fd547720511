import copy
import pickle
from dataclasses import replace
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import hlox
from hlox._runtime import executable as _executable
from hlox._runtime import program
from hlox_lowering.target import host_target, named_target
from running import built, example_of, layer, run_python
from support import assert_same


@pytest.fixture(scope="module")
def executable():
    return hlox.compile(layer(), threads=2, cache=False)


def check(executable):
    arguments, expected = example_of(layer())
    assert_same(executable(*arguments), expected, atol=1e-4)


@pytest.mark.parametrize("protocol", [2, 5])
def test_a_pickle_carries_its_code(executable, monkeypatch, protocol):
    monkeypatch.setattr(program, "_compile", None)
    check(pickle.loads(pickle.dumps(executable, protocol)))
    check(copy.deepcopy(executable))


def test_another_cpu_compiles_again(executable, monkeypatch):
    data, baseline = pickle.dumps(executable), named_target(None, host_target().triple)
    monkeypatch.setattr(_executable, "runnable_target", lambda cpu: baseline)
    moved = pickle.loads(data)
    assert moved._code.objects != executable._code.objects
    check(moved)


def test_a_target_that_this_machine_cannot_run_becomes_this_machine():
    executable = hlox.compile(built(lambda x: x + 1, "s32[]"))
    foreign = "neoverse-n1" if host_target().architecture == "x86_64" else "x86-64-v3"
    executable._request = replace(executable._request, target_cpu=foreign)
    assert pickle.loads(pickle.dumps(executable))(1) == 2


def test_a_later_format_is_refused(executable, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(_executable, "_PICKLE_FORMAT", 99)
        data = pickle.dumps(executable)
    with pytest.raises(hlox.Unimplemented, match="later hlox"):
        pickle.loads(data)


@pytest.mark.parametrize("number", [1, 2])
def test_a_pickle_of_each_format_still_opens(number):
    """The files were made from format1.hlo. They are never made again: users hold such ones."""
    path = Path(__file__).parent / "Inputs" / f"format{number}.pickle"
    executable = pickle.loads(path.read_bytes())
    (x, rows), expected = example_of(hlox.load(path.with_name("format1.hlo")))
    assert x.dtype == np.float32 and rows.dtype == ml_dtypes.bfloat16
    assert_same(executable(x, rows), expected, atol=1e-5)
    assert executable.execute([x, rows])[1].shape.layout == (0, 1)


def test_workers_by_fork_and_by_spawn():
    script = """
        import multiprocessing, os, hlox, numpy as np, running
        run = hlox.compile(running.layer(512, 256), threads=2)
        (x,), _ = running.example_of(run.computation)
        expected = run(x)
        for method in ("fork", "spawn"):
            with multiprocessing.get_context(method).Pool(1) as workers:
                assert all(np.array_equal(y, expected) for y in workers.map(run, [x, x]))
        if os.fork() == 0:
            before = running.thread_count()
            print(np.array_equal(run(x), expected), running.thread_count() - before, flush=True)
            os._exit(0)
        os.wait()
    """
    assert run_python(script) == "True 1"


def test_the_dask_example():
    example = Path(__file__).parents[3] / "examples" / "dask_inference.py"
    output = run_python("import runpy, sys; runpy.run_path(sys.argv[1], None, '__main__')", example)
    assert "8 batches on 2 workers match NumPy" in output


@pytest.mark.parametrize("protocol", [4, 5])
def test_a_pickle_holds_narrow_constants_as_bytes_and_names_no_dtype_of_theirs(protocol):
    builder = hlox.Builder()
    values = (
        np.linspace(-3, 3, 1001).astype(ml_dtypes.bfloat16),
        np.array(1.5, ml_dtypes.float8_e4m3fn),
        np.zeros((0, 2), ml_dtypes.int4),
    )
    computation = builder.build(hlox.ops.tuple([builder.constant(x) for x in values]))
    pool = hlox.ConstantPool()
    pool.insert("table", values[0])
    data = pickle.dumps((hlox.compile(computation), pool), protocol)
    assert b"ml_dtypes" not in data
    executable, pool = pickle.loads(data)
    assert_same(executable(), values)
    assert executable.computation._fingerprint() == computation._fingerprint()
    assert pool.find("table").tobytes() == values[0].tobytes()
