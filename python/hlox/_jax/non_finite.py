"""What `jax.debug_nans` and `jax.debug_infs` ask of a jitted function."""

from typing import Any

import jax
import numpy as np

from hlox._jax.private import debug_infs, debug_nans, eval_jaxpr


def check_finite(results: list[Any], jaxpr: Any, leaves: list[Any], name: str) -> None:
    """As `jax.jit` does, runs the function again op by op, so that the culprit raises the error."""
    arrays = [x for x in results if isinstance(x, np.ndarray)]
    floats = [x for x in arrays if jax.numpy.issubdtype(x.dtype, np.inexact)]
    for kind, flag, test in ("nan", debug_nans, np.isnan), ("inf", debug_infs, np.isinf):
        if flag.value and any(test(x).any() for x in floats):
            eval_jaxpr(jaxpr.jaxpr, jaxpr.consts, *leaves)
            raise FloatingPointError(
                f"invalid value ({kind}) encountered in {name}, though no op makes one when run "
                "alone. It may have been among the arguments or the constants"
            )
