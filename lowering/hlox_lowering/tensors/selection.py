"""A few elements of a sorted array, as a median takes, found without sorting it."""

from collections import defaultdict
from collections.abc import Sequence

from hlox_dialect import traits
from hlox_dialect.graph import Node
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.structured.program import Select
from hlox_lowering.tensors import elements
from hlox_lowering.tensors.context import Context, copied
from hlox_lowering.tensors.elements import At, Read
from hlox_lowering.tensors.routines import keys_of, sort_key

#: Shorter rows are sorted as quickly.
_SHORTEST_ROW = 128
#: One selection takes about as long as so many of the log(n)^2 layers of a sorting network.
_LAYERS_PER_SELECTION = 12
#: A selection has one thread. So many threads for each sort a long row sooner.
_LONG_ROW, _THREADS_PER_SELECTION = 1 << 17, 16


def _sort_behind(x: Node) -> tuple[Node, int]:
    """The op that makes the array, and which of its results that is."""
    return (x.operands[0], x.attrs["index"]) if x.op == "get_tuple_element" else (x, 0)


def selections(nodes: Sequence[Node], options: Options) -> set[Node]:
    """The slices and gathers of those sorts of which nothing else is read. The root is last."""
    readers: defaultdict[Node, list[Node | None]] = defaultdict(list)
    for node in nodes if options.tuned else ():
        for position, x in enumerate(node.operands):
            if (sort := _sort_behind(x)[0]).op == "sort" and _sort_behind(node)[0] is not sort:
                readers[sort].append(node if node.has(traits.EXTRACTS) and not position else None)
    found: set[Node] = set()
    for sort, all_readers in readers.items():
        parts, shape = [node for node in all_readers if node], sort.operands[0].shape
        length = shape.dims[sort.attrs["dimension"]]
        count = sum(node.shape.size for node in parts)
        if length >= _LONG_ROW and options.threads >= _THREADS_PER_SELECTION * count:
            continue
        cost = _LAYERS_PER_SELECTION * length * count
        is_quicker = (
            _SHORTEST_ROW <= length < 2**31 and cost <= shape.size * length.bit_length() ** 2
        )
        if is_quicker and shape.size and len(parts) == len(all_readers) and sort_key(sort):
            found.update(node for node in parts if node.shape.size)
    return found


def select_from_sorted(context: Context, node: Node) -> None:
    sort, which = _sort_behind(node.operands[0])
    x, axis, dims = sort.operands[which], sort.attrs["dimension"], node.shape.dims

    def place(at: At) -> list[Expr]:
        element = elements.element(node, at).value
        assert isinstance(element, Read)
        return list(element.args)

    def row(at: At) -> Expr:
        others = [n for n in range(x.shape.rank) if n != axis]
        found = index.flatten([place(at)[n] for n in others], [x.shape.dims[n] for n in others])
        return index.as_integer(found)

    def selected(at: At) -> Expr:
        source = place(at)
        source[axis] = index.clamp(positions.at(*at), x.shape.dims[axis] - 1)
        return copied(x, source)

    keys, rows = keys_of(context, sort), context.generate(dims, row)
    ranks = context.generate(dims, lambda at: index.as_integer(place(at)[axis], "i32"))
    positions = Array("i32", dims)
    context.emit(Select((keys, rows, ranks), (positions,), length=keys.dims[-1]))
    context.generate(dims, selected, context.array(node))
