"""Writes the kernel in which threads share a batch of a loop's trips."""

from hlox_dialect.aligned import ALIGNMENT
from hlox_lowering.options import Options
from hlox_lowering.report import KernelInfo
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, constant
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.emission.blocks import BlockWriter
from hlox_lowering.schedules.emission.library import Library
from hlox_lowering.schedules.emission.vector_writer import VectorWriter
from hlox_lowering.schedules.form.phases import joined_sources
from hlox_lowering.schedules.form.plans import BlockPlan, Sharing
from hlox_lowering.schedules.planning.independence import phases_in
from hlox_lowering.schedules.planning.threads import tasks_for
from hlox_lowering.structured.locations import location_text
from hlox_lowering.structured.program import Array
from hlox_lowering.structured.writer import memref_type

#: Stands for the type of the scratch, until the last temporary has its place there.
_SCRATCH_TYPE = "!hlox_scratch"


def advanced(counter: Array, step: int, trips: Expr) -> Expr:
    return counter.at(0) + resize(trips, counter.type, signed=True) * constant(step, counter.type)


class TripsWriter(BlockWriter):
    def __init__(
        self,
        name: str,
        body: BlockPlan,
        sharing: Sharing,
        kernels: Library,
        used: set[Array],
        options: Options,
    ) -> None:
        out = VectorWriter(options, name, kernels.functions)
        super().__init__(out, kernels, used, set())
        self._bytes, self._worker = 0, out.variable("%worker", sharing.threads)
        self._threads, tasks = sharing.threads, tasks_for(sharing.threads, options.target)
        out.arrays.update((x, f"%arg{position}") for position, x in enumerate(sharing.arguments))
        parameters = [(out.arrays[x], x) for x in sharing.arguments]
        count, task = out.fetch(sharing.count), index.as_integer(out.variable("%task", tasks))
        start, stop = (
            index.div(out.as_position(count * (task + n), sharing.batch * tasks + 1), tasks)
            for n in (0, 1)
        )
        for counter, step in sharing.counters.items():
            first = out.fetch(advanced(counter, step, index.as_integer(start)))
            out.store(out.on_stack(counter).at(0), first)
        out.repeat(sharing.batch, lambda *_: self.write(body), start=start, stop=stop)

        #: What to pass after the arguments.
        self.scratch = [Array("i8", (self._bytes * sharing.threads,))] if self._bytes else []
        parameters += [("%scratch", x) for x in self.scratch]
        lines = [*out.prologue, *out.lines]
        for scratch in self.scratch:
            lines = [x.replace(_SCRATCH_TYPE, memref_type(scratch)) for x in lines]
        sources = joined_sources(*phases_in(body))
        declared = [f"{text}: {memref_type(x)} {{llvm.noalias}}" for text, x in parameters]
        declared += ["%task: index", "%worker: index"]
        kernels.functions.launch(name, (x for _, x in parameters), tasks, sharing.threads)
        kernels.functions.define(f"{name}_task", declared, lines, location_text(sources))
        touched = sum(x.nbytes for x in sharing.arguments)
        work = int(sharing.batch * sharing.trip_cycles)
        self.info = KernelInfo(name, "trips", work, touched, sources, sharing.threads)

    def allocate(self, array: Array, role: str = "") -> None:
        size = array.nbytes + -array.nbytes % ALIGNMENT
        offset = self.out.value(index.scale(self._worker, size, self._bytes * self._threads))
        view = f"memref.view %scratch[{offset}][] : {_SCRATCH_TYPE} to {memref_type(array)}"
        self.out.arrays[array] = self.out.op(view)
        self._bytes += size
