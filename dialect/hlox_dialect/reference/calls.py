"""Calls out of compiled code, which reach the same targets as a compiled program's."""

import ctypes
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from ctypes import c_char_p, c_size_t, c_void_p

import numpy as np

from hlox_dialect.call_sites import CallSite, site_of
from hlox_dialect.errors import Error, Unimplemented
from hlox_dialect.graph import Function, Node
from hlox_dialect.reference.interpreter import Value, evaluate, node_rule, rule
from hlox_dialect.reference.numerics import Array
from hlox_dialect.reference.state import advance
from hlox_dialect.shape import Dims, Shape
from hlox_dialect.targets import (
    REGISTERED,
    Bytes,
    Callbacks,
    CFunction,
    find_target,
    from_bytes,
    to_bytes,
)

_callbacks: ContextVar[Callbacks] = ContextVar("callbacks", default=())

_C_TARGET = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_char_p, c_size_t, c_void_p)


def evaluate_with_callbacks(
    function: Function, arguments: Sequence[Value], callbacks: Callbacks
) -> Value:
    """The result of a JAX program, which names its Python callbacks by their index."""
    token = _callbacks.set(callbacks)
    try:
        return evaluate(function, arguments)
    finally:
        _callbacks.reset(token)


@node_rule
def custom_call(node: Node, *xs: Value) -> Value:
    site = site_of(node)
    buffers = _run(site, list(map(to_bytes, xs, site.operands)), node.attrs["aliases"])
    return _nested(node.shape, map(from_bytes, buffers, site.results))


@node_rule
def call_out(node: Node, *xs: Array) -> Value:
    buffers = [x.ravel().view(np.uint8) for x in xs]
    count = len(buffers) - node.attrs["is_ordered"]
    results = [*_run(site_of(node), buffers[:count], node.attrs["aliases"]), *buffers[count:]]
    return tuple(map(from_bytes, results, node.shape.elements))


@rule
def end_effects(result: Shape, world: Array) -> None:
    return None


def _nested(shape: Shape, leaves: Iterator[Value]) -> Value:
    return tuple(_nested(x, leaves) for x in shape.elements) if shape.is_tuple else next(leaves)


def _run(site: CallSite, operands: Sequence[Bytes], aliases: Dims) -> list[Bytes]:
    if site.kind == "fail":
        if operands and operands[0].all():
            return []
        raise Error(site.config)
    if site.kind == "count":
        before = advance(site.config, operands[0].view(np.uint64).item())
        return [np.array([before], np.uint64).view(np.uint8)]
    if site.kind == "upstream":
        raise Unimplemented("the reference interpreter cannot run what is left to MLIR's loops")
    if site.kind in ("ffi", "lapack") and site.target not in REGISTERED:
        raise Unimplemented(f"the reference interpreter cannot call {site.target}")
    target, operands = find_target(site, _callbacks.get()), [x.copy() for x in operands]
    if not isinstance(target, CFunction):
        return [x.copy() for x in target(*operands)]
    results = [np.zeros(shape.nbytes, np.uint8) for shape in site.results]
    for position, number in enumerate(aliases):
        results[position] = operands[number] if number >= 0 else results[position]
    ins, outs = ((c_void_p * len(xs))(*(x.ctypes.data for x in xs)) for xs in (operands, results))
    opaque, error = site.config.encode(errors="surrogateescape"), c_char_p()
    out = outs if site.result.is_tuple else outs[0]
    _C_TARGET(target.address)(out, ins, opaque, len(opaque), ctypes.byref(error))
    if error.value is not None:
        raise Error(f"{site.target} failed: {error.value.decode(errors='replace')}")
    return results
