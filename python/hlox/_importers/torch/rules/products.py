"""Matrix products and distances."""

import math
from collections.abc import Sequence
from typing import Any

from hlox._importers.torch.rules.elementwise import power, sign
from hlox._importers.torch.rules.movement import above_diagonal
from hlox._importers.torch.table import Call, Value, cast, rule, rules
from hlox_dialect import ops
from hlox_dialect.element_types import S64
from hlox_lowering.graph.tensor import Tensor, iota, sqrt, where, zeros
from hlox_lowering.graph.tensor.core import dot, matmul
from hlox_lowering.graph.tensor.einsum import einsum
from hlox_lowering.graph.tensor.indexing import gather, scatter
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import reduced, total


def _plus(out: Call, product: Tensor, x: Tensor, beta: Value, alpha: Value) -> Tensor:
    """With a beta of 0, a NaN in x has no effect."""

    def times(y: Tensor, factor: Value) -> Tensor:
        return y if not isinstance(factor, Tensor) and factor == 1 else y * cast(factor, y.type)

    if not isinstance(beta, Tensor) and beta == 0:
        return times(product, alpha)
    return times(product, alpha) + times(cast(x, out.wide), beta)


@rule("linear")
def _linear(out: Call, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    made = dot(x, weight, ([x.rank - 1], [weight.rank - 1]), to=out.wide)
    return made if bias is None else made + cast(bias, out.wide)


rules(
    {
        "mm bmm mv dot matmul _int_mm": lambda out, a, b, *_: matmul(a, b, to=out.wide),
        "addmm.default addmv baddbmm.default": lambda out, x, a, b, *factors: _plus(
            out, matmul(a, b, to=out.wide), x, *factors
        ),
        "addbmm": lambda out, x, a, b, *factors: _plus(
            out, dot(a, b, ([0, 2], [0, 1]), to=out.wide), x, *factors
        ),
    }
)


@rule("_trilinear")
def _trilinear(out: Call, *arguments: Any) -> Tensor:
    xs, (*added, summed) = arguments[:3], arguments[3:7]
    rank = xs[0].rank + len(added[0])

    def labels(missing: Sequence[int]) -> str:
        return "".join(
            chr(ord("a") + a) for a in range(rank) if a not in [n % rank for n in missing]
        )

    return einsum(f"{','.join(map(labels, added))}->{labels(summed)}", *map(widened, xs))


def _norm(differences: Tensor, p: float) -> Tensor:
    sizes = abs(widened(differences))
    if p == math.inf:
        return sizes.reduce(ops.maximum, 0, sizes.rank - 1).squeeze(-1)
    if p in (0, 1):
        return total(sizes if p else sign(sizes), -1)
    return sqrt(total(sizes * sizes, -1)) if p == 2 else power(total(power(sizes, p), -1), 1 / p)


def _norm_backward(grad: Tensor, differences: Tensor, norms: Tensor, p: float) -> Tensor:
    grad, norms, sizes = grad.unsqueeze(-1), norms.unsqueeze(-1), abs(differences)
    if p == math.inf:
        return where(sizes == norms, grad * sign(differences), 0)
    slope = sign(differences) * power(sizes / norms, p - 1) if p != 2 else differences / norms
    return where((sizes == 0) | (norms == 0), 0, grad * slope) if p else differences.splat(0)


def _differences(a: Tensor, b: Tensor) -> Tensor:
    return a.unsqueeze(-2) - b.unsqueeze(-3)


def _pair_numbers(x: Tensor) -> Tensor:
    """For rows i < j, the place of their distance in `pdist`. -1 elsewhere."""
    n = x.shape[0]
    rows = iota([n, n], 0, S64)
    above = above_diagonal(rows)
    return where(above > 0, rows * (2 * n - 1 - rows) / 2 + above - 1, -1)


@rule("_cdist_backward")
def _cdist_backward(out: Call, grad: Tensor, a: Tensor, b: Tensor, p: float, norms: Tensor) -> Any:
    each = total(_norm_backward(grad, _differences(a, b), norms, p), -2)
    sizes = enumerate([1] * (each.rank - len(out.shape)) + out.shape)
    return total(each, [axis for axis, size in sizes if size == 1]).reshape(*out.shape)


@rule("_pdist_backward")
def _pdist_backward(out: Call, grad: Tensor, x: Tensor, p: float, norms: Tensor) -> Tensor:
    numbers = _pair_numbers(x)
    both = ops.maximum(numbers.node, numbers.transpose(1, 0).node)
    grad, norms = (gather(y, [Tensor(both, numbers.shape)], [0], 0) for y in (grad, norms))
    return reduced(ops.add, _norm_backward(grad, _differences(x, x), norms, p), 1)


rules(
    {
        "_cdist_forward": lambda out, a, b, p, _: _norm(_differences(a, b), p),
        "_pdist_forward": lambda out, x, p: scatter(
            zeros(out.shape, out.wide), {0: _pair_numbers(x)}, _norm(_differences(x, x), p), []
        ),
    }
)
