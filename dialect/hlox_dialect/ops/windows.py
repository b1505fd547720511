"""Ops that slide a window over an array."""

from collections.abc import Sequence

from hlox_dialect import limits
from hlox_dialect.declaration import op
from hlox_dialect.element_types import PRED, ElementType
from hlox_dialect.errors import InvalidArgument, ResourceExhausted
from hlox_dialect.graph import Function
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.ops.checks import (
    Extent,
    array_of,
    check_callee,
    check_reducer,
    check_same_type,
    check_scalar_of,
    common_dims,
    extents,
    one_or_tuple,
    scalars,
)
from hlox_dialect.ops.reductions import reduced_inputs
from hlox_dialect.shape import Shape
from hlox_dialect.traits import COMBINES, CONTRACTION, CORE


def _positions(axes: Sequence[Extent], window: Window, *, is_kernel: bool = False) -> list[Extent]:
    """How many places the window takes along each axis."""
    for name, values in window._asdict().items():
        if len(values) != len(axes):
            raise InvalidArgument(f"window {name} {list(values)} must have {len(axes)} entries")
        least = {"size": 0 if is_kernel else 1, "stride": 1, "lhs_dilate": 1, "rhs_dilate": 1}
        if name in least and any(value < least[name] for value in values):
            raise InvalidArgument(f"window {name} {list(values)} must be at least {least[name]}")
    if not set(window.rhs_reversal) <= {0, 1}:
        raise InvalidArgument(f"window rhs_reversal {list(window.rhs_reversal)} must be 0 or 1")
    result = []
    for axis, (size, is_dynamic) in enumerate(axes):
        low, high = window.pad_low[axis], window.pad_high[axis]
        dilated = max((size - 1) * window.lhs_dilate[axis] + 1, 0)
        span = max((window.size[axis] - 1) * window.rhs_dilate[axis] + 1, 0)
        if abs(low) + dilated + abs(high) + span > limits.MAX_ARRAY_BYTES:
            raise ResourceExhausted(f"{window} overflows the limit of 2^60 elements on an axis")
        padded = low + dilated + high
        count = 0 if padded <= 0 or span > padded else (padded - span) // window.stride[axis] + 1
        result.append((count, is_dynamic))
    return result


@op(CORE, COMBINES)
def reduce_window(first: Shape, *others: Shape, window: Window, to_apply: Function) -> Shape:
    """Reduces each window. Operands: the inputs, then an initial value for each, which pads too."""
    inputs = reduced_inputs((first, *others), to_apply)
    axes = _positions(extents(common_dims(*inputs)), window)
    return one_or_tuple([array_of(x.element_type, axes) for x in inputs])


@op()
def select_and_scatter(
    x: Shape, source: Shape, init: Shape, *, window: Window, select: Function, scatter: Function
) -> Shape:
    """Combines each element of source into the place that `select` picks in its window of x."""
    check_same_type(x, source)
    check_scalar_of("the initial value", init, x)
    windows = array_of(x.element_type, _positions(extents(x), window))
    if source.dims != windows.dims:
        raise InvalidArgument(f"source must have one element per window, {windows}, got {source}")
    check_callee("select", select, scalars([x, x]), Shape.array(PRED))
    check_reducer("scatter", scatter, [x])
    return x


@op(CORE, CONTRACTION)
def convolution(
    x: Shape,
    kernel: Shape,
    *,
    window: Window,
    dim_labels: ConvDims,
    feature_group_count: int = 1,
    batch_group_count: int = 1,
    to: ElementType,
) -> Shape:
    """The dot product of the kernel with each window of x, computed in the type `to`."""
    if x.rank != kernel.rank or x.rank < 2:
        raise InvalidArgument(f"operands must have one rank, at least 2, got {x} and {kernel}")
    for name, labels in dim_labels._asdict().items():
        if sorted(labels) != list(range(x.rank)):
            raise InvalidArgument(
                f"dim_labels {name} {list(labels)} must name each of {x.rank} axes once"
            )
    (batch, dynamic_batch), (features, _), *space = extents(x, dim_labels.input)
    outputs, (inputs, _), *taps = extents(kernel, dim_labels.kernel)
    groups = f"feature_group_count {feature_group_count} and batch_group_count {batch_group_count}"
    if min(feature_group_count, batch_group_count) != 1:
        raise InvalidArgument(f"{groups} must be positive, and one of them 1")
    if features != inputs * feature_group_count:
        raise InvalidArgument(
            f"the {features} features of {x} must be feature_group_count {feature_group_count} "
            f"times the {inputs} input features of {kernel}"
        )
    if outputs[0] % (feature_group_count * batch_group_count):
        raise InvalidArgument(f"{groups} must divide the {outputs[0]} output features of {kernel}")
    if batch % batch_group_count:
        raise InvalidArgument(
            f"batch_group_count {batch_group_count} must divide the batch size {batch} of {x}"
        )
    if window.size != tuple(size for size, _ in taps):
        raise InvalidArgument(f"window size {list(window.size)} must match the kernel {kernel}")
    positions = _positions(space, window, is_kernel=True)
    parts = [(batch // batch_group_count, dynamic_batch), outputs, *positions]
    return array_of(to, [parts[dim_labels.output.index(axis)] for axis in range(x.rank)])
