"""Bounded dynamic dimensions, against the reference at many sizes and with poisoned padding."""

import itertools

import numpy as np
import pytest

import hlox
from bounded_programs import OPTIONS, forced_versions, static_runner
from building import build
from hlox import lib, ops
from hlox_dialect import reference
from hlox_lowering.graph.required.dynamic.driver import make_shapes_static
from support import assert_same, random_array, shape_of

ROWS, COLUMNS = 5, 3


def grow(x):
    """Doubles the rows' values and drops a row on every trip."""

    def step(i, x):
        return ops.set_dimension_size(x * 2, ops.get_dimension_size(x, 0) - 1, 0)

    return lib.for_each_index(2, step, [x])


def branch(x, i):
    static = lambda x: ops.broadcast(lib.reduce_sum(x), [ROWS, COLUMNS])  # noqa: E731
    return [ops.conditional(test, x, ops.neg, x, static) for test in (i > 0, i <= 0)]


def scatter_rows(x, rows):
    return ops.scatter(
        x,
        rows,
        ops.broadcast_in_dim(ops.convert_element_type(rows, "f32"), [7, 1], [0]),
        ops.add,
        update_window_dims=[1],
        inserted_window_dims=[0],
        scatter_dims_to_operand_dims=[0],
        index_vector_dim=1,
    )


def gather_points(x, rows):
    points = ops.concat_in_dim([rows[:, None], -rows[:, None]], 1)
    return ops.gather(
        x, points, offset_dims=[], collapsed_slice_dims=[0, 1], start_index_map=[1, 0],
        slice_sizes=[1, 1],
    )  # fmt: skip


def convolve(x):
    kernel = np.arange(6, dtype="f4").reshape(2, 1, 3)
    signals = ops.broadcast_in_dim(x, [COLUMNS, 1, ROWS], [2, 0])
    return ops.conv_general_dilated(signals, kernel, [2], [(1, 2)], [2])


