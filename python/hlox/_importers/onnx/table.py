"""The table of rules. A rule takes a node's inputs by position, and its attributes by name."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from onnx import TensorProto, helper

from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.values import required

#: A tensor, a list of them for a sequence, or None for an input or an optional that is absent.
Value = Any
Rule = TypeVar("Rule", bound=Callable[..., Value])
MICROSOFT = "com.microsoft"


class Call(NamedTuple):
    """What a rule learns of its node by having a keyword `call`."""

    #: The version of the node's operator set.
    version: int
    outputs: int
    #: The node's place in the model.
    number: int


class Subgraph(NamedTuple):
    """An attribute that is a graph. It sees the values around its node."""

    run: Callable[..., list[Value]]
    outputs: int


class Entry(NamedTuple):
    #: Gives a value, or a tuple for several outputs.
    rule: Callable[..., Value]
    signature: inspect.Signature


#: By domain and name.
RULES: dict[tuple[str, str], Entry] = {}


def reads(*names: str, domain: str = "") -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update({(domain, name): Entry(rule, inspect.signature(rule)) for name in names})
        return rule

    return register


def type_of(number: int) -> ElementType:
    if number not in TensorProto.DataType.values() or number == TensorProto.UNDEFINED:
        raise InvalidArgument(f"{number} is no element type of ONNX")
    if number == TensorProto.STRING:
        raise Unimplemented("strings are not supported: hlox computes on numbers")
    return element_type(np.dtype(helper.tensor_dtype_to_np_dtype(number)))


def integers(given: Tensor | Sequence[int] | None, what: str) -> list[int]:
    """From a constant input, or from the attribute that it is in older operator sets."""
    if isinstance(given, Tensor):
        return [int(n) for n in required(given, what).ravel().tolist()]
    return list(given or ())


def number(given: Tensor, what: str) -> Any:
    return required(given, what).item()


def one_of(choices: dict[Any, Any], key: Any, what: str) -> Any:
    if key not in choices:
        raise Unimplemented(f"{what} must be one of {', '.join(map(repr, choices))}, got {key!r}")
    return choices[key]
