"""Walks a model's graphs and functions, and applies a rule or a function body to each node."""

import itertools
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import onnx
from onnx import AttributeProto, FunctionProto, GraphProto, ModelProto, NodeProto, defs, helper

from hlox._importers.onnx import rules  # noqa: F401
from hlox._importers.onnx.table import RULES, Call, Entry, Subgraph, Value
from hlox._importers.onnx.tensors import read_tensor
from hlox_dialect import limits, traits
from hlox_dialect.errors import Error, InvalidArgument, Location, ResourceExhausted, Unimplemented
from hlox_dialect.graph import located
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.values import folded


class Scope(NamedTuple):
    values: ChainMap[str, Value]
    #: The version of each operator set, by domain.
    versions: Mapping[str, int]
    #: In a function, the attributes of the call, which its nodes may refer to.
    attributes: Mapping[str, Any]
    #: That of the node in the main graph that led here.
    location: Location | None = None
    depth: int = 0


def versions_in(imports: Iterable[onnx.OperatorSetIdProto]) -> dict[str, int]:
    return {_domain(x.domain): x.version for x in imports}


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


class Reader:
    def __init__(self, model: ModelProto, name: str, path: Path | None) -> None:
        self.model, self.name, self.path = model, name, path
        self._functions = {(x.domain, x.name, x.overload): x for x in model.functions}
        self._numbers = itertools.count()

    def outputs(self, inputs: Mapping[str, Value]) -> list[Value]:
        scope = Scope(ChainMap(), versions_in(self.model.opset_import), {})
        return self._graph(self.model.graph, scope, inputs)

    def _graph(self, graph: GraphProto, scope: Scope, inputs: Mapping[str, Value]) -> list[Value]:
        values = {x.name: read_tensor(x, self.path) for x in graph.initializer}
        values |= {x.values.name: read_tensor(x, self.path) for x in graph.sparse_initializer}
        scope = scope._replace(values=scope.values.new_child({**values, **inputs}))
        return self._nodes(graph.node, scope, [x.name for x in graph.output])

    def _nodes(
        self, nodes: Sequence[NodeProto], scope: Scope, outputs: Iterable[str]
    ) -> list[Value]:
        limits.check_computation_nesting(scope.depth)
        for place, node in enumerate(nodes, 1):
            location = scope.location or Location(self.name, place, 1)
            try:
                with located(location):
                    made = self._node(
                        node, scope._replace(location=location, depth=scope.depth + 1)
                    )
            except Error as error:
                error.message = (
                    f"{node.op_type}{f' {node.name!r}' * bool(node.name)}: {error.message}"
                )
                error.args = error.message, error.location
                raise
            scope.values.update(zip(node.output, made, strict=False))
        return [_value(name, scope) for name in outputs]

    def _node(self, node: NodeProto, scope: Scope) -> Sequence[Value]:
        if (number := next(self._numbers)) > limits.MAX_INLINED_OPS:
            raise ResourceExhausted(f"the model has more than {limits.MAX_INLINED_OPS:,} nodes")
        domain, inputs = _domain(node.domain), [_value(name, scope) for name in node.input]
        attributes = {
            x.name: scope.attributes[x.ref_attr_name]
            if x.ref_attr_name
            else self._attribute(x, scope)
            for x in node.attribute
            if not x.ref_attr_name or x.ref_attr_name in scope.attributes
        }
        made: Sequence[Value]
        if function := self._functions.get((node.domain, node.op_type, node.overload)):
            made = self._call(function, inputs, attributes, scope)
        elif domain not in scope.versions:
            raise InvalidArgument(f"the model imports no operator set for the domain {domain!r}")
        elif entry := RULES.get((domain, node.op_type)):
            call = Call(scope.versions[domain], len(node.output), number)
            made = _folded(_applied(entry, inputs, attributes, call), inputs)
        else:
            function, defaults = _body_of(node, inputs, attributes, scope.versions[domain])
            defaults = {name: self._attribute(x, scope) for name, x in defaults.items()}
            made = self._call(function, inputs, defaults | attributes, scope)
        if extra := [name for name in node.output[len(made) :] if name]:
            raise Unimplemented(f"its output {extra[0]!r} is not supported")
        return made

    def _call(
        self, function: FunctionProto, inputs: list[Value], attributes: dict[str, Any], scope: Scope
    ) -> list[Value]:
        defaults = {x.name: self._attribute(x, scope) for x in function.attribute_proto}
        inner = scope._replace(
            values=ChainMap(dict(itertools.zip_longest(function.input, inputs))),
            versions={**scope.versions, **versions_in(function.opset_import)},
            attributes=defaults | attributes,
        )
        made = {name for node in function.node for name in node.output} | {*function.input}
        return self._nodes(function.node, inner, [x if x in made else "" for x in function.output])

    def _attribute(self, attribute: AttributeProto, scope: Scope) -> Any:
        value = helper.get_attribute_value(attribute)
        match attribute.type:
            case AttributeProto.STRING:
                return value.decode(errors="replace")
            case AttributeProto.STRINGS:
                return [x.decode(errors="replace") for x in value]
            case AttributeProto.TENSOR | AttributeProto.SPARSE_TENSOR:
                return read_tensor(value, self.path)
            case AttributeProto.GRAPH:
                return Subgraph(partial(self._subgraph, value, scope), len(value.output))
        return value

    def _subgraph(self, graph: GraphProto, scope: Scope, *inputs: Value) -> list[Value]:
        if len(inputs) > len(graph.input):
            raise InvalidArgument(f"the graph {graph.name!r} must take {len(inputs)} inputs")
        return self._graph(
            graph, scope, {x.name: y for x, y in zip(graph.input, inputs, strict=False)}
        )


