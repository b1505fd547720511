"""MLIR to programs: the inverse of the printer, but that every array comes back flat."""

import functools
import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from mlir import ir

from hlox_dialect.errors import Unimplemented
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.passes import Unit
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Compare, Expr, constant, from_bits, value_of
from hlox_lowering.scalar.pool import memoized
from hlox_lowering.structured.locations import read_sources
from hlox_lowering.structured.program import (
    ROUTINES,
    Array,
    Block,
    Constant,
    Empty,
    Insertion,
    Nest,
    Program,
    ScalarFunction,
    Statement,
    Switch,
    While,
    scalar_arguments,
)
from hlox_lowering.structured.regions import operations_in
from hlox_lowering.structured.standalone import ModuleResources

_PREDICATES = {
    "arith.cmpi": ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"),
    "arith.cmpf": (
        *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
        *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
    ),
}


def load_programs(unit: Unit, *, on_buffers: bool) -> list[Program]:
    """The unit's public functions."""
    if on_buffers and unit.stage == "bufferize" and not unit.is_pristine:
        from hlox_lowering.structured.buffer_form import check_buffer_form

        check_buffer_form(unit.module, unit.filename)
    reader = _Reader(unit, on_buffers)
    public = [op for op in reader.symbols.values() if "sym_visibility" not in op.attributes]
    try:
        return [reader.program(op) for op in public if op.name == "func.func"]
    except (AssertionError, KeyError, IndexError, AttributeError, TypeError, ValueError) as error:
        earlier = "bufferize" if on_buffers else "lower-to-linalg"
        raise Unimplemented(f"this pass reads only the form that --{earlier} writes") from error


@dataclass(frozen=True)
class _Output:
    """An `outs` operand: part of an array, perhaps filled with a reduction's start."""

    array: Array
    into: Insertion | None = None
    init: Expr | None = None


@memoized
def _array_type(type: Any) -> tuple[str, Dims]:
    return str(type.element_type), tuple(type.shape)


def _dims_of(value: ir.Value) -> Dims:
    return _array_type(value.type)[1]


_spelling = memoized(str)


@memoized
def _scalar_constant(attribute: Any) -> Expr:
    if attribute.value != attribute.value:  # Only the text holds a NaN's payload.
        return from_bits(int(str(attribute).split()[0], 16), str(attribute.type))
    return constant(
        attribute.value, "i1" if isinstance(attribute, ir.BoolAttr) else str(attribute.type)
    )


@memoized
def _map_results(maps: Any) -> list[list[str]]:
    return [re.findall(r"\w+", str(affine).partition("->")[2]) for affine in maps]


@memoized
def _dims(attribute: Any) -> Dims:
    return tuple(ir.DenseI64ArrayAttr(attribute))


@functools.cache
def _handler(name: str) -> Any:
    return getattr(_Reader, "_" + name.replace(".", "_"), None)


