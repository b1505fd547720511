"""Lets a loop's buffers trade places, where its body would end by copying one into another.

A stencil cannot write over what it reads, so its result is copied back on every trip. Instead the
body is written two or three times, with the buffers in other roles. Its kernels are the same.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, cast
from hlox_lowering.structured.program import (
    Block,
    Constant,
    Empty,
    Nest,
    Statement,
    Switch,
    While,
    copy_of,
)

#: A smaller copy takes no time worth more code.
_SMALLEST_COPY = 4096
#: Each round plans the body again, and writes its small phases again.
_LONGEST_BODY, _FEWEST_TRIPS = 48, 6

Names = Mapping[Array, Array]


def with_rotation(loop: While) -> While:
    statements = loop.body.statements
    if (loop.most_trips or _FEWEST_TRIPS) < _FEWEST_TRIPS or len(statements) > _LONGEST_BODY:
        return loop
    if not all(isinstance(x, Nest | Empty | Constant) for x in statements + loop.test.statements):
        return loop
    copies = _last_copies(statements)
    sources: dict[Array, Array] = {}
    for copy in copies:
        source = index.loads(copy.values)[0].array
        sources[copy.results[0]] = sources.get(source, source)
    own = {x.result for x in statements if isinstance(x, Empty)}
    sources = {home: source for home, source in sources.items() if home not in own}
    if not sources or not (names := _permutation(sources, own)):
        return loop
    rounds, body = [names], [x for x in statements if x not in copies]
    ways_home: list[Sequence[Statement]] = [copies]
    if any(names[names[x]] is not x for x in names):
        rounds.append({x: names[names[x]] for x in names})
        moves = _moves({home: rounds[1][home] for home in sources})
        if moves is None or any(rounds[1][names[x]] is not x for x in names):
            return loop
        ways_home.append(moves)
    rest: list[Statement] = []
    for roles, way_home in zip(reversed(rounds), reversed(ways_home), strict=True):
        test, renamed = _renamed(loop.test.statements, roles)
        (goes_on,) = _with_names([loop.condition], renamed)
        branches = Block([*way_home]), Block([*_renamed(body, roles)[0], *rest])
        rest = [*test, Switch(index.clamp(cast("arith.extui", goes_on, "i64"), 1), branches)]
    trips, most = (n and -(-n // (len(rounds) + 1)) for n in (loop.trips, loop.most_trips))
    return replace(loop, body=Block([*body, *rest]), trips=trips, most_trips=most)


def _last_copies(statements: Sequence[Statement]) -> list[Nest]:
    """The large ones among the whole copies that end the body."""
    found = []
    for nest in reversed(statements):
        if not isinstance(nest, Nest) or nest.into or nest.reduced or len(nest.values) > 1:
            break
        (value,), (result,) = nest.values, nest.results
        if not isinstance(value, Load) or value.position is not nest.written:
            break
        if value.array.size != result.size:
            break
        found += [nest] * (result.nbytes >= _SMALLEST_COPY)
    return found[::-1]


def _permutation(sources: Names, own: set[Array]) -> Names | None:
    """What each buffer is called on the next trip. One that nothing is copied from is free."""
    homes = {source: home for home, source in sources.items()}
    if len(homes) < len(sources) or not all(x in own or x in sources for x in homes):
        return None
    names = dict(sources)
    for temporary in (x for x in homes if x in own):
        free = temporary
        while free in homes:
            free = homes[free]
        names[temporary] = free
    return names


def _moves(sources: dict[Array, Array]) -> list[Statement] | None:
    """Copies in an order that overwrites nothing before it is read, if there is one."""
    moves: list[Statement] = []
    while sources:
        if not (home := next((x for x in sources if x not in sources.values()), None)):
            return None
        moves.append(copy_of(sources.pop(home), home))
    return moves


def _renamed(statements: Sequence[Statement], roles: Names) -> tuple[list[Statement], Names]:
    """The statements on other buffers, with temporaries of their own."""
    declared = [x.result for x in statements if isinstance(x, Empty) and x.result not in roles]
    names = {**roles, **{x: replace(x) for x in declared}}
    made: list[Statement] = [Empty(names[x]) for x in declared]
    for nest in (x for x in statements if isinstance(x, Nest)):
        results = tuple(names.get(x, x) for x in nest.results)
        values, inits = _with_names(nest.values, names), _with_names(nest.inits, names)
        if into := nest.into:
            into = replace(into, target=results[0], offsets=_with_names(into.offsets, names))
        made.append(replace(nest, values=values, inits=inits, results=results, into=into))
    return made, names


def _with_names(roots: Sequence[Expr], names: Names) -> tuple[Expr, ...]:
    return tuple(index.rewrite_loads(roots, lambda x: names.get(x.array, x.array).at(*x.args)))
