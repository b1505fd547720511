"""Functions that take or close over `jax.Ref`s, as pure functions of the values in them."""

from collections.abc import Callable
from typing import Any

import jax

from hlox._jax.private import eval_jaxpr, jit

#: Takes the leaves of the arguments, and gives those of the result.
Program = Callable[[list[Any]], list[Any]]


def uses_references(jaxpr: Any, leaves: list[Any]) -> bool:
    return any(isinstance(x, jax.Ref) for x in (*jaxpr.consts, *leaves))


def with_references(
    jaxpr: Any, examples: list[Any], compile: Callable[[Any, list[Any]], Program]
) -> Program:
    """`compile` gets the trace of the pure function, whose results end with the new values."""
    captured = {i: x for i, x in enumerate(jaxpr.consts) if isinstance(x, jax.Ref)}
    is_reference = [isinstance(x, jax.Ref) for x in (*captured.values(), *examples)]

    def references(inputs: list[Any]) -> list[Any]:
        return [x for x, flag in zip(inputs, is_reference, strict=True) if flag]

    def read(inputs: list[Any]) -> list[Any]:
        return [x[...] if flag else x for x, flag in zip(inputs, is_reference, strict=True)]

    def pure(*values: Any) -> list[Any]:
        inputs = [
            jax.new_ref(x) if flag else x for x, flag in zip(values, is_reference, strict=True)
        ]
        replaced = dict(zip(captured, inputs, strict=False))
        consts = [replaced.get(i, x) for i, x in enumerate(jaxpr.consts)]
        results = eval_jaxpr(jaxpr.jaxpr, consts, *inputs[len(captured) :])
        return [*results, *(reference[...] for reference in references(inputs))]

    values = read([*captured.values(), *examples])
    run, count = compile(jit(pure, keep_unused=True).trace(*values), values), len(jaxpr.out_avals)

    def program(leaves: list[Any]) -> list[Any]:
        inputs = [*captured.values(), *leaves]
        results = run(read(inputs))
        written = references(inputs)
        if len(set(map(id, written))) < len(written):
            raise ValueError("only one reference to a mutable array may be passed to a function")
        for reference, value in zip(written, results[count:], strict=True):
            reference[...] = value
        return results[:count]

    return program
