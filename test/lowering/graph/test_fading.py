"""Only a state that has faded is scaled up for its product."""

import numpy as np
import pytest
from jax import lax

from compiling import traced
from graph_passes import core_form, op_counts, run_core_form
from hlox_lowering.options import Options
from hlox_lowering.passes import PASSES, Unit
from hlox_lowering.target import named_target


@pytest.mark.parametrize("largest", [2.0**-120, 1.0, 2.0**100, -(2.0**100), np.nan])
def test_scaling_changes_no_value(largest):
    def recur(x, w):
        return lax.fori_loop(0, 20, lambda _, x: x @ w, x)

    x, w = np.full((3, 41), 2.0**-125, np.float32), np.eye(41, dtype=np.float32)[::-1] / 2
    x[1, 7] = largest
    function = traced(recur, x, w)._function
    unit = Unit(Options(named_target("skylake")), [core_form(function, tuned=False)])
    PASSES["hlo-scale-fading-products"].run(unit)
    assert op_counts(unit.functions[0])["reduce"] == 1
    (result,) = run_core_form(function, (x, w), unit.functions[0])
    np.testing.assert_array_equal(result, x @ np.linalg.matrix_power(w, 20))
