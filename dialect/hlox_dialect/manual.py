"""Writes the op reference: `python -m hlox_dialect.manual > docs/ops.md`."""

import inspect
import itertools
import sys
import typing

import hlox_dialect.ops  # noqa: F401  (declares the ops)
from hlox_dialect.declaration import OPS, Functions, OpDef
from hlox_dialect.shape import Dims
from hlox_dialect.traits import TRAITS

_HEAD = """\
# Ops

The ops of the `hlo` dialect. `python -m hlox_dialect.manual` generates this page from their
declarations. Names are HLO's opcodes, with `_` for `-`. The meaning of each is that in the
[StableHLO specification](https://openxla.org/stablehlo/spec), and [mlir.md](mlir.md) shows how they
are written. `*xs` stands for any number of operands.
"""
_TRAITS_HEAD = """\
## Traits

Passes ask for these, in `hlox_dialect.traits`, instead of keeping lists of ops.

| Trait | An op that has it |
| --- | --- |"""
_KIND_NAMES: dict[object, str] = {Dims: "ints", Functions: "Functions"}


def op_reference() -> str:
    lines = [_HEAD]
    for module, family in itertools.groupby(OPS.values(), lambda op: op.rule.__module__):
        lines += [
            f"## {module.rpartition('.')[2].replace('_', ' ').capitalize()}\n",
            f"{sys.modules[module].__doc__}\n",
            "| Op | Attributes | Result | Traits |\n| --- | --- | --- | --- |",
            *map(_row, family),
            "",
        ]
    lines += [_TRAITS_HEAD, *(f"| {trait} | {trait.meaning} |" for trait in TRAITS), ""]
    return "\n".join(lines)


def _row(op: OpDef) -> str:
    operands = ", ".join(str(p.replace(annotation=p.empty)) for p in op.operands)
    attributes = ", ".join(map(_attribute, op.attributes.values()))
    traits = ", ".join(trait.name for trait in TRAITS if trait in op.traits)
    return f"| `{op.name}({operands})` | {attributes} | {op.rule.__doc__} | {traits} |"


def _attribute(declared: inspect.Parameter) -> str:
    kind = declared.annotation
    if typing.get_origin(kind) is typing.Literal:
        name = " or ".join(typing.get_args(kind))
    else:
        name = _KIND_NAMES.get(kind) or (typing.get_origin(kind) or kind).__name__
    default = "" if declared.default is declared.empty else f" = {declared.default}"
    return f"`{declared.name}: {name}{default}`"


if __name__ == "__main__":
    print(op_reference(), end="")
