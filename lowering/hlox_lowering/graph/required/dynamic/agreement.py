"""The pass that checks, as a program runs, the run-time sizes that must agree.

It follows sizes with the rules that `hlo-static-shapes` computes them by. So a check compares
scalars that come from where the sizes enter the function, and never waits for an array.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from hlox_dialect import ops, traits
from hlox_dialect.assertions import UNLIKE_STEPS, disagreement, require
from hlox_dialect.effects import keep_effects
from hlox_dialect.element_types import S64
from hlox_dialect.errors import IndirectLocation, Location
from hlox_dialect.graph import Function, Node, all_nodes, located
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import (
    interpret,
    one_or_tuple,
    parameters_of,
    remake,
    results,
    with_callees,
)
from hlox_lowering.graph.required.dynamic.bounded import Bounded, size_node
from hlox_lowering.graph.required.dynamic.equality import Facts, Form, is_integer_scalar
from hlox_lowering.graph.required.dynamic.evaluation import Evaluator
from hlox_lowering.graph.required.dynamic.links import links
from hlox_lowering.graph.required.dynamic.reductions import window_counts
from hlox_lowering.graph.required.dynamic.values import Value, leaves, nested
from hlox_lowering.graph.required.inline import check_growth
from hlox_lowering.graph.tensor.sizes import symbols_in
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

#: For each dynamic axis and each integer scalar of a value, in order, its form if that is known.
Known = list[Form | None]


@graph_pass("hlo-check-sizes")
def check_sizes(entry: Function, options: Options) -> Function:
    """Adds a run-time check wherever sizes must agree, unless they provably do."""
    checker = _Checker()
    if not checker.has_sizes(entry):
        return entry
    check_growth(entry)
    checked = checker.by_itself(entry)
    return checked if checker.count else entry


class _Checker:
    def __init__(self) -> None:
        self.count = 0
        self.evaluator = Evaluator()
        self.by_itself = cache(self._by_itself)
        self.has_sizes = cache(_has_sizes)

    def _by_itself(self, function: Function) -> Function:
        return _Run(self, function, None, []).function() if self.has_sizes(function) else function


def _has_sizes(function: Function) -> bool:
    return not all(node.shape.is_static for node in all_nodes(function))


class _Seen(NamedTuple):
    node: Node
    #: Its sizes. A dynamic array's data is only a placeholder.
    value: Value


class _Run:
    """A copy of a function with its checks, for what is known of its arguments."""

    def __init__(
        self, checker: _Checker, source: Function, outer: Facts | None, known: Known
    ) -> None:
        self.checker, self.source, self.facts = checker, source, Facts(outer)
        self.made: list[Node] = []
        self._first_with: dict[Form, Node] = {}
        given = iter(known)
        arguments = [_Seen(x, self.entering(x, given)) for x in source.parameters]
        self.root = interpret(source, arguments, self.step)

    def function(self) -> Function:
        root = keep_effects(self.root.node, self.made)
        return Function(self.source.name, self.source.parameters, root)

    def entering(self, node: Node, known: Iterator[Form | None]) -> Value:
        """A value whose sizes are not computed here."""
        if node.shape.is_tuple:
            return [self.entering(x, known) for x in results(node)]
        if is_integer_scalar(node) and (form := next(known, None)) is not None:
            self.facts.forms[node] = form
        sizes = {}
        for axis in node.shape.dynamic_axes:
            size = sizes[axis] = ops.convert(ops.get_dimension_size(node, dimension=axis), to=S64)
            if (form := next(known, None)) is None:
                form = self.facts.unknowns.get(object(), 0, node.shape.dims[axis])
            self.facts.forms[size] = form
        return Bounded(_data(node), sizes)

    def known(self, value: Value, declared: Shape) -> Known:
        forms: Known = []
        for x, shape in zip(leaves(value), declared.leaves(), strict=True):
            forms += [self.facts.form(x.data)] if is_integer_scalar(x.data) else []
            forms += [self.facts.form(x.size(axis)) for axis in shape.dynamic_axes]
        return forms

    def step(self, node: Node, operands: list[_Seen], call_site: Location | None = None) -> _Seen:
        if call_site and isinstance(node.location, IndirectLocation):
            node = replace(node, location=call_site)
        if node.op == "call":
            inlined = partial(self.step, call_site=node.location)
            return interpret(node.attrs["to_apply"], operands, inlined)
        values, new = [x.value for x in operands], node.with_operands([x.node for x in operands])
        has_sizes = not all(x.shape.is_static for x in (node, *node.operands))
        if has_sizes and not node.has(traits.STRUCTURAL):
            self.check(new, values)
        if node.op in _CONTROL and (has_sizes or any(map(self.checker.has_sizes, node.callees()))):
            new, known = _CONTROL[node.op](self, new, values)
            value = self.entering(new, iter(known))
        else:
            new = with_callees(new, self.checker.by_itself)
            if node.op == "opt_barrier":
                value = values[0]
            elif node.has(traits.PLUMBING) or has_sizes:
                value = self.computed(new, self.checker.evaluator.step(node, values))
            else:
                value = self.entering(new, iter(()))
        self.made.append(new)
        if is_integer_scalar(new):
            self.facts.forms[new] = self.facts.form(value.data)
        return _Seen(new, value)

    def computed(self, node: Node, value: Value) -> Value:
        """With the sizes that a rule has given, each as the first node of its form."""
        if node.has(traits.PLUMBING) or node.op == "get_dimension_size":
            return value
        arrays = [
            Bounded(_data(own), {axis: self._simplest(size) for axis, size in x.sizes.items()})
            for own, x in zip(results(node), leaves(value), strict=True)
        ]
        return nested(node.shape, iter(arrays))

    def _simplest(self, size: Node) -> Node:
        return self._first_with.setdefault(self.facts.form(size), size)

    def check(self, node: Node, operands: list[Bounded]) -> None:
        for places in _agreeing(node):
            sized = [(n, axis) for n, axis in places if axis in operands[n].sizes]
            for other in sized[1:]:
                a, b = (operands[n].sizes[axis] for n, axis in (sized[0], other))
                if self.facts.learn_equal(a, b):
                    self.require(_equal(a, b), disagreement(node, sized[0], other), node)
        if node.op == "select_and_scatter":
            counts, source = window_counts(operands[0].sizes, node.attrs["window"]), operands[1]
            for axis, size in source.only(counts).items():
                if self.facts.learn_equal(counts[axis], size):
                    message = disagreement(node, (0, axis), (1, axis))
                    self.require(_equal(counts[axis], size), message, node)

    def require(self, holds: Node, message: str, node: Node) -> None:
        self.checker.count += 1
        with located(node.location):
            self.made.append(require(holds, message))


def _data(node: Node) -> Node:
    shape = node.shape
    return node if shape.is_static else ops.parameter(number=0, shape=shape.with_dims(shape.dims))


def _equal(a: Node, b: Node) -> Node:
    return ops.compare(a, b, direction="EQ")


def _agreeing(node: Node) -> Iterator[Sequence[tuple[int, int]]]:
    """Groups of an operand's number and its axis."""
    attrs = node.attrs
    yield from (link.places for link in links(node))
    if node.op == "scan":
        yield [(n, attrs["dimension"]) for n in range(len(node.operands) - attrs["num_carries"])]
    elif node.op == "scatter":
        count, indices = len(node.operands) // 2, node.operands[len(node.operands) // 2].shape
        counted = other_axes(indices, (attrs["index_vector_dim"],))
        in_updates = other_axes(node.operands[-1].shape, attrs["update_window_dims"])
        batching = attrs["input_batching_dims"], attrs["scatter_indices_batching_dims"]
        for axis, paired in zip(*batching, strict=True):
            own = in_updates[counted.index(paired)]
            inputs, updates = range(count), range(count + 1, len(node.operands))
            yield [*((n, axis) for n in inputs), (count, paired), *((n, own) for n in updates)]


