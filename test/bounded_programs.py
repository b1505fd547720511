"""Running programs with bounded axes: with poisoned padding, and with versions at any size."""

import itertools
from contextlib import contextmanager
from unittest import mock

import numpy as np

from hlox_dialect import reference
from hlox_dialect.reference.interpreter import RULES
from hlox_lowering.graph.required.calls import lower_calls
from hlox_lowering.graph.required.dynamic import planning
from hlox_lowering.graph.required.dynamic.agreement import check_sizes
from hlox_lowering.graph.required.dynamic.choice import Choice
from hlox_lowering.graph.required.dynamic.chunks import Chunks
from hlox_lowering.graph.required.dynamic.driver import make_shapes_static
from hlox_lowering.options import Options
from hlox_lowering.target import host_target

OPTIONS = Options(host_target())


@contextmanager
def forced_versions(*, cut=False):
    """Gives versions to regions too small to gain by them, and with `cut` cuts all that can be."""
    limits = {"_MOST_UNCUT_OPS": 0 if cut else np.inf, "_MOST_PASSING_SHARE": np.inf}
    choices = {"choose_versions": _some_versions, "choose_chunks": _some_chunks}
    with mock.patch.multiple(planning, **choices, **limits):
        yield


def _some_chunks(estimate, bound):
    """Sizes that seldom add up to the rows, so that the last chunk passes them, or the bound."""
    sizes = [size for size in (7, 3, 2) if size < bound] or [bound]
    rests = np.arange(sizes[0])
    smallest = 1 << len(sizes) - 1
    table = np.where(rests > sum(sizes[1:]), 1, 2 * smallest - 2)
    return Chunks(sizes, np.where(rests <= sizes[-1], smallest, table) * (rests > 0), bound)


def _some_versions(estimate, bounds, batch):
    """The bounds, a half and a third of them, and each of the first two groups alone at 1."""
    versions = [tuple(-(-bound // parts) for bound in bounds) for parts in (1, 2, 3)]
    versions += [(*bounds[:n], 1, *bounds[n + 1 :]) for n in range(min(len(bounds), 2))]
    versions = sorted(set(versions), key=np.prod, reverse=True)
    steps = [sorted(set(lengths))[:-1] for lengths in zip(*versions, strict=True)]
    table = np.zeros([len(own) + 1 for own in steps], np.int32)
    for cell in itertools.product(*map(range, table.shape)):
        sizes = [[*own, bound][n] for own, bound, n in zip(steps, bounds, cell, strict=True)]
        if batch is not None:
            sizes[batch] = [1, *steps[batch]][cell[batch]]  # So that it takes several chunks.
        table[cell] = max(n for n, x in enumerate(versions) if np.greater_equal(x, sizes).all())
    return Choice(versions, steps, table, batch, set(versions[1:]), is_loose=True)


def _poison(shape):
    return np.full(
        shape.dims, np.nan if shape.element_type.is_float else 2, shape.element_type.dtype
    )


def poisoned(live, shape):
    """A dynamic array as the pass takes it: at its bounds, then its sizes."""
    if not shape.dynamic_axes:
        return live
    data = _poison(shape)
    data[tuple(map(slice, live.shape))] = live
    return (data, *[np.array(live.shape[axis], "i4") for axis in shape.dynamic_axes])


def live_part(value, shape):
    if shape.is_tuple:
        return tuple(map(live_part, value, shape.elements))
    if not shape.dynamic_axes:
        return value
    sizes = dict(zip(shape.dynamic_axes, value[1:], strict=True))
    assert all(0 <= size <= shape.dims[axis] for axis, size in sizes.items())
    return value[0][tuple(slice(sizes.get(axis)) for axis in range(shape.rank))]


def static_runner(function):
    """Runs what the pass makes of `function` on the reference interpreter."""
    checked = lower_calls(check_sizes(function, OPTIONS), OPTIONS)
    static = make_shapes_static(checked, OPTIONS)
    assert all(node.shape.is_static for node in static.nodes)

    def run(*arguments):
        packed = list(map(poisoned, arguments, (x.shape for x in function.parameters)))
        with mock.patch.dict(RULES, uninitialized=lambda node: _poison(node.shape)):
            result = reference.evaluate(static, packed)
        has_effects = checked.root.shape != function.root.shape
        return live_part(result[0] if has_effects else result, function.root.shape)

    return run
