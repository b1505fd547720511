import numpy as np
import pytest

from graph_passes import check_passes, core_form, op_counts
from hlox_dialect import ops
from hlox_dialect.element_types import F32, S8, S32, element_type
from hlox_dialect.errors import ResourceExhausted
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.tensor import Tensor, concatenate, function, iota, loop, maximum, where
from support import constant, function_of, random_array, reducer

EDGES = np.array([0.0, -0.0, 1e-45, 3, -3e38, np.inf, -np.inf, np.nan], np.float32)
exp = function("exponential")


def simplified(body, *arguments):
    """`body` maps Arrays to an Tensor."""
    return check_passes(lambda *xs: body(*map(Tensor, xs)).node, *arguments, signed_zeros=True)


def work(function):
    ignored = ("parameter", "tuple", "get_tuple_element", "constant")
    return [node.op for node in function.nodes if node.op not in ignored]


def only_loop(function):
    (found,) = (node for node in function.nodes if node.op == "while")
    return found


@pytest.mark.parametrize(
    ("body", "left"),
    [
        (lambda x: maximum(1 * x - 0.0, -np.inf) + -0.0, []),
        (lambda x: x + 0.0, ["broadcast", "add"]),
        (lambda x: x - -0.0, ["broadcast", "subtract"]),
        (lambda x: x * 0.0, ["broadcast", "multiply"]),
        (lambda x: x / -8, ["broadcast", "multiply"]),
        (lambda x: x / 3, ["broadcast", "divide"]),
        (lambda x: x / 2.0**-149, ["broadcast", "divide"]),
        (lambda x: function("power")(x, 2), ["multiply"]),
        (lambda x: exp(x) + exp(x), ["exponential", "add"]),
        (lambda x: x.astype(S32).astype(F32), ["convert", "convert"]),
    ],
)
def test_only_exact_algebra(body, left):
    assert work(simplified(body, EDGES)) == left


def test_folds_only_small_exact_results():
    table = Tensor(constant([1, 2, 3], "f32"))
    assert work(simplified(lambda: table * table + 1)) == []
    assert work(simplified(lambda: exp(table))) == ["exponential"]
    assert work(simplified(lambda: table.broadcast([500, 3]) + 1)) == ["broadcast"]
    assert work(simplified(lambda: Tensor(constant(np.arange(5000), "s32")) + 1))[-1] == "add"
    assert work(simplified(lambda: Tensor(constant(np.full(5000, 7), "s32")) + 1)) == ["broadcast"]


def test_constants_that_differ_only_late_or_in_sign_stay_apart():
    late = np.zeros(5000, np.float32)
    late[-1] = -0.0
    simplified(lambda: concatenate([Tensor(constant(x)) for x in (late, abs(late))], 0))


