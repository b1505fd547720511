"""Branches, loops, and ops that wrap another."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from torch.fx import GraphModule

from hlox._importers.torch.table import Call, Value, cast, rule
from hlox_dialect.element_types import PRED, S32, S64
from hlox_lowering.graph.tensor import Tensor, constant, zeros
from hlox_lowering.graph.tensor.control import cond, while_loop
from hlox_lowering.graph.tensor.values import sizes_in


def _arrays(values: Sequence[Value]) -> list[Tensor]:
    return [x if isinstance(x, Tensor) else cast(x, S64) for x in values]


def _threading_state(out: Call, body: Callable[..., Sequence[Value]]) -> Callable[..., Any]:
    """The body with the generator's state, if there is one, as a first argument and result."""
    reader, is_random = out.reader, out.reader.state is not None

    def run(*arguments: Tensor) -> list[Tensor]:
        reader.state = arguments[0].node if is_random else None
        made = _arrays(body(*arguments[is_random:]))
        return [Tensor(reader.state), *made] if is_random and reader.state else made

    return run


def _state(out: Call) -> list[Tensor]:
    return [Tensor(out.reader.state)] if out.reader.state else []


def _after(out: Call, state: list[Tensor], made: list[Tensor]) -> list[Tensor]:
    out.reader.state = made[0].node if state else None
    return made[len(state) :]


def _numbers(arrays: Sequence[Tensor], like: Sequence[Any]) -> list[Any]:
    """Sizes again, where the graph has ints."""
    pairs = zip(arrays, like, strict=True)
    return [x if hasattr(example, "shape") else sizes_in(x)[0] for x, example in pairs]


@rule("higher_order::cond")
def _cond(out: Call, holds: Value, *rest: Any) -> list[Any]:
    (*modules, operands), state = rest, _state(out)
    bodies = [_threading_state(out, partial(out.reader.run, x, *operands)) for x in modules]
    made = cond(cast(holds, PRED), *(partial(body, *state) for body in bodies))
    return _numbers(_after(out, state, made), out.example)


def _loop(out: Call, test: Any, body: Any, init: Sequence[Value]) -> list[Tensor]:
    state = _state(out)
    test, body = _threading_state(out, test), _threading_state(out, body)
    made = while_loop(lambda *xs: test(*xs)[-1].astype(PRED), body, [*state, *_arrays(init)])
    return _after(out, state, made)


@rule("higher_order::while_loop")
def _while_loop(out: Call, test: GraphModule, body: GraphModule, init: Any, others: Any) -> Any:
    def running(module: GraphModule) -> Callable[..., list[Any]]:
        return lambda *carried: out.reader.run(module, *_numbers(carried, init), *others)

    return _numbers(_loop(out, running(test), running(body), init), init)


@rule("higher_order::scan")
def _scan(out: Call, step: GraphModule, init: Any, xs: Sequence[Tensor], others: Any) -> Any:
    count = len(init)
    stacks = [zeros(out[n].shape, out[n].type) for n in range(count, len(out.example))]

    def body(index: Tensor, *carried: Tensor) -> list[Tensor]:
        slices = [x.along(0, index).squeeze(0) for x in xs]
        made = out.reader.run(step, *carried[:count], *slices, *others)
        pairs = zip(carried[count:], made[count:], strict=True)
        return [index + 1, *made[:count], *(x.updated(0, index, y.unsqueeze(0)) for x, y in pairs)]

    start = [constant(0, S32), *init, *stacks]
    return _loop(out, lambda index, *_: [index < xs[0].shape[0]], body, start)[1:]


rule("higher_order::map_impl")(lambda out, step, xs, others: _scan(out, step, [], xs, others))
rule("higher_order::invoke_subgraph")(lambda out, module, _, *xs: out.reader.run(module, *xs))


@rule("higher_order::with_effects")
def _with_effects(out: Call, token: Tensor, op: Any, *args: Any, **kwargs: Any) -> list[Any]:
    """Our checks keep their order by themselves."""
    return [token, out.reader.apply(out, op, args, kwargs)]
