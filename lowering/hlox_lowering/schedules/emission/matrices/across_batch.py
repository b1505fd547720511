"""Runs the plain loops on a few matrices at once, which are first interleaved into the lanes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from hlox_dialect.declaration import OPS
from hlox_lowering.schedules.emission.matrices import jacobi, tridiagonal, unblocked
from hlox_lowering.schedules.emission.matrices.views import (
    View,
    as_lower_from_left,
    as_reflected_from_left,
    as_upper,
    copy,
)
from hlox_lowering.schedules.form.matrices import BatchPlan, MatrixProblem

#: Gives a row-major matrix in one thread's scratch: of these types, rows, columns and lanes.
Reserve = Callable[[Sequence[str], int, int, int], View]


def write_lanes(plan: BatchPlan, views: Sequence[View], reserve: Reserve) -> None:
    """`views` are the matrix of the first lane, in each of the operands and then the results."""
    lanes, out, inputs = plan.lanes, views[0].out, len(OPS[plan.problem.op].operands)
    width = out.target.vector_bytes // views[0].arrays[0].itemsize if not out.is_plain else 1

    def like(view: View) -> View:
        return reserve([array.type for array in view.arrays], view.rows, view.columns, lanes)

    def move(outside: View, inside: View, *, inwards: bool) -> None:
        size = outside.rows * outside.columns
        outside = replace(outside, rows=lanes, columns=size, strides=(size, 1))
        inside = replace(inside, strides=(1, lanes), lanes=1)
        pair = (inside, outside) if inwards else (outside, inside)
        copy(*pair, lanes, size, lanes if lanes > 1 else width, outside)

    operands = [like(view) for view in views[:inputs]]
    out.is_straight = plan.is_unrolled
    for outside, inside in zip(views, operands, strict=False):
        move(outside, inside, inwards=True)
    results = _compute(plan.problem, operands, views[inputs:], like, width)
    for outside, inside in zip(views[inputs:], results, strict=True):
        move(outside, inside, inwards=False)
    out.is_straight = False


def _compute(
    problem: MatrixProblem,
    operands: Sequence[View],
    results: Sequence[View],
    like: Callable[[View], View],
    width: int,
) -> list[View]:
    """The results, which are overwritten operands or else made `like` their places."""
    a, b = operands[0], operands[-1]
    match problem.op:
        case "cholesky":
            unblocked.cholesky(as_upper(problem, a))
            return [a]
        case "lu" | "qr":
            per_step = like(results[1])
            (unblocked.lu if problem.op == "lu" else unblocked.qr)(a, per_step)
            return [a, per_step]
        case "triangular_solve":
            unblocked.solve(*as_lower_from_left(problem, a, b), unit_diagonal=problem.unit_diagonal)
        case "apply_reflectors":
            is_adjoint, (side,) = as_reflected_from_left(problem, b)
            unblocked.apply_reflectors(a, operands[1], side, is_adjoint=is_adjoint)
        case "householder_product":
            b = like(a)
            unblocked.householder_product(a, operands[1], b)
        case "tridiagonal_solve":
            tridiagonal.solve(a, operands[1], operands[2], b, width)
        case "eigh":
            *vectors, values = made = [like(x) for x in results]
            jacobi.eigh(
                a if problem.lower else a.adjoint(), vectors[0] if vectors else None, values
            )
            return made
        case "svd":
            return _svd(a, [like(x) for x in results], like)
    return [b]


def _svd(a: View, results: list[View], like: Callable[[View], View]) -> list[View]:
    values, *bases = results
    tall = a if a.rows >= a.columns else a.adjoint()
    if not bases:
        jacobi.svd(tall, values, None)
        return results
    u, v = (bases[0], bases[1].adjoint())[:: 1 if tall is a else -1]
    jacobi.svd(tall, values, (u, v, like(replace(values, arrays=a.arrays))))
    return results
