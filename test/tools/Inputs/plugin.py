from mlir import ir

import hlox
from hlox import dialect


@hlox.register_pass("add-to-multiply")
def add_to_multiply(module):
    """Turns sums into products."""
    for op in list(module.body.operations[0].entry_block.operations):
        if isinstance(op, dialect.AddOp):
            with ir.InsertionPoint(op), op.location:
                op.result.replace_all_uses_with(dialect.multiply(op.a, op.b))
            op.erase()


@hlox.register_pass("stamp")
def stamp(module):
    print("stamped", flush=True)
    module.operation.attributes["test.stamp"] = ir.UnitAttr.get()


@hlox.register_pass("stumble")
def stumble(module):
    return {}["missing"]
