"""`ops.custom_call` with Python and C targets: values, effects, errors and storage."""

import ctypes
import gc
import pickle
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest

import hlox
from building import build, f32, s32
from hlox import ops
from hlox._importers.hlo.printer import print_hlo
from hlox_dialect import reference, targets
from running import hlo, run_python
from support import assert_same, random_array

TARGETS = Path(__file__).parent / "Inputs" / "targets.c"


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    for name in list(targets.REGISTERED):
        monkeypatch.delitem(targets.REGISTERED, name)
    yield
    targets.REGISTERED.clear()


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("targets") / "targets.so"
    subprocess.run(["cc", "-shared", "-fPIC", TARGETS, "-o", path], check=True)
    return ctypes.CDLL(path)


@pytest.fixture
def log():
    entries = []
    hlox.register_custom_call("log", lambda *xs: entries.append([x.tolist() for x in xs]))
    return entries


def logged(*xs):
    return ops.custom_call("log", xs, "()", has_side_effect=True)


def runners(computation):
    """The reference, plain loops and tuned code, as functions of the arguments."""
    yield lambda *arguments: reference.evaluate(computation._function, arguments)
    yield hlox.compile(computation, optimize=False)
    yield hlox.compile(computation)


@pytest.mark.parametrize(
    "shape", ["f32[]", "f64[7,3]", "c64[2,5]", "bf16[13]", "pred[1]", "s4[3]", "u64[0,2]"]
)
def test_a_python_target_gets_and_gives_arrays(shape):
    hlox.register_custom_call("both", lambda x, n: (np.flip(x), n + 1))
    computation = build(
        lambda x, n: ops.custom_call("both", [x, n * 2], f"({shape}, s32[])"), shape, "s32[]"
    )
    x = random_array(shape)
    for run in runners(computation):
        assert_same(run(x, s32(4)), (np.flip(x), s32(9)))


def test_a_target_may_keep_and_change_its_arguments():
    kept = []

    def keep(x):
        kept.append(x)
        x += 100

    hlox.register_custom_call("log", keep)

    def body(x):
        logged(x)
        return x + 1

    run = hlox.compile(build(lambda x: ops.while_(lambda x: x < 20, body, x), "s32[]"))
    assert run(0) == 20
    assert kept == list(range(100, 120))


def test_effects_are_neither_dropped_nor_merged_nor_reordered(log):
    def program(x, y):
        late = ops.dot(x, x)
        logged(late[0, 0])
        logged(y)
        logged(y)
        updated = ops.dynamic_update_slice(late, x[:1], [0, 0])
        logged(updated[0, 0])
        logged(late[0, 0] + 1)
        return y

    for run in runners(build(program, "f32[20,20]", "s32[]")):
        log.clear()
        assert run(np.ones((20, 20), "f4"), s32(7)) == 7
        assert log == [[20], [7], [7], [1], [21]]


@pytest.mark.parametrize("trips", [0, 1, 3, 40])
def test_effects_in_conditions_bodies_and_branches_run_when_reached(log, trips):
    def condition(state):
        logged(-state[0])
        return state[0] < trips

    def body(state):
        i, fixed = state
        logged(fixed)
        ops.conditional(i % 3, [lambda i: (logged(i, i), i)[1], lambda i: i], [i, i])
        return i + 1, fixed

    def program(fixed):
        ops.while_(condition, body, (fixed.builder.constant(0), fixed))
        return ops.call(lambda x: (logged(x + 1), x)[1], [fixed])

    expected = [[0]]
    for i in range(trips):
        expected += [[99], *[[i, i]] * (i % 3 == 0), [-i - 1]]
    computation = build(program, "s32[]")
    upstream = {"linalg": ["canonicalize", "cse", "loop-invariant-code-motion"]}
    for run in (*runners(computation), hlox.compile(computation, passes=upstream)):
        log.clear()
        assert run(s32(99)) == 99
        assert log == [*expected, [100]]


def test_tokens_order_calls_and_make_them_effects(log):
    def program(token, x):
        for step in range(3):
            token = ops.custom_call("log", [token, x + step], "token[]")
        return token

    for run in runners(build(program, "token[]", "s32[]")):
        log.clear()
        assert run(None, s32(5)) is None
        assert log == [[5], [6], [7]]


