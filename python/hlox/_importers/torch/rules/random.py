"""Random draws, from a Philox stream whose seed the caller gives or the program keeps."""

import math
from collections.abc import Sequence
from typing import Any

from hlox._importers.torch.rules.elementwise import log
from hlox._importers.torch.rules.ordering import insertion_places
from hlox._importers.torch.table import Call, Value, cast, rule, rules
from hlox_dialect import ops
from hlox_dialect.element_types import F32, F64, S64, U8, U32, U64, ElementType
from hlox_dialect.errors import Unimplemented
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.tensor import Tensor, function, where
from hlox_lowering.graph.tensor.layout import bounds
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import cumulative, sort, top_k
from hlox_lowering.graph.tensor.sizes import Size
from hlox_lowering.graph.tensor.trace import require

#: The significant bits of each float.
_DIGITS = {"f64": 53, "f32": 24, "f16": 11, "bf16": 8}


def _state(out: Call) -> Any:
    if out.node.kwargs.get("generator") is not None:
        raise Unimplemented("cannot draw from a generator of its own")
    return out.reader.state or ops.rng_get_and_update_state(delta=1 << 32)


def _bits(out: Call, sizes: Sequence[Size], type: ElementType) -> Tensor:
    shape = Shape.array(type, bounds(sizes))
    drawn = ops.rng_bit_generator(_state(out), shape=shape, algorithm="philox")
    out.reader.state, bits = results(drawn)
    return Tensor(bits, sizes)


def _uniform(out: Call, sizes: Sequence[Size], type: ElementType) -> Tensor:
    """In [0, 1), with no more digits than the type holds, but in f32 at least."""
    if type.name not in _DIGITS:
        raise Unimplemented(f"cannot draw {type}")
    word, wide = (U64, F64) if type is F64 else (U32, F32)
    digits = _DIGITS[type.name]
    return (_bits(out, sizes, word) >> (word.bits - digits)).astype(wide) * 2.0**-digits


def _normal(out: Call) -> Tensor:
    # The steps are centred, so that neither end is reached.
    centred = _uniform(out, out.shape, out.wide) * 2 - 1 + 2.0 ** -_DIGITS[out.wide.name]
    return function("erf_inv")(centred) * math.sqrt(2)


def _integers(out: Call, low: Value, high: Value) -> Tensor:
    span = (cast(high, S64) - cast(low, S64)).bitcast(U64)
    return function("mulhi")(_bits(out, out.shape, U64), span).bitcast(S64) + cast(low, S64)


def _bernoulli(out: Call, sizes: Sequence[Size], p: Value) -> Tensor:
    return _uniform(out, sizes, F32) < cast(p, F32)


@rule("native_dropout")
def dropout(out: Call, x: Tensor, rate: Value, trains: bool | None = True) -> Any:
    if trains is False:
        return x, x.splat(1)
    x = widened(x)
    kept = 1 - cast(rate, F64)
    mask = _bernoulli(out, x.shape, kept)
    return x * mask.astype(x.type) * where(kept == 0, 0, 1 / kept).astype(x.type), mask


@rule("rrelu_with_noise_functional")
def _random_leaky_relu(out: Call, x: Tensor, noise: Tensor, *options: Any) -> list[Tensor]:
    (low, high, trains, _), x = options, widened(x)
    if not trains:
        return [where(x > 0, x, x * ((low + high) / 2)), noise]
    slopes = where(x > 0, 1, _uniform(out, x.shape, x.type) * (high - low) + low)
    return [x * slopes, slopes]


@rule("multinomial")
def _multinomial(out: Call, weights: Tensor, count: Size, replaces: bool, _: Any) -> Tensor:
    """The winners of a race of exponential clocks."""
    weights = widened(weights)
    is_valid = (weights >= 0) & (weights < math.inf)
    require(is_valid.node, "the probabilities hold inf, NaN or a negative number")
    require((weights.reduce(ops.add, 0, weights.rank - 1) > 0).node, "the probabilities sum to 0")
    if replaces:
        sums = cumulative(ops.add, weights.astype(F64), -1)
        return insertion_places(sums, _uniform(out, out.shape, F64) * sums[..., -1:], right=True)
    times = -log(1 - _uniform(out, weights.shape, F64))
    return top_k(where(weights > 0, weights.astype(F64) / times, -1), count, -1)[1]


rules(
    {
        "rand rand_like": lambda out, *_: _uniform(out, out.shape, out.type),
        "randn randn_like": lambda out, *_: _normal(out),
        "uniform": lambda out, _, low, high, __: (
            _uniform(out, out.shape, out.type) * (cast(high, out.wide) - low) + low
        ),
        "prims::uniform": lambda out, _, low, high, *__: (
            _uniform(out, out.shape, out.type) * (cast(high, out.wide) - low) + low
        ),
        "normal_functional prims::normal": lambda out, _, mean, deviation, *__: (
            _normal(out) * deviation + mean
        ),
        "randint.default randint.generator": lambda out, high, *_: _integers(out, 0, high),
        "randint.low randint.low_generator": lambda out, low, high, *_: _integers(out, low, high),
        "randint_like.default": lambda out, _, high, *__: _integers(out, 0, high),
        "randint_like.low_dtype": lambda out, _, low, high, *__: _integers(out, low, high),
        "bernoulli.default": lambda out, p, _: _bernoulli(out, out.shape, p),
        "bernoulli.p bernoulli.Tensor": lambda out, _, p, __: _bernoulli(out, out.shape, p),
        "randperm": lambda out, *_: sort(_bits(out, out.shape, U64), 0)[1],
    }
)


@rule("higher_order::run_and_save_rng_state")
def _saving_state(out: Call, op: Any, *args: Any, **kwargs: Any) -> tuple[Tensor, Any]:
    """For a checkpoint. Our state takes the first bytes of the room for PyTorch's."""
    out.reader.state = _state(out)
    saved = Tensor(out.reader.state).bitcast(U8).reshape(-1).pad_to(*bounds(out.shape))
    return saved, out.reader.apply(out[1], op, args, kwargs)


@rule("higher_order::run_with_rng_state")
def _with_state(out: Call, saved: Tensor, op: Any, *args: Any, **kwargs: Any) -> Any:
    own, out.reader.state = out.reader.state, saved[:16].reshape(2, 8).bitcast(U64).node
    made = out.reader.apply(out, op, args, kwargs)
    out.reader.state = own
    return made
