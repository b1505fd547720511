"""The switch that runs the version which the sizes fit, once or for each chunk of a batch."""

from collections.abc import Callable, Sequence
from functools import partial

from hlox_dialect import ops
from hlox_dialect.element_types import S32, S64
from hlox_dialect.graph import Node
from hlox_lowering.graph.functions import define, results
from hlox_lowering.graph.required.dynamic.bounded import Bounded, greatest, size_node
from hlox_lowering.graph.required.dynamic.choice import Choice
from hlox_lowering.graph.required.dynamic.values import flattened, unflattened
from hlox_lowering.graph.tensor import Tensor, constant, loop

#: Takes a version's lengths, the members of the batch that are done, the outputs so far and the
#: inputs. Gives the new outputs.
Version = Callable[[tuple[int, ...], Node, list[Bounded], list[Bounded]], list[Bounded]]


#: The name of the body of a loop over chunks.
NEXT_CHUNK = "next_chunk"


def over_chunks(
    trips: Tensor,
    size: int,
    run: Callable[[Tensor, Sequence[Tensor]], list[Tensor]],
    state: Sequence[Tensor],
    carried: int,
) -> list[Tensor]:
    """`run` takes what is done and the state, and gives the first `carried` of that anew."""

    def step(trip: Tensor, *state: Tensor) -> list[Tensor]:
        return run(trip * size, state)

    step.__name__ = NEXT_CHUNK
    return loop(trips, step, state[:carried], state[carried:])


def dispatch(
    choice: Choice,
    sizes: Sequence[Node],
    version: Version,
    outputs: list[Bounded],
    inputs: list[Bounded],
) -> list[Bounded]:
    """The outputs, once the version for groups of these sizes has run.

    The loop over chunks is inside the switch, so that only the chosen version's invariant work,
    such as packing its weights, is done ahead of it.
    """
    carried = len(flattened(outputs))

    def run(lengths: tuple[int, ...], done: Node, flat: Sequence[Tensor]) -> list[Tensor]:
        values = unflattened([*outputs, *inputs], flat)
        return flattened(version(lengths, done, values[: len(outputs)], values[len(outputs) :]))

    def branch(lengths: tuple[int, ...], state: Node) -> Node:
        *flat, total = map(Tensor, results(state))
        if choice.batch is None or lengths not in choice.repeated:
            return ops.tuple_(*(x.node for x in run(lengths, size_node(0), flat)))
        count = lengths[choice.batch]
        # An empty batch takes a chunk too, for the outputs that it is not in.
        trips = (Tensor(greatest(total.node, 1)) + (count - 1)) / count
        made = over_chunks(trips, count, lambda done, x: run(lengths, done.node, x), flat, carried)
        return ops.tuple_(*(x.node for x in made))

    state = ops.tuple_(*(x.node for x in flattened([*outputs, *inputs])), sizes[choice.batch or 0])
    branches = [
        define(f"up_to_{'_by_'.join(map(str, x))}", [state.shape], partial(branch, x))
        for x in choice.versions
    ]
    operands = [state] * len(branches)
    made = ops.conditional(_selector(choice, sizes), *operands, branch_computations=branches)
    return unflattened(outputs, list(map(Tensor, results(made))))


def _selector(choice: Choice, sizes: Sequence[Node]) -> Node:
    cell = [
        (Tensor(size) > constant(steps, S64)).astype(S32).reduce(ops.add, 0, 0).reshape()
        for size, steps in zip(sizes, choice.steps, strict=True)
    ]
    return constant(choice.table, S32).block(cell, [1] * len(cell)).reshape().node
