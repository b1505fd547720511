"""From a recipe to a program, and from a program that fails to a small one that does."""

import random
from dataclasses import dataclass

import hlox
from fuzz import (  # noqa: F401 (importing a family registers its steps)
    control_steps,
    dense_steps,
    dynamic_steps,
    elementwise_steps,
    movement_steps,
    reduction_steps,
)
from fuzz.exactness import TRANSCENDENTAL, check_result
from fuzz.scope import Scope
from fuzz.steps import STEPS, grow
from hlox._aliasing import Alias, with_aliases
from hlox_dialect import ops, reference
from hlox_dialect.element_types import BF16, ELEMENT_TYPES, F32, F64, PRED, S32
from hlox_dialect.graph import Function, post_order


@dataclass(frozen=True)
class Recipe:
    seed: int
    scale: str
    steps: int


@dataclass(frozen=True)
class Program:
    results: list
    #: The value of each parameter node.
    arguments: dict

    def bound(self):
        """The function, with only the parameters that it uses, and their values."""
        used = [node for node in post_order(self.results) if node in self.arguments]
        new = {node: ops.parameter(number=i, shape=node.shape) for i, node in enumerate(used)}
        function = Function("main", tuple(new.values()), ops.tuple_(*self._replaced(new)))
        return function, [self.arguments[node] for node in used]

    def _replaced(self, replacements):
        new = dict(replacements)
        for node in post_order(self.results):
            if node not in new:
                new[node] = node.with_operands([new[x] for x in node.operands])
        return [new[node] for node in self.results]

    def cut_at(self, node):
        """The program with `node` given as an argument."""
        (value,) = reference.evaluate(*Program([node], self.arguments).bound())
        parameter = ops.parameter(number=0, shape=node.shape)
        return Program(self._replaced({node: parameter}), self.arguments | {parameter: value})

    def failure(self, aliasing=None, **options):
        """What goes wrong when it is compiled with these options, or None.

        `aliasing` seeds a choice of results to leave in the memory of arguments.
        """
        function, arguments = self.bound()
        expected = reference.evaluate(function, arguments)
        before = [x.tobytes() for x in arguments]
        aliases = [] if aliasing is None else draw_aliases(function, random.Random(aliasing))
        given = list(arguments)
        for alias in aliases:
            given[alias.parameter] = arguments[alias.parameter].copy()
        try:
            computation = with_aliases(hlox.Computation(function), aliases)
            actual = hlox.compile(computation, cache=False, in_place=True, **options)(*given)
            for i, results in enumerate(zip(self.results, actual, expected, strict=True)):
                check_result(*results, f"result {i}")
            assert before == [x.tobytes() for x in arguments], "an argument was modified"
        except Exception as error:
            return error
        return None


def draw_aliases(function, rng):
    free, aliases = list(function.parameters), []
    for position, result in enumerate(function.root.shape.elements):
        fitting = [x for x in free if result.is_array and x.shape.nbytes == result.nbytes]
        alike = [x for x in fitting if x.shape.element_type is result.element_type]
        if fitting and rng.random() < 0.9:
            free.remove(chosen := rng.choice(alike or fitting))
            aliases.append(Alias((position,), chosen.attrs["number"], ()))
    return aliases


def generate(recipe):
    rng = random.Random(repr(recipe))
    everything = list(ELEMENT_TYPES.values())
    usual = [[F32], [F32, S32], [F64, S32], [BF16, F32], [PRED, F32]]
    types = rng.choice(usual) if rng.random() < 0.5 else rng.sample(everything, rng.randint(1, 3))
    scope = Scope(rng, recipe.scale, types, rng.choice([0, 0, 0.15, 0.15, 0.5, 1]))
    grow(scope, recipe.steps, rng.choice([None, *sorted(STEPS)]))
    values = list(dict.fromkeys(scope.values + scope.final_values))
    used = {x for node in post_order(values) for x in node.operands}
    return Program([x for x in values if x not in used or scope.chance(0.1)], scope.arguments)


def shrink(program, **options):
    """Drops results, ends the program early and starts it late, as long as it fails alike."""
    kind = type(program.failure(**options))

    def smaller(program):
        results = program.results
        inner = [x for x in post_order(results) if x.shape.is_array and x.operands]
        if len(results) > 1:
            yield from (Program([x], program.arguments) for x in results)
            yield from (
                Program([y for y in results if y is not x], program.arguments) for x in results
            )
        inner = [x for x in reversed(inner) if x not in results]
        # A product with an inexact factor is exact only once it is rounded.
        yield from (
            Program([x], program.arguments) for x in inner if x.operands[0].op not in TRANSCENDENTAL
        )
        yield from (program.cut_at(x) for x in inner)

    attempts = 150
    while True:
        for candidate in smaller(program):
            attempts -= 1
            if attempts < 0:
                return program
            if type(candidate.failure(**options)) is kind:
                program = candidate
                break
        else:
            return program
