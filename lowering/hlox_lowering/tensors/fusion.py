"""From hlo to fused loop nests.

The graph is walked from users to operands, so that by the time a node is reached, every element of
it that anything reads is known. It is then either computed in those places, or materialized by a
statement of its own, whose reads are recorded in turn.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from hlox_dialect import traits
from hlox_dialect.graph import Function, Node, located
from hlox_lowering.graph.core_form import core_fault, is_elementwise
from hlox_lowering.graph.loops.ranges import Ranges
from hlox_lowering.legality import Dialects, check_graph
from hlox_lowering.options import Options
from hlox_lowering.passes import Unit, module_pass
from hlox_lowering.report import Source
from hlox_lowering.scalar import index
from hlox_lowering.scalar.element import Element
from hlox_lowering.scalar.expr import Expr, post_order
from hlox_lowering.scalar.values import from_storage
from hlox_lowering.structured.program import Array, Block, Nest, Program, Routine, Statement, Switch
from hlox_lowering.tensors import elements, reductions
from hlox_lowering.tensors.assembly import assemble, is_better_in_pieces
from hlox_lowering.tensors.barriers import Barriers
from hlox_lowering.tensors.context import Context, array_of, stored
from hlox_lowering.tensors.costs import Costs
from hlox_lowering.tensors.order import (
    SMALLEST_SPARED_COPY,
    put_in_order,
    with_each_update,
    with_results_early,
)
from hlox_lowering.tensors.selection import select_from_sorted, selections
from hlox_lowering.tensors.statements import materialize

#: The most ops in one nest. LLVM's time grows faster than the size of a loop body.
_LARGEST_NEST = 400
#: What a data-dependent index counts for, which bounds how deeply such indices nest.
_INDEXING_WEIGHT = 12


@module_pass("lower-to-linalg", leaves=Dialects(("linalg", "tensor", "bufferization", "memref")))
def lower_to_linalg(unit: Unit) -> None:
    """Lowers hlo to linalg on tensors, fusing elementwise ops and views into their users."""
    from hlox_lowering.structured.printer import store_programs

    programs = []
    for function in unit.graphs:
        check_graph(function, core_fault, "in the core form, which lower-to-linalg takes")
        parameters = tuple(array_of(parameter.shape) for parameter in function.parameters)
        body = _lower(unit.options, function, parameters, Ranges(), unit.options.aliases)
        takeovers = {body.yields[r]: parameters[a] for r, a in unit.options.aliases}
        body = with_results_early(put_in_order(body, {}))
        body = put_in_order(body, with_each_update(body, takeovers))
        programs.append(Program(function.name, parameters, body))
    store_programs(unit, programs)


def _lower(
    options: Options,
    function: Function,
    arguments: Sequence[Array],
    ranges: Ranges,
    aliases: Sequence[tuple[int, int]] = (),
) -> Block:
    context, barriers = Context(options, partial(_lower, options), ranges), Barriers(function)
    function = barriers.function
    remaining = iter(arguments)
    for parameter in function.parameters:
        context.arrays[parameter] = tuple(next(remaining) for _ in parameter.shape.leaves())
    root = function.root
    outputs = root.operands if root.op == "tuple" else [root]
    yields = tuple(context.array(x) for x in outputs if x.op != "end_effects")
    for end in (x for x in outputs if x.op == "end_effects"):
        context.results(end.operands[0])  # Each ordered call asks for the one before it.
    pairs = [(outputs[result], function.parameters[argument]) for result, argument in aliases]
    fusion = _Fusion(context, barriers, _in_place(function, pairs))
    return Block(barriers.in_order(fusion.statements(), set(yields)), yields)


def _in_place(function: Function, pairs: Sequence[tuple[Node, Node]]) -> set[Node]:
    """The large donated arguments, and what elementwise ops make of them on the way to results."""
    reached = {argument for _, argument in pairs if argument.shape.nbytes >= SMALLEST_SPARED_COPY}
    for node in function.nodes if reached else ():
        if is_elementwise(node) and not reached.isdisjoint(node.operands):
            reached.add(node)
    found = reached.intersection(result for result, _ in pairs)
    for node in reversed(function.nodes) if found else ():
        if node in found:
            found.update(reached.intersection(node.operands))
    return found


@dataclass(eq=False)
class _Host:
    """A statement that other nodes are fused into."""

    statement: Statement
    #: How often its expressions are evaluated.
    points: int
    nodes: dict[Node, None] = field(default_factory=dict)
    weight: int = 0

    @property
    def node(self) -> Node:
        """The one whose value it stores."""
        return next(iter(self.nodes))


def _feeds_own_update(
    part: Node, reads: dict[tuple[Expr, _Host], int], ranges: Ranges | None
) -> bool:
    """As the row before does in a recurrence. Bufferization then sees if the two lie apart."""
    update = next(iter(reads))[1].node
    if not ranges or (part.op, update.op) != ("dynamic_slice", "dynamic_update_slice"):
        return False
    whole, window, *corner = update.operands
    is_own = part.operands[0] is whole and set(reads.values()) == {part.shape.size} != {1}
    return is_own and all(
        ranges.is_within(start, 0, extent - size)
        for x, starts in ((part, part.operands[1:]), (window, corner))
        for start, extent, size in zip(starts, whole.shape.dims, x.shape.dims, strict=True)
    )


class _Fusion:
    def __init__(self, context: Context, barriers: Barriers, in_place: set[Node]) -> None:
        self.in_place = in_place
        self.context, self.stored, function = context, barriers.stored, barriers.function
        self.costs = Costs(function.nodes, context.options)
        self.selections = selections(function.nodes, context.options)
        self.costs.fusible -= self.selections
        self.reads: defaultdict[Node, dict[tuple[Expr, _Host], int]] = defaultdict(dict)
        self.definitions: dict[Expr, Expr] = {}
        self.resolved: dict[Expr, Expr] = {}
        self.hosts: list[_Host] = []
        for node in reversed(barriers.nodes):
            with located(node.location):
                self.visit(node)

    def visit(self, node: Node) -> None:
        context, reads = self.context, self.reads.pop(node, {})
        if reads and node not in context.arrays and self.fuses(node, reads):
            for (placeholder, host), points in reads.items():
                if placeholder not in self.definitions:
                    self.definitions[placeholder] = self.element(node, placeholder.args).value
                host.nodes[node] = None
                host.weight += _INDEXING_WEIGHT if node.has(traits.INDEXED) else 1
                self.record([self.definitions[placeholder]], host, points)
            return
        if reads:
            context.results(node)
        if node not in context.arrays or node.op == "parameter":
            return
        if node in self.selections:
            select_from_sorted(context, node)
        elif is_better_in_pieces(node):
            assemble(context, node)
        elif node in self.costs.fusible:
            result = context.array(node)
            context.generate(result.dims, lambda at: stored(self.element(node, at)), result)
        else:
            materialize(context, node)
        while context.statements:
            statement = context.statements.pop()
            host = _Host(statement, math.prod(getattr(statement, "sizes", ())), {node: None})
            self.hosts.append(host)
            if isinstance(statement, Nest):
                self.record(statement.values, host, host.points)
                self.record(statement.expressions()[len(statement.values) :], host, 1)
            elif isinstance(statement, Switch):
                self.record([statement.selector], host, 1)

    def fuses(self, node: Node, reads: dict[tuple[Expr, _Host], int]) -> bool:
        if node in self.stored:
            return False
        hosts = {host for _, host in reads}
        if any(host.weight >= _LARGEST_NEST for host in hosts) and node.op != "broadcast":
            return False
        if node.has(traits.EXTRACTS) and 2 * node.shape.size <= node.operands[0].shape.size:
            # A map that read other elements of an array could not write over it.
            roots = (host.node for host in hosts)
            if node.operands[0] in self.in_place and not self.in_place.isdisjoint(roots):
                return False
        if len(hosts) == 1 and _feeds_own_update(node, reads, self.context.trusted):
            return True
        users = [host.node.op for host in hosts]
        return self.costs.should_fuse(node, len(reads), sum(reads.values()), users)

    def element(self, node: Node, at: elements.At) -> Element:
        if node.op in reductions.REDUCTIONS:
            return reductions.written_out(node, at, has_fma=self.context.options.target.has_fma)
        return elements.element(node, at, self.context.trusted)

    def record(self, roots: Iterable[Expr], host: _Host, points: int) -> None:
        for expr in post_order(roots):
            if isinstance(expr, elements.Read):
                self.reads[expr.node][expr, host] = points

    def resolve(self, roots: Sequence[Expr]) -> tuple[Expr, ...]:
        """The expressions, with every placeholder replaced."""
        done, stack = self.resolved, list(roots)
        while stack:
            expr = stack[-1]
            if expr in done:
                stack.pop()
                continue
            parts = (self.definitions[expr],) if expr in self.definitions else expr.args
            if waiting := [part for part in parts if part not in done]:
                stack += waiting
                continue
            args = [done[part] for part in parts]
            if expr in self.definitions:
                done[expr] = args[0]
            elif isinstance(expr, elements.Read):
                done[expr] = from_storage(
                    self.context.array(expr.node).at(*args), expr.node.shape.element_type
                )
            elif isinstance(expr, elements.Later):
                done[expr] = expr.function(*args)
            else:
                done[expr] = index.rebuild(expr, args)
        return tuple(done[root] for root in roots)

    def statements(self) -> dict[Statement, Node]:
        """In order, each with the node that it is for."""
        for host in self.hosts:
            statement = host.statement
            if isinstance(statement, Nest):
                statement.values, statement.inits = map(
                    self.resolve, (statement.values, statement.inits)
                )
                if statement.into:
                    statement.into = replace(
                        statement.into, offsets=self.resolve(statement.into.offsets)
                    )
            elif isinstance(statement, Switch):
                (statement.selector,) = self.resolve([statement.selector])
            if isinstance(statement, Nest | Routine):
                statement.source = tuple(dict.fromkeys(map(Source.of, reversed(host.nodes))))
        return {host.statement: host.node for host in reversed(self.hosts)}
