"""The table of rules, one for each op that has an equivalent in `hlo`."""

from collections.abc import Callable, Sequence

from hlox_lowering.graph.tensor import Tensor

#: Takes the importer, the op and its operands, and gives the op's results.
Rule = Callable[..., Tensor | Sequence[Tensor]]
RULES: dict[str, Rule] = {}
#: The rule of every op that describes itself by indexing maps and a body, as `linalg.matmul` does.
STRUCTURED = "a structured op"


class Unschedulable(Exception):
    """A valid op has no equivalent in `hlo`. The message completes "it ..."."""


def imports(*names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, rule))
        return rule

    return register