# x is f32[<=5,<=3], v is f32[<=5], rows is s32[<=7] and i is s32[].
CASES = {
    "sizes": lambda x, i: [ops.get_dimension_size(x, 0), ops.set_dimension_size(x, i, 0)],
    "elementwise": lambda x, v: [ops.mul(x + 1, v, [0]), ops.select(x > 0, x, 7), -v],
    "bitcast": lambda v: ops.bitcast_convert_type(v, "u8"),
    "map": lambda v: ops.map([v, v], ops.mul),
    "sum": lambda x: [ops.reduce(x, 10, ops.add, axes) for axes in ([0], [1], [0, 1])],
    "extremes": lambda x, rows: [lib.reduce_max(x, 0), lib.reduce_min(rows), lib.all(rows + 9)],
    "product": lambda rows: ops.reduce(rows, 3, ops.mul, [0]),
    "any_reducer": lambda x: ops.reduce(x, 10, lambda a, b: a + b + 1, [0]),
    "argmax": lambda x: lib.argmax(x, 0),
    "dot": lambda x, v: [v @ x, lib.einsum("ij,kj->ik", x, x), lib.einsum("ij,i->i", x, v)],
    "batch_dot": lambda x: ops.dot_general(x, x, (([1], [1]), ([0], [0]))),
    "transpose": lambda x: ops.transpose(ops.broadcast(x, [2]), [2, 0, 1]),
    "slice": lambda x: [x[1:4], x[1::2, :2]],
    "reverse": lambda x: [ops.rev(x, [0]), ops.rev(ops.broadcast(x, [2]), [0, 1, 2])],
    "concatenate": lambda x, v: [
        ops.concat_in_dim([x, -x], 1),
        ops.concat_in_dim([np.ones(2, "f4"), v, np.zeros(1, "f4"), v], 0),
    ],
    "pad": lambda x: [ops.pad(x, 9, [(1, 2, 1), (-1, 1, 0)]), ops.pad(x, 9, [(2, -1, 2)] * 2)],
    "reshape": lambda x, v: [
        ops.reshape(x, [15]),
        ops.reshape(ops.broadcast(v, [4]), [20]),
        ops.reshape(ops.broadcast(v, [4]), [2, 2, 1, 5]),
        ops.reshape(ops.broadcast(v, [4]), [2, 10], dynamic_axes=[1]),
        ops.reshape(ops.broadcast_in_dim(v, [5, 4], [0]), [10, 2]),
    ],
    "dynamic_slice": lambda x, i: ops.dynamic_slice(x, [i, i], [ROWS, COLUMNS]),
    "update": lambda x, v, rows, i: [
        ops.dynamic_update_slice(x, np.ones((2, 2), "f4"), [i, i]),
        ops.dynamic_update_slice(ops.convert_element_type(rows, "f32"), v, [i]),
    ],
    "gather": lambda x, rows: [lib.torch_index_select(x, rows, 0), gather_points(x, rows)],
    "scatter": scatter_rows,
    "sort": lambda x: [ops.sort(x, dimension=0), lib.argsort(x, 1)],
    "top_k": lambda x: [ops.top_k(x, 2), ops.top_k(ops.transpose(x, [1, 0]), 3, largest=False)],
    "window": lambda x: ops.reduce_window(x, 0, ops.add, [2, 1], [2, 1], [(1, 2), (0, 0)], [2, 1]),
    "convolution": convolve,
    "call": lambda x, v: ops.call(lambda pair: [pair[1], pair[0] * 2], [[x, v]]),
    "while": grow,
    "conditional": branch,
    "scan": lambda x, v: [
        ops.scan(x, lib.reduce_sum(x, 0), lambda row, carry: [carry - row, row * 2], 0, True),
        ops.scan(v, np.float32(1), lambda a, total: [a + total] * 2),
    ],
    "select_and_scatter": lambda x: ops.select_and_scatter(
        x, ops.ge, [2, 2], [1, 1], [(0, 1), (1, 0)], x + 1, 0, ops.add
    ),
    "ragged_dot": lambda x, rows: ops.ragged_dot(
        x, ops.broadcast_in_dim(x, [7, COLUMNS, ROWS], [2, 1]), ops.abs(rows) % 3
    ),
}
SHAPES = {"x": "f32[<=5,<=3]", "v": "f32[<=5]", "rows": "s32[<=7]", "i": "s32[]"}


def program(*names):
    def body(*parameters):
        given = dict(zip(SHAPES, parameters, strict=True))
        codes = [CASES[name].__code__ for name in names]
        return [
            CASES[name](*[given[key] for key in code.co_varnames[: code.co_argcount]])
            for name, code in zip(names, codes, strict=True)
        ]

    return build(body, *SHAPES.values())


def argument_sets():
    for seed, (m, n) in enumerate(itertools.product(range(ROWS + 1), (0, 2, COLUMNS))):
        shapes = f"f32[{m},{n}]", f"f32[{m}]", f"s32[{seed % 8}]", "s32[]"
        yield [random_array(shape, seed, whole=6) for shape in shapes]


def run_static(computation, arguments):
    return static_runner(computation._function)(*arguments)


@pytest.mark.parametrize("name", CASES)
def test_padding_never_leaks(name):
    function = program(name)._function
    with forced_versions():
        in_versions = static_runner(function)
    at_bounds = static_runner(function)
    for arguments in argument_sets():
        expected = reference.evaluate(function, arguments)
        for run in (at_bounds, in_versions):
            assert_same(run(*arguments), expected, what=str(shape_of(arguments[0])))


def test_one_compilation_serves_every_size():
    computation = program(*CASES)
    run = hlox.compile(computation)
    for arguments in argument_sets():
        assert_same(run(*arguments), reference.evaluate(computation._function, arguments))


