"""`vector.print`, and the functions that a module for mlir-runner only declares."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from mlir import ir

from hlox_dialect import ops, runner
from hlox_dialect.element_types import F64, PRED, S64, U8, U64
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import known_array
from hlox_lowering.graph.tensor import Tensor, constant, stack, where
from hlox_lowering.linalg_import.elements import described
from hlox_lowering.linalg_import.importer import Importer, Space
from hlox_lowering.linalg_import.indexing import read_at
from hlox_lowering.linalg_import.memory import View, row_major_strides
from hlox_lowering.linalg_import.rules import Unschedulable, imports
from hlox_lowering.linalg_import.slices import as_index

_MEMREF_PRINTER = re.compile(r"printMemref(Shape)?(\dd)?(?:B?F16|[FIC]32|[FIC]64|I8|I16|Ind)")
_CLOCKS = {"rtclock": F64, "nanoTime": S64}
#: By the name in `#vector.punctuation<...>`.
_PUNCTUATION = {
    **{name.removeprefix("print").lower(): text for name, text in runner.PUNCTUATION.items()},
    "no_punctuation": "",
}


def is_supplied(name: str) -> bool:
    """Whether mlir-runner's libraries have a function of this name, and hlox has it too."""
    others = (*_CLOCKS, *runner.PUNCTUATION, *runner.NUMBERS, "printFlops")
    return name in others or bool(_MEMREF_PRINTER.fullmatch(name))


def prints(op: ir.Operation) -> bool:
    is_call = op.name == "func.call" and is_supplied(op.attributes["callee"].value)
    return is_call or op.name == "vector.print"


def call_runner(
    importer: Importer, target: str, *operands: Tensor, shape: Shape | None = None
) -> Node:
    if importer.space:
        raise Unschedulable("prints for each element")
    call = ops.custom_call(
        *(x.node for x in operands),
        target=target,
        shape=shape or Shape.tuple_of(()),
        kind="registered",
        has_side_effect=True,
    )
    return importer.effect(call)


def _print(importer: Importer, name: str, *operands: Tensor) -> list[Tensor]:
    call_runner(importer, runner.PREFIX + name, *operands)
    return []


def _print_text(importer: Importer, text: bytes) -> list[Tensor]:
    return _print(importer, "printString", constant(np.frombuffer(text, "u1"), U8)) if text else []


def call_supplied(
    importer: Importer, op: ir.Operation, name: str, operands: Sequence[Tensor | View]
) -> list[Tensor]:
    count = int(name not in (*_CLOCKS, *runner.PUNCTUATION))
    results = [importer.type(result) for result in op.results]
    if (len(operands), results) != (count, [_CLOCKS[name]] if name in _CLOCKS else []):
        raise InvalidArgument(f"@{name} has another type in mlir-runner's libraries")
    if name in _CLOCKS:
        _finish_work(importer, op)
        return [
            Tensor(call_runner(importer, runner.PREFIX + name, shape=Shape.array(_CLOCKS[name])))
        ]
    if name in runner.PUNCTUATION:
        return _print_text(importer, runner.PUNCTUATION[name].encode())
    (x,) = operands
    value = importer.read(x)
    if kind := _MEMREF_PRINTER.fullmatch(name):
        layout = (x.offset, *x.strides) if isinstance(x, View) else (0, *row_major_strides(x.shape))
        printer = f"printMemref{kind[1] or ('Ranked' if kind[2] else '')}"
        value = value.astype(U64) if name.endswith("Ind") else value
        return _print(importer, printer, value, stack([as_index(n) for n in layout], 0))
    if name == "printFlops":
        return _print(importer, name, value)
    return _print(importer, "printVector", value.astype(U64) if name == "printU64" else value)


def _finish_work(importer: Importer, clock: ir.Operation) -> None:
    """Has all that comes before a clock computed by then, so that it is what the clock times."""
    block = [view.operation for view in clock.block]
    earlier = set(block[: block.index(clock)])
    made = (x for op in block if op in earlier for x in op.results if x in importer.meanings)
    needed = [
        x for x in made if {use.owner.operation for use in x.uses} - earlier or not any(x.uses)
    ]
    arrays = [x for x in map(importer.meaning, needed) if isinstance(x, Tensor)]
    arrays = [x for x in (*arrays, *importer.contents.values()) if known_array(x.node) is None]
    call_runner(importer, runner.WAIT, *(x for x in arrays if x.rank and x.shape == x.dims))


@imports("vector.print")
def _vector_print(importer: Importer, op: ir.Operation, *xs: Tensor) -> list[Tensor]:
    for x in xs:
        type = op.operands[0].type
        is_index = isinstance(getattr(type, "element_type", type), ir.IndexType)
        x = x.reshape(1) if isinstance(type, ir.VectorType) and not x.rank else x
        _print(importer, "printVector", x.astype(U64) if is_index else x)
    if "stringLiteral" in op.attributes:
        return _print_text(importer, op.attributes["stringLiteral"].value_bytes)
    name = str(op.attributes["punctuation"]).partition("<")[2].removesuffix(">")
    return _print_text(importer, _PUNCTUATION[name].encode())


@imports("vector.transfer_read", memrefs=True)
def _transfer_read(
    importer: Importer, op: ir.Operation, source: Tensor | View, *rest: Tensor
) -> Tensor:
    """The importer takes on a vector only if it is read to be printed."""
    x, sizes = importer.read(source), importer.sizes(op.result, ())
    *indices, filler = rest[: x.rank + 1]
    if len(rest) > x.rank + 1:
        raise Unschedulable("has a mask")
    space, is_inside = Space.of(sizes), constant(True, PRED)
    for lane, expr in enumerate(op.attributes["permutation_map"].value.results):
        if isinstance(expr, ir.AffineDimExpr):
            axis = expr.position
            indices[axis] = described(
                indices[axis] + space.indices[lane],
                "arith.addi",
                (indices[axis], space.indices[lane]),
            )
            is_inside = is_inside & (indices[axis] < x.shape[axis])
    found = read_at(x, indices, replace(space, mask=is_inside))
    return where(is_inside, found, filler).broadcast(sizes)
