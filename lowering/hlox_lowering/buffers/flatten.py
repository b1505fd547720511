"""Makes every tensor one-dimensional, after which a reshape is no work at all."""

from dataclasses import replace

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.structured.program import (
    Array,
    Block,
    Constant,
    Empty,
    Insertion,
    Nest,
    Program,
    Routine,
    Statement,
    Switch,
    While,
)


def flatten_tensors(program: Program) -> Program:
    flat = _Flattener()
    return Program(program.name, flat.arrays(program.parameters), flat.block(program.body))


def written_index(nest: Nest) -> Expr:
    """Where a nest on flat arrays puts the element of each point."""
    sizes = nest.parallel_sizes
    loops = index.loop_variables(sizes)
    if nest.into is None:
        return index.flatten(loops, sizes)
    return index.linear([*zip(loops, nest.into.strides, strict=True), (nest.into.offsets[0], 1)])


class _Flattener:
    def __init__(self) -> None:
        self.flat: dict[Array, Array] = {}

    def array(self, array: Array) -> Array:
        if array not in self.flat:
            self.flat[array] = Array(array.type, (array.size,))
        return self.flat[array]

    def arrays(self, arrays: tuple[Array, ...]) -> tuple[Array, ...]:
        return tuple(map(self.array, arrays))

    def exprs(self, *roots: Expr) -> tuple[Expr, ...]:
        def flat(load: Load) -> Expr:
            return self.array(load.array).at(index.flatten(load.args, load.array.dims))

        return tuple(index.rewrite_loads(roots, flat))

    def block(self, block: Block) -> Block:
        statements = [self.statement(statement) for statement in block.statements]
        return Block([s for s in statements if s], self.arrays(block.yields))

    def statement(self, s: Statement) -> Statement | None:
        arrays = self.arrays
        match s:
            case Constant():
                return Constant(self.array(s.result), s.value.reshape(-1))
            case Empty():
                return Empty(self.array(s.result))
            case Nest():
                return self.nest(s)
            case Routine():
                return replace(
                    s, inputs=arrays(s.inputs), results=arrays(s.results), targets=arrays(s.targets)
                )
            case While():
                test, body = self.block(s.test), self.block(s.body)
                return While(
                    test,
                    self.exprs(s.condition)[0],
                    body,
                    arrays(s.inits),
                    arrays(s.arguments),
                    arrays(s.results),
                    s.trips,
                )
            case Switch():
                branches = tuple(map(self.block, s.branches))
                return Switch(self.exprs(s.selector)[0], branches, arrays(s.results))

    def nest(self, nest: Nest) -> Nest | None:
        into = nest.into
        if into:
            dims = into.target.dims
            strides = tuple(map(int.__mul__, into.strides, index.row_major_strides(dims)))
            into = Insertion(
                self.array(into.target), self.exprs(index.flatten(into.offsets, dims)), strides
            )
        flat = replace(
            nest, values=self.exprs(*nest.values), inits=self.exprs(*nest.inits), into=into
        )
        first, *others = flat.values
        if (
            isinstance(first, Load)
            and not (others or into or nest.combiner)
            and first.array.size == nest.results[0].size
            and first.position is written_index(flat)
        ):
            self.flat[nest.results[0]] = first.array
            return None
        flat.results = self.arrays(nest.results)
        return flat
