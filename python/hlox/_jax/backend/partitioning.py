"""Has XLA's partitioner turn a module into the program of one device.

XLA starts to compile with the passes after its partitioner switched off. A pass of ours takes
the result, and stops it.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
from jaxlib.mlir import ir
from jaxlib.mlir.passmanager import PassManager

from hlox._importers.stablehlo.rules import OWN_MATH
from hlox._jax import private
from hlox._jax.backend import stubs
from hlox._jax.backend.rejoining import End
from hlox._jax.modules import attribute, attributes_of, functions, operations

#: XLA's passes and pipelines between its partitioner and our pass, but for those that only tidy.
#: Ours has no fixed name, so they cannot be named the other way round.
_SKIPPED = (
    "SubbytePacker pipeline", "HLO passes through layout assignment", "hlo normalization",
    "dot-library-passes", "after layout assignment", "reshape-decomposer", "fusion",
    "fusion-wrapper", "cpu_multi_output_fusion", "simplify-fp-conversions",
    "onednn-contraction-rewriter", "cpu-all-reduce-combiner",
    "simplification after layout assignment", "cpu-parallel-task-assigner",
    "optimize_input_output_buffer_alias", "copy-insertion", "small-while-loop-hoisting",
    "propagate-call-metadata",
)  # fmt: skip
_FLAGS = {
    "xla_disable_hlo_passes": ",".join(_SKIPPED),
    "xla_enable_hlo_passes_only": "",  # The user may have set it, and XLA refuses to have both.
    "xla_enable_rgv3_materialization": False,  # Groups that name a mesh get mixed up in StableHLO.
}
_STAGE = private.PipelineStage.PRE_SCHEDULER
_SERIALS = itertools.count()
#: XLA would write out the functions that HLO lacks, less exactly than we compute them. So they
#: pass it as `reduce_precision`, with this many bits of mantissa and their number as the exponent.
_DISGUISE = 0x686C6F78
_DISGUISED = [f"chlo.{name}" for name in OWN_MATH]
#: Hints for XLA's own layouts. Arrays in hlox have none.
_LAYOUTS = ("result_layout", "result_tilings", "xla_shape")
_DONOR, _ALIAS = "jax.buffer_donor", "tf.aliasing_output"
#: What an argument and a result must agree in, beside their types, to share a buffer.
_STORAGE = ("mhlo.layout_mode", "mhlo.memory_kind")


class Partitioned(NamedTuple):
    #: Its arrays are shards, and its collectives are explicit.
    module: Any
    arguments: list[End]
    results: list[End]


def partitioned(request: private.Compilation) -> Partitioned:
    to_stablehlo = private.find("jaxlib._jax", "mlir.hlo_to_stablehlo")
    module = ir.Module.parse(to_stablehlo(_partition(request)))
    PassManager.parse("builtin.module(symbol-dce)").run(module.operation)
    for op in operations(module):
        _restore(op)
    chosen = attributes_of(module)
    for name in chosen:
        del module.operation.attributes[name]
    for name, value in attributes_of(request.module).items():
        module.operation.attributes[name] = value
    main, whole = functions(module)["main"], functions(request.module)["main"]
    type = whole.attributes["function_type"].value
    inputs = _shardings(chosen.get("mhlo.spmd_parameters_shardings", ()), request)
    outputs = _shardings(
        [x for key, x in chosen.items() if key == "mhlo.spmd_output_sharding"], request
    )
    arguments = _ends(whole, "arg_attrs", type.inputs, inputs)
    results = _ends(whole, "res_attrs", type.results, outputs)
    _pair_donors(arguments, results, main.attributes["function_type"].value)
    main.attributes["arg_attrs"] = ir.ArrayAttr.get([ir.DictAttr.get(x.marks) for x in arguments])
    return Partitioned(module, arguments, results)


def _shardings(written: Any, request: private.Compilation) -> list[Any]:
    """One for each array. JAX's class turns one that names a mesh into one that lists devices."""
    parse = private.find("jaxlib.xla_client", "HloSharding.from_string")
    listed = private.find("jax._src.sharding_impls", "GSPMDSharding")
    parsed = [parse(text.value) for text in written]
    leaves = [x for one in parsed for x in one.tuple_elements() or [one]]
    return [listed(request.devices, x)._hlo_sharding for x in leaves]


