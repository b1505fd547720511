"""Writes the table of operators in docs/onnx.md, from the rules and ONNX's function bodies."""

from collections.abc import Iterable

from onnx import defs

from hlox._importers.onnx import rules  # noqa: F401
from hlox._importers.onnx.model import OLDEST_OPSET
from hlox._importers.onnx.table import MICROSOFT, RULES


def table() -> str:
    def row(title: str, names: Iterable[str]) -> str:
        return f"| {title} | {', '.join(sorted(names))} |\n"

    others = [
        x
        for x in defs.get_all_schemas()
        if not x.domain and ("", x.name) not in RULES
        if not (x.deprecated and x.since_version <= OLDEST_OPSET)
    ]
    defined = {x.name for x in others if x.has_function or x.has_context_dependent_function}
    return (
        "| Read by | Operators |\n| --- | --- |\n"
        + row("A rule", (name for domain, name in RULES if not domain))
        + row("ONNX's function body", defined)
        + row(f"A rule, in `{MICROSOFT}`", (name for domain, name in RULES if domain == MICROSOFT))
        + row("Nothing: refused", {x.name for x in others} - defined)
    )


if __name__ == "__main__":
    print(table(), end="")