def _settled(
    outer: _Run, body: Function, fixed: Known, state: Known, shape: Shape
) -> tuple[_Run, Known]:
    """A run of a loop's body, and what every trip keeps of the state, which ends its result."""
    count = len(list(shape.leaves()))
    while True:
        run = _Run(outer.checker, body, outer.facts, [*fixed, *state])
        made = leaves(run.root.value)
        pairs = zip(state, run.known(made[len(made) - count :], shape), strict=True)
        kept = [x if x is not None and run.facts.resolved(x) == y else None for x, y in pairs]
        if kept == state:
            return run, state
        state = kept


def _while(outer: _Run, node: Node, operands: list[Value]) -> tuple[Node, Known]:
    first = outer.known(operands[0], node.shape)
    body, state = _settled(outer, node.attrs["body"], [], first, node.shape)
    test = _Run(outer.checker, node.attrs["condition"], outer.facts, state)
    return remake(node, node.operands, body=body.function(), condition=test.function()), state


def _conditional(outer: _Run, node: Node, operands: list[Value]) -> tuple[Node, Known]:
    runs = [
        _Run(outer.checker, branch, outer.facts, outer.known(x, branch.parameters[0].shape))
        for branch, x in zip(node.attrs["branch_computations"], operands[1:], strict=True)
    ]
    each = zip(*(run.known(run.root.value, node.shape) for run in runs), strict=True)
    known = [forms[0] if len(set(forms)) == 1 else None for forms in each]
    return remake(node, node.operands, branch_computations=[x.function() for x in runs]), known


