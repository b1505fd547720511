"""`compile`, and the executables that it gives."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hlox._aliasing import flat_aliases
from hlox._computation import Computation
from hlox._literal.literal import Literal
from hlox._mlir.modules import as_computation
from hlox._mlir.passes import Passes, after_passes
from hlox._runtime.buffer import Buffer
from hlox._runtime.callouts import check_targets, refuse_ffi
from hlox._runtime.environment import contracts, flushes_denormals, thread_count
from hlox._runtime.program import Code, Program, build, program_key
from hlox._runtime.runner import Runner
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import located
from hlox_dialect.isolation import isolated
from hlox_dialect.limits import check_allocation
from hlox_dialect.shape import Shape, as_shape
from hlox_lowering.options import Options
from hlox_lowering.target import runnable_target

if TYPE_CHECKING:
    from mlir import ir

    from hlox_lowering.report import KernelInfo

#: Every later release must read every earlier format.
_PICKLE_FORMAT = 2


@isolated
def compile(
    computation: "Computation | ir.Module",
    *,
    threads: int | None = None,
    optimize: bool = True,
    target_cpu: str | None = None,
    result_shape: Shape | str | None = None,
    cache: bool = True,
    flush_denormals: bool | None = None,
    contract: bool | None = None,
    in_place: bool = False,
    passes: Passes | None = None,
) -> "Executable":
    """Compiles a computation or an MLIR module for this machine.

    `threads` defaults to HLOX_NUM_THREADS, else to the CPUs that the process may use.
    `optimize=False` gives plain loops on one thread, to compare against. `target_cpu` narrows the
    instruction set, as in "x86-64-v3". `result_shape` is the result's shape with the layouts
    that `execute` gives. `cache=False` neither looks for the program on disk nor puts it there.
    `flush_denormals` treats denormals as zero, as XLA does; it defaults to HLOX_FLUSH_DENORMALS.
    `contract` lets `a * b + c` round once, as XLA does; it defaults to HLOX_CONTRACT.
    `in_place=True` lets calls overwrite the arguments that the computation aliases to results.
    `passes` lists passes to run on the "hlo" and the "linalg" module; see `register_pass`.
    """
    request = _Request(
        threads, optimize, target_cpu, cache, flush_denormals, bool(in_place), contract
    )
    computation = as_computation(computation)
    if passes is not None:
        computation = after_passes(computation, passes, request.options(computation))
    if result_shape is not None:
        result_shape = as_shape(result_shape)
        if result_shape.without_layout() != computation.result_shape.without_layout():
            raise InvalidArgument(
                f"result_shape {result_shape} is not the result, {computation.result_shape}"
            )
        parts = computation._function, computation.parameter_shapes, result_shape
        computation = Computation(*parts, computation._aliases, computation._callbacks)
    with located(computation._function.root.location):
        check_allocation(computation.result_shape.nbytes, f"the result {computation.result_shape}")
    executable = Executable.__new__(Executable)
    executable._load(computation, request)
    return executable


@dataclass(frozen=True)
class _Request:
    """What the user asked for, which another machine may answer with other options."""

    threads: int | None
    optimize: bool
    target_cpu: str | None
    cache: bool
    flush_denormals: bool | None = None
    in_place: bool = False
    contract: bool | None = None

    def options(self, computation: Computation) -> Options:
        threads = thread_count(self.threads)
        tuned = bool(self.optimize)
        return Options(
            runnable_target(self.target_cpu),
            threads if tuned else 1,
            tuned,
            flush_denormals=flushes_denormals(self.flush_denormals),
            contract=contracts(self.contract),
            aliases=flat_aliases(computation) if self.in_place else (),
        )


class KernelTime(NamedTuple):
    """What one kernel took in one call of the program."""

    kernel: "KernelInfo"
    seconds: float
    calls: int


class Executable:
    """A compiled computation. Any number of threads can call it at once, and it pickles.

    `executable(*arguments)` takes arrays, Python numbers, literals, buffers and tuples of them,
    and gives a new row-major array, or a tuple of them. A token is None.
    """

    __module__ = "hlox"
    # As a slot, `__call__` holds each executable's own builtin, so no Python frame is entered.
    __slots__ = (
        "__call__", "__weakref__", "_computation", "_options", "_program", "_request", "_runner",
    )  # fmt: skip
    __call__: Callable[..., Any]

    def __init__(self) -> None:
        raise TypeError("hlox.compile makes executables")

    @property
    def computation(self) -> Computation:
        return self._computation

    def execute(self, arguments: Sequence[Any] = ()) -> Literal:
        """Runs on a list of arguments. The result has the layouts that were asked for."""
        return self._runner.laid_out(arguments)

    def execute_to_buffer(self, arguments: Sequence[Any] = ()) -> Buffer:
        """Runs on a list of arguments. The result can go into the next call without a copy."""
        return Buffer._of(self._runner.row_major(arguments))

    def __repr__(self) -> str:
        return repr(self._computation).replace("Computation", "Executable", 1)

    def __getstate__(self) -> dict[str, Any]:
        """The code is opaque bytes, which only the same compiler on the same CPU will open."""
        return {
            "format": _PICKLE_FORMAT,
            # As it was compiled, whatever has since been done to its module.
            "computation": self._computation._with_function(self._computation._function),
            "request": asdict(self._request),
            "key": program_key(self._computation, self._options),
            "code": pickle.dumps(self._program.stored(self._computation), protocol=5),
        }

    @isolated
    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > _PICKLE_FORMAT:
            raise Unimplemented(f"a later hlox pickled this executable (format {state['format']})")
        computation, request = state["computation"], _Request(**state["request"])
        try:
            runnable_target(request.target_cpu)
        except InvalidArgument:
            request = replace(request, target_cpu=None)
        program = None
        if state["key"] == program_key(computation, request.options(computation)):
            program = Program.restored(pickle.loads(state["code"]), computation)
        self._load(computation, request, program)

    @property
    def _code(self) -> Code:
        """The kernels, buffers, and sizes of the arena and the workspace."""
        return self._program.code

    def _profile(self, *arguments: Any, repeats: int = 5) -> list[KernelTime]:
        """Compiles again with timers, and gives each kernel's best time of `repeats` calls."""
        program = build(self._computation, replace(self._options, profile=True), use_cache=False)
        runner, kernels = self._runner_of(program), program.code.kernels
        runner.row_major(arguments)  # Makes the workspace, which starts with the counters.
        counters = runner.entry.workspaces[0][: 16 * len(kernels)].view(np.int64).reshape(-1, 2)
        rounds = []
        for _ in range(repeats):
            counters[...] = 0
            runner.row_major(arguments)
            rounds.append(counters.copy())
        best = zip(kernels, np.min(rounds, axis=0).tolist(), strict=True)
        return [KernelTime(kernel, time * 1e-9, calls) for kernel, (time, calls) in best]

    def _load(
        self, computation: Computation, request: _Request, program: Program | None = None
    ) -> None:
        refuse_ffi(computation)
        check_targets(computation)
        self._computation, self._request = computation, request
        self._options = request.options(computation)
        self._program = program or build(computation, self._options, request.cache)
        self._runner = self._runner_of(self._program)
        self.__call__ = self._runner.function()

    def _runner_of(self, program: Program) -> Runner:
        shapes = self._computation.parameter_shapes, self._computation.result_shape
        return Runner(program, *shapes, self._computation._callbacks)
