"""From LLVM IR to machine code."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_char_p, c_void_p
from functools import cache
from typing import Any, NamedTuple

from numpy.typing import NDArray

from hlox_dialect.aligned import ALIGNMENT
from hlox_dialect.errors import Error
from hlox_lowering.cost_model import cost_model
from hlox_lowering.llvm_api import api, check, memory_buffer, take_message
from hlox_lowering.target import Target

#: Kernels arrive vectorized and unrolled, so a clean-up is all that they need.
#: An array on the stack seems to escape into its memref descriptor until `instsimplify` has run.
PASSES = (
    "always-inline,"
    "function(instsimplify,sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm)),"
    "globaldce"
)
#: LLVM's instruction schedulers take quadratic time in a long block. The second one does nothing
#: that an x86 core does not do for itself, and the first can stop tracking distant accesses.
_OPTIONS = (b"hlox", b"-post-RA-scheduler=false", b"-dag-maps-huge-region=200")
_QUICK_LEVEL, _USUAL_LEVEL = 0, 2
_POSITION_INDEPENDENT, _SMALL_CODE_MODEL = 2, 3
_ASSEMBLY_FILE, _OBJECT_FILE = 0, 1
_RETURN_STATUS = 2
_WEAK_LINKAGE = 5
#: A target machine takes a millisecond to set up for its first function. Each serves one thread.
_idle_machines: defaultdict[tuple[Target, int], list[int]] = defaultdict(list)


def object_code(llvm_ir: str, target: Target) -> bytes:
    """A position-independent object file."""
    with _compiling(llvm_ir, target) as module:
        module.run(PASSES)
        return module.emit(_OBJECT_FILE)


def translated_object_code(
    make: Callable[[int], int],
    target: Target,
    *,
    defined: Mapping[str, str] = {},
    declared: Mapping[str, str] = {},
    is_quick: bool = False,
) -> bytes:
    """The code of the module that `make` gives in a context.

    The functions in `defined` and `declared` take those symbols, and the former become weak.
    `is_quick` gives unoptimized code, in linear time.
    """
    with ExitStack() as cleanup:
        module = _Module(make, target, cleanup, _QUICK_LEVEL if is_quick else _USUAL_LEVEL)
        for name in defined:
            api().LLVMSetLinkage(_symbol(module.handle, name), _WEAK_LINKAGE)
        _renamed(module.handle, {**defined, **declared})
        module.run("function(instsimplify)" if is_quick else PASSES)
        return module.emit(_OBJECT_FILE)


def assembly(llvm_ir: str, target: Target) -> str:
    with _compiling(llvm_ir, target) as module:
        module.run(PASSES)
        return module.emit(_ASSEMBLY_FILE).decode()


def optimized_ir(llvm_ir: str, target: Target) -> str:
    with _compiling(llvm_ir, target) as module:
        module.run(PASSES)
        return take_message(api().LLVMPrintModuleToString(module.handle))


def linked_object_code(modules: Sequence[str], target: Target) -> bytes:
    """One object file of modules that are already optimized."""
    with _compiling(modules[0], target) as module:
        for llvm_ir in modules[1:]:
            module.link(module.parse(llvm_ir))
        return module.emit(_OBJECT_FILE)


class Part(NamedTuple):
    llvm_ir: str
    #: New names for its symbols. Several declarations may take the same one.
    renames: Mapping[str, str] = {}


def sealed_object_code(
    parts: Sequence[Part],
    constants: Mapping[str, NDArray[Any]],
    exported: Mapping[str, str],
    target: Target,
) -> bytes:
    """One object file, whose only global symbols are those in `exported`, under their new names."""
    with _compiling("", target) as module:
        for part in parts:
            module.link(_renamed(module.parse(part.llvm_ir), part.renames))
        module.link(module.define(constants))
        kept = ";".join(f"preserve-gv={symbol}" for symbol in exported)
        module.run(f"internalize<{kept}>,{PASSES}")
        # By way of names that C cannot spell, since any other may be in use inside.
        _renamed(module.handle, {old: f"{new}.exported" for old, new in exported.items()})
        _renamed(module.handle, {new: f"{new}.inner" for new in exported.values()})
        _renamed(module.handle, {f"{new}.exported": new for new in exported.values()})
        return module.emit(_OBJECT_FILE)


def features_among(names: Sequence[str], target: Target) -> list[str]:
    """Those that the target has. LLVM's C API does not say, but its inliner acts on them."""
    own = target.features and f"{target.features},"
    probes = (
        f'define internal void @needs_{n}() "target-features"="{own}+{name}" '
        f"{{ store volatile i8 0, ptr @sink\nret void }}\n"
        f"define void @caller_{n}() {{ call void @needs_{n}()\nret void }}"
        for n, name in enumerate(names)
    )
    with _compiling("\n".join(["@sink = global i8 0", *probes]), target) as module:
        module.run("cgscc(inline),globaldce")
        return [x for n, x in enumerate(names) if not _symbol(module.handle, f"needs_{n}")]


