"""A verified module: its symbols, its globals' values, and what is known of its types."""

from collections.abc import Mapping, Sequence
from typing import Any

from mlir import ir
from numpy.typing import NDArray

from hlox_dialect.errors import Unimplemented
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Shape
from hlox_lowering.graph.tensor import Tensor, zeros
from hlox_lowering.linalg_import.attributes import is_note
from hlox_lowering.linalg_import.preparation import Given, prepared
from hlox_lowering.linalg_import.rules import Unschedulable
from hlox_lowering.linalg_import.values import Stated, from_array, read_constant, read_type
from hlox_lowering.linalg_import.walks import may_be_written, reached_ops
from hlox_lowering.native.upstream.walking import all_ops


class Source:
    def __init__(
        self,
        module: ir.Module,
        filename: str,
        resources: Resources,
        externals: Mapping[str, NDArray[Any]],
        shapes: Given,
    ) -> None:
        """`externals` has the values of the globals that the module only declares."""
        self.filename, self.resources, self._externals = filename, resources, externals
        #: The module, with only dialects left that have rules, as far as MLIR can see to that.
        self.module = prepared(module, filename, shapes)
        self.symbols: dict[str, ir.Operation] = {
            view.attributes["sym_name"].value: view.operation
            for view in self.module.regions[0].blocks[0]
            if "sym_name" in view.attributes
        }
        self._types: dict[ir.Type, Stated | None] = {}
        self._notes: dict[tuple[str, str], bool] = {}
        has_globals = any(op.name == "memref.global" for op in self.symbols.values())
        #: For each global that may be written, an op that fetches it for that.
        self.written_globals = {
            op.attributes["name"].value: op
            for op in (all_ops(self.module) if has_globals else ())
            if op.name == "memref.get_global" and may_be_written(op.result, self.symbols)
        }

    def stated(self, type: ir.Type) -> Stated | None:
        if type not in self._types:
            self._types[type] = read_type(type)
        return self._types[type]

    def check_attributes(self, op: ir.Operation, *, has_rule: bool) -> list[str]:
        """Gives the names of those that are only notes."""
        name = op.name
        for key in op.attributes:
            if (name, key) not in self._notes:
                self._notes[name, key] = is_note(op, key, has_rule=has_rule)
        return [key for key in op.attributes if self._notes[name, key]]

    def body_of(self, symbol: str) -> ir.Region:
        region = self.symbols[symbol].regions[0]
        if not len(region.blocks):
            raise Unimplemented(f"@{symbol} is only declared; hlox needs its body")
        return region

    def initial_value(self, symbol: str) -> Tensor:
        """Of a global."""
        attributes = self.symbols[symbol].attributes
        if (stated := self.stated(attributes["type"].value)) is None:
            raise Unschedulable(f"uses the type {attributes['type'].value}")
        shape = Shape.array(stated.type, stated.dims or ())
        if symbol in self._externals:
            return from_array(self._externals[symbol].view(stated.type.dtype).reshape(shape.dims))
        if "initial_value" not in attributes:
            raise Unimplemented(f"@{symbol} is only declared; hlox needs its value")
        if not stated.type.is_complex and isinstance(attributes["initial_value"], ir.UnitAttr):
            return zeros(shape.dims, stated.type)
        return read_constant(self.symbols[symbol], "initial_value", shape, self.resources)

    def written_globals_in(self, run: Sequence[ir.Operation]) -> list[str]:
        """Those of `written_globals` that these ops, or the functions that they call, fetch."""
        reached = reached_ops(run, self.symbols) if self.written_globals else ()
        names = {op.attributes["name"].value for op in reached if op.name == "memref.get_global"}
        return sorted(names & self.written_globals.keys())
