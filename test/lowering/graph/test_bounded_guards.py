"""Programs on bounded arrays that look as if they could run in chunks, or on less of an array."""

import inspect
from contextlib import contextmanager, nullcontext
from functools import partial
from unittest import mock

import numpy as np
import pytest

from bounded_programs import OPTIONS, forced_versions, static_runner
from graph_passes import core_form, op_counts
from guard_cases import each, either, gathered, nodes_of, on_scalars, op, reduced
from hlox_dialect import reference
from hlox_dialect.element_types import F32, S8, S32, element_type
from hlox_dialect.graph import reachable
from hlox_dialect.shape import Shape
from hlox_lowering.graph.required.dynamic import planning
from hlox_lowering.graph.required.dynamic.choice import Estimate, choose_versions
from hlox_lowering.graph.required.dynamic.chunks import choose_chunks
from hlox_lowering.graph.required.dynamic.groups import Groups
from hlox_lowering.graph.required.dynamic.regions import Region
from hlox_lowering.graph.required.dynamic.work import Work
from hlox_lowering.graph.tensor import Tensor, constant
from support import assert_same, function_of, random_array

#: An axis with the bound 6 has n elements, and others have m, but for the two in `live`.
INPUTS = {
    "v": "f32[<=6]",
    "x": "f32[<=6,3]",
    "square": "f32[<=6,<=6]",
    "longer": "f32[<=18]",
    "others": "s32[<=6]",
    "unit": "f32[<=1]",
    "integers": "s32[<=6]",
    "complexes": "c64[<=6]",
    "rows": "f32[<=6,<=4,3]",
    "mask": "f32[<=6,<=4]",
    "extra": "f32[<=6,<=4,<=5]",
    "stack": "f32[<=6,3,2]",
    "w": "f32[3,3]",
    "table": "f32[6,3]",
    "wide": "f32[<=6,<=500,8]",
}
add, multiply = partial(op, "add"), partial(op, "multiply")


def function_for(case):
    shapes = [INPUTS[name] for name in inspect.signature(case).parameters]
    return function_of(lambda *xs: nodes_of(case(*map(Tensor, xs))), *shapes)


def check(case, versions, sizes=((1, 2), (5, 4), (3, 4), (4, 1))):
    function = function_for(case)
    with versions:
        run = static_runner(function)
    for n, m in sizes:
        arguments = [live(name, n, m) for name in inspect.signature(case).parameters]
        assert_same(run(*arguments), reference.evaluate(function, arguments), rtol=1e-6)


def live(name, n, m):
    shape, dims = Shape.parse(INPUTS[name]), []
    for axis, bound in enumerate(shape.dims):
        size = {"longer": 3 * n, "others": m}.get(name, n if bound == 6 else m)
        dims.append(min(size, bound) if axis in shape.dynamic_axes else bound)
    return random_array(shape.with_dims(dims), len(name), whole=5)


def spread(x, sizes, *axes):
    return op("broadcast", x, sizes=sizes, dimensions=axes)


def reshaped(x, sizes, *dynamic_axes):
    return op("reshape", x, sizes=sizes, dynamic_axes=dynamic_axes)


def size(x, axis=0):
    return op("get_dimension_size", x, dimension=axis)


def resized(x, count, axis=0):
    return op("set_dimension_size", x, count, dimension=axis)


def total(x, *axes):
    return reduced(lambda a, b: a + b, x, constant(0, x.type), *axes)


def product(a, b, left=(), right=()):
    return op("dot", a, b, lhs_contracting_dims=left, rhs_contracting_dims=right, to=a.type)


def scanned(step, x, init, carries=1):
    to_apply = on_scalars(step, x, init)
    return op("scan", x, init, dimension=0, num_carries=carries, to_apply=to_apply)


def counting(count):
    return constant(np.arange(1, count + 1), F32)


def tail(count, v):
    """The sum of so many of some numbers, beside an op that has versions and no chunks."""
    return [total(resized(counting(9), count), 0), op("reverse", v, dimensions=[0])]


