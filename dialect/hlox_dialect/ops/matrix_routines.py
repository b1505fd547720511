"""The core form of the factorizations and solves for which we generate kernels."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from hlox_dialect.declaration import OPS, op
from hlox_dialect.element_types import C64, C128, F32, F64
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import listed
from hlox_dialect.ops.decompositions import is_small
from hlox_dialect.shape import Shape
from hlox_dialect.traits import CORE

_Name = Literal[
    "cholesky", "lu", "qr", "triangular_solve", "tridiagonal_solve", "householder_product",
    "apply_reflectors", "eigh", "svd",
]  # fmt: skip


@op(CORE)
def matrix_routine(
    *xs: Shape,
    name: _Name,
    is_complex: bool = False,
    lower: bool = False,
    left_side: bool = True,
    unit_diagonal: bool = False,
    transpose_a: Literal["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"] = "NO_TRANSPOSE",
    vectors: Literal["none", "thin", "full"] = "full",
) -> Shape:
    """The op `name` on one batch axis, with each complex array as its two parts. Gives a tuple."""
    step, first = 1 + is_complex, xs[0] if xs else None
    if (
        not first
        or first.element_type not in (F32, F64)
        or len(xs) != step * len(OPS[name].operands)
    ):
        raise InvalidArgument(f"needs each operand of {name} in f32 or f64, got {listed(xs)}")
    if (
        max(x.rank for x in xs) != 3
        or not all(x.is_static and x.size for x in xs)
        or xs[::step] != xs[step - 1 :: step]
    ):
        raise InvalidArgument(f"needs a static batch of matrices, none empty, got {listed(xs)}")
    if name in ("eigh", "svd") and not is_small(first.dims):
        raise InvalidArgument(f"has {name} only for small matrices, got {first}")
    attrs: dict[str, Any] = dict(name=name, is_complex=is_complex, lower=lower, left_side=left_side)
    attrs |= dict(unit_diagonal=unit_diagonal, transpose_a=transpose_a, vectors=vectors)
    if stray := [key for key, x in attrs.items() if _is_stray(name, key, x)]:
        raise InvalidArgument(f"has no use for '{stray[0]}' in {name}")
    results = whole_shapes(xs, attrs)[1]
    return Shape.tuple_of(
        part
        for x in results
        for part in ([x.with_type(x.element_type.real)] * 2 if x.element_type.is_complex else [x])
    )


def _is_stray(name: str, key: str, value: object) -> bool:
    known = ("name", "is_complex", *OPS[name].attributes)
    is_known = key in known or (name == "eigh" and key == "vectors")
    return not is_known and value != matrix_routine.attributes[key].default


def own_attributes(attrs: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the op that a `matrix_routine` stands for. Its Cholesky factor is a partial one."""
    given = {**attrs, "partial": True}
    return {key: given.get(key, x.default) for key, x in OPS[attrs["name"]].attributes.items()}


def whole_shapes(xs: Iterable[Shape], attrs: Mapping[str, Any]) -> tuple[list[Shape], list[Shape]]:
    """The operands and results of a `matrix_routine`, with their parts joined."""
    operands = list(xs)
    if attrs["is_complex"]:
        operands = [x.with_type(C128 if x.element_type is F64 else C64) for x in operands[::2]]
    results = list(OPS[attrs["name"]].rule(*operands, **own_attributes(attrs)).leaves())
    is_values_only = attrs["name"] == "eigh" and attrs["vectors"] == "none"
    return operands, results[-1:] if is_values_only else results
