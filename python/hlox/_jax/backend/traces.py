"""Times our kernels while `jax.profiler` traces, and gives it their events."""

import ctypes
import json
from collections import defaultdict
from collections.abc import Iterator
from ctypes import PYFUNCTYPE, c_int64, c_void_p
from dataclasses import replace
from weakref import WeakKeyDictionary

import jax

from hlox._debugging.script_profile import label_of
from hlox._jax.backend import handler, pending
from hlox._runtime.program import build
from hlox_dialect.effects import calls_in

#: For each entry, the one that runs in its place while the profiler traces.
_twins: "WeakKeyDictionary[handler.Entry, handler.Entry]" = WeakKeyDictionary()
#: The entries of this trace, by the address of their twin's table.
_traced: dict[int, handler.Entry] = {}

Event = tuple[str, int, int]


class _Call(ctypes.Structure):
    _fields_ = (
        ("earlier", c_void_p),
        ("entry", c_void_p),
        *((name, c_int64) for name in ("thread", "start", "end")),
    )


def include(entry: handler.Entry) -> None:
    """Traces its calls from now on. One with several kernels is compiled again, with timers."""
    pending.wait_for(entry)
    if not entry.is_loaded or entry.source.options.profile:
        return
    if entry not in _twins:
        _twins[entry] = _twin_of(entry)
    entry.table.traced = ctypes.addressof(_twins[entry].table)
    _traced[entry.table.traced] = entry


def _twin_of(entry: handler.Entry) -> handler.Entry:
    program, source = entry.program, entry.source
    if len(program.code.kernels) > 1 and not program.code.is_brief:
        computation = source.read()
        # Other code would draw the same random numbers again.
        if all(call.attrs["kind"] != "count" for call in calls_in(computation._function)):
            source = source._replace(options=replace(source.options, profile=True))
            program = build(computation, handler.options_for(computation, source.options), True)
    twin = handler.Entry(f"{entry.key}traced", source)
    twin.load(program)
    twin.table.timer = handler.timers().address("hlox_add_to_trace")
    return twin


def stop() -> bytes:
    """The calls so far, as a serialized XSpace: one plane, with a line for each thread."""
    for entry in _traced.values():
        entry.table.traced = None
    lines: defaultdict[int, list[Event]] = defaultdict(list)
    address = PYFUNCTYPE(c_void_p)(handler.timers().address("hlox_take_calls"))()
    free = PYFUNCTYPE(None, c_void_p)(("free", ctypes.pythonapi))
    while address:
        call = _Call.from_address(address)
        if traced := _traced.get(call.entry):  # Else it outlasted an earlier trace.
            lines[call.thread] += _events(call, traced)
        address, _ = call.earlier, free(address)
    _traced.clear()
    text = "\n".join(_plane(lines)) if lines else ""
    return jax.profiler.ProfileData.text_proto_to_serialized_xspace(text)


def _events(call: _Call, entry: handler.Entry) -> Iterator[Event]:
    """The call's, and inside it one for each kernel, which stands for all of a loop's trips."""
    kernels, count = entry.program.code.kernels, _twins[entry].table.kernel_count
    yield entry.source.name, call.start, call.end - call.start
    if len(kernels) == 1 and not count:
        yield label_of(kernels[0]), call.start, call.end - call.start
    counters = (c_int64 * (2 * count)).from_address(ctypes.addressof(call) + ctypes.sizeof(call))
    start = call.start
    for kernel, nanoseconds, calls in zip(kernels, counters[::2], counters[1::2], strict=False):
        if calls:
            yield label_of(kernel) + f" ({calls} times)" * (calls > 1), start, nanoseconds
            start += nanoseconds


def _plane(lines: dict[int, list[Event]]) -> Iterator[str]:
    numbers: dict[str, int] = {}
    yield 'planes { name: "/device:CUSTOM:hlox"'
    for thread, events in lines.items():
        first = min(start for _, start, _ in events)
        yield f'lines {{ id: {thread} name: "kernels" timestamp_ns: {first}'
        for name, start, nanoseconds in sorted(events, key=lambda event: event[1]):
            number = numbers.setdefault(name, len(numbers) + 1)
            times = f"offset_ps: {(start - first) * 1000} duration_ps: {nanoseconds * 1000}"
            yield f"events {{ metadata_id: {number} {times} }}"
        yield "}"
    for name, number in numbers.items():
        quoted = json.dumps(name.encode(errors="replace").decode(), ensure_ascii=False)
        yield f"event_metadata {{ key: {number} value {{ id: {number} name: {quoted} }} }}"
    yield "}"
