"""Replaces each stretch of computation between the runtime's ops with one call of hlox."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.passmanager import PassManager

from hlox._jax.backend import stubs
from hlox._jax.backend.placement import MANUAL, Placement, concerns_devices
from hlox._jax.modules import attribute, blocks, body, functions, operations, reachable, returned

#: Compiles a module, and gives its key.
Compiler = Callable[[Any, stubs.Aliases], str]

#: Made again by each stretch that uses them, if their operands are too.
_CHEAP = ("stablehlo.constant", "stablehlo.iota", "stablehlo.broadcast_in_dim")
_ANNOTATIONS = ("sdy.sharding", "sdy.sharding_rule", "mhlo.sharding")


class Splitter:
    """Works on a copy, `module`, in which the calls that concern devices are inlined."""

    def __init__(self, original: Any, device_count: int) -> None:
        self._original, self.module = original, _copy(original)
        self._functions = functions(self.module)
        self._main = self._functions["main"]
        self._inline_calls(self._main)
        self.placement = Placement(self.module, device_count)

    def _inline_calls(self, function: Any) -> None:
        for call in [op for op in operations(function) if op.name == "func.call"]:
            if not any(map(concerns_devices, reachable(call, self._functions))):
                continue
            callee = self._functions[attribute(call, "callee")]
            self._inline_calls(callee)
            copy = callee.clone(ip=ir.InsertionPoint(callee))
            block = body(copy)
            for argument, operand in zip(block.arguments, call.operands, strict=True):
                argument.replace_all_uses_with(operand)
            for result, value in zip(call.results, returned(block), strict=True):
                result.replace_all_uses_with(value)
            for op in list(block)[:-1]:
                op.move_before(call)
            call.erase()
            copy.erase()

    def split(self, compile: Compiler) -> None:
        self._compile = compile
        if self.placement.gathers:
            self._fix_result_shardings()
        block = body(self._main)
        self._split(block, _reuses(block, stubs.donations(self._main)))
        for op in reversed(operations(self._main)):
            if op.name in _CHEAP and not any(op.results[0].uses):
                op.erase()
        PassManager.parse("builtin.module(symbol-dce)").run(self.module.operation)

    def _fix_result_shardings(self) -> None:
        """Shardings cannot propagate through our calls, so this asks where they would end up."""
        propagated = _copy(self._original)
        PassManager.parse("builtin.module(sdy-propagation-pipeline)").run(propagated.operation)
        self._main.attributes["res_attrs"] = functions(propagated)["main"].attributes["res_attrs"]

    def _split(self, block: Any, reuses: dict[Any, Any]) -> None:
        """`reuses` maps a value to the one whose buffer it will end up in."""
        *ops, end = (op.operation for op in block)
        for op in ops:
            if op in self.placement.containers:
                self._split_inside(op, reuses)
        ops = [op for op in ops if op.name != "stablehlo.constant"]
        for computation, runtimes in _stages(ops, self.placement.kept):
            self._outline(computation, end, reuses)
            for op in runtimes:
                op.move_before(end)

    def _split_inside(self, op: Any, reuses: dict[Any, Any]) -> None:
        if op.name == MANUAL:
            operands = list(op.operands)
            aliases = [
                (place, operands.index(reuses[result]))
                for place, result in enumerate(op.results)
                if result in reuses and reuses[result] in operands
            ]
            self._split(body(op), _reuses(body(op), aliases))
        elif op.name == "stablehlo.while":
            condition, step = blocks(op)
            self._split(condition, {})
            self._split(step, _reuses(step, [(i, i) for i in range(len(op.results))]))
        else:
            for block in blocks(op):
                self._split(block, {})

    def _outline(self, ops: list[Any], end: Any, reuses: dict[Any, Any]) -> None:
        """Moves the ops into a module of their own, and calls that just before `end`."""
        if not ops:
            return
        inside = {inner for op in ops for inner in operations(op)}
        outputs = [x for op in ops for x in op.results if _uses(x, outside=inside)]
        has_effects = any(attribute(op, "has_side_effect") for op in inside)
        remade, inputs = _cheap_sources(_captured(ops))
        places = {value: place for place, value in enumerate(inputs)}
        aliases = [
            (place, places[reuses[x]])
            for place, x in enumerate(outputs)
            if reuses.get(x) in places and stubs.can_share(reuses[x].type, x.type)
        ]
        with ir.InsertionPoint(end), ops[-1].location:
            call = stubs.call(inputs, [x.type for x in outputs], aliases, has_effects)
        for output, result in zip(outputs, call.results, strict=True):
            for user, place in _uses(output, outside=inside):
                user.operands[place] = result
        stubs.set_key(call, self._compile(self._module_of(ops, remade, inputs, outputs), aliases))

    def _module_of(
        self, ops: list[Any], remade: list[Any], inputs: list[Any], outputs: list[Any]
    ) -> Any:
        module = ir.Module.create(ops[0].location)
        module.operation.attributes["sym_name"] = self.module.operation.attributes["sym_name"]
        type = ir.FunctionType.get([x.type for x in inputs], [x.type for x in outputs])
        attributes = {"sym_name": ir.StringAttr.get("main"), "function_type": ir.TypeAttr.get(type)}
        with ir.InsertionPoint(module.body), ops[0].location:
            main = ir.Operation.create("func.func", attributes=attributes, regions=1)
            block = main.regions[0].blocks.append(*type.inputs)
            local = dict(zip(inputs, block.arguments, strict=True))
            with ir.InsertionPoint(block):
                local.update({op.results[0]: op.clone().results[0] for op in remade})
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
        _drop_annotations(module)
        return module


def _copy(module: Any) -> Any:
    copy = ir.Module.create(module.operation.location)
    for name in module.operation.attributes:
        copy.operation.attributes[name] = module.operation.attributes[name]
    with ir.InsertionPoint(copy.body):
        for op in module.body:
            op.operation.clone()
    return copy


def _reuses(block: Any, aliases: stubs.Aliases) -> dict[Any, Any]:
    results = returned(block)
    return {results[result]: block.arguments[argument] for result, argument in aliases}


def _uses(value: Any, *, outside: set[Any]) -> list[tuple[Any, int]]:
    uses = [(use.owner.operation, use.operand_number) for use in value.uses]
    return [use for use in uses if use[0] not in outside]


def _captured(ops: Iterable[Any]) -> list[Any]:
    """The values that the ops, or those inside them, take from elsewhere."""
    inside = [inner for op in ops for inner in operations(op)]
    own = {x for op in inside for x in op.results}
    own.update(x for op in inside for block in blocks(op) for x in block.arguments)
    return list(dict.fromkeys(x for op in inside for x in op.operands if x not in own))


def _cheap_sources(values: list[Any]) -> tuple[list[Any], list[Any]]:
    """The ops that make the values which need no argument, and the other values."""
    remade: dict[Any, None] = {}

    def is_cheap(value: Any) -> bool:
        op = None if isinstance(value, ir.BlockArgument) else value.owner.operation
        if op is None or op.name not in _CHEAP or not all(map(is_cheap, op.operands)):
            return False
        remade[op] = None
        return True

    others = [value for value in values if not is_cheap(value)]
    return list(remade), others


def _stages(ops: list[Any], kept: set[Any]) -> list[tuple[list[Any], list[Any]]]:
    """Orders the ops as stages, each of some computation and then some of the runtime's ops.

    The runtime's ops come as early as they can, so that independent collectives share a stage.
    The computation comes as late as it can, to fuse with its users.
    """
    makers = {x: op for op in ops for x in op.results}
    sources = {op: [makers[x] for x in _captured([op]) if x in makers] for op in ops}
    stage: dict[Any, int] = {}
    for op in ops:
        earliest = (stage[x] + (x in kept and op not in kept) for x in sources[op])
        stage[op] = max(earliest, default=0)
    latest = dict.fromkeys(ops, max(stage.values(), default=0))
    for op in reversed(ops):
        if op not in kept:
            stage[op] = latest[op]
        for source in sources[op]:
            latest[source] = min(latest[source], stage[op])
    # An op's hash follows its operands, so no set of ops is of use once the first stage is cut out.
    groups: dict[int, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for op in ops:
        groups[stage[op]][op in kept].append(op)
    return [groups[number] for number in sorted(groups)]


def _drop_annotations(module: Any) -> None:
    """A stretch runs on one device, and has no mesh for them to name."""
    for op in operations(module):
        if op.name in ("sdy.sharding_constraint", "sdy.reshard"):
            op.results[0].replace_all_uses_with(op.operands[0])
            op.erase()
            continue
        for name in _ANNOTATIONS:
            if name in op.attributes:
                del op.attributes[name]
