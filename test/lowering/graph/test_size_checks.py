"""Run-time sizes that must agree: an error where they do not, and no code where they must."""

import numpy as np
import pytest

import hlox
from bounded_programs import OPTIONS, forced_versions
from building import build
from c_callers import run_c
from hlox import lib, ops
from hlox_dialect import reference
from hlox_dialect.assertions import is_failure
from hlox_dialect.effects import calls_in
from hlox_dialect.graph import reachable
from hlox_lowering.graph.required.calls import lower_calls
from hlox_lowering.graph.required.dynamic.agreement import check_sizes
from hlox_lowering.graph.required.dynamic.driver import make_shapes_static
from running import hlo
from support import assert_same, random_array

ROWS = "f32[<=8,2]"


def indices(x):
    return ops.convert_element_type(x[:, :1], "s32")


def pairwise(a, b, c, d):
    return [a + c, b + d]


def scatter(x, at, updates, **numbers):
    return ops.scatter(x, at, updates, ops.add, index_vector_dim=1, **numbers)


def drop_last(x):
    return ops.pad(x, 0, [(0, -1, 0), (0, 0, 0)])


def shrinking(a, b):
    """The slices' size is the sum of the steps so far, and b's is added by the second."""
    counts = [ops.get_dimension_size(a, 0), ops.get_dimension_size(b, 0)]
    sizes = ops.concat_in_dim([ops.reshape(n, [1]) for n in counts], 0)
    ones = np.ones(8, "f4")
    step = lambda n, c: [ops.set_dimension_size(n.builder.constant(ones), n, 0), c]  # noqa: E731
    return ops.scan(sizes, np.float32(0), step)


