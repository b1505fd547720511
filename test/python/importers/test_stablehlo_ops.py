"""Each kind of op that the StableHLO reader has a rule of its own for, against JAX or NumPy."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax import lax
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import chlo, stablehlo

import hlox
from hlox._importers.stablehlo import reader, rules
from hlox._importers.stablehlo.files import read_file
from hlox_dialect import reference
from hlox_dialect.element_types import F32
from hlox_dialect.errors import IndirectLocation, Location
from hlox_lowering.graph.constants import constant
from support import assert_same, random_array

X = random_array("f32[7,6]")


def run(parameters, body, result, *arguments, **options):
    text = f"func.func @main({parameters}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"
    return reference.evaluate(read_file(text, "m.mlir", **options)._function, arguments)


def evaluated(function, *arguments):
    return reference.evaluate(hlox.jit(function).computation(*arguments)._function, arguments)


def test_every_op_has_a_rule_or_concerns_other_devices():
    refused = set()
    names = {getattr(x, "OPERATION_NAME", "") for m in (stablehlo, chlo) for x in vars(m).values()}
    for name in names - {"", "stablehlo.return", *reader._STRUCTURE}:
        try:
            rules.expanding_pass(name, [constant(0, F32)], own_math=True) or rules.rule_for(name)
        except hlox.Error:
            refused.add(name.removeprefix("stablehlo."))
    assert refused - {"collective_reduce"} == {
        "all_gather", "all_reduce", "all_to_all", "async_done", "async_start", "reduce_scatter",
        "collective_broadcast", "collective_permute", "cross-replica-sum", "infeed", "outfeed",
        "recv", "send",
        "uniform_quantize", "uniform_dequantize",  # A pass removes these.
    }  # fmt: skip


def key_bits(x):
    return lax.rng_bit_generator(jnp.arange(4, dtype="u4"), x.shape)[1]


PROGRAMS = {
    "broadcast": lambda x: x.sum(1, keepdims=True) + jnp.ones_like(x),
    "branch": lambda x: lax.switch(1, [lambda: x * x.shape[0], lambda: x[::-1] + x.shape[0]]),
    "chlo": lambda x: lax.erfc(x) + jnp.nextafter(x, 0) + jnp.square(x) + jnp.conj(x * 1j).imag,
    "convolution": lambda x: lax.conv(x[None, None], jnp.ones((2, 1, 2, 3)), (2, 1), "SAME"),
    "gather": lambda x: x[:, jnp.array([4, 1])],
    "loop": lambda x: lax.scan(lambda s, row: (s + row, jnp.arange(x.shape[0]) * s[0]), x[0], x),
    "pad": lambda x: lax.pad(x, 1.5, [(x.shape[0], -1, 1), (0, 2, 0)]),
    "random_bits": key_bits,
    "scatter": lambda x: x.at[:, jnp.array([4, 4])].add(2),
    "slice": lambda x: lax.dynamic_slice(x, (jnp.argmax(x[:, 0]), 1), (x.shape[0] - 2, 3))[::2],
    "solve": lambda x: jnp.linalg.solve(x[:, None, :1] + 9, x[:, None]),
    "sort": lambda x: jnp.argsort(x, 0),
    "top_k": lambda x: lax.top_k(x.T, x.shape[0] - 2),
    "approximate_top_k": lambda x: lax.approx_max_k(x, x.shape[0] - 2, 0),
    "approximate_minimum": lambda x: lax.approx_min_k(x, 1, 0),
    "window": lambda x: (
        jnp.cumsum(x, 0) + lax.reduce_window(x, 0.0, lax.add, (3, 1), (1, 1), "SAME")
    ),
    "window_gradient": jax.grad(
        lambda x: lax.reduce_window(x, -np.inf, lax.max, (2, 2), (1, 2), "SAME").sum()
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs_with_static_and_with_symbolic_sizes(name):
    function = jax.jit(PROGRAMS[name])
    expected = tuple(map(np.asarray, jax.tree.leaves(function(X))))
    sizes = jax.export.symbolic_shape("b, 6", constraints=["b >= 5"])
    exported = jax.export.export(function, disabled_checks=[
        jax.export.DisabledSafetyCheck.custom_call("stablehlo.dynamic_approx_top_k")
    ])(jax.ShapeDtypeStruct(sizes, "f4"))  # fmt: skip
    from_file = read_file(exported.mlir_module_serialized, "m", shapes=[X.shape])._function
    for result in evaluated(function, X), reference.evaluate(from_file, [X]):
        assert_same(result if isinstance(result, tuple) else (result,), expected, atol=1e-5)


@pytest.mark.parametrize("dtype", ["c8", "f2", "?", ml_dtypes.bfloat16, ml_dtypes.int4])
@pytest.mark.parametrize("dims", [(), (0,), (3,), (5, 7), (101,)])
def test_constants_keep_their_bits(dtype, dims):
    table = random_array(hlox.Shape.array(np.dtype(dtype), dims))
    for value in table, np.resize(table.flat[-1:], dims):
        module = jax.jit(lambda value=value: jnp.asarray(value)).lower().compiler_ir()
        function = reader.read_module(module, Location("m", 1))._function
        assert reference.evaluate(function, []).tobytes() == value.tobytes()


@pytest.mark.parametrize(
    ("body", "dims", "expected"),
    [
        ("stablehlo.broadcast %a, sizes = [2] : (T)", "2x7x6", np.stack([X, X])),
        ('stablehlo.einsum %a, %a, config = "ij,kj->ki" : (T, T)', "7x7", X @ X.T),
        ('stablehlo.unary_einsum %a, config = "ij->j" : (T)', "6", X.sum(0)),
        ("stablehlo.dot %a, %row : (T, tensor<6xf32>)", "7", X.sum(1)),
        ("chlo.broadcast_add %a, %row : (T, tensor<6xf32>)", "7x6", X + 1),
        ("mhlo.negate %a : (T)", "7x6", -X),
        ("stablehlo.abs %a {some.hint = #some.thing<1>} : (T)", "7x6", abs(X)),
        (
            '"stablehlo.torch_index_select"(%a, %i) {dim = 0, batch_dims = 0} : (T, tensor<2xi32>)',
            "2x6",
            X[[5, 0]],
        ),
    ],
)
def test_ops_that_jax_does_not_write(body, dims, expected):
    result = f"tensor<{dims}xf32>"
    constants = """%row = arith.constant dense<1.0> : tensor<6xf32>
    %i = stablehlo.constant dense<[5, 0]> : tensor<2xi32>"""
    body = f"{constants}\n%r = {body} -> {result}".replace("T", "tensor<7x6xf32>")
    assert_same(run("%a: tensor<7x6xf32>", body, result, X), expected, atol=1e-5)


def test_torch_mlirs_broadcasts_of_symbolic_sizes():
    body = "%r = chlo.broadcast_multiply %a, %b : (tensor<?x6xf32>, tensor<?x1xf32>) -> T"
    signature = "%a: T, %b: tensor<?x1xf32>", body, "T"
    arguments = [x.replace("T", "tensor<?x6xf32>") for x in signature]
    assert_same(run(*arguments, X, X[:, :1], shapes=[(7, 6), (7, 1)]), X * X[:, :1])
    with pytest.raises(hlox.InvalidArgument, match=r"^m\.mlir:2:6: cannot broadcast"):
        run(*arguments, shapes=[(7, 6), (3, 1)])


def test_unsigned_arithmetic_on_signless_integers():
    body = """%n = arith.constant dense<7> : T
    %q = arith.divui %a, %n : T
    %less = arith.cmpi ult, %a, %n : T
    %r = stablehlo.select %less, %a, %q : tensor<2xi1>, T""".replace("T", "tensor<2xi8>")
    assert run("%a: tensor<2xi8>", body, "tensor<2xi8>", np.int8([-4, 3])).tolist() == [36, 3]


def test_a_size_that_depends_on_the_data_is_refused():
    body = "%r = stablehlo.dynamic_iota %a, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>"
    with pytest.raises(hlox.Unimplemented, match=r"^m\.mlir:2:6: a size that depends on the data"):
        run("%a: tensor<1xi32>", body, "tensor<?xf32>")


def test_an_arith_constant_may_be_a_resource():
    text = """func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
      %c = arith.constant dense_resource<c> : tensor<2xi8>
      %r = stablehlo.add %x, %c : tensor<2xi8>
      return %r : tensor<2xi8>
    }
    {-# dialect_resources: { builtin: { c: "0x010000000507" } } #-}"""
    function = read_file(text, "m.mlir")._function
    assert reference.evaluate(function, [np.int8([1, 2])]).tolist() == [6, 9]


def quantize(x, scale, zero):
    return np.clip(np.rint(x / np.float32(scale) + np.float32(zero)), -128, 127)


def rounded(x, scale, zero):
    return np.float32((quantize(x, scale, zero) - zero) * scale)


Q = rounded(X, 0.125, 3)


@pytest.mark.parametrize(
    ("op", "dims", "parameters", "expected"),
    [
        ("uniform_quantize %q : (Q)", "7x6", ", 0.3:-2", rounded(Q, 0.3, -2)),
        ("add %q, %q : (Q, Q)", "7x6", ", 0.25:-7", rounded(Q + Q, 0.25, -7)),
        ("tanh %q : (Q)", "7x6", ", 0.01", rounded(np.tanh(Q), 0.01, 0)),
        ("reshape %q : (Q)", "42", ", 0.125:3", Q.ravel()),
        (
            "dot_general %q, %w, contracting_dims = [1] x [0] : (Q, W)",
            "7",
            ", 0.3:1",
            rounded(Q @ np.float32([1, -2, 3, 0, 5, 1]) / 2, 0.3, 1),
        ),
    ],
)
def test_quantized_types(op, dims, parameters, expected):
    result, real = f"tensor<{dims}x!quant.uniform<i8:f32{parameters}>>", f"tensor<{dims}xf32>"
    body = f"""%q = stablehlo.uniform_quantize %a : (tensor<7x6xf32>) -> Q
    %w = stablehlo.constant() {{value = dense<[1, -2, 3, 0, 5, 1]> : tensor<6xi8>}} : () -> W
    %s = stablehlo.{op} -> {result}
    %r = stablehlo.uniform_dequantize %s : ({result}) -> {real}"""
    body = body.replace("Q", "tensor<7x6x!quant.uniform<i8:f32, 0.125:3>>")
    body = body.replace("W", "tensor<6x!quant.uniform<i8:f32, 0.5>>")
    assert_same(run("%a: tensor<7x6xf32>", body, real, X), expected, atol=1e-6)


def test_a_quantized_result_is_its_stored_integers_with_a_scale_for_each_column():
    scales = [0.5, 0.01, 0.1, 1, 2, 0.25]
    type = f"tensor<7x6x!quant.uniform<i8:f32:1, {{{', '.join(f'{s:f}:1' for s in scales)}}}>>"
    body = f"%r = stablehlo.uniform_quantize %a : (tensor<7x6xf32>) -> {type}"
    assert_same(run("%a: tensor<7x6xf32>", body, type, X), quantize(X, scales, 1).astype("i1"))


def test_quantized_weights_and_attributes_of_unknown_dialects():
    weights = "tensor<6x!quant.uniform<i8:f32, 0.5>>"
    text = f"""module attributes {{torch.name = "m"}} {{
      func.func @f(%a: tensor<7x6xf32> {{iree.abi = #iree.any<[1]>}}, %w: {weights})
          -> tensor<7xf32> attributes {{tt.kind = #tt.kind<forward>}} {{
        %r = stablehlo.dot_general %a, %w, contracting_dims = [1] x [0]
          : (tensor<7x6xf32>, {weights}) -> tensor<7xf32>
        return %r : tensor<7xf32>
      }}
    }}"""
    w = np.int8([1, -2, 3, 0, 5, 1])
    assert_same(reference.evaluate(read_file(text, "m")._function, [X, w]), X @ w / 2, atol=1e-6)
    with pytest.raises(hlox.Unimplemented, match=r"^m\.mlir:2:6: some\.op is not supported"):
        run("", '%r = "some.op"() : () -> tensor<f32>', "tensor<f32>")


@pytest.mark.skipif(jax.__version_info__ < (0, 12), reason="needs JAX 0.12")
def test_a_pinned_reference():
    def doubled(x):
        reference = jax.new_ref(x, pin=True)
        reference[...] += x
        return reference[...]

    assert_same(hlox.jit(doubled)(X), X + X)


def test_a_location_is_the_innermost_line_of_the_users_however_deep_the_stack():
    module = jax.jit(jnp.sin).lower(X).compiler_ir()
    sine = next(iter(module.body.operations[0].regions[0].blocks[0]))
    with module.context:
        library = [ir.Location.file("site-packages/a.py", line, 1) for line in range(1, 2000)]
        users = [ir.Location.name("f", ir.Location.file("mine.py", line, 2)) for line in (8, 9)]
        for callers, kind, place in (
            ([*library, *users], Location, ("mine.py", 8, 2)),
            (library[1:], IndirectLocation, ("site-packages/a.py", 1, 1)),
        ):
            sine.operation.location = ir.Location.callsite(library[0], callers)
            found = reader.read_module(module, Location("m", 1))._function.root.location
            assert (type(found), found) == (kind, place)
