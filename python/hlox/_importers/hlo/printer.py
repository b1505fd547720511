"""Writes a computation as HLO text that XLA parses."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from hlox._computation import Computation
from hlox._importers.hlo import attributes
from hlox._importers.hlo.aliases import print_aliases
from hlox._importers.hlo.calls_out import print_call_out, quoted
from hlox._importers.hlo.decompositions import OWN_OPS
from hlox._importers.hlo.nodes import plain_broadcast
from hlox._literal.literal import Literal
from hlox._literal.text import literal_text
from hlox_dialect import ops
from hlox_dialect.element_types import ELEMENT_TYPES, PRED, integer_type
from hlox_dialect.graph import Function, Node, rewrite
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.shape import braced
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.tensor import Tensor, where

#: These go in the result's shape, or between the parentheses.
_IMPLIED = frozenset(("shape", "sizes", "dynamic_axes", "to", "number", "value"))
#: XLA takes these for names only after a `%`.
_KEYWORDS = {
    *ELEMENT_TYPES, "ENTRY", "HloModule", "ROOT", "true", "false", "inf", "nan", "token", "tuple",
    "opaque", "buffer", "s1", "u1", "maximal", "manual", "replicated", "unreduced", "unknown",
    "shard_as", "shard_like", "last_tile_dim_replicate",
}  # fmt: skip
_CUSTOM_CALLS = {
    **{op: f"hlox.{op}" for op in ("lu", "erf_inv", "lgamma", "digamma")},
    "qr": "Qr",
    **{name: f"hlox.{name}" for name in OWN_OPS},
    "householder_product": "ProductOfElementaryHouseholderReflectors",
}


def print_hlo(computation: Computation) -> str:
    printer = _Printer()
    name = printer.function(computation._function, "ENTRY ")
    parameters = ", ".join(shape.to_string(layout=True) for shape in computation.parameter_shapes)
    layout = f"({parameters})->{computation.result_shape.to_string(layout=True)}"
    bare = name if name[1:] in _KEYWORDS else name[1:]
    header = f"HloModule {bare}{print_aliases(computation)}, entry_computation_layout={{{layout}}}"
    return "\n\n".join([header, *printer.texts]) + "\n"


class _Names:
    def __init__(self) -> None:
        self.next_suffix: dict[str, int] = {}

    def fresh(self, wanted: str) -> str:
        name = stem = re.sub(r"^(?![A-Za-z_])|[^\w.\-]", "_", wanted, flags=re.ASCII)
        while name in self.next_suffix:
            name = f"{stem}.{self.next_suffix[stem]}"
            self.next_suffix[stem] += 1
        self.next_suffix[name] = 1
        return name


class _Printer:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self.printed: dict[Function, str] = {}
        self.names = _Names()

    def function(self, original: Function, prefix: str = "") -> str:
        """Prints a function after its callees, unless that is done, and returns its name."""
        if original in self.printed:
            return self.printed[original]
        function, local = rewrite(original, _as_xla_has_it), _Names()
        names = {x: f"%{local.fresh(x.name or x.op.replace('_', '-'))}" for x in function.nodes}
        lines = []
        for number, node in enumerate(function.nodes):
            inside = ", ".join(names[x] for x in node.operands)
            if node.op == "parameter":
                inside = str(number)
            elif node.op == "constant":
                value = Literal(node.attrs["value"])
                inside = literal_text(value, shapes=False, layouts=False, oneline=True)
            shape, attrs = (
                print_call_out(node)
                if node.op == "custom_call"
                else (node.shape, _attributes(node))
            )
            opcode = "custom-call" if "custom_call_target" in attrs else node.op.replace("_", "-")
            listed = "".join(f", {key}={self.value(x)}" for key, x in attrs.items())
            root = "ROOT " if node is function.root else ""
            lines.append(f"  {root}{names[node]} = {shape} {opcode}({inside}){listed}\n")
        name = self.printed[original] = f"%{self.names.fresh(function.name)}"
        self.texts.append(f"{prefix}{name} {{\n{''.join(lines)}}}")
        return name

    def value(self, value: Any) -> str:
        if isinstance(value, Function):
            return self.function(value)
        if isinstance(value, Window):
            return attributes.print_window(value)
        if isinstance(value, ConvDims):
            return attributes.print_dim_labels(value)
        if isinstance(value, tuple):
            return braced(map(self.value, value))
        return str(value).lower() if isinstance(value, bool) else str(value)


def _as_xla_has_it(node: Node) -> Node:
    """XLA has no atan and no next_after."""
    if node.op == "next_after":
        return _next_after(*map(Tensor, node.operands)).node
    if node.op == "atan":
        return ops.atan2(node.operands[0], splat(1, node.shape))
    return plain_broadcast(node) if node.op == "broadcast" else node


def _next_after(x: Tensor, toward: Tensor) -> Tensor:
    word = integer_type(x.type.bits, signed=False)
    sign = 0 if x.type.is_unsigned_float else 1 << word.bits - 1
    stepped = where((toward > x) == (x > 0), x.bitcast(word) + 1, x.bitcast(word) - 1)
    if x.type.name.endswith("fnuz"):  # Its NaN has the bits of -0.
        stepped = where(stepped == sign, 0, stepped)
    moved = where(x == 0, toward.bitcast(word) & sign | 1, stepped).bitcast(x.type)
    return where(x != x, x, where((x < toward) | (x > toward), moved, toward))


Attributes = Mapping[str, Any]

_SPELLINGS: dict[str, Callable[..., Attributes]] = {
    "slice": lambda **attrs: {"slice": attributes.print_slice(**attrs)},
    "pad": lambda low, high, interior: (
        {"padding": attributes.print_padding(low, high, interior)} if low else {}
    ),
    "compare": lambda direction, total_order: (
        {"direction": direction} | ({"type": "TOTALORDER"} if total_order else {})
    ),
    "rng": lambda distribution, seed: {
        "distribution": f"rng_{distribution}",
        "frontend_attributes": f'{{hlox_seed="{seed}"}}',
    },
    "rng_bit_generator": lambda algorithm: {"algorithm": f"rng_{algorithm}"},
}
#: Left out at these values, as XLA does.
_DEFAULTS = {"feature_group_count": 1, "batch_group_count": 1, "window": Window.of(())}


def _attributes(node: Node) -> Attributes:
    attrs = {key: value for key, value in node.attrs.items() if key not in _IMPLIED}
    if node.op in _SPELLINGS:
        return _SPELLINGS[node.op](**attrs)
    if node.op in OWN_OPS or attrs.get("partial"):  # XLA keeps no part of a factor that fails.
        attrs.pop("shapes", None)
        return {
            "custom_call_target": f'"hlox.{node.op}"',
            "backend_config": quoted(json.dumps(attrs)),
        }
    if node.op in _CUSTOM_CALLS:
        return {"custom_call_target": f'"{_CUSTOM_CALLS[node.op]}"'}
    if node.op == "conditional" and node.operands[0].shape.element_type is PRED:
        keys = "true_computation", "false_computation"
        return dict(zip(keys, attrs["branch_computations"], strict=True))
    if node.op == "cholesky":
        attrs.pop("partial", None)
    if node.op == "map":
        attrs["dimensions"] = tuple(range(node.shape.rank))
    if "dimension" in attrs:
        attrs = {"dimensions": (attrs.pop("dimension"),), **attrs}
    return {
        key: value
        for key, value in attrs.items()
        if value != (() if "batch" in key and key.endswith("_dims") else _DEFAULTS.get(key))
    }
