"""Has planning treat small programs as it does large ones, and runs their tasks out of order.

Only choices by cost are forced. Every proof stays as it is.
"""

from dataclasses import replace

from hlox._runtime import executable
from hlox_lowering import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.schedules.emission import shared_trips
from hlox_lowering.schedules.emission.entry import EntryWriter
from hlox_lowering.schedules.planning import sharing
from hlox_lowering.schedules.planning.steps import Summaries
from hlox_lowering.target import host_target


def shrink_caches(monkeypatch):
    small = replace(host_target(), l1_bytes=1024, l2_bytes=4096)
    monkeypatch.setattr(executable, "runnable_target", lambda _: small)
    monkeypatch.setattr(cost_model, "_ZEN_NEAR_BYTES", small.l2_bytes)


class _LastTaskFirst(shared_trips.VectorWriter):
    """Trips that depend on each other then go wrong, even if one thread takes them all."""

    def variable(self, name, size):
        var = super().variable(name, size)
        return index.scale(var, -1, size - 1) if name == "%task" else var


def share_short_loops(monkeypatch):
    monkeypatch.setattr(sharing, "threads_for", lambda cycles, options: options.threads)
    monkeypatch.setattr(sharing, "EVEN_PIECES", 1)
    monkeypatch.setattr(shared_trips, "VectorWriter", _LastTaskFirst)


def make_strands_of_short_loops(monkeypatch):
    """One thread runs them, the shortest first. Gives a list that gets each set of them."""
    control, write, made = Summaries._control, EntryWriter.write_side_by_side, []

    def slow(*arguments):
        summary = control(*arguments)
        return summary._replace(cycles=1e4 * summary.cycles)

    def in_turn(writer, step):
        made.append(step)
        write(writer, replace(step, blocks=step.blocks[::-1], threads=1))

    monkeypatch.setattr(Summaries, "_control", slow)
    monkeypatch.setattr(EntryWriter, "write_side_by_side", in_turn)
    return made
