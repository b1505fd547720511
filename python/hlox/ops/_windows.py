"""Ops that slide a window over an array. Padding is "SAME", "VALID" or (low, high) per axis."""

from collections.abc import Sequence

from hlox._builder.broadcasting import product_type
from hlox._builder.builder import Ints, Op, Operand, TypeLike, alike, emit, operation, rows
from hlox._builder.callees import Callee, scalar_callee
from hlox.ops._reductions import Operands, _with_initial_values
from hlox_dialect import ops as hlo
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.attributes import ConvDims, Window

Padding = str | Sequence[Ints]


def _window(x: Op, axes: Ints, size: Ints, padding: Padding, **given: Ints | None) -> Window:
    fields = {name: tuple(values) for name, values in given.items() if values is not None}
    window = Window.of(tuple(size), **fields)
    if not isinstance(padding, str):
        pairs = rows(padding, 2, "padding")
    elif padding.upper() == "VALID":
        return window
    elif padding.upper() == "SAME":
        # The op's own rule reports a window of the wrong length.
        along = zip(axes, size, window.stride, window.lhs_dilate, window.rhs_dilate, strict=False)
        pairs = [_same_padding(x, *values) for values in along]
    else:
        raise InvalidArgument(f'padding must be "SAME", "VALID" or pairs, got {padding!r}')
    return window._replace(pad_low=tuple(p[0] for p in pairs), pad_high=tuple(p[1] for p in pairs))


def _same_padding(
    x: Op, axis: int, size: int, stride: int, lhs_dilate: int, rhs_dilate: int
) -> tuple[int, ...]:
    """What gives ceil(extent / stride) positions, with any odd element at the high end."""
    if axis in x.shape.dynamic_axes and stride > 1:
        raise InvalidArgument(f"SAME padding with a stride needs axis {axis} of {x.shape} static")
    extent, span = (x.shape.dims[axis] - 1) * lhs_dilate + 1, (size - 1) * rhs_dilate + 1
    total = max(span - 1 - (extent - 1) % max(stride, 1), 0)
    return total // 2, total - total // 2


@operation
def reduce_window(
    operands: Operands,
    init_values: Operands,
    computation: Callee,
    window_dimensions: Ints,
    window_strides: Ints | None = None,
    padding: Padding = "VALID",
    base_dilations: Ints | None = None,
    window_dilations: Ints | None = None,
) -> Op:
    """Reduces each window. The initial values also fill the padding."""
    xs = _with_initial_values(operands, init_values)
    window = _window(
        xs[0],
        range(xs[0].shape.rank),
        window_dimensions,
        padding,
        stride=window_strides,
        lhs_dilate=base_dilations,
        rhs_dilate=window_dilations,
    )
    to_apply = scalar_callee("reducer", computation, xs[: len(xs) // 2] * 2)
    return emit(hlo.reduce_window, *xs, window=window, to_apply=to_apply)


@operation
def select_and_scatter(
    x: Op,
    select: Callee,
    window_dimensions: Ints,
    window_strides: Ints,
    padding: Padding,
    source: Operand,
    init_value: Operand,
    scatter: Callee,
) -> Op:
    return emit(
        hlo.select_and_scatter,
        *alike(x, source, init_value),
        window=_window(x, range(x.shape.rank), window_dimensions, padding, stride=window_strides),
        select=scalar_callee("select", select, [x, x]),
        scatter=scalar_callee("scatter", scatter, [x, x]),
    )


def _conv_dims(spec: str | Sequence[str] | None, rank: int) -> ConvDims:
    if spec is None:
        return ConvDims(*[tuple(range(rank))] * 3)
    parts = spec.replace("->", "_").split("_") if isinstance(spec, str) else list(spec)
    if len(parts) == 3 and all(isinstance(part, str) for part in parts):
        if isinstance(spec, str):
            leading, space = ("bf", "oi", "bf"), "0123456789"[: rank - 2]
        else:
            leading, space = ("NC", "OI", "NC"), "".join(c for c in parts[1] if c not in "OI")
        orders = [[part.find(c) for c in a + space] for part, a in zip(parts, leading, strict=True)]
        if {len(part) for part in parts} == {rank} and all(
            len({*o} - {-1}) == rank for o in orders
        ):
            return ConvDims(*map(tuple, orders))
    raise InvalidArgument(
        f"dimension_numbers must label {rank} axes of each array, in the manner of "
        f'"b01f_01io->b01f" or ("NHWC", "HWIO", "NHWC"), got {spec!r}'
    )


@operation
def conv_general_dilated(
    lhs: Operand,
    rhs: Operand,
    window_strides: Ints | None = None,
    padding: Padding = "VALID",
    lhs_dilation: Ints | None = None,
    rhs_dilation: Ints | None = None,
    dimension_numbers: str | Sequence[str] | None = None,
    feature_group_count: int = 1,
    batch_group_count: int = 1,
    preferred_element_type: TypeLike | None = None,
    window_reversal: Ints | None = None,
) -> Op:
    """The dot product of the kernel rhs with each window of lhs.

    dimension_numbers reads like "b01f_01io->b01f" or ("NHWC", "HWIO", "NHWC"). The default is
    batch or output feature first, then input feature, then the spatial axes.
    """
    x, kernel = alike(lhs, rhs)
    if x.shape.rank != kernel.shape.rank or x.shape.rank < 2:
        raise InvalidArgument(
            f"convolution operands need one rank, at least 2, got {x.shape} and {kernel.shape}"
        )
    labels = _conv_dims(dimension_numbers, x.shape.rank)
    window = _window(
        x,
        labels.input[2:],
        [kernel.shape.dims[axis] for axis in labels.kernel[2:]],
        padding,
        stride=window_strides,
        lhs_dilate=lhs_dilation,
        rhs_dilate=rhs_dilation,
        rhs_reversal=window_reversal,
    )
    return emit(
        hlo.convolution,
        x,
        kernel,
        window=window,
        dim_labels=labels,
        feature_group_count=feature_group_count,
        batch_group_count=batch_group_count,
        to=product_type("Convolution", x, kernel, preferred_element_type),
    )


@operation
def conv(
    lhs: Operand,
    rhs: Operand,
    window_strides: Ints | None = None,
    padding: Padding = "VALID",
    feature_group_count: int = 1,
) -> Op:
    """A convolution of (batch, feature, *space) with a kernel of (output, input, *space)."""
    return conv_general_dilated(
        lhs, rhs, window_strides, padding, feature_group_count=feature_group_count
    )
