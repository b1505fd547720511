"""An `ExportedProgram` as a computation.

Its weights become constants. A buffer that it changes becomes a parameter after the user's, and
whatever it changes a result after the user's, which may take that parameter's memory.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import fx
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind

from hlox._computation import Computation
from hlox._importers.shapes import GivenShape, check_count, check_shapes
from hlox._importers.torch.decompositions import export_decompositions
from hlox._importers.torch.reader import Reader, as_constant, location_of
from hlox._importers.torch.symbols import Ranges, expression
from hlox._importers.torch.table import cast, number_type
from hlox_dialect.element_types import F64, S64
from hlox_dialect.errors import InvalidArgument, Unimplemented, UnknownSizes
from hlox_dialect.graph import located
from hlox_dialect.isolation import garbage_put_off, isolated
from hlox_dialect.shape import Shape
from hlox_lowering.graph.tensor import Tensor, zeros
from hlox_lowering.graph.tensor.signature import Program
from hlox_lowering.graph.tensor.sizes import symbol
from hlox_lowering.graph.tensor.trace import require

_HELD = (InputKind.PARAMETER, InputKind.BUFFER, InputKind.CONSTANT_TENSOR)
#: PyTorch states a minimum of up to this for its own reasoning, and does not hold inputs to it.
_UNCHECKED_MINIMUM = 2
#: A greater maximum says no more than that the size is an int.
_LARGEST_BOUND = 1 << 30


@isolated
def load_program(original: ExportedProgram, shapes: list[GivenShape] | None) -> Computation:
    # With oneDNN on, PyTorch would turn an LSTM into an op of that library's.
    with warnings.catch_warnings(), torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        warnings.simplefilter("ignore", FutureWarning)  # PyTorch's, about its own code.
        exported = original.run_decompositions(export_decompositions())
    signature, graph = exported.graph_signature, exported.graph
    inputs = list(zip(graph.find_nodes(op="placeholder"), signature.input_specs, strict=True))
    changed = {spec.target for spec in signature.output_specs if spec.target}
    given = [
        (node, node.name)
        for node, spec in inputs
        if spec.kind is InputKind.USER_INPUT and _varies(node.meta.get("val"))
    ]
    given += [(node, x.target) for node, x in inputs if x.kind in _HELD and x.target in changed]
    with garbage_put_off(), Program() as program:
        reader = Reader()
        _declare(program, reader, given, _ranges(exported, given, shapes))
        for node, spec in inputs:
            if node not in reader.values and (node.users or spec.kind is InputKind.TOKEN):
                reader.values[node] = _held(exported, node, spec)
        made = reader.run(exported.graph_module, *(reader.values.get(node) for node, _ in inputs))
        outputs = list(zip(made, signature.output_specs, strict=True))
        own = [x for x, spec in outputs if spec.kind is OutputKind.USER_OUTPUT]
        paths = _paths(exported.call_spec.out_spec)
        results = [(x, path) for x, path in zip(own, paths, strict=True) if x is not None]
        names, aliases = [name for _, name in given], []
        for x, spec in outputs:
            if spec.target in names:
                if not x.node.shape.dynamic_axes:
                    aliases.append((len(results), names.index(spec.target)))
                results.append((x, f"['new_{_identifier(spec.target)}']"))
        arrays = [x if isinstance(x, Tensor) else cast(x, number_type(x)) for x, _ in results]
        function = program.function("main", arrays)
    result_names = tuple(f"result{path}" for _, path in results)
    computation = Computation(function, _aliases=tuple(aliases), _result_names=result_names)
    if shapes is not None:
        check_shapes(shapes, computation.parameter_shapes)
    return computation


def _varies(example: Any) -> bool:
    """Any other argument is fixed at the value that it had in the export."""
    return isinstance(example, torch.Tensor | torch.SymInt)


def _identifier(name: str) -> str:
    return name.replace(".", "_")


def _held(exported: ExportedProgram, node: fx.Node, spec: Any) -> Any:
    if spec.kind in _HELD:
        held = exported.state_dict if spec.target in exported.state_dict else exported.constants
        with located(location_of(next(iter(node.users)))):
            return as_constant(held[spec.target])
    if spec.kind is InputKind.CUSTOM_OBJ:
        raise Unimplemented(f"the program holds the object {spec.target}, which is no tensor")
    return zeros([0], F64) if spec.kind is InputKind.TOKEN else node.meta.get("val")


def _declare(
    program: Program, reader: Reader, given: Sequence[tuple[fx.Node, str]], ranges: Ranges
) -> None:
    symbols = reader.symbols
    for node, name in given:
        example = node.meta["val"]
        with located(_first_use(node)):
            if torch.is_tensor(example):
                sizes, dtype = example.shape, example.dtype
                made = symbols.parameter(program, sizes, dtype, ranges, _identifier(name))
            else:
                made = program.parameter(S64, [], name)
        reader.values[node] = made
    for node, name in given:
        example, x = node.meta["val"], reader.values[node]
        with located(_first_use(node)):
            if torch.is_tensor(example):
                reader.values[node] = symbols.related(x, example.shape)
            else:
                low, high = ranges[expression(example)]
                require(((x >= low) & (x <= high)).node, f"{name} must be from {low} to {high}")
                reader.values[node] = symbols.tied(symbol(x.node, low, high, name), example)


def _first_use(node: fx.Node) -> Any:
    return next(filter(None, map(location_of, node.users)), None)


def _ranges(
    exported: ExportedProgram, given: Sequence[tuple[fx.Node, str]], shapes: list[GivenShape] | None
) -> Ranges:
    """The range of each size that varies: the export's, or as much of that as `shapes` asks for."""
    if shapes is not None:
        check_count(shapes, len(given))
    ranges: dict[Any, tuple[int, int]] = {}
    for number, (node, name) in enumerate(given):
        example, wanted = node.meta["val"], None if shapes is None else shapes[number]
        sizes = example.shape if torch.is_tensor(example) else [example]
        dims = wanted.dims if isinstance(wanted, Shape) else wanted
        for axis, expr in enumerate(map(expression, sizes)):
            if isinstance(expr, int) or expr in ranges:
                continue
            allowed = exported.range_constraints.get(expr) or sizes[
                axis
            ].node.shape_env.bound_sympy(expr)
            low = int(allowed.lower) if allowed.lower > _UNCHECKED_MINIMUM else 0
            if not torch.is_tensor(example):
                ends = (allowed.lower, allowed.upper)
                low, high = (int(min(max(x, -_LARGEST_BOUND), _LARGEST_BOUND)) for x in ends)
            elif dims is not None and len(dims) == len(sizes):
                if not low <= (high := dims[axis]) <= allowed.upper:
                    raise InvalidArgument(
                        f"axis {axis} of {name} was exported for sizes from {low} to "
                        f"{allowed.upper}, so it cannot be {high}"
                    )
                low = low if axis in getattr(wanted, "dynamic_axes", ()) else high
            elif allowed.upper > _LARGEST_BOUND:
                raise UnknownSizes(
                    f"axis {axis} of {name} has no bound. Export it with Dim(..., max=n), or give "
                    "shapes that fix or bound it",
                    _first_use(node),
                )
            else:
                high = int(allowed.upper)
            ranges[expr] = low, high
    return ranges


def _paths(spec: Any, path: str = "") -> Iterator[str]:
    """How the user gets at each leaf, such as `['logits']` or `[0]`."""
    if spec.is_leaf():
        yield path
    keys = getattr(spec.context, "_fields", spec.context)
    if not (isinstance(keys, list | tuple) and len(keys) == spec.num_children):
        keys = range(spec.num_children)
    for key, child in zip(keys, spec.children(), strict=True):
        yield from _paths(child, f"{path}[{key!r}]")
