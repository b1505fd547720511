"""The custom calls that stay calls, read from and written as XLA's attributes."""

import re
from typing import Any

from hlox._importers.hlo.instruction import Instruction
from hlox._importers.hlo.scanner import excerpt
from hlox_dialect import ops
from hlox_dialect.call_sites import UPSTREAM_TARGET, print_signature, site_of
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims, Shape, braced, indexed_leaves

_CALLBACKS = ("xla_ffi_python_cpu_callback", "xla_ffi_partitioned_python_cpu_callback")
#: The kinds of call that hlox makes itself, by the target that HLO text gives them.
_OWN_KINDS = {"hlox.fail": "fail", "hlox.count": "count", UPSTREAM_TARGET: "upstream"}
TYPED_FFI = "API_VERSION_TYPED_FFI"
_ALIAS = re.compile(r"\{([\d,\s]*)\}\s*:\s*\((\d{1,9})\s*,\s*\{\s*\}\s*\)")


def read_call_out(instruction: Instruction, target: str) -> Node:
    attributes = instruction.attributes
    if attributes.keys() & {"called_computations", "to_apply"}:
        raise Unimplemented(f"custom-call to {excerpt(target)} is not supported")
    kind, config = "registered", unquoted(attributes.get("backend_config", ""))
    if target in _CALLBACKS:
        if not (index := re.search(r"\bindex = (\d+)", config)):
            raise InvalidArgument(f"the backend_config of {target} needs an index")
        kind, config = "callback", index[1]
    elif target in _OWN_KINDS:
        kind = _OWN_KINDS[target]
    elif attributes.get("api_version") == TYPED_FFI:
        kind = "ffi"
    operands, result = constrained_shapes(instruction)
    is_plain = all(x == x.without_layout() for x in (*operands, result))
    return ops.custom_call(
        *instruction.operands,
        target=target,
        shape=instruction.shape,
        kind=kind,
        config=config,
        has_side_effect=instruction.flag("custom_call_has_side_effect"),
        aliases=_aliases(instruction.take("output_to_operand_aliasing", _pairs, "{}"), result),
        signature="" if is_plain else print_signature(operands, result),
    )


def constrained_shapes(instruction: Instruction) -> tuple[tuple[Shape, ...], Shape]:
    """The operands and the result as the target sees them. With no constraints, XLA uses rows."""
    operands = tuple(x.shape for x in instruction.operands)
    key = "operand_layout_constraints"
    if key not in instruction.attributes or instruction.declared is None:
        return operands, instruction.shape
    constrained = instruction.take(key, lambda text: Shape.parse(f"({text[1:-1]})").elements)
    if tuple(x.without_layout() for x in constrained) != operands:
        raise InvalidArgument(f"{key} {constrained} must have the operands' shapes")
    return constrained, instruction.declared


def _pairs(text: str) -> dict[Dims, int]:
    """For the index of a result, the operand that it overwrites."""
    pairs = {tuple(map(int, re.findall(r"\d+", at))): int(n) for at, n in _ALIAS.findall(text)}
    if len(pairs) != text.count("("):
        raise InvalidArgument(f"{text} must name arrays, each once")
    return pairs


def _aliases(pairs: dict[Dims, int], result: Shape) -> Dims:
    if not pairs.keys() <= (paths := dict(indexed_leaves(result))).keys():
        raise InvalidArgument(f"output_to_operand_aliasing must name arrays of {result}")
    return tuple(pairs.get(path, -1) for path in paths) if pairs else ()


def unquoted(text: str) -> str:
    """A string's value, with C's escapes undone, or any other attribute as it is."""
    if not text.startswith('"'):
        return text
    try:
        data = text[1:-1].encode().decode("unicode_escape").encode("latin-1")
    except UnicodeError:
        raise InvalidArgument(f"{excerpt(text)} has a bad escape") from None
    return data.decode(errors="surrogateescape")


def quoted(text: str) -> str:
    data = text.encode(errors="surrogateescape")
    return '"' + re.sub(rb'[^ -~]|["\\]', lambda m: b"\\%03o" % m[0][0], data).decode() + '"'


def print_call_out(node: Node) -> tuple[str, dict[str, Any]]:
    """The result's shape and the attributes."""
    site, shape = site_of(node), str(node.shape)
    config = f"{{index = {site.config} : ui64}}" if site.kind == "callback" else site.config
    target = f"hlox.{site.kind}" if site.kind in _OWN_KINDS.values() else site.target
    attributes = {"custom_call_target": quoted(target)}
    if node.attrs["signature"]:
        layouts = ", ".join(x.to_string(layout=True) for x in site.operands)
        attributes["operand_layout_constraints"] = f"{{{layouts}}}"
        shape = site.result.to_string(layout=True)
    if node.attrs["has_side_effect"]:
        attributes["custom_call_has_side_effect"] = "true"
    pairs = zip(dict(indexed_leaves(node.shape)), node.attrs["aliases"], strict=False)
    if aliases := [f"{braced(at)}: ({n}, {{}})" for at, n in pairs if n >= 0]:
        attributes["output_to_operand_aliasing"] = f"{{{', '.join(aliases)}}}"
    if site.kind in ("ffi", "callback"):
        attributes["api_version"] = TYPED_FFI
    if config:
        attributes["backend_config"] = quoted(config)
    return shape, attributes
