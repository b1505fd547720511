"""Which ops of a program for several devices stay with JAX's runtime.

Inside `shard_map` and `pmap`, those are the collectives. Outside, XLA's partitioner splits each op
on a sharded array, and the rest are computed alike on every device.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from jaxlib.mlir import ir

from hlox._jax.backend.stubs import is_array
from hlox._jax.modules import (
    argument_attributes,
    attribute,
    blocks,
    body,
    functions,
    operations,
    reachable,
    returned,
)

#: Sharded arrays up to this size are gathered on every device, so that hlox can compute on them.
MAX_GATHERED_ELEMENTS = 1 << 18

MANUAL = "sdy.manual_computation"
CONTROL_FLOW = ("stablehlo.while", "stablehlo.case", "stablehlo.if")
_COLLECTIVE = re.compile(
    r"(stablehlo|mhlo)\.(all_|collective_|ragged_all_|async_|reduce_scatter|partition_id|replica_id"
    r"|send|recv)"
)
#: On sharded arrays these compute nothing: they are the runtime's way to move shards.
_MOVES_SHARDS = re.compile(
    r"sdy\.|stablehlo\.(reshape|broadcast_in_dim|transpose|slice|concatenate|optimization_barrier)$"
)
#: Custom calls that the partitioner must see: to run them on one device, or to split them.
_PLACED_CALL = re.compile(r"callback|Sharding|SPMD|annotate_device_placement")
_AXIS = '{"'
_AXIS_SIZE = re.compile(r'"([^"]*)"=(\d+)')


def communicates(op: Any) -> bool:
    if op.name == "stablehlo.custom_call":
        return attribute(op, "call_target_name") == "ragged_all_to_all"
    return op.name == MANUAL or bool(_COLLECTIVE.match(op.name))


def concerns_devices(op: Any) -> bool:
    return communicates(op) or _is_placed(op) or op.name.startswith("sdy.")


class Placement:
    """Only `main` may hold ops that concern devices."""

    def __init__(self, module: Any, device_count: int) -> None:
        self._functions = functions(module)
        main = self._functions["main"]
        self._device_count = device_count
        self._meshes = {
            attribute(op, "sym_name"): dict(_AXIS_SIZE.findall(str(op.attributes["mesh"])))
            for op in body(module)
            if op.operation.name == "sdy.mesh"
        }
        #: The ops that stay, with the control flow around them.
        self.kept: set[Any] = set()
        #: Those of them whose regions hold computation for hlox.
        self.containers: set[Any] = set()
        #: Those of them that XLA would compute.
        self.automatic: list[Any] = []
        self.gathers = False
        self._sharded: set[Any] = set()
        self._on_shards: dict[Any, None] = {}
        for value, attributes in zip(body(main).arguments, argument_attributes(main), strict=True):
            if "sdy.sharding" in attributes and _AXIS in str(attributes["sdy.sharding"]):
                self._sharded.add(value)
        self._keep_communication(body(main), 1)
        self.containers.update(op for op in self.kept if op.name in (MANUAL, *CONTROL_FLOW))
        if device_count > 1:
            self._place_global_ops(main)

    def _keep_communication(self, block: Any, manual_devices: int) -> bool:
        """Says whether anything in the block stays."""
        found = False
        for op in _ops(block):
            stays = communicates(op)
            if op.name == MANUAL:
                count = self._manual_devices(op)
                self._keep_communication(body(op), manual_devices * count)
            elif op.name in CONTROL_FLOW:
                stays = any([self._keep_communication(b, manual_devices) for b in blocks(op)])
            if manual_devices < self._device_count and not stays:
                stays = manual_devices > 1 or _is_placed(op)
                if manual_devices > 1 and _computes(op):
                    self.automatic.append(op)
            if stays:
                self.kept.add(op)
            found |= stays
        return found

    def _manual_devices(self, op: Any) -> int:
        specs = f"{op.attributes['in_shardings']}{op.attributes['out_shardings']}"
        mesh = re.search(r"<@(\w+)", specs)
        if mesh is None:
            return self._device_count
        axes = re.findall(r'"([^"]*)"', str(op.attributes["manual_axes"]))
        return math.prod(int(self._meshes[mesh[1]][axis]) for axis in axes)

    def _place_global_ops(self, main: Any) -> None:
        if "res_attrs" in main.attributes:
            for value, attributes in zip(returned(body(main)), main.attributes["res_attrs"]):  # noqa: B905
                if _AXIS in str(attributes) and not isinstance(value, ir.BlockArgument):
                    self._sharded.add(value)
        known = -1
        while known != len(self._sharded):
            known = len(self._sharded)
            self._follow_shards(body(main))
        computing = [op for op in self._on_shards if _computes(op)]
        can_gather = "unreduced" not in main.get_asm(large_elements_limit=0)
        if can_gather and not self.automatic and all(map(self._is_small, computing)):
            self.gathers = bool(computing)
            self.kept.update(
                op
                for op in self._on_shards
                if not self.gathers or op.name.startswith("sdy.") or not self._is_small(op)
            )
        else:
            self.kept.update(self._on_shards)
            self.automatic += computing

    def _follow_shards(self, block: Any) -> None:
        sharded = self._sharded
        for op in _ops(block):
            if op.name == MANUAL:
                specs = str(op.attributes["out_shardings"]).split("<@")[1:]
                sharded.update(
                    x for x, spec in zip(op.results, specs, strict=True) if _AXIS in spec
                )
            elif op in self.containers:
                self._follow_control_flow(op)
            elif op.name in ("sdy.sharding_constraint", "sdy.reshard"):
                is_sharded = _AXIS in str(op.attributes["sharding"])
                sharded.update([op.results[0]] * is_sharded)
                if is_sharded or op.operands[0] in sharded:
                    self._on_shards[op] = None
            elif any(_touches_shards(inner, sharded) for inner in operations(op)):
                sharded.update(op.results)
                self._on_shards[op] = None

    def _follow_control_flow(self, op: Any) -> None:
        for block in blocks(op):
            self._follow_shards(block)
        if op.name == "stablehlo.while":
            condition, step = blocks(op)
            rows = [op.results, op.operands, condition.arguments, step.arguments, returned(step)]
        else:
            rows = [op.results, *map(returned, blocks(op))]
        for same in zip(*rows, strict=True):
            if not self._sharded.isdisjoint(same):
                self._sharded.update(same)

    def _is_small(self, op: Any) -> bool:
        """A loop may run long on small arrays, and each device would then do the work of all."""
        ops = reachable(op, self._functions)
        types = [x.type for inner in ops for x in (*inner.operands, *inner.results)]
        largest = max((math.prod(type.shape) for type in types if is_array(type)), default=0)
        return largest <= MAX_GATHERED_ELEMENTS and all(x.name != "stablehlo.while" for x in ops)


def _ops(block: Any) -> Iterator[Any]:
    """All but the terminator and constants, which belong to whoever uses them."""
    ops = [op.operation for op in block][:-1]
    return (op for op in ops if op.name != "stablehlo.constant")


def _is_placed(op: Any) -> bool:
    return op.name == "stablehlo.custom_call" and bool(
        attribute(op, "has_side_effect") or _PLACED_CALL.search(attribute(op, "call_target_name"))
    )


def _computes(op: Any) -> bool:
    return not (_MOVES_SHARDS.match(op.name) or _is_placed(op))


def _touches_shards(op: Any, sharded: set[Any]) -> bool:
    annotations = (
        op.attributes[key] for key in ("sdy.sharding", "sharding") if key in op.attributes
    )
    return not sharded.isdisjoint([*op.operands, *op.results]) or any(
        _AXIS in str(annotation) for annotation in annotations
    )