def _ends(main: Any, key: str, types: Sequence[Any], shardings: list[Any]) -> list[End]:
    shardings = shardings or [None] * len(types)  # As on one device.
    marks = attributes_of(main).get(key, [()] * len(types))
    return [
        End(type, {x.name: x.attr for x in own if not x.name.endswith(".sharding")}, sharding)
        for type, own, sharding in zip(types, marks, shardings[: len(types)], strict=True)
    ]


def _pair_donors(arguments: list[End], results: list[End], shards: Any) -> None:
    """JAX cannot pair a donated argument with a result whose sharding is still open."""

    def kind(end: End, shard: Any) -> tuple[Any, ...]:
        return end.type, shard, *map(end.marks.get, _STORAGE)

    taken = {x.marks[_ALIAS].value for x in arguments if _ALIAS in x.marks}
    free = defaultdict(list)
    for place, (result, shard) in enumerate(zip(results, shards.results, strict=True)):
        if place not in taken:
            free[kind(result, shard)].append(place)
    for argument, shard in zip(arguments, shards.inputs, strict=True):
        if _DONOR in argument.marks and (places := free[kind(argument, shard)]):
            del argument.marks[_DONOR]
            argument.marks[_ALIAS] = stubs.int32(places.pop(0))


def _partition(request: private.Compilation) -> bytes:
    """An HloModuleProto."""
    name, found = f"hlox_partitioning_{next(_SERIALS)}_", []

    def take(proto: bytes) -> None:
        if name.encode() in proto:  # Other threads may be compiling too.
            found.append(proto)
            raise StopIteration

    module = _disguised(request.module, name)
    private.register_hlo_module_transformation(take, name=name, stage=_STAGE, platforms="cpu")
    try:
        request.with_flags(_FLAGS).by_xla_uncached(module)
    except jax.errors.JaxRuntimeError:
        if not found:
            raise
    finally:
        private.clear_hlo_module_transformation(name, _STAGE, "cpu")
    if not found:
        raise private.moved("a pass of its own before XLA's scheduler")
    return found[0]


def _disguised(original: Any, name: str) -> Any:
    module = ir.Module.create(original.operation.location)
    for key, value in (attributes_of(original) | {"sym_name": ir.StringAttr.get(name)}).items():
        module.operation.attributes[key] = value
    with ir.InsertionPoint(module.body):
        for op in original.body:
            op.operation.clone()
    for op in operations(module):
        if op.name in _DISGUISED and isinstance(op.result.type.element_type, ir.FloatType):
            number = stubs.int32(1 + _DISGUISED.index(op.name))
            bits = {"exponent_bits": number, "mantissa_bits": stubs.int32(_DISGUISE)}
            _replace(op, "stablehlo.reduce_precision", attributes_of(op) | bits)
    return module


def _restore(op: Any) -> None:
    """From the op as XLA writes it to the op as JAX does."""
    for name in _LAYOUTS:
        if name in op.attributes:
            del op.attributes[name]
    if op.name == "stablehlo.reduce_precision" and attribute(op, "mantissa_bits") == _DISGUISE:
        _replace(op, _DISGUISED[attribute(op, "exponent_bits") - 1], {})
    elif op.name in ("mhlo.erf", "mhlo.mulhi"):
        _replace(op, op.name.replace("mhlo", "chlo"), {})
    elif op.name == "mhlo.topk" and attribute(op, "largest", True):
        _replace(op, "chlo.top_k", {"k": op.attributes["k"]})
    elif op.name == "mhlo.copy":
        op.result.replace_all_uses_with(op.operands[0])
        op.erase()


def _replace(op: Any, name: str, attributes: dict[str, Any]) -> None:
    types = [x.type for x in op.results]
    with ir.InsertionPoint(op), op.location:
        new = ir.Operation.create(name, types, list(op.operands), attributes)
    for result, value in zip(op.results, new.results, strict=True):
        result.replace_all_uses_with(value)
    op.erase()
