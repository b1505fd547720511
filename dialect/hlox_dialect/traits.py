"""Traits: what passes may know of an op without knowing its name.

An op lists its traits where it is declared, and a pass asks `node.has(traits.VIEW)`.
"""

TRAITS: list["Trait"] = []


class Trait:
    """A property of ops. An op that has it also has those that it implies."""

    def __init__(self, name: str, meaning: str, *implied: "Trait") -> None:
        self.name = name
        self.meaning = meaning
        self.closure: frozenset[Trait] = frozenset([self]).union(*(x.closure for x in implied))
        #: The names of the ops declared with it so far.
        self.ops: set[str] = set()
        TRAITS.append(self)

    def __repr__(self) -> str:
        return self.name


# How far it is lowered.
CORE = Trait("core", "Is lowered to linalg. The graph passes must remove any other op.")
COMPLEX_PART = Trait("complex_part", "Makes a complex number of its parts, or takes one out.")
RUN_TIME_SIZE = Trait("run_time_size", "Reads or sets the run-time size of an axis.")

# Its numerics.
EXACT = Trait("exact", "Rounds nothing itself, though what it calls may.")
DETERMINISTIC = Trait("deterministic", "Gives the same bits on every machine, on real floats too.")
PARTWISE = Trait("partwise", "Does the same to the real and the imaginary parts, each by itself.")

# Its algebra.
COMMUTATIVE = Trait("commutative", "Takes operands in any order and, rounding apart, any grouping.")
IDEMPOTENT = Trait("idempotent", "op(x, x) is x.")
INVOLUTION = Trait("involution", "op(op(x)) is x.")
ZERO_ABSORBS = Trait("zero_absorbs", "On integers, op(x, 0) is 0.")

# What an element costs.
FREE = Trait("free", "An element takes no arithmetic beyond its index.")
CHEAP = Trait("cheap", "An element takes about one instruction.")

# Which elements a result element depends on.
ELEMENTWISE = Trait("elementwise", "Each element depends on the operands at that index alone.")
GENERATES = Trait("generates", "Makes an array from its attributes alone.")
MOVES = Trait("moves", "Each element is a copy of one in an operand.", EXACT, PARTWISE)
VIEW = Trait("view", "Reads its one operand at an index that its attributes fix.", MOVES, FREE)
RESIZES = Trait("resizes", "Only restates the sizes of its operand, repeating it if need be.", VIEW)
REORDERS = Trait("reorders", "Permutes the elements along its `dimension` or `dimensions`.", VIEW)
EXTRACTS = Trait("extracts", "Takes a part of its first operand.", MOVES)
UPDATES = Trait("updates", "Gives its first operand with a part overwritten.")
INDEXED = Trait("indexed", "Reads or writes at indices that an operand holds.")
CONTRACTION = Trait("contraction", "Sums products of elements of its two operands.")
BATCHED = Trait("batched", "Works on the last axes, alike at each index of the leading ones.")
COMBINES = Trait(
    "combines", "Gives a result for each of any number of inputs; `to_apply` takes elements.", EXACT
)

# Structure.
CALLS = Trait("calls", "Has a computation as an attribute. The signature gives an op this trait.")
TAKES_TUPLES = Trait("takes_tuples", "Its operands may be tuples or tokens.")
STRUCTURAL = Trait(
    "structural", "Passes values on whole, and never looks at an element.", TAKES_TUPLES, EXACT
)
PLUMBING = Trait("plumbing", "Groups or forwards values, and runs nothing.", STRUCTURAL)
CONTROL_FLOW = Trait("control_flow", "Decides at run time which computation runs.", STRUCTURAL)
LOOP = Trait("loop", "Runs a computation again and again.")
CALLS_OUT = Trait("calls_out", "Runs code that we do not generate, which may fail or have effects.")
DRAWS = Trait("draws", "Advances a state that the program keeps, so each run gives a new value.")
