"""Assertions on values and computations, with XLA's rules and reports.

A value is a Literal, an array, a tuple of values, or None for a token.
"""

import os
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hlox import ops
from hlox._builder.builder import Builder
from hlox._computation import Computation
from hlox._literal.arrays import Array, bits, differing_bits, parts
from hlox._literal.literal import Literal
from hlox._literal.nearness import Comparison, ErrorSpec
from hlox._literal.text import element_texts
from hlox._runtime.executable import compile
from hlox_dialect import reference
from hlox_dialect.errors import Error, InvalidArgument
from hlox_dialect.shape import Dims, Shape, as_shape, braced, indexed_leaves

__all__ = [
    "ErrorSpec",
    "Mismatch",
    "assert_computes",
    "assert_equal",
    "assert_equal_shapes",
    "assert_equal_shapes_and_layouts",
    "assert_near",
    "assert_near_or_equal",
]

_DETAILED_FROM = 64


class Mismatch(InvalidArgument, AssertionError):
    """An assertion of this module failed."""


def assert_equal_shapes(expected: Any, actual: Any) -> None:
    """Compares the types and dimensions of two shapes, spellings of shapes, or values."""
    if difference := _shape_difference(_shape_of(expected), _shape_of(actual)):
        raise Mismatch(difference)


def assert_equal_shapes_and_layouts(expected: Any, actual: Any) -> None:
    """As `assert_equal_shapes`, but layouts and dynamic axes count too."""
    want, got = _shape_of(expected), _shape_of(actual)
    if want != got:
        raise Mismatch(f"want: {want.to_string(layout=True)} got: {got.to_string(layout=True)}")


def assert_equal(expected: Any, actual: Any) -> None:
    """Compares live elements bit for bit, whatever the layouts."""
    expected, actual = _alike_literals(expected, actual)
    for path, want, got in _array_pairs(expected, actual):
        mask = differing_bits(want.to_numpy(), got.to_numpy())
        if mask.any():
            raise _mismatch(_at(path) + _first_difference(want, got, mask), expected, actual)


def assert_near(
    expected: Any, actual: Any, error: ErrorSpec, *, detailed: bool | None = None
) -> None:
    """Compares floats within `error`, and integers exactly.

    Each array that fails is saved, with the expected one and a mask of the mismatches, in
    $TEST_UNDECLARED_OUTPUTS_DIR or else the temp folder. `detailed` adds histograms to the report;
    by default, arrays of 64 elements or more get them.
    """
    if not isinstance(error, ErrorSpec):
        raise InvalidArgument(f"expected an ErrorSpec, got {error!r}")
    expected, actual = _alike_literals(expected, actual)
    reports, notes = [], []
    for path, want, got in _array_pairs(expected, actual):
        mask, report = _judge(want, got, error, detailed)
        if report:
            reports.append(_at(path) + report)
            notes += _save(expected=want, actual=got, mismatches=Literal._wrap(mask))
    if reports and expected.shape.is_tuple:
        count = actual._live_count()
        reports.insert(0, f"\nMismatches in shape {actual.shape} ({count} elements):")
    if reports:
        raise _mismatch("\n".join([*reports, *notes]), expected, actual)


def assert_near_or_equal(expected: Any, actual: Any, error: ErrorSpec | None = None) -> None:
    """`assert_near` if there is an ErrorSpec, otherwise `assert_equal`."""
    if error is None:
        assert_equal(expected, actual)
    else:
        assert_near(expected, actual, error)


def assert_computes(
    program: Computation | Builder | Callable[..., Any],
    arguments: Iterable[Any] = (),
    expected: Any = None,
    error: ErrorSpec | None = None,
    **compile_options: Any,
) -> Literal:
    """Builds and runs a program, and gives its result, checked by `assert_near_or_equal`.

    `program` is a Computation, a Builder, or a function from one op per argument to the root.
    Without `expected`, the reference interpreter says what is right.
    """
    literals = [Literal(argument) for argument in arguments]
    if not isinstance(program, Computation | Builder):
        builder = Builder("test")
        parameters = [builder.parameter(i, x.shape, f"p{i}") for i, x in enumerate(literals)]
        root = program(*parameters)
        program = builder.build(ops.tuple(root, builder) if isinstance(root, tuple) else root)
    computation = program.build() if isinstance(program, Builder) else program
    actual = compile(computation, **compile_options).execute(literals)
    if expected is None:
        expected = reference.evaluate_with_callbacks(
            computation._function, [x.to_numpy() for x in literals], computation._callbacks
        )
    assert_near_or_equal(expected, actual, error)
    return actual


def _shape_of(value: Any) -> Shape:
    return as_shape(value) if isinstance(value, Shape | str) else Literal._wrap(value).shape


