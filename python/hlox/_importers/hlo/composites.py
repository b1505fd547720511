"""Instructions that are written out in simpler ops as they are read."""

from hlox._importers.hlo.attributes import parse_float
from hlox._importers.hlo.instruction import Instruction, reads
from hlox_dialect import ops
from hlox_dialect.element_types import F32, F64, S32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_dialect.ops.checks import check_axis, check_integer, check_kind, other_axes
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.functions import one_or_tuple
from hlox_lowering.graph.tensor import Tensor, elementwise, iota, sqrt
from hlox_lowering.graph.tensor.layout import gathered
from hlox_lowering.graph.tensor.reductions import total
from hlox_lowering.graph.tensor.sizes import product


class _Features:
    """What the three batch-norm instructions share. They compute in f32 at least."""

    def __init__(self, instruction: Instruction, count: int) -> None:
        operands = instruction.exactly(count)
        shape, self.axis = operands[0].shape, instruction.integer("feature_index")
        check_kind(shape, ("float",))
        check_axis("feature_index", self.axis, shape)
        self.epsilon = instruction.take("epsilon", parse_float)
        type = F64 if shape.element_type is F64 else F32
        self.x, *self.others = (Tensor(x).astype(type) for x in operands)
        self.summed = other_axes(shape, (self.axis,))
        self.count = product(self.x.shape[axis] for axis in self.summed)

    def broadcast(self, vector: Tensor) -> Tensor:
        return vector.broadcast(self.x.shape, [self.axis])

    def standardize(self, x: Tensor, variance: Tensor) -> Tensor:
        return x / self.broadcast(sqrt(variance + self.epsilon))

    def normalize(self, centered: Tensor, variance: Tensor) -> Tensor:
        scale, offset = map(self.broadcast, self.others[:2])
        return self.standardize(centered, variance) * scale + offset


def _results(instruction: Instruction, *made: Tensor) -> Node:
    pairs = zip(made, instruction.operands, strict=False)
    return one_or_tuple([x.astype(like.shape.element_type).node for x, like in pairs])


@reads("batch-norm-inference")
def _batch_norm_inference(instruction: Instruction) -> Node:
    features = _Features(instruction, 5)
    *_, mean, variance = features.others
    centered = features.x - features.broadcast(mean)
    return _results(instruction, features.normalize(centered, variance))


@reads("batch-norm-training")
def _batch_norm_training(instruction: Instruction) -> Node:
    features = _Features(instruction, 3)
    mean = total(features.x, features.summed) / features.count
    centered = features.x - features.broadcast(mean)
    variance = total(centered * centered, features.summed) / features.count
    return _results(instruction, features.normalize(centered, variance), mean, variance)


@reads("batch-norm-grad")
def _batch_norm_grad(instruction: Instruction) -> Node:
    features = _Features(instruction, 5)
    scale, mean, variance, grad = features.others
    _check_like(grad, features.x)
    normalized = features.standardize(features.x - features.broadcast(mean), variance)
    grad_scale, grad_offset = (total(x, features.summed) for x in (grad * normalized, grad))
    slope, shift = (features.broadcast(x / features.count) for x in (grad_scale, grad_offset))
    residual = grad - shift - normalized * slope
    grad_x = features.standardize(residual * features.broadcast(scale), variance)
    return _results(instruction, grad_x, grad_scale, grad_offset)


@reads("stochastic-convert")
def _stochastic_convert(instruction: Instruction) -> Node:
    """Rounds away from zero where the random bits, read as a fraction, are below x's fraction."""
    given, random = instruction.exactly(2)
    check_kind(given.shape, ("float",))
    check_kind(random.shape, ("unsigned",), "the random bits")
    check_integer(instruction.shape, "the result")
    x, bits = Tensor(given).astype(F64), Tensor(random)
    _check_like(bits, x)
    whole = elementwise(ops.floor, abs(x))
    fraction = ((abs(x) - whole) * 2.0**bits.type.bits).astype(bits.type)
    rounded = elementwise(ops.sign, x) * (whole + (bits < fraction).astype(F64))
    return rounded.astype(instruction.shape.element_type).node


def _check_like(x: Tensor, model: Tensor) -> None:
    """Arrays would broadcast, where HLO's operands must not."""
    if x.dims != model.dims:
        raise InvalidArgument(f"{x.node.shape} must have the sizes {list(model.dims)}")


@reads("dynamic-reshape")
def _dynamic_reshape(instruction: Instruction) -> Node:
    """Each element is fetched from the place with the same row-major rank among the live ones."""
    shape = instruction.shape
    x, *sizes = instruction.exactly(1 + shape.rank)
    if x.shape.size != shape.size:
        raise InvalidArgument(f"dynamic-reshape cannot turn {x.shape} into {shape}")
    position = splat(0, Shape.array(S32, shape.dims))
    for axis, size in enumerate(sizes):
        position = ops.add(ops.multiply(position, splat(size, shape)), iota(shape.dims, axis).node)
    index: list[Node] = []
    for axis in reversed(range(x.shape.rank)):
        size = splat(ops.get_dimension_size(x, dimension=axis), shape)
        index.insert(0, ops.remainder(position, size))
        position = ops.divide(position, size)
    return with_sizes(_fetch(x, index, shape), sizes, shape)


def with_sizes(x: Node, sizes: list[Node], shape: Shape) -> Node:
    for axis in shape.dynamic_axes:
        x = ops.set_dimension_size(x, sizes[axis], dimension=axis)
    return x


def as_static(x: Node) -> Node:
    """x at its bounds, with anything in the padding."""
    if not x.shape.dynamic_axes:
        return x
    return _fetch(x, [iota(x.shape.dims, axis).node for axis in range(x.shape.rank)], x.shape)


def _fetch(x: Node, index: list[Node], shape: Shape) -> Node:
    """An array of static `shape`, whose elements are x[index]."""
    if not index or not shape.size:
        return splat(0, shape) if index else splat(x, shape)
    return gathered(x, index, range(len(index)), 0)
