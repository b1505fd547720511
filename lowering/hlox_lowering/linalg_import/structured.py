"""`linalg.generic`, and every named op: each has indexing maps and a body too."""

from collections.abc import Sequence
from functools import reduce

from mlir import ir
from mlir.dialects import linalg

from hlox_dialect import ops
from hlox_dialect.element_types import S64
from hlox_dialect.graph import Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.tensor import Tensor, constant
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.graph.tensor.sizes import Size, Sizes, product
from hlox_lowering.graph.tensor.trace import agreed
from hlox_lowering.linalg_import import reductions
from hlox_lowering.linalg_import.elements import Labelled, labelled
from hlox_lowering.linalg_import.importer import Importer, Meaning, Space
from hlox_lowering.linalg_import.indexing import evaluated, read_at
from hlox_lowering.linalg_import.memory import View, is_same, overlap
from hlox_lowering.linalg_import.reductions import Output, dependents
from hlox_lowering.linalg_import.routines import scalar_function
from hlox_lowering.linalg_import.rules import STRUCTURED, Unschedulable, imports
from hlox_lowering.linalg_import.walks import output_count


@imports("linalg.index")
def _index(importer: Importer, op: ir.Operation) -> Tensor:
    assert importer.space
    return importer.space.indices[op.attributes["dim"].value]


@imports(STRUCTURED)
def _structured(importer: Importer, op: ir.Operation, *operands: Meaning) -> Sequence[Tensor]:
    if importer.space:
        raise Unschedulable(f"runs '{op.name}' for each element")
    maps = [attribute.value for attribute in linalg.get_indexing_maps(op)]
    first = len(operands) - output_count(op)
    for number, output in list(enumerate(operands))[first:]:
        for other, x in enumerate(operands):
            # Each point may read the one element that it alone writes.
            is_own = other < first and maps[other] == maps[number] and maps[number].is_permutation
            if other != number and overlap(x, output) and not (is_own and is_same(x, output)):
                raise Unschedulable("reads a buffer that it writes")
    importer.outputs = [x for x in operands[first:] if isinstance(x, View)]
    try:
        found = _Nest(importer, op, maps, list(map(importer.read, operands))).results()
    finally:
        importer.outputs = ()
    return importer.deliver(operands[first:], found)


def _loop_of(expr: ir.AffineExpr) -> int | None:
    return expr.position if isinstance(expr, ir.AffineDimExpr) else None


def _placeholder(like: Tensor) -> Tensor:
    return Tensor(ops.parameter(number=0, shape=like.node.shape), like.shape)


