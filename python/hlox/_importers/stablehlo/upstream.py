"""StableHLO's own passes, which write out the ops that hlox has no rule for."""

from collections.abc import Sequence
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo
from jaxlib.mlir.passmanager import PassManager

from hlox_dialect.errors import Unimplemented


def run_passes(pipeline: str, module: Any) -> None:
    stablehlo.register_stablehlo_passes()
    PassManager.parse(f"builtin.module({pipeline})").run(module.operation)


def expansion(
    name_of_pass: str, name: str, inputs: Sequence[Any], results: Sequence[Any], attributes: Any
) -> Any:
    """A module whose one function is such an op, after the pass."""
    module, type = ir.Module.create(), ir.FunctionType.get(list(inputs), list(results))
    signature = {"sym_name": ir.StringAttr.get("main"), "function_type": ir.TypeAttr.get(type)}
    with ir.InsertionPoint(module.body):
        main = ir.Operation.create("func.func", attributes=signature, regions=1)
    with ir.InsertionPoint(block := main.regions[0].blocks.append(*inputs)):
        op = ir.Operation.create(name, list(results), list(block.arguments), dict(attributes))
        ir.Operation.create("func.return", operands=list(op.results))
    try:
        run_passes(f"func.func({name_of_pass})", module)
        made = module.body.operations[0].regions[0].blocks[0]
        if not any(x.operation.name == name and x.result.type == results[0] for x in made):
            return module
    except ir.MLIRError:
        pass
    raise Unimplemented(f"{name} is not supported for {type}")
