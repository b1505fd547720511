"""What a piece of a module holds, uses and may write."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from mlir import ir
from mlir.dialects import linalg

#: Ops whose first result is another view of the memref that they take.
_VIEWS = frozenset(
    f"memref.{name}"
    for name in """assume_alignment cast collapse_shape expand_shape extract_strided_metadata
    memory_space_cast reinterpret_cast reshape subview transpose view""".split()  # noqa: SIM905
)
_READERS = (
    "memref.load", "memref.dim", "memref.rank", "memref.dealloc", "memref.prefetch",
    "bufferization.to_tensor", "bufferization.clone", "vector.load", "vector.maskedload",
    "vector.gather", "vector.expandload", "vector.transfer_read",
)  # fmt: skip
#: Their second operand is all that they write.
TWO_SIDED = ("memref.copy", "linalg.softmax", "linalg.pack", "linalg.unpack")


def nested_ops(op: ir.Operation) -> Iterator[ir.Operation]:
    """The op and all those in its regions."""
    stack = [op]
    while stack:
        yield (op := stack.pop())
        inner = [view.operation for region in op.regions for block in region for view in block]
        stack += reversed(inner)


def free_values(run: Sequence[ir.Operation]) -> list[ir.Value]:
    """What these ops, or any inside them, use but do not define."""
    used: dict[ir.Value, None] = {}
    defined: set[ir.Value] = set()
    for op in (inner for outer in run for inner in nested_ops(outer)):
        used.update(dict.fromkeys(op.operands))
        defined.update(op.results)
        defined.update(x for region in op.regions for block in region for x in block.arguments)
    return [value for value in used if value not in defined]


def reached_ops(
    run: Sequence[ir.Operation], symbols: Mapping[str, ir.Operation]
) -> Iterator[ir.Operation]:
    """Those of `nested_ops`, and those of all the functions that they call."""
    stack, called = list(run), set()
    while stack:
        for op in nested_ops(stack.pop()):
            yield op
            if op.name == "func.call" and (name := op.attributes["callee"].value) not in called:
                called.add(name)
                stack.append(symbols[name])


def output_count(op: ir.Operation) -> int:
    """Of a structured op. Its outputs are its last operands."""
    body = op.regions[0].blocks[0].operations
    return len(body[len(body) - 1].operands)


def may_be_written(
    memref: ir.Value,
    symbols: Mapping[str, ir.Operation],
    by: Collection[ir.Operation] | None = None,
) -> bool:
    """Unless every use, or each of those in `by`, is known only to read it."""
    uses = [use for use in memref.uses if by is None or use.owner.operation in by]
    followed: set[ir.Value] = set()
    while uses:
        use = uses.pop()
        op, number = use.owner.operation, use.operand_number
        if op.name == "func.call":
            blocks = symbols[op.attributes["callee"].value].regions[0].blocks
            # The only functions that may be left without a body print.
            aliases = [blocks[0].arguments[number]] if len(blocks) else []
        elif op.name in _VIEWS:
            aliases = [op.results[0]]
        elif _writes(op, number):
            return True
        else:
            aliases = []
        uses += [use for alias in aliases if alias not in followed for use in alias.uses]
        followed.update(aliases)
    return False


def _writes(op: ir.Operation, number: int) -> bool:
    if op.name in TWO_SIDED:
        return number == 1
    if linalg.get_indexing_maps(op) is not None:
        return number >= len(op.operands) - output_count(op)
    return op.name not in _READERS