#: By the op that is blamed.
MUST_AGREE = {
    "add": lambda a, b: a + b,
    "select": lambda a, b: ops.select(a > 0, a, b),
    "map": lambda a, b: ops.map([a, b], ops.mul),
    "concatenate": lambda a, b: ops.concat_in_dim([a, b], 1),
    "dot": lambda a, b: lib.einsum("ij,ik->jk", a, b),
    "dot of a batch": lambda a, b: lib.einsum("ij,ij->i", a, b),
    "reduce": lambda a, b: ops.reduce([a, b], [0, 0], pairwise, [0]),
    "reduce_window": lambda a, b: ops.reduce_window([a, b], [0, 0], pairwise, [1, 2], [1, 1]),
    "sort": lambda a, b: ops.sort([a, b], dimension=0),
    "scan": lambda a, b: ops.scan([a, b], np.zeros(2, "f4"), lambda x, y, c: [x * c, y + c]),
    "scan of unlike outputs": shrinking,
    "triangular_solve": lambda a, b: ops.triangular_solve(
        ops.abs(a[:, :1, None]) + 1, b[:, None, :], left_side=True, lower=True
    ),
    "select_and_scatter": lambda a, b: ops.select_and_scatter(
        a, ops.ge, [2, 1], [1, 1], "VALID", drop_last(b), 0, ops.add
    ),
    "gather": lambda a, b: ops.gather(
        a, indices(b), offset_dims=[], collapsed_slice_dims=[1], start_index_map=[1],
        operand_batching_dims=[0], start_indices_batching_dims=[0], index_vector_dim=1,
        slice_sizes=[1, 1],
    ),
    "scatter": lambda a, b: scatter(
        a, indices(a), b, update_window_dims=[1], inserted_window_dims=[0],
        scatter_dims_to_operand_dims=[0],
    ),
    "scatter of a batch": lambda a, b: scatter(
        a, indices(b), b[:, 0], update_window_dims=[], inserted_window_dims=[1],
        scatter_dims_to_operand_dims=[1], input_batching_dims=[0],
        scatter_indices_batching_dims=[0],
    ),
    "add in a call": lambda a, b: ops.call(ops.add, [a, b]),
    "add in a loop": lambda a, b: lib.for_each_index(2, lambda i, a, b: [a + b, b], [a, b]),
    "add on a later trip": lambda a, b: lib.for_each_index(
        2, lambda i, x, y, b: [x + y, b, b], [a, a, b]
    ),
    "add after a loop": lambda a, b: a + lib.for_each_index(1, lambda i, x, b: [b, b], [a, b])[0],
    "add after a branch": lambda a, b: a + ops.conditional(
        ops.get_dimension_size(a, 0) < 0, a, ops.neg, b, ops.neg
    ),
    "add in a scan": lambda a, b: ops.scan(
        ops.transpose(a, [1, 0]), b[:, 0], lambda column, total: [column + total] * 2
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", MUST_AGREE)
def test_unequal_sizes_are_an_error(name):
    computation = build(MUST_AGREE[name], ROWS, ROWS)
    compiled = hlox.compile(computation, optimize=False)
    for m, n in [(5, 5), (0, 0), (8, 8), (5, 3), (3, 8), (0, 2)]:
        a, b = random_array(f"f32[{m},2]", 1, whole=4), random_array(f"f32[{n},2]", 2, whole=4)
        if m == n:
            assert_same(
                compiled(a, b), reference.evaluate(computation._function, [a, b]), rtol=1e-6
            )
            continue
        with pytest.raises(
            hlox.Error, match=rf"size_checks.py:\d+:\d+: 'hlo.{name.split()[0]}'"
        ) as e:
            compiled(a, b)
        with pytest.raises(hlox.Error) as expected:
            reference.evaluate(computation._function, [a, b])
        assert str(e.value) == str(expected.value)


def test_every_version_checks():
    def body(a, b):
        return lib.for_each_index(2, lambda i, x, y, b: [x + y, b, b], [a * 2, a, b])[0] + 1

    with forced_versions():
        compiled = hlox.compile(build(body, ROWS, ROWS), cache=False)
    for m in range(9):
        a = np.ones((m, 2), "f4")
        assert_same(compiled(a, a), a * 5)
        for n in set(range(9)) - {m}:
            with pytest.raises(hlox.Error, match="do not agree"):
                compiled(a, np.ones((n, 2), "f4"))


def test_a_branch_that_is_not_taken_checks_nothing():
    def body(a, b, is_sum):
        return ops.conditional(is_sum, [a, b], lambda x: x[0] + x[1], b, ops.neg)

    compiled = hlox.compile(build(body, ROWS, ROWS, "pred[]"))
    a, b = np.ones((5, 2), "f4"), np.ones((3, 2), "f4")
    assert_same(compiled(a, b, False), -b)
    with pytest.raises(hlox.Error, match="do not agree"):
        compiled(a, b, True)


def test_an_axis_without_a_run_time_size_is_cut():
    computation = hlo("""
        sum { a = f32[<=8] parameter(0)
              b = f32[<=8] parameter(1)
              ROOT c = f32[<=8] add(a, b) }
        ENTRY e { x = f32[<=8] parameter(0)
                  whole = f32[8] parameter(1)
                  i = f32[<=8] iota(), iota_dimension=0
                  two = f32[] constant(2)
                  twos = f32[<=8] broadcast(two), dimensions={}
                  even = f32[<=8] multiply(i, twos)
                  y = f32[<=8] call(even, x), to_apply=sum
                  ROOT z = f32[<=8] add(y, whole) }""")
    arguments = [np.ones(3, "f4"), np.ones(8, "f4")]
    assert_same(hlox.compile(computation)(*arguments), np.float32([2, 4, 6]))
    assert_same(reference.evaluate(computation._function, arguments), np.float32([2, 4, 6]))


def like(x, size):
    return ops.set_dimension_size(x.builder.constant(np.ones((8, 2), "f4")), size, 0)


#: With the number of checks that each needs.
PROOFS = {
    "itself": (0, lambda a, b: ops.exp(a) * a + ops.rev(a, [0])),
    "once for a pair": (1, lambda a, b: (a + b) * (b - a) + lib.einsum("ij,ik->", a, b)),
    "reshapes": (0, lambda a, b: a + ops.reshape(ops.reshape(a, [16]), [8, 2])),
    "parts": (0, lambda a, b: a + ops.concat_in_dim([a[3:], a[:3]], 0)),
    "joined": (0, lambda a, b: ops.concat_in_dim([a, b], 0) + ops.concat_in_dim([b, a], 0)),
    "differences": (0, lambda a, b: a[1:] - drop_last(a)),
    "differences by the bound": (1, lambda a, b: a[1:] - a[:7]),
    "a window": (0, lambda a, b: a + ops.reduce_window(a, 0, ops.add, [3, 1], [1, 1], "SAME")),
    "a copied size": (0, lambda a, b: a + like(a, ops.get_dimension_size(-a, 0))),
    "another size": (1, lambda a, b: a + like(a, ops.get_dimension_size(a, 0) - 1)),
    "wrapping": (1, lambda a, b: a + like(a, ops.get_dimension_size(a, 0) * 2**30 / 2**30)),
    "a loop": (0, lambda a, b: a + lib.for_each_index(2, lambda i, x, y: [x + y, y], [a, -a])[0]),
    "checked before a loop": (
        1, lambda a, b: lib.for_each_index(2, lambda i, x, y: [x + y, y], [a + b, b])
    ),
    "checked in a loop alone": (
        2, lambda a, b: lib.for_each_index(2, lambda i, x, y: [x + y, y], [a, b])[0] * b
    ),
    "a branch": (0, lambda a, b: a + ops.conditional(lib.all(b > 0), a, ops.neg, a, ops.exp)),
    "a scan": (0, lambda a, b: a + ops.scan(a, b[0], lambda row, c: [row + c, c])[0]),
}  # fmt: skip


@pytest.mark.parametrize("name", PROOFS)
def test_only_what_is_not_proved_is_checked(name):
    count, body = PROOFS[name]
    function = build(body, ROWS, ROWS)._function
    checked = check_sizes(function, OPTIONS)
    assert sum(map(is_failure, calls_in(checked))) == count
    assert count or checked is function


def test_a_check_leaves_the_versions_as_they_are():
    shapes = "f32[<=512,256]", "f32[<=512,256]", "f32[256,1024]"
    function = build(lambda a, b, w: (a + b) @ w, *shapes)._function
    checked = lower_calls(check_sizes(function, OPTIONS), OPTIONS)

    def versions(function):
        found = reachable(make_shapes_static(function, OPTIONS))
        return [(f.name, len(f.nodes)) for f in found if f.name.startswith(("up_to", "next_chunk"))]

    assert versions(checked) == versions(function) != []


def test_the_cache_does_not_name_another_place():
    one = build(lambda a, b: a + b, ROWS, ROWS)
    other = build(lambda a, b: a + b, ROWS, ROWS)
    for computation in (one, other):
        with pytest.raises(hlox.Error, match=f"^{computation._function.root.location}:"):
            hlox.compile(computation)(np.ones((5, 2), "f4"), np.ones((3, 2), "f4"))


def test_an_export_gives_a_status(tmp_path):
    hlox.export(build(lambda a, b: a + b, "f32[<=8]", "f32[<=8]"), tmp_path, name="model")
    source = """
        #include "model.h"
        #include <stdio.h>
        int main(void) {
          float a[8] = {1}, b[8] = {2}, sum[8];
          int32_t size;
          if (model(a, 5, b, 5, sum, &size, NULL) || size != 5 || sum[0] != 3) return 1;
          if (model(a, 5, b, 3, sum, &size, NULL) != MODEL_ERROR_CALL) return 2;
          return puts(model_last_failure()) < 0;
        }\n"""
    assert "'hlo.add' op has run-time sizes that do not agree" in run_c(
        tmp_path, source, "libmodel.a"
    )
