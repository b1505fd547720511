"""The IRDL definition of the `hlo` dialect, generated from the op declarations.

It fixes each op's operand count, which operands and results are tensors, and the kinds of its
required attributes. The shape rules check the rest, when an op is made or a module is read.
"""

import typing
from functools import cache

import hlox_dialect.ops  # noqa: F401  (declares the ops)
from hlox_dialect import traits
from hlox_dialect.declaration import OPS, Functions, OpDef
from hlox_dialect.element_types import ElementType
from hlox_dialect.graph import Function
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.shape import Dims, Shape

TENSOR = "builtin.tensor"
_GIVE_ARRAYS = (traits.ELEMENTWISE, traits.MOVES, traits.GENERATES, traits.CONTRACTION)
_BASES: dict[object, str] = {
    int: "#builtin.integer",
    bool: "#builtin.integer",
    Dims: "#builtin.dense_array",
    Window: "#builtin.dictionary",
    ConvDims: "#builtin.dictionary",
    Function: "#builtin.symbol_ref",
    Functions: "#builtin.array",
    ElementType: "#builtin.type",
    Shape: "#builtin.type",
}


def dialect_text(constrained: bool = True) -> str:
    """Without being `constrained`, operands and results may have any type."""
    operations = "".join(_operation(op, constrained) for op in OPS.values())
    return f"irdl.dialect @hlo {{\n  irdl.type @token\n  irdl.type @f8e5m3fnu\n{operations}}}\n"


@cache
def _operation(op: OpDef, constrained: bool) -> str:
    def constraint(is_array: bool) -> str:
        return f'irdl.base "!{TENSOR}"' if is_array and constrained else "irdl.any"

    # A constraint binds to one type, so each operand has its own. A variadic one may be a pack.
    takes_arrays = traits.TAKES_TUPLES not in op.traits
    lines = [
        f"%{p.name} = {constraint(takes_arrays and p.kind is not p.VAR_POSITIONAL)}"
        for p in op.operands
    ]
    operands = ", ".join(
        f"{p.name}: {'variadic ' if p.kind is p.VAR_POSITIONAL else ''}%{p.name}"
        for p in op.operands
    )
    lines += [
        f"irdl.operands({operands})",
        f"%result = {constraint(not op.traits.isdisjoint(_GIVE_ARRAYS))}",
        "irdl.results(result: %result)",
    ]
    required = {key: p.annotation for key, p in op.attributes.items() if p.default is p.empty}
    lines += [f"%{key}.attr = {_constraint(kind)}" for key, kind in required.items()]
    if required:
        pairs = ", ".join(f'"{key}" = %{key}.attr' for key in required)
        lines.append(f"irdl.attributes {{{pairs}}}")
    body = "".join(f"    {line}\n" for line in lines)
    return f"  irdl.operation @{op.name} {{\n{body}  }}\n"


def _constraint(kind: object) -> str:
    if typing.get_origin(kind) is typing.Literal:
        return 'irdl.base "#builtin.string"'
    return f'irdl.base "{_BASES[kind]}"' if kind in _BASES else "irdl.any"