CASES = {
    "both_axes_in_the_batch": lambda square: add(
        square, op("transpose", square, dimensions=[1, 0])
    ),
    "batch_times_itself": lambda v: product(v, v),
    "batch_with_two_bounds": lambda x, longer: [
        add(reshaped(x, [18], 0), longer), op("negate", longer)
    ],
    "size_given_to_a_second_axis": lambda v: resized(spread(v, [6, 6], 0), size(v), 1),
    "static_unit_axis_that_is_repeated": lambda v: spread(reshaped(v, [6, 1], 0), [6, 4], 0, 1),
    "size_given_to_a_longer_axis": lambda v: [resized(counting(12), size(v)), op("negate", v)],
    "size_given_to_a_like_axis": lambda v: add(resized(counting(6), size(v)), v),
    "size_given_to_a_bounded_axis": lambda v, others: [
        resized(others, size(v)), op("negate", v)
    ],
    "size_given_to_another_axis": lambda x: resized(x, size(x) / 2, 1),
    "static_operand_along_the_batch": lambda x: add(x, spread(counting(6), [6, 3], 0)),
    "batch_merged_as_the_minor_axis": lambda x: reshaped(
        op("transpose", x, dimensions=[1, 0]), [18], 0
    ),
    "batch_split_as_the_minor_axis": lambda x: reshaped(reshaped(x, [18], 0), [3, 6], 1),
    "batch_regrouped": lambda stack: reshaped(stack, [9, 4], 0),
    "unit_axis_that_is_repeated": lambda unit, v: [spread(unit, [6], 0), op("negate", v)],
    "unit_axis_that_is_reshaped": lambda unit: reshaped(unit, [1, 1], 1),
    "window_on_the_batch": lambda x: op(
        "dynamic_slice", x, size(x) - 2, constant(0, S32), dynamic_slice_sizes=[2, 3]
    ),
    "gather_along_the_batch": lambda x, integers: gathered(
        x, integers, offset_dims=[1], collapsed_slice_dims=[1], start_index_map=[1],
        slice_sizes=[2, 1],
    ),
    "size_from_a_negative_quotient": lambda v: tail((size(v) - 7) / 4 + 2, v),
    "size_from_a_quotient_by_zero": lambda v: tail(2 - constant(0, S32) / (size(v) - 1), v),
    "size_from_a_negative_divisor": lambda v: tail(constant(6, S32) / (size(v) * 2 - 3), v),
    "size_that_wraps": lambda v: tail((size(v).astype(S8) - 100 - 100).astype(S32), v),
    "scan_that_gives_its_old_carry": lambda integers: scanned(
        lambda x, c: [c + x, x], integers, constant(99, S32)
    ),
    "scan_of_differences": lambda integers: scanned(
        lambda x, c: [x - c] * 2, integers, constant(99, S32)
    ),
    "scan_of_several_ops": lambda integers: scanned(
        lambda x, c: [x + c + 1] * 2, integers, constant(99, S32)
    ),
    "scan_with_no_carry": lambda integers: scanned(
        lambda x, y: [x + y] * 2, integers, integers, 0
    ),
    "product_of_infinite_complexes": lambda complexes: reduced(
        lambda a, b: a * b, op("slice_", complexes, starts=[1], limits=[6], strides=[1]),
        constant(np.inf, complexes.type), 0,
    ),
    "padding_of_a_type_with_no_zero": lambda v: op(
        "dot", *[op("convert", op("exponential", v), to=element_type("f8e8m0fnu"))] * 2,
        lhs_contracting_dims=[0], rhs_contracting_dims=[0], to=F32,
    ),
    "fewer_groups_than_matrices": lambda table, stack, others: op(
        "ragged_dot", table, stack, op("abs_", op("sign", others)), lhs_contracting_dims=[1],
        rhs_contracting_dims=[1], lhs_ragged_dims=[0], rhs_group_dims=[0], to=F32,
    ),
}  # fmt: skip


@each(CASES)
def test_versions_and_chunks(case):
    check(case, forced_versions())


def called(x):
    return op("custom_call", x, target="log", shape=x.node.shape, has_side_effect=True)


CALLS = {
    "in_the_open": called,
    "in_a_branch": lambda n: either(n > 2, lambda: called(n), lambda: n),
}


@each(CALLS)
def test_a_call_is_not_repeated_for_each_chunk(case):
    function = function_for(lambda v: add(v, spread(case(size(v)).astype(F32), [6])))
    with forced_versions():
        core = core_form(function)
    regions = [f for f in reachable(core) if f.name.startswith("up_to")]
    assert regions and not any(op_counts(f)["call_out"] for f in regions)


def dense(rows, w):
    return product(rows, w, [2], [0])


def after_a_total(y, w):
    return dense(add(y, spread(total(total(total(y, 2), 1), 0), [6, 4, 3])), w)


def row_sums(rows, w):
    return total(dense(rows, w), 2)


def over_all(y, combine=add, init=3):
    return reduced(combine, y, constant(init, F32), 0, 1)


