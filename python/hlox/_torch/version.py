"""One compilation of a stretch, and the passing of tensors to and from it."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import fx

from hlox._aliasing import flat_aliases
from hlox._computation import Computation
from hlox._importers.torch.reader import Reader, as_constant, location_of
from hlox._importers.torch.symbols import Ranges, expression
from hlox._importers.torch.table import cast, number_type
from hlox._importers.torch.tensors import array_of, inverse, memory_order, tensor_of
from hlox._torch.passing import Passing, Window
from hlox._torch.running import runnable
from hlox._torch.winograd import with_winograd
from hlox_dialect import ops
from hlox_dialect.element_types import F64, S64, U64
from hlox_dialect.errors import Error, InvalidArgument
from hlox_dialect.graph import Function
from hlox_dialect.isolation import garbage_put_off, isolated
from hlox_lowering.graph.tensor import Tensor, zeros
from hlox_lowering.graph.tensor.signature import Program
from hlox_lowering.graph.tensor.sizes import symbol
from hlox_lowering.options import Options
from hlox_lowering.target import host_target

#: What a functional graph ends with, for each input that it changes.
COPY = torch.ops.aten.copy_.default
#: The key in a node's `meta` for an order of its axes in memory, in place of PyTorch's.
ORDER = "hlox_order"


class Interface(NamedTuple):
    name: str
    nodes: list[fx.Node]
    inputs: list[fx.Node]
    outputs: list[fx.Node]
    #: The numbers of the inputs to take as constants.
    frozen: list[int]


class RunError(Error, torch.linalg.LinAlgError, IndexError):
    """A check failed. It is each kind of exception that eager mode raises for one."""


class Version:
    @isolated
    def __init__(self, interface: Interface, ranges: Ranges, arguments: Sequence[Any]) -> None:
        """`ranges` has the sizes that vary, in the order in which `fits` gets them."""
        start, self.ranges = time.perf_counter(), ranges
        #: For each parameter, its argument's number and what makes an array of that.
        self._parameters: list[tuple[int, Any]] = []
        self._repeats: list[tuple[int, int]] = []
        #: For each output, the order that gives its array PyTorch's axes, and its type.
        self._results: list[tuple[tuple[int, ...], torch.dtype | None]] = []
        #: For each input that is changed, its number and that order.
        self._updates: list[tuple[int, tuple[int, ...]]] = []
        try:
            with garbage_put_off(), Program() as program:
                computation = self._read(program, interface, arguments)
        except InvalidArgument as error:
            raise RunError(error.message, error.location) from None
        origin = next(filter(None, map(location_of, interface.nodes)), None)
        self._call = runnable(computation, flat_aliases(computation), origin, start)

    def fits(self, sizes: Sequence[int], arguments: Sequence[Any]) -> bool:
        return all(
            low <= size <= high
            for size, (low, high) in zip(sizes, self.ranges.values(), strict=True)
        ) and not any(arguments[number].stride(axis) for number, axis in self._repeats)

    def run(self, arguments: Sequence[Any]) -> list[Any]:
        arrays = [convert(arguments[number]) for number, convert in self._parameters]
        if self._has_seed:
            seed = torch.empty(2, dtype=torch.int64)
            arrays.append(array_of(seed.random_() if self._draws else seed).view(np.uint64))
        try:
            made = self._call(*arrays)
        except Error as error:
            raise (
                RunError(error.message, error.location) if type(error) is Error else error
            ) from None
        for (number, order), array in zip(self._updates, made[len(self._results) :], strict=True):
            # The runtime has worked on a copy of one with gaps, or of one that overlaps another.
            if array.ctypes.data != (tensor := arguments[number]).data_ptr():
                tensor.detach().copy_(tensor_of(array.transpose(order), tensor.dtype))
        return [
            tensor_of(np.asarray(array, order="C").transpose(order), dtype)
            if dtype
            else array.item()
            for (order, dtype), array in zip(self._results, made, strict=False)
        ]

    def _read(
        self, program: Program, interface: Interface, arguments: Sequence[Any]
    ) -> Computation:
        reader = Reader()
        self._declare(program, reader, interface, arguments)
        self._has_seed = any(map(_may_draw, interface.nodes))
        seed = reader.state = program.parameter(U64, [2], "seed").node if self._has_seed else None
        reader.read(interface.nodes)
        self._draws = reader.state is not seed
        results, aliases = [], []
        for node in interface.outputs:
            example, value = node.meta.get("val"), reader.values[node]
            order = node.meta.get(ORDER, memory_order(example) if torch.is_tensor(example) else ())
            value = value if isinstance(value, Tensor) else cast(value, number_type(example))
            results.append(value.transpose(*order))
            self._results.append((inverse(order), getattr(example, "dtype", None)))
        places = {number: place for place, (number, _) in enumerate(self._parameters)}
        for target, node in {x.args[0]: x for x in interface.nodes if x.target is COPY}.items():
            number = interface.inputs.index(target)
            order = memory_order(arguments[number])
            if not program.parameters[places[number]].shape.dynamic_axes:
                aliases.append((len(results), places[number]))
            results.append(reader.values[node].transpose(*order))
            self._updates.append((number, inverse(order)))
        root = program.checked(ops.tuple_(*(x.node for x in results)))
        function = Function(interface.name, tuple(program.parameters), root)
        if interface.frozen:
            function = with_winograd(function, Options(host_target()))
        return Computation(function, _aliases=tuple(aliases))

    def _declare(
        self, program: Program, reader: Reader, interface: Interface, arguments: Sequence[Any]
    ) -> None:
        """Axes come first, since the versions for smaller sizes follow those."""
        symbols, tensors, numbers = reader.symbols, [], []
        for number, (node, given) in enumerate(zip(interface.inputs, arguments, strict=True)):
            example = node.meta.get("val")
            if not torch.is_tensor(example):
                numbers.append((number, node, example))
            elif given is None:  # It is the token that orders effects.
                reader.values[node] = zeros([0], F64)
            elif number in interface.frozen:
                reader.values[node] = as_constant(given)
            elif window := _window(node, given):
                x = symbols.parameter(program, window.dims, example.dtype, self.ranges, node.name)
                reader.values[node] = x[window.cuts].transpose(*inverse(window.order))
                self._parameters.append((number, window.array))
            else:
                repeated = [a for a, n in enumerate(given.stride()) if not n and given.shape[a] > 1]
                passing = Passing(memory_order(given), tuple(repeated))
                sizes = [1 if a in repeated else example.shape[a] for a in passing.order]
                x = symbols.parameter(program, sizes, example.dtype, self.ranges, node.name)
                is_plain = given.is_contiguous() and passing.order == tuple(range(given.ndim))
                self._parameters.append((number, array_of if is_plain else passing.array))
                self._repeats += [(number, axis) for axis in repeated]
                tensors.append((number, node, x, sizes, passing))
        # The size of an axis that repeats is not in its array, so it comes as a number.
        for number, node, _, _, passing in tensors:
            for axis in passing.repeated:
                self._size(program, reader, node.meta["val"].shape[axis], number, axis)
        for number, node, example in sorted(numbers, key=lambda x: not _is_symbol(x[2])):
            if number_type(example) is S64:
                reader.values[node] = self._size(program, reader, example, number, None)
            else:
                type = number_type(example)
                reader.values[node] = program.parameter(type, [], node.name)
                self._parameters.append((number, type.dtype.type))
        for _, node, x, sizes, passing in tensors:
            x = symbols.related(x, sizes).transpose(*inverse(passing.order))
            reader.values[node] = x.broadcast(symbols.shape(node.meta["val"].shape) or ())

    def _size(self, program: Program, reader: Reader, size: Any, number: int, axis: Any) -> Any:
        """An int argument or the size of an axis. It is a parameter unless it is known."""
        if (known := reader.symbols.size(size)) is not None:
            return known
        expr = expression(size)
        self._parameters.append((number, lambda x: np.int64(x if axis is None else x.shape[axis])))
        node = program.parameter(S64, [], str(expr)).node
        return reader.symbols.tied(symbol(node, *self.ranges[expr], str(expr)), size)


def _window(node: fx.Node, given: torch.Tensor) -> Window | None:
    """Only for an input of fixed sizes that is not written."""
    is_fixed = all(isinstance(size, int) for size in node.meta["val"].shape)
    is_written = any(x.target is COPY and x.args[0] is node for x in node.users)
    return Window.of(given, memory_order(given)) if is_fixed and not is_written else None


def _is_symbol(example: Any) -> bool:
    return getattr(expression(example), "is_Symbol", False)


def _may_draw(node: fx.Node) -> bool:
    """Whether it, or a graph or an op that it runs, is random."""
    if any(
        torch.Tag.nondeterministic_seeded in getattr(x, "tags", ())
        for x in (node.target, *node.args)
    ):
        return True
    held = (x for x in node.all_input_nodes if x.op == "get_attr")
    modules = (getattr(x.graph.owning_module, x.target, None) for x in held)
    return any(any(map(_may_draw, x.graph.nodes)) for x in modules if isinstance(x, fx.GraphModule))
