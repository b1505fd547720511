"""Strided views of matrices, and copies between them."""

from dataclasses import dataclass, replace

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import constant, intrinsic
from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.numbers import Number
from hlox_lowering.schedules.emission.matrices.procedure import ProcedureWriter
from hlox_lowering.schedules.form.lanes import lane_of, lanes, splat, transposed
from hlox_lowering.schedules.form.matrices import MatrixProblem


@dataclass(frozen=True)
class View:
    """A matrix in an array for each part. Subscripts load and store its elements."""

    out: ProcedureWriter
    arrays: tuple[Array, ...]
    #: The extents of the whole matrix, wherever `at` has moved the origin.
    rows: int
    columns: int
    strides: tuple[int, int]
    offset: Index = 0
    #: With more than one, an element is a vector: that element of so many matrices.
    lanes: int = 1
    is_conjugated: bool = False

    def at(self, row: Index, column: Index = 0) -> "View":
        offset = index.linear([(self.offset, 1), *zip((row, column), self.strides, strict=True)])
        return replace(self, offset=offset)

    def transpose(self) -> "View":
        return replace(self, rows=self.columns, columns=self.rows, strides=self.strides[::-1])

    def conj(self) -> "View":
        return replace(self, is_conjugated=len(self.arrays) > 1 and not self.is_conjugated)

    def adjoint(self) -> "View":
        return self.transpose().conj()

    def upside_down(self, rows: Index) -> "View":
        """The first so many rows, last first."""
        return replace(self.at(rows - 1), strides=(-self.strides[0], self.strides[1]))

    def rotated(self, size: Index) -> "View":
        """The leading square, turned by half a turn: an upper triangle becomes a lower one."""
        return self.upside_down(size).transpose().upside_down(size).transpose()

    def constant(self, value: float) -> Number:
        return Number(constant(value, self.arrays[0].type)).with_parts(len(self.arrays))

    def _places(self, row: Index, column: Index, width: int, count: int) -> list[Load]:
        terms = [(self.offset, 1), *zip((row, column), self.strides, strict=True)]
        if self.lanes > 1:
            terms.append((lanes(self.lanes), 1))
        elif width > 1:
            terms.append((lanes(width, count), self.strides[1]))
        return [array.at(index.linear(terms)) for array in self.arrays]

    def load(self, row: Index, column: Index, width: int, count: int = 0) -> Number:
        """A vector along a row. With a count, only that many lanes touch memory."""
        value = Number(*map(self.out.fetch, self._places(row, column, width, count)))
        return value.conj() if self.is_conjugated else value

    def store(self, row: Index, column: Index, value: Number, width: int, count: int = 0) -> None:
        value = value.with_parts(len(self.arrays))
        value = value.conj() if self.is_conjugated else value
        for place, part in zip(self._places(row, column, width, count), value.parts, strict=True):
            # LLVM makes a masked store of a choice that may be the old value. AMD's are slow.
            if part.op == "arith.select" and part.is_float and lane_of(part):
                part = intrinsic("llvm.arithmetic.fence", part.type, part)
            self.out.store(place, part)

    def __getitem__(self, at: tuple[Index, Index]) -> Number:
        return self.load(*at, 1)

    def __setitem__(self, at: tuple[Index, Index], value: Number) -> None:
        self.store(*at, value, 1)


def copy(target: View, source: View, rows: Index, columns: Index, width: int, whole: View) -> None:
    """Copies a part that starts at whole vectors of `whole`, and ends at them or at its edge."""
    out = target.out
    if abs(target.strides[1]) == abs(source.strides[1]) == 1:
        for i in out.loop(0, rows):
            for j, count in out.pieces(columns, width, whole.columns):
                target.store(i, j, source.load(i, j, width, count), width, count)
        return
    if abs(whole.strides[1]) != 1:  # Walk along the memory of `whole`, which is not in the cache.
        copy(target.transpose(), source.transpose(), columns, rows, width, whole.transpose())
        return
    for i, height in out.pieces(rows, width, whole.rows):
        for j, count in out.pieces(columns, width, whole.columns):
            if abs(source.strides[1]) == 1:
                _turn(target.at(i, j).transpose(), source.at(i, j), height, count, width)
            else:
                _turn(target.at(i, j), source.at(i, j).transpose(), count, height, width)


def _turn(target: View, source: View, rows: int, columns: int, width: int) -> None:
    """Stores the transpose of at most a square of vectors."""
    square = [source.load(i, 0, width, columns) for i in range(rows)]
    square += square[-1:] * (width - rows)
    parts = [
        transposed([splat(x, width) for x in part])
        for part in zip(*(x.parts for x in square), strict=True)
    ]
    for j in range(columns):
        target.store(j, 0, Number(*(part[j] for part in parts)), width, rows)


def clear(view: View, rows: Index, columns: Index, width: int) -> None:
    """Zeroes whole vectors."""
    for i in view.out.loop(0, rows):
        for j in view.out.loop(0, columns, width):
            view.store(i, j, view.constant(0), width)


def as_lower_from_left(problem: MatrixProblem, a: View, *sides: View) -> list[View]:
    """The views in which a triangular solve is L x = b."""
    lower = problem.lower
    if problem.transpose_a == "ADJOINT":
        a = a.conj()
    if (problem.transpose_a == "NO_TRANSPOSE") != problem.left_side:
        a, lower = a.transpose(), not lower
    turned = [x if problem.left_side else x.transpose() for x in sides]
    return [a, *turned] if lower else [a.rotated(a.rows), *(x.upside_down(a.rows) for x in turned)]


def as_reflected_from_left(problem: MatrixProblem, *sides: View) -> tuple[bool, list[View]]:
    """Whether it is the adjoint of Q that multiplies these views from the left."""
    is_adjoint = (problem.transpose_a == "NO_TRANSPOSE") != problem.left_side
    return is_adjoint, [x if problem.left_side else x.adjoint() for x in sides]


def as_upper(problem: MatrixProblem, view: View) -> View:
    """The transpose of a Hermitian matrix is Hermitian too, and its factor is the transpose."""
    return view.transpose() if problem.lower else view
