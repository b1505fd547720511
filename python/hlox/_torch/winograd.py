"""Winograd's F(2x2, 3x3): a convolution with 16 products for four results, in place of 36.

Its error is that of a sum in which each weight is as large as the largest of its 3x3, and an
infinite input gives NaN. That is more than a reordered sum may do, so only `freeze` asks for it.
"""

from collections.abc import Sequence

import numpy as np

from hlox_dialect.element_types import F32
from hlox_dialect.graph import Function, Node, rewrite
from hlox_dialect.ops.attributes import Window
from hlox_lowering.graph.tensor import Tensor, constant, stack
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tuning.layouts import features_last
from hlox_lowering.options import Options

#: With fewer features, transforming the inputs and the results costs what the products save.
_FEWEST_FEATURES = 64
#: Transformed inputs larger than this go through memory, which takes twice the features to pay for.
_CACHED_BYTES = 16 << 20
#: With fewer tiles, the time goes in reading the weights, of which there are now 16 for 9.
_FEWEST_TILES = 32
_WEIGHT_TRANSFORM = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]], "f4")


def with_winograd(function: Function, options: Options) -> Function:
    if not any(map(_gains, function.nodes)):
        return function
    # The layouts are settled first, since their pass would not see through the tiles.
    return rewrite(features_last(function, options), lambda x: _in_tiles(x) if _gains(x) else x)


def _gains(node: Node) -> bool:
    if node.op != "convolution" or node.operands[1].op != "constant":
        return False
    (x, kernel), window, labels = node.operands, node.attrs["window"], node.attrs["dim_labels"]
    plain = Window.of((3, 3))._replace(pad_low=window.pad_low, pad_high=window.pad_high)
    is_whole = node.attrs["feature_group_count"] == node.attrs["batch_group_count"] == 1
    types = {y.shape.element_type for y in (node, x, kernel)}
    if window != plain or not is_whole or types != {F32} or x.shape.dynamic_axes:
        return False
    batch, outputs, height, width = (node.shape.dims[axis] for axis in labels.output)
    tiles, inputs = batch * -(-height // 2) * -(-width // 2), x.shape.dims[labels.input[1]]
    is_large = 16 * tiles * max(inputs, outputs) * F32.itemsize > _CACHED_BYTES
    return tiles >= _FEWEST_TILES and min(inputs, outputs) >= _FEWEST_FEATURES * (1 + is_large)


def _spread(d: Sequence[Tensor]) -> list[Tensor]:
    return [d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]]


def _gathered(m: Sequence[Tensor]) -> list[Tensor]:
    return [m[0] + m[1] + m[2], m[1] - m[2] - m[3]]


def _in_tiles(node: Node) -> Node:
    window, labels = node.attrs["window"], node.attrs["dim_labels"]
    x_order, order = ((axes[0], *axes[2:], axes[1]) for axes in (labels.input, labels.output))
    batch, height, width, features = (node.shape.dims[axis] for axis in order)
    rows, columns = height + height % 2, width + width % 2
    high = 0, window.pad_high[0] + height % 2, window.pad_high[1] + width % 2, 0
    x = Tensor(node.operands[0]).transpose(*x_order).pad(0, (0, *window.pad_low, 0), high)
    inputs = [
        y
        for row in _spread([x[:, i : i + rows : 2] for i in range(4)])
        for y in _spread([row[:, :, j : j + columns : 2] for j in range(4)])
    ]
    taps = node.operands[1].attrs["value"].transpose(*labels.kernel[2:], *labels.kernel[1::-1])
    weights = np.kron(_WEIGHT_TRANSFORM, _WEIGHT_TRANSFORM) @ taps.reshape(9, -1)
    kernel = constant(weights.reshape(16, -1, features), F32)
    products = list(dot(stack(inputs, 0), kernel, ([4], [1]), ([0], [0])))
    halves = [_gathered(products[i : i + 4]) for i in range(0, 16, 4)]
    by_column = [_gathered([half[j] for half in halves]) for j in range(2)]
    made = stack([stack([column[i] for column in by_column], 3) for i in range(2)], 2)
    made = made.reshape(batch, rows, columns, features)[:, :height, :width]
    return made.transpose(*map(order.index, range(4))).node
