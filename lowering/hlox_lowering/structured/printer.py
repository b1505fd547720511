"""Programs to MLIR: linalg and scf, on tensors or on memrefs."""

import json
from collections.abc import Sequence

from hlox_lowering.passes import Unit
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, Variable, post_order
from hlox_lowering.structured.constants import LARGEST_INLINE_BYTES, Globals, dense_attribute
from hlox_lowering.structured.locations import labels_text, location_text
from hlox_lowering.structured.program import (
    Array,
    Block,
    Constant,
    Empty,
    Nest,
    Program,
    Routine,
    ScalarFunction,
    Switch,
    While,
)
from hlox_lowering.structured.writer import Writer, memref_type, quoted, shaped


def store_programs(unit: Unit, programs: Sequence[Program]) -> None:
    """Makes these programs the unit's module."""
    module = _Module()
    functions = [_Printer(program, module).text for program in programs]
    unit.replace_module(
        [*module.globals.lines, *module.helpers, *functions], module.globals.external
    )


class _Module:
    """What the functions of a module share."""

    def __init__(self) -> None:
        self.globals = Globals({})
        self.helpers: list[str] = []
        self._symbols: dict[object, str] = {}

    def scalar_function(self, function: ScalarFunction) -> str:
        if function not in self._symbols:
            symbol = self._symbols[function] = f"@hlox.scalar_{len(self._symbols)}"
            out = Writer()
            out.values.update((argument, out.fresh()) for argument in function.arguments)
            arguments = ", ".join(f"{out.values[a]}: {a.type}" for a in function.arguments)
            types = [result.type for result in function.results]
            out.terminator("return", [out.value(result) for result in function.results], types)
            head = f"func.func private {symbol}({arguments}) -> ({', '.join(types)}) {{"
            self.helpers += [head, *out.prologue, *out.lines, "}"]
        return self._symbols[function]

    def routine(self, name: str, signature: str) -> str:
        if (name, signature) not in self._symbols:
            symbol = self._symbols[name, signature] = f"@hlox.{name}_{len(self._symbols)}"
            self.helpers.append(f"func.func private {symbol}{signature}")
        return self._symbols[name, signature]


