"""Pickles that the first release wrote. They are never made again: users hold ones like them."""

import pickle
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import hlox
from running import example_of
from support import assert_same

SAMPLES = Path(__file__).parent / "Inputs" / "released"
X = np.array([2, 3, 4], ml_dtypes.bfloat16)
SCALED = [3, -6, 1]


def opened(name):
    return pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ["executable", "executable_with_ml_dtypes_0_5"])
def test_an_executable_runs(name):
    assert opened(name)(X).tolist() == SCALED


def test_a_computation_compiles():
    assert hlox.compile(opened("computation"))(X).tolist() == SCALED


def test_a_computation_of_every_op_means_what_its_source_does(tmp_path):
    text = (Path(__file__).parents[1] / "importers" / "Inputs" / "every_op.hlo").read_text()
    seeded = 'rng_uniform, frontend_attributes={hlox_seed="40"}'  # HLO leaves the seed open.
    (tmp_path / "source.hlo").write_text(text.replace("rng_uniform", seeded))
    source = hlox.load(tmp_path / "source.hlo")
    computation = opened("every_op")
    assert computation.parameter_shapes == source.parameter_shapes
    assert str(computation).count('"hlo.') > 50
    assert_same(example_of(computation)[1], example_of(source)[1])


def test_a_builder_goes_on_building():
    builder, scaled = opened("builder")
    assert hlox.compile(builder.build(-scaled))(X).tolist() == [-x for x in SCALED]


def test_literals_and_buffers_keep_their_values():
    for name, kind in [("literal", hlox.Literal), ("buffer", hlox.Buffer)]:
        value = opened(name)
        assert type(value) is kind and str(value.shape) == "(f32[2,3], bf16[1])"
        assert [x.tolist() for x in value.to_numpy()] == [[[0, 1, 2], [3, 4, 5]], [1.5]]


def test_a_constant_pool_keeps_its_bytes_and_alignment():
    pool = opened("constant_pool")
    assert pool.find("table").view(np.int32).tolist() == [0, 1, 2, 3, 4]
    assert pool.find("table").ctypes.data % 128 == 0
    assert pool.find("narrow").view(ml_dtypes.bfloat16).tolist() == [1.5, -2]


def test_shapes_errors_and_tolerances():
    assert opened("shape").to_string(layout=True) == "(f32[2,<=3]{0,1}, token[])"
    assert opened("element_type") is hlox.Shape.parse("bf16[]").element_type
    error = opened("error")
    assert type(error) is hlox.InvalidArgument and str(error) == "model.py:3:0: bad"
    assert opened("error_spec") == hlox.testing.ErrorSpec(1e-3, 1e-2)


def test_a_jitted_function_and_its_result():
    assert opened("jit")(np.float32([1, 2]), 3).tolist() == [3, 6]
    assert opened("jit_result").block_until_ready().tolist() == [3, 6]


def test_functions_and_classes_that_were_pickled_by_name():
    assert opened("functions") == (
        *(hlox.compile, hlox.export, hlox.jit, hlox.load, hlox.ops.add),
        *(hlox.lib.einsum, hlox.lib.reduce_sum, hlox.testing.assert_near),
        *(hlox.Builder, hlox.Op, hlox.ElementType),
    )