def _symbol(module: Any, name: str) -> int | None:
    llvm, text = api(), name.encode()
    return llvm.LLVMGetNamedFunction(module, text) or llvm.LLVMGetNamedGlobal(module, text)


def _renamed(module: Any, renames: Mapping[str, str]) -> Any:
    for old, new in renames.items():
        symbol, namesake = _symbol(module, old), _symbol(module, new)
        if symbol and namesake and symbol != namesake:
            api().LLVMReplaceAllUsesWith(symbol, namesake)
        elif symbol:
            api().LLVMSetValueName2(symbol, new.encode(), len(new))
    return module


class _Module:
    """A module in a context of its own, so that threads can compile at once."""

    def __init__(
        self, source: str | Callable[[int], int], target: Target, cleanup: ExitStack, level: int
    ) -> None:
        llvm = api()
        self._triple = target.triple.encode()
        try:
            self._machine = _idle_machines[target, level].pop()
        except IndexError:
            self._machine = _new_machine(target, level)
        cleanup.callback(_idle_machines[target, level].append, self._machine)
        self._layout = llvm.LLVMCreateTargetDataLayout(self._machine)
        cleanup.callback(llvm.LLVMDisposeTargetData, self._layout)
        self._options = llvm.LLVMCreatePassBuilderOptions()
        cleanup.callback(llvm.LLVMDisposePassBuilderOptions, self._options)
        self._context = llvm.LLVMContextCreate()
        cleanup.callback(llvm.LLVMContextDispose, self._context)  # and the modules in it
        self.handle = (
            self.parse(source) if isinstance(source, str) else self._checked(source(self._context))
        )

    def parse(self, llvm_ir: str) -> Any:
        module, text = c_void_p(), memory_buffer(llvm_ir.encode())
        _call("parse the IR", api().LLVMParseIRInContext, self._context, text, byref(module))
        return self._checked(module)

    def _checked(self, module: Any) -> Any:
        _call("verify the IR", api().LLVMVerifyModule, module, _RETURN_STATUS)
        return self._for_target(module)

    def define(self, constants: Mapping[str, NDArray[Any]]) -> Any:
        """A module of read-only globals, made from the arrays' bytes with no text in between."""
        llvm = api()
        module = llvm.LLVMModuleCreateWithNameInContext(b"constants", self._context)
        for name, array in constants.items():
            data = llvm.LLVMConstStringInContext2(self._context, array.ctypes.data, array.nbytes, 1)
            variable = llvm.LLVMAddGlobal(module, llvm.LLVMTypeOf(data), name.encode())
            llvm.LLVMSetInitializer(variable, data)
            llvm.LLVMSetGlobalConstant(variable, 1)
            llvm.LLVMSetAlignment(variable, ALIGNMENT)
        return self._for_target(module)

    def link(self, other: Any) -> None:
        if api().LLVMLinkModules2(self.handle, other):
            raise Error("LLVM could not link the modules")

    def run(self, passes: str) -> None:
        error = api().LLVMRunPasses(self.handle, passes.encode(), self._machine, self._options)
        check(error, "run its passes")

    def emit(self, kind: int) -> bytes:
        llvm, message, buffer = api(), c_void_p(), c_void_p()
        if llvm.LLVMTargetMachineEmitToMemoryBuffer(
            self._machine, self.handle, kind, byref(message), byref(buffer)
        ):
            raise Error(f"LLVM could not generate code: {take_message(message)}")
        try:
            start, size = llvm.LLVMGetBufferStart(buffer), llvm.LLVMGetBufferSize(buffer)
            return bytes((ctypes.c_char * size).from_address(start))
        finally:
            llvm.LLVMDisposeMemoryBuffer(buffer)

    def _for_target(self, module: Any) -> Any:
        api().LLVMSetTarget(module, self._triple)
        api().LLVMSetModuleDataLayout(module, self._layout)
        return module


@cache
def _set_options() -> None:
    api().LLVMParseCommandLineOptions(len(_OPTIONS), (c_char_p * len(_OPTIONS))(*_OPTIONS), None)


def _new_machine(target: Target, level: int) -> int:
    _set_options()
    triple, back_end = target.triple.encode(), c_void_p()
    _call("find the target", api().LLVMGetTargetFromTriple, triple, byref(back_end))
    tuning = ["+prefer-no-gather"] * cost_model(target).has_slow_gathers
    features = ",".join(filter(None, [target.features, *tuning]))
    return api().LLVMCreateTargetMachine(
        back_end, triple, target.cpu.encode(), features.encode(),
        level, _POSITION_INDEPENDENT, _SMALL_CODE_MODEL,
    )  # fmt: skip


@contextmanager
def _compiling(llvm_ir: str, target: Target) -> Iterator[_Module]:
    with ExitStack() as cleanup:
        yield _Module(llvm_ir, target, cleanup, _USUAL_LEVEL)


def _call(action: str, function: Callable[..., int], *arguments: Any) -> None:
    """Calls a function that returns nonzero on failure and whose last argument takes a message."""
    message = c_void_p()
    failed = function(*arguments, byref(message))
    text = take_message(message) if message else ""
    if failed:
        raise Error(f"LLVM could not {action}: {text.strip()}")
