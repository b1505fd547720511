"""Inputs and error measures for the tests of factorizations."""

import numpy as np

import hlox
from hlox_dialect import reference
from hlox_dialect.shape import Shape
from running import built
from support import random_array, shape_of


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def wide(a):
    return a.astype(np.result_type(a.dtype, np.float64))


def eps_of(a):
    return float(np.finfo(a.dtype).eps)


def conditioned(shape, condition, seed=0, *, definite=False):
    """Matrices whose singular values fall evenly, on a log scale, from 1 to 1 / condition."""
    shape = Shape.parse(shape)
    *batch, rows, columns = shape.dims
    rank = min(rows, columns)
    u, v = (
        np.linalg.qr(wide(random_array(shape.with_dims((*batch, size, rank)), seed + number))).Q
        for number, size in enumerate((rows, columns))
    )
    a = (u * np.geomspace(1, 1 / condition, rank)) @ adjoint(u if definite else v)
    return a.astype(shape.element_type.dtype)


def compiled(body, *arguments, **options):
    computation = built(body, *map(shape_of, arguments))
    return hlox.compile(computation, cache=False, **{"threads": 2, **options})


def run(body, *arguments, **options):
    return compiled(body, *arguments, **options)(*arguments)


def expected(body, *arguments):
    return reference.evaluate(built(body, *map(shape_of, arguments))._function, arguments)


def assert_near_reference(body, *arguments, ulps=200, **options):
    """Within so many rounding errors of each result's largest element, and with the same NaNs."""
    got, wanted = run(body, *arguments, **options), expected(body, *arguments)
    for x, y in zip(*(z if isinstance(z, tuple) else (z,) for z in (got, wanted)), strict=True):
        assert (x.dtype, x.shape) == (y.dtype, y.shape)
        largest = np.abs(y[np.isfinite(y)]).max(initial=0)
        tolerance = 0 if y.dtype.kind == "i" else ulps * eps_of(y) * largest
        np.testing.assert_allclose(x, y, rtol=0, atol=tolerance)
