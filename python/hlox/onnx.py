"""ONNX's standard backend interface, which needs the extra `onnx`. See docs/onnx.md."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import ModelProto, NodeProto, defs, helper
from onnx.backend import base

from hlox._importers.onnx.model import import_model, inputs_of, upgraded
from hlox._runtime.executable import Executable, compile
from hlox_dialect.element_types import element_type
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import post_order
from hlox_dialect.isolation import isolated
from hlox_dialect.shape import Shape
from hlox_lowering.graph.tensor.trace import NeedsValue

__all__ = ["PreparedModel", "prepare", "run_model", "run_node", "supports_device"]

Inputs = Sequence[ArrayLike] | Mapping[str, ArrayLike] | NDArray[Any]

#: An input of more elements is data, and never becomes a constant of the program.
_MOST_FIXED_ELEMENTS = 64
_MOST_PROGRAMS = 64


class PreparedModel(base.BackendRep):
    """Compiles a model for the shapes that it is run on, and for inputs that decide shapes."""

    def __init__(self, model: ModelProto, data_bound: int | None, options: dict[str, Any]) -> None:
        self._model, self._data_bound, self._options = upgraded(model), data_bound, options
        self._names = [x.name for x in inputs_of(self._model)]
        self._outputs = base.namedtupledict("Outputs", [x.name for x in model.graph.output])
        #: The numbers of the inputs whose values a program is compiled for.
        self._fixed: frozenset[int] = frozenset()
        self._programs: dict[object, Executable] = {}

    def run(self, inputs: Inputs, **_: Any) -> tuple[NDArray[Any], ...]:
        """Takes arrays in order or by name. Gives a tuple, which names can index too."""
        if isinstance(inputs, Mapping):
            if inputs.keys() != set(self._names):
                raise InvalidArgument(f"the model takes {self._names}, got {list(inputs)}")
            inputs = [inputs[name] for name in self._names]
        arrays = [inputs] if isinstance(inputs, np.ndarray) else list(map(np.asarray, inputs))
        if len(arrays) != len(self._names):
            raise InvalidArgument(f"the model takes {self._names}, got {len(arrays)} inputs")
        made = self._program(arrays)(*arrays)
        return self._outputs(*(made if isinstance(made, tuple) else [made]))

    @isolated
    def _program(self, arrays: list[NDArray[Any]]) -> Executable:
        shapes = tuple(Shape.array(element_type(x.dtype), x.shape) for x in arrays)
        while True:
            fixed = {number: arrays[number] for number in sorted(self._fixed)}
            key = shapes, *((number, x.tobytes()) for number, x in fixed.items())
            if program := self._programs.get(key):
                return program
            try:
                computation = import_model(
                    self._model, shapes, name="<model>", data_bound=self._data_bound, fixed=fixed
                )
                break
            except NeedsValue as error:
                needed = [x for x in post_order(error.nodes) if x.op == "parameter"]
                numbers = {x.attrs["number"] for x in needed if x.name}
                if not numbers or any(x.shape.size > _MOST_FIXED_ELEMENTS for x in needed):
                    raise
                self._fixed |= numbers
        program = compile(computation, **self._options)
        self._programs = dict([*self._programs.items(), (key, program)][-_MOST_PROGRAMS:])
        return program


def supports_device(device: str) -> bool:
    """Only "CPU" is supported."""
    return device.partition(":")[0] == "CPU"


def prepare(
    model: ModelProto, device: str = "CPU", *, data_bound: int | None = None, **options: Any
) -> PreparedModel:
    """A model to `run`. `data_bound` is as for `hlox.load`, and options as for `hlox.compile`."""
    if not isinstance(model, ModelProto):
        raise InvalidArgument(f"prepare takes a model from onnx.load, got {type(model).__name__}")
    if not supports_device(device):
        raise Unimplemented(f"hlox runs on the device 'CPU', not on {device!r}")
    return PreparedModel(model, data_bound, options)


def run_model(
    model: ModelProto, inputs: Inputs, device: str = "CPU", **options: Any
) -> tuple[Any, ...]:
    """Prepares the model and runs it once."""
    return prepare(model, device, **options).run(inputs)


def run_node(
    node: NodeProto,
    inputs: Sequence[ArrayLike],
    device: str = "CPU",
    outputs_info: object = None,
    opset_version: int | None = None,
) -> tuple[Any, ...]:
    """Runs one node on an array for each input that it names."""
    arrays = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in arrays.items()
    ]
    outputs = list(map(helper.make_empty_tensor_value_info, filter(None, node.output)))
    versions = {node.domain: 1, "": opset_version or defs.onnx_opset_version()}
    imports = [helper.make_opsetid(*each) for each in versions.items()]
    graph = helper.make_graph([node], "node", declared, outputs)
    return run_model(helper.make_model(graph, opset_imports=imports), arrays, device)
