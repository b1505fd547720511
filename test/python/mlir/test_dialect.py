"""`hlox.dialect`, and the modules that the builder makes with it."""

import gc
import inspect
import pickle
import weakref
from pathlib import Path

import numpy as np
import pytest
from mlir import ir
from mlir.dialects import func

import hlox
from hlox import dialect, ops
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import ELEMENT_TYPES
from hlox_dialect.graph import Function
from hlox_dialect.mlir_text import parse_functions
from support import assert_same, constant, random_array

TESTS = Path(__file__).parents[2]
X = np.arange(6, dtype="f4").reshape(2, 3)


@pytest.fixture
def module():
    with dialect.context(), ir.Location.unknown():
        made = ir.Module.create()
        with ir.InsertionPoint(made.body):
            yield made


def define(*shapes):
    return func.FuncOp.from_py_func(*map(dialect.type_of, shapes))


def body_of(module):
    return list(module.body.operations[0].regions[0].blocks[0].operations)


def read_back(module):
    return hlox._mlir.modules.as_computation(module)


def test_every_op_has_a_class_and_a_function_with_its_attributes_and_docstring():
    for name, op in OPS.items():
        made, make = getattr(dialect, op.class_name), getattr(dialect, f"{name}_")
        assert issubclass(made, ir.OpView) and f"hlo.{name}" == made.OPERATION_NAME
        assert made.__doc__ == make.__doc__ == op.rule.__doc__
        assert {*op.attributes, "loc", "ip"} <= set(inspect.signature(make).parameters)
    assert {"add", "while_", "GetTupleElementOp", "context"} <= set(dialect.__all__)


def test_a_module_made_of_the_functions_compiles_and_exports(module, tmp_path):
    @define("f32[2,3]", "f32[2,3]")
    def main(x, y):
        return dialect.transpose(dialect.add(x, b=y), permutation=(1, 0))

    add, transpose, _ = body_of(module)
    assert isinstance(transpose, dialect.TransposeOp) and transpose.x == add.result
    assert list(transpose.dimensions) == list(transpose.permutation) == [1, 0]
    assert str(transpose.result.type) == "tensor<3x2xf32>"
    assert_same(hlox.compile(module)(X, X), 2 * X.T)
    hlox.export(module, tmp_path, name="doubled")
    assert (tmp_path / "doubled.h").exists()


def test_callees_tuples_and_constants(module):
    @define("f32[]", "f32[]")
    def plus(a, b):
        return dialect.add(a, b)

    @define("f32[2,3]")
    def main(x):
        zero = dialect.ConstantOp(value=np.float32(0))
        sums = [
            dialect.reduce(x, zero, dimensions=[1], to_apply=callee)
            for callee in (plus, plus.func_op, "plus", ir.FlatSymbolRefAttr.get("plus"))
        ]
        table = dialect.constant(value=ir.DenseElementsAttr.get(np.float32([1, 2])))
        pair = dialect.TupleOp(
            dialect.convert(table, to="s8"), dialect.concatenate(sums, dimension=0)
        )
        assert [str(dialect.shape_of(x)) for x in pair.xs] == ["s8[2]", "f32[8]"]
        assert zero.get("value") == 0
        return pair.result

    assert_same(hlox.compile(module)(X), (np.int8([1, 2]), np.tile(X.sum(1), 4)))


def test_a_func_call_is_a_call(module):
    @define("f32[2,3]")
    def both(x):
        return dialect.negate(x), dialect.constant(X)

    @define("f32[2,3]", "f32[2,3]")
    def product(a, b):
        return dialect.multiply(a, b)

    @define("f32[2,3]")
    def main(x):
        return product(*both(x))

    assert_same(hlox.compile(module)(X + 1), -(X + 1) * X)


