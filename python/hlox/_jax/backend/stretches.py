"""In one device's program, replaces each stretch between collectives with one call of hlox."""

import re
from collections.abc import Callable
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.passmanager import PassManager

from hlox._jax.backend import stubs
from hlox._jax.backend.stages import ELEMENT, captured_by, stages
from hlox._jax.modules import (
    attribute,
    blocks,
    body,
    functions,
    inline,
    operations,
    reachable,
    returned,
)

_COLLECTIVE = re.compile(
    r"(stablehlo|mhlo|sdy)\.(all_|collective_|ragged_all_|async_|reduce_scatter|partition_id"
    r"|replica_id|send|recv|\w*unreduced)"
)
_DEVICE_NUMBERS = ("stablehlo.partition_id", "stablehlo.replica_id")
_CONSTANT = "stablehlo.constant"
#: These cost nothing where they are fused, so each user gets its own, and none is ever stored.
_VIEWS = tuple(f"stablehlo.{op}" for op in ("iota", "broadcast_in_dim", "reshape", "transpose"))
_UPDATES = ("stablehlo.dynamic_update_slice", "stablehlo.scatter")


def communicates(op: Any) -> bool:
    if op.name == "stablehlo.custom_call":
        return attribute(op, "call_target_name") == "ragged_all_to_all"
    return bool(_COLLECTIVE.match(op.name))


class Splitter:
    """`compile` takes a stretch as a module of its own, and gives its key."""

    def __init__(self, module: Any, compile: Callable[[Any], str]) -> None:
        self._module, self._compile = module, compile
        self._functions = functions(module)

    def split(self) -> None:
        main = self._functions["main"]
        self._inline_calls(main)
        _hoist_device_numbers(main)
        self._split(body(main), stubs.donations(main))
        for op in operations(main):
            if op.name == _CONSTANT and not any(op.result.uses):
                op.erase()
        PassManager.parse("builtin.module(symbol-dce)").run(self._module.operation)

    def _inline_calls(self, function: Any) -> None:
        """Those that lead to a collective."""
        for call in [op for op in operations(function) if op.name == "func.call"]:
            if not any(map(communicates, reachable(call, self._functions))):
                continue
            callee = self._functions[attribute(call, "callee")]
            self._inline_calls(callee)
            copy = callee.clone(ip=ir.InsertionPoint(callee))
            inline(body(copy), call)
            copy.erase()

    def _split(self, block: Any, aliases: stubs.Aliases) -> None:
        """`aliases` pairs the block's results with the arguments whose buffers they end up in."""
        for op in _ops(block):
            if op.name == "stablehlo.while" and _holds_collective(op):
                condition, step = blocks(op)
                self._split(condition, ())
                self._split(step, [(i, i) for i in range(len(op.results))])
            elif op.name in ("stablehlo.case", "stablehlo.if") and _holds_collective(op):
                for branch in blocks(op):
                    self._split(branch, ())
        _repeat_views(block)
        *ops, end = _ops(block)
        ops = [op for op in ops if op.name != _CONSTANT and op.name not in _DEVICE_NUMBERS]
        results = returned(block)
        reuses = {results[result]: block.arguments[argument] for result, argument in aliases}
        for computation, runtimes in stages(ops, _left_to_runtime(ops, end)):
            self._outline(computation, end, reuses)
            for op in runtimes:
                op.move_before(end)

    def _outline(self, ops: list[Any], end: Any, reuses: dict[Any, Any]) -> None:
        """Moves the ops into a module of their own, and calls that just before `end`."""
        if not ops:
            return
        inside = {inner for op in ops for inner in operations(op)}
        outputs = [x for op in ops for x in op.results if _uses(x, outside=inside)]
        has_effects = any(
            attribute(x, "has_side_effect") for op in ops for x in reachable(op, self._functions)
        )
        captured = captured_by(ops)
        constants = [x for x in captured if _maker(x) == _CONSTANT]
        inputs = [x for x in captured if _maker(x) != _CONSTANT]
        aliases = _aliases(inputs, outputs, reuses)
        # If a call's results are all of a loop's state, XLA takes its operands for the next state,
        # and finds that they never change. One more result, which is never written, prevents that.
        types = [x.type for x in outputs] + [ir.Type.parse("tensor<i1>")] * (len(outputs) > 1)
        with ir.InsertionPoint(end), ops[-1].location:
            call = stubs.call(inputs, types, aliases, has_effects)
        for output, result in zip(outputs, call.results, strict=False):
            for user, place in _uses(output, outside=inside):
                user.operands[place] = result
        module = self._module_of(ops, constants, inputs, outputs)
        stubs.set_donations(functions(module)["main"], aliases)
        stubs.set_key(call, self._compile(module))

    def _module_of(
        self, ops: list[Any], constants: list[Any], inputs: list[Any], outputs: list[Any]
    ) -> Any:
        module = ir.Module.create(ops[0].location)
        module.operation.attributes["sym_name"] = self._module.operation.attributes["sym_name"]
        type = ir.FunctionType.get([x.type for x in inputs], [x.type for x in outputs])
        attributes = {"sym_name": ir.StringAttr.get("main"), "function_type": ir.TypeAttr.get(type)}
        with ir.InsertionPoint(module.body), ops[0].location:
            main = ir.Operation.create("func.func", attributes=attributes, regions=1)
            block = main.regions[0].blocks.append(*type.inputs)
            local = dict(zip(inputs, block.arguments, strict=True))
            with ir.InsertionPoint(block):
                local.update({x: x.owner.operation.clone().results[0] for x in constants})
                end = ir.Operation.create("func.return", operands=outputs)
            for op in ops:
                op.move_before(end)
            for op in operations(main):
                for place, operand in enumerate(op.operands):
                    if operand in local:
                        op.operands[place] = local[operand]
            for op in reachable(main, self._functions):
                if op.name == "func.func" and op != main:
                    op.clone()
        return module


