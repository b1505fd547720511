"""The values of tensors in a model, and in the files beside it."""

import math
import os
from pathlib import Path

import numpy as np
from onnx import SparseTensorProto, TensorProto, external_data_helper, numpy_helper

from hlox._importers.onnx.table import type_of
from hlox_dialect import ops
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.limits import check_allocation
from hlox_lowering.graph.tensor import Tensor

LFS_POINTER = b"version https://git-lfs"
LFS_REMEDY = "is a Git LFS pointer, not the file itself: fetch that with `git lfs pull`"


def read_tensor(proto: TensorProto | SparseTensorProto, model: Path | None) -> Tensor:
    """`model` is the path of the model's file, if it has one."""
    if isinstance(proto, SparseTensorProto):
        values, places = (_array(x, model) for x in (proto.values, proto.indices))
        check_allocation(math.prod(proto.dims) * values.itemsize, "a sparse tensor")
        array = np.zeros(proto.dims, values.dtype)
        array.flat[places if places.ndim == 1 else np.ravel_multi_index(places.T, proto.dims)] = (
            values
        )
    else:
        array = _array(proto, model)
    return Tensor(ops.constant(value=frozen_copy(array)))


def _array(proto: TensorProto, model: Path | None) -> np.ndarray:
    type = type_of(proto.data_type)
    if external_data_helper.uses_external_data(proto):
        size = -(-math.prod(proto.dims) * (type.bits if type.kind != "pred" else 8) // 8)
        data = _external_bytes(proto, model, size)
        if type.bits >= 8:
            return data.view(type.dtype).reshape(proto.dims)
        proto = TensorProto(dims=proto.dims, data_type=proto.data_type, raw_data=data.tobytes())
    try:
        return numpy_helper.to_array(proto)
    except ValueError as error:
        raise InvalidArgument(f"the tensor '{proto.name}' is damaged: {error}") from None


def _external_bytes(proto: TensorProto, model: Path | None, size: int) -> np.ndarray:
    info = external_data_helper.ExternalDataInfo(proto)
    what, start = f"{info.location!r}, which holds the tensor '{proto.name}',", info.offset or 0
    if model is None:
        raise InvalidArgument(f"{what} cannot be found: load the model from its file")
    path = Path(os.path.realpath(model.parent / info.location))
    # In a hub's cache, the model and its data are links to two files in one other folder.
    is_inside = path.is_relative_to(model.parent.resolve()) or path.parent == model.resolve().parent
    if os.path.isabs(info.location) or os.pardir in Path(info.location).parts or not is_inside:
        raise InvalidArgument(
            f"{what} is outside the model's folder: save the data beside the model"
        )
    if not path.is_file():
        raise InvalidArgument(f"{what} is missing: copy it into {str(model.parent)!r}")
    try:
        with path.open("rb") as file:
            if file.read(len(LFS_POINTER)) == LFS_POINTER:
                raise InvalidArgument(f"{what} {LFS_REMEDY}")
            if (length := file.seek(0, os.SEEK_END)) < start + size:
                raise InvalidArgument(
                    f"{what} has {length:,} bytes where {start + size:,} are needed: fetch it again"
                )
            if info.length not in (None, size):
                raise InvalidArgument(f"{what} should give it {size:,} bytes, not {info.length:,}")
            file.seek(start)
            return np.fromfile(file, np.uint8, size)
    except OSError as error:
        raise InvalidArgument(f"{what} cannot be read: {error.strerror}") from None
