"""The order of the passes that bring a program into the core form. Importing registers them."""

from hlox_lowering.graph.required import calls, flatten, inline  # noqa: F401
from hlox_lowering.graph.required.complex import split  # noqa: F401
from hlox_lowering.graph.required.dynamic import driver as dynamic  # noqa: F401
from hlox_lowering.graph.required.expand import driver as expand  # noqa: F401
from hlox_lowering.graph.tuning import (  # noqa: F401
    contraction,
    factor_order,
    fading,
    layouts,
    triangles,
    unchosen,
)
from hlox_lowering.graph.tuning.in_loops import (  # noqa: F401
    bounds,
    carries,
    checks,
    forwarding,
    searches,
)
from hlox_lowering.graph.tuning.invariants import driver as invariants  # noqa: F401
from hlox_lowering.graph.tuning.simplify import driver as simplify  # noqa: F401
from hlox_lowering.graph.tuning.updates import driver as updates  # noqa: F401
from hlox_lowering.options import Options


def graph_passes(options: Options) -> list[str]:
    needed = [
        "hlo-expand-rng",
        "hlo-check-sizes",
        "hlo-lower-calls",
        "hlo-static-shapes",
        "hlo-inline",
        *["hlo-contract"] * options.contract,
        *["hlo-features-last"] * options.tuned,
        "hlo-expand",
        "hlo-split-complex",
        "hlo-flatten-tuples",
    ]
    tuning = [
        "hlo-simplify",
        "hlo-swap-factors",
        "hlo-localize-updates",
        "hlo-split-invariants",
        "hlo-lay-out-carries",
        "hlo-bound-masks",
        "hlo-split-checks",
        "hlo-forward-stores",
        "hlo-prepare-searches",
        "hlo-skip-unchosen",
        "hlo-triangular-products",
        "hlo-scale-fading-products",
    ]
    return needed + tuning if options.tuned else needed
