"""Users' passes, and the computation that they make of another.

They run in every compilation, and what they leave is compiled as any program is. So the cache, a
pickle and an export hold their effect, and need to know nothing of the passes themselves.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from hlox._computation import Computation
from hlox_dialect.errors import UNNAMED, Error, InvalidArgument
from hlox_dialect.graph import Function
from hlox_dialect.isolation import isolated
from hlox_dialect.mlir_text import entry_function
from hlox_lowering.options import Options
from hlox_lowering.passes import PASSES, Unit

if TYPE_CHECKING:
    from mlir import ir

#: A function, or the name or pipeline of any passes: users', MLIR's or ours.
Pass = str | Callable[["ir.Module"], object]
Passes = Mapping[str, Pass | Sequence[Pass]]
Registered = TypeVar("Registered", bound=Callable[..., object])

_STAGES = ("hlo", "linalg")


def register_pass(name: str) -> Callable[[Registered], Registered]:
    """Names a function that changes an `ir.Module` in place, for `compile` and `xla-opt`.

    A later pass of the same name replaces it.
    """
    if not isinstance(name, str):
        raise InvalidArgument('register_pass takes a name, as in @hlox.register_pass("my-pass")')

    @isolated
    def register(function: Registered) -> Registered:
        from hlox_lowering.outside_passes import add_users_pass

        if not callable(function):
            raise InvalidArgument(f"the pass {name} must be a function, got {function!r:.80}")
        add_users_pass(name, function)
        return function

    return register


@isolated
def after_passes(computation: Computation, passes: Passes, options: Options) -> Computation:
    if not isinstance(passes, Mapping) or not set(passes) <= set(_STAGES):
        raise InvalidArgument(
            f'passes must be like {{"hlo": [...], "linalg": [...]}}, got {passes!r:.120}'
        )
    on_hlo, on_linalg = (_listed(stage, passes.get(stage, ())) for stage in _STAGES)
    if on_hlo:
        computation = _edit_hlo(computation, on_hlo, options)
    return _edit_linalg(computation, on_linalg, options) if on_linalg else computation


def _listed(stage: str, given: Pass | Sequence[Pass]) -> list[Pass]:
    from hlox_lowering.outside_passes import check_pass, split_pipeline

    passes: list[Pass] = []
    for each in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(each, str) and not callable(each):
            raise InvalidArgument(f"a pass is a function or a name, got {each!r:.80}")
        passes += split_pipeline(each) if isinstance(each, str) else [each]
    for name in (each for each in passes if isinstance(each, str)):
        check_pass(name)
        if name in PASSES and not (stage == "hlo" and name.startswith("hlo-")):
            raise InvalidArgument(f"the pass {name} does not map {stage} to {stage}")
    return passes


def _edit_hlo(computation: Computation, passes: list[Pass], options: Options) -> Computation:
    from hlox_lowering.outside_passes import name_of, run_pass

    unit, entry = Unit(options, [computation._function]), computation._function
    for each in passes:
        run_pass(unit, each)
        try:
            entry = entry_function(unit.functions, UNNAMED, entry.name)
        except Error as error:
            raise InvalidArgument(f"after the pass {name_of(each)}: {error.message}") from None
    return computation._with_function(entry)


def _edit_linalg(computation: Computation, passes: list[Pass], options: Options) -> Computation:
    from hlox_lowering import pipeline
    from hlox_lowering.linalg_import.module import import_module
    from hlox_lowering.linalg_import.signatures import with_signature
    from hlox_lowering.outside_passes import name_of, run_pass, show_products

    source = computation._function
    options = replace(options, aliases=())
    unit = Unit(options, [Function("main", source.parameters, source.root)])
    pipeline.run_passes(unit, pipeline.stage_passes("linalg", options))
    show_products(unit)
    text, signature = str(unit.module), _signature(unit.module)
    for each in passes:
        run_pass(unit, each)
        if _signature(unit.module) != signature:
            raise InvalidArgument(f"the pass {name_of(each)} must keep @main, of type {signature}")
    if str(unit.module) == text:
        return computation
    try:
        entry = entry_function(import_module(unit.module, UNNAMED, unit.constants), UNNAMED)
    except Error as error:
        names = ", ".join(map(name_of, passes))
        raise type(error)(f"after the passes {names}: {error.message}", error.location) from None
    if stated := unit.signatures["main"]:
        entry = with_signature(entry, stated)
    for new, old in zip(entry.parameters, source.parameters, strict=True):
        new.name = old.name
    return computation._with_function(Function(source.name, entry.parameters, entry.root))


def _signature(module: "ir.Module") -> str | None:
    from mlir import ir

    symbols = ir.SymbolTable(module.operation)
    return str(symbols["main"].attributes["function_type"]) if "main" in symbols else None
