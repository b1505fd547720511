"""The values of a function being generated, and ways to get operands from them."""

import math

import ml_dtypes
import numpy as np

from fuzz.exactness import has_open_zero_sign, largest_whole
from hlox_dialect import ops
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import ELEMENT_TYPES, F32, PRED, S32
from hlox_dialect.shape import Shape
from support import constant, random_array

#: For each scale: the sizes that an axis may have, and the most elements in an array.
SCALES = {
    "tiny": ([0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 7], 2_000),
    "medium": ([1, 2, 3, 4, 5, 6, 8, 13, 16, 17, 24, 31, 32, 33, 48, 64, 67], 30_000),
    "large": ([1, 2, 3, 7, 16, 37, 64, 65, 96, 127, 128, 200, 256, 257, 384, 523, 2053], 400_000),
}
_MOVING = {"broadcast", "concatenate", "pad", "reshape", "reverse", "slice", "transpose"}
_MOVING_FIRST = {"abs", "dynamic_slice", "gather", "negate"}


class Unsuitable(Exception):
    """A step cannot be taken with the operands that it drew."""


def require(condition):
    if not condition:
        raise Unsuitable


def spread(scalar, dims):
    return ops.broadcast(scalar, sizes=dims, dimensions=())


def full(x, value):
    return spread(constant(value, x.shape.element_type), x.shape.dims)


def cast(x, type):
    source = x.shape.element_type
    if source is type:
        return x
    if type.is_float and type.bits < 8:  # These have no NaN to convert one to.
        x = without_nan(ops.real(x) if source.is_complex else x)
    return ops.convert(x, to=type)


def without_nan(x):
    if not x.shape.element_type.is_float:
        return x
    return ops.select(ops.compare(x, x, direction="EQ"), x, full(x, 1))


def is_inexact(type):
    return type.is_float or type.is_complex


def edge_values(type):
    if type.is_integer:
        info = ml_dtypes.iinfo(type.dtype)
        edges = [0, 1, -1, type.bits, type.bits - 1, info.min, info.min + 1, info.max, info.max - 1]
        edges += [2**31, 2**32, 2**32 + 1, -(2**32), 2**63]
        return np.array([n for n in edges if info.min <= n <= info.max], type.dtype)
    info = ml_dtypes.finfo(type.dtype)
    edges = [0, 0.5, 1, 1.5, 2.5, 2**31, 2**63, np.inf, np.nan]
    edges += map(float, [info.max, info.smallest_normal, info.smallest_subnormal])
    with np.errstate(all="ignore"):
        return np.array([*edges, *(-float(n) for n in edges)]).astype(type.dtype)