def random_view(x, rng):
    axes = rng.permutation(x.rank).tolist()
    match rng.integers(8):
        case 0:
            return x.transpose(*axes)
        case 1:
            return x.reverse(*axes[:1])
        case 2:
            return x[
                tuple(slice(rng.integers(n + 1) // 2, None, rng.integers(1, 3)) for n in x.dims)
            ]
        case 3:
            return x.reshape(*rng.permutation([*x.dims, 1]).tolist())
        case 4:
            return x.reshape(*(n for n in x.dims if n != 1))
        case 5 if x.rank:
            return concatenate([x, x * 3], axes[0])
        case 6:
            return x - iota(x.dims, axes[0]) if x.rank else -x
    targets = rng.permutation(x.rank + 1).tolist()
    sizes = [(*x.dims, int(rng.integers(1, 4)))[targets.index(a)] for a in range(x.rank + 1)]
    return x.broadcast(sizes, targets[:-1])


def test_random_chains_of_views():
    for seed in range(200):

        def chain(x, seed=seed):
            rng = np.random.default_rng(seed)
            x = x if seed % 5 else iota(x.dims, seed % 3)
            for _ in range(6):
                x = random_view(x, rng)
            return x

        simplified(chain, random_array("s32[4,1,3]"))


def counted_loop(start, step, limit, direction, update, x):
    """Runs x = update(counter, x)."""
    init = ops.tuple_(constant(start, "s8"), x.node)

    def body(state):
        counter, value = map(Tensor, results(state))
        return [(counter + step).node, update(counter, value).node]

    def condition(state):
        return ops.compare(results(state)[0], constant(limit, "s8"), direction=direction)

    callees = {
        "condition": function_of(condition, init.shape),
        "body": function_of(body, init.shape),
    }
    return Tensor(results(ops.while_(init, **callees))[1])


@pytest.mark.parametrize(
    ("start", "step", "limit", "direction", "is_unrolled"),
    [
        (0, 1, 5, "LT", True), (0, 2, 6, "LE", True), (7, -3, 0, "GT", True),
        (7, -7, 0, "GE", True), (1, 2, 7, "NE", True), (5, 1, 5, "LT", True),
        (0, 1, 100, "LT", False), (100, 20, 124, "LT", False), (120, 3, 0, "GT", False),
    ],
)  # fmt: skip
def test_trip_counts(start, step, limit, direction, is_unrolled):
    def update(i, x):
        return x * 3 + where(i < 0, i + 9, i).astype(S32)

    core = simplified(
        lambda x: counted_loop(start, step, limit, direction, update, x), random_array("s32[300]")
    )
    assert ("while" not in op_counts(core)) == is_unrolled


@pytest.mark.parametrize(("start", "is_folded"), [(0, True), (-1, False)])
def test_index_wrap_folds_only_when_never_negative(start, is_folded):
    def update(i, x):
        back = 19 - i
        return x.updated(
            0, where(i < 0, i + 20, i), x.along(0, where(back < 0, back + 20, back)) + 1
        )

    core = simplified(
        lambda x: counted_loop(start, 1, 20, "LT", update, x), random_array("s32[20]")
    )
    assert op_counts(core)["select"] == (0 if is_folded else 1)


def test_hoists_work_but_not_what_inflates_memory():
    def step(i, total, x, scale):
        return [total * scale + exp(x)[:, None] * x]

    core = simplified(
        lambda total, x: loop(20, step, [total], [x, Tensor(constant(0.5, "f32"))])[0],
        *random_array("(f32[300,300], f32[300])"),
    )
    assert work(core) == ["exponential", "while"]
    assert [str(s) for s in only_loop(core).shape.elements] == [
        "s32[]", "f32[300,300]", "f32[300]", "f32[300]",
    ]  # fmt: skip


def test_drops_only_the_carries_that_nothing_needs():
    def step(i, a, b, c, dead):
        return [a + b, b * c, c + 1, dead * a]

    core = simplified(lambda x: loop(20, step, [x, x + 1, x + 2, x + 3])[0], random_array("s32[5]"))
    assert len(only_loop(core).shape.elements) == 4


def test_one_body_in_two_loops_keeps_what_either_needs():
    def program(x):
        first = loop(20, lambda i, a, b: [a * 3, b * 5], [x, x + 1])[0]
        return loop(20, lambda i, a, b: [a * 3, b * 5], [x + 2, first])[1]

    simplified(program, random_array("s32[5]"))


def test_narrows_variadic_ops():
    separate = function_of(
        lambda a, b, c, d: [ops.add(a, c), ops.add(b, d)], *["s32[]", "s8[]"] * 2
    )
    by_first = function_of(
        lambda a, b, *rest: ops.compare(a, b, direction="LT"), *["s32[]"] * 2, *["s8[]"] * 4
    )

    def program(x):
        y, inits = ops.convert(x, to=S8), (constant(0, "s32"), constant(0, "s8"))
        return [
            results(ops.reduce(x, y, *inits, dimensions=(0,), to_apply=separate))[1],
            results(ops.sort(x, y, ops.not_(y), dimension=0, to_apply=by_first))[2],
        ]

    core = check_passes(program, random_array("s32[9]"))
    assert {x.op: len(x.operands) for x in core.nodes if any(x.callees())} == {
        "reduce": 2,
        "sort": 2,
    }


@pytest.mark.parametrize("selector", [np.True_, np.False_, np.int32(1), np.int32(-1)])
def test_branches_with_nested_tuples_and_tokens(selector):
    value = (random_array("s32[3]"), (None, random_array("f32[2]")))
    branches = tuple(
        function_of(lambda t, op=op: [results(t)[1], op(results(t)[0])], value)
        for op in (ops.negate, ops.not_)
    )

    def branch(selector, value):
        return ops.conditional(
            selector, value, ops.opt_barrier(value), branch_computations=branches
        )

    assert op_counts(check_passes(branch, np.asarray(selector), value))["conditional"] == 1
    assert not op_counts(check_passes(lambda t: branch(constant(selector), t), value))[
        "conditional"
    ]


def test_long_chain_meets_no_recursion_limit():
    def chain(x):
        for _ in range(1500):
            x = concatenate([x, x[:1] + 1], 0)[1:]
        return x.node

    assert core_form(function_of(lambda x: chain(Tensor(x)), "s32[2]")).root.op == "tuple"


def test_deepest_nest_of_loops():
    def nest(depth, x):
        return x + 1 if depth == 0 else loop(100, lambda i, x: [nest(depth - 1, x)], [x])[0]

    core = core_form(function_of(lambda x: nest(63, Tensor(x)).node, "s32[]"))
    assert op_counts(core)["while"] == 63


def test_exponential_inlining_is_refused():
    function = function_of(ops.negate, "f32[]")
    for _ in range(40):
        function = function_of(
            lambda x, f=function: ops.call(ops.call(x, to_apply=f), to_apply=f), "f32[]"
        )
    with pytest.raises(ResourceExhausted, match="once its calls are inlined"):
        core_form(function)


@pytest.mark.parametrize("index", [[1, 2], [3, 2], [4, 0], [0, -1], [127, 1]])
@pytest.mark.parametrize("type", ["s8", "u64"])
def test_one_window_needs_no_gather_or_scatter(index, type):
    def program(x, indices, update):
        return [
            ops.gather(
                x, indices, offset_dims=(0, 2), collapsed_slice_dims=(1,), start_index_map=(2, 0),
                index_vector_dim=1, slice_sizes=(2, 1, 4),
            ),
            ops.scatter(
                x, indices, update, update_window_dims=(0, 2), inserted_window_dims=(1,),
                scatter_dims_to_operand_dims=(2, 0), index_vector_dim=1,
                to_apply=reducer(ops.subtract, "s32"),
            ),
        ]  # fmt: skip

    x, update = random_array("(s32[200,3,7], s32[2,1,4])")
    core = check_passes(program, x, np.array([index]).astype(element_type(type).dtype), update)
    assert not {"gather", "scatter"} & set(op_counts(core))
