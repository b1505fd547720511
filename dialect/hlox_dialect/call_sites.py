"""What a call out of compiled code says of its target, with no address in it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_dialect.shape import Shape

#: Where a target is found: by `register_custom_call`, among a JAX program's Python callbacks,
#: among XLA's FFI handlers, or in LAPACK. "fail" ends the run, with the config as its message,
#: unless it has an operand and that is true.
#: "count" adds its u64 to the program's counter that the config names, and gives the old count.
#: "upstream" has MLIR for a config, which MLIR's own passes lower into the program.
CallKind = Literal["registered", "callback", "ffi", "lapack", "fail", "count", "upstream"]
UPSTREAM_TARGET = "hlox.upstream"
#: The one counter that starts at random, and not at zero.
RANDOM_COUNTER = "random"


class CallSite(NamedTuple):
    kind: str
    target: str
    #: A C target's opaque text, a callback's index, FFI attributes as MLIR, or LAPACK's arguments.
    config: str
    #: The operands and the result as the target sees them, with layouts.
    signature: str

    @property
    def operands(self) -> tuple[Shape, ...]:
        return parse_signature(self.signature)[0]

    @property
    def result(self) -> Shape:
        return parse_signature(self.signature)[1]

    @property
    def results(self) -> tuple[Shape, ...]:
        return tuple(self.result.leaves())


def site_of(call: Node) -> CallSite:
    kind, target, config, signature = (call.attrs[name] for name in CallSite._fields)
    signature = signature or print_signature((x.shape for x in call.operands), call.shape)
    return CallSite(kind, target, config, signature)


def print_signature(operands: Iterable[Shape], result: Shape) -> str:
    return f"{Shape.tuple_of(operands)!r} -> {result!r}"


def parse_signature(text: str) -> tuple[tuple[Shape, ...], Shape]:
    operands, arrow, result = text.partition("->")
    if not arrow:
        raise InvalidArgument(f"a signature is written '(operands) -> result', got {text!r}")
    return Shape.parse(operands.strip()).elements, Shape.parse(result.strip())