def _scan(outer: _Run, node: Node, operands: list[Value]) -> tuple[Node, Known]:
    step, axis, carries = (node.attrs[key] for key in ("to_apply", "dimension", "num_carries"))
    count, declared = len(operands) - carries, [x.shape for x in step.parameters]
    slices: Known = []
    for x, shape in zip(operands[:count], declared, strict=False):
        slices += [None] * (not shape.dims and shape.element_type.is_integer)
        slices += [outer.facts.form(x.size(own + (own >= axis))) for own in shape.dynamic_axes]
    shape, older = Shape.tuple_of(declared[count:]), ops.tuple_().serial
    run, state = _settled(outer, step, slices, outer.known(operands[count:], shape), shape)
    sized = next((x for x in operands[:count] if axis in x.sizes), operands[0])
    made, stacked = leaves(run.root.value), list(node.shape.leaves())
    known: Known = []
    varying = []
    for y, shape in zip(made[: len(made) - carries], stacked, strict=False):
        for own in shape.dynamic_axes:
            size = None if own == axis else y.size(own - (own > axis))
            form = run.facts.form(size) if size else outer.facts.form(sized.size(axis))
            is_fixed = not size or all(x.node.serial < older for x in symbols_in(form))
            known.append(form if is_fixed else None)
            varying += [size] if size and not is_fixed else []
    if not varying:
        return remake(node, node.operands, to_apply=run.function()), [*known, *state]
    return _with_steps_alike(node, run, varying), [*known, *state]


def _with_steps_alike(node: Node, run: _Run, sizes: list[Node]) -> Node:
    """The scan, which also carries each of these sizes to compare it with the next step's."""
    step = run.source
    added = parameters_of([*(x.shape for x in step.parameters), *(x.shape for x in sizes)])
    added = added[len(step.parameters) :]
    for before, size in zip(added, sizes, strict=True):
        holds = ops.or_(_equal(before, size_node(-1)), _equal(before, size))
        run.require(holds, UNLIKE_STEPS, node)
    root = keep_effects(ops.tuple_(*results(run.root.node), *sizes), run.made)
    made = remake(
        node,
        [*node.operands, *[size_node(-1)] * len(sizes)],
        num_carries=node.attrs["num_carries"] + len(sizes),
        to_apply=Function(step.name, (*step.parameters, *added), root),
    )
    return one_or_tuple(results(made)[: -len(sizes)])


_CONTROL = {"while": _while, "conditional": _conditional, "scan": _scan}