def test_a_product_has_the_type_of_its_factors_unless_it_is_told(module):
    rows = {"lhs_contracting_dims": [1], "rhs_contracting_dims": [1]}

    @define("f32[2,3]")
    def main(x):
        return dialect.dot(x, x, **rows), dialect.dot(x, x, **rows, to="f64")

    assert_same(hlox.compile(module)(X), (X @ X.T, np.float64(X @ X.T)))


def test_an_attribute_can_be_read_at_its_default_and_set(module):
    @define("f32[2,3]")
    def main(x):
        return dialect.compare(x, dialect.negate(x), direction="LT")

    comparison = body_of(module)[1]
    assert comparison.total_order.value is False and comparison.get("direction") == "LT"
    comparison.direction = "GT"
    assert_same(hlox.compile(module)(X), X > -X)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda x: dialect.add(x, dialect.transpose(x, dimensions=[1, 0])), "same dimensions"),
        (lambda x: dialect.transpose(x, permutation=[0, 0]), "must name each axis of f32"),
        (lambda x: dialect.transpose(x), "needs the attribute 'dimensions'"),
        (lambda x: dialect.convert(x), "needs the attribute 'to'"),
        (
            lambda x: dialect.dot(
                x, dialect.convert(x, to="s32"), lhs_contracting_dims=[1], rhs_contracting_dims=[1]
            ),
            "needs the attribute 'to'",
        ),
        (lambda x: dialect.negate(x, axis=1), "has no attribute 'axis'"),
        (lambda x: dialect.add(x), "takes 2 operands, got 1"),
        (lambda x: dialect.add(x, 1.0), "operand 1 must be an ir.Value, got 1.0"),
        (lambda x: dialect.call(x, to_apply="missing"), "finds no function @missing"),
        (lambda x: dialect.constant(value=[1]), "must be an array"),
    ],
)
def test_a_bad_op_gets_the_verifiers_message_at_the_callers_line(module, make, message):
    main = func.FuncOp("main", ([dialect.type_of("f32[2,3]")], []))
    with ir.InsertionPoint(main.add_entry_block()), pytest.raises(hlox.InvalidArgument) as caught:
        make(main.arguments[0])
    assert message in caught.value.message and caught.value.message.startswith("'hlo.")
    assert caught.value.location[:2] == (__file__, make.__code__.co_firstlineno)


def test_an_op_needs_our_context():
    with pytest.raises(hlox.InvalidArgument, match=r"under `with hlox\.dialect\.context"):
        dialect.after_all()
    plain = ir.Location.unknown(ir.Context(load_on_create_dialects=()))
    with pytest.raises(hlox.InvalidArgument, match="must be made under"):
        dialect.after_all(loc=plain)


def test_the_irdl_refuses_an_operand_that_is_no_tensor():
    text = """func.func @f(%x: f32) -> tensor<f32> {
      %0 = "hlo.negate"(%x) : (f32) -> tensor<f32>
      return %0 : tensor<f32> }"""
    with pytest.raises(ir.MLIRError, match=r"builtin\.tensor"):
        ir.Module.parse(text, dialect.context())


def test_compile_verifies_a_module(module):
    main = func.FuncOp("main", ([dialect.type_of("f32[2,3]")], [dialect.type_of("f32[3,2]")]))
    main.add_entry_block()
    with pytest.raises(hlox.InvalidArgument, match="terminator"):
        hlox.compile(module)
    with ir.InsertionPoint(main.entry_block):
        place = ir.Location.file("model.py", 9, 0)
        swap = dialect.TransposeOp(main.arguments[0], dimensions=[1, 0], loc=place)
        func.ReturnOp([swap])
    swap.dimensions = (0, 1)
    with pytest.raises(hlox.InvalidArgument, match=r"model\.py:9:0: 'hlo\.transpose' op result"):
        hlox.compile(module)


