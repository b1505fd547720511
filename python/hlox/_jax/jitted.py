"""A JAX function with its compiled programs, one for each signature."""

import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterable
from types import MethodType
from typing import Any

import jax
import numpy as np

from hlox._computation import Computation
from hlox._importers.stablehlo.reader import read_module
from hlox._jax.leaves import DESCRIBERS, Array, from_data, is_plain, to_data
from hlox._jax.non_finite import check_finite
from hlox._jax.private import (
    Lowering,
    debug_infs,
    debug_nans,
    disable_jit,
    lower,
    register_cache,
    trace_context,
    trace_state_clean,
)
from hlox._jax.private import jit as jax_jit
from hlox._jax.references import Program, uses_references, with_references
from hlox._jax.refusals import explained
from hlox._runtime.executable import compile
from hlox_dialect.errors import InvalidArgument, Location, Unimplemented
from hlox_dialect.float_mode import ieee_mode, is_ieee_mode

#: Options of `jax.jit` that cannot change a result.
_HINTS = (
    "inline", "keep_unused", "in_shardings", "out_shardings", "device", "backend",
    "compiler_options",
)  # fmt: skip
_DONATION = ("donate_argnums", "donate_argnames")

#: Ends a refusal.
_REMEDY = "With jax.jit and JAX_PLATFORMS=hlox, XLA compiles the functions that hlox cannot."

_flatten = jax.tree_util.default_registry.flatten


