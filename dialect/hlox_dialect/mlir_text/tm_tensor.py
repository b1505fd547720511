"""Rewrites the ops of torch-mlir's `tm_tensor` dialect into MLIR's generic form.

MLIR parses that form without knowing the dialect. Every op keeps its line.
"""

import re

from hlox_dialect.mlir_text.brackets import COMMENT, STRING, end_of

_OP = re.compile(
    rf'{COMMENT}|"(tm_tensor\.\w++)"\s*+\([^()]*+\)\s*+(?=<\{{)|{STRING}|(?<![\w.%@#!])(tm_tensor\.\w++)'
)
_TYPE = r"\w++(?:<(?:[^<>]++|<[^<>]*+>)*+>)?"
_TYPES = rf"{_TYPE}(?:\s*+,\s*+{_TYPE})*+"
_YIELDED = re.compile(rf"\s*+(%[^:]++):\s*+({_TYPES})")
#: A dictionary of attributes, or a keyword with a value or operands in parentheses.
_CLAUSE = re.compile(r"\s*+(?:\{([^{}]*+)\}|(\w++)\s*+\(([^():]*+)(?::([^()]*+))?\))")
_REGION = re.compile(r"\s*+(?=\(?\{)")
_RESULTS = re.compile(rf"\s*+->\s*+({_TYPES})")

#: The start and the end of a piece of the text, and what replaces it.
Edit = tuple[int, int, str]


def in_generic_form(text: str) -> str:
    """An op that is not as torch-mlir writes it is left for MLIR's parser to refuse."""
    edits: list[Edit] = []
    for op in _OP.finditer(text):
        if op[1]:
            edits += _with_plain_attributes(text, op.end())
        elif op[2] == "tm_tensor.yield" and (values := _YIELDED.match(text, op.end())):
            edits.append(
                (op.start(), values.end(), f'"{op[2]}"({values[1]}) : ({values[2]}) -> ()')
            )
        elif op[2]:
            edits += _spelled_out(text, op)
    pieces, position = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[position:start], " ".join(new.split()), "\n" * text.count("\n", start, end)]
        position = end
    return "".join([*pieces, text[position:]])


def _spelled_out(text: str, op: re.Match[str]) -> list[Edit]:
    attributes, operands, types, keyword, position = [], [], [], "", op.end()
    while keyword != "outs":
        if not (clause := _CLAUSE.match(text, position)):
            return []
        position, keyword = clause.end(), clause[2]
        if keyword in ("ins", "outs") and clause[4]:
            operands.append(clause[3])
            types.append(clause[4])
        else:
            attributes.append(f"{keyword} = {clause[3]}" if keyword else clause[1])
    head = f'"{op[2]}"({",".join(operands)})'
    region = _REGION.match(text, position)
    end = end_of(text, region.end()) if region else position
    results = _RESULTS.match(text, end)
    tail = f"{{{','.join(attributes)}}} : ({','.join(types)}) -> ({results[1] if results else ''})"
    last = results.end() if results else end
    if not region:
        return [(op.start(), last, f"{head} {tail}")]
    return [(op.start(), position, f"{head} ("), (end, last, f") {tail}")]


def _with_plain_attributes(text: str, start: int) -> list[Edit]:
    """The bindings cannot read the properties of an op that MLIR does not know."""
    end = end_of(text, start)
    region = _REGION.match(text, end)
    last = end_of(text, region.end()) if region else end
    return [(start, end, ""), (last, last, text[start + 1 : end - 1])]
