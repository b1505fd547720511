"""Checks of the graph passes that need no native code: the reference runs before and after."""

from collections import Counter

import numpy as np

from hlox_dialect import reference
from hlox_dialect.graph import Function
from hlox_lowering.graph.core_form import check_core_form
from hlox_lowering.graph.functions import reachable
from hlox_lowering.graph.sequence import graph_passes
from hlox_lowering.options import Options
from hlox_lowering.passes import PASSES, Unit
from hlox_lowering.target import host_target
from support import assert_same, function_of


def core_form(function, *, tuned=True):
    unit = Unit(Options(host_target(), tuned=tuned), [function])
    for name in graph_passes(unit.options):
        PASSES[name].run(unit)
    check_core_form(unit.functions[0])
    return unit.functions[0]


def op_counts(function):
    return Counter(node.op for callee in reachable(function) for node in callee.nodes)


def _arrays(value):
    if isinstance(value, tuple):
        return [array for part in value for array in _arrays(part)]
    return [] if value is None else [np.asarray(value)]


def run_core_form(function, arguments, core):
    """The arrays that `function` gives, found by evaluating its core form."""
    flat = [
        np.stack([x.real, x.imag], -1) if x.dtype.kind == "c" else x for x in _arrays(arguments)
    ]
    shapes = [leaf for leaf in function.root.shape.leaves() if leaf.is_array]
    return tuple(
        np.ascontiguousarray(x).view(shape.element_type.dtype).reshape(shape.dims)
        if shape.element_type.is_complex
        else x
        for x, shape in zip(reference.evaluate(core, flat), shapes, strict=True)
    )


def check_passes(function, *arguments, **tolerances):
    """Checks that the plain and the tuned core form keep the values. Returns the tuned one."""
    if not isinstance(function, Function):
        function = function_of(function, *arguments)
    expected = tuple(_arrays(reference.evaluate(function, arguments)))
    for tuned in (False, True):
        core = core_form(function, tuned=tuned)
        assert_same(run_core_form(function, arguments, core), expected, **tolerances)
    return core
