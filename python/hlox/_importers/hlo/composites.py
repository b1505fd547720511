"""Instructions that are written out in simpler ops as they are read."""

from hlox._importers.hlo.attributes import parse_float
from hlox._importers.hlo.instruction import Instruction, reads
from hlox._importers.hlo.nodes import compare, converted, iota, reducer, reshaped
from hlox_dialect import ops
from hlox_dialect.element_types import F32, F64, S32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_dialect.ops.checks import check_axis, check_integer, check_kind, other_axes
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import constant, splat


class _Features:
    """What the three batch-norm instructions share. They compute in f32 at least."""

    def __init__(self, instruction: Instruction, count: int) -> None:
        operands = instruction.exactly(count)
        self.shape = operands[0].shape
        self.axis = instruction.integer("feature_index")
        check_kind(self.shape, ("float",))
        check_axis("feature_index", self.axis, self.shape)
        self.epsilon = instruction.take("epsilon", parse_float)
        self.type = F64 if self.shape.element_type is F64 else F32
        self.operands = [converted(x, self.type) for x in operands]

    def broadcast(self, x: Node) -> Node:
        return ops.broadcast(x, sizes=self.shape.dims, dimensions=(self.axis,))

    def sum(self, x: Node) -> Node:
        axes, add = other_axes(self.shape, (self.axis,)), reducer(ops.add, self.type)
        return ops.reduce(x, constant(0, self.type), dimensions=axes, to_apply=add)

    def average(self, total: Node) -> Node:
        count = constant(1, self.type)
        for axis in other_axes(self.shape, (self.axis,)):
            size = ops.get_dimension_size(self.operands[0], dimension=axis)
            count = ops.multiply(count, converted(size, self.type))
        return ops.divide(total, splat(count, total.shape))

    def standardize(self, x: Node, variance: Node) -> Node:
        deviation = ops.sqrt(ops.add(variance, splat(self.epsilon, variance.shape)))
        return ops.divide(x, self.broadcast(deviation))

    def normalize(self, centered: Node, variance: Node) -> Node:
        scale, offset = map(self.broadcast, self.operands[1:3])
        return ops.add(ops.multiply(self.standardize(centered, variance), scale), offset)


def _results(instruction: Instruction, *results: Node) -> Node:
    types = [x.shape.element_type for x in instruction.operands]
    return ops.tuple_(*map(converted, results, types))


@reads("batch-norm-inference")
def _batch_norm_inference(instruction: Instruction) -> Node:
    features = _Features(instruction, 5)
    x, _, _, mean, variance = features.operands
    result = features.normalize(ops.subtract(x, features.broadcast(mean)), variance)
    return converted(result, features.shape.element_type)


@reads("batch-norm-training")
def _batch_norm_training(instruction: Instruction) -> Node:
    features = _Features(instruction, 3)
    x = features.operands[0]
    mean = features.average(features.sum(x))
    centered = ops.subtract(x, features.broadcast(mean))
    variance = features.average(features.sum(ops.multiply(centered, centered)))
    return _results(instruction, features.normalize(centered, variance), mean, variance)


@reads("batch-norm-grad")
def _batch_norm_grad(instruction: Instruction) -> Node:
    features = _Features(instruction, 5)
    x, scale, mean, variance, grad = features.operands
    normalized = features.standardize(ops.subtract(x, features.broadcast(mean)), variance)
    grad_scale, grad_offset = features.sum(ops.multiply(grad, normalized)), features.sum(grad)
    slope, shift = (
        features.broadcast(features.average(total)) for total in (grad_scale, grad_offset)
    )
    residual = ops.subtract(ops.subtract(grad, shift), ops.multiply(normalized, slope))
    grad_x = features.standardize(ops.multiply(residual, features.broadcast(scale)), variance)
    return _results(instruction, grad_x, grad_scale, grad_offset)


@reads("stochastic-convert")
def _stochastic_convert(instruction: Instruction) -> Node:
    """Rounds away from zero where the random bits, read as a fraction, are below x's fraction."""
    x, bits = instruction.exactly(2)
    check_kind(x.shape, ("float",))
    check_kind(bits.shape, ("unsigned",), "the random bits")
    check_integer(instruction.shape, "the result")
    x, type = converted(x, F64), bits.shape.element_type
    whole = ops.floor(ops.abs_(x))
    fraction = ops.multiply(ops.subtract(ops.abs_(x), whole), splat(2.0**type.bits, x.shape))
    step = converted(compare(bits, "LT", converted(fraction, type)), F64)
    return converted(
        ops.multiply(ops.sign(x), ops.add(whole, step)), instruction.shape.element_type
    )


@reads("dynamic-reshape")
def _dynamic_reshape(instruction: Instruction) -> Node:
    """Each element is fetched from the place with the same row-major rank among the live ones."""
    shape = instruction.shape
    x, *sizes = instruction.exactly(1 + shape.rank)
    if x.shape.size != shape.size:
        raise InvalidArgument(f"dynamic-reshape cannot turn {x.shape} into {shape}")
    position = splat(0, Shape.array(S32, shape.dims))
    for axis, size in enumerate(sizes):
        position = ops.add(ops.multiply(position, splat(size, shape)), iota(shape, axis))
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
    return _fetch(x, [iota(x.shape, axis) for axis in range(x.shape.rank)], x.shape)


def _fetch(x: Node, index: list[Node], shape: Shape) -> Node:
    """An array of static `shape`, whose elements are x[index]."""
    if not index or not shape.size:
        return splat(0, shape) if index else splat(x, shape)
    columns = [reshaped(component, (*shape.dims, 1)) for component in index]
    return ops.gather(
        x,
        ops.concatenate(*columns, dimension=shape.rank),
        offset_dims=(),
        collapsed_slice_dims=range(len(index)),
        start_index_map=range(len(index)),
        index_vector_dim=shape.rank,
        slice_sizes=[1] * len(index),
    )
