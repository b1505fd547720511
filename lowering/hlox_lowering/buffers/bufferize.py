"""Gives every tensor a buffer, updating in place wherever the old value is dead.

A *slot* is the memory that a chain of tensors lives in, one after the other. A block's results are
asked for in given slots; where lifetimes allow, the chain that makes a result is moved there whole,
and otherwise it is copied at the end.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from hlox_lowering.passes import FIRST_STAGE, Unit, module_pass
from hlox_lowering.report import Source
from hlox_lowering.scalar import index
from hlox_lowering.scalar.congruence import are_apart
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.structured.program import (
    Array,
    Block,
    Constant,
    Empty,
    Nest,
    Program,
    Routine,
    Statement,
    Switch,
    While,
    copy_of,
    defined,
    read,
    updated,
    walk,
)

_COPY = (Source("copy"),)
#: A smaller twin of a donated array is kept, since it lets its writer and a sum share a pass.
_SMALLEST_SPARED_TWIN = 1 << 14


@module_pass("bufferize", follows=FIRST_STAGE)
def bufferize(unit: Unit) -> None:
    """Turns tensors into memrefs, updated in place, and constants into aligned globals."""
    aliases = dict(unit.options.aliases)
    unit.programs = [_bufferize(x, aliases) for x in unit.programs or ()]
    unit.context, unit.lowered = unit.module.context, None


@dataclass(eq=False)
class _Slot:
    buffer: Array
    #: The position, in its block, of the statement that first writes it.
    start: int = -1
    moved_to: "_Slot | None" = None
    is_donated: bool = False

    def home(self) -> Array:
        return self.moved_to.home() if self.moved_to else self.buffer


def _bufferize(program: Program, aliases: Mapping[int, int]) -> Program:
    """`aliases` gives the argument whose buffer a result takes over."""
    outputs = [replace(result) for result in program.body.yields]
    slots = {array: _Slot(array) for array in (*program.parameters, *outputs)}
    donated = {result: program.parameters[argument] for result, argument in aliases.items()}
    slots |= {array: _Slot(array, is_donated=True) for array in donated.values()}
    targets = [slots[donated.get(number, output)] for number, output in enumerate(outputs)]
    _Assignment(slots, program.body, list(donated.values()), targets)
    _rename(program.body, lambda array: slots[array].home())
    return Program(program.name, (*program.parameters, *outputs), program.body, True, len(outputs))


def _reads_only_what_it_writes(nest: Nest, is_same: Callable[[Array], bool]) -> bool:
    """Whether the nest can write over the arrays that `is_same` accepts while it reads them."""
    if nest.sizes == (1,) * len(nest.sizes):
        return True
    place = nest.written
    reads = [load for load in index.loads(nest.expressions()) if is_same(load.array)]
    others = (x.position for x in reads if x.position is not place)
    is_safe = all(are_apart(position, place) for position in others)
    return not reads or (not nest.combiner and is_safe)


def _is_map_of(statement: Statement, array: Array) -> bool:
    return isinstance(statement, Nest) and _reads_only_what_it_writes(
        statement, lambda x: x is array
    )


class _Assignment:
    """Assigns slots in one block, and adds the allocations and copies that it needs."""

    def __init__(
        self,
        slots: dict[Array, _Slot],
        block: Block,
        owned: Sequence[Array],
        targets: Sequence[_Slot],
    ) -> None:
        """`owned` are the tensors from outside that the block may overwrite."""
        self.slots = slots
        self.statements: list[Statement] = []
        self.position = 0
        self.last_use: dict[Array, int] = {}
        for position, statement in enumerate(block.statements):
            self.last_use.update(dict.fromkeys((*read(statement), *updated(statement)), position))
        self.last_use.update(dict.fromkeys(block.yields, len(block.statements)))
        self.writable = set(owned)
        self.fresh: dict[_Slot, Statement | None] = {}
        #: For the slots from outside, the position of the last statement here that uses them.
        self.busy_until = {slots[array]: self.last_use.get(array, -1) for array in owned}
        for self.position, statement in enumerate(block.statements):
            self.assign(statement)
        self.position = len(block.statements)
        self.deliver(block.yields, targets)
        allocations = [Empty(slot.buffer) for slot in self.fresh if not slot.moved_to]
        block.statements, block.yields = [*allocations, *self.statements], ()

    def put(self, array: Array, slot: _Slot) -> None:
        self.slots[array] = slot
        self.writable.add(array)
        if slot in self.busy_until:
            self.busy_until[slot] = self.last_use.get(array, self.position)

    def allocate(self, array: Array, writer: Statement | None = None) -> _Slot:
        slot = _Slot(array, self.position)
        self.fresh[slot] = writer
        self.put(array, slot)
        return slot

    def copied(self, source: Array) -> _Slot:
        result = replace(source)
        if source.size:
            self.statements.append(copy_of(source, result, _COPY))
        return self.allocate(result)

    def dies_here(self, array: Array) -> bool:
        return array in self.writable and self.last_use[array] == self.position

    def taken_over(self, arrays: Sequence[Array], still_read: Sequence[Array]) -> list[_Slot]:
        """Slots that hold these arrays and may be overwritten: their own, or else copies."""
        taken, slots = set(still_read), []
        for array in arrays:
            is_free = self.dies_here(array) and array not in taken
            slots.append(self.slots[array] if is_free else self.copied(array))
            taken.add(array)
        return slots

    def assign(self, statement: Statement) -> None:
        match statement:
            case Empty():
                self.allocate(statement.result)
                return
            case Constant():
                self.slots[statement.result] = _Slot(statement.result)
            case Nest(into=into) if into:
                statement = self.insertion(statement)
            case Routine(targets=targets) if targets:
                slots = self.taken_over(targets, statement.inputs)
                for result, slot in zip(statement.results, slots, strict=True):
                    self.put(result, slot)
            case While():
                self.loop(statement)
            case Switch():
                self.switch(statement)
            case _:
                for result in defined(statement):
                    self.allocate(result, statement)
        self.statements.append(statement)

    def insertion(self, nest: Nest) -> Nest:
        assert nest.into
        target, still_read = nest.into.target, []
        if self.dies_here(target) and not _reads_only_what_it_writes(nest, lambda a: a is target):
            still_read = [load.array for load in index.loads(nest.into.offsets)]
            if target not in still_read:  # The update goes to a temporary first.
                loops = index.loop_variables(nest.sizes)
                update = Array(target.type, (index.volume(loops),))
                self.allocate(update)
                self.statements.append(replace(nest, results=(update,), into=None))
                nest = replace(nest, values=(update.at(index.flatten(loops, nest.sizes)),))
        self.put(nest.results[0], self.taken_over([target], still_read)[0])
        return nest

    def loop(self, loop: While) -> None:
        slots = self.taken_over(loop.inits, read(loop))
        self.slots.update(zip(loop.arguments, slots, strict=True))
        _Assignment(self.slots, loop.test, [], [])
        _Assignment(self.slots, loop.body, loop.arguments, slots)
        for result, slot in zip(loop.results, slots, strict=True):
            self.put(result, slot)

    def switch(self, switch: Switch) -> None:
        owned: list[Array] = []
        for position, result in enumerate(switch.results):
            origins = [_origin(branch, branch.yields[position]) for branch in switch.branches]
            if free := [x for x in origins if x not in owned and self.dies_here(x)]:
                owned.append(free[0])
                self.put(result, self.slots[free[0]])
            else:
                self.allocate(result)
        for branch in switch.branches:
            _Assignment(self.slots, branch, owned, [self.slots[x] for x in switch.results])

    def fits(self, slot: _Slot, target: _Slot) -> bool:
        """Whether all that is written to `slot` could be written to `target` instead."""
        if slot not in self.fresh or slot.moved_to:
            return False
        busy, writer = self.busy_until.get(target, -1), self.fresh[slot]
        if busy == slot.start and isinstance(writer, Nest) and len(writer.results) == 1:
            return _reads_only_what_it_writes(writer, lambda array: self.slots[array] is target)
        return busy < slot.start

    def spare_twins(self, slot: _Slot, target: _Slot) -> None:
        """Moves to `target` the values that lead to `slot` element by element, too."""
        while isinstance(writer := self.fresh[slot], Nest) and len(writer.results) == 1:
            found = (
                x
                for x in read(writer)
                if (x.type, x.size) == (slot.buffer.type, slot.buffer.size)
                and self.last_use[x] == slot.start
                and _is_map_of(writer, x)
                and self.fits(self.slots[x], target)
            )
            if (source := next(found, None)) is None:
                return
            slot = self.slots[source]
            # What only maps read, the schedule keeps in registers.
            readers = (s for s in self.statements if source in read(s))
            if source is not slot.buffer or not all(_is_map_of(s, source) for s in readers):
                slot.moved_to = target

    def deliver(self, results: Sequence[Array], targets: Sequence[_Slot]) -> None:
        pending = []
        for result, target in zip(results, targets, strict=True):
            slot = self.slots[result]
            if self.fits(slot, target):
                slot.moved_to = target
                if target.is_donated and result.nbytes >= _SMALLEST_SPARED_TWIN:
                    self.spare_twins(slot, target)
            elif slot is not target and result.size:
                pending.append((result, target))
        # A copy into a slot that no other copy reads can go first, and may free its own source.
        read_slots = {self.slots[result] for result, _ in pending}
        for result, target in pending:
            if target not in read_slots:
                self.copy_into(result, target)
        pending = [(result, target) for result, target in pending if target in read_slots]
        overwritten = {target for _, target in pending}
        # A source that another of these copies overwrites is set aside first.
        sources = [self.copied(r).buffer if self.slots[r] in overwritten else r for r, _ in pending]
        for source, (_, target) in zip(sources, pending, strict=True):
            self.copy_into(source, target)

    def copy_into(self, source: Array, target: _Slot) -> None:
        result = replace(source)
        self.slots[result] = target
        self.statements.append(copy_of(source, result, _COPY))


def _origin(block: Block, array: Array) -> Array:
    """The tensor that this one is made from by a chain of updates."""
    for statement in reversed(block.statements):
        if updated(statement) and array in defined(statement):
            array = updated(statement)[defined(statement).index(array)]
    return array


def _rename(body: Block, home: Callable[[Array], Array]) -> None:
    def exprs(*roots: Expr) -> tuple[Expr, ...]:
        return tuple(index.rewrite_loads(roots, lambda load: home(load.array).at(*load.args)))

    def arrays(old: tuple[Array, ...]) -> tuple[Array, ...]:
        return tuple(map(home, old))

    for s in walk(body):
        if isinstance(s, Nest):
            s.values, s.inits, s.results = exprs(*s.values), exprs(*s.inits), arrays(s.results)
            s.into = s.into and replace(s.into, target=s.results[0], offsets=exprs(*s.into.offsets))
        elif isinstance(s, Routine):
            s.inputs, s.results, s.targets = arrays(s.inputs), arrays(s.results), ()
        elif isinstance(s, While):
            (s.condition,), s.inits, s.arguments, s.results = exprs(s.condition), (), (), ()
        elif isinstance(s, Switch):
            (s.selector,), s.results = exprs(s.selector), ()
