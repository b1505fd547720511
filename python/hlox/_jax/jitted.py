"""A JAX function with its compiled programs, one for each signature."""

import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterable
from operator import attrgetter
from types import MethodType
from typing import Any

import jax
import numpy as np
from jax._src.config import trace_context
from jax._src.core import trace_state_clean
from jax._src.interpreters.mlir import LoweringParameters
from jax._src.random.prng import PRNGKeyArray

from hlox._computation import Computation
from hlox._importers.stablehlo.conversion import convert_module
from hlox._runtime.executable import compile
from hlox_dialect.errors import InvalidArgument, Location

#: Options of `jax.jit` that cannot change a result.
_HINTS = ("donate_argnums", "donate_argnames", "inline", "keep_unused")

#: As jax.export lowers: with closed-over constants inside, and without jaxlib's newest kernels.
_SELF_CONTAINED = LoweringParameters(for_export=True, hoist_constants_as_args=False)

_flatten = jax.tree_util.default_registry.flatten


class Array(np.ndarray):
    """A NumPy array that also answers what code written for `jax.jit` asks of a result."""

    __slots__ = ()

    def block_until_ready(self) -> "Array":
        return self

    @property
    def at(self) -> Any:
        return jax.numpy.asarray(self).at

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array


class _Describers(dict[type, Callable[[Any], Any]]):
    """For each class of argument, the quickest way to all that tracing sees of one."""

    def __missing__(self, kind: type) -> Callable[[Any], Any]:
        describe: Callable[[Any], Any] = jax.typeof
        if kind in (np.ndarray, Array):
            describe = attrgetter("shape", "dtype")
        elif kind in (bool, int, float, complex) or issubclass(kind, (np.generic, jax.core.Tracer)):
            describe = type
        elif kind is PRNGKeyArray:
            describe = attrgetter("_impl", "_base_array.aval")
        elif issubclass(kind, jax.Array):
            describe = attrgetter("aval")
        self[kind] = describe
        return describe


_DESCRIBERS = _Describers()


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
        for key in self._options.keys() - inspect.signature(compile).parameters.keys():
            raise InvalidArgument(f"jit has no option '{key}'")
        numbers, names = _static_arguments(function, static_argnums, static_argnames)
        self._static_numbers, self._static_names = numbers, names
        self._has_static = bool(numbers or names)
        self._jax = jax.jit(
            function, static_argnums=numbers, static_argnames=names, keep_unused=True
        )
        self._programs: dict[Any, Callable[[list[Any]], Any]] = {}
        self._lock = threading.RLock()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        dynamic, static = self._split(args, kwargs) if self._has_static else ((args, kwargs), None)
        leaves, tree = _flatten(dynamic)
        try:
            key = (tree, static, trace_context(), *[_DESCRIBERS[type(x)](x) for x in leaves])
            program = self._programs.get(key)
        except TypeError:
            self._jax.trace(*args, **kwargs)  # Its error names the argument.
            raise
        if program is None:
            if not trace_state_clean():
                return self._jax(*args, **kwargs)
            with self._lock:
                if key not in self._programs:
                    self._programs[key] = self._compile(args, kwargs, leaves)
                program = self._programs[key]
        return program(leaves)

    def computation(self, /, *args: Any, **kwargs: Any) -> Computation:
        """The program for arguments like these, taking their leaves and giving the result's."""
        return self._import(self._jax.trace(*args, **kwargs), return_tuple=False)

    def _split(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
        positional, keywords = list(args), dict(kwargs)
        static: list[tuple[str | int, Any]]
        static = [(key, keywords.pop(key)) for key in self._static_names if key in keywords]
        for number in self._static_numbers:
            if -len(args) <= number < len(args):
                static.append((number, args[number]))
                positional[number] = None
        return (positional, keywords), tuple([(*pair, type(pair[1])) for pair in static])

    def _import(self, traced: Any, *, return_tuple: bool) -> Computation:
        lowered = traced.lower(lowering_platforms=("cpu",), _private_parameters=_SELF_CONTAINED)
        module = lowered.compiler_ir("stablehlo")
        code = getattr(inspect.unwrap(self._function), "__code__", None)
        origin = Location(code.co_filename, code.co_firstlineno) if code else Location("<jit>", 1)
        converted = convert_module(module.operation, return_tuple=return_tuple, own_math=True)
        return converted.parse(origin)

    def _compile(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], examples: list[Any]
    ) -> Callable[[list[Any]], Any]:
        traced = self._jax.trace(*args, **kwargs)
        computation = self._import(traced, return_tuple=True)
        run = compile(computation, **self._options)
        dtypes = [shape.element_type.dtype for shape in computation.parameter_shapes]
        outputs, tree = _flatten(traced.out_info)
        unflatten, asarray, view = tree.unflatten, np.asarray, np.ndarray.view

        def program(leaves: list[Any]) -> Any:
            return unflatten([view(x, Array) for x in run(*map(asarray, leaves, dtypes))])

        def program_with_opaque_types(leaves: list[Any]) -> Any:
            results = run(*map(asarray, map(_to_data, leaves), dtypes))
            return unflatten(map(_from_data, results, outputs))

        types = [x.dtype for x in (*map(jax.typeof, examples), *outputs)]
        is_opaque = any(_is_key(dtype) or dtype == jax.dtypes.float0 for dtype in types)
        return program_with_opaque_types if is_opaque else program

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        name = getattr(self, "__qualname__", "")
        if getattr(sys.modules.get(self.__module__), name, None) is self:
            return name
        return Jitted, (self._function, self._static_numbers, self._static_names, self._options)

    def __repr__(self) -> str:
        return f"<hlox.jit of {self._function!r}>"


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


def _is_key(dtype: Any) -> bool:
    return not isinstance(dtype, np.dtype)


def _to_data(leaf: Any) -> Any:
    """A PRNG key is its bits. The gradient of an integer, of type float0, is all false."""
    if type(leaf) is PRNGKeyArray:
        return leaf._base_array  # What jax.random.key_data gives, without its overhead.
    is_float0 = isinstance(leaf, np.ndarray) and leaf.dtype == jax.dtypes.float0
    return np.zeros(leaf.shape, bool) if is_float0 else leaf


def _from_data(data: Any, output: Any) -> Any:
    if _is_key(output.dtype):
        return jax.random.wrap_key_data(data, dtype=output.dtype)
    if output.dtype == jax.dtypes.float0:
        return np.zeros(output.shape, output.dtype)
    return data.view(Array)
