"""StableHLO in each of its forms, and XLA's own dumps."""

import io
import os
import subprocess
import sys

import jax
import ml_dtypes
import numpy as np
import pytest
from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir

import hlox
from hlox._importers import worker
from hlox._importers.load import load_bytes
from hlox._importers.stablehlo.reader import read_module
from hlox_dialect import reference
from hlox_dialect.errors import Location
from support import assert_same, random_array


def load(source, **options):
    return load_bytes(source.encode() if isinstance(source, str) else source, "m.mlir", **options)


def run(source, *arguments):
    return reference.evaluate(load(source)._function, arguments)


def function(parameters, body, result, name="main"):
    return f"func.func @{name}({parameters}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def test_text_bytecode_and_portable_artifact():
    x = random_array("f32[3,5]")
    jitted = jax.jit(lambda x: (jax.lax.polygamma(1.0, x * x + 1), jax.lax.top_k(x, 2)[1]))
    lowered, bytecode = jitted.lower(x), io.BytesIO()
    lowered.compiler_ir("stablehlo").operation.write_bytecode(bytecode)
    artifact = jax.export.export(jitted)(x).mlir_module_serialized
    texts = [lowered.as_text(), "\ufeff" + lowered.as_text(debug_info=True).replace("\n", "\r\n")]
    for source in *texts, bytecode.getvalue(), artifact:
        assert_same(run(source, x), jitted(x), atol=1e-5)


@pytest.mark.parametrize(
    "dtype", ["f4", "u1", "i2", "c8", "f2", "?", ml_dtypes.bfloat16, ml_dtypes.int4]
)
def test_large_constants(dtype):
    table = random_array(hlox.Shape.array(np.dtype(dtype), (31, 17)))
    text = jax.export.export(jax.jit(lambda i: jax.numpy.asarray(table)[i]))(0).mlir_module()
    assert_same(run(text, np.int32(29)), table[29])


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn])
@pytest.mark.parametrize("dims", [(2,), (257,), (8192,), (3, 5471), (1 << 21,)])
def test_the_bytes_of_a_narrow_constant_are_found_whatever_its_length(dtype, dims):
    table = random_array(shape := hlox.Shape.array(np.dtype(dtype), dims))
    type = f"tensor<{'x'.join(map(str, dims))}x{shape.element_type.mlir}>"
    body = f'%r = stablehlo.constant dense<"0x{table.tobytes().hex()}"> : {type}'
    with make_ir_context():
        module = ir.Module.parse(function("", body, type))
    constant = read_module(module, Location("m", 1))._function.root
    assert constant.attrs["value"].tobytes() == table.tobytes()


def test_resources_in_text_and_in_bytecode():
    table = random_array("f32[2,3]")
    type, digits = "tensor<2x3xf32>", table.tobytes().hex()
    text = function("", f"%r = stablehlo.constant dense_resource<w.0> : {type}", type)
    whole = text + f'{{-# dialect_resources: {{ builtin: {{ w.0: "0x04000000{digits}" }} }} #-}}'
    with make_ir_context():
        ir.Module.parse(whole).operation.write_bytecode(bytecode := io.BytesIO())
    assert_same((run(whole), run(bytecode.getvalue())), (table, table))
    for elided in text, text.replace("w.0", "__elided__"):
        with pytest.raises(hlox.InvalidArgument, match=r"^m\.mlir:2:6: .*--fill-elided"):
            load(elided)
        assert reference.evaluate(load(elided, fill_elided=True)._function, []).shape == (2, 3)


def test_a_bitcast_has_one_pred_for_each_bit():
    x = np.array([5, 0x8100], "u2").view("f2")
    bits = np.unpackbits(x.view("u1"), bitorder="little").reshape(2, 16).astype(bool)
    number, preds = "tensor<2xf16>", "tensor<2x16xi1>"
    for source, target, argument, expected in (number, preds, x, bits), (preds, number, bits, x):
        body = f"%r = stablehlo.bitcast_convert %a : ({source}) -> {target}"
        assert_same(run(function(f"%a: {source}", body, target), argument), expected)


def test_jaxlib_does_not_fold_constants():
    """It would add preds as one-bit integers, for a start."""
    type = "tensor<i1>"
    body = f"%t = stablehlo.constant dense<true> : {type}\n%r = stablehlo.add %t, %t : {type}"
    text = function("", body, type)
    assert load(text)._function.root.op == "add" and run(text)


def test_sizes_that_follow_from_constants():
    body = """%n = stablehlo.get_dimension_size %a, dim = 0 : (tensor<3xf32>) -> tensor<i32>
    %s = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
    %i = stablehlo.dynamic_iota %s, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
    %r = stablehlo.add %i, %a : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>"""
    text = function("%a: tensor<3xf32>", body, "tensor<?xf32>", name="only")
    assert_same(run(text, np.ones(3, "f4")), np.float32([1, 2, 3]))