def _live_shape(literal: Literal) -> Shape:
    shape = literal.shape
    if shape.is_tuple:
        return Shape.tuple_of(map(_live_shape, literal))
    return shape.with_dims(literal.sizes) if shape.dynamic_axes else shape


def _shape_difference(want: Shape, got: Shape) -> str | None:
    if want.is_tuple != got.is_tuple or want._element_type is not got._element_type:
        return f"element type mismatch, want: {want} got {got}"
    if want.is_tuple:
        counts = len(want.elements), len(got.elements)
        if counts[0] != counts[1]:
            return f"want tuple element count: {counts[0]} got tuple element count: {counts[1]}"
        for index, difference in enumerate(map(_shape_difference, want.elements, got.elements)):
            if difference:
                return f"{difference}: mismatch in tuple index{index}"
    if want.rank != got.rank:
        return f"want rank of {want} got rank of {got}"
    for axis in range(want.rank):
        if want.dims[axis] != got.dims[axis]:
            return f"mismatch in dimension #{axis} expected: {want} actual: {got}"
    return None


def _alike_literals(expected: Any, actual: Any) -> tuple[Literal, Literal]:
    """Both values as literals with equal run-time sizes. An array has no bounds to compare."""
    if isinstance(expected, Literal) and isinstance(actual, Literal):
        assert_equal_shapes(expected, actual)
    expected, actual = Literal._wrap(expected), Literal._wrap(actual)
    assert_equal_shapes(_live_shape(expected), _live_shape(actual))
    return expected, actual


def _array_pairs(expected: Literal, actual: Literal) -> Iterator[tuple[Dims, Literal, Literal]]:
    leaves = zip(indexed_leaves(expected.shape), expected.leaves(), actual.leaves(), strict=True)
    return ((path, want, got) for (path, shape), want, got in leaves if shape.is_array)


def _judge(
    want: Literal, got: Literal, error: ErrorSpec, detailed: bool | None
) -> tuple[Array, str | None]:
    """The mask of the mismatches, and a report if there are any."""
    mask, type = differing_bits(want.to_numpy(), got.to_numpy()), want.shape.element_type
    if not mask.any():
        return mask, None
    if not type.real.is_float:
        return mask, _first_difference(want, got, mask)
    comparison = Comparison(want.to_numpy(), got.to_numpy(), error)
    if not comparison.mask.any():
        return comparison.mask, None
    detailed = mask.size >= _DETAILED_FROM if detailed is None else detailed
    return comparison.mask, comparison.report(got.shape, detailed)


def _first_difference(want: Literal, got: Literal, mask: Array) -> str:
    index = np.unravel_index(mask.argmax(), mask.shape)
    pairs = zip(parts(want[(*index, ...)]), parts(got[(*index, ...)]), strict=True)
    a, b = next(pair for pair in pairs if differing_bits(*pair))
    if not want.shape.element_type.real.is_float:
        return (
            f"first mismatch at array index {braced(index)}:\n"
            f"  expected value: {int(a)}\n  actual value:   {int(b)}"
        )
    return (
        "floating values are not bitwise-equal; and equality testing was requested: "
        f"{_spell_float(a)} vs {_spell_float(b)} at array index {braced(index)}"
    )


def _spell_float(value: Array) -> str:
    hex_float = re.sub(r"\.?0*p", "p", float(value).hex())
    return f"{int(bits(value)):x}={element_texts(value)[0]}={hex_float}"


def _at(path: Dims) -> str:
    return f"Array at shape index {braced(path)}, " if path else ""


def _mismatch(report: str, expected: Literal, actual: Literal) -> Mismatch:
    want, got = expected.to_string(truncate=True), actual.to_string(truncate=True)
    return Mismatch(f"{report}\n\nExpected literal:\n{want}\n\nActual literal:\n{got}")


def _save(**literals: Literal) -> list[str]:
    """Writes each literal as .pb and .txt, and says where. Trouble must not hide the mismatch."""
    stamp, notes = time.time_ns() // 1000, []
    try:
        folder = Path(os.environ.get("TEST_UNDECLARED_OUTPUTS_DIR") or tempfile.gettempdir())
        folder.mkdir(parents=True, exist_ok=True)
        for name, literal in literals.items():
            binary, text = (folder / f"tempfile-{stamp}-{name}.{end}" for end in ("pb", "txt"))
            _write_new(binary, literal.to_bytes())
            _write_new(text, str(literal).encode())
            notes.append(f"wrote {name} to {binary} and {text}")
    except (OSError, Error) as problem:
        notes.append(f"could not save the literals: {problem}")
    return notes


def _write_new(path: Path, data: bytes) -> None:
    """Never through an existing file or link, since others can write to the temp folder."""
    file = path.open("xb")
    try:
        with file:
            file.write(data)
    except BaseException:
        path.unlink()
        raise
