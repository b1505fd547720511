"""Einstein summation, as a chain of general dots."""

import re
from collections import Counter
from collections.abc import Sequence

from hlox_dialect.errors import InvalidArgument
from hlox_lowering.graph.tensor.core import Tensor, dot, iota, where
from hlox_lowering.graph.tensor.reductions import total
from hlox_lowering.graph.tensor.sizes import Dim

#: A letter, or for an axis under "..." its distance from the last of those.
Label = str | int
Term = tuple[Tensor, list[Label]]

_TERM = re.compile(r"([a-zA-Z]*)(\.\.\.)?([a-zA-Z]*)")


def einsum(equation: str, *operands: Tensor) -> Tensor:
    """NumPy's. Operands multiply from the left."""
    terms, output = _parse(equation, operands)
    varying = _varying(equation, terms)
    terms = [_without_repeats(*_without_broadcast(x, labels, varying)) for x, labels in terms]
    needed = [{*output, *(a for _, labels in terms[i:] for a in labels)} for i in range(len(terms))]
    needed.append(set(output))
    x, labels = _summed(*terms[0], needed[1])
    for term, later in zip(terms[1:], needed[2:], strict=True):
        x, labels = _product(x, labels, *_summed(*term, {*labels, *later}), later)
    return x.transpose(*map(labels.index, output))


def _parse(equation: str, operands: Sequence[Tensor]) -> tuple[list[Term], list[Label]]:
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
        labels = labelled(text, x.rank - len(text.replace("...", "")))
        if len(labels) != x.rank:
            raise InvalidArgument(f"{text!r} in {equation!r} must name each axis of {x}")
        terms.append((x, labels))
    counts = Counter(label for _, labels in terms for label in labels)
    if not arrow:
        result = "..." + "".join(sorted(a for a in counts if isinstance(a, str) and counts[a] == 1))
    output = labelled(result, sum(isinstance(label, int) for label in counts))
    if len(set(output)) != len(output) or not set(output) <= counts.keys():
        raise InvalidArgument(f"the result of {equation!r} must have distinct labels of its inputs")
    return terms, output


def _varying(equation: str, terms: list[Term]) -> set[Label]:
    """The labels of the axes that have a size other than 1."""
    sizes: dict[Label, int] = {}
    for x, labels in terms:
        own: dict[Label, int] = {}
        for label, size in zip(labels, x.shape, strict=True):
            if isinstance(size, Dim):
                continue
            if sizes.get(label, 1) == 1:
                sizes[label] = size
            if own.setdefault(label, size) != size or size not in (1, sizes[label]):
                name = label if isinstance(label, str) else "..."
                shapes = ", ".join(str(x) for x, _ in terms)
                raise InvalidArgument(f"'{name}' in {equation!r} has different sizes in {shapes}")
    return {a for x, labels in terms for a, n in zip(labels, x.shape, strict=True) if n != 1}


def _without_broadcast(x: Tensor, labels: list[Label], varying: set[Label]) -> Term:
    units = [axis for axis, label in enumerate(labels) if x.shape[axis] == 1 and label in varying]
    return x.squeeze(*units), [label for axis, label in enumerate(labels) if axis not in units]


def _without_repeats(x: Tensor, labels: list[Label]) -> Term:
    """The diagonal along the axes that share a label."""
    repeats = [axis for axis, label in enumerate(labels) if labels.index(label) != axis]
    for axis in repeats:
        x = where(iota(x.shape, labels.index(labels[axis])) == iota(x.shape, axis), x, 0)
    return total(x, repeats), list(dict.fromkeys(labels))


def _summed(x: Tensor, labels: list[Label], needed: set[Label]) -> Term:
    axes = [axis for axis, label in enumerate(labels) if label not in needed]
    return total(x, axes), [label for label in labels if label in needed]


def _product(
    a: Tensor, left: list[Label], b: Tensor, right: list[Label], needed: set[Label]
) -> Term:
    shared = [label for label in left if label in right]
    batch = [label for label in shared if label in needed]
    summed = [label for label in shared if label not in needed]
    sums, batches = (([*map(left.index, x)], [*map(right.index, x)]) for x in (summed, batch))
    return dot(a, b, sums, batches), batch + [x for x in left + right if x not in shared]
