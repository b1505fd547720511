"""A whole model: its file, its inputs and its outputs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray
from onnx import GraphProto, ModelProto, ValueInfoProto, version_converter

from hlox._computation import Computation
from hlox._importers.onnx.graphs import Reader, versions_in
from hlox._importers.onnx.table import type_of
from hlox._importers.onnx.tensors import LFS_POINTER, LFS_REMEDY
from hlox._importers.shapes import GivenShape, check_count
from hlox_dialect.element_types import element_type
from hlox_dialect.errors import InvalidArgument, Location, Unimplemented, UnknownSizes
from hlox_dialect.graph import located
from hlox_dialect.shape import Shape
from hlox_lowering.graph.tensor import Tensor, constant
from hlox_lowering.graph.tensor.signature import Axis, Program
from hlox_lowering.graph.tensor.trace import NeedsBound

#: Rules follow the operator sets from this one on. ONNX's converter brings older models to it.
OLDEST_OPSET = 11


def load_onnx(
    data: bytes, filename: str, shapes: Sequence[GivenShape] | None, data_bound: int | None
) -> Computation:
    with located(Location(filename, 1, 1)):
        if data.startswith(LFS_POINTER):
            raise InvalidArgument(f"this {LFS_REMEDY}")
        try:
            model = ModelProto.FromString(data)
        except DecodeError:
            raise InvalidArgument("this is no whole ONNX model: fetch or export it again") from None
        path = Path(filename) if Path(filename).is_file() else None
        try:
            return import_model(
                upgraded(model), shapes, name=filename, path=path, data_bound=data_bound
            )
        except NeedsBound as error:
            remedy = "Give one with data_bound=N, or --data-bound=N for a tool"
            raise Unimplemented(f"{error.message}. {remedy}", error.location) from None


def upgraded(model: ModelProto) -> ModelProto:
    if not model.graph.output:
        raise InvalidArgument("this is no whole ONNX model, as it has no outputs")
    version, newest = (
        versions_in(model.opset_import).get("", OLDEST_OPSET),
        onnx.defs.onnx_opset_version(),
    )
    if version > newest:
        raise Unimplemented(
            f"the model uses opset {version}, past this onnx package's {newest}: upgrade that"
        )
    if version >= OLDEST_OPSET:
        return model
    try:
        return version_converter.convert_version(model, OLDEST_OPSET)
    except (
        RuntimeError,
        version_converter.ConvertError,
        onnx.shape_inference.InferenceError,
    ) as error:
        raise Unimplemented(
            f"ONNX cannot convert this model from opset {version} to {OLDEST_OPSET}: "
            f"export it at a newer one. ({error})"
        ) from None


def inputs_of(model: ModelProto) -> list[ValueInfoProto]:
    """Those that have no initializer."""
    given = {x.name for x in model.graph.initializer}
    given |= {x.values.name for x in model.graph.sparse_initializer}
    return [x for x in model.graph.input if x.name not in given]


def import_model(
    model: ModelProto,
    shapes: Sequence[GivenShape] | None,
    *,
    name: str,
    path: Path | None = None,
    data_bound: int | None = None,
    fixed: Mapping[int, NDArray[Any]] | None = None,
) -> Computation:
    """`fixed` has, by their numbers, the values of inputs that are to be constants."""
    declared = inputs_of(model)
    if shapes is not None:
        check_count(shapes, len(declared))
    if data_bound is not None and not (isinstance(data_bound, int) and 0 < data_bound <= 1 << 30):
        raise InvalidArgument(f"data_bound must be an integer from 1 to 2^30, got {data_bound!r}")
    with Program(data_bound) as program:
        inputs = {}
        for info, axes in zip(declared, _all_axes(model.graph, declared, shapes), strict=True):
            type = type_of(info.type.tensor_type.elem_type)
            inputs[info.name] = program.parameter(type, axes, _identifier(info.name))
        for number, value in (fixed or {}).items():
            inputs[declared[number].name] = constant(value, element_type(value.dtype))
        outputs = Reader(model, name, path).outputs(inputs)
        names = [x.name for x in model.graph.output]
        for own, output in zip(names, outputs, strict=True):
            if not isinstance(output, Tensor):
                raise Unimplemented(f"the output {own!r} is no tensor, and hlox gives only tensors")
        function = program.function(_identifier(Path(name).stem), outputs)
    return Computation(function, _result_names=tuple(f"result['{_identifier(x)}']" for x in names))


def _identifier(name: str) -> str:
    return "_".join(re.findall(r"[A-Za-z0-9]+", name)) or "main"


def _all_axes(
    graph: GraphProto, inputs: list[ValueInfoProto], shapes: Sequence[GivenShape] | None
) -> list[list[int | Axis]]:
    """A bounded axis is not empty, which settles most arithmetic on sizes, unless in a cache."""
    found = list(map(_axes, inputs, [None] * len(inputs) if shapes is None else shapes))
    caches = set(_grown(graph))
    others = (axes for info, axes in zip(inputs, found, strict=True) if info.name not in caches)
    filled = {x.name for axes in others for x in axes if isinstance(x, Axis) and x.high}
    return [
        [x._replace(low=1) if isinstance(x, Axis) and x.name in filled else x for x in axes]
        for axes in found
    ]


def _grown(graph: GraphProto) -> Iterator[str]:
    """The names of the values that a node may append to."""
    for node in graph.node:
        if node.op_type == "Concat" or node.op_type.endswith("Attention"):
            yield from node.input
        for attribute in node.attribute:
            yield from _grown(attribute.g)


def _axes(info: ValueInfoProto, given: GivenShape | None) -> list[int | Axis]:
    if not info.type.HasField("tensor_type"):
        raise Unimplemented(f"the input {info.name!r} is no tensor, and hlox takes only tensors")
    tensor, type = info.type.tensor_type, type_of(info.type.tensor_type.elem_type)
    own = [
        x.dim_value if x.HasField("dim_value") and x.dim_value >= 0 else x.dim_param or "?"
        for x in tensor.shape.dim
    ]
    spelled = f"{type}[{','.join(map(str, own))}]" if tensor.HasField("shape") else f"{type}[...]"
    if given is None:
        if tensor.HasField("shape") and all(isinstance(n, int) for n in own):
            return list(map(int, own))
        example = f"{type}[{','.join(str(n) if isinstance(n, int) else '<=8' for n in own or '?')}]"
        raise UnknownSizes(
            f"the input {info.name!r} is {spelled}, with an axis that has no bound. Give sizes or "
            f"bounds for each input, as in shapes=[{example!r}], or --shapes for a tool"
        )
    shape = given if isinstance(given, Shape) else Shape.array(type, given)
    own = own if tensor.HasField("shape") else ["?"] * shape.rank
    fits = shape.is_array and shape.element_type is type and shape.rank == len(own)
    if not fits or any(
        isinstance(n, int) and (n != shape.dims[a] or a in shape.dynamic_axes)
        for a, n in enumerate(own)
    ):
        raise InvalidArgument(f"the input {info.name!r} is {spelled}, so it cannot be {shape}")
    labels = [f"axis {a} of {info.name}" if n == "?" else str(n) for a, n in enumerate(own)]
    return [Axis(labels[a], n) if a in shape.dynamic_axes else n for a, n in enumerate(shape.dims)]
