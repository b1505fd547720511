"""A program loaded into this process, and the ways to call it."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from hlox._literal.literal import Literal
from hlox._runtime.call import Entry
from hlox._runtime.linking import Linked
from hlox._runtime.program import Program
from hlox._runtime.values import flat_arguments, result_literal
from hlox_dialect.errors import Error, InvalidArgument
from hlox_dialect.isolation import isolated
from hlox_dialect.limits import check_allocation
from hlox_dialect.shape import Shape
from hlox_dialect.targets import Callbacks


class Runner:
    """Nothing here refers back to it, so dropping it frees the code at once."""

    @isolated
    def __init__(
        self,
        program: Program,
        parameters: Sequence[Shape],
        result: Shape,
        callbacks: Callbacks = (),
        parallel: int | None = None,
    ) -> None:
        code = program.code
        check_allocation(result.nbytes + code.workspace_bytes, "the result with its workspace")
        linked = Linked(program, callbacks, parallel)
        self.entry = Entry(
            linked.main,
            parameters,
            result,
            code.workspace_bytes,
            releases_gil=not code.is_brief,
            flushes_denormals=code.flushes_denormals,
            aliases=code.aliases,
            owner=linked,
            reads_unaligned=all(site.kind == "fail" for site in code.sites),
        )
        self._run_flat = self.entry.builtin(_refuse, returns_tuple=True)
        self._parameters, self._result = tuple(parameters), result
        self._row_major_result = result.without_layout()
        self._is_row_major = result == self._row_major_result
        results = result.elements if result.is_tuple else (result,)
        self._is_flat = all(map(_is_static_array, results))
        #: A result can take over only an argument that is at its bounds.
        self._pads = bool(code.aliases)
        is_plain = _is_static_array if self._pads else _is_array
        self._has_shortcut = all(map(is_plain, (*parameters, *results)))

    def function(self) -> Callable[..., Any]:
        """`call`, behind the native shortcut if arguments and results need no rearranging."""
        if self._has_shortcut:
            return self.entry.builtin(self.call, self._result.is_tuple, hides_sizes=True)
        return self.call

    def call(self, /, *arguments: Any, **keywords: Any) -> Any:
        if keywords:
            raise InvalidArgument(f"arguments go by position, not by name: {', '.join(keywords)}")
        if not self._is_flat:
            return self.row_major(arguments).to_numpy()
        results = self._run_flat(*flat_arguments(arguments, self._parameters, pads=self._pads))
        return results if self._result.is_tuple else results[0]

    def row_major(self, arguments: Sequence[Any]) -> Literal:
        if not isinstance(arguments, list | tuple):
            raise InvalidArgument(f"expected a list of arguments, got a {type(arguments).__name__}")
        results = self._run_flat(*flat_arguments(arguments, self._parameters, pads=self._pads))
        return result_literal(self._row_major_result, iter(results))

    def laid_out(self, arguments: Sequence[Any]) -> Literal:
        literal = self.row_major(arguments)
        if not self._is_flat:
            literal._clear_padding()
        return literal if self._is_row_major else literal.relayout(self._result)


def _is_array(shape: Shape) -> bool:
    return shape.is_array


def _is_static_array(shape: Shape) -> bool:
    return shape.is_array and not shape.dynamic_axes


def _refuse(*arrays: Any) -> NoReturn:
    raise Error("an argument changed its shape or type during the call")