class _Nest:
    """The iterator types go unread: a loop is a reduction if it writes one element again."""

    def __init__(
        self,
        importer: Importer,
        op: ir.Operation,
        maps: Sequence[ir.AffineMap],
        operands: Sequence[Tensor],
    ) -> None:
        self.importer, self.op = importer, op
        self.maps = [list(map.results) for map in maps]
        along: list[list[Size]] = [[] for _ in range(maps[0].n_dims if maps else 0)]
        for x, exprs in zip(operands, self.maps, strict=True):
            for loop, size in zip(map(_loop_of, exprs), x.shape, strict=True):
                if loop is not None:
                    along[loop].append(size)
        if any(map.n_symbols for map in maps) or not all(along):
            raise Unschedulable("has a loop whose size no operand gives")
        what = f"the axes that a loop of '{op.name}' op walks"
        self.sizes: Sizes = tuple(reduce(lambda a, b: agreed(a, b, what), each) for each in along)
        operands = list(map(self._with_agreed_sizes, operands, self.maps))
        first = len(operands) - output_count(op)
        self.inputs, self.inits = operands[:first], operands[first:]
        #: The numbers of the outputs under way, and what stands for the others' elements.
        self._chosen: Sequence[int] = ()
        self._others: dict[int, Tensor] = {}

    def _with_agreed_sizes(self, x: Tensor, exprs: Sequence[ir.AffineExpr]) -> Tensor:
        pairs = zip(map(_loop_of, exprs), x.shape, strict=True)
        shape = tuple(own if loop is None else self.sizes[loop] for loop, own in pairs)
        return x if shape == x.shape else Tensor(x.node, shape)

    def results(self) -> Sequence[Tensor]:
        """Outputs that are reduced over different loops are found apart."""
        if not self.inits:
            raise Unschedulable("has no output")
        if 0 in self.sizes:
            return self.inits
        outputs = list(map(self._output, self.inits, self.maps[len(self.inputs) :]))
        found: dict[int, Tensor] = {}
        for reduced in dict.fromkeys(output.reduced for output in outputs):
            self._chosen = [k for k, output in enumerate(outputs) if output.reduced == reduced]
            self._others = {
                k: Tensor(ops.parameter(number=0, shape=Shape.array(x.type)))
                for k, x in enumerate(self.inits)
                if k not in self._chosen
            }
            group = [outputs[k] for k in self._chosen]
            made = self._reduced(group) if reduced else self._mapped(group)
            found.update(zip(self._chosen, made, strict=True))
        return [found[k] for k in range(len(outputs))]

    def _output(self, init: Tensor, exprs: Sequence[ir.AffineExpr]) -> Output:
        loops = tuple(
            None if size == 1 else _loop_of(expr)
            for expr, size in zip(exprs, init.shape, strict=True)
        )
        if len({loop for loop in loops if loop is not None}) < sum(n != 1 for n in init.shape):
            raise Unschedulable("writes a result through a map that is no permutation")
        return Output(init, loops, self.sizes)

    def _body(self, space: Space, olds: Sequence[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        """What the body yields and what it asserts, given what the chosen outputs held before."""
        importer, start = self.importer, ops.tuple_()
        inputs = [
            read_at(x, [evaluated(e, space.indices, ()) for e in exprs], space, must_fit=True)
            for x, exprs in zip(self.inputs, self.maps, strict=False)
        ]
        held = dict(zip(self._chosen, olds, strict=True)) | self._others
        with importer.within(space):
            yielded = importer.region(self.op.regions[0], *inputs, *(held[k] for k in sorted(held)))
        values = [yielded[k] for k in self._chosen]
        checks = [Tensor(x.operands[0]) for x in importer.effects_since(start)]
        if self._others:
            mixed = dependents(list(self._others.values()), values + checks)
            if any(x.node in mixed for x in values + checks):
                raise Unschedulable("mixes results that it reduces over different loops")
        return values, checks

    def _mapped(self, outputs: Sequence[Output]) -> Sequence[Tensor]:
        values, _ = self._body(Space.of(self.sizes), [output.start for output in outputs])
        return [output.placed(labelled(x)) for output, x in zip(outputs, values, strict=True)]

    def _reduced(self, outputs: Sequence[Output]) -> Sequence[Tensor]:
        undo = self.importer.checkpoint()
        totals = [_placeholder(output.start) for output in outputs]
        values, checks = self._body(Space.of(self.sizes), totals)
        carried = dependents(totals, values + checks)
        if any(check.node in carried for check in checks):
            undo()
            return self._in_order(outputs)
        found = [
            reductions.by_one_op(output, total, value, carried)
            if value.node in carried
            else reductions.by_last_point(output, value)
            for output, total, value in zip(outputs, totals, values, strict=True)
        ]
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
            and list(call.operands)[: len(totals)] == list(block.arguments)[len(self.inputs) :]
        ):
            elements = [self.importer.value(x) for x in call.operands][len(totals) :]
            is_alike = [x.type for x in elements] == [x.type for x in totals]
            if is_alike and not any(x.node in carried for x in elements):
                region = self.importer.source.body_of(call.attributes["callee"].value)
                return reductions.by_function(
                    outputs, elements, scalar_function(self.importer, region)
                )
        return reductions.by_selection(outputs, totals, values, carried)

    def _in_order(self, outputs: Sequence[Output]) -> Sequence[Tensor]:
        """A loop over the reduced points, each step of which updates all the results' elements."""
        reduced, sizes = outputs[0].reduced, outputs[0].parallel_sizes
        count = product(self.sizes[loop] for loop in reduced)

        def step(trip: Tensor, *totals: Tensor) -> list[Tensor]:
            indices, rest = list(Space.of(sizes).indices), trip
            for loop in reversed(reduced[1:]):
                rest, indices[loop] = rest / self.sizes[loop], rest % self.sizes[loop]
            indices[reduced[0]] = rest
            values, _ = self._body(Space(sizes, indices), totals)
            return [trip + 1, *(value.broadcast(sizes) for value in values)]

        inits = [constant(0, S64), *(output.start for output in outputs)]
        _, *totals = while_loop(lambda trip, *_: trip < count, step, inits)
        loops = tuple(range(len(sizes)))
        return [out.placed(Labelled(x, loops)) for out, x in zip(outputs, totals, strict=True)]
