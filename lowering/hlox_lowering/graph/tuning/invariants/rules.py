"""The table of the rules that analyse an op's fixed operands before its loop."""

from hlox_lowering.graph.loops.driver import LoopRules

#: An analysis costs what a few trips do.
RULES = LoopRules(fewest_trips=12)
