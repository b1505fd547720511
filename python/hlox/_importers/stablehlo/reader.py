"""Walks a module's functions and regions, and makes the graph. The module is left as it is.

Every shape is inferred from the operands, so the parameters' sizes fix all the symbolic ones.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from jaxlib.mlir import ir
from numpy.typing import NDArray

from hlox._aliasing import Alias, with_aliases
from hlox._computation import Computation
from hlox._importers.hlo.instruction import Instruction
from hlox._importers.locations import users_line
from hlox._importers.stablehlo import rules, sizes, values
from hlox._importers.stablehlo.constants import Constants, closed_over, spread
from hlox._importers.stablehlo.upstream import expansion
from hlox_dialect import limits, ops
from hlox_dialect.effects import keep_effects
from hlox_dialect.errors import (
    IndirectLocation,
    InvalidArgument,
    Location,
    ResourceExhausted,
    Unimplemented,
)
from hlox_dialect.float_mode import ieee_mode
from hlox_dialect.graph import Function, Node, current_location, located
from hlox_dialect.isolation import garbage_put_off
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import known_array
from hlox_lowering.graph.functions import one_or_tuple, parameters_of, results

_RETURNS = frozenset(("func.return", "stablehlo.return", "sdy.return", "shape.assuming_yield"))


def read_module(
    module: Any,
    origin: Location,
    *,
    return_tuple: bool = False,
    hoisted: Sequence[NDArray[Any]] = (),
) -> Computation:
    """A module of JAX's. `origin` stands in where an op has no location of its own.

    `hoisted` has the values of the arguments that JAX has marked as constants.
    """
    reader = Reader(module.operation, origin, own_math=True)
    return reader.entry(reader.functions["main"], return_tuple=return_tuple, hoisted=hoisted)


def body(op: Any, number: int = 0) -> Any:
    if not len(blocks := op.regions[number].blocks):
        raise InvalidArgument(f"@{op.attributes['sym_name'].value} has no body")
    return blocks[0]


class _Scope(dict[Any, Node]):
    """The node of each value in one function. A region's `outer` has the values around it."""

    def __init__(self, outer: "_Scope | None", is_shared: Callable[[Node], bool]) -> None:
        self._outer, self._is_shared = outer, is_shared
        #: For each node of `outer` that is used here, the one that stands for it.
        self.captured: dict[Node, Node] = {}
        self.effects: list[Node] = []
        #: A third of JAX's ops are constants and broadcasts that it has written before.
        self.repeated: dict[Hashable, Node] = {}

    def __missing__(self, value: Any) -> Node:
        if self._outer is None:
            raise InvalidArgument("a value is used before it is defined")
        node = self._outer[value]
        node = self[value] = node if self._is_shared(node) else self.stand_in(node)
        return node

    def stand_in(self, node: Node) -> Node:
        return self.captured.setdefault(node, ops.parameter(number=0, shape=node.shape))

    def function(self, name: str, parameters: Sequence[Node], root: Node) -> Function:
        return Function(name, tuple(parameters), keep_effects(root, self.effects))