@pytest.mark.parametrize("reverse", [False, True])
def test_a_scan_steps_over_the_live_slices(reverse):
    def body(x):
        return ops.scan(
            x, np.ones(3, "f4"), lambda row, carry: [carry, 2 * carry + row], 0, reverse
        )

    run = hlox.compile(build(body, "f32[<=7,3]"))
    for count in (0, 1, 5, 7):
        x = random_array(f"f32[{count},3]", whole=6)
        carry, seen = np.ones(3, "f4"), np.empty_like(x)
        for i in range(count)[:: -1 if reverse else 1]:
            seen[i], carry = carry, 2 * carry + x[i]
        assert_same(run(x), (seen, carry))


def test_unpooling_and_ragged_products_match_numpy_on_the_live_rows():
    weights = random_array("f32[2,3,4]", whole=3)

    def body(x):
        ones = ops.broadcast(x.builder.constant(np.float32(1)), [3, 3])
        return [
            ops.select_and_scatter(x, ops.ge, [2, 1], [2, 1], "VALID", ones, 0, ops.add),
            ops.ragged_dot(x, x.builder.constant(weights), np.array([2, 5], "i4")),
        ]

    run = hlox.compile(build(body, "f32[<=7,3]"))
    for count in (0, 1, 5, 7):
        x = random_array(f"f32[{count},3]", whole=6)
        picked = np.zeros_like(x)
        for top in range(0, count - 1, 2):
            picked[top + x[top : top + 2].argmax(0), range(3)] = 1
        assert_same(run(x), (picked, np.vstack([x[:2] @ weights[0], x[2:] @ weights[1]])))


def test_a_static_window_stays_within_the_live_elements_or_reads_zeros():
    computation = build(lambda v: [ops.dynamic_slice(v, [9], [2]), v[3]], "f32[<=5]")
    for live, window, element in [([1, 2, 3, 4], [3, 4], 4), ([7], [7, 0], 0)]:
        expected = np.array(window, "f4"), np.array(element, "f4")
        assert_same(run_static(computation, [np.array(live, "f4")]), expected)


def test_a_reshape_keeps_several_dynamic_axes_apart():
    computation = build(lambda x: [ops.reshape(x, [6, 1, 5]), x[:, 1]], "f32[<=2,3,<=5]")
    assert str(computation.result_shape) == "(f32[<=6,1,<=5], f32[<=2,<=5])"
    live = random_array("f32[1,3,4]")
    assert_same(run_static(computation, [live]), (live.reshape(3, 1, 4), live[:, 1]))


def test_only_batch_axes_of_a_factorization_may_be_dynamic():
    live = np.array([[[4, 0], [0, 9]]], "f4")
    assert_same(run_static(build(ops.cholesky, "f32[<=3,2,2]"), [live]), np.sqrt(live))
    with pytest.raises(hlox.Unimplemented, match=r"cholesky.*except on batch axes"):
        run_static(build(ops.cholesky, "f32[1,<=2,<=2]"), [live])


@pytest.mark.parametrize(("size", "expected"), [(-3, 0), (2, 2), (99, 5)])
def test_sizes_from_outside_are_clamped(size, expected):
    computation = build(lambda v: ops.get_dimension_size(v, 0), "f32[<=5]")
    static = make_shapes_static(computation._function, OPTIONS)
    assert reference.evaluate(static, [(np.ones(5, "f4"), np.array(size, "i4"))]) == expected


def test_an_op_without_a_rule_is_refused_at_its_line():
    def body(v):
        return ops.fft(v, "RFFT", [5])

    line = body.__code__.co_firstlineno + 1
    with pytest.raises(hlox.Unimplemented, match=f":{line}:.*fft.*dynamic sizes"):
        run_static(build(body, "f32[<=5]"), [np.ones(2, "f4")])


def test_a_static_program_is_left_alone():
    function = build(ops.exp, "f32[3]")._function
    assert make_shapes_static(function, OPTIONS) is function
