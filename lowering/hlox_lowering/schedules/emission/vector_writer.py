"""Writing kernels: loops, branches, and expressions at any vector width."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import (
    Call,
    Expr,
    Immediate,
    Variable,
    apply,
    cast,
    post_order,
)
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.emission.functions import Functions
from hlox_lowering.schedules.emission.vector_memory import MemoryWriter
from hlox_lowering.schedules.form.lanes import (
    Lane,
    Shuffle,
    as_integers,
    lane_of,
    lanes,
    power_of_two_above,
    splat,
    type_of,
    width_of,
)
from hlox_lowering.structured.writer import literal, memref_type

#: The values that a loop carries from one trip to the next.
State = Sequence[Expr]
#: Writes a loop, as `VectorWriter.repeat` does.
Loop = Callable[..., State]
Bindings = dict[Expr, Expr]
#: Reserves so many elements of a type for each thread; gives the array and this thread's offset.
Scratch = Callable[[str, int], tuple[Array, Expr]]


class Named(Expr):
    """A value that is already written."""

    __slots__ = ("name",)
    name: str


_SPECIAL_OPS = ("arith.index_cast", "arith.addi")


class VectorWriter(MemoryWriter):
    def __init__(self, options: Options, symbol: str, functions: Functions) -> None:
        super().__init__(options)
        self.is_plain = not options.tuned
        self.symbol, self.functions = symbol, functions
        self._outlines = itertools.count()

    def named(self, name: str, like: Expr) -> Expr:
        """An expression for a value that is already written, of the type of `like`."""
        return Named.make(
            "named", like.type, (lanes(width_of(like)),) if lane_of(like) else (), name
        )

    def pin(self, expr: Expr) -> Expr:
        """Writes the expression at this point, rather than where it is first used."""
        return self.named(self.value(expr), expr)

    def fetch(self, expr: Expr) -> Expr:
        """Computes the expression from what memory holds now, for one use only."""
        with self.scope():
            return self.pin(expr)

    def variable(self, name: str, size: int) -> Expr:
        var = Variable.make("var", "index", (), name, size)
        self.values[var] = name
        return var

    def as_position(self, integer: Expr, size: int) -> Expr:
        """An integer that the caller knows to be in [0, size), as an index."""
        name = self.op(f"arith.index_cast {self.value(integer)} : {integer.type} to index")
        return self.variable(name, size)

    def _carry(self, state: State) -> tuple[list[str], str]:
        """Names for the values inside a loop, and the text that starts them off."""
        names = [self.fresh() for _ in state]
        return names, ", ".join(map("{} = {}".format, names, [self.value(x) for x in state]))

    def _yield(self, state: State | None) -> None:
        values = state or ()
        self.terminator("scf.yield", [self.value(x) for x in values], list(map(type_of, values)))

    def repeat(
        self,
        count: int,
        body: Callable[[Expr, State], State | None],
        state: State = (),
        *,
        start: index.Index = 0,
        stop: index.Index | None = None,
    ) -> State:
        """A loop over [0, count), or over a part of it, that threads `state` through its trips."""
        if start == 0 and stop is None and (count <= 1 or self.unrolls):
            for trip in range(count):
                state = body(index.as_index(trip), state) or ()
            return state
        first, last = self.value(start), self.value(count if stop is None else stop)
        counter, (carried, starts) = self.fresh(), self._carry(state)
        results, assignment = self.results(len(state))
        head = f"{assignment}scf.for {counter} = {first} to {last} step {self.value(1)}"
        tail = f" iter_args({starts}) -> ({', '.join(map(type_of, state))})" if state else ""
        with self.region(head + tail):
            self._yield(body(self.variable(counter, count), list(map(self.named, carried, state))))
        return list(map(self.named, results, state))

    def nest(
        self,
        variables: Sequence[Expr],
        body: Callable[[Bindings, State], State | None],
        bound: Bindings,
        state: State = (),
        loops: Sequence[Loop] = (),
    ) -> State:
        """A loop for each variable, around a body that gets their values added to `bound`.

        `loops` write the first of them, in place of `repeat`.
        """
        if not variables:
            return body(bound, state) or ()

        def inner(value: Expr, state: State) -> State:
            return self.nest(variables[1:], body, {**bound, variables[0]: value}, state, loops[1:])

        return (loops[0] if loops else self.repeat)(index.extent(variables[0]), inner, state)

    def sweep(
        self,
        size: int,
        width: int,
        unroll: int,
        body: Callable[[list[Expr], State], State | None],
        state: State = (),
        *,
        narrows: bool = True,
        loop: Loop | None = None,
    ) -> State:
        """Covers [0, size) with vectors. The body gets up to `unroll` of them at a time.

        The last may be partial; with `narrows` it is then no wider than it needs to be.
        """
        step = width * unroll

        def piece(start: index.Index, count: int) -> Expr:
            if width == 1 or (count == 1 and narrows):
                return index.as_index(start)
            fitted = count if self.unrolls else power_of_two_above(count)
            return index.add(start, lanes(min(fitted, width) if narrows else width, count))

        def whole(trip: Expr, state: State) -> State | None:
            starts = (index.scale(trip, step, at) for at in range(0, step, width))
            return body([piece(start, width) for start in starts], state)

        state = (loop or self.repeat)(size // step, whole, state)
        rest = [piece(at, min(width, size - at)) for at in range(size - size % step, size, width)]
        return (body(rest, state) or ()) if rest else state

    def repeat_while(
        self, test: Callable[[State], Expr], body: Callable[[State], State], state: State
    ) -> State:
        types = [type_of(x) for x in state]
        signature = f"({', '.join(types)})"
        (before, starts), after = self._carry(state), [self.fresh() for _ in state]
        results, assignment = self.results(len(state))
        with self.region(f"{assignment}scf.while ({starts}) : {signature} -> {signature}"):
            condition = self.value(test(list(map(self.named, before, state))))
            self.terminator(f"scf.condition({condition})", before, types)
        with self.region("do"):
            self.line(f"^body({', '.join(map('{}: {}'.format, after, types))}):")
            self._yield(body(list(map(self.named, after, state))))
        return list(map(self.named, results, state))

    @contextmanager
    def outlined(self, name: str, captured: Sequence[Expr]) -> Iterator[None]:
        """Makes what is written inside a function of its own, which then has all the registers.

        It can use the arrays and the enclosing loops' variables that occur in `captured`.
        """
        found = post_order(captured)
        variables = {x: self.values[x] for x in found if x.op == "var" and x in self.values}
        types = {self.arrays[x.array]: memref_type(x.array) for x in found if isinstance(x, Load)}
        types |= dict.fromkeys(variables.values(), "index")
        with self.apart(variables) as body:
            yield
        used = list(types)
        symbol = f"{self.symbol}_{name}_{next(self._outlines)}"
        marks = {text: "" if types[text] == "index" else " {llvm.noalias}" for text in used}
        self.functions.define(symbol, [f"{x}: {types[x]}{marks[x]}" for x in used], body)
        signature = ", ".join(types[text] for text in used)
        self.line(f"func.call @{symbol}({', '.join(used)}) : ({signature}) -> ()")

    @contextmanager
    def when(self, condition: Expr) -> Iterator[None]:
        """A branch that is taken if the condition holds in any lane."""
        is_always = isinstance(condition, Immediate) and condition.bits
        with self.scope() if is_always else self.region(f"scf.if {self._any(condition)}"):
            yield

    def _any(self, condition: Expr) -> str:
        name = self.value(condition)
        if lane_of(condition):
            return self.op(f"vector.reduction <or>, {name} : {type_of(condition)} into i1")
        return name

    def mask_bits(self, mask: Expr) -> Expr:
        """An i64 with a bit for each lane."""
        width, name = width_of(mask), self.value(mask)
        if lane_of(mask):
            name = self.op(f"vector.bitcast {name} : {type_of(mask)} to vector<1xi{width}>")
            name = self.op(f"vector.extract {name}[0] : i{width} from vector<1xi{width}>")
        return cast("arith.extui", Named.make("named", f"i{width}", (), name), "i64")

    def needs(self, expr: Expr) -> Sequence[Expr]:
        if expr.op == "rarely":
            return expr.args[0], *expr.args[2:]
        for arg in expr.args:
            if arg.type == "index" and lane_of(expr):
                return ()
        return () if expr.op == "libm" else expr.args

    def write(self, expr: Expr) -> str:
        lane = lane_of(expr)
        type = f"vector<{lane.width}x{expr.type}>" if lane else expr.type
        if lane and expr.__class__ is Expr and "." in expr.op and expr.op not in _SPECIAL_OPS:
            return self._lanewise(expr, lane.width, type)  # Most ops, so they skip the cases.
        match expr:
            case Named():
                return expr.name
            case Expr(op="splat") if expr.args[0].is_constant:
                return self.constant(f"dense<{literal(expr.args[0])}> : {type}")
            case Expr(op="splat"):
                scalar = self.value(expr.args[0])
                return self.op(f"vector.broadcast {scalar} : {expr.type} to {type}")
            case Shuffle():
                (first, second), source = map(self.value, expr.args), type_of(expr.args[0])
                if lane:
                    return self.shuffled(first, second, list(expr.picks), source)
                return self.op(f"vector.extract {first}[{expr.picks[0]}] : {type} from {source}")
            case Expr(op="rarely"):
                return self._rarely(expr)
            case Call(op="libm"):
                return self._libm(expr)
            case Load() if lane:
                return self.vector_load(expr, lane)
            case Expr(op="vector_index"):
                return self._vector_index(expr.args[0], expr.type)
            case Expr(op="arith.index_cast") if lane:
                return self.value(resize(as_integers(expr.args[0]), expr.type, signed=True))
        return self._lanewise(expr, lane.width, type) if lane else super().write(expr)

    def _lanewise(self, expr: Expr, width: int, type: str) -> str:
        args = [splat(arg, width) for arg in expr.args]
        return self.generic(expr, [self.value(x) for x in args], list(map(type_of, args)), type)

    def _rarely(self, expr: Expr) -> str:
        condition, slow, fast = (splat(arg, width_of(expr)) for arg in expr.args[:3])
        result, usual = self.fresh(), self.pin(fast)
        with self.region(f"{result} = scf.if {self._any(condition)} -> {type_of(expr)}"):
            self._yield([Expr.make("arith.select", expr.type, (condition, slow, usual))])
        with self.region("else"):
            self._yield([usual])
        return result

    def _libm(self, expr: Call) -> str:
        width, element, type = width_of(expr), expr.type, type_of(expr)
        signature = f"({', '.join(arg.type for arg in expr.args)}) -> {element}"
        self.functions.declare(expr.callee, signature)
        names = [self.value(splat(arg, width)) for arg in expr.args]

        def call(operands: list[str]) -> str:
            return self.op(f"func.call @{expr.callee}({', '.join(operands)}) : {signature}")

        def one_lane(lane: Expr, state: State) -> State:
            at, so_far = self.value(lane), self.value(state[0])
            parts = [self.op(f"vector.extract {x}[{at}] : {element} from {type}") for x in names]
            inserted = f"vector.insert {call(parts)}, {so_far}[{at}] : {element} into {type}"
            return [self.named(self.op(inserted), expr)]

        if not lane_of(expr):
            return call(names)
        return self.value(self.repeat(width, one_lane, [self.named(names[0], expr)], stop=width)[0])

    def _vector_index(self, position: Expr, type: str) -> str:
        """An index that differs between lanes, as a vector of i32 or i64."""
        match position:
            case Lane():
                numbers = list(range(width_of(position)))
                return self.constant(f"dense<{numbers}> : vector<{len(numbers)}x{type}>")
            case index.Sum():
                parts, offset = index.terms(position)
                uniform = index.linear(((a, f) for a, f in parts.items() if not lane_of(a)), offset)
                moving = [as_integers(a, type) * f for a, f in parts.items() if lane_of(a)]
                return self.value(sum(moving, as_integers(uniform, type)))
            case index.Division():
                op = "arith.divui" if position.op == "div" else "arith.remui"
                return self.value(apply(op, as_integers(position.args[0], type), position.divisor))
        assert isinstance(position, index.Clamp)
        value = position.args[0]
        value = as_integers(value, type) if value.type == "index" else value
        if position.op != "proven":
            value = apply("arith.minsi", apply("arith.maxsi", value, 0), position.greatest)
        return self.value(resize(value, type, signed=True))
