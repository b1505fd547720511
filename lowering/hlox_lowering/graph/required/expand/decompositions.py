"""Eigenvalue and singular value decompositions and their kin, as calls of LAPACK unless small.

The work arrays have the least sizes that LAPACK's manual gives, and room for blocking.
"""

import math
from collections.abc import Sequence

from hlox_dialect import ops
from hlox_dialect.element_types import F32
from hlox_dialect.graph import Node
from hlox_dialect.ops.decompositions import LONGEST_ROTATED_SIDE, is_small
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.required.expand.lapack import (
    INTEGER,
    Out,
    Work,
    from_integers,
    has_wide_integers,
    lapack,
    to_integers,
)
from hlox_lowering.graph.required.expand.matrices import routine
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.tensor import Tensor, elementwise, iota, where, zeros

#: LAPACK's widest block of columns, and the triangular factor that it keeps beside one.
_BLOCK, _BLOCK_FACTOR = 64, 65 * 64
#: From this ratio of the sides on, an SVD is cheaper after a QR factorization.
_OBLONG_RATIO = 2


def _batch(a: Tensor, axes: int = 2) -> Tensor:
    """With one batch axis, in a type that LAPACK has."""
    is_narrow = a.type.is_float and a.type.bits < 32
    a = a.reshape(math.prod(a.dims[:-axes]), *a.dims[-axes:])
    return a.astype(F32) if is_narrow else a


def _work(a: Tensor, least: int) -> Work:
    return Work(a.type, least + _BLOCK * sum(a.dims[1:]) + _BLOCK_FACTOR, is_sized=True)


def _if_complex(a: Tensor, *arguments: Work) -> Sequence[Work]:
    return arguments if a.type.is_complex else ()


def _for_each(flags: Tensor, like: Tensor) -> Tensor:
    return flags.broadcast(like.dims, [0])


def _screened(a: Tensor) -> tuple[Tensor, Tensor]:
    """Zeros for each matrix that is not finite, on which LAPACK may never end, and which are."""
    parts = [a.real, a.imag] if a.type.is_complex else [a]
    first, *others = (elementwise(ops.is_finite, part) for part in parts)
    is_finite = (first & others[0] if others else first).reduce(ops.and_, True, 1, 2)[:, 0, 0]
    return where(_for_each(is_finite, a), a, 0), is_finite


def _results(node: Node, arrays: Sequence[Tensor], is_good: Tensor | None = None) -> list[Tensor]:
    made = []
    for x, shape in zip(arrays, node.shape.elements, strict=True):
        if is_good is not None:
            nan = complex(math.nan, math.nan) if x.type.is_complex else math.nan
            x = where(_for_each(is_good, x), x, nan)
        made.append(x.astype(shape.element_type).reshape(*shape.dims))
    return made


def _letter(flag: bool, letters: str) -> str:
    return letters[not flag]


def _syevd(a: Tensor, *, lower: bool, vectors: bool) -> tuple[list[Tensor], Tensor]:
    a, n = _batch(a), a.dims[-1]
    square = n * n if vectors else 0
    return lapack(
        "heevd" if a.type.is_complex else "syevd",
        *(_letter(vectors, "VN"), _letter(lower, "LU"), n, a, n, Out(a.type.real, (n,))),
        _work(a, 2 * n + square if a.type.is_complex else 1 + 6 * n + 2 * square),
        *_if_complex(a, Work(a.type.real, 1 + 5 * n + 2 * square, is_sized=True)),
        Work(INTEGER, 3 + 5 * n, is_sized=True),
    )


@expands(ops.eigh)
def eigh(node: Node, a: Tensor, *, lower: bool) -> list[Tensor]:
    if is_small(a.dims):
        return routine("eigh", a, lower=lower)
    return _results(node, *_syevd(a, lower=lower, vectors=True))


def eigenvalues(a: Tensor, *, lower: bool) -> Tensor:
    """The second result of `eigh`."""
    if is_small(a.dims):
        return routine("eigh", a, lower=lower, vectors="none")[0]
    (_, values), converged = _syevd(a, lower=lower, vectors=False)
    values = where(_for_each(converged, values), values, math.nan)
    return values.astype(a.type.real).reshape(*a.dims[:-1])


def _adjoint(a: Tensor) -> Tensor:
    return a.transpose(0, 2, 1).conj()


def _oblong_svd(a: Tensor, vectors: str, algorithm: str) -> list[Tensor]:
    """That of the triangle of a QR factorization. LAPACK starts the same way, but more slowly."""
    is_wide, (count, *sides) = a.dims[1] < a.dims[2], a.dims
    short, long = sorted(sides)
    packed, taus = routine("qr", _adjoint(a) if is_wide else a)
    r = where(iota([short, short], 0) <= iota([short, short], 1), packed[:, :short], 0)
    # The phases of a small matrix's vectors are fixed on the short side, so its triangle stays.
    turns = is_wide and not is_small(a.dims)
    square = ops.svd((_adjoint(r) if turns else r).node, vectors=vectors, algorithm=algorithm)
    values, *bases = map(Tensor, results(square))
    if not bases:
        return [values]
    u, vh = map(_adjoint, bases[::-1]) if turns else bases
    u = u.pad_to(count, long, long if vectors == "full" else short)
    if vectors == "full":
        u = where((iota(u.dims, 1) == iota(u.dims, 2)) & (iota(u.dims, 1) >= short), 1, u)
    (u,) = routine("apply_reflectors", packed, taus, u)
    return [values, *(map(_adjoint, (vh, u)) if is_wide else (u, vh))]


