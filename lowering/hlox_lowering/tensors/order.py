"""Drops dead statements, and orders the rest so that updates can happen in place."""

import bisect
import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from hlox_lowering.scalar import index
from hlox_lowering.structured.program import (
    Array,
    Block,
    Fence,
    Nest,
    Statement,
    Switch,
    While,
    blocks_of,
    defined,
    has_effects,
    read,
    updated,
)

#: How many statements may move to let one reader go before an update. It keeps this linear.
_LONGEST_MOVE = 64
#: To copy fewer bytes than this costs less than to part statements that could share a pass.
SMALLEST_SPARED_COPY = 1 << 14

#: For a result, the arrays whose memory it takes over.
Takeovers = Mapping[Array, Sequence[Array]]


def with_results_early(block: Block) -> Block:
    """Moves each product that only makes a result up to the first product that it can precede.

    Its operands can then die sooner: in a gradient, each layer's activations do.
    """
    statements = block.statements
    inputs = [{*read(statement), *updated(statement)} for statement in statements]
    made = {array: n for n, statement in enumerate(statements) for array in defined(statement)}
    readers = Counter(made[array] for arrays in inputs for array in arrays if array in made)
    products = [n for n, statement in enumerate(statements) if is_product(statement)]
    ranks = {position: (position, 1) for position in range(len(statements))}
    for last in (position for position in ranks if not readers[position]):
        chain = [last]
        while len(producers := [made[x] for x in inputs[chain[-1]] if x in made]) == 1:
            if is_product(statements[chain[-1]]) or readers[producers[0]] > 1:
                break
            chain += producers
        is_free = not any(has_effects(statements[position]) for position in chain)
        if is_product(statements[chain[-1]]) and producers and is_free:
            ranks.update(
                dict.fromkeys(chain, (products[bisect.bisect(products, max(producers))], 0))
            )
    return Block([statements[n] for n in sorted(ranks, key=ranks.__getitem__)], block.yields)


def is_product(statement: Statement) -> bool:
    return (
        isinstance(statement, Nest)
        and statement.reduced > 0
        and statement.values[0].op == "arith.mulf"
    )


def _overwritten(statement: Statement, inputs: list[Array]) -> tuple[Array, ...]:
    """The inputs whose memory the statement could take over, if nothing read them later."""
    if isinstance(statement, Switch):
        kinds = {(result.type, result.dims) for result in statement.results}
        return tuple(dict.fromkeys(x for x in inputs if (x.type, x.dims) in kinds))
    return updated(statement)


def _carried(statement: Statement, block: Block) -> Takeovers:
    if isinstance(statement, While) and block is statement.body:
        return {new: [old] for new, old in zip(block.yields, statement.arguments, strict=True)}
    return {}


def with_each_update(block: Block, donated: Mapping[Array, Array]) -> Takeovers:
    """Where a chain of maps makes a result from its argument, each link takes over the last."""
    maps = {
        statement.results[0]: read(statement)
        for statement in block.statements
        if isinstance(statement, Nest) and not (statement.reduced or statement.into)
    }
    found = {result: [old] for result, old in donated.items()}
    for result, old in donated.items():
        chain = [result]
        while chain[-1] in maps and old not in maps[chain[-1]]:
            alike = (x for x in maps[chain[-1]] if (x.type, x.size) == (old.type, old.size))
            chain.append(next((x for x in alike if x in maps and x not in donated), old))
        for link, before in itertools.pairwise([*chain, old] if chain[-1] in maps else []):
            found.setdefault(link, []).append(before)
    return found


def put_in_order(block: Block, takeovers: Takeovers, also_needed: tuple[Array, ...] = ()) -> Block:
    needed = {*block.yields, *also_needed}
    inputs: dict[Statement, list[Array]] = {}
    effects = set(filter(has_effects, block.statements))
    for statement in reversed(block.statements):
        if needed.isdisjoint(defined(statement)) and statement not in effects:
            continue
        for inner in blocks_of(statement):
            tested = index.loads([statement.condition]) if isinstance(statement, While) else []
            put_in_order(inner, _carried(statement, inner), tuple(load.array for load in tested))
        inputs[statement] = [*read(statement), *updated(statement)]
        needed.update(inputs[statement])

    live = list(reversed(inputs))
    producers = {array: statement for statement in live for array in defined(statement)}
    readers: defaultdict[Array, list[Statement]] = defaultdict(list)
    for statement in live:
        for array in dict.fromkeys(inputs[statement]):
            readers[array].append(statement)
    position = {statement: number for number, statement in enumerate(live)}
    fences_passed = list(itertools.accumulate(isinstance(x, Fence) for x in live))
    placed: dict[Statement, None] = {}

    def place_before(update: Statement, reader: Statement, spared: Array) -> None:
        """Places `reader` and what it needs, unless that includes the update itself.

        They cross a fence only to spare a copy that is larger than what they make.
        """
        moved, stack = {reader}, [reader]
        while stack and update not in moved and len(moved) <= _LONGEST_MOVE:
            for array in inputs[stack.pop()]:
                producer = producers.get(array)
                if producer and producer not in placed and producer not in moved:
                    moved.add(producer)
                    stack.append(producer)
        if stack or update in moved or not effects.isdisjoint(moved):
            return
        crosses = fences_passed[position[reader]] > fences_passed[position[update]]
        if not crosses or sum(x.nbytes for s in moved for x in defined(s)) < spared.nbytes:
            placed.update(dict.fromkeys(sorted(moved, key=position.__getitem__)))

    for statement in live:
        replaced = [old for array in defined(statement) for old in takeovers.get(array, ())]
        targets = [array for array in replaced if array.nbytes >= SMALLEST_SPARED_COPY]
        targets += _overwritten(statement, inputs[statement])
        for target in targets if statement not in placed else ():
            for reader in readers[target][-_LONGEST_MOVE:]:
                if reader not in placed:
                    place_before(statement, reader, target)
        placed[statement] = None
    block.statements = list(placed)
    return block