class _Reader:
    def __init__(self, unit: Unit, on_buffers: bool) -> None:
        self.external, self.resources = unit.constants, ModuleResources(unit.module)
        self.on_buffers = on_buffers
        ops = (op.operation for op in unit.module.body)
        self.symbols = {op.attributes["sym_name"].value: op for op in ops}
        self.meaning: dict[ir.Value, Any] = {}
        self.functions: dict[str, ScalarFunction] = {}
        self.statements: list[Statement] = []
        self.loops: tuple[Expr, ...] = ()

    def array(self, value: ir.Value) -> Array:
        type, dims = _array_type(value.type)
        return Array(type, (math.prod(dims),))

    def declare(self, values: Any) -> tuple[Array, ...]:
        return self.bind(values, tuple(map(self.array, values)))

    def bind(self, values: Any, meanings: tuple[Any, ...]) -> tuple[Any, ...]:
        self.meaning.update(zip(values, meanings, strict=True))
        return meanings

    def program(self, op: ir.Operation) -> Program:
        block = op.regions[0].blocks[0]
        expected = ir.MemRefType if self.on_buffers else ir.RankedTensorType
        if not all(isinstance(argument.type, expected) for argument in block.arguments):
            raise TypeError("the function is at another stage")
        parameters = self.declare(block.arguments)
        return Program(
            op.attributes["sym_name"].value,
            parameters,
            self.block(*operations_in(op)),
            self.on_buffers,
            op.attributes["hlox.results"].value if self.on_buffers else 0,
        )

    def function(self, symbol: Any) -> ScalarFunction:
        if symbol.value not in self.functions:
            block = self.symbols[symbol.value].regions[0].blocks[0]
            arguments = scalar_arguments([str(argument.type) for argument in block.arguments])
            self.bind(block.arguments, arguments)
            results: Any = self.block(*operations_in(self.symbols[symbol.value])).yields
            self.functions[symbol.value] = ScalarFunction(arguments, results)
        return self.functions[symbol.value]

    def block(self, operations: list[ir.Operation]) -> Block:
        outer, self.statements = self.statements, []
        *ops, terminator = operations
        meaning = self.meaning
        for op in ops:
            name, args = op.name, [meaning[operand] for operand in op.operands]
            handler = _handler(name)
            found = handler(self, op, *args) if handler else self.scalar(op, name, args)
            if isinstance(found, Constant | Empty):
                self.statements.append(found)
                found = found.result
            if found is not None:
                meaning[op.result] = found
        statements, self.statements = self.statements, outer
        return Block(statements, tuple(meaning[operand] for operand in terminator.operands))

    def scalar(self, op: ir.Operation, name: str, args: list[Expr]) -> Expr:
        type = _spelling(op.result.type)
        if type == "index":
            return self.index(op, name, args)
        if name in _PREDICATES:
            predicate = _PREDICATES[name][op.attributes["predicate"].value]
            return Compare.make(name, type, tuple(args), predicate)
        return Expr.make(name, type, tuple(args))

    def index(self, op: ir.Operation, name: str, args: list[Expr]) -> Expr:
        match name:
            case "arith.addi":
                return index.add(*args)
            case "arith.muli":
                return index.scale(args[0], value_of(args[1]))
            case "arith.divui" | "arith.remui":
                return index.divide(args[0], value_of(args[1]))[name == "arith.remui"]
            case "arith.index_cast" | "arith.maxsi":
                return args[0]  # The first steps of a clamp, which the minimum completes.
            case "arith.index_castui":
                return index.proven(args[0], op.attributes["hlox.greatest"].value)
            case "arith.minsi":
                kind = "within" if "hlox.within" in op.attributes else "clamp"
                return index.clamp(args[0], value_of(args[1]), kind)
        raise ValueError(f"{name} on an index")

    def _arith_constant(self, op: ir.Operation) -> Expr | Constant:
        attribute = op.attributes["value"]
        if isinstance(attribute, ir.DenseElementsAttr):
            return Constant(self.array(op.result), np.array(attribute).reshape(-1))
        return _scalar_constant(attribute)

    def _memref_get_global(self, op: ir.Operation) -> Constant:
        symbol = op.attributes["name"].value
        attributes = self.symbols[symbol].attributes
        array = self.array(op.result)
        if symbol in self.external:
            return Constant(array, self.external[symbol].reshape(-1))
        if "initial_value" not in attributes:
            raise Unimplemented(f"@{symbol} is only declared; hlox needs its value")
        if not isinstance(value := attributes["initial_value"], ir.DenseElementsAttr):
            shape = Shape.array(array.type.replace("i", "s"), _dims_of(op.result))
            return Constant(array, self.resources.read(value, shape).reshape(-1))
        return Constant(array, np.array(value).reshape(-1))

    def _bufferization_to_tensor(self, op: ir.Operation, array: Array) -> Array:
        return array

    def _tensor_empty(self, op: ir.Operation) -> Empty:
        return Empty(self.array(op.result))

    _memref_alloc = _tensor_empty

    def _ub_poison(self, op: ir.Operation) -> Array:
        return self.array(op.result)

    def _tensor_extract(self, op: ir.Operation, array: Array, *indices: Expr) -> Expr:
        return array.at(index.flatten(indices, _dims_of(op.operands[0])))

    _memref_load = _tensor_extract

    def _linalg_index(self, op: ir.Operation) -> Expr:
        return self.loops[op.attributes["dim"].value]

    def _tensor_extract_slice(self, op: ir.Operation, array: Array, *offsets: Expr) -> _Output:
        offsets = offsets or tuple(map(index.as_index, _dims(op.attributes["static_offsets"])))
        dims, strides = _dims_of(op.operands[0]), _dims(op.attributes["static_strides"])
        if not self.on_buffers:
            strides = tuple(map(int.__mul__, strides, index.row_major_strides(dims)))
        return _Output(array, Insertion(array, (index.flatten(offsets, dims),), strides))

    _memref_reinterpret_cast = _tensor_extract_slice

    def _tensor_insert_slice(self, op: ir.Operation, result: Array, *_: object) -> Array:
        return result

    def _linalg_fill(self, op: ir.Operation, init: Expr, out: Array | _Output) -> None:
        filled = replace(out, init=init) if isinstance(out, _Output) else _Output(out, None, init)
        self.meaning[op.operands[1] if self.on_buffers else op.result] = filled

    def _linalg_generic(self, op: ir.Operation, *args: Any) -> None:
        maps = _map_results(op.attributes["indexing_maps"])
        sizes: dict[str, int] = {}
        shapes = list(map(_dims_of, op.operands))
        for shape, axes in zip(shapes, maps, strict=True):
            sizes.update(zip(axes, shape, strict=True))
        kinds = _spelling(op.attributes["iterator_types"])
        dims = tuple(sizes[f"d{axis}"] for axis in range(kinds.count("<")))
        self.loops = index.loop_variables(dims)
        count = op.attributes["operandSegmentSizes"][0]
        outs = [out if isinstance(out, _Output) else _Output(out) for out in args[count:]]
        places = {"0": index.as_index(0)} | {f"d{n}": var for n, var in enumerate(self.loops)}
        elements = [
            array.at(index.flatten([places[axis] for axis in axes], shape))
            for array, axes, shape in zip(args[:count], maps, shapes, strict=False)
        ]
        body = op.regions[0].blocks[0]
        self.bind(body.arguments, (*elements, *outs))
        values: Any = self.block(*operations_in(op)).yields
        combiner = None
        if isinstance(values[0], tuple):
            combiner, values = values[0]
        results = tuple(out.array if self.on_buffers else replace(out.array) for out in outs)
        inits = tuple(out.init for out in outs if out.init)
        reduced, source = kinds.count("reduction"), read_sources(op)
        nest = Nest(dims, values, results, outs[0].into, reduced, inits, combiner, source)
        if not self.on_buffers and (same := _reshaped(nest)):
            results = (same,)
        else:
            self.statements.append(nest)
        self.meaning.update(zip(op.results, results, strict=False))

    def _func_call(self, op: ir.Operation, *args: Any) -> None:
        attributes = op.attributes
        if "hlox.routine" not in attributes:
            fold = self.function(attributes["callee"]), args[len(args) // 2 :]
            self.bind(op.results, (fold,) * len(op.results))
            return
        count = attributes["hlox.inputs"].value
        routine = ROUTINES[attributes["hlox.routine"].value](
            args[:count],
            args[count:] if self.on_buffers else self.declare(op.results),
            self.function(attributes["hlox.function"]) if "hlox.function" in attributes else None,
            () if self.on_buffers else args[count:],
            read_sources(op),
            **{x.name: _setting(x.attr) for x in _entries(attributes["hlox.settings"])},
        )
        self.statements.append(routine)

    def _scf_while(self, op: ir.Operation, *inits: Array) -> None:
        before, after = (region.blocks[0] for region in op.regions)
        arguments = self.bind(after.arguments, self.declare(before.arguments))
        test, body = map(self.block, operations_in(op))
        condition: Any = test.yields[0]
        results = self.declare(op.results)
        keys = "hlox.trips", "hlox.most_trips"
        trips = (op.attributes[key].value if key in op.attributes else None for key in keys)
        self.statements.append(
            While(Block(test.statements), condition, body, inits, arguments, results, *trips)
        )

    def _scf_index_switch(self, op: ir.Operation, selector: Expr) -> None:
        default, *cases = map(self.block, operations_in(op))
        self.statements.append(Switch(selector, (*cases, default), self.declare(op.results)))


def _reshaped(nest: Nest) -> Array | None:
    """The array that the nest only copies. On flat tensors that is no work at all."""
    first, *others = nest.values
    if not isinstance(first, Load) or others or nest.into or nest.combiner:
        return None
    is_same = first.array.size == nest.results[0].size and first.position is nest.written
    return first.array if is_same else None


def _entries(dictionary: ir.DictAttr) -> list[ir.NamedAttribute]:
    return [dictionary[position] for position in range(len(dictionary))]


def _setting(attribute: Any) -> Any:
    if isinstance(attribute, ir.StringAttr):
        return attribute.value_bytes.decode(errors="surrogateescape")
    is_list = isinstance(attribute, ir.ArrayAttr)
    return tuple(x.value for x in attribute) if is_list else attribute.value