def test_bounded_dimensions():
    type = "tensor<?x2xf32, #stablehlo.bounds<8, ?>>"
    text = function(f"%a: {type}", f"%r = stablehlo.negate %a : {type}", type)
    assert str(load(text).result_shape) == "f32[<=8,2]"
    assert_same(run(text, np.ones((3, 2), "f4")), -np.ones((3, 2), "f4"))


def test_a_custom_call_needs_its_target_only_to_be_compiled():
    type = "tensor<f32>"
    body = f"%r = stablehlo.custom_call @mine(%a) : ({type}) -> {type}"
    computation = load(function(f"%a: {type}", body, type))
    with pytest.raises(hlox.Unimplemented, match=r"2:6: .*'mine'"):
        hlox.compile(computation)


def test_nodes_are_located_in_the_file():
    text = function("%a: tensor<f32>", "  %r = stablehlo.sine %a : tensor<f32>", "tensor<f32>")
    assert str(load(text)._function.root.location) == "m.mlir:2:8"


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("stablehlo.sine %b : T", hlox.InvalidArgument, "2:21: use of undeclared SSA value"),
        ("stablehlo.and %a, %a : T", hlox.InvalidArgument, "2:6: 'stablehlo.and' op operand #0"),
        (
            '"stablehlo.collective_broadcast"(%a) {replica_groups = dense<0> : tensor<1x1xi64>}'
            " : (T) -> T",
            hlox.Unimplemented,
            "2:6: collective-broadcast is not supported",
        ),
        (
            "call @main(%a) : (T) -> T\n%s = stablehlo.sine %a : T",
            hlox.InvalidArgument,
            "1:1: @main calls itself",
        ),
    ],
)
def test_errors_are_located(body, error, message):
    with pytest.raises(error, match=f"^m.mlir:{message}"):
        load(function("%a: T", f"%r = {body}", "T").replace("T", "tensor<2xf32>"))


def test_unbounded_parameters_are_refused():
    type = "tensor<?xf32>"
    with pytest.raises(hlox.Unimplemented, match="unbounded dimension"):
        load(function(f"%a: {type}", f"%r = stablehlo.negate %a : {type}", type))


def test_input_that_kills_jaxlib_does_not_kill_us():
    text = function("%a: tensor<f32>", "%r = stablehlo.negate %a : tensor<f32>", "tensor<f32>")
    with pytest.raises(hlox.InvalidArgument, match="jaxlib crashed"):
        load(text.replace("%a :", "%a {deep = " + "[" * 1_000_000 + "} :"))
    assert run(text, np.float32(1)) == -1
    for damaged in b"ML\xefR\x0d", b"ML\xefR\x0dStableHLO_v1.0.0\x00\x01", b"\n\x04name\x12\xff":
        with pytest.raises(hlox.InvalidArgument, match=r"^m\.mlir:"):
            load(damaged)


def test_without_jax_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(worker.importlib.util, "find_spec", lambda name: None)
    monkeypatch.setattr("hlox._jax.versions.find_spec", lambda name: None)
    for attempt in lambda: load(b"ML\xefR"), lambda: hlox.jit(abs):
        with pytest.raises(hlox.Unimplemented, match=r"hlox\[jax\].*pip install jax"):
            attempt()


DUMPED = """
import sys, jax, jax.numpy as jnp, numpy as np
def model(x):
    scores = jax.nn.softmax(jnp.einsum("qhd,khd->hqk", x, x)).transpose(1, 0, 2).reshape(5, -1)
    weights = np.linspace(-1, 1, 75, dtype="f4").reshape(15, 5)
    solved = jnp.linalg.solve(scores @ weights + 9 * jnp.eye(5), scores)
    return jax.lax.top_k(solved, 2)[0] + jax.lax.fori_loop(0, 3, lambda i, s: s + x[i].sum(), 0.0)
np.save(sys.argv[1] + "/y.npy", jax.jit(model)(np.load(sys.argv[1] + "/x.npy")))
"""


def test_dumps_from_before_and_after_optimization(tmp_path):
    x = random_array("f32[5,3,4]")
    np.save(tmp_path / "x.npy", x)
    flags = (
        f"--xla_dump_to={tmp_path} --xla_dump_large_constants=true"
        " --xla_dump_hlo_as_text --xla_dump_hlo_as_proto"
    )
    command = [sys.executable, "-c", DUMPED, tmp_path]
    subprocess.run(command, env=os.environ | {"XLA_FLAGS": flags}, check=True)
    dumps = [*tmp_path.glob("*model*optimizations.txt"), *tmp_path.glob("*model*.hlo.pb")]
    assert len(dumps) == 4
    for dump in dumps:
        result = reference.evaluate(hlox.load(dump)._function, [x])
        assert_same(result, np.load(tmp_path / "y.npy"), atol=1e-5)
