"""The pass registry, and the unit of compilation that passes work on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from numpy.typing import NDArray

from hlox_dialect.call_sites import CallSite
from hlox_dialect.errors import UNNAMED, InvalidArgument
from hlox_dialect.graph import Function
from hlox_dialect.limits import room_for_wrappers
from hlox_lowering.legality import Dialects, Fault, check_graph
from hlox_lowering.options import Options
from hlox_lowering.report import BufferInfo, Interface, KernelInfo
from hlox_lowering.scalar.pool import Pool

if TYPE_CHECKING:
    from mlir import ir

#: The stage of a module that states none: linalg on tensors.
FIRST_STAGE = "lower-to-linalg"


class KernelStore(Protocol):
    """Where kernels are compiled apart from the function that calls them."""

    def find(self, key: str, number: int, is_negligible: bool) -> Interface | None:
        """A kernel that is already compiled, which the program will call by its kind and number.

        Only for a negligible one will unoptimized code do.
        """

    def add(
        self, lines: list[str], kernels: Mapping[str, tuple[str, Interface]], is_negligible: bool
    ) -> None:
        """Takes the text of a module, and the key and interface of each kernel there by name."""


@dataclass
class Unit:
    """A program on its way down: `hlo` functions at first, an MLIR module once lowered."""

    options: Options
    functions: list[Function] = field(default_factory=list)
    lowered: "ir.Module | None" = None
    #: Where a module is parsed, unless it replaces another.
    context: "ir.Context | None" = None
    #: The module as the `Program`s of structured/, with the pool of their expressions. After
    #: `bufferize` there may be only these, until someone needs the module.
    programs: list[Any] | None = None
    pool: Pool = field(default_factory=Pool)
    #: The values of the module's external globals, by symbol.
    constants: dict[str, NDArray[Any]] = field(default_factory=dict)
    kernels: list[KernelInfo] = field(default_factory=list)
    buffers: list[BufferInfo] = field(default_factory=list)
    #: The calls out of compiled code, in the order of their symbols.
    sites: list[CallSite] = field(default_factory=list)
    #: The workspace, and the part of it that temporaries need apart from per-thread scratch.
    workspace_bytes: int = 0
    arena_bytes: int = 0
    #: The text that the running pass has made the module from.
    written: str = ""
    #: The last pass of the pipeline that the module has been through.
    stage: str = FIRST_STAGE
    #: Whether the module is just as that pass left it. Only then may the next one trust its form.
    is_pristine: bool = False
    #: What `standalone.signature_of` gives for each function, from before any pass.
    signatures: dict[str, str | None] = field(default_factory=dict)
    filename: str = UNNAMED
    #: With one, `schedule` leaves in the module only declarations of most kernels.
    kernel_store: KernelStore | None = None

    @property
    def graphs(self) -> list[Function]:
        if self.lowered is not None:
            raise InvalidArgument("this pass needs hlo input, but this is already lowered")
        return self.functions

    @property
    def module(self) -> "ir.Module":
        if self.lowered is None:
            raise InvalidArgument("this pass needs lowered input; run --lower-to-linalg first")
        return self.lowered

    def replace_module(self, lines: Iterable[str], constants: dict[str, NDArray[Any]]) -> None:
        """Parses and verifies the text that a pass has written."""
        from hlox_dialect.context import lowering_context
        from hlox_lowering import mlir_api

        context = self.lowered.context if self.lowered else self.context or lowering_context()
        self.written = "\n".join(lines)
        self.lowered = mlir_api.parse(self.written, context, "in what a pass has written")
        self.functions, self.constants = [], constants


@dataclass(frozen=True)
class Pass:
    name: str
    summary: str
    run: Callable[[Unit], None]
    #: For a pass on `Unit.programs`, the stage that they must be at.
    follows: str | None = None


PASSES: dict[str, Pass] = {}
ModulePass = Callable[[Unit], None]
GraphPass = Callable[[Function, Options], Function]


def summary_of(function: object) -> str:
    return (function.__doc__ or "").strip().partition("\n")[0]


def module_pass(
    name: str, leaves: Dialects | None = None, *, follows: str | None = None
) -> Callable[[ModulePass], ModulePass]:
    """Registers a pass that changes the unit in place. `leaves` says what it may write.

    One that `follows` a stage finds the module of that stage in `Unit.programs`.
    """

    def register(transform: ModulePass) -> ModulePass:
        def run(unit: Unit) -> None:
            transform(unit)
            text, unit.written = unit.written, ""
            if leaves:
                leaves.check(unit.module, text, f"after {name}")

        PASSES[name] = Pass(name, summary_of(transform), run, follows)
        return transform

    return register


def graph_pass(name: str, leaves: Fault | None = None) -> Callable[[GraphPass], GraphPass]:
    """Registers a pass from an entry function to a new one. It visits the callees itself.

    `leaves` finds fault with any node that the pass should have removed.
    """

    def register(transform: GraphPass) -> GraphPass:
        def run(unit: Unit) -> None:
            with room_for_wrappers():
                unit.functions = [transform(function, unit.options) for function in unit.graphs]
            if leaves:
                for function in unit.functions:
                    check_graph(function, leaves, f"after {name}")

        PASSES[name] = Pass(name, summary_of(transform), run)
        return transform

    return register
