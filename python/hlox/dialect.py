"""The `hlo` dialect for MLIR's Python bindings, in the manner of `mlir.dialects.arith`.

Each op has a class, such as `TransposeOp`, and a function that gives its result, such as
`transpose`. Both infer the result's type, and refuse what the verifier would.
"""

# Everything is made at its first use, so that importing hlox does not import MLIR.
import keyword as _keyword
import typing as _typing

from hlox_dialect import declaration as _declaration
from hlox_dialect import shape as _shape
from hlox_dialect.isolation import isolated as _isolated
from hlox_dialect.ops.attributes import ConvDims as ConvDims
from hlox_dialect.ops.attributes import Window as Window

if _typing.TYPE_CHECKING:
    from mlir import ir


@_isolated
def context() -> "ir.Context":
    """A new context that knows `hlo` and the dialects that it is lowered to."""
    from hlox_dialect.bindings.views import register_classes
    from hlox_dialect.context import new_context

    register_classes()
    return new_context()


def type_of(shape: _shape.Shape | str, context: "ir.Context | None" = None) -> "ir.Type":
    """The MLIR type of a shape, such as "f32[2,<=3]", in this context or the current one."""
    from mlir import ir

    from hlox_dialect.mlir_text.printer import print_type

    return ir.Type.parse(print_type(_shape.as_shape(shape)), context)


def shape_of(value: "ir.Value | ir.Type") -> _shape.Shape:
    """The shape of a value or of a type."""
    from hlox_dialect.mlir_text.attributes import TypeReader

    return TypeReader().shape(getattr(value, "type", value))


@_isolated
def verify(module: "ir.Module") -> None:
    """Puts a module of `hlo` through MLIR's verifier and every op through its shape rule."""
    from hlox_dialect.mlir_text.reader import read_module

    read_module(module)


def _op_names() -> dict[str, str]:
    """Each op's name, by that of its class and of its function."""
    names = {f"{op}_" if _keyword.iskeyword(op) else op: op for op in _declaration.OPS}
    return names | {op.class_name: name for name, op in _declaration.OPS.items()}


@_isolated
def _generated(name: str, op: str) -> _typing.Any:
    from hlox_dialect.bindings import views

    return views.op_class(op) if name[0].isupper() else views.op_function(op)


def __getattr__(name: str) -> _typing.Any:
    if name == "__all__":
        return __dir__()
    # As in `hlox.ops`, a name that Python has a use for may end in an underscore.
    op = _op_names().get(name) or _op_names().get(name.removesuffix("_"))
    if op is None:
        raise AttributeError(f"module 'hlox.dialect' has no attribute '{name}'")
    globals()[name] = _generated(name, op)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(["ConvDims", "Window", "context", "shape_of", "type_of", "verify", *_op_names()])