@expands(ops.svd)
def svd(node: Node, a: Tensor, *, vectors: str, algorithm: str) -> list[Tensor]:
    (m, n), type = a.dims[-2:], _batch(a).type
    k, longer, bases = min(m, n), max(m, n), [x.dims for x in node.shape.elements[1:]]
    if not k:
        eyes = [(iota(x, len(x) - 2) == iota(x, len(x) - 1)).astype(a.type) for x in bases]
        return [zeros(node.shape.elements[0].dims, a.type.real), *eyes]
    if is_small(a.dims) and longer <= LONGEST_ROTATED_SIDE:
        return routine("svd", a, vectors=vectors)
    if longer >= _OBLONG_RATIO * k:
        return _results(node, _oblong_svd(_batch(a), vectors, algorithm))
    a, is_finite = _screened(_batch(a))
    job = {"none": "N", "thin": "S", "full": "A"}[vectors]
    u, vh = (Out(type, dims[-2:]) for dims in bases) if bases else (None, None)
    arrays = (m, n, a, m, Out(type.real, (k,)), u, m, vh, vh.dims[0] if vh else 1)
    square = k * k if bases else 0
    if algorithm == "qr":
        work = _work(a, square + 5 * k + longer), *_if_complex(a, Work(type.real, 5 * k))
        (_, *made), converged = lapack("gesvd", job, job, *arrays, *work)
    else:
        reals = 7 * k + (max(5 * square, 2 * longer * k + 2 * square) if bases else 0)
        (_, *made), converged = lapack(
            "gesdd",
            job,
            *arrays,
            _work(a, (1 if type.is_complex else 4) * square + 10 * k + longer),
            *_if_complex(a, Work(type.real, reals)),
            Work(INTEGER, 8 * k),
        )
    return _results(node, made, converged & is_finite)


def _eigenvalue_outs(a: Tensor) -> list[Out]:
    """Of a real matrix, the real and the imaginary parts come apart."""
    return [Out(a.type, a.dims[-1:])] * (1 if a.type.is_complex else 2)


def _joined(parts: Sequence[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else elementwise(ops.complex_, *parts)


def _unpaired(vectors: Tensor, imaginary: Tensor) -> Tensor:
    """For a conjugate pair of eigenvalues, geev gives the first vector's parts in two columns."""
    sign = imaginary[:, None, :]
    after, before = (vectors.pad(0, (0, 0, step), (0, 0, -step)) for step in (-1, 1))
    real = where(sign < 0, before, vectors)
    return _joined([real, where(sign > 0, after, where(sign < 0, -vectors, 0))])


@expands(ops.eig)
def eig(node: Node, a: Tensor, *, left: bool, right: bool) -> list[Tensor]:
    (a, is_finite), n = _screened(_batch(a)), a.dims[-1]
    values, square = _eigenvalue_outs(a), Out(a.type, (n, n))
    (_, *made), converged = lapack(
        "geev",
        *(_letter(left, "VN"), _letter(right, "VN"), n, a, n),
        *values,
        *(square if left else None, n, square if right else None, n),
        _work(a, 4 * n),
        *_if_complex(a, Work(a.type.real, 2 * n)),
    )
    parts, vectors = made[: len(values)], made[len(values) :]
    if not a.type.is_complex:
        vectors = [_unpaired(x, parts[1]) for x in vectors]
    return _results(node, [_joined(parts), *vectors], converged & is_finite)


@expands(ops.schur)
def schur(node: Node, a: Tensor, *, vectors: bool) -> list[Tensor]:
    (a, is_finite), n = _screened(_batch(a)), a.dims[-1]
    values = _eigenvalue_outs(a)
    (t, _, *made), converged = lapack(
        "gees",
        *(_letter(vectors, "VN"), "N", None, n, a, n, Out(INTEGER), *values),
        *(Out(a.type, (n, n)) if vectors else None, n),
        *(_work(a, 3 * n), *_if_complex(a, Work(a.type.real, n)), None),
    )
    arrays = [t, _joined(made[: len(values)]), *made[len(values) :]]
    return _results(node, arrays, converged & is_finite)


@expands(ops.hessenberg)
def hessenberg(node: Node, a: Tensor) -> list[Tensor]:
    a, n = _batch(a), a.dims[-1]
    arrays, _ = lapack("gehrd", n, 1, n, a, n, Out(a.type, (n - 1,)), _work(a, n))
    return _results(node, arrays)


@expands(ops.tridiagonal)
def tridiagonal(node: Node, a: Tensor, *, lower: bool) -> list[Tensor]:
    a, n, real = _batch(a), a.dims[-1], _batch(a).type.real
    arrays, _ = lapack(
        "hetrd" if a.type.is_complex else "sytrd",
        *(_letter(lower, "LU"), n, a, n),
        *(Out(real, (n,)), Out(real, (n - 1,)), Out(a.type, (n - 1,)), _work(a, 1)),
    )
    return _results(node, arrays)


@expands(ops.pivoted_qr)
def pivoted_qr(node: Node, a: Tensor, leading: Tensor) -> list[Tensor]:
    (m, n), taus = a.dims[-2:], node.shape.elements[2]
    if not m:
        return [a, iota(leading.dims, leading.rank - 1), zeros(taus.dims, a.type)]
    a = _batch(a)
    is_wide = has_wide_integers(a.type)
    (packed, order, scales), _ = lapack(
        "geqp3",
        *(m, n, a, m, to_integers(_batch(leading, axes=1), is_wide), Out(a.type, taus.dims[-1:])),
        *(_work(a, 3 * n + 1), *_if_complex(a, Work(a.type.real, 2 * n))),
    )
    return _results(node, [packed, from_integers(order, is_wide) - 1, scales])
