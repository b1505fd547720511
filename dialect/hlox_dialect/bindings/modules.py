"""Builds an `ir.Module` of `hlo` functions with the op classes, one node at a time."""

from collections.abc import Sequence

from mlir import ir

from hlox_dialect.bindings.attributes import LARGEST_DENSE_BYTES, AttributeWriter
from hlox_dialect.bindings.views import op_class, register_classes
from hlox_dialect.context import load_upstream_dialects, new_context
from hlox_dialect.declaration import OPS
from hlox_dialect.graph import Function, Node, all_nodes, post_order, reachable
from hlox_dialect.mlir_text.printer import ALIASES, PACK, SymbolNames, spreads

#: What a shared context may take before the next module gets a new one: it frees nothing.
_SHARED_CONTEXT_BYTES = 4 << 20
#: A guess at the types, attributes and locations that an op leaves in its context.
_BYTES_PER_OP = 128


def module_of(functions: Sequence[Function]) -> ir.Module:
    """These functions as public ones, and all that they call as private ones, in a new context."""
    writer = _ModuleWriter(new_context())
    for function in functions:
        writer.symbols.name_of(function)
    for function in functions:
        _Body(writer, writer.symbols.name_of(function)).finish(function)
    return writer.finish(functions)


def state_aliases(module: ir.Module, aliases: Sequence[int]) -> None:
    """On the module's first function."""
    stated = ir.DenseI64ArrayAttr.get(list(aliases), module.context)
    module.body.operations[0].attributes[ALIASES] = stated


class _SharedContext:
    """Builders share a context, since making one takes as long as making hundreds of ops."""

    _latest: "_SharedContext | None" = None

    def __init__(self) -> None:
        self.context = new_context(upstream=("func",))
        self.room = _SHARED_CONTEXT_BYTES
        self.op_count = len(OPS)

    @classmethod
    def get(cls) -> "_SharedContext":
        shared = cls._latest
        if shared is None or shared.room < 0 or shared.op_count != len(OPS):
            shared = cls._latest = cls()
        return shared


class Draft:
    """The module of a function that is being built."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._shared: _SharedContext | None = _SharedContext.get()
        self._begin(self._shared.context, ())

    def add(self, node: Node) -> None:
        if self._shared:
            size = _constant_bytes(node)
            if size > LARGEST_DENSE_BYTES or self._shared.op_count != len(OPS):
                self._leave_shared_context()
            else:
                self._shared.room -= _BYTES_PER_OP + size
        self._body.add(node)

    def finish(self, function: Function) -> ir.Module:
        """Drops what the function does not need, and adds its signature and its callees."""
        if self._shared and max(map(_constant_bytes, all_nodes(function))) > LARGEST_DENSE_BYTES:
            self._leave_shared_context()
        self._body.finish(function)
        load_upstream_dialects(self._writer.attributes.context)
        return self._writer.finish([function])

    def _leave_shared_context(self) -> None:
        """A context keeps what it was lent, so other programs must not keep this one's alive."""
        self._shared = None
        self._begin(new_context(upstream=("func",)), list(self._body.values))

    def _begin(self, context: ir.Context, nodes: Sequence[Node]) -> None:
        self._writer = _ModuleWriter(context)
        self._body = _Body(self._writer, self._writer.symbols.reserve(self._name))
        for node in nodes:
            self._body.add(node)


def _constant_bytes(node: Node) -> int:
    return node.attrs["value"].nbytes if node.op == "constant" else 0


class _ModuleWriter:
    def __init__(self, context: ir.Context) -> None:
        self.symbols = SymbolNames()
        self.attributes = AttributeWriter(context, self.symbols.name_of)
        self.module = ir.Module.create(self.attributes.unknown)

    def finish(self, written: Sequence[Function]) -> ir.Module:
        register_classes()
        callees = dict.fromkeys(callee for each in written for callee in reachable(each)[::-1])
        for callee in callees:
            if callee not in written:
                _Body(self, self.symbols.name_of(callee), is_private=True).finish(callee)
        return self.module


class _Body:
    """A `func.func` whose signature is known only at its end."""

    def __init__(self, writer: _ModuleWriter, symbol: str, is_private: bool = False) -> None:
        self._attributes = make = writer.attributes
        named = {"sym_name": make.attribute(symbol)}
        if is_private:
            named["sym_visibility"] = make.attribute("private")
        self._func = ir.Operation.create(
            "func.func",
            attributes=named,
            regions=1,
            loc=make.unknown,
            ip=ir.InsertionPoint(writer.module.body),
        )
        self._block = self._func.regions[0].blocks.append()
        self._end = ir.InsertionPoint(self._block)
        self.values: dict[Node, ir.Value] = {}

    def add(self, node: Node) -> None:
        """Adds the node, after any of its operands that are still missing."""
        values = self.values
        if node in values:
            return
        if not all(map(values.__contains__, node.operands)):
            for each in post_order(node.operands):
                self.add(each)
        if node.op == "parameter":
            values[node] = self._argument(node)
        else:
            operands = [values[x] for x in node.operands]
            made = op_class(node.op).of_node(node, operands, self._attributes, self._end)
            values[node] = made.result

    def finish(self, function: Function) -> None:
        make, root = self._attributes, function.root
        results = root.operands if spreads(root) else (root,)
        needed = function.nodes[:-1] if spreads(root) else function.nodes
        for node in needed:
            self.add(node)
        self._erase_all_but(set(needed))
        self._order_arguments(function.parameters)
        returned = [self.values[x] for x in results]
        place = make.location(root.location, root.name if spreads(root) else "")
        ir.Operation.create("func.return", operands=returned, loc=place, ip=self._end)
        inputs = [make.type(x.shape) for x in function.parameters]
        signature = ir.FunctionType.get(inputs, [x.type for x in returned], make.context)
        self._func.attributes["function_type"] = ir.TypeAttr.get(signature, make.context)

    def _argument(self, parameter: Node) -> ir.Value:
        place = self._attributes.location(parameter.location, parameter.name)
        return self._block.add_argument(self._attributes.type(parameter.shape), place)

    def _erase_all_but(self, needed: set[Node]) -> None:
        for node in reversed([x for x in self.values if x not in needed and x.op != "parameter"]):
            operation = self.values.pop(node).owner.operation
            makers = [x.owner for x in operation.operands if isinstance(x, ir.OpResult)]
            operation.erase()
            if makers and makers[-1].operation.name == PACK:
                makers[-1].operation.erase()

    def _order_arguments(self, parameters: Sequence[Node]) -> None:
        declared = [node for node in self.values if node.op == "parameter"]
        if declared != list(parameters):
            for node in parameters:
                old, self.values[node] = self.values[node], self._argument(node)
                old.replace_all_uses_with(self.values[node])
            for _ in declared:
                self._block.erase_argument(0)
