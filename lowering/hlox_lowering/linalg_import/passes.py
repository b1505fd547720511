"""The importer as a pass."""

from hlox_lowering.passes import Unit, module_pass


@module_pass("import-linalg")
def import_linalg(unit: Unit) -> None:
    """Raises linalg on tensors to hlo. `bufferize` asks for it if others have had the module."""
    from hlox_lowering.linalg_import.module import import_module

    functions = import_module(unit.module, unit.filename, unit.constants)
    unit.functions, unit.lowered, unit.constants = functions, None, {}
