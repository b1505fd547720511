"""Finds the instruction at which a result goes wrong, and cuts out a program that shows it."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from hlox._computation import Computation
from hlox._debugging.checking import Checker, has_nan
from hlox._debugging.files import write_arrays, write_file
from hlox_dialect import ops, traits
from hlox_dialect.effects import draws
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function, Node, post_order
from hlox_dialect.mlir_text import print_functions
from hlox_dialect.reference import Value, evaluate, evaluate_node, one_run

Compiler = Callable[[Computation], Callable[..., Value]]


@dataclass(frozen=True)
class Culprit:
    node: Node
    #: A small program that ends in the node and shows the fault on `arguments`.
    reproducer: Function
    arguments: list[Value]
    #: The calls, branches and loop trips around the node, outermost first.
    context: tuple[str, ...] = ()

    def save(self, folder: Path) -> tuple[Path, Path]:
        """Writes the reproducer and its arguments, and returns the two files."""
        program, inputs = folder / "program.mlir", folder / "inputs.npz"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidArgument(f"cannot make the folder {folder}: {error.strerror}") from None
        write_file(program, print_functions([self.reproducer], locations=True).encode())
        write_arrays(inputs, tuple(self.arguments))
        return program, inputs


Search = Callable[[Function, Sequence[Value]], Culprit | None]


def first_nan(function: Function, arguments: Sequence[Value]) -> Culprit | None:
    """The first argument that holds a NaN, or op that makes one, in the reference's values.

    A NaN constant is often a fill that is never chosen, so it is blamed only as a last resort.
    """
    given = dict(zip(function.parameters, arguments, strict=True))
    for parameter, value in given.items():
        if has_nan(value):
            return Culprit(parameter, *_cut_out(parameter, given, 0))
    if culprit := _nan_maker(function, arguments):
        return culprit
    return _nan_constant(function) if has_nan(evaluate(function, arguments)) else None


def _nan_maker(function: Function, arguments: Sequence[Value]) -> Culprit | None:
    values = dict(zip(function.parameters, arguments, strict=True))
    for node in function.nodes[len(values) :]:
        operands = [values[x] for x in node.operands]
        if culprit := _look_inside(node, operands, _nan_maker):
            return culprit
        values[node] = evaluate_node(node, operands)
        computes = node.op != "constant" and not node.has(traits.STRUCTURAL)
        if computes and has_nan(values[node]) and not has_nan(tuple(operands)):
            return Culprit(node, *_cut_out(node, values, 1))
    return None


def _nan_constant(function: Function) -> Culprit | None:
    for node in function.nodes:
        if node.op == "constant" and has_nan(node.attrs["value"]):
            return Culprit(node, *_cut_out(node, {}, 1))
        if culprit := next(filter(None, map(_nan_constant, node.callees())), None):
            return culprit
    return None


class MismatchSearch:
    """Compiles ever shorter starts of a program, so that ops stay fused as they really are."""

    def __init__(self, compiler: Compiler, checker: Checker) -> None:
        # A loop's body is run on every trip, but compiled once.
        self._compiled = lru_cache(maxsize=16)(lambda function: compiler(Computation(function)))
        self._checker = checker

    def find(self, function: Function, arguments: Sequence[Value]) -> Culprit | None:
        """None if the compiled result agrees with the reference."""
        values = dict(zip(function.parameters, arguments, strict=True))
        nodes = function.nodes
        with one_run():
            for node in nodes[len(values) :]:
                values[node] = evaluate_node(node, [values[x] for x in node.operands])
        if not self._fails(function, arguments, function, [function.root], values):
            return None
        last_use = {x: position for position, node in enumerate(nodes) for x in node.operands}
        good, bad = len(function.parameters), len(nodes)
        while bad - good > 1:
            cut = (good + bad) // 2
            live = [x for x in nodes[len(arguments) : cut] if last_use[x] >= cut]
            start = Function(function.name, function.parameters, ops.tuple_(*live))
            if self._fails(start, arguments, function, live, values):
                bad = cut
            else:
                good = cut
        node = nodes[bad - 1]
        operands = [values[x] for x in node.operands]
        if culprit := _look_inside(node, operands, self.find):
            return culprit
        # The op alone may be right, and go wrong only when it is fused with those before it.
        for doubling in range(len(nodes).bit_length() + 1):
            small, inputs = _cut_out(node, values, 1 << doubling)
            if self._fails(small, inputs, function, [node], values):
                return Culprit(node, small, inputs)
        return Culprit(node, function, list(arguments))

    def _fails(
        self,
        program: Function,
        arguments: Sequence[Value],
        whole: Function,
        results: list[Node],
        values: dict[Node, Value],
    ) -> bool:
        """Whether `program`, which computes these nodes of `whole`, gets any of them wrong."""
        # Only its first call draws the reference's random numbers.
        compile = self._compiled.__wrapped__ if draws(program) else self._compiled
        actual = compile(program)(*arguments)
        parts = actual if len(results) != 1 else [actual]
        pairs = zip(results, parts, strict=True)
        return not all(self._checker.agree(whole, x, values[x], got) for x, got in pairs)


def _look_inside(node: Node, operands: list[Value], search: Search) -> Culprit | None:
    for where, callee, arguments in _runs(node, operands):
        if culprit := search(callee, arguments):
            return replace(culprit, context=(where, *culprit.context))
    return None


def _runs(node: Node, operands: list[Value]) -> Iterator[tuple[str, Function, list[Value]]]:
    """Each run of a computation that a call, a conditional or a loop makes."""
    at = f" at {node.location}" if node.location else ""
    if node.op == "call":
        yield f"the call{at}", node.attrs["to_apply"], operands
    elif node.op == "conditional":
        branches, chosen = node.attrs["branch_computations"], operands[0].item()
        chosen = int(not chosen) if isinstance(chosen, bool) else chosen
        chosen = chosen if 0 <= chosen < len(branches) else len(branches) - 1
        yield f"branch {chosen} of the conditional{at}", branches[chosen], [operands[1 + chosen]]
    elif node.op == "while":
        for trip in itertools.count():
            yield f"test {trip} of the loop{at}", node.attrs["condition"], operands
            if not evaluate(node.attrs["condition"], operands):
                return
            yield f"trip {trip} of the loop{at}", node.attrs["body"], operands
            operands = [evaluate(node.attrs["body"], operands)]


def _cut_out(root: Node, values: dict[Node, Value], depth: int) -> tuple[Function, list[Value]]:
    """The ops less than `depth` steps before `root`, and the values that they start from."""
    kept: set[Node] = set()
    level = {root}
    for _ in range(depth):
        level = {x for x in level if x.op != "parameter"} - kept
        kept |= level
        level = {operand for node in level for operand in node.operands}
    order = post_order([root])
    needed = {root, *(operand for node in kept for operand in node.operands)}
    inputs = [x for x in order if x in needed and x not in kept]
    new = {x: ops.parameter(number=number, shape=x.shape) for number, x in enumerate(inputs)}
    parameters = tuple(new.values())
    for node in order:
        if node in kept:
            new[node] = node.with_operands([new[x] for x in node.operands])
    return Function("main", parameters, new[root]), [values[x] for x in inputs]
