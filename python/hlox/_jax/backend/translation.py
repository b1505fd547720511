"""Compiles a module that the cache has no record of, and makes the stub that XLA gets."""

import io
from typing import Any

from hlox._computation import Computation
from hlox._jax import private, refusals
from hlox._jax.backend import handler, pending, records, split_records, stubs, survey
from hlox._jax.backend.reading import computation_of
from hlox._jax.backend.stretches import Splitter, communicates
from hlox._jax.backend.stub_executables import (
    executable_for,
    passing_executable_for,
    shared_executable_for,
)
from hlox._jax.modules import body, functions, operations
from hlox._runtime import cache
from hlox._runtime.callouts import check_targets
from hlox._runtime.program import build, program_key
from hlox_dialect.effects import calls_in
from hlox_dialect.isolation import garbage_put_off, isolated
from hlox_dialect.limits import check_allocation
from hlox_lowering.options import Options


class Translation:
    def __init__(
        self, request: private.Compilation, options: Options, raw: records.Raw | None
    ) -> None:
        self._request, self._raw, self._origin = request, raw, refusals.calling_line()
        self._options = options
        #: Kept alive here until XLA's executable owns them.
        self.entries: list[handler.Entry] = []

    @isolated
    @garbage_put_off()
    def executable(self) -> Any:
        request, module, raw = self._request, self._request.module, self._raw
        main = functions(module)["main"]
        if len(body(main).operations) == 1:  # It only hands its arguments on.
            return self._passing(raw) if raw else request.by_xla_uncached(module)
        with module.context, module.operation.location:
            if len(request.devices) > 1 or any(map(communicates, operations(module))):
                return self._in_stretches()
            aliases = stubs.donations(main)
            computation = self._read(module, aliases)
            if raw:
                return self._recorded(computation, raw)
            _, entry = self._entry_by_value(computation)
            entry.compiled()
            is_long = not survey.is_brief(computation)
            return request.by_xla(stubs.whole_module(module, entry.key, is_asynchronous=is_long))

    def _passing(self, raw: records.Raw) -> Any:
        if raw.may_go_on:
            executable, serialized = passing_executable_for(self._request)
        else:
            executable = self._request.by_xla_uncached(self._request.module)
            serialized = executable.serialize()
        records.store(raw, records.Record(None, False, "", serialized))
        return executable

    def _read(self, module: Any, aliases: stubs.Aliases) -> Computation:
        computation = computation_of(module, self._origin, aliases)
        computation = computation._with_callbacks(self._request.callbacks)._with_random_seed()
        check_allocation(computation.result_shape.nbytes, "the result")
        check_targets(computation)
        return computation

    def _entry(self, digest: str, source: handler.Source, read: Computation) -> handler.Entry:
        kinds = (call.attrs["kind"] for call in calls_in(read._function))
        self.entries.append(handler.entry_for(digest, source, kinds))
        return self.entries[-1]

    def _in_stretches(self) -> Any:
        """Workers compile the stretches side by side, while XLA compiles what calls them."""
        from hlox._jax.backend.partitioning import partitioned
        from hlox._jax.backend.rejoining import rejoin

        request, raw = self._request, self._raw
        sources: dict[handler.Entry, tuple[str, bytes]] = {}
        jobs, are_brief = [], []

        def compile(stretch: Any) -> str:
            computation = self._read(stretch, stubs.donations(functions(stretch)["main"]))
            digest, entry = self._entry_by_value(computation)
            stretch.operation.write_bytecode(source := io.BytesIO())
            sources[entry] = digest, source.getvalue()
            are_brief.append(survey.is_brief(computation))
            options = handler.options_for(computation, self._options)
            if raw and not entry.is_loaded:
                jobs.append(pending.start(entry, computation, options, self._origin))
            return entry.key

        stub, arguments, results = partitioned(request)
        Splitter(stub, compile).split()
        if not all(are_brief):
            stubs.make_asynchronous(functions(stub)["main"])
        rejoin(stub, arguments, results, len(request.devices))
        executable = request.with_shardy().by_xla_uncached(stub)
        for job in filter(None, jobs):
            job.result()
        stretches = [
            split_records.Stretch(digest, entry.key, source, entry.compiled())
            for entry, (digest, source) in sources.items()
        ]
        if raw:
            serialized = None if request.callbacks else executable.serialize()
            split_records.store(raw.digest, split_records.Record(stretches, str(stub), serialized))
        return executable

    def _entry_by_value(self, computation: Computation) -> tuple[str, handler.Entry]:
        """With its digest, which follows from the computation and not from a module's text."""
        options, name = self._options, refusals.name_of(self._request.module)
        source = handler.Source(name, lambda: computation, options, self._request.callbacks)
        digest = program_key(computation, handler.options_for(computation, options))
        return digest, self._entry(digest, source, computation)

    def _recorded(self, computation: Computation, raw: records.Raw) -> Any:
        """XLA compiles the stub while a worker compiles what it calls."""
        request, options = self._request, handler.options_for(computation, self._options)
        entry = self._entry(raw.digest, raw.source, computation)
        may_go_on = raw.may_go_on and not entry.table.failure and not request.callbacks
        is_interpreted = may_go_on and survey.suits_first_tier(computation, options, self._origin)
        job = None
        if not entry.is_loaded and not is_interpreted:
            job = pending.start(entry, computation, options, self._origin)
            if job is None:
                entry.load(build(computation, options, use_cache=True))
        is_long = not is_interpreted and not survey.is_brief(computation)
        stub: bytes | None
        if may_go_on and not is_long:
            executable, stub = shared_executable_for(entry, request)
        else:
            executable = executable_for(entry, request, is_asynchronous=is_long)
            stub = None if request.callbacks else executable.serialize()
        record = records.Record(computation, is_long, entry.key, stub)

        def store(_: object = None) -> None:
            if entry.is_loaded:
                records.store(raw, record._replace(program=entry.program))
            elif is_interpreted:
                records.store(raw, record)
            else:
                cache.store(raw.digest, records.FAILED, 0)

        if is_interpreted:
            records.install(record, entry, raw)
        elif job and may_go_on and pending.may_queue() and survey.is_usual(computation):
            pending.queue_behind(job, request)
            job.add_done_callback(store)
            return executable
        elif job:
            job.result()
        store()
        return executable
