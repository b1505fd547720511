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
from hlox_dialect.effects import with_calls_first
from hlox_dialect.graph import Function, Node, located
from hlox_lowering.graph.core_form import core_fault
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
from hlox_lowering.tensors.context import Context, array_of, stored
from hlox_lowering.tensors.costs import Costs
from hlox_lowering.tensors.order import put_in_order, with_results_early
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
        body = _lower(unit.options, function, parameters)
        takeovers = {body.yields[r]: parameters[a] for r, a in unit.options.aliases}
        body = put_in_order(with_results_early(put_in_order(body, {})), takeovers)
        programs.append(Program(function.name, parameters, body))
    store_programs(unit, programs)


def _lower(options: Options, function: Function, arguments: Sequence[Array]) -> Block:
    context = Context(options, partial(_lower, options))
    remaining = iter(arguments)
    for parameter in function.parameters:
        context.arrays[parameter] = tuple(next(remaining) for _ in parameter.shape.leaves())
    root = function.root
    outputs = root.operands if root.op == "tuple" else [root]
    yields = tuple(context.array(x) for x in outputs if x.op != "end_effects")
    for end in (x for x in outputs if x.op == "end_effects"):
        context.results(end.operands[0])  # Each ordered call asks for the one before it.
    return Block(_Fusion(context, function).statements(), yields)


@dataclass(eq=False)
class _Site:
    """A statement that other nodes are fused into."""

    statement: Statement
    #: How often its expressions are evaluated.
    points: int
    nodes: dict[Node, None] = field(default_factory=dict)
    weight: int = 0

    @property
    def op(self) -> str:
        return next(iter(self.nodes)).op


class _Fusion:
    def __init__(self, context: Context, function: Function) -> None:
        self.context = context
        self.costs = Costs(function.nodes, context.options)
        self.selections = selections(function.nodes) if context.options.tuned else set()
        self.costs.fusible -= self.selections
        self.reads: defaultdict[Node, dict[tuple[Expr, _Site], int]] = defaultdict(dict)
        self.definitions: dict[Expr, Expr] = {}
        self.resolved: dict[Expr, Expr] = {}
        self.sites: list[_Site] = []
        for node in reversed(with_calls_first(function)):
            with located(node.location):
                self.visit(node)

    def visit(self, node: Node) -> None:
        context, reads = self.context, self.reads.pop(node, {})
        if reads and node not in context.arrays and self.fuses(node, reads):
            for (placeholder, site), points in reads.items():
                if placeholder not in self.definitions:
                    self.definitions[placeholder] = self.element(node, placeholder.args).value
                site.nodes[node] = None
                site.weight += _INDEXING_WEIGHT if node.has(traits.INDEXED) else 1
                self.record([self.definitions[placeholder]], site, points)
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
            site = _Site(statement, math.prod(getattr(statement, "sizes", ())), {node: None})
            self.sites.append(site)
            if isinstance(statement, Nest):
                self.record(statement.values, site, site.points)
                self.record(statement.expressions()[len(statement.values) :], site, 1)
            elif isinstance(statement, Switch):
                self.record([statement.selector], site, 1)

    def fuses(self, node: Node, reads: dict[tuple[Expr, _Site], int]) -> bool:
        sites = {site for _, site in reads}
        if any(site.weight >= _LARGEST_NEST for site in sites) and node.op != "broadcast":
            return False
        users = {site.op for site in sites}
        return self.costs.should_fuse(node, len(reads), sum(reads.values()), users)

    def element(self, node: Node, at: elements.At) -> Element:
        if node.op in reductions.REDUCTIONS:
            return reductions.written_out(node, at, has_fma=self.context.options.target.has_fma)
        return elements.element(node, at)

    def record(self, roots: Iterable[Expr], site: _Site, points: int) -> None:
        for expr in post_order(roots):
            if isinstance(expr, elements.Read):
                self.reads[expr.node][expr, site] = points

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

    def statements(self) -> list[Statement]:
        for site in self.sites:
            statement = site.statement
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
                statement.source = tuple(dict.fromkeys(map(Source.of, reversed(site.nodes))))
        return [site.statement for site in reversed(self.sites)]
