"""What the cheap forms cost, counted in operations."""

import pytest

from hlox_dialect.element_types import BF16, ELEMENT_TYPES, F32, F64, S32, U32
from hlox_lowering.scalar import integers
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.branches import with_branches
from hlox_lowering.scalar.conversions import convert
from hlox_lowering.scalar.expr import apply, compare, constant, post_order, select
from hlox_lowering.scalar.index import rewrite, variable
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.scalar.values import from_real, to_real
from hlox_lowering.target import Target

WIDE = Target("x86_64-unknown-linux-gnu", "x86-64-v4", "", 64, 32, True, True, 2**15, 2**20)
BASELINE = Target("x86_64-unknown-linux-gnu", "x86-64-v2", "", 16, 16, False, False, 2**15, 2**18)
X, N, COUNT = (Array(type, ()).at() for type in ("f32", "i32", "i32"))


def operations(expr, target=WIDE):
    """Those of the usual path, less the free ones."""
    (root,) = legalize([expr], target)
    roots = rewrite([root], lambda e: e.args[2] if e.op == "rarely" else e)
    roots += root.args[:1] if root.op == "rarely" else []
    return [e.op for e in post_order(roots) if e.op not in ("constant", "load", "arith.bitcast")]


@pytest.mark.parametrize(
    ("name", "limit"),
    [("exp", 16), ("log", 17), ("log1p", 21), ("tanh", 20), ("erf", 27), ("sin", 9)],
)
def test_functions_are_short_and_call_nothing(name, limit):
    used = operations(apply(f"math.{name}", X))
    assert len(used) <= limit
    assert not {"libm", f"math.{name}"} & set(used)


def test_a_baseline_cpu_needs_no_fma_or_narrow_type():
    narrow = [t for t in ELEMENT_TYPES.values() if t.is_float and t.bits < 32]
    roots = [convert(convert(apply("math.exp", X), F32, t), t, F64) for t in narrow]
    used = post_order(legalize(roots, BASELINE))
    assert {e.type for e in used if e.is_float} == {"f32", "f64"}
    assert not {"math.fma", "llvm.call_intrinsic"} & {e.op for e in used}


def test_relu_is_a_compare_and_a_select():
    assert operations(apply("arith.maximumf", X, 0)) == ["arith.cmpf", "arith.select"]


def test_a_power_of_three_halves_is_a_square_root():
    used = operations(apply("math.powf", X, 1.5))
    assert used == ["arith.cmpf", "math.sqrt", "arith.mulf", "arith.select"]


def test_constant_divisors_and_counts_need_no_guard():
    seven = constant(7, "i32")
    assert operations(integers.divide(S32, N, seven)) == ["arith.divsi"]
    assert operations(integers.shift_left(S32, N, seven)) == ["arith.shli"]


@pytest.mark.parametrize(("is_constant", "guards"), [(True, 0), (False, 2)])
def test_two_shifts_become_a_rotation(is_constant, guards):
    left, right = (constant(13, "i32"), constant(19, "i32")) if is_constant else (COUNT, 32 - COUNT)
    used = operations(
        integers.shift_left(U32, N, left) | integers.shift_right_logical(U32, N, right)
    )
    assert "llvm.intr.fshl" in used
    assert len(used) == 1 + guards


def test_a_step_of_a_bf16_chain_rounds_in_place():
    def chain(length):
        x = to_real(Array("i16", ()).at(), BF16)
        for _ in range(length):
            x = to_real(from_real(x * x, BF16), BF16)
        return operations(x)

    assert len(chain(3)) - len(chain(2)) == 6


@pytest.mark.parametrize("type", ["f32", "f64"])
@pytest.mark.parametrize(
    "name", ["asin", "acos", "atan", "asinh", "acosh", "atanh", "exp2", "log2"]
)
def test_functions_that_never_call_the_c_library(name, type):
    used = post_order(legalize([apply(f"math.{name}", Array(type, ()).at())], BASELINE))
    assert not {"libm", f"math.{name}"} & {e.op for e in used}


@pytest.mark.parametrize("type", ["f32", "f64"])
def test_the_usual_path_of_tan_and_remainder_calls_nothing(type):
    x = Array(type, ()).at()
    for expr in apply("math.tan", x), apply("arith.remf", x, 0.7):
        assert not {"libm", expr.op} & set(operations(expr))


def test_fma_is_one_instruction():
    assert operations(apply("math.fma", X, X, 2)) == ["math.fma"]


def test_only_a_costly_arm_that_nothing_else_needs_gets_a_branch():
    def branches(*roots):
        return sum(e.op == "rarely" for e in post_order(with_branches(list(roots))))

    cheap = apply("math.exp", X)
    costly, is_negative = apply("math.tanh", cheap), compare("olt", X, 0)
    assert branches(select(is_negative, cheap, X)) == 0
    assert branches(select(is_negative, costly, X)) == branches(select(is_negative, X, costly)) == 1
    assert branches(select(is_negative, costly, X), cheap) == 0
    for condition, count in (is_negative, 0), (compare("une", X, X), 2):
        assert branches(select(condition, costly + 1, X), select(condition, costly + 2, X)) == count


def test_the_sine_and_cosine_of_many_angles_share_their_work():
    x = Array("f64", (999,)).at(variable("i", 999))
    sine, cosine = apply("math.sin", x), apply("math.cos", x)
    used = post_order(legalize([sine, cosine], WIDE))
    assert sum(e.op == "rarely" for e in used) == 2  # Only those for the C library.
    assert len(used) < len(post_order(legalize([sine], WIDE))) + 10
