"""A lowered module as text that compiles by itself, in another process."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from hlox_dialect.aligned import ALIGNMENT
from hlox_dialect.element_types import element_type
from hlox_dialect.graph import Function
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Shape
from hlox_lowering.passes import FIRST_STAGE, Unit

if TYPE_CHECKING:
    from mlir import ir

#: Of the module: the last pass that lowered it. Linalg on tensors has none.
STAGE = "hlox.stage"
#: Of a function on tensors: its `hlo` signature, if its own types would suggest another.
SIGNATURE = "hlox.signature"
_PLAIN_TYPES = ("f32", "f64", "s8", "s16", "s32", "s64")


class ModuleResources(Resources):
    """The blobs of a module, which is printed for them only if it turns out to have any."""

    def __init__(self, module: "ir.Module") -> None:
        self._module: ir.Module | None = module

    def read(self, attribute: object, shape: Shape) -> NDArray[Any]:
        if self._module is not None:
            super().__init__(self._module.operation.get_asm())
            self._module = None
        return super().read(attribute, shape)


def stage_of(module: "ir.Module") -> str:
    attributes = module.operation.attributes
    return str(attributes[STAGE]).strip('"') if STAGE in attributes else FIRST_STAGE


def signature_of(function: Function) -> str | None:
    parameters, result = [x.shape for x in function.parameters], function.root.shape
    results = result.elements if result.is_tuple else [result]
    is_plain = all(map(_is_plain, [*parameters, *results]))
    if is_plain and (not result.is_tuple or len(results) != 1):
        return None
    return f"({', '.join(map(str, parameters))}) -> {result}"


def _is_plain(shape: Shape) -> bool:
    return shape.is_array and shape.is_static and shape.element_type.name in _PLAIN_TYPES


def standalone_text(unit: Unit, *, locations: bool = False) -> str:
    """With the stage, the signatures, and the large constants as resources at its end."""
    from mlir import ir

    with unit.module.context, ir.Location.unknown():
        module = unit.module.operation.clone(ip=False).operation
        if unit.stage != FIRST_STAGE:
            module.attributes[STAGE] = ir.StringAttr.get(unit.stage)
        for view in module.regions[0].blocks[0]:
            name = view.attributes["sym_name"].value if "sym_name" in view.attributes else ""
            if unit.stage == FIRST_STAGE and (signature := unit.signatures.get(name)):
                view.attributes[SIGNATURE] = ir.StringAttr.get(signature)
            _define_global(view.operation, name, unit.constants)
        return module.get_asm(enable_debug_info=locations)


def _define_global(op: "ir.Operation", name: str, values: Mapping[str, NDArray[Any]]) -> None:
    from mlir import ir

    if name not in values or op.name not in ("memref.global", "llvm.mlir.global"):
        return
    value, is_memref = values[name], op.name == "memref.global"
    dims = op.attributes["type"].value.shape if is_memref else [value.size]
    type = ir.RankedTensorType.get(dims, ir.Type.parse(element_type(value.dtype).mlir))
    resource = ir.DenseResourceElementsAttr.get_from_buffer(value.ravel(), name, type, ALIGNMENT)
    op.attributes["initial_value" if is_memref else "value"] = resource
    if is_memref:
        op.attributes["sym_visibility"] = ir.StringAttr.get("private")
    else:
        op.attributes["linkage"] = ir.Attribute.parse("#llvm.linkage<private>")
