"""XLA's shardings are written again over a mesh, and must put each tile on the same device."""

import numpy as np
import pytest
from jaxlib.mlir import ir
from jaxlib.xla_client import HloSharding

from hlox._jax.backend.rejoining import End, _mesh_of


@pytest.mark.parametrize(
    ("written", "is_in_order"),
    [
        ("[12,1]<=[12]", True),
        ("[3,4]<=[4,3]T(1,0)", True),
        ("[6,2]<=[2,2,3]T(2,0,1)", True),
        ("[1,3,4]<=[2,3,2]T(1,0,2) last_tile_dim_replicate", True),
        ("[4,3]<=[4,3]T(1,0)", False),
        ("[12,1]0,1,2,3,4,5,6,7,8,9,11,10", False),
        ("[2,6]11,10,9,8,7,6,5,4,3,2,1,0", False),
    ],
)
def test_each_tile_stays_on_its_device(written, is_in_order):
    sharding = HloSharding.from_string(f"{{devices={written}}}")
    with ir.Context():
        mesh = _mesh_of(End(ir.Type.parse("tensor<12x12xf32>"), {}, sharding), 12)
    split = [axis for axes in mesh.splits for axis in axes]
    order = split + [axis for axis in range(len(mesh.sizes)) if axis not in split]
    devices = np.reshape(mesh.devices or range(12), mesh.sizes).transpose(order)
    assert devices.ravel().tolist() == sharding.tile_assignment_devices()
    counts = [np.prod([mesh.sizes[axis] for axis in axes]) for axes in mesh.splits]
    assert counts == sharding.tile_assignment_dimensions()[:2]
    assert (not mesh.devices) == is_in_order