def test_effects_pass_through_dynamic_and_complex_loops(log):
    def program(z, x):
        def body(state):
            logged(state[0])
            return state[0] * 2, state[1] + state[1]

        return ops.while_(lambda state: abs(state[0]) < 3, body, (z, x))[1]

    for run in runners(build(program, "c64[]", "f32[<=5]")):
        log.clear()
        assert run(np.complex64(1j), f32([1, 2])).tolist() == [4, 8]
        assert log == [[1j], [2j]]


def test_a_pure_call_is_dropped_or_merged_but_never_run_unasked():
    calls = []
    hlox.register_custom_call("twice", lambda x: calls.append(x) or 2 * x)

    def twice(x):
        return ops.custom_call("twice", [x], x.shape)

    def program(x, n):
        twice(x + 1)
        state = ops.while_(
            lambda s: s[0] > 0, lambda s: (s[0] - 1, s[1], s[2] + twice(s[1] + 2)), (n, x, x)
        )
        return twice(x) + twice(x) + state[2]

    run = hlox.compile(build(program, "f32[]", "s32[]"))
    assert (run(1, 0), calls) == (5, [1])


def test_an_exception_leaves_all_loops_and_leaks_nothing(log):
    class Payload:
        pass

    def check(i, j):
        if (i, j) == (2, 1):
            raise ValueError("too far", Payload())
        log.append((int(i), int(j)))

    hlox.register_custom_call("log", check)

    def inner(state):
        logged(*state)
        return state[0], state[1] + 1

    def outer(state):
        i, limit = state
        ops.while_(lambda s: s[1] < 20, inner, (i, i * 0))
        return i + 1, limit

    def program(limit):
        return ops.while_(lambda s: s[0] < s[1], outer, (limit * 0, limit))[0]

    run = hlox.compile(build(program, "s32[]"))
    limit = s32(50)
    references = sys.getrefcount(limit)
    with pytest.raises(ValueError, match="too far") as caught:
        run(limit)
    assert (len(log), log[-1]) == (41, (2, 0))
    assert caught.traceback[-1].name == "check"
    payload = weakref.ref(caught.value.args[1])
    del caught
    gc.collect()
    assert payload() is None
    assert sys.getrefcount(limit) == references
    assert (run(2), len(run._runner.entry.workspaces)) == (2, 1)


@pytest.mark.parametrize(
    ("returned", "shape", "message"),
    [
        (np.zeros(3), "f32[2]", r"must return f32\[2\], but returned float64\[3\]"),
        (np.zeros(2), "s32[2]", r"must return s32\[2\], but returned float64\[2\]"),
        (None, "f32[]", "returned None"),
        (np.zeros(2), "(f32[], f32[])", "must return 2 arrays"),
    ],
)
def test_a_wrong_result_is_an_error(returned, shape, message):
    hlox.register_custom_call("wrong", lambda x: returned)
    run = hlox.compile(build(lambda x: ops.custom_call("wrong", [x], shape), "f32[]"))
    with pytest.raises(hlox.InvalidArgument, match=f"wrong .*{message}"):
        run(1)


