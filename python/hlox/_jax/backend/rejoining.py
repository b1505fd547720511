"""Gives one device's program the signature that JAX asked for, as a `shard_map` would.

A `shard_map` has one mesh, but each array may have its own. So the program takes and gives arrays
that pass as replicated, and empty `shard_map`s turn shards into those, and back. They cost nothing.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxlib.mlir import ir
from jaxlib.mlir.passmanager import PassManager
from numpy.typing import NDArray

from hlox._jax.backend import stubs
from hlox._jax.modules import body, functions, returned


class End(NamedTuple):
    """An argument or a result."""

    #: That of the whole array.
    type: Any
    #: Its attributes, but for its sharding.
    marks: dict[str, Any]
    #: An HloSharding, or None on one device.
    sharding: Any


class _Mesh(NamedTuple):
    """A mesh, and how one array lies on it."""

    sizes: tuple[int, ...]
    #: For each axis of the array, the mesh's axes that split it.
    splits: tuple[tuple[int, ...], ...] = ()
    #: The axes that hold partial sums.
    unreduced: tuple[int, ...] = ()
    #: Only if they are not in order.
    devices: tuple[int, ...] = ()

    def names(self, axes: Iterable[int]) -> str:
        return "{" + ", ".join(f'"a{axis}"' for axis in axes if self.sizes[axis] > 1) + "}"

    def sharding(self, type: Any, *, is_split: bool) -> str:
        axes = ", ".join(f'"a{axis}"={size}' for axis, size in enumerate(self.sizes) if size > 1)
        order = f", device_ids={list(self.devices)}" if self.devices else ""
        rank = type.rank if stubs.is_array(type) else 0
        dims = ", ".join(map(self.names, self.splits if is_split else [()] * rank))
        sums = f", unreduced={self.names(self.unreduced)}" if is_split and self.unreduced else ""
        return f"<mesh<[{axes}]{order}>, [{dims}]{sums}>"


def rejoin(module: Any, arguments: Sequence[End], results: Sequence[End], devices: int) -> None:
    main = functions(module)["main"]
    if devices > 1:
        _wrap(main, arguments, results, _Mesh((devices,)))
    type = ir.FunctionType.get([x.type for x in arguments], [x.type for x in results])
    main.attributes["function_type"] = ir.TypeAttr.get(type)
    for name, ends in (("arg_attrs", arguments), ("res_attrs", results)):
        main.attributes[name] = ir.ArrayAttr.get([_marks(end, devices) for end in ends])
    PassManager.parse("builtin.module(sdy-lift-inlined-meshes)").run(module.operation)


def _marks(end: End, devices: int) -> Any:
    if devices == 1:
        return ir.DictAttr.get(end.marks)
    mesh = _mesh_of(end, devices)
    text = (mesh or _Mesh((devices,))).sharding(end.type, is_split=bool(mesh))
    return ir.DictAttr.get(end.marks | {"sdy.sharding": ir.Attribute.parse(f"#sdy.sharding{text}")})


def _mesh_of(end: End, devices: int) -> _Mesh | None:
    """None for an array that is replicated."""
    sharding = end.sharding
    if sharding.is_replicated() or not stubs.is_array(end.type):
        return None
    rank = end.type.rank
    if sharding.is_unreduced():
        return _Mesh((devices,), ((),) * rank, unreduced=(0,))
    tiles = np.reshape(sharding.tile_assignment_devices(), sharding.tile_assignment_dimensions())
    mesh = _in_order(tiles) or _Mesh(
        tiles.shape,
        tuple((axis,) for axis in range(tiles.ndim)),
        devices=tuple(tiles.ravel().tolist()),
    )
    kinds = zip(mesh.splits[rank:], sharding.subgroup_types(), strict=False)
    sums = sorted(axis for axes, kind in kinds if kind.name == "UNREDUCED" for axis in axes)
    return mesh._replace(splits=mesh.splits[:rank], unreduced=tuple(sums))


def _in_order(tiles: NDArray[Any]) -> _Mesh | None:
    """The mesh with its devices in order that gives these tiles, if any. XLA warns of others."""
    # Each has the step from one device to the next, the count, and the axis of the tiles.
    runs: list[tuple[int, int, int]] = []
    for axis in range(tiles.ndim):
        line, own = np.moveaxis(tiles, axis, 0).reshape(tiles.shape[axis], -1)[:, 0], []
        while len(line) > 1:
            count = 1 + int(np.cumprod(np.diff(line) == line[1] - line[0]).sum())
            own.append((int(line[1] - line[0]), count, axis))
            line = line[::count]
        runs += reversed(own)
    axes = sorted(runs, reverse=True)
    sizes, order = tuple(count for _, count, _ in axes), list(map(axes.index, runs))
    if math.prod(sizes) != tiles.size or len(set(order)) < len(order):
        return None
    if not np.array_equal(
        np.arange(tiles.size).reshape(sizes).transpose(order).ravel(), tiles.ravel()
    ):
        return None
    splits = (tuple(axes.index(x) for x in runs if x[2] == axis) for axis in range(tiles.ndim))
    return _Mesh(sizes, tuple(splits))


def _wrap(main: Any, arguments: Sequence[End], results: Sequence[End], everywhere: _Mesh) -> None:
    (devices,), program = everywhere.sizes, body(main)
    shard_types, outputs = list(program.arguments.types), returned(program)
    end = list(program)[-1].operation
    with ir.InsertionPoint(end):
        ir.Operation.create("sdy.return", operands=outputs)
    end.erase()
    block = main.regions[0].blocks.append(*(x.type for x in arguments))
    with ir.InsertionPoint(block):
        shards = _recast(list(block.arguments), shard_types, arguments, devices, splits=True)
        run = _manual(everywhere, shards, [x.type for x in outputs], program.append_to)
        types = [x.type for x in results]
        wholes = _recast(list(run.results), types, results, devices, splits=False)
        ir.Operation.create("func.return", operands=wholes)


def _recast(
    values: list[Any], types: list[Any], ends: Sequence[End], devices: int, *, splits: bool
) -> list[Any]:
    """From whole arrays to their shards, or the other way round."""
    groups = defaultdict(list)
    for place, end in enumerate(ends):
        if mesh := _mesh_of(end, devices):
            groups[mesh].append(place)
    for mesh, places in groups.items():
        given, wanted = [values[x] for x in places], [types[x] for x in places]

        def fill(region: Any, shards: Any = wanted if splits else [x.type for x in given]) -> None:
            with ir.InsertionPoint(block := region.blocks.append(*shards)):
                ir.Operation.create("sdy.return", operands=list(block.arguments))

        op = _manual(mesh, given, wanted, fill, splits=splits, joins=not splits)
        for place, result in zip(places, op.results, strict=True):
            values[place] = result
    return values


def _manual(
    mesh: _Mesh,
    operands: list[Any],
    types: list[Any],
    fill: Callable[[Any], None],
    *,
    splits: bool = False,
    joins: bool = False,
) -> Any:
    def shardings(types: list[Any], is_split: bool) -> str:
        each = ", ".join(mesh.sharding(type, is_split=is_split) for type in types)
        return f"#sdy.sharding_per_value<[{each}]>"

    written = {
        "in_shardings": shardings([x.type for x in operands], splits),
        "out_shardings": shardings(types, joins),
        "manual_axes": f"#sdy<manual_axes{mesh.names(range(len(mesh.sizes)))}>",
    }
    attributes = {name: ir.Attribute.parse(text) for name, text in written.items()}
    op = ir.Operation.create("sdy.manual_computation", types, operands, attributes, regions=1)
    fill(op.regions[0])
    return op