class _Programs(dict[Any, Callable[[list[Any]], Any]]):
    """A cache in the form that `jax.clear_caches` takes."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__
    cache_clear = dict.clear
    cache_info = dict.__len__
    cache_keys = dict.keys


class Jitted:
    def __init__(
        self,
        function: Callable[..., Any],
        static_argnums: int | Iterable[int] | None,
        static_argnames: str | Iterable[str] | None,
        options: dict[str, Any],
    ) -> None:
        if not callable(function):
            raise InvalidArgument(f"jit takes a function, got {function!r}")
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._options = {key: value for key, value in options.items() if key not in _HINTS}
        self._donation = {key: self._options.pop(key) for key in _DONATION if key in options}
        for key in self._options.keys() - inspect.signature(compile).parameters.keys():
            raise InvalidArgument(f"jit has no option '{key}'")
        numbers, names = _static_arguments(function, static_argnums, static_argnames)
        self._static_numbers, self._static_names = numbers, names
        self._has_static = bool(numbers or names)
        # Not `jax.jit`, which a user may have replaced with ours.
        self._jax = jax_jit(
            function, static_argnums=numbers, static_argnames=names, keep_unused=True
        )
        self._programs = _Programs()
        register_cache(self._programs, "hlox.jit")
        self._lock = threading.RLock()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if disable_jit.value:
            return self._function(*args, **kwargs)
        dynamic, static = self._split(args, kwargs) if self._has_static else ((args, kwargs), None)
        leaves, tree = _flatten(dynamic)
        try:
            key = (tree, static, trace_context(), *[DESCRIBERS[type(x)](x) for x in leaves])
            program = self._programs.get(key)
        except TypeError:
            self._jax.trace(*args, **kwargs)  # Its error names the argument.
            raise
        if program is None:
            if not trace_state_clean():
                return self._jax(*args, **kwargs)
            with self._lock:
                program = self._programs.get(key) or self._compile(args, kwargs, leaves)
                self._programs[key] = program
        return program(leaves)

    @ieee_mode()
    def computation(self, /, *args: Any, **kwargs: Any) -> Computation:
        """The program for arguments like these, taking their leaves and giving the result's."""
        traced = self._donating().trace(*args, **kwargs)
        if uses_references(traced.jaxpr, _flatten((args, kwargs))[0]):
            raise Unimplemented("a computation is pure: pass and return arrays, not a jax.Ref")
        lowering = _lowered(traced)
        with explained(lowering.module, _REMEDY):
            return self._import(lowering, return_tuple=False)

    def eval_shape(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._jax.eval_shape(*args, **kwargs)

    def clear_cache(self) -> None:
        """Forgets the traces and the programs, as `jax.clear_caches` does for every function."""
        self._jax.clear_cache()
        self._programs.clear()

    def _donating(self) -> Any:
        """Only for tracing: to call it would delete the caller's JAX arrays."""
        if not self._donation:
            return self._jax
        static = {"static_argnums": self._static_numbers, "static_argnames": self._static_names}
        return jax_jit(self._function, keep_unused=True, **static, **self._donation)

    def _split(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
        positional, keywords = list(args), dict(kwargs)
        static: list[tuple[str | int, Any]]
        static = [(key, keywords.pop(key)) for key in self._static_names if key in keywords]
        for number in self._static_numbers:
            if -len(args) <= number < len(args):
                static.append((number, args[number]))
                positional[number] = None
        return (positional, keywords), tuple([(*pair, type(pair[1])) for pair in static])

    def _import(self, lowering: Lowering, *, return_tuple: bool) -> Computation:
        code = getattr(inspect.unwrap(self._function), "__code__", None)
        origin = Location(code.co_filename, code.co_firstlineno) if code else Location("<jit>", 1)
        hoisted = list(map(np.asarray, lowering.constants))
        read = read_module(lowering.module, origin, return_tuple=return_tuple, hoisted=hoisted)
        return read._with_callbacks(lowering.callbacks)

    @ieee_mode()
    def _compile(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], examples: list[Any]
    ) -> Callable[[list[Any]], Any]:
        tracer = self._donating() if self._options.get("in_place") else self._jax
        traced = tracer.trace(*args, **kwargs)
        jaxpr, unflatten = traced.jaxpr, traced.out_tree.unflatten
        if uses_references(jaxpr, examples):
            run = with_references(jaxpr, examples, self._on_leaves)
        else:
            run = self._on_leaves(traced, examples)
        name = getattr(self, "__name__", "a jitted function")

        def program(leaves: list[Any]) -> Any:
            # Python's floats and NumPy's f64 are rounded on their way in.
            results = run(leaves) if is_ieee_mode() else ieee_mode()(run)(leaves)
            if debug_nans.value or debug_infs.value:
                check_finite(results, jaxpr, leaves, name)
            return unflatten(results)

        return program

    def _on_leaves(self, traced: Any, examples: list[Any]) -> Program:
        lowering = _lowered(traced)
        with explained(lowering.module, _REMEDY):
            computation = self._import(lowering, return_tuple=True)
            run: Callable[..., Any] = compile(computation._with_random_seed(), **self._options)
        tokens = len(computation.parameter_shapes) - len(examples)
        if tokens:
            run = _without_tokens(run, tokens)
        shapes = computation.parameter_shapes[tokens:]
        dtypes = [x.element_type.dtype if x.is_array else None for x in shapes]
        outputs, asarray, view = traced.jaxpr.out_avals, np.asarray, np.ndarray.view
        if all(map(is_plain, (*map(jax.typeof, examples), *outputs))):
            return lambda leaves: [view(x, Array) for x in run(*map(asarray, leaves, dtypes))]
        return lambda leaves: list(map(from_data, run(*map(to_data, leaves, dtypes)), outputs))

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        name = getattr(self, "__qualname__", "")
        if getattr(sys.modules.get(self.__module__), name, None) is self:
            return name
        options = self._options | self._donation
        return Jitted, (self._function, self._static_numbers, self._static_names, options)

    def __repr__(self) -> str:
        return f"<hlox.jit of {self._function!r}>"


def _lowered(traced: Any) -> Lowering:
    """Closed-over arrays stay out of the module, which would copy them, if their bytes will do."""
    lowering = lower(traced, hoists_constants=True)
    types = map(jax.typeof, lowering.constants)
    if all(is_plain(x) and jax.dtypes.itemsize_bits(x.dtype) >= 8 for x in types):
        return lowering
    return lower(traced, hoists_constants=False)


def _without_tokens(run: Callable[..., Any], count: int) -> Callable[..., Any]:
    """Each ordered effect puts a token before the arguments and the results. Ours run at once."""

    def run_in_order(*arguments: Any) -> Any:
        jax.effects_barrier()
        return run(*[None] * count, *arguments)[count:]

    return run_in_order


def _static_arguments(
    function: Callable[..., Any],
    numbers: int | Iterable[int] | None,
    names: str | Iterable[str] | None,
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Given only positions or only names, finds the others in the signature, as JAX does."""
    infer = (numbers is None) != (names is None)
    numbers = (numbers,) if isinstance(numbers, int) else tuple(numbers or ())
    names = (names,) if isinstance(names, str) else tuple(names or ())
    try:
        parameters = inspect.signature(function).parameters.values() if infer else ()
    except (TypeError, ValueError):
        parameters = ()
    both = {
        number: parameter.name
        for number, parameter in enumerate(parameters)
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        and (number in numbers or parameter.name in names)
    }
    return numbers or tuple(both), names or tuple(both.values())