class Reader:
    def __init__(
        self, module: Any, origin: Location, resources: Resources | None = None, *, own_math: bool
    ) -> None:
        self.functions = {
            op.attributes["sym_name"].value: op
            for op in body(module)
            if op.operation.name == "func.func"
        }
        self._module, self._origin = module, IndirectLocation(*origin)
        self._places, self._constants = values.Places(origin.file), Constants(module, resources)
        self._shape, self._value = cache(values.shape_of), cache(values.python_value)
        self._rule, self._expansion = cache(rules.rule_for), cache(expansion)
        self._callee, self._own_math = cache(self._read_callee), own_math
        self._is_symbolic, self._is_generic = cache(values.is_symbolic), cache(self._takes_sizes)
        self._under_way: list[str] = []
        self._count = 0
        self._has_symbolic_sizes = False

    @ieee_mode()
    def entry(
        self,
        main: Any,
        shapes: Sequence[Shape] | None = None,
        *,
        return_tuple: bool = False,
        hoisted: Sequence[NDArray[Any]] = (),
    ) -> Computation:
        with self.at(main), self._module.context, ir.Location.unknown(), garbage_put_off():
            shapes = shapes or [self._shape(x.type) for x in body(main).arguments]
            marks = _marks(main, "arg_attrs", len(shapes))
            fixed = [n for n, mark in enumerate(marks) if hoisted and "jax.const" in mark]
            given = dict(zip(fixed, closed_over(hoisted, [shapes[n] for n in fixed]), strict=True))
            free = [n for n in range(len(shapes)) if n not in given]
            parameters = parameters_of([shapes[n] for n in free])
            for n, parameter in zip(free, parameters, strict=True):
                given[n], parameter.name = parameter, values.name_of(body(main).arguments[n])
            scope = self._scope()
            returned = self._call(main, [given[n] for n in range(len(shapes))], scope)
            is_tuple = return_tuple or len(returned) != 1
            root = ops.tuple_(*returned) if is_tuple else returned[0]
            name = self._module.attributes.get("sym_name")
            function = scope.function(name.value if name else "main", parameters, root)
            vars(self).clear()  # Its caches make cycles, which would keep the module alive.
            return _computation(function, [marks[n] for n in free], main, is_tuple)

    def at(self, op: Any) -> located:
        return located(self._places.of(op.location) or self._origin)

    def _scope(self, outer: _Scope | None = None) -> _Scope:
        return _Scope(outer, self._is_shared)

    def _is_shared(self, node: Node) -> bool:
        """Constants and sizes stay known inside a region, and out of a loop's state."""
        return known_array(node) is not None or (
            self._has_symbolic_sizes and node.shape.rank < 2 and sizes.is_known(node)
        )

    @contextmanager
    def _inside(self, name: str) -> Iterator[None]:
        self._under_way.append(name)
        limits.check_computation_nesting(len(self._under_way))
        yield
        self._under_way.pop()

    def _run(self, block: Any, arguments: Sequence[Node], scope: _Scope) -> list[Node]:
        """Adds a block's ops to the scope, and gives what it returns."""
        site = current_location.get()
        scope.update(zip(block.arguments, arguments, strict=True))
        with located(site) as place:
            for view in block:
                op = view.operation
                place.move_to(users_line(self._places.of(op.location), site))
                self._count += 1
                if self._count > limits.MAX_INLINED_OPS:
                    raise ResourceExhausted(f"there are over {limits.MAX_INLINED_OPS:,} ops")
                name, operands = op.name, [scope[x] for x in op.operands]
                if name in _RETURNS:
                    return operands
                defined = list(op.results)
                types = [x.type for x in defined]
                node = _STRUCTURE.get(name, Reader._plain)(self, op, name, operands, types, scope)
                if node.has_effects:
                    scope.effects.append(node)
                made = [node] if len(types) == 1 else results(node)[: len(types)] if types else []
                for value, type_, x in zip(defined, types, made, strict=True):
                    if x.shape != self._shape(type_) and not values.has_room_for(type_, x.shape):
                        raise InvalidArgument(f"{name} gives {x.shape}, but is written as {type_}")
                    scope[value] = x
        raise InvalidArgument("a block must end with a return")

    def _plain(self, op: Any, name: str, operands: list[Node], types: list, scope: _Scope) -> Node:
        """An op that is one instruction, or else that upstream's passes write out."""
        if pipeline := rules.expanding_pass(name, operands, self._own_math):
            inputs, given = tuple(x.type for x in op.operands), tuple(op.attributes.items())
            written = self._expansion(pipeline, name, inputs, tuple(types), given)
            block = body(written.body.operations[0])
            return one_or_tuple(self._run(block, operands, scope))
        attributes = self._attributes(op.attributes)
        for key, region in zip(rules.REGIONS.get(name, ()), op.regions, strict=False):
            attributes[key] = self._closed(region.blocks[0], scope)
        if callees := attributes.pop("called_computations", None):
            attributes["called_computations"] = tuple(map(self._callee, callees))
        return self._instruction(name, operands, types, attributes)

    def _attributes(self, written: Mapping[str, Any]) -> dict[str, Any]:
        attributes: dict[str, Any] = {}
        for key in written:
            if rules.is_read(key):
                value = self._value(written[key])
                for field, x in value.items() if key in rules.GROUPS else [(key, value)]:
                    attributes[rules.RENAMED.get(field, field)] = x
        return attributes

    def _instruction(self, name: str, operands: list[Node], types: list, attributes: dict) -> Node:
        opcode, rule = self._rule(name)
        shapes = list(map(self._shape, types))
        declared = shapes[0] if len(shapes) == 1 else Shape.tuple_of(shapes)
        instruction = Instruction(opcode, declared, operands, [], attributes)
        if any(map(self._is_symbolic, types)):
            instruction.is_symbolic = self._has_symbolic_sizes = True
        node = rule(instruction)
        instruction.check_all_used()
        return node

    def _constant(self, op: Any, name: str, operands: list, types: list, scope: _Scope) -> Node:
        shape = self._shape(types[0])
        array = self._constants.read(op, shape)
        if (key := (id(array), shape)) not in scope.repeated:
            scope.repeated[key] = spread(array, shape)
        return scope.repeated[key]

    def _broadcast(self, op: Any, name: str, operands: list, types: list, scope: _Scope) -> Node:
        if (key := (*operands, *types, *op.attributes.values())) not in scope.repeated:
            scope.repeated[key] = self._plain(op, name, operands, types, scope)
        return scope.repeated[key]

    def _call(self, function: Any, arguments: Sequence[Node], scope: _Scope) -> list[Node]:
        if (name := function.attributes["sym_name"].value) in self._under_way:
            with self.at(function):
                raise InvalidArgument(f"@{name} calls itself, and recursion is not allowed")
        with self._inside(name):
            return self._run(body(function), arguments, scope)

    def _read_callee(self, name: str) -> Function:
        function, scope = self.functions[name], self._scope()
        with located(self._origin):
            parameters = parameters_of([self._shape(x.type) for x in body(function).arguments])
            root = one_or_tuple(self._call(function, parameters, scope))
        return scope.function(name, parameters, root)

    def _takes_sizes(self, name: str) -> bool:
        function = self.functions[name]
        return self._is_symbolic(function.attributes["function_type"]) or any(
            "jax.global_constant" in mark for mark in _marks(function, "arg_attrs", 0)
        )

    def _func_call(self, op: Any, name: str, operands: list, types: list, scope: _Scope) -> Node:
        """A function with symbolic sizes is read anew for each call."""
        written = op.attributes
        callee = written["callee" if name == "func.call" else "decomposition"].value
        if name != "func.call" and rules.is_own(name := written["name"].value, operands):
            fields = written.get("composite_attributes", ())
            attributes = self._attributes({field.name: field.attr for field in fields})
            return self._instruction(name, operands, types, attributes)
        if not self._is_generic(callee):
            return ops.call(*operands, to_apply=self._callee(callee))
        self._has_symbolic_sizes, function = True, self.functions[callee]
        return one_or_tuple(self._call(function, operands, scope))

    def _in_place(self, op: Any, name: str, operands: list, types: list, scope: _Scope) -> Node:
        """A region that runs once. On one device, a shard is the whole array."""
        arguments = list(zip(body(op).arguments, operands, strict=False))
        if not all(values.has_room_for(x.type, node.shape) for x, node in arguments):
            raise Unimplemented(f"{name} splits an array over several devices")
        with self._inside(""):
            return one_or_tuple(self._run(body(op), [node for _, node in arguments], scope))

    def _closed(self, block: Any, outer: _Scope) -> Function:
        """A reducer, a comparator or the like."""
        scope, parameters = (
            self._scope(outer),
            parameters_of(map(self._shape, block.arguments.types)),
        )
        with self._inside(""):
            root = one_or_tuple(self._run(block, parameters, scope))
        if scope.captured:
            raise Unimplemented("only the region of a loop or a branch can use values around it")
        return scope.function(f"region_{self._count}", parameters, root)

    def _with_state(
        self, blocks: Sequence[Any], operands: list[Node], outer: _Scope
    ) -> tuple[Node, list[Function]]:
        """Functions of one tuple: the operands, then what the blocks use from around them.

        The second block, a loop's body, returns the whole tuple.
        """
        pairs = zip(blocks[0].arguments.types, operands, strict=True)
        shapes = [x.shape if self._is_symbolic(type) else self._shape(type) for type, x in pairs]
        read = []
        for block in blocks:
            scope, arguments = self._scope(outer), parameters_of(shapes)
            with self._inside(""):
                read.append((scope, arguments, self._run(block, arguments, scope)))
        captured = list(dict.fromkeys(x for scope, _, _ in read for x in scope.captured))
        state = Shape.tuple_of([*shapes, *(x.shape for x in captured)])
        functions: list[Function] = []
        for scope, arguments, made in read:
            parameters, extra = parameters_of([state]), list(map(scope.stand_in, captured))
            # Only now is the tuple's shape known, so the stand-ins turn into its elements.
            for index, x in enumerate([*arguments, *extra]):
                x.op, x.operands, x.attrs = "get_tuple_element", parameters, {"index": index}
            root = ops.tuple_(*made, *extra) if functions else one_or_tuple(made)
            functions.append(scope.function(f"region_{self._count}", parameters, root))
        return ops.tuple_(*operands, *captured), functions

    def _while(self, op: Any, name: str, operands: list, types: list, scope: _Scope) -> Node:
        state, (test, step) = self._with_state([body(op), body(op, 1)], operands, scope)
        scope.effects.append(loop := ops.while_(state, condition=test, body=step))
        return ops.get_tuple_element(loop, index=0) if len(types) == 1 else loop

    def _case(self, op: Any, name: str, operands: list, types: list, scope: _Scope) -> Node:
        branches = [self._with_state([region.blocks[0]], [], scope) for region in op.regions]
        states, functions = [state for state, _ in branches], [f for _, (f,) in branches]
        return ops.conditional(*operands, *states, branch_computations=functions)