def _value(name: str, scope: Scope) -> Value:
    if name and name not in scope.values:
        raise InvalidArgument(f"no earlier node gives the value {name!r}")
    return scope.values[name] if name else None


def _applied(
    entry: Entry, inputs: list[Value], attributes: dict[str, Any], call: Call
) -> Sequence[Value]:
    taken = entry.signature.parameters
    takes_any = any(x.kind is x.VAR_KEYWORD for x in taken.values())
    if not takes_any and (unknown := attributes.keys() - taken.keys()):
        raise Unimplemented(f"its attribute {min(unknown)!r} is not supported")
    while inputs and inputs[-1] is None:
        inputs = inputs[:-1]
    try:
        made = entry.rule(*inputs, **attributes, **({"call": call} if "call" in taken else {}))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # Rules leave it to Python to find a missing input, a wrong rank or a short list.
        raise InvalidArgument(f"cannot take the inputs {inputs}: {error}") from error
    return made if isinstance(made, tuple) else (made,)


def _folded(outputs: Sequence[Value], inputs: list[Value]) -> Sequence[Value]:
    """Work on weights is done now, unless it makes them larger, as widening them does."""
    given = [x for x in inputs if x is not None]
    if not given or not all(isinstance(x, Tensor) and x.node.op == "constant" for x in given):
        return outputs
    room, most = sum(x.node.shape.nbytes for x in given), max(x.node.shape.size for x in given)

    def is_worth(y: Value) -> bool:
        return type(y) is Tensor and y.node.shape.nbytes <= room and not y.node.has(traits.DRAWS)

    return [folded(y, max(most, y.node.shape.size)) if is_worth(y) else y for y in outputs]


def _body_of(
    node: NodeProto, inputs: list[Value], attributes: dict[str, Any], version: int
) -> tuple[FunctionProto, dict[str, AttributeProto]]:
    """The function by which ONNX defines the op, and the defaults of its attributes."""
    domain = _domain(node.domain)
    schema = (
        defs.get_schema(node.op_type, version, domain)
        if defs.has(node.op_type, version, domain)
        else None
    )
    if schema and schema.has_context_dependent_function:
        fitting = [n for n in schema.context_dependent_function_opset_versions if n <= version]
        body = schema.get_context_dependent_function_with_opset_version(
            max(fitting, default=schema.context_dependent_function_opset_versions[0]),
            _with_attributes(node, attributes).SerializeToString(),
            [_type_proto(x).SerializeToString() for x in inputs],
        )
    elif schema and schema.has_function:
        fitting = [n for n in schema.function_opset_versions if n <= version]
        body = schema.get_function_with_opset_version(
            max(fitting, default=schema.function_opset_versions[0])
        )
    else:
        where = f" of the domain {domain!r}" * bool(domain)
        raise Unimplemented(
            f"this operator{where} is not supported. Export the model without it; "
            "docs/onnx.md lists those that are"
        )
    if not body:
        raise InvalidArgument(f"its inputs {inputs} or its attributes do not suit it")
    defaults = {
        name: x.default_value for name, x in schema.attributes.items() if x.default_value.type
    }
    return FunctionProto.FromString(body), defaults


def _with_attributes(node: NodeProto, attributes: dict[str, Any]) -> NodeProto:
    """With the values of those that refer to the attributes of a function."""
    made = NodeProto(op_type=node.op_type, domain=node.domain, input=node.input, output=node.output)
    for x in node.attribute:
        if x.name in attributes:
            own = (
                helper.make_attribute(x.name, attributes[x.name], attr_type=x.type)
                if x.ref_attr_name
                else x
            )
            made.attribute.append(own)
    return made


def _type_proto(x: Value) -> onnx.TypeProto:
    if isinstance(x, list) and x:
        return helper.make_sequence_type_proto(_type_proto(x[0]))
    if not isinstance(x, Tensor):
        return onnx.TypeProto()
    sizes = [n if isinstance(n, int) else None for n in x.shape]
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(x.type.dtype), sizes)
