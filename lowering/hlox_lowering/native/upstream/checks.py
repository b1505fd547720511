"""Checks that keep code on memrefs inside its memory.

Each view must lie in the memref that it is taken from, and each access in its view. An op on
memrefs that has no check here, and is not known to need none, is refused.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

from mlir import ir
from mlir.dialects import arith, llvm, memref, vector

from hlox_dialect.errors import Unimplemented
from hlox_lowering.native.upstream.failures import Failures
from hlox_lowering.native.upstream.repairs import count_trips
from hlox_lowering.native.upstream.walking import all_ops, before, following

Check = Callable[[Failures, ir.Operation], None]
_CHECKS: dict[str, Check] = {}
#: They hand a memref on or describe it, and touch no element.
_HARMLESS = (
    "scf.", "cf.", "func.func", "func.call", "func.return", "arith.select", "memref.dealloc",
    "memref.rank", "memref.get_global", "memref.extract_", "memref.alloca", "memref.prefetch",
    "memref.transpose", "memref.memory_space_cast", "vector.type_cast",
)  # fmt: skip
_OUTSIDE = "an index is out of bounds"
_MISFIT = "the sizes of two arrays do not fit"
#: More elements than any machine holds, and few enough that their bytes can be counted.
_MOST_ELEMENTS = 1 << 48
_KINDS = arith.CmpIPredicate
_DYNAMIC = ir.ShapedType.get_dynamic_size()


def check_loops(module: ir.Module, failures: Failures) -> None:
    for op in all_ops(module):
        if op.name == "scf.for" and _known(step := op.operands[2]) != 1:
            with before(op):
                kind = _KINDS.ugt if "unsignedCmp" in op.attributes else _KINDS.sgt
                moves = arith.cmpi(kind, step, arith.constant(step.type, 0))
                is_empty = arith.xori(arith.cmpi(kind, op.operands[1], op.operands[0]), _all([]))
                failures.unless(arith.ori(moves, is_empty), op, "a loop's step is not positive")
            count_trips(op)


def check_addresses(module: ir.Module, failures: Failures) -> None:
    for op in all_ops(module):
        types = (x.type for x in (*op.operands, *op.results))
        has_memrefs = any(isinstance(x, ir.MemRefType | ir.UnrankedMemRefType) for x in types)
        if op.name in _CHECKS and has_memrefs:
            with before(op):
                _CHECKS[op.name](failures, op)
        elif op.name == "func.call_indirect" or (has_memrefs and not op.name.startswith(_HARMLESS)):
            raise Unimplemented(f"hlox cannot check the addresses of '{op.name}'")


def _checks(*names: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        _CHECKS.update(dict.fromkeys(names, check))
        return check

    return register


def _known(value: ir.Value) -> int | None:
    is_constant = isinstance(value, ir.OpResult) and value.owner.name == "arith.constant"
    return value.owner.attributes["value"].value if is_constant else None


def _integer(bits: int) -> ir.Type:
    return ir.IntegerType.get_signless(bits)


def _wide(x: ir.Value | int) -> ir.Value:
    """An index as an i128, in which products of two cannot wrap."""
    type = _integer(128)
    if isinstance(x, int):
        return arith.ConstantOp(type, ir.Attribute.parse(f"{x} : {type}")).result
    return arith.index_cast(type, x)


def _all(conditions: Sequence[ir.Value]) -> ir.Value:
    return reduce(arith.andi, conditions) if conditions else arith.constant(_integer(1), 1)


def _is_below(x: ir.Value, limit: ir.Value) -> ir.Value:
    """And not negative."""
    return arith.cmpi(_KINDS.ult, x, limit)


def _freeze_indices(op: ir.Operation) -> None:
    """An index that is poison, as after too long a shift, must be one number for all its uses."""
    for number, x in enumerate(op.operands):
        if isinstance(x.type, ir.IndexType) and _known(x) is None:
            frozen = llvm.freeze(arith.index_cast(_integer(64), x))
            op.operands[number] = arith.index_cast(x.type, frozen)


class _Layout(NamedTuple):
    """In elements, as i128s."""

    offset: ir.Value
    sizes: list[ir.Value]
    strides: list[ir.Value]

    @staticmethod
    def of(x: ir.Value) -> "_Layout":
        """What the type states counts, since the code will rely on that."""
        if not isinstance(x.type, ir.MemRefType):
            raise Unimplemented("hlox cannot check a view of a memref of unknown rank")
        strides, offset = x.type.get_strides_and_offset()
        found = list(memref.ExtractStridedMetadataOp(x).results)[1:]
        stated = (offset, *x.type.shape, *strides)
        values = [_wide(y if n == _DYNAMIC else n) for n, y in zip(stated, found, strict=True)]
        return _Layout(values[0], values[1 : 1 + x.type.rank], values[1 + x.type.rank :])

    def is_empty(self) -> ir.Value:
        is_full = _all([arith.cmpi(_KINDS.ne, size, _wide(0)) for size in self.sizes])
        return arith.xori(is_full, _all([]))

    def extent(self) -> tuple[ir.Value, ir.Value]:
        """The first position, and how many there are from it to the last."""
        low, count = self.offset, _wide(1)
        for size, stride in zip(self.sizes, self.strides, strict=True):
            span = arith.muli(arith.subi(size, _wide(1)), stride)
            low = arith.addi(low, arith.minsi(span, _wide(0)))
            count = arith.addi(count, arith.maxsi(span, arith.subi(_wide(0), span)))
        return low, arith.select(self.is_empty(), _wide(0), count)


def _lies_in(view: _Layout, low: ir.Value, count: ir.Value) -> ir.Value:
    first, own = view.extent()
    fits = [
        arith.cmpi(_KINDS.sge, first, low),
        arith.cmpi(_KINDS.sle, arith.addi(first, own), arith.addi(low, count)),
    ]
    natural = [_is_below(size, _wide(_MOST_ELEMENTS)) for size in view.sizes]
    return _all([*natural, arith.ori(view.is_empty(), _all(fits))])


@_checks("memref.load", "memref.store", "memref.atomic_rmw", "memref.generic_atomic_rmw")
def _access(failures: Failures, op: ir.Operation) -> None:
    _freeze_indices(op)
    x, index = op.opview.memref, ir.IndexType.get()
    sizes = (memref.dim(x, arith.constant(index, axis)) for axis in range(x.type.rank))
    if inside := list(map(_is_below, op.opview.indices, sizes)):
        failures.unless(_all(inside), op, _OUTSIDE)


@_checks("memref.dim")
def _axis(failures: Failures, op: ir.Operation) -> None:
    x, axis = op.operands
    if not isinstance(x.type, ir.MemRefType) or _known(axis) not in range(x.type.rank):
        failures.unless(_is_below(axis, memref.rank(x)), op, _OUTSIDE)


@_checks("memref.alloc")
def _allocation(failures: Failures, op: ir.Operation) -> None:
    meaning = "an array's size is negative, or more than memory holds"
    type = op.result.type
    if type.layout != ir.MemRefType.get(type.shape, type.element_type).layout:
        raise Unimplemented(f"hlox cannot check the allocation of a {type}")
    _freeze_indices(op)
    count, most = _wide(prod(n for n in type.shape if n != _DYNAMIC)), _wide(_MOST_ELEMENTS)
    fits = [_is_below(count, most)]
    for size in map(_wide, op.opview.dynamicSizes):
        count = arith.muli(count, size)
        fits += [_is_below(size, most), _is_below(count, most)]
    failures.unless(_all(fits), op, meaning)
    with ir.InsertionPoint(following(op)):
        address = memref.extract_aligned_pointer_as_index(op.result)
        failures.unless(arith.cmpi(_KINDS.ne, _wide(address), _wide(0)), op, meaning)


def _mixed(static: ir.Attribute, dynamic: Sequence[ir.Value]) -> list[ir.Value]:
    rest = iter(dynamic)
    return [_wide(next(rest) if number == _DYNAMIC else number) for number in static]


@_checks("memref.subview")
def _subview(failures: Failures, op: ir.Operation) -> None:
    _freeze_indices(op)
    view = op.opview
    offsets = _mixed(view.static_offsets, view.offsets)
    sizes = _mixed(view.static_sizes, view.sizes)
    strides = _mixed(view.static_strides, view.strides)
    limits, fits = _Layout.of(view.source).sizes, []
    for first, size, stride, limit in zip(offsets, sizes, strides, limits, strict=True):
        last = arith.addi(first, arith.muli(arith.subi(size, _wide(1)), stride))
        is_natural = arith.cmpi(_KINDS.sgt, size, _wide(0))
        inside = _all([is_natural, _is_below(first, limit), _is_below(last, limit)])
        fits.append(arith.ori(inside, arith.cmpi(_KINDS.eq, size, _wide(0))))
    failures.unless(_all(fits), op, _OUTSIDE)


@_checks("memref.cast")
def _cast(failures: Failures, op: ir.Operation) -> None:
    x, type = op.operands[0], op.result.type
    if not isinstance(type, ir.MemRefType):
        return
    if not isinstance(x.type, ir.MemRefType):
        failures.unless(arith.cmpi(_KINDS.eq, _wide(memref.rank(x)), _wide(type.rank)), op, _MISFIT)
        unknown = [_DYNAMIC] * type.rank
        layout = ir.StridedLayoutAttr.get(_DYNAMIC, unknown)
        x = memref.cast(ir.MemRefType.get(unknown, type.element_type, layout), x)
    found, (strides, offset) = _Layout.of(x), type.get_strides_and_offset()
    pairs = zip(
        (found.offset, *found.sizes, *found.strides), (offset, *type.shape, *strides), strict=True
    )
    fits = [arith.cmpi(_KINDS.eq, value, _wide(n)) for value, n in pairs if n != _DYNAMIC]
    failures.unless(_all(fits), op, _MISFIT)


@_checks("memref.expand_shape", "memref.collapse_shape", "memref.reshape")
def _reshape(failures: Failures, op: ir.Operation) -> None:
    source = _Layout.of(op.operands[0])
    with ir.InsertionPoint(following(op)):
        view = _Layout.of(op.result)
        counts = (reduce(arith.muli, x.sizes, _wide(1)) for x in (source, view))
        fits = [arith.cmpi(_KINDS.eq, *counts), _lies_in(view, *source.extent())]
        failures.unless(_all(fits), op, _MISFIT)


@_checks("memref.reinterpret_cast")
def _reinterpretation(failures: Failures, op: ir.Operation) -> None:
    """Its offset counts from the start of the allocation."""
    _freeze_indices(op)
    x = op.operands[0]
    if isinstance(x, ir.OpResult) and x.owner.name == "memref.extract_strided_metadata":
        x = x.owner.operands[0]
    end = arith.addi(*_Layout.of(x).extent())
    with ir.InsertionPoint(following(op)):
        failures.unless(_lies_in(_Layout.of(op.result), _wide(0), end), op, _OUTSIDE)


@_checks("memref.view")
def _view_of_bytes(failures: Failures, op: ir.Operation) -> None:
    _freeze_indices(op)
    element = op.result.type.element_type
    if not isinstance(element, ir.IntegerType | ir.FloatType | ir.IndexType):
        raise Unimplemented(f"hlox cannot check a view of bytes as {element}")
    itemsize = 1 << (max(getattr(element, "width", 64), 8) - 1).bit_length() - 3
    (size,), shift = _Layout.of(op.operands[0]).sizes, _wide(op.operands[1])
    room = arith.shrsi(arith.subi(size, shift), _wide(itemsize.bit_length() - 1))
    with ir.InsertionPoint(following(op)):
        fits = [
            arith.cmpi(_KINDS.ule, shift, size),
            _lies_in(_Layout.of(op.result), _wide(0), room),
        ]
        failures.unless(_all(fits), op, _OUTSIDE)


@_checks(
    *("vector.load", "vector.store", "vector.maskedload", "vector.maskedstore", "vector.gather"),
    *("vector.scatter", "vector.expandload", "vector.compressstore"),
    *("vector.transfer_read", "vector.transfer_write"),
)
def _lanes(failures: Failures, op: ir.Operation) -> None:
    """Lanes may run on into the next row, as they do on the machine, but not out of the memref."""
    _freeze_indices(op)
    view, i64, is_scattered = op.opview, _integer(64), op.name.endswith(("gather", "scatter"))
    type = (op.result if len(op.results) else view.valueToStore).type
    if type.scalable:
        raise Unimplemented(f"hlox cannot check '{op.name}' of a scalable vector")
    is_element = isinstance(view.base.type.element_type, ir.VectorType)
    length, layout = 1 if is_element else prod(type.shape), _Layout.of(view.base)
    lanes, flags = (ir.VectorType.get([length], each) for each in (i64, _integer(1)))

    def spread(x: ir.Value) -> ir.Value:
        return vector.broadcast(lanes, arith.trunci(i64, x))

    indices = list(map(_wide, view.offsets if is_scattered else view.indices))
    steps = arith.constant(lanes, ir.Attribute.parse(f"dense<{list(range(length))}> : {lanes}"))
    active = vector.broadcast(flags, _all([]))
    if (mask := getattr(view, "mask", None)) is not None:
        active = vector.shape_cast(flags, mask)
    if is_scattered:
        kind = view.indices.type.element_type
        steps = vector.shape_cast(ir.VectorType.get([length], kind), view.indices)
        widen = arith.index_cast if isinstance(kind, ir.IndexType) else arith.extsi
        steps = steps if kind == i64 else widen(lanes, steps)
    elif op.name in ("vector.expandload", "vector.compressstore"):
        count = vector.reduction(i64, "add", arith.extui(lanes, active))
        active = arith.cmpi(_KINDS.slt, steps, vector.broadcast(lanes, count))
    elif "in_bounds" in op.attributes and not all(x.value for x in view.in_bounds):
        room = spread(arith.subi(layout.sizes[-1], indices[-1]))
        active = arith.andi(active, arith.cmpi(_KINDS.slt, steps, room))
    low, count = layout.extent()
    start = reduce(arith.addi, map(arith.muli, indices, layout.strides), layout.offset)
    positions = arith.addi(spread(arith.subi(start, low)), steps)
    is_outside = arith.andi(active, arith.cmpi(_KINDS.uge, positions, spread(count)))
    failures.unless(
        arith.xori(vector.reduction(_integer(1), "or", is_outside), _all([])), op, _OUTSIDE
    )
