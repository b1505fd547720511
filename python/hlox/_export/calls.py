"""What an export needs for its calls out: their sites, and what to declare and link."""

from hlox._computation import Computation
from hlox._export.names import check_name
from hlox_dialect.call_sites import CallSite, site_of
from hlox_dialect.effects import calls_in
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Node
from hlox_dialect.targets import REGISTERED, CFunction
from hlox_lowering.native import sites
from hlox_lowering.native.generated_ir import ir_of
from hlox_lowering.native.pool import CALL_STRANDS, POLL_STRAND
from hlox_lowering.target import Target

_RUNNERS = {"registered": "hlox_call_c", "fail": "hlox_call_fail", "lapack": "hlox_call_lapack"}
_PARAMETERS = "void *out, const void **in, const char *opaque, size_t size, const char **error"
#: A library leaves signals to its host, so its loops keep no trace of polling.
_NO_POLLING = f"""
define i32 @{sites.POLL}(ptr %context) alwaysinline {{ ret i32 0 }}
define i32 @{POLL_STRAND}(ptr %context) alwaysinline {{ ret i32 0 }}
define i32 @{CALL_STRANDS}(ptr %parallel, ptr %strand, ptr %pointers, i64 %count, i64 %threads,
    ptr %context, ptr %brief_runs) alwaysinline {{
  call void %parallel(ptr %strand, ptr %pointers, i64 %count, i64 %threads)
  ret i32 0
}}"""


class ExportedCalls:
    """The calls of all the programs of one library."""

    def __init__(self) -> None:
        self._sites: list[CallSite] = []

    def __len__(self) -> int:
        return len(self._sites)

    def add(self, calls: list[CallSite]) -> dict[str, str]:
        """Takes a program's calls, and gives the library's symbol for each."""
        first = len(self._sites)
        self._sites += calls
        return {sites.symbol_of(n): _symbol_of(first + n) for n in range(len(calls))}

    @property
    def routines(self) -> list[str]:
        """Those of LAPACK, which run on the thread pool."""
        return self._targets("lapack")

    @property
    def functions(self) -> list[str]:
        """Those that the user's program must define."""
        return self._targets("registered")

    def modules(self, target: Target) -> list[str]:
        lines, runners = [_NO_POLLING], {_RUNNERS[site.kind] for site in self._sites}
        lines += [f"declare i32 @{runner}(ptr, ptr, ptr, i64)" for runner in sorted(runners)]
        lines += [f"declare void @{name}()" for name in self.functions]
        lines += [f"declare void @{name}_()" for name in self.routines]
        lines += map(_site_ir, range(len(self._sites)), self._sites)
        sources = [sites.CALLS_SOURCE] if runners else []
        sources += [sites.LAPACK_SOURCE] if self.routines else []
        return ["\n".join(lines), *(ir_of(source, target) for source in sources)]

    def declarations(self) -> str:
        """For the header."""
        lines = []
        if self.routines:
            lines += [f"/* Needs LAPACK: {', '.join(self.routines)}. */", ""]
        if self.functions:
            lines += [
                "/* Define these targets of custom calls. `in` has a pointer for each operand.",
                " * `out` is the result, or for a tuple an array of pointers. To fail, set *error.",
                " */",
                *(f"void {name}({_PARAMETERS});" for name in self.functions),
                "",
            ]
        return "".join(f"{line}\n" for line in lines)

    def _targets(self, kind: str) -> list[str]:
        return sorted({site.target for site in self._sites if site.kind == kind})


def check_exportable(computation: Computation, taken: list[str]) -> None:
    """Refuses a call whose target C cannot supply, or has the name of an exported function."""
    for call in calls_in(computation._function):
        _check_call(call, taken)


def _check_call(node: Node, taken: list[str]) -> None:
    kind, name, *_ = site_of(node)
    is_python = kind == "registered" and not isinstance(REGISTERED.get(name), CFunction | None)
    if is_python or kind == "callback":
        what = f"the custom call {name!r}" if is_python else f"a JAX callback ({name})"
        raise Unimplemented(f"cannot export {what}: its target is a Python function", node.location)
    if kind == "ffi":
        raise Unimplemented(
            f"cannot export a call of {name!r}, which needs XLA's FFI", node.location
        )
    try:
        if kind not in ("fail", "count", "upstream"):
            check_name(name)
        if name in taken:
            raise InvalidArgument(f"the name {name!r} is that of an exported function")
    except InvalidArgument as error:
        raise InvalidArgument(f"cannot export a custom call: {error}", node.location) from None


def _symbol_of(number: int) -> str:
    return f"hlox.site_{number}"


def _site_ir(number: int, site: CallSite) -> str:
    symbol, (data, *counts) = _symbol_of(number), sites.fields_of(site)
    target = {"registered": f"@{site.target}", "lapack": f"@{site.target}_"}.get(site.kind, "null")
    text = "".join(f"\\{byte:02X}" for byte in data)
    numbers = ", ".join(f"i64 {int(count)}" for count in (len(data), *counts))
    return (
        f'@{symbol}.data = private constant [{len(data) + 1} x i8] c"{text}\\00", align 8\n'
        f"@{symbol} = constant {{ptr, ptr, ptr, i64, i64, i64, i64}} "
        f"{{ptr @{_RUNNERS[site.kind]}, ptr {target}, ptr @{symbol}.data, {numbers}}}"
    )