TOTALS = {
    "sum_of_all_the_rows": lambda rows, w: over_all(row_sums(rows, w)),
    "greatest_of_all_the_rows": lambda rows, w: over_all(
        -abs(row_sums(rows, w)) - 1, partial(op, "maximum"), -1e9
    ),
    "total_by_an_op_with_no_identity": lambda rows, w: over_all(
        row_sums(rows, w), lambda a, b: a + b + 1
    ),
    "rows_in_two_totals": lambda rows, w: [
        over_all(y := abs(row_sums(rows, w)) + 1),
        over_all(y, partial(op, "minimum"), 1e9),
    ],
    "total_along_one_axis_of_the_rows": lambda rows, w: total(row_sums(rows, w), 1),
    "totalled_rows_whose_size_is_read": lambda rows, w: add(
        over_all(y := row_sums(rows, w)), size(y, 1).astype(F32)
    ),
}
ROWS = {
    "two_row_ops_in_a_row": lambda rows, w: op("negate", dense(dense(rows, w), w)),
    "operand_that_varies_by_row": lambda rows, w: add(
        dense(rows, w), spread(counting(4), [6, 4, 3], 1)
    ),
    "rows_along_the_last_axes": lambda rows, w: product(w, rows, [0], [2]),
    "operand_with_a_third_bounded_axis": lambda rows, w, extra: add(
        total(dense(rows, w), 2), total(extra, 2)
    ),
    "outer_product_of_the_rows": lambda rows, w: add(
        y := total(dense(rows, w), 2), product(total(y, 1), total(y, 0))
    ),
    "rows_mixed_between_products": lambda rows, w: dense(
        op("reverse", dense(rows, w), dimensions=[1]), w
    ),
    "broadcast_of_a_row_op": lambda rows, w: total(
        spread(dense(rows, w), [6, 4, 3, 2], 0, 1, 2), 0
    ),
    "rows_that_wait_for_a_total": lambda rows, w: after_a_total(dense(rows, w), w),
    "waiting_rows_that_are_mixed_too": lambda rows, w: add(
        after_a_total(y := dense(rows, w), w), op("reverse", y, dimensions=[1])
    ),
    "waiting_rows_that_are_a_result_too": lambda rows, w: [
        y := dense(rows, w),
        after_a_total(y, w),
    ],
    "waiting_rows_whose_size_is_read": lambda rows, w: add(
        after_a_total(y := dense(rows, w), w), spread(size(y, 1).astype(F32), [6, 4, 3])
    ),
    "rows_along_one_axis": lambda x, w: add(y := product(x, w, [1], [0]), product(y, w, [1], [0])),
}


@each(ROWS)
def test_regions_cut_at_their_rows(case):
    check(case, forced_versions(cut=True))


@contextmanager
def only_chunks():
    """The region is cut, and the parts between its dense layers are too small for versions."""
    changes = {"choose_versions": choose_versions, "_ops": lambda plans: 1 / len(plans)}
    with forced_versions(cut=True), mock.patch.multiple(planning, **changes):
        yield


@each(TOTALS)
def test_totals_of_all_the_rows(case):
    check(case, only_chunks())


@pytest.mark.parametrize(
    ("versions", "scatters"), [(only_chunks, False), (partial(forced_versions, cut=True), True)]
)
def test_totalled_rows_are_scattered_only_where_their_sizes_choose_a_version(versions, scatters):
    with versions():
        functions = reachable(core_form(function_for(TOTALS["sum_of_all_the_rows"])))
    assert any(f.name.startswith("chunk_of") for f in functions)
    assert any(op_counts(f)["scatter"] for f in functions) == scatters


def test_versions_give_no_sizes_that_are_known_before():
    with forced_versions():
        functions = reachable(core_form(function_for(lambda wide: op("exponential", wide))))
    assert {len(f.root.operands) for f in functions if f.name.startswith("up_to")} == {1}


@pytest.mark.parametrize("bound", [5, 300, 5000])
def test_the_chosen_chunks_cover_any_rows(bound):
    shapes = f"f32[<={bound},64]", "f32[64,512]"
    y = function_of(lambda x, w: product(Tensor(x), Tensor(w), [1], [0]).node, *shapes).root
    region = Region(list(y.operands), [y], [y])
    work = Work(region, Groups(region), OPTIONS.target)
    sizes, table, _ = choose_chunks(Estimate(work, 1.3, 48), bound)
    covered = (table[:, None] >> np.arange(len(sizes)) & 1) @ sizes
    assert len(table) == sizes[0] <= bound and (covered >= np.arange(sizes[0])).all()


def test_a_chunk_has_no_loops_over_its_live_positions():
    function = function_for(lambda wide: total(op("exponential", wide), 1))
    with forced_versions():
        bodies = [f for f in reachable(core_form(function)) if f.name == "next_chunk"]
    assert bodies and not any(op_counts(f)["while"] for f in bodies)


def test_only_a_batch_takes_several_chunks():
    def case(wide):
        return op("reverse", op("exponential", wide), dimensions=[1])

    check(case, nullcontext(), [(5, m) for m in (1, 70, 260, 499)])