class _Printer(Writer):
    def __init__(self, program: Program, module: _Module) -> None:
        super().__init__()
        self.module = module
        self.on_buffers = program.on_buffers
        results = ", ".join(self.types(program.body.yields))
        name = quoted(program.name)
        tail = (
            f"attributes {{hlox.results = {program.result_count}}}"
            if self.on_buffers
            else f"-> ({results})"
        )
        head = f"func.func @{name}({self.declare(program.parameters)}) {tail} {{"
        self.block(program.body, "return")
        self.text = "\n".join([head, *self.prologue, *self.lines, "}"])

    def array_type(self, array: Array) -> str:
        return shaped("memref" if self.on_buffers else "tensor", array.dims, array.type)

    def types(self, arrays: Sequence[Array]) -> list[str]:
        return [self.array_type(array) for array in arrays]

    def names(self, arrays: Sequence[Array]) -> list[str]:
        return [self.arrays[array] for array in arrays]

    def declare(self, arrays: Sequence[Array]) -> str:
        self.arrays.update((array, self.fresh()) for array in arrays)
        return ", ".join(f"{self.arrays[a]}: {self.array_type(a)}" for a in arrays)

    def define(self, arrays: Sequence[Array]) -> str:
        names, assignment = self.results(len(arrays))
        self.arrays.update(zip(arrays, names, strict=True))
        return assignment

    def statements(self, block: Block) -> None:
        for statement in block.statements:
            with self.scope():
                kind = Routine if isinstance(statement, Routine) else type(statement)
                getattr(self, f"_{kind.__name__.lower()}")(statement)

    def block(self, block: Block, terminator: str = "scf.yield") -> None:
        self.statements(block)
        self.terminator(terminator, self.names(block.yields), self.types(block.yields))

    def _constant(self, constant: Constant) -> None:
        array, type = constant.result, self.array_type(constant.result)
        if self.on_buffers:
            text = self.module.globals.reference(constant)
        elif array.nbytes <= LARGEST_INLINE_BYTES:
            text = f"arith.constant {dense_attribute(constant)} : {type}"
        else:
            buffer = self.op(self.module.globals.reference(constant))
            text = f"bufferization.to_tensor {buffer} restrict : {memref_type(array)} to {type}"
        self.arrays[array] = self.op(text)

    def _empty(self, empty: Empty) -> None:
        op = "memref.alloc" if self.on_buffers else "tensor.empty"
        self.arrays[empty.result] = self.op(f"{op}() : {self.array_type(empty.result)}")

    def _while(self, loop: While) -> None:
        types = self.types(loop.inits)
        names = [self.fresh() for _ in loop.arguments]
        pairs = ", ".join(map("{} = {}".format, names, self.names(loop.inits)))
        signature = f"({', '.join(types)})"
        head = f"{self.define(loop.results)}scf.while ({pairs}) : {signature} -> {signature}"
        self.arrays.update(zip(loop.arguments, names, strict=True))
        with self.region(head):
            self.statements(loop.test)
            self.terminator(f"scf.condition({self.value(loop.condition)})", names, types)
        with self.region("do", loop.attributes):
            self.line(f"^body({self.declare(loop.arguments)}):")
            self.block(loop.body)

    def _switch(self, switch: Switch) -> None:
        selector = self.value(switch.selector)
        types = f" -> {', '.join(self.types(switch.results))}" if switch.results else ""
        self.line(f"{self.define(switch.results)}scf.index_switch {selector}{types}")
        for number, branch in enumerate(switch.branches):
            with self.region("default" if branch is switch.branches[-1] else f"case {number}"):
                self.block(branch)

    def _routine(self, routine: Routine) -> None:
        operands = routine.inputs + (routine.results if self.on_buffers else routine.targets)
        results = () if self.on_buffers else routine.results
        signature = f"({', '.join(self.types(operands))}) -> ({', '.join(self.types(results))})"
        settings = ", ".join(f"{key} = {_setting(x)}" for key, x in routine.settings().items())
        attributes = (
            f'hlox.routine = "{routine.name}", hlox.inputs = {len(routine.inputs)}, '
            f"hlox.settings = {{{settings}}}, hlox.source = {labels_text(routine.source)}"
        )
        if routine.function:
            attributes += f", hlox.function = {self.module.scalar_function(routine.function)}"
        call = f"{self.module.routine(routine.name, signature)}({', '.join(self.names(operands))})"
        tail = f"{signature} {location_text(routine.source)}"
        self.line(f"{self.define(results)}func.call {call} {{{attributes}}} : {tail}")

    def _nest(self, nest: Nest) -> None:
        outs, out_types = zip(*(self._output(nest, result) for result in nest.results), strict=True)
        if nest.inits:
            outs = tuple(map(self._fill, nest.inits, outs, out_types))
        loops = index.loop_variables(nest.sizes)
        direct = [load for load in index.loads(nest.values) if _is_projection(load)]
        ins = [(self.arrays[load.array], self.array_type(load.array)) for load in direct]
        maps = [
            [at.name if isinstance(at, Variable) else "0" for at in load.args] for load in direct
        ]
        axes = [f"d{axis}" for axis in range(len(loops))]
        parallel = len(nest.parallel_sizes)
        arguments = [(self.fresh(), load.type) for load in direct]
        if not set(axes[parallel:]) <= {axis for used in maps for axis in used}:
            # linalg takes each loop's size from an operand, so this one is there for its shape.
            type = self.array_type(Array("i8", nest.sizes[parallel:]))
            ins.append((self.op(f"ub.poison : {type}"), type))
            maps.append(axes[parallel:])
            arguments.append((self.fresh(), "i8"))
        maps += [axes[:parallel]] * len(outs)
        partials = [self.fresh() for _ in outs]
        types = [result.type for result in nest.results]
        arguments += zip(partials, types, strict=True)

        results, assignment = self.results(0 if self.on_buffers else len(outs))
        kinds = ['"parallel"'] * parallel + ['"reduction"'] * nest.reduced
        affine = (f"affine_map<({', '.join(axes)}) -> ({', '.join(used)})>" for used in maps)
        head = (
            f"{assignment}linalg.generic {{indexing_maps = [{', '.join(affine)}], "
            f"iterator_types = [{', '.join(kinds)}]}} {_operands('ins', ins)} "
            f"{_operands('outs', list(zip(outs, out_types, strict=True)))} "
            f"attrs = {{hlox.source = {labels_text(nest.source)}}}"
        )
        arrow = f"-> ({', '.join(out_types)})" if results else ""
        with self.region(head, f"{arrow} {location_text(nest.source)}"):
            self.line(f"^body({', '.join(f'{name}: {type}' for name, type in arguments)}):")
            self.values.update(zip(direct, (name for name, _ in arguments), strict=False))
            for expr in post_order(nest.values, self.values.__contains__):
                if expr.op == "var":
                    self.values[expr] = self.op(f"linalg.index {loops.index(expr)} : index")
            names = [self.value(value) for value in nest.values]
            if nest.combiner:
                operands = ", ".join(partials + names)
                names, assignment = self.results(len(names))
                self.line(
                    f"{assignment}func.call {self.module.scalar_function(nest.combiner)}"
                    f"({operands}) : ({', '.join(types * 2)}) -> ({', '.join(types)})"
                )
            self.terminator("linalg.yield", names, types)
        if results and nest.into:
            whole = self.array_type(nest.into.target)
            text = f"{results[0]} into {self._slice(nest)} : {out_types[0]} into {whole}"
            results = [self.op(f"tensor.insert_slice {text}")]
        self.arrays.update(zip(nest.results, results, strict=False))

    def _slice(self, nest: Nest) -> str:
        assert nest.into
        offsets = ", ".join(map(self.value, nest.into.offsets))
        sizes, strides = list(nest.parallel_sizes), list(nest.into.strides)
        return f"{self.arrays[nest.into.target]}[{offsets}] {sizes} {strides}"

    def _output(self, nest: Nest, result: Array) -> tuple[str, str]:
        sizes, into = nest.parallel_sizes, nest.into
        whole = self.array_type(result)
        if self.on_buffers:
            strides = list(into.strides if into else index.row_major_strides(sizes))
            offset = self.value(into.offsets[0] if into else 0)
            type = shaped("memref", sizes, f"{result.type}, strided<{strides}, offset: ?>")
            view = f"offset: [{offset}], sizes: {list(sizes)}, strides: {strides}"
            text = f"memref.reinterpret_cast {self.arrays[result]} to {view} : {whole} to {type}"
            return self.op(text), type
        type = shaped("tensor", sizes, result.type)
        if into:
            return self.op(f"tensor.extract_slice {self._slice(nest)} : {whole} to {type}"), type
        return self.op(f"tensor.empty() : {type}"), type

    def _fill(self, init: Expr, out: str, type: str) -> str:
        text = f"linalg.fill ins({self.value(init)} : {init.type}) outs({out} : {type})"
        if not self.on_buffers:
            return self.op(f"{text} -> {type}")
        self.line(text)
        return out


def _setting(value: object) -> str:
    return quoted(value) if isinstance(value, str) else json.dumps(value)


def _is_projection(load: Load) -> bool:
    """Whether each axis is walked whole by a loop, so that an indexing map says it all."""
    pairs = zip(load.args, load.array.dims, strict=True)
    return bool(load.vars) and all(
        (at.op == "var" or size == 1) and index.extent(at) == size for at, size in pairs
    )


def _operands(keyword: str, operands: Sequence[tuple[str, str]]) -> str:
    if not operands:
        return ""
    names, types = zip(*operands, strict=True)
    return f"{keyword}({', '.join(names)} : {', '.join(types)})"
