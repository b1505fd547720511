"""The StableHLO that XLA gets: calls of our handler, where the computation stood."""

from collections.abc import Sequence
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from hlox._jax.backend.handler import GATE, SINK, TARGET
from hlox._jax.modules import argument_attributes, attributes_of, body, functions

#: Pairs of a result's place and that of the operand whose buffer it takes.
Aliases = Sequence[tuple[int, int]]

_TYPED_FFI = 4
#: XLA runs a module on the caller's thread unless it counts 1,000 flops in it, and counts none for
#: a call. A transform of this many points is the cheapest op to compile and run that has as many.
_BALLAST_POINTS = 32


def call(
    operands: Sequence[Any],
    types: Sequence[Any],
    aliases: Aliases,
    has_effects: bool,
    target: str = TARGET,
) -> Any:
    """Makes a call at the current insertion point. `set_key` then says of which program."""
    shared = [
        stablehlo.OutputOperandAlias.get([result] if len(types) > 1 else [], operand, [])
        for result, operand in aliases
    ]
    attributes = {
        "call_target_name": ir.StringAttr.get(target),
        "api_version": int32(_TYPED_FFI),
        "backend_config": ir.DictAttr.get({}),
        "has_side_effect": ir.BoolAttr.get(has_effects),
        "operand_layouts": ir.ArrayAttr.get([_row_major(operand.type) for operand in operands]),
        "result_layouts": ir.ArrayAttr.get(list(map(_row_major, types))),
        "output_operand_aliases": ir.ArrayAttr.get(shared),
    }
    return ir.Operation.create("stablehlo.custom_call", list(types), list(operands), attributes)


def set_key(call: Any, key: str, **more: Any) -> None:
    call.attributes["backend_config"] = ir.DictAttr.get({"key": ir.StringAttr.get(key), **more})


def _row_major(type: Any) -> Any:
    """Unless it is told, XLA hands over whichever layout the caller chose."""
    rank = type.rank if is_array(type) else 0
    axes = list(reversed(range(rank))) or ""
    return ir.Attribute.parse(f"dense<{axes}> : tensor<{rank}xindex>")


def is_array(type: Any) -> bool:
    return isinstance(type, ir.RankedTensorType)


def can_share(type: Any, other: Any) -> bool:
    return type == other and is_array(type)


def donations(main: Any) -> list[tuple[int, int]]:
    """The results to which JAX has given an argument's buffer."""
    type = main.attributes["function_type"].value
    pairs = [
        (attributes["tf.aliasing_output"].value, place)
        for place, attributes in enumerate(argument_attributes(main))
        if "tf.aliasing_output" in attributes
    ]
    return [(r, a) for r, a in pairs if can_share(type.results[r], type.inputs[a])]


def set_donations(main: Any, aliases: Aliases) -> None:
    marks: list[dict[str, Any]] = [{} for _ in body(main).arguments]
    for result, argument in aliases:
        marks[argument]["tf.aliasing_output"] = int32(result)
    main.attributes["arg_attrs"] = ir.ArrayAttr.get(list(map(ir.DictAttr.get, marks)))


def int32(number: int) -> Any:
    return ir.IntegerAttr.get(ir.IntegerType.get_signless(32), number)


def whole_module(module: Any, key: str, *, is_asynchronous: bool) -> Any:
    """A module with the same attributes, meshes and signature, which is one call."""
    main = functions(module)["main"]
    type = main.attributes["function_type"].value
    stub = ir.Module.create(module.operation.location)
    for name, value in attributes_of(module).items():
        stub.operation.attributes[name] = value
    with ir.InsertionPoint(stub.body), main.location:
        for op in body(module):
            if op.operation.name != "func.func":
                op.operation.clone()
        function = ir.Operation.create("func.func", attributes=attributes_of(main), regions=1)
        block = function.regions[0].blocks.append(*type.inputs)
        with ir.InsertionPoint(block):
            types = [*type.results, *([_ballast_type()] if is_asynchronous else [])]
            whole = call(list(block.arguments), types, donations(main), has_effects=True)
            set_key(whole, key, whole=ir.BoolAttr.get(True))
            results = list(whole.results)
            if is_asynchronous:
                _add_ballast(results.pop())
            ir.Operation.create("func.return", operands=results)
    return stub


def gate_module() -> Any:
    """One that occupies XLA's thread until the gate opens. It needs a context and a location."""
    module = ir.Module.create()
    module.operation.attributes["sym_name"] = ir.StringAttr.get("hlox_compiling")
    flag = ir.Type.parse("tensor<i1>")
    attributes = {
        "sym_name": ir.StringAttr.get("main"),
        "function_type": ir.TypeAttr.get(ir.FunctionType.get([], [flag])),
    }
    with ir.InsertionPoint(module.body):
        function = ir.Operation.create("func.func", attributes=attributes, regions=1)
    with ir.InsertionPoint(function.regions[0].blocks.append()):
        result, ballast = call(
            [], [flag, _ballast_type()], [], has_effects=True, target=GATE
        ).results
        _add_ballast(ballast)
        ir.Operation.create("func.return", operands=[result])
    return module


def make_asynchronous(main: Any) -> None:
    with ir.InsertionPoint.at_block_begin(body(main)):
        _add_ballast(call([], [_ballast_type()], [], has_effects=True, target=SINK).result)


def _ballast_type() -> Any:
    return ir.Type.parse(f"tensor<{_BALLAST_POINTS}xcomplex<f32>>")


def _add_ballast(value: Any) -> None:
    """`value` is a last result, which the program never writes."""
    kind = stablehlo.FftTypeAttr.get("FFT")
    transformed = stablehlo.fft(value, kind, [_BALLAST_POINTS])
    call([transformed], [], [], has_effects=True, target=SINK)
