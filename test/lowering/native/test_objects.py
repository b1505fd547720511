"""Kernels that are compiled apart, while others are still being written, give the same code."""

import re

import numpy as np
import pytest

import hlox
from hlox import ops
from hlox_dialect import reference
from hlox_dialect.context import lowering_context
from hlox_lowering import pipeline
from hlox_lowering.native import llvm
from hlox_lowering.native.translation import translate
from hlox_lowering.options import Options
from hlox_lowering.schedules.emission import library
from hlox_lowering.schedules.planning import negligible
from hlox_lowering.target import host_target
from running import built
from support import assert_same


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(library, "_FULL_BATCH", 1)


def several_kernels():
    """With a parallel product, a constant, a loop that polls, and a call of libm."""
    b = hlox.Builder()
    x = b.parameter(0, "f32[200,200]")
    _, y = ops.while_(lambda s: next(iter(s)) < 2, lambda s: step(*s), (b.constant(0), x))
    return b.build(ops.sort(ops.sin(y[0, :3]) + np.float32([1, 2, 3])))


def step(count, x):
    return count + 1, ops.tanh(x @ x)


def functions_in(llvm_ir):
    return [re.sub(r" #\d+", "", x) for x in re.findall(r"(?ms)^define [^@]*(@.*?^})", llvm_ir)]


def test_each_function_is_in_one_module():
    function, options, parts = several_kernels()._function, Options(host_target(), 2), []

    class Store:
        def find(self, key, number, is_negligible):
            return None

        def add(self, lines, kernels, is_negligible):
            parts.append(translate(pipeline.lower_kernels(lines, options, lowering_context())))

    rest = pipeline.lower(function, options, None, Store()).llvm_ir
    whole = pipeline.lower(function, options).llvm_ir
    assert len(parts) > 2 and "@hlox_main(" in rest
    assert sorted(x for part in [rest, *parts] for x in functions_in(part)) == sorted(
        functions_in(whole)
    )


def test_the_parts_give_the_bits_of_the_whole(monkeypatch, tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 200)).astype("f4") / 16
    split = hlox.compile(several_kernels(), threads=2, cache=False)
    monkeypatch.setenv("HLOX_DUMP_TO", str(tmp_path))
    whole = hlox.compile(several_kernels(), threads=2, cache=False)
    assert len(whole._code.objects) == 1 < len(split._code.objects)
    assert split(x).tobytes() == whole(x).tobytes()


@pytest.mark.parametrize(
    ("body", "shape", "is_quick"),
    [
        (lambda x: x + x, "f32[3]", True),
        (lambda x: ops.tanh(x @ x), "f32[200,200]", True),  # Its kernel is compiled apart.
        (lambda x: x + x, "f32[3000]", False),
        (lambda x: ops.while_(lambda y: y < 99, lambda y: y + y, x), "f32[]", False),
    ],
)
def test_only_an_entry_that_does_next_to_nothing_is_unoptimized(monkeypatch, body, shape, is_quick):
    seen, object_code = [], llvm.translated_object_code

    def noting(*arguments, **how):
        seen.append(how.get("is_quick", False))
        return object_code(*arguments, **how)

    monkeypatch.setattr(llvm, "translated_object_code", noting)
    monkeypatch.setattr(library, "_FULL_BATCH", 500)
    hlox.compile(built(body, shape), cache=False, threads=1)
    assert seen == [is_quick] + [False] * (len(seen) - 1)


@pytest.mark.parametrize(("is_also_hot", "unoptimized"), [(False, 1), (True, 0)])
def test_a_kernel_is_unoptimized_if_all_its_uses_are_negligible(
    monkeypatch, is_also_hot, unoptimized
):
    def body(x, small, count):
        def step(count, y):
            return count - 1, (ops.tanh if is_also_hot else ops.sin)(ops.rev(y, [0]))

        state = count, ops.tanh(ops.rev(small, [0]))
        return ops.tuple(
            [x @ x, ops.while_(lambda s: next(iter(s)) > 0, lambda s: step(*s), state)]
        )

    seen, object_code = [], llvm.translated_object_code

    def noting(*arguments, defined={}, is_quick=False, **how):  # noqa: B006
        seen.extend(is_quick for name in defined if name.startswith("map"))
        return object_code(*arguments, defined=defined, is_quick=is_quick, **how)

    monkeypatch.setattr(llvm, "translated_object_code", noting)
    hlox.compile(built(body, "f32[900,900]", "f32[2003]", "s32[]"), cache=False, threads=1)
    assert seen and sum(seen) == unoptimized


def test_unoptimized_kernels_give_the_same_bits(monkeypatch):
    x = np.random.default_rng(0).normal(size=(200, 200)).astype("f4") / 16
    optimized = hlox.compile(several_kernels(), cache=False)
    monkeypatch.setattr(negligible, "_NEGLIGIBLE_SHARE", 2)
    unoptimized = hlox.compile(several_kernels(), cache=False)
    assert unoptimized._code.objects != optimized._code.objects
    assert unoptimized(x).tobytes() == optimized(x).tobytes()


def test_a_program_of_one_small_parallel_kernel(monkeypatch):
    monkeypatch.setattr(library, "_FULL_BATCH", 500)
    x = np.arange(400000, dtype="f4")
    run = hlox.compile(built(ops.neg, "f32[400000]"), cache=False, threads=2)
    assert len(run._code.objects) == 1 and run._code.kernels[0].is_parallel
    assert_same(run(x), -x)


@pytest.mark.parametrize("trips", [0, 3])
def test_a_program_of_hundreds_of_arrays(trips):
    def step(count, *leaves):
        return count + 1, *(x + ops.reduce(x, 0.0, ops.add, [0]) for x in leaves)

    def body(count, *leaves):
        state = count, *leaves
        if trips:
            state = ops.while_(lambda s: next(iter(s)) < trips, lambda s: step(*s), state)
        return ops.tuple(step(*state))

    computation = built(body, "s32[]", *(f"f32[{2 + 400 * (n % 2)}]" for n in range(70)))
    arguments = [np.int32(0), *(np.full(2 + 400 * (n % 2), n, "f4") for n in range(70))]
    expected = reference.evaluate(computation._function, arguments)
    assert_same(hlox.compile(computation, cache=False)(*arguments), expected, rtol=1e-5)


def test_a_failure_on_another_thread_is_raised(monkeypatch):
    def fail(*arguments, **symbols):
        raise hlox.Error("no code")

    monkeypatch.setattr(llvm, "translated_object_code", fail)
    with pytest.raises(hlox.Error, match="no code"):
        hlox.compile(several_kernels(), threads=2, cache=False)