class Scope:
    """A function under construction. Only the entry's can take new parameters."""

    def __init__(self, random, scale, types, constant_share):
        self.random, self.scale, self.types = random, scale, types
        self.constant_share, self.depth, self.counter = constant_share, 0, None
        self.sizes, self.most_elements = SCALES[scale]
        if self.chance(0.4):  # With few sizes, shapes coincide, and so fuse and share buffers.
            self.sizes = [1, *random.sample(self.sizes, 2) * 4]
        self.values, self.final_values, self.arguments = [], [], {}
        #: For nodes known to hold whole numbers, the greatest magnitude.
        self.bounds = {}

    def inner(self, values, counter=None):
        scope = Scope(self.random, self.scale, self.types, constant_share=1)
        scope.sizes, scope.depth, scope.counter = self.sizes, self.depth + 1, counter
        scope.values += values
        return scope

    def chance(self, probability):
        return self.random.random() < probability

    def one_of(self, *choices):
        return self.random.choice(choices)

    def shuffled(self, items):
        items = list(items)
        return self.random.sample(items, len(items))

    def some(self, items):
        return [item for item in items if self.chance(0.5)]

    def type(self, *kinds):
        def suits(type):
            return not kinds or type.kind in kinds

        return self.one_of(*([*filter(suits, self.types)] or filter(suits, ELEMENT_TYPES.values())))

    def size(self, most=math.inf):
        return self.one_of(*(size for size in self.sizes if size <= max(most, 1)))

    def dims(self, rank=None):
        if rank is None:
            rank = self.one_of(0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 7)
        if rank == 1 and self.scale == "large" and self.chance(0.4):
            return (self.one_of(32_768, 50_021, 131_072, 300_007),)
        dims = []
        for _ in range(rank):
            room = self.most_elements / max(math.prod(dims), 1)
            # Equal sizes let a mix-up of axes get past every shape check.
            repeat = dims and dims[-1] <= room and self.chance(0.25)
            dims.append(dims[-1] if repeat else self.size(room))
        return tuple(self.shuffled(dims))

    def given(self, array):
        """A parameter or a constant with this value."""
        if self.chance(self.constant_share):
            return constant(array)
        node = ops.parameter(
            number=len(self.arguments), shape=Shape.array(array.dtype, array.shape)
        )
        self.arguments[node] = array
        return node

    def array(self, type, dims, **options):
        require(math.prod(dims) <= self.most_elements)
        return random_array(Shape.array(type, dims), self.random.getrandbits(32), **options)

    def fresh(self, type, dims):
        if type is PRED or type.is_unsigned_float:
            return self.given(self.array(type, dims))
        if self.chance(0.55):
            bound = self.one_of(1, 3, 3, 6)
            node = self.given(self.array(type, dims, whole=bound))
            self.bounds[node] = bound
            return node
        array = self.array(type, dims)
        if not type.is_complex and self.chance(0.6):
            rng = np.random.default_rng(self.random.getrandbits(32))
            edges = rng.choice(edge_values(type), dims)
            array = np.where(rng.random(dims) < self.one_of(0.01, 0.3, 1), edges, array)
        return self.given(array)

    def indices(self, dims, limit):
        """Mostly indices around [0, limit], with some at the extremes of their type."""
        type = S32 if self.chance(0.6) else self.type("signed", "unsigned")
        if dims and self.chance(0.12):
            count = ops.iota(
                shape=Shape.array(S32, dims), iota_dimension=self.random.randrange(len(dims))
            )
            return cast(self.index_from(count, limit), type)
        if self.values and self.chance(0.2):
            return self.like(type, dims)
        rng = np.random.default_rng(self.random.getrandbits(32))
        array = np.asarray(rng.integers(-1, limit + 2, dims)).astype(type.dtype)
        wild = rng.random(dims) < self.one_of(0, 0.2)
        return self.given(np.where(wild, rng.choice(edge_values(type), dims), array))

    def index_from(self, count, limit):
        """Arithmetic on a counter or an iota, whose range the compiler may reason about."""
        for _ in range(self.one_of(0, 0, 1, 2, 3)):
            amount = full(count, self.one_of(1, 2, 3, -1, limit, limit + 1, 2**30))
            name = self.one_of("add", "subtract", "multiply", "remainder", "divide", "minimum")
            changed = apply(name, count, amount)
            if self.chance(0.4):
                direction = self.one_of("LT", "LT", "LE", "GT", "GE")
                test = ops.compare(count, full(count, self.one_of(0, 0, 1, 3)), direction=direction)
                changed = ops.select(test, changed, count)
            count = changed
        return count

    def pick(self, *kinds, rank=0):
        """A value, most often a recent one, of one of these kinds and at least this rank."""
        found = [x for x in self.values if x.shape.rank >= rank]
        if not found or self.chance(0.08):
            dims = self.dims()
            x = self.fresh(self.type(*kinds), dims if len(dims) >= rank else self.dims(rank))
            self.values.append(x)
            return x
        x = found[-1] if self.chance(0.55) else self.one_of(*found)
        return cast(x, self.type(*kinds)) if kinds and x.shape.element_type.kind not in kinds else x

    def like(self, type, dims):
        """A value of this shape: an old one, bent to fit if need be, or a new one."""
        dims = tuple(dims)
        require(math.prod(dims) <= self.most_elements)
        same = [x for x in self.values if x.shape.dims == dims]
        if same and self.chance(0.6):
            return cast(self.one_of(*same), type)
        if self.values and self.chance(0.6 if self.depth else 0.25):
            return cast(self.fit(self.one_of(*self.values), dims), type)
        if dims and self.chance(0.3):
            axes = self.some(range(len(dims)))
            small = self.fresh(type, [dims[axis] for axis in axes])
            return ops.broadcast(small, sizes=dims, dimensions=axes)
        return self.fresh(type, dims)

    def fit(self, x, dims):
        """Broadcasts `x` to `dims` if it can; else flattens it, and cuts or repeats it."""
        axes = []
        for size in x.shape.dims:
            axes += [a for a, n in enumerate(dims) if n == size and a not in axes][:1]
        if len(axes) == x.shape.rank:
            return ops.broadcast(x, sizes=dims, dimensions=axes)
        have, want = x.shape.size, math.prod(dims)
        if not have:
            return self.fresh(x.shape.element_type, dims)
        x = ops.reshape(x, sizes=[have])
        if have < want:
            x = ops.broadcast(x, sizes=[-(-want // have), have], dimensions=[1])
            x = ops.reshape(x, sizes=[x.shape.size])
        if x.shape.size > want:
            x = ops.slice_(x, starts=[0], limits=[want], strides=[1])
        return ops.reshape(x, sizes=dims)

    def bound(self, x):
        """The greatest magnitude in `x` if it surely holds whole numbers, or else infinity."""
        if x not in self.bounds:
            self.bounds[x] = self._derive_bound(x)
        return self.bounds[x]

    def _derive_bound(self, x):
        type = x.shape.element_type
        if type is PRED:
            return 1
        if x.op in _MOVING or x.op in ("maximum", "minimum", "select"):
            return max(map(self.bound, x.operands))
        if type.is_float and type.bits >= 16:
            if x.op in _MOVING_FIRST or x.op == "convert":
                bound = self.bound(x.operands[0])
            elif x.op in ("add", "subtract", "multiply"):
                a, b = map(self.bound, x.operands)
                bound = a * b if x.op == "multiply" else a + b
            else:
                return math.inf
            return bound if bound <= largest_whole(type) else math.inf
        return math.inf

    def whole(self, x, most):
        """`x`, changed if need be to hold whole numbers of magnitude at most `most`."""
        type = x.shape.element_type
        require(most >= 1 and not type.is_unsigned_float)
        if self.bound(x) <= most:
            return x
        most = int(min(most, 4))
        if type.is_complex:
            x = ops.complex_(self.whole(ops.real(x), most), self.whole(ops.imag(x), most))
        else:
            x = ops.round_nearest_even(without_nan(x if type.is_float else cast(x, F32)))
            x = cast(
                ops.clamp(full(x, 0 if type.kind == "unsigned" else -most), x, full(x, most)), type
            )
        self.bounds[x] = most
        return x

    def settled(self, x, nan=False):
        """`x` with one right answer for the sign of each zero, and with `nan`, for every bit."""
        if not x.shape.element_type.is_float or x.op == "constant" or x in self.arguments:
            return x
        if (self.depth or has_open_zero_sign(x)) and x.shape.element_type.name != "f8e8m0fnu":
            x = ops.select(ops.compare(x, full(x, 0), direction="EQ"), full(x, 0), x)
        return without_nan(x) if nan else x


def apply(name, *operands):
    return OPS[name](*operands)


def unpack(node):
    if node.shape.is_array:
        return [node]
    return [ops.get_tuple_element(node, index=i) for i in range(len(node.shape.elements))]