#: The ops that need more of the module than their operands and attributes.
_STRUCTURE: dict[str, Callable[..., Node]] = {
    **{f"{x}.constant": Reader._constant for x in ("stablehlo", "chlo", "arith", "sdy")},
    "stablehlo.broadcast_in_dim": Reader._broadcast,
    "func.call": Reader._func_call,
    "stablehlo.composite": Reader._func_call,
    "stablehlo.while": Reader._while,
    "stablehlo.case": Reader._case,
    "stablehlo.if": Reader._case,
    "sdy.manual_computation": Reader._in_place,
    "sdy.named_computation": Reader._in_place,
    "shape.assuming": Reader._in_place,
}


def _computation(function: Function, marks: list[Any], main: Any, is_tuple: bool) -> Computation:
    """With JAX's names for the results, and the donations that the parameters' marks state."""
    key, aliases = "jax.result_info", []
    names = [str(x[key]).strip('"') if key in x else "" for x in _marks(main, "res_attrs", 0)]
    for number, mark in enumerate(marks):
        if "tf.aliasing_output" in mark:
            aliases.append(Alias((mark["tf.aliasing_output"].value,) * is_tuple, number, ()))
        elif "jax.buffer_donor" in mark and mark["jax.buffer_donor"].value:
            aliases.append(Alias(None, number, ()))
    return with_aliases(Computation(function, _result_names=tuple(names)), aliases)


def _marks(function: Any, key: str, count: int) -> list[Any]:
    """The attributes of each argument or result."""
    return list(function.attributes[key]) if key in function.attributes else [{}] * count
