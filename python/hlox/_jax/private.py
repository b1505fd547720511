"""All that hlox uses of JAX's private names, so that a JAX which moves one gets a clear message."""

import copy
import importlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce, wraps
from pathlib import Path
from typing import Any, NamedTuple

import jax

from hlox._jax.versions import NEWEST_TESTED, OLDEST
from hlox_dialect.errors import Unimplemented

#: The module of each name that can be imported from here. It is looked up when first asked for.
_HOMES = {
    "jit": "api",
    "ArrayImpl": "array",
    "debug_infs": "config",
    "debug_nans": "config",
    "disable_jit": "config",
    "trace_context": "config",
    "AbstractToken": "core",
    "Token": "core",
    "eval_jaxpr": "core",
    "trace_state_clean": "core",
    "_post_hook_state": "api",
    "LoweringParameters": "interpreters.mlir",
    "make_ir_context": "interpreters.mlir",
    "MeshExecutable": "interpreters.pxla",
    "shard_arg_handlers": "interpreters.pxla",
    "TypedNdArray": "literals",
    "PRNGKeyArray": "random.prng",
    "register_cache": "util",
    # Importing these from jax.extend would add options to JAX, and so outdate every trace.
    "PipelineStage": "xla_transform",
    "clear_hlo_module_transformation": "xla_transform",
    "register_hlo_module_transformation": "xla_transform",
}
_ARGUMENTS = ("backend", "computation", "compile_options", "host_callbacks", "executable_devices")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return find(f"jax._src.{_HOMES[name]}", name)


def find(module: str, name: str) -> Any:
    try:
        return reduce(getattr, name.split("."), importlib.import_module(module))
    except (ImportError, AttributeError):
        raise moved(f"{module}.{name}") from None


def moved(what: str) -> Unimplemented:
    return Unimplemented(
        f"hlox needs {what}, which JAX {jax.__version__} does not have; "
        f"upgrade hlox, or install a JAX from {OLDEST} to {NEWEST_TESTED}"
    )


def add_alias_of_cpu(platform: str) -> None:
    """As "gpu" is one of "cuda", so that the user's settings need not be changed."""
    find("jax._src.xla_bridge", "_alias_to_platforms")[platform] = ["cpu"]


class Lowering(NamedTuple):
    module: Any
    callbacks: tuple[Any, ...]
    #: The values of the arguments that are marked `jax.const`.
    constants: Sequence[Any]


def lower(traced: Any, *, hoists_constants: bool) -> Lowering:
    """JAX's ordinary lowering. Closed-over arrays that it does not hoist are copied into it."""
    parameters = __getattr__("LoweringParameters")(hoist_constants_as_args=hoists_constants)
    lowered = traced.lower(lowering_platforms=("cpu",), _private_parameters=parameters)
    callbacks = tuple(lowered._lowering.compile_args["host_callbacks"])
    return Lowering(lowered.compiler_ir("stablehlo"), callbacks, lowered._lowering.const_args)


class Compilation:
    """One request of JAX's to compile a module."""

    def __init__(self, original: Callable[..., Any], arguments: dict[str, Any]) -> None:
        self._original, self._arguments = original, arguments
        self.module = arguments["computation"]
        self.callbacks = tuple(arguments["host_callbacks"])
        self.devices = tuple(arguments["executable_devices"])
        self.options = arguments["compile_options"]
        self.client = client = arguments["backend"]
        process = client.process_index()
        self.local_device_count = sum(device.process_index == process for device in self.devices)
        is_cross_compiler = isinstance(client, find("jaxlib._jax", "CompileOnlyPyClient"))
        self.is_for_this_cpu = client.platform == "cpu" and not is_cross_compiler

    def with_flags(self, flags: Mapping[str, object]) -> "Compilation":
        """The same request, with these among its `compiler_options`."""
        options = copy.deepcopy(self.options)
        options.env_option_overrides = list(dict(options.env_option_overrides, **flags).items())
        return Compilation(self._original, self._arguments | {"compile_options": options})

    def with_shardy(self) -> "Compilation":
        """The same request, even if the user has asked for XLA's older partitioner."""
        options = copy.deepcopy(self.options)
        options.executable_build_options.use_shardy_partitioner = True
        return Compilation(self._original, self._arguments | {"compile_options": options})

    def by_xla(self, module: Any) -> Any:
        """XLA's executable for this module, which stands in for the one that JAX asked about."""
        return self._original(**self._arguments | {"computation": module})

    def by_xla_uncached(self, module: Any) -> Any:
        """The same past JAX's cache, whose key takes a millisecond even while it is off."""
        devices = self._arguments["executable_devices"]
        compile = find("jax._src.compiler", "backend_compile_and_load")
        return compile(
            self.client, module, devices, self.options, self._arguments["host_callbacks"]
        )

    def from_bytes(self, serialized: bytes) -> Any:
        """The executable that `serialize()` was called on, after an equal request."""
        devices = self._arguments["executable_devices"]
        return self.client.deserialize_executable(serialized, devices, self.options)

    def beside(self, module: Any) -> Any:
        """XLA's executable for an unrelated module, on the same device."""
        options = find("jaxlib._jax", "CompileOptions")()
        options.device_assignment = self.options.device_assignment
        return self.client.compile_and_load(module, self._arguments["executable_devices"], options)


def intercept_compilations(compile: Callable[[Compilation], Any]) -> None:
    """Hooks in above JAX's persistent cache, so that it never serves XLA's code for ours."""
    original = find("jax._src.compiler", "compile_or_get_cached")
    signature = inspect.signature(original)
    for name in _ARGUMENTS:
        if name not in signature.parameters:
            raise moved(f"the argument `{name}` of jax._src.compiler.compile_or_get_cached")
    # If JAX reached it in another way, the hook would be there and never run.
    caller = Path(find("jax._src.interpreters", "pxla").__file__).read_bytes()
    if b"compiler.compile_or_get_cached(" not in caller:
        raise moved("a call of compiler.compile_or_get_cached in jax._src.interpreters.pxla")

    @wraps(original)
    def hook(*args: Any, **kwargs: Any) -> Any:
        return compile(Compilation(original, signature.bind(*args, **kwargs).arguments))

    find("jax._src", "compiler").compile_or_get_cached = hook


def intercept_serialization(companions: Callable[[bytes], object]) -> None:
    """Pickles `companions(executable)` with each of XLA's executables that JAX serializes.

    JAX's unpickler ignores them, but has rebuilt them by the time that it loads the executable.
    """
    module = "jax.experimental.serialize_executable"
    original = find(module, "_JaxPjrtPickler.persistent_id")

    def persistent_id(pickler: object, value: object) -> Any:
        found = original(pickler, value)
        if found and found[0] == "exec" and (ours := companions(found[1])):
            return (*found, ours)
        return found

    find(module, "_JaxPjrtPickler").persistent_id = persistent_id


@cache
def libraries() -> tuple[str, ...]:
    """The folders whose frames are not the user's."""
    return (*jax.__path__, *find("jax._src.source_info_util", "_exclude_paths"))