def _ops(block: Any) -> list[Any]:
    return [op.operation for op in block]


def _maker(value: Any) -> str:
    return "" if isinstance(value, ir.BlockArgument) else value.owner.operation.name


def _holds_collective(op: Any) -> bool:
    return any(map(communicates, operations(op))) if len(op.regions) else communicates(op)


def _hoist_device_numbers(main: Any) -> None:
    """Asked for once, at the start, they are operands like any other, and end no stretch."""
    for name in _DEVICE_NUMBERS:
        if found := [op for op in operations(main) if op.name == name]:
            first = found[0].clone(ip=ir.InsertionPoint.at_block_begin(body(main)))
            for op in found:
                op.result.replace_all_uses_with(first.results[0])
                op.erase()


def _repeat_views(block: Any) -> None:
    for op in reversed(_ops(block)):
        if op.name in _VIEWS:
            for user, place in _uses(op.result, outside=set())[1:]:
                user.operands[place] = op.clone(ip=ir.InsertionPoint(op)).results[0]


def _left_to_runtime(ops: list[Any], end: Any) -> set[Any]:
    """The collectives, the control flow around them, and what would only be a copy in hlox."""
    kept = set(filter(_holds_collective, ops))
    computed: set[Any] = set()
    for op in ops:
        if op.name in (ELEMENT, "stablehlo.reshape") and op.operands[0] not in computed:
            users = (user for user, _ in _uses(op.result, outside=set()))
            if op.name == ELEMENT or all(user in kept or user == end for user in users):
                kept.add(op)
        if op not in kept:
            computed.update(op.results)
    return kept


def _aliases(inputs: list[Any], outputs: list[Any], reuses: dict[Any, Any]) -> stubs.Aliases:
    """An output takes the buffer that it is to end up in, or else that which it updates.

    XLA hands over a copy of one that is still needed.
    """
    free, pairs = {value: place for place, value in enumerate(inputs)}, {}
    for source in (reuses.get, _updated):
        for place, output in enumerate(outputs):
            x: Any = source(output)
            if place not in pairs and x in free and stubs.can_share(x.type, output.type):
                pairs[place] = free.pop(x)
    return sorted(pairs.items())


def _updated(value: Any) -> Any:
    while _maker(value) in _UPDATES:
        value = value.owner.operands[value.result_number]
    return value


def _uses(value: Any, *, outside: set[Any]) -> list[tuple[Any, int]]:
    uses = [(use.owner.operation, use.operand_number) for use in value.uses]
    return [use for use in uses if use[0] not in outside]