def test_the_builder_makes_its_ops_with_the_classes_at_the_users_line(monkeypatch):
    made, create = [], dialect.AddOp._create
    monkeypatch.setattr(dialect.AddOp, "_create", lambda *a: (made.append(a[0]), create(*a))[1])
    b = hlox.Builder("built")
    y, x = b.parameter(1, "s32[2]", "y"), b.parameter(0, "f32[2,3]", "x")
    ops.tuple([x * x, y])  # Dead, and with a pack.
    total, line = x + x, inspect.currentframe().f_lineno
    assert len(made) == 1
    computation = b.build(total)
    module = computation.module
    assert module is computation.module and module.operation.verify()
    add, _ = body_of(module)
    assert add == made[0] and (add.location.filename, add.location.start_line) == (__file__, line)
    assert str(read_back(module)) == str(computation)


def test_a_change_to_the_module_is_compiled():
    b = hlox.Builder()
    computation = b.build(b.parameter(0, "f32[2,3]") * 2 < 5)
    before = hlox.compile(computation)
    assert before.computation is computation
    body_of(computation.module)[-2].direction = "GE"
    for changed in (computation, computation.module, pickle.loads(pickle.dumps(computation))):
        assert_same(hlox.compile(changed)(X), X * 2 >= 5)
    assert '"GE"' in str(computation)
    assert_same(pickle.loads(pickle.dumps(before))(X), X * 2 < 5)


def test_the_module_of_every_op_reads_back_as_the_same_program():
    loaded = pickle.loads((TESTS / "python/runtime/Inputs/released/every_op.pickle").read_bytes())
    functions = parse_functions((TESTS / "dialect/Inputs/format_1.mlir").read_text(), "format_1")
    for computation in (loaded, *map(hlox.Computation, functions)):
        assert str(read_back(computation.module)) == str(computation)


@pytest.mark.parametrize("size", [0, 1, 7, 70_000])
def test_constants_of_every_type_keep_their_bits(size, tmp_path):
    nodes = [constant(random_array(f"{name}[{size}]")) for name in ELEMENT_TYPES]
    computation = hlox.Computation(Function("main", (), OPS["tuple"](*nodes)))
    (tmp_path / "printed.mlir").write_text(str(computation.module))
    for again in (read_back(computation.module), hlox.load(tmp_path / "printed.mlir")):
        assert again._fingerprint() == computation._fingerprint()


def test_a_large_constant_is_not_copied_and_goes_with_its_program():
    small = hlox.Builder()
    small.constant(1)
    b = hlox.Builder()
    computation = b.build(b.parameter(0, "f32[]") + b.constant(np.arange(1 << 18, dtype="f4")))
    (held,) = (x.attrs["value"] for x in computation._function.nodes if x.op == "constant")
    (lent,) = (op for op in body_of(computation.module) if isinstance(op, dialect.ConstantOp))
    assert lent.get("value") is held
    watch = weakref.ref(held)
    del b, computation, held, lent
    gc.collect()
    assert watch() is None


def test_a_pickled_builder_carries_on():
    b = hlox.Builder()
    x = b.parameter(0, "f32[2,3]")
    x, squared = pickle.loads(pickle.dumps((x, x * x)))
    computation = x.builder.build(squared - x)
    assert_same(hlox.compile(computation.module)(X), X * X - X)


def test_aliases_stay_in_the_module_and_its_text(tmp_path):
    b = hlox.Builder()
    x, y = b.parameter(0, "f32[2]"), b.parameter(1, "f32[2]")
    b.set_up_alias([0], 1)
    b.add_buffer_donor(0)
    computation = b.build(ops.tuple([x + y, x * y]))
    path = tmp_path / "aliased.mlir"
    path.write_text(str(computation))
    assert read_back(computation.module)._aliases == hlox.load(path)._aliases == ((None, 0), (0, 1))
    for wrong in ("-1, 0, 2, 1", "0, 0, 0, 1", "0", "0, -1"):
        path.write_text(str(computation).replace("-1, 0, 0, 1", wrong))
        with pytest.raises(hlox.InvalidArgument, match=r"aliased\.mlir:1:1: hlox\.aliases"):
            hlox.load(path)
