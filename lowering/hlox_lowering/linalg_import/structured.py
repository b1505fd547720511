"""`linalg.generic`, and every named op: each has indexing maps and a body too."""

import math
from collections.abc import Sequence

from mlir import ir
from mlir.dialects import linalg

from hlox_dialect.element_types import S64
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.tensor import Tensor, constant
from hlox_lowering.linalg_import import reductions
from hlox_lowering.linalg_import.control import callee_body, repeat
from hlox_lowering.linalg_import.elements import Labelled, labelled
from hlox_lowering.linalg_import.importer import Importer, Space
from hlox_lowering.linalg_import.indexing import evaluated, read_at
from hlox_lowering.linalg_import.reductions import Output, dependents
from hlox_lowering.linalg_import.routines import scalar_function
from hlox_lowering.linalg_import.rules import STRUCTURED, Unschedulable, imports
from hlox_lowering.linalg_import.scope import free_values, placeholder


@imports("linalg.index")
def _index(importer: Importer, op: ir.Operation) -> Tensor:
    assert importer.space
    return importer.space.indices[op.attributes["dim"].value]


@imports(STRUCTURED)
def _structured(importer: Importer, op: ir.Operation, *operands: Tensor) -> Sequence[Tensor]:
    if not len(op.results):
        raise Unschedulable("has no tensor for a result")
    return _Nest(importer, op, operands).results()


def _loop_of(expr: ir.AffineExpr) -> int | None:
    return expr.position if isinstance(expr, ir.AffineDimExpr) else None


class _Nest:
    """The iterator types go unread: a loop is a reduction if it writes one element again."""

    def __init__(self, importer: Importer, op: ir.Operation, operands: Sequence[Tensor]) -> None:
        self.importer, self.op = importer, op
        maps = [attribute.value for attribute in linalg.get_indexing_maps(op)]
        self.maps = [list(map.results) for map in maps]
        self.inputs = len(operands) - len(op.results)
        self.inits = operands[self.inputs :]
        known = {
            _loop_of(expr): size
            for x, exprs in zip(operands, self.maps, strict=True)
            for expr, size in zip(exprs, x.dims, strict=True)
        }
        if any(map.n_symbols for map in maps) or not known.keys() >= set(range(maps[0].n_dims)):
            raise Unschedulable("has a loop whose size no operand gives")
        self.sizes: Dims = tuple(known[loop] for loop in range(maps[0].n_dims))

    def results(self) -> Sequence[Tensor]:
        if 0 in self.sizes:
            return self.inits
        outputs = list(map(self._output, self.inits, self.maps[self.inputs :]))
        if len({output.reduced for output in outputs}) > 1:
            raise Unschedulable("reduces its results over different loops")
        space = Space.of(self.sizes)
        if outputs[0].reduced:
            return self._reduced(outputs, space)
        values = self._body(space, [output.start for output in outputs])
        return [output.placed(labelled(x)) for output, x in zip(outputs, values, strict=True)]

    def _output(self, init: Tensor, exprs: Sequence[ir.AffineExpr]) -> Output:
        loops = tuple(
            None if size == 1 else _loop_of(expr)
            for expr, size in zip(exprs, init.dims, strict=True)
        )
        if len({loop for loop in loops if loop is not None}) < sum(n != 1 for n in init.dims):
            raise Unschedulable("writes a result through a map that is no permutation")
        return Output(init, loops, self.sizes)

    def _body(self, space: Space, outputs: Sequence[Tensor]) -> list[Tensor]:
        """What the body yields, given what its results held before."""
        importer = self.importer
        inputs = [
            read_at(importer.value(x), [evaluated(e, space.indices, ()) for e in exprs], space)
            for x, exprs in zip(self.op.operands, self.maps[: self.inputs], strict=False)
        ]
        with importer.within(space):
            return importer.region(self.op.regions[0], *inputs, *outputs)

    def _reduced(self, outputs: Sequence[Output], space: Space) -> Sequence[Tensor]:
        scope = self.importer.scope
        failure = scope.failure
        totals = [placeholder(Shape.array(x.init.type, x.parallel_sizes)) for x in outputs]
        values = self._body(space, totals)
        checks = [] if scope.failure is None or scope.failure is failure else [scope.failure]
        outside = [*map(self.importer.value, free_values([self.op])), failure]
        carried = dependents(totals, values + checks, {x.node for x in outside if x is not None})
        found = [
            reductions.by_one_op(output, total, value, carried)
            for output, total, value in zip(outputs, totals, values, strict=True)
        ]
        if any(check.node in carried for check in checks):
            scope.failure = failure
            return self._in_order(outputs)
        if not any(x is None for x in found):
            return [x for x in found if x is not None]
        together = self._by_reducer(outputs, totals, values, carried) or self._in_order(outputs)
        # An unused index beside a maximum, which PyTorch's softmax has, then costs nothing.
        return [
            joint if alone is None else alone for alone, joint in zip(found, together, strict=True)
        ]

    def _by_reducer(
        self,
        outputs: Sequence[Output],
        totals: Sequence[Tensor],
        values: Sequence[Tensor],
        carried: set[Node],
    ) -> Sequence[Tensor] | None:
        block = self.op.regions[0].blocks[0]
        *body, terminator = (view.operation for view in block)
        call = body[-1] if body and body[-1].name == "func.call" else None
        # hlox writes a reduction as a call of its reducer, on the totals and then the elements.
        if (
            call
            and "hlox.source" in self.op.attributes
            and list(call.results) == list(terminator.operands)
            and list(call.operands)[: len(totals)] == list(block.arguments)[self.inputs :]
        ):
            elements = [self.importer.value(x) for x in call.operands][len(totals) :]
            is_alike = [x.type for x in elements] == [x.type for x in totals]
            if is_alike and not any(x.node in carried for x in elements):
                region = callee_body(self.importer, call.attributes["callee"].value)
                return reductions.by_function(
                    outputs, elements, scalar_function(self.importer, region)
                )
        return reductions.by_selection(outputs, totals, values, carried)

    def _in_order(self, outputs: Sequence[Output]) -> Sequence[Tensor]:
        """A loop over the reduced points, each step of which updates all the results' elements."""
        reduced, sizes = outputs[0].reduced, outputs[0].parallel_sizes
        count = math.prod(self.sizes[loop] for loop in reduced)

        def step(trip: Tensor, *totals: Tensor) -> list[Tensor]:
            indices, rest = list(Space.of(sizes).indices), trip
            for loop in reversed(reduced[1:]):
                rest, indices[loop] = rest / self.sizes[loop], rest % self.sizes[loop]
            indices[reduced[0]] = rest
            values = self._body(Space(sizes, indices), totals)
            return [trip + 1, *(value.broadcast(sizes) for value in values)]

        inits = [constant(0, S64), *(output.start for output in outputs)]
        _, *totals = repeat(self.importer, inits, lambda trip, *_: [trip < count], step)
        loops = tuple(range(len(sizes)))
        return [out.placed(Labelled(x, loops)) for out, x in zip(outputs, totals, strict=True)]
