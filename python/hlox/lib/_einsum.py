"""Einstein summation, as a chain of general dots."""

import re
from collections import Counter

from hlox import ops
from hlox._builder.builder import Op, Operand, alike, operation
from hlox.lib.arithmetic import reduce_sum
from hlox_dialect.element_types import S32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape

#: A letter, or for an axis under "..." its distance from the last of those.
Label = str | int
Term = tuple[Op, list[Label]]

_TERM = re.compile(r"([a-zA-Z]*)(\.\.\.)?([a-zA-Z]*)")


@operation
def einsum(equation: str, *operands: Operand) -> Op:
    """NumPy's einsum, such as `einsum("bij,bjk->bik", x, y)`. Operands multiply from the left."""
    if not isinstance(equation, str):
        raise InvalidArgument(f"einsum takes its equation first, got {equation!r}")
    terms, output = _parse(equation, alike(*operands))
    sizes = _sizes(equation, terms)
    terms = [_without_repeats(*_without_broadcast(x, labels, sizes)) for x, labels in terms]
    needed = [{*output, *(a for _, labels in terms[i:] for a in labels)} for i in range(len(terms))]
    needed.append(set(output))
    x, labels = _summed(*terms[0], needed[1])
    for term, later in zip(terms[1:], needed[2:], strict=True):
        x, labels = _product(x, labels, *_summed(*term, {*labels, *later}), later)
    return x if labels == output else ops.transpose(x, [labels.index(a) for a in output])


def _parse(equation: str, operands: list[Op]) -> tuple[list[Term], list[Label]]:
    inputs, arrow, result = equation.replace(" ", "").partition("->")
    texts = inputs.split(",")
    if len(texts) != len(operands):
        raise InvalidArgument(f"{equation!r} needs {len(texts)} operands, got {len(operands)}")

    def labelled(text: str, unnamed: int) -> list[Label]:
        if not (match := _TERM.fullmatch(text)):
            raise InvalidArgument(f"{text!r} in {equation!r} must be letters and at most one '...'")
        return [*match[1], *range(unnamed if match[2] else 0)[::-1], *match[3]]

    terms = []
    for text, x in zip(texts, operands, strict=True):
        labels = labelled(text, x.shape.rank - len(text.replace("...", "")))
        if len(labels) != x.shape.rank:
            raise InvalidArgument(f"{text!r} in {equation!r} must name each axis of {x.shape}")
        terms.append((x, labels))
    counts = Counter(label for _, labels in terms for label in labels)
    if not arrow:
        result = "..." + "".join(sorted(a for a in counts if isinstance(a, str) and counts[a] == 1))
    output = labelled(result, sum(isinstance(label, int) for label in counts))
    if len(set(output)) != len(output) or not set(output) <= counts.keys():
        raise InvalidArgument(f"the result of {equation!r} must have distinct labels of its inputs")
    return terms, output


def _sizes(equation: str, terms: list[Term]) -> dict[Label, int]:
    sizes: dict[Label, int] = {}
    for x, labels in terms:
        own: dict[Label, int] = {}
        for label, size in zip(labels, x.shape.dims, strict=True):
            if sizes.get(label, 1) == 1:
                sizes[label] = size
            if own.setdefault(label, size) != size or size not in (1, sizes[label]):
                name = label if isinstance(label, str) else "..."
                shapes = ", ".join(str(x.shape) for x, _ in terms)
                raise InvalidArgument(f"'{name}' in {equation!r} has different sizes in {shapes}")
    return sizes


def _without_broadcast(x: Op, labels: list[Label], sizes: dict[Label, int]) -> Term:
    kept = [size == sizes[label] for label, size in zip(labels, x.shape.dims, strict=True)]
    if not all(kept):
        x = x[tuple(slice(None) if keeps else 0 for keeps in kept)]
    return x, [label for label, keeps in zip(labels, kept, strict=True) if keeps]


def _without_repeats(x: Op, labels: list[Label]) -> Term:
    """The diagonal along the axes that share a label."""
    repeats = [axis for axis, label in enumerate(labels) if labels.index(label) != axis]
    grid = Shape.array(S32, x.shape.dims)
    for axis in repeats:
        first = labels.index(labels[axis])
        x = ops.select(ops.iota(x.builder, grid, first) == ops.iota(x.builder, grid, axis), x, 0)
    return reduce_sum(x, repeats) if repeats else x, list(dict.fromkeys(labels))


def _summed(x: Op, labels: list[Label], needed: set[Label]) -> Term:
    axes = [axis for axis, label in enumerate(labels) if label not in needed]
    return reduce_sum(x, axes) if axes else x, [label for label in labels if label in needed]


def _product(a: Op, left: list[Label], b: Op, right: list[Label], needed: set[Label]) -> Term:
    shared = [label for label in left if label in right]
    batch = [label for label in shared if label in needed]
    summed = [label for label in shared if label not in needed]
    numbers = [
        [[side.index(x) for x in group] for side in (left, right)] for group in (summed, batch)
    ]
    return ops.dot_general(a, b, numbers), batch + [x for x in left + right if x not in shared]