def test_a_target_can_call_its_own_executable_from_many_threads():
    hlox.register_custom_call("rest", lambda n: run(n - 1) if n else s32(0))
    run = hlox.compile(build(lambda n: n + ops.custom_call("rest", [n], "s32[]"), "s32[]"))
    totals = []
    threads = [threading.Thread(target=lambda: totals.append(run(30))) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert totals == [465] * 4


def test_a_c_target_sees_layouts_opaque_text_and_aliases(library):
    hlox.register_custom_call("count_up", library.count_up)
    hlox.register_custom_call("add_sizes", ctypes.cast(library.add_sizes, ctypes.c_void_p).value)

    def program(x):
        by_columns = "f32[2,3]{0,1}"
        counted = ops.custom_call(
            "count_up", [x], by_columns, operand_shapes_with_layout=[by_columns]
        )
        both = ops.custom_call(
            "add_sizes", [x], "(s32[], f32[2,3])", opaque=b'\xff\0"', output_operand_aliasing={1: 0}
        )
        return [counted, *both, x]

    computation, x = build(program, "f32[2,3]"), f32([[10, 20, 30], [40, 50, 60]])
    expected = x + f32([[0, 2, 4], [1, 3, 5]]), s32(255 + 34), x + 3, x.copy()
    for run in (*runners(computation), hlox.compile(hlo(print_hlo(computation)))):
        assert_same(run(x), expected)


def test_a_c_target_can_fail(library):
    hlox.register_custom_call("root", library.checked_root)
    for run in runners(build(lambda x: ops.custom_call("root", [x], "f32[]"), "f32[]")):
        assert run(f32(0)) == 0
        with pytest.raises(hlox.Error, match="root failed: a negative number"):
            run(f32(-1))


def test_a_python_target_sees_values_whatever_the_layouts():
    hlox.register_custom_call("same", lambda x: x[::-1])
    call = {"shape": "s32[2,3,5]{0,2,1}", "operand_shapes_with_layout": ["s32[2,3,5]{1,2,0}"]}
    x = random_array("s32[2,3,5]")
    for run in runners(build(lambda x: ops.custom_call("same", [x], **call), x)):
        assert_same(run(x), x[::-1])


def test_text_keeps_effects(log, tmp_path):
    computation = build(lambda x: (logged(x), logged(-x), x)[2], "s32[]")
    for name, text in {"a.mlir": str(computation), "a.hlo": print_hlo(computation)}.items():
        (tmp_path / name).write_text(text)
        log.clear()
        assert (hlox.compile(hlox.load(tmp_path / name))(3), log) == (3, [[3], [-3]])


def test_unused_calls_in_text_run_in_the_order_written(log, tmp_path):
    call = '= () custom-call({}), custom_call_target="log", custom_call_has_side_effect=true'
    lines = ["x = s32[] parameter(0)", "ROOT y = s32[] negate(x)"]
    lines += [f"a {call.format('y')}", f"b {call.format('x')}"]
    hlox.compile(hlo("ENTRY e {\n" + "\n".join(lines) + "\n}"))(3)
    (tmp_path / "a.mlir").write_text("""func.func @main(%x: tensor<i32>) -> tensor<i32> {
      %0 = "hlo.custom_call"(%x) {target = "log", shape = tuple<>, has_side_effect = true}
        : (tensor<i32>) -> tuple<>
      return %x : tensor<i32>
    }""")
    hlox.compile(hlox.load(tmp_path / "a.mlir"))(8)
    assert log == [[-3], [3], [8]]


def test_cached_and_pickled_code_binds_the_target_of_its_day(tmp_path, library):
    computation = build(lambda x: ops.custom_call("f", [x], "f32[]"), "f32[]")
    hlox.register_custom_call("f", lambda x: x + 1)
    first = hlox.compile(computation)
    hlox.register_custom_call("f", library.checked_root)
    assert (first(9), hlox.compile(computation)(9)) == (10, 3)
    (tmp_path / "f.pickle").write_bytes(pickle.dumps(first))
    script = """
        import pathlib, pickle, sys, hlox
        data = pathlib.Path(sys.argv[1]).read_bytes()
        try:
            pickle.loads(data)
        except hlox.Unimplemented as error:
            print("'f'" in str(error))
        hlox.register_custom_call("f", lambda x: -x)
        print(pickle.loads(data)(9), "hlox_lowering.pipeline" in sys.modules)
    """
    assert run_python(script, tmp_path / "f.pickle").split() == ["True", "-9.0", "False"]


def test_bad_calls_are_refused_with_their_line(log):
    with pytest.raises(hlox.Unimplemented, match=r"test_custom_calls.py:\d+.*'absent'"):
        hlox.compile(build(lambda x: ops.custom_call("absent", [x], "f32[]"), "f32[]"))
    with pytest.raises(hlox.Unimplemented, match=r"'hlo.reduce' op .* side effects"):
        hlox.compile(
            build(lambda x: ops.reduce(x, 0, lambda a, b: (logged(a), b)[1], [0]), "f32[3]")
        )
    with pytest.raises(hlox.InvalidArgument, match="cannot alias operand 0"):
        build(
            lambda x: ops.custom_call("log", [x], "f32[]", output_operand_aliasing={0: 0}), "s8[]"
        )
    for target in ("cos", 0, None, ctypes.c_void_p()):
        with pytest.raises(hlox.InvalidArgument, match="the target of 'f'"):
            hlox.register_custom_call("f", target)
