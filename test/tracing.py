"""Checks an array expression against NumPy, at every size of its bounded axes."""

import itertools

import numpy as np

import hlox
from hlox_dialect import reference
from hlox_dialect.element_types import element_type
from hlox_lowering.graph.tensor.signature import Axis, Program

AXES = {"b": Axis("b", 3), "s": Axis("s", 4), "t": Axis("t", 4), "u": Axis("u", 1)}


def traced(build, *specs, data_bound=None):
    """A spec is a type and sizes, such as "f32 b s 5"."""
    with Program(data_bound) as program:
        parameters = [
            program.parameter(element_type(type), [AXES.get(x) or int(x) for x in sizes])
            for type, *sizes in map(str.split, specs)
        ]
        made = build(*parameters)
        return program.function("traced", made if isinstance(made, tuple | list) else [made])


def arguments(specs, sizes):
    generator = np.random.default_rng(0)
    for type, *axes in map(str.split, specs):
        shape = [sizes[x] if x in sizes else int(x) for x in axes]
        yield np.asarray(generator.normal(size=shape) * 3).astype(element_type(type).dtype)


def compiled(function, **options):
    return hlox.compile(hlox.Computation(function), cache=False, **options)


def check(build, expected, *specs, least=0, compile=False, data_bound=None):
    function = traced(build, *specs, data_bound=data_bound)
    run = compiled(function) if compile else lambda *xs: reference.evaluate(function, xs)
    names = sorted({x for spec in specs for x in spec.split()} & AXES.keys())
    for values in itertools.product(*(range(least, AXES[x].high + 1) for x in names)):
        xs = list(arguments(specs, dict(zip(names, values, strict=True))))
        got, want = (y if isinstance(y, tuple | list) else [y] for y in (run(*xs), expected(*xs)))
        for a, b in zip(got, want, strict=True):
            assert np.shape(a) == np.shape(b), values
            np.testing.assert_allclose(a, b, 1e-4, 1e-4, err_msg=str(values))
